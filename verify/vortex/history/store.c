#include "vortex/history/store.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "process/lock.h"
#include "vortex/history/record.h"
#include "vortex/log/log.h"
#include "vortex/log/table.h"
#include "vortex/micro/table.h"
#include "vortex/run/record.h"

#include <math.h>

#define LOCK_SECONDS 600

static GPtrArray *records_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)history_record_free);
}

/* The record for a configuration, which is made if records lacks it. */
static struct history_record *record_for(GPtrArray *records, const struct provenance *provenance,
                                         const char *driver, const char *config)
{
    g_autoptr(history_record_t) wanted = history_record_new(provenance, driver, config);
    g_autofree char *stem = history_record_stem(wanted);
    for (guint i = 0; i < records->len; i++) {
        g_autofree char *other = history_record_stem(records->pdata[i]);
        if (g_str_equal(stem, other))
            return records->pdata[i];
    }
    g_ptr_array_add(records, wanted);
    return g_steal_pointer(&wanted);
}

/* origin is the record of `vxstall run`, or NULL for a table. */
static void add_runs(GPtrArray *records, const struct run_record *origin, const GPtrArray *runs)
{
    for (guint i = 0; i < runs->len; i++) {
        const struct run *run = runs->pdata[i];
        if (!run->app || !run->driver)
            continue;
        g_autofree char *config =
            g_strdup_printf("c%" PRIu64 "%s%s", run->cores, *run->variant ? " " : "", run->variant);
        const struct log_entry *entry =
            origin ? record_find(origin->logs, file_base_name(run->path)) : NULL;
        struct history_record *record =
            record_for(records, origin ? &origin->provenance : NULL, run->driver, config);
        struct recorded_test *test =
            history_record_add_test(record, run->app, entry ? text_or_empty(entry->app) : "");
        for (enum cell cell = 0; cell < CELL_COUNT; cell++) {
            uint64_t value;
            if (table_cell(run_figures(run), cell, &value))
                recorded_test_add_figure(
                    test, (struct recorded_figure){
                              .metric = table_column(cell), .value = (double)value, .whole = true});
        }
    }
}

/* The first edited file that a test depends on, or NULL. Other tests' folders do not count. */
static const char *find_edit(const struct provenance *provenance, const char *app)
{
    for (guint i = 0; i < provenance->edits->len; i++) {
        const char *path = provenance->edits->pdata[i];
        g_autofree char *test = text_capture("^tests/[^/]+/(?!common/)([^/]+)/", path);
        if (!test || !g_strcmp0(test, app))
            return path;
    }
    return NULL;
}

static bool check_recordable(const struct run_record *origin, const struct run *run, GError **err)
{
    if (run_is_unchecked(run))
        return REFUSE(err, "only verified results are recorded: the app of %s gives no verdict",
                      run->path);
    const char *edit = find_edit(&origin->provenance, run->app);
    if (edit && !*text_or_empty(origin->label))
        return REFUSE(err,
                      "%s was measured with an edited %s, so it is not the commit's result; commit "
                      "your edits, or run it with --label",
                      run->path, edit);
    return true;
}

static bool gather_runs(const struct assignment *assignment, GPtrArray *records,
                        const char *results, GError **err)
{
    if (!file_exists_in(results, RUN_RECORD))
        return true;
    g_auto(run_record_t) origin = {0};
    if (!run_record_load(&origin, results, err))
        return false;
    g_autoptr(GPtrArray) runs = run_array_new();
    for (guint i = 0; i < origin.logs->len; i++) {
        const struct log_entry *entry = origin.logs->pdata[i];
        g_autofree char *log = g_build_filename(results, entry->name, NULL);
        if (!log_read(assignment, log, runs, err))
            return false;
    }
    g_autoptr(verdict_t) verdict = verdict_new(runs, NULL, NULL);
    const struct check *finding = verdict_first_finding(verdict);
    if (finding) {
        g_autofree char *description = check_describe(finding);
        return REFUSE(err, "only verified results are recorded: %s%s", description,
                      finding->expectation ? "; if the kernel is your own, run it with --label"
                                           : "");
    }
    for (guint i = 0; i < runs->len; i++)
        if (!check_recordable(&origin, runs->pdata[i], err))
            return false;
    add_runs(records, &origin, runs);
    return true;
}

