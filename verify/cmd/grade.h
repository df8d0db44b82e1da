/* The two things that `vxstall grade` does, and what they share. Each returns the exit code. */
#ifndef VXSTALL_CMD_GRADE_H
#define VXSTALL_CMD_GRADE_H

#include "cmd/grade_options.h"
#include "grade/check/check.h"

/* NULL ends operands. */
int grade_course(struct options *options, char *const *operands, GError **err);
int grade_for_gradescope(const struct options *options, char *const *operands, GError **err);

/* All but the rubric and the questions. It keeps pointers into options, and so does the next. */
bool grade_rules(const struct assignment *assignment, const struct options *options,
                 struct rules *rules, GError **err);
struct assessor *grade_assessor(const struct options *options, const struct rules *rules,
                                const GPtrArray *secrets, GError **err);

/* What one hand-in must be for the exit code to be 0. */
enum pass_condition { PASS_IF_GRADED, PASS_IF_FAULTLESS };

/* Grades one hand-in, prints its feedback, and returns the exit code. `vxstall check` uses it. */
int grade_and_print(struct assessor *assessor, const struct check_request *request,
                    enum pass_condition condition, GError **err);

/* Whether only permissions keep the results from students' code. Closes the folder if so. */
bool grade_close_folder(const struct options *options);

#endif
