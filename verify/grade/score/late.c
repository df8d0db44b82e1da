#include "grade/score/late.h"

#include "base/settings.h"
#include "base/text.h"

#include <math.h>

#define DATE "^(\\d{4}-\\d\\d-\\d\\d)"
#define CLOCK "^[-\\d]{10}[ T]+(\\d\\d?:\\d\\d)"
#define ZONE "^[-\\d]{10}(?:[ T]+\\d\\d?:\\d\\d(?::\\d\\d(?:\\.\\d+)?)?+)?+ *+(.+)$"
#define OFFSET "(?i)^(?:UTC|GMT)? *([-+]|\xe2\x88\x92) *(\\d\\d?)(?::?([0-5]\\d))?$"
#define AMOUNT "(\\d[\\d.,]*) *(%|points?|)"
#define DATE_FORM "a date such as 2026-10-05 23:59, perhaps with a zone such as Europe/Berlin"
#define PENALTY \
    "^" AMOUNT " *(?:(?:per |an? |/ *)(day|hour)|once)(?:,? *(?:at most|up to) " AMOUNT ")?$"
#define SECONDS_A_MINUTE 60
#define MINUTES_AN_HOUR 60
#define MINUTES_A_DAY 1440
#define MAX_OFFSET_HOURS 14
#define MAX_DAYS 36500 /* more are as good as for ever */

/* The groups of OFFSET and of PENALTY. */
enum { OFFSET_SIGN = 1, OFFSET_HOURS, OFFSET_MINUTES };
enum { PENALTY_AMOUNT = 1, PENALTY_UNIT, PENALTY_PERIOD, PENALTY_MOST, PENALTY_MOST_UNIT };

/* People mean UTC-4 to be behind UTC. GLib would read it, and CET+1 too, the other way round. */
static GTimeZone *zone_named(const char *name)
{
    g_auto(GStrv) groups = g_regex_split_simple(OFFSET, name, G_REGEX_RAW, 0);
    if (g_strv_length(groups) <= OFFSET_HOURS) {
        bool by_posix = text_matches("^[^/]*[-+]\\d|^[A-Za-z]+\\d+$", name);
        return by_posix ? NULL : g_time_zone_new_identifier(name);
    }
    int hours = (int)g_ascii_strtoll(groups[OFFSET_HOURS], NULL, 10);
    if (hours > MAX_OFFSET_HOURS)
        return NULL;
    int minutes = (int)g_ascii_strtoll(text_or_empty(groups[OFFSET_MINUTES]), NULL, 10);
    int sign = *groups[OFFSET_SIGN] == '+' ? 1 : -1;
    return g_time_zone_new_offset(sign * (hours * MINUTES_AN_HOUR + minutes) * SECONDS_A_MINUTE);
}

/* A class has one or two zones, and each is read from a file. */
static GTimeZone *find_zone(const char *name)
{
    static GHashTable *zones;
    if (!zones)
        zones = g_hash_table_new(g_str_hash, g_str_equal);
    if (!g_hash_table_contains(zones, name))
        g_hash_table_insert(zones, g_strdup(name), zone_named(name));
    return g_hash_table_lookup(zones, name);
}

/*
 * In the course's zone, and in whole minutes, so that 23:59:30 is in time for 23:59. A date alone
 * means its end. NULL if it is no date.
 */
static GDateTime *moment_of(const struct late_rule *rule, const char *text)
{
    g_autofree char *date = text_capture(DATE, text);
    g_autofree char *clock = text_capture(CLOCK, text);
    g_autofree char *name = text_capture(ZONE, text);
    GTimeZone *home = find_zone(rule->zone ? rule->zone : "UTC");
    GTimeZone *zone = name ? find_zone(name) : home;
    if (!date || !zone || !home)
        return NULL;
    const char *padding = clock && clock[1] == ':' ? "0" : "";
    g_autofree char *whole = g_strdup_printf("%sT%s%s:00", date, padding, clock ? clock : "23:59");
    g_autoptr(GDateTime) moment = g_date_time_new_from_iso8601(whole, zone);
    return moment ? g_date_time_to_timezone(moment, home) : NULL;
}

static bool is_date(const struct late_rule *rule, const char *text)
{
    g_autoptr(GDateTime) moment = moment_of(rule, text);
    return moment != NULL;
}

static bool parse_penalty(struct late_rule *rule, const char *penalty)
{
    g_auto(GStrv) groups =
        g_regex_split_simple(PENALTY, penalty, G_REGEX_CASELESS | G_REGEX_RAW, 0);
    guint count = g_strv_length(groups);
    if (count <= PENALTY_UNIT)
        return false;
    if (!settings_number(groups[PENALTY_AMOUNT], &rule->amount))
        return false;
    rule->percent = *groups[PENALTY_UNIT] == '%';
    if (count > PENALTY_PERIOD && *groups[PENALTY_PERIOD])
        rule->period = g_ascii_tolower(*groups[PENALTY_PERIOD]) == 'd' ? PERIOD_DAY : PERIOD_HOUR;
    if (count <= PENALTY_MOST_UNIT || !*groups[PENALTY_MOST])
        return true;
    if (!settings_number(groups[PENALTY_MOST], &rule->most))
        return false;
    bool most_in_percent = *groups[PENALTY_MOST_UNIT] == '%';
    return most_in_percent == rule->percent;
}

