#include "fuzz.h"

#include "grade/course/gradebook.h"
#include "grade/download/date.h"
#include "grade/download/gradescope.h"
#include "grade/download/pattern.h"
#include "grade/roster/systems.h"

#define MAX_LINE 60 /* bytes of the input that are also read as a date, a pattern and a rule */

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
    g_autoptr(roster_t) roster = NULL;
    if (text)
        roster = roster_parse(path, text, "A", &error);
    if (roster) {
        roster_match(roster, course, true);
        gradebook_free(gradebook_new(
            course, &(struct gradebook_settings){
                        .rules.assignment = assignment, .title = "A", .roster = roster}));
    }
    g_autofree char *line = g_strndup((const char *)data, MIN(size, MAX_LINE));
    g_free(date_read(line));
    g_autoptr(pattern_t) pattern = pattern_new(line, NULL);
    if (pattern)
        parsed_name_free(pattern_read(pattern, "x/a_b/c", anyone, NULL));
    struct late_rule rule;
    bool parsed = late_rule_parse(&rule, line, NULL, NULL);
    if (!parsed)
        parsed = late_rule_parse(&rule, NULL, line, NULL);
    if (parsed)
        late_measure(&rule, (struct timing){.time = line, .extension = line});
    return 0;
}
