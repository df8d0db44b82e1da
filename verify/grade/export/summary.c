#include "grade/export/summary.h"

#include "assignment/marking.h"
#include "base/file.h"
#include "base/text.h"
#include "doc/chart.h"
#include "doc/document.h"
#include "grade/course/facts.h"
#include "grade/download/date.h"
#include "grade/evidence/copies.h"
#include "grade/export/feedback.h"
#include "grade/export/history.h"
#include "grade/export/import.h"
#include "process/process.h"

#include <math.h>

#define BANDS 10
#define MAX_NAMED 10
#define MAX_PAIRS 50
#define MAX_CHANGES 20
#define NO_FOLD (-1)

/* Students whose feedback and diff are on the page; a browser chokes on more. */
#define MAX_FOLDS 400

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

static bool is_late(const struct row *row)
{
    return row->grade.score.late;
}

static bool is_empty(const struct row *row)
{
    return row->grade.score.refusal == REFUSAL_EMPTY;
}

static bool is_unreadable(const struct row *row)
{
    return row->grade.score.refusal == REFUSAL_UNREADABLE;
}

static bool is_otherwise_refused(const struct row *row)
{
    return row->grade.score.refusal > REFUSAL_EMPTY;
}

static bool is_unlisted(const struct row *row)
{
    return row->place.listing == LISTING_ABSENT || row->place.listing == LISTING_OTHER_NAME;
}

static bool has_no_submission(const struct row *row)
{
    return !row->grade.assessment;
}

static void add_rows_that(GString *out, const GPtrArray *rows, bool (*holds)(const struct row *row),
                          const char *what)
{
    g_autoptr(GPtrArray) labels = g_ptr_array_new();
    for (guint i = 0; i < rows->len; i++) {
        const struct row *row = rows->pdata[i];
        if (holds(row))
            g_ptr_array_add(labels, row->student->identity->label);
    }
    add_names(out, what, labels);
}

char *summary_of_intake(const struct gradebook *gradebook, GHashTable *submitters)
{
    guint bases[BASIS_SOURCE + 1] = {0};
    g_autoptr(GPtrArray) rows =
        g_ptr_array_new(); /* all but those with work from earlier runs alone */
    for (guint i = 0; i < gradebook->rows->len; i++) {
        struct row *row = gradebook_row(gradebook, i);
        const struct assessment *assessment = row->grade.assessment;
        if (assessment && !g_hash_table_contains(submitters, row->student))
            continue;
        if (assessment)
            bases[assessment->basis]++;
        g_ptr_array_add(rows, row);
    }
    g_autoptr(GString) lists = g_string_new("");
    add_rows_that(lists, rows, is_late, "late");
    add_rows_that(lists, rows, is_empty, "empty");
    add_rows_that(lists, rows, is_unreadable, "unreadable");
    add_rows_that(lists, rows, is_otherwise_refused, "held or refused");
    if (gradebook->roster)
        add_rows_that(lists, rows, is_unlisted, "not on the roster");
    add_rows_that(lists, rows, has_no_submission, "on the roster with no submission");
    g_autoptr(GPtrArray) unmatched = course_unmatched_files(gradebook->course, MATCHES_NO_ONE);
    add_names(lists, unmatched->len == 1 ? "file that fits no one" : "files that fit no one",
              unmatched);
    guint found = bases[BASIS_NONE] + bases[BASIS_LOGS] + bases[BASIS_SOURCE];
    return g_strdup_printf("Found %u submission%s: %u of source and %u of logs.\n%s", found,
                           text_plural(found), bases[BASIS_SOURCE], bases[BASIS_LOGS], lists->str);
}

struct change_of_score {
    const char *label;
    const struct export_fact *before;
    const struct export_fact *now;
};

