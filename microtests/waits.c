#include "waits.h"

#include <stdlib.h>
#include <string.h>

#define WATCHED 6

static uint64_t field(const char *line, const char *name)
{
    const char *at = strstr(line, name);
    return at ? strtoull(at + strlen(name), NULL, 0) : 0;
}

uint64_t waits_count(const char *profile, const uint32_t *code, size_t words, uint64_t base,
                     uint32_t address)
{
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
