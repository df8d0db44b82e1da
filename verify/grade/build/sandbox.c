#include "grade/build/sandbox.h"

#include "base/file.h"
#include "base/text.h"
#include "process/process.h"

#include <unistd.h>

const char *const sandbox_names[SANDBOX_KINDS] = {"bwrap", "user", "none"};

#define MAX_LINKS 40

static const char *const system_paths[] = {"/usr",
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
    *sandbox = (struct sandbox){.kind = kind,
                                .memory = memory,
                                .own_user = own_user && kind != SANDBOX_NONE && geteuid() == 0,
                                .hidden = hidden,
                                .mounts = g_array_new(false, false, sizeof(struct mount)),
                                .links = g_ptr_array_new_with_free_func(g_free)};
    g_array_set_clear_func(sandbox->mounts, mount_clear);
    for (size_t i = 0; i < G_N_ELEMENTS(system_paths); i++)
        sandbox_mount(sandbox, system_paths[i], NULL, ACCESS_READ);
    return sandbox;
}

void sandbox_free(struct sandbox *sandbox)
{
    g_array_unref(sandbox->mounts);
    g_ptr_array_unref(sandbox->links);
    g_free(sandbox);
}

const char *sandbox_mount(struct sandbox *sandbox, const char *path, const char *inner,
                          enum access access)
{
    struct mount mount = {.outer = g_strdup(path),
                          .inner = g_strdup(inner && sandbox->kind == SANDBOX_BWRAP ? inner : path),
                          .access = access};
    g_array_append_val(sandbox->mounts, mount);
    return mount.inner;
}

static bool is_system(const char *path)
{
    for (size_t i = 0; i < G_N_ELEMENTS(system_paths); i++)
        if (file_below(path, system_paths[i]))
            return true;
    return false;
}

static void note_links(struct sandbox *sandbox, const char *path, int hops)
{
    g_autofree char *parent = g_path_get_dirname(path);
    if (g_str_equal(parent, path) || hops > MAX_LINKS)
        return;
    note_links(sandbox, parent, hops);
    g_autofree char *folder = file_real_path(parent);
    g_autofree char *link = g_build_filename(folder, strrchr(path, '/'), NULL);
    g_autofree char *text = g_file_read_link(link, NULL);
    if (!text || text_in(sandbox->links, link))
        return;
    g_autofree char *target = g_canonicalize_filename(text, folder);
    if (!is_system(link))
        g_ptr_array_add(sandbox->links, g_steal_pointer(&link));
    note_links(sandbox, target, hops + 1);
}

/* Only real paths are mounted, since those are what the hidden ones are compared with. */
void sandbox_expose(struct sandbox *sandbox, const char *path)
{
    g_autofree char *real = file_real_path(path);
    note_links(sandbox, path, 0);
    if (!is_system(real))
        sandbox_mount(sandbox, real, NULL, ACCESS_READ);
}

/* Root is exempt from the limit on processes, so each build becomes a user of its own. */
static long own_user(void)
{
    return 50000 + getpid() % 10000;
}

/* bubblewrap would make the folders above a path closed to other users. */
static void add_parents(GPtrArray *words, const char *path)
{
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        g_autofree char *parent = g_strndup(path, (size_t)(slash - path));
        text_add_all(words, ARGV("--dir", parent));
    }
}

static void add_link(GPtrArray *words, const char *link)
{
    g_autofree char *text = g_file_read_link(link, NULL);
    add_parents(words, link);
    if (text)
        text_add_all(words, ARGV("--symlink", text, link));
}

static void add_mount(GPtrArray *words, const struct mount *mount, const GPtrArray *hidden)
{
    add_parents(words, mount->inner);
    text_add_all(words, ARGV(mount->access == ACCESS_WRITE ? "--bind" : "--ro-bind-try",
                             mount->outer, mount->inner));
    for (guint i = 0; i < hidden->len; i++) {
        const char *secret = hidden->pdata[i];
        if (file_below(secret, mount->outer))
            text_add_all(words, file_is_folder(secret) ? ARGV("--tmpfs", secret)
                                                       : ARGV("--ro-bind", "/dev/null", secret));
    }
}

