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
    GPtrArray *files;
    struct ledger *ledger;
    GPtrArray *digests;
    uint64_t upload;
    size_t entries;
    size_t kept;
    int64_t unpacked;
    size_t room;  /* for runs */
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
    size_t replayed; /* of head */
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

static bool within_limits(struct unpacker *unpacker, int64_t announced)
{
    if (unpacker->stop)
        return false;
    if (unpacker->entries > HANDIN_MAX_FILES || announced > HANDIN_MAX_BYTES - unpacker->unpacked)
        return REFUSE(&unpacker->stop, "it has more than %d files or %lld GiB", HANDIN_MAX_FILES,
                      HANDIN_MAX_BYTES >> 30);
    return unpacker->kept <= UNPACK_MAX_KEPT ||
           REFUSE(&unpacker->stop, "it has more than %d MiB of source and text",
                  UNPACK_MAX_KEPT >> 20);
}

static gssize read_fresh(struct stream *stream, void *buffer, size_t size)
{
    struct unpacker *unpacker = stream->unpacker;
    if (!within_limits(unpacker, 0))
        return -1;
    gssize got = stream->archive ? archive_read_data(stream->archive, buffer, size)
                                 : read(stream->fd, buffer, size);
    if (got < 0 && !stream->archive)
        (void)FAIL_ERRNO(&unpacker->stop, stream->name);
    stream->damaged |= got < 0;
    g_checksum_update(stream->sum, buffer, MAX(got, 0));
    unpacker->unpacked += MAX(got, 0);
    return MAX(got, -1);
}

/* Reads from the start once more, and then on. */
static gssize read_again(void *data, char *buffer, size_t size)
{
    struct stream *stream = data;
    size_t count = MIN(size, stream->head->len - stream->replayed);
    if (!count)
        return stream->large ? read_fresh(stream, buffer, size) : 0;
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
    struct archive_entry *entry;
    bool open = archive_read_open_memory(archive, head->data, head->len) == ARCHIVE_OK;
    while (open && archive_read_next_header(archive, &entry) == ARCHIVE_OK)
        if (archive_entry_pathname(entry) &&
            text_matches("^(\\[Content_Types\\]\\.xml|mimetype|Index/Document\\.iwa)$",
                         archive_entry_pathname(entry)))
            return true;
    return false;
}

static void add_stream(const struct assignment *assignment, struct unpacker *unpacker,
                       const char *name, int fd, struct archive *archive, int depth);

static void add_link(struct unpacker *unpacker, const char *name)
{
    if (name_is_work(name) || g_str_has_suffix(name, ".log"))
        add_problem(unpacker, name, REFUSAL_NOT_UNDERSTOOD,
                    "it is a link, which is not followed; hand in the file itself");
    else
        ledger_set_aside(unpacker->ledger, name, "a link");
}

/* Counts an entry, and is whether it is to be opened. */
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

