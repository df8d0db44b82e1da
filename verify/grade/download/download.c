#include "grade/download/download.h"

#include "base/file.h"
#include "base/text.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <unistd.h>

#define FOLDER_DEPTH 2 /* a wrapping folder, and the students' own */
#define BLOCK 65536

/* A zip's header before a member: its size up to the name, and where it has two lengths. */
#define LOCAL_HEADER 30
#define NAME_LENGTH_AT 26
#define EXTRA_LENGTH_AT 28
#define LOCAL_SIGNATURE "PK\3\4"
#define MAX_HEADER 8192 /* bytes that are searched for one */
#define UNREADABLE_NAME "a member whose name cannot be read"

typedef struct archive archive_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(archive_t, archive_read_free)

static bool is_junk(const char *name)
{
    const char *base = file_base_name(name);
    return strstr(name, "__MACOSX") || g_str_has_prefix(base, "._") ||
           g_str_equal(base, ".DS_Store") || g_str_equal(base, "Thumbs.db");
}

/* Takes over name and path. */
static void add_member(struct download *download, char *name, char *path, int64_t size)
{
    g_array_append_vals(download->members,
                        &(struct member){.name = name, .path = path, .size = size}, 1);
}

/* Goes into so many levels of folders, and into those that are put around a class. */
static void list_folder(struct download *download, const char *folder, const char *prefix,
                        int depth, int levels)
{
    g_autoptr(GPtrArray) names = file_list(folder, NULL);
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        if (is_junk(names->pdata[i]))
            continue;
        g_autofree char *name =
            g_strconcat(prefix, names->pdata[i], file_is_folder(path) ? "/" : "", NULL);
        bool wraps = g_str_has_suffix(name, "_export/") || g_str_has_suffix(name, "-submissions/");
        bool is_wrapper = wraps && depth < FOLDER_DEPTH;
        bool is_asked_for = depth <= levels && file_is_folder(path);
        if ((is_wrapper || is_asked_for) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK))
            list_folder(download, path, name, depth + 1, levels);
        else
            add_member(download, g_steal_pointer(&name), g_steal_pointer(&path), 0);
    }
}

static struct archive *open_zip(const char *path, bool whole)
{
    g_autoptr(archive_t) archive = archive_read_new();
    if (whole)
        archive_read_support_format_zip_seekable(archive);
    else
        archive_read_support_format_zip_streamable(archive);
    if (archive_read_open_filename(archive, path, BLOCK) != ARCHIVE_OK)
        return NULL;
    return g_steal_pointer(&archive);
}

static bool read_bytes_at(const char *path, off_t start, void *bytes, size_t size)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    ssize_t got = pread(fd, bytes, size, start);
    close(fd);
    return got == (ssize_t)size;
}

static size_t little_endian_16(const unsigned char *bytes)
{
    return bytes[0] | (size_t)bytes[1] << 8;
}

/*
 * libarchive withholds a name that claims to be UTF-8 and is not. Its bytes are in the header that
 * ends where the reader stands.
 */
static char *raw_name(struct archive *archive, const char *path)
{
    unsigned char bytes[MAX_HEADER];
    off_t end = archive_filter_bytes(archive, 0);
    size_t size = (size_t)MIN(end, (off_t)sizeof bytes);
    if (!read_bytes_at(path, end - (off_t)size, bytes, size))
        return g_strdup(UNREADABLE_NAME);
    for (size_t rest = 0; LOCAL_HEADER + rest <= size; rest++) {
        const unsigned char *header = bytes + size - rest - LOCAL_HEADER;
        size_t name = little_endian_16(header + NAME_LENGTH_AT);
        size_t extra = little_endian_16(header + EXTRA_LENGTH_AT);
        if (!memcmp(header, LOCAL_SIGNATURE, strlen(LOCAL_SIGNATURE)) && name + extra == rest)
            return g_strndup((const char *)header + LOCAL_HEADER, name);
    }
    return g_strdup(UNREADABLE_NAME);
}

