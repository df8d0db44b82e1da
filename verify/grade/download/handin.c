#include "grade/download/handin.h"

#include "base/file.h"
#include "base/input.h"
#include "base/memory.h"
#include "base/text.h"
#include "grade/download/attachment.h"
#include "grade/download/canvas.h"
#include "grade/download/gradescope.h"

#define MAX_METADATA (1LL << 30)

static void upload_clear(void *data)
{
    struct upload *upload = data;
    g_free(upload->name);
    g_free(upload->path);
}

static void handin_free(void *data)
{
    struct handin *handin = data;
    g_ptr_array_unref(handin->people);
    g_array_unref(handin->uploads);
    g_free(handin->time);
    g_ptr_array_unref(handin->attachments);
    g_free(handin);
}

/* Takes over people. */
static struct handin *add_handin(struct batch *batch, GPtrArray *people)
{
    struct handin *handin = g_new0(struct handin, 1);
    handin->people = people;
    handin->attachments = g_ptr_array_new_with_free_func(g_free);
    handin->uploads = g_array_new(false, false, sizeof(struct upload));
    g_array_set_clear_func(handin->uploads, upload_clear);
    g_ptr_array_add(batch->handins, handin);
    return handin;
}

static GPtrArray *one_person(struct identity *identity)
{
    GPtrArray *people = g_ptr_array_new_with_free_func((GDestroyNotify)identity_free);
    g_ptr_array_add(people, identity);
    return people;
}

static struct identity *identify(enum layout layout, const struct parsed_name *parsed)
{
    bool login =
        layout == LAYOUT_BLACKBOARD || layout == LAYOUT_CLASSROOM || layout == LAYOUT_OTHER;
    const char *name = *parsed->name ? parsed->name : "submission";
    g_autofree char *text =
        login ? g_strdup(parsed->user) : g_strconcat(name, "_", parsed->user, NULL);
    struct identity *identity = identity_new(text);
    if (layout == LAYOUT_MOODLE)
        identity_add_key(identity, "moodle-folder", text);
    identity_add_key(identity, parsed->anonymous ? "anonymous" : layout_names[layout],
                     parsed->user);
    identity->anonymous = parsed->anonymous;
    if (!parsed->anonymous && (login || *parsed->name))
        identity->name = g_strdup(*parsed->name ? parsed->name : parsed->user);
    if (*parsed->student_id)
        identity->sis_id = g_strdup(parsed->student_id);
    if (layout == LAYOUT_CANVAS && !parsed->anonymous)
        identity->canvas_id = g_strdup(parsed->user);
    if (layout == LAYOUT_BLACKBOARD || layout == LAYOUT_OTHER)
        identity->email = g_strdup(parsed->user);
    return identity;
}

static void add_upload(const struct batch *batch, struct handin *handin,
                       const struct parsed_name *parsed, guint member)
{
    bool typed = batch->layout == LAYOUT_CANVAS && !*parsed->attachment;
    const char *whole = file_base_name(download_member(batch->download, member)->name);
    struct upload upload = {.name = g_strdup(*parsed->file ? parsed->file : whole),
                            .order = parsed->order,
                            .member = member,

                            .state = typed ? UPLOAD_NO_FILE : UPLOAD_READY};
    g_array_append_val(handin->uploads, upload);
    handin->late |= parsed->late;
    if (parsed->time && parsed->order >= handin->order)
        text_replace(&handin->time, g_strdup(parsed->time));
    if (*parsed->attachment)
        g_ptr_array_add(handin->attachments, attachment_new(parsed->attachment, parsed->file));
    bool may_list_every_try = batch->layout == LAYOUT_OTHER || batch->layout == LAYOUT_BRIGHTSPACE;
    if (may_list_every_try && !parsed->order)
        handin->unordered = true;
    handin->order = MAX(handin->order, parsed->order);
}

static bool save_metadata(struct download *download, guint index, const char *scratch,
                          const char *path, GError **err)
{
    if (download_member(download, index)->size > MAX_METADATA)
        return REFUSE(err, "it is too large");
    if (!file_make_folder(scratch, err))
        return false;
    return download_save(download, index, path, err);
}

