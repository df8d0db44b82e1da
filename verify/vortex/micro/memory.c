/*
 * Loads, stores and copies. The geometry is that of Vortex's default L1: 16 KiB, 4 ways, 64-byte
 * lines, first in first out, written back. The cache counters confirm each situation.
 */
#include "vortex/micro/suite.h"

#define KIB 1024
#define WORD 4
#define LINE 64
#define L1_BYTES (16 * KIB)
#define WAY_BYTES (4 * KIB)
#define ACCESSES 16
#define RANDOM_LEAP 5 /* windows in each iteration; being odd, it still reaches them all */
#define DIRTY_REGION (512 * KIB)

enum level { L1, LOCAL, L2, MISS, WRITE_BACK, LEVELS };
static const char *const level_names[LEVELS] = {"l1", "local", "l2", "miss", "write-back"};

enum pattern { SEQUENTIAL, STRIDE_32, STRIDE_128, RANDOM, PATTERNS };
static const char *const pattern_names[PATTERNS] = {"sequential", "stride32", "stride128",
                                                    "random"};

/* Chained loads share one register, so each waits for the last. */
enum access { LOAD, STORE, CHAINED_LOAD };
static const char *const access_names[] = {"load", "store", "chained-load"};

struct situation {
    enum access access;
    enum level level;
    enum pattern pattern;
    bool scattered; /* each thread has its own lines, so nothing coalesces */
};

/* Dirties every way of the sets from first_set on, with lines that no test touches. */
static int put_dirtying(GString *setup, int first_set, int sets)
{
    put(setup, "li t0, %d", DIRTY_REGION + first_set * LINE);
    put(setup, "add t0, t0, s1");
    put(setup, "slli t1, s3, 12 # a way for each thread");
    put(setup, "add t0, t0, t1");
    put(setup, "li t1, %d", sets);
    put(setup, "1: sw s5, 0(t0)");
    put(setup, "addi t0, t0, %d", LINE);
    put(setup, "addi t1, t1, -1");
    put(setup, "bnez t1, 1b");
    put(setup, "%s", BARRIER("s7"));
    return sets * MICRO_THREADS;
}

static int stride_of(const struct situation *s)
{
    if (s->pattern == SEQUENTIAL)
        return s->scattered ? WORD : WORD * MICRO_THREADS;
    return s->pattern == STRIDE_32 ? 32 : 128;
}

/* The bytes that all threads together sweep. */
static int footprint_of(enum level level)
{
    if (level == L2)
        return 2 * L1_BYTES;
    return level < L2 ? L1_BYTES / 2 : L1_BYTES;
}

static void claim_level(struct test *test, const struct situation *s, int lines, int iterations,
                        int dirty)
{
    bool store = s->access == STORE;
    enum counter l1 = store ? COUNTER_L1_WRITES : COUNTER_L1_READS;
    enum counter l1_misses = store ? COUNTER_L1_WRITE_MISSES : COUNTER_L1_READ_MISSES;
    if (s->level == LOCAL) {
        test_claim(test, store ? COUNTER_LOCAL_WRITES : COUNTER_LOCAL_READS, ACCESSES,
                   NO_UPPER_BOUND);
        test_claim(test, l1, 0, 0);
    } else if (s->level == L1) {
        test_claim(test, l1, ACCESSES, NO_UPPER_BOUND);
        test_claim(test, l1_misses, 0, 0);
    } else if (s->level == L2) {
        test_claim(test, store ? COUNTER_L2_WRITES : COUNTER_L2_READS, lines, NO_UPPER_BOUND);
        test_claim(test, store ? COUNTER_L2_WRITE_MISSES : COUNTER_L2_READ_MISSES, 0, 0);
    } else {
        /* The flush at the end writes back what is still dirty, so the total is known. */
        int written = dirty + (store ? 2 * iterations * lines : 0);
        test_claim(test, l1_misses, lines, NO_UPPER_BOUND);
        test_claim_total(test, COUNTER_L1_WRITE_BACKS, written, written);
    }
}

/*
 * pass is the iterations that sweep the footprint once. A hit test's short run makes a whole pass,
 * and for L2 a second in which the first one's misses drain. A miss test's long run makes only one.
 */
static int iterations_of(enum level level, int pass)
{
    if (level >= MISS)
        return pass / 2;
    if (level == L2)
        return 2 * pass;
    return MAX(pass, 4);
}

/* The same strides in a shuffled order, and some of them a line further on. */
static void shuffle_offsets(GRand *random, int stride, int offsets[ACCESSES])
{
    for (int i = 0; i < ACCESSES; i++) {
        int other = g_rand_int_range(random, 0, i + 1);
        if (other != i)
            offsets[i] = offsets[other];
        offsets[other] = i * stride + LINE * g_rand_int_range(random, 0, 2);
    }
}

static void emit_access(struct body *body, enum access access, int number, int offset)
{
    if (access == STORE)
        emit(body, "fsw f28, %d(s10)", offset);
    else
        emit(body, "flw f%d, %d(s10)", access == CHAINED_LOAD ? 0 : number, offset);
}

