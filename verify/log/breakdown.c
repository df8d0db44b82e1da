#include "log/breakdown.h"

#include "base/text.h"

const char *const cause_names[CAUSE_COUNT] = {"alu", "fpu",  "lsu",       "sfu",
                                              "tcu", "fcsr", "structural"};
const char *const view_names[VIEW_COUNT] = {"first", "warps", "issue"};

int view_size(enum view view)
{
    return view == VIEW_ISSUE ? ISSUE_COUNT : CAUSE_COUNT;
}

const char *view_figure_name(enum view view, int index)
{
    return view != VIEW_ISSUE ? cause_names[index] : index == ISSUE_NONE ? "no_issue" : "exposed";
}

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

bool breakdown_read(struct breakdown *breakdown, const char *text, long line)
{
    enum view view = 0;
    while (view < VIEW_COUNT && !text_skip(&text, view_names[view]))
        view++;
    struct tally_line read = {.line = line};
    if (view == VIEW_COUNT || breakdown->views[view].line || !text_skip(&text, ": total=") ||
        !text_number(&text, &read.total))
        return false;
    for (int i = 0; i < view_size(view); i++)
        if (!read_figure(&text, view_figure_name(view, i), &read.figures[i]))
            return false;
    breakdown->views[view] = read;
    return !*text;
}
