#include "grade/export/summary.h"

#include "base/text.h"
#include "doc/chart.h"
#include "doc/document.h"
#include "grade/course/history.h"
#include "grade/evidence/copies.h"
#include "grade/export/comments.h"
#include "grade/export/feedback.h"
#include "grade/export/import.h"
#include "process/process.h"

#include <math.h>

#define BANDS 10
#define MAX_NAMED 10
#define MAX_PAIRS 50
#define MAX_CHANGES 20

struct frequency {
    const char *mistake;
    int counts[PART_COUNT];
};

static void add_names(GString *out, const char *what, const GPtrArray *names)
{
    if (!names->len)
        return;
    g_string_append_printf(out, "  %u %s:", names->len, what);
    for (guint i = 0; i < MIN(names->len, MAX_NAMED); i++)
        g_string_append_printf(out, "%s %s", i ? ";" : "", (char *)names->pdata[i]);
    g_string_append(out, names->len > MAX_NAMED ? "; and others\n" : "\n");
}

char *summary_of_intake(const struct gradebook *gradebook, GHashTable *arrived)
{
    static const char *const kinds[] = {"late",
                                        "empty",
                                        "unreadable",
                                        "held or refused",
                                        "not on the roster",
                                        "on the roster with no submission"};
    guint bases[BASIS_SOURCE + 1] = {0};
    g_autoptr(GString) lists = g_string_new("");
    for (size_t k = 0; k < G_N_ELEMENTS(kinds); k++) {
        g_autoptr(GPtrArray) names = g_ptr_array_new();
        for (guint i = 0; i < gradebook->rows->len; i++) {
            const struct row *row = gradebook_row(gradebook, i);
            const struct student *student = row->student;
            enum refusal refusal = row->score.refusal;
            const bool is[] = {row->score.late,
                               refusal == REFUSAL_EMPTY,
                               refusal == REFUSAL_UNREADABLE,
                               refusal > REFUSAL_EMPTY,
                               gradebook->roster && row->place.listing == LISTING_ABSENT,
                               !student->assessment};
            bool counted = student->assessment && g_hash_table_contains(arrived, student);
            if (is[k] && (counted || !student->assessment))
                g_ptr_array_add(names, student->identity->label);
            if (!k && counted)
                bases[student->assessment->basis]++;
        }
        add_names(lists, kinds[k], names);
    }
    add_names(lists, "files that fit no one", gradebook->course->strays);
    return g_strdup_printf("Found %u submissions: %u of source and %u of logs.\n%s",
                           bases[BASIS_NONE] + bases[BASIS_LOGS] + bases[BASIS_SOURCE],
                           bases[BASIS_SOURCE], bases[BASIS_LOGS], lists->str);
}

