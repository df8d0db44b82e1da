/* All that one build of one change showed, and its stored form. */
#ifndef VXSTALL_GRADE_TESTBENCH_MEASUREMENT_H
#define VXSTALL_GRADE_TESTBENCH_MEASUREMENT_H

#include "vortex/micro/results.h"

/* What the runtime printed for a scenario or an app. */
struct printout {
    char *name;
    enum outcome outcome;
    GPtrArray *lines;
};

/* All that a measurement depends on, but for the toolchain. */
struct measurement_identity {
    char *base;
    char *change;
    char *commands;
    char *test_set;
    guint32 seed;
};
extern const struct schema measurement_identity_schema;

/* What a build is allowed. */
struct build_limits {
    int timeout;        /* for each command; 0 to take it from the reference's times */
    int memory;         /* in MB, for each process */
    GPtrArray *exposed; /* what its sandbox shows */
};
/* The first has each under its name, and the second has them as a list. */
extern const struct schema build_limits_schema;
extern const struct schema build_limits_list_schema;

typedef struct measurement {
    struct measurement_identity identity;
    struct build_limits limits;
    struct tools tools;   /* their paths, where the results have their versions */
    enum outcome outcome; /* of the build and the launch; each test has its own too */
    char *errors;         /* the particulars of any other than OUTCOME_PASSED */
    struct results *results;
    GPtrArray *printouts;
    int seconds;
    int cpu_seconds;
    int peak_mb;    /* of its largest process */
    int slowest_ms; /* of the kernels */
} measurement_t;

/* Takes over results. */
struct measurement *measurement_new(struct results *results);
void measurement_free(struct measurement *measurement);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(measurement_t, measurement_free)

struct printout *measurement_add_printout(struct measurement *measurement, const char *name,
                                          enum outcome outcome);

/* NULL if it has none of that name. */
const struct printout *measurement_printout(const struct measurement *measurement,
                                            const char *name);

/* The same for a test. measurement may be NULL. */
const struct test *measurement_test(const struct measurement *measurement, const char *name);

/* The worst outcome of the build, of a test and of a printout. */
enum outcome measurement_worst(const struct measurement *measurement);

/* Whether the build or a printout has that outcome. */
bool measurement_has(const struct measurement *measurement, enum outcome outcome);

json_t *measurement_to_json(const struct measurement *measurement);
struct measurement *measurement_from_json(const struct assignment *assignment,
                                          const json_t *record);

/* NULL if there is no such file, or it cannot be read. */
struct measurement *measurement_load(const struct assignment *assignment, const char *path);
bool measurement_save(const struct measurement *measurement, const char *path, GError **err);

/* Its lines without debugging output. They stay its own. */
GPtrArray *printout_report_lines(const struct assignment *assignment,
                                 const struct printout *printout);

/* Those lines as a run with one report. Its attribution lines are read however they are worded. */
struct run *printout_read(const struct assignment *assignment, const struct printout *printout);

#endif
