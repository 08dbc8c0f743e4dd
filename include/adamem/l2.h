/*
 * One slice of L2: sectored, physically addressed and write-back.
 *
 * All requests share one input, where a store takes as long as its data. Reads leave through the
 * read port; stores, atomics and fills enter through the write port, in parallel. A store is
 * acknowledged without waiting for DRAM, and stalls only when write-backs cannot leave. An atomic
 * or reduction waits for its sectors.
 *
 * Measured: the geometry, the request rate, replacement and cleaning.
 * Inferred: the widths of the input and the ports.
 * Measured on Hopper: the rate of atomics.
 * Assumed: the limit on misses in flight.
 */
#ifndef ADAMEM_L2_H
#define ADAMEM_L2_H

#include <adamem/cache.h>
#include <adamem/clock.h>
#include <adamem/map.h>
#include <adamem/port.h>
#include <adamem/prefetcher.h>

#ifdef __cplusplus
extern "C" {
#endif

struct adamem_l2_desc {
    uint32_t size;
    uint32_t slice; /* its number, for policies and observers */
    double clock_mhz;
    uint32_t latency_cycles;       /* from look-up to the first data */
    uint32_t store_latency_cycles; /* from a store's last data to its acknowledgement */
    uint32_t read_bytes_per_cycle;
    uint32_t write_bytes_per_cycle;
    uint32_t store_overhead_cycles; /* that a store holds the write port beyond its data */
    uint32_t atomic_cycles;         /* more for each further lane on one address */
    uint32_t port_queue_cycles;     /* the work that may wait for a port before look-ups stall */
    uint32_t max_misses;
    const struct adamem_cache_desc *cache;
    const struct adamem_map *map; /* borrowed; gives the set. NULL leaves that to `cache` */
    const struct adamem_port *below;
    uint32_t max_write_backs;                   /* in flight below */
    const struct adamem_prefetcher *prefetcher; /* copied; NULL for none */
    uint32_t lookups_per_cycle;                 /* 0 for 1 */
    uint32_t input_bytes_per_cycle; /* of stores, which loads wait behind; 0 for no limit */
    uint32_t byte_mask_cycles;      /* more at the input for a store to part of a sector */
    uint32_t float_atomic_cycles;   /* from one floating-point addition to the next on its sector */
};

struct adamem_l2;

ADAMEM_API enum adamem_status adamem_l2_create(const struct adamem_l2_desc *desc,
                                               struct adamem_clock *clock, struct adamem_l2 **l2,
                                               struct adamem_error *error);
ADAMEM_API void adamem_l2_destroy(struct adamem_l2 *l2);
/* One of this part's counters, or ADAMEM_NO_COUNTER. */
ADAMEM_API uint64_t adamem_l2_counter(const struct adamem_l2 *l2, const char *name);
ADAMEM_API const struct adamem_port *adamem_l2_port(const struct adamem_l2 *l2);
ADAMEM_API const struct adamem_cache *adamem_l2_cache(const struct adamem_l2 *l2);
/* In no time, drops every line and touches `below` with the dirty sectors. Returns their count. */
ADAMEM_API uint64_t adamem_l2_flush(struct adamem_l2 *l2);

#ifdef __cplusplus
}
#endif

#endif
