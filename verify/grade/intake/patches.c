/*
 * A hand-in may have a series, its squashed diff, a log with the newest commit first, and an older
 * try, all at once. So each file has a chain of the texts that it has been through. A hunk
 * continues the chain, repeats what it has, or starts again from an earlier text. Each end is one
 * version.
 */
#include "grade/intake/patches.h"

#include "assignment/assignment.h"
#include "base/file.h"
#include "base/text.h"
#include "grade/intake/kind.h"
#include "grade/intake/lines.h"
#include "grade/intake/locate.h"
#include "vortex/job/provenance.h"

#define MAX_TEXTS 16 /* that a chain remembers */
#define MAX_PARTS 20000

struct chain {
    char *path;
    GPtrArray *texts;               /* from the course's own, or "", to the present one */
    const struct handed_file *file; /* that made the present one */
    bool created;
};

struct patcher {
    struct intake *intake;
    GHashTable *by_path;
    GPtrArray *chains;
    guint parts;
};

static void chain_free(void *data)
{
    struct chain *chain = data;
    g_free(chain->path);
    g_ptr_array_unref(chain->texts);
    g_free(chain);
}

static const char *present(const struct chain *chain)
{
    return chain->texts->pdata[chain->texts->len - 1];
}

static char *applied(const char *text, const struct diff_part *part, unsigned flags)
{
    return text && !part->section.deletes ? diff_apply(part->section.creates ? "" : text,
                                                       &part->section, flags | DIFF_IGNORE_BLANKS)
                                          : NULL;
}

static bool fits(const char *text, const struct diff_part *part, unsigned flags)
{
    g_autofree char *result = applied(text, part, flags);
    return result != NULL;
}

static char *shown_name(const struct handed_file *file, const struct diff_part *part)
{
    return file->bundle
               ? g_strdup(file->name)
               : g_strdup_printf("%s:%u-%u", file->name, part->first_line, part->last_line);
}

/* A path as the course would have it. */
static const char *own_path(const struct base *base, const char *path)
{
    const char *top = locate_top(base, path);
    return top ? top : file_base_name(path);
}

/* The path of the part's chain, or of a file outside the sources; NULL if it is not known. */
static const char *target_of(const struct patcher *patcher, const struct diff_part *part)
{
    struct base *base = patcher->intake->base;
    const char *const given[] = {part->section.path, part->old_path};
    for (size_t i = 0; i < G_N_ELEMENTS(given); i++) {
        const char *path = own_path(base, given[i]);
        g_autofree char *text = base_read(base, path);
        if (*path &&
            (text || part->section.creates || g_hash_table_contains(patcher->by_path, path)))
            return path;
    }
    const char *top = locate_top(base, given[0]);
    if (top && !text_matches("^(sim|sw|hw)/", top))
        return top;
    g_autofree char *lines = diff_part_lines(part, " -");
    const char *found = locate_by_name(base, given[0], lines);
    found = found ? found : locate_by_name(base, given[1], lines);
    return found ? found : locate_by_lines(base, lines);
}

static const char *text_of(const struct patcher *patcher, const char *path, char **original)
{
    const struct chain *chain = path ? g_hash_table_lookup(patcher->by_path, path) : NULL;
    *original = base_read(patcher->intake->base, path);
    return chain ? present(chain) : *original;
}

/* Whether none of its parts fits, and some do when they are turned round. */
static bool is_reversed(const struct patcher *patcher, const GPtrArray *parts)
{
    bool some = false;
    for (guint i = 0; i < parts->len; i++) {
        const struct diff_part *part = parts->pdata[i];
        const char *path = part->section.creates ? NULL : target_of(patcher, part);
        g_autofree char *original = NULL;
        const char *text = text_of(patcher, path, &original);
        if (part->commit || fits(text, part, 0) || fits(original, part, 0))
            return false;
        some = some || fits(original, part, DIFF_REVERSE);
    }
    return some;
}

static guint count_misfits(const struct patcher *patcher, const GPtrArray *parts, bool backwards)
{
    g_autoptr(GHashTable) texts = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    guint misfits = 0;
    for (guint i = 0; i < parts->len; i++) {
        const struct diff_part *part = parts->pdata[backwards ? parts->len - 1 - i : i];
        const char *path = own_path(patcher->intake->base, part->section.path);
        g_autofree char *original = NULL;
        const char *text = g_hash_table_lookup(texts, path);
        text = text ? text : text_of(patcher, path, &original);
        char *result = applied(text ? text : "", part, 0);
        misfits += !result;
        if (result)
            g_hash_table_insert(texts, (void *)path, result);
    }
    return misfits;
}

