#include "grade/download/handin.h"

#include "base/file.h"
#include "base/input.h"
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

static struct identity *identify(enum layout layout, const struct label *label)
{
    bool login =
        layout == LAYOUT_BLACKBOARD || layout == LAYOUT_CLASSROOM || layout == LAYOUT_OTHER;
    g_autofree char *text =
        login ? g_strdup(label->user)
              : g_strconcat(*label->name ? label->name : "submission", "_", label->user, NULL);
    struct identity *identity = identity_new(text);
    if (layout == LAYOUT_MOODLE)
        identity_add_key(identity, "moodle-folder", text);
    identity_add_key(identity, label->anonymous ? "anonymous" : layout_names[layout], label->user);
    identity->anonymous = label->anonymous;
    if (!label->anonymous && (login || *label->name))
        identity->name = g_strdup(*label->name ? label->name : label->user);
    if (*label->student_id)
        identity->sis_id = g_strdup(label->student_id);
    if (layout == LAYOUT_CANVAS && !label->anonymous)
        identity->canvas_id = g_strdup(label->user);
    if (layout == LAYOUT_BLACKBOARD || layout == LAYOUT_OTHER)
        identity->email = g_strdup(label->user);
    return identity;
}

static void add_upload(const struct batch *batch, struct handin *handin, const struct label *label,
                       guint member)
{
    bool typed = batch->layout == LAYOUT_CANVAS && !*label->attachment;
    const char *whole = file_base_name(download_member(batch->download, member)->name);
    struct upload upload = {.name = g_strdup(*label->file ? label->file : whole),
                            .order = label->order,
                            .member = member,
                            .path = NULL,
                            .state = typed ? UPLOAD_NO_FILE : UPLOAD_READY};
    g_array_append_val(handin->uploads, upload);
    handin->late |= label->late;
    if (label->time && label->order >= handin->order)
        text_replace(&handin->time, g_strdup(label->time));
    if (*label->attachment)
        g_ptr_array_add(handin->attachments, attachment_new(label->attachment, label->file));
    handin->unordered |=
        !label->order && (batch->layout == LAYOUT_OTHER || batch->layout == LAYOUT_BRIGHTSPACE);
    handin->order = MAX(handin->order, label->order);
}

/* The path of a small member, which is saved under scratch if it is in a zip. */
static char *fetch_member(struct download *download, guint index, const char *scratch, GError **err)
{
    const struct member *member = download_member(download, index);
    if (member->path)
        return g_strdup(member->path);
    g_autofree char *path = g_build_filename(scratch, "member", NULL);
    bool saved = (member->size <= MAX_METADATA || REFUSE(err, "it is too large")) &&
                 file_make_folder(scratch, err) && download_save(download, index, path, err);
    if (!saved)
        g_prefix_error(err, "%s: ", member->name);
    return saved ? g_steal_pointer(&path) : NULL;
}

/*
 * Blackboard's names start TITLE_USER. A receipt names the user; without one, the title is what all
 * names have in common.
 */
static void cut_titles(struct download *download, GPtrArray *labels, const char *scratch,
                       GHashTable *names)
{
    g_autofree char *title = NULL;
    bool certain = false;
    for (guint i = 0; i < labels->len; i++) {
        const struct label *label = labels->pdata[i];
        if (!label)
            continue;
        g_autofree char *path = *label->file ? NULL : fetch_member(download, i, scratch, NULL);
        g_autofree char *receipt = path ? input_read_all(path, NULL) : NULL;
        g_autofree char *user = receipt ? text_capture("^.*\\((\\S+)\\) *\n", receipt) : NULL;
        if (user && g_str_has_suffix(label->user, user)) {
            text_replace(&title, g_strndup(label->user, strlen(label->user) - strlen(user)));
            g_hash_table_insert(names, g_strdup(user),
                                text_capture("^[^:\n]*: *(.*) \\(", receipt));
            certain = true;
        } else if (!title) {
            title = g_strdup(label->user);
        }
        while (!certain && *title &&
               !(g_str_has_suffix(title, "_") && g_str_has_prefix(label->user, title)))
            title[strlen(title) - 1] = '\0';
    }
    for (guint i = 0; i < labels->len; i++) {
        struct label *label = labels->pdata[i];
        if (label && title && g_str_has_prefix(label->user, title))
            text_replace(&label->user, g_strdup(label->user + strlen(title)));
    }
}

static void free_label(void *label)
{
    if (label)
        label_free(label);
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
    g_autoptr(label_t) label = layout_read(batch->layout, name);
    return label != NULL;
}

static void note_number(GHashTable *by_number, char *number, struct identity *identity)
{
    struct identity *other = g_hash_table_lookup(by_number, number);
    if (other)
        other->shares_number = identity->shares_number = true;
    g_hash_table_insert(by_number, number, identity);
}

