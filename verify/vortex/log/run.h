/* What a log says about one run of one app. */
#ifndef VXSTALL_VORTEX_LOG_RUN_H
#define VXSTALL_VORTEX_LOG_RUN_H

#include "assignment/assignment.h"
#include "vortex/log/profile.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define RUN_DEFAULT_SIZE 4 /* warps in a core and threads in a warp, as in the handout */
#define RUN_MAX_CORES 4096
#define RUN_MAX_COUNT 100000 /* runs and reports in one file */

/* The rule leaves every other cause to the remainder. */
enum unit unit_of_cause(const struct assignment *assignment, enum cause cause);

#define APP_COUNT 3
extern const char *const handout_apps[APP_COUNT + 1]; /* NULL ends them */
bool app_is_of_handout(const char *app);

#define BOTH_MODELS "simx,rtlsim"
enum model { MODEL_SIMX, MODEL_RTL, MODEL_COUNT };
extern const char *const model_names[MODEL_COUNT]; /* as drivers: "simx" */

/* MODEL_COUNT for another driver, or for NULL. */
enum model model_find(const char *driver);

/* The figures of a line that is meant as the attribution line, but is not in its form. */
struct misworded {
    long line;
    uint64_t stalls;
    uint64_t share[UNIT_COUNT];
    bool misplaced;
    bool unrecognised; /* it does not even begin as that line does */
};

/* The figures of one core, or of all. A line number of 0 means that the line is absent. */
struct section {
    long stalls_line; /* "stalls: ... scrb=N%" */
    uint64_t scrb;
    long line; /* the attribution line */
    uint64_t stalls;
    uint64_t share[UNIT_COUNT];
    long summary_line; /* "instrs=N, cycles=N" */
    uint64_t instrs;
    uint64_t cycles;
    uint64_t branches;        /* 0 without its line */
    struct count_line *lines; /* one for each of line_forms; NULL if it has none */
    struct misworded misworded;
};

struct report {
    long first_line;
    GArray *cores; /* of struct section, by core number */
    struct section total;
    GString *text; /* its lines, each without "PERF: " */
};

/* In order of precedence: an earlier one explains the later ones. */
enum fault {
    FAULT_TIME_LIMIT,
    FAULT_DRIVER_BUILD,
    FAULT_RUNTIME_BUILD,
    FAULT_COMPILE,
    FAULT_ASSERTION,
    FAULT_APP,
    FAULT_COMMAND,
    FAULT_V1,
    FAULT_V2,
    FAULT_NUMBER,
    FAULT_FORM,
    FAULT_REPEATED,
    FAULT_MISPLACED,
    FAULT_IDENTITY,
    FAULT_PROFILE_VERSION,
    FAULT_PROFILE_FORM,
    FAULT_COUNT
};

struct fault_line {
    long line;
    char *text; /* NULL if the fault did not occur */
};

enum origin {
    ORIGIN_LOG,
    ORIGIN_EXTRACT, /* some lines of a log, as grep leaves them */
    ORIGIN_TABLE
};

struct run {
    const struct assignment *assignment; /* under which it is read */
    char *path;
    char *source; /* the name that grep put before its lines, or NULL */
    long first_line;
    long last_line;
    enum origin origin;
    char *driver; /* NULL if unknown, as is app */
    char *app;
    char *folder;   /* the app's, as the launcher names it from the build folder; or NULL */
    uint64_t cores; /* 0 if unknown, as is issue_width */
    uint64_t issue_width;
    uint64_t clusters;
    uint64_t warps;   /* of a core; 0 if unknown, as is threads */
    uint64_t threads; /* of a warp */
    char *work;       /* the app's arguments, and whether it is the OpenCL one */
    char *variant;    /* the settings that differ from the handout's; "" if none do */
    bool redirected;  /* the launcher sent the app's output to another file */
    long passed_line;
    bool ended; /* the log goes on to where the app had exited */
    struct fault_line faults[FAULT_COUNT];
    GArray *reports;     /* of struct report */
    GPtrArray *profiles; /* of struct core_profile, by launch and core */
};

struct run *run_new(const struct assignment *assignment, const char *path, long line);
void run_free(struct run *run);

/* An empty array that owns its runs. */
GPtrArray *run_array_new(void);

struct report *run_add_report(struct run *run, long line);

const struct report *run_report_at(const struct run *run, guint index);

/* The last report, whose figures stand for the run, or NULL. */
struct report *run_report(const struct run *run);

/* The last report's total if it has an attribution line, or NULL. */
const struct section *run_figures(const struct run *run);

/* Keeps the first evidence of each kind. */
void run_add_fault(struct run *run, enum fault fault, long line, const char *text);

/* Takes the figures of misworded lines as if they were in form. FAULT_FORM still tells of them. */
void run_accept_misworded(struct run *run);

/* Whether it is the user's own app, which ran to its end and gives no verdict. */
bool run_is_unchecked(const struct run *run);

/* Such as "simx demo c1", or the file's name if the log does not name its app. */
char *run_label(const struct run *run);

enum model run_model(const struct run *run);

/* Whether two runs have the same app, cores and settings, whatever their models. */
bool run_same_work(const struct run *a, const struct run *b);

/* The same, and also whether they ran on the same model. */
bool run_same(const struct run *a, const struct run *b);

/*
 * Whether the ratio of two runs' instructions, on machines of two sizes, can be that of the same
 * work. Work that follows the size at least doubles, and a warp's own start-up adds far less.
 */
static inline bool work_is_alike(double ratio)
{
    const double limit = 1.5;
    bool differs = ratio > limit || ratio < 1 / limit; /* false for NaN, an unknown ratio */
    return !differs;
}

/* The first run of that work on a model, or NULL. */
const struct run *runs_find(const GPtrArray *runs, const struct run *like, const char *driver);

/* Adds a word to the run's settings. */
void run_add_variant(struct run *run, const char *text);

/* The same for one that changes what the app does. */
void run_add_work(struct run *run, const char *text);

/* A labelled run is the user's own, so the handout's expectations do not apply to it. */
void run_add_label(struct run *run, const char *label);

/* Launches, from the first to the last. Both are 0 without a profile. */
struct coverage {
    uint64_t first;
    uint64_t last;
};

/* The launches that a report counts. Some revisions of SimX start their counters anew at each. */
struct coverage run_coverage(const struct run *run, const struct report *report);

/* The line of one of line_forms, or NULL if the section lacks it. */
const struct count_line *section_line(const struct section *section, int form);

struct section *report_core(const struct report *report, guint core);

/* The cores, and then the total. */
guint report_section_count(const struct report *report);
const struct section *report_section(const struct report *report, guint index);

enum unit section_top_unit(const struct section *section);

/* Whether neither of the two counters that every app moves has a share. */
bool section_is_uncounted(const struct assignment *assignment, const struct section *section);

#endif
