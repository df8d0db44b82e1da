#include "grade/intake/runs.h"

#include "base/file.h"
#include "base/text.h"
#include "grade/testbench/testbench.h"

#define MAX_OTHERS 16 /* runs with other settings, which are kept only to be named */

/* The last try at a run in one file. */
struct attempt {
    struct handed_file *file;
    struct run *run;
};

static bool is_wanted(const struct run *run, int parts)
{
    return run_is_asked_for(run, PART_A) || (parts != 1 && run_is_asked_for(run, PART_B));
}

bool runs_are_in(const struct handed_file *file)
{
    for (guint i = 0; file->runs && i < file->runs->len; i++)
        if (is_wanted(file->runs->pdata[i], PART_COUNT))
            return true;
    return file->too_many_runs;
}

/* A whole log comes before lines that were picked from one, and a later upload before an earlier.
 */
static int compare(const struct attempt *a, const struct attempt *b)
{
    int whole = (a->run->origin == ORIGIN_LOG) - (b->run->origin == ORIGIN_LOG);
    return whole ? whole
                 : (a->file->upload > b->file->upload) - (a->file->upload < b->file->upload);
}

static bool same_figures(const struct run *a, const struct run *b)
{
    const struct report *first = run_report(a);
    const struct report *second = run_report(b);
    return first && second ? g_string_equal(first->text, second->text) : first == second;
}

/* Right logs are the same for everybody, so equal ones in two places may still be two students'. */
static bool are_copies(const struct attempt *a, const struct attempt *b)
{
    g_autofree char *first = file_without_copy_number(a->file->name);
    g_autofree char *second = file_without_copy_number(b->file->name);
    return same_figures(a->run, b->run) &&
           (g_str_equal(first, second) || (a->file->runs->len > 1) != (b->file->runs->len > 1));
}

static void offer(GArray *chosen, struct attempt attempt, int parts, struct ledger *ledger)
{
    for (guint i = 0; i < chosen->len; i++) {
        struct attempt *other = &g_array_index(chosen, struct attempt, i);
        if (!run_same(other->run, attempt.run))
            continue;
        int order = compare(&attempt, other);
        order = order ? order : other->file == attempt.file;
        if (!order && parts && !are_copies(&attempt, other)) {
            g_autofree char *label = run_label(attempt.run);
            ledger_hold(
                ledger, REFUSAL_SEVERAL, attempt.file->name,
                "%s has the same run, %s; hand in one log for each run, and one student's only",
                other->file->name, label);
        }
        *other = order > 0 ? attempt : *other;
        return;
    }
    g_array_append_val(chosen, attempt);
}

static bool is_chosen(const GArray *chosen, const struct handed_file *file, const struct run *run)
{
    for (guint i = 0; i < chosen->len; i++)
        if (run ? g_array_index(chosen, struct attempt, i).run == run
                : g_array_index(chosen, struct attempt, i).file == file)
            return true;
    return false;
}

/* Whether it has a report of which we cannot tell what was run. */
static bool has_nameless(const struct handed_file *file)
{
    for (guint i = 0; file->runs && i < file->runs->len; i++) {
        const struct run *run = file->runs->pdata[i];
        if (run_report(run) && (!run->driver || !run->app || !run->cores))
            return true;
    }
    return false;
}

static void account_for(const struct handed_file *file, const GArray *chosen, int parts,
                        struct ledger *ledger)
{
    bool complete = (int)chosen->len == parts * (APP_COUNT + 1);
    if (!parts)
        ledger_set_aside(ledger, file->name,
                         runs_are_in(file) ? "a log beside source, which earns nothing"
                                           : "prose, or a log of another run");
    else if (file->too_many_runs)
        ledger_hold(
            ledger, REFUSAL_UNREADABLE, file->name,
            "it has too many runs, or a line too long for a log; hand in one log for each run");
    else if (is_chosen(chosen, file, NULL))
        ledger_use(ledger, file->name, "as a log");
    else if (!complete && has_nameless(file))
        ledger_hold(
            ledger, REFUSAL_NOT_UNDERSTOOD, file->name,
            "it has counters, but does not say of which run; name it as in simx_demo_c1.log");
    else
        ledger_set_aside(
            ledger, file->name,
            runs_are_in(file)
                ? "a run that another or a later file has, or of a part that is not graded"
                : "prose, or a log of another run");
}

GPtrArray *runs_choose(const GPtrArray *files, int parts, struct ledger *ledger)
{
    g_autoptr(GArray) chosen = g_array_new(false, false, sizeof(struct attempt));
    /* In order of rank, so that only tries which could count are in conflict. */
    for (guint turn = 0; turn < 2 * files->len; turn++) {
        struct handed_file *file = files->pdata[turn % files->len];
        for (guint r = 0; file->runs && r < file->runs->len; r++) {
            struct run *run = file->runs->pdata[r];
            if (is_wanted(run, parts) && (run->origin == ORIGIN_LOG) == (turn < files->len))
                offer(chosen, (struct attempt){.file = file, .run = run}, parts, ledger);
        }
    }
    for (guint f = 0; f < files->len; f++)
        account_for(files->pdata[f], chosen, parts, ledger);
    GPtrArray *runs = run_array_new();
    for (guint f = 0; f < files->len; f++) {
        struct handed_file *file = files->pdata[f];
        for (guint r = file->runs ? file->runs->len : 0; r-- > 0;) {
            struct run *run = file->runs->pdata[r];
            if (is_chosen(chosen, NULL, run) || (*run->variant && runs->len < MAX_OTHERS)) {
                run_accept_misworded(run);
                g_ptr_array_add(runs, g_ptr_array_steal_index_fast(file->runs, r));
            }
        }
    }
    return runs;
}
