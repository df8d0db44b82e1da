#include "vortex/micro/kernel.h"

#include <stdio.h>

static const char prologue[] = "    .option norelax\n"
                               "    .globl _start\n"
                               "_start:\n"
                               "    csrr a0, mscratch # the arguments\n"
                               "    lw s0, 0(a0)\n"
                               "    li s1, 0x10000000\n"
                               "    csrr s2, 0xcc1\n"
                               "    csrr s3, 0xcc0\n"
                               "    csrr s4, 0xcc2\n"
                               "    li s5, 7\n"
                               "    li s11, 100000\n";

static const char fp_prologue[] = "    li t0, 0x3fc00000\n"
                                  "    fmv.w.x f28, t0\n"
                                  "    li t0, 0x3fa00000\n"
                                  "    fmv.w.x f29, t0\n";

#define MAX_LINE 512
#define CORE_SHIFT 8 /* a warp's label is numbered with its core above these bits */

static const char leave[] = WSYNC "\n    .insn r 0x0b, 0, 0, x0, x0, x0 # no thread goes on";

struct kernel *kernel_new(int iterations)
{
    struct kernel *kernel = g_new0(struct kernel, 1);
    kernel->iterations = iterations;
    kernel->setup = g_string_new("");
    kernel->routines = g_string_new("");
    return kernel;
}

static void body_clear(struct body *body)
{
    if (!body->text)
        return;
    g_string_free(body->text, true);
    g_string_free(body->setup, true);
    g_string_free(body->finish, true);
}

void kernel_free(struct kernel *kernel)
{
    g_string_free(kernel->setup, true);
    g_string_free(kernel->routines, true);
    for (int core = 0; core < MICRO_MAX_CORES; core++)
        for (int warp = 0; warp < MICRO_MAX_WARPS; warp++)
            body_clear(&kernel->bodies[core][warp]);
    g_free(kernel);
}

struct body *kernel_body(struct kernel *kernel, int core, int warp)
{
    struct body *body = &kernel->bodies[core][warp];
    if (!body->text)
        *body = (struct body){
            .text = g_string_new(""), .setup = g_string_new(""), .finish = g_string_new("")};
    return body;
}

G_GNUC_PRINTF(2, 0) static void append_line(GString *text, const char *format, va_list args)
{
    char line[MAX_LINE];
    int length = vsnprintf(line, sizeof line, format, args);
    g_assert(length > 0 && length < MAX_LINE);
    if (line[length - 1] != ':')
        g_string_append(text, "    ");
    line[length] = '\n';
    g_string_append_len(text, line, length + 1);
}

void emit(struct body *body, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    append_line(body->text, format, args);
    va_end(args);
    body->instrs++;
}

void emit_buffer_fill(struct body *body)
{
    emit(body, "fdiv.s f30, f28, f29, rne");
    emit(body, "fdiv.s f30, f30, f29, rne");
    emit(body, "fsgnj.s f31, f30, f30");
}

struct kernel *kernel_new_pair(int iterations, const int warps[2], struct body *bodies[2])
{
    struct kernel *kernel = kernel_new(iterations);
    put(kernel->setup, "li s6, 2");
    for (int i = 0; i < 2; i++) {
        bodies[i] = kernel_body(kernel, 0, warps[i]);
        emit(bodies[i], "%s", BARRIER("s6"));
        for (int delay = 0; delay < 2 * i; delay++)
            emit(bodies[i], "nop");
        emit(bodies[i], "%s", BARRIER("s6"));
    }
    return kernel;
}

void put(GString *text, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    append_line(text, format, args);
    va_end(args);
}

int kernel_instrs(const struct kernel *kernel, int core)
{
    int instrs = 0;
    for (int warp = 0; warp < MICRO_MAX_WARPS; warp++)
        if (kernel->bodies[core][warp].text)
            instrs += kernel->bodies[core][warp].instrs + KERNEL_LOOP_INSTRS;
    return instrs;
}

static void append_warp(GString *out, const struct kernel *kernel, int id, const struct body *body)
{
    g_autofree char *counter =
        body->counter ? g_strdup_printf("x%d", body->counter) : g_strdup("s0");
    put(out, "warp_%d:", id);
    g_string_append(out, kernel->setup->str);
    g_string_append(out, body->setup->str);
    put(out, "%s", WSYNC);
    put(out, "j loop_%d", id);
    put(out, ".balign 64");
    put(out, ".skip %d", INSTRUCTION_BYTES * kernel->loop_offset);
    put(out, "loop_%d:", id);
    put(out, "addi %s, %s, -1", counter, counter);
    g_string_append(out, body->text->str);
    put(out, "bnez %s, loop_%d", counter, id);
    g_string_append(out, body->finish->str);
    put(out, "%s", leave);
}

char *kernel_source(const struct kernel *kernel)
{
    GString *out = g_string_new(prologue);
    if (!kernel->integer_only)
        g_string_append(out, fp_prologue);
    put(out, "slli t0, s4, %d\n    add t0, t0, s2", CORE_SHIFT);
    g_autoptr(GString) warps = g_string_new("");
    for (int core = 0; core < MICRO_MAX_CORES; core++) {
        for (int warp = 0; warp < MICRO_MAX_WARPS; warp++) {
            int id = (core << CORE_SHIFT) | warp;
            if (!kernel->bodies[core][warp].text)
                continue;
            put(out, "li t1, %d", id);
            put(out, "beq t0, t1, warp_%d", id);
            append_warp(warps, kernel, id, &kernel->bodies[core][warp]);
        }
    }
    put(out, "%s", leave);
    g_string_append(out, warps->str);
    g_string_append(out, kernel->routines->str);
    return g_string_free(out, false);
}
