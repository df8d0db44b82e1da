#include "grade/course/enrol.h"

#include "base/file.h"
#include "base/text.h"
#include "grade/course/facts.h"
#include "grade/download/attachment.h"

#define MAX_STRAYS 1000 /* of one download */

struct search {
    struct course *course;
    const struct roster *roster;
    GHashTable *arrived;
    GHashTable *by_path;       /* the students of files that were passed by themselves */
    GHashTable *by_attachment; /* Canvas's students, by the numbers of their uploads */
};

static void index_attachments(const struct search *search, const GPtrArray *attachments,
                              struct student *student)
{
    for (guint i = 0; i < attachments->len; i++)
        g_hash_table_insert(search->by_attachment, attachment_number(attachments->pdata[i]),
                            student);
}

static void index_uploads(const struct search *search, struct student *student)
{
    for (guint i = 0; i < student->uploads->len; i++) {
        const struct upload_fact *upload = student->uploads->pdata[i];
        index_attachments(search, upload->attachments, student);
        if (upload->layout == LAYOUT_NONE)
            g_hash_table_insert(search->by_path,
                                course_moved_path(search->course, upload->step, upload->origin),
                                student);
    }
}

static struct student *find_by_key(const struct search *search, const struct identity *identity)
{
    struct student *student = NULL;
    /* A Moodle team and a participant may have one number, which then tells neither. */
    guint telling = identity->shares_number ? 1 : identity->keys->len;
    for (guint i = 0; i < telling && !student; i++)
        student = g_hash_table_lookup(search->course->by_key, identity->keys->pdata[i]);
    return student;
}

/* Once Canvas shows the names, its uploads still have the numbers that they had. */
static struct student *find_by_attachment(const struct search *search, const struct handin *handin,
                                          const struct identity *identity)
{
    for (guint i = 0; i < handin->attachments->len; i++) {
        g_autofree char *number = attachment_number(handin->attachments->pdata[i]);
        struct student *student = g_hash_table_lookup(search->by_attachment, number);
        if (student && (student->identity->anonymous || identity->anonymous))
            return student;
    }
    return NULL;
}

/* Whether the course knows them only from files that were passed by themselves. */
static bool is_loose(const struct student *student)
{
    const GPtrArray *keys = student->identity->keys;
    for (guint i = 0; i < keys->len; i++)
        if (!g_str_has_prefix(keys->pdata[i], "file:"))
            return false;
    return true;
}

/*
 * A loose file has only its path to go by, so another path with the same name is another student.
 * But the instructor may name a file after a student of a download.
 */
static struct student *find_by_label(const struct search *search, const struct batch *batch,
                                     const struct identity *identity)
{
    struct student *student = course_find(search->course, "id", identity->label);
    if (!student || !student->identity->keys->len)
        return student;
    return is_loose(student) != (batch->layout == LAYOUT_NONE) ? student : NULL;
}

static struct student *find_student(const struct search *search, const struct batch *batch,
                                    const struct handin *handin, const struct identity *identity)
{
    struct student *student = NULL;
    if (batch->layout == LAYOUT_NONE)
        student = g_hash_table_lookup(search->by_path, batch->download->path);
    if (!student)
        student = find_by_key(search, identity);
    if (!student)
        student = find_by_attachment(search, handin, identity);
    if (!student)
        student = find_by_label(search, batch, identity);
    if (student || !search->roster)
        return student;
    student = roster_claim(search->roster, identity);
    return g_hash_table_contains(search->arrived, student) ? NULL : student;
}

static struct student *enrol_one(const struct search *search, const struct batch *batch,
                                 const struct handin *handin, const struct identity *identity)
{
    struct course *course = search->course;
    struct student *student = find_student(search, batch, handin, identity);
    if (!student)
        student = course_add(course, identity->label, NULL);
    bool from_system = batch->layout != LAYOUT_NONE;
    bool first_work = !student->uploads->len && !g_hash_table_contains(search->arrived, student);
    if ((from_system && first_work) || (student->identity->anonymous && identity->canvas_id))
        course_relabel(course, student, identity->label);
    if (from_system || !student->identity->keys->len)
        course_identify(course, student, identity);
    index_attachments(search, handin->attachments, student);
    facts_add_identity(course, student);
    g_hash_table_add(search->arrived, student);
    return student;
}

static void add_strays(struct course *course, const GPtrArray *names, enum stray state,
                       GHashTable *listed)
{
    for (guint i = 0; i < MIN(names->len, MAX_STRAYS); i++) {
        char *name = text_printable(names->pdata[i]);
        facts_add_stray(course, name, state);
        g_hash_table_add(listed, name);
    }
}

