`include "VX_define.vh" // stand-in

module VX_priority_encoder #(parameter N = 1, parameter REVERSE = 0) (
    input  logic [N-1:0]          data_in,
    output logic [N-1:0]          onehot_out,
    output logic [`LOG2UP(N)-1:0] index_out,
    output logic                  valid_out
);
    for (genvar i = 0; i < N; ++i) begin : g_bits
        assign onehot_out[i] = REVERSE != 0 ? data_in >> i == N'(1) : data_in << (N - 1 - i) == N'(1) << (N - 1);
    end
    localparam BITS = `LOG2UP(N);
    wire [N-1:0] below = onehot_out - N'(1);
    assign index_out  = valid_out ? BITS'($countones(below)) : '0;
    assign valid_out  = data_in != '0;
endmodule
