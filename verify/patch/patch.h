/* Anchored patches: unified diffs that hold only added lines. See docs/reference/apply.md. */
#ifndef VXSTALL_PATCH_PATCH_H
#define VXSTALL_PATCH_PATCH_H

#include "patch/tree.h"

#define PATCH_NO_AUTHOR "vxstall <vxstall@example.invalid>"

enum hunk_action { HUNK_BEFORE, HUNK_AFTER, HUNK_DELETE, HUNK_CAPTURE, HUNK_CREATE };

struct hunk {
    char *path;
    enum hunk_action action;
    char *marker;        /* as written, for messages */
    GPtrArray *tokens;   /* what the anchor's line must hold */
    char *capture;       /* such as "@data@", or NULL */
    guint capture_after; /* the index of the token that precedes the captured name */
    GPtrArray *lines;
    char *conditions; /* as written; the rest say what they mean */
    GPtrArray *needs; /* names in scope; after a word with a slash, tokens in that file */
    char *moved;      /* the file that takes this file's hunks if this one's anchor is not here */
    int offset;       /* from the anchor's line to the hunk's own */
    char *between;    /* a digest of the lines from the one to the other, or NULL */
    bool otherwise;   /* an alternative to the hunk before it, used only if no earlier one fits */
    bool every;       /* it goes to every line that matches, and there may be none */
    bool optional;    /* the file need not exist */
};

static inline bool hunk_only_adds(const struct hunk *hunk)
{
    return hunk->action == HUNK_BEFORE || hunk->action == HUNK_AFTER;
}

/* An @name@ in added lines, and the text that takes its place. */
struct placeholder {
    char *name;
    char *value;
};

struct patch;

/* What a series knows about the trees that it is for. Each refuses with an ERROR_REFUSED. */
struct patch_hooks {
    /* Whether the tree can take these patches. May be NULL. */
    bool (*admit)(const GPtrArray *patches, struct tree *tree, GError **err);
    /* Runs before a patch is placed. It may add placeholders, whose texts the array then owns. */
    bool (*prepare)(const struct patch *patch, struct tree *tree, GArray *placeholders,
                    GError **err);
};

typedef struct patch {
    char *name;
    char *header;
    GPtrArray *hunks; /* those of one file stand together */
    GStrv tags;       /* the words of its line in the series file */
    bool later_part;  /* this and the depth are for whoever loads the series to set */
    int depth;
    const struct patch_hooks *hooks; /* may be NULL */
} patch_t;

struct patch *patch_new(const char *name, const char *header);
struct hunk *patch_add_hunk(struct patch *patch, const char *path);
void patch_free(struct patch *patch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(patch_t, patch_free)

struct patch *patch_parse(const char *name, const char *text, GError **err);

/* The inverse of patch_parse(), from each hunk's marker, conditions and lines. */
char *patch_text(const struct patch *patch);

/* Adds the files that it may change. The names belong to the patch. */
void patch_add_paths(const struct patch *patch, GPtrArray *paths);

#endif
