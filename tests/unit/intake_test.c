/*
 * A right solution, disguised or damaged at random, is taken in as that solution or is held. A
 * score follows from the changed files alone, so this is the same as "its own score, or none".
 */
#include "unit.h"

#include "base/file.h"
#include "base/text.h"
#include "grade/evidence/assess.h"
#include "grade/intake/change.h"
#include "grade/intake/lines.h"
#include "process/process.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>

#define TRIES 700
#define HARMLESS_PROSE 5 /* the first of insert_prose()'s lines */
#define TAR_BLOCK 512

/* $1 is the repository. Each folder under forms/ is one way to hand the solution in. */
static const char script[] =
    "export GIT_CONFIG_GLOBAL=/dev/null\n"
    "g() { git -c user.name=a -c user.email=a@example.invalid \"$@\"; }\n"
    "cp -R \"$1/tests/standin/tree\" a; cd a; g init -q; g add -A; g commit -qm base; cd ..\n"
    "g clone -q a b; \"$1/apply.sh\" b; rm -r b/.pc b/patches; cd b\n"
    "cp sim/simx/core.cpp ../core; echo '// draft' >>sim/simx/core.cpp; g add -A; g commit -qm "
    "one\n"
    "cp ../core sim/simx/core.cpp; g commit -qam two\n"
    "for form in git log mbox series bundle plain reversed flat; do mkdir -p ../forms/$form; done\n"
    "g diff HEAD~2 >../forms/git/work.diff; g log -p -2 >../forms/log/log.txt\n"
    "g format-patch -2 --stdout >../forms/mbox/work.patch; g format-patch -q -2 -o "
    "../forms/series\n"
    "g bundle create -q ../forms/bundle/work.bundle HEAD~2..HEAD\n"
    "cp $(g diff --name-only HEAD~2) ../forms/flat; cd ..\n"
    "diff -ruN -x .git a b >forms/plain/work.diff || diff -ruN -x .git b a "
    ">forms/reversed/work.diff || :\n";

struct file {
    char *name;
    GString *bytes;
    bool is_diff;
};

static char *top;
static struct base *base;

static void file_free(void *data)
{
    struct file *file = data;
    g_free(file->name);
    g_string_free(file->bytes, true);
    g_free(file);
}

static int set_up(void **state G_GNUC_UNUSED)
{
    g_autofree char *root = g_get_current_dir();
    g_autoptr(GError) error = NULL;
    (void)setlocale(LC_CTYPE, "C.UTF-8");
    top = g_dir_make_tmp(NULL, NULL);
    g_autofree char *output = process_output(top, ARGV("sh", "-ec", script, "sh", root), &error);
    g_autofree char *work = g_build_filename(top, "work", NULL);
    if (output)
        base = base_open(assignment, g_build_filename(top, "a", NULL), NULL, work, &error);
    if (error)
        print_message("# %s\n", error->message);
    return !base;
}

static int tear_down(void **state G_GNUC_UNUSED)
{
    g_free((char *)base->checkout);
    base_free(base);
    file_remove_tree(top);
    g_free(top);
    return 0;
}

static GPtrArray *read_form(const char *form)
{
    g_autofree char *folder = g_build_filename(top, "forms", form, NULL);
    g_autoptr(GPtrArray) names = file_list(folder, NULL);
    GPtrArray *files = g_ptr_array_new_with_free_func(file_free);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        g_autofree char *bytes = NULL;
        size_t size;
        assert_true(g_file_get_contents(path, &bytes, &size, NULL));
        struct file file = {.name = g_strdup(names->pdata[i]),
                            .bytes = g_string_new_len(bytes, (gssize)size),
                            .is_diff = !g_str_equal(form, "flat") && !g_str_equal(form, "bundle")};
        g_ptr_array_add(files, g_memdup2(&file, sizeof file));
    }
    return files;
}

static size_t any_line_start(GRand *random, const GString *text)
{
    size_t at = below(random, text->len + 1);
    while (at && text->str[at - 1] != '\n')
        at--;
    return at;
}

/* With safely, only before a hunk or a file, where it harms nothing. */
static void insert_prose(GRand *random, GString *text, bool safely)
{
    static const char *const prose[] = {"\n",
                                        "Now the printer:\n",
                                        "\nSee question 3.\n\n",
                                        "# fixed\n",
                                        "- counts once\n",
                                        "+ also the SFU\n",
                                        " indented remark\n",
                                        "```\n",
                                        "-- \n"};
    size_t at = any_line_start(random, text);
    const char *place = strstr(text->str + at, g_rand_boolean(random) ? "\n@@ -" : "\ndiff -");
    if (!safely)
        g_string_insert(text, (gssize)at, prose[below(random, G_N_ELEMENTS(prose))]);
    else if (place)
        g_string_insert(text, place - text->str + 1, prose[below(random, HARMLESS_PROSE)]);
}

/* As a mail program does. */
static void wrap_lines(GRand *random, GString *text)
{
    size_t width = 40 + below(random, 60);
    for (size_t at = 0, start = 0; at < text->len; at++) {
        if (text->str[at] == ' ' && at - start > width)
            text->str[at] = '\n';
        if (text->str[at] == '\n')
            start = at;
    }
}

