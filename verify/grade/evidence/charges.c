#include "grade/evidence/charges.h"

#include "vortex/micro/coverage.h"
#include "vortex/micro/steps.h"

/* The student's counts of one core, less those of a reference. */
static struct charges excess(const struct test *test, const struct test *right, int core)
{
    struct charges charges = steps_charges(test, LAST_PROGRAM, core);
    struct charges wanted = steps_charges(right, LAST_PROGRAM, core);
    for (enum unit place = 0; place < UNIT_COUNT; place++)
        charges.of[place] -= wanted.of[place];
    return charges;
}

/* The largest difference between two runs in one counter. */
static double distance(const struct test *test, const struct test *other, int core)
{
    struct charges difference = excess(test, other, core);
    double largest = 0;
    for (enum unit place = UNIT_FPU; place < UNIT_COUNT; place++)
        largest = MAX(largest, ABS(difference.of[place]));
    return largest;
}

/*
 * The run of the reference that a core's counts are nearer to, or NULL if they are right. With all
 * warps running, SimX takes instructions from the heap. What the handout's way then reads in a
 * freed one depends on the solution's own allocations, so it has no one answer.
 */
static const struct test *missed_answer(const struct answers *answers, const char *name, int core)
{
    const struct test *test = measurement_test(answers->student, name);
    const struct test *reference = measurement_test(answers->reference, name);
    const struct test *handout = measurement_test(answers->handout, name);
    double from_reference = distance(test, reference, core);
    if (from_reference == 0)
        return NULL;
    if (!handout)
        return reference;
    double from_handout = distance(test, handout, core);
    double leeway = g_str_has_suffix(name, "/all-warps") ? distance(handout, reference, core) : 0;
    if (from_handout <= leeway)
        return NULL;
    return from_handout < from_reference ? handout : reference;
}

/* Otherwise an instruction's test may fail for what all of them have in common. */
static bool surroundings_are_right(const struct answers *answers)
{
    const struct test *bare = coverage_bare(answers->student->results->tests);
    return bare && measurement_test(answers->reference, bare->name) &&
           !missed_answer(answers, bare->name, 0);
}

static char *describe(const struct answers *answers, const struct test *test,
                      const struct test *right, int core)
{
    struct charges difference = excess(test, right, core);
    enum unit most = 0;
    enum unit least = 0;
    for (enum unit place = 0; place < UNIT_COUNT; place++) {
        if (difference.of[place] > difference.of[most])
            most = place;
        if (difference.of[place] < difference.of[least])
            least = place;
    }
    enum unit deprived = unit_in(test->assignment, least);
    g_autofree char *to = g_ascii_strup(unit_names[unit_in(test->assignment, most)], -1);
    g_autofree char *from = g_ascii_strup(unit_names[deprived], -1);
    g_autofree char *wait = coverage_wait(test, deprived);
    if (wait && surroundings_are_right(answers))
        return g_strdup_printf("%s was charged to the %s", wait, to);
    return g_strdup_printf("on core %d the %s was charged %.0f too many, and the %s %.0f too few",
                           core, to, difference.of[most], from, -difference.of[least]);
}

char *charges_compare(const struct answers *answers, const char *name)
{
    const struct test *test = measurement_test(answers->student, name);
    for (int core = 0; core < MICRO_MAX_CORES; core++) {
        const struct test *right = missed_answer(answers, name, core);
        if (right)
            return describe(answers, test, right, core);
    }
    const struct test *reference = measurement_test(answers->reference, name);
    if (test_program(test, LAST_PROGRAM)->carry == CARRY_LOST &&
        test_program(reference, LAST_PROGRAM)->carry == CARRY_KEPT)
        return g_strdup("with bit 32 of the count set, the host read it without; "
                        "the counter, a sum of it or its read is too narrow");
    return NULL;
}
