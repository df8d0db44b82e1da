#include "grade/write/summary.h"

#include "base/text.h"
#include "doc/chart.h"
#include "doc/document.h"
#include "grade/score/copies.h"
#include "grade/write/canvas.h"
#include "grade/write/feedback.h"

#include <math.h>

#define BANDS 10
#define MAX_NAMED 10
#define MAX_PAIRS 50

struct frequency {
    const struct mistake *mistake;
    int counts[PART_COUNT];
};

static struct score score_of(const struct output *output, guint index)
{
    return rubric_score(output->rubric, output->marks, output->students->pdata[index]);
}

static void add_names(GString *out, const char *what, const GPtrArray *names)
{
    if (!names->len)
        return;
    g_string_append_printf(out, "  %u %s:", names->len, what);
    for (guint i = 0; i < MIN(names->len, MAX_NAMED); i++)
        g_string_append_printf(out, "%s %s", i ? ";" : "", (char *)names->pdata[i]);
    g_string_append(out, names->len > MAX_NAMED ? "; and others\n" : "\n");
}

char *summary_of_intake(const struct output *output)
{
    static const char *const kinds[] = {"late",
                                        "empty",
                                        "unreadable",
                                        "refused for another reason",
                                        "not on the roster",
                                        "on the roster with no submission"};
    guint bases[BASIS_SOURCE + 1] = {0};
    g_autoptr(GString) lists = g_string_new("");
    for (size_t k = 0; k < G_N_ELEMENTS(kinds); k++) {
        g_autoptr(GPtrArray) names = g_ptr_array_new();
        for (guint i = 0; i < output->students->len; i++) {
            const struct student *s = output->students->pdata[i];
            const bool is[] = {s->late,
                               s->refusal == REFUSAL_EMPTY,
                               s->refusal == REFUSAL_UNREADABLE,
                               s->refusal > REFUSAL_EMPTY,
                               output->gradebook && s->roster == ROSTER_ABSENT,
                               s->missing};
            if (is[k] && !s->earlier)
                g_ptr_array_add(names, s->id);
            bases[s->basis] += !k && !s->earlier && !s->missing;
        }
        add_names(lists, kinds[k], names);
    }
    add_names(lists, "files that fit no one", output->strays);
    return g_strdup_printf("Found %u submissions: %u of source and %u of logs.\n%s",
                           bases[BASIS_NONE] + bases[BASIS_LOGS] + bases[BASIS_SOURCE],
                           bases[BASIS_SOURCE], bases[BASIS_LOGS], lists->str);
}

static int by_count(const void *a, const void *b)
{
    const struct frequency *first = a;
    const struct frequency *second = b;
    return second->counts[0] + second->counts[1] - first->counts[0] - first->counts[1];
}

/* The page has a heading over each table, and the text has none. */
static void open_table(struct document *document, const char *heading, const char *columns)
{
    if (document->markup == MARKUP_HTML)
        document_heading(document, heading);
    document_table(document, columns);
}

static void add_mistakes(struct document *document, const GPtrArray *students)
{
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(struct frequency));
    for (const struct mistake *mistake = mistakes; mistake->id; mistake++)
        g_array_append_vals(rows, &(struct frequency){mistake, {0}}, 1);
    for (guint s = 0; s < students->len; s++) {
        const struct student *student = students->pdata[s];
        for (enum part part = 0; part < PART_COUNT && !student->refusal; part++)
            for (guint f = 0; f < student->sheets[part]->findings->len; f++)
                g_array_index(rows, struct frequency,
                              sheet_finding(student->sheets[part], f)->mistake - mistakes)
                    .counts[part]++;
    }
    g_array_sort(rows, by_count);
    for (guint r = 0; r < rows->len; r++) {
        const struct frequency *row = &g_array_index(rows, struct frequency, r);
        if (!row->counts[PART_A] && !row->counts[PART_B])
            break;
        if (!r)
            open_table(document, "Mistakes", ">Part A|>Part B|mistake|meaning");
        document_row(document);
        document_cell(document, "%d", row->counts[PART_A]);
        document_cell(document, "%d", row->counts[PART_B]);
        document_cell(document, "%s", row->mistake->id);
        document_cell(document, "%s", row->mistake->sentence);
    }
}

static void add_decision(struct document *document, guint *listed, const char *who, long section,
                         const char *why)
{
    if (!(*listed)++)
        open_table(document, "What needs a decision", "to look at|why");
    document_row(document);
    document_link_fold(document, who, section);
    document_cell(document, "%s", why);
}

