#include "grade/intake/upload.h"

#include "base/file.h"
#include "base/input.h"
#include "base/text.h"
#include "log/log.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define BLOCK 65536
#define STREAM_FROM (1 << 20)

typedef struct archive archive_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(archive_t, archive_read_free)

static void file_clear(void *data)
{
    struct upload_file *file = data;
    g_free(file->path);
    g_bytes_unref(file->bytes);
}

struct upload *upload_new(void)
{
    struct upload *upload = g_new0(struct upload, 1);
    upload->files = g_array_new(false, false, sizeof(struct upload_file));
    g_array_set_clear_func(upload->files, file_clear);
    upload->runs = run_array_new();
    upload->notes = g_ptr_array_new_with_free_func(g_free);
    return upload;
}

void upload_free(struct upload *upload)
{
    g_array_unref(upload->files);
    g_ptr_array_unref(upload->notes);
    g_ptr_array_unref(upload->runs);
    g_free(upload);
}

const struct upload_file *upload_at(const struct upload *upload, guint index)
{
    return &g_array_index(upload->files, struct upload_file, index);
}

char *upload_text(const struct upload_file *file)
{
    g_autoptr(input_t) input = input_open_bytes(file->path, file->bytes, NULL);
    return input ? input_read_text(input, NULL) : NULL;
}

static bool matches(GRegex **regex, const char *pattern, const char *name)
{
    if (!*regex)
        *regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_OPTIMIZE, 0, NULL);
    return g_regex_match(*regex, name, 0, NULL);
}

static const char *shown(const char *path)
{
    size_t digits = strspn(path, G_CSET_DIGITS);
    return path + (digits == 20 && path[digits] == '/' ? digits + 1 : 0);
}

const char *upload_shown_path(const struct upload_file *file)
{
    return shown(file->path);
}

void upload_read_logs(struct upload *upload, GPtrArray *runs)
{
    static GRegex *source;
    for (guint i = 0; i < upload->files->len; i++) {
        const struct upload_file *file = upload_at(upload, i);
        /* The printer's own source has lines that look like a report's. */
        g_autoptr(input_t) input =
            matches(&source, "\\.(c|cc|cpp|h|hpp|sv|vh|py|sh|diff|patch)$", file->path)
                ? NULL
                : input_open_bytes(upload_shown_path(file), file->bytes, NULL);
        if (input)
            log_read_input(input, upload_shown_path(file), runs, NULL);
    }
    while (upload->runs->len)
        g_ptr_array_add(runs, g_ptr_array_steal_index(upload->runs, 0));
    for (guint i = 0; i < runs->len; i++)
        run_accept_misworded(runs->pdata[i]);
}

static struct archive *new_reader(void)
{
    struct archive *archive = archive_read_new();
    archive_read_support_filter_gzip(archive);
    archive_read_support_filter_bzip2(archive);
    archive_read_support_filter_xz(archive);
    archive_read_support_filter_zstd(archive);
    archive_read_support_format_tar(archive);
    archive_read_support_format_zip(archive);
    archive_read_support_format_7zip(archive);
    return archive;
}

static bool is_archive(const char *name)
{
    static GRegex *regex;
    return matches(&regex, "\\.(zip|7z|tar|tgz|tbz2|txz|tar(-\\d+)?\\.(gz|bz2|xz|zst))$", name);
}

/* What a whole checkout brings along that no grade depends on. */
static bool is_clutter(const char *name)
{
    static GRegex *regex;
    return matches(
        &regex,
        "(^|/)(\\.[^./][^/]*|__MACOSX|third_party|[^/]*obj_dir|obj|hw/syn|miscs)(/|$)|"
        "\\.(o|d|a|so|gch|elf|bin|vxbin|dump|vcd|fst|pdf|png|jpe?g|docx|cgltrace|orig|rej)$",
        name);
}

static bool add_bytes(struct upload *upload, const char *name, GBytes *taken, int depth,
                      GError **err);

/* Counts an entry against the limits, and sets *wanted if it is to be read. */
static bool admit(struct upload *upload, const char *name, int64_t size, bool *wanted, GError **err)
{
    upload->unpacked += CLAMP(size, 0, UPLOAD_MAX_UNPACKED + 1);
    if (++upload->entries > UPLOAD_MAX_ENTRIES || upload->unpacked > UPLOAD_MAX_UNPACKED)
        return REFUSE(err, "more than %d files or %lld GiB", UPLOAD_MAX_ENTRIES,
                      UPLOAD_MAX_UNPACKED >> 30);
    *wanted = !is_clutter(name);
    return true;
}

static bool damaged(struct archive *archive, const char *name, GError **err)
{
    const char *reason = archive_error_string(archive);
    return REFUSE(err, "%s is damaged or cut short%s%s", shown(name), reason ? ": " : "",
                  reason ? reason : "");
}

static bool add_archive(struct upload *upload, struct archive *archive, const char *name, int depth,
                        GError **err);

/* A log with a debug trace may be of any size, and so is never held in memory. */
static bool is_streamed(const char *name, int64_t size)
{
    return size > (strstr(name, ".log") || is_archive(name) ? STREAM_FROM : UPLOAD_MAX_FILE);
}

static bool add_stream(struct upload *upload, const char *path, const char *name, int depth,
                       GError **err)
{
    if (is_archive(name)) {
        g_autoptr(archive_t) archive = new_reader();
        return archive_read_open_filename(archive, path, BLOCK) == ARCHIVE_OK
                   ? add_archive(upload, archive, name, depth, err)
                   : damaged(archive, name, err);
    }
    guint before = upload->runs->len;
    g_autoptr(input_t) input = input_open(path, NULL);
    if (!input || !log_read_input(input, shown(name), upload->runs, NULL) ||
        upload->runs->len == before)
        g_ptr_array_add(upload->notes,
                        g_strdup_printf("left out %s: it is large, and holds no run", shown(name)));
    return true;
}