static bool is_new(const struct file *file)
{
    return strcasestr(file->name, "scrb") || strcasestr(file->name, "_perf");
}

/* A new file is known only by the name that the others give it. */
static void rename_file(GRand *random, struct file *file, bool safely)
{
    static const char *const endings[] = {".txt", " (1).txt", ".gz"};
    enum { ADD_ENDING, CAPITALS, ADD_PREFIX, NEW_NAME, WAY_COUNT };
    bool keeps_stem = safely && (is_new(file) || g_ascii_isdigit(*file->name));
    uint64_t way = below(random, keeps_stem ? ADD_PREFIX : WAY_COUNT);
    char *name;
    if (way == ADD_ENDING)
        name = g_strconcat(file->name, endings[below(random, G_N_ELEMENTS(endings))], NULL);
    else if (way == CAPITALS)
        name = g_ascii_strup(file->name, -1);
    else if (way == ADD_PREFIX)
        name = g_strconcat("final_", file->name, NULL);
    else
        name = g_strdup_printf("upload%08x", g_rand_int(random));
    text_replace(&file->name, name);
}

static la_ssize_t collect(struct archive *archive G_GNUC_UNUSED, void *out, const void *bytes,
                          size_t size)
{
    g_string_append_len(out, bytes, (gssize)size);
    return (la_ssize_t)size;
}

/* Puts count files from first on into one, which is an archive, or with raw only compressed. */
static void pack(GRand *random, GPtrArray *files, guint first, guint count, bool raw)
{
    static const char *const formats[] = {"zip", "pax", "7zip", "cpio"};
    static const char *const filters[] = {"gzip", "bzip2", "xz",       "zstd",    "lz4",
                                          "lzma", "lzip",  "compress", "uuencode"};
    static const char *const names[] = {"hw1.zip", "hw1.tar (1).gz", "report.pdf", "work", "a.o"};
    const char *format = "raw";
    const char *name = ((struct file *)files->pdata[first])->name;
    bool compressed = raw;
    if (!raw) {
        format = formats[below(random, G_N_ELEMENTS(formats))];
        name = names[below(random, G_N_ELEMENTS(names))];
        if (!g_str_has_suffix(format, "zip"))
            compressed = g_rand_boolean(random);
    }
    struct file packed = {.name = g_strdup(name), .bytes = g_string_new("")};
    struct archive *archive = archive_write_new();
    assert_int_equal(archive_write_set_format_by_name(archive, format), ARCHIVE_OK);
    if (compressed)
        assert_int_equal(archive_write_add_filter_by_name(
                             archive, filters[below(random, G_N_ELEMENTS(filters))]),
                         ARCHIVE_OK);
    archive_write_set_filter_option(archive, NULL, "compression-level", "1");
    archive_write_set_format_option(archive, "7zip", "compression", "deflate");
    archive_write_set_bytes_in_last_block(archive, 1);
    assert_int_equal(archive_write_open(archive, packed.bytes, NULL, collect, NULL), ARCHIVE_OK);
    for (guint i = first; i < first + count; i++) {
        const struct file *file = files->pdata[i];
        struct archive_entry *entry = archive_entry_new();
        archive_entry_set_pathname(entry, file->name);
        archive_entry_set_mode(entry, AE_IFREG | 0644);
        archive_entry_set_size(entry, (la_int64_t)file->bytes->len);
        assert_int_equal(archive_write_header(archive, entry), ARCHIVE_OK);
        archive_write_data(archive, file->bytes->str, file->bytes->len);
        archive_entry_free(entry);
    }
    archive_write_free(archive);
    g_ptr_array_remove_range(files, first, count);
    g_ptr_array_add(files, g_memdup2(&packed, sizeof packed));
}

/* At any byte, at the end of a line, or at the end of one of tar's blocks. */
static void cut(GRand *random, GString *bytes)
{
    size_t at = below(random, bytes->len + 1);
    enum { AT_BYTE, AT_LINE, AT_BLOCK, WAY_COUNT };
    uint64_t way = below(random, WAY_COUNT);
    if (way == AT_LINE)
        at = any_line_start(random, bytes);
    else if (way == AT_BLOCK)
        at -= at % TAR_BLOCK;
    g_string_truncate(bytes, at);
}

static void alter_file(GRand *random, struct file *file, bool safely)
{
    enum { RENAME, ADD_PROSE, WRAP, CUT, WAY_COUNT };
    uint64_t way = below(random, safely ? WRAP : WAY_COUNT);
    if (way == RENAME)
        rename_file(random, file, safely);
    else if (way == ADD_PROSE && file->is_diff)
        insert_prose(random, file->bytes, safely);
    else if (way == WRAP && file->is_diff)
        wrap_lines(random, file->bytes);
    /* What is left of a new file cannot be compared with anything. */
    else if (way == CUT && !is_new(file))
        cut(random, file->bytes);
}

