#include "grade/course/roster.h"

#include "base/text.h"
#include "grade/roster/names.h"

#define KEY_ROW "row" /* a student who was first known from the roster has a token of their row */

/* The rows that may be a student's. */
typedef struct matches {
    GPtrArray *rows;
    const struct member_row *other_name; /* one that has only their number */
    bool team;
} matches_t;

static void matches_clear(struct matches *matches)
{
    g_ptr_array_unref(matches->rows);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(matches_t, matches_clear)

static GPtrArray *tokens_of(const struct identity *identity)
{
    g_autofree char *moodle = identity_value(identity, "moodle");
    g_autofree char *brightspace = identity_value(identity, "brightspace");
    g_autofree char *repository = identity_value(identity, "classroom");
    g_autofree char *file = identity_value(identity, "file");
    char *row = identity_value(identity, KEY_ROW);
    GPtrArray *tokens = g_ptr_array_new_with_free_func(g_free);
    if (row)
        g_ptr_array_add(tokens, row);
    roster_add_token(tokens, "canvas", identity->canvas_id);
    roster_add_token(tokens, "moodle", moodle);
    roster_add_token(tokens, "brightspace", brightspace);
    if (moodle || brightspace)
        roster_add_token(tokens, TOKEN_NAME, identity->name);
    if (identity->canvas_id)
        return tokens;
    roster_add_token(tokens, TOKEN_LOGIN, identity->sis_id);
    roster_add_token(tokens, TOKEN_LOGIN, identity->email);
    roster_add_token(tokens, TOKEN_LOGIN, repository);
    if (file)
        roster_add_token(tokens, TOKEN_LOGIN, identity->label);
    return tokens;
}

/* Where a download or a table has no name, the id stands in its place. */
static bool has_name(const struct identity *identity)
{
    g_autofree char *repository = identity_value(identity, "classroom");
    const char *name = identity->name;
    return name && g_strcmp0(name, identity->email) != 0 &&
           g_strcmp0(name, identity->sis_id) != 0 && g_strcmp0(name, repository) != 0;
}

static bool is_a_person(const struct roster *roster, const char *name)
{
    return roster_rows_with(roster->by_person, TOKEN_NAME, name) != NULL;
}

/* names are all that the student has had. */
static bool has_name_of(const struct roster *roster, const struct member_row *member,
                        const struct identity *identity, const GPtrArray *names)
{
    if (!has_name(identity) || !has_name(member->identity))
        return true;
    /* A worksheet without names and without teams has only participants' numbers. */
    if (roster->blind && !member->teams->len)
        return true;
    for (guint i = 0; i < names->len; i++) {
        if (names_agree(names->pdata[i], member->identity->name))
            return true;
        if (roster->blind && names_begin_alike(names->pdata[i], member->identity->name))
            return true;
    }
    /* Canvas puts a group's name beside a member's number, which is that member's in any course. */
    return identity->canvas_id && !is_a_person(roster, identity->name);
}

static struct matches matches_of(const struct roster *roster, const struct identity *identity,
                                 const GPtrArray *names)
{
    struct matches matches = {.rows = g_ptr_array_new()};
    /* A team's folder has the team's own number, which may be a participant's too. */
    g_autofree char *moodle = identity_value(identity, "moodle");
    const GPtrArray *team = roster_rows_with(roster->by_team, TOKEN_NAME, identity->name);
    if (moodle && team && !is_a_person(roster, identity->name)) {
        g_ptr_array_extend(matches.rows, (GPtrArray *)team, NULL, NULL);
        matches.team = true;
        return matches;
    }
    g_autoptr(GPtrArray) tokens = tokens_of(identity);
    for (guint t = 0; t < tokens->len; t++) {
        const GPtrArray *rows = g_hash_table_lookup(roster->by_token, tokens->pdata[t]);
        bool by_address = strchr(tokens->pdata[t], '@');
        for (guint i = 0; rows && i < rows->len; i++) {
            if (!by_address && !has_name_of(roster, rows->pdata[i], identity, names))
                matches.other_name = rows->pdata[i];
            else if (!g_ptr_array_find(matches.rows, rows->pdata[i], NULL))
                g_ptr_array_add(matches.rows, rows->pdata[i]);
        }
    }
    return matches;
}

struct student *roster_claim(const struct roster *roster, const struct identity *identity)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    if (identity->name)
        g_ptr_array_add(names, identity->name);
    g_auto(matches_t) matches = matches_of(roster, identity, names);
    if (!matches.team && matches.rows->len != 1)
        return NULL;
    /* Of a team's members, any one may have been given an extension. */
    for (guint i = 0; i < matches.rows->len; i++) {
        struct student *student = ((struct member_row *)matches.rows->pdata[i])->student;
        if (student && !student->uploads->len)
            return student;
    }
    return NULL;
}

