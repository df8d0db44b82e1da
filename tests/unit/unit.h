/* What every unit test includes. */
#ifndef VXSTALL_TESTS_UNIT_H
#define VXSTALL_TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "assignment/marking.h"

#include <cmocka.h>
#include <glib.h>

#define TEST(name) static void name(void **state G_GNUC_UNUSED)

/* The one under which the tests run. */
static struct assignment *assignment;

static inline void use_assignment(const char *folder)
{
    GError *error = NULL;
    g_clear_pointer(&assignment, assignment_free);
    assignment = assignment_load_marking(folder, &error);
    if (!assignment)
        g_error("%s", error->message);
}

#define RUN_TESTS(...)                                    \
    int main(void)                                        \
    {                                                     \
        const struct CMUnitTest tests[] = {__VA_ARGS__};  \
        use_assignment(NULL);                             \
        return cmocka_run_group_tests(tests, NULL, NULL); \
    }

static inline uint64_t below(GRand *random, uint64_t limit)
{
    return ((uint64_t)g_rand_int(random) << 32 | g_rand_int(random)) % limit;
}

#endif