/* Whether a diff is a whole solution: it gives the counters their addresses, and counts too. */
static bool is_solution(const struct assignment *assignment, const GPtrArray *parts)
{
    g_autofree char *added = g_strconcat("\n+", assignment->counters[UNIT_FPU].name, NULL);
    g_autofree char *removed = g_strconcat("\n-", assignment->counters[UNIT_FPU].name, NULL);
    bool addresses = false;
    bool counts = false;
    for (guint i = 0; i < parts->len; i++) {
        const struct diff_section *section = &((struct diff_part *)parts->pdata[i])->section;
        addresses |= strstr(section->hunks->str, added) && !strstr(section->hunks->str, removed);
        counts |= g_str_equal(file_base_name(section->path), "core.cpp");
    }
    return addresses && counts;
}

static void end_chain(struct intake *intake, const struct chain *chain)
{
    if (!chain->file || lines_same(present(chain), chain->texts->pdata[0]))
        return;
    if (chain->created)
        g_ptr_array_add(intake->made,
                        handed_file_new(g_strconcat(chain->file->name, "/", chain->path, NULL),
                                        chain->file->upload, g_strdup(present(chain))));
    else
        intake_add_version(
            intake, (struct version){.path = g_strdup(chain->path),
                                     .text = g_strdup(present(chain)),
                                     .file = chain->file,
                                     .weak = intake_checkout_path(intake, chain->file->name)});
}

static bool repeats(const struct chain *chain, const struct diff_part *part)
{
    for (guint i = 0; i + 1 < chain->texts->len; i++) {
        g_autofree char *result = applied(chain->texts->pdata[i], part, 0);
        if (result && lines_same(result, present(chain)))
            return true;
    }
    return false;
}

/* NULL if it fits no earlier version either, and also if it does and *conflict is set. */
static char *rebased(struct intake *intake, const struct chain *chain, const struct diff_part *part,
                     bool *conflict)
{
    const GPtrArray *versions = base_versions(intake->base, chain->path);
    for (guint i = 0; i < versions->len && !intake->fault; i++) {
        g_autofree char *changed = applied(versions->pdata[i], part, 0);
        if (!changed)
            continue;
        char *merged =
            base_rebase(intake->base, present(chain), versions->pdata[i], changed, &intake->fault);
        *conflict = !merged && chain->texts->len == 1;
        if (merged)
            ledger_note(intake->ledger, "rebased %s from another revision", chain->path);
        return merged;
    }
    return NULL;
}

static bool is_blob(const char *text, const char *name)
{
    g_autofree char *object = g_strdup_printf("blob %zu%c%s", strlen(text), '\0', text);
    g_autofree char *sum = g_compute_checksum_for_data(G_CHECKSUM_SHA1, (const guchar *)object,
                                                       strlen(object) + 1 + strlen(text));
    return g_str_has_prefix(sum, name);
}

/* A diff that is cut between two hunks still applies, but git has noted what it should give. */
static bool looks_cut(const struct diff_part *part, const char *before, const char *after)
{
    if (!part->blobs[0] || !(part->section.creates || is_blob(before, part->blobs[0])))
        return part->open_end;
    g_autoptr(GString) windows = g_string_new(after);
    g_string_replace(windows, "\n", "\r\n", 0);
    return !is_blob(after, part->blobs[1]) && !is_blob(windows->str, part->blobs[1]);
}

/* Whether text has the part's change already: it can be taken back, and what it removes is gone. */
static bool has_change(const char *text, const struct diff_part *part)
{
    g_autofree char *removed = diff_part_lines(part, "-");
    g_autoptr(GPtrArray) all = lines_squeezed(removed);
    g_autoptr(GPtrArray) gone = lines_only_in(removed, text);
    return gone->len == all->len && fits(text, part, DIFF_REVERSE);
}

