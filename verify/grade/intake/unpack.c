#include "grade/intake/unpack.h"

#include "base/file.h"
#include "base/text.h"
#include "grade/intake/kind.h"
#include "vortex/log/log.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define BLOCK 65536

typedef struct archive archive_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(archive_t, archive_read_free)

struct unpacker {
    const struct assignment *assignment;
    GPtrArray *files;
    struct ledger *ledger;
    GPtrArray *digests;
    uint64_t upload;
    size_t entries;   /* files and folders so far */
    size_t kept;      /* bytes that are held in memory */
    int64_t unpacked; /* bytes that were read or passed over */
    size_t room;      /* bytes of memory that are left for runs */
    GError *stop; /* a limit that was passed, which is ERROR_REFUSED, or a fault of the machine */
};

/* The bytes of a file on the disk, or of an archive's current member. */
typedef struct stream {
    struct unpacker *unpacker;
    const char *name;
    int fd;
    struct archive *archive;
    GByteArray *head; /* all of it, unless it is large */
    bool large;
    size_t replayed; /* bytes of head that read_again() has given out */
    bool damaged;
    GChecksum *sum;
    guint8 *block;
} stream_t;

static void stream_clear(struct stream *stream)
{
    g_byte_array_unref(stream->head);
    g_checksum_free(stream->sum);
    g_free(stream->block);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(stream_t, stream_clear)

struct handed_file *handed_file_new(char *name, uint64_t upload, char *text)
{
    struct handed_file *file = g_new(struct handed_file, 1);
    *file = (struct handed_file){.name = name, .upload = upload, .text = text};
    return file;
}

void handed_file_free(struct handed_file *file)
{
    g_free(file->name);
    g_free(file->text);
    g_free(file->problem);
    g_clear_pointer(&file->bundle, g_bytes_unref);
    g_clear_pointer(&file->runs, g_ptr_array_unref);
    g_free(file);
}

int handed_file_latest_first(const void *a, const void *b)
{
    uint64_t first = (*(const struct handed_file *const *)a)->upload;
    uint64_t second = (*(const struct handed_file *const *)b)->upload;
    return (first < second) - (first > second);
}

static struct handed_file *add_file(struct unpacker *unpacker, const char *name)
{
    struct handed_file *file = handed_file_new(g_strdup(name), unpacker->upload, NULL);
    g_ptr_array_add(unpacker->files, file);
    return file;
}

static void add_problem(struct unpacker *unpacker, const char *name, enum refusal refusal,
                        const char *problem)
{
    struct handed_file *file = add_file(unpacker, name);
    file->refusal = refusal;
    file->problem = g_strdup(problem);
}

static void add_damaged(struct unpacker *unpacker, const char *name)
{
    add_problem(unpacker, name, REFUSAL_UNREADABLE,
                "it is damaged or cut short, or needs a password; hand it in again as a plain zip");
}

/* Sets unpacker->stop if a limit is passed, or would be with so many bytes more. */
static bool within_limits(struct unpacker *unpacker, int64_t announced)
{
    if (unpacker->stop)
        return false;
    if (unpacker->entries > HANDIN_MAX_FILES || announced > HANDIN_MAX_BYTES - unpacker->unpacked)
        return REFUSE(&unpacker->stop, "it has more than %d files or %lld GiB", HANDIN_MAX_FILES,
                      HANDIN_MAX_BYTES >> 30);
    if (unpacker->kept > UNPACK_MAX_KEPT)
        return REFUSE(&unpacker->stop, "it has more than %d MiB of source and text",
                      UNPACK_MAX_KEPT >> 20);
    return true;
}

/* Reads bytes that have not been read before. Returns their number, or -1. */
static gssize read_fresh(struct stream *stream, void *buffer, size_t size)
{
    struct unpacker *unpacker = stream->unpacker;
    if (!within_limits(unpacker, 0))
        return -1;
    gssize got;
    if (stream->archive)
        got = archive_read_data(stream->archive, buffer, size);
    else
        got = read(stream->fd, buffer, size);
    if (got < 0) {
        if (!stream->archive)
            (void)FAIL_ERRNO(&unpacker->stop, stream->name);
        stream->damaged = true;
        return -1;
    }
    g_checksum_update(stream->sum, buffer, got);
    unpacker->unpacked += got;
    return got;
}

/* Reads from the start once more, and then on. */
static gssize read_again(void *data, char *buffer, size_t size)
{
    struct stream *stream = data;
    size_t count = MIN(size, stream->head->len - stream->replayed);
    if (!count && stream->large)
        return read_fresh(stream, buffer, size);
    if (!count)
        return 0;
    memcpy(buffer, stream->head->data + stream->replayed, count);
    stream->replayed += count;
    return (gssize)count;
}

static la_ssize_t read_for_archive(struct archive *archive G_GNUC_UNUSED, void *data,
                                   const void **buffer)
{
    struct stream *stream = data;
    *buffer = stream->block;
    return read_again(stream, (char *)stream->block, BLOCK);
}

/* Every filter and format that libarchive reads without running another program. */
static struct archive *new_reader(void)
{
    static int (*const supports[])(struct archive *) = {
        archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
        archive_read_support_filter_xz,   archive_read_support_filter_lzma,
        archive_read_support_filter_lzip, archive_read_support_filter_zstd,
        archive_read_support_filter_lz4,  archive_read_support_filter_compress,
        archive_read_support_filter_uu,   archive_read_support_format_tar,
        archive_read_support_format_zip,  archive_read_support_format_7zip,
        archive_read_support_format_rar,  archive_read_support_format_rar5,
        archive_read_support_format_cpio, archive_read_support_format_cab,
        archive_read_support_format_lha,  archive_read_support_format_iso9660,
        archive_read_support_format_raw};
    struct archive *archive = archive_read_new();
    for (size_t i = 0; i < G_N_ELEMENTS(supports); i++)
        supports[i](archive);
    return archive;
}

/* Office's, OpenDocument's and Apple's documents are zips. */
static bool is_document(const GByteArray *head)
{
    g_autoptr(archive_t) archive = archive_read_new();
    archive_read_support_format_zip(archive);
    if (archive_read_open_memory(archive, head->data, head->len) != ARCHIVE_OK)
        return false;
    struct archive_entry *entry;
    while (archive_read_next_header(archive, &entry) == ARCHIVE_OK) {
        const char *path = text_or_empty(archive_entry_pathname(entry));
        if (text_matches("^(\\[Content_Types\\]\\.xml|mimetype|Index/Document\\.iwa)$", path))
            return true;
    }
    return false;
}

static void add_stream(struct unpacker *unpacker, const char *name, int fd, struct archive *archive,
                       int depth);

static void add_link(struct unpacker *unpacker, const char *name)
{
    if (name_is_work(name) || g_str_has_suffix(name, ".log"))
        add_problem(unpacker, name, REFUSAL_NOT_UNDERSTOOD,
                    "it is a link, which is not followed; hand in the file itself");
    else
        ledger_set_aside(unpacker->ledger, name, "a link");
}

/* Counts an entry. Returns whether it is to be opened. */
static bool admit(struct unpacker *unpacker, const char *name, int64_t size)
{
    const char *clutter = name_is_clutter(name);
    unpacker->entries++;
    if (!within_limits(unpacker, size))
        return false;
    if (clutter) {
        unpacker->unpacked += MAX(size, 0);
        ledger_set_aside(unpacker->ledger, name, "%s", clutter);
    }
    return !clutter;
}

static void add_mislaid(struct unpacker *unpacker, const char *name, int fd,
                        struct archive *archive);

/* Whether a file in a folder that is set aside may be part of the work all the same. */
static bool may_be_mislaid(const struct unpacker *unpacker, const char *name)
{
    if (unpacker->stop)
        return false;
    g_autofree char *plain = name_plain(name);
    for (char **path = unpacker->assignment->files; *path; path++)
        if (g_ascii_strcasecmp(plain, file_base_name(*path)) == 0)
            return true;
    return g_str_has_suffix(plain, ".diff") || g_str_has_suffix(plain, ".patch");
}

static bool is_read(int status)
{
    return status == ARCHIVE_OK || status == ARCHIVE_WARN;
}

static void add_member(struct unpacker *unpacker, struct archive *archive,
                       struct archive_entry *entry, const char *name, int depth)
{
    const char *inner = archive_entry_pathname(entry);
    g_autofree char *path = g_strconcat(name, "/", inner ? inner : "?", NULL);
    g_strdelimit(path, "\\", '/');
    if (!admit(unpacker, path, archive_entry_size(entry))) {
        if (archive_entry_filetype(entry) == AE_IFREG && may_be_mislaid(unpacker, path))
            add_mislaid(unpacker, path, -1, archive);
        return;
    }
    if (archive_entry_hardlink(entry))
        ledger_set_aside(unpacker->ledger, path, "a second name of another file");
    else if (archive_entry_filetype(entry) == AE_IFREG)
        add_stream(unpacker, path, -1, archive, depth + 1);
    else
        add_link(unpacker, path);
}

/* Returns false if the archive is damaged or cut short. entry is its first. */
static bool add_members(struct unpacker *unpacker, struct archive *archive,
                        struct archive_entry *entry, const char *name, int depth)
{
    int status = ARCHIVE_OK;
    while (is_read(status)) {
        bool folder = archive_entry_filetype(entry) == AE_IFDIR;
        if (folder)
            unpacker->entries++;
        if (!within_limits(unpacker, 0))
            return true;
        if (!folder)
            add_member(unpacker, archive, entry, name, depth);
        status = archive_read_next_header(archive, &entry);
    }
    /* libarchive also takes a tar to end where it was cut between two members. */
    bool is_tar = (archive_format(archive) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR;
    bool lacks_end =
        is_tar && archive_filter_bytes(archive, 0) == archive_read_header_position(archive);
    return status == ARCHIVE_EOF && !lacks_end;
}

/* Lets archive read the stream from its start. Returns libarchive's status. */
static int open_archive(struct archive *archive, struct stream *stream)
{
    if (!stream->large)
        return archive_read_open_memory(archive, stream->head->data, stream->head->len);
    if (stream->archive)
        return archive_read_open(archive, stream, NULL, read_for_archive, NULL);
    if (lseek(stream->fd, 0, SEEK_SET) != 0)
        return ARCHIVE_FATAL;
    return archive_read_open_fd(archive, stream->fd, BLOCK);
}

/* Returns whether the stream is an archive or is compressed. */
static bool add_packed(struct stream *stream, int depth)
{
    struct unpacker *unpacker = stream->unpacker;
    g_autoptr(archive_t) archive = new_reader();
    struct archive_entry *entry = NULL;
    int status = open_archive(archive, stream);
    if (status >= ARCHIVE_WARN)
        status = archive_read_next_header(archive, &entry);
    /* libarchive calls a single file raw, and counts reading it as a filter. */
    bool single = archive_format(archive) == ARCHIVE_FORMAT_RAW;
    if (single && archive_filter_count(archive) == 1)
        return false;
    int most_depth = single ? UNPACK_MAX_DEPTH + 1 : UNPACK_MAX_DEPTH;
    bool whole = true;
    if (depth >= most_depth)
        add_problem(unpacker, stream->name, REFUSAL_UNREADABLE,
                    "archives are nested more than " G_STRINGIFY(UNPACK_MAX_DEPTH) " deep");
    else if (status == ARCHIVE_EOF)
        ledger_set_aside(unpacker->ledger, stream->name, "an empty archive");
    else if (!is_read(status))
        whole = false;
    else if (single)
        add_stream(unpacker, stream->name, -1, archive, depth + 1);
    else
        whole = add_members(unpacker, archive, entry, stream->name, depth);
    if (!whole)
        add_damaged(unpacker, stream->name);
    return true;
}

static size_t count_lines(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        if (*text == '\n')
            count++;
    return count;
}

/* NULL if it is too large, or cannot be read. */
static char *read_text(struct stream *stream)
{
    if (stream->large)
        return NULL;
    g_autoptr(input_t) input = input_open_reader(stream->name, read_again, stream, NULL);
    if (!input)
        return NULL;
    g_autofree char *text = input_read_text(input, NULL);
    if (!text || count_lines(text) > UNPACK_MAX_LINES)
        return NULL;
    return g_steal_pointer(&text);
}

static void read_runs(struct stream *stream, struct handed_file *file)
{
    struct unpacker *unpacker = stream->unpacker;
    /* The printer's own source has lines that look like a report's. */
    if (name_is_work(file->name) && file->text && strstr(file->text, "printf"))
        return;
    stream->replayed = 0;
    g_autoptr(input_t) log = input_open_reader(file->name, read_again, stream, NULL);
    if (!log)
        return;
    g_autoptr(GPtrArray) runs = run_array_new();
    if (!log_read_within(unpacker->assignment, log, file->name, runs, &unpacker->room, NULL))
        file->too_many_runs = true;
    if (runs->len)
        file->runs = g_steal_pointer(&runs);
}

static void add_text(struct stream *stream)
{
    struct unpacker *unpacker = stream->unpacker;
    struct handed_file *file = add_file(unpacker, stream->name);
    file->text = read_text(stream);
    if (file->text)
        unpacker->kept += strlen(file->text);
    read_runs(stream, file);
    if (file->text || file->runs || file->too_many_runs || stream->damaged)
        return;
    g_ptr_array_remove(unpacker->files, file);
    if (kind_of_name(stream->name) == KIND_PRODUCT)
        ledger_set_aside(unpacker->ledger, stream->name, "a build product");
    else
        add_problem(unpacker, stream->name, REFUSAL_NOT_UNDERSTOOD,
                    "it holds no run, and is too large or too damaged to be read as text; hand in "
                    "the work without it");
}

static void add_bundle(struct stream *stream)
{
    struct unpacker *unpacker = stream->unpacker;
    if (stream->large) {
        add_problem(unpacker, stream->name, REFUSAL_NOT_UNDERSTOOD,
                    "the bundle is too large; bundle only the commits of the work");
        return;
    }
    add_file(unpacker, stream->name)->bundle = g_bytes_new(stream->head->data, stream->head->len);
    unpacker->kept += stream->head->len;
}

/* For a kind of file that is not read. */
static void add_other(struct unpacker *unpacker, const char *name, enum kind kind)
{
    static const char *const reasons[] = {[KIND_DOCUMENT] = "a document",
                                          [KIND_PICTURE] = "a picture",
                                          [KIND_PRODUCT] = "a build product",
                                          [KIND_EMPTY] = "an empty file"};
    if (!name_is_work(name)) {
        if (kind == KIND_DOCUMENT)
            add_file(unpacker, name)->set_aside = true;
        ledger_set_aside(unpacker->ledger, name, "%s", reasons[kind]);
        return;
    }
    g_autofree char *problem = g_strconcat("it is named as work, but is ", reasons[kind],
                                           "; hand in the text itself", NULL);
    add_problem(unpacker, name, REFUSAL_NOT_UNDERSTOOD, problem);
}

/* Fills the stream's head, and returns what its bytes say that it is. */
static enum kind read_head(struct stream *stream)
{
    while (!stream->large) {
        gssize got = read_fresh(stream, stream->block, BLOCK);
        if (got <= 0)
            break;
        g_byte_array_append(stream->head, stream->block, (guint)got);
        stream->large = stream->head->len > UNPACK_MAX_FILE;
    }
    enum kind kind = kind_of_bytes(stream->head->data, stream->head->len);
    if (kind != KIND_EMPTY || !stream->large)
        return kind;
    /* A large file is only empty if all the rest is blank too. */
    for (;;) {
        gssize got = read_fresh(stream, stream->block, BLOCK);
        if (got <= 0)
            return KIND_EMPTY;
        if (kind_of_bytes(stream->block, (size_t)got) != KIND_EMPTY)
            return KIND_BINARY;
    }
}

/* Reads from archive, or if that is NULL, from fd. */
static struct stream stream_new(struct unpacker *unpacker, const char *name, int fd,
                                struct archive *archive)
{
    return (struct stream){.unpacker = unpacker,
                           .name = name,
                           .fd = fd,
                           .archive = archive,
                           .head = g_byte_array_new(),
                           .sum = g_checksum_new(G_CHECKSUM_SHA1),
                           .block = g_malloc(BLOCK)};
}

static void add_mislaid(struct unpacker *unpacker, const char *name, int fd,
                        struct archive *archive)
{
    g_auto(stream_t) stream = stream_new(unpacker, name, fd, archive);
    if (read_head(&stream) != KIND_TEXT)
        return;
    struct handed_file *file = add_file(unpacker, name);
    file->set_aside = true;
    file->text = read_text(&stream);
    unpacker->kept += strlen(text_or_empty(file->text));
}

static void add_stream(struct unpacker *unpacker, const char *name, int fd, struct archive *archive,
                       int depth)
{
    g_auto(stream_t) stream = stream_new(unpacker, name, fd, archive);
    enum kind kind = read_head(&stream);
    if (kind == KIND_BINARY && !stream.damaged) {
        if (is_document(stream.head))
            kind = KIND_DOCUMENT;
        else if (add_packed(&stream, depth))
            return;
        else
            kind = kind_of_name(name);
    }
    if (kind == KIND_TEXT && !stream.damaged)
        add_text(&stream);
    if (kind != KIND_PRODUCT && kind != KIND_EMPTY)
        g_ptr_array_add(unpacker->digests, g_strdup(g_checksum_get_string(stream.sum)));
    if (stream.damaged)
        add_damaged(unpacker, name);
    else if (kind == KIND_BUNDLE)
        add_bundle(&stream);
    else if (kind == KIND_BINARY)
        add_problem(unpacker, name, REFUSAL_NOT_UNDERSTOOD,
                    "it is no text, and no archive that is known; hand in a zip, or plain text");
    else if (kind != KIND_TEXT)
        add_other(unpacker, name, kind);
}

static void add_path(struct unpacker *unpacker, const char *path, const char *name);

/* Goes through a folder that is set aside. Git's own files are not text. */
static void find_mislaid(struct unpacker *unpacker, const char *path, const char *name)
{
    g_autoptr(GPtrArray) names = g_str_has_suffix(path, "/.git") ? NULL : file_list(path, NULL);
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *child = g_build_filename(path, names->pdata[i], NULL);
        g_autofree char *child_name = g_build_filename(name, names->pdata[i], NULL);
        struct stat info;
        if (lstat(child, &info) != 0)
            continue;
        if (S_ISDIR(info.st_mode))
            find_mislaid(unpacker, child, child_name);
        if (!S_ISREG(info.st_mode) || !may_be_mislaid(unpacker, child_name))
            continue;
        int fd = open(child, O_RDONLY | O_CLOEXEC);
        if (fd < 0)
            continue;
        add_mislaid(unpacker, child_name, fd, NULL);
        close(fd);
    }
}

static void add_folder(struct unpacker *unpacker, const char *path, const char *name)
{
    bool needs_slash = *name && !g_str_has_suffix(name, "/");
    g_autofree char *prefix = g_strconcat(name, needs_slash ? "/" : "", NULL);
    if (!admit(unpacker, prefix, 0)) {
        find_mislaid(unpacker, path, name);
        return;
    }
    g_autoptr(GPtrArray) names = file_list(path, &unpacker->stop);
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *child = g_build_filename(path, names->pdata[i], NULL);
        g_autofree char *child_name = g_strconcat(prefix, names->pdata[i], NULL);
        add_path(unpacker, child, child_name);
    }
}

