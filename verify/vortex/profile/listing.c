#include "vortex/profile/listing.h"

#include "base/file.h"
#include "base/input.h"
#include "base/text.h"
#include "patch/anchor.h"
#include "vortex/profile/disassembly.h"
#include "vortex/profile/mnemonics.h"

#include <unistd.h>

#define DIGEST_DIGITS 16
#define UNCOMPRESSED 3 /* the low bits of every instruction of 32 bits */

static const struct field kernel_fields[] = {
    {"elf", FIELD_TEXT, MEMBER(struct listed_kernel, elf), .required = true},
    {"lacks_inlining", FIELD_FLAG, MEMBER(struct listed_kernel, lacks_inlining), .optional = true},
    {"instructions", FIELD_MAP, MEMBER(struct listed_kernel, instructions),
     .schema = &listed_instruction_schema},
};
static const struct schema kernel_schema = {FIELDS(struct listed_kernel, kernel_fields)};

static void read_launches(void *record, const json_t *object)
{
    struct listing *listing = record;
    const json_t *launches = json_object_get(object, "launches");
    listing->launches = g_array_new(false, false, sizeof(int64_t));
    for (size_t i = 0; i < json_array_size(launches); i++) {
        int64_t kernel = json_integer_value(json_array_get(launches, i));
        g_array_append_val(listing->launches, kernel);
    }
}

static void write_launches(const void *record, json_t *object)
{
    const struct listing *listing = record;
    json_t *launches = json_array();
    for (guint i = 0; i < listing->launches->len; i++)
        json_array_append_new(launches, json_integer(g_array_index(listing->launches, int64_t, i)));
    json_object_set_new(object, "launches", launches);
}

static void source_free(void *data)
{
    struct listed_source *source = data;
    g_free(source->path);
    g_ptr_array_unref(source->lines);
    g_free(source);
}

/* Adds a file with no lines yet. */
static struct listed_source *add_source(struct listing *listing, const char *path)
{
    struct listed_source *source = g_new0(struct listed_source, 1);
    source->path = g_strdup(path);
    source->lines = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(listing->sources, source);
    g_hash_table_insert(listing->by_path, source->path, source);
    return source;
}

/* They are stored as an object from each path to an array of lines. */
static void read_sources(void *record, const json_t *object)
{
    struct listing *listing = record;
    listing->sources = g_ptr_array_new_with_free_func(source_free);
    listing->by_path = g_hash_table_new(g_str_hash, g_str_equal);
    json_t *sources = json_object_get(object, "sources");
    const char *path;
    json_t *lines;
    json_object_foreach (sources, path, lines) {
        struct listed_source *source = add_source(listing, path);
        for (size_t i = 0; i < json_array_size(lines); i++)
            g_ptr_array_add(source->lines, g_strdup(json_string_value(json_array_get(lines, i))));
    }
}

static void write_sources(const void *record, json_t *object)
{
    const struct listing *listing = record;
    json_t *sources = json_object();
    for (guint i = 0; i < listing->sources->len; i++) {
        const struct listed_source *source = listing->sources->pdata[i];
        json_object_set_new(sources, source->path, json_texts(source->lines));
    }
    json_object_set_new(object, "sources", sources);
}

static const struct field listing_fields[] = {
    {"profile", FIELD_TEXT, MEMBER(struct listing, digest), .required = true},
    {"launches", FIELD_CUSTOM, .read = read_launches, .write = write_launches},
    {"kernels", FIELD_LIST, MEMBER(struct listing, kernels), .schema = &kernel_schema},
    {"sources", FIELD_CUSTOM, .read = read_sources, .write = write_sources},
};
static const struct schema listing_schema = {FIELDS(struct listing, listing_fields),
                                             .format = "vxstall-listing", .version = 2};

static void index_kernel(struct listed_kernel *kernel)
{
    kernel->by_address = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < kernel->instructions->len; i++) {
        struct listed_instruction *instruction = kernel->instructions->pdata[i];
        g_hash_table_insert(kernel->by_address, instruction->address, instruction);
    }
}

/* json may be NULL, here and in listing_new(). */
static void add_kernel(struct listing *listing, const char *elf, const json_t *json)
{
    struct listed_kernel *kernel = record_new(&kernel_schema, json);
    text_replace(&kernel->elf, g_utf8_make_valid(elf, -1));
    index_kernel(kernel);
    g_ptr_array_add(listing->kernels, kernel);
}

static struct listing *listing_new(const json_t *json)
{
    struct listing *listing = record_new(&listing_schema, json);
    for (guint i = 0; i < listing->kernels->len; i++)
        index_kernel(listing->kernels->pdata[i]);
    return listing;
}

void listing_free(struct listing *listing)
{
    for (guint i = 0; i < listing->kernels->len; i++) {
        struct listed_kernel *kernel = listing->kernels->pdata[i];
        g_hash_table_unref(kernel->by_address);
    }
    g_array_unref(listing->launches);
    g_hash_table_unref(listing->by_path);
    g_ptr_array_unref(listing->sources);
    record_free(&listing_schema, listing);
}

