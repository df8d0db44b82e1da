#include "vortex/profile/disassembly.h"

#include "base/file.h"
#include "base/text.h"
#include "process/process.h"
#include "vortex/profile/mnemonics.h"

#define PLACE "(\\S.*):(\\d+)(?: \\(discriminator \\d+\\))?$"
#define BATCH 2000 /* addresses on one command line */

/* A line opens a function, is an instruction, or names the source line of those that follow. */
#define OBJDUMP_LINE                                       \
    "^(?:[0-9a-f]+ <([^.].*)>:$"                           \
    "| *([0-9a-f]+):\\s+((?:[0-9a-f]{2,8} )+) *\\t(\\S.*)" \
    "|(?:; )?" PLACE ")"
enum { GROUP_FUNCTION = 1, GROUP_ADDRESS, GROUP_CODE, GROUP_TEXT, GROUP_FILE, GROUP_LINE };

static const struct field frame_fields[] = {
    {"function", FIELD_TEXT, MEMBER(struct frame, function), .required = true},
    {"file", FIELD_TEXT, MEMBER(struct frame, file), .required = true},
    {"line", FIELD_INTEGER, MEMBER(struct frame, line)},
};
static const struct schema frame_schema = {FIELDS(struct frame, frame_fields), .as_array = true};

static void read_line_number(void *record, const json_t *object)
{
    struct listed_instruction *instruction = record;
    instruction->line = json_get_int(object, "line");
}

/* The line is stored with the file, even if it is 0. */
static void write_line_number(const void *record, json_t *object)
{
    const struct listed_instruction *instruction = record;
    if (instruction->file)
        json_object_set_new(object, "line", json_integer(instruction->line));
}

static const struct field instruction_fields[] = {
    {"address", FIELD_TEXT, MEMBER(struct listed_instruction, address)},
    {"function", FIELD_TEXT, MEMBER(struct listed_instruction, symbol)},
    {"file", FIELD_TEXT, MEMBER(struct listed_instruction, file)},
    {"line", FIELD_CUSTOM, .read = read_line_number, .write = write_line_number},
    {"text", FIELD_TEXT, MEMBER(struct listed_instruction, text)},
    {"code", FIELD_INTEGER, MEMBER(struct listed_instruction, code)},
    {"inlined", FIELD_TEXT, MEMBER(struct listed_instruction, inlined)},
    {"callers", FIELD_LIST, MEMBER(struct listed_instruction, callers), .optional = true,
     .schema = &frame_schema},
};
const struct schema listed_instruction_schema = {
    FIELDS(struct listed_instruction, instruction_fields)};

static void instruction_free(void *instruction)
{
    record_free(&listed_instruction_schema, instruction);
}

static void frame_free(void *frame)
{
    record_free(&frame_schema, frame);
}

/* LLVM's older releases print an instruction's bytes, the lowest first, and the others its word. */
static uint32_t code_of(const char *digits)
{
    g_auto(GStrv) words = text_words(digits);
    uint32_t code = 0;
    for (guint i = 0; words[i] && i < sizeof code; i++)
        code |= (uint32_t)g_ascii_strtoull(words[i], NULL, 16) << (8 * i);
    return code;
}

/* What a disassembler does not know, it prints as "<unknown>", as a directive or as a number. */
static char *text_of(const char *printed, uint32_t code)
{
    char *named = strchr("<.0", *printed) ? mnemonic_of(code) : NULL;
    if (named)
        return named;
    return g_strdelimit(g_utf8_make_valid(printed, -1), "\t", ' ');
}

static void add_instruction(GHashTable *by_address, char *const *groups, const struct frame *place)
{
    uint32_t code = code_of(groups[GROUP_CODE]);
    struct listed_instruction *instruction = record_new(&listed_instruction_schema, NULL);
    instruction->address = g_strdup(groups[GROUP_ADDRESS]);
    instruction->symbol = g_strdup(place->function);
    instruction->file = g_strdup(place->file);
    instruction->line = place->line;
    instruction->text = text_of(groups[GROUP_TEXT], code);
    instruction->code = code;
    g_hash_table_replace(by_address, instruction->address, instruction);
}

/* place is where the instructions that follow come from. */
static void read_objdump_line(const GRegex *regex, const char *line, struct frame *place,
                              GHashTable *by_address)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, line, 0, &match))
        return;
    g_auto(GStrv) groups = g_match_info_fetch_all(match);
    if (*groups[GROUP_FUNCTION]) {
        text_replace(&place->function, g_utf8_make_valid(groups[GROUP_FUNCTION], -1));
        text_replace(&place->file, g_strdup(""));
        place->line = 0;
    } else if (*groups[GROUP_ADDRESS]) {
        add_instruction(by_address, groups, place);
    } else if (*groups[GROUP_LINE] != '0') {
        text_replace(&place->file, g_utf8_make_valid(groups[GROUP_FILE], -1));
        place->line = g_ascii_strtoll(groups[GROUP_LINE], NULL, 10);
    }
}

