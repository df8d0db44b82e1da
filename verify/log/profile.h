/* The lines that the profile patches print at the end of each launch. */
#ifndef VXSTALL_LOG_PROFILE_H
#define VXSTALL_LOG_PROFILE_H

#include "log/lines.h"

#include <glib.h>

#define PROFILE_KEYWORD "PROFILE: "
#define PROFILE_DEFINE "-DVX_SCRB_PROFILE"
#define PROFILE_HEADER "sim/common/scrb_profile.h" /* a checkout has it with those patches */
#define PROFILE_VERSION 1

/* What an issue slot is lost to: a cause of a stall, or one of these. */
enum { LOSS_FETCH = CAUSE_COUNT, LOSS_CONTROL, LOSS_IDLE, LOSS_COUNT };
const char *loss_name(int loss);

/* Where a load was served. Only SimX knows. */
enum served { SERVED_UNKNOWN, SERVED_LOCAL, SERVED_HIT, SERVED_MISS, SERVED_COUNT };
extern const char *const served_names[SERVED_COUNT];

/* Ways to count a wait: for the lowest blocked warp, for all, and while it also stops a fetch. */
enum counting { COUNTING_FIRST, COUNTING_WARPS, COUNTING_CRITICAL, COUNTING_COUNT };
extern const char *const counting_names[COUNTING_COUNT];

struct profiled_wait {
    uint64_t pc;
    uint64_t producer; /* 0 for a full unit */
    char reg[8];       /* "x6", "f3" or "none" */
    enum cause cause;
    enum served served;
    uint64_t cycles[COUNTING_COUNT];
};

struct execution {
    uint64_t pc;
    uint64_t count; /* by warps, not threads */
};

/* One core during one launch. */
struct core_profile {
    long line;
    uint64_t launch; /* from 1 */
    uint64_t core;
    uint64_t width;
    uint64_t warps;
    uint64_t cycles;
    uint64_t active;  /* warp-cycles */
    uint64_t started; /* how often a warp was given work */
    uint64_t issued;
    uint64_t full[CAUSE_TCU + 1]; /* warp-cycles in which a full unit kept a warp from fetching */
    uint64_t lost[LOSS_COUNT];    /* a lost slot counts once for each warp of its slice */
    GArray *executions;
    GArray *waits;
};

enum profile_reading { PROFILE_READ, PROFILE_MALFORMED, PROFILE_TOO_NEW };

/* An empty array that owns its core profiles. */
GPtrArray *profiles_new(void);

/* Reads the text after the keyword. */
enum profile_reading profiles_read_line(GPtrArray *profiles, const char *text, long line);

/* The number of the last launch that was printed above a line, or 0. */
uint64_t profiles_launches(const GPtrArray *profiles, long line);

#endif
