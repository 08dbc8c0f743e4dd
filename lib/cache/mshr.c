/* While a request waits in an MSHR, its link's `cycle` holds the sectors that it may still lack. */
#include "cache/mshr.h"

void adm_mshrs_init(struct adm_mshrs *mshrs, struct adm_arena *arena, uint32_t count)
{
    adm_pool_init(&mshrs->pool, arena, count);
    mshrs->by_line = adm_cam_make(arena, count);
}

struct adm_mshr *adm_mshr_allocate(struct adm_mshrs *mshrs, const struct adamem_request *model,
                                   uint32_t sectors, struct adm_line *line)
{
    struct adm_mshr *mshr = adm_pool_take(&mshrs->pool);
    mshr->request = *model;
    mshr->request.sectors = (uint8_t)sectors;
    mshr->request.origin = mshr->cause = NULL;
    mshr->waiters.head = NULL;
    mshr->cached = line != NULL;
    if (mshr->cached) {
        line->may_be_filling = true;
        adm_cam_add(&mshrs->by_line, &mshr->by_line, model->address);
    }
    return mshr;
}

struct adm_mshr *adm_mshr_miss(struct adm_mshrs *mshrs, struct adamem_request *cause,
                               uint32_t sectors, struct adm_line *line)
{
    struct adm_mshr *mshr = adm_mshr_allocate(mshrs, cause, sectors, line);
    mshr->request.origin = mshr->cause = cause;
    cause->link.cycle = cause->sectors;
    adm_queue_push(&mshr->waiters, &cause->link);
    return mshr;
}

/* Joins the first of a line's MSHRs, from `entry` on, that brings one of `sectors`. */
static bool join(struct adm_mshrs *mshrs, struct adm_cam_entry *entry, struct adamem_link *waiter,
                 uint64_t sectors)
{
    for (; entry != NULL; entry = adm_cam_find(&mshrs->by_line, entry->key, entry)) {
        struct adm_mshr *mshr = ADM_CONTAINER(entry, struct adm_mshr, by_line);
        if (mshr->request.sectors & sectors) {
            waiter->cycle = sectors;
            adm_queue_push(&mshr->waiters, waiter);
            return true;
        }
    }
    return false;
}

bool adm_mshr_merge(struct adm_mshrs *mshrs, struct adm_line *line, struct adamem_request *request)
{
    if (line == NULL || !line->may_be_filling) {
        return false;
    }
    struct adm_cam_entry *oldest = adm_cam_find(&mshrs->by_line, line->address, NULL);
    line->may_be_filling = oldest != NULL;
    return join(mshrs, oldest, &request->link, request->sectors);
}

uint32_t adm_mshr_pending(const struct adm_mshrs *mshrs, uint64_t address)
{
    uint32_t sectors = 0;
    for (struct adm_cam_entry *entry = NULL;
         (entry = adm_cam_find(&mshrs->by_line, address, entry)) != NULL;) {
        sectors |= ADM_CONTAINER(entry, struct adm_mshr, by_line)->request.sectors;
    }
    return sectors;
}

struct adm_queue adm_mshr_fill(struct adm_mshrs *mshrs, struct adm_mshr *mshr)
{
    struct adm_queue complete = mshr->waiters;
    struct adm_cam_entry *others = NULL;
    if (mshr->cached) {
        adm_cam_remove(&mshrs->by_line, &mshr->by_line);
        others = adm_cam_find(&mshrs->by_line, mshr->by_line.key, NULL);
    }
    if (others != NULL) {
        complete.head = NULL;
        for (struct adamem_link *waiter; (waiter = adm_queue_pop(&mshr->waiters)) != NULL;) {
            if (!join(mshrs, others, waiter, waiter->cycle & ~(uint64_t)mshr->request.sectors)) {
                adm_queue_push(&complete, waiter);
            }
        }
    }
    adm_pool_give(&mshrs->pool, mshr);
    return complete;
}
