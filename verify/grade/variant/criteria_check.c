#include "grade/variant/criteria_check.h"

#include "assignment/marking.h"
#include "base/text.h"
#include "grade/testbench/scenario.h"
#include "vortex/micro/suite.h"

#define FILE_NAME "criteria.ini"

/* A test's name, and the properties that its results can have. */
struct known_test {
    char *name;
    enum property first;
    enum property last;
};

static void known_test_clear(void *test)
{
    g_free(((struct known_test *)test)->name);
}

G_GNUC_PRINTF(4, 5)
static void add(GArray *tests, enum property first, enum property last, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    struct known_test test = {.name = g_strdup_vprintf(format, args), .first = first, .last = last};
    va_end(args);
    g_array_append_val(tests, test);
}

static bool add_testbench(const struct assignment *assignment, GArray *tests, enum testbench_id id,
                          GError **err)
{
    const struct testbench *testbench = &testbenches[id];
    add(tests, PROPERTY_EXACT, PROPERTY_EXACT, "build/%s", testbench->name);
    add(tests, PROPERTY_EXACT, PROPERTY_EXACT, "printer/%s", testbench->name);
    g_autoptr(suite_t) suite = testbench_suite(assignment, id, SUITE_DEFAULT_SEED, false, err);
    if (!suite)
        return false;
    enum property last = testbench->first ? PROPERTY_STALL_TOTAL : PROPERTY_EXACT;
    for (guint i = 0; i < suite->tests->len; i++) {
        const struct test *test = suite->tests->pdata[i];
        add(tests, test->stepped ? PROPERTY_ONCE : PROPERTY_EXACT, last, "%s", test->name);
        if (test->dump)
            add(tests, PROPERTY_EXACT, PROPERTY_STALL_TOTAL, "figures/%s", test->name);
    }
    return true;
}

static void add_logs(GArray *tests, enum part part)
{
    add(tests, PROPERTY_WORDING, PROPERTY_STALL_TOTAL, "log/%s_%s_c%d", model_names[part],
        MULTICORE_APP, MULTICORE_CORES);
    for (size_t i = 0; i < APP_COUNT; i++)
        add(tests, PROPERTY_WORDING, PROPERTY_STALL_TOTAL, "log/%s_%s_c1", model_names[part],
            handout_apps[i]);
}

static GArray *no_tests(void)
{
    GArray *tests = g_array_new(false, false, sizeof(struct known_test));
    g_array_set_clear_func(tests, known_test_clear);
    return tests;
}

static GArray *list_tests(const struct assignment *assignment, GError **err)
{
    g_autoptr(GArray) tests = no_tests();
    for (enum unit place = UNIT_FPU; place < UNIT_COUNT; place++) {
        const char *name = assignment->counters[place].name;
        add(tests, PROPERTY_ADDRESS, PROPERTY_ADDRESS, "types/%s", name);
        add(tests, PROPERTY_ADDRESS, PROPERTY_ADDRESS, "types/%s_H", name);
    }
    for (const struct scenario *scenario = scenarios; scenario->name; scenario++) {
        enum property last =
            scenario->how == PRINT_SECOND_TIME ? PROPERTY_EXACT : PROPERTY_TOTAL_LINE;
        add(tests, PROPERTY_WORDING, last, "printer/%s", scenario->name);
        add(tests, PROPERTY_CORE_LINES, PROPERTY_TOTAL_LINE, "printer/%s,figures", scenario->name);
        add(tests, PROPERTY_EXACT, PROPERTY_STALL_TOTAL, "figures/%s", scenario->name);
    }
    for (size_t i = 0; i < APP_COUNT; i++) {
        add(tests, PROPERTY_EXACT, PROPERTY_EXACT, "app/%s", handout_apps[i]);
        add(tests, PROPERTY_EXACT, PROPERTY_EXACT, "figures/%s", handout_apps[i]);
    }
    for (enum part part = 0; part < PART_COUNT; part++)
        add_logs(tests, part);
    for (enum testbench_id testbench = 0; testbench < TESTBENCH_COUNT; testbench++)
        if (!add_testbench(assignment, tests, testbench, err))
            return NULL;
    return g_steal_pointer(&tests);
}

