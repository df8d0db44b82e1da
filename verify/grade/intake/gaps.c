#include "grade/intake/gaps.h"

#include "base/file.h"
#include "base/text.h"
#include "grade/intake/kind.h"
#include "grade/intake/lines.h"
#include "grade/intake/locate.h"
#include "vortex/source/types.h"

#define GENERATED_HEADER "(^|/)VX_(types|config)\\.v?h$"
#define COVER_LETTER "\\AFrom [0-9a-f]{40,} (?s:.*?)\nSubject: \\[[^]\n]*\\b0+/\\d+\\]"
#define MARKED_UP "(?i)\\.(ipynb|rtf|html?|tex|fodt)$" /* where code does not look like code */
#define BUILD_FILE "^((sim|sw/runtime|hw)/(.*/)?(Makefile|[^/]*\\.mk)|Makefile)$"

/* The change that will be graded, in the form in which other texts are compared with it. */
struct graded_change {
    struct intake *intake;
    char *added;
    GHashTable *lines;   /* of the changed files, squeezed */
    const char *lacking; /* the last of the assignment's files that is unchanged, or NULL */
};

/* Whether the changed files have every line of text that says anything. */
static bool covers(const struct graded_change *graded, const char *text)
{
    g_autoptr(GPtrArray) lines = lines_squeezed(text);
    for (guint i = 0; i < lines->len; i++)
        if (text_matches("\\w", lines->pdata[i]) &&
            !g_hash_table_contains(graded->lines, lines->pdata[i]))
            return false;
    return lines->len > 0;
}

/* Whether lines of a settings file bring in a name that the change uses. */
static bool defines_used_name(const struct graded_change *graded, const struct leftover *leftover)
{
    if (!g_str_has_suffix(leftover->path, ".toml"))
        return false;
    g_autofree char *original = base_read(graded->intake->base, leftover->path);
    g_autoptr(GPtrArray) names = text_captures("(?m)^\\s*(\\w{4,})\\s*=", leftover->lines);
    for (guint i = 0; i < names->len; i++) {
        bool is_new = !strstr(text_or_empty(original), names->pdata[i]);
        if (is_new && strstr(graded->added, names->pdata[i]))
            return true;
    }
    return false;
}

static void check_leftover(const struct graded_change *graded, const struct leftover *leftover)
{
    struct ledger *ledger = graded->intake->ledger;
    const char *path = leftover->path;
    if (!path && covers(graded, leftover->lines)) {
        ledger_set_aside(ledger, leftover->name, "quotes the change");
    } else if (!path) {
        ledger_hold(ledger, REFUSAL_NOT_UNDERSTOOD, leftover->name, "%s", leftover->problem);
    } else if (text_matches(BUILD_FILE, path) || defines_used_name(graded, leftover)) {
        ledger_hold(ledger, REFUSAL_NOT_UNDERSTOOD, leftover->name,
                    "it changes %s, which the build may depend on and which is not taken; hand in "
                    "a change of the sources alone",
                    path);
    } else {
        ledger_set_aside(ledger, leftover->name, INTAKE_OUTSIDE_SOURCES);
        ledger_note(ledger, "left out %s", path);
    }
}

/* Whether prose has code of the assignment's that the change lacks. */
static bool has_other_work(const struct graded_change *graded, const char *text)
{
    const struct assignment *assignment = graded->intake->base->assignment;
    g_autoptr(GPtrArray) code = text_captures("(?m)^[+>]?(.*(?:[;{]|= *0x\\w+)) *$", text);
    for (guint i = 0; i < code->len; i++)
        for (char **word = assignment->dictated; *word; word++)
            if (strstr(code->pdata[i], *word) && !covers(graded, code->pdata[i]))
                return true;
    return false;
}

static bool is_app_source(const struct handed_file *file)
{
    if (!name_is_code(file->name))
        return false;
    return text_matches("(^|/)tests/", file->name) ||
           text_matches("\\bint main\\(|\\b__kernel\\b|vx_spawn|kernel_arg_t", file->text);
}

static bool is_vortex_makefile(const struct handed_file *file)
{
    return text_matches("(^|/)Makefile[^/]*$|\\.mk$", file->name) &&
           text_matches("SIM_COMMON_DIR|RT_COMMON_DIR", file->text);
}

/* Whether a file that is not graded has the change of one that is unchanged, or could have. */
static bool may_fill_gap(const struct graded_change *graded, const struct handed_file *file)
{
    const struct intake *intake = graded->intake;
    const char *inside = intake_checkout_path(intake, file->name);
    if (!graded->lacking || (inside && file_exists_in(intake->base->folder, inside)))
        return false;
    bool unreadable = !file->text || text_matches(MARKED_UP, file->name);
    if (unreadable)
        return intake->tree->changed->len > 0;
    for (char **path = intake->base->assignment->files; *path; path++) {
        if (text_in(intake->tree->changed, *path))
            continue;
        g_autofree char *original = base_read(intake->base, *path);
        if (original && locate_resembles(file->text, original))
            return !lines_same(file->text, original);
    }
    return has_other_work(graded, file->text);
}

