/* Our applying of diffs, against GNU diff on random texts. */
#include "patch/unified.h"

#include "base/file.h"
#include "base/text.h"
#include "process/process.h"
#include "unit.h"

#define ROUNDS 150
#define MIN_LINES 20
#define EDIT_ODDS 8

static bool one_time_in(GRand *random, int times)
{
    return g_rand_int_range(random, 0, times) == 0;
}

/* A line of what could be mistaken for a diff's own syntax. */
static void add_random_line(GRand *random, GString *out)
{
    g_string_append_printf(out, "%.*s\n", g_rand_int_range(random, 0, 6), "-- @@\r");
}

/* The lines of like, with a few dropped and added; or if it has none, new lines. */
static char *random_text(GRand *random, const char *like)
{
    g_autoptr(GPtrArray) lines = text_lines(like);
    GString *out = g_string_new("");
    for (guint i = 0; i < MAX(lines->len, MIN_LINES); i++) {
        if (!lines->len) {
            add_random_line(random, out);
            continue;
        }
        if (i < lines->len) {
            bool dropped = one_time_in(random, EDIT_ODDS);
            if (!dropped)
                g_string_append_printf(out, "%s\n", (char *)lines->pdata[i]);
        }
        if (one_time_in(random, EDIT_ODDS))
            add_random_line(random, out);
    }
    bool unterminated = g_rand_boolean(random);
    if (unterminated)
        g_string_truncate(out, out->len - 1);
    return g_string_free(out, false);
}

static char *applied(const char *text, const char *diff, unsigned flags)
{
    g_autoptr(GArray) sections = diff_split(diff);
    assert_int_equal(sections->len, 1);
    return diff_apply(text, &g_array_index(sections, struct diff_section, 0), flags);
}

TEST(a_diff_takes_one_text_to_the_other_and_back)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    for (int round = 0; round < ROUNDS; round++) {
        g_autofree char *old = random_text(random, "");
        g_autofree char *new = random_text(random, old);
        g_autofree char *script = g_strdup_printf("diff -U%d old new >diff; true", round % 4);
        assert_true(file_write_in(folder, "old", old, NULL));
        assert_true(file_write_in(folder, "new", new, NULL));
        g_free(process_output(folder, ARGV("sh", "-c", script), NULL));
        g_autofree char *diff = file_read_in(folder, "diff");
        g_autofree char *forward = *diff ? applied(old, diff, 0) : g_strdup(old);
        g_autofree char *back = *diff ? applied(new, diff, DIFF_REVERSE) : g_strdup(new);
        assert_string_equal(forward, new);
        assert_string_equal(back, old);
    }
    file_remove_tree(folder);
}

TEST(a_hunk_may_move_and_lose_blanks_but_must_be_whole)
{
    const char *diff = "--- a\n+++ b\n@@ -1,4 +1,4 @@\n a\n-b\n+c\n\td\n";
    g_autofree char *moved = applied("x\na \nb\n    d\n\n", diff, DIFF_IGNORE_BLANKS);
    assert_string_equal(moved, "x\na \nc\n    d\n\n");
    assert_null(applied("x\na \nb\n    d\n\n", diff, 0));
    assert_null(applied("a\nB\n\td\n\n", diff, DIFF_IGNORE_BLANKS));
    assert_null(applied("a\nb\n", "--- a\n+++ b\n@@ -1,1 +1,3 @@\n a\n+cut short\n", 0));
    assert_null(applied("a\nb\n", "--- a\n+++ b\n@@ -1,2 +1,3 @@\n a\n+wrapped\nline\n", 0));
}

RUN_TESTS(cmocka_unit_test(a_diff_takes_one_text_to_the_other_and_back),
          cmocka_unit_test(a_hunk_may_move_and_lose_blanks_but_must_be_whole))
