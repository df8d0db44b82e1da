#include "grade/export/import.h"

#include "base/file.h"
#include "base/text.h"
#include "grade/download/date.h"

#include <math.h>

char *import_name(const struct roster *roster)
{
    return g_strconcat(roster ? roster->system : "canvas", ".csv", NULL);
}

/* Logs and source differ in max_score, so it is scaled. */
static char *points_of(const struct gradebook *gradebook, const struct score *score)
{
    const struct roster *roster = gradebook->roster;
    double possible = roster && roster->possible > 0 ? roster->possible : gradebook->maximum;
    double points = score->maximum > 0 ? score->total / score->maximum * possible : score->total;
    if (roster && roster->capped)
        points = MIN(points, possible);
    char *text = score_points(points);
    if (roster && roster->decimal_comma)
        g_strdelimit(text, ".", ',');
    return text;
}

static char *returned_cell(const struct roster *roster, const struct member_row *member,
                           guint column)
{
    const char *cell = roster_cell(roster, member->row, column);
    if ((int)column != roster->date_column)
        return g_strdup(cell);
    /* Moodle writes this date in the user's language, and reads only English and numbers. */
    char *date = date_read(cell);
    return date ? date : g_strdup(cell);
}

/* Without a member, it is the header. */
static void add_row(GString *out, const struct roster *roster, const struct member_row *member,
                    const char *score)
{
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < roster->columns->len; i++) {
        guint column = g_array_index(roster->columns, guint, i);
        if (column == roster->column)
            g_ptr_array_add(cells, g_strdup(score));
        else if (member)
            g_ptr_array_add(cells, returned_cell(roster, member, column));
        else
            g_ptr_array_add(cells, g_strdup(roster->csv->header->pdata[column]));
    }
    csv_append_separated(out, cells, roster->separator);
}

static void fill_roster(GString *out, const struct gradebook *gradebook)
{
    const struct roster *roster = gradebook->roster;
    const GPtrArray *header = roster->csv->header;
    add_row(out, roster, NULL,
            roster->column < header->len ? header->pdata[roster->column] : gradebook->title);
    for (guint i = 0; i < roster->members->len; i++) {
        const struct member_row *member = roster->members->pdata[i];
        const struct row *row =
            gradebook_row(gradebook, ((struct student *)member->student)->number);
        g_autofree char *points = points_of(gradebook, &row->grade.score);
        if (!isnan(row->grade.score.total) && row->place.listing == LISTING_LISTED)
            add_row(out, roster, member, points);
    }
}

static void add_cells(GString *out, const char *const *texts)
{
    g_autoptr(GPtrArray) cells = g_ptr_array_new();
    for (; *texts; texts++)
        g_ptr_array_add(cells, (void *)*texts);
    csv_append_row(out, cells);
}

static void list_for_canvas(GString *out, const struct gradebook *gradebook)
{
    add_cells(out, ARGV("Student", "ID", "Section", gradebook->title));
    for (guint i = 0; i < gradebook->rows->len; i++) {
        const struct row *row = gradebook_row(gradebook, i);
        const struct identity *who = row->student->identity;
        g_autofree char *points = points_of(gradebook, &row->grade.score);
        if (!isnan(row->grade.score.total) && !who->anonymous)
            add_cells(out, ARGV(who->name ? who->name : who->label, text_or_empty(who->canvas_id),
                                "", points));
    }
}

bool import_write(const struct gradebook *gradebook, GError **err)
{
    g_autoptr(GString) out = g_string_new("");
    if (gradebook->roster)
        fill_roster(out, gradebook);
    else
        list_for_canvas(out, gradebook);
    g_autofree char *name = import_name(gradebook->roster);
    g_autofree char *default_table =
        g_build_filename(gradebook->course->folder, "canvas.csv", NULL);
    if (!g_str_equal(name, "canvas.csv"))
        file_remove_tree(default_table);
    return file_update_in(gradebook->course->folder, name, out->str, err);
}
