/* Finds out how the user has set Vortex up, so that it need not be passed in. */
#ifndef VXSTALL_VORTEX_JOB_CHECKOUT_H
#define VXSTALL_VORTEX_JOB_CHECKOUT_H

#include "vortex/job/job.h"

#define CHECKOUT_LAUNCHER "./ci/blackbox.sh"

/* The top of the checkout that a folder is in, or is a build folder of. NULL if there is none. */
char *checkout_find(const char *folder);

/* A configured folder directly inside the checkout, the handout's own first. NULL if it has none.
 */
char *checkout_find_build(const char *checkout);

/* Opens folder, or with NULL, the current folder or else the build folder of its checkout. */
struct build *checkout_open_build(const char *folder, GError **err);

/* A sentence on the third-party libraries that a tree needs and has not built, or NULL. */
char *checkout_missing_libraries(const char *checkout);

/* How to build a private copy of a checkout in the way that its user builds the original. */
typedef struct mirror {
    /* Its folders are relative to a private one. The source is "." when it holds the build. */
    struct workspace layout;
    GPtrArray *needs; /* the toolchain and the commands' scripts, as absolute paths */
} mirror_t;

/* What the user passed in. All but the checkout may be NULL. */
struct mirror_request {
    const char *checkout;
    const char *build;
    const char *prepare;
    const char *launcher;
};

bool mirror_init(struct mirror *mirror, struct mirror_request request, GError **err);
void mirror_clear(struct mirror *mirror);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(mirror_t, mirror_clear)

#endif