static bool one_in(GRand *random, uint64_t count)
{
    return below(random, count) == 0;
}

static void disguise(GRand *random, GPtrArray *files, bool safely)
{
    for (guint step = 1 + (guint)below(random, 3); step > 0; step--)
        alter_file(random, files->pdata[below(random, files->len)], safely);
    struct file *one = files->pdata[0];
    if (one->is_diff && one_in(random, 4))
        g_string_replace(one->bytes, "\n", "\r\n", 0);
    guint single = (guint)below(random, files->len);
    if (one_in(random, 3) && ((struct file *)files->pdata[single])->bytes->len)
        pack(random, files, single, 1, true);
    for (guint layers = (guint)below(random, 3); layers > 0; layers--) {
        pack(random, files, 0, files->len, false);
        if (!safely && one_in(random, 4))
            cut(random, ((struct file *)files->pdata[0])->bytes);
    }
}

static struct change *take_in(const GPtrArray *files)
{
    g_autofree char *folder = g_build_filename(top, "in", NULL);
    file_remove_tree(folder);
    assert_true(file_make_folder(folder, NULL));
    for (guint i = 0; i < files->len; i++) {
        const struct file *file = files->pdata[i];
        g_autofree char *path = g_build_filename(folder, file->name, NULL);
        assert_true(g_file_set_contents(path, file->bytes->str, (gssize)file->bytes->len, NULL));
    }
    g_autoptr(GArray) uploads = g_array_new(false, false, sizeof(struct upload));
    g_array_append_vals(uploads, &(struct upload){.name = "", .path = folder}, 1);
    g_autoptr(GError) error = NULL;
    struct change *change =
        change_read(assignment, &(struct handin){.uploads = uploads}, base, PART_COUNT, &error);
    assert_non_null(change);
    return change;
}

static bool is_the_solution(const struct change *change)
{
    g_autofree char *solved = g_build_filename(top, "b", NULL);
    g_autofree char *flat = g_build_filename(top, "forms/flat", NULL);
    g_autoptr(GPtrArray) wanted = file_list(flat, NULL);
    const GPtrArray *changed = change->tree->changed;
    for (guint i = 0; i < changed->len; i++) {
        g_autofree char *text = file_read_in(solved, changed->pdata[i]);
        if (!text || !lines_same(text, tree_get(change->tree, changed->pdata[i])))
            return false;
    }
    return changed->len == wanted->len;
}

/* Returns how many were held. */
static int try_many(bool safely)
{
    static const char *const forms[] = {"git",   "log",      "mbox", "series", "bundle",
                                        "plain", "reversed", "flat", "flat"};
    const char *more = g_getenv("INTAKE_TRIES");
    guint64 tries = more ? g_ascii_strtoull(more, NULL, 10) : TRIES;
    if (safely)
        tries /= 3;
    int held = 0;
    int wrong = 0;
    for (guint32 seed = 0; seed < tries; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        const char *form = forms[seed % G_N_ELEMENTS(forms)];
        g_autoptr(GPtrArray) files = read_form(form);
        disguise(random, files, safely);
        g_autoptr(change_t) change = take_in(files);
        bool is_held = ledger_refusal(change->ledger, false) || change->basis != BASIS_SOURCE;
        if (is_held)
            held++;
        bool acceptable = is_held ? !safely : is_the_solution(change);
        if (acceptable)
            continue;
        print_message("# seed %u, %s: %s\n", seed, form, is_held ? "held" : "another change");
        for (guint i = 0; i < change->ledger->entries->len && wrong < 4; i++) {
            g_autofree char *line = ledger_describe(change->ledger->entries->pdata[i]);
            print_message("#   %s\n", line);
        }
        wrong++;
    }
    assert_int_equal(wrong, 0);
    return held;
}

TEST(a_disguised_solution_is_that_solution)
{
    assert_int_equal(try_many(true), 0);
}

TEST(a_damaged_solution_is_that_solution_or_is_held)
{
    assert_true(try_many(false) > TRIES / 10);
}

TEST(assessing_a_change_leaves_it_as_it_was)
{
    g_autoptr(GPtrArray) files = read_form("git");
    g_autoptr(change_t) change = take_in(files);
    g_autoptr(json_t) before = ledger_to_json(change->ledger);
    const GPtrArray *runs = change->runs;
    g_autoptr(assessment_t) assessment =
        assess_change(change, base, (struct assess_policy){.parts = PART_COUNT}, NULL);
    struct change_summary summary = change_summarise(change);
    change_summary_clear(&summary);
    g_autoptr(json_t) copied = ledger_to_json(assessment->ledger);
    assert_true(json_equal(before, copied));
    ledger_note(assessment->ledger, "a later note");
    g_autoptr(json_t) after = ledger_to_json(change->ledger);
    assert_true(json_equal(before, after));
    assert_ptr_equal(change->runs, runs);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(assessing_a_change_leaves_it_as_it_was),
        cmocka_unit_test(a_disguised_solution_is_that_solution),
        cmocka_unit_test(a_damaged_solution_is_that_solution_or_is_held)};
    use_assignment(NULL);
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
