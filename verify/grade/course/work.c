#include "grade/course/work.h"

#include <string.h>

bool upload_follows(const struct upload_fact *a, const struct upload_fact *b)
{
    return a->layout == b->layout && b->order && a->order > b->order;
}

bool work_is_known(const char *work)
{
    return !g_str_has_prefix(work, UNKNOWN_WORK);
}

static bool supersedes(const struct upload_fact *a, const struct upload_fact *b)
{
    if (upload_follows(a, b) || upload_follows(b, a))
        return upload_follows(a, b);
    if (work_is_known(a->work) != work_is_known(b->work))
        return work_is_known(a->work) && a->id > b->id;
    /* Of two copies of one upload, one may have been damaged on its way. */
    bool same_upload = a->order && a->order == b->order;
    return same_upload && b->damaged && !a->damaged;
}

/* The last step, up to that one, at which the instructor said which work counts; or 0. */
static int last_choice(const struct student *student, int step)
{
    int last = 0;
    for (guint i = 0; i < student->decisions->len; i++) {
        const struct decision_fact *decision = student->decisions->pdata[i];
        if (decision->kind == DECISION_LATEST && decision->step <= step)
            last = decision->step;
    }
    return last;
}

static bool was_chosen(const struct student *student, const struct upload_fact *upload, int choice)
{
    for (guint i = 0; i < student->decisions->len; i++) {
        const struct decision_fact *decision = student->decisions->pdata[i];
        if (decision->kind != DECISION_LATEST || decision->step != choice)
            continue;
        if (decision->value && g_ascii_strtoll(decision->value, NULL, 10) == upload->id)
            return true;
    }
    return false;
}

/*
 * Whether an upload can still count after the choice at that step. A choice rules out every other
 * upload that the course then had, and any later one that only repeats or precedes one of those.
 */
static bool is_candidate(const struct student *student, const struct upload_fact *upload,
                         int choice)
{
    if (upload->step <= choice)
        return was_chosen(student, upload, choice);
    bool repeats = false;
    bool newer = false;
    for (guint i = 0; i < student->uploads->len; i++) {
        const struct upload_fact *seen = student->uploads->pdata[i];
        if (seen->step > choice)
            continue;
        if (upload_follows(seen, upload))
            return false;
        bool same_place = seen->layout == upload->layout && seen->order == upload->order;
        bool same_work = g_str_equal(seen->work, upload->work);
        if (same_place && same_work)
            return false;
        repeats |= same_work;
        newer |= upload_follows(upload, seen);
    }
    return newer || !repeats;
}

/* An order that does not depend on when uploads were passed, for showing one of several. */
static bool is_shown_before(const struct upload_fact *a, const struct upload_fact *b)
{
    if (a->order != b->order)
        return a->order > b->order;
    return strcmp(a->work, b->work) > 0;
}

static bool is_superseded(const struct upload_fact *upload, const GPtrArray *candidates)
{
    for (guint i = 0; i < candidates->len; i++)
        if (supersedes(candidates->pdata[i], upload))
            return true;
    return false;
}

struct latest work_latest(const struct student *student, int step)
{
    int choice = last_choice(student, step);
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    for (guint i = 0; i < student->uploads->len; i++) {
        struct upload_fact *upload = student->uploads->pdata[i];
        if (upload->step <= step && is_candidate(student, upload, choice))
            g_ptr_array_add(candidates, upload);
    }
    struct latest latest = {0};
    for (guint i = 0; i < candidates->len; i++) {
        const struct upload_fact *upload = candidates->pdata[i];
        if (is_superseded(upload, candidates))
            continue;
        const struct upload_fact *before = latest.upload;
        if (!before || is_shown_before(upload, before))
            latest.upload = upload;
        if (before && !g_str_equal(before->work, upload->work))
            latest.other = latest.upload == upload ? before : upload;
    }
    return latest;
}

const char *work_at(const struct student *student, int step)
{
    const struct upload_fact *upload = work_latest(student, step).upload;
    return upload ? upload->work : NULL;
}

const struct measurement_fact *work_measurement(const struct student *student, const char *work)
{
    for (guint i = student->measurements->len; i-- > 0;) {
        const struct measurement_fact *measurement = student->measurements->pdata[i];
        if (!g_strcmp0(measurement->work, work))
            return measurement;
    }
    return NULL;
}

static bool is_earlier(const struct upload_fact *a, const struct upload_fact *b)
{
    if (upload_follows(a, b) || upload_follows(b, a))
        return upload_follows(b, a);
    return strcmp(a->time, b->time) < 0;
}

struct timing work_timing(const struct student *student, const char *work)
{
    struct timing timing = {0};
    const struct upload_fact *first = NULL;
    for (guint i = 0; i < student->uploads->len; i++) {
        const struct upload_fact *upload = student->uploads->pdata[i];
        if (g_strcmp0(upload->work, work) != 0)
            continue;
        timing.late |= upload->late;
        timing.on_time |= upload->layout == LAYOUT_CANVAS && !upload->late;
        if (upload->time && (!first || is_earlier(upload, first)))
            first = upload;
    }
    if (timing.on_time)
        timing.late = false;
    const struct decision_fact *shown =
        work ? student_decision(student, DECISION_TIME, work) : NULL;
    if (first)
        timing.time = first->time;
    else if (shown)
        timing.time = shown->value;
    return timing;
}

const struct upload_fact *work_last_in_system(const struct student *student)
{
    const struct upload_fact *last = NULL;
    for (guint i = 0; i < student->uploads->len; i++) {
        const struct upload_fact *upload = student->uploads->pdata[i];
        if (upload->layout == LAYOUT_NONE)
            continue;
        if (!last || !upload_follows(last, upload))
            last = upload;
    }
    return last;
}