bool late_rule_set_due(struct late_rule *rule, const char *due, GError **err)
{
    g_autofree char *zone = text_capture(ZONE, due);
    rule->due = due;
    if (!rule->zone)
        rule->zone = g_intern_string(zone);
    if (!is_date(rule, due))
        return FAIL(err, "--due takes " DATE_FORM ", and not '%.60s'", due);
    return true;
}

bool late_rule_parse(struct late_rule *rule, const char *due, const char *penalty, GError **err)
{
    *rule =
        (struct late_rule){.deducts = penalty && !g_str_equal(penalty, "none"), .most = INFINITY};
    if (due && !g_str_equal(due, "none")) {
        if (!late_rule_set_due(rule, due, err))
            return false;
    }
    if (!rule->deducts)
        return true;
    if (!parse_penalty(rule, penalty))
        return FAIL(err,
                    "--penalty takes a rule such as '10%% per day, at most 50%%', '1 point per "
                    "hour' or '20%% once', and not '%.60s'",
                    penalty);
    return true;
}

static bool read_days(const char *text, double *days)
{
    g_autofree char *number = text_capture("^\\+?([\\d.,]+) *(?:days?)?$", text);
    if (!number)
        return false;
    return settings_number(number, days);
}

bool late_lacks_zone(const struct late_rule *rule, const char *time)
{
    return rule->due && !rule->zone && time && text_matches(ZONE, time);
}

bool late_check_extension(const struct late_rule *rule, const char *extension, GError **err)
{
    double days;
    if (read_days(extension, &days))
        return true;
    if (!is_date(rule, extension))
        return FAIL(err, "expected a number of days, or " DATE_FORM);
    if (!rule->due || late_lacks_zone(rule, extension))
        return FAIL(err, "a date needs --due, and if it has a time zone, so must that");
    return true;
}

/* The moment that a text means: a date, or days after the due date. NULL if the rule cannot say. */
static GDateTime *resolve(const struct late_rule *rule, GDateTime *due, const char *text)
{
    double days;
    if (!read_days(text, &days)) {
        if (!rule->due || late_lacks_zone(rule, text))
            return NULL;
        return moment_of(rule, text);
    }
    days = MIN(days, MAX_DAYS);
    g_autoptr(GDateTime) whole = g_date_time_add_days(due, (int)days);
    int minutes = (int)round((days - floor(days)) * MINUTES_A_DAY);
    return whole ? g_date_time_add_minutes(whole, minutes) : NULL;
}

static int minutes_between(GDateTime *from, GDateTime *to)
{
    GTimeSpan minutes = g_date_time_difference(to, from) / G_TIME_SPAN_MINUTE;
    return (int)CLAMP(minutes, 0, (GTimeSpan)MAX_DAYS * MINUTES_A_DAY);
}

static struct lateness lateness_between(GDateTime *due, GDateTime *time)
{
    int minutes = minutes_between(due, time);
    /* A change of the clocks can make it one day more than the minutes say. */
    for (int days = minutes / MINUTES_A_DAY + 1; days > 0; days--) {
        g_autoptr(GDateTime) then = g_date_time_add_days(due, days);
        if (then && g_date_time_compare(then, time) <= 0)
            return (struct lateness){.known = true,
                                     .minutes = minutes,
                                     .days = days,
                                     .rest = minutes_between(then, time)};
    }
    return (struct lateness){.known = true, .minutes = minutes, .rest = minutes};
}

struct lateness late_measure(const struct late_rule *rule, struct timing timing)
{
    const char *handed_in = timing.days ? timing.days : timing.time;
    if (!handed_in)
        return (struct lateness){.known = timing.on_time};
    /* Days that were entered can be counted from any date. */
    g_autoptr(GDateTime) due = moment_of(rule, rule->due ? rule->due : "2000-01-01");
    g_autoptr(GDateTime) time = resolve(rule, due, handed_in);
    if (!time)
        return (struct lateness){.known = false};
    struct lateness least = lateness_between(due, time);
    const char *const extensions[] = {timing.extension, timing.granted_due};
    for (size_t i = 0; i < G_N_ELEMENTS(extensions) && least.minutes; i++) {
        if (!extensions[i])
            continue;
        g_autoptr(GDateTime) later = resolve(rule, due, extensions[i]);
        if (!later)
            return (struct lateness){.known = false};
        if (minutes_between(later, time) < least.minutes) {
            least = lateness_between(later, time);
            least.extended = true;
        }
    }
    return least;
}

static int periods_begun(enum period period, struct lateness lateness)
{
    if (period == PERIOD_HOUR)
        return (lateness.minutes + MINUTES_AN_HOUR - 1) / MINUTES_AN_HOUR;
    if (period == PERIOD_DAY)
        return lateness.rest > 0 ? lateness.days + 1 : lateness.days;
    return 1;
}

double late_penalty(const struct late_rule *rule, struct lateness lateness, double maximum)
{
    if (!rule->deducts || !lateness.minutes)
        return 0;
    double amount = MIN(rule->amount * periods_begun(rule->period, lateness), rule->most);
    double hundredths = rule->percent ? amount * maximum : amount * 100;
    return round(hundredths) / 100;
}

char *late_text(struct lateness lateness)
{
    static const char *const units[] = {"day", "hour", "minute"};
    const int counts[] = {lateness.days, lateness.rest / MINUTES_AN_HOUR,
                          lateness.rest % MINUTES_AN_HOUR};
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        if (counts[i] > 0)
            text_add_once(parts, "%d %s%s", counts[i], units[i], text_plural(counts[i]));
    return text_join(parts, " ");
}
