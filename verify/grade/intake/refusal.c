#include "grade/intake/refusal.h"

const char *const refusal_reasons[REFUSAL_COUNT] = {
    [REFUSAL_UNREADABLE] = "the submission cannot be read",
    [REFUSAL_EMPTY] = "no change and no log was found",
    [REFUSAL_AMBIGUOUS] = "it holds two versions of one file",
    [REFUSAL_SEVERAL] = "it holds the work of several",
    [REFUSAL_REVISION] = "different revision",
    [REFUSAL_NEEDS_CHECKOUT] = "source needs --checkout",
    [REFUSAL_NO_REFERENCE_LOGS] = "the reference has no logs to compare with",
    [REFUSAL_UNPATCHED_FAILS] = "the unpatched tree does not build on the grading machine",
    [REFUSAL_REFERENCE_FAILS] = "the reference does not build and pass on the grading machine",
    [REFUSAL_MACHINE_FAULT] = "a fault of the grading machine",
    [REFUSAL_NOT_UNDERSTOOD] = "held because a part of it is missing or not understood",
    [REFUSAL_ONLY_LOGS] = "it holds only logs and this course grades source",
    [REFUSAL_FOREIGN] = "held because its files are not like the course's",
    [REFUSAL_FLOODED] = "held because it prints too much to be measured",
    [REFUSAL_CARRIED] = "it had no score when it was last graded",
    [REFUSAL_UNORDERED] = "held because it is not known which of two uploads is the later",
};

bool refusal_is_ours(enum refusal refusal)
{
    return refusal >= REFUSAL_NEEDS_CHECKOUT && refusal <= REFUSAL_MACHINE_FAULT;
}
