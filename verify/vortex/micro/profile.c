/*
 * Known answers for the profile. In each program a producer writes x6, and the next instruction may
 * read it. The host adds up only those waits of the profile that name such a pair in the kernel's
 * own code, and the answer comes from Vortex's stall total in the test's other programs.
 */
#include "vortex/micro/suite.h"

void profile_tests(struct suite *suite)
{
    for (enum cause first = 0; first <= CAUSE_SFU; first++) {
        for (enum cause second = 0; second <= CAUSE_SFU; second++) {
            struct test *test = suite_add(suite, "profile", "profile/first=%s,second=%s",
                                          cause_names[first], cause_names[second]);
            test_add_overlap(suite, test, (const enum cause[]){first, second});
            test_expect(test, COUNTER_PROFILE_FIRST, COUNTER_STALLS, WAITS_NEITHER, WAITS_BOTH);
            test_expect(test, COUNTER_PROFILE_LOWEST, COUNTER_STALLS, WAITS_NEITHER, WAITS_FIRST);
            test_expect(test, COUNTER_PROFILE_WARPS, COUNTER_STALLS, WAITS_NEITHER, WAITS_FIRST);
            test_expect(test, COUNTER_PROFILE_WARPS, COUNTER_STALLS, WAITS_NEITHER, WAITS_SECOND);
        }
    }
}
