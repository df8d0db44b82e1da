/* Known answers for the extended series' counters. */
#ifndef VXSTALL_VORTEX_MICRO_EXTENDED_H
#define VXSTALL_VORTEX_MICRO_EXTENDED_H

#include "vortex/micro/test.h"
#include "vortex/verify/verdict.h"

/* What is wrong with them in a stepped test, to be freed; NULL if nothing is, or they were not
 * read. */
char *extended_check_steps(const struct test *test, int margin);

/* Judges a test that states its answers as terms. Sets *message unless it passes. */
enum status extended_check_terms(const struct test *test, int margin, char **message);

#endif
