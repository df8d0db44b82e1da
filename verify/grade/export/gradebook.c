#include "grade/export/gradebook.h"

#include "base/file.h"
#include "base/text.h"
#include "grade/course/known.h"
#include "grade/course/marks.h"
#include "grade/evidence/copies.h"

#define MAX_HOLDS 3 /* among the flags; the feedback has them all */

const char logs_prove_less[] =
    "Graded from logs alone. Logs can be copied, and prove less than source.";

static void row_clear(void *row)
{
    g_ptr_array_unref(((struct row *)row)->remarks);
}

struct gradebook *gradebook_new(const struct course *course, const struct roster *roster,
                                const char *title)
{
    static const char *const listings[] = {
        [LISTING_ABSENT] = "not in the gradebook",
        [LISTING_EXCUSED] = "is excused in the gradebook, which is left so",
        [LISTING_AMBIGUOUS] =
            "does not match exactly one row of the gradebook alone, and is left out",
    };
    GArray *rows = g_array_sized_new(false, false, sizeof(struct row), course->students->len);
    g_autoptr(GArray) sources = g_array_new(false, false, sizeof(struct source));
    g_array_set_clear_func(rows, row_clear);
    g_autoptr(GPtrArray) known = g_ptr_array_new_with_free_func((GDestroyNotify)assessment_unref);
    const char *key;
    json_t *solution;
    json_object_foreach (course->known, key, solution) {
        g_ptr_array_add(known, known_assessment(solution));
        struct source source = {json_get_text(solution, "label"),
                                .assessment = known->pdata[known->len - 1]};
        g_array_append_val(sources, source);
    }
    for (guint i = 0; i < course->students->len; i++) {
        const struct student *student = course->students->pdata[i];
        struct row row = {student, student_score(student, &course->rules),
                          roster_place(roster, student), g_ptr_array_new_with_free_func(g_free)};
        if (roster && student->assessment && row.place.listing != LISTING_LISTED)
            text_add_once(row.remarks, "%s", listings[row.place.listing]);
        if (row.score.state == SCORE_LATENESS_UNKNOWN)
            text_add_once(row.remarks, "%s",
                          late_lacks_zone(&course->rules.late, student->receipt.time)
                              ? "its time has a zone, so give --due one too"
                          : student->receipt.time && !course->rules.late.due
                              ? "give --due"
                              : "enter the days under days_late in " COURSE_MARKS ", or 0");
        g_array_append_val(rows, row);
        struct source source = {student->identity->label, student->identity->group,
                                student->assessment, row.remarks, i};
        if (student->assessment && student->assessment->basis == BASIS_SOURCE)
            g_array_append_val(sources, source);
    }
    struct gradebook *gradebook = g_new(struct gradebook, 1);
    *gradebook = (struct gradebook){
        course, roster, title, rows, copies_find(sources), score_maximum(&course->rules)};
    return gradebook;
}

void gradebook_free(struct gradebook *gradebook)
{
    g_array_unref(gradebook->rows);
    g_array_unref(gradebook->copies);
    g_free(gradebook);
}

struct row *gradebook_row(const struct gradebook *gradebook, guint index)
{
    return &g_array_index(gradebook->rows, struct row, index);
}

static int by_number(const void *student, const void *row)
{
    guint first = ((const struct student *)student)->number;
    guint second = ((const struct row *)row)->student->number;
    return (first > second) - (first < second);
}

struct row *gradebook_row_of(const struct gradebook *gradebook, const struct student *student)
{
    return bsearch(student, gradebook->rows->data, gradebook->rows->len, sizeof(struct row),
                   by_number);
}

bool row_shows_evidence(const struct row *row)
{
    return row->student->assessment && !row->score.refusal;
}

char *row_mistakes(const struct row *row)
{
    g_autoptr(GPtrArray) named = g_ptr_array_new_with_free_func(g_free);
    for (enum part part = 0; part < PART_COUNT && row_shows_evidence(row); part++) {
        const struct evidence *evidence = row->student->assessment->parts[part].evidence;
        for (guint i = 0; i < evidence->findings->len; i++)
            text_add_once(named, "%s:%s", part_names[part], evidence_finding(evidence, i)->mistake);
    }
    return text_join(named, " ");
}

static void add_all(GPtrArray *all, const GPtrArray *texts)
{
    for (guint i = 0; i < texts->len; i++)
        g_ptr_array_add(all, g_strdup(texts->pdata[i]));
}

char *row_flags(const struct row *row)
{
    const struct student *student = row->student;
    const struct assessment *assessment = student->assessment;
    const char *label = student->identity->label;
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; assessment && i < assessment->ledger->entries->len && all->len < MAX_HOLDS;
         i++)
        if (((struct ledger_entry *)assessment->ledger->entries->pdata[i])->fate ==
            FATE_NOT_UNDERSTOOD)
            g_ptr_array_add(all, ledger_describe(assessment->ledger->entries->pdata[i]));
    if (row->score.refusal == REFUSAL_NOT_UNDERSTOOD)
        text_add_once(all, "--as-is '%s' grades what was understood", label);
    if (row->score.refusal == REFUSAL_ONLY_LOGS)
        text_add_once(all, "--accept logs lets logs earn marks");
    if (student->receipt.rival)
        text_add_once(all,
                      "%s and %s have different work; pass the later one again with --latest '%s'",
                      file_base_name(student->receipt.origin ? student->receipt.origin
                                                             : "an earlier download"),
                      file_base_name(student->receipt.rival), label);
    g_autofree char *late = row->score.penalty > 0 ? late_text(row->score.minutes_late) : NULL;
    if (late)
        text_add_once(all, "%g points are taken off for %s", row->score.penalty, late);
    if (student->marks.stale)
        text_add_once(all, "change them in " COURSE_MARKS ", or put yes under " MARKS_CONFIRM);
    if (assessment) {
        add_all(all, assessment->ledger->notes);
        add_all(all, assessment->flags);
    }
    add_all(all, row->remarks);
    return text_join(all, "; ");
}
