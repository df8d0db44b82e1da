#include "vortex/micro/steps.h"

#include <math.h>

#define WAITS_PER_INSTRUCTION 0.4 /* at most */

void steps_causes(const struct test *test, int core, enum counter total, double wanted[CAUSE_COUNT])
{
    double below = 0;
    for (int cause = 0; cause < CAUSE_COUNT; cause++)
        wanted[cause] = 0;
    for (int step = 0; step < (int)test->programs->len; step++) {
        double stalls = test_growth(test, step, core, total);
        wanted[test_program(test, step)->cause] += stalls - below;
        below = stalls;
    }
}

struct charges steps_answer(const struct test *test, int core)
{
    const struct assignment *assignment = test->assignment;
    double causes[CAUSE_COUNT];
    struct charges charges = {0};
    steps_causes(test, core, COUNTER_STALLS, causes);
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
        charges.of[place_of(assignment, unit_of_cause(assignment, cause))] += causes[cause];
    return charges;
}

struct charges steps_charges(const struct test *test, int index, int core)
{
    struct charges charges = {.of = {test_growth(test, index, core, COUNTER_STALLS)}};
    for (enum unit unit = UNIT_FPU; unit < UNIT_COUNT; unit++) {
        charges.of[unit] = test_growth(test, index, core, COUNTER_STALLS + unit);
        charges.of[PLACE_REMAINDER] -= charges.of[unit];
    }
    return charges;
}

double steps_waits(const struct test *test, int core)
{
    /* Of the ten instructions around a wait under test, two more wait in emit_buffer_fill(). */
    return ceil(test_growth(test, LAST_PROGRAM, core, COUNTER_INSTRS) * WAITS_PER_INSTRUCTION);
}

bool charges_fit(struct charges got, struct charges wanted, double slack)
{
    double lacking = 0;
    for (enum unit unit = UNIT_FPU; unit < UNIT_COUNT; unit++) {
        if (!(got.of[unit] <= wanted.of[unit]))
            return false;
        lacking += wanted.of[unit] - got.of[unit];
    }
    return lacking <= slack;
}

char *charges_text(const struct assignment *assignment, struct charges charges)
{
    const double *of = charges.of;
    return g_strdup_printf("alu=%.0f fpu=%.0f lsu=%.0f sfu=%.0f",
                           of[place_of(assignment, UNIT_ALU)], of[UNIT_FPU],
                           of[place_of(assignment, UNIT_LSU)], of[place_of(assignment, UNIT_SFU)]);
}
