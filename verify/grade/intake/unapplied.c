#include "grade/intake/unapplied.h"

#include "base/text.h"
#include "grade/intake/kind.h"
#include "grade/intake/lines.h"
#include "grade/intake/locate.h"

/* If the graded files still have a line with a minus, it has probably fallen out of its hunk. */
static bool still_has(struct tree *tree, const char *line)
{
    if (!text_matches("\\w", line))
        return false;
    for (guint i = 0; i < tree->changed->len; i++) {
        g_autoptr(GPtrArray) lacking = lines_only_in(line, tree_get(tree, tree->changed->pdata[i]));
        if (!lacking->len)
            return true;
    }
    return false;
}

/* For a line that only names a file. name is that line's place. */
static void account_for_named_file(struct intake *intake, const char *name,
                                   const struct non_hunk *non_hunk)
{
    struct ledger *ledger = intake->ledger;
    const char *path = locate_course_path(intake->base, non_hunk->detail);
    bool is_source = source_is_code(path) || (!strchr(path, '/') && name_is_code(path));
    if (non_hunk->kind == NON_HUNK_ONLY_IN) {
        text_add_once(intake->only_named, "%s", path);
        ledger_set_aside(ledger, name, "names a file that only one of the trees has");
    } else if (non_hunk->kind == NON_HUNK_ONLY_NAMED && text_in(intake->tree->changed, path)) {
        ledger_set_aside(ledger, name, "names a file that was handed in too");
    } else if (is_source) {
        ledger_hold(ledger, REFUSAL_NOT_UNDERSTOOD, name,
                    "it names %s, but has no lines of it; hand in that file", path);
    } else {
        ledger_set_aside(ledger, name, "names a file outside the sources");
    }
}

/* among_work: the file has hunks that were applied, and so is no mere report. */
static void account_for_non_hunk(struct intake *intake, const char *file,
                                 const struct non_hunk *non_hunk, bool among_work)
{
    struct ledger *ledger = intake->ledger;
    g_autofree char *name = g_strdup_printf("%s:%u", file, non_hunk->line);
    switch (non_hunk->kind) {
    case NON_HUNK_ONLY_IN:
    case NON_HUNK_ONLY_NAMED:
    case NON_HUNK_MOVED:
        account_for_named_file(intake, name, non_hunk);
        break;
    case NON_HUNK_OTHER_FORM:
        ledger_hold(ledger, REFUSAL_NOT_UNDERSTOOD, file,
                    "it is %s; hand in a unified diff, as from git diff or diff -ruN",
                    non_hunk->detail);
        break;
    case NON_HUNK_MANGLED:
        intake_add_leftover(intake, name, g_strdup(among_work ? "" : non_hunk->detail), NULL,
                            "a hunk is indented, marked up or lacks its line numbers; hand in the "
                            "diff as a plain file");
        break;
    case NON_HUNK_ADDED:
    case NON_HUNK_REMOVED:
        if (non_hunk->kind == NON_HUNK_ADDED || still_has(intake->tree, non_hunk->detail))
            ledger_hold(ledger, REFUSAL_NOT_UNDERSTOOD, name,
                        "this line belongs to no hunk; make the diff again");
        else
            ledger_set_aside(ledger, name, "prose");
        break;
    }
}

/* Whether text still has all the lines that the part removes and does not add again. */
static bool keeps_removed(const char *text, const struct diff_part *part, const char *added)
{
    g_autofree char *removed = diff_part_lines(part, "-");
    g_autofree char *dropped = lines_added(removed, added);
    g_autofree char *gone = lines_added(dropped, text);
    return text_matches("\\w", dropped) && !text_matches("\\w", gone);
}

/* A quotation may leave lines out, but the changed file must show what it adds and removes. */
static bool quotes_change(struct tree *tree, const char *path, const struct diff_part *part)
{
    if (!path || !text_in(tree->changed, path))
        return false;
    const char *text = tree_get(tree, path);
    g_autofree char *added = diff_part_lines(part, "+");
    g_autofree char *lacking = lines_added(added, text);
    return !text_matches("\\w", lacking) && !keeps_removed(text, part, added);
}

static void account_for_quoted(struct intake *intake, const struct handed_file *file,
                               const struct diff_part *part)
{
    g_autofree char *name = patches_part_name(file, part);
    const char *path = patches_part_target(intake->base, part);
    bool outside = path && !source_is_code(path) && !name_is_code(path);
    if (*part->section.path && outside)
        ledger_set_aside(intake->ledger, name, "quotes a change outside the sources");
    else if (quotes_change(intake->tree, path, part))
        ledger_set_aside(intake->ledger, name, "quotes the change");
    else
        ledger_hold(intake->ledger, REFUSAL_NOT_UNDERSTOOD, name,
                    "it quotes a change that the rest of the hand-in does not make; hand in one "
                    "whole diff");
}

void unapplied_account(struct intake *intake, const struct patch_file *patch, bool quoted_applied)
{
    const struct diff_text *diff = patch->diff;
    bool applied_some = quoted_applied;
    for (guint i = 0; i < diff->parts->len; i++) {
        const struct diff_part *part = diff->parts->pdata[i];
        if (!part->quoted)
            applied_some = true;
        else if (!quoted_applied)
            account_for_quoted(intake, patch->file, part);
    }
    for (guint i = 0; i < diff->non_hunks->len; i++)
        account_for_non_hunk(intake, patch->file->name,
                             &g_array_index(diff->non_hunks, struct non_hunk, i), applied_some);
    if (diff->other_lines && !patch->file->bundle) {
        g_autofree char *prose = g_strdup_printf("%s, lines outside the hunks (%u)",
                                                 patch->file->name, diff->other_lines);
        ledger_set_aside(intake->ledger, prose, "prose");
    }
}
