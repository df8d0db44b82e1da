#include "vortex/compare/pairing.h"

#include "base/text.h"

#define HANDOUT_SIZE 4 /* warps and threads */

/* From the closest to the loosest. */
enum likeness { LIKE_RUN, LIKE_WORK, LIKE_APP, LIKE_ANY, LIKE_COUNT };

static char *key_of(const struct figures *row, enum likeness likeness)
{
    const struct run *run = row->run;
    return g_strdup_printf("%d\n%s\n%s\n%s\n%s\n%" PRIu64, likeness, row->part,
                           likeness < LIKE_ANY && run->app ? run->app : "",
                           likeness < LIKE_APP ? run->work : "",
                           likeness == LIKE_RUN && run->driver ? run->driver : "",
                           likeness == LIKE_RUN ? run->cores : 0);
}

static const struct figures *row_of(const GArray *rows, guint index)
{
    return &g_array_index(rows, struct figures, index);
}

/* The first of the candidates that is like a row, or the row itself. */
static guint find_like(GHashTable *firsts, const GArray *rows, guint index, enum likeness likeness)
{
    g_autofree char *key = key_of(row_of(rows, index), likeness);
    const struct figures *first = g_hash_table_lookup(firsts, key);
    return first ? (guint)(first - row_of(rows, 0)) : index;
}

/* Without a baseline, one likeness serves for all rows: the closest that any two have. */
static GArray *find_bases(const GArray *rows, guint baseline)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = baseline ? baseline : rows->len; i-- > 0;)
        for (enum likeness likeness = 0; likeness < LIKE_COUNT; likeness++)
            g_hash_table_insert(firsts, key_of(row_of(rows, i), likeness), (void *)row_of(rows, i));
    GArray *bases = g_array_new(false, false, sizeof(guint));
    for (guint i = 0; i < rows->len; i++)
        g_array_append_val(bases, i);
    bool found = false;
    for (enum likeness likeness = 0; likeness < LIKE_COUNT && (baseline || !found); likeness++) {
        for (guint i = baseline; i < rows->len; i++) {
            guint *base = &g_array_index(bases, guint, i);
            *base = *base == i ? find_like(firsts, rows, i, likeness) : *base;
            found = found || *base != i;
        }
    }
    return bases;
}

static int by_base(const void *a, const void *b, void *bases)
{
    guint first = g_array_index((GArray *)bases, guint, *(const guint *)a);
    guint second = g_array_index((GArray *)bases, guint, *(const guint *)b);
    return (first > second) - (first < second);
}

struct pairing pairing_of(const struct compared *compared)
{
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(struct figures));
    g_autoptr(GPtrArray) origins = g_ptr_array_new();
    g_autoptr(GArray) order = g_array_new(false, false, sizeof(guint));
    guint baseline = 0;
    for (guint i = 0; i < compared->runs->len; i++) {
        for (figures_add_run(all, compared->runs->pdata[i]); origins->len < all->len;) {
            g_array_append_val(order, origins->len);
            g_ptr_array_add(origins, compared->sides->pdata[i]);
        }
        baseline = i < compared->baseline ? all->len : baseline;
    }
    g_autoptr(GArray) bases = find_bases(all, baseline);
    g_array_sort_with_data(order, by_base, bases);
    struct pairing pairing = {.rows = g_array_new(false, false, sizeof(struct figures)),
                              .sides = g_ptr_array_new(),
                              .bases = g_array_new(false, false, sizeof(guint)),
                              .named = baseline > 0};
    for (guint i = 0, base = 0; i < order->len; i++) {
        guint index = g_array_index(order, guint, i);
        base = g_array_index(bases, guint, index) == index ? i : base;
        g_array_append_vals(pairing.rows, row_of(all, index), 1);
        g_ptr_array_add(pairing.sides, origins->pdata[index]);
        g_array_append_val(pairing.bases, base);
    }
    return pairing;
}

void pairing_clear(struct pairing *pairing)
{
    g_array_unref(pairing->rows);
    g_ptr_array_unref(pairing->sides);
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
    return (double)(run->threads ? run->threads : HANDOUT_SIZE);
}

static double threads_of(const struct run *run)
{
    return (double)MAX(run->cores, 1) * (double)(run->warps ? run->warps : HANDOUT_SIZE) *
           lanes_of(run);
}

enum obstacle pairing_obstacle(const struct pairing *pairing, guint index)
{
    const struct figures *row = pairing_row(pairing, index);
    const struct figures *base = pairing_base(pairing, index);
    const struct run *a = row->run;
    const struct run *b = base->run;
    double instrs = row->amounts[AMOUNT_INSTRS] / base->amounts[AMOUNT_INSTRS];
    double growth = instrs * lanes_of(a) / lanes_of(b);
    if (a->app && b->app && !g_str_equal(a->app, b->app))
        return OBSTACLE_OTHER_APP;
    if (a->app && b->app && !g_str_equal(a->work, b->work))
        return OBSTACLE_OTHER_ARGUMENTS;
    if (a->driver && b->driver && !g_str_equal(a->driver, b->driver) && (instrs < 1 || instrs > 1))
        return OBSTACLE_OTHER_LAUNCHES;
    if ((!a->app || !b->app) && !pairing->named)
        return OBSTACLE_UNKNOWN_APP;
    return threads_of(a) == threads_of(b) || work_is_alike(growth) ? OBSTACLE_NONE
                                                                   : OBSTACLE_SCALED_WORK;
}
