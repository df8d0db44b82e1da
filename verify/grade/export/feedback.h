/* What a student reads: the mistakes, the marks, what became of each file, and the tests behind
 * each mark. */
#ifndef VXSTALL_GRADE_EXPORT_FEEDBACK_H
#define VXSTALL_GRADE_EXPORT_FEEDBACK_H

#include "grade/score/score.h"

extern const char logs_prove_less[];

/* Keeps the part that students with the same evidence share, while that evidence lives. */
GHashTable *feedback_memo_new(void);

/* The score, each mistake, and what to look at. */
char *feedback_summary(const struct grade *grade, double unproven);

/* The summary, and below it all the rest. memo may be NULL. */
char *feedback_text(const struct grade *grade, double unproven, GHashTable *memo);

/* Where in a course's folder it is written. */
char *feedback_file(const char *file_name);

#endif
