/* The names in another system's download, as the instructor describes them. */
#ifndef VXSTALL_GRADE_DOWNLOAD_PATTERN_H
#define VXSTALL_GRADE_DOWNLOAD_PATTERN_H

#include "grade/download/layout.h"

typedef struct pattern {
    GRegex *before; /* the id */
    GRegex *after;
    GRegex *whole;
    int depth; /* how many folders it names above a student's own files */
} pattern_t;

struct pattern *pattern_new(const char *text, GError **err);
void pattern_free(struct pattern *pattern);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(pattern_t, pattern_free)

/* The student that an id belongs to, or NULL. */
typedef const char *pattern_lookup(const char *id, void *data);

/* NULL unless exactly one student fits. An id may itself hold the separators around it. */
struct parsed_name *pattern_read(const struct pattern *pattern, const char *name,
                                 pattern_lookup *lookup, void *data);

/* Whether the name has the form, whoever it may belong to. */
bool pattern_fits(const struct pattern *pattern, const char *name);

#endif
