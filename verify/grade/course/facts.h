/*
 * Reads a course's facts from its database, and adds to both. A failure of the database shows when
 * the step is committed.
 */
#ifndef VXSTALL_GRADE_COURSE_FACTS_H
#define VXSTALL_GRADE_COURSE_FACTS_H

#include "grade/course/course.h"

#define FACTS_FILE "course.sqlite"

/* Whether the database has no table yet. */
bool facts_are_absent(struct database *database);
void facts_create(struct database *database);

/* The steps and the settings. Refuses a database that is no course's, or is of a later version. */
bool facts_load_settings(struct course *course, GError **err);

/* All else. The course must have its assignment, since evidence is read by its criteria. */
bool facts_load_students(struct course *course, GError **err);

/* The step to which facts are being added. */
int facts_step(struct course *course);

/* Later facts belong to another step. Only a commit stores them. */
void facts_end_step(struct course *course);
bool facts_commit(struct course *course, GError **err);

/* These copy what they are given, and add nothing that only repeats the last fact of its kind. */
void facts_add_setting(struct course *course, const char *name, const char *value);
void facts_add_identity(struct course *course, struct student *student);
void facts_add_measurement(struct course *course, struct student *student, const char *work,
                           const struct assessment *assessment);
void facts_add_file_match(struct course *course, const char *name, enum file_match state);

/* These copy too, and fill in the id and the step. The first returns that id. */
int facts_add_upload(struct course *course, struct student *student,
                     const struct upload_fact *upload);
void facts_add_mark(struct course *course, struct student *student, const struct mark_fact *mark);
void facts_add_decision(struct course *course, struct student *student, enum decision kind,
                        const char *work, const char *value);

/* Adds a mark from no row of the grader's, which replaces all before it in its cell. */
void facts_replace_mark(struct course *course, struct student *student, struct mark_fact mark);

/* Without a time, it has that of the step. */
void facts_add_export(struct course *course, struct student *student,
                      const struct export_fact *export, const char *feedback);

/* With stored false, it is known to this run alone. */
void facts_add_solution(struct course *course, const char *label,
                        const struct assessment *assessment, bool stored);

/* What is too large to be kept in memory. */
char *facts_diff(const struct course *course, const struct measurement_fact *measurement);
char *facts_feedback(const struct course *course, const struct export_fact *export);
bool facts_export_is(const struct course *course, const struct export_fact *export,
                     const char *feedback);

#endif
