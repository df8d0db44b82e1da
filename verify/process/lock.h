/*
 * Keeps two vxstalls out of one folder or file. Where flock() fails, as on some shared file
 * systems, the lock is a symbolic link that names its owner's machine and process.
 */
#ifndef VXSTALL_PROCESS_LOCK_H
#define VXSTALL_PROCESS_LOCK_H

#include "base/error.h"

struct lock_request {
    int seconds;    /* to wait for another owner */
    bool read_only; /* it waits for a link, and makes none */
};

/* Returns a descriptor of path, or -1. The lock lasts until it is released, or the program ends. */
int lock_take(const char *path, struct lock_request request, GError **err);
void lock_release(int descriptor);

/* Makes the folder, and takes it without waiting. */
int lock_folder(const char *folder, GError **err);

/* Removes the link of an owner that is known to have ended, on whatever machine. */
void lock_break(const char *path);

#endif
