#include "unit.h"

#include "grade/download/date.h"
#include "grade/score/late.h"

#include <math.h>

TEST(a_date_is_read_in_each_language_or_not_at_all)
{
    const char *const cases[][2] = {
        {"Monday, 5 October 2026, 2:02 PM", "2026-10-05 14:02"},
        {"Monday, October 5, 2026, 12:02\u202fAM", "2026-10-05 00:02"},
        {"Oct 5, 2026 1202 PM", "2026-10-05 12:02"},
        {"Oct 5, 2026 202 PM", "2026-10-05 14:02"},
        {"Donnerstag, 5. März 2026, 14:02", "2026-03-05 14:02"},
        {"mardi 5 mai 2026, 14 h 02", "2026-05-05 14:02"},
        {"martes, 5 de mayo de 2026, 2:02 p. m.", "2026-05-05 14:02"},
        {"2026年 10月 5日(月曜日) 14:02", "2026-10-05 14:02"},
        {"2026年10月5日 星期一 下午2:02", "2026-10-05 14:02"},
        {"2026-10-05-14-02-11", "2026-10-05 14:02"},
        {"torstai 5. marraskuuta 2026, 14.02", NULL},
        {"05/10/2026 14:02", NULL},
        {"5 October 2026", NULL},
        {"31 June 2026, 14:02", NULL},
        {"\xff 5 October 2026, 14:02", NULL},
        {"-", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *read = date_read(cases[i][0]);
        assert_string_equal(read ? read : cases[i][0], cases[i][1] ? cases[i][1] : cases[i][0]);
    }
}

/* The model counts the days on which the clock in Berlin has passed 23:59. Both changes of the
 * clock are crossed. */
TEST(lateness_is_in_days_of_the_calendar_in_whatever_zone_it_is_written)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GTimeZone) zone = g_time_zone_new_identifier("Europe/Berlin");
    g_autoptr(GDateTime) due = g_date_time_new(zone, 2026, 3, 20, 23, 59, 0);
    struct late_rule rule;
    assert_true(late_rule_parse(&rule, "2026-03-20 Europe/Berlin", "10% a day", NULL));
    for (int i = 0; i < 1000; i++) {
        int near_midnight =
            1440 * g_rand_int_range(random, -3, 280) + g_rand_int_range(random, -90, 90);
        int days = g_rand_int_range(random, 0, 4);
        g_autoptr(GDateTime) then = g_date_time_add_seconds(due, 60.0 * near_midnight + 59);
        int offset = g_rand_int_range(random, -20, 20);
        g_autoptr(GTimeZone) other = g_time_zone_new_offset(1800 * offset);
        g_autoptr(GDateTime) there = g_date_time_to_timezone(then, other);
        g_autofree char *time = g_date_time_format(there, i % 2 ? "%FT%T%:z" : "%F %R UTC%:z");
        g_autofree char *extension = g_strdup_printf("%d days", days);
        int begun = g_date_time_get_day_of_year(then) - g_date_time_get_day_of_year(due) - days;
        struct lateness late =
            late_measure(&rule, (struct timing){.time = time, .extension = extension});
        assert_true(late.known);
        assert_int_equal(late_penalty(&rule, late, 50), 5 * MAX(begun, 0));
    }
}

TEST(an_extension_never_makes_work_later)
{
    struct late_rule rule;
    assert_true(late_rule_parse(&rule, "2026-10-05", "1 per hour", NULL));
    const char *const times[] = {"2026-10-04 12:00", "2026-10-06 00:00", "2026-10-09 12:00"};
    const char *const grants[] = {NULL, "0", "0.5", "2026-10-01", "2026-10-07 08:00", "2027-01-01"};
    const size_t count = G_N_ELEMENTS(grants);
    for (size_t t = 0; t < G_N_ELEMENTS(times); t++) {
        int plain = late_measure(&rule, (struct timing){.time = times[t]}).minutes;
        for (size_t e = 0; e < count; e++) {
            for (size_t g = 0; g < count; g++) {
                const struct timing timing = {
                    .time = times[t], .extension = grants[e], .granted_due = grants[g]};
                assert_in_range(late_measure(&rule, timing).minutes, 0, plain);
            }
        }
    }
}

RUN_TESTS(cmocka_unit_test(a_date_is_read_in_each_language_or_not_at_all),
          cmocka_unit_test(lateness_is_in_days_of_the_calendar_in_whatever_zone_it_is_written),
          cmocka_unit_test(an_extension_never_makes_work_later))
