module VX_scheduler;
    wire schedule_warps; // stand-in
endmodule
