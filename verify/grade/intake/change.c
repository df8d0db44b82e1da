#include "grade/intake/change.h"

#include "base/file.h"
#include "base/text.h"
#include "base/tidy.h"
#include "grade/intake/diff.h"
#include "place/unified.h"
#include "place/vortex.h"
#include "run/provenance.h"

/* A solution removes a handful of lines. A file that lacks more came from elsewhere. */
#define FOREIGN_LINES 12
#define MAX_NOTES 40

struct extraction {
    struct course *course;
    struct tree *tree;
    struct student *student;
    enum refusal *refusal;
    GHashTable *whole;  /* a changed path -> the struct upload_file that it was handed in as */
    GHashTable *strays; /* new files with no folder: name -> text */
};

static void note(const struct extraction *extraction, const char *what, const char *path)
{
    g_auto(GStrv) halves = g_strsplit(what, "%s", 2);
    g_autofree char *text = g_strjoinv(path, halves);
    if (extraction->student->notes->len < MAX_NOTES && !text_in(extraction->student->notes, text))
        g_ptr_array_add(extraction->student->notes, g_steal_pointer(&text));
}

static const char *base_name(const char *path)
{
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

static bool has_code_name(const char *path)
{
    g_autofree char *placed = g_strconcat("sim/x", strrchr(base_name(path), '.'), NULL);
    return source_is_code(placed) || g_str_has_suffix(path, ".toml");
}

bool change_is_present(const struct upload *upload)
{
    for (guint i = 0; i < upload->files->len; i++) {
        const struct upload_file *file = upload_at(upload, i);
        if (g_str_has_suffix(file->path, ".log"))
            continue;
        g_autofree char *text = upload_text(file);
        g_autofree char *plain = text && strstr(text, "+++ ") ? tidy_colour(text) : NULL;
        if (has_code_name(file->path) ||
            (plain && strstr(plain, "\n+++ ") && strstr(plain, "\n@@ -")))
            return true;
    }
    return false;
}

/* The types file is for both parts. */
static bool belongs(const char *path, enum part part)
{
    return g_str_equal(path, VORTEX_TYPES) || g_str_has_prefix(path, "hw/") == (part == PART_B);
}

/* The part of a path from a top folder of Vortex on, or NULL. */
static const char *from_top(const char *path)
{
    static const char *const tops[] = {"sim/", "sw/", "hw/", "tests/", "ci/", "docs/", "perf/"};
    for (const char *at = path; at; at = strchr(at, '/') ? strchr(at, '/') + 1 : NULL)
        for (size_t i = 0; i < G_N_ELEMENTS(tops); i++)
            if (g_str_has_prefix(at, tops[i]))
                return at;
    return NULL;
}

/* The course's file that a path means: of those with its name, the nearest in content. */
static char *locate(const struct extraction *extraction, const char *path, const char *text)
{
    const char *top = from_top(path);
    if (top && (tree_get(extraction->tree, top) || !source_is_code(top) ||
                g_regex_match_simple("^\\w+/\\w+/", top, G_REGEX_RAW, 0)))
        return g_strdup(top);
    g_autofree char *name = file_without_copy_number(base_name(path));
    const char *best = NULL;
    guint least = G_MAXUINT;
    const GPtrArray *lists[] = {extraction->tree->changed, extraction->course->code};
    for (size_t l = 0; l < G_N_ELEMENTS(lists); l++) {
        for (guint i = 0; i < lists[l]->len; i++) {
            const char *candidate = lists[l]->pdata[i];
            if (!g_str_equal(base_name(candidate), name))
                continue;
            g_autoptr(GPtrArray) own = diff_own_lines(text, tree_get(extraction->tree, candidate));
            best = own->len < least ? candidate : best;
            least = MIN(least, own->len);
        }
    }
    return g_strdup(best);
}

static bool conflict(const struct extraction *extraction, const char *path, GError **err)
{
    *extraction->refusal = REFUSAL_REVISION;
    return REFUSE(err, "the change to %s does not carry over to the course's revision", path);
}

static bool ambiguous(const struct extraction *extraction, const char *path, const char *one,
                      const char *other, GError **err)
{
    *extraction->refusal = REFUSAL_AMBIGUOUS;
    student_flag(extraction->student, "%s and %s both change %s", one, other, path);
    return REFUSE(err, "%s and %s are different versions of %s; hand in only one", one, other,
                  path);
}

/* Of two versions, only a later upload replaces an earlier one, and both people are told. */
static bool may_replace(const struct extraction *extraction, const char *path,
                        const struct upload_file *file, const char *text, GError **err)
{
    const struct upload_file *earlier = g_hash_table_lookup(extraction->whole, path);
    g_autofree char *before = earlier ? upload_text(earlier) : NULL;
    if (before && g_str_equal(before, text))
        student_flag(extraction->student, "holds equal copies of its changed files");
    if (!before || g_str_equal(before, text))
        return true;
    const char *shown = upload_shown_path(file);
    size_t prefix = (size_t)(shown - file->path);
    if (!prefix || !strncmp(earlier->path, file->path, prefix))
        return ambiguous(extraction, path, upload_shown_path(earlier), shown, err);
    note(extraction, "%s was uploaded twice, and the later one is graded", path);
    student_flag(extraction->student, "%s was uploaded twice; the later one is graded", path);
    return true;
}

static bool take_file(const struct extraction *extraction, const char *path,
                      const struct upload_file *file, const char *text, GError **err)
{
    g_autofree char *current = file_read_in(extraction->course->base, path);
    guint least = current ? diff_distance(text, current) : G_MAXUINT;
    if (!least && strlen(text) == strlen(current))
        return true;
    const char *origin = current;
    const GPtrArray *versions = course_versions(extraction->course, path);
    for (guint i = 0; i < versions->len && least; i++) {
        guint distance = diff_distance(text, versions->pdata[i]);
        origin = distance < least ? versions->pdata[i] : origin;
        least = MIN(least, distance);
    }
    if (!least && origin != current)
        return true;
    if (!may_replace(extraction, path, file, text, err))
        return false;
    g_hash_table_insert(extraction->whole, g_strdup(path), (void *)file);
    g_autoptr(GPtrArray) lacking = diff_own_lines(origin ? origin : "", text);
    extraction->student->foreign = extraction->student->foreign || lacking->len > FOREIGN_LINES;
    char *merged = origin == current || !current
                       ? g_strdup(text)
                       : course_rebase(extraction->course, current, origin, text);
    if (!merged)
        return conflict(extraction, path, err);
    if (origin != current && current)
        note(extraction, "rebased %s from another revision", path);
    tree_set(extraction->tree, path, merged);
    return true;
}

static void leave_out(const struct extraction *extraction, const char *path)
{
    if (extraction->student->notes->len < MAX_NOTES)
        student_flag(extraction->student, "left out %s", path);
    note(extraction, "left out %s: only sources of the models and the runtime are taken", path);
}

static bool take_stray(const struct extraction *extraction, const struct upload_file *file,
                       const char *text, GError **err)
{
    g_autofree char *name = file_without_copy_number(base_name(file->path));
    if (!may_replace(extraction, name, file, text, err))
        return false;
    g_hash_table_insert(extraction->whole, g_strdup(name), (void *)file);
    g_hash_table_insert(extraction->strays, g_strdup(name), g_strdup(text));
    return true;
}

/* top is where a whole checkout starts in the upload's paths, or NULL. */
static bool add_file(const struct extraction *extraction, const struct upload_file *file,
                     const char *top, GError **err)
{
    g_autofree char *text = upload_text(file);
    const char *name = base_name(file->path);
    if (!text || (top && !g_str_has_prefix(file->path, top)))
        return true;
    g_autofree char *path =
        top ? g_strdup(file->path + strlen(top)) : locate(extraction, file->path, text);
    if (path && source_is_code(path))
        return take_file(extraction, path, file, text, err);
    g_autofree char *current =
        path && !strstr(path, "..") ? file_read_in(extraction->course->base, path) : NULL;
    if (current ? diff_distance(text, current) != 0
                : !top && g_regex_match_simple("^(Makefile.*|.*\\.(mk|sh)|VX_config.toml)$", name,
                                               G_REGEX_RAW, 0))
        leave_out(extraction, path ? path : name);
    else if (!path && has_code_name(name))
        return take_stray(extraction, file, text, err);
    return true;
}

static char *apply_elsewhere(const struct extraction *extraction, const char *path,
                             const struct diff_section *section)
{
    const GPtrArray *versions = course_versions(extraction->course, path);
    for (guint i = 0; i < versions->len; i++) {
        g_autofree char *changed = diff_apply(versions->pdata[i], section, DIFF_IGNORE_BLANKS);
        if (!changed)
            continue;
        note(extraction, "rebased %s from another revision", path);
        return course_rebase(extraction->course, tree_get(extraction->tree, path),
                             versions->pdata[i], changed);
    }
    return NULL;
}

/* Whether a section that does not fit the changed file would have fitted the course's own. */
static bool is_alternative(const struct extraction *extraction, const char *path,
                           const struct diff_section *section)
{
    g_autofree char *original = file_read_in(extraction->course->base, path);
    g_autofree char *changed = original && text_in(extraction->tree->changed, path)
                                   ? diff_apply(original, section, DIFF_IGNORE_BLANKS)
                                   : NULL;
    return changed != NULL;
}

static bool add_section(const struct extraction *extraction, const struct diff_section *section,
                        const char *from, GError **err)
{
    g_autoptr(GString) kept = g_string_new(section->hunks->str);
    g_string_replace(kept, "\n-", "\n", 0);
    g_autofree char *path = locate(extraction, section->path, kept->str);
    const char *current = path && source_is_code(path) ? tree_get(extraction->tree, path) : NULL;
    if (section->deletes ||
        (path ? !source_is_code(path) : !section->creates || !has_code_name(section->path))) {
        leave_out(extraction, path ? path : section->path);
        return true;
    }
    /* A series and its squashed diff often come together. */
    g_autofree char *undone = current && text_in(extraction->tree->changed, path)
                                  ? diff_apply(current, section, DIFF_REVERSE | DIFF_IGNORE_BLANKS)
                                  : NULL;
    if (undone)
        return true;
    const struct upload_file *whole = path ? g_hash_table_lookup(extraction->whole, path) : NULL;
    /* It may be an early patch of a series that led to the file, so this is no refusal. */
    if (whole) {
        note(extraction, "%s was handed in whole, and a diff that differs is left out", path);
        student_flag(extraction->student, "%s is graded, and %s, which differs, is not",
                     upload_shown_path(whole), from);
        return true;
    }
    char *changed =
        diff_apply(current && !section->creates ? current : "", section, DIFF_IGNORE_BLANKS);
    if (!changed && current && is_alternative(extraction, path, section))
        return ambiguous(extraction, path, "an earlier diff", from, err);
    if (!changed && current)
        changed = apply_elsewhere(extraction, path, section);
    if (!changed)
        return conflict(extraction, path ? path : section->path, err);
    if (path)
        tree_set(extraction->tree, path, changed);
    else
        g_hash_table_insert(extraction->strays, g_strdup(base_name(section->path)), changed);
    return true;
}

/* A new file with no folder goes beside each changed file that names it. */
static void place_strays(const struct extraction *extraction)
{
    const GPtrArray *changed = extraction->tree->changed;
    g_autoptr(GList) names =
        g_list_sort(g_hash_table_get_keys(extraction->strays), (GCompareFunc)strcmp);
    g_autoptr(GHashTable) placed = g_hash_table_new(NULL, NULL);
    /* The list grows as we go, so a new header may name another. */
    for (guint i = 0; i < changed->len; i++) {
        for (const GList *item = names; item; item = item->next) {
            const char *name = item->data;
            g_autofree char *mention =
                g_strndup(name, g_str_has_suffix(name, ".sv") ? strlen(name) - 3 : strlen(name));
            g_autofree char *folder = g_path_get_dirname(changed->pdata[i]);
            g_autofree char *path = g_build_filename(folder, name, NULL);
            if (!source_is_code(path) || tree_get(extraction->tree, path) ||
                !strstr(tree_get(extraction->tree, changed->pdata[i]), mention) ||
                (g_str_has_suffix(name, ".sv") && g_hash_table_contains(placed, name)))
                continue;
            tree_set(extraction->tree, path,
                     g_strdup(g_hash_table_lookup(extraction->strays, name)));
            g_hash_table_add(placed, item->data);
        }
    }
    for (const GList *item = names; item; item = item->next)
        if (!g_hash_table_contains(placed, item->data))
            note(extraction, "left out %s: no changed file uses it", item->data);
}

/* A whole checkout has a configure script beside its types file. */
static char *find_top(const struct extraction *extraction, const struct upload *upload,
                      GError **err)
{
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < upload->files->len; i++)
        g_hash_table_add(paths, upload_at(upload, i)->path);
    char *found = NULL;
    for (guint i = 0; i < upload->files->len; i++) {
        const char *path = upload_at(upload, i)->path;
        if (!g_str_equal(base_name(path), "configure"))
            continue;
        g_autofree char *top = g_strndup(path, (size_t)(base_name(path) - path));
        g_autofree char *types = g_strconcat(top, VORTEX_TYPES, NULL);
        if (!g_hash_table_contains(paths, types))
            continue;
        if (found && !g_str_equal(found, top) && !*err)
            ambiguous(extraction, "the checkout", found, top, err);
        text_replace(&found, g_steal_pointer(&top));
    }
    return found;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(base_name((*(const struct upload_file *const *)a)->path),
                  base_name((*(const struct upload_file *const *)b)->path));
}

