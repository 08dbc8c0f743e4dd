/* Misses in flight, and the requests that wait for them: the same for L1 and L2. */
#ifndef ADM_FETCH_H
#define ADM_FETCH_H

#include "base/queue.h"
#include "memory/cache.h"

enum { ADM_MAX_FETCHES = UINT16_MAX };

struct adm_fetch {
    struct adamem_request request; /* what went below */
    struct adm_queue waiters;
    struct adm_line *line;     /* whose slot it fills, unless that was taken since; or NULL */
    struct adm_fetch *sibling; /* a ring of the fetches in flight for that line */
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

static inline uint16_t adm_fetch_note(const struct adm_fetches *fetches,
                                      const struct adm_fetch *fetch)
{
    return (uint16_t)(fetch - fetches->all + 1);
}

/* Starts a fetch of `sectors` for `cause`, into `line` or past the cache. One must be available. */
static inline struct adm_fetch *adm_fetch_start(struct adm_fetches *fetches,
                                                const struct adamem_request *cause,
                                                uint32_t sectors, struct adm_line *line,
                                                const struct adamem_port *reply)
{
    struct adm_fetch *fetch = adm_pool_take(&fetches->pool);
    fetch->request = *cause;
    fetch->request.reply = reply;
    fetch->request.sectors = (uint8_t)sectors;
    fetch->waiters.head = NULL;
    fetch->line = line;
    fetch->sibling = fetch;
    if (line != NULL && line->fetch != 0) {
        struct adm_fetch *other = &fetches->all[line->fetch - 1];
        fetch->sibling = other->sibling;
        other->sibling = fetch;
    } else if (line != NULL) {
        line->fetch = adm_fetch_note(fetches, fetch);
    }
    return fetch;
}

/* Has a request wait for one of a ring's fetches that it needs. False if it needs none. */
static inline bool adm_fetch_join(struct adm_fetch *ring, struct adamem_request *request)
{
    struct adm_fetch *fetch = ring;
    do {
        if (fetch->request.sectors & request->sectors) {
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

/* Ends a fetch that has arrived, and returns the requests that now have all their sectors. */
static inline struct adm_queue adm_fetch_end(struct adm_fetches *fetches, struct adm_fetch *fetch)
{
    struct adm_queue served = fetch->waiters;
    struct adm_fetch *others = fetch->sibling != fetch ? fetch->sibling : NULL;
    if (fetch->line != NULL && fetch->line->fetch == adm_fetch_note(fetches, fetch)) {
        fetch->line->fetch = others != NULL ? adm_fetch_note(fetches, others) : 0;
    }
    if (others != NULL) {
        struct adm_fetch *before = others;
        while (before->sibling != fetch) {
            before = before->sibling;
        }
        before->sibling = others;
        served.head = NULL;
        for (struct adamem_link *link; (link = adm_queue_pop(&fetch->waiters)) != NULL;) {
            if (!adm_fetch_join(others, adm_request_of(link))) {
                adm_queue_push(&served, link);
            }
        }
    }
    adm_pool_give(&fetches->pool, fetch);
    return served;
}

#endif
