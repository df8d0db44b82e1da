#include "base/data.h"
#include "base/file.h"
#include "base/text.h"
#include "base/tidy.h"
#include "cmd/cmd.h"
#include "cmd/course_file.h"
#include "grade/build/job.h"
#include "grade/build/reference_runs.h"
#include "grade/grader.h"
#include "grade/intake/gather.h"
#include "grade/roll.h"
#include "grade/score/logs.h"
#include "grade/write/canvas.h"
#include "grade/write/feedback.h"
#include "place/vortex.h"
#include "run/checkout.h"
#include "run/command.h"
#include "run/process.h"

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
    char *task;
    GStrv expose;
    GStrv regrade;
    int jobs;
    int cpus;
    int seconds;
    int memory;
    int seed;
    gboolean slurm;
    gboolean dry_run;
};

/* The output folder gets a copy of the default to edit, which later calls then read. */
static bool load_rubric(const struct request *request, struct rubric *rubric, GError **err)
{
    g_autofree char *own = g_build_filename(request->out, "rubric.ini", NULL);
    if (!request->rubric && !g_file_test(own, G_FILE_TEST_EXISTS)) {
        g_autofree char *text = data_read("grading/rubric.ini", err);
        if (!text || !file_write(own, text, err))
            return false;
    }
    const char *path = request->rubric ? request->rubric : own;
    g_autofree char *text = tidy_read(path, err);
    return text && rubric_parse(rubric, path, text, err);
}

static void add_existing(GPtrArray *list, const char *path)
{
    char *real = path ? realpath(path, NULL) : NULL;
    if (real)
        g_ptr_array_add(list, real);
}

static struct store *open_store(const struct request *request, const struct course *course,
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
        data,           request->reference, request->out,  request->checkout,
        request->marks, request->gradebook, request->build};
    for (size_t i = 0; i < G_N_ELEMENTS(secrets); i++)
        add_existing(hidden, secrets[i]);
    /* One submission has nobody to be hidden from. */
    for (char **operand = operands; *operand && (operands[1] || !request->gradescope); operand++)
        add_existing(hidden, *operand);
    struct setup setup = {course->digest,
                          course->revision,
                          mirror.prepare,
                          mirror.launcher,
                          mirror.source,
                          mirror.build,
                          mirror.tooldir,
                          sandbox_find(request->sandbox),
                          mirror.needs,
                          hidden,
                          request->slurm ? 1 : request->jobs,
                          request->seconds,
                          request->memory,
                          (guint32)(request->seed ? request->seed : request->self_check != NULL)};
    return store_create(request->out, &setup, err);
}

static bool grade_source(const struct request *request, struct grader *grader, char **operands,
                         GError **err)
{
    g_autofree char *work = g_build_filename(request->out, "work", NULL);
    g_autoptr(course_t) course = course_open(request->checkout, request->self_check, work, err);
    const char *wanted = grader->reference->revision;
    if (course && wanted && !g_str_equal(course->revision, "unknown") &&
        !g_str_equal(course->revision, wanted))
        return FAIL(err, "the reference was measured on %.9s, and %s is taken at %.9s", wanted,
                    request->checkout, course->revision);
    g_autoptr(store_t) store = course ? open_store(request, course, operands, err) : NULL;
    if (!store || (!request->slurm && !job_probe(store, err)))
        return false;
    if (request->reference && !grader->reference_to_make && !grader->reference->handout->len &&
        vortex_reads_freed_owner(course->base))
        progress(
            "On this revision, logs made in the handout's way differ from those in %s. Without "
            "--reference, the grader makes both kinds, and accepts either.",
            request->reference);
    grader->course = course;
    grader->pool =
        (struct pool){store, request->jobs, request->slurm ? request->cpus : 0, .data = NULL};
    return grader_run(grader, err);
}

/* The students that --regrade names, by their submission or their Canvas id. */
static GPtrArray *find_named(char *const *names, const GPtrArray *students, GError **err)
{
    g_autoptr(GPtrArray) named = g_ptr_array_new();
    for (char *const *name = names; name && *name; name++) {
        guint before = named->len;
        for (guint i = 0; i < students->len; i++) {
            struct student *student = students->pdata[i];
            if (!student->earlier &&
                (g_str_equal(student->id, *name) || !g_strcmp0(student->canvas_id, *name)))
                g_ptr_array_add(named, student);
        }
        if (named->len == before) {
            error_set(err, ERROR_OTHER, "--regrade %s: that is none of the submissions", *name);
            return NULL;
        }
    }
    return g_steal_pointer(&named);
}

