#include "grade/course/enrol.h"

#include "base/file.h"
#include "base/text.h"
#include "grade/course/facts.h"
#include "grade/download/attachment.h"

#define MAX_UNMATCHED 1000 /* of one download */

struct search {
    struct course *course;
    const struct roster *roster;
    GHashTable *submitters;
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
    /* A Moodle team and a participant may have one number, which then identifies neither. */
    guint usable_keys = identity->shares_number ? 1 : identity->keys->len;
    for (guint i = 0; i < usable_keys; i++) {
        struct student *student =
            g_hash_table_lookup(search->course->by_key, identity->keys->pdata[i]);
        if (student)
            return student;
    }
    return NULL;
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
    bool file_is_loose = batch->layout == LAYOUT_NONE;
    if (is_loose(student) == file_is_loose)
        return NULL;
    return student;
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
    return g_hash_table_contains(search->submitters, student) ? NULL : student;
}

static struct student *enrol_one(const struct search *search, const struct batch *batch,
                                 const struct handin *handin, const struct identity *identity)
{
    struct course *course = search->course;
    struct student *student = find_student(search, batch, handin, identity);
    if (!student)
        student = course_add(course, identity->label, NULL);
    bool from_system = batch->layout != LAYOUT_NONE;
    bool first_work = !student->uploads->len && !g_hash_table_contains(search->submitters, student);
    bool name_revealed = student->identity->anonymous && identity->canvas_id;
    if ((from_system && first_work) || name_revealed)
        course_relabel(course, student, identity->label);
    if (from_system || !student->identity->keys->len)
        course_identify(course, student, identity);
    index_attachments(search, handin->attachments, student);
    facts_add_identity(course, student);
    g_hash_table_add(search->submitters, student);
    return student;
}

static void add_unmatched_files(struct course *course, const GPtrArray *names,
                                enum file_match state, GHashTable *listed)
{
    for (guint i = 0; i < MIN(names->len, MAX_UNMATCHED); i++) {
        char *name = text_printable(names->pdata[i]);
        facts_add_file_match(course, name, state);
        g_hash_table_add(listed, name);
    }
}

/* A file that fitted several is settled when a download has it, and it now fits one. */
static void note_unmatched_files(struct course *course, const struct batch *batch)
{
    g_autoptr(GHashTable) listed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    add_unmatched_files(course, batch->unmatched, MATCHES_NO_ONE, listed);
    add_unmatched_files(course, batch->ambiguous, MATCHES_SEVERAL, listed);
    g_autoptr(GPtrArray) ambiguous = course_unmatched_files(course, MATCHES_SEVERAL);
    if (!ambiguous->len)
        return;
    g_autoptr(GHashTable) members = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint m = 0; m < batch->download->members->len; m++)
        g_hash_table_add(members,
                         text_printable(file_base_name(download_member(batch->download, m)->name)));
    for (guint i = 0; i < ambiguous->len; i++)
        if (!g_hash_table_contains(listed, ambiguous->pdata[i]) &&
            g_hash_table_contains(members, file_base_name(ambiguous->pdata[i])))
            facts_add_file_match(course, ambiguous->pdata[i], MATCHES_ONE);
}

static void add_canvas_user(GHashTable *users, const struct identity *identity)
{
    if (identity->canvas_id)
        g_hash_table_add(users, identity->canvas_id);
}

static const char *find_login(const char *id, void *roster)
{
    const GPtrArray *rows = roster_rows_with(((struct roster *)roster)->by_token, TOKEN_LOGIN, id);
    if (!rows)
        return NULL;
    const struct member_row *last = rows->pdata[rows->len - 1];
    return last->login;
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

static void enrol_batch(struct enrolment *enrolment, const struct search *search,
                        const struct batch *batch)
{
    note_unmatched_files(search->course, batch);
    if (batch->ambiguous->len)
        enrolment->has_ambiguous_file = true;
    for (guint h = 0; h < batch->handins->len; h++) {
        const struct handin *handin = batch->handins->pdata[h];
        for (guint p = 0; p < handin->people->len; p++) {
            struct identity *identity = handin->people->pdata[p];
            struct student *student = enrol_one(search, batch, handin, identity);
            g_hash_table_insert(enrolment->students, identity, student);
        }
    }
}

struct enrolment *enrol(struct course *course, struct enrol_request request, GError **err)
{
    g_autoptr(GPtrArray) batches = g_ptr_array_new_with_free_func((GDestroyNotify)batch_free);
    if (!open_batches(batches, course, request, err))
        return NULL;
    struct enrolment *enrolment = g_new(struct enrolment, 1);
    *enrolment = (struct enrolment){.batches = g_steal_pointer(&batches),
                                    .students = g_hash_table_new(NULL, NULL),
                                    .submitters = g_hash_table_new(NULL, NULL)};
    g_autoptr(GHashTable) by_path = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) by_attachment =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const struct search search = {.course = course,
                                  .roster = request.roster,
                                  .submitters = enrolment->submitters,
                                  .by_path = by_path,
                                  .by_attachment = by_attachment};
    for (guint i = 0; i < course->students->len; i++)
        index_uploads(&search, course->students->pdata[i]);
    if (request.roster)
        roster_match(request.roster, course, false);
    for (guint i = 0; i < enrolment->batches->len; i++)
        enrol_batch(enrolment, &search, enrolment->batches->pdata[i]);
    if (request.roster)
        roster_match(request.roster, course, true);
    return enrolment;
}

void enrolment_free(struct enrolment *enrolment)
{
    g_ptr_array_unref(enrolment->batches);
    g_hash_table_unref(enrolment->students);
    g_hash_table_unref(enrolment->submitters);
    g_free(enrolment);
}
