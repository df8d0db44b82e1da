#include "grade/criteria.h"

#include "assignment/assignment.h"
#include "base/text.h"

#include <fnmatch.h>

#define MAX_WEIGHT 1000

struct criterion criteria[MAX_CRITERIA];
int criterion_count;
struct item items[MAX_ITEMS];
int item_count;

/* A class has the same few hundred tests for every student, so the globs are matched once. */
static GHashTable *matched[PROPERTY_COUNT];

static const char *const property_names[PROPERTY_COUNT] = {
    "address", "wording", "place",  "shares", "core-lines", "no-core-lines", "total-line",
    "once",    "unit",    "choice", "exact",  "cycles",     "stall-total"};

GArray *criteria_read_file(const char *name, char **path, GError **err)
{
    g_autofree char *text = assignment_read(name, path, err);
    g_autofree char *filled = text ? assignment_fill(assignment, text) : NULL;
    return filled ? settings_parse(*path, filled, ASSIGNMENT_VERSION, err) : NULL;
}

static bool start_criterion(const char *id, GError **err)
{
    g_autofree char *name = text_capture("^([a-z_]{1,20})\\.[-\\w]+$", id);
    if (!name)
        return FAIL(err, "expected a heading of an item's name, a dot and a criterion's");
    int item = 0;
    while (item < item_count && !g_str_equal(items[item].name, name))
        item++;
    if (item == MAX_ITEMS || criterion_count == MAX_CRITERIA)
        return FAIL(err, "more than %d items or %d criteria", MAX_ITEMS, MAX_CRITERIA);
    if (item == item_count)
        items[item_count++] = (struct item){.name = g_intern_string(name)};
    criteria[criterion_count++] = (struct criterion){
        g_intern_string(id), item, 1, .property = PROPERTY_COUNT, .mistake = "differs"};
    return true;
}

static bool set(struct criterion *criterion, const struct setting *setting, GError **err)
{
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
        items[criterion->item].in_both_parts |= criterion->property >= PROPERTY_ONCE;
        items[criterion->item].in_logs |= criterion->property != PROPERTY_ADDRESS;
    } else {
        return FAIL(err, "a criterion has no '%.40s'", setting->name);
    }
    return true;
}

bool criteria_load(GError **err)
{
    g_autofree char *path = NULL;
    g_autoptr(GArray) settings = criteria_read_file("criteria.ini", &path, err);
    criterion_count = item_count = 0;
    for (enum property property = 0; property < PROPERTY_COUNT; property++)
        g_clear_pointer(&matched[property], g_hash_table_unref);
    for (guint i = 0; settings && i < settings->len; i++) {
        const struct setting *setting = &g_array_index(settings, struct setting, i);
        bool started = i && g_str_equal(criteria[criterion_count - 1].id, setting->section);
        if (!(started || start_criterion(setting->section, err)) ||
            !set(&criteria[criterion_count - 1], setting, err)) {
            g_prefix_error(err, "%s:%ld: ", path, setting->line);
            return false;
        }
    }
    for (int c = 0; c < criterion_count; c++)
        if (!criteria[c].demand || !criteria[c].tests || criteria[c].property == PROPERTY_COUNT)
            return FAIL(err, "%s: [%s] needs a demand, a property and tests", path, criteria[c].id);
    return settings && (criterion_count || FAIL(err, "%s has no criterion", path));
}

uint64_t criteria_about(enum property first, enum property last)
{
    uint64_t set = 0;
    for (int c = 0; c < criterion_count; c++)
        set |= criteria[c].property >= first && criteria[c].property <= last ? criterion_bit(c) : 0;
    return set;
}

uint64_t criteria_of_test(const char *test, enum property property)
{
    if (!matched[property])
        matched[property] = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    const uint64_t *found = g_hash_table_lookup(matched[property], test);
    if (found)
        return *found;
    uint64_t set = 0;
    for (int c = 0; c < criterion_count; c++)
        if (criteria[c].property == property && globs_match(criteria[c].tests, test))
            set |= criterion_bit(c);
    g_hash_table_insert(matched[property], (void *)test, g_memdup2(&set, sizeof set));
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
