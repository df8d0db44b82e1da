#include "grade/course/marks.h"

#include "base/settings.h"
#include "base/text.h"
#include "grade/course/work.h"

#define EXTRA_CREDIT 1.25 /* an override may be this many times the maximum */

int marks_find(const struct assignment *assignment, const char *name)
{
    for (int mark = 0; mark < MARK_COUNT; mark++)
        if (mark_name(assignment, mark) && !g_ascii_strcasecmp(mark_name(assignment, mark), name))
            return mark;
    return -1;
}

bool marks_are_equal(const struct assignment *assignment, const char *name, const char *a,
                     const char *b)
{
    if (g_str_equal(a, b))
        return true;
    if (g_str_equal(name, mark_name(assignment, MARK_COMMENT)))
        return false;
    double first;
    if (!settings_number(a, &first))
        return false;
    double second;
    if (!settings_number(b, &second))
        return false;
    return first == second;
}

const char *marks_confirmation(const char *answer)
{
    return g_ascii_tolower(*answer) == 'y' ? MARKS_CONFIRMED : "";
}

/* Whether a later edit up to a step replaces the student's edit at that index. */
static bool is_replaced(const struct student *student, guint index, int step)
{
    const struct mark_fact *mark = student->marks->pdata[index];
    for (guint i = index + 1; i < student->marks->len; i++) {
        const struct mark_fact *later = student->marks->pdata[i];
        if (later->step > step || !g_str_equal(later->name, mark->name))
            continue;
        if (later->replaces >= mark->id || later->revises == mark->id)
            return true;
    }
    return false;
}

/* Whether the edit at that index was made for some work, or has been confirmed for it. */
static bool is_for(const struct student *student, guint index, const char *work, int step)
{
    for (guint i = index; i < student->marks->len; i++) {
        const struct mark_fact *mark = student->marks->pdata[i];
        bool confirms = g_str_equal(mark->name, MARKS_CONFIRM) &&
                        g_str_equal(mark->value, MARKS_CONFIRMED) && mark->step <= step;
        if ((i == index || confirms) && !g_strcmp0(mark->work, work))
            return true;
    }
    return false;
}

static void add_value(const struct assignment *assignment, GPtrArray *edits, struct mark_fact *mark)
{
    for (guint i = 0; i < edits->len; i++)
        if (marks_are_equal(assignment, mark->name, ((struct mark_fact *)edits->pdata[i])->value,
                            mark->value))
            return;
    g_ptr_array_add(edits, mark);
}

struct cell cell_at(const struct assignment *assignment, const struct student *student,
                    const char *name, int step)
{
    g_autoptr(GPtrArray) present = g_ptr_array_new();
    g_autoptr(GPtrArray) earlier = g_ptr_array_new();
    for (guint i = 0; i < student->marks->len; i++) {
        struct mark_fact *mark = student->marks->pdata[i];
        if (mark->step > step || !g_str_equal(mark->name, name) || is_replaced(student, i, step))
            continue;
        bool for_present_work = is_for(student, i, work_at(student, step), step);
        add_value(assignment, for_present_work ? present : earlier, mark);
    }
    /* An edit for the present work is in no dispute with one for earlier work. */
    if (present->len || !earlier->len)
        return (struct cell){.edits = g_steal_pointer(&present)};
    const struct mark_fact *first = earlier->pdata[0];
    bool stale = earlier->len > 1 || *first->value;
    return (struct cell){.edits = g_steal_pointer(&earlier), .stale = stale};
}

void cell_clear(struct cell *cell)
{
    g_ptr_array_unref(cell->edits);
}

char *cell_text(const struct assignment *assignment, const struct student *student,
                const char *name, int step)
{
    g_auto(cell_t) cell = cell_at(assignment, student, name, step);
    GString *text = g_string_new("");
    for (guint i = 0; i < cell.edits->len; i++) {
        const char *value = ((struct mark_fact *)cell.edits->pdata[i])->value;
        if (!*value && cell.edits->len > 1)
            value = "nothing";
        if (i > 0)
            g_string_append(text, " OR ");
        g_string_append(text, value);
    }
    return g_string_free(text, false);
}