const struct listed_kernel *listing_kernel(const struct listing *listing, uint64_t launch)
{
    if (launch < 1 || launch > listing->launches->len)
        return NULL;
    int64_t index = g_array_index(listing->launches, int64_t, launch - 1);
    if (index < 0 || index >= listing->kernels->len)
        return NULL;
    return listing->kernels->pdata[index];
}

const GPtrArray *listing_source(const struct listing *listing, const char *path)
{
    const struct listed_source *source = g_hash_table_lookup(listing->by_path, path);
    return source ? source->lines : NULL;
}

/* A jump's link register and the operands of Vortex's own instructions need not be written out. */
static bool may_use_register(GHashTable *by_address, uint64_t pc, const char *reg)
{
    const struct listed_instruction *instruction = disassembly_find(by_address, pc);
    if (!instruction || g_str_equal(reg, "ra"))
        return true;
    const char *text = text_or_empty(instruction->text);
    return text_matches("^(vx_|[<.0]|$)", text) || anchor_find_token(text, reg);
}

/* The address of a wait for a register that its two instructions do not both use, or 0. */
static uint64_t find_wrong_register(GHashTable *by_address, const struct summary *summary)
{
    for (guint i = 0; i < summary->dependencies->len; i++) {
        const struct profiled_wait *wait = &summary_dependency(summary, i)->wait;
        const char *reg = register_name(wait->reg);
        if (!reg)
            continue;
        if (!may_use_register(by_address, wait->pc, reg) ||
            !may_use_register(by_address, wait->producer, reg))
            return wait->pc;
    }
    return 0;
}

static bool is_what_ran(const struct listed_instruction *instruction,
                        const struct execution *execution)
{
    if (!instruction)
        return false;
    /* The RTL reports a compressed instruction as the one that it stands for. */
    bool is_compressed = (instruction->code & UNCOMPRESSED) != UNCOMPRESSED;
    if (is_compressed || !execution->charges)
        return true;
    return instruction->code == execution->charges->code;
}

/*
 * The address of an instruction that is not the one which a launch executed, or 0. A profile of
 * version 1 has no instruction words, so the registers of its waits are compared instead.
 */
static uint64_t find_mismatch(GHashTable *by_address, const struct summary *summary)
{
    for (guint i = 0; i < summary->executions->len; i++) {
        const struct execution *execution = summary_execution(summary, i);
        if (execution->count &&
            !is_what_ran(disassembly_find(by_address, execution->pc), execution))
            return execution->pc;
    }
    return summary->has_charges ? 0 : find_wrong_register(by_address, summary);
}

const struct listed_kernel *listing_find_kernel(const struct listing *listing,
                                                const struct summary *summary)
{
    for (guint i = 0; i < listing->kernels->len; i++) {
        const struct listed_kernel *kernel = listing->kernels->pdata[i];
        if (!find_mismatch(kernel->by_address, summary))
            return kernel;
    }
    return NULL;
}

/* Identifies what each core executed in each launch, even if the log is edited or renamed. */
static char *digest_of(const struct run *run)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    for (guint p = 0; p < run->profiles->len; p++) {
        const struct core_profile *profile = run->profiles->pdata[p];
        for (guint i = 0; i < profile->executions->len; i++) {
            const struct execution *execution =
                &g_array_index(profile->executions, struct execution, i);
            uint64_t code = execution->charges ? execution->charges->code : 0;
            const uint64_t words[] = {GUINT64_TO_LE(profile->launch), GUINT64_TO_LE(execution->pc),
                                      GUINT64_TO_LE(execution->count), GUINT64_TO_LE(code)};
            g_checksum_update(sum, (const guchar *)words, sizeof words);
        }
    }
    return g_strndup(g_checksum_get_string(sum), DIGEST_DIGITS);
}

static void keep_source(struct listing *listing, const char *path)
{
    if (!path || !*path || listing_source(listing, path))
        return;
    struct listed_source *source = add_source(listing, path);
    g_autofree char *text = input_read_all(path, NULL);
    g_autoptr(GPtrArray) lines = text_lines(text_or_empty(text));
    for (guint i = 0; i < lines->len; i++)
        g_ptr_array_add(source->lines, g_utf8_make_valid(lines->pdata[i], -1));
}

static void keep_sources_of(struct listing *listing, const struct listed_kernel *kernel)
{
    for (guint i = 0; i < kernel->instructions->len; i++) {
        const struct listed_instruction *instruction = kernel->instructions->pdata[i];
        keep_source(listing, instruction->file);
        for (guint depth = 0; depth < instruction->callers->len; depth++) {
            const struct frame *caller = instruction->callers->pdata[depth];
            keep_source(listing, caller->file);
        }
    }
}

