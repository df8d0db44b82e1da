/*
 * Loads, stores and copies. The geometry is that of Vortex's default L1: 16 KiB, 4 ways, 64-byte
 * lines, first in first out, written back. The cache counters confirm each situation.
 */
#include "vortex/micro/suite.h"

#define KIB 1024
#define LINE 64
#define L1_BYTES (16 * KIB)
#define WAY_BYTES (4 * KIB)
#define ACCESSES 16
#define DIRTY_REGION (512 * KIB)

enum level { L1, LOCAL, L2, MISS, WRITE_BACK, LEVELS };
static const char *const level_names[LEVELS] = {"l1", "local", "l2", "miss", "write-back"};

enum pattern { SEQUENTIAL, STRIDE_32, STRIDE_128, RANDOM, PATTERNS };
static const char *const pattern_names[PATTERNS] = {"sequential", "stride32", "stride128",
                                                    "random"};

struct situation {
    bool store;
    enum level level;
    enum pattern pattern;
    bool scattered; /* each thread has its own lines, so nothing coalesces */
    bool chained;   /* loads share one register, so each waits for the last */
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
        return s->scattered ? 4 : 4 * MICRO_THREADS;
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
    enum counter l1 = s->store ? COUNTER_L1_WRITES : COUNTER_L1_READS;
    enum counter l1_misses = s->store ? COUNTER_L1_WRITE_MISSES : COUNTER_L1_READ_MISSES;
    if (s->level == LOCAL) {
        test_claim(test, s->store ? COUNTER_LOCAL_WRITES : COUNTER_LOCAL_READS, ACCESSES, -1);
        test_claim(test, l1, 0, 0);
    } else if (s->level == L1) {
        test_claim(test, l1, ACCESSES, -1);
        test_claim(test, l1_misses, 0, 0);
    } else if (s->level == L2) {
        test_claim(test, s->store ? COUNTER_L2_WRITES : COUNTER_L2_READS, lines, -1);
        test_claim(test, s->store ? COUNTER_L2_WRITE_MISSES : COUNTER_L2_READ_MISSES, 0, 0);
    } else {
        /* The flush at the end writes back what is still dirty, so the total is known. */
        int written = dirty + (s->store ? 2 * iterations * lines : 0);
        test_claim(test, l1_misses, lines, -1);
        test_claim_total(test, COUNTER_L1_WRITE_BACKS, written, written);
    }
}

static void memory_test(struct suite *suite, const char *config, const struct situation *s)
{
    struct test *test = suite_add(suite, config, "memory/%s/%s/%s/%s,%s", config,
                                  s->store     ? "store"
                                  : s->chained ? "chained-load"
                                               : "load",
                                  level_names[s->level], pattern_names[s->pattern],
                                  s->scattered ? "scattered" : "coalesced");
    int stride = stride_of(s);
    int window = ACCESSES * stride;
    int span = footprint_of(s->level) / (s->scattered ? MICRO_THREADS : 1);
    /*
     * A hit test's short run makes a whole pass, and for L2 a second in which the first one's
     * misses drain. A miss test's long run makes only one.
     */
    int pass = span / window;
    struct kernel *kernel = kernel_new(s->level >= MISS ? pass / 2
                                       : s->level == L2 ? 2 * pass
                                                        : MAX(pass, 4));
    put(kernel->setup, "li s7, 1");
    int dirty = s->level == WRITE_BACK ? put_dirtying(kernel->setup, 0, WAY_BYTES / LINE) : 0;
    put(kernel->setup, "%s", s->level == LOCAL ? "csrr s8, 0xfc3" : "mv s8, s1");
    put(kernel->setup, "li t0, %d\n    mul t0, t0, s3\n    add s8, s8, t0",
        s->scattered ? span : 4);
    put(kernel->setup, "li s6, 0\n    li s7, %d\n    li s9, %d", span - 1,
        window * (s->pattern == RANDOM ? 5 : 1));

    int offsets[ACCESSES];
    g_autoptr(GRand) random = suite_random(suite, test);
    for (int i = 0; i < ACCESSES; i++) {
        int other = s->pattern == RANDOM ? g_rand_int_range(random, 0, i + 1) : i;
        offsets[i] = other == i ? 0 : offsets[other];
        offsets[other] =
            i * stride + (s->pattern == RANDOM ? LINE * g_rand_int_range(random, 0, 2) : 0);
    }
    struct body *body = kernel_body(kernel, 0, 0);
    emit(body, "add s10, s8, s6");
    emit(body, "add s6, s6, s9");
    for (int i = 0; i < ACCESSES; i++)
        emit(body, "%s f%d, %d(s10)", s->store ? "fsw" : "flw",
             s->store     ? 28
             : s->chained ? 0
                          : i,
             offsets[i]);
    emit(body, "and s6, s6, s7");
    int lines = MIN(ACCESSES, window / LINE) * (s->scattered ? MICRO_THREADS : 1);
    claim_level(test, s, lines, kernel->iterations, dirty);
    test_add_program(suite, test, kernel);
    test_measure(test, METRIC_CYCLES_PER_ACCESS, ACCESSES);
}