/* A file that fitted several is settled when a download has it, and it now fits one. */
static void note_strays(struct course *course, const struct batch *batch)
{
    g_autoptr(GHashTable) listed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    add_strays(course, batch->strays, STRAY_FITS_NO_ONE, listed);
    add_strays(course, batch->unsettled, STRAY_FITS_SEVERAL, listed);
    g_autoptr(GPtrArray) open = course_strays(course, STRAY_FITS_SEVERAL);
    g_autoptr(GHashTable) members = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint m = 0; m < batch->download->members->len && open->len; m++)
        g_hash_table_add(members,
                         text_printable(file_base_name(download_member(batch->download, m)->name)));
    for (guint i = 0; i < open->len; i++)
        if (!g_hash_table_contains(listed, open->pdata[i]) &&
            g_hash_table_contains(members, file_base_name(open->pdata[i])))
            facts_add_stray(course, open->pdata[i], STRAY_SETTLED);
}

static void add_canvas_user(GHashTable *users, const struct identity *identity)
{
    if (identity->canvas_id)
        g_hash_table_add(users, identity->canvas_id);
}

static const char *find_login(const char *id, void *roster)
{
    const GPtrArray *rows = roster_rows_with(((struct roster *)roster)->by_token, TOKEN_LOGIN, id);
    return rows ? ((struct member_row *)rows->pdata[rows->len - 1])->login : NULL;
}

static int downloads_first(const void *a, const void *b)
{
    const struct batch *first = *(struct batch *const *)a;
    const struct batch *second = *(struct batch *const *)b;
    return (first->layout == LAYOUT_NONE) - (second->layout == LAYOUT_NONE);
}

static bool open_batches(GPtrArray *batches, const struct course *course,
                         struct enrol_request request, GError **err)
{
    g_autoptr(GHashTable) users = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; request.roster && i < request.roster->members->len; i++)
        add_canvas_user(users, ((struct member_row *)request.roster->members->pdata[i])->identity);
    for (guint i = 0; i < course->students->len; i++)
        add_canvas_user(users, ((struct student *)course->students->pdata[i])->identity);
    const struct batch_request batch_request = {.users = users,
                                                .scratch = request.scratch,
                                                .pattern = request.pattern,
                                                .lookup = find_login,
                                                .data = request.roster};
    for (char *const *operand = request.operands; *operand; operand++) {
        struct batch *batch = batch_open(*operand, batch_request, err);
        if (!batch)
            return false;
        g_ptr_array_add(batches, batch);
    }
    g_ptr_array_sort(batches, downloads_first);
    return true;
}

struct enrolment *enrol(struct course *course, struct enrol_request request, GError **err)
{
    g_autoptr(GPtrArray) batches = g_ptr_array_new_with_free_func((GDestroyNotify)batch_free);
    if (!open_batches(batches, course, request, err))
        return NULL;
    struct enrolment *enrolment = g_new(struct enrolment, 1);
    *enrolment = (struct enrolment){.batches = g_steal_pointer(&batches),
                                    .students = g_hash_table_new(NULL, NULL),
                                    .arrived = g_hash_table_new(NULL, NULL)};
    g_autoptr(GHashTable) by_path = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) by_attachment =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const struct search search = {.course = course,
                                  .roster = request.roster,
                                  .arrived = enrolment->arrived,
                                  .by_path = by_path,
                                  .by_attachment = by_attachment};
    for (guint i = 0; i < course->students->len; i++)
        index_uploads(&search, course->students->pdata[i]);
    if (request.roster)
        roster_match(request.roster, course, false);
    for (guint b = 0; b < enrolment->batches->len; b++) {
        const struct batch *batch = enrolment->batches->pdata[b];
        note_strays(course, batch);
        enrolment->unsettled |= batch->unsettled->len > 0;
        for (guint h = 0; h < batch->handins->len; h++) {
            const struct handin *handin = batch->handins->pdata[h];
            for (guint p = 0; p < handin->people->len; p++)
                g_hash_table_insert(enrolment->students, handin->people->pdata[p],
                                    enrol_one(&search, batch, handin, handin->people->pdata[p]));
        }
    }
    if (request.roster)
        roster_match(request.roster, course, true);
    return enrolment;
}

void enrolment_free(struct enrolment *enrolment)
{
    g_ptr_array_unref(enrolment->batches);
    g_hash_table_unref(enrolment->students);
    g_hash_table_unref(enrolment->arrived);
    g_free(enrolment);
}
