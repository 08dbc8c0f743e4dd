/*
 * Miss status holding registers (MSHRs): a cache's record of the misses that it has in flight.
 *
 *   MSHR for line 0x1000, sectors 0 and 1 ---- its own request ----> the next level
 *     waiters: the load that missed, then later loads of those sectors
 *
 * The requests wait unchanged. When the fill returns, each is answered, or moves to another MSHR of
 * its line if it needs sectors from that one too. A prefetch is an MSHR that starts with no waiter.
 */
#ifndef ADM_MSHR_H
#define ADM_MSHR_H

#include "cache/cache.h"
#include "engine/cam.h"
#include "engine/queue.h"
#include "support/pool.h"

struct adm_mshr {
    struct adamem_request request; /* goes to the next level, and comes back as the fill */
    struct adm_cam_entry by_line;
    struct adm_queue waiters;
    struct adamem_request *cause; /* the first of them; NULL for a prefetch */
    bool cached;                  /* the data goes into a line, so other requests may wait for it */
};

struct adm_mshrs {
    ADM_POOL(struct adm_mshr) pool;
    struct adm_cam by_line;
};

void adm_mshrs_init(struct adm_mshrs *mshrs, struct adm_arena *arena, uint32_t count);
/*
 * Takes a free MSHR, whose request is a copy of `model` that asks for `sectors`. They will fill
 * `line`, or pass the cache by if that is NULL.
 */
struct adm_mshr *adm_mshr_allocate(struct adm_mshrs *mshrs, const struct adamem_request *model,
                                   uint32_t sectors, struct adm_line *line);
/* The same for a request that missed, and now waits in that MSHR. */
struct adm_mshr *adm_mshr_miss(struct adm_mshrs *mshrs, struct adamem_request *cause,
                               uint32_t sectors, struct adm_line *line);
/* Has a request that hit wait for those of its sectors that are on their way. False if none is. */
bool adm_mshr_merge(struct adm_mshrs *mshrs, struct adm_line *line, struct adamem_request *request);
/* The sectors of a line that are on their way. */
uint32_t adm_mshr_pending(const struct adm_mshrs *mshrs, uint64_t address);
/* Frees an MSHR whose fill has come, and returns the requests that now have all their sectors. */
struct adm_queue adm_mshr_fill(struct adm_mshrs *mshrs, struct adm_mshr *mshr);

/* Has the host load what a miss or a fill of this line will need. */
static inline void adm_host_expect_mshr(const struct adm_mshrs *mshrs, uint64_t address)
{
    ADM_PREFETCH(adm_cam_bucket(&mshrs->by_line, address));
}

static inline struct adm_mshr *adm_mshr_of(struct adamem_request *fill)
{
    return ADM_CONTAINER(fill, struct adm_mshr, request);
}

#endif
