`include "VX_define.vh" // stand-in

module VX_priority_encoder #(parameter N = 1) (
    input  logic [N-1:0]          data_in,
    output logic [N-1:0]          onehot_out,
    output logic [`LOG2UP(N)-1:0] index_out,
    output logic                  valid_out
);
    assign onehot_out = data_in & -data_in;
    localparam BITS = `LOG2UP(N);
    wire [N-1:0] below = onehot_out - N'(1);
    assign index_out  = valid_out ? BITS'($countones(below)) : '0;
    assign valid_out  = data_in != '0;
endmodule
