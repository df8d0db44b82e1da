#include "vortex/history/store.h"

#include "base/file.h"
#include "base/text.h"
#include "process/lock.h"
#include "vortex/log/log.h"
#include "vortex/log/table.h"
#include "vortex/micro/table.h"
#include "vortex/run/matrix.h"

#include <math.h>

#define LOCK_SECONDS 600

static char *toolchain_name(const json_t *origin)
{
    g_autoptr(json_t) wrapped = json_pack("[O?]", json_object_get(origin, "toolchain"));
    g_autofree char *text = json_dumps(wrapped, JSON_COMPACT | JSON_SORT_KEYS);
    char *digest = text_digest(text);
    digest[8] = '\0';
    return digest;
}

/* Version 1 named a toolchain by the layout of its text. */
static json_t *load_record(const char *path, GError **err)
{
    json_t *record = stored_load(path, HISTORY_FORMAT, HISTORY_VERSION, err);
    g_autofree char *name = toolchain_name(record);
    if (json_get_int(record, "version") == 1 && *json_get_text(record, "toolchain_id"))
        json_object_set_new(record, "toolchain_id", json_string(name));
    return record;
}

/* The tests of the record for a configuration, which is made if records lacks it. */
static json_t *tests_of(json_t *records, const json_t *origin, const char *driver,
                        const char *config)
{
    g_autofree char *toolchain = toolchain_name(origin);
    g_autofree char *stem = g_strdup_printf("%.12s/%s-%.80s-%s", json_get_text(origin, "revision"),
                                            driver, config, toolchain);
    g_strcanon(stem, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "=-_/", '_');
    g_strdelimit(strchr(stem, '/') + 1, "/", '_');
    if (!json_object_get(records, stem)) {
        json_t *record = stored_new(HISTORY_FORMAT, HISTORY_VERSION);
        for (const char *const *key = ARGV("revision", "date", "series", "toolchain"); *key; key++)
            if (json_object_get(origin, *key))
                json_object_set(record, *key, json_object_get(origin, *key));
        json_object_update_new(
            record, json_pack("{ss so so s{}}", "toolchain_id", origin ? toolchain : "", "driver",
                              json_text(driver), "config", json_text(config), "tests"));
        json_object_set_new(records, stem, record);
    }
    return json_object_get(json_object_get(records, stem), "tests");
}

/* origin is the record of `vxstall run`, or NULL for a table. */
static void add_runs(json_t *records, const json_t *origin, const GPtrArray *runs)
{
    for (guint i = 0; i < runs->len; i++) {
        const struct run *run = runs->pdata[i];
        if (!run->app || !run->driver)
            continue;
        g_autofree char *config =
            g_strdup_printf("c%" PRIu64 "%s%s", run->cores, *run->variant ? " " : "", run->variant);
        g_autofree char *log = g_path_get_basename(run->path);
        json_t *figures =
            json_pack("{ss}", "digest",
                      json_get_text(json_object_get(json_object_get(origin, "logs"), log), "app"));
        for (enum cell cell = 0; cell < CELL_COUNT; cell++) {
            uint64_t value;
            if (table_cell(run_figures(run), cell, &value))
                json_object_set_new(figures, table_column(cell), json_count(value));
        }
        json_object_set_new(tests_of(records, origin, run->driver, config), run->app, figures);
    }
}

/* The first edited file that a test depends on, or NULL. Other tests' folders do not count. */
static const char *find_edit(const json_t *origin, const char *app)
{
    const json_t *edits = json_object_get(origin, "edits");
    for (size_t i = 0; i < json_array_size(edits); i++) {
        const char *path = json_string_value(json_array_get(edits, i));
        g_autofree char *test =
            path ? text_capture("^tests/[^/]+/(?!common/)([^/]+)/", path) : NULL;
        if (path && (!test || !g_strcmp0(test, app)))
            return path;
    }
    return NULL;
}

static bool check_recordable(const json_t *origin, const struct run *run, GError **err)
{
    const char *edit = find_edit(origin, run->app);
    if (run_is_unchecked(run))
        return REFUSE(err, "only verified results are recorded: the app of %s gives no verdict",
                      run->path);
    return !edit || *json_get_text(origin, "label") ||
           REFUSE(err,
                  "%s was measured with an edited %s, so it is not the commit's result; commit "
                  "your edits, or run it with --label",
                  run->path, edit);
}

