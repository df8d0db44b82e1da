/* A microtest: its programs, all that it claims, and once it has run, its counts. */
#ifndef VXSTALL_VORTEX_MICRO_TEST_H
#define VXSTALL_VORTEX_MICRO_TEST_H

#include "base/text.h"
#include "vortex/job/outcome.h"
#include "vortex/micro/hardware.h"

/* A program runs with N and with 2N iterations, so that its set-up cancels. */
enum length { LENGTH_SHORT, LENGTH_LONG, LENGTH_COUNT };

/* For a core's number: the sum over all cores. */
#define ALL_CORES (-1)

/* For a program's index: the one under test. */
#define LAST_PROGRAM (-1)

#define NO_UPPER_BOUND (-1)

/* Whether a counter's bit 32 reaches the host. */
enum carry { CARRY_UNKNOWN, CARRY_KEPT, CARRY_LOST };

struct program {
    char digest[TEXT_DIGEST_LENGTH + 1]; /* of its assembly */
    int iterations;
    int instrs[MICRO_MAX_CORES]; /* in one iteration */
    enum cause cause;            /* in a stepped test: of the wait that this program adds */

    enum outcome outcome; /* OUTCOME_PASSED once it has all its counts */
    char *failure;        /* the particulars of another outcome, or NULL */
    int cores;
    double counts[LENGTH_COUNT][MICRO_MAX_CORES][COUNTER_COUNT];
    int64_t memory[LENGTH_COUNT]; /* a hash of the data that it left */
    enum carry carry;
};

/* Bounds on a cache counter. high may be NO_UPPER_BOUND. */
struct claim {
    enum counter counter;
    bool each; /* for its growth in an iteration, and not for its value after the long run */
    double low;
    double high;
};

/*
 * One term of a known answer. From the first program to the last, the counter answer must gain the
 * sum of its terms. A term is what the counter basis gains between the programs from and to.
 */
struct term {
    enum counter answer;
    enum counter basis; /* COUNTER_COUNT for an answer of zero */
    int from;
    int to;
};

enum metric {
    METRIC_NONE,
    METRIC_RELATIVE,
    METRIC_RELATIVE_BY_INSTRUCTION,
    METRIC_CYCLES_PER_ACCESS,
    METRIC_CYCLES_PER_INSTRUCTION,
    METRIC_BYTES_PER_CYCLE,
    METRIC_COUNT
};
extern const char *const metric_names[METRIC_COUNT];

typedef struct test {
    const struct assignment *assignment;
    char *name;
    char *config;
    GArray *programs; /* the last is the one under test */
    GArray *claims;
    GArray *terms;
    enum metric metric;
    int work;       /* in an iteration, for the metric */
    int must_stall; /* how many steps of a stepped test must add a wait */
    bool stepped;
    bool oracle;   /* another build gives its answer, so only the long run is made */
    bool probe;    /* the host looks for the counters' high halves */
    bool dump;     /* the host prints every counter of Vortex's own */
    bool relaunch; /* the host launches it several times in one process */
    bool no_stall;
    bool shares_slice;
    bool report; /* Vortex's own report is wanted */

    uint64_t counters;  /* a bit for each that was read */
    GPtrArray *printed; /* that report */
    char *skipped;      /* why it did not run, or NULL */
} test_t;

struct test *test_new(const struct assignment *assignment, const char *name, const char *config);
void test_destroy(struct test *test);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(test_t, test_destroy)

/* An empty array that owns its tests. */
GPtrArray *tests_new(void);

/* The test of that name, or NULL. */
struct test *tests_find(const GPtrArray *tests, const char *name);

/* The same test, as it was before it ran. */
struct test *test_copy(const struct test *test);

/* An oracle's program makes only its long run. */
static inline enum length test_first_length(const struct test *test)
{
    return test->oracle ? LENGTH_LONG : LENGTH_SHORT;
}

/* A test's family is the part of its name before the first slash. */
bool test_in_family(const struct test *test, const char *family);

bool test_matches(const struct test *test, const char *pattern);

/* An index beyond the end gives a program that has not run. */
const struct program *test_program(const struct test *test, int index);

/* OUTCOME_PASSED if every program has its counts; otherwise the worst of theirs. */
enum outcome test_outcome(const struct test *test);

/* The particulars of the first program that failed, or NULL. */
const char *test_failure(const struct test *test);

/* A counter after the long run, and what its second half added. NaN if it was not read. */
double test_total(const struct test *test, int index, int core, enum counter counter);
double test_growth(const struct test *test, int index, int core, enum counter counter);

#endif
