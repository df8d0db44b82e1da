/*
 * A run's kernels as disassembly and source. It is saved beside the log, since the next build
 * replaces both.
 */
#ifndef VXSTALL_VORTEX_PROFILE_LISTING_H
#define VXSTALL_VORTEX_PROFILE_LISTING_H

#include "base/error.h"
#include "vortex/profile/summary.h"

struct listed_kernel {
    char *elf;
    bool lacks_inlining;     /* since addr2line did not run */
    GPtrArray *instructions; /* of struct listed_instruction: those that were executed */
    GHashTable *by_address;  /* the same, for disassembly_find() */
};

struct listed_source {
    char *path;
    GPtrArray *lines; /* a line is NULL if what is stored for it is no text */
};

#define NO_KERNEL (-1)

typedef struct listing {
    char *digest;        /* of the profile that it belongs to */
    GArray *launches;    /* of int64_t: for each, the index of its kernel, or NO_KERNEL */
    GPtrArray *kernels;  /* of struct listed_kernel */
    GPtrArray *sources;  /* of struct listed_source */
    GHashTable *by_path; /* the same sources */
} listing_t;

/*
 * Gives each launch the ELF file that has its instructions, and keeps those that it executed. Fails
 * if none fits any launch.
 */
struct listing *listing_make(const char *objdump, const GPtrArray *elfs, const struct run *run,
                             GError **err);

/* The listing beside a run's log, which is empty if there is none. Another run's is refused. */
struct listing *listing_load(const struct run *run, GError **err);

/* NULL removes it. */
bool listing_save(const struct listing *listing, const struct run *run, GError **err);

void listing_free(struct listing *listing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(listing_t, listing_free)

/* The kernel of a launch, which counts from 1, or NULL. */
const struct listed_kernel *listing_kernel(const struct listing *listing, uint64_t launch);

/* The kernel that has each instruction of a launch, which may be another run's; or NULL. */
const struct listed_kernel *listing_find_kernel(const struct listing *listing,
                                                const struct summary *summary);

/* The lines of a source file, or NULL. */
const GPtrArray *listing_source(const struct listing *listing, const char *path);

#endif
