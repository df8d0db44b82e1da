/*
 * Turns stored JSON into structs and back, by a table of each struct's members. Whatever is absent
 * or of another type is read as zero, so any JSON is safe to pass.
 */
#ifndef VXSTALL_BASE_RECORD_H
#define VXSTALL_BASE_RECORD_H

#include "base/json.h"

#include <stddef.h>

enum field_type {
    FIELD_TEXT,    /* char *, which is NULL if the member is absent */
    FIELD_FLAG,    /* bool */
    FIELD_INTEGER, /* of 32 or 64 bits; an enum that is stored by number is one too */
    FIELD_NUMBER,  /* double */
    FIELD_NAME,    /* an enum that is stored as one of names */
    FIELD_TEXTS,   /* GPtrArray of strings */
    FIELD_TABLE,   /* GHashTable from strings to strings */
    FIELD_RECORD,  /* a struct of another schema */
    FIELD_INLINE,  /* the same, whose members are stored beside the others */
    FIELD_LIST,    /* GPtrArray of such structs */
    FIELD_MAP,     /* the same, stored as an object: the first field of each is its key */
    FIELD_CUSTOM   /* whatever its two functions make of it; the record's owner frees that */
};

struct field {
    const char *name;
    enum field_type type;
    bool optional;   /* it is left out when it is zero or empty; so is any NULL text */
    bool required;   /* a text is read as "" where it is absent, and so is never NULL */
    bool incidental; /* record_difference() does not look at it */
    size_t offset;
    size_t size;
    int64_t most;             /* if above 0, an integer is kept between 0 and this */
    const char *const *names; /* most + 1 of them; an unknown one is read as the first */
    const struct schema *schema;
    void (*read)(void *record, const json_t *object); /* NULL if a later field reads it */
    void (*write)(const void *record, json_t *object);
};

/* For a row of a table: the member of a struct that holds the field. */
#define MEMBER(type, member) \
    .offset = offsetof(type, member), .size = sizeof(__typeof__(((type *)0)->member))

/* The same for an array that has the name of each value of an enum. */
#define NAMES(table) .names = (table), .most = G_N_ELEMENTS(table) - 1

struct schema {
    size_t size;
    const struct field *fields;
    size_t count;
    bool as_array; /* the values are stored in the order of the fields, without their names */
    /* A whole file opens with these. An earlier version is read by the same fields. */
    const char *format;
    int version;
};

#define FIELDS(type, table) .size = sizeof(type), .fields = (table), .count = G_N_ELEMENTS(table)

/* Fills a struct that is still zero. Its arrays and tables are made even if json is NULL. */
void record_read(const struct schema *schema, void *record, const json_t *json);
json_t *record_write(const struct schema *schema, const void *record);

/* Frees what the fields hold, and sets them to NULL. The elements of lists are freed too. */
void record_clear(const struct schema *schema, void *record);

/* The same two for a struct on the heap. */
void *record_new(const struct schema *schema, const json_t *json);
void record_free(const struct schema *schema, void *record);

/* Fills a struct that is still zero with copies of another's fields. */
void record_copy(const struct schema *schema, void *to, const void *from);

/* Refuses a file of another format, or of a later version. The struct is filled in any case. */
bool record_load(const struct schema *schema, void *record, const char *path, GError **err);
bool record_save(const struct schema *schema, const void *record, const char *path, GError **err);

/* The element of a FIELD_MAP that has a key, or NULL. */
void *record_find(const GPtrArray *map, const char *key);

struct difference {
    const char *field; /* NULL if there is none */
    bool absent;       /* the stored record lacks it */
};

/* The first field that wanted has, and in which stored is another. An absent one comes first. */
struct difference record_difference(const struct schema *schema, const void *stored,
                                    const void *wanted);

#endif
