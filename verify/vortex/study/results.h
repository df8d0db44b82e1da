/* What each app of a study did on each design. */
#ifndef VXSTALL_VORTEX_STUDY_RESULTS_H
#define VXSTALL_VORTEX_STUDY_RESULTS_H

#include "vortex/log/run.h"
#include "vortex/study/study.h"

enum study_status {
    STUDY_MEASURED,
    STUDY_NOT_RUN,
    STUDY_FAILED,
    STUDY_OTHER_WORK,
    STUDY_NO_BASELINE
};
extern const char *const study_status_names[];

/* Over all of a run's launches. An amount that it lacks is NaN. */
struct study_result {
    enum study_status status;
    char *remark; /* the particulars of its status, or that it is unchecked; may be NULL */
    double cycles;
    double instrs;
    double speedup;
    double by[CHARGE_COUNT];
};

typedef struct study_results {
    struct study *study;
    GArray *results; /* app after app */
} study_results_t;

struct study_results *study_results_load(const struct assignment *assignment, const char *folder,
                                         GError **err);
void study_results_free(struct study_results *results);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(study_results_t, study_results_free)

const struct study_result *study_result(const struct study_results *results, guint app,
                                        guint design);

/* The means cover the apps that have a speedup on every design, so that they can be compared. */
bool study_app_counts(const struct study_results *results, guint app);
guint study_counted_apps(const struct study_results *results);
bool study_is_whole(const struct study_results *results);

/* The geometric mean of a design's speedups; NaN if no app counts. */
double study_mean(const struct study_results *results, guint design);

#endif