static void keep_executed(struct listed_kernel *kernel, GHashTable *disassembly,
                          const struct summary *summary)
{
    for (guint i = 0; i < summary->executions->len; i++) {
        uint64_t pc = summary_execution(summary, i)->pc;
        const struct listed_instruction *found = disassembly_find(disassembly, pc);
        if (!found || disassembly_find(kernel->by_address, pc))
            continue;
        struct listed_instruction *copy = g_new0(struct listed_instruction, 1);
        record_copy(&listed_instruction_schema, copy, found);
        g_ptr_array_add(kernel->instructions, copy);
        g_hash_table_insert(kernel->by_address, copy->address, copy);
    }
}

/* Enters a launch under the first file that fits it. Returns the last one's mismatch, or 0. */
static uint64_t add_launch(struct listing *listing, const GPtrArray *disassemblies,
                           const struct summary *summary)
{
    uint64_t mismatch = 0;
    int64_t kernel = NO_KERNEL;
    for (guint i = 0; i < disassemblies->len; i++) {
        mismatch = find_mismatch(disassemblies->pdata[i], summary);
        if (!mismatch) {
            kernel = i;
            keep_executed(listing->kernels->pdata[i], disassemblies->pdata[i], summary);
            break;
        }
    }
    g_array_append_val(listing->launches, kernel);
    return mismatch;
}

struct listing *listing_make(const char *objdump, const GPtrArray *elfs, const struct run *run,
                             GError **err)
{
    g_autoptr(listing_t) listing = listing_new(NULL);
    text_replace(&listing->digest, digest_of(run));
    g_autoptr(GPtrArray) disassemblies =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    for (guint i = 0; i < elfs->len; i++) {
        GHashTable *disassembly = disassembly_read(objdump, elfs->pdata[i], err);
        if (!disassembly)
            return NULL;
        g_ptr_array_add(disassemblies, disassembly);
        add_kernel(listing, elfs->pdata[i], NULL);
    }
    uint64_t mismatch = 0;
    bool any_fits = false;
    for (uint64_t launch = 1; launch <= profiles_launch_count(run->profiles); launch++) {
        g_autoptr(summary_t) summary = summary_new(run, launch, COUNTING_FIRST);
        mismatch = add_launch(listing, disassemblies, summary);
        if (!mismatch)
            any_fits = true;
    }
    if (!any_fits) {
        error_set(err, ERROR_OTHER,
                  "%s is not the kernel that %s ran: they differ at address %" PRIx64,
                  (char *)elfs->pdata[elfs->len - 1], run->path, mismatch);
        return NULL;
    }
    for (guint i = 0; i < listing->kernels->len; i++) {
        struct listed_kernel *kernel = listing->kernels->pdata[i];
        kernel->lacks_inlining = !disassembly_add_callers(kernel->by_address, objdump, kernel->elf);
        /* The file itself goes with the job that built it. */
        text_replace(&kernel->elf, g_path_get_basename(kernel->elf));
        keep_sources_of(listing, kernel);
    }
    return g_steal_pointer(&listing);
}

static char *path_beside(const struct run *run)
{
    return g_strconcat(run->path, ".listing.json", NULL);
}

/*
 * Version 1 has one kernel, perhaps only in part, and no digest. Gives that kernel to each launch,
 * and returns whether its registers fit them all.
 */
static bool link_version_1(struct listing *listing, const struct run *run)
{
    const int64_t index = 0;
    const struct listed_kernel *kernel = listing->kernels->pdata[index];
    for (uint64_t launch = 1; launch <= profiles_launch_count(run->profiles); launch++) {
        g_autoptr(summary_t) summary = summary_new(run, launch, COUNTING_FIRST);
        if (summary->has_charges || find_wrong_register(kernel->by_address, summary))
            return false;
        g_array_append_val(listing->launches, index);
    }
    return true;
}

struct listing *listing_load(const struct run *run, GError **err)
{
    g_autofree char *path = path_beside(run);
    if (!file_exists_in(path, NULL))
        return listing_new(NULL);
    g_autoptr(json_t) json = stored_load(path, listing_schema.format, listing_schema.version, err);
    if (!json)
        return NULL;
    g_autoptr(listing_t) listing = listing_new(json);
    bool belongs_to_run;
    if (json_get_int(json, "version") == 1) {
        add_kernel(listing, "", json);
        belongs_to_run = link_version_1(listing, run);
    } else {
        g_autofree char *digest = digest_of(run);
        belongs_to_run = g_str_equal(digest, listing->digest);
    }
    if (belongs_to_run)
        return g_steal_pointer(&listing);
    error_set(err, ERROR_OTHER,
              "%s is the listing of another run; remove it, or name the kernel with --elf", path);
    return NULL;
}

bool listing_save(const struct listing *listing, const struct run *run, GError **err)
{
    g_autofree char *path = path_beside(run);
    unlink(path);
    if (!listing)
        return true;
    g_autoptr(json_t) json = record_write(&listing_schema, listing);
    return stored_save_compact(path, json, err);
}