/* afresh: the diff is a whole solution, and so builds on no other. */
static void continue_chain(struct intake *intake, struct chain *chain,
                           const struct patch_file *patch, const struct diff_part *part,
                           bool afresh)
{
    struct ledger *ledger = intake->ledger;
    g_autofree char *name = shown_name(patch->file, part);
    bool joins = chain->file && chain->file != patch->file;
    bool restarts = chain->file && (part->section.creates || (afresh && joins));
    const char *before = present(chain);
    char *result = restarts ? NULL : applied(before, part, 0);
    if ((joins && repeats(chain, part)) ||
        (chain->file && !restarts && !result && has_change(before, part))) {
        ledger_set_aside(ledger, name, "a change that another diff makes too");
        g_free(result);
        return;
    }
    for (guint i = restarts ? 1 : chain->texts->len - 1; !result && i-- > 0;)
        if ((result = applied(before = chain->texts->pdata[i], part, 0)))
            end_chain(intake, chain);
    bool conflict = false;
    result = result || chain->created ? result : rebased(intake, chain, part, &conflict);
    const GPtrArray *parts = patch->diff->parts;
    if (conflict)
        ledger_hold(ledger, REFUSAL_REVISION, name,
                    "the change to %s does not carry over to the course's revision", chain->path);
    else if (!result)
        ledger_hold(ledger, REFUSAL_NOT_UNDERSTOOD, name,
                    "it fits no known version of %s; make the diff again on the course's revision, "
                    "or hand in the file",
                    chain->path);
    else if (part == parts->pdata[parts->len - 1] && !patch->diff->has_end &&
             looks_cut(part, before, result))
        ledger_hold(ledger, REFUSAL_NOT_UNDERSTOOD, name,
                    "the diff of %s was cut short or edited; make it again", chain->path);
    else if (!chain->created)
        ledger_use(ledger, name, "for %s", chain->path);
    if (!result)
        return;
    if (chain->texts->len == MAX_TEXTS)
        g_ptr_array_remove_index(chain->texts, 1);
    g_ptr_array_add(chain->texts, result);
    chain->file = patch->file;
    intake->by_diff |= !patch->file->bundle;
}

static void apply_part(struct patcher *patcher, const struct patch_file *patch,
                       const struct diff_part *part, bool afresh)
{
    struct intake *intake = patcher->intake;
    g_autofree char *name = shown_name(patch->file, part);
    const char *path = target_of(patcher, part);
    struct chain *chain = path ? g_hash_table_lookup(patcher->by_path, path) : NULL;
    g_autofree char *original = base_read(intake->base, path);
    bool outside = path ? !chain && !part->section.creates && !source_is_code(path)
                        : *part->section.path && !name_is_code(part->section.path);
    if (outside && !part->section.damaged) {
        intake_add_leftover(intake, name, diff_part_lines(part, "+"),
                            path ? path : own_path(intake->base, part->section.path), NULL);
    } else if (part->section.damaged || part->section.hunks->len > INTAKE_MAX_SOURCE) {
        ledger_hold(intake->ledger, REFUSAL_NOT_UNDERSTOOD, name,
                    "a hunk is cut short, too large, or has a line that is no part of it; make the "
                    "diff again");
    } else if (part->section.deletes && chain && chain->created) {
        g_ptr_array_set_size(chain->texts, 1);
        ledger_set_aside(intake->ledger, name, "a file that is added and removed again");
    } else if (!path || part->section.deletes) {
        ledger_hold(intake->ledger, REFUSAL_NOT_UNDERSTOOD, name, "%s; hand in the changed files",
                    path ? "it removes a source file"
                         : "it changes a file that the course does not have");
    } else {
        if (!chain) {
            chain = g_new(struct chain, 1);
            *chain = (struct chain){.path = g_strdup(path),
                                    .texts = g_ptr_array_new_with_free_func(g_free),
                                    .file = NULL,
                                    .created = part->section.creates};
            g_ptr_array_add(chain->texts, g_strdup(chain->created || !original ? "" : original));
            g_ptr_array_add(patcher->chains, chain);
            g_hash_table_insert(patcher->by_path, chain->path, chain);
        }
        continue_chain(intake, chain, patch, part, afresh);
    }
}

