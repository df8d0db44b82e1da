#include "grade/build/store.h"

#include "base/data.h"
#include "base/file.h"
#include "base/text.h"
#include "grade/build/output.h"
#include "vortex/job/command.h"
#include "vortex/job/provenance.h"

#include <sys/stat.h>
#include <unistd.h>

#define SETUP_STORED ((struct stored_kind){"vxstall-workshop", 2})
#define COMPILER_WRAPPER "grading/compiler.sh"
#define NO_CHANGE "none"
#define ACTION_STORED ((struct stored_kind){"vxstall-order", 2})

char *store_path(const struct store *store, const char *folder, const char *name,
                 const char *suffix)
{
    return g_strconcat(store->out, "/", folder, "/", name, suffix, NULL);
}

static void action_free(void *data)
{
    struct action *action = data;
    g_free(action->key);
    g_free(action->change);
    g_free(action->control);
    g_free(action);
}

static char *digest_of_tests(const struct suite *suite, enum testbench_id testbench)
{
    const struct assignment *assignment = suite->assignment;
    g_autofree char *compiler = data_read(COMPILER_WRAPPER, NULL);
    g_autofree char *harness = plan_harness_digest();
    g_autofree char *tests = tests_digest(suite->tests);
    g_autoptr(json_t) all = json_pack("[ssos]", tests, harness, json_text(compiler),
                                      config_find(testbenches[testbench].config)->defines);
    g_autofree char *figures =
        testbenches[testbench].printer ? output_figures(&(struct plan){0}) : NULL;
    json_array_append_new(all, json_pack("[sbbbo]", testbenches[testbench].name,
                                         testbenches[testbench].debug,
                                         testbenches[testbench].without_perf,
                                         testbenches[testbench].only_compiled, json_text(figures)));
    for (size_t i = 0; i < APP_COUNT && testbenches[testbench].apps; i++) {
        const char *arguments = app_arguments(testbenches[testbench].part, handout_apps[i]);
        g_autofree char *call = g_strjoin(" ", handout_apps[i], arguments, NULL);
        json_array_append_new(all, json_string(call));
    }
    if (*assignment->id)
        json_array_append_new(all, json_string(assignment->id));
    return identity_digest(all);
}

/* Takes over record. */
static struct store *store_new(const struct assignment *assignment, const char *out, json_t *record)
{
    struct store *store = g_new0(struct store, 1);
    store->assignment = assignment;
    store->out = g_canonicalize_filename(out, NULL);
    store->record = record;
    store->actions = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, action_free);
    struct setup *setup = &store->setup;
    *setup = (struct setup){json_get_text(record, "base"),
                            json_get_text(record, "revision"),
                            json_get_text(record, "prepare"),
                            json_get_text(record, "launcher"),
                            json_get_text(record, "source"),
                            json_get_text(record, "build"),
                            json_get_text(record, "tooldir"),
                            sandbox_find(json_get_text(record, "sandbox")) % SANDBOX_KINDS,
                            g_ptr_array_new_with_free_func(g_free),
                            g_ptr_array_new_with_free_func(g_free),
                            (int)MAX(json_get_int(record, "jobs"), 1),
                            (int)json_get_int(record, "timeout"),
                            (int)json_get_int(record, "memory"),
                            (guint32)json_get_int(record, "seed")};
    json_get_texts(record, "expose", setup->exposed);
    json_get_texts(record, "hide", setup->hidden);
    for (enum testbench_id testbench = 0; testbench < TESTBENCH_COUNT; testbench++) {
        store->suites[testbench] = suite_new(
            assignment, (struct suite_options){setup->seed,
                                               testbenches[testbench].first ? NULL : ARGV("oracle"),
                                               config_find(testbenches[testbench].config), true});
        if (testbenches[testbench].only_compiled)
            g_ptr_array_set_size(store->suites[testbench]->tests, 0);
        store->tests[testbench] = digest_of_tests(store->suites[testbench], testbench);
    }
    return store;
}

static json_t *load_setup(const char *out, GError **err)
{
    g_autofree char *path = g_build_filename(out, "measured/setup.json", NULL);
    return stored_load(path, SETUP_STORED.format, SETUP_STORED.version, err);
}

struct store *store_open(const struct assignment *assignment, const char *out, GError **err)
{
    json_t *record = load_setup(out, err);
    return record ? store_new(assignment, out, record) : NULL;
}

