/*
 * A hand-in may have a series, its squashed diff, a log with the newest commit first, and an older
 * try, all at once. So each file has a chain of the texts that it has been through. A hunk
 * continues the chain, repeats what it has, or starts again from an earlier text. The last text
 * before such a new start becomes a version of the file, and so does the very last.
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
    GPtrArray *texts;               /* from the course's own, or "", to the latest */
    const struct handed_file *file; /* that made the latest; NULL until a part has been applied */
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

static const char *latest_text(const struct chain *chain)
{
    return chain->texts->pdata[chain->texts->len - 1];
}

/* text with the part applied, or NULL if it does not fit. text may be NULL. */
static char *applied(const char *text, const struct diff_part *part, unsigned flags)
{
    if (!text || part->section.deletes)
        return NULL;
    return diff_apply(part->section.creates ? "" : text, &part->section,
                      flags | DIFF_IGNORE_BLANKS);
}

static bool fits(const char *text, const struct diff_part *part, unsigned flags)
{
    g_autofree char *result = applied(text, part, flags);
    return result != NULL;
}

char *patches_part_name(const struct handed_file *file, const struct diff_part *part)
{
    if (file->bundle)
        return g_strdup(file->name);
    return g_strdup_printf("%s:%u-%u", file->name, part->first_line, part->last_line);
}

/* chains has the files that earlier parts have touched, by path. It may be NULL. */
static const char *find_target(struct base *base, GHashTable *chains, const struct diff_part *part)
{
    const char *const given[] = {part->section.path, part->old_path};
    for (size_t i = 0; i < G_N_ELEMENTS(given); i++) {
        const char *path = locate_course_path(base, given[i]);
        g_autofree char *text = base_read(base, path);
        bool exists = text || (chains && g_hash_table_contains(chains, path));
        if (*path && (exists || part->section.creates))
            return path;
    }
    const char *top = locate_top(base, part->section.path);
    if (top && !text_matches("^(sim|sw|hw)/", top))
        return top;
    g_autofree char *lines = diff_part_lines(part, " -");
    for (size_t i = 0; i < G_N_ELEMENTS(given); i++) {
        const char *found = locate_by_name(base, given[i], lines);
        if (found)
            return found;
    }
    return locate_by_lines(base, lines);
}

const char *patches_part_target(struct base *base, const struct diff_part *part)
{
    return find_target(base, NULL, part);
}

/* NULL if there is none yet. path may be NULL. */
static struct chain *find_chain(const struct patcher *patcher, const char *path)
{
    return path ? g_hash_table_lookup(patcher->by_path, path) : NULL;
}

/* A copy of a file as the diffs so far have left it, or NULL if there is no such file. */
static char *current_text(const struct patcher *patcher, const char *path)
{
    const struct chain *chain = find_chain(patcher, path);
    return chain ? g_strdup(latest_text(chain)) : base_read(patcher->intake->base, path);
}

/* Whether none of its parts fits, and some do when they are turned round. */
static bool is_reversed(const struct patcher *patcher, const GPtrArray *parts)
{
    struct base *base = patcher->intake->base;
    bool some = false;
    for (guint i = 0; i < parts->len; i++) {
        const struct diff_part *part = parts->pdata[i];
        if (part->commit)
            return false;
        if (part->section.creates)
            continue;
        const char *path = find_target(base, patcher->by_path, part);
        g_autofree char *original = base_read(base, path);
        g_autofree char *text = current_text(patcher, path);
        if (fits(text, part, 0) || fits(original, part, 0))
            return false;
        if (fits(original, part, DIFF_REVERSE))
            some = true;
    }
    return some;
}

static const struct diff_part *part_at(const GPtrArray *parts, guint index, bool backwards)
{
    return parts->pdata[backwards ? parts->len - 1 - index : index];
}