void memory_tests(struct suite *suite)
{
    static const struct {
        const char *config;
        enum level level;
    } places[] = {
        {"default", L1},   {"default", LOCAL},      {"l2", L2},
        {"default", MISS}, {"default", WRITE_BACK}, {"mshr4", MISS},
        {"lsuq2", MISS},   {"clock2", MISS},        {"clock2", WRITE_BACK},
        {"clock4", MISS},  {"clock4", WRITE_BACK},
    };
    for (size_t p = 0; p < G_N_ELEMENTS(places); p++) {
        /* Latency is measured once for each level, in the first rows. */
        int kinds = p < LEVELS ? 3 : 2;
        for (int i = 0; i < kinds * 2 * PATTERNS; i++) {
            int kind = i / (2 * PATTERNS);
            memory_test(suite, places[p].config,
                        &(struct situation){.store = kind == 1,
                                            .level = places[p].level,
                                            .pattern = (enum pattern)(i / 2 % PATTERNS),
                                            .scattered = i % 2,
                                            .chained = kind == 2});
        }
    }
}

/*
 * The source lies in the lower half of the sets and the destination in the upper, so that each
 * can be made to meet dirty lines alone. An iteration copies half a way.
 */
static void copy_test(struct suite *suite, const char *config, bool same_bank, int dirty_halves)
{
    static const char *const sources[] = {"none", "loads", "stores", "both"};
    const int chunk = WAY_BYTES / 2;
    const int step = 4 * MICRO_THREADS;
    const int lines = chunk / LINE;
    struct test *test = suite_add(suite, config, "copy/%s/%s-bank,write-back=%s", config,
                                  same_bank ? "same" : "other", sources[dirty_halves]);
    struct kernel *kernel = kernel_new(2);
    put(kernel->setup, "li s7, 1");
    int dirty = 0;
    for (int half = 0; half < 2; half++)
        if (dirty_halves >> half & 1)
            dirty += put_dirtying(kernel->setup, half * lines, lines);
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
    test_claim(test, COUNTER_L1_READ_MISSES, lines, -1);
    test_claim(test, COUNTER_L1_WRITE_MISSES, lines, -1);
    test_claim_total(test, COUNTER_L1_WRITE_BACKS, written, written);
    test_add_program(suite, test, kernel);
    test_measure(test, METRIC_BYTES_PER_CYCLE, chunk);
}

void copy_tests(struct suite *suite)
{
    static const char *const clocks[] = {"default", "clock2", "clock4"};
    for (size_t c = 0; c < G_N_ELEMENTS(clocks); c++)
        for (int i = 0; i < 8; i++)
            copy_test(suite, clocks[c], i < 4, i % 4);
}
