/* Applies a hand-in's diffs, however they overlap, into versions of the course's files. */
#ifndef VXSTALL_GRADE_INTAKE_PATCHES_H
#define VXSTALL_GRADE_INTAKE_PATCHES_H

#include "grade/intake/diff_reader.h"
#include "grade/intake/intake.h"

struct patch_file {
    const struct handed_file *file;
    struct diff_text *diff;
};

/* Takes an array of struct patch_file. Quoted hunks are applied only if apply_quoted. */
void patches_apply(struct intake *intake, GArray *patches, bool apply_quoted);

/* Enters what a diff has besides the hunks that patches_apply() took. */
void patches_account(struct intake *intake, const struct patch_file *patch, bool quoted_applied);

#endif
