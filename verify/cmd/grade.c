#include "base/data.h"
#include "base/file.h"
#include "base/text.h"
#include "cmd/cmd.h"
#include "cmd/course_file.h"
#include "grade/build/job.h"
#include "grade/build/reference_runs.h"
#include "grade/course/open.h"
#include "grade/evidence/logs.h"
#include "grade/export/feedback.h"
#include "grade/grader.h"
#include "grade/variant/keep.h"
#include "process/process.h"
#include "vortex/run/checkout.h"
#include "vortex/run/command.h"
#include "vortex/source/types.h"

#include <stdlib.h>
#include <sys/stat.h>

#define DEFAULT_MEMORY_MB 4096

struct request {
    char *reference;
    char *out;
    char *checkout;
    char *course;
    char *build;
    char *prepare;
    char *launcher;
    char *part;
    char *rubric;
    char *marks;
    char *gradebook;
    char *assignment;
    char *gradescope;
    char *sandbox;
    char *self_check;
    char *accept;
    char *task;
    char *variant;
    GStrv compare;
    GStrv expose;
    struct choices choices;
    int jobs;
    int cpus;
    int seconds;
    int memory;
    int seed;
    gboolean slurm;
    gboolean dry_run;
};

static int or_default(int number, int value)
{
    return number == COURSE_FILE_UNSET ? value : number;
}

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
    return !path || (grader->roster = roster_read(path, grader->title, err));
}

/* Canvas calls an assignment by its title, or by that and its number. */
static bool is_same_assignment(const char *a, const char *b)
{
    const char *rest = strlen(a) > strlen(b) ? a : b;
    return text_skip(&rest, rest == a ? b : a) && text_matches("^( \\(\\d+\\))?$", rest);
}

static int grade(const struct request *request, const GOptionEntry *options, struct course *course,
                 char **operands, GError **err)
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
                            .choices = request->choices,
                            .with_series = !request->self_check,
                            .gradescope = request->gradescope,
                            .dry_run = request->dry_run};
    struct grader_result result = {0};
    grader.names_assignment = !json_object_get(course->settings, "assignment") &&
                              !is_same_assignment(grader.title, DEFAULT_ASSIGNMENT);
    course_settings_keep(course->settings, options,
                         ARGV("reference", "checkout", "part", "assignment", "accept"));
    if (request->gradebook)
        json_object_set_new(course->settings, "assignment", json_text(grader.title));
    process_catch_signals();
    bool done = course_read_rubric(course, request->rubric, err) &&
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

/* The command line comes first, then the course file, then earlier runs, and then the defaults. */
static bool complete(struct request *request, const GOptionEntry *options, GError **err)
{
    bool implied = !request->task && !request->self_check && !request->gradescope &&
                   file_exists_in(COURSE_FILE, NULL);
    g_autofree char *path = g_strdup(request->course ? request->course
                                     : implied       ? COURSE_FILE
                                                     : NULL);
    if (path && !course_file_read(path, options, err))
        return false;
    g_autofree char *folder = path ? g_path_get_dirname(path) : NULL;
    if (path && !request->out)
        request->out = g_build_filename(folder, "graded", NULL);
    request->jobs = or_default(request->jobs, 1);
    request->cpus = or_default(request->cpus, 1);
    request->seed = or_default(request->seed, 0);
    return true;
}

static bool check_options(const struct request *request, const struct course *course, int count,
                          GError **err)
{
    if (!(request->checkout || (request->reference && count) ||
          (!count && course_has_work(course))))
        return FAIL(
            err,
            "grade needs submissions, and --reference or --checkout; see 'vxstall grade --help'");
    if (!request->checkout && (request->prepare || request->launcher || request->build))
        return FAIL(err, "--prepare, --launcher and --build go with --checkout");
    if (request->part && !g_str_equal(request->part, "a"))
        return FAIL(err, "--part takes only 'a'");
    if (request->accept && !g_strv_contains(ARGV("source", "logs"), request->accept))
        return FAIL(err, "--accept takes source or logs");
    if (sandbox_find(request->sandbox) == SANDBOX_KINDS)
        return FAIL(err, "--sandbox takes bwrap, user or none");
    if (request->jobs < 1 || request->cpus < 1 || or_default(request->seconds, 0) < 0 ||
        or_default(request->memory, 1) < 1)
        return FAIL(err, "-j, --cpus, --timeout and --memory take numbers above 0");
    for (char **path = request->expose; path && *path && (count || !course_has_work(course));
         path++)
        if (!g_file_test(*path, G_FILE_TEST_EXISTS))
            return FAIL(err, "--expose %s: no such file or folder", *path);
    return true;
}

