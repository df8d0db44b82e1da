/* The known answer of an attribution test, from the stall totals of its programs. */
#ifndef VXSTALL_VORTEX_MICRO_STEPS_H
#define VXSTALL_VORTEX_MICRO_STEPS_H

#include "vortex/micro/test.h"

/* Stall cycles by place. The remainder is negative if the others exceed the total. */
struct charges {
    double of[UNIT_COUNT];
};

/* What each step adds to a total, by its cause. */
void steps_causes(const struct test *test, int core, enum counter total,
                  double wanted[CAUSE_COUNT]);

/* What the rule charges in the last program. */
struct charges steps_answer(const struct test *test, int core);

/* What the second half of a program's long run did charge. */
struct charges steps_charges(const struct test *test, int index, int core);

/* An upper bound on the waits that are measured. */
double steps_waits(const struct test *test, int core);

/* Whether no counter has more than its due, and none lacks more than slack cycles. */
bool charges_fit(struct charges got, struct charges wanted, double slack);

/* "alu=1 fpu=2 lsu=3 sfu=4" */
char *charges_text(const struct assignment *assignment, struct charges charges);

#endif
