#include "grade/intake/sources.h"

#include "base/file.h"
#include "base/text.h"
#include "grade/intake/kind.h"
#include "grade/intake/lines.h"
#include "grade/intake/locate.h"
#include "vortex/job/provenance.h"

/* A solution removes a handful of lines. A file that lacks more came from elsewhere. */
#define FOREIGN_LINES 12
#define ENDING 40U /* bytes at a file's end that show that it is whole */
#define TAIL_LINES 2
/* Comments, strings and characters. */
#define NOT_CODE "(?s)//[^\\n]*|/\\*.*?\\*/|\"(\\\\.|[^\"\\\\\\n])*+\"|'(\\\\.|[^'\\\\])'"
#define MARKUP "(?m)^(```|<<<<<<< |\\{\\\\rtf|<!DOCTYPE)"

static const char *path_of(const struct intake *intake, const struct handed_file *file)
{
    const char *inside = intake_checkout_path(intake, file->name);
    return inside ? inside : locate_course_path(intake->base, file->name);
}

static bool set_aside_if_same(struct intake *intake, const struct handed_file *file,
                              const char *original)
{
    bool same = original && lines_same(file->text, original);
    if (same)
        ledger_set_aside(intake->ledger, file->name, "equal to the course's");
    return same;
}

bool sources_set_aside_unchanged(struct intake *intake, const struct handed_file *file)
{
    g_autofree char *original = base_read(intake->base, path_of(intake, file));
    return set_aside_if_same(intake, file, original);
}

static int open_braces(const char *source)
{
    g_autofree char *code = text_substitute(NOT_CODE, "", source);
    int depth = 0;
    for (const char *text = code ? code : source; *text; text++) {
        if (*text == '{')
            depth++;
        else if (*text == '}')
            depth--;
    }
    return depth;
}

/* Whether text lacks the original's last line, or the last TAIL_LINES that it has only once. */
static bool lacks_tail(const char *text, const GPtrArray *original)
{
    if (original->len && !strstr(text, original->pdata[original->len - 1]))
        return true;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) repeated = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < original->len; i++)
        if (!g_hash_table_add(seen, original->pdata[i]))
            g_hash_table_add(repeated, original->pdata[i]);
    int lacking = 0;
    for (guint i = original->len; i-- > 0;) {
        if (g_hash_table_contains(repeated, original->pdata[i]))
            continue;
        if (strstr(text, original->pdata[i]))
            return false;
        lacking++;
        if (lacking == TAIL_LINES)
            return true;
    }
    return false;
}

/* A brace that is missing in the middle is only a mistake, since the file still ends as it did. */
static bool is_cut_short(const char *text, const char *original)
{
    g_autoptr(GPtrArray) own = lines_squeezed(text);
    g_autoptr(GPtrArray) theirs = lines_squeezed(original);
    g_autofree char *all = text_join(own, "");
    g_autofree char *whole = text_join(theirs, "");
    const char *ending = whole + strlen(whole) - MIN(strlen(whole), ENDING);
    if (g_str_has_suffix(all, ending))
        return false;
    return open_braces(text) > open_braces(original) || lacks_tail(all, theirs);
}

/* The version of the course's file that text was most likely made from. */
static const char *origin_of(struct base *base, const char *path, const char *text,
                             const char *current)
{
    const char *origin = current;
    guint least = lines_distance(text, current);
    const GPtrArray *versions = base_versions(base, path);
    for (guint i = 0; i < versions->len && least; i++) {
        guint distance = lines_distance(text, versions->pdata[i]);
        if (distance < least) {
            origin = versions->pdata[i];
            least = distance;
        }
    }
    return origin;
}

/* Whether the file is a backup of path, or lies in a checkout but not at path. */
static bool is_secondary(const struct intake *intake, const struct handed_file *file,
                         const char *path)
{
    const char *inside = intake_checkout_path(intake, file->name);
    return name_is_backup(file->name) || (inside && !g_str_equal(inside, path));
}

