#include "grade/build/job.h"

#include "base/file.h"
#include "base/text.h"
#include "grade/build/output.h"
#include "grade/intake/lines.h"
#include "vortex/micro/runner.h"
#include "vortex/source/types.h"

#include <sys/resource.h>
#include <unistd.h>

#define MAX_CORES 8
#define COPY "source" /* holds the source and the build folder, laid out as the user's own */

enum place { PLACE_TMP, PLACE_SOURCE, PLACE_CACHE, PLACE_WRAPPER, PLACE_BUILD, PLACE_COUNT };

typedef struct job {
    const struct store *store;
    bool trusted;
    int sharers; /* of the machine's cores */
    char *folder;
    char *source; /* below folder; so is build */
    char *build;
    struct sandbox *sandbox;
    const char *places[PLACE_COUNT]; /* as the commands see them */
} job_t;

static const char *mount(struct job *job, const char *folder, const char *name, bool writable)
{
    g_autofree char *outer = g_build_filename(folder, name, NULL);
    g_autofree char *inner = g_strconcat(job->places[PLACE_TMP] ? "/vxstall/" : "/", name, NULL);
    return sandbox_mount(job->sandbox, outer, inner, writable ? ACCESS_WRITE : ACCESS_READ);
}

static char *in_copy(const char *path)
{
    return g_build_filename(COPY, g_str_equal(path, ".") ? NULL : path, NULL);
}

/* purpose tells apart the jobs that may run at one time. */
static struct job job_start(const struct store *store, const char *purpose, bool trusted)
{
    const struct setup *setup = &store->setup;
    g_autofree char *work = g_build_filename(store->out, "work", NULL);
    struct job job = {store, trusted, setup->jobs, store_path(store, "work/jobs", purpose, ""),
                      .sandbox =
                          sandbox_new(setup->sandbox, setup->memory, !trusted, setup->hidden)};
    job.places[PLACE_TMP] = mount(&job, job.folder, "tmp", true);
    for (guint i = 0; i < setup->exposed->len; i++)
        sandbox_expose(job.sandbox, setup->exposed->pdata[i]);
    job.source = in_copy(setup->source);
    job.build = in_copy(setup->build);
    job.places[PLACE_SOURCE] = mount(&job, job.folder, job.source, trusted);
    job.places[PLACE_CACHE] = mount(&job, work, "cache", trusted);
    job.places[PLACE_WRAPPER] = mount(&job, work, "wrapper", false);
    job.places[PLACE_BUILD] = mount(&job, job.folder, job.build, true);
    file_remove_tree(job.folder);
    return job;
}

