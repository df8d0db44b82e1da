/* Gets a list of measurements made, by local processes or by a Slurm job array. */
#ifndef VXSTALL_GRADE_BUILD_POOL_H
#define VXSTALL_GRADE_BUILD_POOL_H

#include "grade/build/store.h"

struct pool {
    struct store *store;
    int jobs;
    int slurm; /* the CPUs of each task in a job array; 0 to build here */
    /* Asked before a build starts, since an earlier result may have made it pointless. */
    bool (*wanted)(const char *key, void *data);
    /* Called as each measurement is stored. Returns false to stop. Both may be NULL. */
    bool (*done)(const char *key, void *data, GError **err);
    void *data;
};

/* A key that still has no result afterwards met a fault of the machine. */
bool pool_run(const struct pool *pool, const GPtrArray *keys, GError **err);

/* One task of a job array: measures its share of the keys listed in a file. */
bool pool_task(const struct assignment *assignment, const char *out, const char *list, int task,
               GError **err);

#endif
