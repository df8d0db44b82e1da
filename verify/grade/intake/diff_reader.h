/* Reads a text as diffs, and accounts for every line of it. */
#ifndef VXSTALL_GRADE_INTAKE_DIFF_READER_H
#define VXSTALL_GRADE_INTAKE_DIFF_READER_H

#include "patch/unified.h"

/* The hunks for one file. */
struct diff_part {
    struct diff_section section; /* its path is "" if the hunks have no header */
    char *old_path;
    char *blobs[2]; /* the starts of git's names for the file before and after, or NULL */
    char *commit;   /* the commit that it belongs to, or NULL */
    guint first_line;
    guint last_line;
    bool fenced;   /* in a code block of Markdown */
    bool quoted;   /* fenced, or without a header */
    bool open_end; /* the text ends within its last line */
};

enum non_hunk_kind {
    NON_HUNK_ONLY_IN,    /* a file that only one of the two trees has */
    NON_HUNK_ONLY_NAMED, /* one that is said to differ, with no lines of it */
    NON_HUNK_MOVED,      /* a file that is renamed or copied */
    NON_HUNK_OTHER_FORM, /* detail names the form of diff */
    NON_HUNK_MANGLED,    /* an indented, quoted or marked-up hunk; detail has its added lines */
    NON_HUNK_ADDED,      /* a line with a plus between hunks */
    NON_HUNK_REMOVED     /* and one with a minus, which may also be an item of a list */
};

/* Something in a diff that is not a hunk that can be applied. */
struct non_hunk {
    enum non_hunk_kind kind;
    guint line;
    char *detail; /* a path, unless the kind says otherwise */
};

typedef struct diff_text {
    GPtrArray *parts;
    GArray *non_hunks;
    guint other_lines; /* prose, messages of commits, and headers */
    bool is_log;       /* as git log prints it, so most likely with the newest commit first */
    bool has_end;      /* a signature follows the last part, which thus was not cut */
} diff_text_t;

struct diff_text *diff_read(const char *text);
void diff_text_free(struct diff_text *diff);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(diff_text_t, diff_text_free)

/* Makes it the diff from the new file to the old one. */
void diff_part_reverse(struct diff_part *part);

/* The lines of its hunks that have one of signs, without the sign. */
char *diff_part_lines(const struct diff_part *part, const char *signs);

#endif
