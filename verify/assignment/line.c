#include "assignment/line.h"

#include "base/text.h"

/* The words with which Vortex's own lines begin, or which they hold. */
#define TAKEN \
    "^(core|scheduler|stalls|inst|branches|memory|breakdown|cycles|fetch|loads|stores|total)"

const char *line_template_parse(struct line_template *line, const char *text)
{
    g_auto(GStrv) parts = g_strsplit_set(text, "{}", -1);
    if (g_strv_length(parts) != 2 * (UNIT_COUNT + 1) + 1 || !g_str_equal(parts[1], "stalls"))
        return "{stalls}, and then {alu}, {fpu}, {lsu} and {sfu} in some order";
    line->text = g_strdup(text);
    line->word = text_capture("^([a-z]{5,})", text);
    if (!line->word || text_matches(TAKEN, text))
        return "a first word of five or more small letters, with which no line of Vortex begins";
    if (!text_matches("^[-A-Za-z _=:,;%()|/{}]*$", text))
        return "only letters, blanks and plain punctuation between the figures";
    unsigned seen = 0;
    for (size_t i = 0; i < UNIT_COUNT; i++) {
        for (enum unit unit = 0; unit < UNIT_COUNT; unit++) {
            g_autofree char *name = g_strconcat(unit_names[unit], "=", NULL);
            if (g_str_equal(parts[2 * i + 3], unit_names[unit]) &&
                g_str_has_suffix(parts[2 * i + 2], name)) {
                line->units[i] = unit;
                seen |= 1U << unit;
            }
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(line->texts); i++)
        line->texts[i] = g_strdup(parts[2 * i]);
    line->shown = text_substitute("{[a-z]+}", "N", text);
    return seen == (1U << UNIT_COUNT) - 1 ? NULL : "each unit's share once, as in alu={alu}";
}

void line_template_clear(struct line_template *line)
{
    g_free(line->text);
    g_free(line->word);
    g_free(line->shown);
    for (size_t i = 0; i < G_N_ELEMENTS(line->texts); i++)
        g_free(line->texts[i]);
}

char *line_template_format(const struct line_template *line, uint64_t stalls,
                           const uint64_t shares[UNIT_COUNT])
{
    GString *out = g_string_new("");
    for (int i = 0; i <= UNIT_COUNT; i++)
        g_string_append_printf(out, "%s%" PRIu64, line->texts[i],
                               i ? shares[line->units[i - 1]] : stalls);
    return g_string_free(g_string_append(out, line->texts[UNIT_COUNT + 1]), false);
}
