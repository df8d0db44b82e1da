/* A configured build folder of Vortex, and its toolchain. */
#ifndef VXSTALL_VORTEX_JOB_BUILD_H
#define VXSTALL_VORTEX_JOB_BUILD_H

#include "base/json.h"

typedef struct build {
    char *folder; /* absolute, without links; so is source */
    char *source;
    int xlen;
    char *tooldir;
    char *system;      /* the OSVERSION that it was configured for */
    json_t *tools;     /* tool -> its path */
    json_t *toolchain; /* tool -> the first line of its --version */
} build_t;

/* Reads the config.mk of a configured build folder. */
struct build *build_open(const char *folder, GError **err);
void build_free(struct build *build);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(build_t, build_free)

/* The tools that the config.mk in a folder names, wherever its source is. */
json_t *build_tools(const char *folder, GError **err);

json_t *toolchain_versions(json_t *tools);

/* The folders in which the launcher may find an app, which is a name or an absolute folder. */
GPtrArray *build_app_folders(const struct build *build, const char *app);

#endif
