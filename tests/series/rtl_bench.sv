`include "VX_define.vh"

// One VX_scoreboard_perf for each warp count, all on the same stimulus. Bit w of SIZES is w + 1 warps.
module rtl_bench import VX_gpu_pkg::*; (
    input  logic        clk,
    input  logic        reset,
    input  logic [31:0] stalled,
    input  logic [31:0] reserve,
    input  logic [7:0]  ex_type [32],
    input  logic [7:0]  opds [32][4],
    input  logic [7:0]  opds_used [32],
    input  logic [63:0] inuse_regs [32],
    output logic [63:0] counts [32][5]
);
    localparam logic [31:0] SIZES = 32'(`SIZES);

    wire [31:0][EX_BITS-1:0] all_ex_type;
    wire [31:0][3:0][NUM_REGS_BITS-1:0] all_opds;
    wire [31:0][3:0] all_used;
    wire [31:0][NUM_REGS-1:0] all_inuse;

    for (genvar w = 0; w < 32; ++w) begin : g_sizes
        assign all_ex_type[w] = EX_BITS'(ex_type[w]);
        assign all_used[w]    = 4'(opds_used[w]);
        assign all_inuse[w]   = NUM_REGS'(inuse_regs[w]);
        for (genvar i = 0; i < 4; ++i) begin : g_opds
            assign all_opds[w][i] = NUM_REGS_BITS'(opds[w][i]);
        end

        if (SIZES[w]) begin : g_built
            wire [NUM_EX_UNITS-1:0][PERF_CTR_BITS-1:0] stall_units;

            VX_scoreboard_perf #(
                .NUM_WARPS (w + 1)
            ) dut (
                .clk         (clk),
                .reset       (reset),
                .stalled     (stalled[w:0]),
                .reserve     (reserve[w:0]),
                .ex_type     (all_ex_type[w:0]),
                .opds        (all_opds[w:0]),
                .opds_used   (all_used[w:0]),
                .inuse_regs  (all_inuse[w:0]),
                .stall_units (stall_units)
            );

            for (genvar e = 0; e < NUM_EX_UNITS; ++e) begin : g_counts
                assign counts[w][e] = 64'(stall_units[e]);
            end
        end else begin : g_absent
            assign counts[w] = '{default: '0};
        end
    end
endmodule
