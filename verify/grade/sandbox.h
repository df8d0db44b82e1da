/* Confines the commands that build and run a student's code. */
#ifndef VXSTALL_GRADE_SANDBOX_H
#define VXSTALL_GRADE_SANDBOX_H

#include "base/json.h"

#define SANDBOX_PROCESSES 256
#define SANDBOX_FILE_BYTES (1LL << 30)

/*
 * The folders of one build are job/source, job/build and job/tmp, with the compiler cache and the
 * compiler wrapper beside them. setup is the grader's: "sandbox", "memory", "expose", "hide".
 */
struct confinement {
    const json_t *setup;
    const char *job;
    const char *cache;
    const char *wrapper;
    bool trusted; /* the unpatched tree, which may write its source and the cache */
};

/* The words that go before a command. */
GPtrArray *sandbox_words(const struct confinement *confinement);

/* Where the confined command sees one of "source", "build", "tmp", "cache" and "wrapper". */
char *sandbox_path(const struct confinement *confinement, const char *name);

/* Gives the folders that the command may write to the user that it runs as. */
bool sandbox_hand_over(const struct confinement *confinement, GError **err);

/* Fails unless a confined command starts, and cannot read the hidden folders. */
bool sandbox_probe(const struct confinement *confinement, GError **err);

#endif
