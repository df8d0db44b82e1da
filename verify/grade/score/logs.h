/* Evidence from logs, which are compared with the reference's. */
#ifndef VXSTALL_GRADE_SCORE_LOGS_H
#define VXSTALL_GRADE_SCORE_LOGS_H

#include "grade/sheet.h"

/* Whether the reference has any of the four runs that students make for a part. */
bool logs_can_grade(const GPtrArray *reference, enum part part);

/* How many complete sets of a part's runs there are. A second upload of a file makes none. */
guint logs_count_sets(const GPtrArray *runs, const GPtrArray *reference);

/* Why the runs are of another revision or toolchain, to be freed; NULL if they are not. */
char *logs_foreign(const GPtrArray *runs, const GPtrArray *reference);

/* Each run earns its own share of each item, so a missing one costs no less than a wrong one. */
void logs_examine(struct sheet *sheet, enum part part, const GPtrArray *runs,
                  const GPtrArray *reference);

/* Of several tries at a run, the last with the figures of like, or else the last; NULL if none. */
const struct run *logs_find(const GPtrArray *runs, const struct run *like);

/* Whether two reports have the same attribution lines, as far as the first has any. */
bool logs_agree(const struct run *run, const struct run *other);

/* Whether it has every run that students make for the first parts. */
bool logs_has_all_runs(const GPtrArray *reference, int parts);

#endif