/* How many parts would not fit if they were applied in one direction. */
static guint count_misfits(const struct patcher *patcher, const GPtrArray *parts, bool backwards)
{
    g_autoptr(GHashTable) texts = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    guint misfits = 0;
    for (guint i = 0; i < parts->len; i++) {
        const struct diff_part *part = part_at(parts, i, backwards);
        const char *path = locate_course_path(patcher->intake->base, part->section.path);
        if (!g_hash_table_contains(texts, path))
            g_hash_table_insert(texts, (void *)path, current_text(patcher, path));
        char *result = applied(text_or_empty(g_hash_table_lookup(texts, path)), part, 0);
        if (result)
            g_hash_table_insert(texts, (void *)path, result);
        else
            misfits++;
    }
    return misfits;
}

/* A log most likely has the newest commit first, so it is read backwards if both ways fit alike. */
static bool is_newest_first(const struct patcher *patcher, const GPtrArray *parts, bool is_log)
{
    guint backwards = count_misfits(patcher, parts, true);
    guint forwards = count_misfits(patcher, parts, false);
    return backwards < forwards || (backwards == forwards && is_log);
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
        if (strstr(section->hunks->str, added) && !strstr(section->hunks->str, removed))
            addresses = true;
        if (g_str_equal(file_base_name(section->path), "core.cpp"))
            counts = true;
    }
    return addresses && counts;
}

/* Makes the chain's latest text a version of its file, or a new file. */
static void end_chain(struct intake *intake, const struct chain *chain)
{
    const char *text = latest_text(chain);
    if (!chain->file || lines_same(text, chain->texts->pdata[0]))
        return;
    if (chain->created) {
        char *name = g_strconcat(chain->file->name, "/", chain->path, NULL);
        g_ptr_array_add(intake->created,
                        handed_file_new(name, chain->file->upload, g_strdup(text)));
        return;
    }
    bool in_checkout = intake_checkout_path(intake, chain->file->name) != NULL;
    intake_add_version(intake, (struct version){.path = g_strdup(chain->path),
                                                .text = g_strdup(text),
                                                .file = chain->file,
                                                .secondary = in_checkout});
}

/* Whether the part leads from an earlier text of the chain to the latest. */
static bool repeats(const struct chain *chain, const struct diff_part *part)
{
    for (guint i = 0; i + 1 < chain->texts->len; i++) {
        g_autofree char *result = applied(chain->texts->pdata[i], part, 0);
        if (result && lines_same(result, latest_text(chain)))
            return true;
    }
    return false;
}

/* What came of applying a part to a chain. */
struct application {
    const char *before; /* the last of the chain's texts that it was tried on */
    char *after;        /* NULL if it does not fit */
    bool conflict;      /* it fits another revision, but does not carry over from there */
};

/* Tries the first count texts of the chain, from the last of them back. */
static void apply_to_earlier(struct intake *intake, const struct chain *chain,
                             const struct diff_part *part, guint count,
                             struct application *application)
{
    for (guint i = count; i-- > 0;) {
        application->before = chain->texts->pdata[i];
        application->after = applied(application->before, part, 0);
        if (application->after) {
            end_chain(intake, chain);
            return;
        }
    }
}

/* Tries the file's other revisions, and merges the result into the chain's latest text. */
static void apply_by_rebase(struct intake *intake, const struct chain *chain,
                            const struct diff_part *part, struct application *application)
{
    const GPtrArray *versions = base_versions(intake->base, chain->path);
    for (guint i = 0; i < versions->len && !intake->fault; i++) {
        g_autofree char *changed = applied(versions->pdata[i], part, 0);
        if (!changed)
            continue;
        application->after = base_rebase(intake->base, latest_text(chain), versions->pdata[i],
                                         changed, &intake->fault);
        if (application->after)
            ledger_note(intake->ledger, "rebased %s from another revision", chain->path);
        else
            application->conflict = chain->texts->len == 1;
        return;
    }
}

/* Whether name is the start of git's name for text. */
static bool is_blob(const char *text, const char *name)
{
    g_autofree char *object = g_strdup_printf("blob %zu%c%s", strlen(text), '\0', text);
    g_autofree char *sum = g_compute_checksum_for_data(G_CHECKSUM_SHA1, (const guchar *)object,
                                                       strlen(object) + 1 + strlen(text));
    return g_str_has_prefix(sum, name);
}

