/* Takes in whole files, under whatever name they were saved. */
#ifndef VXSTALL_GRADE_INTAKE_SOURCES_H
#define VXSTALL_GRADE_INTAKE_SOURCES_H

#include "grade/intake/intake.h"

/* Whether the file is the course's own, unchanged, in which case it is set aside. */
bool sources_is_unchanged(struct intake *intake, const struct handed_file *file);

/* Adds a version if its name says which of the course's files it is. Otherwise it is homeless. */
void sources_take_named(struct intake *intake, const struct handed_file *file);

/* Adds a version for each homeless file whose contents say so. */
void sources_take_renamed(struct intake *intake);

/* Once the versions are chosen: puts each new file where the change expects it. */
void sources_place_new(struct intake *intake);

#endif
