/* The addresses of an instruction's lanes, whether they are listed or evenly spaced. */
#ifndef ADM_LANES_H
#define ADM_LANES_H

#include "support/bits.h"

#include <adamem/run.h>

static inline uint64_t adm_lane_address(const struct adamem_instruction *instruction, uint32_t lane)
{
    if (instruction->stride == ADAMEM_STRIDE_LIST) {
        return instruction->at.lanes[lane];
    }
    return instruction->at.base + lane * (uint64_t)(int64_t)instruction->stride;
}

/* Whether every active lane lies from `lowest` up to, but not at, `end`. */
static inline bool adm_lanes_lie_within(const struct adamem_instruction *instruction,
                                        uint64_t lowest, uint64_t end)
{
    uint32_t lanes = instruction->mask;
    if (instruction->stride != ADAMEM_STRIDE_LIST && lanes != 0) {
        lanes = UINT32_C(1) << adm_lowest_bit(lanes) | UINT32_C(1) << adm_highest_bit(lanes);
    }
    for (; lanes != 0; lanes &= lanes - 1) {
        if (adm_lane_address(instruction, adm_lowest_bit(lanes)) - lowest >= end - lowest) {
            return false;
        }
    }
    return true;
}

/* No GPU has addresses this high, so a lane that gets there has gone below zero. */
#define ADM_WRAPPED_ADDRESS (UINT64_C(1) << 63)
#define ADM_WRAPPED_WARNING "has a lane at 2^63 or above, as when an address wraps below zero"

/*
 * The model's lanes have 16 bytes at most, so an access of 32 bytes a lane is made in two halves.
 * Each covers 16 of its lanes, as 32 that are listed in `lanes`.
 */
static inline struct adamem_instruction adm_lanes_half(const struct adamem_instruction *whole,
                                                       uint32_t half, uint64_t lanes[ADAMEM_LANES])
{
    struct adamem_instruction part = {whole->operation, 0, ADAMEM_STRIDE_LIST, .at.lanes = lanes};
    for (uint32_t lane = 0; lane < ADAMEM_LANES; lane++) {
        uint32_t owner = (half * ADAMEM_LANES + lane) / 2;
        uint32_t active = whole->mask >> owner & 1;
        part.mask |= active << lane;
        lanes[lane] = active ? adm_lane_address(whole, owner) + (uint64_t)(lane % 2) * 16 : 0;
    }
    return part;
}

#endif
