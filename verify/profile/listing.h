/* A kernel's disassembly and source. It is saved beside a log, since the next build replaces both.
 */
#ifndef VXSTALL_PROFILE_LISTING_H
#define VXSTALL_PROFILE_LISTING_H

#include "base/json.h"
#include "log/run.h"

/* The strings belong to the listing, and are "" where it does not know. */
struct instruction {
    const char *text;
    const char *function;
    const char *file;
    long line;
};

typedef struct listing {
    json_t *record;
} listing_t;

/* Runs LLVM's or GNU's objdump, and keeps the instructions that the run executed. */
struct listing *listing_from_elf(const char *objdump, const char *elf, const struct run *run,
                                 GError **err);

/* The listing beside a log, which is empty if there is none. */
struct listing *listing_load(const char *log, GError **err);
bool listing_save(const struct listing *listing, const char *log, GError **err);
void listing_free(struct listing *listing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(listing_t, listing_free)

struct instruction listing_find(const struct listing *listing, uint64_t pc);

/* A line of a source file, from 1; NULL beyond its end. */
const char *listing_source(const struct listing *listing, const char *file, long line);

/* Such as "80000094 fadd.s fa5, fa5, fa4". */
char *listing_describe(const struct listing *listing, uint64_t pc);

/* Such as "kernel_main, kernel.cpp:16". */
char *listing_where(const struct listing *listing, uint64_t pc);

#endif
