#include "dram_sim.h" // stand-in

void step(int pending_reqs_, int cpu_channel_size_, int dram_channel_size_, bool is_write)
{
    use(pending_reqs_, cpu_channel_size_, dram_channel_size_, is_write);
    // The memory would tick while cpu_cycles_ is above scaled_dram_cycles_.
    // Here impl_ would get a send_request.
}