static uint64_t bit_of(int mark)
{
    return (uint64_t)1 << mark;
}

/* A bit for each mark whose cell has ever been edited. */
static uint64_t edited_marks(const struct assignment *assignment, const struct student *student)
{
    uint64_t edited = 0;
    for (guint i = 0; i < student->marks->len; i++) {
        int mark = marks_find(assignment, ((struct mark_fact *)student->marks->pdata[i])->name);
        if (mark >= 0)
            edited |= bit_of(mark);
    }
    return edited;
}

struct marks marks_of(const struct assignment *assignment, const struct student *student)
{
    struct marks marks = {0};
    uint64_t edited = edited_marks(assignment, student);
    for (int mark = 0; mark < MARK_COUNT; mark++) {
        if (!(edited & bit_of(mark)))
            continue;
        g_auto(cell_t) cell = cell_at(assignment, student, mark_name(assignment, mark), STEP_NOW);
        marks.stale |= cell.stale;
        marks.disputed |= cell.edits->len > 1;
        for (guint i = 0; i < cell.edits->len; i++) {
            const char *value = ((struct mark_fact *)cell.edits->pdata[i])->value;
            if (*value)
                marks.cells[mark] = value;
        }
    }
    return marks;
}

/* A bit for each question's mark whose cell has a value. */
static uint64_t filled_questions(const struct assignment *assignment, const struct student *student)
{
    struct marks marks = marks_of(assignment, student);
    uint64_t filled = 0;
    for (int mark = FIRST_QUESTION; mark < RUBRIC_LINES; mark++)
        if (marks.cells[mark])
            filled |= bit_of(mark);
    return filled;
}

/* A table's column makes a question count before its first mark. From then on, the marks decide. */
unsigned marks_questions(const struct course *course)
{
    const struct assignment *assignment = course->assignment;
    uint64_t filled = 0;
    uint64_t ever_edited = 0;
    for (guint i = 0; i < course->students->len; i++) {
        filled |= filled_questions(assignment, course->students->pdata[i]);
        ever_edited |= edited_marks(assignment, course->students->pdata[i]);
    }
    uint64_t unused_columns = filled_questions(assignment, course->everyone) & ~ever_edited;
    return (unsigned)((filled | unused_columns) >> FIRST_QUESTION);
}

/* What is wrong with a mark, or NULL. */
static char *problem_of(const struct rules *rules, int mark, const char *text)
{
    const struct assignment *assignment = rules->assignment;
    double value;
    if (mark == MARK_COMMENT || !*text)
        return NULL;
    bool is_number = settings_number(text, &value);
    if (!is_number || value < 0)
        return g_strdup_printf("%s '%.40s' is not a number of %s", mark_name(assignment, mark),
                               text, mark == MARK_DAYS_LATE ? "days" : "points");
    if (mark == MARK_OVERRIDE && value > score_maximum(rules) * EXTRA_CREDIT)
        return g_strdup_printf("override '%.40s' is far more than the maximum, %g", text,
                               score_maximum(rules));
    if (mark < RUBRIC_LINES && value > rules->rubric.points[mark])
        return g_strdup_printf("%s '%.40s' is more than the maximum, %g",
                               mark_name(assignment, mark), text, rules->rubric.points[mark]);
    return NULL;
}

bool marks_check(const struct course *course, const struct rules *rules, GError **err)
{
    const struct assignment *assignment = course->assignment;
    for (guint s = 0; s < course->students->len; s++) {
        const struct student *student = course->students->pdata[s];
        for (guint i = 0; i < student->marks->len; i++) {
            const struct mark_fact *edit = student->marks->pdata[i];
            int mark = marks_find(assignment, edit->name);
            if (mark < 0)
                continue;
            g_autofree char *problem = problem_of(rules, mark, edit->value);
            if (!problem)
                continue;
            if (edit->line)
                return REFUSE(err, "%s:%ld: %s", edit->source, edit->line, problem);
            g_auto(cell_t) cell = cell_at(assignment, student, edit->name, STEP_NOW);
            if (g_ptr_array_find(cell.edits, edit, NULL))
                return REFUSE(err, "%s has a stored mark that is out of range: %s",
                              student->identity->label, problem);
        }
    }
    return true;
}