GPtrArray *sandbox_words(const struct sandbox *sandbox, const char *folder)
{
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    if (sandbox->kind == SANDBOX_BWRAP) {
        text_add_all(words, ARGV("bwrap", "--unshare-net", "--unshare-pid", "--unshare-ipc",
                                 "--unshare-uts", "--die-with-parent", "--proc", "/proc", "--dev",
                                 "/dev"));
        for (guint i = 0, link = 0; i < sandbox->mounts->len; i++) {
            const struct mount *mount = &g_array_index(sandbox->mounts, struct mount, i);
            /* The links follow /tmp, and come before the folders that may cover them. */
            while (i > G_N_ELEMENTS(system_paths) && link < sandbox->links->len)
                add_link(words, sandbox->links->pdata[link++]);
            add_mount(words, mount, sandbox->hidden);
        }
        text_add_all(words, ARGV("--remount-ro", "/", "--"));
    }
    if (sandbox->own_user) {
        text_add_all(words, ARGV("setpriv", "--clear-groups", "--no-new-privs"));
        g_ptr_array_add(words, g_strdup_printf("--reuid=%ld", own_user()));
        g_ptr_array_add(words, g_strdup_printf("--regid=%ld", own_user()));
    }
    text_add_all(words, ARGV("prlimit", "--core=0"));
    g_ptr_array_add(words, g_strdup_printf("--fsize=%lld", SANDBOX_FILE_BYTES));
    g_ptr_array_add(words, g_strdup_printf("--data=%lld", (long long)sandbox->memory << 20));
    if (sandbox->kind != SANDBOX_NONE)
        g_ptr_array_add(words, g_strdup_printf("--nproc=%d", SANDBOX_PROCESSES));
    text_add_all(words, ARGV("env", "-C", folder));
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
    if (!sandbox->own_user)
        return true;
    return change_owner("-h", top, err);
}

const char *sandbox_advice(const char *program, const char *settings)
{
    static const struct {
        const char *setting;
        const char *value;
        const char *advice;
    } causes[] = {
        {"kernel/apparmor_restrict_unprivileged_userns", "1\n",
         "AppArmor forbids user namespaces to bubblewrap, as on Ubuntu 24.04. To allow them, root "
         "puts the line 'abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, "
         "}' "
         "into /etc/apparmor.d/bwrap, and runs 'apparmor_parser -r' on that file. "},
        {"user/max_user_namespaces", "0\n",
         "User namespaces are turned off; root can raise the sysctl user.max_user_namespaces. "},
        {"kernel/unprivileged_userns_clone", "0\n",
         "User namespaces are turned off; root can set the sysctl kernel.unprivileged_userns_clone "
         "to 1. "},
    };
    if (!program)
        return "bubblewrap is not installed; your system has a package, and so has conda-forge, "
               "which needs no root. ";
    for (size_t i = 0; i < G_N_ELEMENTS(causes); i++) {
        g_autofree char *value = file_read_in(settings, causes[i].setting);
        if (!g_strcmp0(value, causes[i].value))
            return causes[i].advice;
    }
    return "A container may forbid user namespaces. ";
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
    text_add_all(words, ARGV("sh", "-c", script, "sh"));
    for (guint i = 0; i < sandbox->hidden->len; i++)
        text_add_all(words, ARGV(sandbox->hidden->pdata[i]));
    g_ptr_array_add(words, NULL);
    g_autofree char *visible = process_output(NULL, (const char *const *)words->pdata, err);
    if (!visible) {
        g_autofree char *program = g_find_program_in_path("bwrap");
        const char *cause =
            sandbox->kind == SANDBOX_BWRAP ? sandbox_advice(program, "/proc/sys") : "";
        g_prefix_error(err,
                       "no sandbox can start. %s'--sandbox none' runs students' code without one. "
                       "The error was: ",
                       cause);
        return false;
    }
    if (*visible)
        return FAIL(err, "students' code could read %s; close it to other users",
                    g_strdelimit(visible, "\n", '\0'));
    return true;
}