static bool add_large_member(struct upload *upload, struct archive *archive, const char *name,
                             int depth, GError **err)
{
    g_autofree char *path = NULL;
    int fd = g_file_open_tmp(NULL, &path, err);
    if (fd < 0)
        return false;
    close(fd);
    bool saved = upload_save_member(archive, path, err);
    if (!saved)
        g_prefix_error(err, "%s: ", shown(name));
    bool added = saved && add_stream(upload, path, name, depth, err);
    unlink(path);
    return added;
}

static bool add_archive(struct upload *upload, struct archive *archive, const char *name, int depth,
                        GError **err)
{
    if (depth >= UPLOAD_MAX_DEPTH)
        return REFUSE(err, "%s: archives are nested more than %d deep", shown(name),
                      UPLOAD_MAX_DEPTH);
    struct archive_entry *entry;
    int status;
    while ((status = archive_read_next_header(archive, &entry)) == ARCHIVE_OK ||
           status == ARCHIVE_WARN) {
        const char *inner = archive_entry_pathname(entry);
        g_autofree char *path =
            g_strdelimit(g_strconcat(name, "/", inner ? inner : "?", NULL), "\\", '/');
        bool wanted;
        if (!admit(upload, path, archive_entry_size(entry), &wanted, err))
            return false;
        if (!wanted || archive_entry_filetype(entry) != AE_IFREG)
            continue;
        if (is_streamed(path, archive_entry_size(entry))) {
            if (!add_large_member(upload, archive, path, depth + 1, err))
                return false;
            continue;
        }
        /* The size in a header may lie. */
        g_autoptr(GByteArray) bytes = g_byte_array_new();
        guint8 block[BLOCK];
        la_ssize_t got;
        while ((got = archive_read_data(archive, block, sizeof block)) > 0 &&
               bytes->len <= UPLOAD_MAX_FILE)
            g_byte_array_append(bytes, block, (guint)got);
        if (got)
            return damaged(archive, path, err);
        if (!add_bytes(upload, path, g_byte_array_free_to_bytes(g_steal_pointer(&bytes)), depth + 1,
                       err))
            return false;
    }
    return status == ARCHIVE_EOF || damaged(archive, name, err);
}

static bool add_bytes(struct upload *upload, const char *name, GBytes *taken, int depth,
                      GError **err)
{
    g_autoptr(GBytes) bytes = taken;
    size_t size;
    const char *data = g_bytes_get_data(bytes, &size);
    if ((upload->kept += size) > UPLOAD_MAX_KEPT)
        return REFUSE(err, "more than %d MiB of source and text", UPLOAD_MAX_KEPT >> 20);
    if (is_archive(name)) {
        g_autoptr(archive_t) archive = new_reader();
        return archive_read_open_memory(archive, data, size) == ARCHIVE_OK
                   ? add_archive(upload, archive, name, depth, err)
                   : damaged(archive, name, err);
    }
    if (size >= 4 && !memcmp(data, "\177ELF", 4)) {
        upload->kept -= size;
        return true;
    }
    struct upload_file file = {g_strdup(name), g_steal_pointer(&bytes)};
    g_array_append_val(upload->files, file);
    return true;
}

static bool add_path(struct upload *upload, const char *path, const char *name, bool named,
                     GError **err)
{
    struct stat info;
    /* A link that a student made could point at the solution. */
    if ((named ? stat(path, &info) : lstat(path, &info)) != 0)
        return FAIL_ERRNO(err, path);
    bool wanted;
    if (!admit(upload, name, S_ISREG(info.st_mode) ? info.st_size : 0, &wanted, err))
        return false;
    if (wanted && S_ISREG(info.st_mode) && (is_archive(name) || is_streamed(name, info.st_size)))
        return add_stream(upload, path, name, 0, err);
    if (wanted && S_ISREG(info.st_mode)) {
        char *data;
        size_t size;
        return g_file_get_contents(path, &data, &size, err) &&
               add_bytes(upload, name, g_bytes_new_take(data, size), 0, err);
    }
    if (!wanted || !S_ISDIR(info.st_mode))
        return true;
    g_autoptr(GPtrArray) names = file_list(path, err);
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *child = g_build_filename(path, names->pdata[i], NULL);
        g_autofree char *child_name = g_build_filename(name, names->pdata[i], NULL);
        if (!add_path(upload, child, child_name, false, err))
            return false;
    }
    return names != NULL;
}

bool upload_add(struct upload *upload, const char *path, const char *name, GError **err)
{
    return add_path(upload, path, name, true, err);
}

bool upload_save_member(struct archive *archive, const char *path, GError **err)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (fd < 0)
        return FAIL_ERRNO(err, path);
    char block[BLOCK];
    int64_t total = 0;
    la_ssize_t got;
    bool written = true;
    while (written && (got = archive_read_data(archive, block, sizeof block)) > 0 &&
           (total += got) <= UPLOAD_MAX_UNPACKED)
        written = write(fd, block, (size_t)got) == got;
    if (close(fd) != 0 || !written)
        return FAIL_ERRNO(err, path);
    return !got || REFUSE(err, "it is damaged, or over %lld GiB", UPLOAD_MAX_UNPACKED >> 30);
}
