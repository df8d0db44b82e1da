/* What a log says about one run of one app. */
#ifndef VXSTALL_LOG_RUN_H
#define VXSTALL_LOG_RUN_H

#include "log/breakdown.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define RUN_MAX_CORES 4096
#define RUN_MAX_COUNT 100000 /* runs and reports in one file */

/* In the order of the attribution line. */
enum unit { UNIT_ALU, UNIT_FPU, UNIT_LSU, UNIT_SFU, UNIT_COUNT };
extern const char *const unit_names[UNIT_COUNT];  /* "alu" */
extern const char *const unit_labels[UNIT_COUNT]; /* "ALU" */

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
    uint64_t branches;           /* 0 without its line */
    struct breakdown *breakdown; /* NULL without the extended series */
    struct misworded misworded;
};

struct report {
    long first_line;
    GArray *cores; /* of struct section, by core number */
    struct section total;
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
    FAULT_COUNT
};

struct evidence {
    long line;
    char *text; /* NULL if the fault did not occur */
};

enum origin {
    ORIGIN_LOG,
    ORIGIN_EXTRACT, /* some lines of a log, as grep leaves them */
    ORIGIN_TABLE
};

struct run {
    char *path;
    char *source; /* the name that grep put before its lines, or NULL */
    long first_line;
    long last_line;
    enum origin origin;
    char *driver; /* NULL if unknown, as is app */
    char *app;
    uint64_t cores; /* 0 if unknown, as is issue_width */
    uint64_t issue_width;
    char *variant;   /* the settings that differ from the handout's; "" if none do */
    bool redirected; /* the launcher sent the app's output to another file */
    long passed_line;
    struct evidence faults[FAULT_COUNT];
    GArray *reports; /* of struct report */
};

struct run *run_new(const char *path, long line);
void run_free(struct run *run);

/* An empty array that owns its runs. */
GPtrArray *run_array_new(void);

struct report *run_add_report(struct run *run, long line);

/* The last report, whose figures stand for the run, or NULL. */
struct report *run_report(const struct run *run);

/* The last report's total if it has an attribution line, or NULL. */
const struct section *run_figures(const struct run *run);

/* Keeps the first evidence of each kind. */
void run_add_fault(struct run *run, enum fault fault, long line, const char *text);

/* Takes the figures of misworded lines as if they were in form. FAULT_FORM still tells of them. */
void run_accept_misworded(struct run *run);

/* Such as "simx demo c1". */
char *run_label(const struct run *run);

struct section *report_core(const struct report *report, guint core);
enum unit section_top_unit(const struct section *section);

#endif
