/* Bytes under a path, for code that reads files. */
#ifndef VXSTALL_TESTS_MEMORY_FILE_H
#define VXSTALL_TESTS_MEMORY_FILE_H

#include <glib.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* The path holds until the next call. */
static inline const char *memory_file(const void *bytes, size_t size)
{
    static int fd = -1;
    static char path[32];
    if (fd < 0)
        fd = memfd_create("test", 0);
    if (ftruncate(fd, 0) != 0 || pwrite(fd, bytes, size, 0) != (ssize_t)size)
        abort();
    g_snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    return path;
}

#endif
