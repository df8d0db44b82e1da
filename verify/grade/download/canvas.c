#include "grade/download/canvas.h"

/* The uploads for one assignment have numbers within this factor of each other. */
#define SPREAD 4

/* Each pass may settle the other files of a user whom the one before has found. */
#define PASSES 2

/* What the course and the names of a download show about its numbers. */
struct numbers {
    GHashTable *known_users;
    GHashTable *settled_users; /* of the names that have been settled */
    GHashTable *uses;          /* an attachment -> how many names can be read as it */
    uint64_t least;            /* of the attachments in names that have one reading; so is most */
    uint64_t most;
};

/* What may speak for one reading of a name, strongest first. */
enum tie_break { BY_KNOWN_USER, BY_SETTLED_USER, BY_PLAUSIBLE_NUMBER, TIE_BREAK_COUNT };

static guint uses_of(const struct numbers *numbers, const char *attachment)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(numbers->uses, attachment));
}

static bool is_plausible(const struct numbers *numbers, uint64_t attachment)
{
    if (!numbers->most || !attachment)
        return true;
    return attachment >= numbers->least / SPREAD && attachment / SPREAD <= numbers->most;
}

static bool supports(const struct numbers *numbers, enum tie_break tie_break,
                     const struct parsed_name *reading)
{
    /* Each upload has a number of its own. */
    if (*reading->attachment && uses_of(numbers, reading->attachment) > 1)
        return false;
    if (tie_break == BY_KNOWN_USER)
        return g_hash_table_contains(numbers->known_users, reading->user);
    if (tie_break == BY_SETTLED_USER)
        return g_hash_table_contains(numbers->settled_users, reading->user);
    return is_plausible(numbers, reading->order);
}

/* The reading that a tie-break supports alone, or -1 if none does. */
static int choose(const struct numbers *numbers, const GPtrArray *readings)
{
    for (enum tie_break tie_break = 0; tie_break < TIE_BREAK_COUNT; tie_break++) {
        int chosen = -1;
        guint supported = 0;
        for (guint i = 0; i < readings->len; i++) {
            if (supports(numbers, tie_break, readings->pdata[i])) {
                chosen = (int)i;
                supported++;
            }
        }
        if (supported == 1)
            return chosen;
    }
    return -1;
}

/* Takes over first, which may be NULL. */
static GPtrArray *readings_of(struct parsed_name *first, struct numbers *numbers)
{
    GPtrArray *readings = g_ptr_array_new_with_free_func((GDestroyNotify)parsed_name_free);
    for (struct parsed_name *reading = first; reading; reading = layout_read_next(reading)) {
        guint uses = uses_of(numbers, reading->attachment) + 1;
        g_hash_table_insert(numbers->uses, g_strdup(reading->attachment), GUINT_TO_POINTER(uses));
        g_ptr_array_add(readings, reading);
    }
    if (first && readings->len == 1 && first->order) {
        numbers->least = MIN(numbers->least, first->order);
        numbers->most = MAX(numbers->most, first->order);
    }
    return readings;
}

/* Takes a reading out of readings, and notes its user. */
static struct parsed_name *settle(struct numbers *numbers, GPtrArray *readings, guint index)
{
    struct parsed_name *reading = g_ptr_array_steal_index(readings, index);
    g_hash_table_add(numbers->settled_users, reading->user);
    return reading;
}

void canvas_disambiguate(GPtrArray *names, GHashTable *users)
{
    g_autoptr(GHashTable) settled = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) uses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct numbers numbers = {
        .known_users = users, .settled_users = settled, .uses = uses, .least = UINT64_MAX};
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < names->len; i++) {
        GPtrArray *readings = readings_of(g_steal_pointer(&names->pdata[i]), &numbers);
        if (readings->len == 1)
            names->pdata[i] = settle(&numbers, readings, 0);
        g_ptr_array_add(all, readings);
    }
    for (int pass = 0; pass < PASSES; pass++) {
        for (guint i = 0; i < names->len; i++) {
            if (names->pdata[i])
                continue;
            int chosen = choose(&numbers, all->pdata[i]);
            if (chosen >= 0)
                names->pdata[i] = settle(&numbers, all->pdata[i], (guint)chosen);
        }
    }
}
