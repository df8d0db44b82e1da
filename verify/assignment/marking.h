/* Reads an assignment's criteria and mistakes. docs/reference/assignment.md has their files. */
#ifndef VXSTALL_ASSIGNMENT_MARKING_H
#define VXSTALL_ASSIGNMENT_MARKING_H

#include "assignment/assignment.h"

/* As assignment_load(), with the criteria and the mistakes, which only grading needs. */
struct assignment *assignment_load_marking(const char *folder, GError **err);

static inline uint64_t criterion_bit(int criterion)
{
    return (uint64_t)1 << criterion;
}

/* The set of criteria whose property is from first to last. */
uint64_t criteria_about(const struct assignment *assignment, enum property first,
                        enum property last);

/* The set of criteria that a result of a test counts for. The test's name must be interned. */
uint64_t criteria_of_test(const struct assignment *assignment, const char *test,
                          enum property property);

/* Whether a test's name matches one of globs, with or without its family's name. */
bool globs_match(const char *globs, const char *test);

/* What feedback says of a mistake; the id itself if the assignment no longer has it. */
const char *mistake_sentence(const struct assignment *assignment, const char *id);

#endif
