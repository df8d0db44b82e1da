/*
 * Canvas shows a feedback file under the name of one of the student's own uploads, so the file must
 * be of that upload's kind.
 */
#ifndef VXSTALL_GRADE_DOWNLOAD_ATTACHMENT_H
#define VXSTALL_GRADE_DOWNLOAD_ATTACHMENT_H

#include <glib.h>

/* The later ones are easier to read. */
enum attachment {
    ATTACHMENT_OTHER, /* we cannot write one */
    ATTACHMENT_COMPRESSED,
    ATTACHMENT_TAR,
    ATTACHMENT_7Z,
    ATTACHMENT_ZIP,
    ATTACHMENT_SOURCE,
    ATTACHMENT_HTML,
    ATTACHMENT_PDF,
    ATTACHMENT_TEXT
};

enum attachment attachment_kind(const char *name);

/* An attachment is written as the number of the upload, an underscore, and the file's name. */
char *attachment_new(const char *number, const char *name);
char *attachment_number(const char *attachment);
const char *attachment_name(const char *attachment);

/* For g_ptr_array_sort(): those that best carry feedback come first. */
int attachment_compare(const void *a, const void *b);

#endif
