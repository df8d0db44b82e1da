/* The lines that the extended series prints after the attribution line. */
#ifndef VXSTALL_LOG_BREAKDOWN_H
#define VXSTALL_LOG_BREAKDOWN_H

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

enum view { VIEW_FIRST, VIEW_WARPS, VIEW_ISSUE, VIEW_COUNT };
extern const char *const view_names[VIEW_COUNT];

/* The figures of VIEW_ISSUE, in place of causes. */
enum { ISSUE_NONE, ISSUE_EXPOSED, ISSUE_COUNT };

enum standing { STANDING_PART, STANDING_APART, STANDING_NOT_COUNTED };

struct figure {
    uint64_t count;
    uint64_t share;
    enum standing standing;
};

struct tally_line {
    long line; /* 0 if absent */
    uint64_t total;
    struct figure figures[CAUSE_COUNT];
};

struct breakdown {
    struct tally_line views[VIEW_COUNT];
};

int view_size(enum view view);
const char *view_figure_name(enum view view, int index);

/* Reads the text after "breakdown ". False if it is not in its exact form, or is there already. */
bool breakdown_read(struct breakdown *breakdown, const char *text, long line);

#endif
