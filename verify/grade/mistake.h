/* The mistakes that the grader can name, and the rubric items that they cost. */
#ifndef VXSTALL_GRADE_MISTAKE_H
#define VXSTALL_GRADE_MISTAKE_H

#include <glib.h>
#include <stdbool.h>

enum part { PART_A, PART_B, PART_COUNT };
extern const char *const part_names[PART_COUNT];   /* "a" */
extern const char *const part_drivers[PART_COUNT]; /* "simx" */

enum item {
    ITEM_ADDRESSES,
    ITEM_FORM,
    ITEM_PER_CORE,
    ITEM_TOTALS,
    ITEM_ONCE, /* from here on, the items of both parts */
    ITEM_PRODUCER,
    ITEM_OPERANDS,
    ITEM_WARP,
    ITEM_NO_REGISTER,
    ITEM_SLICES,
    ITEM_TIMING,
    ITEM_COUNT
};
extern const char *const item_names[ITEM_COUNT];

struct mistake {
    const char *id;
    const char *sentence;
    unsigned lost;     /* a bit for each item that gets nothing */
    unsigned halved;   /* or half */
    unsigned unproven; /* or that the mistake hides from the tests */
};

struct finding {
    enum part part;
    const struct mistake *mistake;
    char *evidence;
};

/* An empty array of struct finding. */
GArray *findings_new(void);

/* id must be a mistake's. One that the part already has is not added again. */
void findings_add(GArray *findings, enum part part, const char *id, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* The fraction of an item's points that the findings leave. */
double findings_credit(const GArray *findings, enum part part, enum item item, double unproven);

#endif
