#include "grade/course/marks_table.h"

#include "base/file.h"
#include "base/settings.h"
#include "base/text.h"
#include "grade/course/facts.h"
#include "grade/course/marks.h"
#include "grade/course/roster.h"
#include "grade/course/work.h"
#include "vortex/job/command.h"

#define NO_VERSION (-1)
#define CHECK_DIGITS 6

struct reading {
    struct course *course;
    const struct marks_table *table;
    struct table_context context;
    GHashTable *by_id; /* the students, dropped ones too */
    GHashTable
        *by_number; /* those whose label is a number, by its value; NULL where two share it */
};

/* Whose a row is, and what it showed when it was written. */
struct place {
    struct student *student; /* NULL if it is nobody's */
    int version;
    long line;
};

struct marks_table *marks_table_read(const struct course *course, const char *path, GError **err)
{
    g_autofree char *text = csv_read_text(path, err);
    if (!text)
        return NULL;
    struct csv *csv = csv_parse(path, text, ARGV("submission"), err);
    if (!csv)
        return NULL;
    g_autofree char *own = g_build_filename(course->folder, COURSE_MARKS, NULL);
    g_autofree char *real_own = file_real_path(own);
    struct marks_table table = {.path = file_real_path(path), .csv = csv};
    table.own = g_str_equal(table.path, real_own);
    return g_memdup2(&table, sizeof table);
}

void marks_table_free(struct marks_table *table)
{
    g_free(table->path);
    csv_free(table->csv);
    g_free(table);
}

bool marks_is_own_column(const struct assignment *assignment, const char *column)
{
    return marks_find(assignment, column) < 0 &&
           !text_matches("(?i)^(submission|name|" MARKS_CONFIRM "|row.version)$", column);
}

/* The check tells this course's rows from those of another, or of a copy that has gone its own way.
 */
static char *version_text(const struct course *course, int student, int step)
{
    if (!step)
        return g_strdup("v0");
    g_autofree char *identity = g_strdup_printf(
        "%d %s", student, g_array_index(course->steps, struct step_fact, step - 1).time);
    g_autofree char *check = text_digest(identity);
    return g_strdup_printf("v%d.%d.%.*s", step, student, CHECK_DIGITS, check);
}

char *marks_table_version(const struct course *course, const struct student *student)
{
    int step = 0;
    for (guint i = 0; i < student->uploads->len; i++)
        step = MAX(step, ((struct upload_fact *)student->uploads->pdata[i])->step);
    for (guint i = 0; i < student->marks->len; i++)
        step = MAX(step, ((struct mark_fact *)student->marks->pdata[i])->step);
    for (guint i = 0; i < student->decisions->len; i++)
        step = MAX(step, ((struct decision_fact *)student->decisions->pdata[i])->step);
    return version_text(course, student->id, step);
}

/* The step and the student for which a row was written. The student is NULL for step 0. */
static struct place read_version(const struct reading *reading, const char *text)
{
    const struct course *course = reading->course;
    const char *at = text;
    uint64_t step = 0;
    uint64_t id = 0;
    if (text_skip(&at, "v") && text_number(&at, &step) && text_skip(&at, "."))
        text_number(&at, &id);
    if (step > course->steps->len || id > G_MAXINT)
        return (struct place){.version = NO_VERSION};
    g_autofree char *expected = version_text(course, (int)id, (int)step);
    if (!g_str_equal(text, expected))
        return (struct place){.version = NO_VERSION};
    return (struct place){.student = g_hash_table_lookup(reading->by_id, GINT_TO_POINTER((int)id)),
                          .version = (int)step};
}

static const char *without_zeros(const char *label)
{
    return text_matches("^\\d+$", label) ? label + strspn(label, "0") : NULL;
}

static struct student *find_named(const struct reading *reading, const char *name)
{
    struct student *student = roster_find_named(reading->context.roster, reading->course, name);
    if (!student)
        student = roster_find_named(reading->context.roster, reading->course, csv_unguard(name));
    if (!student && without_zeros(name))
        student = g_hash_table_lookup(reading->by_number, without_zeros(name));
    return student;
}

/* A spreadsheet may have turned a label into a number or a date. Its row's version still tells. */
static struct place find_place(const struct reading *reading, guint row)
{
    const struct csv *csv = reading->table->csv;
    const char *name = csv_cell(csv, row, "submission");
    struct place place = read_version(reading, csv_cell(csv, row, MARKS_VERSION));
    struct student *named = find_named(reading, name);
    place.line = csv_line(csv, row);
    if (place.student && place.student != named) {
        const char *label = place.student->identity->label;
        bool same_number =
            without_zeros(name) && !g_strcmp0(without_zeros(name), without_zeros(label));
        bool converted = !named && csv_may_convert(label);
        if (same_number || converted || g_str_equal(csv_unguard(name), label))
            return place;
        place.version = NO_VERSION;
    }
    if (place.version == NO_VERSION && reading->context.current)
        place.version = reading->context.seen;
    place.student = named;
    return place;
}

