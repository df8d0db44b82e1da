/* The submission_metadata.yml of Gradescope's export. */
#ifndef VXSTALL_GRADE_DOWNLOAD_GRADESCOPE_H
#define VXSTALL_GRADE_DOWNLOAD_GRADESCOPE_H

#include "grade/download/identity.h"

/* A submission's number -> an array of the struct identity of each of its submitters. times gains
 * when each was made. */
GHashTable *gradescope_read_submitters(const char *path, GHashTable *times, GError **err);

/* From the submission_metadata.json beside an autograder. *due stays unless the file has one. */
bool gradescope_read_metadata(const char *path, char **time, char **due, GError **err);

#endif
