#include "grade/course/history.h"

#include "base/file.h"
#include "base/text.h"
#include "vortex/run/resume.h"

#include <math.h>

const char *history_score(const struct student *student, size_t entry)
{
    return json_get_text(json_array_get(student->history, entry), "score");
}

char *history_feedback(const struct student *student, size_t entry)
{
    return g_strdup_printf("history/%s.%zu.txt", student->file_name, entry + 1);
}

static json_t *digest_of(json_t *taken)
{
    g_autoptr(json_t) value = taken;
    g_autofree char *digest = identity_digest(value);
    return json_string(digest);
}

static json_t *evidence_of(const struct assessment *assessment)
{
    json_t *credits = json_pack("[i]", assessment ? (int)assessment->refusal : -1);
    for (int line = 0; assessment && line < FIRST_QUESTION; line++)
        if (line % MAX_ITEMS < item_count)
            json_array_append_new(
                credits, json_real(evidence_item_credit(
                             assessment->parts[line / MAX_ITEMS].evidence, line % MAX_ITEMS, 0.5)));
    return credits;
}

static json_t *causes_of(const struct course *course, const struct student *student,
                         const struct score *score)
{
    const struct rules *rules = &course->rules;
    json_t *points = json_pack("[f]", rules->rubric.unproven);
    json_t *marks = json_object();
    for (int line = 0; line < RUBRIC_LINES; line++)
        if (line >= FIRST_QUESTION || line % MAX_ITEMS < item_count)
            json_array_append_new(points, json_real(rules->rubric.points[line]));
    for (int mark = 0; mark < MARK_COMMENT; mark++)
        if (student->marks.cells[mark])
            json_object_set_new(marks, mark_name(mark), json_text(student->marks.cells[mark]));
    return json_pack("{so so so sb sb so si sb sf}", "work", json_text(student->receipt.digest),
                     "evidence", digest_of(evidence_of(student->assessment)), "marks", marks,
                     "stale", student->marks.stale != 0, "rival", student->receipt.rival != NULL,
                     "rubric", digest_of(points), "questions", rules->questions, "logs",
                     rules->logs_count, "penalty",
                     score->state == SCORE_LATENESS_UNKNOWN ? -1 : score->penalty);
}

static bool differs(const json_t *before, const json_t *now, const char *cause)
{
    return !json_equal(json_object_get(before, cause), json_object_get(now, cause));
}

static void add_marks(GPtrArray *reasons, const json_t *before, const json_t *now)
{
    for (int mark = 0; mark < MARK_COMMENT; mark++) {
        const char *old = mark_name(mark) ? json_get_text(before, mark_name(mark)) : "";
        const char *new = mark_name(mark) ? json_get_text(now, mark_name(mark)) : "";
        if (!g_str_equal(old, new))
            text_add_once(reasons, "%s was %s%s", mark_name(mark), *new ? "set to " : "removed",
                          new);
    }
}

static char *explain(const struct student *student, const json_t *before, const json_t *now)
{
    g_autoptr(GPtrArray) reasons = g_ptr_array_new_with_free_func(g_free);
    const struct receipt *receipt = &student->receipt;
    bool new_work = receipt->origin && differs(before, now, "work");
    if (new_work)
        text_add_once(reasons, "%s from %s", before ? "new work" : "work",
                      file_base_name(receipt->origin));
    else if (student->assessment && differs(before, now, "evidence"))
        text_add_once(reasons, "%s",
                      before ? "the same work was graded again" : "graded by an earlier release");
    add_marks(reasons, json_object_get(before, "marks"), json_object_get(now, "marks"));
    if (before && differs(before, now, "stale") && !student->marks.stale)
        text_add_once(reasons, "the marks were settled for the new work");
    if (before && differs(before, now, "rival"))
        text_add_once(reasons, "%s",
                      receipt->rival ? "a download has other work"
                                     : "the instructor chose the work that counts");
    if (json_number_value(json_object_get(before, "penalty")) !=
            json_number_value(json_object_get(now, "penalty")) &&
        before)
        text_add_once(reasons, "the penalty for late work changed");
    if (before && differs(before, now, "rubric"))
        text_add_once(reasons, "the rubric changed");
    if (before && differs(before, now, "questions"))
        text_add_once(reasons, "more questions count");
    if (before && differs(before, now, "logs") && student->assessment &&
        student->assessment->basis == BASIS_LOGS)
        text_add_once(reasons, "--accept changed");
    return text_join(reasons, "; ");
}

bool history_update(const struct course *course, struct student *student, const struct score *score)
{
    size_t count = json_array_size(student->history);
    json_t *last = json_array_get(student->history, count - 1);
    if (score->state == SCORE_PENDING || !student_has_record(student))
        return false;
    g_autofree char *total = score_points(score->total);
    g_autofree char *shown = isnan(score->total)
                                 ? score_status(score)
                                 : g_strdup_printf("%s of %g", total, score->maximum);
    json_t *causes = causes_of(course, student, score);
    /* New work is worth an entry even where it earns the same. */
    if (last && g_str_equal(history_score(student, count - 1), shown) &&
        (!differs(json_object_get(last, "causes"), causes, "work") ||
         json_is_null(json_object_get(json_object_get(last, "causes"), "work")))) {
        json_object_set_new(last, "causes", causes);
        return false;
    }
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *time = g_date_time_format(now, "%FT%TZ");
    g_autofree char *why = explain(student, json_object_get(last, "causes"), causes);
    json_array_append_new(student->history, json_pack("{ss ss so so}", "time", time, "score", shown,
                                                      "why", json_text(why), "causes", causes));
    return true;
}
