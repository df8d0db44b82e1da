#include "assignment/marking.h"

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
    assignment->criteria[assignment->criterion_count++] =
        (struct criterion){.id = g_intern_string(id),
                           .item = item,
                           .weight = 1,
                           .property = PROPERTY_COUNT,
                           .mistake = "differs"};
    return true;
}

static bool set_criterion(struct assignment *assignment, const struct setting *setting,
                          GError **err)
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
        struct item *item = &assignment->items[criterion->item];
        if (criterion->property >= PROPERTY_ONCE)
            item->in_both_parts = true;
        if (criterion->property != PROPERTY_ADDRESS)
            item->in_logs = true;
    } else {
        return FAIL(err, "a criterion has no '%.40s'", setting->name);
    }
    return true;
}

static bool read_setting(struct assignment *assignment, const struct setting *setting, GError **err)
{
    int count = assignment->criterion_count;
    bool started = count && g_str_equal(assignment->criteria[count - 1].id, setting->section);
    if (!started) {
        if (!start_criterion(assignment, setting->section, err))
            return false;
    }
    return set_criterion(assignment, setting, err);
}

static bool criteria_load(struct assignment *assignment, GError **err)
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
    const char *slash = strchr(test, '/');
    const char *without_family = slash ? slash + 1 : test;
    for (const char *at = globs; *at; at += strspn(at, " ")) {
        g_autofree char *glob = g_strndup(at, strcspn(at, " "));
        if (fnmatch(glob, test, 0) == 0 || fnmatch(glob, without_family, 0) == 0)
            return true;
        at += strlen(glob);
    }
    return false;
}

/* In the order of their bits. */
static const char *const behaviour_names[] = {"right",       "nothing", "first-only",
                                              "second-wins", "both",    "misled",
                                              "consumer",    "wrong",   "crashed"};
static const char *const symptom_names[] = {
    "never-counted",    "uninitialised",      "one-unit",      "units-swapped",   "unit-dropped",
    "unit-misdirected", "late-cycle",         "counted-twice", "no-address",      "no-line",
    "shares-of-cycles", "truncated",          "simx",          "unreadable-line", "no-total-line",
    "other-figures",    "other-figures-later"};

static bool read_set(const char *text, const char *const *names, int count, unsigned *set,
                     GError **err)
{
    g_auto(GStrv) words = text_words(text);
    for (char **word = words; *word; word++) {
        int bit = text_index(names, count, *word);
        if (bit >= 0)
            *set |= 1U << bit;
        else if (!g_str_equal(*word, "or"))
            return FAIL(err, "the grader cannot see '%.40s'", *word);
    }
    if (!*set)
        return FAIL(err, "a list is empty");
    return true;
}

static bool read_explains(const struct assignment *assignment, struct mistake *mistake,
                          const char *text, GError **err)
{
    g_auto(GStrv) globs = text_words(text);
    for (char **glob = globs; *glob; glob++) {
        uint64_t set = 0;
        for (int c = 0; c < assignment->criterion_count; c++)
            if (globs_match(*glob, assignment->criteria[c].id))
                set |= criterion_bit(c);
        if (!set)
            return FAIL(err, "no criterion is called '%.40s'", *glob);
        mistake->explains |= set;
    }
    return true;
}

static bool read_signature(struct mistake *mistake, const char *text, GError **err)
{
    g_auto(GStrv) clauses = g_strsplit(text, ";", -1);
    for (int c = 0; clauses[c]; c++) {
        g_auto(GStrv) sides = g_strsplit(clauses[c], " is ", 2);
        if (c == MAX_CLAUSES || g_strv_length(sides) != 2)
            return FAIL(err, "expected up to %d clauses of the form 'TESTS is BEHAVIOUR'",
                        MAX_CLAUSES);
        mistake->clauses[c].tests = g_intern_string(g_strstrip(sides[0]));
        if (!read_set(sides[1], behaviour_names, G_N_ELEMENTS(behaviour_names),
                      &mistake->clauses[c].behaviours, err))
            return false;
    }
    return true;
}

static bool set_mistake(const struct assignment *assignment, struct mistake *mistake,
                        const struct setting *setting, GError **err)
{
    if (g_str_equal(setting->name, "says")) {
        mistake->sentence = g_intern_string(setting->value);
        return true;
    }
    if (g_str_equal(setting->name, "explains"))
        return read_explains(assignment, mistake, setting->value, err);
    if (g_str_equal(setting->name, "symptoms"))
        return read_set(setting->value, symptom_names, G_N_ELEMENTS(symptom_names),
                        &mistake->symptoms, err);
    if (g_str_equal(setting->name, "signature"))
        return read_signature(mistake, setting->value, err);
    return FAIL(err, "a mistake has no '%.40s'", setting->name);
}

static const char *find_sentence(const struct assignment *assignment, const char *id)
{
    for (guint i = 0; i < assignment->mistakes->len; i++) {
        const struct mistake *mistake = &g_array_index(assignment->mistakes, struct mistake, i);
        if (mistake->sentence && g_str_equal(mistake->id, id))
            return mistake->sentence;
    }
    return NULL;
}

const char *mistake_sentence(const struct assignment *assignment, const char *id)
{
    const char *sentence = find_sentence(assignment, id);
    return sentence ? sentence : id;
}

/* A mistake without a signature would be named on a guess. */
static bool check_mistakes(const struct assignment *assignment, const char *path, GError **err)
{
    for (guint i = 0; i < assignment->mistakes->len; i++) {
        const struct mistake *mistake = &g_array_index(assignment->mistakes, struct mistake, i);
        bool explains = mistake->explains != 0;
        bool recognisable = mistake->symptoms || mistake->clauses[0].tests;
        if (!find_sentence(assignment, mistake->id) || explains != recognisable)
            return FAIL(err, "%s: [%s] needs 'says', and with 'explains', a signature or symptoms",
                        path, mistake->id);
    }
    for (int c = 0; c < assignment->criterion_count; c++)
        if (!find_sentence(assignment, assignment->criteria[c].mistake))
            return FAIL(err, "%s lacks [%s], which %s names", path, assignment->criteria[c].mistake,
                        assignment->criteria[c].id);
    return true;
}

static bool mistakes_load(struct assignment *assignment, GError **err)
{
    g_autofree char *path = NULL;
    g_autoptr(GArray) settings = assignment_read_sections(assignment, "mistakes.ini", &path, err);
    if (!settings)
        return false;
    GArray *mistakes = g_array_new(false, false, sizeof(struct mistake));
    assignment->mistakes = mistakes;
    const char *section = NULL;
    for (guint i = 0; i < settings->len; i++) {
        const struct setting *setting = &g_array_index(settings, struct setting, i);
        if (g_strcmp0(section, setting->section) != 0) {
            section = setting->section;
            g_autofree char *id = g_strndup(section, strcspn(section, " "));
            struct mistake started = {.id = g_intern_string(id)};
            g_array_append_val(mistakes, started);
        }
        struct mistake *mistake = &g_array_index(mistakes, struct mistake, mistakes->len - 1);
        if (!set_mistake(assignment, mistake, setting, err)) {
            g_prefix_error(err, "%s:%ld: ", path, setting->line);
            return false;
        }
    }
    return check_mistakes(assignment, path, err);
}

struct assignment *assignment_load_marking(const char *folder, GError **err)
{
    g_autoptr(assignment_t) assignment = assignment_load(folder, err);
    if (!assignment)
        return NULL;
    if (!criteria_load(assignment, err))
        return NULL;
    if (!mistakes_load(assignment, err))
        return NULL;
    return g_steal_pointer(&assignment);
}