/* Whether a diff is a whole solution: it gives the counters their addresses, and counts too. */
static bool is_solution(const GArray *sections)
{
    bool addresses = false;
    bool counts = false;
    for (guint s = 0; s < sections->len; s++) {
        const struct diff_section *section = &g_array_index(sections, struct diff_section, s);
        addresses |= strstr(section->hunks->str, "\n+VX_CSR_MPM_SCRB_FPU") &&
                     !strstr(section->hunks->str, "\n-VX_CSR_MPM_SCRB_FPU");
        counts |= g_str_equal(base_name(section->path), "core.cpp");
    }
    return addresses && counts;
}

static bool extract(const struct extraction *extraction, const struct upload *upload, GError **err)
{
    g_autofree char *top = find_top(extraction, upload, err);
    if (*err)
        return false;
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    for (guint i = 0; i < upload->files->len; i++) {
        if (!add_file(extraction, upload_at(upload, i), top, err))
            return false;
        if (!top && !has_code_name(upload_at(upload, i)->path))
            g_ptr_array_add(others, (void *)upload_at(upload, i));
    }
    g_ptr_array_sort(others, by_name);
    const char *solution = NULL;
    for (guint i = 0; i < others->len; i++) {
        g_autofree char *text = upload_text(others->pdata[i]);
        g_autofree char *plain = tidy_colour(text ? text : "");
        g_autoptr(GArray) sections = diff_split(plain);
        if (is_solution(sections) && solution) {
            *extraction->refusal = REFUSAL_SEVERAL;
            return REFUSE(err, "%s and %s are each a whole solution; hand in only one", solution,
                          upload_shown_path(others->pdata[i]));
        }
        solution = is_solution(sections) ? upload_shown_path(others->pdata[i]) : solution;
        for (guint s = 0; s < sections->len; s++)
            if (!add_section(extraction, &g_array_index(sections, struct diff_section, s),
                             upload_shown_path(others->pdata[i]), err))
                return false;
    }
    place_strays(extraction);
    return true;
}