static void memory_test(struct suite *suite, const char *config, const struct situation *s)
{
    struct test *test = suite_add(
        suite, config, "memory/%s/%s/%s/%s,%s", config, access_names[s->access],
        level_names[s->level], pattern_names[s->pattern], s->scattered ? "scattered" : "coalesced");
    int stride = stride_of(s);
    int window = ACCESSES * stride;
    int regions = s->scattered ? MICRO_THREADS : 1;
    int span = footprint_of(s->level) / regions;
    struct kernel *kernel = kernel_new(iterations_of(s->level, span / window));
    put(kernel->setup, "li s7, 1");
    int dirty = 0;
    if (s->level == WRITE_BACK)
        dirty = put_dirtying(kernel->setup, 0, WAY_BYTES / LINE);
    put(kernel->setup, "%s", s->level == LOCAL ? "csrr s8, 0xfc3" : "mv s8, s1");
    put(kernel->setup, "li t0, %d\n    mul t0, t0, s3\n    add s8, s8, t0",
        s->scattered ? span : WORD);
    put(kernel->setup, "li s6, 0\n    li s7, %d\n    li s9, %d", span - 1,
        s->pattern == RANDOM ? RANDOM_LEAP * window : window);

    int offsets[ACCESSES];
    for (int i = 0; i < ACCESSES; i++)
        offsets[i] = i * stride;
    if (s->pattern == RANDOM) {
        g_autoptr(GRand) random = suite_random(suite, test);
        shuffle_offsets(random, stride, offsets);
    }
    struct body *body = kernel_body(kernel, 0, 0);
    emit(body, "add s10, s8, s6");
    emit(body, "add s6, s6, s9");
    for (int i = 0; i < ACCESSES; i++)
        emit_access(body, s->access, i, offsets[i]);
    emit(body, "and s6, s6, s7");
    int lines = MIN(ACCESSES, window / LINE) * regions;
    claim_level(test, s, lines, kernel->iterations, dirty);
    test_add_program(suite, test, kernel);
    test_measure(test, METRIC_CYCLES_PER_ACCESS, ACCESSES);
}

static void access_tests(struct suite *suite, const char *config, enum level level,
                         enum access access)
{
    for (enum pattern pattern = 0; pattern < PATTERNS; pattern++)
        for (int scattered = 0; scattered < 2; scattered++)
            memory_test(
                suite, config,
                &(struct situation){
                    .access = access, .level = level, .pattern = pattern, .scattered = scattered});
}

void memory_tests(struct suite *suite)
{
    static const struct {
        const char *config;
        enum level level;
        bool latency; /* which is measured once for each level */
    } places[] = {
        {"default", L1, true},   {"default", LOCAL, true},      {"l2", L2, true},
        {"default", MISS, true}, {"default", WRITE_BACK, true}, {"mshr4", MISS, false},
        {"lsuq2", MISS, false},  {"clock2", MISS, false},       {"clock2", WRITE_BACK, false},
        {"clock4", MISS, false}, {"clock4", WRITE_BACK, false},
    };
    for (size_t p = 0; p < G_N_ELEMENTS(places); p++) {
        access_tests(suite, places[p].config, places[p].level, LOAD);
        access_tests(suite, places[p].config, places[p].level, STORE);
        if (places[p].latency)
            access_tests(suite, places[p].config, places[p].level, CHAINED_LOAD);
    }
}

enum dirty { DIRTY_NONE, DIRTY_SOURCE, DIRTY_DESTINATION, DIRTY_BOTH };

/*
 * The source lies in the lower half of the sets and the destination in the upper, so that each
 * can be made to meet dirty lines alone. An iteration copies half a way.
 */
static void copy_test(struct suite *suite, const char *config, bool same_bank,
                      enum dirty dirty_halves)
{
    static const char *const sources[] = {"none", "loads", "stores", "both"};
    const int chunk = WAY_BYTES / 2;
    const int step = WORD * MICRO_THREADS;
    const int lines = chunk / LINE;
    struct test *test = suite_add(suite, config, "copy/%s/%s-bank,write-back=%s", config,
                                  same_bank ? "same" : "other", sources[dirty_halves]);
    struct kernel *kernel = kernel_new(2);
    put(kernel->setup, "li s7, 1");
    int dirty = 0;
    if (dirty_halves & DIRTY_SOURCE)
        dirty += put_dirtying(kernel->setup, 0, lines);
    if (dirty_halves & DIRTY_DESTINATION)
        dirty += put_dirtying(kernel->setup, lines, lines);
    /* Address bits 12 to 16 choose the DRAM bank. */
    put(kernel->setup, "slli t0, s3, 2\n    add s6, s1, t0\n    li s9, %d", WAY_BYTES);
    put(kernel->setup, "li t0, %d\n    add s7, s6, t0",
        128 * KIB + chunk + (same_bank ? 0 : L1_BYTES));
    struct body *body = kernel_body(kernel, 0, 0);
    for (int group = 0; group < chunk; group += ACCESSES * step) {
        for (int i = 0; i < ACCESSES; i++)
            emit(body, "flw f%d, %d(s6)", i, group + i * step);
        for (int i = 0; i < ACCESSES; i++)
            emit(body, "fsw f%d, %d(s7)", i, group + i * step);
    }
    emit(body, "add s6, s6, s9");
    emit(body, "add s7, s7, s9");
    int written = dirty + 2 * kernel->iterations * lines;
    test_claim(test, COUNTER_L1_READ_MISSES, lines, NO_UPPER_BOUND);
    test_claim(test, COUNTER_L1_WRITE_MISSES, lines, NO_UPPER_BOUND);
    test_claim_total(test, COUNTER_L1_WRITE_BACKS, written, written);
    test_add_program(suite, test, kernel);
    test_measure(test, METRIC_BYTES_PER_CYCLE, chunk);
}

void copy_tests(struct suite *suite)
{
    static const char *const clocks[] = {"default", "clock2", "clock4"};
    for (size_t c = 0; c < G_N_ELEMENTS(clocks); c++) {
        for (enum dirty dirty = 0; dirty <= DIRTY_BOTH; dirty++)
            copy_test(suite, clocks[c], true, dirty);
        for (enum dirty dirty = 0; dirty <= DIRTY_BOTH; dirty++)
            copy_test(suite, clocks[c], false, dirty);
    }
}
