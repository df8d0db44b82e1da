/* Why a hand-in has no score. */
#ifndef VXSTALL_GRADE_INTAKE_REFUSAL_H
#define VXSTALL_GRADE_INTAKE_REFUSAL_H

#include <stdbool.h>

/* Stored by number. */
enum refusal {
    REFUSAL_NONE,
    REFUSAL_UNREADABLE,
    REFUSAL_EMPTY,
    REFUSAL_AMBIGUOUS,
    REFUSAL_SEVERAL,
    REFUSAL_REVISION,
    REFUSAL_NEEDS_CHECKOUT,
    REFUSAL_NO_REFERENCE_LOGS,
    REFUSAL_UNPATCHED_FAILS,
    REFUSAL_REFERENCE_FAILS,
    REFUSAL_MACHINE_FAULT,
    REFUSAL_NOT_UNDERSTOOD,
    REFUSAL_ONLY_LOGS,
    REFUSAL_FOREIGN,
    REFUSAL_FLOODED,
    REFUSAL_CARRIED,
    REFUSAL_UNORDERED,
    REFUSAL_COUNT
};

extern const char *const refusal_reasons[REFUSAL_COUNT];

/* Whether the cause lies with the course or its machine, so that the student cannot mend it. */
bool refusal_is_ours(enum refusal refusal);

#endif
