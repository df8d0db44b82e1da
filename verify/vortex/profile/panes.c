/* A launch's source and its disassembly side by side, as HTML. */
#include "base/text.h"
#include "vortex/profile/stack.h"
#include "vortex/profile/write.h"

#include <math.h>

#define CONTEXT_LINES 2
#define MOST_INSTRUCTIONS 20000 /* a browser takes minutes over more */
#define MOST_PRODUCERS 8
#define LEAST_OPACITY 0.06 /* of a row's colour */
#define OPACITY_RANGE 0.64

const char profile_style[] =
    "<style>body{max-width:110em;font-size:14px}\n"
    "td.long,.panes td{white-space:normal;overflow-wrap:anywhere;min-width:0}\n"
    "td.n,.panes td.n{white-space:nowrap}\n"
    ".panes{display:grid;grid-template-columns:repeat(auto-fit,minmax(32em,1fr));gap:1em}\n"
    ".panes>div{overflow:auto;max-height:80vh;border:1px solid #bbb}\n"
    ".panes table{font:12px/1.35 monospace;margin:0;width:100%}\n"
    ".panes td,.panes th{border:0;padding:0 .5em;white-space:pre-wrap;tab-size:4}\n"
    ".panes .n{white-space:nowrap}.panes th{background:#e8e8e8}\n"
    ".panes tr{scroll-margin:6em}\n.panes tr:target{outline:2px solid "
    "#0b4f8a;outline-offset:-2px}\n"
    "</style>\n";

/* An instruction is weighed by the cycles charged to it, or without charges, by its waits. */
static double weight_of(const struct summary *summary, const struct execution *execution)
{
    return summary->has_charges ? summary_cycles(summary, execution)
                                : summary_waited(summary, execution->pc);
}

static double whole_of(const struct summary *summary)
{
    return summary->has_charges ? (double)summary->totals.cycles
                                : summary_stalls(summary, summary->counting);
}

/* Of a very long kernel, only the instructions that weigh more than an even part are shown. */
static bool is_shown(const struct summary *summary, const struct execution *execution)
{
    if (!execution->pc)
        return false;
    if (summary->executions->len <= MOST_INSTRUCTIONS)
        return true;
    return weight_of(summary, execution) > whole_of(summary) / MOST_INSTRUCTIONS;
}

char *profile_anchor(const struct launch_profile *launch, guint number, uint64_t pc)
{
    if (!is_shown(launch->summary, summary_find(launch->summary, pc)))
        return NULL;
    return g_strdup_printf("p%u-%" PRIx64, number, pc);
}

static void append_text(GString *out, const char *text)
{
    g_autofree char *safe = markup_escape(text);
    g_string_append(out, safe);
}

static void append_number(GString *out, double value)
{
    if (value > 0)
        g_string_append_printf(out, "<td class=\"n\">%.0f</td>", value);
    else
        g_string_append(out, "<td></td>");
}

/* Opens a row whose colour is as strong as its share of most. */
static void open_row(GString *out, const char *id, double cycles, double most)
{
    g_string_append_printf(out, "<tr id=\"%s\"", id);
    if (cycles > 0)
        g_string_append_printf(out, " style=\"background:rgba(240,140,20,%.2f)\"",
                               LEAST_OPACITY + OPACITY_RANGE * cycles / most);
    g_string_append_c(out, '>');
    append_number(out, cycles);
}

struct source_line {
    double own;
    double in_calls; /* what the code that is called or inlined here costs */
    double most;     /* of one instruction */
    uint64_t pc;     /* of that one */
    bool near;       /* to one that was executed */
};

struct source_file {
    const char *path;
    guint index;
    double cycles;
    GArray *lines; /* from 0, which is not used */
};

struct panes {
    const struct launch_profile *launch;
    guint number;
    GHashTable *paths; /* to the files, which are also listed */
    GPtrArray *files;
    GString *out;
};

static void file_free(void *file)
{
    g_array_unref(((struct source_file *)file)->lines);
    g_free(file);
}

static void add_weight(struct panes *panes, struct place place, uint64_t pc, double cycles,
                       bool own)
{
    if (!profile_source_line(panes->launch, place.file, place.line))
        return;
    struct source_file *file = g_hash_table_lookup(panes->paths, place.file);
    if (!file) {
        file = g_new(struct source_file, 1);
        *file = (struct source_file){.path = place.file,
                                     .index = panes->files->len,
                                     .cycles = 0,
                                     .lines = g_array_new(false, true, sizeof(struct source_line))};
        g_hash_table_insert(panes->paths, (void *)place.file, file);
        g_ptr_array_add(panes->files, file);
    }
    g_array_set_size(file->lines, MAX(file->lines->len, (guint)place.line + CONTEXT_LINES + 1));
    struct source_line *line = &g_array_index(file->lines, struct source_line, place.line);
    for (long offset = -MIN(place.line, CONTEXT_LINES); offset <= CONTEXT_LINES; offset++)
        line[offset].near = true;
    if (own) {
        line->own += cycles;
        file->cycles += cycles;
    } else {
        line->in_calls += cycles;
    }
    if (cycles >= line->most) {
        line->most = cycles;
        line->pc = pc;
    }
}

static void add_weights(struct panes *panes)
{
    const struct summary *summary = panes->launch->summary;
    g_auto(stacks_t) stacks = stacks_of(panes->launch);
    for (guint i = 0; i < summary->samples->len; i++) {
        const GArray *stack = stacks_walk(&stacks, summary_sample(summary, i));
        double cycles = weight_of(summary, summary_sample(summary, i));
        for (guint depth = 0; depth < stack->len; depth++) {
            uint64_t pc = stack_at(stack, depth);
            struct instruction instruction = profile_instruction(panes->launch, pc);
            add_weight(panes, instruction.place, pc, cycles, depth == 0);
            for (guint inlined = 0; inlined < instruction.caller_count; inlined++)
                add_weight(panes, instruction_caller(&instruction, inlined), pc, cycles, false);
        }
    }
}

