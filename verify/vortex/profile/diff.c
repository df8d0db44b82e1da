/* Two profiles by source line and cause. Lines are matched by their text, since both may have
 * moved. */
#include "base/file.h"
#include "base/text.h"
#include "vortex/profile/write.h"

#include <math.h>

#define SOURCE_WIDTH 56
#define NAMED_CAUSES 3

enum side { BEFORE, AFTER, SIDE_COUNT };

struct change {
    const struct cost *costs[SIDE_COUNT]; /* NULL where the line costs nothing, or is not there */
    double cycles;
    double by[CHARGE_COUNT];
};

/* Each line's text without blanks, and how often that has come before. */
static GPtrArray *keys_of(const json_t *lines)
{
    GPtrArray *keys = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(json_t) seen = json_object();
    for (size_t i = 0; i < json_array_size(lines); i++) {
        const char *line = json_string_value(json_array_get(lines, i));
        g_autofree char *text = text_substitute("\\s+", "", line ? line : "");
        int64_t count = json_get_int(seen, text);
        json_object_set_new_nocheck(seen, text, json_integer(count + 1));
        g_ptr_array_add(keys, g_strdup_printf("%" PRId64 " %s", count, text));
    }
    return keys;
}

/*
 * For each later line from 0, the earlier one from 1, or 0. An edited line is the unmatched one
 * that follows the same line as before, or else comes before the same one.
 */
static json_t *match_lines(const json_t *before, const json_t *after)
{
    g_autoptr(GPtrArray) old = keys_of(before);
    g_autoptr(GPtrArray) new = keys_of(after);
    g_autoptr(json_t) unmatched = json_object();
    json_t *matches = json_array();
    for (guint i = 0; i < old->len; i++)
        json_object_set_new_nocheck(unmatched, old->pdata[i], json_integer(i + 1));
    for (guint i = 0; i < new->len; i++) {
        json_array_append_new(matches, json_integer(json_get_int(unmatched, new->pdata[i])));
        json_object_del(unmatched, new->pdata[i]);
    }
    for (int step = 1; step >= -1; step -= 2) {
        for (size_t i = step > 0 ? 0 : new->len - 1; i < new->len; i += (size_t)step) {
            json_int_t beside = json_integer_value(json_array_get(matches, i - (size_t)step));
            json_int_t line = beside + step;
            if (!json_integer_value(json_array_get(matches, i)) && beside && line > 0 &&
                line <= old->len && json_object_del(unmatched, old->pdata[line - 1]) == 0)
                json_array_set_new(matches, i, json_integer(line));
        }
    }
    return matches;
}

/* The earlier profile's source of that name. Its folder may be another. */
static const json_t *source_named(const struct subject *subject, const char *file)
{
    const char *path;
    json_t *lines;
    json_object_foreach ((json_t *)subject->sources, path, lines)
        if (g_str_equal(file_base_name(path), file_base_name(file)))
            return json_object_get(subject->sources,
                                   json_object_get(subject->sources, file) ? file : path);
    return NULL;
}

/* Names a row as the earlier profile would. matched holds match_lines() of each later file. */
static char *key_of(const struct subject *const subjects[SIDE_COUNT], enum side side,
                    json_t *matched, uint64_t pc)
{
    struct place place = subject_find(subjects[side], pc).place;
    if (!*place.file)
        return costs_key(subjects[side], VIEW_LINES, pc);
    const json_t *lines = json_object_get(subjects[AFTER]->sources, place.file);
    if (side == AFTER && json_array_size(lines)) {
        if (!json_object_get(matched, place.file))
            json_object_set_new(matched, place.file,
                                match_lines(source_named(subjects[BEFORE], place.file), lines));
        json_int_t line = json_integer_value(
            json_array_get(json_object_get(matched, place.file), (size_t)place.line - 1));
        place.line = line ? line : -place.line;
    }
    return g_strdup_printf("%ld %s", place.line, file_base_name(place.file));
}

