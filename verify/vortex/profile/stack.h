/* The calls that led to an instruction. */
#ifndef VXSTALL_VORTEX_PROFILE_STACK_H
#define VXSTALL_VORTEX_PROFILE_STACK_H

#include "vortex/profile/launch.h"

typedef struct stacks {
    const struct launch_profile *launch;
    GHashTable *tail_calls; /* by chain and callee, the sample of the one jump there, or NULL */
    GArray *stack;
} stacks_t;

struct stacks stacks_of(const struct launch_profile *launch);
void stacks_clear(struct stacks *stacks);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(stacks_t, stacks_clear)

/* A sample's address, and then that of each call, from the innermost on. The next call reuses it.
 */
const GArray *stacks_walk(struct stacks *stacks, const struct execution *sample);

static inline uint64_t stack_at(const GArray *stack, guint depth)
{
    return g_array_index(stack, uint64_t, depth);
}

#endif
