/* Anchored patches: unified diffs that hold only added lines. See docs/anchors.md. */
#ifndef VXSTALL_PLACE_PATCH_H
#define VXSTALL_PLACE_PATCH_H

#include "base/error.h"

enum hunk_action { HUNK_BEFORE, HUNK_AFTER, HUNK_DELETE, HUNK_CAPTURE, HUNK_CREATE };

struct hunk {
    char *path;
    enum hunk_action action;
    char *marker;        /* as written, for messages */
    GPtrArray *tokens;   /* what the anchor's line must hold */
    char *capture;       /* such as "@data@", or NULL */
    guint capture_after; /* the index of the token that precedes the captured name */
    GPtrArray *lines;
    char *conditions; /* as written; the next five say what they mean */
    GPtrArray *needs; /* names in scope; after a word with a slash, tokens in that file */
    char *moved;      /* the file that takes this file's hunks if this one's anchor is not here */
    bool otherwise;   /* it is used only if the hunks before it, of which it is one more, are not */
    bool every;       /* it goes to every line that matches, and there may be none */
    bool optional;    /* the file need not exist */
};

/* Each has the patches of the one before it. */
enum depth { DEPTH_HANDOUT, DEPTH_EXTENDED, DEPTH_PROFILE };

typedef struct patch {
    char *name;
    char *header;
    GPtrArray *hunks; /* those of one file stand together */
    bool of_part_a;   /* this and the depth are what the series file says of it */
    enum depth depth;
} patch_t;

struct patch *patch_parse(const char *name, const char *text, GError **err);
void patch_free(struct patch *patch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(patch_t, patch_free)

/* Which patches of the series to use. */
struct selection {
    bool part_a_only;
    enum depth depth;
};

static inline struct selection series_selection(bool part_a_only, bool extended, bool profile)
{
    enum depth depth = profile ? DEPTH_PROFILE : extended ? DEPTH_EXTENDED : DEPTH_HANDOUT;
    return (struct selection){part_a_only, depth};
}

bool series_selects(struct selection selection, const struct patch *patch);

/* The selected patches of the shipped series, in order. */
GPtrArray *series_load(struct selection selection, GError **err);

/* The files that a patch, or loaded patches, may change. The names belong to the patches. */
void patch_add_paths(const struct patch *patch, GPtrArray *paths);
GPtrArray *series_paths(const GPtrArray *patches);

/* Names the contents of loaded patches. */
char *series_digest(const GPtrArray *patches);

#endif
