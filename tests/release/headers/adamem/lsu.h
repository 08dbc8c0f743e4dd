/*
 * The load/store unit of one SM.
 *
 *   a queue for each sub-partition -> one access at a time -> coalescer -> `below`, line by line
 *                                                          -> shared memory's banks
 *
 * One SM (<adamem/sm.h>) or one client (<adamem/client.h>) feeds it. An access is answered when its
 * last line is. Local memory is interleaved by word, so one word of a full warp is one line.
 *
 * Measured: the shared latency, the store interval and the fences' costs; on Ampere, the rates and
 * the queues. Assumed: the layout of local memory, the limit on lines in flight, and that a global
 * load conflicts in L1's data banks as a shared one would.
 */
#ifndef ADAMEM_LSU_H
#define ADAMEM_LSU_H

#include <adamem/clock.h>
#include <adamem/coalescer.h>
#include <adamem/port.h>
#include <adamem/shared_memory.h>

#ifdef __cplusplus
extern "C" {
#endif

struct adamem_lsu_desc {
    uint32_t size;
    uint32_t sm; /* its number, which requests carry */
    double clock_mhz;
    uint32_t queues; /* one for each sub-partition, 1 to 16 */
    uint32_t queue_entries;
    uint32_t queue_interval_cycles; /* between two accesses from one queue */
    uint32_t store_interval_cycles; /* the same after a store, which also moves its data */
    uint32_t interval_cycles;       /* between two accesses from any queues */
    uint32_t bytes_per_cycle;       /* between the registers and L1 */
    uint32_t max_lines;             /* in flight */
    uint32_t shared_latency_cycles; /* from issue to use, with an immediate address */
    uint32_t address_cycles;        /* more where a shared address comes from a register */
    uint32_t block_fence_cycles;
    double device_fence_ns;
    double system_fence_ns;
    const struct adamem_coalescer *coalescer;  /* borrowed */
    const struct adamem_shared_memory *shared; /* borrowed */
    const struct adamem_port *below;
    /* Called when a device or system fence has nothing left to wait for, to drop L1. May be NULL.
     */
    void (*on_fence)(void *context);
    void *context;
};

struct adamem_lsu;

ADAMEM_API enum adamem_status adamem_lsu_create(const struct adamem_lsu_desc *desc,
                                                struct adamem_clock *clock, struct adamem_lsu **lsu,
                                                struct adamem_error *error);
ADAMEM_API void adamem_lsu_destroy(struct adamem_lsu *lsu);
/* One of this part's counters, or ADAMEM_NO_COUNTER. */
ADAMEM_API uint64_t adamem_lsu_counter(const struct adamem_lsu *lsu, const char *name);

#ifdef __cplusplus
}
#endif

#endif