/* A diff that is cut between two hunks still applies, but git has noted what it should give. */
static bool looks_cut(const struct patch_file *patch, const struct diff_part *part,
                      const struct application *application)
{
    const GPtrArray *parts = patch->diff->parts;
    if (part != parts->pdata[parts->len - 1] || patch->diff->has_end)
        return false;
    if (!part->blobs[DIFF_OLD])
        return part->open_end;
    if (!part->section.creates && !is_blob(application->before, part->blobs[DIFF_OLD]))
        return part->open_end;
    g_autoptr(GString) windows = g_string_new(application->after);
    g_string_replace(windows, "\n", "\r\n", 0);
    return !is_blob(application->after, part->blobs[DIFF_NEW]) &&
           !is_blob(windows->str, part->blobs[DIFF_NEW]);
}

/* Whether text has the part's change already: it can be taken back, and what it removes is gone. */
static bool has_change(const char *text, const struct diff_part *part)
{
    g_autofree char *removed = diff_part_lines(part, "-");
    g_autoptr(GPtrArray) all = lines_squeezed(removed);
    g_autoptr(GPtrArray) gone = lines_only_in(removed, text);
    return gone->len == all->len && fits(text, part, DIFF_REVERSE);
}

static void account_for_application(struct ledger *ledger, const struct chain *chain,
                                    const struct patch_file *patch, const struct diff_part *part,
                                    const struct application *application)
{
    g_autofree char *name = patches_part_name(patch->file, part);
    if (application->conflict)
        ledger_hold(ledger, REFUSAL_REVISION, name,
                    "the change to %s does not carry over to the course's revision", chain->path);
    else if (!application->after)
        ledger_hold(ledger, REFUSAL_NOT_UNDERSTOOD, name,
                    "it fits no known version of %s; make the diff again on the course's revision, "
                    "or hand in the file",
                    chain->path);
    else if (looks_cut(patch, part, application))
        ledger_hold(ledger, REFUSAL_NOT_UNDERSTOOD, name,
                    "the diff of %s was cut short or edited; make it again", chain->path);
    else if (!chain->created)
        ledger_use(ledger, name, "for %s", chain->path);
}

static void set_aside_duplicate(struct ledger *ledger, const struct patch_file *patch,
                                const struct diff_part *part)
{
    g_autofree char *name = patches_part_name(patch->file, part);
    ledger_set_aside(ledger, name, "a change that another diff makes too");
}

/* afresh: the diff is a whole solution, and so builds on no other. */
static void continue_chain(struct intake *intake, struct chain *chain,
                           const struct patch_file *patch, const struct diff_part *part,
                           bool afresh)
{
    bool changed = chain->file != NULL;
    bool changed_by_other = changed && chain->file != patch->file;
    if (changed_by_other && repeats(chain, part)) {
        set_aside_duplicate(intake->ledger, patch, part);
        return;
    }
    struct application application = {.before = latest_text(chain)};
    bool restarts = (changed && part->section.creates) || (changed_by_other && afresh);
    if (restarts) {
        apply_to_earlier(intake, chain, part, 1, &application);
    } else {
        application.after = applied(application.before, part, 0);
        if (!application.after && changed && has_change(application.before, part)) {
            set_aside_duplicate(intake->ledger, patch, part);
            return;
        }
        if (!application.after)
            apply_to_earlier(intake, chain, part, chain->texts->len - 1, &application);
    }
    if (!application.after && !chain->created)
        apply_by_rebase(intake, chain, part, &application);
    account_for_application(intake->ledger, chain, patch, part, &application);
    if (!application.after)
        return;
    /* The first text is the course's own, which has to stay. */
    if (chain->texts->len == MAX_TEXTS)
        g_ptr_array_remove_index(chain->texts, 1);
    g_ptr_array_add(chain->texts, application.after);
    chain->file = patch->file;
    if (!patch->file->bundle)
        intake->by_diff = true;
}

