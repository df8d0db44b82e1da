#include "assignment/assignment.h"
#include "base/text.h"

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
        if (bit < 0 && !g_str_equal(*word, "or"))
            return FAIL(err, "the grader cannot see '%.40s'", *word);
        *set |= bit < 0 ? 0 : 1U << bit;
    }
    return *set || FAIL(err, "a list is empty");
}

static bool read_explains(const struct assignment *assignment, struct mistake *mistake,
                          const char *text, GError **err)
{
    g_auto(GStrv) globs = text_words(text);
    for (char **glob = globs; *glob; glob++) {
        uint64_t set = 0;
        for (int c = 0; c < assignment->criterion_count; c++)
            set |= globs_match(*glob, assignment->criteria[c].id) ? criterion_bit(c) : 0;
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

static bool set(const struct assignment *assignment, struct mistake *mistake,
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
    return g_str_equal(setting->name, "signature")
               ? read_signature(mistake, setting->value, err)
               : FAIL(err, "a mistake has no '%.40s'", setting->name);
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
    return find_sentence(assignment, id) ? find_sentence(assignment, id) : id;
}

/* A mistake without a signature would be named on a guess. */
static bool check_whole(const struct assignment *assignment, const char *path, GError **err)
{
    for (guint i = 0; i < assignment->mistakes->len; i++) {
        const struct mistake *mistake = &g_array_index(assignment->mistakes, struct mistake, i);
        if (!find_sentence(assignment, mistake->id) ||
            !mistake->explains != !(mistake->symptoms || mistake->clauses[0].tests))
            return FAIL(err, "%s: [%s] needs 'says', and with 'explains', a signature or symptoms",
                        path, mistake->id);
    }
    for (int c = 0; c < assignment->criterion_count; c++)
        if (!find_sentence(assignment, assignment->criteria[c].mistake))
            return FAIL(err, "%s lacks [%s], which %s names", path, assignment->criteria[c].mistake,
                        assignment->criteria[c].id);
    return true;
}

bool mistakes_load(struct assignment *assignment, GError **err)
{
    g_autofree char *path = NULL;
    g_autoptr(GArray) settings = assignment_read_sections(assignment, "mistakes.ini", &path, err);
    if (!settings)
        return false;
    GArray *mistakes = assignment->mistakes = g_array_new(false, false, sizeof(struct mistake));
    for (guint i = 0; i < settings->len; i++) {
        const struct setting *setting = &g_array_index(settings, struct setting, i);
        g_autofree char *id = g_strndup(setting->section, strcspn(setting->section, " "));
        if (!i || !g_str_equal(setting[-1].section, setting->section))
            g_array_append_vals(mistakes, &(struct mistake){.id = g_intern_string(id)}, 1);
        if (!set(assignment, &g_array_index(mistakes, struct mistake, mistakes->len - 1), setting,
                 err)) {
            g_prefix_error(err, "%s:%ld: ", path, setting->line);
            return false;
        }
    }
    return check_whole(assignment, path, err);
}
