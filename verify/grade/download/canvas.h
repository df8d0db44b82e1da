/* Tells which number in the name of a Canvas upload is the user's. */
#ifndef VXSTALL_GRADE_DOWNLOAD_CANVAS_H
#define VXSTALL_GRADE_DOWNLOAD_CANVAS_H

#include "grade/download/layout.h"

/*
 * A group's name may end in a number, and a file's may start with one. Replaces each of names,
 * which may be NULL, by the reading that holds, or by NULL where that cannot be told. users are the
 * Canvas ids that the course knows.
 */
void canvas_disambiguate(GPtrArray *names, GHashTable *users);

#endif
