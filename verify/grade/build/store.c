#include "grade/build/store.h"

#include "base/data.h"
#include "base/file.h"
#include "base/text.h"
#include "grade/build/output.h"
#include "vortex/job/command.h"
#include "vortex/job/provenance.h"

#include <sys/stat.h>
#include <unistd.h>

#define SETUP_FILE "measured/setup.json"
#define NO_CHANGE "none"

/* The scripts that stand in for the build's tools, and their places in work/wrapper. */
static const struct {
    const char *script;
    const char *place;
} wrappers[] = {{"grading/compiler.sh", "g++"}, {"grading/verilator.sh", "bin/verilator"}};

static const struct field setup_fields[] = {
    {"seed", FIELD_INTEGER, MEMBER(struct setup, seed), .most = G_MAXUINT32},
    {"base", FIELD_TEXT, MEMBER(struct setup, base), .required = true},
    {"revision", FIELD_TEXT, MEMBER(struct setup, revision), .required = true},
    {"layout", FIELD_INLINE, MEMBER(struct setup, layout), .schema = &workspace_schema},
    {"commands", FIELD_TEXT, MEMBER(struct setup, commands), .required = true},
    {"sandbox", FIELD_NAME, MEMBER(struct setup, sandbox), NAMES(sandbox_names)},
    {"limits", FIELD_INLINE, MEMBER(struct setup, limits), .schema = &build_limits_schema},
    {"hide", FIELD_TEXTS, MEMBER(struct setup, hidden)},
    {"jobs", FIELD_INTEGER, MEMBER(struct setup, jobs)},
};
static const struct schema setup_schema = {FIELDS(struct setup, setup_fields),
                                           .format = "vxstall-workshop", .version = 2};

static const struct field action_fields[] = {
    {"stage", FIELD_INTEGER, MEMBER(struct action, testbench), .most = TESTBENCH_COUNT - 1},
    {"unpatched", FIELD_FLAG, MEMBER(struct action, unpatched)},
    {"change", FIELD_TEXT, MEMBER(struct action, change), .required = true},
    {"control", FIELD_TEXT, MEMBER(struct action, control)},
};
static const struct schema action_schema = {FIELDS(struct action, action_fields),
                                            .format = "vxstall-order", .version = 2};

char *store_path(const struct store *store, const char *folder, const char *name,
                 const char *suffix)
{
    return g_strconcat(store->out, "/", folder, "/", name, suffix, NULL);
}

static void action_free(void *data)
{
    struct action *action = data;
    g_free(action->key);
    record_free(&action_schema, action);
}

/* Of all that a testbench builds with and runs. A shipped file that is missing fails the build. */
static char *digest_of_tests(const struct store *store, enum testbench_id id)
{
    const struct testbench *testbench = &testbenches[id];
    g_autoptr(suite_t) suite =
        testbench_suite(store->assignment, id, store->setup.seed, false, NULL);
    if (!suite)
        return g_strdup("");
    g_autofree char *defines = testbench_defines(testbench);
    g_autofree char *harness = plan_harness_digest();
    g_autofree char *tests = tests_digest(suite->tests);
    g_autofree char *figures =
        testbench->printer ? output_figures(&(struct plan){.suite = suite}) : NULL;
    g_autoptr(json_t) all =
        json_pack("[sssssbbbbo]", tests, harness, store->assignment->id, testbench->name, defines,
                  testbench->debug, testbench->without_perf, testbench->only_compiled,
                  testbench->without_inlining, json_text(figures));
    for (size_t i = 0; i < G_N_ELEMENTS(wrappers); i++) {
        g_autofree char *script = data_read(wrappers[i].script, NULL);
        json_array_append_new(all, json_text(script));
    }
    for (size_t i = 0; i < APP_COUNT && testbench->apps; i++) {
        const char *arguments = app_arguments(testbench->part, handout_apps[i]);
        g_autofree char *call = g_strjoin(" ", handout_apps[i], arguments, NULL);
        json_array_append_new(all, json_string(call));
    }
    return json_digest(all);
}

static char *test_set_of(const struct store *store, enum testbench_id id)
{
    if (!store->test_sets[id])
        store->test_sets[id] = digest_of_tests(store, id);
    return store->test_sets[id];
}

