/* The assignment's items, and the criteria that earn them. docs/assignment.md has the file. */
#ifndef VXSTALL_ASSIGNMENT_CRITERIA_H
#define VXSTALL_ASSIGNMENT_CRITERIA_H

#include "base/settings.h"

#include <stdint.h>

#define MAX_ITEMS 16
#define MAX_CRITERIA 64 /* a set of them is a bit mask */

/* What one result of a test is about. A test may give several. Stored by number. */
enum property {
    PROPERTY_ADDRESS,
    PROPERTY_WORDING,
    PROPERTY_PLACE,
    PROPERTY_SHARES,
    PROPERTY_CORE_LINES,
    PROPERTY_NO_CORE_LINES,
    PROPERTY_TOTAL_LINE,
    PROPERTY_ONCE,   /* no cycle is counted twice */
    PROPERTY_UNIT,   /* a lone wait goes to its producer's counter */
    PROPERTY_CHOICE, /* the right wait is charged, to whatever counter its unit's lone waits go */
    PROPERTY_EXACT,  /* all counts are right to the cycle */
    PROPERTY_CYCLES,
    PROPERTY_STALL_TOTAL,
    PROPERTY_COUNT
};

/* A share of an item, which its tests earn or lose together. */
struct criterion {
    const char *id; /* its item's name, a dot, and its own */
    int item;
    int weight; /* within the item */
    const char *demand;
    enum property property;
    const char *tests;   /* globs, with blanks between them */
    const char *mistake; /* what a wrong count is called when no closer description fits */
};

struct item {
    const char *name;
    bool in_both_parts; /* or else it is about the types file and the runtime */
    bool in_logs;       /* logs can show it */
};

struct assignment;

bool criteria_load(struct assignment *assignment, GError **err);

static inline uint64_t criterion_bit(int criterion)
{
    return (uint64_t)1 << criterion;
}

/* Those whose property is from first to last. */
uint64_t criteria_about(const struct assignment *assignment, enum property first,
                        enum property last);

/* Those that a result of a test counts for. The test's name is interned. */
uint64_t criteria_of_test(const struct assignment *assignment, const char *test,
                          enum property property);

/* Whether a test's name matches one of globs, with or without its family's name. */
bool globs_match(const char *globs, const char *test);

#endif
