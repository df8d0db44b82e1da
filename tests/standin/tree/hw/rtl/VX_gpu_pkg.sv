`include "VX_define.vh" // stand-in

package VX_gpu_pkg; // stand-in
`ifdef VX_CFG_EXT_F_ENABLE // stand-in
    localparam HAS_FPU = 1;
`else
    localparam HAS_FPU = 0;
`endif
`ifdef VX_CFG_EXT_TCU_ENABLE // stand-in
    localparam HAS_TCU = 1;
`else
    localparam HAS_TCU = 0;
`endif
    localparam EX_ALU = 0, EX_LSU = 1, EX_SFU = 2, EX_FPU = 2 + HAS_FPU, EX_TCU = EX_FPU + HAS_TCU;
    localparam NUM_EX_UNITS = 1 + EX_TCU, EX_BITS = $clog2(NUM_EX_UNITS);
    localparam NUM_REGS = 32 << HAS_FPU, NUM_REGS_BITS = 5 + HAS_FPU;
    localparam PERF_CTR_BITS = 44, PER_ISSUE_WARPS = 2;

    typedef struct packed { // stand-in
        bit [PERF_CTR_BITS-1:0] scb_stalls;
    } issue_perf_t; // stand-in

    typedef struct packed { // stand-in
        issue_perf_t issue; // stand-in
    } core_perf_t;

    typedef struct packed { // stand-in
        struct packed {
            bit               wb;
            bit [EX_BITS-1:0] ex_type;
        } data;
    } staged_t;
endpackage
