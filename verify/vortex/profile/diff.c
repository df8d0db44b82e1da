/* Compares two profiles by source line and cause. Lines may have moved, so their text pairs them.
 */
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "vortex/profile/write.h"

#include <math.h>

#define UNMATCHED 0 /* in place of a line's number */

enum side { BEFORE, AFTER, SIDE_COUNT };

struct change {
    const struct cost *costs[SIDE_COUNT]; /* the costliest; NULL where the line is not there */
    double sums[SIDE_COUNT];              /* over all its callers */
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
    g_autofree bool *taken = new_zeroed(old->len + 1, sizeof *taken);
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

/* How a later source file corresponds to an earlier one. */
struct file_match {
    const char *path; /* the earlier one's, or else its own */
    guint *earlier;   /* from match_lines() */
};

static void file_match_free(void *match)
{
    g_free(((struct file_match *)match)->earlier);
    g_free(match);
}

/* The source whose path ends most like that one, since its folder may be another; or NULL. */
static const struct listed_source *closest_source(const struct listing *listing, const char *path)
{
    const struct listed_source *closest = NULL;
    size_t most = 0;
    for (guint i = 0; i < listing->sources->len; i++) {
        const struct listed_source *source = listing->sources->pdata[i];
        size_t shared = file_shared_end(path, source->path);
        if (shared > most) {
            most = shared;
            closest = source;
        }
    }
    return closest;
}

/* Two files correspond if each is the other's closest. matches keeps the answers by file. */
static const struct file_match *match_file(const struct launch_profile *const launches[SIDE_COUNT],
                                           GHashTable *matches, const char *file)
{
    struct file_match *match = g_hash_table_lookup(matches, file);
    if (match)
        return match;
    const struct listed_source *old = closest_source(launches[BEFORE]->listing, file);
    const struct listed_source *back =
        old ? closest_source(launches[AFTER]->listing, old->path) : NULL;
    if (!back || !g_str_equal(back->path, file))
        old = NULL;
    match = g_new(struct file_match, 1);
    *match = (struct file_match){
        .path = old ? old->path : file,
        .earlier = match_lines(old ? old->lines : NULL, profile_source(launches[AFTER], file))};
    g_hash_table_insert(matches, (void *)file, match);
    return match;
}

/* Names a row as the earlier profile would. A new line gets its number negated, to meet none. */
static char *key_of(const struct launch_profile *const launches[SIDE_COUNT], enum side side,
                    GHashTable *matches, uint64_t pc)
{
    struct place place = profile_instruction(launches[side], pc).place;
    if (!*place.file || side == BEFORE)
        return costs_key(launches[side], VIEW_LINES, pc);
    const struct file_match *match = match_file(launches, matches, place.file);
    long line = place.line;
    if (profile_source_line(launches[AFTER], place.file, line))
        line = match->earlier[line] == UNMATCHED ? -line : (long)match->earlier[line];
    return g_strdup_printf("%ld %s", line, match->path);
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
    g_autoptr(GHashTable) matches =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, file_match_free);
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        for (guint i = 0; i < costs[side]->len; i++) {
            const struct cost *cost = costs_at(costs[side], i);
            char *key = key_of(launches, side, matches, cost->pc);
            struct change *change = g_hash_table_lookup(rows, key);
            if (!change) {
                /* The array has room for them all, so its rows do not move. */
                g_array_set_size(changes, changes->len + 1);
                change = &g_array_index(changes, struct change, changes->len - 1);
            }
            g_hash_table_insert(rows, key, change);
            if (!change->costs[side])
                change->costs[side] = cost;
            change->sums[side] += cost->cycles;
            change->cycles += side == AFTER ? cost->cycles : -cost->cycles;
            for (enum charge charge = 0; charge < CHARGE_COUNT; charge++)
                change->by[charge] += side == AFTER ? cost->by[charge] : -cost->by[charge];
        }
    }
    g_array_sort(changes, by_size);
    return changes;
}

