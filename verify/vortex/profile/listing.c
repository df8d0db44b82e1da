#include "vortex/profile/listing.h"

#include "base/file.h"
#include "base/input.h"
#include "base/text.h"
#include "patch/anchor.h"
#include "vortex/profile/disassembly.h"
#include "vortex/profile/mnemonics.h"

#include <unistd.h>

#define LISTING_FORMAT "vxstall-listing"
#define LISTING_VERSION 2
#define KEY_SIZE 17

static json_t *instruction_at(const json_t *instructions, uint64_t pc, char key[KEY_SIZE])
{
    g_snprintf(key, KEY_SIZE, "%" PRIx64, pc);
    return json_object_get(instructions, key);
}

/* A jump's link register and the operands of Vortex's own instructions need not be written out. */
static bool may_name(const json_t *instructions, uint64_t pc, const char *reg)
{
    const char *text = json_get_text(instruction_at(instructions, pc, (char[KEY_SIZE]){0}), "text");
    return !reg || g_str_equal(reg, "ra") || text_matches("^(vx_|[<.0]|$)", text) ||
           anchor_find_token(text, reg);
}

static uint64_t find_misnamed(const json_t *instructions, const struct summary *summary)
{
    for (guint i = 0; i < summary->pairs->len && !summary->charged; i++) {
        const struct profiled_wait *wait = &summary_pair(summary, i)->wait;
        const char *reg = register_name(wait->reg);
        if (!may_name(instructions, wait->pc, reg) || !may_name(instructions, wait->producer, reg))
            return wait->pc;
    }
    return 0;
}

/*
 * The address of an instruction that is not the one which a launch executed, or 0. A profile of
 * version 1 has no words, so there the registers of its waits must tell.
 */
static uint64_t find_mismatch(const json_t *instructions, const struct summary *summary)
{
    for (guint i = 0; i < summary->executions->len; i++) {
        const struct execution *execution = summary_execution(summary, i);
        const json_t *found = instruction_at(instructions, execution->pc, (char[KEY_SIZE]){0});
        uint64_t code = (uint64_t)json_get_int(found, "code");
        /* The RTL reports a compressed instruction as the one that it stands for. */
        if (execution->count &&
            (!found || (execution->charged && (code & 3) == 3 && code != execution->charged->code)))
            return execution->pc;
    }
    return find_misnamed(instructions, summary);
}

/* Names what each core executed in each launch, whatever became of the log's file since. */
static char *digest_of(const struct run *run)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    for (guint p = 0; p < run->profiles->len; p++) {
        const struct core_profile *profile = run->profiles->pdata[p];
        for (guint i = 0; i < profile->executions->len; i++) {
            const struct execution *execution =
                &g_array_index(profile->executions, struct execution, i);
            const uint64_t words[] = {
                GUINT64_TO_LE(profile->launch), GUINT64_TO_LE(execution->pc),
                GUINT64_TO_LE(execution->count),
                GUINT64_TO_LE(execution->charged ? execution->charged->code : 0)};
            g_checksum_update(sum, (const guchar *)words, sizeof words);
        }
    }
    return g_strndup(g_checksum_get_string(sum), 16);
}

static void keep_source(json_t *sources, const char *file)
{
    if (!*file || json_object_get(sources, file))
        return;
    g_autofree char *text = input_read_all(file, NULL);
    g_autoptr(GPtrArray) lines = text_lines(text ? text : "");
    json_object_set_new(sources, file, json_texts(lines));
}

static struct instruction read_instruction(const json_t *found)
{
    const char *symbol = json_get_text(found, "function");
    const char *inlined = json_get_text(found, "inlined");
    return (struct instruction){.text = json_get_text(found, "text"),
                                .symbol = symbol,
                                .place = {.function = *inlined ? inlined : symbol,
                                          .file = json_get_text(found, "file"),
                                          .line = json_get_int(found, "line")},
                                .callers = json_object_get(found, "callers")};
}

static void complete_kernel(json_t *kernel, json_t *sources, const char *objdump)
{
    json_t *instructions = json_object_get(kernel, "instructions");
    disassembly_add_callers(instructions, objdump, json_get_text(kernel, "elf"));
    const char *key;
    json_t *found;
    json_object_foreach (instructions, key, found) {
        struct instruction instruction = read_instruction(found);
        struct place place = instruction.place;
        for (size_t depth = 0;
             keep_source(sources, place.file), instruction_caller(&instruction, depth, &place);)
            depth++;
    }
}

/* Enters a launch under the first file that fits it. Returns the last one's mismatch, or 0. */
static uint64_t add_launch(json_t *listing, const json_t *disassemblies,
                           const struct summary *summary)
{
    uint64_t mismatch = 0;
    size_t index = 0;
    while (index < json_array_size(disassemblies) &&
           (mismatch = find_mismatch(json_array_get(disassemblies, index), summary)))
        index++;
    json_array_append_new(json_object_get(listing, "launches"),
                          json_integer(mismatch ? -1 : (json_int_t)index));
    json_t *kept =
        json_object_get(json_array_get(json_object_get(listing, "kernels"), index), "instructions");
    for (guint i = 0; i < summary->executions->len && kept; i++) {
        char key[KEY_SIZE];
        json_t *found = instruction_at(json_array_get(disassemblies, index),
                                       summary_execution(summary, i)->pc, key);
        if (found)
            json_object_set(kept, key, found);
    }
    return mismatch;
}