char *summary_of_changes(const GPtrArray *students)
{
    g_autoptr(document_t) document = document_new(MARKUP_TEXT, NULL);
    document_paragraph(document, "Earlier scores that changed: %u. history.csv has every change.",
                       students->len);
    if (students->len)
        document_table(document, "submission|before|now|why");
    for (guint i = 0; i < MIN(students->len, MAX_CHANGES); i++) {
        const struct student *student = students->pdata[i];
        size_t last = json_array_size(student->history) - 1;
        document_row(document);
        document_cell(document, "%s", student->identity->label);
        document_cell(document, "%s", history_score(student, last - 1));
        document_cell(document, "%s", history_score(student, last));
        document_cell(document, "%s", json_get_text(json_array_get(student->history, last), "why"));
    }
    return document_finish(document);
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

static struct frequency *frequency_of(GArray *rows, const char *mistake)
{
    guint r = 0;
    while (r < rows->len && g_array_index(rows, struct frequency, r).mistake != mistake)
        r++;
    if (r == rows->len)
        g_array_append_vals(rows, &(struct frequency){mistake, {0}}, 1);
    return &g_array_index(rows, struct frequency, r);
}

static void add_mistakes(struct document *document, const struct gradebook *gradebook)
{
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(struct frequency));
    for (guint m = 0; m < mistakes->len; m++)
        frequency_of(rows, g_array_index(mistakes, struct mistake, m).id);
    for (guint s = 0; s < gradebook->rows->len; s++) {
        const struct row *row = gradebook_row(gradebook, s);
        for (enum part part = 0; part < PART_COUNT && row_shows_evidence(row); part++) {
            const struct evidence *evidence = row->student->assessment->parts[part].evidence;
            for (guint f = 0; f < evidence->findings->len; f++)
                frequency_of(rows, evidence_finding(evidence, f)->mistake)->counts[part]++;
        }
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
        document_cell(document, "%s", row->mistake);
        document_cell(document, "%s", mistake_sentence(row->mistake));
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

static void add_students(struct document *document, const struct gradebook *gradebook, bool scored,
                         guint *listed)
{
    for (guint i = 0; i < gradebook->rows->len; i++) {
        const struct row *row = gradebook_row(gradebook, i);
        enum score_state state = row->score.state;
        if (scored == (isnan(row->score.total) != 0))
            continue;
        g_autoptr(GPtrArray) reasons = g_ptr_array_new();
        g_autofree char *status = score_status(&row->score);
        g_autofree char *flags = row_flags(row);
        if (state != SCORE_GRADED && state != SCORE_PENDING &&
            !(state == SCORE_MISSING && row->place.listing == LISTING_EXCUSED))
            g_ptr_array_add(reasons, status);
        if (row->score.late)
            g_ptr_array_add(reasons, "late");
        if (*flags)
            g_ptr_array_add(reasons, flags);
        g_autofree char *why = text_join(reasons, "; ");
        if (reasons->len)
            add_decision(document, listed, row->student->identity->label,
                         row->student->assessment ? (long)i : -1, why);
    }
}

/* Students without a score come first, since they cannot wait. */
static void add_decisions(struct document *document, const struct gradebook *gradebook)
{
    const struct course *course = gradebook->course;
    guint listed = 0;
    add_students(document, gradebook, false, &listed);
    add_students(document, gradebook, true, &listed);
    for (guint i = 0; i < course->unsettled->len; i++)
        add_decision(document, &listed, course->unsettled->pdata[i], -1,
                     "this name fits several students, or none that is known; pass the download "
                     "again with a --gradebook that settles it");
    for (guint i = 0; i < course->strays->len; i++)
        add_decision(document, &listed, course->strays->pdata[i], -1, "this file fits no student");
    for (guint i = 0; i < MIN(gradebook->copies->len, MAX_PAIRS); i++) {
        const struct resemblance *pair = &g_array_index(gradebook->copies, struct resemblance, i);
        if (!i)
            open_table(document, "Similar source", ">alike|submission|and");
        document_row(document);
        document_cell(document, "%.0f%%", 100 * pair->share);
        for (int k = 0; k < 2; k++)
            document_link_fold(document,
                               gradebook_row(gradebook, pair->numbers[k])->student->identity->label,
                               pair->numbers[k]);
    }
}

/* What the instructor must know to get the scores and the feedback back. */
static void add_returns(struct document *document, const struct gradebook *gradebook)
{
    const struct roster *roster = gradebook->roster;
    g_autoptr(GPtrArray) left_out = g_ptr_array_new();
    const char *foreign = NULL;
    bool anonymous = false;
    for (guint i = 0; i < gradebook->rows->len; i++) {
        const struct row *row = gradebook_row(gradebook, i);
        const char *system = row->student->receipt.system;
        if (system && g_strv_contains(ARGV("moodle", "blackboard", "brightspace"), system))
            foreign = system;
        anonymous |= row->student->identity->anonymous;
        if (comments_leave_out(row))
            g_ptr_array_add(left_out, row->student->identity->label);
        if (roster && roster->capped && row->score.total > row->score.maximum)
            document_paragraph(document,
                               "The import takes no extra credit, so it has full marks for %s.",
                               row->student->identity->label);
    }
    g_autofree char *name = import_name(gradebook);
    if (foreign && !roster)
        document_paragraph(document,
                           "For a table that %c%s can import, pass its own with --gradebook.",
                           g_ascii_toupper(*foreign), foreign + 1);
    else if (!roster || roster->possible <= 0)
        document_paragraph(document, "The scores in %s are out of %g.", name, gradebook->maximum);
    if (anonymous)
        document_paragraph(document, "Canvas imports no anonymous scores. Once it shows the names, "
                                     "pass its download again.");
    g_autofree char *names = text_join(left_out, "; ");
    if (left_out->len)
        document_paragraph(
            document,
            "feedback.zip has nothing for these, since no upload of theirs is known whose name "
            "could carry it. Attach their files from feedback/ by hand: %s",
            names);
}

static void add_totals(struct document *document, const struct gradebook *gradebook)
{
    guint count = gradebook->rows->len;
    guint scored = 0;
    guint full = 0;
    guint from_logs = 0;
    for (guint i = 0; i < count; i++) {
        const struct row *row = gradebook_row(gradebook, i);
        scored += isnan(row->score.total) == 0;
        full += row->score.total >= row->score.maximum;
        from_logs += row_shows_evidence(row) && row->student->assessment->basis == BASIS_LOGS;
    }
    if (from_logs)
        document_paragraph(document, "%u submissions: %s", from_logs, logs_prove_less);
    if (scored)
        add_returns(document, gradebook);
    document_paragraph(document,
                       "%u submissions: %u scored, %u with full marks, %u without a score", count,
                       scored, full, count - scored);
}

char *summary_text(const struct gradebook *gradebook)
{
    g_autoptr(document_t) document = document_new(MARKUP_TEXT, "Class summary");
    add_mistakes(document, gradebook);
    add_decisions(document, gradebook);
    add_totals(document, gradebook);
    return document_finish(document);
}

static char *distribution(const struct gradebook *gradebook)
{
    static const char *const series[] = {"students"};
    double counts[BANDS + 1] = {0};
    for (guint i = 0; i < gradebook->rows->len; i++) {
        const struct score *score = &gradebook_row(gradebook, i)->score;
        if (!isnan(score->total) && score->maximum > 0)
            counts[(int)MIN(BANDS * score->total / score->maximum, BANDS)]++;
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

char *summary_html(const struct gradebook *gradebook)
{
    g_autoptr(document_t) document = document_new(MARKUP_HTML, gradebook->title);
    add_totals(document, gradebook);
    document_html(document, distribution(gradebook));
    add_mistakes(document, gradebook);
    add_decisions(document, gradebook);
    document_heading(document, "Students");
    for (guint i = 0; i < gradebook->rows->len; i++) {
        const struct row *row = gradebook_row(gradebook, i);
        if (!row->student->assessment)
            continue;
        g_autofree char *text = feedback_text(row, gradebook->course->rules.rubric.unproven);
        g_autofree char *named = row_mistakes(row);
        const char *body = strchr(text, '\n');
        g_autofree char *title =
            g_strdup_printf("%.*s%s%s", (int)(body - text), text, *named ? ", " : "", named);
        document_fold(document, i, title,
                      ARGV(body + strspn(body, "\n"), row->student->assessment->diff));
    }
    return document_finish(document);
}
