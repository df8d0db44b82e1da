/* JUnit XML that GitLab, Jenkins and GitHub all take. */
#ifndef VXSTALL_DOC_JUNIT_H
#define VXSTALL_DOC_JUNIT_H

#include <glib.h>

typedef struct junit {
    GString *cases;
    GHashTable *names; /* from a case's name to how often it has been used */
    guint tests;
    guint failures;
    guint skipped;
} junit_t;

struct junit *junit_new(void);
void junit_free(struct junit *junit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(junit_t, junit_free)

/* At most one of failure and skipped is given. A repeated name is numbered. */
void junit_add(struct junit *junit, const char *group, const char *name, const char *failure,
               const char *skipped);
char *junit_text(const struct junit *junit, const char *suite);

#endif
