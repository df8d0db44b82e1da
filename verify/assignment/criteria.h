/* An assignment's items, the criteria that earn them, and the mistakes that it can name. */
#ifndef VXSTALL_ASSIGNMENT_CRITERIA_H
#define VXSTALL_ASSIGNMENT_CRITERIA_H

#include <stdbool.h>
#include <stdint.h>

#define MAX_ITEMS 16
#define MAX_CRITERIA 64 /* a set of them is a bit mask */
#define MAX_CLAUSES 8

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

/* What a stepped test's counts are consistent with. A set of these is a bit mask. */
enum behaviour {
    BEHAVES_RIGHT = 1 << 0,
    BEHAVES_NOTHING = 1 << 1,     /* its waits are not charged at all */
    BEHAVES_FIRST_ONLY = 1 << 2,  /* the second wait is not charged */
    BEHAVES_SECOND_WINS = 1 << 3, /* while both wait, the second is charged */
    BEHAVES_BOTH = 1 << 4,        /* while both wait, both are charged */
    BEHAVES_MISLED = 1 << 5,      /* the first wait, alone, goes to the second one's unit */
    BEHAVES_CONSUMER = 1 << 6,    /* the waiting instruction's own unit is charged */
    BEHAVES_WRONG = 1 << 7,       /* anything but BEHAVES_RIGHT */
    BEHAVES_CRASHED = 1 << 8
};

/* What is seen in a part as a whole. A set of these is a bit mask. */
enum symptom {
    SYMPTOM_NEVER_COUNTED = 1 << 0,
    SYMPTOM_UNINITIALISED = 1 << 1,
    SYMPTOM_ONE_UNIT = 1 << 2,
    SYMPTOM_UNITS_SWAPPED = 1 << 3,
    SYMPTOM_UNIT_DROPPED = 1 << 4,
    SYMPTOM_UNIT_MISDIRECTED = 1 << 5,
    SYMPTOM_LATE_CYCLE = 1 << 6,
    SYMPTOM_COUNTED_TWICE = 1 << 7,
    SYMPTOM_NO_ADDRESS = 1 << 8,
    SYMPTOM_NO_LINE = 1 << 9,
    SYMPTOM_SHARES_OF_CYCLES = 1 << 10,
    SYMPTOM_TRUNCATED = 1 << 11,
    SYMPTOM_SIMX = 1 << 12,
    SYMPTOM_UNREADABLE_LINE = 1 << 13,
    SYMPTOM_NO_TOTAL_LINE = 1 << 14,
    SYMPTOM_OTHER_FIGURES = 1 << 15,
    SYMPTOM_OTHER_FIGURES_LATER = 1 << 16 /* in a build after the first */
};

/* Each stepped test that matches tests, and no earlier clause, must behave in one such way. */
struct clause {
    const char *tests;
    unsigned behaviours;
};

/* A mistake is named when a criterion that it explains is lost, and its whole signature is seen. */
struct mistake {
    const char *id;
    const char *sentence;
    uint64_t explains; /* criteria; none if it is only named by its id */
    unsigned symptoms;
    struct clause clauses[MAX_CLAUSES];
};

#endif