static void add_regular_file(struct unpacker *unpacker, const char *path, const char *name,
                             int64_t size)
{
    if (!admit(unpacker, name, size))
        return;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        (void)FAIL_ERRNO(&unpacker->stop, path);
        return;
    }
    add_stream(unpacker, name, fd, NULL, 0);
    close(fd);
}

/* No link is followed, since one that a student made could point at the solution. */
static void add_path(struct unpacker *unpacker, const char *path, const char *name)
{
    if (unpacker->stop)
        return;
    struct stat info;
    if (lstat(path, &info) != 0)
        (void)FAIL_ERRNO(&unpacker->stop, path);
    else if (S_ISDIR(info.st_mode))
        add_folder(unpacker, path, name);
    else if (S_ISREG(info.st_mode))
        add_regular_file(unpacker, path, name, info.st_size);
    else if (admit(unpacker, name, 0))
        add_link(unpacker, name);
}

static GHashTable *latest_by_name(const struct handin *handin)
{
    GHashTable *latest = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < handin->uploads->len; i++) {
        struct upload *upload = &g_array_index(handin->uploads, struct upload, i);
        const struct upload *other = g_hash_table_lookup(latest, upload->name);
        if (!other || other->order < upload->order)
            g_hash_table_insert(latest, upload->name, upload);
    }
    return latest;
}

