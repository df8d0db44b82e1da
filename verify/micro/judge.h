/* Judges a measured test by what it claims. Any JSON is safe to pass. */
#ifndef VXSTALL_MICRO_JUDGE_H
#define VXSTALL_MICRO_JUDGE_H

#include "base/json.h"
#include "check/verdict.h"

typedef struct judgement {
    enum status status;
    char *message; /* why it failed or was skipped */
    double value;  /* the test's result; NaN if it has none */
    /* For an attribution test: stall cycles of the last program, over all cores. */
    double wanted[UNIT_COUNT];
    double got[UNIT_COUNT];
} judgement_t;

/*
 * margin is the number of cycles at the end of each wait for which the model may name the wrong
 * unit; it is 0 for every measured revision.
 */
struct judgement judge_test(const json_t *test, int margin);
void judgement_clear(struct judgement *judgement);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(judgement_t, judgement_clear)

/* An upper bound on the waits that are measured in an attribution test. Core -1 is the sum. */
double judge_waits(const json_t *test, int core);

/* What each step of an attribution test's ladder adds to a total, by its cause. */
void judge_ladder(const json_t *test, int core, const char *total, double wanted[CAUSE_COUNT]);
enum cause program_cause(const json_t *program);

/* What is wrong with the extended counters, to be freed; NULL if nothing is, or they were not read.
 */
char *judge_breakdown(const json_t *test, int margin);

/* Judges a test that states answers for the extended counters. */
struct judgement judge_answers(const json_t *test, int margin);

/* Why the two models' runs of one test contradict each other, or NULL. */
const char *judge_models(const json_t *simx, const json_t *rtl);

/* A program of the test; -1 is the last. */
const json_t *test_program(const json_t *test, int index);

/* A counter after the longer run, and what the second half of it added. Core -1 is the sum. */
double program_total(const json_t *test, const json_t *program, int core, const char *counter);
double program_growth(const json_t *test, const json_t *program, int core, const char *counter);

/* What the second half of a program's longer run charged to each unit. */
void program_charges(const json_t *test, const json_t *program, int core,
                     double charges[UNIT_COUNT]);

#endif
