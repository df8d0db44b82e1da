#include "base/text.h"
#include "doc/junit.h"
#include "profile/write.h"

#define CONTEXT_LINES 2

const char profile_style[] =
    "<style>body{max-width:110em}\n"
    ".panes{display:grid;grid-template-columns:repeat(auto-fit,minmax(28em,1fr));gap:1em}\n"
    ".panes>div{overflow:auto;max-height:80vh;border:1px solid #bbb}\n"
    ".panes table{font:13px/1.35 monospace;margin:0;width:100%}\n"
    ".panes td,.panes th{border:0;padding:0 .5em;white-space:pre;tab-size:4}\n"
    ".panes th{background:#e8e8e8}\n"
    ".panes tr{scroll-margin:6em}\n.panes tr:target{outline:2px solid "
    "#0b4f8a;outline-offset:-2px}\n"
    "</style>\n";

/* An executed instruction, with all the cycles for which it waited. */
struct row {
    uint64_t pc;
    struct instruction instruction;
    double cycles;
};

char *profile_anchor(guint number, uint64_t pc)
{
    return g_strdup_printf("p%u-%" PRIx64, number, pc);
}

static void append_text(GString *out, const char *text)
{
    g_autofree char *printable = text_printable(text);
    g_autofree char *safe = markup_escape(printable);
    g_string_append(out, safe);
}

/* Opens a row whose colour is as strong as its share of most. */
static void open_row(GString *out, const char *id, double cycles, double most)
{
    g_string_append_printf(out, "<tr id=\"%s\"", id);
    if (cycles > 0)
        g_string_append_printf(
            out, " style=\"background:rgba(240,140,20,%.2f)\"><td class=\"n\">%.0f</td>",
            0.06 + 0.64 * cycles / most, cycles);
    else
        g_string_append(out, "><td></td>");
}

static char *line_anchor(guint number, const GPtrArray *files, const char *file, long line)
{
    guint index = 0;
    g_ptr_array_find_with_equal_func((GPtrArray *)files, file, g_str_equal, &index);
    return g_strdup_printf("s%u-%u-%ld", number, index, line);
}

/* Shows the lines that were executed, and those near them. */
static void append_file(GString *out, const struct subject *subject, guint number,
                        const GArray *rows, const GPtrArray *files, const char *file, double total)
{
    g_string_append(out, "<tr><th class=\"n\">cycles</th><th class=\"n\">line</th><th>");
    g_autofree char *name = g_path_get_basename(file);
    append_text(out, name);
    g_string_append(out, "</th></tr>\n");
    const char *text;
    for (long line = 1; (text = listing_source(subject->listing, file, line)); line++) {
        const struct row *first = NULL;
        bool near = false;
        double cycles = 0;
        for (guint i = 0; i < rows->len; i++) {
            const struct row *row = &g_array_index(rows, struct row, i);
            if (row->instruction.line < line - CONTEXT_LINES ||
                row->instruction.line > line + CONTEXT_LINES ||
                !g_str_equal(row->instruction.file, file))
                continue;
            near = true;
            if (row->instruction.line == line) {
                cycles += row->cycles;
                first = first && first->cycles >= row->cycles ? first : row;
            }
        }
        if (!near)
            continue;
        g_autofree char *id = line_anchor(number, files, file, line);
        g_autofree char *target = first ? profile_anchor(number, first->pc) : NULL;
        open_row(out, id, cycles, total);
        if (target)
            g_string_append_printf(out, "<td class=\"n\"><a href=\"#%s\">%ld</a></td><td>", target,
                                   line);
        else
            g_string_append_printf(out, "<td class=\"n\">%ld</td><td>", line);
        append_text(out, text);
        g_string_append(out, "</td></tr>\n");
    }
}

static void append_producers(GString *out, const struct summary *summary, guint number, uint64_t pc)
{
    const char *separator = "";
    for (guint i = 0; i < summary->pairs->len; i++) {
        const struct profiled_wait *wait = &summary_pair(summary, i)->wait;
        if (wait->pc != pc || !wait->cycles[summary->counting])
            continue;
        g_autofree char *target = profile_anchor(number, wait->producer);
        g_string_append_printf(out, "%s%" PRIu64 " %s", separator, wait->cycles[summary->counting],
                               cause_names[wait->cause]);
        if (wait->producer)
            g_string_append_printf(out, " <a href=\"#%s\">%" PRIx64 "</a>", target, wait->producer);
        separator = "\n";
    }
}

static void append_instructions(GString *out, const struct subject *subject, guint number,
                                const GArray *rows, const GPtrArray *files, double most)
{
    g_string_append(out, "<tr><th class=\"n\">cycles</th><th class=\"n\">executed</th>"
                         "<th class=\"n\">line</th><th>instruction</th><th>waits for</th></tr>\n");
    for (guint i = 0; i < rows->len; i++) {
        const struct row *row = &g_array_index(rows, struct row, i);
        const struct instruction *instruction = &row->instruction;
        g_autofree char *id = profile_anchor(number, row->pc);
        g_autofree char *text = listing_describe(subject->listing, row->pc);
        g_autofree char *source = line_anchor(number, files, instruction->file, instruction->line);
        open_row(out, id, row->cycles, most);
        g_string_append_printf(out, "<td class=\"n\">%" PRIu64 "</td><td class=\"n\">",
                               summary_executed(subject->summary, row->pc));
        if (listing_source(subject->listing, instruction->file, instruction->line))
            g_string_append_printf(out, "<a href=\"#%s\">%ld</a>", source, instruction->line);
        g_string_append(out, "</td><td>");
        append_text(out, text);
        g_string_append(out, "</td><td>");
        append_producers(out, subject->summary, number, row->pc);
        g_string_append(out, "</td></tr>\n");
    }
}

char *profile_panes(const struct subject *subject, guint number)
{
    const struct summary *summary = subject->summary;
    g_autoptr(GArray) addresses = summary_addresses(summary);
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(struct row));
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    double most = 0;
    for (guint a = 0; a < addresses->len; a++) {
        uint64_t pc = g_array_index(addresses, uint64_t, a);
        struct row row = {pc, listing_find(subject->listing, pc), summary_waited(summary, pc)};
        bool hottest = row.cycles > most;
        most = MAX(most, row.cycles);
        g_array_append_val(rows, row);
        /* The file of the hottest instruction comes first. */
        guint index;
        bool known =
            g_ptr_array_find_with_equal_func(files, row.instruction.file, g_str_equal, &index);
        if (known && hottest)
            g_ptr_array_remove_index(files, index);
        if ((!known || hottest) && listing_source(subject->listing, row.instruction.file, 1))
            g_ptr_array_insert(files, hottest ? 0 : -1, (void *)row.instruction.file);
    }
    GString *out = g_string_new("<div class=\"panes\">");
    g_string_append(out, files->len ? "<div><table>\n" : "");
    for (guint i = 0; i < files->len; i++)
        append_file(out, subject, number, rows, files, files->pdata[i],
                    summary_stalls(summary, summary->counting));
    g_string_append(out, files->len ? "</table></div><div><table>\n" : "<div><table>\n");
    append_instructions(out, subject, number, rows, files, most);
    return g_string_free(g_string_append(out, "</table></div></div>\n"), false);
}
