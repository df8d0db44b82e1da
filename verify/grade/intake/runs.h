/* Chooses, among all the logs of a hand-in, the one that counts for each run. */
#ifndef VXSTALL_GRADE_INTAKE_RUNS_H
#define VXSTALL_GRADE_INTAKE_RUNS_H

#include "grade/intake/unpack.h"

/*
 * files come with the latest upload first. Moves those runs out of them, and with them the ones
 * with other settings. parts is how many are graded from these logs; with 0 they only come beside
 * source, and nothing about them holds the score.
 */
GPtrArray *runs_choose(const GPtrArray *files, int parts, struct ledger *ledger);

/* Whether a file has one of the runs that students make. */
bool runs_are_in(const struct handed_file *file);

#endif