static void add_microtest(GPtrArray *records, const struct results *results, enum model model,
                          const struct micro_row *row)
{
    const struct test *test = tests_find(results->tests, row->name);
    g_autoptr(GString) programs = g_string_new("");
    for (int p = 0; p < (int)test->programs->len; p++)
        g_string_append_printf(programs, "%s %d", test_program(test, p)->digest,
                               test_program(test, p)->iterations);
    g_autofree char *digest = text_digest(programs->str);
    g_autofree char *config = g_strconcat("micro-", test->config, NULL);
    struct history_record *record =
        record_for(records, &results->provenance, model_names[model], config);
    const struct recorded_figure figure = {.metric =
                                               test->metric ? metric_names[test->metric] : "stalls",
                                           .value = round(row->models[model].value * 1e4) / 1e4};
    recorded_test_add_figure(history_record_add_test(record, row->name, digest), figure);
}

static bool gather_micro(const struct assignment *assignment, GPtrArray *records,
                         const char *results, GError **err)
{
    if (!file_exists_in(results, "micro-simx.json") &&
        !file_exists_in(results, "micro-rtlsim.json"))
        return true;
    g_autoptr(micro_table_t) table = micro_table_load(assignment, results, err);
    if (!table)
        return false;
    if (table->counts[STATUS_FAILED])
        return REFUSE(err, "only verified results are recorded: a microtest in %s fails", results);
    for (enum model model = 0; model < MODEL_COUNT; model++) {
        if (!table->results[model])
            continue;
        const char *edit = find_edit(&table->results[model]->provenance, NULL);
        if (edit)
            return REFUSE(
                err,
                "the microtests in %s were measured with an edited %s; commit your edits first",
                results, edit);
        for (guint i = 0; i < table->rows->len; i++) {
            const struct micro_row *row = micro_table_row(table, i);
            if (row->models[model].status == STATUS_PASSED && !isnan(row->models[model].value))
                add_microtest(records, table->results[model], model, row);
        }
    }
    return true;
}

/* The file that has this record's revision, configuration and toolchain, or else a new one. */
static char *record_path(const char *folder, const struct history_record *record)
{
    g_autofree char *stem = history_record_stem(record);
    g_autofree char *revision = g_path_get_dirname(stem);
    g_autofree char *place = g_build_filename(folder, revision, NULL);
    g_autoptr(GPtrArray) names = file_list(place, NULL);
    const char *own = file_base_name(stem);
    for (guint i = 0; names && i < names->len; i++) {
        const char *name = names->pdata[i];
        if (strlen(name) != strlen(own) + strlen(".json") ||
            strncmp(name, own, strlen(own) - strlen(record->toolchain_id)) != 0)
            continue;
        g_autofree char *path = g_build_filename(place, name, NULL);
        g_autoptr(history_record_t) other = history_record_load(path, NULL);
        if (other && g_str_equal(other->toolchain_id, record->toolchain_id))
            return g_steal_pointer(&path);
    }
    return g_strconcat(folder, "/", stem, ".json", NULL);
}

static bool have_same_figures(const struct recorded_test *a, const struct recorded_test *b)
{
    for (guint i = 0; i < a->figures->len; i++) {
        const struct recorded_figure *figure =
            &g_array_index(a->figures, struct recorded_figure, i);
        const struct recorded_figure *other = recorded_test_figure(b, figure->metric);
        if (!other || other->value != figure->value)
            return false;
    }
    return a->figures->len == b->figures->len;
}

/*
 * A microtest is ours, and is replaced when it changes, as is any figure of another series. But an
 * app's other kernel is another result, and so is the same test with other figures.
 */
static bool check_replaceable(const char *path, const struct recorded_test *earlier,
                              const struct recorded_test *newer, bool same_series, GError **err)
{
    bool same_test = g_str_equal(earlier->digest, newer->digest);
    if (!same_test && recorded_test_figure(newer, table_column(CELL_CYCLES)))
        return REFUSE(err,
                      "%s has another kernel's result for %s at this commit; to keep both, "
                      "run yours with --label",
                      path, earlier->name);
    if (same_test && same_series && !have_same_figures(earlier, newer))
        return REFUSE(err,
                      "%s has other figures for %s at this commit; to keep both, run yours "
                      "with a new --label, and to replace them, remove that file",
                      path, earlier->name);
    return true;
}