/* The edit that an earlier reading of this table, at this version, gave for the cell; or NULL. */
static const struct mark_fact *last_edit(const struct reading *reading, struct place place,
                                         const char *name)
{
    for (guint i = place.student->marks->len; i-- > 0;) {
        const struct mark_fact *mark = place.student->marks->pdata[i];
        if (mark->version == place.version && g_str_equal(mark->name, name) &&
            course_is_same_path(reading->course, mark->step, mark->source, reading->table->path))
            return mark;
    }
    return NULL;
}

/* Whether a copy of the same row has given this edit, under whatever name it was passed. */
static bool was_given(const struct assignment *assignment, struct place place, const char *name,
                      const char *value)
{
    for (guint i = 0; i < place.student->marks->len; i++) {
        const struct mark_fact *mark = place.student->marks->pdata[i];
        if (mark->version == place.version && g_str_equal(mark->name, name) &&
            marks_are_equal(assignment, name, mark->value, value))
            return true;
    }
    return false;
}

static int last_id_at(const struct student *student, int step)
{
    int id = 0;
    for (guint i = 0; i < student->marks->len; i++) {
        const struct mark_fact *mark = student->marks->pdata[i];
        id = mark->step <= step ? mark->id : id;
    }
    return id;
}

/* Marks that come together with a student's first work are for it. */
static const char *work_seen(const struct reading *reading, struct place place)
{
    if (place.version != NO_VERSION)
        return work_at(place.student, place.version);
    const char *work = work_at(place.student, reading->context.seen);
    return work ? work : work_at(place.student, STEP_NOW);
}

static void take_cell(const struct reading *reading, struct place place, const char *name,
                      const char *value)
{
    const struct assignment *assignment = reading->course->assignment;
    struct student *student = place.student;
    bool versioned = place.version != NO_VERSION;
    bool confirms = g_str_equal(name, MARKS_CONFIRM);
    g_autofree char *written =
        versioned && !confirms ? cell_text(assignment, student, name, place.version) : g_strdup("");
    const struct mark_fact *last = last_edit(reading, place, name);
    if (versioned && marks_are_equal(assignment, name, value, written))
        return;
    if (last ? marks_are_equal(assignment, name, value, last->value) : !versioned && !*value)
        return;
    if (!last && versioned && was_given(assignment, place, name, value))
        return;
    /* Anyone may save their copy as the course's own, so two saves there need not be one marker's.
     */
    if (versioned && reading->table->own)
        last = NULL;

    struct mark_fact mark = {.work = (char *)work_seen(reading, place),
                             .name = (char *)name,
                             .value = (char *)value,
                             .source = reading->table->path,
                             .version = place.version,
                             .revises = last ? last->id : 0,
                             .line = place.line};
    g_autofree char *present = cell_text(assignment, student, name, STEP_NOW);
    g_auto(cell_t) cell = cell_at(assignment, student, name, STEP_NOW);
    bool same_work = !g_strcmp0(mark.work, work_at(student, STEP_NOW));
    if (marks_are_equal(assignment, name, present, last ? last->value : written) &&
        (same_work || cell.stale))
        mark.replaces = last_id_at(student, STEP_NOW);
    else if (versioned)
        mark.replaces = last_id_at(student, place.version);
    /* A copy of a mark for earlier work does not confirm it. */
    if (!versioned && !last && !confirms && cell.stale &&
        marks_are_equal(assignment, name, present, value))
        mark.work = ((struct mark_fact *)cell.edits->pdata[0])->work;
    facts_add_mark(reading->course, student, &mark);
}

static bool take_answer(const struct reading *reading, struct place place, guint row, GError **err)
{
    const struct csv *csv = reading->table->csv;
    const char *answer = csv_cell(csv, row, MARKS_CONFIRM);
    if (!text_matches("(?i)^(\\??|y|yes|n|no)$", answer))
        return REFUSE(err, "%s:%ld: " MARKS_CONFIRM " takes yes or nothing, not '%.40s'", csv->path,
                      place.line, answer);
    take_cell(reading, place, MARKS_CONFIRM,
              g_ascii_tolower(*answer) == 'y' ? MARKS_CONFIRMED : "");
    return true;
}

static bool has_heading(const struct csv *csv, const char *name)
{
    return text_in(csv->header, name);
}

static bool take_row(const struct reading *reading, struct place place, guint row, GError **err)
{
    const struct assignment *assignment = reading->course->assignment;
    const struct csv *csv = reading->table->csv;
    const GPtrArray *cells = g_array_index(csv->rows, struct csv_row, row).cells;
    for (guint c = 0; c < csv->header->len; c++) {
        const char *column = csv->header->pdata[c];
        int mark = marks_find(assignment, column);
        if (mark < 0 && !(reading->table->own && marks_is_own_column(assignment, column)))
            continue;
        const char *cell = c < cells->len ? cells->pdata[c] : "";
        const char *value = mark == MARK_COMMENT ? csv_unguard(cell) : csv_plain(cell);
        g_autofree char *printable = text_printable(value);
        if (!g_str_equal(printable, value))
            return REFUSE(err, "%s:%ld: %s has a control character; type that cell again",
                          csv->path, place.line, column);
        take_cell(reading, place, mark < 0 ? column : mark_name(assignment, mark), value);
    }
    /* To delete a column of one's own is to erase its cells. */
    for (guint i = 0; reading->table->own && i < place.student->marks->len; i++) {
        const char *name = ((struct mark_fact *)place.student->marks->pdata[i])->name;
        if (marks_is_own_column(assignment, name) && !has_heading(csv, name))
            take_cell(reading, place, name, "");
    }
    return take_answer(reading, place, row, err);
}