static bool gather_runs(const struct assignment *assignment, json_t *records, const char *results,
                        GError **err)
{
    g_autofree char *path = g_build_filename(results, MATRIX_RECORD, NULL);
    if (!file_exists_in(results, MATRIX_RECORD))
        return true;
    g_autoptr(json_t) origin = stored_load(path, MATRIX_FORMAT, MATRIX_VERSION, err);
    g_autoptr(GPtrArray) runs = run_array_new();
    const char *name;
    json_t *entry;
    json_object_foreach (json_object_get(origin, "logs"), name, entry) {
        g_autofree char *log = g_build_filename(results, name, NULL);
        if (!log_read(assignment, log, runs, err))
            return false;
    }
    g_autoptr(verdict_t) verdict = verdict_new(runs, NULL, NULL);
    const struct check *finding = verdict_first_finding(verdict);
    g_autofree char *description = finding ? check_describe(finding) : NULL;
    if (finding)
        return REFUSE(err, "only verified results are recorded: %s%s", description,
                      finding->expectation ? "; if the kernel is your own, run it with --label"
                                           : "");
    for (guint i = 0; i < runs->len; i++)
        if (!check_recordable(origin, runs->pdata[i], err))
            return false;
    add_runs(records, origin, runs);
    return origin != NULL;
}

static json_t *micro_figure(const struct test *test, double value)
{
    g_autoptr(GString) programs = g_string_new("");
    for (int p = 0; p < (int)test->programs->len; p++)
        g_string_append_printf(programs, "%s %d", test_program(test, p)->digest,
                               test_program(test, p)->iterations);
    g_autofree char *digest = text_digest(programs->str);
    return json_pack("{ss sf}", "digest", digest,
                     test->metric ? metric_names[test->metric] : "stalls",
                     round(value * 1e4) / 1e4);
}

static bool gather_micro(const struct assignment *assignment, json_t *records, const char *results,
                         GError **err)
{
    if (!file_exists_in(results, "micro-simx.json") &&
        !file_exists_in(results, "micro-rtlsim.json"))
        return true;
    g_autoptr(micro_table_t) table = micro_table_load(assignment, results, err);
    if (!table ||
        (table->counts[STATUS_FAILED] &&
         !REFUSE(err, "only verified results are recorded: a microtest in %s fails", results)))
        return false;
    for (enum model model = 0; model < MODEL_COUNT; model++) {
        const char *edit =
            table->results[model] ? find_edit(table->results[model]->origin, NULL) : NULL;
        if (edit)
            return REFUSE(
                err,
                "the microtests in %s were measured with an edited %s; commit your edits first",
                results, edit);
    }
    for (guint i = 0; i < table->rows->len; i++) {
        const struct micro_row *row = micro_table_row(table, i);
        for (enum model model = 0; model < MODEL_COUNT; model++) {
            if (!table->results[model] || row->models[model].status != STATUS_PASSED ||
                isnan(row->models[model].value))
                continue;
            const struct test *test = tests_find(table->results[model]->tests, row->name);
            g_autofree char *config = g_strconcat("micro-", test->config, NULL);
            json_object_set_new(
                tests_of(records, table->results[model]->origin, model_names[model], config),
                row->name, micro_figure(test, row->models[model].value));
        }
    }
    return true;
}

/* The file that has this record's revision, configuration and toolchain, or else a new one. */
static char *record_path(const char *folder, const char *stem, const json_t *record)
{
    const char *toolchain = json_get_text(record, "toolchain_id");
    g_autofree char *revision = g_strndup(stem, strcspn(stem, "/"));
    g_autofree char *place = g_build_filename(folder, revision, NULL);
    g_autoptr(GPtrArray) names = file_list(place, NULL);
    const char *own = file_base_name(stem);
    for (guint i = 0; names && i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *path = g_build_filename(place, name, NULL);
        bool alike = strlen(name) == strlen(own) + strlen(".json") &&
                     !strncmp(name, own, strlen(own) - strlen(toolchain));
        g_autoptr(json_t) other = alike ? load_record(path, NULL) : NULL;
        if (other && g_str_equal(json_get_text(other, "toolchain_id"), toolchain))
            return g_steal_pointer(&path);
    }
    return g_strconcat(folder, "/", stem, ".json", NULL);
}

/*
 * A microtest is ours, and is replaced when it changes, as is any figure of another series. But an
 * app's other kernel is another result, and so is the same test with other figures.
 */
static bool replaces_nothing(const char *path, json_t *earlier, const json_t *record, GError **err)
{
    bool same_series =
        g_str_equal(json_get_text(earlier, "series"), json_get_text(record, "series"));
    const char *name;
    json_t *test;
    json_object_foreach (json_object_get(earlier, "tests"), name, test) {
        const json_t *newer = json_object_get(json_object_get(record, "tests"), name);
        bool same_test = g_str_equal(json_get_text(test, "digest"), json_get_text(newer, "digest"));
        if (newer && !same_test && json_object_get(newer, table_column(CELL_CYCLES)))
            return REFUSE(err,
                          "%s has another kernel's result for %s at this commit; to keep both, "
                          "run yours with --label",
                          path, name);
        if (newer && same_test && same_series && !json_equal(test, newer))
            return REFUSE(err,
                          "%s has other figures for %s at this commit; to keep both, run yours "
                          "with a new --label, and to replace them, remove that file",
                          path, name);
    }
    return true;
}

