/* Makes the evidence of a part from what its builds measured. */
#ifndef VXSTALL_GRADE_EVIDENCE_SOURCE_H
#define VXSTALL_GRADE_EVIDENCE_SOURCE_H

#include "grade/evidence/evidence.h"
#include "grade/testbench/measurement.h"

/* What a student's measurements are compared with. A testbench that was not measured has NULL. */
struct expected_results {
    struct measurement *unpatched[TESTBENCH_COUNT];
    struct measurement *reference[TESTBENCH_COUNT]; /* all NULL in a student's own check */
    /* The reference with get_uses(), where that reads a freed instruction. Either is right. */
    struct measurement *handout[TESTBENCH_COUNT];
    GHashTable *excluded[PART_COUNT]; /* names of tests that do not count; may be NULL */
};

/*
 * Adds the evidence of a part's testbenches. The later ones only bear on PROPERTY_EXACT, and are
 * passed over once that is lost. printer is Part A's evidence, or NULL in Part A. Returns the first
 * testbench whose measurement is needed and NULL, or TESTBENCH_COUNT if the evidence is whole.
 */
enum testbench_id source_examine(struct evidence *evidence, enum part part,
                                 const struct expected_results *expected,
                                 struct measurement *const student[TESTBENCH_COUNT],
                                 const struct evidence *printer);

/* A test that the reference fails says nothing about a student. The baseline names each one. */
bool source_test_counts(const struct expected_results *expected, enum testbench_id testbench,
                        const struct test *test);

/* types is the text of VX_types.toml. */
void source_examine_addresses(struct evidence *evidence, const char *types);

#endif
