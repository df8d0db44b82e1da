#include "vortex/compare/pairing.h"

#include "base/text.h"

#include <math.h>

const char *const obstacle_texts[] = {
    [OBSTACLE_NONE] = "",
    [OBSTACLE_UNKNOWN_APP] = "a log does not name its app; --baseline vouches for it",
    [OBSTACLE_OTHER_APP] = "another app",
    [OBSTACLE_OTHER_ARGUMENTS] = "other arguments",
    [OBSTACLE_SCALED_WORK] = "the app sizes its work by the machine",
    [OBSTACLE_OTHER_LAUNCHES] = ("the models count other instructions; SimX may count only the "
                                 "last launch, and a profile has each"),
};

struct compared_runs compared_runs_start(void)
{
    return (struct compared_runs){.runs = run_array_new(),
                                  .origins = g_ptr_array_new_with_free_func(g_free),
                                  .baseline_logs =
                                      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                                  .faults = g_ptr_array_new_with_free_func(g_free)};
}

void compared_runs_clear(struct compared_runs *compared)
{
    g_ptr_array_unref(compared->runs);
    g_ptr_array_unref(compared->origins);
    g_hash_table_unref(compared->baseline_logs);
    g_ptr_array_unref(compared->faults);
}

/* What two rows must share to be compared, from the closest match to the loosest. */
enum match_level { MATCH_RUN, MATCH_WORK, MATCH_APP, MATCH_ANY, MATCH_COUNT };

static char *key_of(const struct figures *row, enum match_level level)
{
    const struct run *run = row->run;
    GString *key = g_string_new("");
    g_string_printf(key, "%d\n%s", level, row->part);
    if (level <= MATCH_APP)
        g_string_append_printf(key, "\n%s", text_or_empty(run->app));
    if (level <= MATCH_WORK)
        g_string_append_printf(key, "\n%s", run->work);
    if (level == MATCH_RUN)
        g_string_append_printf(key, "\n%s\n%" PRIu64, text_or_empty(run->driver), run->cores);
    return g_string_free(key, false);
}

static const struct figures *row_of(const GArray *rows, guint index)
{
    return &g_array_index(rows, struct figures, index);
}

/* For each key at each level, the first of so many rows that has it. */
static GHashTable *index_rows(const GArray *rows, guint count)
{
    GHashTable *firsts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < count; i++) {
        for (enum match_level level = 0; level < MATCH_COUNT; level++) {
            g_autofree char *key = key_of(row_of(rows, i), level);
            if (!g_hash_table_contains(firsts, key))
                g_hash_table_insert(firsts, g_steal_pointer(&key), (void *)row_of(rows, i));
        }
    }
    return firsts;
}

/* The index of the first row that matches one, or that row's own. */
static guint find_match(GHashTable *firsts, const GArray *rows, guint index, enum match_level level)
{
    g_autofree char *key = key_of(row_of(rows, index), level);
    const struct figures *first = g_hash_table_lookup(firsts, key);
    return first ? (guint)(first - row_of(rows, 0)) : index;
}

/*
 * With a baseline, each later row gets its closest match there. Without one, a single level serves
 * for all rows: the closest at which any two match.
 */
static GArray *find_bases(const GArray *rows, guint baseline)
{
    g_autoptr(GHashTable) firsts = index_rows(rows, baseline ? baseline : rows->len);
    GArray *bases = g_array_new(false, false, sizeof(guint));
    for (guint i = 0; i < rows->len; i++)
        g_array_append_val(bases, i);
    for (enum match_level level = 0; level < MATCH_COUNT; level++) {
        bool any_matched = false;
        for (guint i = baseline; i < rows->len; i++) {
            guint *base = &g_array_index(bases, guint, i);
            if (*base == i)
                *base = find_match(firsts, rows, i, level);
            if (*base != i)
                any_matched = true;
        }
        if (any_matched && !baseline)
            break;
    }
    return bases;
}

static int by_base(const void *a, const void *b, void *bases)
{
    guint first = g_array_index((GArray *)bases, guint, *(const guint *)a);
    guint second = g_array_index((GArray *)bases, guint, *(const guint *)b);
    return (first > second) - (first < second);
}

struct pairing pairing_of(const struct compared_runs *compared)
{
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(struct figures));
    g_autoptr(GPtrArray) origins = g_ptr_array_new();
    g_autoptr(GArray) order = g_array_new(false, false, sizeof(guint));
    guint baseline = 0;
    for (guint i = 0; i < compared->runs->len; i++) {
        guint first = all->len;
        figures_add_run(all, compared->runs->pdata[i]);
        for (guint row = first; row < all->len; row++) {
            g_array_append_val(order, row);
            g_ptr_array_add(origins, compared->origins->pdata[i]);
        }
        if (i < compared->baseline)
            baseline = all->len;
    }
    g_autoptr(GArray) bases = find_bases(all, baseline);
    g_array_sort_with_data(order, by_base, bases);
    struct pairing pairing = {.rows = g_array_new(false, false, sizeof(struct figures)),
                              .origins = g_ptr_array_new(),
                              .bases = g_array_new(false, false, sizeof(guint)),
                              .named = baseline > 0};
    guint base = 0;
    for (guint i = 0; i < order->len; i++) {
        guint index = g_array_index(order, guint, i);
        if (g_array_index(bases, guint, index) == index)
            base = i;
        g_array_append_vals(pairing.rows, row_of(all, index), 1);
        g_ptr_array_add(pairing.origins, origins->pdata[index]);
        g_array_append_val(pairing.bases, base);
    }
    return pairing;
}

void pairing_clear(struct pairing *pairing)
{
    g_array_unref(pairing->rows);
    g_ptr_array_unref(pairing->origins);
    g_array_unref(pairing->bases);
}

const struct figures *pairing_row(const struct pairing *pairing, guint index)
{
    return row_of(pairing->rows, index);
}

const struct figures *pairing_base(const struct pairing *pairing, guint index)
{
    return row_of(pairing->rows, g_array_index(pairing->bases, guint, index));
}

static double lanes_of(const struct run *run)
{
    return (double)(run->threads ? run->threads : RUN_DEFAULT_SIZE);
}

static double threads_of(const struct run *run)
{
    return (double)MAX(run->cores, 1) * (double)(run->warps ? run->warps : RUN_DEFAULT_SIZE) *
           lanes_of(run);
}

double pairing_growth(double instrs, const struct run *run, const struct run *base)
{
    return instrs * lanes_of(run) / lanes_of(base);
}

enum obstacle pairing_obstacle(const struct pairing *pairing, guint index)
{
    const struct figures *row = pairing_row(pairing, index);
    const struct figures *base = pairing_base(pairing, index);
    const struct run *a = row->run;
    const struct run *b = base->run;
    double instrs = row->amounts[AMOUNT_INSTRS] / base->amounts[AMOUNT_INSTRS];
    bool apps_known = a->app && b->app;
    bool other_driver = a->driver && b->driver && !g_str_equal(a->driver, b->driver);
    if (apps_known && !g_str_equal(a->app, b->app))
        return OBSTACLE_OTHER_APP;
    if (apps_known && !g_str_equal(a->work, b->work))
        return OBSTACLE_OTHER_ARGUMENTS;
    if (other_driver && !isnan(instrs) && instrs != 1)
        return OBSTACLE_OTHER_LAUNCHES;
    if (!apps_known && !pairing->named)
        return OBSTACLE_UNKNOWN_APP;
    if (threads_of(a) != threads_of(b) && !work_is_alike(pairing_growth(instrs, a, b)))
        return OBSTACLE_SCALED_WORK;
    return OBSTACLE_NONE;
}
