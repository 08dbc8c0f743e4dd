/*
 * Division by a number that is fixed when a part is made, as a multiplication: Granlund and
 * Montgomery, "Division by invariant integers using multiplication", 1994. Exact for every value.
 */
#ifndef ADM_DIVISOR_H
#define ADM_DIVISOR_H

#include "support/bits.h"

struct adm_divisor {
    uint64_t magic;
    uint32_t value;
    uint8_t first_shift;
    uint8_t last_shift;
};

/* `value` is at least 1. */
static inline struct adm_divisor adm_divisor_make(uint32_t value)
{
    const uint32_t bits = value > 1 ? adm_highest_bit(value - 1) + 1 : 0;
    /* 2^64 * (2^bits - value) / value, as a long division with two 32-bit digits. */
    const uint64_t excess = ((UINT64_C(1) << bits) - value) << 32;
    const uint64_t fraction = (excess / value) << 32 | ((excess % value) << 32) / value;
    return (struct adm_divisor){.magic = fraction + 1,
                                .value = value,
                                .first_shift = bits > 0,
                                .last_shift = (uint8_t)(bits > 0 ? bits - 1 : 0)};
}

static inline uint64_t adm_multiply_high(uint64_t a, uint64_t b)
{
#if defined(__SIZEOF_INT128__) && !defined(__wasm__)
    __extension__ typedef unsigned __int128 wide;
    return (uint64_t)((wide)a * b >> 64);
#else
    const uint64_t low = (a & UINT32_MAX) * (b & UINT32_MAX);
    const uint64_t cross = (a >> 32) * (b & UINT32_MAX) + (low >> 32);
    const uint64_t other = (a & UINT32_MAX) * (b >> 32) + (cross & UINT32_MAX);
    return (a >> 32) * (b >> 32) + (cross >> 32) + (other >> 32);
#endif
}

static inline uint64_t adm_divide(uint64_t value, const struct adm_divisor *divisor,
                                  uint32_t *remainder)
{
    const uint64_t high = adm_multiply_high(value, divisor->magic);
    const uint64_t quotient =
        (high + ((value - high) >> divisor->first_shift)) >> divisor->last_shift;
    *remainder = (uint32_t)(value - quotient * divisor->value);
    return quotient;
}

#endif
