#include "grade/score/rubric.h"

#include "base/settings.h"
#include "base/text.h"

#include <math.h>

/* The names are kept, since each cell of a large class's tables asks for them. */
const char *rubric_line_name(const struct assignment *assignment, int line)
{
    static const char *const questions[RUBRIC_QUESTIONS] = {"q1", "q2", "q3", "q4",
                                                            "q5", "q6", "q7"};
    static const char *names[FIRST_QUESTION];
    if (line >= FIRST_QUESTION)
        return questions[line - FIRST_QUESTION];
    if (line % MAX_ITEMS >= assignment->item_count)
        return NULL;
    const struct item *item = &assignment->items[line % MAX_ITEMS];
    int part = line / MAX_ITEMS;
    if (part != PART_A && !item->in_both_parts)
        return NULL;
    bool is_kept = names[line] && g_str_equal(strchr(names[line], '.') + 1, item->name);
    if (!is_kept) {
        g_autofree char *name = g_strconcat(part_names[part], ".", item->name, NULL);
        names[line] = g_intern_string(name);
    }
    return names[line];
}

int rubric_find_line(const struct assignment *assignment, const char *name)
{
    for (int line = 0; line < RUBRIC_LINES; line++) {
        const char *own = rubric_line_name(assignment, line);
        if (own && g_ascii_strcasecmp(own, name) == 0)
            return line;
    }
    return -1;
}

/* Such as "a.warp", "q3" or "unproven". */
static char *full_name(const struct setting *setting)
{
    if (g_str_equal(setting->section, SETTINGS_TOP) || g_str_equal(setting->section, "questions"))
        return g_strdup(setting->name);
    return g_strconcat(setting->section, ".", setting->name, NULL);
}

static bool read_amount(const char *text, double most, double *amount)
{
    if (!settings_number(text, amount))
        return false;
    return *amount >= 0 && *amount <= most;
}

bool rubric_parse(const struct assignment *assignment, struct rubric *rubric, const char *path,
                  const char *text, GError **err)
{
    *rubric = (struct rubric){0};
    g_autoptr(GArray) settings = settings_parse_numbers(path, text, RUBRIC_VERSION, err);
    if (!settings)
        return false;
    double sum = 0;
    for (guint i = 0; i < settings->len; i++) {
        const struct setting *setting = &g_array_index(settings, struct setting, i);
        g_autofree char *name = full_name(setting);
        if (g_str_equal(name, "unproven")) {
            if (!read_amount(setting->value, 1, &rubric->unproven))
                return REFUSE(err, "%s:%ld: '%.40s' is not a number from 0 to 1", path,
                              setting->line, setting->value);
            continue;
        }
        int line = rubric_find_line(assignment, name);
        if (line < 0)
            return REFUSE(err, "%s:%ld: the rubric has no item '%.60s'", path, setting->line, name);
        if (!read_amount(setting->value, INFINITY, &rubric->points[line]))
            return REFUSE(err, "%s:%ld: '%.40s' is not a number of points", path, setting->line,
                          setting->value);
        sum += rubric->points[line];
    }
    if (sum <= 0)
        return REFUSE(err, "%s: the rubric gives no points", path);
    return true;
}
