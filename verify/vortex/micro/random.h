/* Random programs, over all registers and all instructions that a configuration has. */
#ifndef VXSTALL_VORTEX_MICRO_RANDOM_H
#define VXSTALL_VORTEX_MICRO_RANDOM_H

#include "vortex/micro/suite.h"

enum random_feature {
    RANDOM_MASKS = 1,      /* some of the code runs with only some threads */
    RANDOM_DIVERGENCE = 2, /* threads take different sides of a branch */
    RANDOM_BARRIERS = 4,
    RANDOM_ALL = 7
};

/* Every step-th warp from first to before end takes part, and the others leave at once. */
struct random_shape {
    unsigned features;
    int first[MICRO_MAX_CORES];
    int end;
    int step;
};

/* Adds one to a test. Unless the test is an oracle's, both models must leave the same data. */
void test_add_random(struct suite *suite, struct test *test, struct random_shape shape);

#endif