void store_free(struct store *store)
{
    for (enum testbench_id testbench = 0; testbench < TESTBENCH_COUNT; testbench++) {
        suite_free(store->suites[testbench]);
        g_free(store->tests[testbench]);
    }
    g_ptr_array_unref(store->setup.exposed);
    g_ptr_array_unref(store->setup.hidden);
    g_hash_table_unref(store->actions);
    json_decref(store->record);
    g_free(store->out);
    g_free(store);
}

static bool make_folders(const struct store *store, GError **err)
{
    static const struct {
        const char *name;
        mode_t mode;
    } folders[] = {{"measured", 0700},  {"work", 0711},       {"work/changes", 0700},
                   {"work/jobs", 0711}, {"work/cache", 0755}, {"work/wrapper", 0755}};
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *path = g_build_filename(store->out, folders[i].name, NULL);
        if (!file_make_folder(path, err) ||
            (chmod(path, folders[i].mode) != 0 && !FAIL_ERRNO(err, path)))
            return false;
    }
    g_autofree char *script = data_read(COMPILER_WRAPPER, err);
    g_autofree char *wrapper = store_path(store, "work/wrapper", "g++", "");
    return script && file_update_in(wrapper, NULL, script, err) &&
           (chmod(wrapper, 0755) == 0 || FAIL_ERRNO(err, wrapper));
}

struct store *store_create(const struct assignment *assignment, const char *out,
                           const struct setup *setup, GError **err)
{
    json_int_t seed = g_random_int_range(2, G_MAXINT32);
    if (file_exists_in(out, "measured/setup.json")) {
        g_autoptr(json_t) earlier = load_setup(out, err);
        if (!earlier)
            return NULL;
        seed = json_get_int(earlier, "seed");
    }
    /* A script that is named from the build folder is the base's, or a copy of it. */
    g_autofree char *base = g_build_filename(out, "work/base", NULL);
    g_autofree char *inside = g_build_filename(base, setup->build, NULL);
    const char *tooldir = setup->tooldir && *setup->tooldir ? setup->tooldir : NULL;
    json_t *record = stored_new(SETUP_STORED.format, SETUP_STORED.version);
    json_object_update_new(
        record, json_pack("{sI ss ss so so so ss so so si si si}", "seed",
                          setup->seed ? (json_int_t)setup->seed : seed, "base", setup->base,
                          "revision", setup->revision, "prepare", json_text(setup->prepare),
                          "launcher", json_text(setup->launcher), "commands",
                          identity_of_commands(ARGV(setup->prepare, setup->launcher, tooldir),
                                               ARGV(base, inside)),
                          "sandbox", sandbox_names[setup->sandbox], "expose",
                          json_texts(setup->exposed), "hide", json_texts(setup->hidden), "jobs",
                          setup->jobs, "timeout", setup->timeout, "memory", setup->memory));
    json_object_update_new(record, json_pack("{so so so}", "source", json_text(setup->source),
                                             "build", json_text(setup->build), "tooldir",
                                             json_text(tooldir ? tooldir : "")));
    g_autoptr(store_t) store = store_new(assignment, out, record);
    g_autofree char *path = store_path(store, "measured", "setup", ".json");
    return make_folders(store, err) && stored_save(path, record, err) ? g_steal_pointer(&store)
                                                                      : NULL;
}

static json_t *identity_of(const struct store *store, const struct action *action)
{
    return json_pack("{ss ss ss ss sI}", "base", store->setup.base, "change", action->change,
                     "commands", json_get_text(store->record, "commands"), "test_set",
                     store->tests[action->testbench], "seed", (json_int_t)store->setup.seed);
}

static char *key_of(const struct store *store, const struct action *action)
{
    const struct testbench *testbench = &testbenches[action->testbench];
    g_autoptr(json_t) identity = identity_of(store, action);
    g_autofree char *digest = identity_digest(identity);
    return g_strjoin("-", part_names[testbench->part], testbench->name, digest, NULL);
}

char *store_unpatched_key(const struct store *store, enum testbench_id testbench)
{
    return key_of(store, &(struct action){.testbench = testbench, .change = NO_CHANGE});
}

/* Fills own with the testbench's share of the change, and names it. */
static char *select_files(enum testbench_id testbench, struct tree *tree, struct tree *own)
{
    g_autoptr(GString) all = g_string_new("");
    text_sort(tree->changed);
    for (guint i = 0; i < tree->changed->len; i++) {
        const char *path = tree->changed->pdata[i];
        if (!g_regex_match_simple(testbenches[testbench].files, path, G_REGEX_RAW, 0))
            continue;
        tree_set(own, path, g_strdup(tree_get(tree, path)));
        g_autofree char *digest =
            g_compute_checksum_for_string(G_CHECKSUM_SHA256, tree_get(tree, path), -1);
        g_string_append_printf(all, "%s %s\n", path, digest);
    }
    return text_digest(all->str);
}

