#include "unit.h"

#include "patch/resolve.h"

#include <string.h>

#define FILE_HEAD "--- a/f\n+++ b/f\n"

static char *read_source(const char *source, const char *path)
{
    return g_str_equal(path, "f") ? g_strdup(source) : NULL;
}

/* The resolved diff, or the error's message. */
static char *place(const char *text, const char *contents)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(patch_t) patch = patch_parse("p", text, &error);
    if (!patch)
        return g_strdup(error->message);
    g_autoptr(tree_t) tree = tree_new(read_source, contents);
    char *diff = resolve_patch(patch, tree, &error);
    return diff ? diff : g_strdup(error->message);
}

TEST(hunks_get_three_lines_of_context_and_merge_when_they_touch)
{
    const char *patch = FILE_HEAD "@@ -1 +1 @@\n-@before b\n+1\n@@ -2 +1,0 @@\n-@delete h\n"
                                  "@@ -3 +2 @@\n-@after o x @n@\n+@n@ @n@\n";
    g_autofree char *diff = place(patch, "a\nb\nc\nd\ne\nf\ng\nh\ni\nj\nk\nl\nm\nn\no(x, y)\nb_");
    assert_string_equal(diff, FILE_HEAD "@@ -1,11 +1,11 @@\n a\n+1\n b\n c\n d\n e\n f\n g\n-h\n"
                                        " i\n j\n k\n@@ -13,4 +13,5 @@\n m\n n\n o(x, y)\n+y y\n"
                                        " b_\n\\ No newline at end of file\n");
}

TEST(faults_are_named)
{
    static const char *const cases[][2] = {
        {"", "p:1: expected an added line"},
        {FILE_HEAD "@@ home made @@\n", "p:3: expected a hunk header"},
        {FILE_HEAD "@@ -1,0 +1 @@\n+x\n", "removes its marker"},
        {FILE_HEAD "@@ -1 +1 @@\n-a\n+x\n", "p:4: a hunk must open"},
        {FILE_HEAD "@@ -1 +1 @@\n-@after a(\n+x\n", "whole tokens"},
        {FILE_HEAD "@@ -1 +1,2 @@\n-@after a\n+x\n", "not as many lines"},
        {FILE_HEAD "@@ -1 +1 @@\n-@after a\n+x\n context\n", "p:6:"},
        {FILE_HEAD "@@ -1 +1 @@\n-@after a @n@\n+x\n", "no name to capture"},
        {FILE_HEAD "@@ -1 +1 @@\n-@after b\n+x\n", "matches 2 lines"},
        {FILE_HEAD "@@ -1 +1 @@\n-@after a b\n+x\n", "matches no line"},
        {"--- a/f\n+++ b/../f\n", "inside the tree"},
        {"--- /dev/null\n+++ b/f\n@@ -0,0 +1 @@\n+x\n", "exists already"},
        {"--- a/g\n+++ b/g\n@@ -1 +1 @@\n-@after a\n+x\n", "g: the file is missing"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *message = place(cases[i][0], "a\nb\nb\n");
        if (!strstr(message, cases[i][1]))
            fail_msg("'%s' lacks '%s'", message, cases[i][1]);
    }
}

RUN_TESTS(cmocka_unit_test(hunks_get_three_lines_of_context_and_merge_when_they_touch),
          cmocka_unit_test(faults_are_named))
