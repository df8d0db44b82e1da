/* run.json: what the logs in a folder were measured on. */
#ifndef VXSTALL_VORTEX_RUN_RECORD_H
#define VXSTALL_VORTEX_RUN_RECORD_H

#include "vortex/job/provenance.h"

#define RUN_RECORD "run.json"

struct log_entry {
    char *name;
    int exit;
    char *app; /* a digest of the test's own sources, for the history */
    char *app_sources;
    GPtrArray *includes; /* as in struct launched */
};
extern const struct schema log_entry_schema;

typedef struct run_record {
    struct provenance provenance;
    char *maker; /* NULL unless the grader or a study made the folder */
    char *configs;
    char *args;
    char *label;
    char *window;
    GPtrArray *logs;
} run_record_t;
extern const struct schema run_record_schema;

/* The record is filled in any case. */
bool run_record_load(struct run_record *record, const char *folder, GError **err);
bool run_record_save(const struct run_record *record, const char *folder, GError **err);
void run_record_clear(struct run_record *record);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(run_record_t, run_record_clear)

#endif
