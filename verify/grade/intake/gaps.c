#include "grade/intake/gaps.h"

#include "base/file.h"
#include "base/text.h"
#include "grade/intake/kind.h"
#include "grade/intake/lines.h"
#include "grade/testbench/testbench.h"
#include "vortex/source/types.h"

/* What the change is, for holding other texts against it. */
struct graded {
    struct intake *intake;
    char *added;
    GHashTable *lines;   /* of the changed files, squeezed */
    const char *lacking; /* a file of the handout's that it leaves alone, or NULL */
};

/* Whether the changed files have every line of text that says anything. */
static bool covers(const struct graded *graded, const char *text)
{
    g_autoptr(GPtrArray) lines = lines_squeezed(text);
    for (guint i = 0; i < lines->len; i++)
        if (text_matches("\\w", lines->pdata[i]) &&
            !g_hash_table_contains(graded->lines, lines->pdata[i]))
            return false;
    return lines->len > 0;
}

/* Whether lines of a settings file bring in a name that the change uses. */
static bool defines_for(const struct graded *graded, const struct leftover *leftover)
{
    g_autofree char *original = base_read(graded->intake->base, leftover->path);
    g_autoptr(GPtrArray) names = text_captures("(?m)^\\s*(\\w{4,})\\s*=", leftover->lines);
    for (guint i = 0; i < names->len && g_str_has_suffix(leftover->path, ".toml"); i++)
        if (strstr(graded->added, names->pdata[i]) &&
            !(original && strstr(original, names->pdata[i])))
            return true;
    return false;
}

static void check_leftover(const struct graded *graded, const struct leftover *leftover)
{
    struct ledger *ledger = graded->intake->ledger;
    const char *path = leftover->path;
    if (!path && covers(graded, leftover->lines)) {
        ledger_set_aside(ledger, leftover->name, "quotes the change");
    } else if (!path) {
        ledger_hold(ledger, REFUSAL_NOT_UNDERSTOOD, leftover->name, "%s", leftover->problem);
    } else if (text_matches("^((sim|sw/runtime|hw)/(.*/)?(Makefile|[^/]*\\.mk)|Makefile)$", path) ||
               defines_for(graded, leftover)) {
        ledger_hold(ledger, REFUSAL_NOT_UNDERSTOOD, leftover->name,
                    "it changes %s, which the build may depend on and which is not taken; hand in "
                    "a change of the sources alone",
                    path);
    } else {
        ledger_set_aside(ledger, leftover->name,
                         "outside the sources of the models and the runtime");
        ledger_note(ledger, "left out %s", path);
    }
}

/* Whether prose has code of the assignment's that the change lacks. */
static bool has_other_work(const struct assignment *assignment, const struct graded *graded,
                           const char *text)
{
    g_autoptr(GPtrArray) code = text_captures("(?m)^[+>]?(.*(?:[;{]|= *0x\\w+)) *$", text);
    for (guint i = 0; i < code->len; i++)
        for (char **word = assignment->dictated; *word; word++)
            if (strstr(code->pdata[i], *word) && !covers(graded, code->pdata[i]))
                return true;
    return false;
}

static void check_homeless(const struct assignment *assignment, const struct graded *graded,
                           const struct handed_file *file)
{
    struct intake *intake = graded->intake;
    const char *name = file->name;
    bool in_checkout = intake_checkout_path(intake, name) && intake->tree->changed->len;
    bool generated = text_matches("(^|/)VX_(types|config)\\.v?h$", name);
    bool app = text_matches("(^|/)tests/", name) ||
               text_matches("\\bint main\\(|\\b__kernel\\b|vx_spawn|kernel_arg_t", file->text);
    if (in_checkout || generated || (app && name_is_code(name)))
        ledger_set_aside(intake->ledger, name, "outside the sources of the models and the runtime");
    else if (name_is_work(name))
        ledger_hold(intake->ledger, REFUSAL_NOT_UNDERSTOOD, name,
                    "it is no diff and none of the course's files as a whole, and no changed file "
                    "includes it; hand in whole files or a diff");
    else if (text_matches("(^|/)Makefile[^/]*$|\\.mk$", name) &&
             text_matches("SIM_COMMON_DIR|RT_COMMON_DIR", file->text))
        check_leftover(graded, &(struct leftover){.name = file->name,
                                                  .lines = file->text,
                                                  .path = "Makefile",
                                                  .problem = NULL});
    else if (graded->lacking && has_other_work(assignment, graded, file->text))
        ledger_hold(intake->ledger, REFUSAL_NOT_UNDERSTOOD, name,
                    "it has code that is in no source file, and %s is unchanged; hand in whole "
                    "files or a diff",
                    graded->lacking);
    else
        ledger_set_aside(intake->ledger, name, "prose");
}

static bool is_there(const struct intake *intake, const char *name)
{
    for (guint i = 0; i < intake->tree->changed->len; i++)
        if (g_str_equal(file_base_name(intake->tree->changed->pdata[i]), name))
            return true;
    return g_hash_table_contains(intake->base->names, name);
}

/* git diff leaves out a file that was never added, and diff -r only names it. */
static void check_references(const struct graded *graded)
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
    for (guint i = 0; i < intake->named->len; i++) {
        const char *name = file_base_name(intake->named->pdata[i]);
        if (name_is_code(name) && strstr(graded->added, name))
            g_ptr_array_add(wanted, g_strdup(name));
    }
    for (guint i = 0; i < wanted->len; i++) {
        const char *name = file_base_name(wanted->pdata[i]);
        if (!is_there(intake, name) && !text_matches("^VX_(types|config)\\.v?h$", name) &&
            !file_exists_in("/usr/include", name))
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
    struct graded graded = {.intake = intake, .added = added, .lines = lines, .lacking = NULL};
    for (guint i = 0; i < tree->changed->len; i++) {
        g_autoptr(GPtrArray) own = lines_squeezed(tree_get(tree, tree->changed->pdata[i]));
        for (guint l = 0; l < own->len; l++)
            g_hash_table_add(lines, g_steal_pointer(&own->pdata[l]));
    }
    for (char **path = assignment->files; *path; path++)
        graded.lacking = text_in(tree->changed, *path) ? graded.lacking : *path;
    for (guint i = 0; i < intake->leftovers->len; i++)
        check_leftover(&graded, &g_array_index(intake->leftovers, struct leftover, i));
    for (guint i = 0; i < intake->homeless->len; i++)
        check_homeless(assignment, &graded, intake->homeless->pdata[i]);
    check_references(&graded);
    /* A diff that is cut between two files shows no damage, but it lacks the one that comes last.
     */
    if (intake->by_diff && tree->changed->len && !g_strcmp0(graded.lacking, VORTEX_PRINTER) &&
        !ledger_refusal(intake->ledger, false))
        ledger_hold(intake->ledger, REFUSAL_NOT_UNDERSTOOD, VORTEX_PRINTER,
                    "no diff changes it, so one may be cut short; hand in the whole diff");
}
