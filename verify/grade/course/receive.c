#include "grade/course/receive.h"

#include "base/file.h"
#include "base/text.h"
#include "grade/course/migrate.h"
#include "grade/course/roster.h"

#define MAX_STRAYS 1000

static bool is_loose(const struct student *student)
{
    const GPtrArray *keys = student->identity->keys;
    for (guint i = 0; i < keys->len; i++)
        if (g_str_has_prefix(keys->pdata[i], "file:"))
            return true;
    return false;
}

/*
 * A loose file has only its path to go by, so another path with the same name is another student.
 * But the instructor may name a file after a student of a download.
 */
static struct student *find_by_label(struct course *course, const struct batch *batch,
                                     const struct identity *identity)
{
    struct student *student = course_find(course, "id", identity->label);
    g_autofree char *key = identity_key(KEY_LABEL_ONLY, identity->label);
    guint index;
    if (student &&
        g_ptr_array_find_with_equal_func(student->identity->keys, key, g_str_equal, &index)) {
        g_ptr_array_remove_index(student->identity->keys, index);
        return student;
    }
    return student && batch->layout == LAYOUT_NONE && !is_loose(student) ? student : NULL;
}

/* Once Canvas shows the names, its uploads still have the numbers that they had. */
static struct student *find_anonymous(const struct course *course, const struct identity *identity)
{
    for (guint i = 0; i < identity->uploads->len; i++) {
        struct student *student = course_find(course, "upload", identity->uploads->pdata[i]);
        if (student && student->identity->anonymous)
            return student;
    }
    return NULL;
}

struct student *receive_student(struct course *course, const struct batch *batch,
                                const struct identity *identity, GHashTable *rows)
{
    struct student *student = NULL;
    for (guint i = 0; i < identity->keys->len && !student; i++)
        student = g_hash_table_lookup(course->by_key, identity->keys->pdata[i]);
    student = student ? student : find_anonymous(course, identity);
    student = student ? student : find_by_label(course, batch, identity);
    student = student ? student : roster_claim(rows, identity);
    if (!student)
        student = course_add(course, student_new(identity_new(identity->label)));
    else if ((!student->assessment && !is_loose(student) && batch->layout != LAYOUT_NONE) ||
             (student->identity->anonymous && identity->canvas_id))
        course_relabel(course, student, identity->label);
    if (batch->layout != LAYOUT_NONE || !student->identity->keys->len)
        course_identify(course, student, identity);
    return student;
}

static void add_names(GPtrArray *kept, const GPtrArray *names)
{
    for (guint i = 0; i < names->len && kept->len < MAX_STRAYS; i++) {
        g_autofree char *name = text_printable(names->pdata[i]);
        text_add_once(kept, "%s", name);
    }
}

void receive_strays(struct course *course, const struct batch *batch)
{
    for (guint m = 0; m < batch->download->members->len && course->unsettled->len; m++) {
        g_autofree char *name =
            text_printable(file_base_name(download_member(batch->download, m)->name));
        for (guint i = course->unsettled->len; i-- > 0;)
            if (g_str_equal(file_base_name(course->unsettled->pdata[i]), name))
                g_ptr_array_remove_index(course->unsettled, i);
    }
    add_names(course->strays, batch->strays);
    add_names(course->unsettled, batch->unsettled);
}

enum arrival receive_weigh(const struct student *student, const struct batch *batch,
                           const struct handin *handin, const struct change *change, bool chosen)
{
    const struct receipt *receipt = &student->receipt;
    bool ordered =
        receipt->order && handin->order && !g_strcmp0(receipt->system, layout_names[batch->layout]);
    if (!g_strcmp0(receipt->digest, change->digest))
        return ARRIVAL_SAME;
    /* A loose file is passed for this one student, and so is the instructor's choice too. */
    if (chosen || !student->assessment || batch->layout == LAYOUT_NONE)
        return ARRIVAL_LATER;
    if (ordered && handin->order != receipt->order)
        return handin->order > receipt->order ? ARRIVAL_LATER : ARRIVAL_EARLIER;
    /* A copy that was damaged on its way does not replace a whole one. */
    if (ordered && !student->assessment->refusal &&
        ledger_refusal(change->ledger, false) == REFUSAL_UNREADABLE)
        return ARRIVAL_EARLIER;
    g_autofree char *origin = g_utf8_make_valid(batch->download->path, -1);
    if (!receipt->digest || (!batch->download->is_zip && !g_strcmp0(receipt->origin, origin)))
        return ARRIVAL_LATER;
    if (text_in(receipt->earlier, change->digest))
        return ARRIVAL_EARLIER;
    bool unusable = student->assessment->refusal && !refusal_is_ours(student->assessment->refusal);
    return unusable && ordered ? ARRIVAL_LATER : ARRIVAL_UNKNOWN;
}

