/* Between a cache and a user's prefetcher. */
#include "cache/prefetch.h"

#include "engine/part.h"

enum adamem_status adm_prefetch_init(struct adm_prefetch_unit *unit,
                                     const struct adamem_prefetcher *prefetcher,
                                     struct adamem_error *error)
{
    struct adamem_prefetcher *own = &unit->prefetcher;
    (void)adm_struct_in(own, sizeof *own, prefetcher);
    if (own->create != NULL && (own->context = own->create(own->context)) == NULL) {
        adm_cache_finish(unit->cache);
        return adm_no_memory(error);
    }
    return ADAMEM_OK;
}

void adm_prefetch_finish(struct adm_prefetch_unit *unit)
{
    if (unit->prefetcher.destroy != NULL) {
        unit->prefetcher.destroy(unit->prefetcher.context);
    }
}

static enum adamem_prefetch_result on_prefetch(const struct adamem_prefetch_event *event,
                                               uint64_t address, uint32_t sectors)
{
    struct adm_prefetch_unit *unit = ADM_CONTAINER(event, struct adm_prefetch_unit, event);
    struct adamem_request prefetch = {.address = address & ~(uint64_t)(event->line_bytes - 1),
                                      .time_ps = event->time_ps,
                                      .op = ADAMEM_OP_LOAD,
                                      .cache = unit->touch,
                                      .sectors = (uint8_t)(sectors & unit->cache->all_sectors),
                                      .space = unit->space,
                                      .tag = ADAMEM_NO_TAG,
                                      .site = event->site,
                                      .sm = event->sm};
    return prefetch.sectors != 0 ? unit->issue(unit, &prefetch) : ADAMEM_PREFETCH_PRESENT;
}

static struct adamem_prefetch_event event_of(const struct adm_prefetch_unit *unit,
                                             const struct adamem_request *request, uint64_t time_ps)
{
    return (struct adamem_prefetch_event){.size = sizeof unit->event,
                                          .unit = unit->cache->event.unit,
                                          .sm = request->sm,
                                          .op = (enum adamem_op)request->op,
                                          .address = request->address,
                                          .site = request->site,
                                          .time_ps = time_ps,
                                          .line_bytes = unit->cache->desc.line_bytes,
                                          .sectors = request->sectors};
}

void adm_prefetch_note_access(struct adm_prefetch_unit *unit, const struct adamem_request *access,
                              const struct adm_lookup *lookup, uint64_t time_ps)
{
    struct adamem_prefetch_event *event = &unit->event;
    unit->noted = true;
    unit->space = access->space;
    unit->touch = access->cache & ADM_COUNTED_TOUCH;
    *event = event_of(unit, access, time_ps);
    event->missed = lookup->missed & access->sectors;
    event->prefetch = on_prefetch;
    if (lookup->line != NULL && (lookup->line->prefetched & access->sectors)) {
        event->prefetched = lookup->line->prefetched & access->sectors & ~event->missed;
        lookup->line->prefetched &= (uint8_t)~access->sectors;
        unit->useful_sectors += adm_sector_count(event->prefetched);
        unit->late_sectors +=
            adm_sector_count(event->prefetched & adm_mshr_pending(unit->mshrs, access->address));
    }
}

void adm_prefetch_show_fill(struct adm_prefetch_unit *unit, const struct adm_mshr *mshr,
                            uint64_t time_ps)
{
    if (unit->prefetcher.fill != NULL && mshr->cached) {
        struct adamem_prefetch_event event = event_of(unit, &mshr->request, time_ps);
        event.address = mshr->by_line.key;
        event.prefetched = mshr->cause == NULL ? event.sectors : 0;
        unit->prefetcher.fill(unit->prefetcher.context, &event);
    }
}

enum adamem_prefetch_result adm_prefetch_mark(struct adm_prefetch_unit *unit,
                                              const struct adm_lookup *lookup)
{
    if (lookup->line == NULL) {
        return ADAMEM_PREFETCH_NO_ROOM;
    }
    lookup->line->prefetched |= (uint8_t)lookup->missed;
    unit->issued_sectors += adm_sector_count(lookup->missed);
    return ADAMEM_PREFETCH_ISSUED;
}
