/* Which run each is compared with (its base), and whether a speedup between the two means anything.
 */
#ifndef VXSTALL_VORTEX_COMPARE_PAIRING_H
#define VXSTALL_VORTEX_COMPARE_PAIRING_H

#include "vortex/report/figures.h"

/* What is compared. */
typedef struct compared_runs {
    GPtrArray *runs;
    GPtrArray *origins;        /* for each run, the path under which it is shown */
    guint baseline;            /* how many of the first runs the user has named as the baseline */
    GHashTable *baseline_logs; /* their real paths */
    GPtrArray *faults;         /* why each other run or file was left out */
} compared_runs_t;

struct compared_runs compared_runs_start(void);
void compared_runs_clear(struct compared_runs *compared);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(compared_runs_t, compared_runs_clear)

/* Each base is followed by the rows that are compared with it. */
typedef struct pairing {
    GArray *rows;       /* of struct figures */
    GPtrArray *origins; /* for each row */
    GArray *bases;      /* for each row, the index of its base, or its own */
    bool named;         /* the user has named the baseline */
} pairing_t;

struct pairing pairing_of(const struct compared_runs *compared);
void pairing_clear(struct pairing *pairing);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(pairing_t, pairing_clear)

const struct figures *pairing_row(const struct pairing *pairing, guint index);
const struct figures *pairing_base(const struct pairing *pairing, guint index);

/* Why a row has no speedup over its base. */
enum obstacle {
    OBSTACLE_NONE,
    OBSTACLE_UNKNOWN_APP,
    OBSTACLE_OTHER_APP,
    OBSTACLE_OTHER_ARGUMENTS,
    OBSTACLE_SCALED_WORK,
    OBSTACLE_OTHER_LAUNCHES /* not even the differences hold */
};
extern const char *const obstacle_texts[];
enum obstacle pairing_obstacle(const struct pairing *pairing, guint index);

/* Turns the ratio of two runs' instructions into the ratio of their threads' instructions. */
double pairing_growth(double instrs, const struct run *run, const struct run *base);

#endif
