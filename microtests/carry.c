#include "carry.h"

#include <stdlib.h>
#include <string.h>

/* A smaller count would be found in too many other places. */
#define LEAST_COUNT 65536
/* The counter may be a sum over slices, to which the idle ones add no more than this. */
#define OTHER_SLICES 1024
#define MAX_REGIONS 512

struct counter {
    vx_device_h device;
    uint32_t class;
    uint32_t address;
    uint64_t value;
};

static uint64_t read_counter(const struct counter *counter)
{
    uint64_t value = 0;
    vx_device_mpm_query(counter->device, counter->class, counter->address, 0, &value);
    return value;
}

/* What the counter reads while one bit of memory is turned over. */
static uint64_t read_flipped(const struct counter *counter, volatile unsigned char *bytes,
                             unsigned bit)
{
    unsigned char flipped = (unsigned char)(bytes[bit / 8] ^ 1U << bit % 8);
    bytes[bit / 8] = flipped;
    uint64_t value = read_counter(counter);
    if (bytes[bit / 8] == flipped)
        bytes[bit / 8] = (unsigned char)(flipped ^ 1U << bit % 8);
    return value;
}

/* Whether a count starts at that bit, and the counter follows its lowest bit. */
static int is_count(const struct counter *counter, unsigned char *at, unsigned bit, uint32_t count)
{
    if (count > counter->value || counter->value - count > OTHER_SLICES)
        return 0;
    return read_flipped(counter, at, bit) == counter->value - count + (count ^ 1);
}

/* Verilator packs counters without regard to bytes, so the count may start at any bit. */
static enum carry search(const struct counter *counter, unsigned char *start, unsigned char *end)
{
    for (unsigned char *at = start; at + sizeof(uint64_t) <= end; at++) {
        uint64_t window;
        memcpy(&window, at, sizeof window);
        for (unsigned bit = 0; window && bit < 8; bit++)
            if (is_count(counter, at, bit, (uint32_t)(window >> bit)))
                return read_flipped(counter, at, bit + 32) >> 32 == 1 ? CARRY_KEPT : CARRY_LOST;
    }
    return CARRY_NOT_FOUND;
}

enum carry carry_probe(vx_device_h device, uint32_t class, uint32_t address)
{
    struct counter counter = {device, class, address, 0};
    counter.value = read_counter(&counter);
    FILE *maps = counter.value >= LEAST_COUNT ? fopen("/proc/self/maps", "r") : NULL;
    if (!maps)
        return CARRY_NOT_FOUND;
    enum carry carry = CARRY_NOT_FOUND;
    char line[4096];
    for (int i = 0; i < MAX_REGIONS && carry == CARRY_NOT_FOUND && fgets(line, sizeof line, maps);
         i++) {
        char *rest;
        uintptr_t start = strtoull(line, &rest, 16);
        uintptr_t end = strtoull(rest + 1, &rest, 16);
        if (!strncmp(rest, " rw", 3) && !strchr(rest, '/') && !strstr(rest, "[stack]"))
            carry = search(&counter, (unsigned char *)start, (unsigned char *)end);
    }
    (void)fclose(maps);
    return carry;
}
