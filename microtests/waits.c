#include "waits.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WATCHED 6

static uint64_t field(const char *line, const char *name)
{
    const char *at = strstr(line, name);
    return at ? strtoull(at + strlen(name), NULL, 0) : 0;
}

#define NOP 0xffffffff, 0x13
#define WRITES_WATCHED 0xf80, WATCHED << 7
#define STORE 0x7f, 0x23
#define ANY 0, 0

/* One warp's share of a cycle counts as the whole of it, so these are cycles of a warp that runs.
 */
static const struct {
    uint32_t mask;
    uint32_t match;
    const char *fields[8];
} charges[] = {
    {NOP, {" count=", " fetch="}},
    {WRITES_WATCHED, {" count=", " fetch=", " branch="}},
    {WRITES_WATCHED, {" count=", " fpu=", " overlap="}},
    {WRITES_WATCHED, {" load=", " miss=", " memory="}},
    {STORE, {" count=", " fetch=", " full_lsu=", " memory=", " overlap="}},
    {ANY, {" icache="}},
    {NOP, {" barrier="}},
    {ANY, {" ended="}},
    {ANY, {" requests="}},
    {ANY, {" misses="}},
};

static uint64_t count_charges(const char *profile, size_t kind)
{
    uint64_t sum = 0;
    for (const char *at = profile; (at = strstr(at, "PROFILE: executed: ")); at++) {
        char line[1024];
        (void)snprintf(line, sizeof line, "%.*s", (int)strcspn(at, "\n"), at);
        bool fits = (field(line, " code=") & charges[kind].mask) == charges[kind].match;
        for (const char *const *name = charges[kind].fields; fits && *name; name++)
            sum += field(line, *name);
    }
    return sum;
}

uint64_t waits_count(const char *profile, const uint32_t *code, size_t words, uint64_t base,
                     uint32_t address)
{
    if (address - WAITS_CHARGES < sizeof charges / sizeof *charges)
        return count_charges(profile, address - WAITS_CHARGES);
    uint64_t sum = 0;
    uint64_t lowest = 0;
    for (const char *line = profile; (line = strstr(line, "PROFILE: wait: ")); line++) {
        uint64_t pc = field(line, " pc=");
        size_t index = (size_t)(pc - base) / 4;
        const char *reg = strstr(line, " register=");
        if (index < 1 || index >= words || field(line, " producer=") != pc - 4 || !reg ||
            strncmp(reg, " register=x6,", 13) != 0 || (code[index] >> 15 & 31) != WATCHED ||
            (code[index - 1] >> 7 & 31) != WATCHED)
            continue;
        /* The lines come in the order of their addresses. */
        lowest = lowest ? lowest : pc;
        if (address != WAITS_LOWEST || pc == lowest)
            sum += field(line, address == WAITS_WARPS ? " warps=" : " first=");
    }
    return sum;
}
