#include "grade/intake/gather.h"

#include "base/file.h"
#include "base/text.h"
#include "grade/intake/bundle.h"

struct gathering {
    GPtrArray *students;
    GHashTable *by_canvas_id;
    GHashTable *taken; /* ids and file names */
    GRegex *canvas;
    const char *scratch;
    guint saved;
};

/* Numbers a name that is already in use as that kind of name. */
static char *claim(GHashTable *taken, char kind, const char *name)
{
    char *unique = g_strdup(name);
    for (int n = 2; !g_hash_table_add(taken, g_strdup_printf("%c%s", kind, unique)); n++)
        text_replace(&unique, g_strdup_printf("%s-%d", name, n));
    return unique;
}

static struct student *add_student(struct gathering *gathering, const char *id)
{
    g_autofree char *unique = claim(gathering->taken, 'i', id);
    struct student *student = student_new(unique);
    g_autofree char *plain =
        g_strcanon(g_strndup(unique, 100), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-", '_');
    student->file_name = claim(gathering->taken, 'f', plain);
    g_ptr_array_add(gathering->students, student);
    return student;
}

/* Files one upload of a Canvas download under its user. Takes over path. */
static void add_upload(struct gathering *gathering, const char *name, char *path)
{
    g_auto(GStrv) parts = g_regex_split(gathering->canvas, name, 0);
    struct student *student = g_hash_table_lookup(gathering->by_canvas_id, parts[3]);
    if (!student) {
        g_autofree char *id = g_strconcat(parts[1], "_", parts[3], NULL);
        student = add_student(gathering, id);
        student->name = g_strdup(parts[1]);
        student->canvas_id = g_strdup(parts[3]);
        g_hash_table_insert(gathering->by_canvas_id, student->canvas_id, student);
    }
    student->late = student->late || *parts[2];
    /* In order of upload, so that a later copy of a file replaces an earlier one. */
    char *ordered = g_strdup_printf("%020" PRIu64 "/%s",
                                    (uint64_t)g_ascii_strtoull(parts[4], NULL, 10), parts[5]);
    guint place = student->names->len;
    while (place && strcmp(student->names->pdata[place - 1], ordered) > 0)
        place--;
    g_ptr_array_insert(student->names, (int)place, ordered);
    g_ptr_array_insert(student->paths, (int)place, path);
}

static bool is_upload(const char *name, struct archive *archive G_GNUC_UNUSED, void *data,
                      GError **err G_GNUC_UNUSED)
{
    struct gathering *gathering = data;
    gathering->saved++;
    return g_regex_match(gathering->canvas, name, 0, NULL);
}

static bool save_upload(const char *name, struct archive *archive, void *data, GError **err)
{
    struct gathering *gathering = data;
    char *path = g_strdup_printf("%s/%u", gathering->scratch, gathering->saved++);
    add_upload(gathering, name, path);
    return archive_save(archive, path, err);
}

/* A download that was unzipped by hand is as good. */
static bool add_canvas_folder(struct gathering *gathering, const char *folder)
{
    g_autoptr(GPtrArray) names = file_list(folder, NULL);
    for (guint i = names ? names->len : 0; i-- > 0;) {
        const char *name = names->pdata[i];
        if (name[0] == '.' || g_str_equal(name, "__MACOSX"))
            g_ptr_array_remove_index(names, i);
        else if (!g_regex_match(gathering->canvas, name, 0, NULL))
            return false;
    }
    for (guint i = 0; names && i < names->len; i++)
        add_upload(gathering, names->pdata[i], g_build_filename(folder, names->pdata[i], NULL));
    return names && names->len;
}

static bool add_operand(struct gathering *gathering, const char *operand, GError **err)
{
    if (!g_file_test(operand, G_FILE_TEST_EXISTS))
        return FAIL(err, "%s: no such file or folder", operand);
    guint before = gathering->saved;
    bool folder = file_is_folder(operand);
    if (folder && add_canvas_folder(gathering, operand))
        return true;
    if (!folder && archive_visit(operand, is_upload, gathering, NULL) && gathering->saved > before)
        return file_make_folder(gathering->scratch, err) &&
               archive_visit(operand, save_upload, gathering, err);
    g_autofree char *absolute = g_canonicalize_filename(operand, NULL);
    g_autofree char *name = g_path_get_basename(absolute);
    g_autofree char *id = g_strdup(name);
    char *extension = folder ? NULL : strstr(id, ".tar.") ? strstr(id, ".tar.") : strrchr(id, '.');
    if (extension && extension > id)
        *extension = '\0';
    struct student *student = add_student(gathering, id);
    if (!g_str_equal(student->id, id))
        student_flag(student, "is %s", operand);
    g_ptr_array_add(student->paths, g_steal_pointer(&absolute));
    g_ptr_array_add(student->names, g_steal_pointer(&name));
    return true;
}

GPtrArray *students_gather(char *const *operands, const char *scratch, GError **err)
{
    g_autoptr(GPtrArray) students = g_ptr_array_new_with_free_func((GDestroyNotify)student_free);
    g_autoptr(GHashTable) by_canvas_id = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GRegex) canvas =
        g_regex_new("^([^/]+?)((?:_LATE|_late)?)_(\\d+)_(\\d+)_([^/]+)$", G_REGEX_RAW, 0, NULL);
    struct gathering gathering = {students, by_canvas_id, taken, canvas, scratch, 0};
    for (char *const *operand = operands; *operand; operand++)
        if (!add_operand(&gathering, *operand, err))
            return NULL;
    return g_steal_pointer(&students);
}
