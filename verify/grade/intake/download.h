/* The members of a folder or a zip that may hold a whole class. */
#ifndef VXSTALL_GRADE_INTAKE_DOWNLOAD_H
#define VXSTALL_GRADE_INTAKE_DOWNLOAD_H

#include "base/error.h"

typedef struct download {
    char *path;
    GPtrArray *names;  /* in a folder they start with its own name, and a folder's ends in "/" */
    GPtrArray *places; /* where each lies on the disk; NULL for a member that is damaged */
    bool cut_short;    /* it is a zip that lacks its end; names are those before the cut */
} download_t;

/* Lists it, less the litter of file managers. Anything but a folder or a zip has no members. */
struct download *download_open(const char *path);
void download_free(struct download *download);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(download_t, download_free)

/* Fills places. A zip's members go into numbered files, so no name of theirs reaches the disk. */
bool download_unpack(struct download *download, const char *scratch, GError **err);

#endif
