module VX_popcount #(parameter N = 1, localparam BITS = $clog2(N + 1)) (
    input  logic [N-1:0]    data_in,
    output logic [BITS-1:0] data_out
);
    assign data_out = BITS'($countones(data_in));
endmodule
