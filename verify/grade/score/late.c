#include "grade/score/late.h"

#include "base/settings.h"
#include "base/text.h"

#include <math.h>

#define DATE "^(\\d{4}-\\d\\d-\\d\\d)"
#define CLOCK "[ T]+(\\d\\d?:\\d\\d)"
#define ZONE "^[-\\d]{10}(?:[ T]+\\d\\d?:\\d\\d(?::\\d\\d(?:\\.\\d+)?)?)? *(.*)$"
#define AMOUNT "(\\d[\\d.,]*) *(%|points?|)"
#define DATE_FORM "a date such as 2026-10-05 23:59, perhaps with a zone such as Europe/Berlin"

static bool has_zone(const char *text)
{
    g_autofree char *zone = text_capture(ZONE, text);
    return zone && *zone;
}

/* In whole minutes, so that 23:59:30 is in time for 23:59. A date alone means its end. */
static double moment_of(const char *text, const char *due)
{
    g_autofree char *date = text_capture(DATE, text);
    g_autofree char *clock = text_capture("^[-\\d]{10}" CLOCK, text);
    g_autofree char *name = text_capture(ZONE, has_zone(text) || !due ? text : due);
    g_autoptr(GTimeZone) zone = name ? g_time_zone_new_identifier(*name ? name : "Z") : NULL;
    g_autofree char *whole =
        g_strdup_printf("%sT%s%s:00", date ? date : "", clock && clock[1] == ':' ? "0" : "",
                        clock ? clock : "23:59");
    g_autoptr(GDateTime) moment = zone ? g_date_time_new_from_iso8601(whole, zone) : NULL;
    return moment ? (double)g_date_time_to_unix(moment) / 60 : NAN;
}

static bool parse_penalty(struct late_rule *rule, const char *penalty)
{
    g_auto(GStrv) parts = g_regex_split_simple(
        "^" AMOUNT " *(?:(?:per |an? |/ *)(day|hour)|once)(?:,? *(?:at most|up to) " AMOUNT ")?$",
        penalty, G_REGEX_CASELESS | G_REGEX_RAW, 0);
    guint count = g_strv_length(parts);
    if (count < 3 || !settings_number(parts[1], &rule->amount))
        return false;
    rule->percent = *parts[2] == '%';
    rule->period = count < 4 || !*parts[3]             ? 0
                   : g_ascii_tolower(*parts[3]) == 'd' ? MINUTES_A_DAY
                                                       : 60;
    return count < 6 || !*parts[4] ||
           (settings_number(parts[4], &rule->most) && (*parts[5] == '%') == rule->percent);
}

bool late_rule_parse(struct late_rule *rule, const char *due, const char *penalty, GError **err)
{
    *rule = (struct late_rule){g_strcmp0(due, "none") ? due : NULL,
                               penalty && !g_str_equal(penalty, "none"), .most = INFINITY};
    if (rule->due && isnan(moment_of(due, NULL)))
        return FAIL(err, "--due takes " DATE_FORM ", and not '%.60s'", due);
    return !rule->deducts || parse_penalty(rule, penalty) ||
           FAIL(err,
                "--penalty takes a rule such as '10%% per day, at most 50%%', '1 point per hour' "
                "or '20%% once', and not '%.60s'",
                penalty);
}

/* NaN for a date. */
static double days_of(const char *extension)
{
    g_autofree char *number = text_capture("^([\\d.,]+) *(?:days?)?$", extension);
    double days;
    return number && settings_number(number, &days) ? days : NAN;
}

bool late_lacks_zone(const struct late_rule *rule, const char *time)
{
    return rule->due && time && has_zone(time) && !has_zone(rule->due);
}

bool late_check_extension(const struct late_rule *rule, const char *extension, GError **err)
{
    if (!isnan(days_of(extension)))
        return true;
    if (isnan(moment_of(extension, NULL)))
        return FAIL(err, "expected a number of days, or " DATE_FORM);
    return (rule->due && !late_lacks_zone(rule, extension)) ||
           FAIL(err, "a date needs --due, and if it has a time zone, so must that");
}

static double after_due(const struct late_rule *rule, const char *time)
{
    return !rule->due || late_lacks_zone(rule, time)
               ? NAN
               : moment_of(time, rule->due) - moment_of(rule->due, NULL);
}

double late_minutes(const struct late_rule *rule, struct timing timing)
{
    double late = !isnan(timing.days) ? timing.days * MINUTES_A_DAY
                  : timing.time       ? after_due(rule, timing.time)
                  : timing.on_time    ? 0
                                      : NAN;
    if (late > 0 && timing.extension)
        late -= isnan(days_of(timing.extension)) ? after_due(rule, timing.extension)
                                                 : days_of(timing.extension) * MINUTES_A_DAY;
    return late <= 0 ? 0 : round(late);
}

double late_penalty(const struct late_rule *rule, double minutes, double maximum)
{
    if (!rule->deducts || !(minutes > 0))
        return 0;
    double periods = rule->period ? ceil(minutes / rule->period) : 1;
    return round(MIN(rule->amount * periods, rule->most) * (rule->percent ? maximum : 100)) / 100;
}

char *late_text(double minutes)
{
    const double counts[] = {floor(minutes / MINUTES_A_DAY),
                             floor(fmod(minutes, MINUTES_A_DAY) / 60), fmod(minutes, 60)};
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        if (counts[i] > 0)
            text_add_once(parts, "%.0f %s%s", counts[i],
                          (const char *[]){"day", "hour", "minute"}[i], counts[i] > 1 ? "s" : "");
    return text_join(parts, " ");
}
