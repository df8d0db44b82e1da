/* Compares two profiles by source line and cause. Lines may have moved, so their text pairs them.
 */
#include "base/file.h"
#include "base/text.h"
#include "vortex/profile/write.h"

#include <math.h>

#define UNMATCHED 0 /* in place of a line's number */

/* A cause is named if it changed by so many cycles, and by this part of the largest change. */
#define LEAST_CYCLES 0.5
#define LEAST_PART_DIVISOR 20

enum side { BEFORE, AFTER, SIDE_COUNT };

struct change {
    const struct cost *costs[SIDE_COUNT]; /* NULL where the line costs nothing, or is not there */
    double cycles;
    double by[CHARGE_COUNT];
};

/* Each line's text without blanks, and how often that has come before. lines may be NULL. */
static GPtrArray *keys_of(const GPtrArray *lines)
{
    GPtrArray *keys = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; lines && i < lines->len; i++) {
        char *text = text_substitute("\\s+", "", text_or_empty(lines->pdata[i]));
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(seen, text));
        g_ptr_array_add(keys, g_strdup_printf("%u %s", count, text));
        g_hash_table_insert(seen, text, GUINT_TO_POINTER(count + 1));
    }
    return keys;
}

/* Lines are numbered from 1. */
struct line_matching {
    guint old_count;
    bool *taken;    /* by earlier line */
    guint *earlier; /* by later line: the earlier one, or UNMATCHED */
};

static void match_if_free(struct line_matching *matching, guint new_line, guint old_line)
{
    if (old_line < 1 || old_line > matching->old_count)
        return;
    if (matching->taken[old_line] || matching->earlier[new_line] != UNMATCHED)
        return;
    matching->taken[old_line] = true;
    matching->earlier[new_line] = old_line;
}

/*
 * For each later line's number, the earlier one's. An edited line is the unmatched one that follows
 * the same line as before, or else comes before the same one.
 */
static guint *match_lines(const GPtrArray *before, const GPtrArray *after)
{
    g_autoptr(GPtrArray) old = keys_of(before);
    g_autoptr(GPtrArray) new = keys_of(after);
    g_autoptr(GHashTable) old_lines = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint line = 1; line <= old->len; line++)
        g_hash_table_insert(old_lines, old->pdata[line - 1], GUINT_TO_POINTER(line));
    g_autofree bool *taken = g_new0(bool, old->len + 1);
    guint *earlier = g_new0(guint, new->len + 1);
    struct line_matching matching = {.old_count = old->len, .taken = taken, .earlier = earlier};
    for (guint line = 1; line <= new->len; line++) {
        guint same_text = GPOINTER_TO_UINT(g_hash_table_lookup(old_lines, new->pdata[line - 1]));
        match_if_free(&matching, line, same_text);
    }
    for (guint line = 1; line < new->len; line++)
        if (earlier[line] != UNMATCHED)
            match_if_free(&matching, line + 1, earlier[line] + 1);
    for (guint line = new->len; line > 1; line--)
        if (earlier[line] != UNMATCHED)
            match_if_free(&matching, line - 1, earlier[line] - 1);
    return earlier;
}

/* The lines of a source with that file's name, or NULL. Its folder may be another. */
static const GPtrArray *source_named(const struct launch_profile *launch, const char *file)
{
    const GPtrArray *lines = profile_source(launch, file);
    if (lines || !launch->listing)
        return lines;
    for (guint i = 0; i < launch->listing->sources->len; i++) {
        const struct listed_source *source = launch->listing->sources->pdata[i];
        if (g_str_equal(file_base_name(source->path), file_base_name(file)))
            return source->lines;
    }
    return NULL;
}

/*
 * The number that a later line had before. A new line keeps its own, negated so that it meets no
 * earlier one. matches caches match_lines() by file.
 */
static long earlier_line(const struct launch_profile *const launches[SIDE_COUNT],
                         GHashTable *matches, struct place place)
{
    const GPtrArray *lines = profile_source(launches[AFTER], place.file);
    if (!lines || !lines->len)
        return place.line;
    guint *earlier = g_hash_table_lookup(matches, place.file);
    if (!earlier) {
        earlier = match_lines(source_named(launches[BEFORE], place.file), lines);
        g_hash_table_insert(matches, (void *)place.file, earlier);
    }
    bool in_file = place.line >= 1 && place.line <= (long)lines->len;
    if (!in_file || earlier[place.line] == UNMATCHED)
        return -place.line;
    return earlier[place.line];
}

/* Names a row as the earlier profile would. */
static char *key_of(const struct launch_profile *const launches[SIDE_COUNT], enum side side,
                    GHashTable *matches, uint64_t pc)
{
    struct place place = profile_instruction(launches[side], pc).place;
    if (!*place.file)
        return costs_key(launches[side], VIEW_LINES, pc);
    long line = side == AFTER ? earlier_line(launches, matches, place) : place.line;
    return g_strdup_printf("%ld %s", line, file_base_name(place.file));
}

