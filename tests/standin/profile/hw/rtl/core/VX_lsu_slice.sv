module VX_lsu_slice #(parameter CORE_ID = 0, NUM_LANES = 1);
    stand_in execute_if();
    wire mem_req_fire, mem_req_mask, full_addr;
endmodule