static void set_rules(const struct request *request, struct rules *rules)
{
    /* A folder that has measured source stays a course of source. */
    bool source = request->checkout || file_exists_in(request->out, "measured/setup.json");
    rules->parts = request->part ? 1 : PART_COUNT;
    rules->basis = source ? BASIS_SOURCE : BASIS_LOGS;
    rules->logs_count = request->accept ? g_str_equal(request->accept, "logs") : !source;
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
    if (process_lock(request->out, err) < 0)
        return EXIT_TROUBLE;
    /* Without a mount namespace, only permissions keep the grades from students' code. */
    if (sandbox_find(request->sandbox) == SANDBOX_USER) {
        umask(077);
        chmod(request->out, 0711);
    }
    bool kept = !request->self_check && !request->gradescope;
    g_autoptr(course_t) course = variant_recall(request->out, request->variant, kept, err)
                                     ? course_open(request->out, kept, err)
                                     : NULL;
    if (!course || !check_same_course(request, course, err))
        return EXIT_TROUBLE;
    if (!course_has_work(course))
        json_object_del(course->settings, "part");
    course_settings_recall(course->settings, options);
    if (!check_options(request, course, count, err) || !variant_keep(course, request->dry_run, err))
        return EXIT_TROUBLE;
    make_absolute(&request->checkout);
    set_rules(request, &course->rules);
    return grade(request, options, course, operands, err);
}

int cmd_grade(int argc, char **argv, GError **err)
{
    struct request request = {.jobs = COURSE_FILE_UNSET,
                              .cpus = COURSE_FILE_UNSET,
                              .seconds = COURSE_FILE_UNSET,
                              .memory = COURSE_FILE_UNSET,
                              .seed = COURSE_FILE_UNSET};
    const GOptionEntry options[] = {
        OPTION_TEXT("course", &request.course, "Options that repeat (default: " COURSE_FILE ")",
                    "FILE"),
        OPTION_TEXT("reference", &request.reference,
                    "The series' logs; made from the checkout if missing", "DIR"),
        OPTION_TEXT("out", &request.out, "Where grades, feedback and measurements go", "DIR"),
        OPTION_TEXT("checkout", &request.checkout, "The course's Vortex, to grade source", "DIR"),
        OPTION_BUILD(&request.build),
        OPTION_PREPARE(&request.prepare),
        OPTION_LAUNCHER(&request.launcher),
        OPTION_LIST("expose", &request.expose, "Show this too in the sandbox", "PATH"),
        OPTION_TEXT("part", &request.part, "Grade only SimX and the runtime", "a"),
        OPTION_VARIANT(&request.variant),
        OPTION_LIST("compare", &request.compare, "Also look for copies of this course or solution",
                    "PATH"),
        OPTION_TEXT("rubric", &request.rubric, "Default: rubric.ini in the output folder", "FILE"),
        OPTION_TEXT("marks", &request.marks, "Manual marks and overrides", "FILE.csv"),
        OPTION_TEXT("accept", &request.accept, "With a checkout: source (the default), or logs too",
                    "KIND"),
        OPTION_LIST("regrade", &request.choices.regrade, "Measure this submission again", "NAME"),
        OPTION_LIST("latest", &request.choices.latest, "This student's work here is their latest",
                    "NAME"),
        OPTION_LIST("as-is", &request.choices.as_is, "Grade what was understood of this submission",
                    "NAME"),
        OPTION_TEXT("gradebook", &request.gradebook, "A Canvas gradebook export to fill in",
                    "FILE.csv"),
        OPTION_TEXT("assignment", &request.assignment, "Its column (default: Assignment 1)",
                    "NAME"),
        OPTION_TEXT("gradescope", &request.gradescope, "Also keep results.json up to date here",
                    "FILE"),
        {"jobs", 'j', 0, G_OPTION_ARG_INT, &request.jobs, "Builds at a time (default: 1)", "N"},
        OPTION_FLAG("dry-run", &request.dry_run,
                    "Only say what was found, and how long it would take"),
        OPTION_FLAG("slurm", &request.slurm, "Build in a Slurm job array"),
        OPTION_INT("cpus", &request.cpus, "For each task of the array (default: 1)", "N"),
        OPTION_TEXT("sandbox", &request.sandbox, "bwrap (the default), user or none", "KIND"),
        OPTION_INT("timeout", &request.seconds,
                   "For each command (default: from the reference's times)", "SECONDS"),
        OPTION_INT("memory", &request.memory, "For each process (default: 4096)", "MB"),
        OPTION_INT("seed", &request.seed, "Of the random tests (default: a secret one)", "N"),
        OPTION_TEXT("self-check", &request.self_check,
                    "Check your own checkout, which started from REF", "REF"),
        {"task", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, &request.task, NULL, NULL},
        {0},
    };
    struct usage usage = {
        "[SUBMISSION...]",
        "Grades submissions: diffs, files, checkouts or logs; loose, in archives, or a class's "
        "download.\n"
        "Exit code: 0 all were graded, 1 some were not, 2 wrong usage or a fault.",
        "vxstall grade --reference reference --out graded submissions.zip", false};
    int status = cmd_parse(&argc, &argv, usage, options, err) && complete(&request, options, err)
                     ? act(&request, options, argc - 1, argv + 1, err)
                     : EXIT_TROUBLE;
    /* An interrupt leaves the results that have been written so far. */
    if (*err && request.gradescope && !process_interruption()) {
        g_autofree char *fault = feedback_gradescope_fault((*err)->message);
        file_write(request.gradescope, fault, NULL);
    }
    cmd_free_options(options);
    return status;
}
