/*
 * Plays whole terms on the program, and holds every score against the model's. TERMS sets how many,
 * and FIRST_TERM the seed of the first.
 */
#include "../unit/unit.h"
#include "model.h"

#include "base/csv.h"
#include "base/file.h"
#include "base/text.h"
#include "process/process.h"

#include <stdio.h>
#include <unistd.h>

enum { MARKERS = 3, STEPS = 16, TERMS = 8 };

/* A copy of marks.csv in a spreadsheet. The first marker saves theirs over the course's own. */
struct copy {
    struct csv *table;
    struct model then;
    int opening;
};

struct term {
    struct model model;
    GRand *random;
    char *home; /* the course file is there, and the output folder below it */
    struct copy copies[MARKERS];
    int openings;
    int marks; /* each is another number */
    GString *transcript;
};

static const char *const names[STUDENTS] = {"ann", "bob", "cy"};
static char *program;
static char *logs;
static int kills;

/* Each kind of work is the recorded logs with one edit. */
static const struct work {
    int points;
    const char *pattern;
    const char *replacement;
} works[ATTEMPTS] = {{82, "^$^", ""},
                     {79, ".*core.: scoreboard.*\n", ""},
                     {66, "fpu=(\\d+)%, lsu=(\\d+)%, sfu", "fpu=\\2%, lsu=\\1%, sfu"}};

static int pick(struct term *term, int count)
{
    return g_rand_int_range(term->random, 0, count);
}

static bool one_in(struct term *term, int count)
{
    return pick(term, count) == 0;
}

static bool flip_coin(struct term *term)
{
    return pick(term, 2) == 1;
}

static void put(const struct term *term, const char *name, const char *text)
{
    assert_true(file_write_in(term->home, name, text, NULL));
}

static void add_attempt(struct term *term, const char *download, int student, int attempt)
{
    struct pupil *pupil = &term->model.pupils[student];
    const struct work *work = works;
    while (work->points != pupil->points[attempt])
        work++;
    g_autoptr(GPtrArray) files = file_list(logs, NULL);
    for (guint i = 0; i < files->len; i++) {
        const char *file = files->pdata[i];
        if (!text_matches("(_c1|_sgemm_c4)\\.log$", file))
            continue;
        g_autofree char *log = file_read_in(logs, file);
        g_autofree char *edited = text_substitute(work->pattern, work->replacement, log);
        g_autofree char *name =
            g_strdup_printf("%s/HW_%s_attempt_2026-10-%02d-12-00-00_%s", download, names[student],
                            pupil->day[attempt], file);
        put(term, name, edited);
    }
    model_upload(pupil, attempt);
    g_string_append_printf(term->transcript, "%s has attempt %d of %s\n", download, attempt,
                           names[student]);
}

static void pass_download(struct term *term, GPtrArray *words)
{
    char *download = g_strdup_printf("download-%zu", term->transcript->len);
    int sure = pick(term, STUDENTS);
    for (int student = 0; student < STUDENTS; student++)
        if (student == sure || term->model.pupils[student].latest == NO_WORK || one_in(term, 3))
            add_attempt(term, download, student, pick(term, ATTEMPTS));
    g_ptr_array_add(words, download);
}

static struct csv *read_table(const struct term *term, const char *name)
{
    g_autofree char *path = g_build_filename(term->home, "graded", name, NULL);
    g_autofree char *text = csv_read_text(path, NULL);
    assert_non_null(text);
    return csv_parse(name, text, ARGV("submission"), NULL);
}

static guint row_of(const struct csv *table, int student)
{
    guint row = 0;
    while (!g_str_equal(csv_cell(table, row, "submission"), names[student])) {
        row++;
        assert_true(row < table->rows->len);
    }
    return row;
}

static void open_copy(struct term *term, int marker)
{
    struct copy *copy = &term->copies[marker];
    g_clear_pointer(&copy->table, csv_free);
    term->openings++;
    *copy = (struct copy){
        .table = read_table(term, "marks.csv"), .then = term->model, .opening = term->openings};
    g_string_append_printf(term->transcript, "marker %d opens the table\n", marker);
}

