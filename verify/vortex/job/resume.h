/*
 * Whether a stored measurement still stands. Its identity is an object of all that it depends on,
 * whose members the stored record holds too. run, micro, grade and refresh all resume through this.
 */
#ifndef VXSTALL_VORTEX_JOB_RESUME_H
#define VXSTALL_VORTEX_JOB_RESUME_H

#include "base/json.h"

enum currency {
    RESUME_NOTHING, /* there is no such file */
    RESUME_CURRENT,
    RESUME_OTHER
};

typedef struct earlier {
    enum currency currency;
    json_t *record;
    const char *difference; /* the member that differs; NULL if the record lacks one */
} earlier_t;

struct stored_kind {
    const char *format;
    int version;
};

/* A record that lists its "tools" is also compared with the versions that those have now. */
bool resume_read(const char *path, struct stored_kind kind, json_t *identity,
                 struct earlier *earlier, GError **err);
void earlier_clear(struct earlier *earlier);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(earlier_t, earlier_clear)

/* The same comparison for a part of a record, which earlier->record then does not hold. */
struct earlier resume_compare(const json_t *record, json_t *identity);

/* For measurements that users keep. Refuses to replace those of something else. */
bool resume_allow(const struct earlier *earlier, const char *place, GError **err);

/* Names commands by their text, and by each file that one of their words names in one of folders.
 */
json_t *identity_of_commands(const char *const *commands, const char *const *folders);

/* Names any JSON value. */
char *identity_digest(json_t *value);

/* The files of those scripts. */
GPtrArray *command_scripts(const char *const *commands, const char *const *folders);

#endif
