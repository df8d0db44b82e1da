/* The members of a folder or a zip that may hold a whole class. */
#ifndef VXSTALL_GRADE_DOWNLOAD_DOWNLOAD_H
#define VXSTALL_GRADE_DOWNLOAD_DOWNLOAD_H

#include "base/error.h"

#include <stdint.h>

struct member {
    char *name;   /* in a folder it starts with that folder's name, and a folder's ends in "/" */
    char *path;   /* NULL in a zip */
    int64_t size; /* as a zip declares it */
};

typedef struct download {
    char *path;
    GArray *members;
    bool is_zip;
    bool cut_short; /* it is a zip that lacks its end; members are those before the cut */
    struct archive *reader;
    guint next; /* the member that the reader comes to next */
} download_t;

/*
 * Lists a zip, or a folder and so many levels of folders in it, less the junk of file managers.
 * Anything else has no members.
 */
struct download *download_open(const char *path, int levels);

/* A download whose one member is that file or folder itself. */
struct download *download_of_one(const char *path);
void download_free(struct download *download);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(download_t, download_free)

const struct member *download_member(const struct download *download, guint index);

/* Writes a member of a zip to path. Rising indices are the cheapest. Damage is ERROR_REFUSED. */
bool download_save(struct download *download, guint index, const char *path, GError **err);

#endif
