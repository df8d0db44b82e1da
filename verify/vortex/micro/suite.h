/* The generated tests, and what their families share. */
#ifndef VXSTALL_VORTEX_MICRO_SUITE_H
#define VXSTALL_VORTEX_MICRO_SUITE_H

#include "vortex/micro/kernel.h"
#include "vortex/micro/test.h"

#define SUITE_DEFAULT_SEED 1

/* The groups of programs whose answer a reference build gives. */
enum oracle_group {
    ORACLE_RANDOM = 1,
    ORACLE_INSTRUCTIONS = 2, /* a test for each of a 32-bit machine's without atomics */
    ORACLE_EXTENSIONS = 4,   /* or for each of the others */
    ORACLE_CONTROLS = 8,     /* of those tests */
    ORACLE_LONG = 16,        /* only with XLEN 32 can the host read a counter's high half */
    ORACLE_MORE_RANDOM = 32
};

struct suite_options {
    guint32 seed;
    const char *const *patterns; /* globs or leading parts of names; NULL or empty for all */
    const struct config *on;     /* if set, only its own tests, and the known answers that fit it */
    bool for_grader; /* needs on, and leaves out all tests but those that the next two ask for */
    bool attribution;
    unsigned oracle; /* a set of groups */
};

typedef struct suite {
    const struct assignment *assignment;
    struct suite_options options;
    GPtrArray *instructions;
    GPtrArray *tests;
    GHashTable *sources; /* a program's digest -> its assembly */
} suite_t;

struct suite *suite_new(const struct assignment *assignment, struct suite_options options,
                        GError **err);
void suite_free(struct suite *suite);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(suite_t, suite_free)

/* For the families. */

/* The configuration for a test that needs so much; NULL if options.on is too small for it. */
const struct config *suite_config(const struct suite *suite, int cores, int slices);

/* Starts a test; the suite owns it. */
struct test *suite_add(struct suite *suite, const char *config, const char *name_format, ...)
    G_GNUC_PRINTF(3, 4);

/* Adds a program, and frees the kernel. */
struct program *test_add_program(struct suite *suite, struct test *test, struct kernel *kernel);

/* Adds the next program of a stepped test, whose added wait has that cause. */
void test_add_step(struct suite *suite, struct test *test, struct kernel *kernel, enum cause cause);

/* Claims that a cache counter grows by low to high in each iteration. */
void test_claim(struct test *test, enum counter counter, double low, double high);

/* The same for the counter's value after the whole of the longer run. */
void test_claim_total(struct test *test, enum counter counter, double low, double high);

/* Adds to the answer for a counter of the last program what basis gains between two programs. */
void test_expect(struct test *test, enum counter counter, enum counter basis, int from, int to);

void test_measure(struct test *test, enum metric metric, int work);

/* Seeded by the suite's seed and a name, so that one test's choices do not move another's. */
GRand *suite_random(const struct suite *suite, const struct test *test);

/* Which warps of a pair wait; a bit for each. */
enum waiting { WAITS_NEITHER, WAITS_FIRST, WAITS_SECOND, WAITS_BOTH };

/* Two warps that each produce their own x6 at the same time, and may then wait for it. */
struct kernel *attribution_pair(const int warps[2], const enum cause units[2],
                                enum waiting waiting);

/* Adds a program of such a pair, on one slice, for each value of enum waiting. */
void test_add_overlap(struct suite *suite, struct test *test, const enum cause units[2]);

/* A matrix product, and an instruction that does or does not wait for it. */
struct kernel *tensor_kernel(bool waits);

/* A product after a load of each FP register. Only its micro-ops name the registers that it uses.
 */
struct kernel *tensor_operands_kernel(void);

void attribution_tests(struct suite *suite);
void breakdown_tests(struct suite *suite);
void profile_tests(struct suite *suite);
void fpu_tests(struct suite *suite);
void fetch_tests(struct suite *suite);
void memory_tests(struct suite *suite);
void copy_tests(struct suite *suite);
void random_tests(struct suite *suite);
void oracle_tests(struct suite *suite);

#endif
