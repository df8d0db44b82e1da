#include "grade/export/canvas.h"

#include "base/file.h"

#include <archive.h>
#include <archive_entry.h>
#include <math.h>

/* NULL if the student has no score to set. Logs and source differ in max_score, so it is scaled. */
static char *points_of(const struct gradebook *gradebook, const struct row *row)
{
    const struct roster *roster = gradebook->roster;
    const struct score *score = &row->score;
    if (isnan(score->total) ||
        (roster ? row->place.listing != LISTING_LISTED : row->student->identity->anonymous))
        return NULL;
    double possible = roster && roster->possible > 0 ? roster->possible : gradebook->maximum;
    char *points =
        score_points(score->maximum > 0 ? score->total / score->maximum * possible : score->total);
    return roster && roster->decimal_comma ? g_strdelimit(points, ".", ',') : points;
}

char *canvas_import(const struct gradebook *gradebook)
{
    const struct roster *roster = gradebook->roster;
    const struct csv *csv = roster ? roster->csv : NULL;
    guint width = csv ? roster->identity_columns : 3;
    /* The importer knows these two separators. */
    char separator = csv && csv->separator == ';' ? ';' : ',';
    GString *out = g_string_new("");
    g_autoptr(GPtrArray) cells = g_ptr_array_new();
    for (guint c = 0; c < width; c++)
        g_ptr_array_add(cells,
                        csv ? csv->header->pdata[c] : (char *[]){"Student", "ID", "Section"}[c]);
    g_ptr_array_add(cells, csv ? csv->header->pdata[roster->column] : (void *)gradebook->title);
    csv_append_separated(out, cells, separator);
    for (guint i = 0; i < gradebook->rows->len; i++) {
        const struct row *row = gradebook_row(gradebook, i);
        const struct identity *who = row->student->identity;
        const char *const own[] = {who->name ? who->name : who->label,
                                   who->canvas_id ? who->canvas_id : "", ""};
        g_autofree char *points = points_of(gradebook, row);
        if (!points)
            continue;
        for (guint c = 0; c < width; c++)
            cells->pdata[c] = (void *)(csv ? roster_cell(roster, row->place.row, c) : own[c]);
        cells->pdata[width] = points;
        csv_append_separated(out, cells, separator);
    }
    return g_string_free(out, false);
}

/* Canvas takes the first two parts of digits alone for the user and one of their uploads. */
static bool add_comment(struct archive *zip, const char *folder, const struct student *student)
{
    g_autofree char *file = g_strconcat("feedback/", student->file_name, ".txt", NULL);
    g_autofree char *text = file_read_in(folder, file);
    g_autofree char *who = g_strdelimit(g_strdup(student->file_name), "_", '-');
    g_autofree char *name = g_strconcat("for-", who, "_", student->identity->canvas_id, "_",
                                        student->receipt.attachment, "_feedback.txt", NULL);
    if (!text)
        return false;
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, name);
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    archive_entry_set_size(entry, (la_int64_t)strlen(text));
    bool added = archive_write_header(zip, entry) >= ARCHIVE_WARN &&
                 archive_write_data(zip, text, strlen(text)) >= 0;
    archive_entry_free(entry);
    return added;
}

bool canvas_write_comments(const struct gradebook *gradebook, GError **err)
{
    const char *folder = gradebook->course->folder;
    g_autofree char *path = g_build_filename(folder, "feedback.zip", NULL);
    struct archive *zip = NULL;
    bool written = true;
    for (guint i = 0; i < gradebook->rows->len && written; i++) {
        const struct score *score = &gradebook_row(gradebook, i)->score;
        const struct student *student = gradebook_row(gradebook, i)->student;
        /* A score that is held back is not for the student yet, and nor is a fault of ours. */
        bool ready = !isnan(score->total) ||
                     (score->state == SCORE_REFUSED && !refusal_is_ours(score->refusal));
        if (!student->identity->canvas_id || !student->receipt.attachment || !ready)
            continue;
        if (!zip) {
            zip = archive_write_new();
            archive_write_set_format_zip(zip);
            written = archive_write_open_filename(zip, path) == ARCHIVE_OK;
        }
        written = written && add_comment(zip, folder, student);
    }
    if (!zip)
        file_remove_tree(path);
    written = written && (!zip || archive_write_close(zip) == ARCHIVE_OK);
    archive_write_free(zip);
    return written || FAIL(err, "%s cannot be written", path);
}
