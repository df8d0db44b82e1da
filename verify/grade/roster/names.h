/* Whether two ways of writing a name can be one person's. */
#ifndef VXSTALL_GRADE_ROSTER_NAMES_H
#define VXSTALL_GRADE_ROSTER_NAMES_H

#include <stdbool.h>

/*
 * One has all the words of the other, in any order, or both have the same letters. Case, accents
 * and punctuation do not count.
 */
bool names_agree(const char *a, const char *b);

/* Whether the letters of a begin those of b, as "Participant" begins "Participant 11". */
bool names_begin_alike(const char *a, const char *b);

#endif