/* The path of a small member, which is saved under scratch if it is in a zip. */
static char *fetch_member(struct download *download, guint index, const char *scratch, GError **err)
{
    const struct member *member = download_member(download, index);
    if (member->path)
        return g_strdup(member->path);
    g_autofree char *path = g_build_filename(scratch, "member", NULL);
    if (!save_metadata(download, index, scratch, path, err)) {
        g_prefix_error(err, "%s: ", member->name);
        return NULL;
    }
    return g_steal_pointer(&path);
}

/* What the members of a class's download say of its students. */
typedef struct class_index {
    GPtrArray *parsed_names; /* of each member; NULL where it fits no one student */
    GHashTable *full_names;  /* from Blackboard's receipts, by the user */
    GHashTable *times;       /* from Gradescope's metadata, by the submission */
    GHashTable *submitters;  /* likewise, or NULL */
} class_index_t;

static void class_index_clear(struct class_index *index)
{
    g_ptr_array_unref(index->parsed_names);
    g_hash_table_unref(index->full_names);
    g_hash_table_unref(index->times);
    g_clear_pointer(&index->submitters, g_hash_table_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(class_index_t, class_index_clear)

/* If a member is one of Blackboard's receipts, notes its user's full name and returns the title. */
static char *read_receipt(struct class_index *index, struct download *download, guint member,
                          const char *scratch)
{
    const struct parsed_name *parsed = index->parsed_names->pdata[member];
    if (*parsed->file)
        return NULL;
    g_autofree char *path = fetch_member(download, member, scratch, NULL);
    if (!path)
        return NULL;
    g_autofree char *receipt = input_read_all(path, NULL);
    if (!receipt)
        return NULL;
    g_autofree char *user = text_capture("^.*\\((\\S+)\\) *\n", receipt);
    if (!user || !g_str_has_suffix(parsed->user, user))
        return NULL;
    g_hash_table_insert(index->full_names, g_strdup(user),
                        text_capture("^[^:\n]*: *(.*) \\(", receipt));
    return g_strndup(parsed->user, strlen(parsed->user) - strlen(user));
}

/* Cuts title down until it ends in an underscore and begins name. */
static void keep_common_start(char *title, const char *name)
{
    for (size_t length = strlen(title); length > 0; length--) {
        if (title[length - 1] == '_' && g_str_has_prefix(name, title))
            return;
        title[length - 1] = '\0';
    }
}

/*
 * Blackboard's names start TITLE_USER. A receipt names the user; without one, the title is what all
 * names have in common.
 */
static void cut_titles(struct class_index *index, struct download *download, const char *scratch)
{
    g_autofree char *common_start = NULL;
    g_autofree char *from_receipt = NULL;
    for (guint i = 0; i < index->parsed_names->len; i++) {
        const struct parsed_name *parsed = index->parsed_names->pdata[i];
        if (!parsed)
            continue;
        char *found = read_receipt(index, download, i, scratch);
        if (found)
            text_replace(&from_receipt, found);
        if (!common_start)
            common_start = g_strdup(parsed->user);
        keep_common_start(common_start, parsed->user);
    }
    const char *title = from_receipt ? from_receipt : common_start;
    for (guint i = 0; title && i < index->parsed_names->len; i++) {
        struct parsed_name *parsed = index->parsed_names->pdata[i];
        if (parsed && g_str_has_prefix(parsed->user, title))
            text_replace(&parsed->user, g_strdup(parsed->user + strlen(title)));
    }
}

static int by_label(const void *a, const void *b)
{
    const struct identity *first = (*(struct handin *const *)a)->people->pdata[0];
    const struct identity *second = (*(struct handin *const *)b)->people->pdata[0];
    return strcmp(first->label, second->label);
}

static bool has_form(const struct batch *batch, struct batch_request request, const char *name)
{
    if (batch->layout == LAYOUT_OTHER)
        return pattern_fits(request.pattern, name);
    g_autoptr(parsed_name_t) parsed = layout_read(batch->layout, name);
    return parsed != NULL;
}

static void note_number(GHashTable *by_number, char *number, struct identity *identity)
{
    struct identity *other = g_hash_table_lookup(by_number, number);
    if (other) {
        other->shares_number = true;
        identity->shares_number = true;
    }
    g_hash_table_insert(by_number, number, identity);
}

static struct parsed_name *parse_name(enum layout layout, struct batch_request request,
                                      const char *name)
{
    if (layout == LAYOUT_OTHER)
        return pattern_read(request.pattern, name, request.lookup, request.data);
    return layout_read(layout, name);
}

static bool index_members(struct class_index *index, struct batch *batch,
                          struct batch_request request, GError **err)
{
    struct download *download = batch->download;
    for (guint i = 0; i < download->members->len; i++) {
        const char *name = download_member(download, i)->name;
        g_ptr_array_add(index->parsed_names, parse_name(batch->layout, request, name));
        if (has_form(batch, request, name))
            continue;
        bool is_metadata =
            batch->layout == LAYOUT_GRADESCOPE && g_str_has_suffix(name, "submission_metadata.yml");
        if (!is_metadata || index->submitters) {
            g_ptr_array_add(batch->unmatched, g_strdup(name));
            continue;
        }
        g_autofree char *path = fetch_member(download, i, request.scratch, err);
        if (!path)
            return false;
        index->submitters = gradescope_read_submitters(path, index->times, err);
        if (!index->submitters)
            return false;
    }
    if (batch->layout == LAYOUT_CANVAS)
        canvas_disambiguate(index->parsed_names, request.users);
    if (batch->layout == LAYOUT_BLACKBOARD)
        cut_titles(index, download, request.scratch);
    return true;
}

static struct handin *start_handin(struct batch *batch, const struct class_index *index,
                                   const struct parsed_name *parsed)
{
    GPtrArray *people =
        index->submitters ? g_hash_table_lookup(index->submitters, parsed->user) : NULL;
    if (people)
        g_ptr_array_ref(people);
    else
        people = one_person(identify(batch->layout, parsed));
    struct identity *first = people->pdata[0];
    const char *full_name = g_hash_table_lookup(index->full_names, parsed->user);
    if (full_name)
        text_replace(&first->name, g_strdup(full_name));
    struct handin *handin = add_handin(batch, people);
    handin->time = g_strdup(g_hash_table_lookup(index->times, parsed->user));
    return handin;
}

static bool add_class(struct batch *batch, struct batch_request request, GError **err)
{
    g_auto(class_index_t)
        index = {.parsed_names = g_ptr_array_new_with_free_func((GDestroyNotify)parsed_name_free),
                 .full_names = text_table_new(),
                 .times = text_table_new()};
    if (!index_members(&index, batch, request, err))
        return false;
    g_autoptr(GHashTable) by_user = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) by_number = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < index.parsed_names->len; i++) {
        const struct parsed_name *parsed = index.parsed_names->pdata[i];
        if (!parsed) {
            const char *name = download_member(batch->download, i)->name;
            if (has_form(batch, request, name))
                g_ptr_array_add(batch->ambiguous, g_strdup(name));
            continue;
        }
        /* Moodle numbers its teams apart from its participants. */
        g_autofree char *user = g_strconcat(
            parsed->user, "_", batch->layout == LAYOUT_MOODLE ? parsed->name : "", NULL);
        struct handin *handin = g_hash_table_lookup(by_user, user);
        if (!handin) {
            handin = start_handin(batch, &index, parsed);
            g_hash_table_insert(by_user, g_steal_pointer(&user), handin);
            note_number(by_number, parsed->user, handin->people->pdata[0]);
        }
        add_upload(batch, handin, parsed, i);
    }
    g_ptr_array_sort(batch->handins, by_label);
    return true;
}

