/*
 * What a course remembers of its options. One from the command line holds until another is given.
 * One in the course file is not remembered, and ends what was: it holds while it stands there.
 */
#ifndef VXSTALL_CMD_GRADE_MEMORY_H
#define VXSTALL_CMD_GRADE_MEMORY_H

#include "cmd/grade_options.h"
#include "grade/course/course.h"

/* Adds the remembered values, and those of the course's own file unless --course names one. */
bool options_recall(struct options *options, struct course *course, GError **err);

/* Adds the options with that trait to the course's facts. */
void options_remember(const struct options *options, struct course *course,
                      enum option_trait trait);

/* For an option of which the course keeps more than the name: value is what stands for it. */
void options_remember_as(const struct options *options, struct course *course, enum option option,
                         const char *value);

#endif
