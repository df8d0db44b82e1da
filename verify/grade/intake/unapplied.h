/* Accounts for what a diff has besides the hunks that were applied. */
#ifndef VXSTALL_GRADE_INTAKE_UNAPPLIED_H
#define VXSTALL_GRADE_INTAKE_UNAPPLIED_H

#include "grade/intake/patches.h"

/* Once the versions are chosen: enters in the ledger all that patches_apply() has not taken. */
void unapplied_account(struct intake *intake, const struct patch_file *patch, bool quoted_applied);

#endif
