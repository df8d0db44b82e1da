#include "grade/workshop.h"

#include "base/file.h"
#include "base/text.h"
#include "grade/change.h"
#include "grade/sandbox.h"
#include "micro/runner.h"
#include "place/survey.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define KERNEL_SECONDS 20
#define SIGNAL_SECONDS 2
#define MIN_SECONDS 120
#define MAX_ERROR_LINES 8

/* One configuration a part: two cores show the printer, and two slices the sum over them. */
static const char *const part_configs[PART_COUNT] = {"wide", "slices"};

static char *path_of(const struct workshop *workshop, const char *folder, const char *key,
                     const char *suffix)
{
    return g_strconcat(workshop->out, "/", folder, "/", key, suffix, NULL);
}

static struct workshop *workshop_new(const char *out, json_t *setup)
{
    struct workshop *workshop = g_new0(struct workshop, 1);
    *workshop = (struct workshop){g_canonicalize_filename(out, NULL), setup};
    return workshop;
}

struct workshop *workshop_open(const char *out, GError **err)
{
    g_autofree char *path = g_build_filename(out, "measured/setup.json", NULL);
    json_t *setup = stored_load(path, WORKSHOP_FORMAT, WORKSHOP_VERSION, err);
    return setup ? workshop_new(out, setup) : NULL;
}

void workshop_free(struct workshop *workshop)
{
    g_free(workshop->out);
    json_decref(workshop->setup);
    g_free(workshop);
}

static struct suite *part_suite(const struct workshop *workshop, enum part part)
{
    return suite_new((struct suite_options){(guint32)json_get_int(workshop->setup, "seed"),
                                            ARGV("attribution"), config_find(part_configs[part])});
}

static bool make_folders(const struct workshop *workshop, GError **err)
{
    static const struct {
        const char *name;
        mode_t mode;
    } folders[] = {{"measured", 0700},  {"work", 0711},       {"work/changes", 0700},
                   {"work/jobs", 0711}, {"work/cache", 0755}, {"work/wrapper", 0755}};
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *path = g_build_filename(workshop->out, folders[i].name, NULL);
        if (!file_make_folder(path, err) ||
            (chmod(path, folders[i].mode) != 0 && !FAIL_ERRNO(err, path)))
            return false;
    }
    g_autofree char *data = file_data_path("grading");
    g_autofree char *script = file_read_in(data, "compiler.sh");
    g_autofree char *wrapper = path_of(workshop, "work/wrapper", "g++", "");
    return (script || FAIL(err, "%s/compiler.sh cannot be read", data)) &&
           file_update_in(wrapper, NULL, script, err) &&
           (chmod(wrapper, 0755) == 0 || FAIL_ERRNO(err, wrapper));
}

struct workshop *workshop_create(const char *out, json_t *setup, GError **err)
{
    json_int_t seed = g_random_int_range(2, G_MAXINT32);
    if (file_exists_in(out, "measured/setup.json")) {
        struct workshop *earlier = workshop_open(out, err);
        if (!earlier)
            return NULL;
        seed = json_get_int(earlier->setup, "seed");
        workshop_free(earlier);
    }
    struct workshop *workshop = workshop_new(out, stored_new(WORKSHOP_FORMAT, WORKSHOP_VERSION));
    json_object_set_new(workshop->setup, "seed", json_integer(seed));
    json_object_update(workshop->setup, setup);
    g_autoptr(suite_t) suite = part_suite(workshop, PART_A);
    g_autoptr(json_t) inputs =
        json_pack("[OOOO]", json_object_get(setup, "base"), json_object_get(setup, "prepare"),
                  json_object_get(setup, "launcher"), suite->tests);
    g_autofree char *text = stored_text(inputs);
    g_autofree char *digest = text_digest(text);
    json_object_set_new(workshop->setup, "digest", json_string(digest));
    g_autofree char *path = path_of(workshop, "measured", "setup", ".json");
    if (make_folders(workshop, err) && stored_save(path, workshop->setup, err))
        return workshop;
    workshop_free(workshop);
    return NULL;
}

char *workshop_baseline_key(const struct workshop *workshop, enum part part)
{
    return g_strconcat(part_names[part], "-unpatched-", json_get_text(workshop->setup, "digest"),
                       NULL);
}