static void job_clear(struct job *job)
{
    file_remove_tree(job->folder);
    g_free(job->folder);
    g_free(job->source);
    g_free(job->build);
    sandbox_free(job->sandbox);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(job_t, job_clear)

/* The script runs in the job's folder, and has $source and $build. */
static bool shell(const struct job *job, const char *script, const char *first, const char *second,
                  GError **err)
{
    g_autofree char *whole = g_strconcat("source=$3 build=$4\n", script, NULL);
    g_autofree char *output =
        file_make_folder(job->folder, err)
            ? process_output(job->folder,
                             ARGV("sh", "-ec", whole, "sh", first, second, job->source, job->build),
                             err)
            : NULL;
    return output != NULL;
}

bool job_probe(const struct store *store, GError **err)
{
    g_autofree char *name = g_uuid_string_random();
    g_auto(job_t) job = job_start(store, name, false);
    return shell(&job, "umask 022; chmod 700 .; mkdir -p \"$source\" \"$build\" tmp", "", "",
                 err) &&
           sandbox_hand_over(job.sandbox, job.folder, err) &&
           sandbox_probe(job.sandbox, job.places[PLACE_BUILD], err);
}

/* The source is links to the base, which no student's build can write, with the change on top. */
static bool lay_out(const struct job *job, const char *key, const char *unpatched, GError **err)
{
    return shell(
               job,
               "umask 022; chmod 700 .; mkdir -p \"$source\" tmp; cp -al ../../base/. \"$source\"\n"
               "rm -rf \"$build\"; mkdir -p \"$build\"",
               "", "", err) &&
           (job->trusted ||
            shell(
                job,
                "umask 022\n"
                "cp -R --remove-destination --no-preserve=mode \"../../changes/$1/.\" \"$source\"\n"
                "[ ! -d \"../../kernels/$2\" ] || cp -a \"../../kernels/$2\" \"$build/" MICRO_APP
                "\"",
                key, unpatched, err));
}

/* Students' builds start from what the first unpatched one added to the source, and from its
 * kernels. */
static bool keep_baseline(const struct job *job, const struct action *action, GError **err)
{
    return shell(job,
                 "mv \"$build\" build\n"
                 "[ -z \"$2\" ] || { chmod -R go+rX,go-w \"$source\"; mv ../../base old\n"
                 "mv \"$source\" ../../base; }\n"
                 "rm -rf \"../../kernels/$1\" build/" MICRO_APP "/host build/" MICRO_APP
                 "/printer\n"
                 "mkdir -p ../../kernels; mv build/" MICRO_APP " \"../../kernels/$1\"",
                 action->key, testbenches[action->testbench].first ? "first" : "", err);
}

/* A counter at another address is one mistake, so the tests follow it there. */
static void follow_addresses(const char *types, struct plan *plan)
{
    for (enum unit place = UNIT_FPU; types && place < UNIT_COUNT; place++) {
        int64_t address =
            vortex_lookup(types, "csr_mpm_core", plan->suite->assignment->counters[place].name);
        plan->moved[place - UNIT_FPU] =
            address >= CSR_FIRST && address < CSR_FIRST + CSR_SLOTS ? (int)address : 0;
    }
}

/* Whether the types file only gains lines, which cannot change a source that does not use them. */
static bool only_adds(const struct job *job, const char *types)
{
    g_autofree char *base = file_read_in(job->store->out, "work/base/" VORTEX_TYPES);
    g_autoptr(GPtrArray) lacking = lines_only_in(base ? base : "", types ? types : "");
    for (guint i = 0; i < lacking->len; i++)
        if (*(char *)lacking->pdata[i] != '#')
            return false;
    return true;
}

/*
 * nproc heeds the CPU affinity and OMP_NUM_THREADS. Without that variable, a large machine is taken
 * for a shared one.
 */
static long threads_of(const struct job *job)
{
    g_autofree char *answer = process_output(NULL, ARGV("nproc"), NULL);
    long cores = g_ascii_strtoll(answer ? answer : "1", NULL, 10);
    return MAX((g_getenv("OMP_NUM_THREADS") ? cores : MIN(cores, MAX_CORES)) / job->sharers, 1);
}

/*
 * Only what a build needs: the grader's own environment may hold secrets. Every solution changes
 * the generated VX_types.h, which every source includes. The cache is told to overlook that header,
 * and a change that does more than add to it is looked up by the preprocessor's output instead.
 */
static GStrv build_settings(const struct job *job, const char *types)
{
    const char *const *places = job->places;
    g_autofree char *top =
        g_strndup(places[PLACE_BUILD], strlen(places[PLACE_BUILD]) - strlen(job->build) - 1);
    long threads = threads_of(job);
    g_autofree char *all = g_strdup_printf(
        "PATH=%s:%s\nHOME=%s\nTMPDIR=%s\nMAKEFLAGS=-j%ld\nJOBS=%ld\nTHREADS=%ld\n"
        "CCACHE_DIR=%s\nCCACHE_TEMPDIR=%s\nCCACHE_BASEDIR=%s\nCCACHE_NOHASHDIR=1\n"
        "CCACHE_NOSTATS=1\nCCACHE_COMPILERCHECK=content\nCCACHE_UMASK=022\n"
        "CCACHE_SLOPPINESS=include_file_mtime,include_file_ctime,time_macros,pch_defines\n"
        "CCACHE_IGNOREHEADERS=../../VX_types.h:../../sw/VX_types.h:../../../sw/VX_types.h\n%s",
        places[PLACE_WRAPPER], g_getenv("PATH"), g_get_home_dir(), places[PLACE_TMP], threads,
        threads, threads, places[PLACE_CACHE], places[PLACE_TMP], top,
        job->trusted            ? "VXSTALL_CACHING=1"
        : only_adds(job, types) ? "CCACHE_READONLY=1\nCCACHE_READONLY_DIRECT=1\nVXSTALL_MERGE=1"
                                : "CCACHE_READONLY=1\nCCACHE_NODIRECT=1\nVXSTALL_MERGE=1");
    return g_strsplit(all, "\n", -1);
}

static bool run_apps(const struct assignment *assignment, const struct context *context,
                     enum testbench_id testbench, const char *log, struct measurement *measurement,
                     GError **err)
{
    for (size_t i = 0; i < APP_COUNT; i++) {
        g_autofree char *own = g_strconcat(log, ".", handout_apps[i], NULL);
        struct launch launch = {
            model_names[testbenches[testbench].part], handout_apps[i], .cores = 1,
            .arguments = app_arguments(testbenches[testbench].part, handout_apps[i])};
        struct process_end end;
        unlink(own);
        if (!command_launch(context, &launch, own, &end, err) ||
            !output_read_app(assignment, measurement, handout_apps[i], own, &end, err))
            return false;
        if (measurement_printout(measurement, handout_apps[i])->outcome == OUTCOME_PASSED)
            unlink(own);
    }
    return true;
}

/* Vortex's Makefiles take these from the environment. The prepare command does not see them. */
static bool launch_testbench(const struct context *context, const struct testbench *testbench,
                             const struct plan *plan, const char *log, struct launched *launched,
                             GError **err)
{
    const struct config *config = config_find(testbench->config);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (const char *const *setting = context->settings; *setting; setting++)
        g_strv_builder_add(builder, *setting);
    if (config->xlen == 64)
        g_strv_builder_add(builder, "XLEN=64");
    if (testbench->debug)
        g_strv_builder_add(builder, "DEBUG=0");
    if (testbench->only_compiled)
        g_strv_builder_add(builder, "VXSTALL_ONLY_COMPILE=1");
    g_auto(GStrv) settings = g_strv_builder_end(builder);
    struct context own = *context;
    own.settings = (const char *const *)settings;
    struct launch launch = {model_names[testbench->part], MICRO_APP, config->cores, config->defines,
                            .without_perf = testbench->without_perf};
    return testbench->only_compiled
               ? runner_call(plan->suite->assignment, &own, &launch, log, launched, err)
               : runner_launch(plan, &own, launch.driver, log, launched, err);
}

static bool run_commands(const struct context *context, enum testbench_id testbench,
                         const struct plan *plan, const char *log, struct measurement *measurement,
                         GError **err)
{
    struct process_end end;
    g_auto(launched_t) launched = {0};
    if (!command_prepare(context, log, &end, err))
        return false;
    if (!command_succeeded(&end)) {
        launched.outcome =
            end.ending == ENDING_EXITED ? OUTCOME_DID_NOT_BUILD : outcome_of_process(&end);
        launched.reason = g_strdup("the prepare command failed");
        if (!(launched.text = command_log(log, err)))
            return false;
    } else if (!launch_testbench(context, &testbenches[testbench], plan, log, &launched, err)) {
        return false;
    }
    measurement->outcome = launched.outcome;
    measurement->slowest_ms = launched.slowest_ms;
    if (launched.outcome != OUTCOME_PASSED) {
        measurement->errors = output_errors(launched.reason, launched.text);
        return true;
    }
    output_read_counters(measurement, launched.text);
    if (testbenches[testbench].printer)
        output_read_reports(measurement, launched.text);
    return !testbenches[testbench].apps ||
           run_apps(plan->suite->assignment, context, testbench, log, measurement, err);
}

static struct measurement *start_measurement(const struct store *store, enum testbench_id testbench)
{
    g_autofree char *base = store_path(store, "work", "base", "");
    g_autoptr(json_t) origin = json_object();
    struct results *results =
        results_new(store->assignment, model_names[testbenches[testbench].part], store->setup.seed,
                    origin, base);
    results->breakdown_class = 0;
    for (guint i = 0; i < store->suites[testbench]->tests->len; i++)
        g_ptr_array_add(results->tests, test_copy(store->suites[testbench]->tests->pdata[i]));
    return measurement_new(results);
}

/* Of all the commands that this process has run so far. */
static int cpu_seconds(int *peak_mb)
{
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    *peak_mb = (int)(usage.ru_maxrss / 1024);
    return (int)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec);
}