/* The file's text, with its change from origin carried over to current. NULL if that fails. */
static char *rebased_text(struct intake *intake, const struct handed_file *file, const char *origin,
                          const char *current)
{
    if (origin == current || intake->fault)
        return g_strdup(file->text);
    return base_rebase(intake->base, current, origin, file->text, &intake->fault);
}

/* Takes a file as a version of the course's file at path. */
static void take_version(struct intake *intake, const struct handed_file *file, const char *path)
{
    struct ledger *ledger = intake->ledger;
    g_autofree char *current = base_read(intake->base, path);
    if (!current)
        return;
    if (set_aside_if_same(intake, file, current))
        return;
    const char *origin = origin_of(intake->base, path, file->text, current);
    if (lines_same(file->text, origin)) {
        ledger_set_aside(ledger, file->name, "equal to an earlier revision's");
        return;
    }
    bool secondary = is_secondary(intake, file, path);
    if (!secondary && is_cut_short(file->text, origin)) {
        ledger_hold(ledger, REFUSAL_NOT_UNDERSTOOD, file->name,
                    "it lacks the end of %s; hand in the whole file", path);
        return;
    }
    if (!secondary && text_matches(MARKUP, file->text)) {
        ledger_hold(ledger, REFUSAL_NOT_UNDERSTOOD, file->name,
                    "it has %s within markup or an unfinished merge; hand in the file itself",
                    path);
        return;
    }
    g_autoptr(GPtrArray) lacking = lines_only_in(origin, file->text);
    if (!secondary && lacking->len > FOREIGN_LINES)
        intake->foreign = true;
    char *text = rebased_text(intake, file, origin, current);
    if (!text) {
        ledger_hold(ledger, REFUSAL_REVISION, file->name,
                    "the change to %s does not carry over to the course's revision", path);
        return;
    }
    g_autofree char *name = file_without_copy_number(file_base_name(file->name));
    intake_add_version(intake, (struct version){.path = g_strdup(path),
                                                .text = text,
                                                .file = file,
                                                .whole = true,
                                                .renamed = !g_str_equal(name, file_base_name(path)),
                                                .secondary = secondary});
    if (origin != current)
        ledger_note(ledger, "rebased %s from another revision", path);
}

static bool is_of_earlier_revision(struct intake *intake, const struct handed_file *file,
                                   const char *path)
{
    const GPtrArray *versions = base_versions(intake->base, path);
    for (guint i = 0; i < versions->len; i++)
        if (lines_same(file->text, versions->pdata[i]))
            return true;
    return false;
}

/* For a changed file of the course's that is no source, such as a Makefile. */
static void take_other_file(struct intake *intake, const struct handed_file *file, const char *path,
                            const char *original)
{
    if (is_of_earlier_revision(intake, file, path))
        ledger_set_aside(intake->ledger, file->name, "equal to an earlier revision's");
    else
        intake_add_leftover(intake, file->name, lines_added(file->text, original), path, NULL);
}

/* An app has a main.cpp too, so the contents have to resemble the source of that name. */
static void take_by_base_name(struct intake *intake, const struct handed_file *file)
{
    const char *path = locate_by_name(intake->base, file->name, file->text);
    g_autofree char *original = base_read(intake->base, path);
    if (original && locate_resembles(file->text, original))
        take_version(intake, file, path);
    else
        g_ptr_array_add(intake->unmatched, (void *)file);
}