char *summary_of_changes(const struct gradebook *gradebook, int step)
{
    g_autoptr(GArray) changes = g_array_new(false, false, sizeof(struct change_of_score));
    for (guint i = 0; i < gradebook->rows->len; i++) {
        const struct row *row = gradebook_row(gradebook, i);
        g_autoptr(GPtrArray) entries = history_entries(row->student);
        struct change_of_score change = {.label = row->grade.label};
        for (guint e = 0; e < entries->len; e++) {
            const struct export_fact *entry = entries->pdata[e];
            if (entry->step <= step)
                change.before = entry;
            else
                change.now = entry;
        }
        if (change.before && change.now)
            g_array_append_val(changes, change);
    }
    g_autoptr(document_t) document = document_new(MARKUP_TEXT, NULL);
    document_paragraph(document, "Earlier scores that changed: %u. history.csv has every change.",
                       changes->len);
    if (changes->len)
        document_table(document, "submission|before|now|why");
    for (guint i = 0; i < MIN(changes->len, MAX_CHANGES); i++) {
        const struct change_of_score *change = &g_array_index(changes, struct change_of_score, i);
        document_row(document);
        document_cell(document, "%s", change->label);
        document_cell(document, "%s", change->before->score);
        document_cell(document, "%s", change->now->score);
        document_cell(document, "%s", change->now->why);
    }
    return document_finish(document);
}

static int total_of(const struct frequency *frequency)
{
    return frequency->counts[PART_A] + frequency->counts[PART_B];
}

static int by_count(const void *a, const void *b)
{
    return total_of(b) - total_of(a);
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
    for (guint r = 0; r < rows->len; r++)
        if (g_array_index(rows, struct frequency, r).mistake == mistake)
            return &g_array_index(rows, struct frequency, r);
    struct frequency added = {.mistake = mistake};
    g_array_append_val(rows, added);
    return &g_array_index(rows, struct frequency, rows->len - 1);
}

static void add_mistakes(struct document *document, const struct gradebook *gradebook)
{
    const struct assignment *assignment = gradebook->course->assignment;
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(struct frequency));
    for (guint m = 0; m < assignment->mistakes->len; m++)
        frequency_of(rows, g_array_index(assignment->mistakes, struct mistake, m).id);
    for (guint s = 0; s < gradebook->rows->len; s++) {
        const struct row *row = gradebook_row(gradebook, s);
        if (!grade_shows_evidence(&row->grade))
            continue;
        for (enum part part = 0; part < PART_COUNT; part++) {
            const struct evidence *evidence = row->grade.assessment->parts[part].evidence;
            for (guint f = 0; f < evidence->findings->len; f++)
                frequency_of(rows, evidence_finding(evidence, f)->mistake)->counts[part]++;
        }
    }
    g_array_sort(rows, by_count);
    for (guint r = 0; r < rows->len; r++) {
        const struct frequency *row = &g_array_index(rows, struct frequency, r);
        if (!total_of(row))
            break;
        if (r == 0)
            open_table(document, "Mistakes", ">Part A|>Part B|mistake|meaning");
        document_row(document);
        document_cell(document, "%d", row->counts[PART_A]);
        document_cell(document, "%d", row->counts[PART_B]);
        document_cell(document, "%s", row->mistake);
        document_cell(document, "%s", mistake_sentence(assignment, row->mistake));
    }
}

/* A page while it is written. */
struct page {
    struct document *document;
    const struct gradebook *gradebook;
    guint decisions;
    GHashTable *folds; /* the numbers of the rows that are to have one */
};

/* Gives a row a fold while there is room. Returns its number, or NO_FOLD. */
static long claim_fold(const struct page *page, guint row)
{
    if (gradebook_row(page->gradebook, row)->grade.assessment &&
        g_hash_table_size(page->folds) < MAX_FOLDS)
        g_hash_table_add(page->folds, GUINT_TO_POINTER(row));
    return g_hash_table_contains(page->folds, GUINT_TO_POINTER(row)) ? (long)row : NO_FOLD;
}

static void add_decision(struct page *page, const char *who, long fold, const char *why)
{
    if (!page->decisions)
        open_table(page->document, "What needs a decision", "to look at|why");
    page->decisions++;
    document_row(page->document);
    document_link_fold(page->document, who, fold);
    document_cell(page->document, "%s", why);
}

