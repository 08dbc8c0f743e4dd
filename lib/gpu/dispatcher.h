/* What adamem_run() needs of the dispatcher beyond its public header. */
#ifndef ADM_DISPATCHER_H
#define ADM_DISPATCHER_H

#include "sm/parts.h"

#include <adamem/dispatcher.h>

/* As adamem_dispatcher_create(), for SMs on other clocks, which its messages take time to reach. */
enum adamem_status adm_dispatcher_create(const struct adamem_dispatcher_desc *desc,
                                         struct adamem_clock *clock, uint32_t latency_cycles,
                                         struct adamem_dispatcher **made,
                                         struct adamem_error *error);

/* Whether a source can give a kernel's blocks, and an SM hold one. */
enum adamem_status adm_kernel_check(const struct adamem_sm *sm, const struct adamem_work *kernel,
                                    const struct adamem_source *source, struct adamem_error *error);

/* How the SMs are to run a kernel. */
struct adm_dispatch_options {
    const struct adm_arrays *arrays; /* for the profile; NULL keeps none */
    uint32_t max_run_ahead;
};

enum adamem_status adm_dispatcher_start(struct adamem_dispatcher *dispatcher,
                                        const struct adamem_work *kernel,
                                        const struct adamem_source *source,
                                        const struct adm_dispatch_options *options,
                                        struct adamem_error *error);
/* While the source may have more blocks, the kernel's end is at least a round trip away. */
bool adm_dispatcher_has_blocks(const struct adamem_dispatcher *dispatcher);
/* Adds what the partitions have recorded since the last call to `profile`. */
void adm_dispatcher_collect(struct adamem_dispatcher *dispatcher, struct adm_profile *profile);
/* Counts blocks that ran without timing, and so without the dispatcher's messages. */
void adm_dispatcher_count_untimed(struct adamem_dispatcher *dispatcher, uint64_t blocks);
/* Closes the blocks that are open. The SMs must not run again. */
void adm_dispatcher_abandon(struct adamem_dispatcher *dispatcher);
struct adm_dispatcher_counters adm_dispatcher_counters(const struct adamem_dispatcher *dispatcher);
/* The source's handle of the block in one of an SM's slots, or NULL. */
void *adm_dispatcher_block_at(const struct adamem_dispatcher *dispatcher, uint32_t sm,
                              uint32_t slot);

#endif
