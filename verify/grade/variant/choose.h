/* Chooses the rule, the addresses and the line of a variant of the handout. */
#ifndef VXSTALL_GRADE_VARIANT_CHOOSE_H
#define VXSTALL_GRADE_VARIANT_CHOOSE_H

#include "assignment/assignment.h"

/* The seed decides each choice that is NULL. */
struct variant_choices {
    const char *seed;
    const char *warp;
    const char *operands;
    const char *remainder;
    const char *line;
};

/* The text of its assignment.ini. */
char *variant_choose(const struct assignment *handout, const struct variant_choices *choices);

/* text with the ALU and a unit in each other's place, in small letters and in capitals. */
char *variant_exchange(const char *text, enum unit unit);

#endif
