/* A launch in callgrind's format, with its call graph. */
#include "base/text.h"
#include "base/version.h"
#include "vortex/profile/stack.h"
#include "vortex/profile/write.h"

#include <math.h>

/* A name stands alone on its line, so it may hold no line feed. */
static void append_name(GString *out, const char *key, const char *name)
{
    g_autofree char *line = g_strdelimit(text_printable(*name ? name : "???"), "\n", ' ');
    g_string_append_printf(out, "%s%s\n", key, line);
}

/* The format has whole numbers. Rounding the running sum, not each number, keeps the total right.
 */
static void append_cycles(GString *out, const struct summary *summary,
                          const struct execution_detail *charges, double *so_far)
{
    g_autoptr(GString) causes = g_string_new("");
    double start = round(*so_far);
    for (enum charge charge = 0; charge < CHARGE_COUNT; charge++) {
        double before = round(*so_far);
        *so_far += (double)charges->shares[charge] * summary->share;
        g_string_append_printf(causes, " %.0f", round(*so_far) - before);
    }
    g_string_append_printf(out, " %.0f%s", round(*so_far) - start, causes->str);
}

static void append_stalls(GString *out, const struct summary *summary,
                          const struct execution *execution)
{
    uint64_t critical = 0;
    uint64_t causes[CAUSE_COUNT] = {0};
    struct index_range range = summary_dependencies_of(summary, execution->pc);
    for (guint i = range.first; i < range.end; i++) {
        const struct profiled_wait *wait = &summary_dependency(summary, i)->wait;
        critical += wait->cycles[COUNTING_CRITICAL];
        causes[wait->cause] += wait->cycles[summary->counting];
    }
    g_string_append_printf(out, " %.0f %" PRIu64 " %" PRIu64,
                           summary_waited(summary, execution->pc), execution->count, critical);
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
        g_string_append_printf(out, " %" PRIu64, causes[cause]);
}

/* The file of the function that holds an instruction after inlining. */
static const char *file_of_function(const struct instruction *instruction)
{
    if (!instruction->caller_count)
        return instruction->place.file;
    return instruction_caller(instruction, instruction->caller_count - 1).file;
}

static void append_function(GString *out, const struct instruction *instruction)
{
    append_name(out, "fl=", file_of_function(instruction));
    append_name(out, "fn=", instruction->symbol);
    if (!g_str_equal(file_of_function(instruction), instruction->place.file))
        append_name(out, "fi=", instruction->place.file);
}

/* The calls from one instruction to one function, with all that was charged within them. */
struct arc {
    uint64_t from;
    uint64_t to; /* the lowest address that ran there */
    struct execution_detail charges;
};

/* A table of the arcs, by their two ends. */
static GHashTable *list_arcs(const struct launch_profile *launch)
{
    const struct summary *summary = launch->summary;
    GHashTable *arcs = text_table_new();
    g_auto(stacks_t) stacks = stacks_of(launch);
    for (guint i = 0; i < summary->samples->len; i++) {
        const struct execution *sample = summary_sample(summary, i);
        const GArray *stack = stacks_walk(&stacks, sample);
        for (guint depth = 1; sample->charges && depth < stack->len; depth++) {
            struct arc ends = {.from = stack_at(stack, depth), .to = stack_at(stack, depth - 1)};
            g_autofree char *key = g_strdup_printf("%" PRIx64 " %s", ends.from,
                                                   profile_instruction(launch, ends.to).symbol);
            struct arc *arc = g_hash_table_lookup(arcs, key);
            if (!arc) {
                arc = g_memdup2(&ends, sizeof ends);
                g_hash_table_insert(arcs, g_steal_pointer(&key), arc);
            }
            arc->to = MIN(arc->to, ends.to);
            for (enum charge charge = 0; charge < CHARGE_COUNT; charge++)
                arc->charges.shares[charge] += sample->charges->shares[charge];
        }
    }
    return arcs;
}

static void append_calls(GString *out, const struct launch_profile *launch)
{
    g_autoptr(GHashTable) arcs = list_arcs(launch);
    g_autoptr(GPtrArray) keys = text_table_keys(arcs);
    for (guint i = 0; i < keys->len; i++) {
        const struct arc *arc = g_hash_table_lookup(arcs, keys->pdata[i]);
        struct instruction caller = profile_instruction(launch, arc->from);
        struct instruction callee = profile_instruction(launch, arc->to);
        append_function(out, &caller);
        append_name(out, "cfi=", file_of_function(&callee));
        append_name(out, "cfn=", callee.symbol);
        g_string_append_printf(out, "calls=%" PRIu64 " 0x%" PRIx64 " %ld\n0x%" PRIx64 " %ld",
                               summary_find(launch->summary, arc->from)->count, arc->to,
                               callee.place.line, arc->from, caller.place.line);
        append_cycles(out, launch->summary, &arc->charges, &(double){0});
        g_string_append_c(out, '\n');
    }
}

char *profile_callgrind(const struct launch_profile *launch)
{
    const struct summary *summary = launch->summary;
    g_autofree char *label = run_label(summary->run);
    GString *out =
        g_string_new("# callgrind format\nversion: 1\ncreator: vxstall " VXSTALL_VERSION "\n");
    append_name(out, "cmd: ", label);
    g_string_append_printf(out,
                           "part: %" PRIu64 "\npositions: instr line\nevents:", summary->launch);
    if (summary->has_charges) {
        g_string_append(out, " Cycles");
        for (enum charge charge = 0; charge < CHARGE_COUNT; charge++)
            g_string_append_printf(out, " Cycles_%s", charge_names[charge]);
    }
    g_string_append(out, " Stalls Executed Critical");
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
        g_string_append_printf(out, " %s", cause_names[cause]);
    append_name(out, "\nob=", launch->kernel ? launch->kernel->elf : "");
    double so_far = 0;
    for (guint i = 0; i < summary->executions->len; i++) {
        const struct execution *execution = summary_execution(summary, i);
        struct instruction instruction = profile_instruction(launch, execution->pc);
        append_function(out, &instruction);
        g_string_append_printf(out, "0x%" PRIx64 " %ld", execution->pc, instruction.place.line);
        if (summary->has_charges)
            append_cycles(out, summary, execution->charges, &so_far);
        append_stalls(out, summary, execution);
        g_string_append_c(out, '\n');
    }
    if (launch->kernel)
        append_calls(out, launch);
    return g_string_free(out, false);
}