json_t *listing_make(const char *objdump, const GPtrArray *elfs, const struct run *run,
                     GError **err)
{
    g_autofree char *digest = digest_of(run);
    g_autoptr(json_t) listing = stored_new(LISTING_FORMAT, LISTING_VERSION);
    json_object_update_new(listing, json_pack("{ss s[] s[] s{}}", "profile", digest, "launches",
                                              "kernels", "sources"));
    json_t *kernels = json_object_get(listing, "kernels");
    g_autoptr(json_t) disassemblies = json_array();
    for (guint i = 0; i < elfs->len; i++) {
        if (json_array_append_new(disassemblies, disassembly_read(objdump, elfs->pdata[i], err)) !=
            0)
            return NULL;
        json_array_append_new(
            kernels, json_pack("{so s{}}", "elf", json_text(elfs->pdata[i]), "instructions"));
    }
    uint64_t mismatch = 0;
    bool fits = false;
    for (uint64_t launch = 1; launch <= profiles_launches(run->profiles, G_MAXLONG); launch++) {
        g_autoptr(summary_t) summary = summary_new(run, launch, COUNTING_FIRST);
        mismatch = add_launch(listing, disassemblies, summary);
        fits = fits || !mismatch;
    }
    if (!fits) {
        error_set(err, ERROR_OTHER,
                  "%s is not the kernel that %s ran: they differ at address %" PRIx64,
                  (char *)elfs->pdata[elfs->len - 1], run->path, mismatch);
        return NULL;
    }
    for (size_t i = 0; i < json_array_size(kernels); i++)
        complete_kernel(json_array_get(kernels, i), json_object_get(listing, "sources"), objdump);
    return g_steal_pointer(&listing);
}

static char *path_beside(const struct run *run)
{
    return g_strconcat(run->path, ".listing.json", NULL);
}

/* Version 1 has one kernel, perhaps only in part, and no digest. Its registers tie it to a run. */
static void migrate(json_t *listing, const struct run *run)
{
    const json_t *instructions = json_object_get(listing, "instructions");
    json_t *launches = json_array();
    bool fits = true;
    for (uint64_t launch = 1; launch <= profiles_launches(run->profiles, G_MAXLONG); launch++) {
        g_autoptr(summary_t) summary = summary_new(run, launch, COUNTING_FIRST);
        fits = fits && !summary->charged && !find_misnamed(instructions, summary);
        json_array_append_new(launches, json_integer(0));
    }
    g_autofree char *digest = digest_of(run);
    json_object_update_new(listing,
                           json_pack("{ss so s[{sO?}]}", "profile", fits ? digest : "", "launches",
                                     launches, "kernels", "instructions", instructions));
}

json_t *listing_load(const struct run *run, GError **err)
{
    g_autofree char *path = path_beside(run);
    if (!file_exists_in(path, NULL))
        return json_object();
    g_autoptr(json_t) listing = stored_load(path, LISTING_FORMAT, LISTING_VERSION, err);
    if (!listing)
        return NULL;
    if (json_get_int(listing, "version") == 1)
        migrate(listing, run);
    g_autofree char *digest = digest_of(run);
    if (g_str_equal(digest, json_get_text(listing, "profile")))
        return g_steal_pointer(&listing);
    error_set(err, ERROR_OTHER,
              "%s is the listing of another run; remove it, or name the kernel with --elf", path);
    return NULL;
}

bool listing_save(json_t *listing, const struct run *run, GError **err)
{
    g_autofree char *path = path_beside(run);
    unlink(path);
    if (!listing)
        return true;
    return stored_save_compact(path, listing, err);
}

struct subject subject_new(struct summary *summary, const json_t *listing)
{
    const json_t *index = json_array_get(json_object_get(listing, "launches"), summary->launch - 1);
    return (struct subject){
        .summary = summary,
        .kernel = json_array_get(json_object_get(listing, "kernels"),
                                 index ? (size_t)json_integer_value(index) : SIZE_MAX),
        .sources = json_object_get(listing, "sources")};
}

struct instruction subject_find(const struct subject *subject, uint64_t pc)
{
    const json_t *instructions = json_object_get(subject->kernel, "instructions");
    return read_instruction(instructions ? instruction_at(instructions, pc, (char[KEY_SIZE]){0})
                                         : NULL);
}

bool instruction_caller(const struct instruction *instruction, size_t depth, struct place *caller)
{
    json_int_t line = 0;
    bool found = json_unpack(json_array_get(instruction->callers, depth), "[ssI]",
                             &caller->function, &caller->file, &line) == 0;
    caller->line = found ? line : caller->line;
    return found;
}

const char *subject_source(const struct subject *subject, const char *file, long line)
{
    return json_string_value(
        json_array_get(json_object_get(subject->sources, file), (size_t)line - 1));
}

char *subject_describe(const struct subject *subject, uint64_t pc)
{
    return pc ? g_strchomp(g_strdup_printf("%" PRIx64 " %s", pc, subject_find(subject, pc).text))
              : g_strdup("-");
}

char *subject_where(const struct subject *subject, uint64_t pc)
{
    struct place place = subject_find(subject, pc).place;
    if (*place.file)
        return g_strdup_printf("%s:%ld", file_base_name(place.file), place.line);
    if (*place.function)
        return g_strdup(place.function);
    return pc ? g_strdup_printf("%" PRIx64, pc) : g_strdup("no instruction");
}
