/* The cycles by instruction and cause, summed into the rows of each view. */
#ifndef VXSTALL_VORTEX_PROFILE_COSTS_H
#define VXSTALL_VORTEX_PROFILE_COSTS_H

#include "vortex/profile/launch.h"

#define NAMED_CAUSES 3  /* in one cell of a table */
#define SOURCE_WIDTH 56 /* characters of a source line, likewise */

enum view { VIEW_LINES, VIEW_INSTRUCTIONS, VIEW_FUNCTIONS, VIEW_WAITS, VIEW_COUNT };
extern const char *const view_names[VIEW_COUNT];

struct cost {
    uint64_t pc; /* of its costliest instruction */
    double cycles;
    double by[CHARGE_COUNT]; /* the same cycles, by cause */
    double executed;
    double threads;
};

/* The costliest first. An instruction without a line counts for its function, or by itself. */
GArray *costs_of(const struct launch_profile *launch, enum view view);
const struct cost *costs_at(const GArray *costs, guint index);
struct cost costs_total(const GArray *costs);

/* Names the row of a view that an instruction belongs to. */
char *costs_key(const struct launch_profile *launch, enum view view, uint64_t pc);

/* The charges in falling order of their sizes, whatever their signs. */
void charges_rank(const double by[CHARGE_COUNT], enum charge order[CHARGE_COUNT]);

/* Their names, for document_table(). */
char *charges_columns(void);

/* Such as "full 80%, fetch 15%". */
char *cost_describe(const struct cost *cost);

/* The text of a cost's line without its indentation, or "". */
const char *cost_source(const struct launch_profile *launch, const struct cost *cost);

double percent(double part, double whole);

#endif
