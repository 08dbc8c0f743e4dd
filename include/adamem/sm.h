/*
 * Warp issue on one SM. Each sub-partition issues at most one instruction a cycle: from its current
 * warp while that is ready, else from the youngest ready one. Compiled code says how long a warp
 * stalls and which scoreboards it waits for; other code waits at the first use of a pending
 * register. Stores do not park a warp, and a barrier of the whole block counts only live warps.
 *
 * Measured: the sub-partitions and the parking; on Hopper, branches. Documented: the occupancy
 * limits. From Ampere: the scheduler, the register banks, the reuse cache and the latencies.
 * Fitted: what a block takes to start, and to end after a store.
 * Left out: the instruction and constant caches, and conflicts between register writes.
 */
#ifndef ADAMEM_SM_H
#define ADAMEM_SM_H

#include <adamem/lsu.h>
#include <adamem/run.h>

#ifdef __cplusplus
extern "C" {
#endif

struct adamem_sm_desc {
    uint32_t size;
    uint32_t sm; /* its number */
    double clock_mhz;
    uint32_t sub_partitions; /* 1 to 16 */
    uint32_t warp_slots;     /* of a sub-partition, 1 to 32 */
    uint32_t max_blocks;
    uint32_t registers;
    uint32_t register_step; /* a warp's registers come so many at a time */
    uint32_t register_banks;
    uint32_t shared_bytes;
    uint32_t shared_step_bytes;
    uint32_t shared_reserved_bytes; /* for each block */
    uint32_t block_start_cycles;    /* from a block's launch to its first instruction */
    uint32_t store_exit_cycles;     /* a block keeps its place so long after its last store */
    uint32_t barrier_cycles;        /* from the last arrival to the release */
    /* For each unit: cycles until the result can be used, and until it takes another. */
    uint32_t fma_latency_cycles;
    uint32_t fma_interval_cycles;
    uint32_t alu_latency_cycles;
    uint32_t alu_interval_cycles;
    uint32_t fp64_latency_cycles;
    uint32_t fp64_interval_cycles;
    uint32_t mufu_latency_cycles;
    uint32_t mufu_interval_cycles;
    uint32_t tensor_latency_cycles;
    uint32_t tensor_interval_cycles;
    uint32_t special_latency_cycles;
    uint32_t special_interval_cycles;
    struct adamem_lsu *lsu; /* borrowed; with a queue for each sub-partition */

    uint32_t async_groups;            /* of copies that a warp can have open, 2 to 64; 0 for 64 */
    uint32_t register_read_cycles;    /* in which an instruction can read its operands; 0 for 1 */
    uint32_t reuse_operands;          /* that the reuse cache holds in each bank, 0 to 4 */
    uint32_t branch_cycles;           /* from a taken branch to its target */
    uint32_t source_hold_cycles;      /* until a memory or special instruction frees its sources */
    uint32_t imad_interval_cycles;    /* between integer multiplies, which have the FMA's latency */
    uint32_t barrier_interval_cycles; /* between two warps' arrivals at the SM's barriers */
};

struct adamem_sm;

ADAMEM_API enum adamem_status adamem_sm_create(const struct adamem_sm_desc *desc,
                                               struct adamem_clock *clock, struct adamem_sm **sm,
                                               struct adamem_error *error);
ADAMEM_API void adamem_sm_destroy(struct adamem_sm *sm);
/* One of this part's counters, or ADAMEM_NO_COUNTER. */
ADAMEM_API uint64_t adamem_sm_counter(const struct adamem_sm *sm, const char *name);
/*
 * How many blocks of a kernel fit at once: 0 if its threads do not, and otherwise at least 1.
 * `limit` (or NULL) gets the name of what runs out first.
 */
ADAMEM_API uint32_t adamem_sm_occupancy(const struct adamem_sm *sm,
                                        const struct adamem_work *kernel, const char **limit);

#ifdef __cplusplus
}
#endif

#endif
