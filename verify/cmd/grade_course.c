#include "base/csv.h"
#include "base/file.h"
#include "base/text.h"
#include "base/tidy.h"
#include "cmd/cmd.h"
#include "cmd/grade.h"
#include "cmd/grade_memory.h"
#include "grade/class/grader.h"
#include "grade/course/convert.h"
#include "grade/course/facts.h"
#include "grade/course/open.h"
#include "grade/course/rubric_file.h"
#include "grade/export/output.h"
#include "grade/roster/systems.h"
#include "grade/variant/criteria_check.h"
#include "grade/variant/keep.h"

#include <stdio.h>

/* One run. The request points into the other members. */
typedef struct run_state {
    struct options *options;
    struct assignment *assignment;
    struct grader_request request;
    struct pattern *pattern;
    GPtrArray *secrets;
    char *fresh_rubric;
} run_state_t;

static void run_state_clear(struct run_state *run)
{
    g_clear_pointer(&run->request.assessor, assessor_free);
    g_clear_pointer(&run->request.settings.roster, roster_free);
    g_clear_pointer(&run->request.course, course_close);
    g_clear_pointer(&run->pattern, pattern_free);
    g_clear_pointer(&run->secrets, g_ptr_array_unref);
    g_clear_pointer(&run->assignment, assignment_free);
    g_free(run->fresh_rubric);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(run_state_t, run_state_clear)

static bool load_course(struct run_state *run, GError **err)
{
    struct options *options = run->options;
    struct course *course =
        course_open(option_text(options, OPT_OUT), &run->request.converted, err);
    run->request.course = course;
    if (!course)
        return false;
    if (!options_recall(options, course, err))
        return false;
    grade_close_folder(options);
    run->assignment = variant_load(option_text(options, OPT_VARIANT), err);
    course->assignment = run->assignment;
    if (!run->assignment)
        return false;
    if (!facts_load_students(course, err))
        return false;
    /* A trial of the set-up does not bind the course to its parts. */
    if (!course_has_work(course))
        options_forget(options, LAYER_REMEMBERED, OPT_PART);
    return true;
}

static bool check_usage(const struct run_state *run, GError **err)
{
    const struct options *options = run->options;
    if (option_text(options, OPT_METADATA))
        return FAIL(err, "--metadata goes with --gradescope");
    bool enough;
    if (*run->request.operands)
        enough = option_text(options, OPT_REFERENCE) != NULL;
    else
        enough = course_has_work(run->request.course);
    if (!enough && !option_text(options, OPT_CHECKOUT))
        return FAIL(err,
                    "grade needs submissions, and --reference or --checkout; see 'vxstall grade "
                    "--help'");
    return true;
}

/* Canvas calls an assignment by its title, or by that and its number. */
static bool is_title_of(const char *name, const char *title)
{
    if (!text_skip(&name, title))
        return false;
    return text_matches("^( \\(\\d+\\))?$", name);
}

static bool is_same_title(const char *a, const char *b)
{
    return is_title_of(a, b) || is_title_of(b, a);
}

static bool settle_title(struct run_state *run, GError **err)
{
    struct course *course = run->request.course;
    const char *named = option_text(run->options, OPT_ASSIGNMENT);
    const char *title = named ? named : DEFAULT_TITLE;
    run->request.settings.title = title;
    const char *before = course_setting(course, SETTING_TITLE);
    bool bound = course_has_work(course) && !option_flag(run->options, OPT_RENAME);
    if (bound && before && !is_same_title(before, title))
        return FAIL(err,
                    "%s holds '%s'; name another --out for '%s', or if it is the same assignment, "
                    "add --rename",
                    course->folder, before, title);
    run->request.names_assignment = bound && !before && !is_same_title(title, DEFAULT_TITLE);
    if (named || before || option_text(run->options, OPT_GRADEBOOK))
        facts_add_setting(course, SETTING_TITLE, title);
    return true;
}

/* All the work of a course is measured on the same parts, under the same rule. */
static bool settle_parts_and_rule(const struct run_state *run, GError **err)
{
    const struct assignment *assignment = run->assignment;
    struct course *course = run->request.course;
    const char *part = option_text(run->options, OPT_PART);
    const char *rule = *assignment->id ? assignment->id : NULL;
    if (course_has_work(course) && g_strcmp0(course_setting(course, SETTING_PARTS), part) != 0)
        return FAIL(err,
                    part
                        ? "%s is a course of both parts; name another --out for Part A alone"
                        : "%s is a course of Part A alone; give it --part a, or name another --out",
                    course->folder);
    if (course_has_work(course) && g_strcmp0(course_setting(course, SETTING_RULE), rule) != 0)
        return FAIL(err, "%s was graded under another rule; give each variant an --out of its own",
                    course->folder);
    facts_add_setting(course, SETTING_PARTS, part);
    facts_add_setting(course, SETTING_RULE, rule);
    options_remember_as(run->options, course, OPT_VARIANT,
                        assignment->folder ? SETTING_KEPT : NULL);
    return true;
}

static bool check_criteria(const struct course *course, GError **err)
{
    for (guint i = 0; i < course->students->len; i++) {
        const GPtrArray *measurements =
            ((struct student *)course->students->pdata[i])->measurements;
        for (guint m = 0; m < measurements->len; m++)
            if (!criteria_check_earned(
                    ((struct measurement_fact *)measurements->pdata[m])->assessment, err))
                return false;
    }
    return true;
}

/* The text of the file that an option names, or of the one that it last named; or NULL. */
static char *contents_of(const struct run_state *run, enum option option,
                         char *(*read)(const char *path, GError **err), GError **err)
{
    struct course *course = run->request.course;
    const char *path = option_text(run->options, option);
    char *text;
    if (path)
        text = read(path, err);
    else
        text = g_strdup(course_setting(course, option_kinds[option].name));
    options_remember_as(run->options, course, option, text);
    return text;
}

static bool read_rubric(struct run_state *run, GError **err)
{
    const char *path = option_text(run->options, OPT_RUBRIC);
    g_autofree char *text = contents_of(run, OPT_RUBRIC, tidy_read, err);
    const struct rubric_source source = {.path = path ? path : "the last --rubric", .text = text};
    if (*err)
        return false;
    return rubric_file_read(run->request.course, source, &run->request.settings.rules.rubric,
                            &run->fresh_rubric, err);
}

static bool read_roster(struct run_state *run, GError **err)
{
    struct gradebook_settings *settings = &run->request.settings;
    const char *path = option_text(run->options, OPT_GRADEBOOK);
    bool unused =
        !*run->request.operands && option_layer(run->options, OPT_PATTERN) == LAYER_REMEMBERED;
    const char *pattern = unused ? NULL : option_text(run->options, OPT_PATTERN);
    g_autofree char *text = contents_of(run, OPT_GRADEBOOK, csv_read_text, err);
    if (*err)
        return false;
    if (!text) {
        if (pattern)
            return FAIL(err, "--pattern needs the students' ids from --gradebook");
        return true;
    }
    settings->roster =
        roster_parse(path ? path : "the last --gradebook", text, settings->title, err);
    if (!settings->roster)
        return false;
    if (path && output_writes(run->request.course, settings->roster, path))
        return FAIL(err, "the grader writes %s; give the course system's table another name", path);
    if (!pattern)
        return true;
    run->pattern = pattern_new(pattern, err);
    run->request.pattern = run->pattern;
    return run->pattern != NULL;
}

static bool open_assessor(struct run_state *run, GError **err)
{
    const struct options *options = run->options;
    struct grader_request *request = &run->request;
    bool compares = request->compare && option_text(options, OPT_CHECKOUT);
    if (!*request->operands && course_has_work(request->course) && !compares)
        return true;
    char *const *const lists[] = {request->operands, request->tables, request->compare,
                                  option_list(options, OPT_GRADEBOOK)};
    run->secrets = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (char *const *path = lists[i]; path && *path; path++)
            g_ptr_array_add(run->secrets, *path);
    request->assessor = grade_assessor(options, &request->settings.rules, run->secrets, err);
    return request->assessor != NULL;
}

static void copy_list_options(struct run_state *run)
{
    const struct options *options = run->options;
    struct grader_request *request = &run->request;
    request->tables = option_list(options, OPT_MARKS);
    request->compare = option_list(options, OPT_COMPARE);
    request->keeps_compared = option_layer(options, OPT_COMPARE) == LAYER_COMMAND;
    request->extensions = options->values[LAYER_COMMAND][OPT_EXTENSION];
    request->extensions_in_file = options->values[LAYER_FILE][OPT_EXTENSION];
    request->drop = option_list(options, OPT_DROP);
    request->regrade = option_flag(options, OPT_DRY_RUN) ? NULL : option_list(options, OPT_REGRADE);
    request->latest = option_list(options, OPT_LATEST);
    request->as_is = option_list(options, OPT_AS_IS);
}

/* Loads the course, and refuses options that contradict what it holds. */
static bool open_course(struct run_state *run, GError **err)
{
    if (!load_course(run, err))
        return false;
    if (!check_usage(run, err))
        return false;
    if (!settle_title(run, err))
        return false;
    if (!settle_parts_and_rule(run, err))
        return false;
    options_remember(run->options, run->request.course, TRAIT_REMEMBERED);
    return true;
}

static bool fill_request(struct run_state *run, GError **err)
{
    copy_list_options(run);
    if (!grade_rules(run->assignment, run->options, &run->request.settings.rules, err))
        return false;
    if (!read_rubric(run, err))
        return false;
    if (!read_roster(run, err))
        return false;
    return open_assessor(run, err);
}

/* Until this, nothing of the course has changed. */
static bool accept_run(const struct run_state *run, GError **err)
{
    struct course *course = run->request.course;
    if (!variant_keep(run->assignment, course->folder, err))
        return false;
    if (run->fresh_rubric) {
        if (!file_update_in(course->folder, COURSE_RUBRIC, run->fresh_rubric, err))
            return false;
    }
    if (!facts_commit(course, err))
        return false;
    if (!run->request.converted)
        return true;
    return convert_put_away(course->folder, err);
}

static int finish(const struct run_state *run, struct grader *grader, GError **err)
{
    struct course *course = run->request.course;
    struct grader_result result = {0};
    if (!accept_run(run, err))
        return EXIT_TROUBLE;
    if (!grader_finish(grader, &result, err))
        return EXIT_TROUBLE;
    g_autofree char *report = result.report;
    if (!result.setup_failed)
        options_remember(run->options, course, TRAIT_REMEMBERED_IF_IT_WORKS);
    if (!facts_commit(course, err))
        return EXIT_TROUBLE;
    if (!cmd_output(NULL, report, err))
        return EXIT_TROUBLE;
    return result.incomplete ? EXIT_FINDING : EXIT_HOLDS;
}

int grade_course(struct options *options, char *const *operands, GError **err)
{
    g_auto(run_state_t) run = {.options = options, .request = {.operands = operands}};
    if (!open_course(&run, err))
        return EXIT_TROUBLE;
    if (!fill_request(&run, err))
        return EXIT_TROUBLE;

    g_autoptr(grader_t) grader = grader_take_in(&run.request, err);
    if (!grader)
        return EXIT_TROUBLE;
    if (!check_criteria(run.request.course, err))
        return EXIT_TROUBLE;
    g_autofree char *announcement = grader_announcement(grader);
    if (option_flag(options, OPT_DRY_RUN))
        return cmd_output(NULL, announcement, err) ? EXIT_HOLDS : EXIT_TROUBLE;
    (void)fputs(announcement, stderr);
    return finish(&run, grader, err);
}
