#include "grade/build/private.h"

#include "base/file.h"
#include "base/text.h"
#include "grade/build/output.h"
#include "grade/intake/lines.h"
#include "vortex/job/command.h"
#include "vortex/job/copy.h"
#include "vortex/micro/runner.h"
#include "vortex/source/types.h"

#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_CORES 8
#define MAX_OUTPUT (16 << 20)
#define COPY "source" /* holds the source and the build folder, laid out as the user's own */

enum place { PLACE_TMP, PLACE_SOURCE, PLACE_CACHE, PLACE_WRAPPER, PLACE_BUILD, PLACE_COUNT };

typedef struct private_copy {
    const struct store *store;
    bool trusted;
    int sharers; /* of the machine's cores */
    char *folder;
    char *source; /* in folder; so is build */
    char *build;
    struct sandbox *sandbox;
    const char *places[PLACE_COUNT]; /* as the commands see them */
} private_copy_t;

static const char *mount(struct private_copy *copy, const char *folder, const char *path,
                         bool writable)
{
    g_autofree char *inner =
        g_strconcat(copy->places[PLACE_TMP] ? "/vxstall/" : "/", file_below(path, folder), NULL);
    return sandbox_mount(copy->sandbox, path, inner, writable ? ACCESS_WRITE : ACCESS_READ);
}

/* purpose tells apart the copies that may be in use at one time. */
static struct private_copy copy_start(const struct store *store, const char *purpose, bool trusted)
{
    const struct setup *setup = &store->setup;
    char *folder = store_path(store, "work/jobs", purpose, "");
    g_autofree char *top = g_build_filename(folder, COPY, NULL);
    struct private_copy copy = {
        .store = store,
        .trusted = trusted,
        .sharers = setup->jobs,
        .folder = folder,
        .source = g_canonicalize_filename(setup->layout.source, top),
        .build = g_canonicalize_filename(setup->layout.build, top),
        .sandbox = sandbox_new(setup->sandbox, setup->limits.memory, !trusted, setup->hidden)};
    g_autofree char *work = g_build_filename(store->out, "work", NULL);
    g_autofree char *tmp = g_build_filename(folder, "tmp", NULL);
    g_autofree char *cache = g_build_filename(work, "cache", NULL);
    g_autofree char *wrapper = g_build_filename(work, "wrapper", NULL);
    copy.places[PLACE_TMP] = mount(&copy, folder, tmp, true);
    for (guint i = 0; i < setup->limits.exposed->len; i++)
        sandbox_expose(copy.sandbox, setup->limits.exposed->pdata[i]);
    copy.places[PLACE_SOURCE] = mount(&copy, folder, copy.source, trusted);
    copy.places[PLACE_CACHE] = mount(&copy, work, cache, trusted);
    copy.places[PLACE_WRAPPER] = mount(&copy, work, wrapper, false);
    copy.places[PLACE_BUILD] = mount(&copy, folder, copy.build, true);
    file_remove_tree(folder);
    return copy;
}