static void make_stale(struct marks *marks)
{
    for (int mark = 0; mark < MARK_COUNT; mark++)
        marks->stale |= (uint64_t)(marks->cells[mark] != NULL) << mark;
}

/* Work that is handed in again unchanged was in at the first time. */
static void record_time(struct receipt *receipt, const struct batch *batch,
                        const struct handin *handin, bool again)
{
    if (batch->layout == LAYOUT_NONE && !handin->time)
        return;
    receipt->late = handin->late && (!again || receipt->late);
    if (!again && receipt->time)
        text_replace(&receipt->earlier_time, g_steal_pointer(&receipt->time));
    if (handin->time && (!receipt->time || handin->order < receipt->order))
        text_replace(&receipt->time, g_strdup(handin->time));
}

void receive_record(struct student *student, const struct batch *batch, const struct handin *handin,
                    const char *digest, enum arrival arrival, bool chosen)
{
    struct receipt *receipt = &student->receipt;
    if (arrival == ARRIVAL_EARLIER)
        return;
    char *origin = g_utf8_make_valid(batch->download->path, -1);
    if (arrival == ARRIVAL_UNKNOWN) {
        text_replace(&receipt->rival, origin);
        text_replace(&receipt->rival_digest, g_strdup(digest));
        return;
    }
    if (arrival == ARRIVAL_LATER) {
        /* Marks that come with a first hand-in are for it. */
        if (receipt->digest || (!student->assessment && json_array_size(student->history)))
            make_stale(&student->marks);
        if (receipt->digest)
            text_add_once(receipt->earlier, "%s", receipt->digest);
        text_replace(&receipt->digest, g_strdup(digest));
        receipt->as_is = false;
    }
    if (receipt->rival && (chosen || arrival == ARRIVAL_LATER)) {
        if (g_strcmp0(receipt->rival_digest, digest) != 0)
            text_add_once(receipt->earlier, "%s", receipt->rival_digest);
        g_clear_pointer(&receipt->rival, g_free);
        g_clear_pointer(&receipt->rival_digest, g_free);
    }
    text_replace(&receipt->origin, origin);
    /* A loose file, or the same work from an older download, says nothing about when it was handed
     * in. */
    bool same_system = !g_strcmp0(receipt->system, layout_names[batch->layout]);
    record_time(receipt, batch, handin, arrival == ARRIVAL_SAME && same_system);
    if (batch->layout == LAYOUT_NONE ||
        (arrival == ARRIVAL_SAME && same_system && handin->order < receipt->order))
        return;
    text_replace(&receipt->system, g_strdup(layout_names[batch->layout]));
    text_replace(&receipt->attachment, g_strdup(handin->attachment));
    text_replace(&receipt->attachment_name, g_strdup(handin->attachment_name));
    receipt->order = handin->order;
}

static char *outline(const struct assessment *assessment)
{
    GString *out = g_string_new(assessment->diff);
    for (enum part part = 0; part < PART_COUNT && assessment->basis == BASIS_LOGS; part++)
        for (int item = 0; item < item_count; item++)
            g_string_append_printf(out, "%.3f ",
                                   evidence_item_credit(assessment->parts[part].evidence, item, 0));
    return g_string_free(out, false);
}

void receive_compare(struct student *student, const struct assessment *assessment)
{
    /* The first release kept nothing to compare with. */
    if (student->assessment->parts[PART_A].evidence->carried)
        return;
    g_autofree char *before = outline(student->assessment);
    g_autofree char *now = outline(assessment);
    if (!g_str_equal(before, now))
        make_stale(&student->marks);
}
