#include "vortex/log/lines.h"

#include "base/text.h"

const char *const cause_names[CAUSE_COUNT] = {"alu", "fpu",  "lsu",       "sfu",
                                              "tcu", "fcsr", "structural"};

const struct line_form line_forms[MAX_FORMS] = {
    {.name = "breakdown first",
     .key = "first",
     .title = "Stall cycles by cause, for the lowest blocked warp",
     .fields = cause_names,
     .field_count = CAUSE_COUNT,
     .sum = SUM_STALLS,
     .address = 0xB03},
    {.name = "breakdown warps",
     .key = "warps",
     .title = "Warp-cycles by cause, over all blocked warps",
     .fields = cause_names,
     .field_count = CAUSE_COUNT,
     .sum = SUM_TOTAL,
     .address = 0xB0A},
    {.name = "breakdown issue",
     .key = "issue",
     .title = "Issue slots in which nothing issued",
     .fields = (const char *const[]){"no_issue", "exposed"},
     .field_count = ISSUE_COUNT,
     .sum = SUM_NONE,
     .headings = "no issue|exposed stalls"},
};

static bool read_figure(const char **text, const char *name, struct figure *figure)
{
    if (!text_skip(text, ", ") || !text_skip(text, name) || !text_skip(text, "="))
        return false;
    figure->standing = STANDING_NOT_COUNTED;
    if (text_skip(text, "not counted"))
        return true;
    if (!text_number(text, &figure->count))
        return false;
    figure->standing = text_skip(text, " (apart)") ? STANDING_APART : STANDING_PART;
    return figure->standing == STANDING_APART ||
           (text_skip(text, " (") && text_number(text, &figure->share) && text_skip(text, "%)"));
}

int line_form_of(const char *text)
{
    for (int form = 0; form < MAX_FORMS && line_forms[form].name; form++)
        if (g_str_has_prefix(text, line_forms[form].name))
            return form;
    return -1;
}

bool line_read(const char *text, struct count_line *counts)
{
    const struct line_form *form = &line_forms[line_form_of(text)];
    text += strlen(form->name);
    bool read = text_skip(&text, ": total=") && text_number(&text, &counts->total);
    for (int i = 0; i < form->field_count; i++)
        read = read && read_figure(&text, form->fields[i], &counts->figures[i]);
    return read && !*text;
}
