/* Ordinary unified diffs: students' work, and the resolved series in a checkout. */
#ifndef VXSTALL_PATCH_UNIFIED_H
#define VXSTALL_PATCH_UNIFIED_H

#include "base/error.h"

#include <stdint.h>

struct diff_section {
    char *path; /* as the diff gives it */
    bool creates;
    bool deletes;
    bool damaged; /* a hunk is cut short, or has a line that is no part of a diff */
    GString *hunks;
};

enum diff_side { DIFF_OLD, DIFF_NEW, DIFF_SIDES };

/* The line counts of "@@ -1,2 +1,3 @@". */
struct hunk_header {
    uint64_t start[DIFF_SIDES]; /* from 1; of an empty range, the line before it */
    uint64_t count[DIFF_SIDES];
};
bool diff_read_header(const char *line, struct hunk_header *header);

/* Writes such a line, from the number of lines before the hunk and in it. */
void diff_append_header(GString *out, const guint before[DIFF_SIDES],
                        const guint count[DIFF_SIDES]);

/* The path in a line that starts "--- " or "+++ ". */
char *diff_header_path(const char *line);

/* A section with those two lines as its header, and no hunk yet. */
struct diff_section diff_section_of(const char *old, const char *new);
void diff_section_clear(struct diff_section *section);

/* Adds the hunks that follow each other from line *next on, and moves past them. */
void diff_read_hunks(const GPtrArray *lines, guint *next, struct diff_section *section);

/* The struct diff_section of each file in text; empty if it is no diff. */
GArray *diff_split(const char *text);

enum diff_flags { DIFF_REVERSE = 1 << 0, DIFF_IGNORE_BLANKS = 1 << 1 };

/* The patched text, or NULL if a hunk does not fit. A hunk may have moved, but has no fuzz. */
char *diff_apply(const char *text, const struct diff_section *section, unsigned flags);

#endif
