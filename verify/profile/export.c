/* A profile for other programs to read. */
#include "base/text.h"
#include "base/version.h"
#include "profile/write.h"

static void add_wait(struct document *document, const struct subject *subject,
                     const struct core_profile *core, const struct profiled_wait *wait)
{
    g_autofree char *label = run_label(subject->summary->run);
    uint64_t executed = 0;
    for (guint i = 0; i < core->executions->len; i++)
        if (g_array_index(core->executions, struct execution, i).pc == wait->pc)
            executed = g_array_index(core->executions, struct execution, i).count;
    document_row(document);
    document_cell(document, "%s", label);
    document_cell(document, "%" PRIu64, core->launch);
    document_cell(document, "%" PRIu64, core->core);
    for (int side = 0; side < 2; side++) {
        uint64_t pc = side ? wait->producer : wait->pc;
        struct instruction instruction = listing_find(subject->listing, pc);
        document_cell(document, "0x%" PRIx64, pc);
        document_cell(document, "%s", instruction.text);
        document_cell(document, "%s", instruction.function);
        document_cell(document, "%s", instruction.file);
        document_cell(document, "%ld", instruction.line);
    }
    document_cell(document, "%s", wait->reg);
    document_cell(document, "%s", cause_names[wait->cause]);
    document_cell(document, "%s", served_names[wait->served]);
    document_cell(document, "%" PRIu64, executed);
    for (enum counting counting = 0; counting < COUNTING_COUNT; counting++)
        document_cell(document, "%" PRIu64, wait->cycles[counting]);
}

char *profile_csv(const GArray *subjects)
{
    g_autoptr(document_t) document = document_new(MARKUP_CSV, NULL);
    document_table(document,
                   "run|launch|core|pc|instruction|function|file|line|producer_pc|producer|"
                   "producer_function|producer_file|producer_line|register|cause|served|executed|"
                   "first|warps|critical");
    for (guint s = 0; s < subjects->len; s++) {
        const struct subject *subject = &g_array_index(subjects, struct subject, s);
        const GPtrArray *profiles = subject->summary->run->profiles;
        for (guint c = 0; c < profiles->len; c++) {
            const struct core_profile *core = profiles->pdata[c];
            for (guint w = 0; w < core->waits->len && core->launch == subject->summary->launch; w++)
                add_wait(document, subject, core,
                         &g_array_index(core->waits, struct profiled_wait, w));
        }
    }
    return document_finish(document);
}

/* A name stands alone on its line, so it may hold no line feed. */
static void append_name(GString *out, const char *key, const char *name)
{
    g_autofree char *line = g_strdelimit(text_printable(*name ? name : "???"), "\n", ' ');
    g_string_append_printf(out, "%s%s\n", key, line);
}

char *profile_callgrind(const struct subject *subject)
{
    const struct summary *summary = subject->summary;
    g_autofree char *label = run_label(summary->run);
    GString *out =
        g_string_new("# callgrind format\nversion: 1\ncreator: vxstall " VXSTALL_VERSION "\n");
    append_name(out, "cmd: ", label);
    g_string_append_printf(
        out, "part: %" PRIu64 "\npositions: instr line\nevents: Stalls Executed Critical",
        summary->launch);
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
        g_string_append_printf(out, " %s", cause_names[cause]);
    g_string_append_c(out, '\n');
    g_autoptr(GArray) addresses = summary_addresses(summary);
    for (guint a = 0; a < addresses->len; a++) {
        uint64_t pc = g_array_index(addresses, uint64_t, a);
        uint64_t stalls = 0;
        uint64_t critical = 0;
        uint64_t causes[CAUSE_COUNT] = {0};
        for (guint i = 0; i < summary->pairs->len; i++) {
            const struct profiled_wait *wait = &summary_pair(summary, i)->wait;
            if (wait->pc != pc)
                continue;
            stalls += wait->cycles[summary->counting];
            critical += wait->cycles[COUNTING_CRITICAL];
            causes[wait->cause] += wait->cycles[summary->counting];
        }
        struct instruction instruction = listing_find(subject->listing, pc);
        append_name(out, "fl=", instruction.file);
        append_name(out, "fn=", instruction.function);
        g_string_append_printf(out, "0x%" PRIx64 " %ld %" PRIu64 " %" PRIu64 " %" PRIu64, pc,
                               instruction.line, stalls, summary_executed(summary, pc), critical);
        for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
            g_string_append_printf(out, " %" PRIu64, causes[cause]);
        g_string_append_c(out, '\n');
    }
    return g_string_free(out, false);
}
