/* Counts that we choose, of which a solution's runtime prints a report. */
#ifndef VXSTALL_GRADE_TESTBENCH_SCENARIO_H
#define VXSTALL_GRADE_TESTBENCH_SCENARIO_H

#include <stdbool.h>
#include <stdint.h>

#define SCENARIO_ROWS 4   /* cores with counts of their own */
#define SCENARIO_PLACES 4 /* the stalls, and the three counters in the order of their places */

struct scenario {
    const char *name;
    int cores;
    enum { PRINT_PLAIN, PRINT_TO_OTHER_STREAM, PRINT_SECOND_TIME } how;
    bool all_round_up;
    bool other_hardware;     /* four issue slices, and no FPU */
    const char *other_class; /* of counters, whose report has no attribution; NULL for the core's */
    uint64_t counts[SCENARIO_ROWS][SCENARIO_PLACES];
};

#define SCENARIO_MAX_CORES 36
#define SCENARIO_REPEATED "four-cores" /* whose counts are printed in the other ways too */

/* The first has no difficulty of its own. Those of other classes come last, then a row of zeros. */
extern const struct scenario scenarios[];

/* Place 0 stands for the stalls. Cores beyond the fourth have multiples of the first four's. */
uint64_t scenario_count(const struct scenario *scenario, int core, int place);
uint64_t scenario_cycles(const struct scenario *scenario, int core);

#endif