static void add_students(struct page *page, bool scored)
{
    for (guint i = 0; i < page->gradebook->rows->len; i++) {
        const struct row *row = gradebook_row(page->gradebook, i);
        const struct score *score = &row->grade.score;
        bool has_score = !isnan(score->total);
        if (has_score != scored)
            continue;
        g_autoptr(GPtrArray) reasons = g_ptr_array_new();
        g_autofree char *status = score_status(score);
        g_autofree char *flags = row_flags(row);
        bool excused = score->state == SCORE_MISSING && row->place.listing == LISTING_EXCUSED;
        if (score->state != SCORE_GRADED && score->state != SCORE_PENDING && !excused)
            g_ptr_array_add(reasons, status);
        if (score->late)
            g_ptr_array_add(reasons, "late");
        if (*flags)
            g_ptr_array_add(reasons, flags);
        g_autofree char *why = text_join(reasons, "; ");
        if (reasons->len)
            add_decision(page, row->grade.label, claim_fold(page, i), why);
    }
}

static void add_unmatched_files(struct page *page, enum file_match state, const char *why)
{
    g_autoptr(GPtrArray) names = course_unmatched_files(page->gradebook->course, state);
    for (guint i = 0; i < names->len; i++)
        add_decision(page, names->pdata[i], NO_FOLD, why);
}

/* Students without a score come first, since they cannot wait. */
static void add_decisions(struct page *page)
{
    const struct gradebook *gradebook = page->gradebook;
    guint pairs = MIN(gradebook->copies->len, MAX_PAIRS);
    /* Those with similar source get their folds first, since their table always links to them. */
    for (guint i = 0; i < pairs; i++) {
        const struct resemblance *pair = &g_array_index(gradebook->copies, struct resemblance, i);
        claim_fold(page, pair->numbers[0]);
        claim_fold(page, pair->numbers[1]);
    }
    add_students(page, false);
    add_students(page, true);
    add_unmatched_files(
        page, MATCHES_SEVERAL,
        "this name fits several students, or none that is known; pass the download again "
        "with a --gradebook that settles it");
    add_unmatched_files(page, MATCHES_NO_ONE, "this file fits no student");
    for (guint i = 0; i < pairs; i++) {
        const struct resemblance *pair = &g_array_index(gradebook->copies, struct resemblance, i);
        if (i == 0)
            open_table(page->document, "Similar source", ">alike|submission|and");
        document_row(page->document);
        document_cell(page->document, "%.0f%%", 100 * pair->share);
        for (int k = 0; k < 2; k++)
            document_link_fold(page->document,
                               gradebook_row(gradebook, pair->numbers[k])->grade.label,
                               pair->numbers[k]);
    }
}

/* Moodle skips a row whose grade has a newer record than the row's date, or than no date at all. */
static void add_moodle_advice(struct document *document, const struct roster *roster)
{
    bool unreadable = false;
    for (guint i = 0; i < roster->members->len; i++) {
        const struct member_row *member = roster->members->pdata[i];
        const char *cell = roster_cell(roster, member->row, (guint)roster->date_column);
        g_autofree char *date = date_read(cell);
        unreadable |= !date && text_matches("\\d", cell);
    }
    document_paragraph(document, "%s",
                       unreadable
                           ? "Moodle cannot read this worksheet's dates, so it changes an "
                             "existing grade only if you tick the box that allows updating "
                             "newer records."
                           : "Upload moodle.csv before feedback.zip, or Moodle skips its rows.");
}

/* What the instructor must know to get the scores and the feedback back. */
static void add_import_advice(struct document *document, const struct gradebook *gradebook,
                              const GPtrArray *undelivered)
{
    const struct roster *roster = gradebook->roster;
    const char *other_system = NULL;
    bool anonymous = false;
    for (guint i = 0; i < gradebook->rows->len; i++) {
        const struct row *row = gradebook_row(gradebook, i);
        const struct upload_fact *upload = work_last_in_system(row->student);
        if (upload && (upload->layout == LAYOUT_MOODLE || upload->layout == LAYOUT_BLACKBOARD ||
                       upload->layout == LAYOUT_BRIGHTSPACE))
            other_system = layout_names[upload->layout];
        anonymous |= row->student->identity->anonymous;
        if (roster && roster->capped && row->grade.score.total > row->grade.score.maximum)
            document_paragraph(document,
                               "The import takes no extra credit, so it has full marks for %s.",
                               row->student->identity->label);
    }
    g_autofree char *name = import_name(gradebook->roster);
    if (other_system && !roster)
        document_paragraph(document,
                           "For a table that %c%s can import, pass its own with --gradebook.",
                           g_ascii_toupper(*other_system), other_system + 1);
    else if (!roster || roster->possible <= 0)
        document_paragraph(document, "The scores in %s are out of %g.", name, gradebook->maximum);
    if (anonymous)
        document_paragraph(document, "Canvas imports no anonymous scores. Once it shows the names, "
                                     "pass its download again.");
    if (roster && roster->date_column >= 0)
        add_moodle_advice(document, roster);
    g_autofree char *names = text_join(undelivered, "; ");
    if (undelivered->len)
        document_paragraph(document,
                           "feedback.zip has nothing for these, since no upload of theirs is of a "
                           "kind that could carry all of its text. Attach their files from "
                           "feedback/ by hand: %s",
                           names);
}