static struct store *store_new(const struct assignment *assignment, const char *out,
                               const struct setup *setup)
{
    struct store *store = g_new0(struct store, 1);
    store->assignment = assignment;
    store->out = g_canonicalize_filename(out, NULL);
    store->base_folder = g_build_filename(store->out, "work/base", NULL);
    store->test_sets = g_new0(char *, TESTBENCH_COUNT);
    store->actions = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, action_free);
    record_copy(&setup_schema, &store->setup, setup);
    store->setup.jobs = MAX(setup->jobs, 1);
    return store;
}

struct store *store_open(const struct assignment *assignment, const char *out, GError **err)
{
    g_autofree char *path = g_build_filename(out, SETUP_FILE, NULL);
    struct setup setup = {0};
    struct store *store = NULL;
    if (record_load(&setup_schema, &setup, path, err))
        store = store_new(assignment, out, &setup);
    record_clear(&setup_schema, &setup);
    return store;
}

void store_free(struct store *store)
{
    for (enum testbench_id testbench = 0; testbench < TESTBENCH_COUNT; testbench++)
        g_free(store->test_sets[testbench]);
    g_free(store->test_sets);
    record_clear(&setup_schema, &store->setup);
    g_hash_table_unref(store->actions);
    g_free(store->base_folder);
    g_free(store->out);
    g_free(store);
}

static bool make_folders(const struct store *store, GError **err)
{
    static const struct {
        const char *name;
        mode_t mode;
    } folders[] = {{"measured", 0700},        {"work", 0711},       {"work/changes", 0700},
                   {"work/jobs", 0711},       {"work/cache", 0755}, {"work/wrapper", 0755},
                   {"work/wrapper/bin", 0755}};
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *path = g_build_filename(store->out, folders[i].name, NULL);
        if (!file_make_folder(path, err))
            return false;
        if (chmod(path, folders[i].mode) != 0)
            return FAIL_ERRNO(err, path);
    }
    return true;
}

static bool write_wrappers(const struct store *store, GError **err)
{
    for (size_t i = 0; i < G_N_ELEMENTS(wrappers); i++) {
        g_autofree char *script = data_read(wrappers[i].script, err);
        g_autofree char *path = store_path(store, "work/wrapper", wrappers[i].place, "");
        if (!script)
            return false;
        if (!file_update_in(path, NULL, script, err))
            return false;
        if (chmod(path, 0755) != 0)
            return FAIL_ERRNO(err, path);
    }
    return true;
}

/* A folder keeps the seed that it was last given, or else draws a secret one. */
static bool find_seed(const char *path, guint32 *seed, GError **err)
{
    struct setup earlier = {.seed = (guint32)g_random_int_range(2, G_MAXINT32)};
    bool found = true;
    if (file_exists_in(path, NULL))
        found = record_load(&setup_schema, &earlier, path, err);
    if (!*seed)
        *seed = earlier.seed;
    record_clear(&setup_schema, &earlier);
    return found;
}

/* A script that is named from the build folder is the base's, or a copy of it. */
static char *digest_of_commands(const char *out, const struct workspace *layout)
{
    g_autofree char *base = g_build_filename(out, "work/base", NULL);
    g_autofree char *inside = g_build_filename(base, layout->build, NULL);
    const char *tooldir = layout->tooldir && *layout->tooldir ? layout->tooldir : NULL;
    return commands_digest(ARGV(layout->prepare, layout->launcher, tooldir), ARGV(base, inside));
}

struct store *store_create(const struct assignment *assignment, const char *out,
                           const struct setup *setup, GError **err)
{
    g_autofree char *path = g_build_filename(out, SETUP_FILE, NULL);
    g_autofree char *commands = digest_of_commands(out, &setup->layout);
    struct setup whole = *setup;
    whole.commands = commands;
    if (!find_seed(path, &whole.seed, err))
        return NULL;
    g_autoptr(store_t) store = store_new(assignment, out, &whole);
    if (!make_folders(store, err))
        return NULL;
    if (!write_wrappers(store, err))
        return NULL;
    if (!record_save(&setup_schema, &store->setup, path, err))
        return NULL;
    return g_steal_pointer(&store);
}

/* It points into the store and the action. */
static struct measurement_identity identity_of(const struct store *store,
                                               const struct action *action)
{
    return (struct measurement_identity){.base = store->setup.base,
                                         .change = action->change,
                                         .commands = store->setup.commands,
                                         .test_set = test_set_of(store, action->testbench),
                                         .seed = store->setup.seed};
}

