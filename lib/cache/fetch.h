/*
 * Misses in flight, and the requests that wait for them: the same for L1 and L2. The request that
 * missed goes below itself, changed into the fetch, and is changed back when it returns.
 */
#ifndef ADM_FETCH_H
#define ADM_FETCH_H

#include "cache/cache.h"
#include "engine/queue.h"

enum { ADM_MAX_FETCHES = UINT16_MAX };

/* What a request was before a part sent it on as its own. */
struct adm_detour {
    const struct adamem_port *reply;
    void *note;
    uint64_t address;
};

static inline void adm_detour_start(struct adm_detour *detour, struct adamem_request *request,
                                    const struct adamem_port *reply)
{
    *detour = (struct adm_detour){request->reply, request->note, request->address};
    request->reply = reply;
    request->note = detour;
}

static inline void adm_detour_end(struct adamem_request *request)
{
    const struct adm_detour *detour = request->note;
    request->reply = detour->reply;
    request->address = detour->address;
    request->note = detour->note;
}

struct adm_fetch {
    struct adm_detour detour;
    struct adm_queue waiters;
    struct adm_line *line;     /* whose slot it fills, unless that was taken since; or NULL */
    struct adm_fetch *sibling; /* a ring of the fetches in flight for that line */
    uint8_t sectors;
    uint8_t cause_sectors;
    uint8_t cause_op;
};

struct adm_fetches {
    struct adm_pool pool;
    struct adm_fetch *all;
};

static inline struct adm_fetches adm_fetches_make(struct adm_arena *arena, uint32_t count)
{
    struct adm_pool pool = adm_pool_make(arena, count, sizeof(struct adm_fetch));
    return (struct adm_fetches){pool, (struct adm_fetch *)(void *)pool.fresh};
}

static inline uint16_t adm_fetch_number(const struct adm_fetches *fetches,
                                        const struct adm_fetch *fetch)
{
    return (uint16_t)(fetch - fetches->all + 1);
}

/* Turns a request into a fetch of `sectors`, into `line` or past the cache. One must be free. */
static inline void adm_fetch_start(struct adm_fetches *fetches, struct adamem_request *request,
                                   uint32_t sectors, struct adm_line *line,
                                   const struct adamem_port *reply)
{
    struct adm_fetch *fetch = adm_pool_take(&fetches->pool);
    adm_detour_start(&fetch->detour, request, reply);
    fetch->cause_sectors = request->sectors;
    fetch->cause_op = request->op;
    fetch->sectors = request->sectors = (uint8_t)sectors;
    fetch->waiters.head = NULL;
    fetch->line = line;
    fetch->sibling = fetch;
    if (line != NULL && line->fetch != 0) {
        struct adm_fetch *other = &fetches->all[line->fetch - 1];
        fetch->sibling = other->sibling;
        other->sibling = fetch;
    } else if (line != NULL) {
        line->fetch = adm_fetch_number(fetches, fetch);
    }
}

/* Has a request wait for one of a ring's fetches that it needs. False if it needs none. */
static inline bool adm_fetch_join(struct adm_fetch *ring, struct adamem_request *request)
{
    struct adm_fetch *fetch = ring;
    do {
        if (fetch->sectors & request->sectors) {
            adm_queue_push(&fetch->waiters, &request->link);
            return true;
        }
        fetch = fetch->sibling;
    } while (fetch != ring);
    return false;
}

/* The same for the fetches of a line. */
static inline bool adm_fetch_join_line(const struct adm_fetches *fetches,
                                       const struct adm_line *line, struct adamem_request *request)
{
    return line->fetch != 0 && adm_fetch_join(&fetches->all[line->fetch - 1], request);
}

/*
 * Drops a line's note of a fetch that has ended; call it before starting or joining one. Dropping
 * the note at the fill would cost the host a cache miss each time.
 */
static inline void adm_fetch_check_line(const struct adm_fetches *fetches, struct adm_line *line)
{
    if (line != NULL && line->fetch != 0) {
        const struct adm_fetch *fetch = &fetches->all[line->fetch - 1];
        if (fetch->line != line || fetch->detour.address != line->address) {
            line->fetch = 0;
        }
    }
}

/* Ends a fetch that has returned, and gives the requests that now have all their sectors. */
static inline struct adm_queue adm_fetch_end(struct adm_fetches *fetches,
                                             struct adamem_request *cause)
{
    struct adm_fetch *fetch = cause->note;
    adm_detour_end(cause);
    cause->sectors = fetch->cause_sectors;
    cause->op = fetch->cause_op;
    cause->link.next = fetch->waiters.head;
    struct adm_queue served = {&cause->link, NULL};
    if (fetch->line != NULL && fetch->sibling != fetch) {
        struct adm_fetch *others = fetch->sibling;
        struct adm_fetch *before = others;
        while (before->sibling != fetch) {
            before = before->sibling;
        }
        before->sibling = others;
        if (fetch->line->fetch == adm_fetch_number(fetches, fetch)) {
            fetch->line->fetch = adm_fetch_number(fetches, others);
        }
        struct adm_queue waiters = served;
        served.head = NULL;
        for (struct adamem_link *link; (link = adm_queue_pop(&waiters)) != NULL;) {
            if (!adm_fetch_join(others, adm_request_of(link))) {
                adm_queue_push(&served, link);
            }
        }
    }
    fetch->line = NULL;
    adm_pool_give(&fetches->pool, fetch);
    return served;
}

#endif