static void copy_clear(struct private_copy *copy)
{
    file_remove_tree(copy->folder);
    g_free(copy->folder);
    g_free(copy->source);
    g_free(copy->build);
    sandbox_free(copy->sandbox);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(private_copy_t, copy_clear)

/* The top is closed to others. What is in it is open to the user that the commands run as. */
static bool make_folders(const struct private_copy *copy, GError **err)
{
    g_autofree char *tmp = g_build_filename(copy->folder, "tmp", NULL);
    if (g_mkdir_with_parents(copy->folder, 0700) != 0)
        return FAIL_ERRNO(err, copy->folder);
    mode_t mask = umask(022);
    const char *const *path = ARGV(tmp, copy->source, copy->build);
    while (*path && file_make_folder(*path, err))
        path++;
    umask(mask);
    return !*path;
}

bool private_probe(const struct store *store, GError **err)
{
    g_autofree char *name = g_uuid_string_random();
    g_auto(private_copy_t) copy = copy_start(store, name, false);
    if (!make_folders(&copy, err))
        return false;
    if (!sandbox_hand_over(copy.sandbox, copy.folder, err))
        return false;
    return sandbox_probe(copy.sandbox, copy.places[PLACE_BUILD], err);
}

/* The source is links to the base, which no student's build can write, with the change on top. */
static bool lay_out(const struct private_copy *copy, const struct action *action, GError **err)
{
    const char *base = copy->store->base_folder;
    if (!make_folders(copy, err))
        return false;
    if (!copy_tree(base, copy->source, COPY_LINKS, err))
        return false;
    file_remove_tree(copy->build);
    if (!make_folders(copy, err))
        return false;
    if (copy->trusted)
        return true;
    g_autofree char *change = store_path(copy->store, "work/changes", action->key, "");
    if (!copy_tree(change, copy->source, COPY_CHANGES, err))
        return false;
    g_autofree char *unpatched = store_unpatched_key(copy->store, action->testbench);
    g_autofree char *kernels = store_path(copy->store, "work/kernels", unpatched, "");
    if (!file_is_folder(kernels))
        return true;
    return copy_tree(kernels, copy->build, COPY_FILES, err);
}

static bool move(const char *from, const char *to, GError **err)
{
    g_autofree char *parent = g_path_get_dirname(to);
    if (!file_make_folder(parent, err))
        return false;
    if (rename(from, to) != 0)
        return FAIL_ERRNO(err, to);
    return true;
}

static bool replace_base(const struct private_copy *copy, GError **err)
{
    const char *base = copy->store->base_folder;
    g_autofree char *old = g_build_filename(copy->folder, "old", NULL);
    if (!process_call(NULL, ARGV("chmod", "-R", "go+rX,go-w", copy->source), err))
        return false;
    if (!move(base, old, err))
        return false;
    return move(copy->source, base, err);
}

/* Whether a file of the build folder is one of the source's, which Vortex's configure copied. */
static bool is_copied(const char *source, const char *build, const char *name)
{
    g_autofree char *original = g_build_filename(source, name, NULL);
    g_autofree char *copy = g_build_filename(build, name, NULL);
    struct stat theirs;
    struct stat ours;
    if (stat(original, &theirs) != 0 || lstat(copy, &ours) != 0)
        return false;
    return theirs.st_size == ours.st_size && theirs.st_mtime == ours.st_mtime &&
           theirs.st_mtim.tv_nsec == ours.st_mtim.tv_nsec;
}

/* Moves the kernels and the copied files, which no change has a part in, out of a build folder. */
static bool keep_reusable(const char *source, const char *build, const char *kept, GError **err)
{
    g_autoptr(GPtrArray) names = file_walk_all(build);
    if (!file_make_folder(kept, err))
        return false;
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        if (!text_matches("^" MICRO_APP "/.*\\.(S|bin)$", name) && !is_copied(source, build, name))
            continue;
        g_autofree char *from = g_build_filename(build, name, NULL);
        g_autofree char *to = g_build_filename(kept, name, NULL);
        if (!move(from, to, err))
            return false;
    }
    return true;
}

