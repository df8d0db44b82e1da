#include "grade/export/comments.h"

#include "base/file.h"
#include "base/text.h"
#include "doc/pdf.h"
#include "grade/download/attachment.h"
#include "grade/export/feedback.h"

#include <archive.h>
#include <archive_entry.h>
#include <math.h>
#include <stdio.h>

#define INNER_NAME "feedback.txt"
#define OVERHEAD 65536 /* more than an archive adds to one file */

static bool add_file(struct archive *archive, const char *name, const void *bytes, size_t size)
{
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, name);
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    archive_entry_set_size(entry, (la_int64_t)size);
    int status = archive_write_header(archive, entry);
    archive_entry_free(entry);
    if (status < ARCHIVE_WARN)
        return false;
    return archive_write_data(archive, bytes, size) >= 0;
}

static void set_format(struct archive *archive, enum attachment kind)
{
    switch (kind) {
    case ATTACHMENT_ZIP:
        archive_write_set_format_zip(archive);
        archive_write_zip_set_compression_store(archive);
        break;
    case ATTACHMENT_7Z:
        archive_write_set_format_7zip(archive);
        break;
    case ATTACHMENT_TAR:
        archive_write_set_format_ustar(archive);
        break;
    default:
        archive_write_set_format_raw(archive);
    }
}

static bool pack_in_memory(struct archive *archive, const char *text, char *bytes, size_t room,
                           size_t *used)
{
    if (archive_write_open_memory(archive, bytes, room, used) != ARCHIVE_OK)
        return false;
    if (!add_file(archive, INNER_NAME, text, strlen(text)))
        return false;
    return archive_write_close(archive) == ARCHIVE_OK;
}

/* NULL if it cannot be written. */
static GBytes *pack(const char *text, const char *name, enum attachment kind)
{
    static const struct {
        const char *ending;
        int (*add)(struct archive *);
    } filters[] = {{"(?i)gz$", archive_write_add_filter_gzip},
                   {"(?i)bz2$", archive_write_add_filter_bzip2},
                   {"(?i)xz$", archive_write_add_filter_xz},
                   {"(?i)zst$", archive_write_add_filter_zstd}};
    struct archive *archive = archive_write_new();
    set_format(archive, kind);
    for (size_t i = 0; i < G_N_ELEMENTS(filters); i++)
        if (text_matches(filters[i].ending, name))
            filters[i].add(archive);

    archive_write_set_bytes_in_last_block(archive, 1);
    size_t room = 2 * strlen(text) + OVERHEAD;
    size_t used = 0;
    g_autofree char *bytes = g_malloc(room);
    bool packed = pack_in_memory(archive, text, bytes, room, &used);
    archive_write_free(archive);
    return packed ? g_bytes_new(bytes, used) : NULL;
}

/* The text as a file that opens under that name; NULL if no such file can hold it whole. */
static GBytes *wrap(const char *text, const char *name)
{
    enum attachment kind = attachment_kind(name);
    char *whole = NULL;
    if (kind == ATTACHMENT_PDF)
        whole = pdf_of_text(text);
    else if (kind == ATTACHMENT_HTML)
        whole = g_markup_printf_escaped(
            "<!DOCTYPE html>\n<meta charset=\"utf-8\"><title>Feedback</title>\n<pre>%s</pre>\n",
            text);
    else if (kind >= ATTACHMENT_SOURCE)
        whole = g_strdup(text);
    else if (kind != ATTACHMENT_OTHER)
        return pack(text, name, kind);
    return whole ? g_bytes_new_take(whole, strlen(whole)) : NULL;
}

/* A score that is held back is not for the student yet, and nor is a fault of ours. */
static bool is_ready(const struct grade *grade)
{
    const struct score *score = &grade->score;
    if (!grade->assessment)
        return false;
    if (!isnan(score->total))
        return true;
    return score->state == SCORE_REFUSED && !refusal_is_ours(score->refusal);
}

/* One student's file in the zip. */
struct comment {
    char *name;
    GBytes *bytes; /* NULL if there is none */
};

/*
 * Both systems split a name at its underscores. Canvas takes the first two parts of digits alone
 * for the user and the upload, and Moodle takes the second part for the participant.
 */
