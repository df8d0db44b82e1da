/* What a result was measured on: revision, series, sources and toolchain. */
#ifndef VXSTALL_RUN_PROVENANCE_H
#define VXSTALL_RUN_PROVENANCE_H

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

/* An object with "revision", "date", "series", "sources", "toolchain" and "commands". */
json_t *build_provenance(const struct build *build, const char *launcher);

/* The commit that a checkout is on, or "unknown". */
char *source_revision(const char *source);

/* Whether a path in a checkout is a source file of the models or the runtime. */
bool source_is_code(const char *path);

GPtrArray *source_code_paths(const char *source);

/* Names the contents of those files, and of the hardware configuration. */
char *source_digest(const char *source);

/* Names the source of a regression app; "" if the checkout has none of that name. */
char *source_app_digest(const char *source, const char *app);

/* Names all that an app is built from, wherever the launcher finds it, with the kernel library. */
char *source_app_inputs(const char *source, const char *build, const char *app);

#endif