enum refusal change_extract(const struct upload *upload, struct course *course, struct tree *tree,
                            struct student *student, GError **err)
{
    g_autoptr(GHashTable) whole = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) strays = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    enum refusal refusal = REFUSAL_MACHINE_FAULT;
    struct extraction extraction = {course, tree, student, &refusal, whole, strays};
    return extract(&extraction, upload, err) ? REFUSAL_NONE : refusal;
}

char *change_likeness(struct tree *tree, enum part part)
{
    g_autoptr(GRegex) code_comments =
        g_regex_new("//[^\\n]*|/\\*.*?\\*/", G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
    g_autoptr(GRegex) toml_comments = g_regex_new("#[^\\n]*", G_REGEX_RAW, 0, NULL);
    g_autoptr(GPtrArray) pieces = g_ptr_array_new_with_free_func(g_free);
    bool has_code = false;
    for (guint i = 0; i < tree->changed->len; i++) {
        const char *path = tree->changed->pdata[i];
        if (!belongs(path, part))
            continue;
        GRegex *comments = g_str_equal(path, VORTEX_TYPES) ? toml_comments : code_comments;
        g_autofree char *before = tree->read(tree->source, path);
        g_autofree char *old =
            g_regex_replace_literal(comments, before ? before : "", -1, 0, "", 0, NULL);
        g_autofree char *new =
            g_regex_replace_literal(comments, tree_get(tree, path), -1, 0, "", 0, NULL);
        const char *changed = new ? new : tree_get(tree, path);
        g_autoptr(GPtrArray) own = diff_own_lines(changed, old ? old : "");
        if (own->len)
            g_ptr_array_add(pieces, text_join(own, ""));
        /* Removed lines count too, and so do added ones that the file already has elsewhere. */
        guint gained = diff_line_sum(changed) - diff_line_sum(old ? old : "");
        if (gained)
            g_ptr_array_add(pieces, g_strdup_printf("%x", gained));
        has_code = has_code || (own->len && comments == code_comments);
    }
    text_sort(pieces);
    g_autofree char *all = text_join(pieces, "");
    return has_code ? text_digest(all) : NULL;
}