static void write_change(struct document *document,
                         const struct launch_profile *const launches[SIDE_COUNT],
                         const struct change *change)
{
    bool csv = document->markup == MARKUP_CSV;
    enum side shown = change->costs[AFTER] ? AFTER : BEFORE;
    g_autofree char *causes = charges_describe_change(change->by, "");
    g_autofree char *source = text_shorten(cost_source(launches[shown], change->costs[shown]),
                                           csv ? G_MAXINT : SOURCE_WIDTH);
    document_row(document);
    document_cell(document, csv ? "%.2f" : "%+.0f", change->cycles);
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const struct cost *cost = change->costs[side];
        g_autofree char *where = cost ? profile_location(launches[side], cost->pc) : NULL;
        document_number(document, change->sums[side], csv ? 2 : 0);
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

/* A launch and its counterpart. */
struct pair {
    struct launch_profile launches[SIDE_COUNT];
    const char *label;
    enum obstacle obstacle;
};

/* An experiment's log has no listing of its own, but may have run the other side's kernel. */
static void share_listing(struct launch_profile *launch, const struct launch_profile *other)
{
    if (launch->kernel || !other->kernel)
        return;
    launch->listing = other->listing;
    launch->kernel = listing_find_kernel(other->listing, launch->summary);
}

static void write_totals(struct document *document, const struct pair *pair,
                         GArray *const costs[SIDE_COUNT])
{
    struct cost totals[SIDE_COUNT] = {costs_total(costs[BEFORE]), costs_total(costs[AFTER])};
    double by_cause[CHARGE_COUNT];
    for (enum charge charge = 0; charge < CHARGE_COUNT; charge++)
        by_cause[charge] = totals[AFTER].by[charge] - totals[BEFORE].by[charge];
    g_autofree char *causes = charges_describe_change(by_cause, "");
    g_autofree char *base = run_label(pair->launches[BEFORE].summary->run);
    g_autofree char *title =
        g_strdup_printf("%s, launch %" PRIu64, pair->label, pair->launches[AFTER].summary->launch);
    document_heading(document, title);
    document_paragraph(document, "From %.0f cycles to %.0f%s%s.", totals[BEFORE].cycles,
                       totals[AFTER].cycles, *causes ? ": " : "", causes);
    if (pair->obstacle == OBSTACLE_NONE)
        document_paragraph(document, "That is a speedup of %.3f over %s.",
                           totals[BEFORE].cycles / totals[AFTER].cycles, base);
    else
        document_paragraph(document, "That is no speedup over %s: %s.", base,
                           obstacle_texts[pair->obstacle]);
}

static void write_pair(struct document *document, struct pair *pair, guint top)
{
    share_listing(&pair->launches[BEFORE], &pair->launches[AFTER]);
    share_listing(&pair->launches[AFTER], &pair->launches[BEFORE]);
    bool one_has_lines = !pair->launches[BEFORE].kernel != !pair->launches[AFTER].kernel;
    if (one_has_lines)
        pair->launches[BEFORE].kernel = pair->launches[AFTER].kernel = NULL;
    const struct launch_profile *const launches[SIDE_COUNT] = {&pair->launches[BEFORE],
                                                               &pair->launches[AFTER]};
    g_autoptr(GArray) old = costs_of(launches[BEFORE], VIEW_LINES);
    g_autoptr(GArray) new = costs_of(launches[AFTER], VIEW_LINES);
    GArray *const costs[SIDE_COUNT] = {old, new};
    write_totals(document, pair, costs);
    if (one_has_lines)
        document_paragraph(document, "Only one side has a listing, so the rows are addresses.");
    bool csv = document->markup == MARKUP_CSV;
    if (!csv)
        document_table(document, ">change|>before|line|>after|line|causes|source");
    g_autoptr(GArray) changes = list_changes(launches, costs);
    for (guint i = 0; i < (csv ? changes->len : MIN(changes->len, top)); i++) {
        write_change(document, launches, &g_array_index(changes, struct change, i));
        if (!csv)
            continue;
        document_cell(document, "%s", pair->label);
        document_cell(document, "%" PRIu64, launches[AFTER]->summary->launch);
        document_cell(document, "%s", obstacle_texts[pair->obstacle]);
    }
}

static char *launch_key(const struct run *run, uint64_t launch)
{
    return g_strdup_printf("%p %" PRIu64, (const void *)run, launch);
}

/* NULL for a row that is not of one launch, or of one that was not asked for. */
static const struct launch_profile *launch_of(GHashTable *launches, const struct figures *row)
{
    g_autofree char *key = launch_key(row->run, row->launch);
    return g_hash_table_lookup(launches, key);
}

void profile_changes(struct document *document, const struct compared_runs *compared,
                     const GArray *launches, guint top)
{
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < launches->len; i++) {
        struct launch_profile *launch = &g_array_index(launches, struct launch_profile, i);
        g_hash_table_insert(by_key, launch_key(launch->summary->run, launch->summary->launch),
                            launch);
    }
    g_autofree char *charges = charges_columns();
    g_autofree char *columns = g_strconcat("change|before|line_before|after|line_after|", charges,
                                           "|source|run|launch|no_speedup", NULL);
    if (document->markup == MARKUP_CSV)
        document_table(document, columns);
    g_auto(pairing_t) pairing = pairing_of(compared);
    for (guint i = 0; i < pairing.rows->len; i++) {
        const struct launch_profile *after = launch_of(by_key, pairing_row(&pairing, i));
        const struct launch_profile *before = launch_of(by_key, pairing_base(&pairing, i));
        if (!after)
            continue;
        g_autofree char *label = run_label(after->summary->run);
        bool has_follower =
            i + 1 < pairing.rows->len && pairing_base(&pairing, i + 1) == pairing_row(&pairing, i);
        if (before && before != after)
            write_pair(document,
                       &(struct pair){.launches = {*before, *after},
                                      .label = label,
                                      .obstacle = pairing_obstacle(&pairing, i)},
                       top);
        else if (!has_follower)
            document_paragraph(document, "Launch %" PRIu64 " of %s has no counterpart.",
                               after->summary->launch, after->summary->run->path);
    }
}
