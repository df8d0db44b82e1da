/* The FPU: chains and runs of one operation, against as many independent additions. */
#include "vortex/micro/suite.h"

#define COPIES 16
#define ITERATIONS 4

enum operation { ADD, MULTIPLY, FUSED, DIVIDE, ROOT, CONVERT, OPERATIONS };
static const char *const names[OPERATIONS] = {"add",    "multiply", "fused",
                                              "divide", "sqrt",     "convert"};

struct situation {
    enum operation operation;
    char precision;
    bool dependent;
    bool reads_flags;
    bool dynamic;
};

static void emit_operation(struct body *body, const struct situation *s, int copy)
{
    static const char *const mnemonics[] = {"fadd", "fmul", "fmadd", "fdiv", "fsqrt"};
    static const char *const rest[] = {", f29", ", f29", ", f29, f29", ", f29", ""};
    const char *rounding = s->dynamic ? "dyn" : "rne";
    char integer = s->precision == 'd' ? 'l' : 'w';
    int to = s->dependent ? 0 : copy;
    int from = s->dependent ? 0 : 28;
    /* A chain of conversions goes to an integer and back. Widening ones take no rounding mode. */
    if (s->operation != CONVERT)
        emit(body, "%s.%c f%d, f%d%s, %s", mnemonics[s->operation], s->precision, to, from,
             rest[s->operation], rounding);
    else if (copy % 2 == 0)
        emit(body, "fcvt.%c.%c a%d, f%d, %s", integer, s->precision, to / 2, from, rounding);
    else
        emit(body, "fcvt.%c.%c f%d, %s, %s", s->precision, integer, to, s->dependent ? "a0" : "s5",
             rounding);
}

static struct kernel *fpu_kernel(const struct situation *s)
{
    struct kernel *kernel = kernel_new(ITERATIONS);
    if (s->precision == 'd')
        put(kernel->setup, "fcvt.d.s f28, f28\n    fcvt.d.s f29, f29");
    put(kernel->setup, "fmv.%c f0, f28", s->precision);
    struct body *body = kernel_body(kernel, 0, 0);
    for (int copy = 0; copy < COPIES; copy++) {
        emit_operation(body, s, copy);
        if (s->reads_flags)
            emit(body, "frflags t%d", copy % 7);
    }
    return kernel;
}

struct format {
    const char *name;
    const char *config;
    char precision;
};

static void fpu_test(struct suite *suite, const struct format *format, const struct situation *s)
{
    struct test *test = suite_add(
        suite, format->config, "fpu/%s/%s/%s,%s,%s-rounding", format->name, names[s->operation],
        s->dependent ? "dependent" : "independent", s->reads_flags ? "flags-read" : "flags-unread",
        s->dynamic ? "dynamic" : "static");
    const struct situation baseline = {.operation = ADD, .precision = s->precision};
    test_add_program(suite, test, fpu_kernel(&baseline));
    test_add_program(suite, test, fpu_kernel(s));
    test_measure(test, METRIC_RELATIVE, COPIES);
}

static void operation_tests(struct suite *suite, const struct format *format,
                            enum operation operation)
{
    for (int dependent = 0; dependent < 2; dependent++)
        for (int reads_flags = 0; reads_flags < 2; reads_flags++)
            for (int dynamic = 0; dynamic < 2; dynamic++)
                fpu_test(suite, format,
                         &(struct situation){.operation = operation,
                                             .precision = format->precision,
                                             .dependent = dependent,
                                             .reads_flags = reads_flags,
                                             .dynamic = dynamic});
}

void fpu_tests(struct suite *suite)
{
    static const struct format formats[] = {{"xlen32/single", "default", 's'},
                                            {"xlen64/single", "xlen64", 's'},
                                            {"xlen64/double", "xlen64", 'd'}};
    for (size_t f = 0; f < G_N_ELEMENTS(formats); f++)
        for (enum operation operation = 0; operation < OPERATIONS; operation++)
            operation_tests(suite, &formats[f], operation);
}
