#include "doc/junit.h"
#include "vortex/report/report.h"

static char *describe_failure(const struct check *check)
{
    g_autofree char *description = check_describe(check);
    if (!check->hint)
        return g_steal_pointer(&description);
    return g_strconcat(description, "\nlikely: ", check->hint, NULL);
}

void report_add_cases(struct junit *junit, const struct verdict *verdict)
{
    for (guint i = 0; i < verdict->checks->len; i++) {
        const struct check *check = verdict_check(verdict, i);
        g_autofree char *label = check->run ? run_label(check->run) : g_strdup("input");
        g_autofree char *name = g_strdup_printf("%s: %s (%s)", label, check->sentence, check->rule);
        g_autofree char *failure = check->status == STATUS_FAILED ? describe_failure(check) : NULL;
        junit_add(junit, check->run ? check->run->path : "input", name, failure,
                  check->status == STATUS_SKIPPED ? check->message : NULL);
    }
}

char *report_junit(const struct verdict *verdict)
{
    g_autoptr(junit_t) junit = junit_new();
    report_add_cases(junit, verdict);
    return junit_text(junit, "vxstall verify");
}
