#include "job.h"

#include <vx_spawn2.h>

__kernel void kernel_main(const job_t *job)
{
    const uint32_t *numbers = (const uint32_t *)job->numbers;
    uint32_t me = threadIdx.x + blockDim.x * blockIdx.x;
    uint32_t sum = 0;
    for (uint32_t i = 0; i < job->share; i++)
        sum += numbers[me * job->share + i];
    ((uint32_t *)job->sums)[me] = sum;
}
