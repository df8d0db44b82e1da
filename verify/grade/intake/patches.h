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

/* What the ledger calls a part, such as "work.diff:12-40". */
char *patches_part_name(const struct handed_file *file, const struct diff_part *part);

/* The path of the file that a part changes or creates; NULL if it is not known. */
const char *patches_part_target(struct base *base, const struct diff_part *part);

#endif