static void apply_file(const struct assignment *assignment, struct patcher *patcher,
                       const struct patch_file *patch, bool apply_quoted)
{
    struct intake *intake = patcher->intake;
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    for (guint i = 0; i < patch->diff->parts->len; i++) {
        struct diff_part *part = patch->diff->parts->pdata[i];
        g_autofree char *name = shown_name(patch->file, part);
        if (part->commit && base_has_commit(intake->base, part->commit))
            ledger_set_aside(intake->ledger, name, "a commit of the course's own history");
        else if (apply_quoted || !part->quoted)
            g_ptr_array_add(parts, part);
    }
    if ((patcher->parts += parts->len) > MAX_PARTS) {
        ledger_hold(intake->ledger, REFUSAL_UNREADABLE, patch->file->name,
                    "the diffs change more than %d files; hand in only the work", MAX_PARTS);
        return;
    }
    if (is_reversed(patcher, parts)) {
        ledger_note(intake->ledger, "%s is reversed, and was turned round", patch->file->name);
        for (guint i = 0; i < parts->len; i++)
            diff_part_reverse(parts->pdata[i]);
    }
    bool backwards = count_misfits(patcher, parts, true) <
                     count_misfits(patcher, parts, false) + patch->diff->is_log;
    bool afresh = is_solution(assignment, parts);
    for (guint i = 0; i < parts->len; i++)
        apply_part(patcher, patch, parts->pdata[backwards ? parts->len - 1 - i : i], afresh);
}

/* Numbers in names count as numbers, so that 10.patch follows 9.patch. */
static int by_name(const void *a, const void *b)
{
    const struct handed_file *first = ((const struct patch_file *)a)->file;
    const struct handed_file *second = ((const struct patch_file *)b)->file;
    return strverscmp(first->name, second->name);
}

/* git format-patch numbers its patches, so one that is missing shows. */
static void check_series(struct intake *intake, const GArray *patches)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GRegex) regex = g_regex_new("^Subject: \\[PATCH[^\\]/]*? 0*(\\d+/(\\d{1,3}))\\]",
                                          G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    uint64_t count = 0;
    const char *name = NULL;
    for (guint i = 0; i < patches->len; i++) {
        const struct handed_file *file = g_array_index(patches, struct patch_file, i).file;
        g_autoptr(GMatchInfo) match = NULL;
        for (g_regex_match(regex, file->text, 0, &match); g_match_info_matches(match);
             g_match_info_next(match, NULL)) {
            g_autofree char *total = g_match_info_fetch(match, 2);
            g_hash_table_add(seen, g_match_info_fetch(match, 1));
            count = g_ascii_strtoull(total, NULL, 10);
            name = file->name;
        }
    }
    for (uint64_t n = 1; n <= count; n++) {
        g_autofree char *number = g_strdup_printf("%" PRIu64 "/%" PRIu64, n, count);
        if (!g_hash_table_contains(seen, number))
            ledger_hold(intake->ledger, REFUSAL_NOT_UNDERSTOOD, name,
                        "patch %s of its series is missing; hand in all of them", number);
    }
}

void patches_apply(struct intake *intake, GArray *patches, bool apply_quoted)
{
    g_autoptr(GHashTable) by_path = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) chains = g_ptr_array_new_with_free_func(chain_free);
    struct patcher patcher = {.intake = intake, .by_path = by_path, .chains = chains, .parts = 0};
    g_array_sort(patches, by_name);
    check_series(intake, patches);
    for (guint i = 0; i < patches->len; i++)
        apply_file(intake->base->assignment, &patcher,
                   &g_array_index(patches, struct patch_file, i), apply_quoted);
    for (guint i = 0; i < chains->len; i++)
        end_chain(intake, chains->pdata[i]);
}

/* Whether the graded files still have a line that seems to have fallen out of a hunk that removes
 * it. */
static bool still_has(struct tree *tree, const char *line)
{
    for (guint i = 0; i < tree->changed->len && text_matches("\\w", line); i++) {
        g_autoptr(GPtrArray) lacking = lines_only_in(line, tree_get(tree, tree->changed->pdata[i]));
        if (!lacking->len)
            return true;
    }
    return false;
}

