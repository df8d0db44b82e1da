#include "base/data.h"
#include "base/file.h"
#include "base/text.h"
#include "cmd/cmd.h"
#include "cmd/grade_options.h"
#include "grade/build/job.h"
#include "grade/build/reference_runs.h"
#include "grade/course/open.h"
#include "grade/download/gradescope.h"
#include "grade/evidence/logs.h"
#include "grade/export/gradescope.h"
#include "grade/grader.h"
#include "grade/variant/keep.h"
#include "process/lock.h"
#include "process/process.h"
#include "vortex/run/checkout.h"
#include "vortex/run/command.h"
#include "vortex/source/types.h"

#include <stdlib.h>
#include <sys/stat.h>

#define DEFAULT_MEMORY_MB 4096

static void add_existing(GPtrArray *list, const char *path)
{
    char *real = path ? realpath(path, NULL) : NULL;
    if (real)
        g_ptr_array_add(list, real);
}

static struct store *open_store(const struct request *request, const struct base *base,
                                char **operands, GError **err)
{
    g_auto(mirror_t) mirror = {0};
    if (!mirror_init(&mirror,
                     (struct mirror_request){request->checkout, request->build, request->prepare,
                                             request->launcher},
                     err))
        return NULL;
    for (char **path = request->expose; path && *path; path++)
        g_ptr_array_add(mirror.needs, g_canonicalize_filename(*path, NULL));
    g_autoptr(GPtrArray) hidden = g_ptr_array_new_with_free_func(free);
    g_autofree char *data = data_home();
    const char *const secrets[] = {
        data,           request->reference, request->out,   request->checkout,
        request->marks, request->gradebook, request->build, request->variant};
    for (size_t i = 0; i < G_N_ELEMENTS(secrets); i++)
        add_existing(hidden, secrets[i]);
    for (char **path = request->compare; path && *path; path++)
        add_existing(hidden, *path);
    /* One submission has nobody to be hidden from. */
    for (char **operand = operands; *operand && (operands[1] || !request->gradescope); operand++)
        add_existing(hidden, *operand);
    struct setup setup = {base->digest,
                          base->revision,
                          mirror.prepare,
                          mirror.launcher,
                          mirror.source,
                          mirror.build,
                          mirror.tooldir,
                          sandbox_find(request->sandbox),
                          mirror.needs,
                          hidden,
                          request->slurm ? 1 : request->jobs,
                          or_default(request->seconds, 0),
                          or_default(request->memory, DEFAULT_MEMORY_MB),
                          (guint32)(request->seed ? request->seed : request->self_check != NULL)};
    return store_create(request->out, &setup, err);
}

/* Sets the grader up to build source. */
static bool open_checkout(const struct request *request, struct grader *grader, char **operands,
                          GError **err)
{
    g_autofree char *work = g_build_filename(request->out, "work", NULL);
    const struct base *base = grader->base =
        base_open(request->checkout, request->self_check, work, err);
    const char *wanted = grader->reference->revision;
    if (base && wanted && !g_str_equal(base->revision, "unknown") &&
        !g_str_equal(base->revision, wanted))
        return FAIL(err, "the reference was measured on %.9s, and %s is taken at %.9s", wanted,
                    request->checkout, base->revision);
    struct store *store = base ? open_store(request, base, operands, err) : NULL;
    grader->pool =
        (struct pool){store, request->jobs, request->slurm ? request->cpus : 0, .data = NULL};
    if (!store || (!request->slurm && !job_probe(store, err)))
        return false;
    if (request->reference && !grader->reference_to_make && !grader->reference->handout->len &&
        vortex_reads_freed_owner(base->folder))
        progress(
            "On this revision, logs made in the handout's way differ from those in %s. Without "
            "--reference, the grader makes both kinds, and accepts either.",
            request->reference);
    return true;
}

/* folder is NULL where none is needed. One that the grader may write is left to be made if it is
 * not whole. */
static bool open_reference(const struct request *request, struct grader *grader, const char *folder,
                           GError **err)
{
    const struct rules *rules = &grader->course->rules;
    bool ours = request->checkout && folder && reference_runs_are_ours(folder);
    g_autoptr(reference_t) reference = reference_load(folder, ours ? NULL : err);
    g_autofree char *second = ours ? g_build_filename(folder, REFERENCE_HANDOUT, NULL) : NULL;
    g_autofree char *lacking = reference ? logs_lacking(reference->runs, rules->parts) : NULL;
    g_autofree char *lacking_second =
        reference && second && file_is_folder(second) ? logs_lacking(reference->handout, 1) : NULL;
    grader->reference_is_optional = !request->reference;
    if (ours && (!reference || lacking || lacking_second)) {
        grader->reference_to_make = folder;
        grader->reference = reference_load(NULL, NULL);
        return true;
    }
    if (folder && lacking && rules->logs_count)
        return FAIL(err, "the reference in %s lacks %s, so logs cannot be graded against it%s",
                    folder, lacking,
                    strstr(lacking, model_names[MODEL_SIMX]) ? ""
                                                             : "; for Part A alone, add --part a");
    return (grader->reference = g_steal_pointer(&reference)) != NULL;
}