static void add_students(struct document *document, const struct output *output, bool scored,
                         guint *listed)
{
    for (guint i = 0; i < output->students->len; i++) {
        const struct student *student = output->students->pdata[i];
        struct score score = score_of(output, i);
        g_autoptr(GPtrArray) reasons = g_ptr_array_new();
        g_autofree char *status = output_status(student, &score);
        g_autofree char *flags = output_flags(student);
        if (student->refusal || score.unmarked ||
            (student->missing && student->roster != ROSTER_EXCUSED))
            g_ptr_array_add(reasons, status);
        if (student->late)
            g_ptr_array_add(reasons, "late");
        if (*flags)
            g_ptr_array_add(reasons, flags);
        g_autofree char *why = text_join(reasons, "; ");
        if (reasons->len && scored == !isnan(score.total))
            add_decision(document, listed, student->id, student->missing ? -1 : (long)i, why);
    }
}

/* Students without a score come first, since they cannot wait. */
static void add_decisions(struct document *document, const struct output *output)
{
    guint listed = 0;
    add_students(document, output, false, &listed);
    add_students(document, output, true, &listed);
    for (guint i = 0; i < output->strays->len; i++)
        add_decision(document, &listed, output->strays->pdata[i], -1, "this file fits no student");
    for (guint i = 0; output->copies && i < MIN(output->copies->len, MAX_PAIRS); i++) {
        const struct resemblance *pair = &g_array_index(output->copies, struct resemblance, i);
        if (!i)
            open_table(document, "Similar source", ">alike|submission|and");
        document_row(document);
        document_cell(document, "%.0f%%", 100 * pair->share);
        for (int k = 0; k < 2; k++) {
            guint index = 0;
            g_ptr_array_find((GPtrArray *)output->students, pair->students[k], &index);
            document_link_fold(document, pair->students[k]->id, index);
        }
    }
}

static void add_totals(struct document *document, const struct output *output)
{
    guint scored = 0;
    guint full = 0;
    guint from_logs = 0;
    for (guint i = 0; i < output->students->len; i++) {
        struct score score = score_of(output, i);
        scored += isnan(score.total) == 0;
        full += score.total >= score.maximum;
        from_logs += ((struct student *)output->students->pdata[i])->basis == BASIS_LOGS;
    }
    if (from_logs)
        document_paragraph(document, "%u submissions: %s", from_logs, logs_prove_less);
    if (scored && !(output->gradebook && output->gradebook->possible > 0))
        document_paragraph(document, "The scores in canvas.csv are out of %g.", output->maximum);
    document_paragraph(document,
                       "%u submissions: %u scored, %u with full marks, %u without a score",
                       output->students->len, scored, full, output->students->len - scored);
}

char *summary_text(const struct output *output)
{
    g_autoptr(document_t) document = document_new(MARKUP_TEXT, "Class summary");
    add_mistakes(document, output->students);
    add_decisions(document, output);
    add_totals(document, output);
    return document_finish(document);
}

static char *distribution(const struct output *output)
{
    static const char *const series[] = {"students"};
    double counts[BANDS + 1] = {0};
    for (guint i = 0; i < output->students->len; i++) {
        struct score score = score_of(output, i);
        if (!isnan(score.total) && score.maximum > 0)
            counts[(int)MIN(BANDS * score.total / score.maximum, BANDS)]++;
    }
    g_autoptr(chart_t) chart = chart_new("Scores, as a share of the maximum", series, 1);
    for (int band = BANDS; band >= 0; band--) {
        g_autofree char *label = band == BANDS
                                     ? g_strdup("100%")
                                     : g_strdup_printf("%d%% to under %d%%", 100 * band / BANDS,
                                                       100 * (band + 1) / BANDS);
        chart_add(chart, "", label, &counts[band]);
    }
    return chart_bars(chart);
}

char *summary_html(const struct output *output)
{
    g_autoptr(document_t) document = document_new(MARKUP_HTML, output->assignment);
    add_totals(document, output);
    document_html(document, distribution(output));
    add_mistakes(document, output->students);
    add_decisions(document, output);
    document_heading(document, "Students");
    for (guint i = 0; i < output->students->len; i++) {
        const struct student *student = output->students->pdata[i];
        if (student->missing)
            continue;
        struct score score = score_of(output, i);
        g_autofree char *text = feedback_text(student, &score, output->rubric->unproven);
        g_autofree char *named = output_mistakes(student);
        const char *body = strchr(text, '\n');
        g_autofree char *title =
            g_strdup_printf("%.*s%s%s", (int)(body - text), text, *named ? ", " : "", named);
        document_fold(document, i, title, ARGV(body + strspn(body, "\n"), student->diff));
    }
    return document_finish(document);
}
