/* Tries patches on the commits of a git repository, in memory. */
#ifndef VXSTALL_PATCH_PLACE_H
#define VXSTALL_PATCH_PLACE_H

#include "patch/series.h"

/* Why the series does not place on a commit of a repository, or NULL if it does. */
char *placing_problem(const char *repository, const char *commit, const GPtrArray *patches);

/* A sentence on the commit since which the series has not placed. */
char *placing_first_failure(const char *repository, const char *commit, const GPtrArray *patches);

/* A text that differs between two commits only if a file that the series may change does. */
char *placing_files(const char *repository, const char *commit, const GPtrArray *patches,
                    GError **err);

/* Sentences on how many of the latest commits take the series. */
char *placing_summary(const char *repository, const GPtrArray *patches, GError **err);

#endif