/* Adds to the record the tests that only its file has. Those keep their order. */
static bool merge(const char *folder, struct history_record *record, GError **err)
{
    if (!text_matches("^[0-9a-f]{7,}$", record->revision))
        return REFUSE(err, "the results name no revision; measure them in a git checkout");
    g_autofree char *path = record_path(folder, record);
    if (!file_exists_in(path, NULL))
        return true;
    g_autoptr(history_record_t) earlier = history_record_load(path, err);
    if (!earlier)
        return false;
    bool same_series = !g_strcmp0(earlier->series, record->series);
    for (guint i = 0; i < record->tests->len; i++) {
        const struct recorded_test *newer = record->tests->pdata[i];
        const struct recorded_test *older = record_find(earlier->tests, newer->name);
        if (older && !check_replaceable(path, older, newer, same_series, err))
            return false;
        struct recorded_test *merged = history_record_add_test(earlier, newer->name, newer->digest);
        g_array_append_vals(merged->figures, newer->figures->data, newer->figures->len);
    }
    GPtrArray *own = record->tests;
    record->tests = earlier->tests;
    earlier->tests = own;
    return true;
}

/* Nothing is written unless all can be. */
static bool file_records(const char *folder, const GPtrArray *records, GError **err)
{
    for (guint i = 0; i < records->len; i++)
        if (!merge(folder, records->pdata[i], err))
            return false;
    for (guint i = 0; i < records->len; i++) {
        g_autofree char *path = record_path(folder, records->pdata[i]);
        if (!history_record_save(records->pdata[i], path, err))
            return false;
    }
    return true;
}

bool history_add(const struct assignment *assignment, const char *folder, const char *results,
                 GError **err)
{
    g_autoptr(GPtrArray) records = records_new();
    if (!gather_runs(assignment, records, results, err))
        return false;
    if (!gather_micro(assignment, records, results, err))
        return false;
    if (!records->len)
        return FAIL(err, "%s holds no results of 'vxstall run' or 'vxstall micro run'", results);
    if (!file_make_folder(folder, err))
        return false;
    int lock = lock_take(folder, (struct lock_request){.seconds = LOCK_SECONDS}, err);
    if (lock < 0)
        return false;
    bool filed = file_records(folder, records, err);
    lock_release(lock);
    return filed;
}

static bool read_records(const struct assignment *assignment, GPtrArray *records, const char *path,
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
    if (g_str_has_suffix(path, ".json")) {
        struct history_record *record = history_record_load(path, err);
        if (record)
            g_ptr_array_add(records, record);
        return record != NULL;
    }
    g_autoptr(GPtrArray) rows = run_array_new();
    if (!table_read(assignment, path, rows, err))
        return false;
    add_runs(records, NULL, rows);
    return true;
}

static void add_entries(GArray *entries, const struct history_record *record)
{
    for (guint t = 0; t < record->tests->len; t++) {
        const struct recorded_test *test = record->tests->pdata[t];
        for (guint f = 0; f < test->figures->len; f++) {
            const struct recorded_figure *figure =
                &g_array_index(test->figures, struct recorded_figure, f);
            const struct entry entry = {.revision = record->revision,
                                        .date = record->date,
                                        .toolchain = record->toolchain_id,
                                        .digest = test->digest,
                                        .driver = record->driver,
                                        .config = record->config,
                                        .test = test->name,
                                        .metric = figure->metric,
                                        .value = figure->value};
            g_array_append_val(entries, entry);
        }
    }
}

static int by_date(const void *a, const void *b)
{
    const struct entry *first = a;
    const struct entry *second = b;
    if (first->date != second->date)
        return first->date < second->date ? -1 : 1;
    return strcmp(first->revision, second->revision);
}

struct history *history_load(const struct assignment *assignment, const char *path, GError **err)
{
    g_autoptr(history_t) history = new_zeroed(1, sizeof *history);
    history->records = records_new();
    history->entries = g_array_new(false, false, sizeof(struct entry));
    if (!read_records(assignment, history->records, path, err))
        return NULL;
    for (guint i = 0; i < history->records->len; i++)
        add_entries(history->entries, history->records->pdata[i]);
    if (!history->entries->len) {
        error_set(err, ERROR_OTHER, "%s holds no recorded result", path);
        return NULL;
    }
    g_array_sort(history->entries, by_date);
    return g_steal_pointer(&history);
}

void history_free(struct history *history)
{
    g_ptr_array_unref(history->records);
    g_array_unref(history->entries);
    g_free(history);
}

const struct entry *history_entry(const struct history *history, guint index)
{
    return &g_array_index(history->entries, struct entry, index);
}
