/* A course system's list of students, and the part of it that goes back with the scores. */
#ifndef VXSTALL_GRADE_ROSTER_TABLE_H
#define VXSTALL_GRADE_ROSTER_TABLE_H

#include "base/csv.h"
#include "grade/download/identity.h"

/* A row that is a student's. */
struct member_row {
    guint row;
    struct identity *identity; /* for one who has handed in nothing */
    GPtrArray *tokens;         /* a student who has one of these is this one */
    GPtrArray *teams;          /* the same, for the cells that may name their team */
    char *login;               /* the first of the row's, or NULL */
    char *time;                /* of their hand-in; NULL where the table has none */
    char *due;                 /* their own due date; the same */
    bool excused;
    void *student; /* whose score it gets, or NULL */
};

typedef struct roster {
    const char *system; /* its import is this and ".csv" */
    char *text;
    struct csv *csv;
    GPtrArray *members;
    GArray *columns; /* those of the import, as guint */
    guint column;    /* of the score; it may be a new one, after the last */
    char separator;
    double possible; /* 0 if the table does not say */
    bool capped;     /* the system drops a score above that */
    bool decimal_comma;
    int date_column; /* of the grade's last change, which the system reads back; or -1 */
    bool blind;      /* its rows have an identifier in the place of a name */
    /* Each gives the rows that have a token: as one of their own, as their name, or as a team. */
    GHashTable *by_token;
    GHashTable *by_person;
    GHashTable *by_team;
    GHashTable *places; /* a student -> their struct roster_place */
} roster_t;

/* Takes over text. */
struct roster *roster_new(char *text);
void roster_free(struct roster *roster);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(roster_t, roster_free)

const char *roster_cell(const struct roster *roster, guint row, guint column);

/* A number of points, which may have thousands separators. */
bool roster_number(const char *text, double *value);

/* Adds a column to the import, unless it is -1. */
void roster_keep(struct roster *roster, int column);

/* Finds the one column whose heading is title and then what suffix matches. */
bool roster_find_score(struct roster *roster, const char *title, const char *suffix, GError **err);

struct member_row *roster_add(struct roster *roster, guint row, const char *name);

/* The SIS id, the login and the address are one kind of token, since systems mix them up. */
#define TOKEN_LOGIN "login"
#define TOKEN_NAME "name"

/* NULL for an empty value. Case does not count, and in a name only letters and digits do. */
char *roster_token(const char *kind, const char *value);
void roster_add_token(GPtrArray *tokens, const char *kind, const char *value);

/* Adds a token that is an id, a login or an address of the row's. */
void roster_add_login(struct member_row *member, const char *login);

/* Fills the roster's indices, once it has all its rows. */
void roster_index(struct roster *roster);

/* NULL if the index has no row with that token. */
const GPtrArray *roster_rows_with(GHashTable *index, const char *kind, const char *value);

#endif
