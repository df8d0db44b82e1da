#include "grade/variant/variant.h"

#include "base/text.h"
#include "grade/variant/reference.h"
#include "process/process.h"

static int rank_of(const struct assignment *described, enum operand operand)
{
    int rank = 0;
    while (described->operands[rank] != operand)
        rank++;
    return rank;
}

/* The tests in which the handout's rule picks the other wait; "" if there are none. */
static char *contrary_tests(const struct assignment *handout, const struct assignment *variant)
{
    GString *globs =
        g_string_new(variant->highest_warp != handout->highest_warp ? " warps/first=*" : "");
    for (int first = 0; first < OPERAND_COUNT; first++)
        for (int second = first + 1; second < OPERAND_COUNT; second++)
            if (rank_of(handout, variant->operands[first]) >
                rank_of(handout, variant->operands[second]))
                g_string_append_printf(globs, " two/*/{op%d}=*,{op%d}=*", first + 1, second + 1);
    return g_string_free(globs, false);
}

/* It goes by behaviour, so no renaming hides it. As the first signature, it wins over the others.
 */
static char *with_published(const char *mistakes, const char *contrary)
{
    const char *first = strstr(mistakes, "\n[");
    return g_strdup_printf(
        "%.*s\n[published-handout]\nsays = follows the published handout; this "
        "course's rule takes the {warp} blocked warp, and the first of {operands}\n"
        "explains = operands.* warp.*\n"
        "signature =%s is second-wins; one/* two/* warps/* is right\n%s",
        (int)(first - mistakes), mistakes, contrary, first);
}

static void share(struct tree *files, const char *name, char *text)
{
    g_autofree char *path = g_build_filename(VARIANT_STUDENT, name, NULL);
    tree_set(files, path, g_strdup(text));
    tree_set(files, name, text);
}

struct tree *variant_make(const struct assignment *handout, const struct variant_choices *choices,
                          char **summary, GError **err)
{
    g_autofree char *description = variant_choose(handout, choices);
    g_autoptr(assignment_t) variant = assignment_parse("your choices", description, err);
    g_autofree char *contrary = variant ? contrary_tests(handout, variant) : NULL;
    if (!variant)
        return NULL;
    if (!*contrary) {
        error_set(err, ERROR_OTHER,
                  "with the handout's warp and order of operands, its "
                  "solution would only need renaming");
        return NULL;
    }
    g_autoptr(tree_t) files = tree_new(NULL, NULL);
    share(files, ASSIGNMENT_FILE, g_strdup(description));
    for (const char *const *name = ARGV("criteria.ini", "mistakes.ini", "rubric.ini"); *name;
         name++) {
        char *text = assignment_read(handout, *name, NULL, err);
        if (!text)
            return NULL;
        if (g_str_equal(*name, "mistakes.ini"))
            text_replace(&text, with_published(text, contrary));
        share(files, *name, text);
    }
    g_autofree char *specification = assignment_read(handout, "specification.md", NULL, err);
    char *second =
        specification ? assignment_read(handout, "variant-handout.patch", NULL, err) : NULL;
    tree_set(files, "handout.patch", second);
    if (!second)
        return NULL;
    if (!variant_write_reference(handout, variant, files, err))
        return NULL;
    tree_set(files, VARIANT_STUDENT "/specification.md", assignment_fill(variant, specification));
    tree_set(files, "seed", g_strconcat(choices->seed, "\n", NULL));
    *summary = assignment_fill(variant, "The {warp} blocked warp decides, its operands go in the "
                                        "order {operands}, and the {REST} is the remainder.");
    return g_steal_pointer(&files);
}
