#include "base/file.h"

#include "base/text.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define MIN_FREE_BYTES (64U << 20)
#define MIN_FREE_INODES 100

bool file_make_folder(const char *path, GError **err)
{
    if (g_mkdir_with_parents(path, 0777) != 0)
        return FAIL_ERRNO(err, path);
    return true;
}

bool file_write(const char *path, const char *text, GError **err)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (!file_make_folder(folder, err))
        return false;
    return g_file_set_contents(path, text, -1, err);
}

bool file_write_in(const char *folder, const char *name, const char *text, GError **err)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return file_write(path, text, err);
}

char *file_read_in(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return NULL;
    return text;
}

bool file_update_in(const char *folder, const char *name, const char *text, GError **err)
{
    g_autofree char *before = file_read_in(folder, name);
    if (!g_strcmp0(before, text))
        return true;
    return file_write_in(folder, name, text, err);
}

/* A tool that ran out of room may have removed its last file, so nearly full counts too. */
bool file_disk_is_full(const char *path, uint64_t more)
{
    struct statvfs disk;
    if (statvfs(path, &disk) != 0)
        return false;
    bool lacks_bytes = disk.f_bavail * disk.f_frsize < more + MIN_FREE_BYTES;
    bool lacks_inodes = disk.f_files > 0 && disk.f_favail < MIN_FREE_INODES;
    return lacks_bytes || lacks_inodes;
}

bool file_is_folder(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_DIR);
}

bool file_exists_in(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

GPtrArray *file_list(const char *folder, GError **err)
{
    g_autoptr(GDir) dir = g_dir_open(folder, 0, err);
    if (!dir)
        return NULL;
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (const char *name = g_dir_read_name(dir); name; name = g_dir_read_name(dir))
        g_ptr_array_add(names, g_strdup(name));
    text_sort(names);
    return names;
}

static bool walk(const char *root, const char *below, bool all, GPtrArray *found, GError **err)
{
    g_autofree char *folder = g_build_filename(root, below, NULL);
    g_autoptr(GPtrArray) names = file_list(folder, err);
    if (!names)
        return false;
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        if (!all && (name[0] == '.' || g_str_equal(name, "__MACOSX")))
            continue;
        g_autofree char *relative = g_build_filename(below, name, NULL);
        g_autofree char *path = g_build_filename(root, relative, NULL);
        struct stat info;
        if (lstat(path, &info) != 0)
            return FAIL_ERRNO(err, path);
        bool links_to_file = S_ISLNK(info.st_mode) && g_file_test(path, G_FILE_TEST_IS_REGULAR);
        if (S_ISREG(info.st_mode) || links_to_file) {
            g_ptr_array_add(found, g_steal_pointer(&relative));
        } else if (S_ISDIR(info.st_mode)) {
            if (!walk(root, relative, all, found, err))
                return false;
        }
    }
    return true;
}

GPtrArray *file_walk(const char *folder, GError **err)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
    if (!walk(folder, "", false, found, err))
        return NULL;
    return g_steal_pointer(&found);
}

GPtrArray *file_walk_all(const char *folder)
{
    GPtrArray *found = g_ptr_array_new_with_free_func(g_free);
    walk(folder, "", true, found, NULL);
    return found;
}

void file_remove_tree(const char *path)
{
    struct stat info;
    if (lstat(path, &info) != 0 || !S_ISDIR(info.st_mode)) {
        unlink(path);
        return;
    }
    chmod(path, 0700);
    g_autoptr(GPtrArray) names = file_list(path, NULL);
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *child = g_build_filename(path, names->pdata[i], NULL);
        file_remove_tree(child);
    }
    rmdir(path);
}

const char *file_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

size_t file_shared_end(const char *path, const char *other)
{
    for (const char *end = path; *end; end++) {
        bool starts_name = end == path || end[-1] == '/';
        if (!starts_name || !g_str_has_suffix(other, end))
            continue;
        size_t before = strlen(other) - strlen(end);
        if (!before || other[before - 1] == '/')
            return strlen(end);
    }
    return 0;
}

char *file_without_copy_number(const char *name)
{
    return text_substitute("(-\\d+| ?\\(\\d+\\))(\\.\\w+)(?=$|/)", "\\2", name);
}

char *file_real_path(const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    if (real)
        return g_steal_pointer(&real);
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    g_autofree char *parent = g_path_get_dirname(whole);
    g_autofree char *known = file_real_path(parent);
    return g_build_filename(known, strrchr(whole, '/'), NULL);
}

const char *file_below(const char *path, const char *folder)
{
    if (!text_skip(&path, folder))
        return NULL;
    if (*path == '/')
        return path + 1;
    if (!*path || g_str_has_suffix(folder, "/"))
        return path;
    return NULL;
}

char *file_expand(const char *path, const char *folder)
{
    if (text_skip(&path, "~/"))
        return g_build_filename(g_get_home_dir(), path, NULL);
    return g_canonicalize_filename(path, folder);
}