static int by_size(const void *a, const void *b)
{
    double first = fabs(((const struct change *)a)->cycles);
    double second = fabs(((const struct change *)b)->cycles);
    return (first < second) - (first > second);
}

static GArray *list_changes(const struct subject *const subjects[SIDE_COUNT],
                            GArray *const costs[SIDE_COUNT])
{
    GArray *changes = g_array_sized_new(false, true, sizeof(struct change),
                                        costs[BEFORE]->len + costs[AFTER]->len);
    g_autoptr(GHashTable) rows = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(json_t) matched = json_object();
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        for (guint i = 0; i < costs[side]->len; i++) {
            const struct cost *cost = costs_at(costs[side], i);
            char *key = key_of(subjects, side, matched, cost->pc);
            struct change *change = g_hash_table_lookup(rows, key);
            if (!change || change->costs[side]) {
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
    for (int i = 0; i < NAMED_CAUSES && fabs(by[order[i]]) >= MAX(0.5, fabs(by[order[0]]) / 20);
         i++)
        g_string_append_printf(text, "%s%s %+.0f", i ? ", " : "", charge_names[order[i]],
                               by[order[i]]);
    return g_string_free(text, false);
}

static void write_change(struct document *document,
                         const struct subject *const subjects[SIDE_COUNT],
                         const struct change *change)
{
    bool csv = document->markup == MARKUP_CSV;
    enum side shown = change->costs[AFTER] ? AFTER : BEFORE;
    g_autofree char *causes = describe_change(change->by);
    g_autofree char *source = text_shorten(cost_source(subjects[shown], change->costs[shown]),
                                           csv ? G_MAXINT : SOURCE_WIDTH);
    document_row(document);
    document_cell(document, csv ? "%.2f" : "%+.0f", change->cycles);
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        g_autofree char *where =
            change->costs[side] ? subject_where(subjects[side], change->costs[side]->pc) : NULL;
        document_number(document, change->costs[side] ? change->costs[side]->cycles : 0, 2 * csv);
        document_cell(document, "%s", where ? where : "");
    }
    for (enum charge charge = 0; charge < CHARGE_COUNT && csv; charge++)
        document_number(document, change->by[charge], 2);
    if (!csv)
        document_cell(document, "%s", causes);
    document_cell(document, "%s", source);
}

void profile_diff(struct document *document, const struct subject *before,
                  const struct subject *after, guint top)
{
    const struct subject *const subjects[SIDE_COUNT] = {before, after};
    g_autoptr(GArray) old = costs_of(before, VIEW_LINES);
    g_autoptr(GArray) new = costs_of(after, VIEW_LINES);
    g_autoptr(GArray) changes = list_changes(subjects, (GArray *const[]){old, new});
    struct cost totals[SIDE_COUNT] = {costs_total(old), costs_total(new)};
    for (enum charge charge = 0; charge < CHARGE_COUNT; charge++)
        totals[AFTER].by[charge] -= totals[BEFORE].by[charge];
    bool csv = document->markup == MARKUP_CSV;
    g_autofree char *causes = describe_change(totals[AFTER].by);
    g_autofree char *label = run_label(after->summary->run);
    g_autofree char *title = g_strdup_printf("%s, launch %" PRIu64, label, after->summary->launch);
    g_autofree char *charges = charges_columns();
    g_autofree char *columns =
        g_strconcat("change|before|line_before|after|line_after|", charges, "|source", NULL);
    document_heading(document, title);
    document_paragraph(document, "From %.0f cycles to %.0f%s%s.", totals[BEFORE].cycles,
                       totals[AFTER].cycles, *causes ? ": " : "", causes);
    document_table(document, csv ? columns : ">change|>before|line|>after|line|causes|source");
    for (guint i = 0; i < changes->len && (csv || i < top); i++)
        write_change(document, subjects, &g_array_index(changes, struct change, i));
}
