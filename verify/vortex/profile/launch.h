/* One launch's profile with its part of the listing: what every view shows. */
#ifndef VXSTALL_VORTEX_PROFILE_LAUNCH_H
#define VXSTALL_VORTEX_PROFILE_LAUNCH_H

#include "vortex/profile/listing.h"
#include "vortex/profile/summary.h"

struct launch_profile {
    struct summary *summary;
    const struct listing *listing;      /* may be NULL */
    const struct listed_kernel *kernel; /* NULL if the listing lacks it */
};
struct launch_profile launch_profile_new(struct summary *summary, const struct listing *listing);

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
    guint caller_count;
    const GPtrArray *callers;
};
struct instruction profile_instruction(const struct launch_profile *launch, uint64_t pc);

/* A call at which an instruction was inlined. The innermost has depth 0. */
struct place instruction_caller(const struct instruction *instruction, guint depth);

/* The lines of a source file, or NULL. */
const GPtrArray *profile_source(const struct launch_profile *launch, const char *file);

/* One of them, from 1; NULL beyond the file's end. */
const char *profile_source_line(const struct launch_profile *launch, const char *file, long line);

/* Whether a place is in the user's own source, and not in a library or in Vortex's start-up code.
 */
bool profile_is_users(const struct launch_profile *launch, struct place place);

/* A file's name, with as many of its folders as tell it from the kernel's other files. */
const char *profile_file_name(const struct launch_profile *launch, const char *file);

/* Such as "kernel.cpp:16", or "" for a place without a file. */
char *profile_line(const struct launch_profile *launch, struct place place);

/* Such as "80000094 fadd.s fa5, fa5, fa4". */
char *profile_describe(const struct launch_profile *launch, uint64_t pc);

/* Such as "kernel.cpp:16", or else the function, or else the address. */
char *profile_location(const struct launch_profile *launch, uint64_t pc);

#endif
