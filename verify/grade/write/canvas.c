#include "grade/write/canvas.h"

#include "base/file.h"
#include "base/input.h"
#include "base/settings.h"
#include "base/text.h"

#include <archive.h>
#include <archive_entry.h>
#include <math.h>

static const char *cell_at(const struct csv *csv, guint row, guint column)
{
    const GPtrArray *cells = g_array_index(csv->rows, struct csv_row, row).cells;
    return column < cells->len ? cells->pdata[column] : "";
}

/* Canvas exports an assignment's column as its title and its number in brackets. */
static bool find_assignment(struct gradebook *gradebook, const char *assignment, GError **err)
{
    const struct csv *csv = gradebook->csv;
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    guint found = 0;
    for (guint c = gradebook->identity_columns; c < csv->header->len; c++) {
        const char *rest = csv->header->pdata[c];
        if (g_regex_match_simple(" \\(\\d+\\)$", rest, G_REGEX_RAW, 0))
            g_ptr_array_add(all, (void *)rest);
        if (text_skip(&rest, assignment) &&
            g_regex_match_simple("^( \\(\\d+\\))?$", rest, G_REGEX_RAW, 0)) {
            gradebook->column = c;
            found++;
        }
    }
    g_autofree char *titles = text_join(all, "', '");
    return found == 1 || REFUSE(err, "%s has %s column for '%s'; give --assignment one of '%s'",
                                csv->path, found ? "more than one" : "no", assignment, titles);
}

static bool is_of(const struct csv *csv, guint row, const struct student *student)
{
    if (student->canvas_id)
        return g_str_equal(student->canvas_id, csv_cell(csv, row, "ID"));
    const char *const known[] = {student->sis_id, student->email};
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        if (known[i] && *known[i] &&
            (g_str_equal(known[i], csv_cell(csv, row, "SIS_User_ID")) ||
             !g_ascii_strcasecmp(known[i], csv_cell(csv, row, "SIS_Login_ID"))))
            return true;
    return false;
}

/* Two submissions for one row are the instructor's to settle, so neither gets it. */
static void match_row(const struct gradebook *gradebook, guint row, GPtrArray *students,
                      guint count)
{
    const struct csv *csv = gradebook->csv;
    g_autoptr(GPtrArray) owners = g_ptr_array_new();
    for (guint i = 0; i < count; i++)
        if (is_of(csv, row, students->pdata[i]))
            g_ptr_array_add(owners, students->pdata[i]);
    if (!owners->len) {
        g_autofree char *name = csv_column(csv, "Student") >= 0
                                    ? g_strdup(csv_cell(csv, row, "Student"))
                                    : g_strconcat(csv_cell(csv, row, "LastName"), ", ",
                                                  csv_cell(csv, row, "FirstName"), NULL);
        struct student *absent = student_new(name);
        absent->canvas_id = g_strdup(csv_cell(csv, row, "ID"));
        absent->missing = true;
        g_ptr_array_add(students, absent);
        g_ptr_array_add(owners, absent);
    }
    for (guint i = 0; i < owners->len; i++) {
        struct student *student = owners->pdata[i];
        bool twice = owners->len > 1 || student->roster != ROSTER_ABSENT;
        bool excused = !g_ascii_strcasecmp(cell_at(csv, row, gradebook->column), "EX");
        student->roster = twice ? ROSTER_AMBIGUOUS : excused ? ROSTER_EXCUSED : ROSTER_LISTED;
        student->roster_row = row;
    }
}

struct gradebook *canvas_read_gradebook(const char *path, const char *assignment,
                                        GPtrArray *students, GError **err)
{
    static const char *const remarks[] = {
        [ROSTER_ABSENT] = "not in the gradebook",
        [ROSTER_EXCUSED] = "is excused in the gradebook, which is left so",
        [ROSTER_AMBIGUOUS] =
            "does not match exactly one row of the gradebook alone, and is left out",
    };
    g_autofree char *text = input_read_all(path, err);
    struct csv *csv = text ? csv_parse(path, text, ARGV("ID", "Section"), err) : NULL;
    if (!csv)
        return NULL;
    struct gradebook *gradebook = g_new0(struct gradebook, 1);
    gradebook->csv = csv;
    gradebook->identity_columns = (guint)MAX(csv_column(csv, "Section"), csv_column(csv, "ID")) + 1;
    if (!find_assignment(gradebook, assignment, err)) {
        gradebook_free(gradebook);
        return NULL;
    }
    guint count = students->len;
    for (guint row = 0; row < csv->rows->len; row++) {
        const char *points = cell_at(csv, row, gradebook->column);
        gradebook->decimal_comma |= g_regex_match_simple("^\\d+,\\d\\d?$", points, G_REGEX_RAW, 0);
        if (*csv_cell(csv, row, "ID")) {
            match_row(gradebook, row, students, count);
        } else if (strstr(cell_at(csv, row, 0), "Points Possible") && *points &&
                   !settings_number(points, &gradebook->possible)) {
            error_set(err, ERROR_REFUSED, "%s:%ld: the points possible, '%.40s', are not a number",
                      path, csv_line(csv, row), points);
            gradebook_free(gradebook);
            return NULL;
        }
    }
    for (guint i = 0; i < count; i++) {
        struct student *student = students->pdata[i];
        if (student->roster != ROSTER_LISTED)
            student_remark(student, "%s", remarks[student->roster]);
    }
    return gradebook;
}

