/* Preloaded, it makes every file system one without locks, of either kind. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
#endif
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <unistd.h>

int flock(int fd, int operation)
{
    (void)fd;
    (void)operation;
    errno = ENOLCK;
    return -1;
}

int fcntl64(int fd, int cmd, ...)
{
    if (cmd == F_GETLK || cmd == F_SETLK || cmd == F_SETLKW) {
        errno = ENOLCK;
        return -1;
    }
    va_list args;
    va_start(args, cmd);
    long argument = va_arg(args, long);
    va_end(args);
    return (int)syscall(SYS_fcntl, fd, cmd, argument);
}

int fcntl(int fd, int cmd, ...) __attribute__((alias("fcntl64")));
