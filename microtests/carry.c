#include "carry.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* A smaller count would be found in too many other places. */
#define LEAST_COUNT 65536
/* The counter may be a sum over slices, to which the idle ones add no more than this. */
#define OTHER_SLICES 1024
#define MAX_REGIONS 512
#define TRIAL_SECONDS 2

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

/*
 * What the counter reads once one bit of memory is turned over. A copy of the process does that,
 * since the bit may belong to something else. If the copy crashes or hangs, the answer is 0.
 */
static uint64_t read_flipped(const struct counter *counter, volatile unsigned char *bytes,
                             unsigned bit)
{
    int ends[2];
    if (pipe(ends) != 0)
        return 0;
    uint64_t value = 0;
    pid_t copy = fork();
    if (copy == 0) {
        alarm(TRIAL_SECONDS);
        bytes[bit / 8] ^= (unsigned char)(1U << bit % 8);
        value = read_counter(counter);
        _exit(write(ends[1], &value, sizeof value) != sizeof value);
    }
    close(ends[1]);
    if (copy > 0 && waitpid(copy, NULL, 0) == copy && read(ends[0], &value, sizeof value) < 0)
        value = 0;
    close(ends[0]);
    return value;
}

/* All pointers to the heap have the same upper bits, and trying each would take too long. */
static int is_in_pointer(const unsigned char *at)
{
    uintptr_t word;
    memcpy(&word, at - (uintptr_t)at % sizeof word, sizeof word);
    unsigned char resident;
    return mincore((void *)(word - word % (uintptr_t)getpagesize()), 1, &resident) == 0;
}

/* Whether a count starts at that bit, and the counter follows its lowest bit. */
static int is_count(const struct counter *counter, unsigned char *at, unsigned bit, uint32_t count)
{
    if (count > counter->value || counter->value - count > OTHER_SLICES || is_in_pointer(at))
        return 0;
    return read_flipped(counter, at, bit) == counter->value - count + (count ^ 1);
}

static enum carry carry_of(const struct counter *counter, unsigned char *at, unsigned bit)
{
    uint64_t value = read_flipped(counter, at, bit + 32);
    if (!value)
        return CARRY_NOT_FOUND;
    return value >> 32 == 1 ? CARRY_KEPT : CARRY_LOST;
}

/* Verilator packs counters without regard to bytes, so the count may start at any bit. */
static enum carry search(const struct counter *counter, unsigned char *start, unsigned char *end)
{
    for (unsigned char *at = start; at + sizeof(uint64_t) <= end; at++) {
        uint64_t window;
        memcpy(&window, at, sizeof window);
        for (unsigned bit = 0; window && bit < 8; bit++)
            if (is_count(counter, at, bit, (uint32_t)(window >> bit)))
                return carry_of(counter, at, bit);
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
