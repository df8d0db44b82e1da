/* Puts a series into a checkout, and takes it out again. See docs/reference/apply.md. */
#ifndef VXSTALL_PATCH_APPLY_H
#define VXSTALL_PATCH_APPLY_H

#include "patch/series.h"

/* A checkout that does not fit gives an ERROR_REFUSED. After any error it is unchanged. */

/* Returns how many patches are pushed now, 0 if nothing was lacking, or -1. It takes none out. */
int apply_series(const char *checkout, const struct series *series, struct selection selection,
                 GError **err);

/* The same answer, with nothing written. */
int apply_check(const char *checkout, const struct series *series, struct selection selection,
                GError **err);

/* Returns 1 if the series was taken out, 0 if it was not there, or -1. */
int apply_undo(const char *checkout, const struct series *series, GError **err);

/* The series as it would be applied, as a tree of the patches and their series file. */
struct tree *apply_export(const char *checkout, const struct series *series,
                          struct selection selection, GError **err);

/* The next two are only about our own series, whose name is QUILT_PREFIX. */

/* The checkout in memory, with as much of the series taken out as will come out. */
struct tree *apply_unpatched(tree_reader *read, const char *checkout);

/* The digest of the series that the checkout's records name, or NULL. */
char *apply_digest(const char *checkout);

#endif
