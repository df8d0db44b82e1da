/*
 * The common core of every microtest: set up, then loop over a body as often as the host says.
 *
 * A body may use t0-t6, a0-a7, s6-s10 and all FP registers. These keep their values:
 *   s0 iterations left   s1 the data's address   s2 warp   s3 thread   s4 core
 *   s5 the integer 7     s11 the integer 100000  f28 1.5   f29 1.25
 */
#ifndef VXSTALL_VORTEX_MICRO_KERNEL_H
#define VXSTALL_VORTEX_MICRO_KERNEL_H

#include "vortex/micro/hardware.h"

/* Vortex's own instructions. WSYNC waits until all earlier ones of the warp are done. */
#define WSYNC ".insn r 0x0b, 7, 0, x0, x0, x0 # wsync"
#define BARRIER(count_register) ".insn r 0x0b, 4, 0, x0, x0, " count_register " # barrier"

#define INSTRUCTION_BYTES 4

/* Instructions that the loop adds to a body. */
#define KERNEL_LOOP_INSTRS 2

struct body {
    GString *text;  /* NULL for a warp that only exits */
    int instrs;     /* executed in each iteration */
    GString *setup; /* follows the kernel's own */
    GString *finish;
    int counter; /* the loop's register, if setup has moved it from s0 */
};

typedef struct kernel {
    int iterations;    /* N; the kernel also runs with 2N */
    int loop_offset;   /* instructions between the start of a cache line and the loop */
    bool integer_only; /* for a model without the F extension */
    GString *setup;
    GString *routines; /* code that a body calls */
    struct body bodies[MICRO_MAX_CORES][MICRO_MAX_WARPS];
} kernel_t;

struct kernel *kernel_new(int iterations);
void kernel_free(struct kernel *kernel);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kernel_t, kernel_free)

/* The body of one warp, which from then on takes part. */
struct body *kernel_body(struct kernel *kernel, int core, int warp);

/* Adds one machine instruction. */
void emit(struct body *body, const char *format, ...) G_GNUC_PRINTF(2, 3);

/*
 * A warp fetches more slowly than most units answer. Behind this wait for the FPU its buffer
 * fills, so that what follows issues back to back and even the fastest producer is waited for.
 */
void emit_buffer_fill(struct body *body);

/*
 * Two warps that meet at a barrier in each iteration; s6 holds its count. The second warp always
 * arrives last, which fixes their phase.
 */
struct kernel *kernel_new_pair(int iterations, const int warps[2], struct body *bodies[2]);

/* Adds a line that is not counted. */
void put(GString *text, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The instructions that all warps of a core execute in one iteration. */
int kernel_instrs(const struct kernel *kernel, int core);

char *kernel_source(const struct kernel *kernel);

#endif