/* The name of the next member that is no folder and no junk; NULL at the end. */
static char *next_member(struct archive *archive, const char *path, int64_t *size)
{
    for (;;) {
        struct archive_entry *entry;
        int status = archive_read_next_header(archive, &entry);
        if (status == ARCHIVE_EOF || status == ARCHIVE_FATAL)
            return NULL;
        const char *given = archive_entry_pathname(entry);
        g_autofree char *name = given ? g_strdup(given) : raw_name(archive, path);
        *size = archive_entry_size(entry);
        g_strdelimit(name, "\\", '/');
        bool is_folder = archive_entry_filetype(entry) == AE_IFDIR || g_str_has_suffix(name, "/");
        if (!is_folder && !is_junk(name))
            return g_steal_pointer(&name);
    }
}

static void list_zip(struct download *download, struct archive *archive, const char *path)
{
    for (;;) {
        int64_t size;
        char *name = next_member(archive, path, &size);
        if (!name)
            return;
        add_member(download, name, NULL, size);
    }
}

static void member_clear(void *data)
{
    struct member *member = data;
    g_free(member->name);
    g_free(member->path);
}

static struct download *download_new(const char *path)
{
    struct download *download = g_new0(struct download, 1);
    download->path = g_canonicalize_filename(path, NULL);
    download->members = g_array_new(false, false, sizeof(struct member));
    g_array_set_clear_func(download->members, member_clear);
    return download;
}

struct download *download_of_one(const char *path)
{
    struct download *download = download_new(path);
    add_member(download,
               g_strconcat(file_base_name(download->path), file_is_folder(path) ? "/" : "", NULL),
               file_real_path(path), 0);
    return download;
}

struct download *download_open(const char *path, int levels)
{
    struct download *download = download_new(path);
    if (file_is_folder(path)) {
        g_autofree char *prefix = g_strconcat(file_base_name(download->path), "/", NULL);
        list_folder(download, download->path, prefix, 1, levels);
        return download;
    }
    g_autoptr(archive_t) archive = open_zip(path, true);
    download->is_zip = true;
    download->cut_short = !archive;
    if (!archive)
        archive = open_zip(path, false);
    if (archive)
        list_zip(download, archive, path);
    return download;
}

void download_free(struct download *download)
{
    archive_read_free(download->reader);
    g_free(download->path);
    g_array_unref(download->members);
    g_free(download);
}

const struct member *download_member(const struct download *download, guint index)
{
    return &g_array_index(download->members, struct member, index);
}

static bool seek_member(struct download *download, guint index)
{
    if (!download->reader || index < download->next) {
        archive_read_free(download->reader);
        download->reader = open_zip(download->path, true);
        download->next = 0;
    }
    if (!download->reader)
        return false;
    for (; download->next <= index; download->next++) {
        int64_t size;
        g_autofree char *name = next_member(download->reader, download->path, &size);
        if (!name)
            return false;
    }
    return true;
}

enum copy_outcome { COPY_DONE, COPY_DAMAGED, COPY_NOT_WRITTEN };

static enum copy_outcome copy_member(struct download *download, guint index, int fd)
{
    if (!seek_member(download, index))
        return COPY_DAMAGED;
    /* No more is written than was declared, which the caller has held against its limits. */
    int64_t left = download_member(download, index)->size;
    for (;;) {
        char block[BLOCK];
        la_ssize_t got = archive_read_data(download->reader, block, sizeof block);
        if (got == 0)
            return COPY_DONE;
        if (got < 0 || got > left)
            return COPY_DAMAGED;
        left -= got;
        errno = ENOSPC; /* for a short write */
        if (write(fd, block, (size_t)got) != got)
            return COPY_NOT_WRITTEN;
    }
}

bool download_save(struct download *download, guint index, const char *path, GError **err)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (fd < 0)
        return FAIL_ERRNO(err, path);
    enum copy_outcome outcome = copy_member(download, index, fd);
    bool closed = close(fd) == 0;
    if (!closed || outcome == COPY_NOT_WRITTEN)
        return FAIL_ERRNO(err, path);
    if (outcome == COPY_DAMAGED) {
        /* A reader that met damage may not go on. */
        g_clear_pointer(&download->reader, archive_read_free);
        return REFUSE(err, "it is damaged in the download");
    }
    return true;
}