/* Returns whether the archive was whole. entry is its first. */
static bool add_members(const struct assignment *assignment, struct unpacker *unpacker,
                        struct archive *archive, struct archive_entry *entry, const char *name,
                        int depth)
{
    int status = ARCHIVE_OK;
    for (; status == ARCHIVE_OK || status == ARCHIVE_WARN;
         status = archive_read_next_header(archive, &entry)) {
        const char *inner = archive_entry_pathname(entry);
        g_autofree char *path =
            g_strdelimit(g_strconcat(name, "/", inner ? inner : "?", NULL), "\\", '/');
        bool folder = archive_entry_filetype(entry) == AE_IFDIR;
        unpacker->entries += folder;
        if (!within_limits(unpacker, 0))
            return true;
        if (folder || !admit(unpacker, path, archive_entry_size(entry)))
            continue;
        if (archive_entry_hardlink(entry))
            ledger_set_aside(unpacker->ledger, path, "a second name of another file");
        else if (archive_entry_filetype(entry) == AE_IFREG)
            add_stream(assignment, unpacker, path, -1, archive, depth + 1);
        else
            add_link(unpacker, path);
    }
    /* libarchive also takes a tar to end where it was cut between two members. */
    bool lacks_end = (archive_format(archive) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR &&
                     archive_filter_bytes(archive, 0) == archive_read_header_position(archive);
    return status == ARCHIVE_EOF && !lacks_end;
}

/* Returns whether the stream is an archive or is compressed. */
static bool add_packed(const struct assignment *assignment, struct stream *stream, int depth)
{
    struct unpacker *unpacker = stream->unpacker;
    g_autoptr(archive_t) archive = new_reader();
    struct archive_entry *entry;
    int status =
        !stream->large    ? archive_read_open_memory(archive, stream->head->data, stream->head->len)
        : stream->archive ? archive_read_open(archive, stream, NULL, read_for_archive, NULL)
        : lseek(stream->fd, 0, SEEK_SET) == 0 ? archive_read_open_fd(archive, stream->fd, BLOCK)
                                              : ARCHIVE_FATAL;
    status = status < ARCHIVE_WARN ? status : archive_read_next_header(archive, &entry);
    bool opened = status == ARCHIVE_OK || status == ARCHIVE_WARN;
    bool raw = archive_format(archive) == ARCHIVE_FORMAT_RAW;
    if (raw && archive_filter_count(archive) == 1)
        return false;
    if (depth >= UNPACK_MAX_DEPTH + raw)
        add_problem(unpacker, stream->name, REFUSAL_UNREADABLE,
                    "archives are nested more than " G_STRINGIFY(UNPACK_MAX_DEPTH) " deep");
    else if (opened && raw)
        add_stream(assignment, unpacker, stream->name, -1, archive, depth + 1);
    else if (status == ARCHIVE_EOF)
        ledger_set_aside(unpacker->ledger, stream->name, "an empty archive");
    else if (!opened || !add_members(assignment, unpacker, archive, entry, stream->name, depth))
        add_damaged(unpacker, stream->name);
    return true;
}

static size_t count_lines(const char *text)
{
    size_t count = 0;
    for (; (text = strchr(text, '\n')); text++)
        count++;
    return count;
}

static void add_text(const struct assignment *assignment, struct stream *stream)
{
    struct unpacker *unpacker = stream->unpacker;
    struct handed_file *file = add_file(unpacker, stream->name);
    g_autoptr(input_t) whole =
        stream->large ? NULL : input_open_reader(file->name, read_again, stream, NULL);
    file->text = whole ? input_read_text(whole, NULL) : NULL;
    if (file->text && count_lines(file->text) > UNPACK_MAX_LINES)
        g_clear_pointer(&file->text, g_free);
    unpacker->kept += file->text ? strlen(file->text) : 0;
    stream->replayed = 0;
    g_autoptr(GPtrArray) runs = run_array_new();
    /* The printer's own source has lines that look like a report's. */
    g_autoptr(input_t) log = name_is_work(file->name) && file->text && strstr(file->text, "printf")
                                 ? NULL
                                 : input_open_reader(file->name, read_again, stream, NULL);
    file->too_many_runs =
        log && !log_read_within(assignment, log, file->name, runs, &unpacker->room, NULL);
    file->runs = runs->len ? g_steal_pointer(&runs) : NULL;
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

static void add_stream(const struct assignment *assignment, struct unpacker *unpacker,
                       const char *name, int fd, struct archive *archive, int depth)
{
    static const char *const reasons[] = {[KIND_DOCUMENT] = "a document",
                                          [KIND_PICTURE] = "a picture",
                                          [KIND_PRODUCT] = "a build product",
                                          [KIND_EMPTY] = "an empty file"};
    g_auto(stream_t) stream = {.unpacker = unpacker,
                               .name = name,
                               .fd = fd,
                               .archive = archive,
                               .head = g_byte_array_new(),
                               .sum = g_checksum_new(G_CHECKSUM_SHA1),
                               .block = g_malloc(BLOCK)};
    for (gssize got; !stream.large && (got = read_fresh(&stream, stream.block, BLOCK)) > 0;)
        stream.large =
            g_byte_array_append(stream.head, stream.block, (guint)got)->len > UNPACK_MAX_FILE;
    enum kind kind = kind_of_bytes(stream.head->data, stream.head->len);
    for (gssize got; kind == KIND_EMPTY && stream.large &&
                     (got = read_fresh(&stream, stream.block, BLOCK)) > 0;)
        kind = kind_of_bytes(stream.block, (size_t)got) == KIND_EMPTY ? KIND_EMPTY : KIND_BINARY;
    if (kind == KIND_BINARY && !stream.damaged) {
        kind = is_document(stream.head) ? KIND_DOCUMENT : kind_of_name(name);
        if (kind != KIND_DOCUMENT && add_packed(assignment, &stream, depth))
            return;
    }
    if (kind == KIND_TEXT && !stream.damaged)
        add_text(assignment, &stream);
    if (kind != KIND_PRODUCT && kind != KIND_EMPTY)
        g_ptr_array_add(unpacker->digests, g_strdup(g_checksum_get_string(stream.sum)));
    if (stream.damaged) {
        add_damaged(unpacker, name);
    } else if (kind == KIND_BUNDLE && !stream.large) {
        add_file(unpacker, name)->bundle = g_bytes_new(stream.head->data, stream.head->len);
        unpacker->kept += stream.head->len;
    } else if (kind == KIND_BUNDLE) {
        add_problem(unpacker, name, REFUSAL_NOT_UNDERSTOOD,
                    "the bundle is too large; bundle only the commits of the work");
    } else if (kind == KIND_BINARY) {
        add_problem(unpacker, name, REFUSAL_NOT_UNDERSTOOD,
                    "it is no text, and no archive that is known; hand in a zip, or plain text");
    } else if (kind != KIND_TEXT && name_is_work(name)) {
        g_autofree char *problem = g_strconcat("it is named as work, but is ", reasons[kind],
                                               "; hand in the text itself", NULL);
        add_problem(unpacker, name, REFUSAL_NOT_UNDERSTOOD, problem);
    } else if (kind != KIND_TEXT) {
        ledger_set_aside(unpacker->ledger, name, "%s", reasons[kind]);
    }
}

static void add_path(const struct assignment *assignment, struct unpacker *unpacker,
                     const char *path, const char *name)
{
    struct stat info;
    /* A link that a student made could point at the solution. */
    if (unpacker->stop || (lstat(path, &info) != 0 && !FAIL_ERRNO(&unpacker->stop, path)))
        return;
    g_autofree char *inside =
        g_strconcat(name, *name && !g_str_has_suffix(name, "/") ? "/" : "", NULL);
    if (!admit(unpacker, S_ISDIR(info.st_mode) ? inside : name,
               S_ISREG(info.st_mode) ? info.st_size : 0))
        return;
    if (S_ISREG(info.st_mode)) {
        int fd = open(path, O_RDONLY | O_CLOEXEC);
        if (fd >= 0 || FAIL_ERRNO(&unpacker->stop, path)) {
            add_stream(assignment, unpacker, name, fd, NULL, 0);
            close(fd);
        }
    } else if (!S_ISDIR(info.st_mode)) {
        add_link(unpacker, name);
    }
    g_autoptr(GPtrArray) names = S_ISDIR(info.st_mode) ? file_list(path, &unpacker->stop) : NULL;
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *child = g_build_filename(path, names->pdata[i], NULL);
        g_autofree char *child_name = g_strconcat(inside, names->pdata[i], NULL);
        add_path(assignment, unpacker, child, child_name);
    }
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
    struct unpacker unpacker = {
        .files = files, .ledger = ledger, .digests = digests, .room = UNPACK_MAX_RUNS};
    for (guint i = 0; i < handin->uploads->len; i++) {
        const struct upload *upload = &g_array_index(handin->uploads, struct upload, i);
        unpacker.upload = upload->order;
        if (upload->state == UPLOAD_TOO_LARGE)
            within_limits(&unpacker, INT64_MAX);
        else if (((struct upload *)g_hash_table_lookup(latest, upload->name))->order >
                 upload->order)
            ledger_set_aside(ledger, upload->name, "an earlier upload of the same name");
        else if (upload->state == UPLOAD_DAMAGED)
            add_problem(&unpacker, upload->name, REFUSAL_UNREADABLE,
                        "it is damaged in the download; download it again");
        else if (upload->state == UPLOAD_NO_FILE)
            add_problem(&unpacker, upload->name, REFUSAL_NOT_UNDERSTOOD,
                        "it is a text entry or a link, which is not read; hand in files");
        else
            add_path(assignment, &unpacker, upload->path, upload->name);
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
