/* Up to 32 parities of a value at once. Parity is linear, so each byte's share can be looked up. */
#ifndef ADM_PARITY_H
#define ADM_PARITY_H

#include "support/bits.h"

#define ADM_MAX_PARITIES 32

struct adm_parity {
    uint32_t shift; /* the lowest bit that any mask takes */
    bool wide;      /* the masks span more than 32 bits */
    uint32_t shares[8][256];
};

void adm_parity_init(struct adm_parity *parity, const uint64_t *masks, size_t count);

/*
 * The lowest bits that, with all others held still, let the masks spell every value that they can.
 * There are as many as the masks' rank. `count` is at most ADM_MAX_PARITIES.
 */
uint64_t adm_parity_pivots(const uint64_t *masks, size_t count);

static inline uint32_t adm_parity_word(const uint32_t shares[][256], uint32_t word)
{
    return shares[0][word & 255] ^ shares[1][word >> 8 & 255] ^ shares[2][word >> 16 & 255] ^
           shares[3][word >> 24];
}

/* Bit i is the parity of `value & masks[i]`. */
static inline uint32_t adm_parity_of(const struct adm_parity *parity, uint64_t value)
{
    value >>= parity->shift;
    uint32_t bits = adm_parity_word(parity->shares, (uint32_t)value);
    if (ADM_UNLIKELY(parity->wide)) {
        bits ^= adm_parity_word(parity->shares + 4, (uint32_t)(value >> 32));
    }
    return bits;
}

#endif
