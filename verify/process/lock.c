#include "process/lock.h"

#include "base/file.h"
#include "base/text.h"
#include "process/process.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#define LINK ".vxstall-lock"
#define TRIES_A_SECOND 10

enum attempt { ATTEMPT_TAKEN, ATTEMPT_BUSY, ATTEMPT_ELSEWHERE, ATTEMPT_FAILED };

static GHashTable *links; /* a descriptor -> the link that we made for it */

static char *link_of(const char *path)
{
    return g_strconcat(path, file_is_folder(path) ? "/" : "", LINK, NULL);
}

static void remove_link(void *link)
{
    unlink(link);
    g_free(link);
}

static void release_all(void)
{
    g_clear_pointer(&links, g_hash_table_unref);
}

static bool is_running(pid_t pid)
{
    if (kill(pid, 0) == 0)
        return true;
    return errno == EPERM;
}

static enum attempt try_link(int descriptor, const char *link, bool read_only)
{
    g_autofree char *machine = g_strconcat(g_get_host_name(), ":", NULL);
    g_autofree char *owner = g_file_read_link(link, NULL);
    if (owner) {
        const char *pid = owner;
        if (!text_skip(&pid, machine))
            return ATTEMPT_ELSEWHERE;
        if (is_running((pid_t)g_ascii_strtoll(pid, NULL, 10)))
            return ATTEMPT_BUSY;
    }
    if (read_only)
        return ATTEMPT_TAKEN;
    if (owner)
        unlink(link);
    g_autofree char *own = g_strdup_printf("%s%d", machine, getpid());
    if (symlink(own, link) != 0)
        return errno == EEXIST ? ATTEMPT_BUSY : ATTEMPT_FAILED;
    if (!links) {
        links = g_hash_table_new_full(NULL, NULL, NULL, remove_link);
        (void)atexit(release_all);
    }
    g_hash_table_insert(links, GINT_TO_POINTER(descriptor), g_strdup(link));
    return ATTEMPT_TAKEN;
}

static enum attempt try_lock(int descriptor, const char *link, bool read_only)
{
    if (flock(descriptor, LOCK_EX | LOCK_NB) == 0)
        return ATTEMPT_TAKEN;
    if (errno == EWOULDBLOCK)
        return ATTEMPT_BUSY;
    return try_link(descriptor, link, read_only);
}

static enum attempt wait_for_lock(int descriptor, const char *link, struct lock_request request)
{
    for (long tries = 0;; tries++) {
        enum attempt attempt = try_lock(descriptor, link, request.read_only);
        bool out_of_time = tries / TRIES_A_SECOND >= request.seconds;
        if (attempt != ATTEMPT_BUSY || out_of_time || process_interruption())
            return attempt;
        g_usleep(G_USEC_PER_SEC / TRIES_A_SECOND);
    }
}

int lock_take(const char *path, struct lock_request request, GError **err)
{
    g_autofree char *link = link_of(path);
    int flags = file_is_folder(path) ? O_RDONLY : O_RDWR | O_CREAT;
    int descriptor = open(path, flags | O_CLOEXEC, 0600);
    enum attempt attempt = ATTEMPT_FAILED;
    if (descriptor >= 0)
        attempt = wait_for_lock(descriptor, link, request);
    if (attempt == ATTEMPT_TAKEN)
        return descriptor;
    if (attempt == ATTEMPT_FAILED)
        error_set(err, ERROR_OTHER, "%s cannot be locked: %s", path, g_strerror(errno));
    else if (attempt == ATTEMPT_BUSY)
        error_set(err, ERROR_OTHER, "%s: another vxstall is at work in it", path);
    else
        error_set(err, ERROR_OTHER,
                  "%s: a vxstall on another machine is at work in it; if that has ended, remove %s",
                  path, link);
    if (descriptor >= 0)
        close(descriptor);
    return -1;
}

void lock_release(int descriptor)
{
    if (links)
        g_hash_table_remove(links, GINT_TO_POINTER(descriptor));
    close(descriptor);
}

int lock_folder(const char *folder, GError **err)
{
    if (!file_make_folder(folder, err))
        return -1;
    return lock_take(folder, (struct lock_request){0}, err);
}

void lock_break(const char *path)
{
    remove_link(link_of(path));
}
