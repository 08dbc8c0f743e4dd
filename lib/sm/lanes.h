/* What the coalescer, shared memory's banks and the load/store unit ask about a warp's lanes. */
#ifndef ADM_LANES_H
#define ADM_LANES_H

#include "sm/rows.h"
#include "support/error.h"

#include <adamem/coalescer.h>
#include <adamem/shared_memory.h>

enum { ADM_MAX_LANE_BYTES = 16, ADM_MAX_SPAN_BYTES = 4096 };

/* The wavefronts that an access takes in the banks, and those it would take without conflicts. */
struct adm_bank_cycles {
    uint32_t wavefronts;
    uint32_t ideal;
};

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
    uint32_t most = access->mask == 0 ? ADM_MAX_SPAN_BYTES : ADM_MAX_LANE_BYTES;
    return access->bytes >= 1 && access->bytes <= most;
}

/* Lanes of an atomic that share an address take turns; those of a load or store do not. */
static inline bool adm_lanes_serialise(const struct adamem_access *access)
{
    return access->op == ADAMEM_OP_ATOMIC || access->op == ADAMEM_OP_REDUCTION;
}

static inline uint64_t adm_lane_address(const struct adamem_access *access, uint32_t lane)
{
    return access->lanes != NULL ? access->lanes[lane]
                                 : access->address + lane * (uint64_t)access->stride;
}

/* The address of the first active lane, or of a span. */
static inline uint64_t adm_first_address(const struct adamem_access *access)
{
    return access->mask != 0 ? adm_lane_address(access, adm_lowest_bit(access->mask))
                             : access->address;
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
    *base = adm_lane_address(access, 0);
    *stride = adm_lane_address(access, 1) - *base;
    for (uint32_t lane = 2; access->lanes != NULL && lane < ADAMEM_LANES; lane++) {
        if (access->lanes[lane] != *base + lane * *stride) {
            return false;
        }
    }
    return *stride + longest < 2 * longest;
}

/* The bits of an address that lie within a word of shared memory. */
uint64_t adm_shared_memory_word_mask(const struct adamem_shared_memory *memory);

uint32_t adm_coalescer_line_bytes(const struct adamem_coalescer *coalescer);

/* The sectors that an atomic names again in later turns, which Nsight Compute counts again. */
uint32_t adm_coalescer_repeated_sectors(const struct adamem_coalescer *coalescer,
                                        const struct adamem_access *access);

/* Whether the lanes of each row are neighbours, or all the same, and none takes turns. */
static inline bool adm_rows_are_spans(const struct adm_rows *rows,
                                      const struct adamem_access *access)
{
    return access->mask == UINT32_MAX && (rows->stride == access->bytes || rows->stride == 0) &&
           !adm_lanes_serialise(access);
}

/* As adamem_coalescer_split(), for rows that are spans. */
uint32_t adm_coalescer_split_rows(const struct adamem_coalescer *coalescer,
                                  const struct adm_rows *rows, uint32_t lane_bytes,
                                  struct adamem_line lines[ADAMEM_MAX_LINES]);

/* Each word of a lane is in a line of its own, and an unaligned access has one word more. */
enum { ADM_MAX_LOCAL_LINES = ADAMEM_LANES * (ADM_MAX_LANE_BYTES / 4 + 1) };

/* As adamem_coalescer_split(), for offsets in the local memory of the warp in `slot`. */
uint32_t adm_local_split(const struct adamem_coalescer *coalescer,
                         const struct adamem_access *access, uint32_t slot,
                         struct adamem_line lines[ADM_MAX_LOCAL_LINES]);

#endif
