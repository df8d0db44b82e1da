#include "grade/logs.h"

#include "base/text.h"
#include "grade/diagnose.h"

static bool is_asked_for(const struct run *run, enum part part)
{
    const char *const apps[] = {"demo", "vecadd", "sgemm", NULL};
    return !g_strcmp0(run->driver, part_drivers[part]) && run->app && !*run->variant &&
           ((run->cores == 1 && g_strv_contains(apps, run->app)) ||
            (run->cores == 4 && g_str_equal(run->app, "sgemm")));
}

bool logs_can_grade(const GPtrArray *reference, enum part part)
{
    for (guint i = 0; i < reference->len; i++)
        if (is_asked_for(reference->pdata[i], part))
            return true;
    return false;
}

static bool is_same_run(const struct run *a, const struct run *b)
{
    return a->cores == b->cores && !*a->variant && !g_strcmp0(a->driver, b->driver) &&
           !g_strcmp0(a->app, b->app);
}

static bool has_same_shares(const struct section *a, const struct section *b)
{
    return !a->line || (a->stalls == b->stalls && !memcmp(a->share, b->share, sizeof a->share));
}

/* Of several tries at one run, the last with the right shares counts, or else the last. */
static struct run *find_run(const GPtrArray *runs, const struct run *wanted)
{
    struct run *found = NULL;
    bool right = false;
    for (guint i = 0; i < runs->len; i++) {
        struct run *run = runs->pdata[i];
        bool matches = run_figures(run) && has_same_shares(run_figures(run), run_figures(wanted));
        if (is_same_run(run, wanted) && (matches || !right)) {
            found = run;
            right = matches;
        }
    }
    return found;
}

static const char *mistake_of(const struct check *check)
{
    static const char *const by_hint[][2] = {
        {"each blocked warp", "per-warp"},
        {"of the cycles", "shares-of-cycles"},
        {"never incremented", "never-counted"},
        {"never initialised", "uninitialised"},
        {"stale", "does-not-build"},
        {"compiler's errors", "does-not-build"},
    };
    for (size_t i = 0; check->hint && i < G_N_ELEMENTS(by_hint); i++)
        if (strstr(check->hint, by_hint[i][0]))
            return by_hint[i][1];
    if (g_str_equal(check->rule, "partition") || g_str_equal(check->rule, "scrb"))
        return "wrong-shares";
    return diagnose_check(check);
}

/* The reference's figures are never shown: they are the answer. */
static void compare(const struct run *run, const struct run *wanted, enum part part,
                    GArray *findings)
{
    const struct report *got = run_report(run);
    const struct report *right = run_report(wanted);
    bool same = has_same_shares(&got->total, &right->total);
    for (guint core = 0; core < MIN(got->cores->len, right->cores->len); core++)
        same = same && has_same_shares(report_core(got, core), report_core(right, core));
    if (!same)
        findings_add(findings, part,
                     got->total.stalls == right->total.stalls ? "differs" : "total-changed",
                     "%s: the figures differ from the reference's", run->path);
}

/* Returns whether the run counts as handed in. */
static bool examine(struct run *run, const struct run *wanted, enum part part, GArray *findings,
                    GString *unusable)
{
    g_autoptr(GPtrArray) one = g_ptr_array_new();
    g_ptr_array_add(one, run);
    g_autoptr(verdict_t) verdict = verdict_new(one, NULL, NULL);
    bool explained = false;
    for (guint i = 0; i < verdict->checks->len; i++) {
        const struct check *check = verdict_check(verdict, i);
        if (check->status != STATUS_FAILED)
            continue;
        g_autofree char *description = check_describe(check);
        const char *mistake = mistake_of(check);
        bool broken =
            g_strv_contains((const char *const[]){"ran", "complete", "passed", NULL}, check->rule);
        if (broken || !g_strcmp0(mistake, "no-line")) {
            g_string_append_printf(unusable, "%s\n", description);
            return false;
        }
        if (!mistake)
            continue;
        /* Both parts share the printer, which is Part A's. */
        bool counters = g_strv_contains(
            (const char *const[]){"per-warp", "never-counted", "uninitialised", NULL}, mistake);
        findings_add(findings, counters ? part : PART_A, mistake, "%s", description);
        explained = explained ||
                    !(g_str_equal(mistake, "misplaced") || g_str_equal(mistake, "no-per-core"));
    }
    if (!run_figures(run))
        findings_add(findings, part, "differs", "%s: the shares cannot be read", run->path);
    else if (!explained)
        compare(run, wanted, part, findings);
    return true;
}

char *logs_grade(const GPtrArray *runs, const GPtrArray *reference, enum part part,
                 GArray *findings, double *coverage)
{
    g_autoptr(GString) unusable = g_string_new("");
    int asked = 0;
    int handed_in = 0;
    for (guint i = 0; i < reference->len; i++) {
        const struct run *wanted = reference->pdata[i];
        if (!is_asked_for(wanted, part))
            continue;
        asked++;
        struct run *run = find_run(runs, wanted);
        const struct section *got = run && run_report(run) ? &run_report(run)->total : NULL;
        const struct section *right = run_figures(wanted);
        if (run && run->faults[FAULT_V2].text)
            return g_strdup_printf("%s is from Vortex 2.x", run->path);
        if (got && got->summary_line && !run->faults[FAULT_APP].text &&
            (got->cycles != right->cycles || got->instrs != right->instrs))
            return g_strdup_printf("the cycles or instructions in %s are not those of the course's "
                                   "revision and toolchain",
                                   run->path);
        if (run)
            handed_in += examine(run, wanted, part, findings, unusable);
        else
            g_string_append_printf(unusable, "no log of %s on %" PRIu64 " core(s)\n", wanted->app,
                                   wanted->cores);
    }
    *coverage = asked ? (double)handed_in / asked : 0;
    if (unusable->len)
        findings_add(findings, part, "logs-missing", "%s", g_strchomp(unusable->str));
    return NULL;
}
