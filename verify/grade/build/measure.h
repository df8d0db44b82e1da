/* Makes a measurement that can be relied on, and stores it. */
#ifndef VXSTALL_GRADE_BUILD_MEASURE_H
#define VXSTALL_GRADE_BUILD_MEASURE_H

#include "grade/build/store.h"

/*
 * Measures, unless that is done. After a crash, a time-out or a failed build, the action's control
 * is built, and then the action once more. If the control fails too, that is OUTCOME_MACHINE_FAULT:
 * *err says so, and nothing is stored.
 */
enum outcome measure_action(struct store *store, const char *key, GError **err);

/* Frees a key that a lost task may still hold. */
void measure_free_key(const struct store *store, const char *key);

#endif
