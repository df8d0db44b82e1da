/* An assignment, as its folder describes it. See docs/reference/assignment.md. */
#ifndef VXSTALL_ASSIGNMENT_ASSIGNMENT_H
#define VXSTALL_ASSIGNMENT_ASSIGNMENT_H

#include "assignment/criteria.h"
#include "assignment/line.h"
#include "base/settings.h"

#define ASSIGNMENT_FILE "assignment.ini"
#define ASSIGNMENT_VERSION 1

/*
 * A counter class has CSR_SLOTS addresses from CSR_FIRST on. A counter's high half is CSR_HIGH_HALF
 * above it, and its name ends in _H.
 */
#define CSR_FIRST 0xB00
#define CSR_SLOTS 32
#define CSR_HIGH_HALF 0x80

/*
 * Counts are kept by place. The first is the remainder's, which no counter holds, and the FPU
 * always has the second. A place has the type of the unit that the handout puts there.
 */
#define PLACE_REMAINDER UNIT_ALU

struct named_counter {
    char *name;
    int address;
};

typedef struct assignment {
    char *folder; /* NULL for the one that ships */
    char *id;     /* a digest of the rule, the counters and the line; "" for the handout's */
    bool highest_warp;
    enum operand operands[OPERAND_COUNT]; /* in the order in which they are looked at */
    enum unit remainder;
    struct named_counter counters[UNIT_COUNT]; /* by place; the remainder has none */
    struct line_template line;
    bool top_units; /* the handout's apps are known to have their top units under this rule */
    GStrv files;    /* that every solution of Part A changes, in git's order */
    GStrv dictated; /* a statement with one of these in it is no sign of copying */

    /* Only assignment_load_marking() fills the rest. All of its texts are interned. */
    struct criterion criteria[MAX_CRITERIA];
    int criterion_count;
    struct item items[MAX_ITEMS];
    int item_count;
    GArray *mistakes; /* an id has a row for each of its signatures */
    /* A class has the same few hundred tests for every student, so the globs are matched once. */
    GHashTable *matched[PROPERTY_COUNT];
} assignment_t;

/* The one in a folder, or with NULL the one that ships. */
struct assignment *assignment_load(const char *folder, GError **err);

struct assignment *assignment_parse(const char *path, const char *text, GError **err);
void assignment_free(struct assignment *assignment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(assignment_t, assignment_free)

/* A file of its folder. *path is set to its name, for messages; path may be NULL. */
char *assignment_read(const struct assignment *assignment, const char *name, char **path,
                      GError **err);

/* The sections of such a file, with its words in braces filled in. */
GArray *assignment_read_sections(const struct assignment *assignment, const char *name, char **path,
                                 GError **err);

/* text with each {word} that stands for a part of that assignment filled in. */
char *assignment_fill(const struct assignment *assignment, const char *text);

/* A unit's place: the remainder and the ALU change places. */
static inline enum unit place_of(const struct assignment *assignment, enum unit unit)
{
    if (unit == assignment->remainder)
        return PLACE_REMAINDER;
    return unit == PLACE_REMAINDER ? assignment->remainder : unit;
}

/* The unit in a place. The exchange is its own inverse. */
static inline enum unit unit_in(const struct assignment *assignment, enum unit place)
{
    return place_of(assignment, place);
}

#endif
