#include "grade/download/date.h"

#include "base/text.h"

/* In English, German, French, Spanish, Italian, Portuguese and Dutch. */
static const char *const months[] = {
    "jan january januar jän jänner janv janvier ene enero gen gennaio janeiro januari",
    "feb february februar févr février febrero febbraio fev fevereiro februari",
    "mar march mär märz mrz mars marzo março mrt maart",
    "apr april avr avril abr abril aprile",
    "may mai mayo mag maggio maio mei",
    "jun june juni juin junio giu giugno junho",
    "jul july juli juil juillet julio lug luglio julho",
    "aug august août ago agosto augustus",
    "sep sept september septembre septiembre set settembre setembro",
    "oct october okt oktober octobre octubre ott ottobre out outubro",
    "nov november novembre noviembre novembro",
    "dec december dez dezember déc décembre dic diciembre dicembre dezembro",
};

/* A date of numbers alone is read only with the year first, since countries order the rest. */
static const char pattern[] =
    "(?:(?<y>\\d{4})\\D{1,3}(?<m>\\d\\d?)\\D{1,3}(?<d>\\d\\d?)(?!\\d)"
    "|(?<!\\d)(?<d>\\d\\d?)\\.? (?:de )?(?<m>\\p{L}+)\\.?,? (?:de )?(?<y>\\d{4})"
    "|(?<m>\\p{L}+)\\.? (?<d>\\d\\d?),? (?<y>\\d{4}))"
    "(?<between>\\D+)(?<h>\\d\\d?) ?[-:._h]? ?(?<min>\\d\\d)(?:[-:._]\\d\\d)?"
    "\\s*(?:(?<half>[ap])\\.? ?m\\.?)?$";

static int number_in(const GMatchInfo *match, const char *name)
{
    g_autofree char *text = g_match_info_fetch_named(match, name);
    for (size_t month = 0; month < G_N_ELEMENTS(months); month++) {
        g_auto(GStrv) words = text_words(months[month]);
        if (g_strv_contains((const char *const *)words, text))
            return (int)month + 1;
    }
    return (int)g_ascii_strtoll(text, NULL, 10);
}

static int hour_of_half_day(int hour, bool afternoon)
{
    return hour % 12 + (afternoon ? 12 : 0);
}

static int hour_in(const GMatchInfo *match)
{
    int hour = number_in(match, "h");
    g_autofree char *half = g_match_info_fetch_named(match, "half");
    if (half && *half)
        return hour_of_half_day(hour, *half == 'p');
    /* Chinese and Korean may name the half of the day before the hour. */
    g_autofree char *between = g_match_info_fetch_named(match, "between");
    if (text_matches("午|오전|오후", between))
        return hour_of_half_day(hour, text_matches("下午|午後|오후", between));
    return hour;
}

char *date_read(const char *text)
{
    static GRegex *regex;
    if (!regex)
        regex = g_regex_new(pattern, G_REGEX_DUPNAMES, 0, NULL);
    g_autofree char *plain = g_utf8_normalize(text, -1, G_NORMALIZE_NFKC);
    g_autofree char *lower = g_utf8_strdown(text_or_empty(plain), -1);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, lower, 0, &match))
        return NULL;
    int hour = hour_in(match);
    g_autoptr(GDateTime) date =
        g_date_time_new_utc(number_in(match, "y"), number_in(match, "m"), number_in(match, "d"),
                            hour, number_in(match, "min"), 0);
    return date ? g_date_time_format(date, "%F %R") : NULL;
}

uint64_t date_order(const char *time)
{
    uint64_t value = 0;
    for (; *time; time++)
        if (g_ascii_isdigit(*time))
            value = value * 10 + (uint64_t)(*time - '0');
    return value % INT64_MAX;
}