/* A spreadsheet may write its numbers and separators in another way. */
static char *saved_text(struct term *term, const struct csv *table)
{
    GString *text = g_string_new("");
    char separator = flip_coin(term) ? ',' : ';';
    csv_append_separated(text, table->header, separator);
    for (guint row = 0; row < table->rows->len; row++) {
        GPtrArray *cells = g_array_index(table->rows, struct csv_row, row).cells;
        char **cell = (char **)&cells->pdata[csv_column(table, "override")];
        if (text_matches("^\\d+$", *cell) && flip_coin(term))
            text_replace(cell, g_strconcat(*cell, separator == ';' ? ",0" : ".00", NULL));
        csv_append_separated(text, cells, separator);
    }
    return g_string_free(text, false);
}

static void edit_copy(struct term *term, int marker)
{
    struct copy *copy = &term->copies[marker];
    int student = pick(term, STUDENTS);
    const struct pupil *then = &copy->then.pupils[student];
    struct pupil *pupil = &term->model.pupils[student];
    GPtrArray *cells =
        g_array_index(copy->table->rows, struct csv_row, row_of(copy->table, student)).cells;
    char **cell = (char **)&cells->pdata[csv_column(copy->table, "override")];
    bool erases = **cell && pupil->edit_count == then->edit_count && one_in(term, 3);
    if (!erases)
        term->marks++;
    const struct edit edit = {.value = erases ? ERASED : term->marks,
                              .attempt = then->latest,
                              .opening = marker ? copy->opening : 0};
    text_replace(cell, erases ? g_strdup("") : g_strdup_printf("%d", edit.value));
    model_edit(pupil, edit, then->edit_count);
    g_string_append_printf(term->transcript, "marker %d gives %s '%s'\n", marker, names[student],
                           *cell);
}

static void save_copy(struct term *term, int marker, GPtrArray *words)
{
    if (!one_in(term, 4))
        edit_copy(term, marker);
    g_autofree char *text = saved_text(term, term->copies[marker].table);
    g_autofree char *name =
        marker ? g_strdup_printf("marker-%d.csv", marker) : g_strdup("graded/marks.csv");
    put(term, name, text);
    if (marker)
        g_ptr_array_add(words, g_strconcat("--marks=", name, NULL));
}

static void edit_settings(struct term *term, bool with_extensions)
{
    struct model *model = &term->model;
    g_autoptr(GString) text = g_string_new("[course]\n");
    model->due = 5 + pick(term, 3);
    model->penalty = pick(term, 3);
    g_string_append_printf(text, "reference = %s\ndue = 2026-10-%02d\n", logs, model->due);
    if (model->penalty)
        g_string_append_printf(text, "penalty = %d per day\n", model->penalty);
    g_string_append(text, "[extensions]\n");
    for (int student = 0; student < STUDENTS && with_extensions; student++) {
        model->pupils[student].extension = pick(term, 3);
        if (model->pupils[student].extension)
            g_string_append_printf(text, "%s = %d\n", names[student],
                                   model->pupils[student].extension);
    }
    put(term, "vxstall.ini", text->str);
    g_string_append(term->transcript, text->str);
}

static void move_course(struct term *term)
{
    char *elsewhere = g_strconcat(term->home, "+", NULL);
    assert_int_equal(rename(term->home, elsewhere), 0);
    text_replace(&term->home, elsewhere);
    g_string_append(term->transcript, "the folder is moved\n");
}

/* Returns the status of waitpid(). */
static int run(struct term *term, const char *const *first, const GPtrArray *words)
{
    g_autoptr(GPtrArray) argv = g_ptr_array_new();
    for (; *first; first++)
        g_ptr_array_add(argv, (void *)*first);
    g_ptr_array_extend(argv, (GPtrArray *)words, NULL, NULL);
    g_ptr_array_add(argv, NULL);
    g_autofree char *errors = NULL;
    int status;
    assert_true(g_spawn_sync(term->home, (char **)argv->pdata, NULL,
                             G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL,
                             &errors, &status, NULL));
    if (WIFEXITED(status) && WEXITSTATUS(status) > 1)
        fail_msg("%s%s", term->transcript->str, errors);
    return status;
}

