#include "cmd/grade_options.h"

#include "base/file.h"
#include "cmd/cmd.h"

GOptionEntry *grade_options(struct request *request)
{
    *request = (struct request){.deadline = COURSE_FILE_UNSET,
                                .jobs = COURSE_FILE_UNSET,
                                .cpus = COURSE_FILE_UNSET,
                                .seconds = COURSE_FILE_UNSET,
                                .memory = COURSE_FILE_UNSET,
                                .seed = COURSE_FILE_UNSET};
    const GOptionEntry options[] = {
        OPTION_TEXT("course", &request->course, "Options that repeat (default: " COURSE_FILE ")",
                    "FILE"),
        OPTION_TEXT("reference", &request->reference,
                    "The series' logs; made from the checkout if missing", "DIR"),
        OPTION_TEXT("out", &request->out, "Where grades, feedback and measurements go", "DIR"),
        OPTION_TEXT("checkout", &request->checkout, "The course's Vortex, to grade source", "DIR"),
        OPTION_BUILD(&request->build),
        OPTION_PREPARE(&request->prepare),
        OPTION_LAUNCHER(&request->launcher),
        OPTION_LIST("expose", &request->expose, "Show this too in the sandbox", "PATH"),
        OPTION_TEXT("part", &request->part, "Grade only SimX and the runtime", "a"),
        OPTION_VARIANT(&request->variant),
        OPTION_LIST("compare", &request->compare, "Also look for copies of this course or solution",
                    "PATH"),
        OPTION_TEXT("rubric", &request->rubric, "Default: rubric.ini in the output folder", "FILE"),
        OPTION_TEXT("marks", &request->marks, "Manual marks and overrides", "FILE.csv"),
        OPTION_TEXT("accept", &request->accept,
                    "With a checkout: source (the default), or logs too", "KIND"),
        OPTION_LIST("regrade", &request->choices.regrade, "Measure this submission again", "NAME"),
        OPTION_LIST("latest", &request->choices.latest, "This student's work here is their latest",
                    "NAME"),
        OPTION_LIST("as-is", &request->choices.as_is,
                    "Grade what was understood of this submission", "NAME"),
        OPTION_TEXT("gradebook", &request->gradebook,
                    "The course system's table of students, to fill in", "FILE.csv"),
        OPTION_TEXT("assignment", &request->assignment, "Its column (default: Assignment 1)",
                    "NAME"),
        OPTION_TEXT("pattern", &request->pattern, "Another system's file names, as in {id}_{file}",
                    "TEXT"),
        OPTION_TEXT("due", &request->due, "As in '2026-10-05 23:59 Europe/Berlin'", "TIME"),
        OPTION_TEXT("penalty", &request->penalty, "For late work, as in '10% per day'", "RULE"),
        OPTION_LIST("extension", &request->extensions, "More days for a student, or a later date",
                    "NAME=DAYS"),
        OPTION_TEXT("gradescope", &request->gradescope, "Also keep results.json up to date here",
                    "FILE"),
        OPTION_TEXT("metadata", &request->metadata, "Gradescope's, for the time and the due date",
                    "FILE"),
        OPTION_INT("deadline", &request->deadline, "Stop after this (with --gradescope: 540)",
                   "SECONDS"),
        OPTION_TEXT("cpu-share", &request->cpu_share,
                    "Only see whether a right solution meets the deadline", "CPUS"),
        {"jobs", 'j', 0, G_OPTION_ARG_INT, &request->jobs, "Builds at a time (default: 1)", "N"},
        OPTION_FLAG("dry-run", &request->dry_run,
                    "Only say what was found, and how long it would take"),
        OPTION_FLAG("slurm", &request->slurm, "Build in a Slurm job array"),
        OPTION_INT("cpus", &request->cpus, "For each task of the array (default: 1)", "N"),
        OPTION_TEXT("sandbox", &request->sandbox, "bwrap (the default), user or none", "KIND"),
        OPTION_INT("timeout", &request->seconds,
                   "For each command (default: from the reference's times)", "SECONDS"),
        OPTION_INT("memory", &request->memory, "For each process (default: 4096)", "MB"),
        OPTION_INT("seed", &request->seed, "Of the random tests (default: a secret one)", "N"),
        OPTION_TEXT("self-check", &request->self_check,
                    "Check your own checkout, which started from REF", "REF"),
        {"task", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, &request->task, NULL, NULL},
        {0},
    };
    return g_memdup2(options, sizeof options);
}

bool grade_options_complete(struct request *request, const GOptionEntry *options, GError **err)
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
    request->deadline = or_default(
        request->deadline, request->gradescope || request->cpu_share ? DEADLINE_DEFAULT : 0);
    request->seed = or_default(request->seed, 0);
    return true;
}

bool grade_options_check(const struct request *request, const struct course *course, int count,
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
    double share;
    if (request->deadline < 0)
        return FAIL(err, "--deadline takes a number of seconds, or 0 for none");
    if (request->cpu_share && (!settings_number(request->cpu_share, &share) || share <= 0 ||
                               count || course_has_work(course) || !request->deadline))
        return FAIL(
            err, "--cpu-share takes a number above 0, a deadline, and a folder with no submission");
    for (char **path = request->expose; path && *path && (count || !course_has_work(course));
         path++)
        if (!g_file_test(*path, G_FILE_TEST_EXISTS))
            return FAIL(err, "--expose %s: no such file or folder", *path);
    return true;
}
