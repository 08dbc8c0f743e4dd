/*
 * A cache's prefetch unit. It shows accesses and fills to a user's prefetcher, turns what that asks
 * for into requests, and keeps the score: a prefetched sector is useful if an access comes to it
 * while it is in the cache, and also late if it is then still on its way.
 */
#ifndef ADM_PREFETCH_H
#define ADM_PREFETCH_H

#include "cache/mshr.h"

#include <adamem/prefetcher.h>

struct adm_prefetch_unit {
    bool noted;    /* `event` is an access that the prefetcher has not seen yet */
    uint8_t space; /* of that access */
    uint8_t touch; /* ADM_COUNTED_TOUCH if it is one */
    struct adamem_prefetcher prefetcher; /* `access` is NULL if there is none */
    struct adamem_prefetch_event event;
    struct adamem_cache *cache;
    const struct adm_mshrs *mshrs;
    /* The cache's part of a prefetch. It ends with adm_prefetch_mark(). */
    enum adamem_prefetch_result (*issue)(struct adm_prefetch_unit *unit,
                                         struct adamem_request *prefetch);
    uint64_t issued_sectors;
    uint64_t useful_sectors;
    uint64_t late_sectors;
};

/*
 * Sets up a unit whose `cache`, `mshrs` and `issue` are filled in. `prefetcher` may be NULL. A
 * failure finishes the cache too; after success, adm_prefetch_finish() must follow in the end.
 */
enum adamem_status adm_prefetch_init(struct adm_prefetch_unit *unit,
                                     const struct adamem_prefetcher *prefetcher,
                                     struct adamem_error *error);
void adm_prefetch_finish(struct adm_prefetch_unit *unit);

void adm_prefetch_note_access(struct adm_prefetch_unit *unit, const struct adamem_request *access,
                              const struct adm_lookup *lookup, uint64_t time_ps);

/* Notes an access just after its look-up, while the cache still holds the request. */
static inline void adm_prefetch_note(struct adm_prefetch_unit *unit,
                                     const struct adamem_request *access,
                                     const struct adm_lookup *lookup, uint64_t time_ps)
{
    if (ADM_UNLIKELY(unit->prefetcher.access != NULL)) {
        adm_prefetch_note_access(unit, access, lookup, time_ps);
    }
}

/* Shows the prefetcher the access that was noted, once that has taken its own MSHR. */
static inline void adm_prefetch_run(struct adm_prefetch_unit *unit)
{
    if (ADM_UNLIKELY(unit->noted)) {
        unit->noted = false;
        unit->prefetcher.access(unit->prefetcher.context, &unit->event);
    }
}

void adm_prefetch_show_fill(struct adm_prefetch_unit *unit, const struct adm_mshr *mshr,
                            uint64_t time_ps);

/* Notes the look-up of a prefetch, and says whether its missing sectors are to be read. */
enum adamem_prefetch_result adm_prefetch_mark(struct adm_prefetch_unit *unit,
                                              const struct adm_lookup *lookup);

#endif