static struct chain *start_chain(struct patcher *patcher, const char *path, bool created)
{
    g_autofree char *original = base_read(patcher->intake->base, path);
    struct chain *chain = g_new(struct chain, 1);
    *chain = (struct chain){.path = g_strdup(path),
                            .texts = g_ptr_array_new_with_free_func(g_free),
                            .created = created};
    g_ptr_array_add(chain->texts, g_strdup(created ? "" : text_or_empty(original)));
    g_ptr_array_add(patcher->chains, chain);
    g_hash_table_insert(patcher->by_path, chain->path, chain);
    return chain;
}

/* path is the part's target, and chain is that file's. Both may be NULL. */
static bool is_outside_sources(const struct diff_part *part, const char *path,
                               const struct chain *chain)
{
    if (!path)
        return *part->section.path && !name_is_code(part->section.path);
    return !chain && !part->section.creates && !source_is_code(path);
}

static void apply_part(struct patcher *patcher, const struct patch_file *patch,
                       const struct diff_part *part, bool afresh)
{
    struct intake *intake = patcher->intake;
    g_autofree char *name = patches_part_name(patch->file, part);
    const char *path = find_target(intake->base, patcher->by_path, part);
    struct chain *chain = find_chain(patcher, path);
    if (is_outside_sources(part, path, chain) && !part->section.damaged) {
        if (!path)
            path = locate_course_path(intake->base, part->section.path);
        intake_add_leftover(intake, name, diff_part_lines(part, "+"), path, NULL);
    } else if (part->section.damaged || part->section.hunks->len > INTAKE_MAX_SOURCE) {
        ledger_hold(intake->ledger, REFUSAL_NOT_UNDERSTOOD, name,
                    "a hunk is cut short, too large, or has a line that is no part of it; make the "
                    "diff again");
    } else if (!path) {
        ledger_hold(intake->ledger, REFUSAL_NOT_UNDERSTOOD, name,
                    "it changes a file that the course does not have; hand in the changed files");
    } else if (part->section.deletes && chain && chain->created) {
        g_ptr_array_set_size(chain->texts, 1);
        ledger_set_aside(intake->ledger, name, "a file that is added and removed again");
    } else if (part->section.deletes) {
        ledger_hold(intake->ledger, REFUSAL_NOT_UNDERSTOOD, name,
                    "it removes a source file; hand in the changed files");
    } else {
        if (!chain)
            chain = start_chain(patcher, path, part->section.creates);
        continue_chain(intake, chain, patch, part, afresh);
    }
}

static void apply_file(struct patcher *patcher, const struct patch_file *patch, bool apply_quoted)
{
    struct intake *intake = patcher->intake;
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    for (guint i = 0; i < patch->diff->parts->len; i++) {
        struct diff_part *part = patch->diff->parts->pdata[i];
        g_autofree char *name = patches_part_name(patch->file, part);
        if (part->commit && base_has_commit(intake->base, part->commit))
            ledger_set_aside(intake->ledger, name, "a commit of the course's own history");
        else if (apply_quoted || !part->quoted)
            g_ptr_array_add(parts, part);
    }
    patcher->parts += parts->len;
    if (patcher->parts > MAX_PARTS) {
        ledger_hold(intake->ledger, REFUSAL_UNREADABLE, patch->file->name,
                    "the diffs change more than %d files; hand in only the work", MAX_PARTS);
        return;
    }
    if (is_reversed(patcher, parts)) {
        ledger_note(intake->ledger, "%s is reversed, and was turned round", patch->file->name);
        for (guint i = 0; i < parts->len; i++)
            diff_part_reverse(parts->pdata[i]);
    }
    bool backwards = is_newest_first(patcher, parts, patch->diff->is_log);
    bool afresh = is_solution(intake->base->assignment, parts);
    for (guint i = 0; i < parts->len; i++)
        apply_part(patcher, patch, part_at(parts, i, backwards), afresh);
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
    struct patcher patcher = {.intake = intake, .by_path = by_path, .chains = chains};
    g_array_sort(patches, by_name);
    check_series(intake, patches);
    for (guint i = 0; i < patches->len; i++)
        apply_file(&patcher, &g_array_index(patches, struct patch_file, i), apply_quoted);
    for (guint i = 0; i < chains->len; i++)
        end_chain(intake, chains->pdata[i]);
}
