/* The submission_metadata.yml of Gradescope's export. */
#ifndef VXSTALL_GRADE_DOWNLOAD_GRADESCOPE_H
#define VXSTALL_GRADE_DOWNLOAD_GRADESCOPE_H

#include "grade/download/identity.h"

/* A submission's number -> an array of the struct identity of each of its submitters. */
GHashTable *gradescope_read_submitters(const char *path, GError **err);

#endif
