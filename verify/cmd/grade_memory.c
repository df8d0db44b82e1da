#include "cmd/grade_memory.h"

#include "base/file.h"
#include "base/text.h"
#include "grade/course/facts.h"
#include "grade/variant/keep.h"
#include "vortex/job/command.h"

/* A path has moved with the course if something is at its new place. */
static char *present_path(const struct course *course, const char *name, const char *path)
{
    const struct setting_fact *setting = g_hash_table_lookup(course->settings, name);
    g_autofree char *moved = course_moved_path(course, setting->step, path);
    return g_strdup(file_exists_in(moved, NULL) ? moved : path);
}

static bool has_moved(const struct course *course)
{
    const struct step_fact *last = course_step(course, (int)course->steps->len);
    return !g_str_equal(last->folder, course->folder);
}

/* Scores must not depend on the folder in which the command is run. */
static bool read_own_file(struct options *options, const struct course *course, GError **err)
{
    const char *name = option_kinds[OPT_COURSE].name;
    const char *stored = course_setting(course, name);
    if (!stored || option_layer(options, OPT_COURSE) == LAYER_COMMAND)
        return true;
    g_autofree char *path = present_path(course, name, stored);
    if (!file_exists_in(path, NULL)) {
        if (!options->course_file && has_moved(course))
            return FAIL(
                err,
                "the course's settings were in %s, which is not there; name their file with "
                "--course",
                stored);
        return true;
    }
    g_autofree char *real = file_real_path(path);
    g_autofree char *here = options->course_file ? file_real_path(options->course_file) : NULL;
    if (!g_strcmp0(real, here))
        return true;
    if (here)
        progress("This course's settings are in %s. To take those in " COURSE_FILE
                 " here, name it with --course.",
                 path);
    return course_file_read(options, path, err);
}

static bool recall(struct options *options, const struct course *course, enum option option,
                   GError **err)
{
    const struct option_kind *kind = &option_kinds[option];
    const char *stored = course_setting(course, kind->name);
    if (!stored || !(kind->traits & (TRAIT_REMEMBERED | TRAIT_REMEMBERED_IF_IT_WORKS)))
        return true;
    g_auto(GStrv) values = g_strsplit(stored, "\n", kind->traits & TRAIT_LIST ? -1 : 1);
    for (char **value = values; *value; value++) {
        if (kind->traits & TRAIT_PATH)
            text_replace(value, present_path(course, kind->name, *value));
        if (!options_add(options, LAYER_REMEMBERED, option, *value, err))
            return false;
    }
    return true;
}

bool options_recall(struct options *options, struct course *course, GError **err)
{
    if (!read_own_file(options, course, err))
        return false;
    for (enum option option = 0; option < OPTION_COUNT; option++)
        if (!recall(options, course, option, err))
            return false;
    g_autofree char *copy = variant_copy(course->folder);
    if (!course_setting(course, option_kinds[OPT_VARIANT].name))
        return true;
    return options_add(options, LAYER_REMEMBERED, OPT_VARIANT, copy, err);
}

void options_remember_as(const struct options *options, struct course *course, enum option option,
                         const char *value)
{
    facts_add_setting(course, option_kinds[option].name,
                      options->values[LAYER_FILE][option] ? NULL : value);
}

void options_remember(const struct options *options, struct course *course, enum option_trait trait)
{
    facts_add_setting(course, option_kinds[OPT_COURSE].name, options->course_file);
    for (enum option option = 0; option < OPTION_COUNT; option++) {
        if (!(option_kinds[option].traits & trait))
            continue;
        GStrv values = (GStrv)option_list(options, option);
        g_autofree char *text = values ? g_strjoinv("\n", values) : NULL;
        options_remember_as(options, course, option, text);
    }
}