static bool open_roster(const struct request *request, struct grader *grader, GError **err)
{
    g_autofree char *own = g_build_filename(request->out, COURSE_ROSTER, NULL);
    const char *path = request->gradebook                                  ? request->gradebook
                       : grader->course->kept && file_exists_in(own, NULL) ? own
                                                                           : NULL;
    return path ? (grader->roster = roster_read(path, grader->title, err)) != NULL
                : !grader->pattern ||
                      FAIL(err, "--pattern needs the students' ids from --gradebook");
}

/* Canvas calls an assignment by its title, or by that and its number. */
static bool is_same_assignment(const char *a, const char *b)
{
    const char *rest = strlen(a) > strlen(b) ? a : b;
    return text_skip(&rest, rest == a ? b : a) && text_matches("^( \\(\\d+\\))?$", rest);
}

static int grade(const struct request *request, const GOptionEntry *options, struct course *course,
                 const char *time, char **operands, GError **err)
{
    g_autofree char *usual = g_build_filename(request->out, "reference", NULL);
    bool working = *operands || !course_has_work(course);
    const char *reference = !working                                    ? NULL
                            : request->reference || request->self_check ? request->reference
                                                                        : usual;
    struct grader grader = {course,
                            .title = request->assignment ? request->assignment : DEFAULT_ASSIGNMENT,
                            .marks = request->marks,
                            .compare = request->compare,
                            .extensions = request->extensions,
                            .time = time,
                            .allowance = {request->deadline, 0},
                            .choices = request->choices,
                            .with_series = !request->self_check,
                            .gradescope = request->gradescope,
                            .dry_run = request->dry_run};
    struct grader_result result = {0};
    grader.names_assignment = !json_object_get(course->settings, "assignment") &&
                              !is_same_assignment(grader.title, DEFAULT_ASSIGNMENT);
    course_settings_keep(
        course->settings, options,
        ARGV("reference", "checkout", "part", "assignment", "accept", "pattern", "due", "penalty"));
    if (request->gradebook)
        json_object_set_new(course->settings, "assignment", json_text(grader.title));
    if (request->cpu_share)
        settings_number(request->cpu_share, &grader.allowance.cpus);
    g_autoptr(pattern_t) pattern =
        request->pattern && course->kept ? pattern_new(request->pattern, err) : NULL;
    grader.pattern = pattern;
    process_catch_signals();
    bool done = !*err && course_read_rubric(course, request->rubric, err) &&
                open_reference(request, &grader, reference, err) &&
                open_roster(request, &grader, err) &&
                (!request->checkout || !(working || request->compare) ||
                 open_checkout(request, &grader, operands, err)) &&
                grader_run(&grader, operands, &result, err);
    /* Commands are remembered only once they have worked, so that a wrong one does not stay. */
    if (done && !request->dry_run && !result.stuck) {
        course_settings_keep(course->settings, options,
                             ARGV("build", "prepare", "launcher", "expose", "timeout", "memory"));
        done = course_save(course, err);
    }
    done = done && cmd_output(NULL, result.report, err);
    g_free(result.report);
    g_clear_pointer(&grader.pool.store, store_free);
    g_clear_pointer(&grader.base, base_free);
    g_clear_pointer(&grader.roster, roster_free);
    g_clear_pointer(&grader.reference, reference_free);
    bool finding =
        !request->dry_run && (result.incomplete || (request->self_check && result.faulty));
    return !done ? EXIT_TROUBLE : finding ? EXIT_FINDING : EXIT_HOLDS;
}

/* One folder holds one assignment, on one set of parts. */
static bool check_same_course(const struct request *request, const struct course *course,
                              GError **err)
{
    const char *title = json_get_text(course->settings, "assignment");
    if (!course_has_work(course))
        return true;
    if (request->part && !json_object_get(course->settings, "part"))
        return FAIL(err, "%s is a course of both parts; name another --out for Part A alone",
                    request->out);
    return !request->assignment || !*title || is_same_assignment(title, request->assignment) ||
           FAIL(err,
                "%s holds '%s'; name another --out for '%s', or if it is only renamed, "
                "edit " COURSE_RECORD " there",
                request->out, title, request->assignment);
}

