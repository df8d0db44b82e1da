/* A configured build folder of Vortex, and its toolchain. */
#ifndef VXSTALL_VORTEX_JOB_BUILD_H
#define VXSTALL_VORTEX_JOB_BUILD_H

#include "base/record.h"

enum tool { TOOL_HOST, TOOL_KERNEL, TOOL_RISCV, TOOL_VERILATOR, TOOL_COUNT };

/* For each tool its path, or the first line of its --version. All are NULL if they are unknown. */
struct tools {
    char *of[TOOL_COUNT];
};
extern const struct schema tools_schema;

const char *tool_name(enum tool tool);

typedef struct build {
    char *folder; /* absolute, without links; so is source */
    char *source;
    int xlen;
    char *tooldir;
    char *system; /* the OSVERSION that it was configured for */
    struct tools tools;
    struct tools toolchain; /* their versions */
} build_t;

/* Reads the config.mk of a configured build folder. */
struct build *build_open(const char *folder, GError **err);
void build_free(struct build *build);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(build_t, build_free)

/* Fills tools with those that the config.mk in a folder names, wherever its source is. */
bool build_tools(const char *folder, struct tools *tools, GError **err);

struct tools toolchain_versions(const struct tools *tools);

/* Whether tools, if they are known, still have the versions that were recorded. */
bool toolchain_is_current(const struct tools *tools, const struct tools *recorded);

/* The folders in which the launcher may find an app, which is a name or an absolute folder. */
GPtrArray *build_app_folders(const struct build *build, const char *app);

#endif
