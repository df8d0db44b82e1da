#include "grade/intake/sources.h"

#include "base/file.h"
#include "base/text.h"
#include "grade/intake/kind.h"
#include "grade/intake/lines.h"
#include "grade/intake/locate.h"
#include "vortex/job/provenance.h"

#define FOREIGN_LINES \
    12 /* a solution removes a handful of lines; a file that lacks more came from elsewhere */
#define ENDING 40U /* bytes */

static const char *path_of(const struct intake *intake, const struct handed_file *file)
{
    const char *inside = intake_checkout_path(intake, file->name);
    const char *top = inside ? inside : locate_top(intake->base, file->name);
    return top ? top : file_base_name(file->name);
}

static bool set_aside_if_same(struct intake *intake, const struct handed_file *file,
                              const char *original)
{
    bool same = original && lines_same(file->text, original);
    if (same)
        ledger_set_aside(intake->ledger, file->name, "equal to the course's");
    return same;
}

bool sources_is_unchanged(struct intake *intake, const struct handed_file *file)
{
    g_autofree char *original = base_read(intake->base, path_of(intake, file));
    return set_aside_if_same(intake, file, original);
}

static int open_braces(const char *text)
{
    int depth = 0;
    for (; *text; text++)
        depth += (*text == '{') - (*text == '}');
    return depth;
}

/* Whether text lacks the last two lines that the original has only once, or the very last. */
static bool lacks_tail(const char *text, const GPtrArray *original)
{
    g_autoptr(GHashTable) repeated = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < original->len; i++)
        g_hash_table_insert(repeated, original->pdata[i],
                            GUINT_TO_POINTER(g_hash_table_contains(repeated, original->pdata[i])));
    int lacking = 0;
    for (guint i = original->len; i-- > 0 && lacking < 2;) {
        bool last = i + 1 == original->len;
        bool there = strstr(text, original->pdata[i]);
        if (last && !there)
            return true;
        if (g_hash_table_lookup(repeated, original->pdata[i]))
            continue;
        if (there)
            return false;
        lacking++;
    }
    return lacking == 2;
}

/* A brace that is missing in the middle is only a mistake, since the file still ends as it did. */
static bool is_cut_short(const char *text, const char *original)
{
    g_autoptr(GPtrArray) own = lines_squeezed(text);
    g_autoptr(GPtrArray) theirs = lines_squeezed(original);
    g_autofree char *all = text_join(own, "");
    g_autofree char *whole = text_join(theirs, "");
    const char *ending = whole + strlen(whole) - MIN(strlen(whole), ENDING);
    return !g_str_has_suffix(all, ending) &&
           (open_braces(all) > open_braces(whole) || lacks_tail(all, theirs));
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
        origin = distance < least ? versions->pdata[i] : origin;
        least = MIN(least, distance);
    }
    return origin;
}

