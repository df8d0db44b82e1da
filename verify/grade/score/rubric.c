#include "grade/score/rubric.h"

#include "base/settings.h"
#include "base/text.h"

/* The names are kept, since each cell of a large class's tables asks for them. */
const char *rubric_line_name(const struct assignment *assignment, int line)
{
    static const char *const questions[RUBRIC_QUESTIONS] = {"q1", "q2", "q3", "q4",
                                                            "q5", "q6", "q7"};
    static const char *names[FIRST_QUESTION];
    if (line >= FIRST_QUESTION)
        return questions[line - FIRST_QUESTION];
    int item = line % MAX_ITEMS;
    if (item >= assignment->item_count ||
        (line >= MAX_ITEMS && !assignment->items[item].in_both_parts))
        return NULL;
    if (!names[line] || !g_str_equal(strchr(names[line], '.') + 1, assignment->items[item].name)) {
        g_autofree char *name =
            g_strconcat(part_names[line / MAX_ITEMS], ".", assignment->items[item].name, NULL);
        names[line] = g_intern_string(name);
    }
    return names[line];
}

int rubric_find_line(const struct assignment *assignment, const char *name)
{
    for (int line = 0; line < RUBRIC_LINES; line++)
        if (rubric_line_name(assignment, line) &&
            !g_ascii_strcasecmp(rubric_line_name(assignment, line), name))
            return line;
    return -1;
}

bool rubric_parse(const struct assignment *assignment, struct rubric *rubric, const char *path,
                  const char *text, GError **err)
{
    *rubric = (struct rubric){0};
    g_autoptr(GArray) settings = settings_parse_numbers(path, text, RUBRIC_VERSION, err);
    double sum = 0;
    for (guint i = 0; settings && i < settings->len; i++) {
        const struct setting *setting = &g_array_index(settings, struct setting, i);
        bool bare = g_str_equal(setting->section, SETTINGS_TOP) ||
                    g_str_equal(setting->section, "questions");
        g_autofree char *name =
            g_strconcat(bare ? "" : setting->section, bare ? "" : ".", setting->name, NULL);
        bool fraction = g_str_equal(name, "unproven");
        int line = rubric_find_line(assignment, name);
        double value;
        if (line < 0 && !fraction)
            return REFUSE(err, "%s:%ld: the rubric has no item '%.60s'", path, setting->line, name);
        if (!settings_number(setting->value, &value) || value < 0 || (fraction && value > 1))
            return REFUSE(err, "%s:%ld: '%.40s' is not a number %s", path, setting->line,
                          setting->value, fraction ? "from 0 to 1" : "of points");
        *(fraction ? &rubric->unproven : &rubric->points[line]) = value;
        sum += fraction ? 0 : value;
    }
    if (!settings)
        return false;
    if (!(sum > 0))
        return REFUSE(err, "%s: the rubric gives no points", path);
    return true;
}
