/*
 * The rules of mod/assign/feedback/offline in moodle/moodle. The words are those of the user's
 * language for the identifier, the grade, its maximum, its last change, the comments, and a
 * participant.
 */
#include "importer.h"

enum { IDENTIFIER, GRADE, MAXIMUM, MODIFIED, COMMENTS, PARTICIPANT };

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
    if (!g_str_equal(ours[MODIFIED], theirs[MODIFIED]) || !g_ascii_isdigit(*grade) ||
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
