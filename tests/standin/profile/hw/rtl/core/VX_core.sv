module VX_core #(parameter CORE_ID = 0);
    stand_in schedule_if(), decode_if();
    VX_sched_csr_if sched_csr_if(); // stand-in
endmodule