static void hold_for_gap(const struct graded_change *graded, const struct handed_file *file)
{
    ledger_hold(graded->intake->ledger, REFUSAL_NOT_UNDERSTOOD, file->name,
                "it may have code that is in no source file, and %s is unchanged; hand in whole "
                "files or a diff",
                graded->lacking);
}

static void check_unmatched(const struct graded_change *graded, const struct handed_file *file)
{
    struct intake *intake = graded->intake;
    const char *name = file->name;
    bool in_checkout = intake_checkout_path(intake, name) && intake->tree->changed->len;
    if (in_checkout || text_matches(GENERATED_HEADER, name) || is_app_source(file))
        ledger_set_aside(intake->ledger, name, INTAKE_OUTSIDE_SOURCES);
    else if (name_is_work(name) && !text_matches(COVER_LETTER, file->text))
        ledger_hold(intake->ledger, REFUSAL_NOT_UNDERSTOOD, name,
                    "it is no diff and none of the course's files as a whole, and no changed file "
                    "includes it; hand in whole files or a diff");
    else if (is_vortex_makefile(file))
        check_leftover(graded, &(struct leftover){
                                   .name = file->name, .lines = file->text, .path = "Makefile"});
    else if (may_fill_gap(graded, file))
        hold_for_gap(graded, file);
    else
        ledger_set_aside(intake->ledger, name, "prose");
}

/* Whether a build will find a file of that name. */
static bool is_available(const struct intake *intake, const char *name)
{
    for (guint i = 0; i < intake->tree->changed->len; i++)
        if (g_str_equal(file_base_name(intake->tree->changed->pdata[i]), name))
            return true;
    return g_hash_table_contains(intake->base->names, name) ||
           text_matches(GENERATED_HEADER, name) || file_exists_in("/usr/include", name);
}

/* git diff leaves out a file that was never added, and diff -r only names it. */
static void check_references(const struct graded_change *graded)
{
    struct intake *intake = graded->intake;
    g_autoptr(GPtrArray) wanted =
        text_captures("(?m)^\\s*[#`]\\s*include\\s*\"([^\"]+\\.\\w+)\"", graded->added);
    g_autoptr(GPtrArray) modules =
        text_captures("(?m)^\\s*(VX_\\w+)\\s+(?:#\\s*\\(|\\w+\\s*\\()", graded->added);
    for (guint i = 0; i < modules->len; i++) {
        g_autofree char *definition = g_strconcat("module ", modules->pdata[i], NULL);
        if (!strstr(graded->added, definition))
            g_ptr_array_add(wanted, g_strconcat(modules->pdata[i], ".sv", NULL));
    }
    for (guint i = 0; i < intake->only_named->len; i++) {
        const char *name = file_base_name(intake->only_named->pdata[i]);
        if (name_is_code(name) && strstr(graded->added, name))
            g_ptr_array_add(wanted, g_strdup(name));
    }
    for (guint i = 0; i < wanted->len; i++) {
        const char *name = file_base_name(wanted->pdata[i]);
        if (!is_available(intake, name))
            ledger_hold(intake->ledger, REFUSAL_NOT_UNDERSTOOD, name,
                        "the change uses it, but it was not handed in; hand it in too (git add -N "
                        "and diff -N put a new file into a diff)");
    }
}

void gaps_check(struct intake *intake)
{
    const struct assignment *assignment = intake->base->assignment;
    struct tree *tree = intake->tree;
    g_autofree char *added = intake_added(intake, NULL);
    g_autoptr(GHashTable) lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct graded_change graded = {.intake = intake, .added = added, .lines = lines};
    for (guint i = 0; i < tree->changed->len; i++) {
        g_autoptr(GPtrArray) own = lines_squeezed(tree_get(tree, tree->changed->pdata[i]));
        for (guint l = 0; l < own->len; l++)
            g_hash_table_add(lines, g_steal_pointer(&own->pdata[l]));
    }
    for (char **path = assignment->files; *path; path++)
        if (!text_in(tree->changed, *path))
            graded.lacking = *path;
    for (guint i = 0; i < intake->leftovers->len; i++)
        check_leftover(&graded, &g_array_index(intake->leftovers, struct leftover, i));
    for (guint i = 0; i < intake->unmatched->len; i++)
        check_unmatched(&graded, intake->unmatched->pdata[i]);
    for (guint i = 0; i < intake->set_aside->len; i++)
        if (may_fill_gap(&graded, intake->set_aside->pdata[i]))
            hold_for_gap(&graded, intake->set_aside->pdata[i]);
    check_references(&graded);
    /* A diff that is cut between two files shows no damage, but it lacks the last file. */
    bool lacks_last_file = tree->changed->len && g_strcmp0(graded.lacking, VORTEX_PRINTER) == 0;
    if (intake->by_diff && lacks_last_file && !ledger_refusal(intake->ledger, false))
        ledger_hold(intake->ledger, REFUSAL_NOT_UNDERSTOOD, VORTEX_PRINTER,
                    "no diff changes it, so one may be cut short; hand in the whole diff");
}
