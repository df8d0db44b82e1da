/* What the tests of scoring share. */
#ifndef VXSTALL_TESTS_GRADING_H
#define VXSTALL_TESTS_GRADING_H

#include "unit.h"

#include "../model/model.h"
#include "base/file.h"
#include "base/text.h"
#include "grade/evidence/naming.h"
#include "grade/score/rubric.h"

#define TRIPLES 150

static inline uint64_t flaw_bit(enum flaw flaw)
{
    return (uint64_t)1 << flaw;
}

static inline double points_of(const struct evidence *evidence, enum part part)
{
    static struct rubric rubric;
    if (rubric.unproven == 0) {
        g_autofree char *text = file_read_in("grading", "rubric.ini");
        assert_true(rubric_parse(assignment, &rubric, "rubric.ini", text, NULL));
    }
    double points = 0;
    for (int item = 0; item < assignment->item_count; item++)
        points += rubric.points[(int)part * MAX_ITEMS + item] *
                  evidence_item_credit(evidence, item, rubric.unproven);
    return points;
}

/* The ids of the named mistakes, with blanks between them. */
static inline char *names_of(const struct evidence *evidence)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    for (guint i = 0; i < evidence->findings->len; i++)
        g_ptr_array_add(ids, (void *)evidence_finding(evidence, i)->mistake);
    return text_join(ids, " ");
}

static inline char *flaws_text(uint64_t flaws)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (enum flaw flaw = 0; flaw < FLAW_COUNT; flaw++)
        if (flaws & flaw_bit(flaw))
            g_ptr_array_add(names, (void *)flaw_rows[flaw].name);
    return text_join(names, "+");
}

static inline bool can_combine(uint64_t flaws, enum flaw added)
{
    for (enum flaw flaw = 0; flaw < FLAW_COUNT; flaw++)
        if ((flaws & flaw_bit(flaw)) &&
            g_str_equal(flaw_rows[flaw].statement, flaw_rows[added].statement))
            return false;
    return true;
}

/* A score for each part. */
struct points {
    double of[PART_COUNT];
};
typedef struct points scorer(uint64_t flaws);

static inline struct points remembered(GHashTable *known, scorer *score, uint64_t flaws)
{
    if (!g_hash_table_contains(known, &flaws)) {
        struct points points = score(flaws);
        g_hash_table_insert(known, g_memdup2(&flaws, sizeof flaws),
                            g_memdup2(&points, sizeof points));
    }
    return *(struct points *)g_hash_table_lookup(known, &flaws);
}

/* Returns how many of a set's faults raise a part's score when they are added last. */
static inline int count_raises(GHashTable *known, scorer *score, uint64_t flaws)
{
    int raises = 0;
    struct points with = remembered(known, score, flaws);
    for (enum flaw flaw = 0; flaw < FLAW_COUNT; flaw++) {
        uint64_t others = flaws & ~flaw_bit(flaw);
        struct points without = remembered(known, score, others);
        for (enum part part = 0; part < PART_COUNT; part++) {
            if (with.of[part] <= without.of[part] + 1e-9)
                continue;
            g_autofree char *text = flaws_text(others);
            print_message("# adding %s to %s raises part %s from %g to %g\n", flaw_rows[flaw].name,
                          text, part_names[part], without.of[part], with.of[part]);
            raises++;
        }
    }
    return raises;
}

/* For the triples that have a pair, and a third fault below limit. */
static inline int count_raises_of_triples(GHashTable *known, scorer *score, uint64_t pair,
                                          enum flaw limit)
{
    int raises = 0;
    for (enum flaw third = 0; third < limit; third++)
        if (can_combine(pair, third))
            raises += count_raises(known, score, pair | flaw_bit(third));
    return raises;
}

static inline uint64_t random_triple(GRand *random)
{
    uint64_t flaws = 0;
    while (__builtin_popcountll(flaws) < 3) {
        enum flaw flaw = (enum flaw)below(random, FLAW_COUNT);
        if (can_combine(flaws, flaw))
            flaws |= flaw_bit(flaw);
    }
    return flaws;
}

/* Tries every pair of faults, and a seeded sample of triples, or with ALL_TRIPLES set, all. */
static inline void assert_no_fault_raises(scorer *score)
{
    g_autoptr(GHashTable) known =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int raises = 0;
    for (enum flaw a = 0; a < FLAW_COUNT; a++) {
        for (enum flaw b = 0; b < a; b++) {
            if (!can_combine(flaw_bit(a), b))
                continue;
            uint64_t pair = flaw_bit(a) | flaw_bit(b);
            raises += count_raises(known, score, pair);
            if (g_getenv("ALL_TRIPLES"))
                raises += count_raises_of_triples(known, score, pair, b);
        }
    }
    for (int i = 0; i < TRIPLES; i++)
        raises += count_raises(known, score, random_triple(random));
    assert_int_equal(raises, 0);
}

#endif
