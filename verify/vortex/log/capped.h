/* Arithmetic that stops at UINT64_MAX, since a log may hold any number. */
#ifndef VXSTALL_VORTEX_LOG_CAPPED_H
#define VXSTALL_VORTEX_LOG_CAPPED_H

#include <glib.h>
#include <stdint.h>

static inline uint64_t capped_add(uint64_t a, uint64_t b)
{
    return a > UINT64_MAX - b ? UINT64_MAX : a + b;
}

static inline uint64_t capped_multiply(uint64_t a, uint64_t b)
{
    uint64_t product;
    if (!g_uint64_checked_mul(&product, a, b))
        return UINT64_MAX;
    return product;
}

#endif
