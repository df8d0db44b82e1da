#include "vortex/job/copy.h"

#include "base/file.h"
#include "base/text.h"
#include "process/process.h"

#include <sys/stat.h>
#include <unistd.h>

#define LIBRARIES "third_party"

bool copy_tree(const char *from, const char *to, enum copy_kind kind, GError **err)
{
    static const char *const options[][2] = {
        [COPY_FILES] = {"--preserve=mode,timestamps", "--reflink=auto"},
        [COPY_LINKS] = {"--preserve=all", "--link"},
        [COPY_CHANGES] = {"--no-preserve=mode", "--remove-destination"},
    };
    g_autofree char *parent = g_path_get_dirname(to);
    if (!file_make_folder(parent, err))
        return false;
    /* The copy may be for another user to read. */
    mode_t mask = umask(022);
    bool copied = process_call(
        NULL, ARGV("cp", "-RPT", options[kind][0], options[kind][1], "--", from, to), err);
    umask(mask);
    return copied;
}

/* Makes a folder of its own below root, where there may be a link so far. */
static bool make_own(const char *root, const char *folder, bool with_links, GError **err)
{
    g_autofree char *copy = g_build_filename(root, folder, NULL);
    if (g_file_test(copy, G_FILE_TEST_IS_SYMLINK))
        unlink(copy);
    else if (file_is_folder(copy))
        return true;
    if (!file_make_folder(copy, err))
        return false;
    g_autoptr(GPtrArray) names = with_links ? file_list(folder, NULL) : NULL;
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *target = g_build_filename(folder, names->pdata[i], NULL);
        g_autofree char *link = g_build_filename(copy, names->pdata[i], NULL);
        if (symlink(target, link) != 0)
            return FAIL_ERRNO(err, link);
    }
    return true;
}

static bool make_way(const char *root, const char *folder, GError **err)
{
    for (const char *slash = folder; slash; slash = strchr(slash + 1, '/')) {
        g_autofree char *above = g_strndup(folder, (size_t)(slash + 1 - folder));
        /* A final slash would follow the link that is to be replaced. */
        if (slash > folder)
            above[slash - folder] = '\0';
        if (!make_own(root, above, true, err))
            return false;
    }
    return make_own(root, folder, false, err);
}

/* A text file's copy has new wherever it had old, unless that is NULL. */
static bool copy_file(const char *path, const char *copy, const char *old, const char *new,
                      GError **err)
{
    g_autofree char *bytes = NULL;
    size_t size;
    struct stat info;
    if (stat(path, &info) != 0)
        return FAIL_ERRNO(err, path);
    if (!g_file_get_contents(path, &bytes, &size, err))
        return false;
    g_autoptr(GString) text = g_string_new_len(bytes, (gssize)size);
    if (old && strlen(bytes) == size)
        g_string_replace(text, old, new, 0);
    g_autofree char *parent = g_path_get_dirname(copy);
    if (!file_make_folder(parent, err))
        return false;
    return g_file_set_contents_full(copy, text->str, (gssize)text->len, G_FILE_SET_CONTENTS_NONE,
                                    (int)(info.st_mode & 0777) | S_IWUSR, err);
}

bool copy_sources(const char *source, const char *to, GError **err)
{
    g_autoptr(GHashTable) inputs = inputs_of_checkout(source);
    g_autoptr(GPtrArray) keys = text_table_keys(inputs);
    for (guint i = 0; i < keys->len; i++) {
        g_autofree char *path = g_build_filename(source, keys->pdata[i], NULL);
        g_autofree char *copy = g_build_filename(to, keys->pdata[i], NULL);
        bool is_library = g_str_has_prefix(keys->pdata[i], LIBRARIES "/");
        if (!is_library && !copy_file(path, copy, NULL, NULL, err))
            return false;
    }
    for (const char *const *name = ARGV(".pc", "patches"); *name; name++) {
        g_autofree char *path = g_build_filename(source, *name, NULL);
        g_autofree char *copy = g_build_filename(to, *name, NULL);
        if (file_is_folder(path) && !copy_tree(path, copy, COPY_FILES, err))
            return false;
    }
    g_autofree char *libraries = g_build_filename(source, LIBRARIES, NULL);
    g_autofree char *link = g_build_filename(to, LIBRARIES, NULL);
    if (file_is_folder(libraries) && symlink(libraries, link) != 0)
        return FAIL_ERRNO(err, link);
    return true;
}

static bool copy_input(const struct build *build, const char *path, const char *root, GError **err)
{
    g_autofree char *copy = g_build_filename(root, path, NULL);
    if (file_exists_in(copy, NULL))
        return true;
    g_autofree char *moved = g_build_filename(root, build->folder, NULL);
    return copy_file(path, copy, build->folder, moved, err);
}

bool copy_inputs(const struct build *build, GHashTable *inputs, const char *folder,
                 const char *root, GError **err)
{
    if (!make_way(root, folder, err))
        return false;
    g_autoptr(GPtrArray) keys = text_table_keys(inputs);
    for (guint i = 0; i < keys->len; i++) {
        g_autofree char *path = input_path(build, keys->pdata[i]);
        if (file_below(path, folder) && !copy_input(build, path, root, err))
            return false;
    }
    return true;
}
