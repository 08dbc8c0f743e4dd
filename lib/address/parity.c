#include "address/parity.h"

/* The parities that flip with one bit of the value. */
static uint32_t column(const uint64_t *masks, size_t count, uint32_t bit)
{
    uint32_t flipped = 0;
    for (size_t i = 0; i < count && bit < 64; i++) {
        flipped |= (uint32_t)(masks[i] >> bit & 1) << i;
    }
    return flipped;
}

void adm_parity_init(struct adm_parity *parity, const uint64_t *masks, size_t count)
{
    uint64_t taken = 0;
    for (size_t i = 0; i < count; i++) {
        taken |= masks[i];
    }
    parity->shift = taken ? adm_lowest_bit(taken) : 0;
    parity->wide = taken >> parity->shift > UINT32_MAX;
    for (uint32_t byte = 0; byte < (parity->wide ? 8 : 4); byte++) {
        uint32_t *shares = parity->shares[byte];
        shares[0] = 0;
        for (uint32_t bit = 0; bit < 8; bit++) {
            const uint32_t flipped = column(masks, count, parity->shift + 8 * byte + bit);
            for (uint32_t below = 0; below < 1U << bit; below++) {
                shares[(1U << bit) + below] = shares[below] ^ flipped;
            }
        }
    }
}

uint64_t adm_parity_pivots(const uint64_t *masks, size_t count)
{
    uint64_t by_lowest_bit[64] = {0};
    uint64_t pivots = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t rest = masks[i];
        while (rest && by_lowest_bit[adm_lowest_bit(rest)]) {
            rest ^= by_lowest_bit[adm_lowest_bit(rest)];
        }
        if (rest) {
            by_lowest_bit[adm_lowest_bit(rest)] = rest;
            pivots |= rest & (0 - rest);
        }
    }
    return pivots;
}
