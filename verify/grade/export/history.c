#include "grade/export/history.h"

#include "base/file.h"
#include "base/text.h"
#include "grade/course/facts.h"

#include <math.h>

GPtrArray *history_entries(const struct student *student)
{
    GPtrArray *entries = g_ptr_array_new();
    for (guint i = 0; i < student->exports->len; i++)
        if (((struct export_fact *)student->exports->pdata[i])->why)
            g_ptr_array_add(entries, student->exports->pdata[i]);
    return entries;
}

char *history_file(const struct student *student, guint entry)
{
    return g_strdup_printf("history/%s.%u.txt", student->file_name, entry + 1);
}

/* Takes over value. */
static json_t *digest_of(json_t *taken)
{
    g_autoptr(json_t) value = taken;
    g_autofree char *digest = json_digest(value);
    return json_string(digest);
}

static json_t *credits_of(const struct assessment *assessment)
{
    json_t *credits = json_pack("[i]", assessment ? (int)assessment->refusal : -1);
    for (int line = 0; assessment && line < FIRST_QUESTION; line++)
        if (line % MAX_ITEMS < assessment->assignment->item_count)
            json_array_append_new(
                credits, json_real(evidence_item_credit(
                             assessment->parts[line / MAX_ITEMS].evidence, line % MAX_ITEMS, 0.5)));
    return credits;
}

static json_t *grounds_of(const struct rules *rules, const struct row *row)
{
    const struct assignment *assignment = rules->assignment;
    const struct score *score = &row->grade.score;
    json_t *points = json_pack("[f]", rules->rubric.unproven);
    json_t *marks = json_object();
    for (int line = 0; line < RUBRIC_LINES; line++)
        if (line >= FIRST_QUESTION || line % MAX_ITEMS < assignment->item_count)
            json_array_append_new(points, json_real(rules->rubric.points[line]));
    for (int mark = 0; mark < MARK_COMMENT; mark++)
        if (row->marks.cells[mark])
            json_object_set_new(marks, mark_name(assignment, mark),
                                json_text(row->marks.cells[mark]));
    return json_pack("{so so sb sb sb so si sb sf}", "evidence",
                     digest_of(credits_of(row->grade.assessment)), "marks", marks, "stale",
                     row->marks.stale, "disputed", row->marks.disputed, "rival",
                     row->latest.other != NULL, "rubric", digest_of(points), "questions",
                     rules->questions, "logs", rules->logs_count, "penalty",
                     score->state == SCORE_LATENESS_UNKNOWN ? -1 : score->penalty);
}

/* What is not known of the earlier score does not count as changed. */
static bool differs(const json_t *before, const json_t *now, const char *ground)
{
    const json_t *old = json_object_get(before, ground);
    return old && !json_equal(old, json_object_get(now, ground));
}

static void explain_marks(const struct assignment *assignment, GPtrArray *reasons,
                          const json_t *before, const json_t *now)
{
    for (int mark = 0; mark < MARK_COMMENT; mark++) {
        const char *old =
            mark_name(assignment, mark) ? json_get_text(before, mark_name(assignment, mark)) : "";
        const char *new =
            mark_name(assignment, mark) ? json_get_text(now, mark_name(assignment, mark)) : "";
        if (!g_str_equal(old, new))
            text_add_once(reasons, "%s was %s%s", mark_name(assignment, mark),
                          *new ? "set to " : "removed", new);
    }
}

static char *explain(const struct row *row, const struct export_fact *last, bool new_work,
                     const json_t *now)
{
    g_autoptr(json_t) before = last && last->grounds ? json_loads(last->grounds, 0, NULL) : NULL;
    g_autoptr(GPtrArray) reasons = g_ptr_array_new_with_free_func(g_free);
    if (new_work)
        text_add_once(reasons, "%s from %s", last && last->work ? "new work" : "work",
                      file_base_name(row->latest.upload->origin));
    else if (differs(before, now, "evidence") || (last && !before))
        text_add_once(reasons, "the same work was graded again");
    if (row->marks.disputed)
        text_add_once(reasons, "two edits of the marks disagree");
    else if (before || !last)
        explain_marks(row->grade.assignment, reasons, json_object_get(before, "marks"),
                      json_object_get(now, "marks"));
    if (differs(before, now, "disputed") && !row->marks.disputed)
        text_add_once(reasons, "the edits that disagreed were settled");
    if (differs(before, now, "stale") && !row->marks.stale)
        text_add_once(reasons, "the marks were settled for the new work");
    if (differs(before, now, "rival"))
        text_add_once(reasons, "%s",
                      row->latest.other ? "a download has other work"
                                        : "the work that counts was settled");
    if (differs(before, now, "penalty"))
        text_add_once(reasons, "the penalty for late work changed");
    if (differs(before, now, "rubric"))
        text_add_once(reasons, "the rubric changed");
    if (differs(before, now, "questions"))
        text_add_once(reasons, "other questions count");
    if (differs(before, now, "logs") && row->grade.assessment &&
        row->grade.assessment->basis == BASIS_LOGS)
        text_add_once(reasons, "--accept changed");
    return text_join(reasons, "; ");
}

void history_record(const struct gradebook *gradebook, const struct row *row, const char *feedback)
{
    const struct score *score = &row->grade.score;
    const GPtrArray *exports = row->student->exports;
    const struct export_fact *last = exports->len ? exports->pdata[exports->len - 1] : NULL;
    if (score->state == SCORE_PENDING)
        return;
    g_autofree char *total = score_points(score->total);
    g_autofree char *shown = isnan(score->total)
                                 ? score_status(score)
                                 : g_strdup_printf("%s of %g", total, score->maximum);
    char *work = row->latest.upload ? row->latest.upload->work : NULL;
    bool other_work = work && (!last || g_strcmp0(last->work, work) != 0);
    bool other_score = !last || !g_str_equal(last->score, shown);
    if (!other_work && !other_score && last->grounds &&
        facts_export_is(gradebook->course, last, feedback))
        return;
    /* New work is worth an entry even where it earns the same, if it is known to be new. */
    bool new_work = other_work && (other_score || !last->work || work_is_known(last->work));
    g_autoptr(json_t) grounds = grounds_of(&gradebook->rules, row);
    g_autofree char *text = json_dumps(grounds, JSON_COMPACT);
    g_autofree char *why = other_score || new_work ? explain(row, last, new_work, grounds) : NULL;
    const struct export_fact export = {.work = work, .score = shown, .why = why, .grounds = text};
    facts_add_export(gradebook->course, row->student, &export, feedback);
}