static void add_totals(struct document *document, const struct gradebook *gradebook,
                       const GPtrArray *undelivered)
{
    guint count = gradebook->rows->len;
    guint scored = 0;
    guint full = 0;
    guint from_logs = 0;
    for (guint i = 0; i < count; i++) {
        const struct row *row = gradebook_row(gradebook, i);
        if (!isnan(row->grade.score.total))
            scored++;
        if (row->grade.score.total >= row->grade.score.maximum)
            full++;
        if (grade_shows_evidence(&row->grade) && row->grade.assessment->basis == BASIS_LOGS)
            from_logs++;
    }
    if (from_logs)
        document_paragraph(document, "%u submission%s: %s", from_logs, text_plural(from_logs),
                           logs_prove_less);
    if (scored || undelivered->len)
        add_import_advice(document, gradebook, undelivered);
    document_paragraph(document,
                       "%u submission%s: %u scored, %u with full marks, %u without a score", count,
                       text_plural(count), scored, full, count - scored);
}

char *summary_text(const struct gradebook *gradebook, const GPtrArray *undelivered)
{
    g_autoptr(document_t) document = document_new(MARKUP_TEXT, "Class summary");
    g_autoptr(GHashTable) folds = g_hash_table_new(NULL, NULL);
    struct page page = {.document = document, .gradebook = gradebook, .folds = folds};
    add_mistakes(document, gradebook);
    add_decisions(&page);
    add_totals(document, gradebook, undelivered);
    return document_finish(document);
}

static char *distribution(const struct gradebook *gradebook)
{
    static const char *const series[] = {"students"};
    double counts[BANDS + 1] = {0};
    for (guint i = 0; i < gradebook->rows->len; i++) {
        const struct score *score = &gradebook_row(gradebook, i)->grade.score;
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

static void add_fold(const struct page *page, guint number)
{
    const struct course *course = page->gradebook->course;
    const struct row *row = gradebook_row(page->gradebook, number);
    g_autofree char *file = feedback_file(row->student->file_name);
    g_autofree char *text = file_read_in(course->folder, file);
    if (!text)
        return;
    g_autofree char *diff = row->measurement ? facts_diff(course, row->measurement) : NULL;
    g_autofree char *named = grade_mistakes(&row->grade);
    const char *body = strchrnul(text, '\n');
    g_autofree char *title =
        g_strdup_printf("%.*s%s%s", (int)(body - text), text, *named ? ", " : "", named);
    document_fold(page->document, number, title, ARGV(body + strspn(body, "\n"), diff));
}

char *summary_html(const struct gradebook *gradebook, const GPtrArray *undelivered)
{
    g_autoptr(document_t) document = document_new(MARKUP_HTML, gradebook->title);
    g_autoptr(GHashTable) folds = g_hash_table_new(NULL, NULL);
    struct page page = {.document = document, .gradebook = gradebook, .folds = folds};
    add_totals(document, gradebook, undelivered);
    document_html(document, distribution(gradebook));
    add_mistakes(document, gradebook);
    add_decisions(&page);
    document_heading(document, "Students");
    guint left_out = 0;
    for (guint i = 0; i < gradebook->rows->len; i++) {
        if (claim_fold(&page, i) != NO_FOLD)
            add_fold(&page, i);
        else if (gradebook_row(gradebook, i)->grade.assessment)
            left_out++;
    }
    if (left_out)
        document_paragraph(document, "The feedback of %u more is in feedback/.", left_out);
    return document_finish(document);
}
