#include "grade/build/sandbox.h"

#include "base/file.h"
#include "base/text.h"
#include "run/process.h"

#include <unistd.h>

const char *const sandbox_names[SANDBOX_KINDS] = {"bwrap", "user", "none"};

struct mount {
    char *outer;
    char *inner;
    enum access access;
};

enum sandbox_kind sandbox_find(const char *name)
{
    enum sandbox_kind kind = 0;
    while (kind < SANDBOX_KINDS && !g_str_equal(sandbox_names[kind], name))
        kind++;
    return kind;
}

static void mount_clear(void *data)
{
    struct mount *mount = data;
    g_free(mount->outer);
    g_free(mount->inner);
}

struct sandbox *sandbox_new(enum sandbox_kind kind, int memory, bool own_user,
                            const GPtrArray *hidden)
{
    struct sandbox *sandbox = g_new(struct sandbox, 1);
    *sandbox = (struct sandbox){kind, memory, own_user && kind != SANDBOX_NONE && geteuid() == 0,
                                hidden, g_array_new(false, false, sizeof(struct mount))};
    g_array_set_clear_func(sandbox->mounts, mount_clear);
    for (const char *const *path =
             ARGV("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc/alternatives",
                  "/etc/ld.so.cache", "/etc/os-release", "/etc/passwd", "/etc/group");
         *path; path++)
        sandbox_mount(sandbox, *path, NULL, ACCESS_READ);
    return sandbox;
}

void sandbox_free(struct sandbox *sandbox)
{
    g_array_unref(sandbox->mounts);
    g_free(sandbox);
}

const char *sandbox_mount(struct sandbox *sandbox, const char *path, const char *inner,
                          enum access access)
{
    struct mount mount = {g_strdup(path),
                          g_strdup(inner && sandbox->kind == SANDBOX_BWRAP ? inner : path), access};
    g_array_append_val(sandbox->mounts, mount);
    return mount.inner;
}

/* Root is exempt from the limit on processes, so each build becomes a user of its own. */
static long own_user(void)
{
    return 50000 + getpid() % 10000;
}

static void add(GPtrArray *words, const char *const *more)
{
    for (; *more; more++)
        g_ptr_array_add(words, g_strdup(*more));
}

static bool is_within(const char *path, const char *folder)
{
    return text_skip(&path, folder) && (!*path || *path == '/' || g_str_equal(folder, "/"));
}

static void add_mount(GPtrArray *words, const struct mount *mount, const GPtrArray *hidden)
{
    /* bubblewrap would make the folders above it closed to other users. */
    for (const char *slash = mount->inner; (slash = strchr(slash + 1, '/'));) {
        g_autofree char *parent = g_strndup(mount->inner, (size_t)(slash - mount->inner));
        add(words, ARGV("--dir", parent));
    }
    add(words, ARGV(mount->access == ACCESS_WRITE ? "--bind" : "--ro-bind-try", mount->outer,
                    mount->inner));
    for (guint i = 0; i < hidden->len; i++) {
        const char *secret = hidden->pdata[i];
        if (is_within(secret, mount->outer))
            add(words, file_is_folder(secret) ? ARGV("--tmpfs", secret)
                                              : ARGV("--ro-bind", "/dev/null", secret));
    }
}

GPtrArray *sandbox_words(const struct sandbox *sandbox, const char *folder)
{
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    if (sandbox->kind == SANDBOX_BWRAP) {
        add(words, ARGV("bwrap", "--unshare-net", "--unshare-pid", "--unshare-ipc", "--unshare-uts",
                        "--die-with-parent", "--proc", "/proc", "--dev", "/dev"));
        for (guint i = 0; i < sandbox->mounts->len; i++)
            add_mount(words, &g_array_index(sandbox->mounts, struct mount, i), sandbox->hidden);
        add(words, ARGV("--remount-ro", "/", "--"));
    }
    if (sandbox->own_user) {
        add(words, ARGV("setpriv", "--clear-groups", "--no-new-privs"));
        g_ptr_array_add(words, g_strdup_printf("--reuid=%ld", own_user()));
        g_ptr_array_add(words, g_strdup_printf("--regid=%ld", own_user()));
    }
    add(words, ARGV("prlimit", "--core=0"));
    g_ptr_array_add(words, g_strdup_printf("--fsize=%lld", SANDBOX_FILE_BYTES));
    g_ptr_array_add(words, g_strdup_printf("--data=%lld", (long long)sandbox->memory << 20));
    if (sandbox->kind != SANDBOX_NONE)
        g_ptr_array_add(words, g_strdup_printf("--nproc=%d", SANDBOX_PROCESSES));
    add(words, ARGV("env", "-C", folder));
    return words;
}

static bool change_owner(const char *option, const char *path, GError **err)
{
    g_autofree char *owner = g_strdup_printf("%ld", own_user());
    g_autofree char *output = process_output(NULL, ARGV("chown", option, owner, path), err);
    return output != NULL;
}

bool sandbox_hand_over(const struct sandbox *sandbox, const char *top, GError **err)
{
    for (guint i = 0; i < sandbox->mounts->len && sandbox->own_user; i++) {
        const struct mount *mount = &g_array_index(sandbox->mounts, struct mount, i);
        if (mount->access == ACCESS_WRITE && !change_owner("-hR", mount->outer, err))
            return false;
    }
    return !sandbox->own_user || change_owner("-h", top, err);
}

bool sandbox_probe(const struct sandbox *sandbox, const char *folder, GError **err)
{
    if (sandbox->kind == SANDBOX_NONE)
        return true;
    if (sandbox->kind == SANDBOX_USER && geteuid() != 0)
        return FAIL(err, "--sandbox user needs root, to change to an unprivileged user");
    g_autoptr(GPtrArray) words = sandbox_words(sandbox, folder);
    const char *script = "for p; do { [ -d \"$p\" ] && ls -A \"$p\" || head -c 1 \"$p\"; } "
                         "2>/dev/null | grep -q '' && echo \"$p\"; done; true";
    add(words, ARGV("sh", "-c", script, "sh"));
    for (guint i = 0; i < sandbox->hidden->len; i++)
        add(words, ARGV(sandbox->hidden->pdata[i]));
    g_ptr_array_add(words, NULL);
    g_autofree char *visible = process_output(NULL, (const char *const *)words->pdata, err);
    if (!visible) {
        g_prefix_error(err,
                       "no sandbox can start (--sandbox none runs students' code without one): ");
        return false;
    }
    return !*visible || FAIL(err, "students' code could read %s; close it to other users",
                             g_strdelimit(visible, "\n", '\0'));
}
