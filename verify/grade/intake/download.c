#include "grade/intake/download.h"

#include "base/file.h"
#include "base/text.h"
#include "grade/intake/upload.h"

#include <archive.h>
#include <archive_entry.h>

#define FOLDER_DEPTH 2 /* a wrapping folder, and the students' own */

typedef struct archive archive_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(archive_t, archive_read_free)

static bool is_litter(const char *name)
{
    const char *base = strrchr(name, '/') ? strrchr(name, '/') + 1 : name;
    return strstr(name, "__MACOSX") || *base == '.' || g_str_equal(base, "Thumbs.db");
}

/* Goes only into the folders that Gradescope and GitHub Classroom put around a class. */
static void list_folder(struct download *download, const char *folder, const char *prefix,
                        int depth)
{
    g_autoptr(GPtrArray) names = file_list(folder, NULL);
    for (guint i = names ? names->len : 0; i-- > 0;)
        if (is_litter(names->pdata[i]))
            g_ptr_array_remove_index(names, i);
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        if (g_file_test(path, G_FILE_TEST_IS_SYMLINK) && file_is_folder(path))
            continue;
        g_autofree char *name =
            g_strconcat(prefix, names->pdata[i], file_is_folder(path) ? "/" : "", NULL);
        bool wraps = g_str_has_suffix(name, "_export/") || g_str_has_suffix(name, "-submissions/");
        if (depth < FOLDER_DEPTH && wraps) {
            list_folder(download, path, name, depth + 1);
        } else {
            g_ptr_array_add(download->names, g_steal_pointer(&name));
            g_ptr_array_add(download->places, g_steal_pointer(&path));
        }
    }
}

static struct archive *open_zip(const char *path, bool whole)
{
    g_autoptr(archive_t) archive = archive_read_new();
    if (whole)
        archive_read_support_format_zip_seekable(archive);
    else
        archive_read_support_format_zip_streamable(archive);
    return archive_read_open_filename(archive, path, 65536) == ARCHIVE_OK
               ? g_steal_pointer(&archive)
               : NULL;
}

/* The next regular file that is no litter; NULL at the end. */
static const char *next_member(struct archive *archive)
{
    struct archive_entry *entry;
    for (int status; (status = archive_read_next_header(archive, &entry)) != ARCHIVE_EOF &&
                     status != ARCHIVE_FATAL;) {
        const char *name = archive_entry_pathname(entry);
        if (name && archive_entry_filetype(entry) == AE_IFREG && !is_litter(name))
            return name;
    }
    return NULL;
}

struct download *download_open(const char *path)
{
    struct download *download = g_new0(struct download, 1);
    download->path = g_canonicalize_filename(path, NULL);
    download->names = g_ptr_array_new_with_free_func(g_free);
    download->places = g_ptr_array_new_with_free_func(g_free);
    if (file_is_folder(path)) {
        g_autofree char *name = g_path_get_basename(download->path);
        g_autofree char *prefix = g_strconcat(name, "/", NULL);
        list_folder(download, download->path, prefix, 1);
        return download;
    }
    g_autoptr(archive_t) archive = open_zip(path, true);
    download->cut_short = !archive;
    archive = archive ? archive : open_zip(path, false);
    for (const char *name; archive && (name = next_member(archive));)
        g_ptr_array_add(download->names, g_strdelimit(g_strdup(name), "\\", '/'));
    return download;
}

void download_free(struct download *download)
{
    g_free(download->path);
    g_ptr_array_unref(download->names);
    g_ptr_array_unref(download->places);
    g_free(download);
}

bool download_unpack(struct download *download, const char *scratch, GError **err)
{
    if (download->places->len)
        return true;
    g_autofree char *digest = text_digest(download->path);
    g_autoptr(archive_t) archive = open_zip(download->path, true);
    if (!file_make_folder(scratch, err))
        return false;
    for (guint i = 0; i < download->names->len; i++) {
        g_autofree char *place = g_strdup_printf("%s/%s-%u", scratch, digest, i);
        g_autoptr(GError) error = NULL;
        bool saved = archive && next_member(archive) && upload_save_member(archive, place, &error);
        if (error && !error_is_refusal(error)) {
            g_propagate_error(err, g_steal_pointer(&error));
            return false;
        }
        g_ptr_array_add(download->places, saved ? g_steal_pointer(&place) : NULL);
        if (saved)
            continue;
        /* A reader that met damage may not go on, so a new one is moved past this member. */
        g_clear_pointer(&archive, archive_read_free);
        archive = open_zip(download->path, true);
        for (guint passed = 0; archive && passed <= i; passed++)
            next_member(archive);
    }
    return true;
}