/* The kill comes just before one of the calls that change a file. */
static void grade(struct term *term, const GPtrArray *words)
{
    static const struct {
        const char *name;
        int most;
    } calls[] = {
        {"pwrite64", 40}, {"/^rename", 12}, {"write", 12}, {"/^unlink", 4}, {"/^f(data)?sync", 8}};
    while (flip_coin(term)) {
        int call = pick(term, G_N_ELEMENTS(calls));
        g_autofree char *inject = g_strdup_printf("inject=%s:signal=KILL:when=%d", calls[call].name,
                                                  1 + pick(term, calls[call].most));
        g_string_append_printf(term->transcript, "%s\n", inject);
        int status =
            run(term, ARGV("strace", "-o", "/dev/null", "-e", inject, program, "grade"), words);
        if (!WIFEXITED(status))
            kills++;
    }
    assert_true(WIFEXITED(run(term, ARGV(program, "grade"), words)));
    g_string_append(term->transcript, "graded\n");
}

static void compare_scores(const struct term *term)
{
    g_autoptr(csv_t) grades = read_table(term, "grades.csv");
    assert_int_equal(grades->rows->len, STUDENTS);
    for (int student = 0; student < STUDENTS; student++) {
        int score = model_score(&term->model, &term->model.pupils[student]);
        g_autofree char *expected = score == HELD ? g_strdup("") : g_strdup_printf("%d", score);
        const char *found = csv_cell(grades, row_of(grades, student), "score");
        if (!g_str_equal(found, expected))
            fail_msg("%s%s has '%s', and not '%s'", term->transcript->str, names[student], found,
                     expected);
    }
}

/* A marker who opens the table does so before any edit of this step. */
static void play_step(struct term *term, bool first)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    bool saves[MARKERS] = {0};
    for (int marker = 0; marker < MARKERS && !first; marker++) {
        saves[marker] = one_in(term, 3);
        if (!term->copies[marker].table || one_in(term, 3))
            open_copy(term, marker);
    }
    for (int marker = 0; marker < MARKERS; marker++)
        if (saves[marker])
            save_copy(term, marker, words);
    if (first || one_in(term, 4))
        edit_settings(term, !first);
    /* None or one, and half as often two. */
    int downloads = first ? 1 : pick(term, 5) / 2;
    for (int i = 0; i < downloads; i++)
        pass_download(term, words);
    if (one_in(term, 6))
        move_course(term);
    grade(term, words);
    compare_scores(term);
}

static void play_term(guint32 seed)
{
    g_autofree char *scratch = g_dir_make_tmp("term-XXXXXX", NULL);
    struct term term = {.random = g_rand_new_with_seed(seed),
                        .home = g_build_filename(scratch, "course", NULL),
                        .transcript = g_string_new("")};
    g_string_printf(term.transcript, "FIRST_TERM=%u\n", seed);
    for (struct pupil *pupil = term.model.pupils; pupil < term.model.pupils + STUDENTS; pupil++) {
        int turn = pick(&term, ATTEMPTS);
        pupil->latest = NO_WORK;
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            pupil->points[attempt] = works[(attempt + turn) % ATTEMPTS].points;
            pupil->day[attempt] = 3 + 3 * attempt + pick(&term, 3);
        }
    }
    for (int step = 0; step < STEPS; step++)
        play_step(&term, step == 0);
    for (int marker = 0; marker < MARKERS; marker++)
        g_clear_pointer(&term.copies[marker].table, csv_free);
    g_string_free(term.transcript, true);
    g_rand_free(term.random);
    g_free(term.home);
    file_remove_tree(scratch);
}

static guint32 number_from(const char *variable, guint32 otherwise)
{
    return g_getenv(variable) ? (guint32)g_ascii_strtoull(g_getenv(variable), NULL, 10) : otherwise;
}

TEST(whole_terms_lose_no_mark_and_end_with_the_scores_of_the_model)
{
    program = g_canonicalize_filename("build/vxstall", NULL);
    logs = g_canonicalize_filename("expected/d76b7f24e", NULL);
    guint32 first = number_from("FIRST_TERM", 1);
    for (guint32 seed = first; seed < first + number_from("TERMS", TERMS); seed++)
        play_term(seed);
    print_message("# %d runs were killed\n", kills);
    assert_true(kills > 0);
}

RUN_TESTS(cmocka_unit_test(whole_terms_lose_no_mark_and_end_with_the_scores_of_the_model))
