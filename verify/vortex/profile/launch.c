#include "vortex/profile/launch.h"

#include "base/file.h"
#include "base/text.h"
#include "vortex/profile/disassembly.h"

struct launch_profile launch_profile_new(struct summary *summary, const struct listing *listing)
{
    struct launch_profile launch = {.summary = summary, .listing = listing};
    if (listing)
        launch.kernel = listing_kernel(listing, summary->launch);
    return launch;
}

struct instruction profile_instruction(const struct launch_profile *launch, uint64_t pc)
{
    static const struct instruction unknown = {
        .text = "", .symbol = "", .place = {.function = "", .file = ""}};
    if (!launch->kernel)
        return unknown;
    const struct listed_instruction *listed = disassembly_find(launch->kernel->by_address, pc);
    if (!listed)
        return unknown;
    const char *symbol = text_or_empty(listed->symbol);
    const char *inlined = text_or_empty(listed->inlined);
    return (struct instruction){.text = text_or_empty(listed->text),
                                .symbol = symbol,
                                .place = {.function = *inlined ? inlined : symbol,
                                          .file = text_or_empty(listed->file),
                                          .line = listed->line},
                                .caller_count = listed->callers->len,
                                .callers = listed->callers};
}

struct place instruction_caller(const struct instruction *instruction, guint depth)
{
    const struct frame *frame = instruction->callers->pdata[depth];
    return (struct place){.function = frame->function, .file = frame->file, .line = frame->line};
}

const GPtrArray *profile_source(const struct launch_profile *launch, const char *file)
{
    return launch->listing ? listing_source(launch->listing, file) : NULL;
}

const char *profile_source_line(const struct launch_profile *launch, const char *file, long line)
{
    const GPtrArray *lines = profile_source(launch, file);
    if (!lines || line < 1 || line > (long)lines->len)
        return NULL;
    return lines->pdata[line - 1];
}

bool profile_is_users(const struct launch_profile *launch, struct place place)
{
    return profile_source_line(launch, place.file, place.line) &&
           !disassembly_is_library(place.file);
}

const char *profile_file_name(const struct launch_profile *launch, const char *file)
{
    size_t shared = 0;
    for (guint i = 0; launch->listing && i < launch->listing->sources->len; i++) {
        const struct listed_source *other = launch->listing->sources->pdata[i];
        if (!g_str_equal(other->path, file))
            shared = MAX(shared, file_shared_end(file, other->path));
    }
    const char *name = file + strlen(file) - shared;
    if (shared && name > file)
        name--;
    while (name > file && name[-1] != '/')
        name--;
    return name;
}

char *profile_line(const struct launch_profile *launch, struct place place)
{
    if (!*place.file)
        return g_strdup("");
    return g_strdup_printf("%s:%ld", profile_file_name(launch, place.file), place.line);
}

char *profile_describe(const struct launch_profile *launch, uint64_t pc)
{
    if (!pc)
        return g_strdup("-");
    return g_strchomp(g_strdup_printf("%" PRIx64 " %s", pc, profile_instruction(launch, pc).text));
}

char *profile_location(const struct launch_profile *launch, uint64_t pc)
{
    struct place place = profile_instruction(launch, pc).place;
    if (*place.file)
        return profile_line(launch, place);
    if (*place.function)
        return g_strdup(place.function);
    return pc ? g_strdup_printf("%" PRIx64, pc) : g_strdup("no instruction");
}
