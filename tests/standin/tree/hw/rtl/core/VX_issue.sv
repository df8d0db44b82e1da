`include "VX_define.vh" // stand-in

module VX_issue import VX_gpu_pkg::*; (
    output issue_perf_t issue_perf,
    input logic clk, reset,
    input logic [63:0] noise
);
    issue_perf_t per_issue_perf [1];
    VX_issue_slice slice (.issue_perf(per_issue_perf[0]), .clk, .reset, .noise);
`ifdef PERF_ENABLE // stand-in
    `PERF_COUNTER_ADD(issue_perf, per_issue_perf, scb_stalls, 44, 1, 0)
    for (genvar i = 0; i != NUM_EX_UNITS; i++) begin : g_issue_perf_units_uses
    end
`endif
endmodule
