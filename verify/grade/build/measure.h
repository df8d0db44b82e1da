/*
 * Has the pool make measurements that can be relied on, and stores them. After a crash, a time-out
 * or a failed build, the action's control is built, and then the action once more. If the control
 * fails too, that is a fault of the machine, and nothing is stored.
 */
#ifndef VXSTALL_GRADE_BUILD_MEASURE_H
#define VXSTALL_GRADE_BUILD_MEASURE_H

#include "grade/build/store.h"
#include "process/pool.h"

#define MEASURE_POOL "work/changes" /* the pool's folder, in the output folder */

struct measuring {
    struct store *store;
    struct pool_size size;
    const char *what; /* is built, as in "the reference" */
    /* Asked before a build starts, since an earlier result may have made it pointless. */
    bool (*wanted)(const char *key, void *data);
    /* Called as each measurement is stored. Returns false to stop. Both may be NULL. */
    bool (*done)(const char *key, void *data, GError **err);
    void *data;
};

/* Measures those of the keys that have no result. One that still has none met such a fault. */
bool measure_all(const struct measuring *measuring, const GPtrArray *keys, GError **err);

/* One task of its job array. */
bool measure_task(const struct assignment *assignment, const char *out, char *const *keys,
                  GError **err);

#endif
