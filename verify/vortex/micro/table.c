#include "vortex/micro/table.h"

static void row_clear(void *data)
{
    for (enum model model = 0; model < MODEL_COUNT; model++)
        judgement_clear(&((struct micro_row *)data)->models[model]);
}

static const struct test *find(const struct micro_table *table, enum model model, const char *name)
{
    return table->results[model] ? tests_find(table->results[model]->tests, name) : NULL;
}

static void add_row(struct micro_table *table, const struct test *test)
{
    struct micro_row row = {.name = test->name, .test = test};
    const struct test *tests[MODEL_COUNT];
    for (enum model model = 0; model < MODEL_COUNT; model++) {
        tests[model] = find(table, model, row.name);
        row.models[model] =
            judge_test(tests[model], tests[model] ? table->results[model]->margin : 0);
        table->counts[row.models[model].status] += table->results[model] != NULL;
    }
    row.contradiction = judge_models(tests[MODEL_SIMX], tests[MODEL_RTL]);
    table->counts[STATUS_FAILED] += row.contradiction != NULL;
    g_array_append_val(table->rows, row);
}

struct micro_table *micro_table_load(const struct assignment *assignment, const char *folder,
                                     GError **err)
{
    struct micro_table *table = g_new0(struct micro_table, 1);
    table->rows = g_array_new(false, false, sizeof(struct micro_row));
    g_array_set_clear_func(table->rows, row_clear);
    for (enum model model = 0; model < MODEL_COUNT; model++) {
        g_autofree char *path = results_path(folder, model_names[model]);
        if (g_file_test(path, G_FILE_TEST_EXISTS) &&
            !(table->results[model] = results_load(assignment, path, err))) {
            micro_table_free(table);
            return NULL;
        }
    }
    for (enum model model = 0; model < MODEL_COUNT; model++) {
        for (guint i = 0; table->results[model] && i < table->results[model]->tests->len; i++) {
            const struct test *test = table->results[model]->tests->pdata[i];
            if (model == MODEL_SIMX || !find(table, MODEL_SIMX, test->name))
                add_row(table, test);
        }
    }
    if (table->rows->len)
        return table;
    error_set(err, ERROR_OTHER, "%s holds no microtest results", folder);
    micro_table_free(table);
    return NULL;
}

void micro_table_free(struct micro_table *table)
{
    for (enum model model = 0; model < MODEL_COUNT; model++)
        if (table->results[model])
            results_free(table->results[model]);
    g_array_unref(table->rows);
    g_free(table);
}

const struct micro_row *micro_table_row(const struct micro_table *table, guint index)
{
    return &g_array_index(table->rows, struct micro_row, index);
}
