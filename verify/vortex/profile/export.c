/* A profile for other programs to read. */
#include "base/text.h"
#include "base/version.h"
#include "vortex/profile/write.h"

#include <math.h>

static void add_instruction(struct document *document, const struct subject *subject, uint64_t pc)
{
    struct instruction instruction = subject_find(subject, pc);
    document_cell(document, "0x%" PRIx64, pc);
    document_cell(document, "%s", instruction.text);
    document_cell(document, "%s", instruction.place.function);
    document_cell(document, "%s", instruction.place.file);
    document_cell(document, "%ld", instruction.place.line);
}

static void add_waits(struct document *document, const struct subject *subject, const char *label,
                      const struct core_profile *core)
{
    g_autoptr(GHashTable) executions = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < core->executions->len; i++)
        g_hash_table_add(executions, &g_array_index(core->executions, struct execution, i));
    for (guint i = 0; i < core->waits->len; i++) {
        const struct profiled_wait *wait = &g_array_index(core->waits, struct profiled_wait, i);
        const struct execution *execution = g_hash_table_lookup(executions, &wait->pc);
        document_row(document);
        document_cell(document, "%s", label);
        document_cell(document, "%" PRIu64, core->launch);
        document_cell(document, "%" PRIu64, core->core);
        add_instruction(document, subject, wait->pc);
        add_instruction(document, subject, wait->producer);
        document_cell(document, "%s", wait->reg);
        document_cell(document, "%s", cause_names[wait->cause]);
        document_cell(document, "%s", served_names[wait->served]);
        document_cell(document, "%" PRIu64, execution ? execution->count : 0);
        for (enum counting counting = 0; counting < COUNTING_COUNT; counting++)
            document_cell(document, "%" PRIu64, wait->cycles[counting]);
    }
}

static void add_costs(struct document *document, const struct subject *subject, const char *label,
                      enum view view)
{
    g_autoptr(GArray) costs = costs_of(subject, view);
    for (guint i = 0; i < costs->len; i++) {
        const struct cost *cost = costs_at(costs, i);
        const uint64_t *accesses = summary_find(subject->summary, cost->pc)->charged->accesses;
        document_row(document);
        document_cell(document, "%s", label);
        document_cell(document, "%" PRIu64, subject->summary->launch);
        add_instruction(document, subject, cost->pc);
        document_number(document, cost->executed, 0);
        document_number(document, cost->threads, 0);
        document_number(document, cost->cycles, 3);
        for (enum charge charge = 0; charge < CHARGE_COUNT; charge++)
            document_number(document, cost->by[charge], 3);
        for (enum traffic kind = 0; kind < TRAFFIC_COUNT && view == VIEW_INSTRUCTIONS; kind++)
            document_number(document, accesses[TRAFFIC_REQUESTS] ? (double)accesses[kind] : NAN, 0);
    }
}

char *profile_csv(const GArray *subjects, enum view view)
{
    g_autoptr(document_t) document = document_new(MARKUP_CSV, NULL);
    g_autofree char *charges = charges_columns();
    g_autofree char *columns = g_strconcat(
        "run|launch|pc|instruction|function|file|line|executed|threads|cycles|", charges,
        view == VIEW_INSTRUCTIONS ? "|requests|misses|latency|conflicts" : "", NULL);
    document_table(
        document,
        view != VIEW_WAITS
            ? columns
            : "run|launch|core|pc|instruction|function|file|line|producer_pc|producer|"
              "producer_function|producer_file|producer_line|register|cause|served|executed|"
              "first|warps|critical");
    for (guint s = 0; s < subjects->len; s++) {
        const struct subject *subject = &g_array_index(subjects, struct subject, s);
        const GPtrArray *profiles = subject->summary->run->profiles;
        g_autofree char *label = run_label(subject->summary->run);
        guint end = profiles_first_of(profiles, subject->summary->launch + 1);
        if (view != VIEW_WAITS)
            add_costs(document, subject, label, view);
        for (guint c = profiles_first_of(profiles, subject->summary->launch);
             c < end && view == VIEW_WAITS; c++)
            add_waits(document, subject, label, profiles->pdata[c]);
    }
    return document_finish(document);
}

/* A name stands alone on its line, so it may hold no line feed. */
static void append_name(GString *out, const char *key, const char *name)
{
    g_autofree char *line = g_strdelimit(text_printable(*name ? name : "???"), "\n", ' ');
    g_string_append_printf(out, "%s%s\n", key, line);
}

/* The format has whole numbers. Each takes up what those before it left, so that the total holds.
 */
static void append_cycles(GString *out, const struct summary *summary,
                          const struct charged *charged, double *so_far)
{
    g_autoptr(GString) causes = g_string_new("");
    double start = round(*so_far);
    for (enum charge charge = 0; charge < CHARGE_COUNT; charge++) {
        double before = round(*so_far);
        *so_far += (double)charged->shares[charge] * summary->share;
        g_string_append_printf(causes, " %.0f", round(*so_far) - before);
    }
    g_string_append_printf(out, " %.0f%s", round(*so_far) - start, causes->str);
}

static void append_stalls(GString *out, const struct summary *summary,
                          const struct execution *execution)
{
    uint64_t critical = 0;
    uint64_t causes[CAUSE_COUNT] = {0};
    for (guint i = summary_first_pair(summary, execution->pc);
         i < summary->pairs->len && summary_pair(summary, i)->wait.pc == execution->pc; i++) {
        const struct profiled_wait *wait = &summary_pair(summary, i)->wait;
        critical += wait->cycles[COUNTING_CRITICAL];
        causes[wait->cause] += wait->cycles[summary->counting];
    }
    g_string_append_printf(out, " %.0f %" PRIu64 " %" PRIu64,
                           summary_waited(summary, execution->pc), execution->count, critical);
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
        g_string_append_printf(out, " %" PRIu64, causes[cause]);
}

char *profile_callgrind(const struct subject *subject)
{
    const struct summary *summary = subject->summary;
    g_autofree char *label = run_label(summary->run);
    GString *out =
        g_string_new("# callgrind format\nversion: 1\ncreator: vxstall " VXSTALL_VERSION "\n");
    append_name(out, "cmd: ", label);
    g_string_append_printf(out, "part: %" PRIu64 "\npositions: instr line\nevents:%s",
                           summary->launch, summary->charged ? " Cycles" : "");
    for (enum charge charge = 0; charge < CHARGE_COUNT && summary->charged; charge++)
        g_string_append_printf(out, " Cycles_%s", charge_names[charge]);
    g_string_append(out, " Stalls Executed Critical");
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
        g_string_append_printf(out, " %s", cause_names[cause]);
    append_name(out, "\nob=", json_get_text(subject->kernel, "elf"));
    double so_far = 0;
    for (guint i = 0; i < summary->executions->len; i++) {
        const struct execution *execution = summary_execution(summary, i);
        struct instruction instruction = subject_find(subject, execution->pc);
        struct place outermost = instruction.place;
        for (size_t depth = 0; instruction_caller(&instruction, depth, &outermost);)
            depth++;
        append_name(out, "fl=", outermost.file);
        append_name(out, "fn=", instruction.symbol);
        if (!g_str_equal(outermost.file, instruction.place.file))
            append_name(out, "fi=", instruction.place.file);
        g_string_append_printf(out, "0x%" PRIx64 " %ld", execution->pc, instruction.place.line);
        if (summary->charged)
            append_cycles(out, summary, execution->charged, &so_far);
        append_stalls(out, summary, execution);
        g_string_append_c(out, '\n');
    }
    return g_string_free(out, false);
}