static struct roster_place *place_of_student(const struct roster *roster,
                                             const struct student *student)
{
    return g_hash_table_lookup(roster->places, student);
}

static void place_student(struct roster *roster, struct student *student)
{
    g_auto(matches_t) matches = matches_of(roster, student->identity, student->names);
    struct roster_place *place = g_new(struct roster_place, 1);
    *place =
        (struct roster_place){.listing = matches.other_name ? LISTING_OTHER_NAME : LISTING_ABSENT,
                              .member = matches.other_name,
                              .team = matches.team};
    g_hash_table_insert(roster->places, student, place);
    bool ambiguous = matches.rows->len > 1 && !matches.team;
    for (guint i = 0; i < matches.rows->len; i++) {
        struct member_row *member = matches.rows->pdata[i];
        /* Two submissions for one row are the instructor's to settle, so neither gets it. */
        if (member->student) {
            place_of_student(roster, member->student)->listing = LISTING_AMBIGUOUS;
            ambiguous = true;
        }
        member->student = student;
        if (i == 0 || g_strcmp0(member->due, place->member->due) > 0)
            place->member = member;
        place->listing = member->excused ? LISTING_EXCUSED : LISTING_LISTED;
    }
    if (ambiguous)
        place->listing = LISTING_AMBIGUOUS;
}

static void add_missing_student(struct roster *roster, struct course *course,
                                struct member_row *member)
{
    g_autoptr(identity_t) identity = identity_new(member->identity->label);
    identity_update(identity, member->identity);
    identity_add_key(identity, KEY_ROW, member->tokens->len ? member->tokens->pdata[0] : NULL);
    member->student = course_add(course, identity->label, NULL);
    course_identify(course, member->student, identity);
    struct roster_place place = {.listing = member->excused ? LISTING_EXCUSED : LISTING_LISTED,
                                 .member = member};
    g_hash_table_insert(roster->places, member->student, g_memdup2(&place, sizeof place));
}

void roster_match(struct roster *roster, struct course *course, bool add_missing)
{
    g_hash_table_remove_all(roster->places);
    for (guint i = 0; i < roster->members->len; i++)
        ((struct member_row *)roster->members->pdata[i])->student = NULL;
    for (guint i = 0; i < course->students->len; i++)
        place_student(roster, course->students->pdata[i]);
    if (!add_missing)
        return;
    for (guint i = 0; i < roster->members->len; i++) {
        struct member_row *member = roster->members->pdata[i];
        if (!member->student)
            add_missing_student(roster, course, member);
    }
}

struct roster_place roster_place(const struct roster *roster, const struct student *student)
{
    const struct roster_place *place = roster ? place_of_student(roster, student) : NULL;
    return place ? *place : (struct roster_place){.listing = LISTING_ABSENT};
}

struct student *roster_find_named(const struct roster *roster, const struct course *course,
                                  const char *name)
{
    struct student *student = course_find_named(course, name);
    if (student || !roster)
        return student;
    const GPtrArray *rows = roster_rows_with(roster->by_person, TOKEN_NAME, name);
    if (!rows)
        rows = roster_rows_with(roster->by_token, "canvas", name);
    if (!rows)
        rows = roster_rows_with(roster->by_token, TOKEN_LOGIN, name);
    if (!rows)
        rows = roster_rows_with(roster->by_token, "moodle", name);
    if (!rows || rows->len != 1)
        return NULL;
    return ((struct member_row *)rows->pdata[0])->student;
}
