#include "cmd/grade.h"

#include "base/file.h"
#include "cmd/cmd.h"
#include "grade/check/deadline.h"
#include "grade/variant/criteria_check.h"
#include "process/process.h"

#include <sys/stat.h>

static enum sandbox_kind sandbox_of(const struct options *options)
{
    const char *name = option_text(options, OPT_SANDBOX);
    return name ? sandbox_find(name) : SANDBOX_BWRAP;
}

static bool names_build_commands(const struct options *options)
{
    return option_layer(options, OPT_BUILD) > LAYER_REMEMBERED ||
           option_layer(options, OPT_PREPARE) > LAYER_REMEMBERED ||
           option_layer(options, OPT_LAUNCHER) > LAYER_REMEMBERED;
}

bool grade_rules(const struct assignment *assignment, const struct options *options,
                 struct rules *rules, GError **err)
{
    const char *checkout = option_text(options, OPT_CHECKOUT);
    if (!checkout && names_build_commands(options))
        return FAIL(err, "--prepare, --launcher and --build go with --checkout");
    /* A folder that has measured source stays a course of source. */
    bool source = checkout || file_exists_in(option_text(options, OPT_OUT), "measured/setup.json");
    const char *accept = option_text(options, OPT_ACCEPT);
    rules->assignment = assignment;
    rules->parts = option_text(options, OPT_PART) ? 1 : PART_COUNT;
    rules->basis = source ? BASIS_SOURCE : BASIS_LOGS;
    rules->logs_count = accept ? g_str_equal(accept, "logs") : !source;
    if (rules->logs_count) {
        if (!criteria_check_logs(assignment, rules->parts, err))
            return false;
    }
    return late_rule_parse(&rules->late, option_text(options, OPT_DUE),
                           option_text(options, OPT_PENALTY), err);
}

struct assessor *grade_assessor(const struct options *options, const struct rules *rules,
                                const GPtrArray *secrets, GError **err)
{
    const struct assessor_request request = {
        .assignment = rules->assignment,
        .out = option_text(options, OPT_OUT),
        .checkout = option_text(options, OPT_CHECKOUT),
        .reference = option_text(options, OPT_REFERENCE),
        .build = option_text(options, OPT_BUILD),
        .prepare = option_text(options, OPT_PREPARE),
        .launcher = option_text(options, OPT_LAUNCHER),
        .sandbox = sandbox_of(options),
        .exposed = option_list(options, OPT_EXPOSE),
        .secrets = secrets,
        .parts = rules->parts,
        .flags_logs = !option_text(options, OPT_GRADESCOPE),
        .logs_count = rules->logs_count,
        .size = {.jobs = option_number(options, OPT_JOBS, 1),
                 .slurm = option_flag(options, OPT_SLURM),
                 .cpus = option_number(options, OPT_CPUS, 1)},
        .timeout = option_number(options, OPT_TIMEOUT, 0),
        .memory = option_number(options, OPT_MEMORY, DEFAULT_MEMORY_MB),
        .seed = (guint32)option_number(options, OPT_SEED, 0)};
    return assessor_open(&request, err);
}

int grade_and_print(struct assessor *assessor, const struct check_request *request,
                    enum pass_condition condition, GError **err)
{
    struct check_result result = {0};
    bool checked = check_handin(assessor, request, &result, err);
    g_autofree char *feedback = result.feedback;
    g_autofree char *summary = result.summary;
    if (!checked)
        return EXIT_TROUBLE;
    g_autofree char *path = g_build_filename(assessor->request.out, "feedback.txt", NULL);
    if (!file_write(path, feedback, err))
        return EXIT_TROUBLE;
    g_autofree char *shown =
        g_strdup_printf("%s\nEach mark, test and file is in %s\n", summary, path);
    if (!cmd_output(NULL, shown, err))
        return EXIT_TROUBLE;
    if (condition == PASS_IF_FAULTLESS && !result.faultless)
        return EXIT_FINDING;
    return result.graded ? EXIT_HOLDS : EXIT_FINDING;
}

bool grade_close_folder(const struct options *options)
{
    if (sandbox_of(options) != SANDBOX_USER)
        return false;
    umask(077);
    chmod(option_text(options, OPT_OUT), 0711);
    return true;
}

static bool is_autograder(const struct options *options)
{
    return option_text(options, OPT_GRADESCOPE) || option_text(options, OPT_CPU_SHARE);
}

static bool read_course_file(struct options *options, GError **err)
{
    const char *path = option_text(options, OPT_COURSE);
    if (!path && !is_autograder(options) && file_exists_in(COURSE_FILE, NULL))
        path = COURSE_FILE;
    if (!course_file_read(options, path, err))
        return false;
    if (!path || option_text(options, OPT_OUT))
        return true;
    g_autofree char *out = g_build_filename(options->course_file, "../graded", NULL);
    return options_add(options, LAYER_COMMAND, OPT_OUT, out, err);
}

int cmd_grade(int argc, char **argv, GError **err)
{
    g_auto(options_t) options = {0};
    if (!options_parse(&options, &argc, &argv, err))
        return EXIT_TROUBLE;
    if (!read_course_file(&options, err))
        return EXIT_TROUBLE;
    const char *out = option_text(&options, OPT_OUT);
    bool has_reference =
        option_text(&options, OPT_CHECKOUT) || option_text(&options, OPT_REFERENCE);
    if (!out || (!has_reference && !file_is_folder(out)))
        return USAGE(err, "grade needs --out, submissions, and --reference or --checkout; see "
                          "'vxstall grade --help'");
    int seconds =
        option_number(&options, OPT_DEADLINE, is_autograder(&options) ? DEADLINE_DEFAULT : 0);
    if (argc > 1 && seconds)
        deadline_start(seconds);
    process_catch_signals();
    int status;
    if (is_autograder(&options))
        status = grade_for_gradescope(&options, argv + 1, err);
    else
        status = grade_course(&options, argv + 1, err);
    if (!deadline_has_passed())
        return status;
    process_interrupt(0);
    if (!*err)
        return status;
    g_clear_error(err);
    error_set(err, ERROR_OTHER, "the deadline has passed, and the results so far are written");
    return EXIT_FINDING;
}
