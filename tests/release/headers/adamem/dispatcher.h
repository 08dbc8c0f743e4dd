/*
 * The block dispatcher: it opens a kernel's blocks in input order, at a limited rate, and gives
 * each to the SM that has had room for longest. Start it, then advance the clock until it is done.
 *
 * Inferred: the rate. Assumed: the choice of SM. Left out: concurrent kernels and clusters.
 */
#ifndef ADAMEM_DISPATCHER_H
#define ADAMEM_DISPATCHER_H

#include <adamem/sm.h>

#ifdef __cplusplus
extern "C" {
#endif

struct adamem_dispatcher_desc {
    uint32_t size;
    uint32_t sm_count;
    double clock_mhz;
    double blocks_per_ns;
    struct adamem_sm *const *sms;    /* borrowed, and all alike; the list is copied */
    struct adamem_page_table *pages; /* handed to the source with each block; may be NULL */
};

struct adamem_dispatcher;

ADAMEM_API enum adamem_status adamem_dispatcher_create(const struct adamem_dispatcher_desc *desc,
                                                       struct adamem_clock *clock,
                                                       struct adamem_dispatcher **dispatcher,
                                                       struct adamem_error *error);
ADAMEM_API void adamem_dispatcher_destroy(struct adamem_dispatcher *dispatcher);
/* One of this part's counters, or ADAMEM_NO_COUNTER. */
ADAMEM_API uint64_t adamem_dispatcher_counter(const struct adamem_dispatcher *dispatcher,
                                              const char *name);
/* Starts a kernel now, whose blocks come from `source`. ADAMEM_BUSY while another runs. */
ADAMEM_API enum adamem_status adamem_dispatcher_start(struct adamem_dispatcher *dispatcher,
                                                      const struct adamem_work *kernel,
                                                      const struct adamem_source *source,
                                                      struct adamem_error *error);
/* ADAMEM_BUSY while warps are left, ADAMEM_OK after that, or the failure that stopped them. */
ADAMEM_API enum adamem_status adamem_dispatcher_status(const struct adamem_dispatcher *dispatcher,
                                                       struct adamem_error *error);

#ifdef __cplusplus
}
#endif

#endif