static bool is_filled(const struct csv *csv, guint first_row, guint end_row, guint column)
{
    for (guint row = first_row; row < end_row; row++) {
        const GPtrArray *cells = g_array_index(csv->rows, struct csv_row, row).cells;
        if (column < cells->len && *(char *)cells->pdata[column])
            return true;
    }
    return false;
}

static bool check_columns(const struct assignment *assignment, const struct marks_table *table,
                          GError **err)
{
    const struct csv *csv = table->csv;
    g_autoptr(GPtrArray) unread = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint c = 0; c < csv->header->len; c++) {
        const char *column = csv->header->pdata[c];
        bool own_column = marks_is_own_column(assignment, column);
        bool filled = is_filled(csv, 0, csv->rows->len, c);
        bool read = !own_column || (table->own && (filled || *column));
        if (read && !g_hash_table_add(seen, g_ascii_strdown(column, -1)))
            return REFUSE(err, "%s: two columns are named '%s'", csv->path, column);
        if (own_column && filled && text_matches("(?i)^(q\\d+|[ab]\\.\\w+)$", column))
            return REFUSE(err, "%s: the rubric has no item '%.60s'", csv->path, column);
        if (read && !*column)
            return REFUSE(err, "%s: column %u has cells, but no heading", csv->path, c + 1);
        if (filled && !read)
            g_ptr_array_add(unread, (void *)column);
    }
    g_autofree char *names = text_join(unread, "', '");
    if (unread->len)
        progress("%s: these columns are no marks, and are not read: '%s'", csv->path, names);
    return true;
}

/* A table that the grader wrote has every question's column, so there it says nothing. */
static void take_questions(const struct reading *reading)
{
    const struct assignment *assignment = reading->course->assignment;
    const struct csv *csv = reading->table->csv;
    if (csv_column(csv, MARKS_CONFIRM) >= 0 || csv_column(csv, MARKS_VERSION) >= 0)
        return;
    struct place place = {.student = reading->course->everyone, .version = NO_VERSION};
    for (int mark = FIRST_QUESTION; mark < RUBRIC_LINES; mark++)
        take_cell(reading, place, mark_name(assignment, mark),
                  csv_column(csv, mark_name(assignment, mark)) >= 0 ? MARKS_COLUMN : "");
}

static bool has_marks(const struct assignment *assignment, const struct csv *csv, guint row)
{
    for (guint c = 0; c < csv->header->len; c++)
        if (marks_find(assignment, csv->header->pdata[c]) >= 0 && is_filled(csv, row, row + 1, c))
            return true;
    return false;
}

static void index_students(const struct reading *reading)
{
    const struct course *course = reading->course;
    for (guint i = 0; i < course->dropped->len; i++) {
        struct student *student = course->dropped->pdata[i];
        g_hash_table_insert(reading->by_id, GINT_TO_POINTER(student->id), student);
    }
    for (guint i = 0; i < course->students->len; i++) {
        struct student *student = course->students->pdata[i];
        const char *number = without_zeros(student->identity->label);
        if (student->id)
            g_hash_table_insert(reading->by_id, GINT_TO_POINTER(student->id), student);
        if (number)
            g_hash_table_insert(reading->by_number, (void *)number,
                                g_hash_table_contains(reading->by_number, number) ? NULL : student);
    }
}

bool marks_table_take(struct course *course, const struct marks_table *table,
                      struct table_context context, GError **err)
{
    const struct assignment *assignment = course->assignment;
    const struct csv *csv = table->csv;
    g_autoptr(GHashTable) by_id = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) by_number = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) done = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const struct reading reading = {.course = course,
                                    .table = table,
                                    .context = context,
                                    .by_id = by_id,
                                    .by_number = by_number};
    if (!check_columns(assignment, table, err))
        return false;
    index_students(&reading);
    take_questions(&reading);
    for (guint row = 0; row < csv->rows->len; row++) {
        struct place place = find_place(&reading, row);
        const char *name = csv_cell(csv, row, "submission");
        if (!place.student && has_marks(assignment, csv, row))
            return REFUSE(err, "%s:%ld: '%.80s' is none of the submissions", csv->path, place.line,
                          name);
        if (!place.student || student_decision(place.student, DECISION_DROP, NULL))
            continue;
        /* Two rows that the grader wrote may since have turned out to be one student's. */
        if (!g_hash_table_add(done, g_strdup_printf("%u %d", place.student->number, place.version)))
            return REFUSE(err, "%s:%ld: '%.80s' has a second row", csv->path, place.line, name);
        if (!take_row(&reading, place, row, err))
            return false;
    }
    return true;
}
