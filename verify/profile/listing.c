#include "profile/listing.h"

#include "base/file.h"
#include "base/input.h"
#include "base/text.h"
#include "profile/summary.h"
#include "run/process.h"

#define LISTING_FORMAT "vxstall-listing"
#define LISTING_VERSION 1

static struct listing *listing_of(json_t *record)
{
    return record ? g_memdup2(&(struct listing){record}, sizeof(struct listing)) : NULL;
}

static void keep_source(json_t *sources, const char *file)
{
    if (json_object_get(sources, file))
        return;
    g_autofree char *text = input_read_all(file, NULL);
    g_autoptr(GPtrArray) lines = text_lines(text ? text : "");
    json_object_set_new(sources, file, json_texts(lines));
}

/* A line opens a function, names a source line, or is an instruction of the last two named. */
static void read_disassembly(const char *text, const struct summary *summary, json_t *instructions,
                             json_t *sources)
{
    g_autoptr(GRegex) regex =
        g_regex_new("^(?:[0-9a-f]+ <(?<function>[^.].*)>:"
                    "| *(?<pc>[0-9a-f]+):\\s+(?<text>\\S.*)"
                    "|(?:; )?(?<file>\\S.*):(?<line>\\d+)(?: \\(discriminator \\d+\\))?)$",
                    G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *function = g_strdup("");
    g_autofree char *file = g_strdup("");
    json_int_t line = 0;
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        uint64_t pc = *parts[1] ? 0 : g_ascii_strtoull(parts[2], NULL, 16);
        if (*parts[1]) {
            text_replace(&function, g_strdup(parts[1]));
            text_replace(&file, g_strdup(""));
            line = 0;
        } else if (!*parts[2]) {
            text_replace(&file, g_utf8_make_valid(parts[4], -1));
            line = g_ascii_strtoll(parts[5], NULL, 10);
        } else if (summary_executed(summary, pc)) {
            g_autofree char *key = g_strdup_printf("%" PRIx64, pc);
            json_object_set_new(
                instructions, key,
                json_pack("{so so so sI}", "text", json_text(g_strdelimit(parts[3], "\t", ' ')),
                          "function", json_text(function), "file", json_text(file), "line", line));
            if (*file)
                keep_source(sources, file);
        }
    }
}

struct listing *listing_from_elf(const char *objdump, const char *elf, const struct run *run,
                                 GError **err)
{
    g_autofree char *path = file_real_path(elf);
    g_autofree char *text = process_output(
        NULL,
        ARGV(objdump, "--disassemble", "--line-numbers", "--demangle", "--no-show-raw-insn", path),
        err);
    if (!text)
        return NULL;
    g_autoptr(summary_t) summary = summary_new(run, ALL_LAUNCHES, COUNTING_FIRST);
    g_autoptr(json_t) instructions = json_object();
    g_autoptr(json_t) sources = json_object();
    read_disassembly(text, summary, instructions, sources);
    if (!json_object_size(instructions)) {
        error_set(err, ERROR_OTHER, "%s has none of the instructions that %s executed", elf,
                  run->path);
        return NULL;
    }
    json_t *record = stored_new(LISTING_FORMAT, LISTING_VERSION);
    json_object_set(record, "instructions", instructions);
    json_object_set(record, "sources", sources);
    return listing_of(record);
}

static char *path_beside(const char *log)
{
    return g_strconcat(log, ".listing.json", NULL);
}

struct listing *listing_load(const char *log, GError **err)
{
    g_autofree char *path = path_beside(log);
    return listing_of(file_exists_in(path, NULL)
                          ? stored_load(path, LISTING_FORMAT, LISTING_VERSION, err)
                          : stored_new(LISTING_FORMAT, LISTING_VERSION));
}

bool listing_save(const struct listing *listing, const char *log, GError **err)
{
    g_autofree char *path = path_beside(log);
    return stored_save(path, listing->record, err);
}

void listing_free(struct listing *listing)
{
    json_decref(listing->record);
    g_free(listing);
}

struct instruction listing_find(const struct listing *listing, uint64_t pc)
{
    g_autofree char *key = g_strdup_printf("%" PRIx64, pc);
    const json_t *found = json_object_get(json_object_get(listing->record, "instructions"), key);
    return (struct instruction){json_get_text(found, "text"), json_get_text(found, "function"),
                                json_get_text(found, "file"), json_get_int(found, "line")};
}

const char *listing_source(const struct listing *listing, const char *file, long line)
{
    const json_t *lines = json_object_get(json_object_get(listing->record, "sources"), file);
    return json_string_value(json_array_get(lines, (size_t)line - 1));
}

char *listing_describe(const struct listing *listing, uint64_t pc)
{
    return pc ? g_strchomp(g_strdup_printf("%" PRIx64 " %s", pc, listing_find(listing, pc).text))
              : g_strdup("-");
}

char *listing_where(const struct listing *listing, uint64_t pc)
{
    struct instruction instruction = listing_find(listing, pc);
    g_autofree char *name = g_path_get_basename(instruction.file);
    return *instruction.file
               ? g_strdup_printf("%s, %s:%ld", instruction.function, name, instruction.line)
               : g_strdup(instruction.function);
}