char *workshop_submit(const struct workshop *workshop, enum part part, struct tree *tree,
                      GError **err)
{
    g_autoptr(GString) all = g_string_new(json_get_text(workshop->setup, "digest"));
    g_autoptr(tree_t) own = tree_new(tree->read, tree->source);
    text_sort(tree->changed);
    for (guint i = 0; i < tree->changed->len; i++) {
        const char *path = tree->changed->pdata[i];
        if (!change_belongs(path, part))
            continue;
        tree_set(own, path, g_strdup(tree_get(tree, path)));
        g_autofree char *digest =
            g_compute_checksum_for_string(G_CHECKSUM_SHA256, tree_get(tree, path), -1);
        g_string_append_printf(all, "\n%s %s", path, digest);
    }
    g_autofree char *digest = text_digest(all->str);
    g_autofree char *key = g_strconcat(part_names[part], "-", digest, NULL);
    g_autofree char *folder = path_of(workshop, "work/changes", key, "");
    return workshop_has_result(workshop, key) || tree_write(own, folder, err)
               ? g_steal_pointer(&key)
               : NULL;
}

static json_t *limits_of(const struct workshop *workshop)
{
    return json_pack("[II]", (json_int_t)json_get_int(workshop->setup, "timeout"),
                     (json_int_t)json_get_int(workshop->setup, "memory"));
}

json_t *workshop_result(const struct workshop *workshop, const char *key)
{
    g_autofree char *path = path_of(workshop, "measured", key, ".json");
    g_autoptr(json_t) result = results_load(path, NULL);
    g_autoptr(json_t) limits = limits_of(workshop);
    /* What failed under other limits gets another try. */
    if (*json_get_text(result, "problem") && !json_equal(limits, json_object_get(result, "limits")))
        return NULL;
    return g_steal_pointer(&result);
}

bool workshop_has_result(const struct workshop *workshop, const char *key)
{
    g_autoptr(json_t) result = workshop_result(workshop, key);
    return result != NULL;
}

void workshop_forget(const struct workshop *workshop, const char *key)
{
    g_autofree char *path = path_of(workshop, "measured", key, ".json");
    unlink(path);
}

/* One build, in folders that exist only while it runs. */
typedef struct job {
    const struct workshop *workshop;
    enum part part;
    char *folder;
    char *cache;
    char *wrapper;
    char *log;
    struct confinement confinement;
} job_t;

static struct job job_start(const struct workshop *workshop, const char *key)
{
    struct job job = {workshop,
                      key[0] == 'b' ? PART_B : PART_A,
                      path_of(workshop, "work/jobs", key, ""),
                      path_of(workshop, "work", "cache", ""),
                      path_of(workshop, "work", "wrapper", ""),
                      path_of(workshop, "measured", key, ".launch"),
                      {0}};
    job.confinement = (struct confinement){workshop->setup, job.folder, job.cache, job.wrapper,
                                           strstr(key, "-unpatched-")};
    file_remove_tree(job.folder);
    unlink(job.log);
    return job;
}

