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
#define MINUTES_A_DAY 1440
#define MAX_OFFSET_HOURS 14
#define MAX_DAYS 36500 /* more are as good as for ever */

/* People mean UTC-4 to be behind UTC. GLib would read it, and CET+1 too, the other way round. */
static GTimeZone *zone_named(const char *name)
{
    g_auto(GStrv) parts = g_regex_split_simple(OFFSET, name, G_REGEX_RAW, 0);
    if (g_strv_length(parts) < 3) {
        bool by_posix = text_matches("^[^/]*[-+]\\d|^[A-Za-z]+\\d+$", name);
        return by_posix ? NULL : g_time_zone_new_identifier(name);
    }
    int hours = (int)g_ascii_strtoll(parts[2], NULL, 10);
    int minutes = parts[3] ? (int)g_ascii_strtoll(parts[3], NULL, 10) : 0;
    int sign = *parts[1] == '+' ? 1 : -1;
    return hours > MAX_OFFSET_HOURS ? NULL
                                    : g_time_zone_new_offset(sign * (hours * 60 + minutes) * 60);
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
    g_auto(GStrv) parts = g_regex_split_simple(
        "^" AMOUNT " *(?:(?:per |an? |/ *)(day|hour)|once)(?:,? *(?:at most|up to) " AMOUNT ")?$",
        penalty, G_REGEX_CASELESS | G_REGEX_RAW, 0);
    guint count = g_strv_length(parts);
    if (count < 3 || !settings_number(parts[1], &rule->amount))
        return false;
    rule->percent = *parts[2] == '%';
    if (count > 3 && *parts[3])
        rule->period = g_ascii_tolower(*parts[3]) == 'd' ? PERIOD_DAY : PERIOD_HOUR;
    if (count < 6 || !*parts[4])
        return true;
    if (!settings_number(parts[4], &rule->most))
        return false;
    return (*parts[5] == '%') == rule->percent;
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
    if (due && !g_str_equal(due, "none") && !late_rule_set_due(rule, due, err))
        return false;
    if (rule->deducts && !parse_penalty(rule, penalty))
        return FAIL(err,
                    "--penalty takes a rule such as '10%% per day, at most 50%%', '1 point per "
                    "hour' or '20%% once', and not '%.60s'",
                    penalty);
    return true;
}

static bool read_days(const char *text, double *days)
{
    g_autofree char *number = text_capture("^\\+?([\\d.,]+) *(?:days?)?$", text);
    return number && settings_number(number, days);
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

/* A text is a date, or days after the due date. NULL if the rule cannot place it. */
static GDateTime *place(const struct late_rule *rule, GDateTime *due, const char *text)
{
    double days;
    if (!read_days(text, &days))
        return rule->due && !late_lacks_zone(rule, text) ? moment_of(rule, text) : NULL;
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
    struct lateness lateness = {.known = true, .minutes = minutes_between(due, time)};
    for (lateness.days = lateness.minutes / MINUTES_A_DAY + 1; lateness.days; lateness.days--) {
        g_autoptr(GDateTime) then = g_date_time_add_days(due, lateness.days);
        if (then && g_date_time_compare(then, time) <= 0) {
            lateness.rest = minutes_between(then, time);
            return lateness;
        }
    }
    lateness.rest = lateness.minutes;
    return lateness;
}

struct lateness late_measure(const struct late_rule *rule, struct timing timing)
{
    const char *handed_in = timing.days ? timing.days : timing.time;
    if (!handed_in)
        return (struct lateness){.known = timing.on_time};
    /* Days that were entered can be counted from any date. */
    g_autoptr(GDateTime) due = moment_of(rule, rule->due ? rule->due : "2000-01-01");
    g_autoptr(GDateTime) time = place(rule, due, handed_in);
    if (!time)
        return (struct lateness){.known = false};
    struct lateness least = lateness_between(due, time);
    const char *const extensions[] = {timing.extension, timing.granted_due};
    for (size_t i = 0; i < G_N_ELEMENTS(extensions) && least.minutes; i++) {
        if (!extensions[i])
            continue;
        g_autoptr(GDateTime) later = place(rule, due, extensions[i]);
        if (!later)
            return (struct lateness){.known = false};
        if (minutes_between(later, time) < least.minutes) {
            least = lateness_between(later, time);
            least.extended = true;
        }
    }
    return least;
}

double late_penalty(const struct late_rule *rule, struct lateness lateness, double maximum)
{
    if (!rule->deducts || !lateness.minutes)
        return 0;
    const int begun[] = {[PERIOD_ONCE] = 1,
                         [PERIOD_HOUR] = (lateness.minutes + 59) / 60,
                         [PERIOD_DAY] = lateness.days + (lateness.rest > 0)};
    double amount = MIN(rule->amount * begun[rule->period], rule->most);
    return round(amount * (rule->percent ? maximum : 100)) / 100;
}

char *late_text(struct lateness lateness)
{
    static const char *const units[] = {"day", "hour", "minute"};
    const int counts[] = {lateness.days, lateness.rest / 60, lateness.rest % 60};
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        if (counts[i] > 0)
            text_add_once(parts, "%d %s%s", counts[i], units[i], text_plural(counts[i]));
    return text_join(parts, " ");
}