static char *key_of(const struct store *store, const struct action *action)
{
    const struct testbench *testbench = &testbenches[action->testbench];
    const struct measurement_identity identity = identity_of(store, action);
    g_autoptr(json_t) json = record_write(&measurement_identity_schema, &identity);
    g_autofree char *digest = json_digest(json);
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
    *action =
        (struct action){.key = NULL,
                        .testbench = testbench,
                        .unpatched = !tree,
                        .change = tree ? select_files(testbench, tree, own) : g_strdup(NO_CHANGE),
                        .control = g_strdup(control)};
    action->key = key_of(store, action);
    const struct action *known = g_hash_table_lookup(store->actions, action->key);
    if (known) {
        action_free(action);
        return known;
    }
    g_hash_table_insert(store->actions, action->key, action);
    g_autofree char *folder = store_path(store, "work/changes", action->key, "");
    g_autofree char *path = g_strconcat(folder, ".json", NULL);
    g_autoptr(json_t) record = record_write(&action_schema, action);
    g_autofree char *text = stored_text(record);
    /* The record is written last, so a folder that has one is whole. */
    if (!file_exists_in(path, NULL)) {
        if (!file_make_folder(folder, err))
            return NULL;
        if (!tree_write(own, folder, err))
            return NULL;
    }
    if (!file_update_in(path, NULL, text, err))
        return NULL;
    return action;
}

static struct action *find_action(struct store *store, const char *key, GError **err)
{
    struct action *action = g_hash_table_lookup(store->actions, key);
    if (action)
        return action;
    g_autofree char *path = store_path(store, "work/changes", key, ".json");
    action = g_new0(struct action, 1);
    if (!record_load(&action_schema, action, path, err)) {
        action_free(action);
        return NULL;
    }
    action->key = g_strdup(key);
    g_hash_table_insert(store->actions, action->key, action);
    return action;
}

const struct action *store_find(struct store *store, const char *key, GError **err)
{
    return find_action(store, key, err);
}

static bool still_stands(const struct store *store, const struct action *action,
                         const struct measurement *measurement)
{
    const struct measurement_identity identity = identity_of(store, action);
    if (record_difference(&measurement_identity_schema, &measurement->identity, &identity).field)
        return false;
    if (!toolchain_is_current(&measurement->tools, &measurement->results->provenance.toolchain))
        return false;
    /* What failed under other limits gets another try. */
    if (measurement_worst(measurement) != OUTCOME_PASSED &&
        record_difference(&build_limits_schema, &measurement->limits, &store->setup.limits).field)
        return false;
    /* What the unpatched build leaves behind for the others is part of its result. */
    g_autofree char *kernels = store_path(store, "work/kernels", action->key, "");
    return !action->unpatched || measurement->outcome != OUTCOME_PASSED || file_is_folder(kernels);
}

struct measurement *store_result(struct store *store, const char *key)
{
    const struct action *action = store_find(store, key, NULL);
    if (!action)
        return NULL;
    g_autofree char *path = store_path(store, "measured", key, ".json");
    g_autoptr(measurement_t) measurement = measurement_load(store->assignment, path);
    if (!measurement || !still_stands(store, action, measurement))
        return NULL;
    return g_steal_pointer(&measurement);
}

bool store_has_result(struct store *store, const char *key)
{
    struct action *action = find_action(store, key, NULL);
    if (action && !action->has_result) {
        g_autoptr(measurement_t) measurement = store_result(store, key);
        action->has_result = measurement != NULL;
    }
    return action && action->has_result;
}

void store_forget(const struct store *store, const char *key)
{
    struct action *action = g_hash_table_lookup(store->actions, key);
    if (action)
        action->has_result = false;
    g_autofree char *path = store_path(store, "measured", key, ".json");
    unlink(path);
}

bool store_save(const struct store *store, const struct action *action,
                struct measurement *measurement, GError **err)
{
    const struct measurement_identity identity = identity_of(store, action);
    record_copy(&measurement_identity_schema, &measurement->identity, &identity);
    record_clear(&build_limits_schema, &measurement->limits);
    record_copy(&build_limits_schema, &measurement->limits, &store->setup.limits);
    struct provenance *provenance = &measurement->results->provenance;
    provenance->revision = g_strdup(store->setup.revision);
    provenance->toolchain = toolchain_versions(&measurement->tools);
    g_autofree char *path = store_path(store, "measured", action->key, ".json");
    return measurement_save(measurement, path, err);
}