static void job_clear(struct job *job)
{
    file_remove_tree(job->folder);
    g_free(job->folder);
    g_free(job->cache);
    g_free(job->wrapper);
    g_free(job->log);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(job_t, job_clear)

static bool shell(const struct job *job, const char *script, const char *argument, GError **err)
{
    g_autofree char *output =
        file_make_folder(job->folder, err)
            ? process_output(job->folder, ARGV("sh", "-ec", script, "sh", argument), err)
            : NULL;
    return output != NULL;
}

bool workshop_probe(const struct workshop *workshop, GError **err)
{
    g_autofree char *name = g_uuid_string_random();
    g_auto(job_t) job = job_start(workshop, name);
    return shell(&job, "chmod 700 .; mkdir source build tmp", "", err) &&
           sandbox_hand_over(&job.confinement, err) && sandbox_probe(&job.confinement, err);
}

/* The source is links to the base, which no student's build can write, with the change on top. */
static bool lay_out(const struct job *job, const char *key, GError **err)
{
    if (job->confinement.trusted)
        return shell(job, "mkdir build tmp; cp -al ../../base source", "", err);
    return shell(
        job,
        "umask 022; chmod 700 .; mkdir build tmp; cp -al ../../base source\n"
        "cp -R --remove-destination --no-preserve=mode \"../../changes/$1/.\" source\n"
        "kernels=../../kernels-${1%%-*}; [ ! -d $kernels ] || cp -a $kernels build/" MICRO_APP,
        key, err);
}

/* Students' builds start from what the unpatched one added to the source, and from its kernels. */
static bool keep_foundation(const struct job *job, GError **err)
{
    return shell(job,
                 "rm -rf \"../../kernels-$1\" build/" MICRO_APP "/host\n"
                 "mv build/" MICRO_APP " \"../../kernels-$1\"\n"
                 "chmod -R go+rX,go-w source; mv ../../base old; mv source ../../base",
                 part_names[job->part], err);
}

/* A counter at another address is one mistake, so the tests follow it there. */
static void follow_addresses(const struct job *job, struct plan *plan)
{
    g_autofree char *types = file_read_in(job->folder, "source/" VORTEX_TYPES);
    for (size_t i = 0; types && i < G_N_ELEMENTS(survey_counters); i++) {
        int64_t address = survey_lookup(types, "csr_mpm_core", survey_counters[i].name);
        plan->moved[i] = address >= 0xB00 && address < 0xB20 ? (int)address : 0;
    }
}

/* Students' builds get a few times what the unpatched tree took with an empty cache. */
static int time_limit(const struct job *job)
{
    const json_t *setup = job->workshop->setup;
    if (job->confinement.trusted || json_get_int(setup, "timeout"))
        return job->confinement.trusted ? 0 : (int)json_get_int(setup, "timeout");
    g_autofree char *key = workshop_baseline_key(job->workshop, job->part);
    g_autoptr(json_t) baseline = workshop_result(job->workshop, key);
    int64_t crowding = MAX(json_get_int(setup, "jobs"), 1);
    return (int)MAX(MIN_SECONDS, 3 * crowding * json_get_int(baseline, "seconds"));
}

/* nproc heeds the CPU affinity and OMP_NUM_THREADS, which bound a job on a shared machine. */
static guint threads_of(const struct job *job)
{
    g_autofree char *cores = process_output(NULL, ARGV("nproc"), NULL);
    int64_t jobs = MAX(json_get_int(job->workshop->setup, "jobs"), 1);
    return (guint)MAX(g_ascii_strtoll(cores ? cores : "1", NULL, 10) / jobs, 1);
}

/* Only what a build needs: the grader's own environment may hold secrets. */
static GStrv build_settings(const struct job *job)
{
    g_autofree char *wrapper = sandbox_path(&job->confinement, "wrapper");
    g_autofree char *cache = sandbox_path(&job->confinement, "cache");
    g_autofree char *tmp = sandbox_path(&job->confinement, "tmp");
    g_autofree char *build = sandbox_path(&job->confinement, "build");
    g_autofree char *top = g_path_get_dirname(build);
    guint threads = threads_of(job);
    g_autofree char *all = g_strdup_printf(
        "PATH=%s:%s\nHOME=%s\nTMPDIR=%s\nMAKEFLAGS=-j%u\nJOBS=%u\nTHREADS=%u\n"
        "CCACHE_DIR=%s\nCCACHE_TEMPDIR=%s\nCCACHE_BASEDIR=%s\nCCACHE_NOHASHDIR=1\n"
        "CCACHE_NOSTATS=1\nCCACHE_COMPILERCHECK=content\nCCACHE_UMASK=022\n"
        "CCACHE_SLOPPINESS=include_file_mtime,include_file_ctime,time_macros,pch_defines\n%s",
        wrapper, g_getenv("PATH"), g_get_home_dir(), tmp, threads, threads, threads, cache, tmp,
        top, job->confinement.trusted ? "CCACHE_COMPRESS=1" : "CCACHE_READONLY=1\nVXSTALL_MERGE=1");
    return g_strsplit(all, "\n", -1);
}

static bool build_and_run(const struct job *job, const struct plan *plan, char **problem,
                          GError **err)
{
    const json_t *setup = job->workshop->setup;
    g_autoptr(GPtrArray) words = sandbox_words(&job->confinement);
    g_autofree char *source = sandbox_path(&job->confinement, "source");
    g_autofree char *build = sandbox_path(&job->confinement, "build");
    g_auto(GStrv) settings = build_settings(job);
    struct site site = {json_get_text(setup, "prepare"),
                        json_get_text(setup, "launcher"),
                        source,
                        build,
                        time_limit(job),
                        WORKSHOP_MAX_OUTPUT,
                        words,
                        (const char *const *)settings};
    /* Nothing is written into the build folder once the student's code has had it. */
    g_autofree char *app = g_build_filename(job->folder, "build", MICRO_APP, NULL);
    struct process_end end;
    if (!plan_write(plan, app, err) || !sandbox_hand_over(&job->confinement, err) ||
        !command_prepare(&site, job->log, &end, err))
        return false;
    if (command_succeeded(&end))
        return runner_launch(plan, &site, part_drivers[job->part], job->log, problem, err);
    *problem = g_strdup(end.ending == ENDING_TIME_LIMIT ? "the prepare command did not end in time"
                                                        : "the prepare command failed");
    return true;
}

/* The first lines that name an error, or else the last of the log. */
static json_t *first_errors(const char *log)
{
    g_autofree char *text = file_read_in(log, NULL);
    g_autoptr(GPtrArray) lines = text_lines(text ? text : "");
    g_autoptr(GString) errors = g_string_new("");
    g_autoptr(GRegex) error =
        g_regex_new(": (fatal )?error: |^%Error|undefined reference|^\\w*Error: |Assertion ",
                    G_REGEX_RAW, 0, NULL);
    for (int pass = 0, shown = 0; pass < 2 && !shown; pass++) {
        for (guint i = pass ? lines->len - MIN(lines->len, 3) : 0;
             i < lines->len && shown < MAX_ERROR_LINES; i++) {
            const char *line = lines->pdata[i];
            if (!pass && !g_regex_match(error, line, 0, NULL))
                continue;
            const char *inside = strstr(line, "/source/");
            g_string_append_printf(errors, "\n%.300s",
                                   inside && !pass ? inside + strlen("/source/") : line);
            shown++;
        }
    }
    return json_text(errors->str);
}

static bool measure(const struct workshop *workshop, const char *key, GError **err)
{
    g_auto(job_t) job = job_start(workshop, key);
    g_autoptr(GTimer) timer = g_timer_new();
    g_autoptr(suite_t) suite = part_suite(workshop, job.part);
    struct plan plan = {.suite = suite, .tests = suite->tests, .seconds = KERNEL_SECONDS};
    g_autofree char *problem = NULL;
    if (!lay_out(&job, key, err))
        return false;
    follow_addresses(&job, &plan);
    if (!build_and_run(&job, &plan, &problem, err))
        return false;
    /* Slurm, or a shutdown, may signal the build before us. Such an end is not the student's. */
    if (problem)
        g_usleep((gulong)SIGNAL_SECONDS * G_USEC_PER_SEC);
    if (process_interruption())
        return FAIL(err, "interrupted; the same command resumes");
    if (file_disk_is_full(job.folder))
        return FAIL(err, "the disk of %s is full", workshop->out);
    g_autofree char *base = path_of(workshop, "work", "base", "");
    g_autoptr(json_t) provenance =
        json_pack("{sO}", "revision", json_object_get(workshop->setup, "revision"));
    g_autoptr(json_t) result =
        results_new(part_drivers[job.part], suite->options.seed, provenance, base);
    json_object_update_new(result, json_pack("{sO si so}", "tests", suite->tests, "seconds",
                                             (int)g_timer_elapsed(timer, NULL), "limits",
                                             limits_of(workshop)));
    if (problem)
        json_object_update_new(
            result, json_pack("{ss so}", "problem", problem, "errors", first_errors(job.log)));
    else
        unlink(job.log);
    if (job.confinement.trusted && !problem && !keep_foundation(&job, err))
        return false;
    g_autofree char *path = path_of(workshop, "measured", key, ".json");
    return stored_save(path, result, err);
}

bool workshop_measure(const struct workshop *workshop, const char *key, GError **err)
{
    /* A requeued task, or one left by a killed run, may be at the same key. */
    g_autofree char *path = path_of(workshop, "work/changes", key, ".lock");
    int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (lock < 0)
        return FAIL_ERRNO(err, path);
    flock(lock, LOCK_EX);
    bool measured = workshop_has_result(workshop, key) || measure(workshop, key, err);
    close(lock);
    return measured;
}
