/*
 * Randomness without state. A permutation is a Feistel network over the smallest power of two that
 * holds the range, applied again until the result falls inside it (Black and Rogaway's cycle
 * walking), so a chase through gigabytes needs no table.
 */
#include "input/kernel/execute/arithmetic.h"
#include "support/bits.h"

#define FEISTEL_ROUNDS 4

struct permutation {
    uint64_t bound;
    uint64_t key;
    uint32_t low_bits; /* the two halves may differ by a bit */
    uint32_t high_bits;
};

static struct permutation permutation_of(int64_t bound, int64_t seed)
{
    uint32_t bits = adm_highest_bit((uint64_t)(bound - 1) | 1) + 1;
    return (struct permutation){(uint64_t)bound, adm_mix((uint64_t)seed), bits / 2,
                                bits - bits / 2};
}

/* Changes one half by a function of the other, so it is its own inverse. */
static uint64_t feistel_round(const struct permutation *permutation, uint64_t value, uint64_t round)
{
    uint64_t low_mask = adm_low_bits(permutation->low_bits);
    uint64_t key = permutation->key + (round << 32);
    if (round % 2) {
        return value ^ (adm_mix(key + (value >> permutation->low_bits)) & low_mask);
    }
    uint64_t change = adm_mix(key + (value & low_mask)) & adm_low_bits(permutation->high_bits);
    return value ^ (change << permutation->low_bits);
}

static uint64_t walk(const struct permutation *permutation, uint64_t value, bool backwards)
{
    do {
        for (uint64_t i = 0; i < FEISTEL_ROUNDS; i++) {
            value = feistel_round(permutation, value, backwards ? FEISTEL_ROUNDS - 1 - i : i);
        }
    } while (value >= permutation->bound);
    return value;
}

int64_t adm_random_below(int64_t position, int64_t bound, int64_t seed)
{
    if (bound <= 0) {
        return 0;
    }
    return (int64_t)(adm_mix(adm_mix((uint64_t)seed) + (uint64_t)position) % (uint64_t)bound);
}

int64_t adm_random_permute(int64_t index, int64_t bound, int64_t seed)
{
    if (index < 0 || index >= bound) {
        return 0;
    }
    struct permutation permutation = permutation_of(bound, seed);
    return (int64_t)walk(&permutation, (uint64_t)index, false);
}

int64_t adm_random_cycle(int64_t index, int64_t bound, int64_t seed)
{
    if (index < 0 || index >= bound) {
        return 0;
    }
    struct permutation permutation = permutation_of(bound, seed);
    uint64_t next = walk(&permutation, (uint64_t)index, true) + 1;
    return (int64_t)walk(&permutation, next == permutation.bound ? 0 : next, false);
}