/* A member's name, less a folder's slash or a file's extension. */
static char *label_of(const char *name)
{
    if (g_str_has_suffix(name, "/"))
        return g_strndup(name, strlen(name) - 1);
    const char *extension = strstr(name, ".tar.");
    if (!extension)
        extension = strrchr(name, '.');
    if (!extension || extension == name)
        return g_strdup(name);
    return g_strndup(name, (size_t)(extension - name));
}

static void add_single(struct batch *batch)
{
    const char *name = download_member(batch->download, 0)->name;
    g_autofree char *label = label_of(name);
    struct identity *identity = identity_new(label);
    identity_add_key(identity, layout_names[LAYOUT_NONE], batch->download->path);
    struct handin *handin = add_handin(batch, one_person(identity));
    struct upload upload = {.name = g_strdup(g_str_has_suffix(name, "/") ? "" : name)};
    g_array_append_val(handin->uploads, upload);
}

/*
 * One file out of a download keeps its student. A name can fit Canvas's form by chance, so that
 * counts only if its user is known.
 */
static enum layout layout_of_one(const struct download *download, GHashTable *users)
{
    enum layout layout = layout_detect(download);
    if (layout != LAYOUT_CANVAS)
        return layout;
    g_autoptr(GPtrArray) parsed_names =
        g_ptr_array_new_with_free_func((GDestroyNotify)parsed_name_free);
    g_ptr_array_add(parsed_names, layout_read(layout, download_member(download, 0)->name));
    canvas_disambiguate(parsed_names, users);
    const struct parsed_name *parsed = parsed_names->pdata[0];
    return parsed && g_hash_table_contains(users, parsed->user) ? layout : LAYOUT_NONE;
}

