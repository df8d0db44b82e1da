#include "base/file.h"
#include "base/settings.h"
#include "cmd/cmd.h"
#include "cmd/grade.h"
#include "grade/check/deadline.h"
#include "grade/course/open.h"
#include "grade/course/rubric_file.h"
#include "grade/download/gradescope.h"
#include "grade/export/gradescope.h"
#include "grade/variant/keep.h"

#include <sys/stat.h>

/* A course file may serve the class too. Its extensions would be passed over in silence. */
static bool check_options(const struct options *options, char *const *operands, GError **err)
{
    for (enum option option = 0; option < OPTION_COUNT; option++) {
        enum layer refused = option == OPT_EXTENSION ? LAYER_FILE : LAYER_COMMAND;
        bool is_for_class = option_kinds[option].traits & TRAIT_OF_CLASS;
        if (is_for_class && option_layer(options, option) >= refused)
            return FAIL(err, "--%s is for a class, and not for Gradescope's autograder",
                        option_kinds[option].name);
    }
    if (!option_text(options, OPT_CPU_SHARE)) {
        if (!operands[0] || operands[1])
            return FAIL(err, "--gradescope takes one submission");
        return true;
    }
    if (*operands || !option_text(options, OPT_CHECKOUT) ||
        !option_number(options, OPT_DEADLINE, DEADLINE_DEFAULT))
        return FAIL(err, "--cpu-share takes a checkout, a deadline, and no submission");
    return true;
}

/* Whether any user can replace the files in it. */
static bool is_open_to_all(const char *folder)
{
    struct stat status;
    if (stat(folder, &status) != 0)
        return false;
    return (status.st_mode & S_IWOTH) && !(status.st_mode & S_ISVTX);
}

static bool start_results(const char *results, bool by_permissions, GError **err)
{
    g_autofree char *folder = g_path_get_dirname(results);
    if (by_permissions && is_open_to_all(folder))
        return FAIL(err, "students' code could write in %s; close it to other users", folder);
    g_autofree char *early = gradescope_fault("it was stopped before it had read the submission");
    return file_write(results, early, err);
}

static bool read_rubric(const struct assignment *assignment, const struct options *options,
                        struct rubric *rubric, GError **err)
{
    g_autofree char *own = g_build_filename(option_text(options, OPT_OUT), COURSE_RUBRIC, NULL);
    const char *path = option_text(options, OPT_RUBRIC);
    if (!path && file_exists_in(own, NULL))
        path = own;
    return rubric_file_load(assignment, path, rubric, err);
}

/* Takes the hand-in's time and the student's due date from Gradescope, where lateness counts. */
static bool read_metadata(const struct options *options, struct late_rule *late, char **time,
                          char **due, GError **err)
{
    const char *metadata = option_text(options, OPT_METADATA);
    if (!metadata || !late->deducts)
        return true;
    if (!gradescope_read_metadata(metadata, time, due, err))
        return false;
    if (!*due)
        return true;
    return late_rule_set_due(late, *due, err);
}

static bool ignore_entry(const struct entry *entry G_GNUC_UNUSED, void *data G_GNUC_UNUSED,
                         GError **err G_GNUC_UNUSED)
{
    return true;
}

static bool try_reference_in_time(const struct options *options, struct assessor *assessor,
                                  GError **err)
{
    struct allowance allowance = {.seconds =
                                      option_number(options, OPT_DEADLINE, DEADLINE_DEFAULT)};
    settings_number(option_text(options, OPT_CPU_SHARE), &allowance.cpus);
    if (!assessor_run(assessor, true, ignore_entry, NULL, err))
        return false;
    return deadline_check(allowance, &assessor->baseline, err);
}

static int run(const struct options *options, char *const *operands, GError **err)
{
    const char *results = option_text(options, OPT_GRADESCOPE);
    if (!check_options(options, operands, err))
        return EXIT_TROUBLE;
    if (!folder_claim(option_text(options, OPT_OUT), err))
        return EXIT_TROUBLE;
    bool by_permissions = grade_close_folder(options);
    if (results) {
        if (!start_results(results, by_permissions, err))
            return EXIT_TROUBLE;
    }

    g_autoptr(assignment_t) assignment = variant_load(option_text(options, OPT_VARIANT), err);
    struct rules rules = {0};
    if (!assignment)
        return EXIT_TROUBLE;
    if (!grade_rules(assignment, options, &rules, err))
        return EXIT_TROUBLE;
    if (!read_rubric(assignment, options, &rules.rubric, err))
        return EXIT_TROUBLE;
    g_autofree char *time = NULL;
    g_autofree char *due = NULL;
    if (!read_metadata(options, &rules.late, &time, &due, err))
        return EXIT_TROUBLE;

    g_autoptr(assessor_t) assessor = grade_assessor(options, &rules, NULL, err);
    if (!assessor)
        return EXIT_TROUBLE;
    if (!*operands)
        return try_reference_in_time(options, assessor, err) ? EXIT_HOLDS : EXIT_TROUBLE;
    const struct check_request request = {.path = *operands,
                                          .rules = &rules,
                                          .timing = {.time = time},
                                          .choices = {.as_is = option_list(options, OPT_AS_IS),
                                                      .again = option_list(options, OPT_REGRADE)},
                                          .results = results};
    return grade_and_print(assessor, &request, PASS_IF_GRADED, err);
}

int grade_for_gradescope(const struct options *options, char *const *operands, GError **err)
{
    int status = run(options, operands, err);
    const char *results = option_text(options, OPT_GRADESCOPE);
    /* An interrupt leaves the results that have been written so far. */
    if (*err && results && !process_interruption()) {
        g_autofree char *fault = gradescope_fault((*err)->message);
        file_write(results, fault, NULL);
    }
    return status;
}
