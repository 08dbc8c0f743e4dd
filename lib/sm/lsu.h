/* The load/store unit as its feeders, an SM or a client, use it. */
#ifndef ADM_LSU_H
#define ADM_LSU_H

#include "engine/clock.h"
#include "engine/counters.h"
#include "engine/profile.h"

#include <adamem/lsu.h>

enum { ADM_MAX_LSU_QUEUES = 16, ADM_MAX_LANE_BYTES = 16, ADM_MAX_SPAN_BYTES = 4096 };

struct adm_lsu_feeder {
    /* An access is answered, in a cycle that may lie ahead. It must not submit. */
    void (*done)(struct adm_lsu_feeder *feeder, uint64_t token, uint64_t cycle,
                 enum adamem_level level);
    /* A queue that adm_lsu_has_room() found full is so no longer. It must not submit. */
    void (*room)(struct adm_lsu_feeder *feeder, uint32_t queue);
    struct adm_profile *profile; /* needed if any order has a site */
};

/* What the unit keeps of an access until it is answered. */
struct adm_lsu_order {
    struct adm_lsu_feeder *feeder;
    uint64_t token;
    struct adamem_site *site; /* or NULL */
    uint64_t issued;          /* the cycle */
    uint32_t local_slot;      /* which of the GPU's warps owns a local access */
    bool register_address;
};

/* For a part that is made to feed the unit: false if another was made before. */
bool adm_lsu_claim(struct adamem_lsu *lsu);
bool adm_lsu_has_room(struct adamem_lsu *lsu, uint32_t queue, struct adm_lsu_feeder *feeder);
/*
 * Queues a valid access other than a fence, for which there is room, no earlier than `cycle`.
 * Returns the cycle from which it can leave the queue. It may be answered before this returns.
 */
uint64_t adm_lsu_submit(struct adamem_lsu *lsu, uint32_t index, const struct adamem_access *access,
                        const struct adm_lsu_order *order, uint64_t cycle);
/* Performs a fence, issued in `cycle`, that has nothing left to wait for. Returns when it ends. */
uint64_t adm_lsu_fence(struct adamem_lsu *lsu, enum adamem_scope scope, uint64_t cycle);
/* Performs a valid global access without timing, and returns the deepest level that it reached. */
enum adamem_level adm_lsu_touch(struct adamem_lsu *lsu, const struct adamem_access *access);

const struct adamem_lsu_desc *adm_lsu_desc(const struct adamem_lsu *lsu);
struct adm_counters adm_lsu_counters(const struct adamem_lsu *lsu);
/* How many accesses wait in the queues. */
uint32_t adm_lsu_held(const struct adamem_lsu *lsu);

/* Each word of a lane is in a line of its own, and an unaligned access has one word more. */
enum { ADM_MAX_LOCAL_LINES = ADAMEM_LANES * (ADM_MAX_LANE_BYTES / 4 + 1) };

/* As adamem_coalescer_split(), for offsets in the local memory of the warp in `slot`. */
uint32_t adm_local_split(const struct adamem_coalescer *coalescer,
                         const struct adamem_access *access, uint32_t slot,
                         struct adamem_line lines[ADM_MAX_LOCAL_LINES]);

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

#endif
