#include "assignment/assignment.h"
#include "base/text.h"

#include <fnmatch.h>

#define MAX_WEIGHT 1000

static const char *const property_names[PROPERTY_COUNT] = {
    "address", "wording", "place",  "shares", "core-lines", "no-core-lines", "total-line",
    "once",    "unit",    "choice", "exact",  "cycles",     "stall-total"};

static bool start_criterion(struct assignment *assignment, const char *id, GError **err)
{
    g_autofree char *name = text_capture("^([a-z_]{1,20})\\.[-\\w]+$", id);
    if (!name)
        return FAIL(err, "expected a heading of an item's name, a dot and a criterion's");
    int item = 0;
    while (item < assignment->item_count && !g_str_equal(assignment->items[item].name, name))
        item++;
    if (item == MAX_ITEMS || assignment->criterion_count == MAX_CRITERIA)
        return FAIL(err, "more than %d items or %d criteria", MAX_ITEMS, MAX_CRITERIA);
    if (item == assignment->item_count)
        assignment->items[assignment->item_count++] = (struct item){.name = g_intern_string(name)};
    assignment->criteria[assignment->criterion_count++] = (struct criterion){
        g_intern_string(id), item, 1, .property = PROPERTY_COUNT, .mistake = "differs"};
    return true;
}

static bool set(struct assignment *assignment, const struct setting *setting, GError **err)
{
    struct criterion *criterion = &assignment->criteria[assignment->criterion_count - 1];
    const char *value = g_intern_string(setting->value);
    gint64 weight;
    if (g_str_equal(setting->name, "demand")) {
        criterion->demand = value;
    } else if (g_str_equal(setting->name, "tests")) {
        criterion->tests = value;
    } else if (g_str_equal(setting->name, "mistake")) {
        criterion->mistake = value;
    } else if (g_str_equal(setting->name, "weight")) {
        if (!g_ascii_string_to_signed(value, 10, 1, MAX_WEIGHT, &weight, err))
            return false;
        criterion->weight = (int)weight;
    } else if (g_str_equal(setting->name, "property")) {
        int found = text_index(property_names, PROPERTY_COUNT, value);
        if (found < 0)
            return FAIL(err, "no test shows a property '%.40s'", value);
        criterion->property = (enum property)found;
        assignment->items[criterion->item].in_both_parts |= criterion->property >= PROPERTY_ONCE;
        assignment->items[criterion->item].in_logs |= criterion->property != PROPERTY_ADDRESS;
    } else {
        return FAIL(err, "a criterion has no '%.40s'", setting->name);
    }
    return true;
}

static bool read_setting(struct assignment *assignment, const struct setting *setting, GError **err)
{
    int count = assignment->criterion_count;
    bool started = count && g_str_equal(assignment->criteria[count - 1].id, setting->section);
    if (!started && !start_criterion(assignment, setting->section, err))
        return false;
    return set(assignment, setting, err);
}

bool criteria_load(struct assignment *assignment, GError **err)
{
    g_autofree char *path = NULL;
    g_autoptr(GArray) settings = assignment_read_sections(assignment, "criteria.ini", &path, err);
    if (!settings)
        return false;
    for (guint i = 0; i < settings->len; i++) {
        const struct setting *setting = &g_array_index(settings, struct setting, i);
        if (!read_setting(assignment, setting, err)) {
            g_prefix_error(err, "%s:%ld: ", path, setting->line);
            return false;
        }
    }
    if (!assignment->criterion_count)
        return FAIL(err, "%s has no criterion", path);
    for (int c = 0; c < assignment->criterion_count; c++) {
        const struct criterion *criterion = &assignment->criteria[c];
        if (!criterion->demand || !criterion->tests || criterion->property == PROPERTY_COUNT)
            return FAIL(err, "%s: [%s] needs a demand, a property and tests", path, criterion->id);
    }
    for (enum property property = 0; property < PROPERTY_COUNT; property++)
        assignment->matched[property] = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return true;
}

uint64_t criteria_about(const struct assignment *assignment, enum property first,
                        enum property last)
{
    uint64_t set = 0;
    for (int c = 0; c < assignment->criterion_count; c++) {
        enum property property = assignment->criteria[c].property;
        if (property >= first && property <= last)
            set |= criterion_bit(c);
    }
    return set;
}

uint64_t criteria_of_test(const struct assignment *assignment, const char *test,
                          enum property property)
{
    const uint64_t *found = g_hash_table_lookup(assignment->matched[property], test);
    if (found)
        return *found;
    uint64_t set = 0;
    for (int c = 0; c < assignment->criterion_count; c++) {
        const struct criterion *criterion = &assignment->criteria[c];
        if (criterion->property == property && globs_match(criterion->tests, test))
            set |= criterion_bit(c);
    }
    g_hash_table_insert(assignment->matched[property], (void *)test, g_memdup2(&set, sizeof set));
    return set;
}

bool globs_match(const char *globs, const char *test)
{
    const char *rest = strchr(test, '/');
    for (const char *at = globs; *at; at += strspn(at, " ")) {
        g_autofree char *glob = g_strndup(at, strcspn(at, " "));
        if (!fnmatch(glob, test, 0) || (rest && !fnmatch(glob, rest + 1, 0)))
            return true;
        at += strlen(glob);
    }
    return false;
}
