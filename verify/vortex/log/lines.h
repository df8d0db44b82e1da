/*
 * The counters that the series adds, and the PERF lines that print raw counts. The parser, the
 * rules, the writers and the microtests all read this one description.
 */
#ifndef VXSTALL_VORTEX_LOG_LINES_H
#define VXSTALL_VORTEX_LOG_LINES_H

#include <stdbool.h>
#include <stdint.h>

/* Why a warp waits. The first four are the handout's units, in their order. */
enum cause {
    CAUSE_ALU,
    CAUSE_FPU,
    CAUSE_LSU,
    CAUSE_SFU,
    CAUSE_TCU,
    CAUSE_FCSR,
    CAUSE_STRUCTURAL,
    CAUSE_COUNT
};
extern const char *const cause_names[CAUSE_COUNT];

#define MAX_FORMS 8
#define MAX_FIELDS 7

/* A line of the form "NAME: total=N, FIELD=N (N%), ...". */
struct line_form {
    const char *name;
    const char *key;   /* in JSON */
    const char *title; /* of its table */
    const char *const *fields;
    int field_count;
    enum {
        SUM_NONE,
        SUM_TOTAL, /* the fields add up to total= */
        SUM_STALLS /* and that equals the attribution line's stalls */
    } sum;
    int address; /* of the first field's counter, which the others follow; 0 if they are derived */
    const char *headings; /* of the fields' columns, with "|" between them; NULL for their names */
};

/* Those that are not in use have no name. The extended series' three come first. */
extern const struct line_form line_forms[MAX_FORMS];
enum { LINE_FIRST, LINE_WARPS, LINE_ISSUE };

/* The fields of LINE_ISSUE. Those of the other two are the causes. */
enum { ISSUE_NONE, ISSUE_EXPOSED, ISSUE_COUNT };

enum figure_kind {
    FIGURE_IN_TOTAL,   /* "N (N%)" */
    FIGURE_APART,      /* "N (apart)": counted, but no part of total= */
    FIGURE_NOT_COUNTED /* "not counted" */
};

struct figure {
    uint64_t count;
    uint64_t share;
    enum figure_kind kind;
};

struct count_line {
    long line; /* 0 if absent */
    uint64_t total;
    struct figure figures[MAX_FIELDS];
};

/* The form whose name opens the text, or -1. */
int line_form_of(const char *text);

/* Reads such a text. False if it is not in its exact form. */
bool line_read(const char *text, struct count_line *counts);

#endif