static int by_size(const void *a, const void *b)
{
    double first = fabs(((const struct change *)a)->cycles);
    double second = fabs(((const struct change *)b)->cycles);
    return ORDER(second, first);
}

static GArray *list_changes(const struct launch_profile *const launches[SIDE_COUNT],
                            GArray *const costs[SIDE_COUNT])
{
    GArray *changes = g_array_sized_new(false, true, sizeof(struct change),
                                        costs[BEFORE]->len + costs[AFTER]->len);
    g_autoptr(GHashTable) rows = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) matches = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        for (guint i = 0; i < costs[side]->len; i++) {
            const struct cost *cost = costs_at(costs[side], i);
            char *key = key_of(launches, side, matches, cost->pc);
            struct change *change = g_hash_table_lookup(rows, key);
            if (!change || change->costs[side]) {
                /* The array has room for them all, so its rows do not move. */
                g_array_set_size(changes, changes->len + 1);
                change = &g_array_index(changes, struct change, changes->len - 1);
            }
            g_hash_table_insert(rows, key, change);
            change->costs[side] = cost;
            change->cycles += side == AFTER ? cost->cycles : -cost->cycles;
            for (enum charge charge = 0; charge < CHARGE_COUNT; charge++)
                change->by[charge] += side == AFTER ? cost->by[charge] : -cost->by[charge];
        }
    }
    g_array_sort(changes, by_size);
    return changes;
}

static char *describe_change(const double by[CHARGE_COUNT])
{
    enum charge order[CHARGE_COUNT];
    charges_rank(by, order);
    GString *text = g_string_new("");
    double least = MAX(LEAST_CYCLES, fabs(by[order[0]]) / LEAST_PART_DIVISOR);
    for (int i = 0; i < NAMED_CAUSES && fabs(by[order[i]]) >= least; i++)
        g_string_append_printf(text, "%s%s %+.0f", i ? ", " : "", charge_names[order[i]],
                               by[order[i]]);
    return g_string_free(text, false);
}

static void write_change(struct document *document,
                         const struct launch_profile *const launches[SIDE_COUNT],
                         const struct change *change)
{
    bool csv = document->markup == MARKUP_CSV;
    enum side shown = change->costs[AFTER] ? AFTER : BEFORE;
    g_autofree char *causes = describe_change(change->by);
    g_autofree char *source = text_shorten(cost_source(launches[shown], change->costs[shown]),
                                           csv ? G_MAXINT : SOURCE_WIDTH);
    document_row(document);
    document_cell(document, csv ? "%.2f" : "%+.0f", change->cycles);
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const struct cost *cost = change->costs[side];
        g_autofree char *where = cost ? profile_location(launches[side], cost->pc) : NULL;
        document_number(document, cost ? cost->cycles : 0, csv ? 2 : 0);
        document_cell(document, "%s", text_or_empty(where));
    }
    if (csv) {
        for (enum charge charge = 0; charge < CHARGE_COUNT; charge++)
            document_number(document, change->by[charge], 2);
    } else {
        document_cell(document, "%s", causes);
    }
    document_cell(document, "%s", source);
}

void profile_diff(struct document *document, const struct launch_profile *before,
                  const struct launch_profile *after, guint top)
{
    const struct launch_profile *const launches[SIDE_COUNT] = {before, after};
    g_autoptr(GArray) old = costs_of(before, VIEW_LINES);
    g_autoptr(GArray) new = costs_of(after, VIEW_LINES);
    g_autoptr(GArray) changes = list_changes(launches, (GArray *const[]){old, new});
    struct cost totals[SIDE_COUNT] = {costs_total(old), costs_total(new)};
    double by_cause[CHARGE_COUNT];
    for (enum charge charge = 0; charge < CHARGE_COUNT; charge++)
        by_cause[charge] = totals[AFTER].by[charge] - totals[BEFORE].by[charge];
    bool csv = document->markup == MARKUP_CSV;
    g_autofree char *causes = describe_change(by_cause);
    g_autofree char *label = run_label(after->summary->run);
    g_autofree char *title = g_strdup_printf("%s, launch %" PRIu64, label, after->summary->launch);
    g_autofree char *charges = charges_columns();
    g_autofree char *columns =
        g_strconcat("change|before|line_before|after|line_after|", charges, "|source", NULL);
    document_heading(document, title);
    document_paragraph(document, "From %.0f cycles to %.0f%s%s.", totals[BEFORE].cycles,
                       totals[AFTER].cycles, *causes ? ": " : "", causes);
    document_table(document, csv ? columns : ">change|>before|line|>after|line|causes|source");
    guint shown = csv ? changes->len : MIN(changes->len, top);
    for (guint i = 0; i < shown; i++)
        write_change(document, launches, &g_array_index(changes, struct change, i));
}
