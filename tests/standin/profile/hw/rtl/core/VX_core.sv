module VX_core #(parameter CORE_ID = 0);
    stand_in schedule_if(), fetch_if(), dispatch_if(), commit_if();
    wire sysmem_perf;
endmodule
