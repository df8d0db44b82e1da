/* Takes in whole files, under whatever name they were saved. */
#ifndef VXSTALL_GRADE_INTAKE_SOURCES_H
#define VXSTALL_GRADE_INTAKE_SOURCES_H

#include "grade/intake/intake.h"

/* Sets the file aside if it is the course's own, unchanged. Returns whether it is. */
bool sources_set_aside_unchanged(struct intake *intake, const struct handed_file *file);

/* Adds a version if its name says which of the course's files it is. Otherwise it is unmatched. */
void sources_take_named(struct intake *intake, const struct handed_file *file);

/* Adds a version for each unmatched file whose contents say so. */
void sources_take_renamed(struct intake *intake);

/* Once the versions are chosen: puts each new file where the change expects it. */
void sources_place_new(struct intake *intake);

#endif
