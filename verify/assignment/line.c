#include "assignment/line.h"

#include "base/text.h"

/* The words with which Vortex's own lines begin, or which they hold. */
#define VORTEX_WORDS \
    "^(core|scheduler|stalls|inst|branches|memory|breakdown|cycles|fetch|loads|stores|total)"

/* Split at its braces, a template has a text before each figure, and one at the end. */
#define FIGURE_COUNT (UNIT_COUNT + 1)
#define PART_COUNT (2 * FIGURE_COUNT + 1)

static const char *text_before(char *const *parts, size_t figure)
{
    return parts[2 * figure];
}

static const char *figure_name(char *const *parts, size_t figure)
{
    return parts[2 * figure + 1];
}

/* The shares follow the stalls. False unless each unit has one, after its own label. */
static bool read_units(struct line_template *line, char *const *parts)
{
    bool seen[UNIT_COUNT] = {0};
    for (size_t share = 0; share < UNIT_COUNT; share++) {
        int unit = text_index(unit_names, UNIT_COUNT, figure_name(parts, share + 1));
        if (unit < 0 || seen[unit])
            return false;
        g_autofree char *label = g_strconcat(unit_names[unit], "=", NULL);
        if (!g_str_has_suffix(text_before(parts, share + 1), label))
            return false;
        seen[unit] = true;
        line->units[share] = (enum unit)unit;
    }
    return true;
}

const char *line_template_parse(struct line_template *line, const char *text)
{
    g_auto(GStrv) parts = g_strsplit_set(text, "{}", -1);
    if (g_strv_length(parts) != PART_COUNT || !g_str_equal(figure_name(parts, 0), "stalls"))
        return "{stalls}, and then {alu}, {fpu}, {lsu} and {sfu} in some order";
    line->text = g_strdup(text);
    line->word = text_capture("^([a-z]{5,})", text);
    if (!line->word || text_matches(VORTEX_WORDS, text))
        return "a first word of five or more small letters, with which no line of Vortex begins";
    if (!text_matches("^[-A-Za-z _=:,;%()|/{}]*$", text))
        return "only letters, blanks and plain punctuation between the figures";
    if (!read_units(line, parts))
        return "each unit's share once, as in alu={alu}";
    for (size_t i = 0; i < G_N_ELEMENTS(line->texts); i++)
        line->texts[i] = g_strdup(text_before(parts, i));
    line->shown = text_substitute("{[a-z]+}", "N", text);
    return NULL;
}

void line_template_clear(struct line_template *line)
{
    g_free(line->text);
    g_free(line->word);
    g_free(line->shown);
    for (size_t i = 0; i < G_N_ELEMENTS(line->texts); i++)
        g_free(line->texts[i]);
}
