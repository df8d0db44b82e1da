/* Canvas shows a re-uploaded file under the name of one of the student's own, so it must be of that
 * kind. */
#ifndef VXSTALL_GRADE_DOWNLOAD_ATTACHMENT_H
#define VXSTALL_GRADE_DOWNLOAD_ATTACHMENT_H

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

/* name may be NULL. */
enum attachment attachment_kind(const char *name);

#endif
