/*
 * Sees that a launch runs what is on disk. Vortex's Makefiles track few headers and never rebuild
 * the kernel library, so what may be stale is dated back, and make then builds it again.
 */
#ifndef VXSTALL_VORTEX_JOB_REBUILD_H
#define VXSTALL_VORTEX_JOB_REBUILD_H

#include "vortex/job/inputs.h"

/* What a build folder remembers between launches. */
struct built {
    GHashTable *written; /* the inputs that launches have written */
    int64_t newest;      /* when the newest input was changed, in nanoseconds */
};

/* One launch. app and arguments may be NULL. */
typedef struct rebuild {
    const struct build *build;
    const char *app;
    const char *arguments;
    struct built built;
    GHashTable *inputs;
} rebuild_t;

/* Lists the launch's inputs, less what earlier launches have written. */
void rebuild_init(struct rebuild *rebuild, const struct build *build, const char *app,
                  const char *arguments);
void rebuild_clear(struct rebuild *rebuild);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(rebuild_t, rebuild_clear)

/* Refuses a build folder that is older than a file which configure copies or reads. */
bool rebuild_check_configured(const struct rebuild *rebuild, GError **err);

/* Call before the launcher. */
bool rebuild_begin(struct rebuild *rebuild, GError **err);

/* Call after it. Brings the inputs up to date, and refuses if a source was edited meanwhile. */
bool rebuild_end(struct rebuild *rebuild, GError **err);

#endif
