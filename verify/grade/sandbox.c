#include "grade/sandbox.h"

#include "base/file.h"
#include "base/text.h"
#include "run/process.h"

#include <unistd.h>

static bool is_mode(const struct confinement *confinement, const char *mode)
{
    return g_str_equal(json_get_text(confinement->setup, "sandbox"), mode);
}

/* Root is exempt from the limit on processes, so each build becomes a user of its own. */
static long own_user(const struct confinement *confinement)
{
    return geteuid() == 0 && !confinement->trusted && !is_mode(confinement, "none")
               ? 50000 + getpid() % 10000
               : 0;
}

static void add(GPtrArray *words, const char *const *more)
{
    for (; *more; more++)
        g_ptr_array_add(words, g_strdup(*more));
}

static char *outer_path(const struct confinement *confinement, const char *name)
{
    if (g_str_equal(name, "cache"))
        return g_strdup(confinement->cache);
    return g_str_equal(name, "wrapper") ? g_strdup(confinement->wrapper)
                                        : g_build_filename(confinement->job, name, NULL);
}

char *sandbox_path(const struct confinement *confinement, const char *name)
{
    if (!is_mode(confinement, "bwrap"))
        return outer_path(confinement, name);
    return g_strconcat(g_str_equal(name, "tmp") ? "/" : "/vxstall/", name, NULL);
}

static void bind_own(GPtrArray *words, const struct confinement *confinement, const char *name,
                     bool writable)
{
    g_autofree char *outer = outer_path(confinement, name);
    g_autofree char *inner = sandbox_path(confinement, name);
    add(words, ARGV(writable ? "--bind" : "--ro-bind", outer, inner));
}

static bool is_within(const char *path, const char *folder)
{
    return text_skip(&path, folder) && (!*path || *path == '/' || g_str_equal(folder, "/"));
}

static void expose(GPtrArray *words, const char *path, const json_t *hidden)
{
    /* bubblewrap would make the folders above it closed to other users. */
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        g_autofree char *parent = g_strndup(path, (size_t)(slash - path));
        add(words, ARGV("--dir", parent));
    }
    add(words, ARGV("--ro-bind-try", path, path));
    for (size_t i = 0; i < json_array_size(hidden); i++) {
        const char *secret = json_string_value(json_array_get(hidden, i));
        if (is_within(secret, path))
            add(words, file_is_folder(secret) ? ARGV("--tmpfs", secret)
                                              : ARGV("--ro-bind", "/dev/null", secret));
    }
}

static void add_bubblewrap(GPtrArray *words, const struct confinement *confinement)
{
    static const char *const system[] = {"/usr",
                                         "/bin",
                                         "/sbin",
                                         "/lib",
                                         "/lib32",
                                         "/lib64",
                                         "/etc/alternatives",
                                         "/etc/ld.so.cache",
                                         "/etc/os-release",
                                         "/etc/passwd",
                                         "/etc/group"};
    const json_t *hidden = json_object_get(confinement->setup, "hide");
    const json_t *exposed = json_object_get(confinement->setup, "expose");
    add(words, ARGV("bwrap", "--unshare-net", "--unshare-pid", "--unshare-ipc", "--unshare-uts",
                    "--die-with-parent", "--proc", "/proc", "--dev", "/dev", "--dir", "/vxstall"));
    bind_own(words, confinement, "tmp", true);
    for (size_t i = 0; i < G_N_ELEMENTS(system); i++)
        expose(words, system[i], hidden);
    for (size_t i = 0; i < json_array_size(exposed); i++)
        expose(words, json_string_value(json_array_get(exposed, i)), hidden);
    bind_own(words, confinement, "source", confinement->trusted);
    bind_own(words, confinement, "cache", confinement->trusted);
    bind_own(words, confinement, "wrapper", false);
    bind_own(words, confinement, "build", true);
    add(words, ARGV("--remount-ro", "/", "--"));
}

GPtrArray *sandbox_words(const struct confinement *confinement)
{
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    long user = own_user(confinement);
    if (is_mode(confinement, "bwrap"))
        add_bubblewrap(words, confinement);
    if (user) {
        add(words, ARGV("setpriv", "--clear-groups", "--no-new-privs"));
        g_ptr_array_add(words, g_strdup_printf("--reuid=%ld", user));
        g_ptr_array_add(words, g_strdup_printf("--regid=%ld", user));
    }
    add(words, ARGV("prlimit", "--core=0"));
    g_ptr_array_add(words, g_strdup_printf("--fsize=%lld", SANDBOX_FILE_BYTES));
    g_ptr_array_add(words, g_strdup_printf("--data=%" PRId64,
                                           json_get_int(confinement->setup, "memory") << 20));
    if (!is_mode(confinement, "none"))
        g_ptr_array_add(words, g_strdup_printf("--nproc=%d", SANDBOX_PROCESSES));
    add(words, ARGV("env", "-C"));
    g_ptr_array_add(words, sandbox_path(confinement, "build"));
    return words;
}

bool sandbox_hand_over(const struct confinement *confinement, GError **err)
{
    if (!own_user(confinement))
        return true;
    g_autofree char *owner = g_strdup_printf("%ld", own_user(confinement));
    g_autofree char *output =
        process_output(confinement->job, ARGV("chown", "-hR", owner, "build", "tmp"), err);
    g_autofree char *top =
        output ? process_output(confinement->job, ARGV("chown", owner, "."), err) : NULL;
    return top != NULL;
}

bool sandbox_probe(const struct confinement *confinement, GError **err)
{
    if (is_mode(confinement, "none"))
        return true;
    if (is_mode(confinement, "user") && geteuid() != 0)
        return FAIL(err, "--sandbox user needs root, to change to an unprivileged user");
    g_autoptr(GPtrArray) words = sandbox_words(confinement);
    const char *script = "for p; do { [ -d \"$p\" ] && ls -A \"$p\" || head -c 1 \"$p\"; } "
                         "2>/dev/null | grep -q '' && echo \"$p\"; done; true";
    add(words, ARGV("sh", "-c", script, "sh"));
    const json_t *hidden = json_object_get(confinement->setup, "hide");
    for (size_t i = 0; i < json_array_size(hidden); i++)
        add(words, ARGV(json_string_value(json_array_get(hidden, i))));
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
