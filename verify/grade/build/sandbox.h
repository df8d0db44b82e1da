/* Confines the commands that build and run a student's code. */
#ifndef VXSTALL_GRADE_BUILD_SANDBOX_H
#define VXSTALL_GRADE_BUILD_SANDBOX_H

#include "base/error.h"

#define SANDBOX_PROCESSES 256
#define SANDBOX_FILE_BYTES (1LL << 30)

enum sandbox_kind { SANDBOX_BWRAP, SANDBOX_USER, SANDBOX_NONE, SANDBOX_KINDS };
extern const char *const sandbox_names[SANDBOX_KINDS];

/* SANDBOX_KINDS for an unknown name. */
enum sandbox_kind sandbox_find(const char *name);

enum access { ACCESS_READ, ACCESS_WRITE };

typedef struct sandbox {
    enum sandbox_kind kind;
    int memory;              /* in MiB, for each process */
    bool own_user;           /* when we are root, the commands run as an unprivileged user */
    const GPtrArray *hidden; /* paths that no mount may show */
    GArray *mounts;
    GPtrArray *links; /* those on the way to what is exposed */
} sandbox_t;

/* It starts with the system's folders, for reading. */
struct sandbox *sandbox_new(enum sandbox_kind kind, int memory, bool own_user,
                            const GPtrArray *hidden);
void sandbox_free(struct sandbox *sandbox);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sandbox_t, sandbox_free)

/*
 * Shows a path, under the name inner if the kind can rename; NULL keeps its own. Returns the name
 * that the commands see, which belongs to the sandbox.
 */
const char *sandbox_mount(struct sandbox *sandbox, const char *path, const char *inner,
                          enum access access);

/* Shows an absolute path for reading, and every link that leads to it. /tmp is mounted first. */
void sandbox_expose(struct sandbox *sandbox, const char *path);

/* The words that go before a command, which then starts in folder. */
GPtrArray *sandbox_words(const struct sandbox *sandbox, const char *folder);

/* Gives what the commands may write, and the folder top above it, to the user that they run as. */
bool sandbox_hand_over(const struct sandbox *sandbox, const char *top, GError **err);

/* Why bubblewrap, at program or NULL, may not start under the kernel's settings, and the fix. */
const char *sandbox_advice(const char *program, const char *settings);

/* Fails unless a confined command starts, and cannot read the hidden paths. */
bool sandbox_probe(const struct sandbox *sandbox, const char *folder, GError **err);

#endif