static int exit_code(const struct request *request, const struct output *output)
{
    for (guint i = 0; i < output->students->len; i++) {
        const struct student *student = output->students->pdata[i];
        bool faulty =
            student->sheets[PART_A]->findings->len || student->sheets[PART_B]->findings->len;
        if (!student->earlier && (student->refusal || (request->self_check && faulty) ||
                                  rubric_score(output->rubric, output->marks, student).unmarked))
            return EXIT_FINDING;
    }
    return EXIT_HOLDS;
}

/* Fills in what follows from the students and the options, and from no student's result. */
static void describe_class(const struct request *request, const struct grader *grader)
{
    struct output *output = grader->output;
    struct student *ideal = student_new("");
    ideal->basis = request->checkout ? BASIS_SOURCE : BASIS_LOGS;
    for (enum part part = 0; (int)part < grader->parts; part++)
        ideal->graded[part] = request->checkout || logs_can_grade(grader->reference->runs, part);
    output->maximum = rubric_score(output->rubric, output->marks, ideal).maximum;
    student_free(ideal);
    guint present = 0;
    for (guint i = 0; i < output->students->len; i++) {
        const struct student *student = output->students->pdata[i];
        if (!student->earlier && !student->missing)
            output->alone = present++ ? NULL : student;
    }
}

static int grade_class(const struct request *request, struct grader *grader, char **operands,
                       GError **err)
{
    const struct output *output = grader->output;
    describe_class(request, grader);
    process_catch_signals();
    if (!(request->checkout ? grade_source(request, grader, operands, err)
                            : grader_run(grader, err)))
        return EXIT_TROUBLE;
    if (request->dry_run)
        return EXIT_HOLDS;
    g_autofree char *shown = request->self_check
                                 ? g_strconcat("feedback/", output->alone->file_name, ".txt", NULL)
                                 : g_strdup("summary.txt");
    g_autofree char *text = output_finish(output, err) ? file_read_in(request->out, shown) : NULL;
    return text && cmd_output(NULL, text, err) ? exit_code(request, output) : EXIT_TROUBLE;
}

static int grade(const struct request *request, char **operands, GError **err)
{
    struct rubric rubric;
    g_autofree char *usual = g_build_filename(request->out, "reference", NULL);
    const char *folder = request->reference || request->self_check ? request->reference : usual;
    bool ours = request->checkout && folder && reference_runs_are_ours(folder);
    g_autoptr(reference_t) reference = reference_load(folder, ours ? NULL : err);
    g_autofree char *second = ours ? g_build_filename(folder, REFERENCE_HANDOUT, NULL) : NULL;
    if (reference && second && file_is_folder(second) && !logs_has_all_runs(reference->handout, 1))
        g_clear_pointer(&reference, reference_free);
    bool missing =
        ours && !(reference && logs_has_all_runs(reference->runs, request->part ? 1 : PART_COUNT));
    if (ours && !reference)
        reference = reference_load(NULL, NULL);
    if (!reference || process_lock(request->out, err) < 0)
        return EXIT_TROUBLE;
    /* Without a mount namespace, only permissions keep the grades from students' code. */
    if (sandbox_find(request->sandbox) == SANDBOX_USER) {
        umask(077);
        chmod(request->out, 0711);
    }
    g_autofree char *uploads = g_build_filename(request->out, "work/uploads", NULL);
    g_autoptr(GPtrArray) students = g_ptr_array_new_with_free_func((GDestroyNotify)student_free);
    g_autoptr(GPtrArray) strays = g_ptr_array_new_with_free_func(g_free);
    const char *assignment = request->assignment ? request->assignment : "Assignment 1";
    bool single = request->self_check || request->gradescope;
    bool gathered =
        load_rubric(request, &rubric, err) && (single || roll_load(request->out, students, err)) &&
        students_gather((struct intake){operands, single, uploads}, students, strays, err);
    g_autoptr(gradebook_t) gradebook =
        gathered && request->gradebook
            ? canvas_read_gradebook(request->gradebook, assignment, students, err)
            : NULL;
    g_autoptr(marks_t) marks =
        !*err && request->marks ? marks_load(request->marks, &rubric, students, err) : NULL;
    g_autoptr(GPtrArray) regrade = *err ? NULL : find_named(request->regrade, students, err);
    struct output output = {request->out, students,  &rubric,
                            marks,        gradebook, request->gradescope,
                            assignment,   strays,    .keeps_class = !single};
    struct grader grader = {reference,
                            &output,
                            request->part ? 1 : PART_COUNT,
                            .with_series = !request->self_check,
                            .regrade = regrade,
                            .warming = !*operands,
                            .dry_run = request->dry_run,
                            .reference_to_make = missing ? folder : NULL,
                            .reference_is_optional = !request->reference};
    int status = regrade ? grade_class(request, &grader, operands, err) : EXIT_TROUBLE;
    file_remove_tree(uploads);
    g_clear_pointer(&output.copies, g_array_unref);
    return status;
}

