#include "grade/course/known.h"

#include "base/file.h"
#include "base/text.h"
#include "grade/course/open.h"
#include "grade/download/deliver.h"
#include "grade/evidence/assess.h"
#include "vortex/run/command.h"

struct gathering {
    struct course *course;
    struct base *base;
    const char *name; /* of the path */
    guint count;
};

/* The key names the code too, so that two terms' folders may have one name. */
static void keep(struct gathering *gathering, const char *whose,
                 const struct assessment *assessment)
{
    g_autoptr(json_t) whole = assessment_to_json(assessment);
    g_autofree char *label = whose ? g_strdup_printf("%s of %s", whose, gathering->name)
                                   : g_strdup_printf("the solution %s", gathering->name);
    g_autofree char *digest = text_digest(assessment->diff ? assessment->diff : "");
    g_autofree char *key = g_strconcat(digest, label, NULL);
    g_autofree char *valid = g_utf8_make_valid(key, -1);
    json_object_set_new(gathering->course->known, valid,
                        json_pack("{so sO ss? ss?}", "label", json_text(label), "prints",
                                  json_object_get(whole, "prints"), "a",
                                  assessment->parts[PART_A].likeness, "b",
                                  assessment->parts[PART_B].likeness));
    gathering->count++;
}

static bool add_course(struct gathering *gathering, const char *folder, GError **err)
{
    g_autoptr(course_t) earlier = course_open_students(folder, err);
    for (guint i = 0; earlier && i < earlier->students->len; i++) {
        const struct student *student = earlier->students->pdata[i];
        if (student->assessment && student->assessment->basis == BASIS_SOURCE)
            keep(gathering, student->identity->label, student->assessment);
    }
    return earlier != NULL;
}

static bool on_handin(const struct batch *batch, const struct handin *handin, const GError *fault,
                      void *data, GError **err)
{
    struct gathering *gathering = data;
    if (fault)
        return FAIL(err, "%s", fault->message);
    g_autoptr(change_t) change = change_read(handin, gathering->base, PART_COUNT, err);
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

bool known_add(struct course *course, struct base *base, const char *path, GError **err)
{
    g_autofree char *real = file_real_path(path);
    g_autofree char *own = file_real_path(course->folder);
    struct gathering gathering = {course, base, file_base_name(real), 0};
    bool is_course = file_exists_in(path, "class") && file_exists_in(path, "grades.csv");
    bool added =
        (!g_str_equal(real, own) || FAIL(err, "that is this course")) &&
        (is_course ? add_course(&gathering, path, err) : add_handins(&gathering, path, err)) &&
        (gathering.count || FAIL(err, "it holds no source"));
    g_prefix_error(err, "--compare %s: ", path);
    return added;
}

struct assessment *known_assessment(const json_t *solution)
{
    struct assessment *assessment = assessment_new(0);
    assessment_read_prints(assessment, solution);
    for (enum part part = 0; part < PART_COUNT; part++)
        assessment->parts[part].likeness =
            g_strdup(json_string_value(json_object_get(solution, part_names[part])));
    return assessment;
}
