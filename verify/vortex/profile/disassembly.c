#include "vortex/profile/disassembly.h"

#include "base/file.h"
#include "base/text.h"
#include "process/process.h"
#include "vortex/profile/mnemonics.h"

#define PLACE "(\\S.*):(\\d+)(?: \\(discriminator \\d+\\))?$"
#define LIBRARY "/sw/kernel/include/|/include/c\\+\\+/|/lib/clang/"
#define BATCH 2000 /* addresses on one command line */

/* LLVM's older releases print an instruction's bytes, the lowest first, and the others its word. */
static uint32_t code_of(const char *digits)
{
    g_auto(GStrv) words = text_words(digits);
    uint32_t code = 0;
    for (guint i = 0; words[i] && i < 4; i++)
        code |= (uint32_t)g_ascii_strtoull(words[i], NULL, 16) << 8 * i;
    return code;
}

static json_t *instruction_of(const char *digits, char *text, const json_t *place)
{
    uint32_t code = code_of(digits);
    g_autofree char *named = strchr("<.0", *text) ? mnemonic_of(code) : NULL;
    json_t *instruction = json_copy((json_t *)place);
    json_object_update_new(instruction,
                           json_pack("{so sI}", "text",
                                     json_text(named ? named : g_strdelimit(text, "\t", ' ')),
                                     "code", (json_int_t)code));
    return instruction;
}

/* A line opens a function, is an instruction, or names the source line of those that follow. */
json_t *disassembly_read(const char *objdump, const char *elf, GError **err)
{
    g_autofree char *path = file_real_path(elf);
    g_autofree char *text = process_output(
        NULL, ARGV(objdump, "--disassemble", "--line-numbers", "--demangle", path), err);
    if (!text)
        return NULL;
    g_autoptr(GRegex) regex = g_regex_new("^(?:[0-9a-f]+ <([^.].*)>:$"
                                          "| *([0-9a-f]+):\\s+((?:[0-9a-f]{2,8} )+) *\\t(\\S.*)"
                                          "|(?:; )?" PLACE ")",
                                          G_REGEX_RAW, 0, NULL);
    json_t *instructions = json_object();
    g_autoptr(json_t) place = json_object();
    for (char *line = text, *next; line; line = next) {
        if ((next = strchr(line, '\n')))
            *next++ = '\0';
        g_autoptr(GMatchInfo) match = NULL;
        g_auto(GStrv) parts =
            g_regex_match(regex, line, 0, &match) ? g_match_info_fetch_all(match) : NULL;
        if (parts && *parts[1])
            json_object_update_new(place, json_pack("{so ss si}", "function", json_text(parts[1]),
                                                    "file", "", "line", 0));
        else if (parts && *parts[2])
            json_object_set_new(instructions, parts[2], instruction_of(parts[3], parts[4], place));
        else if (parts && parts[6][0] != '0')
            json_object_update_new(place,
                                   json_pack("{so sI}", "file", json_text(parts[5]), "line",
                                             (json_int_t)g_ascii_strtoll(parts[6], NULL, 10)));
    }
    return instructions;
}

/* frames are [function, file, line], the innermost first. The compiler leaves some without a line.
 */
static void set_frames(json_t *instruction, json_t *frames)
{
    while (
        json_array_size(frames) > 1 &&
        (text_matches(LIBRARY, json_string_value(json_array_get(json_array_get(frames, 0), 1))) ||
         !json_integer_value(json_array_get(json_array_get(frames, 0), 2))))
        json_array_remove(frames, 0);
    json_t *own = json_array_get(frames, 0);
    if (!json_integer_value(json_array_get(own, 2)))
        return;
    json_object_set(instruction, "file", json_array_get(own, 1));
    json_object_set(instruction, "line", json_array_get(own, 2));
    if (json_array_size(frames) == 1)
        return;
    json_object_set(instruction, "inlined", json_array_get(own, 0));
    json_array_remove(frames, 0);
    json_object_set(instruction, "callers", frames);
}

/* Each address is followed by two lines for each frame: its function, and its place. */
static void read_frames(json_t *instructions, const char *text)
{
    g_autoptr(GPtrArray) lines = text_lines(text);
    for (guint i = 0; i < lines->len;) {
        g_autofree char *address = text_capture("^0x0*([0-9a-f]+)$", lines->pdata[i++]);
        g_autoptr(json_t) frames = json_array();
        for (; i + 1 < lines->len && !g_str_has_prefix(lines->pdata[i], "0x"); i += 2) {
            g_autofree char *file = text_capture("^" PLACE, lines->pdata[i + 1]);
            const char *number = file ? (char *)lines->pdata[i + 1] + strlen(file) + 1 : "0";
            json_array_append_new(frames, json_pack("[ooI]", json_text(lines->pdata[i]),
                                                    json_text(file ? file : ""),
                                                    (json_int_t)g_ascii_strtoll(number, NULL, 10)));
        }
        if (address)
            set_frames(json_object_get(instructions, address), frames);
    }
}

void disassembly_add_callers(json_t *instructions, const char *objdump, const char *elf)
{
    g_autofree char *program = text_substitute("objdump([^/]*)$", "addr2line\\1", objdump);
    g_autofree char *path = file_real_path(elf);
    for (void *member = json_object_iter(instructions); member;) {
        g_autoptr(GPtrArray) argv = g_ptr_array_new_with_free_func(g_free);
        for (const char *const *word = ARGV(program, "-a", "-f", "-i", "-C", "-e", path); *word;
             word++)
            g_ptr_array_add(argv, g_strdup(*word));
        for (; member && argv->len < BATCH; member = json_object_iter_next(instructions, member))
            g_ptr_array_add(argv, g_strconcat("0x", json_object_iter_key(member), NULL));
        g_ptr_array_add(argv, NULL);
        g_autofree char *text = process_output(NULL, (const char *const *)argv->pdata, NULL);
        read_frames(instructions, text ? text : "");
    }
}