void sources_take_named(struct intake *intake, const struct handed_file *file)
{
    const char *path = path_of(intake, file);
    bool has_folder = strchr(path, '/') != NULL;
    bool in_checkout = intake_checkout_path(intake, file->name) != NULL;
    bool is_source = source_is_code(path);
    bool may_be_source = name_is_code(path) && (is_source || !has_folder);
    if (may_be_source && strlen(file->text) > INTAKE_MAX_SOURCE) {
        ledger_hold(intake->ledger, REFUSAL_UNREADABLE, file->name,
                    "a source of more than %d MiB; hand in only the work", INTAKE_MAX_SOURCE >> 20);
        return;
    }
    g_autofree char *original = base_read(intake->base, path);
    bool exact = original && (has_folder || in_checkout);
    bool is_new_in_checkout = !original && is_source && has_folder && in_checkout;
    if (is_source && exact)
        take_version(intake, file, path);
    else if (!is_source && original && (exact || locate_resembles(file->text, original)))
        take_other_file(intake, file, path, original);
    else if (is_new_in_checkout)
        g_ptr_array_add(intake->unmatched, (void *)file);
    else
        take_by_base_name(intake, file);
}

/* The first group of a pattern that has name between two halves, in any case; or NULL. */
static char *find_name(const char *text, const char *before, const char *name, const char *after)
{
    g_autofree char *escaped = g_regex_escape_string(name, -1);
    g_autofree char *pattern = g_strconcat(before, escaped, after, NULL);
    g_autoptr(GRegex) regex =
        g_regex_new(pattern, G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_MULTILINE, 0, NULL);
    if (!regex)
        return NULL;
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, text, 0, &match))
        return NULL;
    return g_match_info_fetch(match, 1);
}

/* How text names a new file: an include's path, or a module's name and ".sv". NULL if it does not.
 */
static char *mention_of(const char *text, const struct handed_file *file)
{
    g_autofree char *name = name_plain(file->name);
    if (!g_str_has_suffix(name, ".sv"))
        return find_name(text, "include\\s*[\"<]((?:[^\"<>\\n]*/)?", name, ")[\">]");
    g_autofree char *stem = g_strndup(name, strlen(name) - strlen(".sv"));
    g_autofree char *module = find_name(text, "^\\s*(", stem, ")\\s+[#\\w]");
    return module ? g_strconcat(module, ".sv", NULL) : NULL;
}

void sources_take_renamed(struct intake *intake)
{
    g_autoptr(GString) added = g_string_new("");
    for (guint i = 0; i < intake->versions->len; i++) {
        const struct version *version = &g_array_index(intake->versions, struct version, i);
        g_autofree char *original = base_read(intake->base, version->path);
        g_autofree char *lines = lines_added(version->text, text_or_empty(original));
        g_string_append(added, lines);
    }
    for (guint i = intake->unmatched->len; i-- > 0;) {
        const struct handed_file *file = intake->unmatched->pdata[i];
        /* A new file may well begin as a copy of an old one. */
        g_autofree char *mention = mention_of(added->str, file);
        if (mention)
            continue;
        g_autoptr(GPtrArray) paths = locate_contained(intake->base, file->text);
        if (!paths->len)
            continue;
        if (paths->len > 1)
            ledger_hold(intake->ledger, REFUSAL_NOT_UNDERSTOOD, file->name,
                        "it has both %s and %s in it; hand in each as a file",
                        (char *)paths->pdata[0], (char *)paths->pdata[1]);
        else
            take_version(intake, file, paths->pdata[0]);
        g_ptr_array_remove_index(intake->unmatched, i);
    }
}

static bool ends_within_block(const char *text)
{
    bool open_module = text_matches("(?m)^module ", text) && !strstr(text, "endmodule");
    return open_module || open_braces(text) > 0;
}

/* Puts a new file at path, or holds the score. Returns false if no new source can be there. */
static bool place(struct intake *intake, const struct handed_file *file, const char *path)
{
    const char *there = tree_get(intake->tree, path);
    if (!source_is_code(path) || (there && !text_in(intake->tree->changed, path)))
        return false;
    if (there && !lines_same(there, file->text)) {
        ledger_hold(intake->ledger, REFUSAL_AMBIGUOUS, path,
                    "%s is a second version of it; hand in only one", file->name);
    } else if (ends_within_block(file->text)) {
        ledger_hold(intake->ledger, REFUSAL_NOT_UNDERSTOOD, file->name,
                    "it ends within a block, and so may be cut short; hand in the whole file");
    } else {
        tree_set(intake->tree, path, g_strdup(file->text));
        ledger_use(intake->ledger, file->name, "as the new file %s", path);
    }
    return true;
}

