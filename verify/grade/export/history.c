#include "grade/export/history.h"

#include "base/file.h"
#include "base/record.h"
#include "base/text.h"
#include "grade/course/facts.h"

#include <math.h>

#define NO_WORK (-1) /* in the place of a refusal */
#define PENALTY_UNKNOWN (-1)

/* The unproven share in the evidence's digest, which a change of the rubric must not alter. */
#define FIXED_UNPROVEN 0.5

/* All that a score rested on. */
typedef struct grounds {
    const struct assignment *assignment; /* for the names of the marks; it is not stored */
    char *evidence;                      /* a digest; so is rubric */
    char *marks[MARK_COMMENT];           /* NULL where there is none */
    bool stale;
    bool disputed;
    bool order_unknown;
    char *rubric;
    unsigned questions;
    bool logs_count;
    double penalty;
} grounds_t;

static void read_marks(void *record, const json_t *object)
{
    struct grounds *grounds = record;
    const json_t *marks = json_object_get(object, "marks");
    for (int mark = 0; mark < MARK_COMMENT; mark++) {
        const char *name = mark_name(grounds->assignment, mark);
        if (name)
            grounds->marks[mark] = g_strdup(json_string_value(json_object_get(marks, name)));
    }
}

/* They are stored in the order of the rubric. */
static void write_marks(const void *record, json_t *object)
{
    const struct grounds *grounds = record;
    json_t *marks = json_object();
    for (int mark = 0; mark < MARK_COMMENT; mark++)
        if (grounds->marks[mark])
            json_object_set_new(marks, mark_name(grounds->assignment, mark),
                                json_text(grounds->marks[mark]));
    json_object_set_new(object, "marks", marks);
}

static const struct field grounds_fields[] = {
    {"evidence", FIELD_TEXT, MEMBER(struct grounds, evidence)},
    {"marks", FIELD_CUSTOM, .read = read_marks, .write = write_marks},
    {"stale", FIELD_FLAG, MEMBER(struct grounds, stale)},
    {"disputed", FIELD_FLAG, MEMBER(struct grounds, disputed)},
    {"rival", FIELD_FLAG, MEMBER(struct grounds, order_unknown)},
    {"rubric", FIELD_TEXT, MEMBER(struct grounds, rubric)},
    {"questions", FIELD_INTEGER, MEMBER(struct grounds, questions)},
    {"logs", FIELD_FLAG, MEMBER(struct grounds, logs_count)},
    {"penalty", FIELD_NUMBER, MEMBER(struct grounds, penalty)},
};
static const struct schema grounds_schema = {FIELDS(struct grounds, grounds_fields)};

