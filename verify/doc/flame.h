/* A flame graph as SVG: a box for each call, as wide as its weight, below that of its caller. */
#ifndef VXSTALL_DOC_FLAME_H
#define VXSTALL_DOC_FLAME_H

#include <glib.h>

typedef struct flame {
    char *label;
    double weight;       /* with that of its callees */
    GHashTable *callees; /* by label; NULL without any */
} flame_t;

struct flame *flame_new(const char *label);
void flame_free(struct flame *flame);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(flame_t, flame_free)

/* Adds weight to a callee, which may be new, and returns that. */
struct flame *flame_add(struct flame *caller, const char *label, double weight);

char *flame_draw(const struct flame *root, const char *title);

#endif
