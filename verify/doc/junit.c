#include "doc/junit.h"

#include "doc/document.h"

#include <string.h>

struct junit *junit_new(void)
{
    struct junit *junit = g_new0(struct junit, 1);
    junit->cases = g_string_new("");
    junit->names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return junit;
}

void junit_free(struct junit *junit)
{
    g_string_free(junit->cases, true);
    g_hash_table_unref(junit->names);
    g_free(junit);
}

void junit_add(struct junit *junit, const char *group, const char *name, const char *failure,
               const char *skipped)
{
    g_autofree char *safe_group = markup_escape(group);
    g_autofree char *safe_name = markup_escape(name);
    guint *uses = g_hash_table_lookup(junit->names, safe_name);
    if (!uses) {
        uses = g_new0(guint, 1);
        g_hash_table_insert(junit->names, g_strdup(safe_name), uses);
    }
    g_string_append_printf(junit->cases, "    <testcase classname=\"%s\" name=\"%s", safe_group,
                           safe_name);
    (*uses)++;
    if (*uses > 1)
        g_string_append_printf(junit->cases, " #%u", *uses);
    junit->tests++;
    if (failure)
        junit->failures++;
    if (skipped)
        junit->skipped++;
    if (!failure && !skipped) {
        g_string_append(junit->cases, "\"/>\n");
        return;
    }
    /* Some readers show only the attribute and some only the body. */
    g_autofree char *text = markup_escape(failure ? failure : skipped);
    const char *element = failure ? "failure" : "skipped";
    g_string_append_printf(junit->cases, "\"><%s message=\"%.*s\">%s</%s></testcase>\n", element,
                           (int)strcspn(text, "\n"), text, text, element);
}

char *junit_text(const struct junit *junit, const char *suite)
{
    g_autofree char *counts =
        g_strdup_printf("name=\"%s\" tests=\"%u\" failures=\"%u\" errors=\"0\" skipped=\"%u\"",
                        suite, junit->tests, junit->failures, junit->skipped);
    return g_strdup_printf("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites %s>\n"
                           "  <testsuite %s>\n%s  </testsuite>\n</testsuites>\n",
                           counts, counts, junit->cases->str);
}
