#ifndef TOTAL_JOB_H
#define TOTAL_JOB_H

#include <stdint.h>

// Each thread adds up its share of the numbers, and the host adds up the threads' sums.
struct job_t {
    uint64_t numbers;
    uint64_t sums;
    uint32_t threads;
    uint32_t share;
};

#endif