GHashTable *disassembly_read(const char *objdump, const char *elf, GError **err)
{
    g_autofree char *path = file_real_path(elf);
    g_autofree char *text = process_output(
        NULL, ARGV(objdump, "--disassemble", "--line-numbers", "--demangle", path), err);
    if (!text)
        return NULL;
    g_autoptr(GRegex) regex = g_regex_new(OBJDUMP_LINE, G_REGEX_RAW, 0, NULL);
    GHashTable *by_address = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, instruction_free);
    struct frame place = {0};
    char *rest = text;
    while (rest)
        read_objdump_line(regex, strsep(&rest, "\n"), &place, by_address);
    record_clear(&frame_schema, &place);
    return by_address;
}

struct listed_instruction *disassembly_find(GHashTable *by_address, uint64_t pc)
{
    char address[sizeof "ffffffffffffffff"];
    g_snprintf(address, sizeof address, "%" PRIx64, pc);
    return g_hash_table_lookup(by_address, address);
}

bool disassembly_is_library(const char *file)
{
    return text_matches("/sw/kernel/(include|src)/|/include/c\\+\\+/|/lib/clang/", file);
}

/* The compiler leaves some frames without a line. */
static bool is_users_line(const struct frame *frame)
{
    return frame->line && !disassembly_is_library(frame->file);
}

/* frames has the innermost first. The callers among them are moved into the instruction. */
static void set_frames(struct listed_instruction *instruction, GPtrArray *frames)
{
    while (frames->len > 1 && !is_users_line(frames->pdata[0]))
        g_ptr_array_remove_index(frames, 0);
    if (!frames->len)
        return;
    const struct frame *innermost = frames->pdata[0];
    if (!innermost->line)
        return;
    text_replace(&instruction->file, g_strdup(innermost->file));
    instruction->line = innermost->line;
    if (frames->len > 1)
        text_replace(&instruction->inlined, g_strdup(innermost->function));
    while (frames->len > 1)
        g_ptr_array_add(instruction->callers, g_ptr_array_steal_index(frames, 1));
}

static struct frame *frame_new(const char *function, const char *place)
{
    g_autofree char *file = text_capture("^" PLACE, place);
    struct frame *frame = g_new0(struct frame, 1);
    frame->function = g_utf8_make_valid(function, -1);
    frame->file = g_utf8_make_valid(text_or_empty(file), -1);
    if (file)
        frame->line = g_ascii_strtoll(place + strlen(file) + 1, NULL, 10);
    return frame;
}

/* Each address is followed by two lines for each frame: its function, and its place. */
static void read_frames(GHashTable *by_address, const char *text)
{
    g_autoptr(GPtrArray) lines = text_lines(text);
    guint next = 0;
    while (next < lines->len) {
        g_autofree char *address = text_capture("^0x0*([0-9a-f]+)$", lines->pdata[next]);
        next++;
        g_autoptr(GPtrArray) frames = g_ptr_array_new_with_free_func(frame_free);
        while (next + 1 < lines->len && !g_str_has_prefix(lines->pdata[next], "0x")) {
            g_ptr_array_add(frames, frame_new(lines->pdata[next], lines->pdata[next + 1]));
            next += 2;
        }
        struct listed_instruction *instruction =
            g_hash_table_lookup(by_address, text_or_empty(address));
        if (instruction)
            set_frames(instruction, frames);
    }
}

bool disassembly_add_callers(GHashTable *by_address, const char *objdump, const char *elf)
{
    g_autofree char *program = text_substitute("objdump([^/]*)$", "addr2line\\1", objdump);
    g_autofree char *path = file_real_path(elf);
    g_autoptr(GPtrArray) addresses = text_table_keys(by_address);
    for (guint first = 0; first < addresses->len; first += BATCH) {
        g_autoptr(GPtrArray) argv = g_ptr_array_new_with_free_func(g_free);
        text_add_all(argv, ARGV(program, "-a", "-f", "-i", "-C", "-e", path));
        for (guint i = first; i < MIN(first + BATCH, addresses->len); i++)
            g_ptr_array_add(argv, g_strconcat("0x", addresses->pdata[i], NULL));
        g_ptr_array_add(argv, NULL);
        g_autofree char *text = process_output(NULL, (const char *const *)argv->pdata, NULL);
        if (!text)
            return false;
        read_frames(by_address, text);
    }
    return true;
}