const struct action *store_action(struct store *store, enum testbench_id testbench,
                                  struct tree *tree, const char *control, GError **err)
{
    g_autoptr(tree_t) own = tree_new(NULL, NULL);
    struct action *action = g_new(struct action, 1);
    *action = (struct action){NULL, testbench, !tree,
                              tree ? select_files(testbench, tree, own) : g_strdup(NO_CHANGE),
                              g_strdup(control)};
    action->key = key_of(store, action);
    const struct action *known = g_hash_table_lookup(store->actions, action->key);
    if (known) {
        action_free(action);
        return known;
    }
    g_hash_table_insert(store->actions, action->key, action);
    g_autofree char *folder = store_path(store, "work/changes", action->key, "");
    g_autofree char *path = g_strconcat(folder, ".json", NULL);
    g_autoptr(json_t) record = stored_new(ACTION_STORED.format, ACTION_STORED.version);
    json_object_update_new(record, json_pack("{si sb ss ss?}", "stage", testbench, "unpatched",
                                             action->unpatched, "change", action->change, "control",
                                             action->control));
    g_autofree char *text = stored_text(record);
    /* The record is written last, so a folder that has one is whole. */
    bool kept = file_exists_in(path, NULL) ||
                (file_make_folder(folder, err) && tree_write(own, folder, err));
    return kept && file_update_in(path, NULL, text, err) ? action : NULL;
}

const struct action *store_find(struct store *store, const char *key, GError **err)
{
    struct action *action = g_hash_table_lookup(store->actions, key);
    if (action)
        return action;
    g_autofree char *path = store_path(store, "work/changes", key, ".json");
    g_autoptr(json_t) record = stored_load(path, ACTION_STORED.format, ACTION_STORED.version, err);
    if (!record)
        return NULL;
    action = g_new(struct action, 1);
    *action = (struct action){g_strdup(key),
                              (enum testbench_id)json_get_int(record, "stage") % TESTBENCH_COUNT,
                              json_is_true(json_object_get(record, "unpatched")),
                              g_strdup(json_get_text(record, "change")),
                              g_strdup(json_string_value(json_object_get(record, "control")))};
    g_hash_table_insert(store->actions, action->key, action);
    return action;
}

static json_t *limits_of(const struct store *store)
{
    return json_pack("[iio]", store->setup.timeout, store->setup.memory,
                     json_texts(store->setup.exposed));
}

struct measurement *store_result(struct store *store, const char *key)
{
    const struct action *action = store_find(store, key, NULL);
    if (!action)
        return NULL;
    /* What the unpatched build leaves behind for the others is part of its result. */
    g_autofree char *kernels = store_path(store, "work/kernels", key, "");
    g_autofree char *path = store_path(store, "measured", key, ".json");
    g_autoptr(json_t) identity = identity_of(store, action);
    g_auto(earlier_t) earlier = {0};
    resume_read(path, MICRO_STORED, identity, &earlier, NULL);
    if (earlier.currency != RESUME_CURRENT)
        return NULL;
    g_autoptr(measurement_t) measurement = measurement_from_json(store->assignment, earlier.record);
    g_autoptr(json_t) limits = limits_of(store);
    /* What failed under other limits gets another try. */
    if ((measurement_worst(measurement) != OUTCOME_PASSED &&
         !json_equal(limits, json_object_get(earlier.record, "limits"))) ||
        (action->unpatched && measurement->outcome == OUTCOME_PASSED && !file_is_folder(kernels)))
        return NULL;
    return g_steal_pointer(&measurement);
}

bool store_has_result(struct store *store, const char *key)
{
    g_autoptr(measurement_t) measurement = store_result(store, key);
    return measurement != NULL;
}

void store_forget(const struct store *store, const char *key)
{
    g_autofree char *path = store_path(store, "measured", key, ".json");
    unlink(path);
}

bool store_save(const struct store *store, const struct action *action,
                struct measurement *measurement, json_t *tools, GError **err)
{
    json_t *origin = measurement->results->origin;
    json_object_update_new(origin, identity_of(store, action));
    json_object_update_new(origin, json_pack("{ss so}", "revision", store->setup.revision, "limits",
                                             limits_of(store)));
    if (tools)
        json_object_update_new(
            origin, json_pack("{sO so}", "tools", tools, "toolchain", toolchain_versions(tools)));
    g_autoptr(json_t) record = measurement_to_json(measurement);
    g_autofree char *path = store_path(store, "measured", action->key, ".json");
    return stored_save_compact(path, record, err);
}
