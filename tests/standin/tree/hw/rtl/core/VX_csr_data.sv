`include "VX_define.vh" // stand-in

module VX_csr_data import VX_gpu_pkg::*; (
    input logic clk, reset,
    input logic [63:0] noise,
    input int read_class, read_addr,
    output logic [63:0] read_data_ro_w
);
    core_perf_t pipeline_perf;
    VX_issue issue (.issue_perf(pipeline_perf.issue), .clk, .reset, .noise);
    always_comb begin // stand-in
        read_data_ro_w = 0;
    `ifdef PERF_ENABLE // stand-in
        if (`VX_CSR_MPM_USER <= read_addr) case (read_class)
        `VX_DCR_MPM_CLASS_CORE : begin
            case ((read_addr))
            `CSR_READ_64(`VX_CSR_MPM_STALL_SCRB,read_data_ro_w,pipeline_perf.issue.scb_stalls);
            default: ;
            endcase
        end
        `VX_DCR_MPM_CLASS_ICACHE : ;
        default: ;
        endcase
    `endif
    end
endmodule