static int by_cycles(const void *a, const void *b)
{
    double first = (*(const struct source_file *const *)a)->cycles;
    double second = (*(const struct source_file *const *)b)->cycles;
    return ORDER(second, first);
}

static void append_file(const struct panes *panes, const struct source_file *file)
{
    GString *out = panes->out;
    g_string_append(out, "<tr><th class=\"n\">cycles</th><th class=\"n\">in calls</th><th "
                         "class=\"n\">line</th><th>");
    append_text(out, profile_file_name(panes->launch, file->path));
    g_string_append(out, "</th></tr>\n");
    for (guint number = 1; number < file->lines->len; number++) {
        const struct source_line *line = &g_array_index(file->lines, struct source_line, number);
        const char *text =
            line->near ? profile_source_line(panes->launch, file->path, number) : NULL;
        if (!text)
            continue;
        g_autofree char *id = g_strdup_printf("s%u-%u-%u", panes->number, file->index, number);
        g_autofree char *target = profile_anchor(panes->launch, panes->number, line->pc);
        open_row(out, id, line->own, whole_of(panes->launch->summary));
        append_number(out, line->in_calls);
        if (target)
            g_string_append_printf(out, "<td class=\"n\"><a href=\"#%s\">%u</a></td><td>", target,
                                   number);
        else
            g_string_append_printf(out, "<td class=\"n\">%u</td><td>", number);
        append_text(out, text);
        g_string_append(out, "</td></tr>\n");
    }
}

static void append_producers(const struct panes *panes, uint64_t pc)
{
    const struct summary *summary = panes->launch->summary;
    struct index_range range = summary_dependencies_of(summary, pc);
    const char *separator = "";
    for (guint i = range.first; i < MIN(range.end, range.first + MOST_PRODUCERS); i++) {
        const struct profiled_wait *wait = &summary_dependency(summary, i)->wait;
        if (!wait->cycles[summary->counting])
            continue;
        g_autofree char *target = profile_anchor(panes->launch, panes->number, wait->producer);
        g_string_append_printf(panes->out, "%s%" PRIu64 " %s", separator,
                               wait->cycles[summary->counting], cause_names[wait->cause]);
        if (target)
            g_string_append_printf(panes->out, " <a href=\"#%s\">%" PRIx64 "</a>", target,
                                   wait->producer);
        separator = "\n";
    }
}

static void append_instruction(const struct panes *panes, const struct execution *execution,
                               double most)
{
    const struct summary *summary = panes->launch->summary;
    GString *out = panes->out;
    struct place place = profile_instruction(panes->launch, execution->pc).place;
    const struct source_file *file = g_hash_table_lookup(panes->paths, place.file);
    struct cost cost = {.cycles = weight_of(summary, execution)};
    if (execution->charges)
        for (enum charge charge = 0; charge < CHARGE_COUNT; charge++)
            cost.by[charge] = (double)execution->charges->shares[charge] * summary->share;
    g_autofree char *id = profile_anchor(panes->launch, panes->number, execution->pc);
    g_autofree char *text = profile_describe(panes->launch, execution->pc);
    g_autofree char *main_cause = cost_describe(&cost);
    main_cause[strcspn(main_cause, ",")] = '\0';
    open_row(out, id, cost.cycles, most);
    g_string_append(out, "<td class=\"n\">");
    if (file && profile_source_line(panes->launch, place.file, place.line))
        g_string_append_printf(out, "<a href=\"#s%u-%u-%ld\">%ld</a>", panes->number, file->index,
                               place.line, place.line);
    g_string_append(out, "</td>");
    append_number(out, (double)execution->count);
    g_string_append(out, "<td>");
    append_text(out, text);
    g_string_append_printf(out, "</td><td class=\"n\">%s</td><td>", main_cause);
    append_producers(panes, execution->pc);
    g_string_append(out, "</td></tr>\n");
}

char *profile_panes(const struct launch_profile *launch, guint number)
{
    const struct summary *summary = launch->summary;
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(file_free);
    struct panes panes = {.launch = launch,
                          .number = number,
                          .paths = paths,
                          .files = files,
                          .out = g_string_new("")};
    double most = 0;
    for (guint i = 0; i < summary->executions->len; i++)
        most = fmax(most, weight_of(summary, summary_execution(summary, i)));
    add_weights(&panes);
    g_ptr_array_sort(files, by_cycles);
    if (summary->executions->len > MOST_INSTRUCTIONS)
        g_string_append(
            panes.out,
            "<p>The kernel is long, so its cheap instructions are left out below.</p>\n");
    g_string_append(panes.out, "<div class=\"panes\">");
    if (files->len) {
        g_string_append(panes.out, "<div><table>\n");
        for (guint i = 0; i < files->len; i++)
            append_file(&panes, files->pdata[i]);
        g_string_append(panes.out, "</table></div>");
    }
    g_string_append(panes.out, "<div><table>\n");
    g_string_append(
        panes.out,
        "<tr><th class=\"n\">cycles</th><th class=\"n\">line</th><th class=\"n\">runs</th>"
        "<th>instruction</th><th class=\"n\">cause</th><th>waits for</th></tr>\n");
    for (guint i = 0; i < summary->executions->len; i++)
        if (is_shown(summary, summary_execution(summary, i)))
            append_instruction(&panes, summary_execution(summary, i), most);
    g_string_append(panes.out, "</table></div></div>\n");
    return g_string_free(panes.out, false);
}
