/*
 * All that is particular to this assignment: its parts and items, the builds that test them, the
 * tests that earn each item, and the mistakes that can be named. docs/grader.md explains the rules.
 */
#ifndef VXSTALL_GRADE_ASSIGNMENT_H
#define VXSTALL_GRADE_ASSIGNMENT_H

#include "log/run.h"

/* In the order of enum model: Part A runs on SimX, and Part B on rtlsim. */
enum part { PART_A, PART_B, PART_COUNT };
extern const char *const part_names[PART_COUNT]; /* "a" */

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

/* A stage is one build of a submission. Each part's first has the stepped tests, and always runs.
 */
enum stage_id {
    STAGE_A_WIDE,
    STAGE_A_HANDOUT,
    STAGE_A_LARGE,
    STAGE_A_NO_PERF,
    STAGE_B_SLICES,
    STAGE_B_DEBUG,
    STAGE_B_NO_PERF,
    STAGE_B_HANDOUT,
    STAGE_B_NO_F,
    STAGE_B_WIDE,
    STAGE_COUNT
};

struct stage {
    const char *name;
    const char *config;
    const char *files; /* a regular expression for the changed files that it takes */
    enum part part;
    bool first;
    bool printer;       /* it has the runtime print chosen counts */
    bool apps;          /* it runs the handout's apps */
    bool optional;      /* not every revision of Vortex builds in this configuration */
    bool debug;         /* with assertions and the code that traces */
    bool without_perf;  /* as the launcher builds when it is not asked for counters */
    bool only_compiled; /* nothing is linked or run */
    bool on_signs;      /* it is made only for a change that code_has_signs() */
};
extern const struct stage stages[STAGE_COUNT];

enum stage_id stage_first(enum part part);

/* Whether lines that are added to a file could act otherwise in a debug build or with more warps.
 */
bool code_has_signs(const char *path, const char *added);

/* The arguments with which a part's build runs one of the handout's apps; NULL for the handout's.
 */
const char *app_arguments(enum part part, const char *app);

/* Counts for the printer: the stalls, and those of the FPU, the LSU and the SFU, for each core. */
struct scenario {
    const char *name;
    int cores;
    bool all_round_up;
    bool other_hardware;     /* four issue slices, and no FPU */
    const char *other_class; /* of counters, whose report has no attribution; NULL for the core's */
    uint64_t counts[4][4];
};

#define SCENARIO_MAX_CORES 36

/* The first has no difficulty of its own. Those of other classes come last, then a row of zeros. */
extern const struct scenario scenarios[];

/* Unit 0 stands for the stalls. Cores beyond the fourth have multiples of the first four's. */
uint64_t scenario_count(const struct scenario *scenario, int core, int unit);
uint64_t scenario_cycles(const struct scenario *scenario, int core);

/* A statement with one of these in it is the handout's, and so no sign of copying. NULL ends them.
 */
extern const char *const dictated_words[];

/* The files that every solution of Part A changes, in git's order. NULL ends them. */
extern const char *const handout_files[];

/* Whether it is one of the four runs that students make for a part. */
bool run_is_asked_for(const struct run *run, enum part part);

/* What one result of a test is about. A test may give several. Stored by number. */
enum aspect {
    ASPECT_ADDRESS,
    ASPECT_WORDING,
    ASPECT_PLACE,
    ASPECT_SHARES,
    ASPECT_CORE_LINES,
    ASPECT_NO_CORE_LINES,
    ASPECT_TOTAL_LINE,
    ASPECT_ONCE,   /* no cycle is counted twice */
    ASPECT_UNIT,   /* a lone wait goes to its producer's counter */
    ASPECT_CHOICE, /* the right wait is charged, to whatever counter its unit's lone waits go */
    ASPECT_EXACT,  /* all counts are right to the cycle */
    ASPECT_CYCLES,
    ASPECT_STALL_TOTAL,
    ASPECT_COUNT
};

