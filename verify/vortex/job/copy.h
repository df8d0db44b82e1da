/* Private copies of a tree, and of a build folder. */
#ifndef VXSTALL_VORTEX_JOB_COPY_H
#define VXSTALL_VORTEX_JOB_COPY_H

#include "vortex/job/inputs.h"

enum copy_kind {
    COPY_FILES,
    COPY_LINKS,  /* hard ones, for a copy whose files nobody can write */
    COPY_CHANGES /* over what is there, without writing through its links */
};

/* Copies a file, or all that a folder holds. It makes the folders that lead to the copy. */
bool copy_tree(const char *from, const char *to, enum copy_kind kind, GError **err);

/*
 * Copies a checkout's inputs and quilt's records, and so nothing that was built. A link stands for
 * third_party.
 */
bool copy_sources(const char *source, const char *to, GError **err);

/*
 * Copies those of the inputs that lie in a folder to the same path below root, and so leaves out
 * all that was built. Links stand for whatever else is on the way there, so relative paths still
 * work. Where a file names the build folder, its copy names the one below root.
 */
bool copy_inputs(const struct build *build, GHashTable *inputs, const char *folder,
                 const char *root, GError **err);

#endif
