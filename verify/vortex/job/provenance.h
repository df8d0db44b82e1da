/* What a result was measured on, and so whether a stored one still stands. */
#ifndef VXSTALL_VORTEX_JOB_PROVENANCE_H
#define VXSTALL_VORTEX_JOB_PROVENANCE_H

#include "vortex/job/rebuild.h"

/* docs/reference/formats.md describes the members. One that an old record lacks is NULL. */
struct provenance {
    char *revision;
    int64_t date;
    char *series;
    char *sources;
    char *build;
    char *environment;
    struct tools toolchain;
    char *commands;
    GPtrArray *edits;
};
extern const struct schema provenance_schema;

struct provenance *provenance_new(const struct build *build, const char *launcher);

/* Refuses a build whose inputs or toolchain are not those of the provenance. */
bool provenance_holds(const struct provenance *provenance, const struct rebuild *now, GError **err);

/* For measurements that users keep. Refuses to replace those at place if they are of something
 * else. */
bool provenance_allow_replacing(struct difference difference, const char *place, GError **err);

/* The commit that a checkout is on, or "unknown". */
char *source_revision(const char *source);

/* Names a test's own sources alone, by which the history tells that it changed between commits. */
char *source_app_digest(const char *source, const char *app);

#endif
