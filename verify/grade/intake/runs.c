#include "grade/intake/runs.h"

#include "base/file.h"
#include "base/text.h"
#include "grade/testbench/testbench.h"

#define MAX_OTHERS 16 /* runs with other settings, which are kept only to be named */

/* A run that may be the one that counts, and the file that has it. */
struct candidate {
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

/* Above 0 if a is preferred: a whole log to lines from one, and a later upload to an earlier. */
static int compare(const struct candidate *a, const struct candidate *b)
{
    bool a_is_whole = a->run->origin == ORIGIN_LOG;
    bool b_is_whole = b->run->origin == ORIGIN_LOG;
    if (a_is_whole != b_is_whole)
        return a_is_whole ? 1 : -1;
    return handed_file_latest_first(&b->file, &a->file);
}

static bool same_figures(const struct run *a, const struct run *b)
{
    const struct report *first = run_report(a);
    const struct report *second = run_report(b);
    if (!first || !second)
        return first == second;
    return g_string_equal(first->text, second->text);
}

/* Right logs are the same for everybody, so equal ones in two places may still be two students'. */
static bool are_copies(const struct candidate *a, const struct candidate *b)
{
    g_autofree char *first = file_without_copy_number(a->file->name);
    g_autofree char *second = file_without_copy_number(b->file->name);
    bool one_is_collection = (a->file->runs->len > 1) != (b->file->runs->len > 1);
    return same_figures(a->run, b->run) && (g_str_equal(first, second) || one_is_collection);
}

/* Adds a candidate to chosen, or lets it compete with the one that is there for the same run. */
static void offer(GArray *chosen, struct candidate candidate, int parts, struct ledger *ledger)
{
    for (guint i = 0; i < chosen->len; i++) {
        struct candidate *other = &g_array_index(chosen, struct candidate, i);
        if (!run_same(other->run, candidate.run))
            continue;
        int order = compare(&candidate, other);
        /* Within one file, the last try counts. */
        if (order > 0 || (order == 0 && other->file == candidate.file)) {
            *other = candidate;
        } else if (order == 0 && parts && !are_copies(&candidate, other)) {
            g_autofree char *label = run_label(candidate.run);
            ledger_hold(
                ledger, REFUSAL_SEVERAL, candidate.file->name,
                "%s has the same run, %s; hand in one log for each run, and one student's only",
                other->file->name, label);
        }
        return;
    }
    g_array_append_val(chosen, candidate);
}

/* Offers the runs that are whole logs, or those that are not. */
static void offer_all(GArray *chosen, const GPtrArray *files, bool whole, int parts,
                      struct ledger *ledger)
{
    for (guint f = 0; f < files->len; f++) {
        struct handed_file *file = files->pdata[f];
        for (guint r = 0; file->runs && r < file->runs->len; r++) {
            struct run *run = file->runs->pdata[r];
            bool is_whole = run->origin == ORIGIN_LOG;
            if (is_wanted(run, parts) && is_whole == whole)
                offer(chosen, (struct candidate){.file = file, .run = run}, parts, ledger);
        }
    }
}

static bool run_is_chosen(const GArray *chosen, const struct run *run)
{
    for (guint i = 0; i < chosen->len; i++)
        if (g_array_index(chosen, struct candidate, i).run == run)
            return true;
    return false;
}

static bool file_is_chosen(const GArray *chosen, const struct handed_file *file)
{
    for (guint i = 0; i < chosen->len; i++)
        if (g_array_index(chosen, struct candidate, i).file == file)
            return true;
    return false;
}

/* Whether it has a report of which we cannot tell what was run. */
static bool has_unidentified_run(const struct handed_file *file)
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
    bool complete = (int)chosen->len == parts * RUNS_PER_PART;
    if (!parts)
        ledger_set_aside(ledger, file->name,
                         runs_are_in(file) ? "a log beside source, which earns nothing"
                                           : "prose, or a log of another run");
    else if (file->too_many_runs)
        ledger_hold(
            ledger, REFUSAL_UNREADABLE, file->name,
            "it has too many runs, or a line too long for a log; hand in one log for each run");
    else if (file_is_chosen(chosen, file))
        ledger_use(ledger, file->name, "as a log");
    else if (!complete && has_unidentified_run(file))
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

/* Moves a file's chosen runs to runs, and a few of those with other settings. */
static void move_runs(struct handed_file *file, const GArray *chosen, GPtrArray *runs)
{
    if (!file->runs)
        return;
    for (guint r = file->runs->len; r-- > 0;) {
        struct run *run = file->runs->pdata[r];
        if (run_is_chosen(chosen, run) || (*run->variant && runs->len < MAX_OTHERS)) {
            run_accept_misworded(run);
            g_ptr_array_add(runs, g_ptr_array_steal_index_fast(file->runs, r));
        }
    }
}

GPtrArray *runs_choose(const GPtrArray *files, int parts, struct ledger *ledger)
{
    g_autoptr(GArray) chosen = g_array_new(false, false, sizeof(struct candidate));
    /* The preferred ones come first, so that only candidates which could count are in conflict. */
    offer_all(chosen, files, true, parts, ledger);
    offer_all(chosen, files, false, parts, ledger);
    for (guint f = 0; f < files->len; f++)
        account_for(files->pdata[f], chosen, parts, ledger);
    GPtrArray *runs = run_array_new();
    for (guint f = 0; f < files->len; f++)
        move_runs(files->pdata[f], chosen, runs);
    return runs;
}