static int run_task(const struct request *request, GError **err)
{
    g_auto(GStrv) parts = g_strsplit(request->task, ":", 2);
    gint64 task;
    if (g_strv_length(parts) != 2 ||
        !g_ascii_string_to_signed(parts[1], 10, 0, G_MAXINT, &task, NULL))
        return USAGE(err, "--task is for the jobs that --slurm submits");
    process_catch_signals();
    return pool_task(request->out, parts[0], (int)task, err) ? EXIT_HOLDS : EXIT_TROUBLE;
}

static void make_absolute(char **path)
{
    if (*path)
        text_replace(path, g_canonicalize_filename(*path, NULL));
}

static void set_default(int *number, int value)
{
    *number = *number == COURSE_FILE_UNSET ? value : *number;
}

/* The command line comes first, then the course file, and then the defaults. */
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
    set_default(&request->jobs, 1);
    set_default(&request->cpus, 1);
    set_default(&request->seconds, 0);
    set_default(&request->memory, DEFAULT_MEMORY_MB);
    set_default(&request->seed, 0);
    return true;
}

static int act(struct request *request, int count, char **operands, GError **err)
{
    if (request->out && request->task)
        return run_task(request, err);
    if (request->self_check && (count != 1 || request->checkout))
        return USAGE(err, "--self-check takes your checkout as its one operand");
    if (request->self_check)
        request->checkout = g_strdup(operands[0]);
    if (!request->sandbox)
        request->sandbox = g_strdup(request->self_check ? "none" : "bwrap");
    if (!request->out || !(request->checkout || (request->reference && count)))
        return USAGE(err, "grade needs --out, submissions, and --reference or --checkout; see "
                          "'vxstall grade --help'");
    if (!request->checkout && (request->prepare || request->launcher || request->build))
        return USAGE(err, "--prepare, --launcher and --build go with --checkout");
    if (request->part && !g_str_equal(request->part, "a"))
        return USAGE(err, "--part takes only 'a'");
    if (sandbox_find(request->sandbox) == SANDBOX_KINDS)
        return USAGE(err, "--sandbox takes bwrap, user or none");
    if (request->jobs < 1 || request->cpus < 1 || request->seconds < 0 || request->memory < 1)
        return USAGE(err, "-j, --cpus, --timeout and --memory take numbers above 0");
    for (char **path = request->expose; path && *path; path++)
        if (!g_file_test(*path, G_FILE_TEST_EXISTS))
            return USAGE(err, "--expose %s: no such file or folder", *path);
    make_absolute(&request->out);
    make_absolute(&request->checkout);
    return grade(request, operands, err);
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
        OPTION_TEXT("rubric", &request.rubric, "Default: rubric.ini in the output folder", "FILE"),
        OPTION_TEXT("marks", &request.marks, "Manual marks and overrides", "FILE.csv"),
        OPTION_LIST("regrade", &request.regrade, "Measure this submission again", "NAME"),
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
        "SUBMISSION...",
        "Grades submissions: diffs, files, checkouts or logs; loose, in archives, or a class's "
        "download.\n"
        "Exit code: 0 all were graded, 1 some were not, 2 wrong usage or a fault.",
        "vxstall grade --reference reference --out graded submissions.zip"};
    int status = cmd_parse(&argc, &argv, usage, options, err) && complete(&request, options, err)
                     ? act(&request, argc - 1, argv + 1, err)
                     : EXIT_TROUBLE;
    /* An interrupt leaves the results that have been written so far. */
    if (*err && request.gradescope && !process_interruption()) {
        g_autofree char *fault = feedback_gradescope_fault((*err)->message);
        file_write(request.gradescope, fault, NULL);
    }
    cmd_free_options(options);
    return status;
}