static void take_version(struct intake *intake, const struct handed_file *file, const char *path)
{
    struct ledger *ledger = intake->ledger;
    g_autofree char *current = base_read(intake->base, path);
    if (!current || set_aside_if_same(intake, file, current))
        return;
    const char *origin = origin_of(intake->base, path, file->text, current);
    g_autofree char *name = file_without_copy_number(file_base_name(file->name));
    bool renamed = !g_str_equal(name, file_base_name(path));
    bool weak = name_is_backup(file->name) || (intake_checkout_path(intake, file->name) &&
                                               !g_str_equal(path_of(intake, file), path));
    g_autoptr(GPtrArray) lacking = lines_only_in(origin, file->text);
    if (lines_same(file->text, origin)) {
        ledger_set_aside(ledger, file->name, "equal to an earlier revision's");
    } else if (!weak && is_cut_short(file->text, origin)) {
        ledger_hold(ledger, REFUSAL_NOT_UNDERSTOOD, file->name,
                    "it lacks the end of %s; hand in the whole file", path);
    } else if (!weak && text_matches("(?m)^(```|<<<<<<< |\\{\\\\rtf|<!DOCTYPE)", file->text)) {
        ledger_hold(ledger, REFUSAL_NOT_UNDERSTOOD, file->name,
                    "it has %s within markup or an unfinished merge; hand in the file itself",
                    path);
    } else {
        intake->foreign |= !weak && lacking->len > FOREIGN_LINES;
        char *text = origin == current || intake->fault
                         ? g_strdup(file->text)
                         : base_rebase(intake->base, current, origin, file->text, &intake->fault);
        if (!text)
            ledger_hold(ledger, REFUSAL_REVISION, file->name,
                        "the change to %s does not carry over to the course's revision", path);
        else
            intake_add_version(intake, (struct version){.path = g_strdup(path),
                                                        .text = text,
                                                        .file = file,
                                                        .whole = true,
                                                        .renamed = renamed,
                                                        .weak = weak});
        if (text && origin != current)
            ledger_note(ledger, "rebased %s from another revision", path);
    }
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

void sources_take_named(struct intake *intake, const struct handed_file *file)
{
    const char *path = path_of(intake, file);
    g_autofree char *original = base_read(intake->base, path);
    bool exact = original && (strchr(path, '/') || intake_checkout_path(intake, file->name));
    if (strlen(file->text) > INTAKE_MAX_SOURCE && name_is_code(path) &&
        (source_is_code(path) || !strchr(path, '/'))) {
        ledger_hold(intake->ledger, REFUSAL_UNREADABLE, file->name,
                    "a source of more than %d MiB; hand in only the work", INTAKE_MAX_SOURCE >> 20);
    } else if (exact && source_is_code(path)) {
        take_version(intake, file, path);
    } else if (original && !source_is_code(path) &&
               (exact || locate_resembles(file->text, original))) {
        if (is_of_earlier_revision(intake, file, path))
            ledger_set_aside(intake->ledger, file->name, "equal to an earlier revision's");
        else
            intake_add_leftover(intake, file->name, lines_added(file->text, original), path, NULL);
    } else {
        /* An app has a main.cpp too, so the name alone is not enough. */
        const char *named = locate_by_name(intake->base, file->name, file->text);
        text_replace(&original, base_read(intake->base, named));
        if (original && locate_resembles(file->text, original) &&
            !(source_is_code(path) && intake_checkout_path(intake, file->name) &&
              strchr(path, '/')))
            take_version(intake, file, named);
        else
            g_ptr_array_add(intake->homeless, (void *)file);
    }
}

/* How a line of text names the new file: an include's path, or a module's name and ".sv". NULL if
 * none does. */
static char *mention_of(const char *text, const struct handed_file *file)
{
    g_autofree char *name = name_plain(file->name);
    bool module = g_str_has_suffix(name, ".sv");
    g_autofree char *escaped = g_regex_escape_string(name, (int)strlen(name) - (module ? 3 : 0));
    g_autofree char *pattern = g_strconcat(module ? "^\\s*(" : "include\\s*[\"<]((?:[^\"<>\\n]*/)?",
                                           escaped, module ? ")\\s+[#\\w]" : ")[\">]", NULL);
    g_autoptr(GRegex) regex =
        g_regex_new(pattern, G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!regex || !g_regex_match(regex, text, 0, &match))
        return NULL;
    g_autofree char *found = g_match_info_fetch(match, 1);
    return g_strconcat(found, module ? ".sv" : "", NULL);
}

void sources_take_renamed(struct intake *intake)
{
    g_autoptr(GString) added = g_string_new("");
    for (guint i = 0; i < intake->versions->len; i++) {
        const struct version *version = &g_array_index(intake->versions, struct version, i);
        g_autofree char *original = base_read(intake->base, version->path);
        g_autofree char *lines = lines_added(version->text, original ? original : "");
        g_string_append(added, lines);
    }
    for (guint i = intake->homeless->len; i-- > 0;) {
        const struct handed_file *file = intake->homeless->pdata[i];
        /* A new file may well begin as a copy of an old one. */
        g_autofree char *mention = mention_of(added->str, file);
        g_autoptr(GPtrArray) paths = mention ? NULL : locate_contained(intake->base, file->text);
        if (!paths || !paths->len)
            continue;
        if (paths->len > 1)
            ledger_hold(intake->ledger, REFUSAL_NOT_UNDERSTOOD, file->name,
                        "it has both %s and %s in it; hand in each as a file",
                        (char *)paths->pdata[0], (char *)paths->pdata[1]);
        else
            take_version(intake, file, paths->pdata[0]);
        g_ptr_array_remove_index(intake->homeless, i);
    }
}

/* Returns whether the file now has its place. */
static bool place(struct intake *intake, const struct handed_file *file, const char *path)
{
    const char *there = tree_get(intake->tree, path);
    if (!source_is_code(path) || (there && !text_in(intake->tree->changed, path)))
        return false;
    if (there && !lines_same(there, file->text)) {
        ledger_hold(intake->ledger, REFUSAL_AMBIGUOUS, path,
                    "%s is a second version of it; hand in only one", file->name);
    } else if (open_braces(file->text) > 0 ||
               (text_matches("(?m)^module ", file->text) && !strstr(file->text, "endmodule"))) {
        ledger_hold(intake->ledger, REFUSAL_NOT_UNDERSTOOD, file->name,
                    "it ends within a block, and so may be cut short; hand in the whole file");
    } else {
        tree_set(intake->tree, path, g_strdup(file->text));
        ledger_use(intake->ledger, file->name, "as the new file %s", path);
    }
    return true;
}

/* Of the new files of one name, only those of the latest upload count, and a backup only if it is
 * alone. */
static void drop_replaced(struct intake *intake)
{
    g_autoptr(GHashTable) latest = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_ptr_array_sort(intake->homeless, handed_file_latest_first);
    for (int backups = 0; backups < 2; backups++) {
        for (guint i = 0; i < intake->homeless->len; i++) {
            const struct handed_file *file = intake->homeless->pdata[i];
            if (!name_is_code(file->name) || name_is_backup(file->name) != backups)
                continue;
            g_autofree char *name = name_plain(file->name);
            const struct handed_file *other = g_hash_table_lookup(latest, name);
            if (!other) {
                g_hash_table_insert(latest, g_steal_pointer(&name), (void *)file);
            } else if (backups || other->upload > file->upload) {
                ledger_set_aside(intake->ledger, file->name, "an earlier version of %s",
                                 other->name);
                g_ptr_array_remove_index(intake->homeless, i--);
            }
        }
    }
}

void sources_place_new(struct intake *intake)
{
    GPtrArray *homeless = intake->homeless;
    drop_replaced(intake);
    for (guint i = homeless->len; i-- > 0;) {
        const char *path = path_of(intake, homeless->pdata[i]);
        if (strchr(path, '/') && place(intake, homeless->pdata[i], path))
            g_ptr_array_remove_index(homeless, i);
    }
    g_autoptr(GHashTable) placed = g_hash_table_new(NULL, NULL);
    /* The list of changed files grows as we go, so a new header may name another. */
    for (guint c = 0; c < intake->tree->changed->len; c++) {
        g_autofree char *added = intake_added(intake, intake->tree->changed->pdata[c]);
        g_autofree char *folder = g_path_get_dirname(intake->tree->changed->pdata[c]);
        for (guint i = 0; i < homeless->len; i++) {
            const struct handed_file *file = homeless->pdata[i];
            g_autofree char *mention = name_is_code(file->name) ? mention_of(added, file) : NULL;
            g_autofree char *rooted = mention ? g_strconcat("/", folder, "/", mention, NULL) : NULL;
            g_autofree char *path = rooted ? g_canonicalize_filename(rooted, NULL) : NULL;
            /* Verilator would take a module in two folders for two modules. */
            if (path && !(g_str_has_suffix(path, ".sv") && g_hash_table_contains(placed, file)) &&
                !g_hash_table_contains(intake->base->names, file_base_name(path)) &&
                place(intake, file, path + 1))
                g_hash_table_add(placed, (void *)file);
        }
    }
    for (guint i = homeless->len; i-- > 0;)
        if (g_hash_table_contains(placed, homeless->pdata[i]))
            g_ptr_array_remove_index(homeless, i);
}
