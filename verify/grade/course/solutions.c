#include "grade/course/solutions.h"

#include "base/file.h"
#include "base/text.h"
#include "grade/course/facts.h"
#include "grade/course/open.h"
#include "grade/course/work.h"
#include "grade/download/deliver.h"
#include "grade/evidence/assess.h"
#include "vortex/job/command.h"

struct gathering {
    struct course *course;
    struct base *base;
    const char *name; /* of the path */
    bool stored;
    guint count;
};

static void keep(struct gathering *gathering, const char *whose,
                 const struct assessment *assessment)
{
    g_autofree char *label = whose ? g_strdup_printf("%s of %s", whose, gathering->name)
                                   : g_strdup_printf("the solution %s", gathering->name);
    g_autofree char *printable = text_printable(label);
    facts_add_solution(gathering->course, printable, assessment, gathering->stored);
    gathering->count++;
}

static bool add_course(struct gathering *gathering, const char *folder, GError **err)
{
    struct course *earlier = course_read(gathering->course->assignment, folder, err);
    if (!earlier)
        return false;
    for (guint i = 0; i < earlier->students->len; i++) {
        const struct student *student = earlier->students->pdata[i];
        const struct measurement_fact *measurement =
            work_measurement(student, work_at(student, STEP_NOW));
        if (measurement && measurement->assessment->basis == BASIS_SOURCE)
            keep(gathering, student->identity->label, measurement->assessment);
    }
    course_close(earlier);
    return true;
}

static bool on_handin(const struct batch *batch, const struct handin *handin, const GError *fault,
                      void *data, GError **err)
{
    struct gathering *gathering = data;
    if (fault)
        return FAIL(err, "%s", fault->message);
    g_autoptr(change_t) change =
        change_read(gathering->course->assignment, handin, gathering->base, PART_COUNT, err);
    g_autoptr(assessment_t) assessment =
        change ? assess_change(change, gathering->base, (struct assess_policy){.parts = PART_COUNT},
                               err)
               : NULL;
    const char *whose =
        batch->handins->len > 1 ? ((struct identity *)handin->people->pdata[0])->label : NULL;
    if (assessment && assessment->basis == BASIS_SOURCE && (whose || !assessment->refusal))
        keep(gathering, whose, assessment);
    else if (assessment && whose)
        progress("%s of %s has no source to compare with", whose, gathering->name);
    else if (assessment)
        return FAIL(err, "%s", refusal_reasons[assessment->refusal]);
    return assessment != NULL;
}

static bool add_handins(struct gathering *gathering, const char *path, GError **err)
{
    if (!gathering->base)
        return FAIL(err, "a solution can be read only in a course that has a checkout");
    g_autofree char *scratch = g_build_filename(gathering->course->folder, "work/uploads", NULL);
    g_autoptr(GHashTable) users = g_hash_table_new(g_str_hash, g_str_equal);
    struct batch *batch =
        batch_open(path, (struct batch_request){.users = users, .scratch = scratch}, err);
    bool read = batch && batch_deliver(batch, scratch, on_handin, gathering, err);
    g_clear_pointer(&batch, batch_free);
    return read;
}

static bool gather(struct gathering *gathering, const char *path, GError **err)
{
    g_autofree char *real = file_real_path(path);
    g_autofree char *own = file_real_path(gathering->course->folder);
    if (g_str_equal(real, own))
        return FAIL(err, "that is this course");
    bool read = folder_has_course(path) ? add_course(gathering, path, err)
                                        : add_handins(gathering, path, err);
    if (!read)
        return false;
    if (!gathering->count)
        return FAIL(err, "it holds no source");
    return true;
}

bool solutions_add(struct course *course, struct base *base, const char *path, bool stored,
                   GError **err)
{
    g_autofree char *real = file_real_path(path);
    struct gathering gathering = {
        .course = course, .base = base, .name = file_base_name(real), .stored = stored};
    bool added = gather(&gathering, path, err);
    g_prefix_error(err, "--compare %s: ", path);
    return added;
}
