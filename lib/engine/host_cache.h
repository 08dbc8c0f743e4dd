/*
 * Helpers for the caches of the computer that runs the simulation. Nothing here is GPU hardware,
 * and nothing here changes a result: when reading the model, skip whatever starts with adm_host_.
 */
#ifndef ADM_HOST_CACHE_H
#define ADM_HOST_CACHE_H

#include "support/bits.h"

#include <adamem/port.h>

#include <stdatomic.h>
#include <string.h>

/* Starts to load memory that will soon be needed. It may be NULL. */
static inline void adm_host_prefetch(const void *memory, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += ADM_HOST_LINE_BYTES) {
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): adding to a null pointer is undefined. */
        ADM_PREFETCH((const void *)((uintptr_t)memory + at));
    }
}

/* Tells a receiver that such a request is coming, so that it can prefetch what it will need. */
static inline void adm_host_expect(const struct adamem_port *port,
                                   const struct adamem_request *request)
{
    if (port->expect != NULL) {
        port->expect(port->context, request);
    }
}

/* A fresh page of memory faults twice if it is read and then written. This writes first. */
static inline void adm_host_write_first(uint8_t *spare_byte)
{
    *spare_byte = 1;
    atomic_signal_fence(memory_order_seq_cst);
}

/* A memo keeps recent results of a pure function of an address. Zero is an empty one. */
enum { ADM_MEMO_BITS = 8 };

struct adm_host_memo {
    struct {
        uint64_t address;
        uint64_t result_plus_one;
    } entries[1 << ADM_MEMO_BITS];
};

static inline uint64_t adm_host_recall(struct adm_host_memo *memo,
                                       uint64_t (*function)(const void *, uint64_t),
                                       const void *context, uint64_t address)
{
    size_t at = (size_t)adm_short_hash(address, ADM_MEMO_BITS);
    if (memo->entries[at].address != address || memo->entries[at].result_plus_one == 0) {
        memo->entries[at].address = address;
        memo->entries[at].result_plus_one = function(context, address) + 1;
    }
    return memo->entries[at].result_plus_one - 1;
}

/* A fingerprint is one byte of an address's hash, so that one word rules out eight tags. */
static inline uint8_t adm_host_fingerprint(uint64_t address)
{
    return (uint8_t)adm_short_hash(address, 8);
}

/* Of eight fingerprints, those that may be the address's: bit 8 * i + 7 stands for the ith. */
static inline uint64_t adm_host_match_fingerprints(const uint8_t *eight, uint64_t address)
{
    const uint64_t ones = UINT64_C(0x0101010101010101);
    uint64_t word;
    memcpy(&word, eight, sizeof word);
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    word = __builtin_bswap64(word);
#endif
    uint64_t difference = word ^ adm_host_fingerprint(address) * ones;
    return (difference - ones) & ~difference & ones << 7;
}

#endif
