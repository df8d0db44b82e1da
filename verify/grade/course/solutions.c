#include "grade/course/solutions.h"

#include "base/file.h"
#include "base/text.h"
#include "grade/course/facts.h"
#include "grade/course/open.h"
#include "grade/course/work.h"
#include "grade/download/deliver.h"
#include "grade/evidence/assess.h"
#include "vortex/job/command.h"

struct solution_reader {
    struct course *course;
    struct base *base;
    const char *name; /* of the path */
    bool stored;
    guint count;
};

static void add_solution(struct solution_reader *reader, const char *whose,
                         const struct assessment *assessment)
{
    g_autofree char *label = whose ? g_strdup_printf("%s of %s", whose, reader->name)
                                   : g_strdup_printf("the solution %s", reader->name);
    g_autofree char *printable = text_printable(label);
    facts_add_solution(reader->course, printable, assessment, reader->stored);
    reader->count++;
}

static bool add_course(struct solution_reader *reader, const char *folder, GError **err)
{
    struct course *earlier = course_read(reader->course->assignment, folder, err);
    if (!earlier)
        return false;
    for (guint i = 0; i < earlier->students->len; i++) {
        const struct student *student = earlier->students->pdata[i];
        const struct measurement_fact *measurement =
            work_measurement(student, work_at(student, STEP_NOW));
        if (measurement && measurement->assessment->basis == BASIS_SOURCE)
            add_solution(reader, student->identity->label, measurement->assessment);
    }
    course_close(earlier);
    return true;
}

static bool on_handin(const struct batch *batch, const struct handin *handin, const GError *fault,
                      void *data, GError **err)
{
    struct solution_reader *reader = data;
    if (fault)
        return FAIL(err, "%s", fault->message);
    g_autoptr(change_t) change =
        change_read(reader->course->assignment, handin, reader->base, PART_COUNT, err);
    if (!change)
        return false;
    const struct assess_policy policy = {.parts = PART_COUNT};
    g_autoptr(assessment_t) assessment = assess_change(change, reader->base, policy, err);
    if (!assessment)
        return false;
    bool has_source = assessment->basis == BASIS_SOURCE;
    if (batch->handins->len == 1) {
        if (!has_source || assessment->refusal)
            return FAIL(err, "%s", refusal_reasons[assessment->refusal]);
        add_solution(reader, NULL, assessment);
        return true;
    }
    const struct identity *author = handin->people->pdata[0];
    if (has_source)
        add_solution(reader, author->label, assessment);
    else
        progress("%s of %s has no source to compare with", author->label, reader->name);
    return true;
}

static bool add_handins(struct solution_reader *reader, const char *path, GError **err)
{
    if (!reader->base)
        return FAIL(err, "a solution can be read only in a course that has a checkout");
    g_autofree char *scratch = g_build_filename(reader->course->folder, "work/uploads", NULL);
    g_autoptr(GHashTable) users = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(batch_t) batch =
        batch_open(path, (struct batch_request){.users = users, .scratch = scratch}, err);
    if (!batch)
        return false;
    return batch_deliver(batch, scratch, on_handin, reader, err);
}

static bool add_path(struct solution_reader *reader, const char *path, GError **err)
{
    g_autofree char *real = file_real_path(path);
    g_autofree char *own = file_real_path(reader->course->folder);
    if (g_str_equal(real, own))
        return FAIL(err, "that is this course");
    bool read;
    if (folder_has_course(path))
        read = add_course(reader, path, err);
    else
        read = add_handins(reader, path, err);
    if (!read)
        return false;
    if (!reader->count)
        return FAIL(err, "it holds no source");
    return true;
}

bool solutions_add(struct course *course, struct base *base, const char *path, bool stored,
                   GError **err)
{
    g_autofree char *real = file_real_path(path);
    struct solution_reader reader = {
        .course = course, .base = base, .name = file_base_name(real), .stored = stored};
    bool added = add_path(&reader, path, err);
    g_prefix_error(err, "--compare %s: ", path);
    return added;
}
