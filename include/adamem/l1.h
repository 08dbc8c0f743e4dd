/*
 * The L1 data cache of one SM: sectored, indexed and tagged by virtual address.
 *
 * A load asks `below` only for the sectors that are neither there nor on their way. Stores write
 * through, allocate on a miss and update on a hit. Atomics and loads that skip L1 pass by.
 *
 * Measured: the geometry, the hash, LRU, the store policy and the hit latency.
 * Inferred: how the carve-out shrinks the cache, from the shape of a chase's knee.
 * Assumed: the limit on requests in flight.
 */
#ifndef ADAMEM_L1_H
#define ADAMEM_L1_H

#include <adamem/cache.h>
#include <adamem/clock.h>
#include <adamem/port.h>
#include <adamem/prefetcher.h>

#ifdef __cplusplus
extern "C" {
#endif

enum adamem_carveout {
    ADAMEM_CARVEOUT_SETS, /* the last sets go, and their lines spread over the others */
    ADAMEM_CARVEOUT_WAYS, /* whole ways go, to the nearest; one always stays */
    ADAMEM_CARVEOUT_NONE, /* shared memory takes nothing */
    ADAMEM_CARVEOUT_DATA  /* the tags stay, and the sets divide the room that is left for data */
};

struct adamem_l1_desc {
    uint32_t size;
    uint32_t sm; /* its number, for policies and observers */
    double clock_mhz;
    uint32_t latency_cycles; /* of a hit, and from a fill to its use */
    uint32_t max_misses;     /* loads and atomics in flight below */
    uint32_t max_stores;     /* stores and reductions that are not yet acknowledged */
    enum adamem_carveout carveout;
    const struct adamem_cache_desc *cache;
    const struct adamem_port *below;
    const struct adamem_prefetcher *prefetcher; /* copied; NULL for none */
    uint64_t page_bytes;     /* a prefetch stays in its page; 0 for no such limit */
    uint32_t reserved_bytes; /* that L1 loses with any carve-out but 0 */
};

struct adamem_l1;

ADAMEM_API enum adamem_status adamem_l1_create(const struct adamem_l1_desc *desc,
                                               struct adamem_clock *clock, struct adamem_l1 **l1,
                                               struct adamem_error *error);
ADAMEM_API void adamem_l1_destroy(struct adamem_l1 *l1);
/* One of this part's counters, or ADAMEM_NO_COUNTER. */
ADAMEM_API uint64_t adamem_l1_counter(const struct adamem_l1 *l1, const char *name);
ADAMEM_API const struct adamem_port *adamem_l1_port(const struct adamem_l1 *l1);
ADAMEM_API const struct adamem_cache *adamem_l1_cache(const struct adamem_l1 *l1);
/* Drops every line. What is in flight is still answered. */
ADAMEM_API void adamem_l1_flush(struct adamem_l1 *l1);
/* Drops every line and gives `bytes` of the capacity to shared memory. */
ADAMEM_API void adamem_l1_carve(struct adamem_l1 *l1, uint64_t bytes);

#ifdef __cplusplus
}
#endif

#endif