static bool names_a_test(const GArray *tests, const char *pattern, enum property property)
{
    for (guint i = 0; i < tests->len; i++) {
        const struct known_test *test = &g_array_index(tests, struct known_test, i);
        if (property >= test->first && property <= test->last && globs_match(pattern, test->name))
            return true;
    }
    return false;
}

bool criteria_check_patterns(const struct assignment *assignment, GError **err)
{
    if (!assignment->folder)
        return true;
    g_autoptr(GArray) tests = list_tests(assignment, err);
    if (!tests)
        return false;
    for (int c = 0; c < assignment->criterion_count; c++) {
        g_auto(GStrv) patterns = g_strsplit(assignment->criteria[c].tests, " ", -1);
        if (!*patterns)
            return FAIL(err, "%s/" FILE_NAME ": [%s] names no tests", assignment->folder,
                        assignment->criteria[c].id);
        for (char **pattern = patterns; *pattern; pattern++)
            if (**pattern && !names_a_test(tests, *pattern, assignment->criteria[c].property))
                return FAIL(err,
                            "%s/" FILE_NAME ": [%s]: '%.60s' names no test of that property; "
                            "patterns have only blanks between them",
                            assignment->folder, assignment->criteria[c].id, *pattern);
    }
    return true;
}

static bool refuse_item(const struct assignment *assignment, enum part part, int item, GError **err)
{
    return FAIL(err, "%s/" FILE_NAME ": work that passes every test would not earn %s.%s",
                assignment->folder, part_names[part], assignment->items[item].name);
}

/* Whether a part can earn an item on that basis. */
static bool is_due(const struct assignment *assignment, enum part part, int item, enum basis basis)
{
    bool in_part = part == PART_A || assignment->items[item].in_both_parts;
    return in_part && (basis == BASIS_SOURCE || assignment->items[item].in_logs);
}

static bool is_tested(const struct assignment *assignment, int item, const GArray *tests)
{
    for (int c = 0; c < assignment->criterion_count; c++) {
        const struct criterion *criterion = &assignment->criteria[c];
        if (criterion->item == item && names_a_test(tests, criterion->tests, criterion->property))
            return true;
    }
    return false;
}

bool criteria_check_logs(const struct assignment *assignment, int parts, GError **err)
{
    if (!assignment->folder)
        return true;
    for (enum part part = 0; (int)part < parts; part++) {
        g_autoptr(GArray) tests = no_tests();
        add_logs(tests, part);
        for (int item = 0; item < assignment->item_count; item++)
            if (is_due(assignment, part, item, BASIS_LOGS) && !is_tested(assignment, item, tests))
                return refuse_item(assignment, part, item, err);
    }
    return true;
}

static bool passed_everything(const struct evidence *evidence)
{
    for (guint i = 0; i < evidence->results->len; i++)
        if (evidence_result(evidence, i)->outcome != OUTCOME_PASSED)
            return false;
    return evidence->results->len && !evidence->findings->len;
}

bool criteria_check_earned(const struct assessment *assessment, GError **err)
{
    const struct assignment *assignment = assessment->assignment;
    if (!assignment->folder || !assessment_is_scored(assessment))
        return true;
    for (enum part part = 0; part < PART_COUNT; part++) {
        const struct evidence *evidence = assessment->parts[part].evidence;
        if (!passed_everything(evidence))
            continue;
        for (int item = 0; item < assignment->item_count; item++)
            if (is_due(assignment, part, item, assessment->basis) &&
                !evidence_earns_item(evidence, item))
                return refuse_item(assignment, part, item, err);
    }
    return true;
}
