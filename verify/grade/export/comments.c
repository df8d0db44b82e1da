#include "grade/export/comments.h"

#include "base/file.h"
#include "base/text.h"
#include "doc/pdf.h"
#include "grade/download/attachment.h"

#include <archive.h>
#include <archive_entry.h>
#include <math.h>

#define INNER_NAME "feedback.txt"
#define OVERHEAD 65536 /* more than an archive adds to one file */

static bool add_file(struct archive *archive, const char *name, const void *bytes, size_t size)
{
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, name);
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    archive_entry_set_size(entry, (la_int64_t)size);
    bool added = archive_write_header(archive, entry) >= ARCHIVE_WARN &&
                 archive_write_data(archive, bytes, size) >= 0;
    archive_entry_free(entry);
    return added;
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
    (kind == ATTACHMENT_ZIP   ? archive_write_set_format_zip
     : kind == ATTACHMENT_7Z  ? archive_write_set_format_7zip
     : kind == ATTACHMENT_TAR ? archive_write_set_format_ustar
                              : archive_write_set_format_raw)(archive);
    for (size_t i = 0; i < G_N_ELEMENTS(filters); i++)
        if (text_matches(filters[i].ending, name))
            filters[i].add(archive);
    archive_write_set_bytes_in_last_block(archive, 1);
    size_t room = 2 * strlen(text) + OVERHEAD;
    size_t used = 0;
    g_autofree char *bytes = g_malloc(room);
    bool packed = archive_write_open_memory(archive, bytes, room, &used) == ARCHIVE_OK &&
                  add_file(archive, INNER_NAME, text, strlen(text)) &&
                  archive_write_close(archive) == ARCHIVE_OK;
    archive_write_free(archive);
    return packed ? g_bytes_new(bytes, used) : NULL;
}

/* The text as a file that opens under that name. */
static GBytes *wrap(const char *text, const char *name)
{
    enum attachment kind = attachment_kind(name);
    if (kind < ATTACHMENT_SOURCE)
        return pack(text, name, kind);
    char *whole = kind == ATTACHMENT_PDF ? pdf_of_text(text)
                  : kind == ATTACHMENT_HTML
                      ? g_markup_printf_escaped("<!DOCTYPE html>\n<meta charset=\"utf-8\">"
                                                "<title>Feedback</title>\n<pre>%s</pre>\n",
                                                text)
                      : g_strdup(text);
    return g_bytes_new_take(whole, strlen(whole));
}

/* A score that is held back is not for the student yet, and nor is a fault of ours. */
static bool is_ready(const struct row *row)
{
    const struct score *score = &row->score;
    return row->student->assessment && (!isnan(score->total) || (score->state == SCORE_REFUSED &&
                                                                 !refusal_is_ours(score->refusal)));
}

static bool is_from(const struct student *student, enum layout layout)
{
    return !g_strcmp0(student->receipt.system, layout_names[layout]);
}

bool comments_leave_out(const struct row *row)
{
    return is_ready(row) && is_from(row->student, LAYOUT_CANVAS) &&
           attachment_kind(row->student->receipt.attachment_name) == ATTACHMENT_OTHER;
}

/*
 * Both split a name at its underscores. Canvas takes the first two parts of digits alone for the
 * user and the upload, and Moodle takes the second part for the participant.
 */
static char *name_in_zip(const struct student *student)
{
    const struct receipt *receipt = &student->receipt;
    g_autofree char *who = g_strdelimit(g_strdup(student->file_name), "_", '-');
    g_autofree char *participant = identity_value(student->identity, "moodle");
    g_autofree char *anonymous = identity_value(student->identity, "anonymous");
    if (is_from(student, LAYOUT_MOODLE) && participant)
        return g_strconcat(who, "_", participant, "_assignsubmission_file_/" INNER_NAME, NULL);
    const char *user = student->identity->anonymous ? anonymous : student->identity->canvas_id;
    if (!is_from(student, LAYOUT_CANVAS) || !user || !receipt->attachment_name)
        return NULL;
    g_autofree char *ending = text_capture("((\\.tar)?\\.[A-Za-z0-9]+)$", receipt->attachment_name);
    return g_strconcat(student->identity->anonymous ? "anon" : "for-",
                       student->identity->anonymous ? "" : who, "_", user, "_", receipt->attachment,
                       "_feedback", ending, NULL);
}

static bool add_comment(struct archive *zip, const char *name, const char *folder,
                        const struct student *student)
{
    g_autofree char *file = g_strconcat("feedback/", student->file_name, ".txt", NULL);
    g_autofree char *text = file_read_in(folder, file);
    g_autoptr(GBytes) bytes =
        text ? wrap(text,
                    is_from(student, LAYOUT_CANVAS) ? student->receipt.attachment_name : INNER_NAME)
             : NULL;
    return bytes && add_file(zip, name, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

bool comments_write(const struct gradebook *gradebook, GError **err)
{
    const char *folder = gradebook->course->folder;
    g_autofree char *path = g_build_filename(folder, "feedback.zip", NULL);
    struct archive *zip = NULL;
    bool written = true;
    for (guint i = 0; i < gradebook->rows->len && written; i++) {
        const struct row *row = gradebook_row(gradebook, i);
        g_autofree char *name = name_in_zip(row->student);
        if (!name || !is_ready(row) || comments_leave_out(row))
            continue;
        if (!zip) {
            zip = archive_write_new();
            archive_write_set_format_zip(zip);
            written = archive_write_open_filename(zip, path) == ARCHIVE_OK;
        }
        written = written && add_comment(zip, name, folder, row->student);
    }
    if (!zip)
        file_remove_tree(path);
    written = written && (!zip || archive_write_close(zip) == ARCHIVE_OK);
    archive_write_free(zip);
    return written || FAIL(err, "%s cannot be written", path);
}
