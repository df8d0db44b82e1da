#include "grade/course/marks_table.h"

#include "base/file.h"
#include "base/settings.h"
#include "base/text.h"
#include "grade/course/facts.h"
#include "grade/course/marks.h"
#include "grade/course/roster.h"
#include "grade/course/work.h"
#include "vortex/job/command.h"

#define CHECK_DIGITS 6

struct table_reader {
    struct course *course;
    const struct marks_table *table;
    struct table_context context;
    GHashTable *by_id; /* the students, dropped ones too */
    /* Those whose label is a number, by its value; NULL where two share it. */
    GHashTable *by_number;
};

/* Whose a row is, and what it showed when it was written. */
struct row_owner {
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

/* The check digits tell this course's rows from another's, or from those of a diverged copy. */
static char *version_text(const struct course *course, int student, int step)
{
    if (!step)
        return g_strdup("v0");
    g_autofree char *identity = g_strdup_printf("%d %s", student, course_step(course, step)->time);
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

/* Reads as much of "vSTEP.STUDENT" as is there. */
static void parse_version(const char *text, uint64_t *step, uint64_t *student)
{
    if (!text_skip(&text, "v"))
        return;
    if (!text_number(&text, step))
        return;
    if (text_skip(&text, "."))
        text_number(&text, student);
}

/* The step and the student for which a row was written. The student is NULL for step 0. */
static struct row_owner read_version(const struct table_reader *reader, const char *text)
{
    const struct course *course = reader->course;

    uint64_t step = 0;
    uint64_t id = 0;
    parse_version(text, &step, &id);
    if (step > course->steps->len || id > G_MAXINT)
        return (struct row_owner){.version = NO_VERSION};
    g_autofree char *expected = version_text(course, (int)id, (int)step);
    if (!g_str_equal(text, expected))
        return (struct row_owner){.version = NO_VERSION};
    return (struct row_owner){.student =
                                  g_hash_table_lookup(reader->by_id, GINT_TO_POINTER((int)id)),
                              .version = (int)step};
}

/* A number without its leading zeros; NULL for a label that is no number. */
static const char *without_zeros(const char *label)
{
    return text_matches("^\\d+$", label) ? label + strspn(label, "0") : NULL;
}

static struct student *find_named(const struct table_reader *reader, const char *name)
{
    struct student *student = roster_find_named(reader->context.roster, reader->course, name);
    if (!student)
        student = roster_find_named(reader->context.roster, reader->course, csv_unguard(name));
    if (!student && without_zeros(name))
        student = g_hash_table_lookup(reader->by_number, without_zeros(name));
    return student;
}

/* A spreadsheet may have turned a label into a number or a date. Its row's version still tells. */
static struct row_owner find_owner(const struct table_reader *reader, guint row)
{
    const struct csv *csv = reader->table->csv;
    const char *name = csv_cell(csv, row, "submission");
    struct row_owner owner = read_version(reader, csv_cell(csv, row, MARKS_VERSION));
    struct student *named = find_named(reader, name);
    owner.line = csv_line(csv, row);
    if (owner.student && owner.student != named) {
        const char *label = owner.student->identity->label;
        bool same_number =
            without_zeros(name) && !g_strcmp0(without_zeros(name), without_zeros(label));
        bool converted = !named && csv_may_convert(label);
        if (same_number || converted || g_str_equal(csv_unguard(name), label))
            return owner;
        owner.version = NO_VERSION;
    }
    if (owner.version == NO_VERSION && reader->context.current)
        owner.version = reader->context.seen;
    owner.student = named;
    return owner;
}

/* The edit that an earlier reading of this table, at this version, gave for the cell; or NULL. */
static const struct mark_fact *last_edit(const struct table_reader *reader, struct row_owner owner,
                                         const char *name)
{
    for (guint i = owner.student->marks->len; i-- > 0;) {
        const struct mark_fact *mark = owner.student->marks->pdata[i];
        if (mark->version == owner.version && g_str_equal(mark->name, name) &&
            course_is_same_path(reader->course, mark->step, mark->source, reader->table->path))
            return mark;
    }
    return NULL;
}

/* Whether a copy of the same row has given this edit, under whatever name it was passed. */
static bool was_given(const struct assignment *assignment, struct row_owner owner, const char *name,
                      const char *value)
{
    for (guint i = 0; i < owner.student->marks->len; i++) {
        const struct mark_fact *mark = owner.student->marks->pdata[i];
        if (mark->version == owner.version && g_str_equal(mark->name, name) &&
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
        if (mark->step <= step)
            id = mark->id;
    }
    return id;
}

/* Marks that come together with a student's first work are for it. */
static const char *work_seen(const struct table_reader *reader, struct row_owner owner)
{
    if (owner.version != NO_VERSION)
        return work_at(owner.student, owner.version);
    const char *work = work_at(owner.student, reader->context.seen);
    return work ? work : work_at(owner.student, STEP_NOW);
}

/* What the grader wrote in a cell of that row. */
static char *written_text(const struct assignment *assignment, struct row_owner owner,
                          const char *name)
{
    if (owner.version == NO_VERSION || g_str_equal(name, MARKS_CONFIRM))
        return g_strdup("");
    return cell_text(assignment, owner.student, name, owner.version);
}

/* Whether a cell holds an edit that the course does not have. last is as last_edit() gives it. */
static bool is_new_edit(const struct assignment *assignment, struct row_owner owner,
                        const char *name, const char *value, const char *written,
                        const struct mark_fact *last)
{
    bool versioned = owner.version != NO_VERSION;
    if (versioned && marks_are_equal(assignment, name, value, written))
        return false;
    if (last)
        return !marks_are_equal(assignment, name, value, last->value);
    if (versioned)
        return !was_given(assignment, owner, name, value);
    return *value != '\0';
}

static void take_cell(const struct table_reader *reader, struct row_owner owner, const char *name,
                      const char *value)
{
    const struct assignment *assignment = reader->course->assignment;
    struct student *student = owner.student;
    bool versioned = owner.version != NO_VERSION;
    bool confirms = g_str_equal(name, MARKS_CONFIRM);
    g_autofree char *written = written_text(assignment, owner, name);
    const struct mark_fact *last = last_edit(reader, owner, name);
    if (!is_new_edit(assignment, owner, name, value, written, last))
        return;
    /* Anyone may save a copy as the course's own, so two saves there need not be one marker's. */
    if (versioned && reader->table->own)
        last = NULL;

    struct mark_fact mark = {.work = (char *)work_seen(reader, owner),
                             .name = (char *)name,
                             .value = (char *)value,
                             .source = reader->table->path,
                             .version = owner.version,
                             .revises = last ? last->id : 0,
                             .line = owner.line};
    g_autofree char *present = cell_text(assignment, student, name, STEP_NOW);
    g_auto(cell_t) cell = cell_at(assignment, student, name, STEP_NOW);
    bool same_work = !g_strcmp0(mark.work, work_at(student, STEP_NOW));
    const char *known_to_marker = last ? last->value : written;
    bool marker_is_up_to_date = marks_are_equal(assignment, name, present, known_to_marker);
    if (marker_is_up_to_date && (same_work || cell.stale))
        mark.replaces = last_id_at(student, STEP_NOW);
    else if (versioned)
        mark.replaces = last_id_at(student, owner.version);
    /* A copy of a mark for earlier work does not confirm it. */
    bool first_unversioned = !versioned && !last;
    bool repeats_stale = cell.stale && marks_are_equal(assignment, name, present, value);
    if (first_unversioned && repeats_stale && !confirms)
        mark.work = ((struct mark_fact *)cell.edits->pdata[0])->work;
    facts_add_mark(reader->course, student, &mark);
}

static bool take_answer(const struct table_reader *reader, struct row_owner owner, guint row,
                        GError **err)
{
    const struct csv *csv = reader->table->csv;
    const char *answer = csv_cell(csv, row, MARKS_CONFIRM);
    if (!text_matches("(?i)^(\\??|y|yes|n|no)$", answer))
        return REFUSE(err, "%s:%ld: " MARKS_CONFIRM " takes yes or nothing, not '%.40s'", csv->path,
                      owner.line, answer);
    take_cell(reader, owner, MARKS_CONFIRM, marks_confirmation(answer));
    return true;
}

static bool take_row(const struct table_reader *reader, struct row_owner owner, guint row,
                     GError **err)
{
    const struct assignment *assignment = reader->course->assignment;
    const struct csv *csv = reader->table->csv;
    const GPtrArray *cells = g_array_index(csv->rows, struct csv_row, row).cells;
    for (guint c = 0; c < csv->header->len; c++) {
        const char *column = csv->header->pdata[c];
        int mark = marks_find(assignment, column);
        bool kept_as_own = reader->table->own && marks_is_own_column(assignment, column);
        if (mark < 0 && !kept_as_own)
            continue;
        const char *cell = c < cells->len ? cells->pdata[c] : "";
        const char *value = mark == MARK_COMMENT ? csv_unguard(cell) : csv_plain(cell);
        g_autofree char *printable = text_printable(value);
        if (!g_str_equal(printable, value))
            return REFUSE(err, "%s:%ld: %s has a control character; type that cell again",
                          csv->path, owner.line, column);
        take_cell(reader, owner, mark < 0 ? column : mark_name(assignment, mark), value);
    }
    /* To delete a column of one's own is to erase its cells. */
    for (guint i = 0; reader->table->own && i < owner.student->marks->len; i++) {
        const char *name = ((struct mark_fact *)owner.student->marks->pdata[i])->name;
        if (marks_is_own_column(assignment, name) && !text_in(csv->header, name))
            take_cell(reader, owner, name, "");
    }
    return take_answer(reader, owner, row, err);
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
        if (read) {
            bool is_first = g_hash_table_add(seen, g_ascii_strdown(column, -1));
            if (!is_first)
                return REFUSE(err, "%s: two columns are named '%s'", csv->path, column);
        }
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
static void take_questions(const struct table_reader *reader)
{
    const struct assignment *assignment = reader->course->assignment;
    const struct csv *csv = reader->table->csv;
    if (csv_column(csv, MARKS_CONFIRM) >= 0 || csv_column(csv, MARKS_VERSION) >= 0)
        return;
    struct row_owner owner = {.student = reader->course->everyone, .version = NO_VERSION};
    for (int mark = FIRST_QUESTION; mark < RUBRIC_LINES; mark++) {
        const char *name = mark_name(assignment, mark);
        bool has_column = csv_column(csv, name) >= 0;
        take_cell(reader, owner, name, has_column ? MARKS_COLUMN : "");
    }
}

static bool has_marks(const struct assignment *assignment, const struct csv *csv, guint row)
{
    for (guint c = 0; c < csv->header->len; c++)
        if (marks_find(assignment, csv->header->pdata[c]) >= 0 && is_filled(csv, row, row + 1, c))
            return true;
    return false;
}

static void index_students(const struct table_reader *reader)
{
    const struct course *course = reader->course;
    for (guint i = 0; i < course->dropped->len; i++) {
        struct student *student = course->dropped->pdata[i];
        g_hash_table_insert(reader->by_id, GINT_TO_POINTER(student->id), student);
    }
    for (guint i = 0; i < course->students->len; i++) {
        struct student *student = course->students->pdata[i];
        const char *number = without_zeros(student->identity->label);
        if (student->id)
            g_hash_table_insert(reader->by_id, GINT_TO_POINTER(student->id), student);
        if (number) {
            bool shared = g_hash_table_contains(reader->by_number, number);
            g_hash_table_insert(reader->by_number, (void *)number, shared ? NULL : student);
        }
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
    const struct table_reader reader = {.course = course,
                                        .table = table,
                                        .context = context,
                                        .by_id = by_id,
                                        .by_number = by_number};
    if (!check_columns(assignment, table, err))
        return false;
    index_students(&reader);
    take_questions(&reader);
    for (guint row = 0; row < csv->rows->len; row++) {
        struct row_owner owner = find_owner(&reader, row);
        const char *name = csv_cell(csv, row, "submission");
        if (!owner.student && has_marks(assignment, csv, row))
            return REFUSE(err, "%s:%ld: '%.80s' is none of the submissions", csv->path, owner.line,
                          name);
        if (!owner.student || student_decision(owner.student, DECISION_DROP, NULL))
            continue;
        /* Two rows that the grader wrote may since have turned out to be one student's. */
        if (!g_hash_table_add(done, g_strdup_printf("%u %d", owner.student->number, owner.version)))
            return REFUSE(err, "%s:%ld: '%.80s' has a second row", csv->path, owner.line, name);
        if (!take_row(&reader, owner, row, err))
            return false;
    }
    return true;
}
