#include "kernels.h"

#include <vx_spawn2.h>

__kernel void kernel_main(const job_t *job)
{
    uint32_t me = threadIdx.x;
    ((uint32_t *)job->results)[me] =
        work(job->kernel, me, (uint32_t *)job->next, (uint32_t *)__local_mem());
}