char *unpack_handin(const struct assignment *assignment, const struct handin *handin,
                    GPtrArray *files, struct ledger *ledger, GError **err)
{
    g_autoptr(GPtrArray) digests = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) latest = latest_by_name(handin);
    struct unpacker unpacker = {.assignment = assignment,
                                .files = files,
                                .ledger = ledger,
                                .digests = digests,
                                .room = UNPACK_MAX_RUNS};
    for (guint i = 0; i < handin->uploads->len; i++) {
        const struct upload *upload = &g_array_index(handin->uploads, struct upload, i);
        const struct upload *last = g_hash_table_lookup(latest, upload->name);
        unpacker.upload = upload->order;
        if (upload->state == UPLOAD_TOO_LARGE)
            within_limits(&unpacker, INT64_MAX);
        else if (last->order > upload->order)
            ledger_set_aside(ledger, upload->name, "an earlier upload of the same name");
        else if (upload->state == UPLOAD_DAMAGED)
            add_problem(&unpacker, upload->name, REFUSAL_UNREADABLE,
                        "it is damaged in the download; download it again");
        else if (upload->state == UPLOAD_NO_FILE)
            add_problem(&unpacker, upload->name, REFUSAL_NOT_UNDERSTOOD,
                        "it is a text entry or a link, which is not read; hand in files");
        else
            add_path(&unpacker, upload->path, upload->name);
    }
    if (unpacker.stop && !error_is_refusal(unpacker.stop)) {
        g_propagate_error(err, unpacker.stop);
        return NULL;
    }
    if (unpacker.stop) {
        g_ptr_array_set_size(files, 0);
        ledger_hold(ledger, REFUSAL_UNREADABLE, "the hand-in", "%s; hand in only the work",
                    unpacker.stop->message);
        g_error_free(unpacker.stop);
    }
    text_sort(digests);
    g_autofree char *all = text_join(digests, "");
    return text_digest(all);
}
