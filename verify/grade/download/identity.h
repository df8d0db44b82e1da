/* Who a student is, as far as a download or the roster says. */
#ifndef VXSTALL_GRADE_DOWNLOAD_IDENTITY_H
#define VXSTALL_GRADE_DOWNLOAD_IDENTITY_H

#include "base/json.h"

/* Each text is NULL where nothing says it. */
typedef struct identity {
    GPtrArray *keys; /* such as "canvas:101". Identities that share one are the same student's */
    char *label;     /* for the "submission" column */
    char *name;
    char *canvas_id;
    char *sis_id;
    char *email; /* or the name that they log in with */
    char *group; /* students who handed in together have the same */
    bool anonymous;
    bool shares_number; /* with another in its download, so that only its first key is its own */
} identity_t;

/* label is made printable, and one line. */
struct identity *identity_new(const char *label);
void identity_free(struct identity *identity);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(identity_t, identity_free)

char *identity_key(const char *kind, const char *value);

/* Adds that key, unless value is NULL or empty. */
void identity_add_key(struct identity *identity, const char *kind, const char *value);

/* The value of its first key of that kind, or NULL. */
char *identity_value(const struct identity *identity, const char *kind);

/* Takes on the keys of newer, and all else that it says but the label. */
void identity_update(struct identity *identity, const struct identity *newer);

/* As the course stores it. */
char *identity_to_text(const struct identity *identity);
struct identity *identity_from_text(const char *text);

/* For one that is part of a larger record. */
struct identity *identity_from_json(const json_t *object);

#endif
