/* What a result was measured on: revision, series, inputs and toolchain. */
#ifndef VXSTALL_VORTEX_JOB_PROVENANCE_H
#define VXSTALL_VORTEX_JOB_PROVENANCE_H

#include "vortex/job/rebuild.h"

/* See docs/formats.md for its members. */
json_t *build_provenance(const struct build *build, const char *launcher);

/* Refuses inputs that are no longer those of the provenance. */
bool provenance_holds(const json_t *provenance, json_t *inputs, GError **err);

/* The commit that a checkout is on, or "unknown". */
char *source_revision(const char *source);

/* Names a test's own sources alone, by which the history tells that it changed between commits. */
char *source_app_digest(const char *source, const char *app);

#endif
