/*
 * The simulators record each call that sets a link register. A tail call is a plain jump, which
 * only the listing tells from a jump within a function.
 */
#include "vortex/profile/stack.h"

#include "base/text.h"

#define PLAIN_JUMP_MASK 0xfff /* the opcode, and a link register of x0 */
#define PLAIN_JUMP 0x06f
#define MOST_TAIL_CALLS 8 /* in a row */

static uint64_t target_of_jump(uint64_t pc, uint64_t code)
{
    uint64_t forward = (code & 0xff000) | (code >> 9 & 0x800) | (code >> 20 & 0x7fe);
    uint64_t backward = code >> 11 & 0x100000;
    return pc + forward - backward;
}

static char *key_of(const struct launch_profile *launch, guint call, uint64_t pc)
{
    return g_strdup_printf("%u %s", call, profile_instruction(launch, pc).symbol);
}

/* If two jumps lead to one function, neither is known to be its caller. */
static void note_jump(struct stacks *stacks, const struct execution *jump)
{
    uint64_t target = target_of_jump(jump->pc, jump->charges->code);
    if (g_str_equal(profile_instruction(stacks->launch, jump->pc).symbol,
                    profile_instruction(stacks->launch, target).symbol))
        return;
    char *key = key_of(stacks->launch, jump->call, target);
    bool is_only = !g_hash_table_contains(stacks->tail_calls, key);
    g_hash_table_insert(stacks->tail_calls, key, is_only ? (void *)jump : NULL);
}

struct stacks stacks_of(const struct launch_profile *launch)
{
    const struct summary *summary = launch->summary;
    struct stacks stacks = {.launch = launch,
                            .tail_calls =
                                g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                            .stack = g_array_new(false, false, sizeof(uint64_t))};
    /* A profile that has no calls at all cannot tell which of them a jump is in. */
    for (guint i = 0; summary->calls->len > 1 && i < summary->samples->len; i++) {
        const struct execution *sample = summary_sample(summary, i);
        if (sample->count && sample->charges &&
            (sample->charges->code & PLAIN_JUMP_MASK) == PLAIN_JUMP)
            note_jump(&stacks, sample);
    }
    return stacks;
}

void stacks_clear(struct stacks *stacks)
{
    g_hash_table_unref(stacks->tail_calls);
    g_array_unref(stacks->stack);
}

/* Functions that jump to each other in a circle have no first one, and are left without callers. */
static void add_with_tail_calls(struct stacks *stacks, guint call, uint64_t pc)
{
    g_array_append_val(stacks->stack, pc);
    guint without_them = stacks->stack->len;
    for (int i = 0; i < MOST_TAIL_CALLS; i++) {
        g_autofree char *key = key_of(stacks->launch, call, pc);
        const struct execution *jump = g_hash_table_lookup(stacks->tail_calls, key);
        if (!jump)
            return;
        pc = jump->pc;
        g_array_append_val(stacks->stack, pc);
    }
    g_array_set_size(stacks->stack, without_them);
}

const GArray *stacks_walk(struct stacks *stacks, const struct execution *sample)
{
    g_array_set_size(stacks->stack, 0);
    add_with_tail_calls(stacks, sample->call, sample->pc);
    for (guint number = sample->call; number;) {
        const struct call *call = summary_call(stacks->launch->summary, number);
        add_with_tail_calls(stacks, call->parent, call->pc);
        number = call->parent;
    }
    return stacks->stack;
}
