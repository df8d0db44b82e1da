#include "grade/score/rubric.h"

#include "base/settings.h"
#include "base/text.h"

const char *rubric_line_name(int line)
{
    int item = line % MAX_ITEMS;
    char name[32];
    if (line >= FIRST_QUESTION)
        g_snprintf(name, sizeof name, "q%d", line - FIRST_QUESTION + 1);
    else if (item < item_count && (line < MAX_ITEMS || items[item].in_both_parts))
        g_snprintf(name, sizeof name, "%s.%s", part_names[line / MAX_ITEMS], items[item].name);
    else
        return NULL;
    return g_intern_string(name);
}

int rubric_find_line(const char *name)
{
    for (int line = 0; line < RUBRIC_LINES; line++)
        if (rubric_line_name(line) && !g_ascii_strcasecmp(rubric_line_name(line), name))
            return line;
    return -1;
}

bool rubric_parse(struct rubric *rubric, const char *path, const char *text, GError **err)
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
        int line = rubric_find_line(name);
        double value;
        if (line < 0 && !fraction)
            return REFUSE(err, "%s:%ld: the rubric has no item '%.60s'", path, setting->line, name);
        if (!settings_number(setting->value, &value) || value < 0 || (fraction && value > 1))
            return REFUSE(err, "%s:%ld: '%.40s' is not a number %s", path, setting->line,
                          setting->value, fraction ? "from 0 to 1" : "of points");
        *(fraction ? &rubric->unproven : &rubric->points[line]) = value;
        sum += fraction ? 0 : value;
    }
    return settings && (sum > 0 || REFUSE(err, "%s: the rubric gives no points", path));
}
