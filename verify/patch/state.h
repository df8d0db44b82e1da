/* patches/vxstall/state in a checkout: what applying has made, and what it wrote. */
#ifndef VXSTALL_PATCH_STATE_H
#define VXSTALL_PATCH_STATE_H

#include "patch/quilt.h"

typedef struct state {
    char *folder; /* of our patches, relative to the checkout */
    char *path;
    bool exists;
    GPtrArray *made;    /* the paths that were not there before the series */
    GPtrArray *digests; /* of the selections that are applied; the first is the default one */
    GPtrArray *names;   /* of the patches, in order */
    GPtrArray *sums;    /* of their texts */
} state_t;

bool state_read(struct state *state, const struct quilt *quilt, GError **err);
char *state_text(const struct state *state);
void state_clear(struct state *state);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(state_t, state_clear)

#endif