static bool add_class(struct batch *batch, struct batch_request request, GError **err)
{
    struct download *download = batch->download;
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(free_label);
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) times = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) submitters = NULL;
    for (guint i = 0; i < download->members->len; i++) {
        const char *name = download_member(download, i)->name;
        g_ptr_array_add(labels,
                        batch->layout == LAYOUT_OTHER
                            ? pattern_read(request.pattern, name, request.lookup, request.data)
                            : layout_read(batch->layout, name));
        if (has_form(batch, request, name))
            continue;
        if (batch->layout != LAYOUT_GRADESCOPE || submitters ||
            !g_str_has_suffix(name, "submission_metadata.yml")) {
            g_ptr_array_add(batch->strays, g_strdup(name));
            continue;
        }
        g_autofree char *path = fetch_member(download, i, request.scratch, err);
        if (!path)
            return false;
        if (!(submitters = gradescope_read_submitters(path, times, err)))
            return false;
    }
    if (batch->layout == LAYOUT_CANVAS)
        canvas_settle(labels, request.users);
    if (batch->layout == LAYOUT_BLACKBOARD)
        cut_titles(download, labels, request.scratch, names);
    g_autoptr(GHashTable) by_user = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) by_number = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < labels->len; i++) {
        const struct label *label = labels->pdata[i];
        if (!label && has_form(batch, request, download_member(download, i)->name))
            g_ptr_array_add(batch->unsettled, g_strdup(download_member(download, i)->name));
        if (!label)
            continue;
        /* Moodle numbers its teams apart from its participants. */
        g_autofree char *user =
            g_strconcat(label->user, "_", batch->layout == LAYOUT_MOODLE ? label->name : "", NULL);
        struct handin *handin = g_hash_table_lookup(by_user, user);
        if (!handin) {
            GPtrArray *group = submitters ? g_hash_table_lookup(submitters, label->user) : NULL;
            handin = add_handin(batch, group ? g_ptr_array_ref(group)
                                             : one_person(identify(batch->layout, label)));
            g_hash_table_insert(by_user, g_steal_pointer(&user), handin);
            note_number(by_number, label->user, handin->people->pdata[0]);
            handin->time = g_strdup(g_hash_table_lookup(times, label->user));
            if (g_hash_table_lookup(names, label->user))
                text_replace(&((struct identity *)handin->people->pdata[0])->name,
                             g_strdup(g_hash_table_lookup(names, label->user)));
        }
        add_upload(batch, handin, label, i);
    }
    g_ptr_array_sort(batch->handins, by_label);
    return true;
}

static void add_single(struct batch *batch)
{
    const char *name = download_member(batch->download, 0)->name;
    bool folder = g_str_has_suffix(name, "/");
    g_autofree char *label = g_strndup(name, strlen(name) - folder);
    char *extension = folder                   ? NULL
                      : strstr(label, ".tar.") ? strstr(label, ".tar.")
                                               : strrchr(label, '.');
    if (extension && extension > label)
        *extension = '\0';
    struct identity *identity = identity_new(label);
    identity_add_key(identity, layout_names[LAYOUT_NONE], batch->download->path);
    struct upload upload = {.name = g_strdup(folder ? "" : name)};
    g_array_append_val(add_handin(batch, one_person(identity))->uploads, upload);
}

/* One file out of a download keeps its student. A Canvas name is too easily a chance, unless its
 * user is known. */
static enum layout layout_of_one(const struct download *download, GHashTable *users)
{
    enum layout layout = layout_detect(download);
    if (layout != LAYOUT_CANVAS)
        return layout;
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(free_label);
    g_ptr_array_add(labels, layout_read(layout, download_member(download, 0)->name));
    canvas_settle(labels, users);
    const struct label *label = labels->pdata[0];
    return label && g_hash_table_contains(users, label->user) ? layout : LAYOUT_NONE;
}

/* Takes over download if one of its members fits the instructor's pattern. */
static void try_pattern(struct batch *batch, struct download *download,
                        struct batch_request request)
{
    for (guint i = 0; i < download->members->len && batch->layout == LAYOUT_NONE; i++) {
        g_autoptr(label_t) label = pattern_read(request.pattern, download_member(download, i)->name,
                                                request.lookup, request.data);
        batch->layout = label ? LAYOUT_OTHER : LAYOUT_NONE;
    }
    download_free(batch->layout == LAYOUT_NONE ? download : batch->download);
    batch->download = batch->layout == LAYOUT_NONE ? batch->download : download;
}

struct batch *batch_open(const char *operand, struct batch_request request, GError **err)
{
    if (!g_file_test(operand, G_FILE_TEST_EXISTS)) {
        error_set(err, ERROR_OTHER, "%s: no such file or folder", operand);
        return NULL;
    }
    struct batch *batch = g_new(struct batch, 1);
    *batch = (struct batch){.download = download_of_one(operand),
                            .layout = LAYOUT_NONE,
                            .handins = g_ptr_array_new_with_free_func(handin_free),
                            .strays = g_ptr_array_new_with_free_func(g_free),
                            .unsettled = g_ptr_array_new_with_free_func(g_free)};
    if (request.pattern)
        try_pattern(batch, download_open(operand, request.pattern->depth), request);
    if (request.pattern && batch->layout == LAYOUT_NONE)
        try_pattern(batch, download_of_one(operand), request);
    if (!request.single && batch->layout == LAYOUT_NONE)
        batch->layout = layout_of_one(batch->download, request.users);
    if (!request.single && batch->layout == LAYOUT_NONE) {
        struct download *whole = download_open(operand, 0);
        batch->layout = layout_detect(whole);
        download_free(batch->layout == LAYOUT_NONE ? whole : batch->download);
        batch->download = batch->layout == LAYOUT_NONE ? batch->download : whole;
    }
    if (batch->layout == LAYOUT_NONE)
        add_single(batch);
    else if (batch->download->cut_short)
        error_set(err, ERROR_OTHER,
                  "%s is a class's download that was cut short; download it again", operand);
    else
        add_class(batch, request, err);
    if (!*err)
        return batch;
    batch_free(batch);
    return NULL;
}

void batch_free(struct batch *batch)
{
    download_free(batch->download);
    g_ptr_array_unref(batch->handins);
    g_ptr_array_unref(batch->strays);
    g_ptr_array_unref(batch->unsettled);
    g_free(batch);
}