/* Adds to the record the tests that only its file has. */
static bool merge(const char *folder, const char *stem, json_t *record, GError **err)
{
    g_autofree char *path = record_path(folder, stem, record);
    if (!g_regex_match_simple("^[0-9a-f]{7,}$", json_get_text(record, "revision"), G_REGEX_RAW, 0))
        return REFUSE(err, "the results name no revision; measure them in a git checkout");
    if (g_file_test(path, G_FILE_TEST_EXISTS)) {
        g_autoptr(json_t) earlier = load_record(path, err);
        if (!earlier || !replaces_nothing(path, earlier, record, err))
            return false;
        json_t *tests = json_object_get(earlier, "tests");
        if (json_object_update(tests, json_object_get(record, "tests")) == 0)
            json_object_set(record, "tests", tests);
    }
    return true;
}

bool history_add(const struct assignment *assignment, const char *folder, const char *results,
                 GError **err)
{
    g_autoptr(json_t) records = json_object();
    if (!gather_runs(assignment, records, results, err) ||
        !gather_micro(assignment, records, results, err) || !file_make_folder(folder, err))
        return false;
    if (!json_object_size(records))
        return FAIL(err, "%s holds no results of 'vxstall run' or 'vxstall micro run'", results);
    int lock = lock_take(folder, (struct lock_request){.seconds = LOCK_SECONDS}, err);
    if (lock < 0)
        return false;
    bool saved = true;
    const char *stem;
    json_t *record;
    json_object_foreach (records, stem, record)
        saved = saved && merge(folder, stem, record, err);
    json_object_foreach (records, stem, record) {
        g_autofree char *path = record_path(folder, stem, record);
        saved = saved && stored_save(path, record, err);
    }
    lock_release(lock);
    return saved;
}

static bool read_records(const struct assignment *assignment, json_t *records, const char *path,
                         GError **err)
{
    if (file_is_folder(path)) {
        g_autoptr(GPtrArray) names = file_walk(path, err);
        for (guint i = 0; names && i < names->len; i++) {
            g_autofree char *file = g_build_filename(path, names->pdata[i], NULL);
            /* What a crash leaves has another ending, and the top holds no records. */
            if (g_str_has_suffix(file, ".json") && strchr(names->pdata[i], '/') &&
                !read_records(assignment, records, file, err))
                return false;
        }
        return names != NULL;
    }
    if (g_str_has_suffix(path, ".json"))
        return json_object_set_new_nocheck(records, path, load_record(path, err)) == 0;
    g_autoptr(GPtrArray) rows = run_array_new();
    if (!table_read(assignment, path, rows, err))
        return false;
    add_runs(records, NULL, rows);
    return true;
}

static void add_entries(GArray *entries, const json_t *record)
{
    struct entry entry = {json_get_text(record, "revision"), json_get_int(record, "date"),
                          json_get_text(record, "toolchain_id"),
                          .driver = json_get_text(record, "driver"),
                          .config = json_get_text(record, "config")};
    json_t *figures;
    json_object_foreach (json_object_get(record, "tests"), entry.test, figures) {
        json_t *value;
        entry.digest = json_get_text(figures, "digest");
        json_object_foreach (figures, entry.metric, value) {
            entry.value = json_number_value(value);
            if (json_is_number(value))
                g_array_append_val(entries, entry);
        }
    }
}

static int by_date(const void *a, const void *b)
{
    const struct entry *first = a;
    const struct entry *second = b;
    return first->date != second->date ? (first->date > second->date) - (first->date < second->date)
                                       : strcmp(first->revision, second->revision);
}

struct history *history_load(const struct assignment *assignment, const char *path, GError **err)
{
    struct history *history = g_new0(struct history, 1);
    *history = (struct history){json_object(), g_array_new(false, false, sizeof(struct entry))};
    bool read = read_records(assignment, history->records, path, err);
    const char *name;
    json_t *record;
    json_object_foreach (history->records, name, record)
        add_entries(history->entries, record);
    g_array_sort(history->entries, by_date);
    if (read && (history->entries->len || FAIL(err, "%s holds no recorded result", path)))
        return history;
    history_free(history);
    return NULL;
}

void history_free(struct history *history)
{
    json_decref(history->records);
    g_array_unref(history->entries);
    g_free(history);
}

const struct entry *history_entry(const struct history *history, guint index)
{
    return &g_array_index(history->entries, struct entry, index);
}