/* Goes through the backups, or through the other files. kept has the first file of each name. */
static void drop_replaced_among(struct intake *intake, GHashTable *kept, bool backups)
{
    g_autoptr(GPtrArray) files = g_ptr_array_copy(intake->unmatched, NULL, NULL);
    for (guint i = 0; i < files->len; i++) {
        struct handed_file *file = files->pdata[i];
        if (!name_is_code(file->name) || name_is_backup(file->name) != backups)
            continue;
        g_autofree char *name = name_plain(file->name);
        const struct handed_file *other = g_hash_table_lookup(kept, name);
        if (!other) {
            g_hash_table_insert(kept, g_steal_pointer(&name), file);
        } else if (backups || other->upload > file->upload) {
            ledger_set_aside(intake->ledger, file->name, "an earlier version of %s", other->name);
            g_ptr_array_remove(intake->unmatched, file);
        }
    }
}

/* Of the new files of one name, only the latest upload's count, and a backup only if it is alone.
 */
static void drop_replaced(struct intake *intake)
{
    g_autoptr(GHashTable) kept = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_ptr_array_sort(intake->unmatched, handed_file_latest_first);
    drop_replaced_among(intake, kept, false);
    drop_replaced_among(intake, kept, true);
}

/* Where lines that were added to a file in folder expect a new file, or NULL. */
static char *expected_path(const char *added, const char *folder, const struct handed_file *file)
{
    if (!name_is_code(file->name))
        return NULL;
    g_autofree char *mention = mention_of(added, file);
    if (!mention)
        return NULL;
    g_autofree char *rooted = g_strconcat("/", folder, "/", mention, NULL);
    g_autofree char *canonical = g_canonicalize_filename(rooted, NULL);
    return g_strdup(canonical + strlen("/"));
}

/* Places the new files that a changed file names, and adds them to placed. */
static void place_mentioned(struct intake *intake, const char *changed, GHashTable *placed)
{
    g_autofree char *added = intake_added(intake, changed);
    g_autofree char *folder = g_path_get_dirname(changed);
    for (guint i = 0; i < intake->unmatched->len; i++) {
        struct handed_file *file = intake->unmatched->pdata[i];
        g_autofree char *path = expected_path(added, folder, file);
        if (!path || g_hash_table_contains(intake->base->names, file_base_name(path)))
            continue;
        /* Verilator would take a module in two folders for two modules. */
        if (g_str_has_suffix(path, ".sv") && g_hash_table_contains(placed, file))
            continue;
        if (place(intake, file, path))
            g_hash_table_add(placed, file);
    }
}

void sources_place_new(struct intake *intake)
{
    GPtrArray *unmatched = intake->unmatched;
    drop_replaced(intake);
    for (guint i = unmatched->len; i-- > 0;) {
        const char *path = path_of(intake, unmatched->pdata[i]);
        if (!strchr(path, '/'))
            continue;
        if (place(intake, unmatched->pdata[i], path))
            g_ptr_array_remove_index(unmatched, i);
    }
    g_autoptr(GHashTable) placed = g_hash_table_new(NULL, NULL);
    /* The list of changed files grows as we go, so a new header may name another. */
    for (guint i = 0; i < intake->tree->changed->len; i++)
        place_mentioned(intake, intake->tree->changed->pdata[i], placed);
    for (guint i = unmatched->len; i-- > 0;)
        if (g_hash_table_contains(placed, unmatched->pdata[i]))
            g_ptr_array_remove_index(unmatched, i);
}
