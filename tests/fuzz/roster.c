#include "fuzz.h"

#include "grade/course/gradebook.h"
#include "grade/download/date.h"
#include "grade/download/gradescope.h"
#include "grade/download/pattern.h"
#include "grade/roster/systems.h"

static const char *anyone(const char *id, void *data G_GNUC_UNUSED)
{
    return *id == 'a' ? "a" : NULL;
}

/* What comes from a course system, and what the instructor says about it. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = memory_file(data, size);
    g_autoptr(GHashTable) times = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    GHashTable *submitters = gradescope_read_submitters(path, times, NULL);
    g_clear_pointer(&submitters, g_hash_table_unref);
    g_autoptr(GError) error = NULL;
    g_autoptr(course_t) course = course_new(assignment, ".", NULL);
    g_autofree char *text = csv_read_text(path, NULL);
    g_autoptr(roster_t) roster = text ? roster_parse(path, text, "A", &error) : NULL;
    if (roster) {
        roster_match(roster, course, true);
        gradebook_free(gradebook_new(
            course,
            &(struct terms){.rules.assignment = assignment, .title = "A", .roster = roster}));
    }
    g_autofree char *line = g_strndup((const char *)data, MIN(size, 60));
    g_free(date_read(line));
    g_autoptr(pattern_t) pattern = pattern_new(line, NULL);
    struct label *label = pattern ? pattern_read(pattern, "x/a_b/c", anyone, NULL) : NULL;
    g_clear_pointer(&label, label_free);
    struct late_rule rule;
    if (late_rule_parse(&rule, line, NULL, NULL) || late_rule_parse(&rule, NULL, line, NULL))
        late_measure(&rule, (struct timing){.time = line, .extension = line});
    return 0;
}