void gradebook_free(struct gradebook *gradebook)
{
    csv_free(gradebook->csv);
    g_free(gradebook);
}

/* NULL if the student has no score to set. Logs and source differ in max_score, so it is scaled. */
static char *points_of(const struct output *output, const struct student *student)
{
    const struct gradebook *gradebook = output->gradebook;
    struct score score = rubric_score(output->rubric, output->marks, student);
    if (isnan(score.total) || (gradebook ? student->roster != ROSTER_LISTED : student->anonymous))
        return NULL;
    double possible = gradebook && gradebook->possible > 0 ? gradebook->possible : output->maximum;
    char *points =
        output_points(score.maximum > 0 ? score.total / score.maximum * possible : score.total);
    return gradebook && gradebook->decimal_comma ? g_strdelimit(points, ".", ',') : points;
}

char *canvas_import(const struct output *output)
{
    const struct gradebook *gradebook = output->gradebook;
    const struct csv *csv = gradebook ? gradebook->csv : NULL;
    guint width = csv ? gradebook->identity_columns : 3;
    /* The importer knows these two separators. */
    char separator = csv && csv->separator == ';' ? ';' : ',';
    GString *out = g_string_new("");
    g_autoptr(GPtrArray) cells = g_ptr_array_new();
    for (guint c = 0; c < width; c++)
        g_ptr_array_add(cells,
                        csv ? csv->header->pdata[c] : (char *[]){"Student", "ID", "Section"}[c]);
    g_ptr_array_add(cells,
                    csv ? csv->header->pdata[gradebook->column] : (void *)output->assignment);
    csv_append_separated(out, cells, separator);
    for (guint i = 0; i < output->students->len; i++) {
        const struct student *student = output->students->pdata[i];
        const char *const own[] = {student->name ? student->name : student->id,
                                   student->canvas_id ? student->canvas_id : "", ""};
        g_autofree char *points = points_of(output, student);
        if (!points)
            continue;
        for (guint c = 0; c < width; c++)
            cells->pdata[c] = (void *)(csv ? cell_at(csv, student->roster_row, c) : own[c]);
        cells->pdata[width] = points;
        csv_append_separated(out, cells, separator);
    }
    return g_string_free(out, false);
}

/* Canvas takes the first two parts of digits alone for the user and one of their uploads. */
static bool add_comment(struct archive *zip, const struct output *output,
                        const struct student *student)
{
    g_autofree char *file = g_strconcat("feedback/", student->file_name, ".txt", NULL);
    g_autofree char *text = file_read_in(output->folder, file);
    g_autofree char *who = g_strdelimit(g_strdup(student->file_name), "_", '-');
    g_autofree char *name = g_strconcat("for-", who, "_", student->canvas_id, "_",
                                        student->attachment, "_feedback.txt", NULL);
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

bool canvas_write_comments(const struct output *output, GError **err)
{
    g_autofree char *path = g_build_filename(output->folder, "feedback.zip", NULL);
    struct archive *zip = NULL;
    bool written = true;
    for (guint i = 0; i < output->students->len && written; i++) {
        const struct student *student = output->students->pdata[i];
        /* A score that is held back is not for the student yet, and nor is a fault of ours. */
        bool ready = student->refusal
                         ? student->refusal <= REFUSAL_REVISION
                         : !isnan(rubric_score(output->rubric, output->marks, student).total);
        if (!student->canvas_id || !student->attachment || !ready)
            continue;
        if (!zip) {
            zip = archive_write_new();
            archive_write_set_format_zip(zip);
            written = archive_write_open_filename(zip, path) == ARCHIVE_OK;
        }
        written = written && add_comment(zip, output, student);
    }
    if (!zip)
        file_remove_tree(path);
    written = written && (!zip || archive_write_close(zip) == ARCHIVE_OK);
    archive_write_free(zip);
    return written || FAIL(err, "%s cannot be written", path);
}