static int run_task(const struct request *request, GError **err)
{
    g_auto(GStrv) parts = g_strsplit(request->task, ":", 2);
    gint64 task;
    if (g_strv_length(parts) != 2 ||
        !g_ascii_string_to_signed(parts[1], 10, 0, G_MAXINT, &task, NULL))
        return USAGE(err, "--task is for the jobs that --slurm submits");
    process_catch_signals();
    return variant_recall(request->out, NULL, true, err) &&
                   pool_task(request->out, parts[0], (int)task, err)
               ? EXIT_HOLDS
               : EXIT_TROUBLE;
}

static void make_absolute(char **path)
{
    if (*path)
        text_replace(path, g_canonicalize_filename(*path, NULL));
}

static void set_rules(const struct request *request, struct rules *rules)
{
    /* A folder that has measured source stays a course of source. */
    bool source = request->checkout || file_exists_in(request->out, "measured/setup.json");
    rules->parts = request->part ? 1 : PART_COUNT;
    rules->basis = source ? BASIS_SOURCE : BASIS_LOGS;
    rules->logs_count = request->accept ? g_str_equal(request->accept, "logs") : !source;
}

/* Without a mount namespace, only permissions keep the grades from students' code. */
static bool guard_results(const struct request *request, GError **err)
{
    bool by_user = sandbox_find(request->sandbox) == SANDBOX_USER;
    if (by_user) {
        umask(077);
        chmod(request->out, 0711);
    }
    if (!request->gradescope)
        return true;
    g_autofree char *folder = g_path_get_dirname(request->gradescope);
    struct stat status;
    if (by_user && stat(folder, &status) == 0 && (status.st_mode & (S_IWOTH | S_ISVTX)) == S_IWOTH)
        return FAIL(err, "students' code could write in %s; close it to other users", folder);
    g_autofree char *early = gradescope_fault("it was stopped before it had read the submission");
    return file_write(request->gradescope, early, err);
}

static int act(struct request *request, const GOptionEntry *options, int count, char **operands,
               GError **err)
{
    if (request->out && request->task)
        return run_task(request, err);
    if (request->self_check && (count != 1 || request->checkout))
        return USAGE(err, "--self-check takes your checkout as its one operand");
    if (request->self_check)
        request->checkout = g_strdup(operands[0]);
    if (!request->sandbox)
        request->sandbox = g_strdup(request->self_check ? "none" : "bwrap");
    if (!request->out ||
        (!request->checkout && !request->reference && !file_is_folder(request->out)))
        return USAGE(err, "grade needs --out, submissions, and --reference or --checkout; see "
                          "'vxstall grade --help'");
    make_absolute(&request->out);
    if (lock_folder(request->out, err) < 0)
        return EXIT_TROUBLE;
    if (!guard_results(request, err))
        return EXIT_TROUBLE;
    if (count && request->deadline > 0)
        deadline_start(request->deadline);
    bool kept = !request->self_check && !request->gradescope;
    g_autoptr(course_t) course = variant_recall(request->out, request->variant, kept, err)
                                     ? course_open(request->out, kept, err)
                                     : NULL;
    if (!course || !check_same_course(request, course, err))
        return EXIT_TROUBLE;
    if (!course_has_work(course))
        json_object_del(course->settings, "part");
    course_settings_recall(course->settings, options);
    if (!grade_options_check(request, course, count, err) ||
        !variant_keep(course, request->dry_run, err))
        return EXIT_TROUBLE;
    make_absolute(&request->checkout);
    set_rules(request, &course->rules);
    g_autofree char *time = NULL;
    if ((request->metadata && request->penalty &&
         !gradescope_read_metadata(request->metadata, &time, &request->due, err)) ||
        !late_rule_parse(&course->rules.late, request->due, request->penalty, err))
        return EXIT_TROUBLE;
    return grade(request, options, course, time, operands, err);
}

int cmd_grade(int argc, char **argv, GError **err)
{
    struct request request;
    g_autofree GOptionEntry *options = grade_options(&request);
    struct usage usage = {
        "[SUBMISSION...]",
        "Grades submissions: diffs, files, checkouts or logs; loose, in archives, or a class's "
        "download.\n"
        "Exit code: 0 all were graded, 1 some were not, 2 wrong usage or a fault.",
        "vxstall grade --reference reference --out graded submissions.zip", false};
    int status = cmd_parse(&argc, &argv, usage, options, err) &&
                         grade_options_complete(&request, options, err)
                     ? act(&request, options, argc - 1, argv + 1, err)
                     : EXIT_TROUBLE;
    /* An interrupt leaves the results that have been written so far. */
    if (*err && request.gradescope && !process_interruption()) {
        g_autofree char *fault = gradescope_fault((*err)->message);
        file_write(request.gradescope, fault, NULL);
    }
    if (deadline_has_passed()) {
        process_interrupt(0);
        if (*err) {
            g_clear_error(err);
            error_set(err, ERROR_OTHER,
                      "the deadline has passed, and the results so far are written");
            status = EXIT_FINDING;
        }
    }
    cmd_free_options(options);
    return status;
}
