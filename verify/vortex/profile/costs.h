/* The cycles by instruction and cause, summed into the rows of each view. */
#ifndef VXSTALL_VORTEX_PROFILE_COSTS_H
#define VXSTALL_VORTEX_PROFILE_COSTS_H

#include "vortex/profile/launch.h"

#define NAMED_CAUSES 3  /* in one cell of a table */
#define SOURCE_WIDTH 56 /* characters of a source line, likewise */

enum view { VIEW_LINES, VIEW_INSTRUCTIONS, VIEW_FUNCTIONS, VIEW_WAITS, VIEW_COUNT };
extern const char *const view_names[VIEW_COUNT];

#define NAMED_CALLEES 2

/* A library's function, and the cycles that a line spends in it. */
struct callee {
    const char *function;
    double cycles;
};

struct cost {
    uint64_t pc;         /* of its costliest instruction or call */
    struct place caller; /* the user's line from which that was reached, if there is one */
    struct callee callees[NAMED_CALLEES];
    double cycles;
    double by[CHARGE_COUNT]; /* the same cycles, by cause */
    double executed;
    double threads;
};

/*
 * The costliest first. An instruction without a line counts for its function, or by itself. Among
 * the lines, a library's time counts for the user's line that called it, and a line has a row for
 * each caller of its function.
 */
GArray *costs_of(const struct launch_profile *launch, enum view view);
const struct cost *costs_at(const GArray *costs, guint index);
struct cost costs_total(const GArray *costs);

/* Names the row of a view that an instruction belongs to. */
char *costs_key(const struct launch_profile *launch, enum view view, uint64_t pc);

/* The charges in falling order of their sizes, whatever their signs. */
void charges_rank(const double by[CHARGE_COUNT], enum charge order[CHARGE_COUNT]);

/* Their names, for document_table(). */
char *charges_columns(void);

/* Its line, instruction or function. */
char *cost_name(const struct launch_profile *launch, const struct cost *cost, enum view view);

/* Such as "miss 80%, fetch 15%". */
char *cost_describe(const struct cost *cost);

/* The causes that changed most, such as "fetch -120, miss +30". unit follows each number. */
char *charges_describe_change(const double by[CHARGE_COUNT], const char *unit);

/* Such as "__muldf3 60%, __adddf3 25%". */
char *cost_describe_callees(const struct cost *cost);

/* The text of a cost's line without its indentation, or "". */
const char *cost_source(const struct launch_profile *launch, const struct cost *cost);

double percent(double part, double whole);

#endif
