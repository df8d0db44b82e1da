#include "unit.h"

#include "vortex/verify/rounding.h"

#include <stdlib.h>

static bool prints_as(uint64_t count, uint64_t total, uint64_t percent)
{
    if (!total)
        return !percent;
    return llabs((long long)(200 * count) - (long long)(2 * percent * total)) <= (long long)total;
}

TEST(ranges_equal_the_definition)
{
    for (uint64_t total = 0; total <= 420; total++)
        for (uint64_t percent = 0; percent <= 102; percent++)
            for (uint64_t count = 0; count <= total; count++)
                assert_int_equal(rounding_allows(percent, count, total),
                                 prints_as(count, total, percent));
}

TEST(ties_go_either_way_and_huge_totals_do_not_wrap)
{
    assert_true(rounding_allows(57, 23, 40) && rounding_allows(58, 23, 40));
    assert_true(rounding_allows(50, UINT64_MAX / 2, UINT64_MAX));
    assert_false(rounding_allows(49, UINT64_MAX / 2, UINT64_MAX));
    struct section all = {.stalls = UINT64_MAX, .share = {100, 100, 100, 100}};
    assert_false(rounding_partitions(&all));
}

/* Every partition of the section, as rows of four counts. */
static GArray *partitions(const struct section *section)
{
    GArray *found = g_array_new(false, false, sizeof(uint64_t[UNIT_COUNT]));
    uint64_t total = section->stalls;
    uint64_t c[UNIT_COUNT];
    for (c[0] = 0; c[0] <= total; c[0]++) {
        if (!prints_as(c[0], total, section->share[0]))
            continue;
        for (c[1] = 0; c[0] + c[1] <= total; c[1]++) {
            if (!prints_as(c[1], total, section->share[1]))
                continue;
            for (c[2] = 0; c[0] + c[1] + c[2] <= total; c[2]++) {
                c[3] = total - c[0] - c[1] - c[2];
                if (prints_as(c[2], total, section->share[2]) &&
                    prints_as(c[3], total, section->share[3]))
                    g_array_append_vals(found, c, 1);
            }
        }
    }
    return found;
}

/* Shares near those of the counts, and sometimes a point off. */
static struct section blurred(GRand *random, const uint64_t counts[UNIT_COUNT])
{
    struct section section = {.stalls = counts[0] + counts[1] + counts[2] + counts[3]};
    for (int unit = 0; unit < UNIT_COUNT; unit++)
        section.share[unit] = (counts[unit] * 100 + below(random, section.stalls)) / section.stalls;
    return section;
}

static bool sums_print_as(const struct section *total, const uint64_t *a, const uint64_t *b)
{
    for (size_t unit = 0; unit < UNIT_COUNT; unit++)
        if (!prints_as(a[unit] + b[unit], total->stalls, total->share[unit]))
            return false;
    return true;
}

static bool search_combines(const struct report *report, const GArray *a, const GArray *b)
{
    for (size_t i = 0; i < a->len; i++)
        for (size_t j = 0; j < b->len; j++)
            if (sums_print_as(&report->total, &g_array_index(a, uint64_t, i * UNIT_COUNT),
                              &g_array_index(b, uint64_t, j * UNIT_COUNT)))
                return true;
    return false;
}

TEST(partitions_and_combinations_equal_a_search)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int outcomes[2] = {0};
    for (int round = 0; round < 6000; round++) {
        g_autoptr(GArray) cores = g_array_new(false, false, sizeof(struct section));
        uint64_t sums[UNIT_COUNT] = {0};
        for (int core = 0; core < 2; core++) {
            uint64_t counts[UNIT_COUNT];
            for (int unit = 0; unit < UNIT_COUNT; unit++) {
                uint64_t least = unit == 0 ? 1 : 0; /* so that the total is never 0 */
                counts[unit] = least + below(random, 100);
                sums[unit] += counts[unit];
            }
            struct section section = blurred(random, counts);
            g_array_append_val(cores, section);
        }
        struct report report = {.cores = cores, .total = blurred(random, sums)};
        g_autoptr(GArray) a = partitions(report_core(&report, 0));
        g_autoptr(GArray) b = partitions(report_core(&report, 1));
        assert_int_equal(rounding_partitions(report_core(&report, 0)), a->len > 0);
        if (!a->len || !b->len || !rounding_partitions(&report.total))
            continue;
        bool found = search_combines(&report, a, b);
        assert_int_equal(rounding_combines(&report), found);
        outcomes[found]++;
    }
    assert_true(outcomes[0] > 100 && outcomes[1] > 100);
}

RUN_TESTS(cmocka_unit_test(ranges_equal_the_definition),
          cmocka_unit_test(ties_go_either_way_and_huge_totals_do_not_wrap),
          cmocka_unit_test(partitions_and_combinations_equal_a_search))