/* Students' builds start from what the unpatched ones added to the source and can be used again. */
static bool keep_baseline(const struct private_copy *copy, const struct action *action,
                          GError **err)
{
    g_autofree char *kept = g_build_filename(copy->folder, "kept", NULL);
    if (!keep_reusable(copy->source, copy->build, kept, err))
        return false;
    file_remove_tree(copy->build);
    if (testbenches[action->testbench].first && !replace_base(copy, err))
        return false;
    g_autofree char *kernels = store_path(copy->store, "work/kernels", action->key, "");
    file_remove_tree(kernels);
    return move(kept, kernels, err);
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
static bool only_adds(const struct private_copy *copy, const char *types)
{
    g_autofree char *base = file_read_in(copy->store->base_folder, VORTEX_TYPES);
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
static long threads_of(const struct private_copy *copy)
{
    g_autofree char *answer = process_output(NULL, ARGV("nproc"), NULL);
    long cores = g_ascii_strtoll(answer ? answer : "1", NULL, 10);
    return MAX((g_getenv("OMP_NUM_THREADS") ? cores : MIN(cores, MAX_CORES)) / copy->sharers, 1);
}

/*
 * Only what a build needs: the grader's own environment may hold secrets. Every solution changes
 * the generated VX_types.h, which every source includes. The cache is told to overlook that header,
 * and a change that does more than add to it is looked up by the preprocessor's output instead.
 */
static GStrv build_settings(const struct private_copy *copy, const char *types)
{
    const char *const *places = copy->places;
    size_t inside = strlen(copy->build) - strlen(copy->folder);
    g_autofree char *top = g_strndup(places[PLACE_BUILD], strlen(places[PLACE_BUILD]) - inside);
    g_autofree char *path = g_strconcat(places[PLACE_WRAPPER], ":", g_getenv("PATH"), NULL);
    g_autofree char *threads = g_strdup_printf("%ld", threads_of(copy));
    g_autofree char *make_flags = g_strconcat("-j", threads, NULL);
    const char *const settings[][2] = {
        {"PATH", path},
        {"VERILATOR_PATH", places[PLACE_WRAPPER]},
        {"HOME", g_get_home_dir()},
        {"TMPDIR", places[PLACE_TMP]},
        {"MAKEFLAGS", make_flags},
        {"JOBS", threads},
        {"THREADS", threads},
        {"CCACHE_DIR", places[PLACE_CACHE]},
        {"CCACHE_TEMPDIR", places[PLACE_TMP]},
        {"CCACHE_BASEDIR", top},
        {"CCACHE_NOHASHDIR", "1"},
        {"CCACHE_NOSTATS", "1"},
        {"CCACHE_COMPILERCHECK", "content"},
        {"CCACHE_UMASK", "022"},
        {"CCACHE_SLOPPINESS", "include_file_mtime,include_file_ctime,time_macros,pch_defines"},
        {"CCACHE_IGNOREHEADERS", "../../VX_types.h:../../sw/VX_types.h:../../../sw/VX_types.h"},
    };
    GStrv environment = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        environment = g_environ_setenv(environment, settings[i][0], settings[i][1], true);
    if (copy->trusted)
        return g_environ_setenv(environment, "VXSTALL_CACHING", "1", true);
    const char *lookup = only_adds(copy, types) ? "CCACHE_READONLY_DIRECT" : "CCACHE_NODIRECT";
    for (const char *const *name = ARGV("CCACHE_READONLY", "VXSTALL_MERGE", lookup); *name; name++)
        environment = g_environ_setenv(environment, *name, "1", true);
    return environment;
}

static bool run_apps(const struct job *job, enum part part, const char *log,
                     struct measurement *measurement, GError **err)
{
    for (size_t i = 0; i < APP_COUNT; i++) {
        const char *app = handout_apps[i];
        g_autofree char *own = g_strconcat(log, ".", app, NULL);
        const struct launch launch = {.app = (char *)app,
                                      .arguments = (char *)app_arguments(part, app)};
        struct process_end end;
        unlink(own);
        if (!job_launch(job, &launch, own, &end, err))
            return false;
        if (!output_read_app(measurement->results->assignment, measurement, app, own, &end, err))
            return false;
        if (measurement_printout(measurement, app)->outcome == OUTCOME_PASSED)
            unlink(own);
    }
    return true;
}

/* Vortex's Makefiles take these from the environment. The prepare command does not see them. */
static GPtrArray *list_variables(const struct testbench *testbench)
{
    GPtrArray *variables = g_ptr_array_new();
    if (config_find(testbench->config)->xlen == 64)
        g_ptr_array_add(variables, "XLEN=64");
    if (testbench->debug)
        g_ptr_array_add(variables, "DEBUG=0");
    if (testbench->without_inlining)
        g_ptr_array_add(variables, "VXSTALL_VERILATOR_FLAGS=-fno-inline");
    if (testbench->only_compiled)
        g_ptr_array_add(variables, "VXSTALL_ONLY_COMPILE=1");
    return variables;
}

static bool run_microtests(const struct job *job, const struct testbench *testbench,
                           const struct plan *plan, const char *log, struct micro_launch *result,
                           GError **err)
{
    struct process_end end;
    if (!job_prepare(job, log, &end, err))
        return false;
    if (!process_succeeded(&end)) {
        result->outcome =
            end.ending == ENDING_EXITED ? OUTCOME_DID_NOT_BUILD : outcome_of_process(&end);
        result->reason = g_strdup("the prepare command failed");
        result->text = command_log(log, err);
        return result->text != NULL;
    }
    g_autoptr(GPtrArray) variables = list_variables(testbench);
    if (!job_launch(job, &(struct launch){.app = MICRO_APP, .variables = variables}, log, &end,
                    err))
        return false;
    return micro_launch_read(plan, log, &end, result, err);
}

static bool run_job(const struct job *job, const struct testbench *testbench,
                    const struct plan *plan, const char *log, struct measurement *measurement,
                    GError **err)
{
    g_auto(micro_launch_t) result = {0};
    if (!run_microtests(job, testbench, plan, log, &result, err))
        return false;
    measurement->outcome = result.outcome;
    measurement->slowest_ms = result.slowest_ms;
    if (result.outcome != OUTCOME_PASSED) {
        text_replace(&measurement->errors, output_errors(result.reason, result.text));
        return true;
    }
    output_read_counters(measurement, result.text);
    if (testbench->printer)
        output_read_reports(measurement, result.text);
    if (!testbench->apps)
        return true;
    return run_apps(job, testbench->part, log, measurement, err);
}

/* Nothing is written into the build folder once the student's code has had it. */
static bool write_tests(const struct private_copy *copy, const struct testbench *testbench,
                        const struct plan *plan, GError **err)
{
    g_autofree char *app = g_build_filename(copy->build, MICRO_APP, NULL);
    if (!plan_write(plan, app, err))
        return false;
    g_autofree char *figures = output_figures(plan);
    if (testbench->printer && !file_write_in(app, "figures", figures, err))
        return false;
    return sandbox_hand_over(copy->sandbox, copy->folder, err);
}

static bool fill(const struct private_copy *copy, enum testbench_id id, const struct suite *suite,
                 struct time_limits limits, const char *log, struct measurement *measurement,
                 GError **err)
{
    const struct store *store = copy->store;
    const struct testbench *testbench = &testbenches[id];
    const struct config *config = config_find(testbench->config);
    struct plan plan = {
        .suite = suite, .tests = measurement->results->tests, .seconds = limits.kernel};
    g_autofree char *types = file_read_in(copy->source, VORTEX_TYPES);
    follow_addresses(types, &plan);
    if (!write_tests(copy, testbench, &plan, err))
        return false;

    g_autoptr(GPtrArray) wrapper = sandbox_words(copy->sandbox, copy->places[PLACE_BUILD]);
    g_auto(GStrv) environment = build_settings(copy, types);
    const struct confinement confinement = {.wrapper = wrapper,
                                            .environment = environment,
                                            .max_output = MAX_OUTPUT,
                                            .is_noise = output_is_noise};
    g_autofree char *defines = testbench_defines(testbench);
    struct job job = {.workspace = store->setup.layout,
                      .configuration = {.driver = (char *)model_names[testbench->part],
                                        .cores = config->cores,
                                        .defines = defines,
                                        .without_perf = testbench->without_perf},
                      .seconds = limits.command,
                      .confinement = &confinement};
    job.workspace.source = (char *)copy->places[PLACE_SOURCE];
    job.workspace.build = (char *)copy->places[PLACE_BUILD];
    if (!run_job(&job, testbench, &plan, log, measurement, err))
        return false;
    if (file_disk_is_full(copy->folder, 0))
        return FAIL(err, "the disk of %s is full", store->out);
    return true;
}

static struct measurement *start_measurement(const struct store *store, enum testbench_id testbench,
                                             const struct suite *suite)
{
    const char *base = store->base_folder;
    struct results *results = results_new(
        store->assignment, model_names[testbenches[testbench].part], store->setup.seed, base);
    results->breakdown_class = 0;
    for (guint i = 0; i < suite->tests->len; i++)
        g_ptr_array_add(results->tests, test_copy(suite->tests->pdata[i]));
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

struct measurement *private_measure(const struct store *store, const struct action *action,
                                    bool trusted, struct time_limits limits, const char *log,
                                    GError **err)
{
    g_auto(private_copy_t) copy = copy_start(store, file_base_name(log), trusted);
    if (trusted && testbenches[action->testbench].first)
        copy.sharers = 1;
    g_autoptr(GTimer) timer = g_timer_new();
    g_autoptr(suite_t) suite = testbench_suite(store->assignment, action->testbench,
                                               store->setup.seed, action->unpatched, err);
    if (!suite)
        return NULL;
    g_autoptr(measurement_t) measurement = start_measurement(store, action->testbench, suite);
    int used = cpu_seconds(&measurement->peak_mb);
    unlink(log);
    if (!lay_out(&copy, action, err))
        return NULL;
    if (!fill(&copy, action->testbench, suite, limits, log, measurement, err))
        return NULL;
    measurement->seconds = (int)g_timer_elapsed(timer, NULL);
    measurement->cpu_seconds = cpu_seconds(&measurement->peak_mb) - used;
    if (measurement_worst(measurement) == OUTCOME_PASSED)
        unlink(log);
    if (!trusted || measurement->outcome != OUTCOME_PASSED)
        return g_steal_pointer(&measurement);

    /* Only a trusted build's config.mk may be read by make outside the sandbox. */
    if (!build_tools(copy.build, &measurement->tools, err))
        return NULL;
    if (!keep_baseline(&copy, action, err))
        return NULL;
    return g_steal_pointer(&measurement);
}