struct measurement *job_run(const struct store *store, const struct action *action,
                            struct time_limits limits, const char *log, json_t **tools,
                            GError **err)
{
    g_autofree char *purpose = g_path_get_basename(log);
    g_auto(job_t) job = job_start(store, purpose, tools != NULL);
    job.sharers = job.trusted && testbenches[action->testbench].first ? 1 : job.sharers;
    g_autoptr(GTimer) timer = g_timer_new();
    g_autoptr(measurement_t) measurement = start_measurement(store, action->testbench);
    g_autofree char *unpatched = store_unpatched_key(store, action->testbench);
    int used = cpu_seconds(&measurement->peak_mb);
    unlink(log);
    if (!lay_out(&job, action->key, unpatched, err))
        return NULL;
    struct plan plan = {store->suites[action->testbench], measurement->results->tests,
                        .seconds = limits.kernel};
    g_autofree char *source = g_build_filename(job.folder, job.source, NULL);
    g_autofree char *types = file_read_in(source, VORTEX_TYPES);
    follow_addresses(types, &plan);
    g_autoptr(GPtrArray) words = sandbox_words(job.sandbox, job.places[PLACE_BUILD]);
    g_auto(GStrv) settings = build_settings(&job, types);
    struct context context = {store->setup.prepare,
                              store->setup.launcher,
                              job.places[PLACE_SOURCE],
                              job.places[PLACE_BUILD],
                              limits.command,
                              JOB_MAX_OUTPUT,
                              words,
                              (const char *const *)settings,
                              store->setup.tooldir,
                              output_is_noise};
    /* Nothing is written into the build folder once the student's code has had it. */
    g_autofree char *build = g_build_filename(job.folder, job.build, NULL);
    g_autofree char *app = g_build_filename(build, MICRO_APP, NULL);
    g_autofree char *figures = output_figures(&plan);
    if (!plan_write(&plan, app, err) ||
        (testbenches[action->testbench].printer && !file_write_in(app, "figures", figures, err)) ||
        !sandbox_hand_over(job.sandbox, job.folder, err) ||
        !run_commands(&context, action->testbench, &plan, log, measurement, err))
        return NULL;
    if (file_disk_is_full(job.folder, 0)) {
        error_set(err, ERROR_OTHER, "the disk of %s is full", store->out);
        return NULL;
    }
    measurement->seconds = (int)g_timer_elapsed(timer, NULL);
    measurement->cpu_seconds = cpu_seconds(&measurement->peak_mb) - used;
    if (measurement_worst(measurement) == OUTCOME_PASSED)
        unlink(log);
    /* Only a trusted build's config.mk may be read by make outside the sandbox. */
    if (tools && measurement->outcome == OUTCOME_PASSED &&
        (!(*tools = build_tools(build, err)) || !keep_baseline(&job, action, err)))
        return NULL;
    return g_steal_pointer(&measurement);
}