static struct comment for_moodle(const struct student *student, const char *who, const char *text)
{
    g_autofree char *participant = identity_value(student->identity, "moodle");
    return (struct comment){
        .name = g_strconcat(who, "_", participant, "_assignsubmission_file_/" INNER_NAME, NULL),
        .bytes = participant ? wrap(text, INNER_NAME) : NULL};
}

static struct comment for_canvas(const struct student *student, const struct upload_fact *upload,
                                 const char *who, const char *text)
{
    const struct identity *identity = student->identity;
    g_autofree char *anonymous = identity_value(identity, "anonymous");
    g_autofree char *start = identity->anonymous
                                 ? g_strconcat("anon_", anonymous, NULL)
                                 : g_strconcat("for-", who, "_", identity->canvas_id, NULL);
    g_autoptr(GPtrArray) attachments = g_ptr_array_new();
    g_ptr_array_extend(attachments, upload->attachments, NULL, NULL);
    g_ptr_array_sort(attachments, attachment_compare);
    struct comment comment = {0};
    for (guint i = 0; i < attachments->len && !comment.bytes; i++) {
        const char *name = attachment_name(attachments->pdata[i]);
        g_autofree char *number = attachment_number(attachments->pdata[i]);
        g_autofree char *ending = text_capture("((\\.tar)?\\.[A-Za-z0-9]+)$", name);
        text_replace(&comment.name, g_strconcat(start, "_", number, "_feedback", ending, NULL));
        comment.bytes = wrap(text, name);
    }
    return comment;
}

/* Returns how many files it added, or -1. */
static int add_comments(struct archive *zip, const struct gradebook *gradebook,
                        GPtrArray *undelivered)
{
    int count = 0;
    for (guint i = 0; i < gradebook->rows->len; i++) {
        const struct row *row = gradebook_row(gradebook, i);
        const struct student *student = row->student;
        const struct upload_fact *upload = work_last_in_system(student);
        if (!is_ready(&row->grade) || !upload)
            continue;
        if (upload->layout != LAYOUT_CANVAS && upload->layout != LAYOUT_MOODLE)
            continue;
        g_autofree char *file = feedback_file(student->file_name);
        g_autofree char *text = file_read_in(gradebook->course->folder, file);
        g_autofree char *who = g_strdelimit(g_strdup(student->file_name), "_", '-');
        if (!text)
            return -1;
        struct comment comment = upload->layout == LAYOUT_MOODLE
                                     ? for_moodle(student, who, text)
                                     : for_canvas(student, upload, who, text);
        g_autofree char *name = comment.name;
        g_autoptr(GBytes) bytes = comment.bytes;
        if (!bytes)
            g_ptr_array_add(undelivered, (void *)row->grade.label);
        else if (add_file(zip, name, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)))
            count++;
        else
            return -1;
    }
    return count;
}

/* The same for the whole file. */
static int write_zip(struct archive *zip, const char *path, const struct gradebook *gradebook,
                     GPtrArray *undelivered)
{
    if (archive_write_open_filename(zip, path) != ARCHIVE_OK)
        return -1;
    int count = add_comments(zip, gradebook, undelivered);
    if (count < 0)
        return -1;
    if (archive_write_close(zip) != ARCHIVE_OK)
        return -1;
    return count;
}

/* It is not compressed, since it is written anew for one late hand-in. */
bool comments_write(const struct gradebook *gradebook, GPtrArray *undelivered, GError **err)
{
    g_autofree char *path = g_build_filename(gradebook->course->folder, "feedback.zip", NULL);
    g_autofree char *next = g_strconcat(path, ".new", NULL);
    struct archive *zip = archive_write_new();
    archive_write_set_format_zip(zip);
    archive_write_zip_set_compression_store(zip);
    int count = write_zip(zip, next, gradebook, undelivered);
    archive_write_free(zip);
    if (count > 0) {
        if (rename(next, path) != 0)
            return FAIL_ERRNO(err, path);
        return true;
    }
    file_remove_tree(next);
    file_remove_tree(path);
    if (count < 0)
        return FAIL(err, "%s cannot be written", path);
    return true;
}
