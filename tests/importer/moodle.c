/*
 * The rules of mod/assign/feedback/offline in moodle/moodle. The words are those of the user's
 * language for the identifier, the grade, its maximum, its last change, the comments, and a
 * participant.
 */
#include "importer.h"

enum { IDENTIFIER, GRADE, MAXIMUM, MODIFIED, COMMENTS, PARTICIPANT };

#define ENGLISH \
    "January February March April May June July August September October November December"
#define OTHERS                                                                             \
    " Januar Februar März April Mai Juni Juli August September Oktober November Dezember" \
    " janvier février mars avril mai juin juillet août septembre octobre novembre décembre"

static int number_in(const GMatchInfo *match, const char *name)
{
    g_autofree char *text = g_match_info_fetch_named(match, name);
    return (int)g_ascii_strtoll(text ? text : "", NULL, 10);
}

/* In seconds; 0 unless the month is a number, or one of those names. */
static gint64 moment_of(const char *text, const char *months)
{
    g_autoptr(GRegex) form = g_regex_new("(?:^(?<year>\\d{4})-(?<month>\\d\\d)-(?<day>\\d\\d)|(?<"
                                         "day>\\d+)\\.? (?<month>\\w+) (?<year>\\d{4}),)"
                                         " (?<hour>\\d+):(?<minute>\\d\\d) ?(?<half>[AP]M)?$",
                                         G_REGEX_DUPNAMES, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(form, text, 0, &match))
        return 0;
    g_autofree char *name = g_match_info_fetch_named(match, "month");
    g_autofree char *half = g_match_info_fetch_named(match, "half");
    g_auto(GStrv) names = g_strsplit(months, " ", -1);
    int month = number_in(match, "month");
    for (int i = 0; names[i]; i++)
        if (g_str_equal(names[i], name))
            month = i % 12 + 1;
    int hour = number_in(match, "hour");
    if (half && *half)
        hour = hour % 12 + (*half == 'P' ? 12 : 0);
    g_autoptr(GDateTime) moment =
        g_date_time_new_utc(number_in(match, "year"), month, number_in(match, "day"), hour,
                            number_in(match, "minute"), 0);
    return moment ? g_date_time_to_unix(moment) : 0;
}

/* PHP's strtotime() reads the file's date. It knows only English, and its failure counts as 0. */
static bool has_newer_record(const char *in_export, const char *in_file)
{
    if (g_str_equal(in_export, "-"))
        return false;
    gint64 record = moment_of(in_export, ENGLISH OTHERS);
    return !record || record > moment_of(in_file, ENGLISH) + 60;
}

static void import_row(const GPtrArray *course, const GPtrArray *file, char **row, char **words)
{
    const char *identifier = cell_of(row, find_column(file, words[IDENTIFIER]));
    char **before = find_row(course, 0, identifier);
    if (!before || !g_str_has_prefix(identifier, words[PARTICIPANT])) {
        printf("does not know %s\n", identifier);
        return;
    }
    const char *ours[PARTICIPANT];
    const char *theirs[PARTICIPANT];
    for (int word = 0; word < PARTICIPANT; word++) {
        ours[word] = cell_of(row, find_column(file, words[word]));
        theirs[word] = cell_of(before, find_column(course, words[word]));
    }
    const char *id = identifier + strlen(words[PARTICIPANT]);
    g_autofree char *grade = normal(ours[GRADE]);
    g_autofree char *was = normal(theirs[GRADE]);
    g_autofree char *maximum = normal(theirs[MAXIMUM]);
    if (find_column(file, words[COMMENTS]) >= 0 && !g_str_equal(ours[COMMENTS], theirs[COMMENTS]))
        printf("%s: the comment is replaced\n", id);
    if (!*grade || g_str_equal(grade, was))
        return;
    if (has_newer_record(theirs[MODIFIED], ours[MODIFIED]) || !g_ascii_isdigit(*grade) ||
        g_ascii_strtod(grade, NULL) > g_ascii_strtod(maximum, NULL))
        printf("%s: skipped\n", id);
    else
        printf("%s: %s\n", id, grade);
}

bool import_moodle(const GPtrArray *course, const GPtrArray *file, char **words)
{
    if (g_strv_length(words) <= PARTICIPANT || find_column(file, words[IDENTIFIER]) < 0 ||
        find_column(file, words[GRADE]) < 0 || find_column(file, words[MODIFIED]) < 0)
        return false;
    for (guint r = 1; r < file->len; r++)
        import_row(course, file, file->pdata[r], words);
    return true;
}
