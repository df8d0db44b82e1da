#include "grade/intake/gather.h"

#include "base/file.h"
#include "base/input.h"
#include "base/text.h"
#include "grade/intake/download.h"
#include "grade/intake/layout.h"

#define MAX_FILE_NAME 100 /* bytes */

struct gathering {
    GPtrArray *students;
    GHashTable *by_id;      /* of all students */
    GHashTable *owners;     /* a layout's name for a student -> a student of this run */
    GHashTable *file_names; /* in lower case, since not every file system tells the cases apart */
};

/* Letters and digits of any script stay. */
static char *safe_name(const char *id)
{
    g_autofree char *valid = g_utf8_make_valid(id, -1);
    GString *name = g_string_new("");
    for (const char *at = valid; *at && name->len < MAX_FILE_NAME; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        g_string_append_unichar(name,
                                g_unichar_isalnum(c) || g_unichar_ismark(c) || c == '-' ? c : '_');
    }
    return g_string_free(name, false);
}

static char *claim_file_name(struct gathering *gathering, const char *id)
{
    g_autofree char *plain = safe_name(id);
    char *name = g_strdup(plain);
    for (int n = 2; !g_hash_table_add(gathering->file_names, g_utf8_casefold(name, -1)); n++)
        text_replace(&name, g_strdup_printf("%s-%d", plain, n));
    return name;
}

/* A name that this run has used gets a number. One of an earlier run means that student again. */
static struct student *add_student(struct gathering *gathering, const char *name)
{
    g_autofree char *id = g_utf8_make_valid(name, -1);
    g_autofree char *plain = g_strdup(id);
    struct student *other;
    for (int n = 2; (other = g_hash_table_lookup(gathering->by_id, id)) && !other->earlier; n++)
        text_replace(&id, g_strdup_printf("%s-%d", plain, n));
    struct student *student = student_new(id);
    student->file_name = other ? g_strdup(other->file_name) : claim_file_name(gathering, id);
    g_hash_table_replace(gathering->by_id, student->id, student);
    guint place = gathering->students->len;
    if (other && g_ptr_array_find(gathering->students, other, &place))
        g_ptr_array_remove_index(gathering->students, place);
    student->number = place;
    g_ptr_array_insert(gathering->students, (int)place, student);
    return student;
}

/* path is NULL for a file that is damaged. */
static void add_file(struct student *student, const struct upload *upload, const char *path)
{
    student->late = student->late || upload->late;
    if (!path) {
        g_autofree char *note = g_strdup_printf("%s is damaged in the download", upload->file);
        student_refuse(student, REFUSAL_UNREADABLE, note);
        return;
    }
    /* In order of upload, so that a later copy of a file replaces an earlier one. */
    char *ordered = g_strdup_printf("%020" PRIu64 "/%s", upload->order, upload->file);
    guint place = student->names->len;
    while (place && strcmp(student->names->pdata[place - 1], ordered) > 0)
        place--;
    g_ptr_array_insert(student->names, (int)place, ordered);
    g_ptr_array_insert(student->paths, (int)place, g_strdup(path));
}

static struct student *find_owner(struct gathering *gathering, enum layout layout,
                                  const struct upload *upload, const struct submitter *member)
{
    const char *name = member && member->name ? member->name
                       : *upload->name        ? upload->name
                                              : "submission";
    const char *user = member && member->sid && *member->sid ? member->sid : upload->user;
    g_autofree char *key =
        g_strdup_printf("%d %s %s %s", layout, *upload->user ? upload->user : name,
                        member ? name : "", member ? user : "");
    struct student *student = g_hash_table_lookup(gathering->owners, key);
    if (student)
        return student;
    g_autofree char *id = g_strconcat(name, *user ? "_" : "", user, NULL);
    student = add_student(gathering, id);
    student->name = upload->anonymous ? NULL : g_strdup(name);
    student->anonymous = upload->anonymous;
    if (layout == LAYOUT_CANVAS && !upload->anonymous)
        student->canvas_id = g_strdup(user);
    if (member) {
        student->sis_id = g_strdup(member->sid);
        student->email = g_strdup(member->email);
        student->group = g_strdup(member->submission);
    }
    g_hash_table_insert(gathering->owners, g_steal_pointer(&key), student);
    return student;
}

