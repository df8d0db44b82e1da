/* Makes counters out of the profile that the model prints. */
#ifndef VXSTALL_MICROTESTS_WAITS_H
#define VXSTALL_MICROTESTS_WAITS_H

#include <stddef.h>
#include <stdint.h>

/* The class that a plan gives them. Their addresses follow. */
#define WAITS_CLASS 255
enum { WAITS_FIRST, WAITS_WARPS, WAITS_LOWEST, WAITS_CHARGES };

/*
 * Adds up the waits for x6 whose producer writes it, and whose consumer comes next and reads it as
 * rs1. WAITS_LOWEST is WAITS_FIRST for the consumer with the lowest address alone. From
 * WAITS_CHARGES on, each address is a sum of some of the charges to one kind of instruction.
 */
uint64_t waits_count(const char *profile, const uint32_t *code, size_t words, uint64_t base,
                     uint32_t address);

#endif
