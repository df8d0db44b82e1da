#include "types.h" // stand-in

void serve(int i, int req_args)
{
    use(i, req_args);
    // Here dram_sim_ would get a send_request.
}