/* A criterion is a share of an item, which its tests earn or lose together. */
enum criterion_id {
    CRITERION_LOW_ADDRESSES,
    CRITERION_HIGH_ADDRESSES,
    CRITERION_WORDING,
    CRITERION_PLACE,
    CRITERION_SHARES,
    CRITERION_ROUNDING,
    CRITERION_NO_STALLS,
    CRITERION_LARGE_COUNTS,
    CRITERION_REMAINDER,
    CRITERION_CORE_LINES,
    CRITERION_ONE_CORE,
    CRITERION_TOTAL_LINE,
    CRITERION_ONCE,
    CRITERION_ALU,
    CRITERION_FPU,
    CRITERION_LSU,
    CRITERION_SFU,
    CRITERION_FILES,
    CRITERION_RD,
    CRITERION_SOURCES,
    CRITERION_RS3,
    CRITERION_WARP,
    CRITERION_NO_REGISTER,
    CRITERION_SLICES,
    CRITERION_CYCLES,
    CRITERION_STALL_TOTAL,
    CRITERION_EXACT, /* last, since any other mistake explains its loss */
    CRITERION_COUNT
};

struct criterion {
    enum item item;
    int weight; /* within the item */
    const char *demand;
    enum aspect aspect;
    const char *tests;   /* globs, with blanks between them */
    const char *mistake; /* what a wrong count is called when no closer description fits */
};
extern const struct criterion criteria[CRITERION_COUNT];

/* What a stepped test's counts are consistent with. A set of these is a bit mask. */
enum reading {
    READ_RIGHT = 1 << 0,
    READ_NOTHING = 1 << 1,     /* its waits are not charged at all */
    READ_FIRST_ONLY = 1 << 2,  /* the second wait is not charged */
    READ_SECOND_WINS = 1 << 3, /* while both wait, the second is charged */
    READ_BOTH = 1 << 4,        /* while both wait, both are charged */
    READ_MISLED = 1 << 5,      /* the first wait, alone, goes to the second one's unit */
    READ_CONSUMER = 1 << 6,    /* the waiting instruction's own unit is charged */
    READ_WRONG = 1 << 7,       /* anything but READ_RIGHT */
    READ_CRASHED = 1 << 8
};

/* What is seen in a part as a whole. A set of these is a bit mask. */
enum trait {
    TRAIT_NEVER_COUNTED = 1 << 0,
    TRAIT_UNINITIALISED = 1 << 1,
    TRAIT_ONE_UNIT = 1 << 2,
    TRAIT_UNITS_SWAPPED = 1 << 3,
    TRAIT_UNIT_DROPPED = 1 << 4,
    TRAIT_UNIT_MISDIRECTED = 1 << 5,
    TRAIT_LATE_CYCLE = 1 << 6,
    TRAIT_COUNTED_TWICE = 1 << 7,
    TRAIT_NO_ADDRESS = 1 << 8,
    TRAIT_NO_LINE = 1 << 9,
    TRAIT_SHARES_OF_CYCLES = 1 << 10,
    TRAIT_TRUNCATED = 1 << 11,
    TRAIT_SIMX = 1 << 12,
    TRAIT_UNREADABLE_LINE = 1 << 13,
    TRAIT_NO_TOTAL_LINE = 1 << 14,
    TRAIT_OTHER_FIGURES = 1 << 15,
    TRAIT_OTHER_FIGURES_LATER = 1 << 16 /* in a build after the first */
};

/* Every stepped test that matches tests, and no earlier clause, must have one of these readings. */
struct clause {
    const char *tests;
    unsigned readings;
};

/* A mistake is named when a criterion that it explains is lost, and all of its signature is seen.
 */
struct mistake {
    const char *id;
    const char *sentence;
    unsigned explains; /* a bit for each criterion; 0 if it is only named by its id */
    unsigned traits;
    struct clause clauses[4];
};

/* Ends with a row of zeros. An id has a row for each of its signatures; the first has its sentence.
 */
extern const struct mistake mistakes[];

/* The first row with that id, or NULL. */
const struct mistake *mistake_find(const char *id);

/* Whether a test's name matches one of globs, with or without its family's name. */
bool globs_match(const char *globs, const char *test);

#endif