static void grounds_free(struct grounds *grounds)
{
    for (int mark = 0; mark < MARK_COMMENT; mark++)
        g_free(grounds->marks[mark]);
    record_free(&grounds_schema, grounds);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(grounds_t, grounds_free)

static char *grounds_to_text(const struct grounds *grounds)
{
    g_autoptr(json_t) object = record_write(&grounds_schema, grounds);
    return json_dumps(object, JSON_COMPACT);
}

/*
 * NULL if an export's grounds are not known. What an earlier release did not store does not count
 * as changed, and so is taken from now.
 */
static struct grounds *grounds_of_export(const struct export_fact *export,
                                         const struct grounds *now)
{
    if (!export || !export->grounds)
        return NULL;
    g_autoptr(json_t) stored = json_loads(export->grounds, 0, NULL);
    if (!stored)
        return NULL;
    g_autoptr(json_t) object = record_write(&grounds_schema, now);
    json_object_update(object, stored);
    struct grounds *grounds = g_new0(struct grounds, 1);
    grounds->assignment = now->assignment;
    record_read(&grounds_schema, grounds, object);
    return grounds;
}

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

/* assessment may be NULL. */
static char *evidence_digest(const struct assessment *assessment)
{
    g_autoptr(json_t) values = json_pack("[i]", assessment ? (int)assessment->refusal : NO_WORK);
    for (enum part part = 0; assessment && part < PART_COUNT; part++) {
        for (int item = 0; item < assessment->assignment->item_count; item++) {
            double credit =
                evidence_item_credit(assessment->parts[part].evidence, item, FIXED_UNPROVEN);
            json_array_append_new(values, json_real(credit));
        }
    }
    return json_digest(values);
}

static char *rubric_digest(const struct rules *rules)
{
    g_autoptr(json_t) values = json_pack("[f]", rules->rubric.unproven);
    for (int line = 0; line < RUBRIC_LINES; line++)
        if (line >= FIRST_QUESTION || line % MAX_ITEMS < rules->assignment->item_count)
            json_array_append_new(values, json_real(rules->rubric.points[line]));
    return json_digest(values);
}

static struct grounds *grounds_of_row(const struct rules *rules, const struct row *row)
{
    const struct score *score = &row->grade.score;
    struct grounds *grounds = g_new(struct grounds, 1);
    *grounds = (struct grounds){
        .assignment = rules->assignment,
        .evidence = evidence_digest(row->grade.assessment),
        .stale = row->marks.stale,
        .disputed = row->marks.disputed,
        .order_unknown = row->latest.other != NULL,
        .rubric = rubric_digest(rules),
        .questions = rules->questions,
        .logs_count = rules->logs_count,
        .penalty = score->state == SCORE_LATENESS_UNKNOWN ? PENALTY_UNKNOWN : score->penalty,
    };
    for (int mark = 0; mark < MARK_COMMENT; mark++)
        grounds->marks[mark] = g_strdup(row->marks.cells[mark]);
    return grounds;
}

/* before is NULL for a student's first score. */
static void explain_marks(GPtrArray *reasons, const struct grounds *before,
                          const struct grounds *now)
{
    for (int mark = 0; mark < MARK_COMMENT; mark++) {
        const char *old = before ? text_or_empty(before->marks[mark]) : "";
        const char *new = text_or_empty(now->marks[mark]);
        if (g_str_equal(old, new))
            continue;
        if (*new)
            text_add_once(reasons, "%s was set to %s", mark_name(now->assignment, mark), new);
        else
            text_add_once(reasons, "%s was removed", mark_name(now->assignment, mark));
    }
}

static void explain_other_changes(GPtrArray *reasons, const struct row *row,
                                  const struct grounds *before, const struct grounds *now)
{
    if (before->disputed && !now->disputed)
        text_add_once(reasons, "the edits that disagreed were settled");
    if (before->stale && !now->stale)
        text_add_once(reasons, "the marks were settled for the new work");
    if (!before->order_unknown && now->order_unknown)
        text_add_once(reasons, "a download has other work");
    if (before->order_unknown && !now->order_unknown)
        text_add_once(reasons, "the work that counts was settled");
    if (before->penalty != now->penalty)
        text_add_once(reasons, "the penalty for late work changed");
    if (g_strcmp0(before->rubric, now->rubric) != 0)
        text_add_once(reasons, "the rubric changed");
    if (before->questions != now->questions)
        text_add_once(reasons, "other questions count");
    bool from_logs = row->grade.assessment && row->grade.assessment->basis == BASIS_LOGS;
    if (from_logs && before->logs_count != now->logs_count)
        text_add_once(reasons, "--accept changed");
}

/* last may be NULL. */
static char *explain(const struct row *row, const struct export_fact *last, bool new_work,
                     const struct grounds *now)
{
    g_autoptr(grounds_t) before = grounds_of_export(last, now);
    bool last_grounds_unknown = last && !before;
    bool other_evidence = before && g_strcmp0(before->evidence, now->evidence) != 0;
    g_autoptr(GPtrArray) reasons = g_ptr_array_new_with_free_func(g_free);
    if (new_work)
        text_add_once(reasons, "%s from %s", last && last->work ? "new work" : "work",
                      file_base_name(row->latest.upload->origin));
    else if (other_evidence || last_grounds_unknown)
        text_add_once(reasons, "the same work was graded again");
    if (now->disputed)
        text_add_once(reasons, "two edits of the marks disagree");
    else if (!last_grounds_unknown)
        explain_marks(reasons, before, now);
    if (before)
        explain_other_changes(reasons, row, before, now);
    return text_join(reasons, "; ");
}

/* Such as "82 of 86", or the status where there is no total. */
static char *score_text(const struct score *score)
{
    if (isnan(score->total))
        return score_status(score);
    g_autofree char *total = score_points(score->total);
    return g_strdup_printf("%s of %g", total, score->maximum);
}

void history_record(const struct gradebook *gradebook, const struct row *row, const char *feedback)
{
    const struct score *score = &row->grade.score;
    const GPtrArray *exports = row->student->exports;
    const struct export_fact *last = exports->len ? exports->pdata[exports->len - 1] : NULL;
    if (score->state == SCORE_PENDING)
        return;
    g_autofree char *shown = score_text(score);
    char *work = row->latest.upload ? row->latest.upload->work : NULL;
    bool other_work = work && (!last || g_strcmp0(last->work, work) != 0);
    bool other_score = !last || !g_str_equal(last->score, shown);
    if (!other_work && !other_score && last->grounds &&
        facts_export_is(gradebook->course, last, feedback))
        return;
    /* New work is worth an entry even where it earns the same, if it is known to be new. */
    bool new_work = other_work && (other_score || !last->work || work_is_known(last->work));
    g_autoptr(grounds_t) grounds = grounds_of_row(&gradebook->rules, row);
    g_autofree char *text = grounds_to_text(grounds);
    g_autofree char *why = NULL;
    if (other_score || new_work)
        why = explain(row, last, new_work, grounds);
    const struct export_fact export = {.work = work, .score = shown, .why = why, .grounds = text};
    facts_add_export(gradebook->course, row->student, &export, feedback);
}