/* among_work: the file has hunks that were applied, and so is no mere report. */
static void account_for(struct intake *intake, const char *file, const struct oddity *oddity,
                        bool among_work)
{
    struct ledger *ledger = intake->ledger;
    g_autofree char *name = g_strdup_printf("%s:%u", file, oddity->line);
    const char *path = own_path(intake->base, oddity->detail);
    bool names_file = oddity->kind == ODDITY_ONLY_NAMED || oddity->kind == ODDITY_MOVED;
    if (oddity->kind == ODDITY_ONLY_IN) {
        text_add_once(intake->named, "%s", path);
        ledger_set_aside(ledger, name, "names a file that only one of the trees has");
    } else if (names_file && text_in(intake->tree->changed, path) &&
               oddity->kind == ODDITY_ONLY_NAMED) {
        ledger_set_aside(ledger, name, "names a file that was handed in too");
    } else if (names_file && (source_is_code(path) || (!strchr(path, '/') && name_is_code(path)))) {
        ledger_hold(ledger, REFUSAL_NOT_UNDERSTOOD, name,
                    "it names %s, but has no lines of it; hand in that file", path);
    } else if (names_file) {
        ledger_set_aside(ledger, name, "names a file outside the sources");
    } else if (oddity->kind == ODDITY_OTHER_FORM) {
        ledger_hold(ledger, REFUSAL_NOT_UNDERSTOOD, file,
                    "it is %s; hand in a unified diff, as from git diff or diff -ruN",
                    oddity->detail);
    } else if (oddity->kind == ODDITY_MANGLED) {
        intake_add_leftover(intake, name, g_strdup(among_work ? "" : oddity->detail), NULL,
                            "a hunk is indented, marked up or lacks its line numbers; hand in the "
                            "diff as a plain file");
    } else if (oddity->kind == ODDITY_ADDED || still_has(intake->tree, oddity->detail)) {
        ledger_hold(ledger, REFUSAL_NOT_UNDERSTOOD, name,
                    "this line belongs to no hunk; make the diff again");
    } else {
        ledger_set_aside(ledger, name, "prose");
    }
}

/* Whether text still has all that the part removes for good. */
static bool keeps_removed(const char *text, const struct diff_part *part, const char *added)
{
    g_autofree char *removed = diff_part_lines(part, "-");
    g_autofree char *dropped = lines_added(removed, added);
    g_autofree char *gone = lines_added(dropped, text);
    return text_matches("\\w", dropped) && !text_matches("\\w", gone);
}

/* A quotation may leave lines out, but the file that it is about must show what it adds and
 * removes. */
static void account_for_quoted(struct intake *intake, const struct handed_file *file,
                               const struct diff_part *part)
{
    g_autoptr(GHashTable) none = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree char *name = shown_name(file, part);
    g_autofree char *added = diff_part_lines(part, "+");
    const char *path = target_of(&(struct patcher){.intake = intake, .by_path = none}, part);
    const char *text =
        path && text_in(intake->tree->changed, path) ? tree_get(intake->tree, path) : NULL;
    g_autofree char *lacking = lines_added(added, text ? text : "");
    if (*part->section.path && path && !source_is_code(path) && !name_is_code(path))
        ledger_set_aside(intake->ledger, name, "quotes a change outside the sources");
    else if (text && !text_matches("\\w", lacking) && !keeps_removed(text, part, added))
        ledger_set_aside(intake->ledger, name, "quotes the change");
    else
        ledger_hold(intake->ledger, REFUSAL_NOT_UNDERSTOOD, name,
                    "it quotes a change that the rest of the hand-in does not make; hand in one "
                    "whole diff");
}

void patches_account(struct intake *intake, const struct patch_file *patch, bool quoted_applied)
{
    const struct diff_text *diff = patch->diff;
    bool applied_some = quoted_applied;
    for (guint i = 0; i < diff->parts->len && !quoted_applied; i++) {
        const struct diff_part *part = diff->parts->pdata[i];
        if (part->quoted)
            account_for_quoted(intake, patch->file, part);
        applied_some |= !part->quoted;
    }
    for (guint i = 0; i < diff->oddities->len; i++)
        account_for(intake, patch->file->name, &g_array_index(diff->oddities, struct oddity, i),
                    applied_some);
    g_autofree char *prose =
        g_strdup_printf("%s, lines outside the hunks (%u)", patch->file->name, diff->other_lines);
    if (diff->other_lines && !patch->file->bundle)
        ledger_set_aside(intake->ledger, prose, "prose");
}
