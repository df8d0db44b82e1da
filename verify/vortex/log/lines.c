#include "vortex/log/lines.h"

#include "vortex/log/cursor.h"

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

static void read_figure(struct cursor *cursor, const char *name, struct figure *figure)
{
    cursor_expect_key(cursor, name);
    if (cursor_accept(cursor, "not counted")) {
        figure->kind = FIGURE_NOT_COUNTED;
        return;
    }
    cursor_number(cursor, &figure->count);
    if (cursor_accept(cursor, " (apart)")) {
        figure->kind = FIGURE_APART;
        return;
    }
    figure->kind = FIGURE_IN_TOTAL;
    cursor_expect(cursor, " (");
    cursor_number(cursor, &figure->share);
    cursor_expect(cursor, "%)");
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
    struct cursor cursor = {.at = text + strlen(form->name)};
    cursor_expect(&cursor, ": total=");
    cursor_number(&cursor, &counts->total);
    for (int i = 0; i < form->field_count; i++)
        read_figure(&cursor, form->fields[i], &counts->figures[i]);
    return cursor_matched(&cursor);
}
