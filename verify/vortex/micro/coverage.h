/*
 * A test for each instruction. It waits for each of its operands in turn, and the next instruction
 * waits for it. Its controls each lack one of these waits, and so show that the wait happens.
 */
#ifndef VXSTALL_VORTEX_MICRO_COVERAGE_H
#define VXSTALL_VORTEX_MICRO_COVERAGE_H

#include "vortex/micro/suite.h"

#define COVERAGE_CONTROL "control" /* the controls' family */

/* Of the instructions that every machine with an FPU has, or of the others. */
void coverage_tests(struct suite *suite, bool extensions);

/* The same surroundings without any instruction; NULL if tests lacks that test. */
const struct test *coverage_bare(const GPtrArray *tests);

/* Adds a phrase such as "a wait for rem" for each wait that the controls do not show. */
void coverage_gaps(const GPtrArray *tests, GPtrArray *gaps);

/* Which wait of an instruction's test belongs to a unit, as "a wait for `rem`"; or NULL. */
char *coverage_wait(const struct test *test, enum unit unit);

#endif
