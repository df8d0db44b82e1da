`include "VX_define.vh" // stand-in

module VX_scoreboard import VX_gpu_pkg::*; (
`ifdef PERF_ENABLE // stand-in
    output logic [PERF_CTR_BITS-1:0] perf_stalls,
`endif
    input logic clk, reset,
    input logic [63:0] noise
);
    localparam NUM_OPDS = 4;
    wire [PER_ISSUE_WARPS-1:0] stg_valid_in = noise[1:0], operands_ready;
    staged_t [PER_ISSUE_WARPS-1:0] staging_if = noise[$bits(staged_t) * PER_ISSUE_WARPS - 1:0];
`ifdef PERF_ENABLE // stand-in
    wire perf_stall_per_cycle = (stg_valid_in & ~operands_ready) != '0;
    always_ff @(posedge clk) perf_stalls <= reset ? '0 : perf_stalls + 44'(perf_stall_per_cycle);
`endif
    for (genvar w = 0; w < PER_ISSUE_WARPS; w++) begin : g_standin
        wire staging_fire = noise[w], fu_lock_sel = noise[w], operands_ready_r = noise[2 + w];
        wire [1:0] inuse_xregs = noise[5:4], stg_xregs_mask = noise[7:6];
        wire [NUM_OPDS-1:0] stg_used_rs = noise[3:0];
        wire [NUM_OPDS-1:0][NUM_REGS_BITS-1:0] stg_opds = noise[NUM_OPDS * NUM_REGS_BITS - 1:0];
        wire [NUM_REGS-1:0] inuse_regs = noise[NUM_REGS-1:0];
        assign operands_ready[w] = (operands_ready_r);
    end
endmodule
