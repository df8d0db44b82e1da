// Nine kernels with one bottleneck each, for the device and for the host's check. A comment marks
// the costly line and names its cause. The threads of a warp always branch together.
#pragma once
#include <math.h>
#include <stdint.h>
#include <string.h>

#ifndef FIXED
#define FIXED 0
#endif

constexpr uint32_t THREADS = 16, LANES = 4, WORDS = 32768, LOCAL_WORDS = 1024;

enum kernel_t : uint32_t { DIVIDE, CHASE, BANKS, TAIL, JUMPS, EVICT, MODULO, SINE, CLEAR };

struct job_t {
    uint64_t next, results;
    kernel_t kernel;
};

static inline uint32_t divide(uint32_t me)
{
    float value = 3e30f, by = 2.0f, half = 0.5f;
    uint32_t sum = 0;
#ifdef __VORTEX__
    asm("" : "+f"(by), "+f"(half));
#endif
    for (uint32_t round = 0; round < 32; round++) {
        float part = value + (float)me;
#pragma GCC unroll 16
        for (uint32_t i = 0; i < 16; i++)
            part = FIXED ? part * half : part / by; // COSTLY: fpu
        sum += part > 1.0f;
        value *= half;
    }
    return sum;
}

// next[i] is i + 1, so the walk takes a step of one line, or fixed, of one word.
static inline uint32_t chase(uint32_t me, const uint32_t *next)
{
    uint32_t at = me / LANES * (WORDS / 4), sum = 0;
#pragma GCC unroll 4
    for (uint32_t i = 0; i < 480; i++) {
        at = next[at + (FIXED ? 0 : 15)]; // COSTLY: miss
        sum ^= at;
    }
    return sum;
}

static inline uint32_t banks(uint32_t me, volatile uint32_t *local)
{
    volatile uint32_t *mine = local + (FIXED ? me : me * 64);
    uint32_t value = me;
    for (uint32_t round = 0; round < 64; round++) {
        value = value * 3 + round;
#pragma GCC unroll 16
        for (uint32_t i = 0; i < 16; i++)
            mine[i * (FIXED ? THREADS : 4)] = value; // COSTLY: conflict
    }
    return mine[0];
}

// The last warp has most of the steps, or fixed, its fair share.
static inline uint32_t tail(uint32_t me)
{
    uint32_t state = me + 1, steps = FIXED ? 320 : 64 + 1024 * (me / LANES / 3);
#pragma GCC unroll 1
    for (uint32_t i = 0; i < 256; i++)
        state += (state >> 3) ^ i;
#pragma GCC unroll 1
    for (uint32_t i = 0; i < steps; i++)
        state ^= (state << 5) + (state >> 2) + i; // COSTLY: ended
    return state;
}

// 512 jumps. Each leads to a line of its own, or fixed, to the next word.
static inline uint32_t jumps(uint32_t me)
{
#ifdef __VORTEX__
#pragma GCC unroll 1
    for (uint32_t round = 0; round < 4; round++)
        asm volatile( // COSTLY: icache
            ".rept 512\n j .+%0+4\n .skip %0\n .endr" ::"i"(FIXED ? 0 : 60));
#endif
    return me;
}

// Each thread stores to a line of its own. All of those share a set with the line that is loaded.
static inline uint32_t evict(uint32_t me, volatile uint32_t *words)
{
    volatile uint32_t *mine = words + (FIXED ? 64 + me : 1024 * (me + 1));
    uint32_t sum = 0;
    for (uint32_t i = 0; i < 128; i++) {
        *mine = sum; // COSTLY: miss
        sum += words[sum % 16];
    }
    return sum;
}

// The last three spend their time in a library. This core divides only 32 bits by itself.
static inline uint32_t modulo(uint32_t me)
{
    uint32_t hash = me / LANES + 7, prime = 1000003, mixed = 0;
    for (uint32_t i = 0; i < 8; i++) {
        mixed += (hash >> 3) ^ (hash * i);
        hash = FIXED ? hash * 4093 % prime : (uint64_t)hash * 48271 % (prime + i); // COSTLY: call
        mixed ^= mixed >> 7;
    }
    return mixed;
}

static inline uint32_t sine(uint32_t me)
{
    float angle = (float)(me / LANES), height = 0;
    for (uint32_t i = 0; i < 48; i++) {
        angle += 0.37f;
        float damping = 1.0f / (1.0f + angle);
        height += FIXED ? angle : sinf(angle); // COSTLY: call
        height -= height * damping;
    }
    return height > 0.0f;
}

// One function is called from two lines, the second time as a tail call.
__attribute__((noinline)) static void wipe(uint32_t *row, uint32_t head, uint32_t rest)
{
    memset(row, 1, head);
    memset(row + 16, 2, rest); // COSTLY: call
}

static inline uint32_t clear(uint32_t me, uint32_t *words)
{
    uint32_t *row = words + me * 272, head = 16, rest = FIXED ? 16 : 512;
    asm("" : "+r"(head), "+r"(rest));
    wipe(row, head, rest);
    return row[0] + row[16];
}

static inline uint32_t work(kernel_t kernel, uint32_t me, uint32_t *next, uint32_t *local)
{
    switch (kernel) {
    case DIVIDE:
        return divide(me);
    case CHASE:
        return chase(me, next);
    case BANKS:
        return banks(me, local);
    case TAIL:
        return tail(me);
    case JUMPS:
        return jumps(me);
    case EVICT:
        return evict(me, next);
    case MODULO:
        return modulo(me);
    case SINE:
        return sine(me);
    default:
        return clear(me, next);
    }
}
