/* What the coalescer and the shared-memory banks both ask about a warp's lanes. */
#ifndef ADM_LANE_PATTERN_H
#define ADM_LANE_PATTERN_H

#include "support/error.h"

enum { ADM_MAX_BYTES_PER_LANE = 16, ADM_MAX_BYTES_PER_SPAN = 4096 };

/* The caller's access, or a full-size copy in `copy` if it comes from an older header. */
static inline const struct adamem_access *adm_whole_access(const struct adamem_access *access,
                                                           struct adamem_access *copy)
{
    if (access != NULL && access->size >= sizeof *access) {
        return access;
    }
    (void)adm_struct_in(copy, sizeof *copy, access);
    return copy;
}

static inline bool adm_access_size_fits(const struct adamem_access *access)
{
    uint32_t most = access->mask == 0 ? ADM_MAX_BYTES_PER_SPAN : ADM_MAX_BYTES_PER_LANE;
    return access->bytes >= 1 && access->bytes <= most;
}

static inline bool adm_lanes_serialise(const struct adamem_access *access)
{
    return access->op == ADAMEM_OP_ATOMIC || access->op == ADAMEM_OP_REDUCTION;
}

static inline uint64_t adm_address_of_lane(const struct adamem_access *access, uint32_t lane)
{
    return access->lanes != NULL ? access->lanes[lane]
                                 : access->address + lane * (uint64_t)access->stride;
}

/*
 * Whether all lanes are active and evenly spaced, by a stride so short that the warp cannot wrap
 * around the address space onto itself. A negative stride comes back in two's complement.
 */
static inline bool adm_even_lanes(const struct adamem_access *access, uint64_t *base,
                                  uint64_t *stride)
{
    const uint64_t longest = UINT64_C(1) << 56;
    if (access->mask != UINT32_MAX) {
        return false;
    }
    *base = adm_address_of_lane(access, 0);
    *stride = adm_address_of_lane(access, 1) - *base;
    for (uint32_t lane = 2; access->lanes != NULL && lane < ADAMEM_LANES; lane++) {
        if (access->lanes[lane] != *base + lane * *stride) {
            return false;
        }
    }
    return *stride + longest < 2 * longest;
}

/* Where a key's search starts in an open-addressed table of 2^bits slots (Fibonacci hashing). */
static inline uint32_t adm_first_slot(uint64_t key, uint32_t bits)
{
    return (uint32_t)((key * UINT64_C(0x9e3779b97f4a7c15)) >> (64 - bits));
}

#endif
