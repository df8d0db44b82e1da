#include "doc/junit.h"
#include "vortex/report/report.h"

void report_add_cases(struct junit *junit, const struct verdict *verdict)
{
    for (guint i = 0; i < verdict->checks->len; i++) {
        const struct check *check = verdict_check(verdict, i);
        g_autofree char *label = check->run ? run_label(check->run) : g_strdup("input");
        g_autofree char *name = g_strdup_printf("%s: %s (%s)", label, check->sentence, check->rule);
        g_autofree char *description =
            check->status == STATUS_FAILED ? check_describe(check) : NULL;
        g_autofree char *failure =
            description
                ? g_strconcat(description, check->hint ? "\nlikely: " : NULL, check->hint, NULL)
                : NULL;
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
