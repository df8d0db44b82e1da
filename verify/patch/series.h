/* An ordered list of anchored patches, as a folder holds it: a file "series", and the patches. */
#ifndef VXSTALL_PATCH_SERIES_H
#define VXSTALL_PATCH_SERIES_H

#include "patch/patch.h"

#define SERIES_LIST "series"
#define SERIES_PATCHES "patches"

typedef struct series {
    char *name; /* of its folder among a checkout's quilt patches */
    GPtrArray *patches;
} series_t;

/* Returns the text of a file of the series' folder, or NULL with *err set. */
typedef char *series_reader(const char *folder, const char *name, GError **err);

/* With hooks for each of its patches, which may be NULL. */
struct series *series_read(const char *name, series_reader *read, const char *folder,
                           const struct patch_hooks *hooks, GError **err);

/* The series in a folder on the disk, which gives it its name. */
struct series *series_open(const char *folder, const struct patch_hooks *hooks, GError **err);
void series_free(struct series *series);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(series_t, series_free)

/* Which patches to use: those up to a depth, and perhaps only those of the first part. */
struct selection {
    bool first_part_only;
    int depth;
};

bool series_selects(struct selection selection, const struct patch *patch);

/* The array does not own the patches. */
GPtrArray *series_select(const GPtrArray *patches, struct selection selection);

/* The files that patches may change. The names belong to the patches. */
GPtrArray *series_paths(const GPtrArray *patches);

/* A digest of the patches' hunks. */
char *series_digest(const GPtrArray *patches);

#endif
