/* Small integer helpers. */
#ifndef ADM_BITS_H
#define ADM_BITS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { ADM_HOST_LINE_BYTES = 64 };

#define ADM_COUNT(array) (sizeof(array) / sizeof((array)[0]))
/* The struct that holds `pointer` as its `member`. */
#define ADM_CONTAINER(pointer, type, member)                                                       \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

#if defined(__GNUC__)
#define ADM_PREFETCH(pointer) __builtin_prefetch(pointer)
#define ADM_ALWAYS_INLINE inline __attribute__((always_inline))
#define ADM_NEVER_INLINE __attribute__((noinline))
#define ADM_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#else
#define ADM_PREFETCH(pointer) ((void)(pointer))
#define ADM_ALWAYS_INLINE inline
#define ADM_NEVER_INLINE
#define ADM_UNLIKELY(condition) (condition)
#endif

static inline uint64_t adm_min(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t adm_max(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static inline uint64_t adm_divide_up(uint64_t value, uint64_t divisor)
{
    return value / divisor + (value % divisor != 0);
}

/* Bits 32 to 95 of a product: a number times another that counts in 2^-32. */
static inline uint64_t adm_multiply_fixed(uint64_t value, uint64_t factor)
{
#if defined(__SIZEOF_INT128__) && !defined(__wasm__)
    return (uint64_t)(__extension__(unsigned __int128) value * factor >> 32);
#else
    return value * (factor >> 32) + (value >> 32) * (factor & UINT32_MAX) +
           ((value & UINT32_MAX) * (factor & UINT32_MAX) >> 32);
#endif
}

static inline bool adm_is_power_of_two(uint64_t value)
{
    return value != 0 && (value & (value - 1)) == 0;
}

/* Written out, as the builtin is a library call on targets that may lack the instruction. */
static inline uint32_t adm_popcount(uint64_t value)
{
    value -= (value >> 1) & UINT64_C(0x5555555555555555);
    value = (value & UINT64_C(0x3333333333333333)) + ((value >> 2) & UINT64_C(0x3333333333333333));
    value = (value + (value >> 4)) & UINT64_C(0x0f0f0f0f0f0f0f0f);
    return (uint32_t)((value * UINT64_C(0x0101010101010101)) >> 56);
}

/* How many sectors a mask of at most eight holds. */
static inline uint32_t adm_sector_count(uint32_t mask)
{
#define ADM_COUNTS_2(n) n, (n) + 1, (n) + 1, (n) + 2
#define ADM_COUNTS_4(n)                                                                            \
    ADM_COUNTS_2(n), ADM_COUNTS_2((n) + 1), ADM_COUNTS_2((n) + 1), ADM_COUNTS_2((n) + 2)
#define ADM_COUNTS_6(n)                                                                            \
    ADM_COUNTS_4(n), ADM_COUNTS_4((n) + 1), ADM_COUNTS_4((n) + 1), ADM_COUNTS_4((n) + 2)
    static const uint8_t counts[256] = {ADM_COUNTS_6(0), ADM_COUNTS_6(1), ADM_COUNTS_6(1),
                                        ADM_COUNTS_6(2)};
    return counts[mask & UINT8_MAX];
}

/* The number of the lowest set bit of a value that is not zero: log2 of a power of two. */
static inline uint32_t adm_lowest_bit(uint64_t value)
{
#if defined(__GNUC__)
    return (uint32_t)__builtin_ctzll(value);
#else
    return adm_popcount((value & (0 - value)) - 1);
#endif
}

/* The number of the highest set bit of a value that is not zero. */
static inline uint32_t adm_highest_bit(uint64_t value)
{
#if defined(__GNUC__)
    return 63 - (uint32_t)__builtin_clzll(value);
#else
    uint32_t bit = 0;
    while (value >>= 1) {
        bit++;
    }
    return bit;
#endif
}

/* The lowest `count` bits, for a count of 0 to 64. */
static inline uint64_t adm_low_bits(uint32_t count)
{
    return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

/* A hash of 1 to 64 bits for the host's own tables: Knuth's product with the golden ratio. */
static inline uint64_t adm_short_hash(uint64_t key, uint32_t bits)
{
    return key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - bits);
}

/* Steele, Lea and Flood's SplitMix64 output function: randomness from a position, with no state. */
static inline uint64_t adm_mix(uint64_t value)
{
    value += UINT64_C(0x9e3779b97f4a7c15);
    value = (value ^ (value >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ (value >> 27)) * UINT64_C(0x94d049bb133111eb);
    return value ^ (value >> 31);
}

#endif
