#include "grade/course/roster.h"

#include "base/input.h"
#include "base/text.h"
#include "grade/roster/systems.h"

struct roster *roster_read(const char *path, const char *title, GError **err)
{
    static roster_reader *const readers[] = {canvas_read_roster, brightspace_read_roster,
                                             blackboard_read_roster, moodle_read_roster,
                                             plain_read_roster};
    g_autofree char *text = input_read_all(path, err);
    for (size_t i = 0; i < G_N_ELEMENTS(readers) && !*err; i++) {
        g_autoptr(roster_t) roster = roster_new(g_strdup(text));
        if (readers[i](roster, path, title, err))
            return g_steal_pointer(&roster);
    }
    return NULL;
}

GHashTable *roster_logins(const struct roster *roster)
{
    GHashTable *logins = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (guint i = 0; roster && i < roster->members->len; i++) {
        const GPtrArray *tokens = ((struct member_row *)roster->members->pdata[i])->tokens;
        const char *first = NULL;
        for (guint t = 0; t < tokens->len; t++) {
            const char *login = tokens->pdata[t];
            if (!text_skip(&login, TOKEN_LOGIN ":"))
                continue;
            first = first ? first : login;
            g_hash_table_insert(logins, tokens->pdata[t], g_uri_unescape_string(first, NULL));
        }
    }
    return logins;
}

static GPtrArray *tokens_of(const struct identity *identity)
{
    g_autofree char *moodle = identity_value(identity, "moodle");
    g_autofree char *brightspace = identity_value(identity, "brightspace");
    g_autofree char *repository = identity_value(identity, "classroom");
    g_autofree char *file = identity_value(identity, "file");
    GPtrArray *tokens = g_ptr_array_new_with_free_func(g_free);
    roster_add_token(tokens, "canvas", identity->canvas_id);
    roster_add_token(tokens, "moodle", moodle);
    roster_add_token(tokens, "brightspace", brightspace);
    roster_add_token(tokens, TOKEN_NAME, moodle || brightspace ? identity->name : NULL);
    const char *const logins[] = {identity->sis_id, identity->email, repository,
                                  file ? identity->label : NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(logins) && !identity->canvas_id; i++)
        roster_add_token(tokens, TOKEN_LOGIN, logins[i]);
    return tokens;
}

/* A token -> all that have it. */
static GHashTable *index_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                 (GDestroyNotify)g_ptr_array_unref);
}

static void index_add(GHashTable *index, const GPtrArray *tokens, void *owner)
{
    for (guint t = 0; t < tokens->len; t++) {
        if (!g_hash_table_contains(index, tokens->pdata[t]))
            g_hash_table_insert(index, g_strdup(tokens->pdata[t]), g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(index, tokens->pdata[t]), owner);
    }
}

static GHashTable *index_students(const struct course *course)
{
    GHashTable *index = index_new();
    for (guint i = 0; i < course->students->len; i++) {
        struct student *student = course->students->pdata[i];
        g_autoptr(GPtrArray) tokens = tokens_of(student->identity);
        index_add(index, tokens, student);
    }
    return index;
}

static GPtrArray *owners_of(const GPtrArray *tokens, GHashTable *index)
{
    GPtrArray *owners = g_ptr_array_new();
    for (guint t = 0; t < tokens->len; t++) {
        const GPtrArray *students = g_hash_table_lookup(index, tokens->pdata[t]);
        for (guint i = 0; students && i < students->len; i++)
            if (!g_ptr_array_find(owners, students->pdata[i], NULL))
                g_ptr_array_add(owners, students->pdata[i]);
    }
    return owners;
}

GHashTable *roster_index(struct roster *roster, const struct course *course)
{
    g_autoptr(GHashTable) students = index_students(course);
    GHashTable *index = index_new();
    for (guint m = 0; roster && m < roster->members->len; m++) {
        struct member_row *member = roster->members->pdata[m];
        g_autoptr(GPtrArray) owners = owners_of(member->tokens, students);
        bool waits = owners->len == 1 && !((struct student *)owners->pdata[0])->assessment;
        member->student = waits ? owners->pdata[0] : NULL;
        index_add(index, member->tokens, member);
    }
    return index;
}

struct student *roster_claim(GHashTable *index, const struct identity *identity)
{
    g_autoptr(GPtrArray) tokens = tokens_of(identity);
    g_autoptr(GPtrArray) members = owners_of(tokens, index);
    return members->len == 1 ? g_steal_pointer(&((struct member_row *)members->pdata[0])->student)
                             : NULL;
}

/* A marker's name stands where a team's may, so a name that is a person's on the roster is no team.
 */
static bool is_by_teams(const struct roster *roster, GHashTable *index)
{
    g_autoptr(GHashTable) people = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < roster->members->len; i++) {
        char *token = roster_token(
            TOKEN_NAME, ((struct member_row *)roster->members->pdata[i])->identity->name);
        if (token)
            g_hash_table_add(people, token);
    }
    for (guint i = 0; i < roster->members->len; i++) {
        const GPtrArray *teams = ((struct member_row *)roster->members->pdata[i])->teams;
        for (guint t = 0; t < teams->len; t++)
            if (g_hash_table_contains(index, teams->pdata[t]) &&
                !g_hash_table_contains(people, teams->pdata[t]))
                return true;
    }
    return false;
}

static struct student *add_missing(const struct member_row *member, bool keyed,
                                   struct course *course)
{
    struct identity *identity = identity_new(member->identity->label);
    identity_update(identity, member->identity);
    if (!keyed)
        g_ptr_array_set_size(identity->keys, 0);
    return course_add(course, student_new(identity));
}

void roster_match(struct roster *roster, struct course *course)
{
    g_autoptr(GHashTable) index = index_students(course);
    bool by_teams = roster->by_teams = is_by_teams(roster, index);
    for (guint m = 0; m < roster->members->len; m++) {
        struct member_row *member = roster->members->pdata[m];
        g_autoptr(GPtrArray) owners = owners_of(by_teams ? member->teams : member->tokens, index);
        struct student *marked =
            by_teams ? course_find(course, "id", member->identity->label) : NULL;
        if (!owners->len)
            g_ptr_array_add(owners, marked ? marked : add_missing(member, !by_teams, course));
        member->student = owners->pdata[0];
        /* Two submissions for one row are the instructor's to settle, so neither gets it. */
        for (guint i = 0; i < owners->len; i++) {
            bool twice = owners->len > 1 ||
                         (!by_teams && g_hash_table_contains(roster->places, owners->pdata[i]));
            struct roster_place place = {twice             ? LISTING_AMBIGUOUS
                                         : member->excused ? LISTING_EXCUSED
                                                           : LISTING_LISTED,
                                         member};
            g_hash_table_insert(roster->places, owners->pdata[i], g_memdup2(&place, sizeof place));
        }
    }
}

/* A worksheet that still has the time of the work before is older than this one. */
void roster_date(const struct roster *roster)
{
    for (guint i = 0; i < roster->members->len; i++) {
        const struct member_row *member = roster->members->pdata[i];
        struct receipt *receipt = &((struct student *)member->student)->receipt;
        if (member->time && receipt->digest && !receipt->time &&
            g_strcmp0(receipt->earlier_time, member->time) < 0)
            receipt->time = g_strdup(member->time);
    }
}

struct roster_place roster_place(const struct roster *roster, const struct student *student)
{
    const struct roster_place *place = roster ? g_hash_table_lookup(roster->places, student) : NULL;
    return place ? *place : (struct roster_place){LISTING_ABSENT, NULL};
}