/* Whether one of its members fits the instructor's pattern. */
static bool fits_pattern(const struct download *download, struct batch_request request)
{
    for (guint i = 0; i < download->members->len; i++) {
        g_autoptr(parsed_name_t) parsed =
            parse_name(LAYOUT_OTHER, request, download_member(download, i)->name);
        if (parsed)
            return true;
    }
    return false;
}

/* Gives the batch the operand's members if it holds a class, and else the operand itself. */
static enum layout open_download(struct batch *batch, const char *operand,
                                 struct batch_request request)
{
    if (request.pattern) {
        g_autoptr(download_t) members = download_open(operand, request.pattern->depth);
        if (fits_pattern(members, request)) {
            batch->download = g_steal_pointer(&members);
            return LAYOUT_OTHER;
        }
    }
    batch->download = download_of_one(operand);
    if (request.pattern && fits_pattern(batch->download, request))
        return LAYOUT_OTHER;
    if (request.single)
        return LAYOUT_NONE;
    enum layout layout = layout_of_one(batch->download, request.users);
    if (layout != LAYOUT_NONE)
        return layout;
    g_autoptr(download_t) members = download_open(operand, 0);
    layout = layout_detect(members);
    if (layout != LAYOUT_NONE) {
        download_free(batch->download);
        batch->download = g_steal_pointer(&members);
    }
    return layout;
}

struct batch *batch_open(const char *operand, struct batch_request request, GError **err)
{
    if (!g_file_test(operand, G_FILE_TEST_EXISTS)) {
        error_set(err, ERROR_OTHER, "%s: no such file or folder", operand);
        return NULL;
    }
    g_autoptr(batch_t) batch = new_zeroed(1, sizeof *batch);
    *batch = (struct batch){.handins = g_ptr_array_new_with_free_func(handin_free),
                            .unmatched = g_ptr_array_new_with_free_func(g_free),
                            .ambiguous = g_ptr_array_new_with_free_func(g_free)};
    batch->layout = open_download(batch, operand, request);
    if (batch->layout == LAYOUT_NONE) {
        add_single(batch);
        return g_steal_pointer(&batch);
    }
    if (batch->download->cut_short) {
        error_set(err, ERROR_OTHER,
                  "%s is a class's download that was cut short; download it again", operand);
        return NULL;
    }
    if (!add_class(batch, request, err))
        return NULL;
    return g_steal_pointer(&batch);
}

void batch_free(struct batch *batch)
{
    download_free(batch->download);
    g_ptr_array_unref(batch->handins);
    g_ptr_array_unref(batch->unmatched);
    g_ptr_array_unref(batch->ambiguous);
    g_free(batch);
}
