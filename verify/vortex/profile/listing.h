/* A run's kernels as disassembly and source. It is saved beside the log, since the next build
 * replaces both. */
#ifndef VXSTALL_VORTEX_PROFILE_LISTING_H
#define VXSTALL_VORTEX_PROFILE_LISTING_H

#include "base/json.h"
#include "vortex/profile/summary.h"

/*
 * Gives each launch the ELF file that has its instructions, and keeps those that it executed. Fails
 * if none fits any launch.
 */
json_t *listing_make(const char *objdump, const GPtrArray *elfs, const struct run *run,
                     GError **err);

/* The listing beside a run's log, which is empty if there is none. Another run's is refused. */
json_t *listing_load(const struct run *run, GError **err);

/* NULL removes it. */
bool listing_save(json_t *listing, const struct run *run, GError **err);

/* One launch of one run, with its part of the listing. */
struct subject {
    struct summary *summary;
    const json_t *kernel;
    const json_t *sources;
};
struct subject subject_new(struct summary *summary, const json_t *listing);

/* The strings belong to the listing, and are "" where it does not know. */
struct place {
    const char *function;
    const char *file;
    long line;
};

struct instruction {
    const char *text;
    const char *symbol; /* the function that holds it after inlining */
    struct place place;
    const json_t *callers;
};
struct instruction subject_find(const struct subject *subject, uint64_t pc);

/* The call at which an instruction was inlined, from the innermost on. False past the last. */
bool instruction_caller(const struct instruction *instruction, size_t depth, struct place *caller);

/* A line of a source file, from 1; NULL beyond its end. */
const char *subject_source(const struct subject *subject, const char *file, long line);

/* Such as "80000094 fadd.s fa5, fa5, fa4". */
char *subject_describe(const struct subject *subject, uint64_t pc);

/* Such as "kernel.cpp:16", or else the function, or else the address. */
char *subject_where(const struct subject *subject, uint64_t pc);

#endif