/* Each member of a group gets the group's files, and so a row of their own. */
static void add_upload(struct gathering *gathering, enum layout layout, const struct upload *upload,
                       const GArray *submitters, const char *path)
{
    bool listed = false;
    for (guint i = 0; i < submitters->len; i++) {
        const struct submitter *member = &g_array_index(submitters, struct submitter, i);
        if (g_str_equal(member->submission, upload->user)) {
            add_file(find_owner(gathering, layout, upload, member), upload, path);
            listed = true;
        }
    }
    if (listed)
        return;
    struct student *student = find_owner(gathering, layout, upload, NULL);
    if (*upload->attachment)
        text_replace(&student->attachment, g_strdup(upload->attachment));
    if (layout == LAYOUT_CANVAS && !*upload->attachment) {
        student->late = student->late || upload->late;
        student_flag(student, "handed in a text entry or a link, which is not read");
    } else {
        add_file(student, upload, path);
    }
}

static void add_class(struct gathering *gathering, const struct download *download,
                      enum layout layout, GPtrArray *strays)
{
    g_autofree char *metadata = NULL;
    guint metadata_index = G_MAXUINT;
    for (guint i = 0; i < download->names->len && layout == LAYOUT_GRADESCOPE; i++) {
        g_auto(upload_t) upload = {0};
        if (g_str_has_suffix(download->names->pdata[i], "submission_metadata.yml") &&
            !layout_read(layout, download->names->pdata[i], &upload) &&
            download->places->pdata[i]) {
            text_replace(&metadata, file_read_in(download->places->pdata[i], NULL));
            metadata_index = i;
        }
    }
    g_autoptr(GArray) submitters = layout_submitters(metadata ? metadata : "");
    for (guint i = 0; i < download->names->len; i++) {
        g_auto(upload_t) upload = {0};
        if (layout_read(layout, download->names->pdata[i], &upload))
            add_upload(gathering, layout, &upload, submitters, download->places->pdata[i]);
        else if (i != metadata_index)
            g_ptr_array_add(strays, g_strdup(download->names->pdata[i]));
    }
}

static void add_single(struct gathering *gathering, const char *operand)
{
    g_autofree char *absolute = g_canonicalize_filename(operand, NULL);
    g_autofree char *name = g_path_get_basename(absolute);
    g_autofree char *id = g_strdup(name);
    bool folder = file_is_folder(operand);
    char *extension = folder ? NULL : strstr(id, ".tar.") ? strstr(id, ".tar.") : strrchr(id, '.');
    if (extension && extension > id)
        *extension = '\0';
    struct student *student = add_student(gathering, id);
    if (!g_str_equal(student->id, id))
        student_flag(student, "is %s", operand);
    g_ptr_array_add(student->paths, g_steal_pointer(&absolute));
    g_ptr_array_add(student->names, folder ? g_strdup("") : g_steal_pointer(&name));
}

bool students_gather(struct intake intake, GPtrArray *students, GPtrArray *strays, GError **err)
{
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) owners = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) file_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct gathering gathering = {students, by_id, owners, file_names};
    for (guint i = 0; i < students->len; i++) {
        struct student *student = students->pdata[i];
        g_hash_table_insert(by_id, student->id, student);
        g_hash_table_add(file_names, g_utf8_casefold(student->file_name, -1));
    }
    for (char *const *operand = intake.operands; *operand; operand++) {
        if (!g_file_test(*operand, G_FILE_TEST_EXISTS))
            return FAIL(err, "%s: no such file or folder", *operand);
        g_autoptr(download_t) download = download_open(*operand);
        enum layout layout = intake.single ? LAYOUT_NONE : layout_detect(download->names);
        if (layout == LAYOUT_NONE)
            add_single(&gathering, *operand);
        else if (download->cut_short)
            return FAIL(err, "%s is a class's download that was cut short; download it again",
                        *operand);
        else if (download_unpack(download, intake.scratch, err))
            add_class(&gathering, download, layout, strays);
        else
            return false;
    }
    return true;
}
