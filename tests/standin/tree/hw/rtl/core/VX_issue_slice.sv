`include "VX_define.vh" // stand-in

module VX_issue_slice import VX_gpu_pkg::*; (
    output issue_perf_t issue_perf,
    input logic clk, reset,
    input logic [63:0] noise
);
    VX_scoreboard board (
    `ifdef PERF_ENABLE // stand-in
        .perf_stalls(issue_perf.scb_stalls),
    `endif
        .clk, .reset, .noise
    );
endmodule
