/* Queues and pools that need no memory beyond their items. */
#ifndef ADM_QUEUE_H
#define ADM_QUEUE_H

#include "support/arena.h"
#include "support/bits.h"

#include <adamem/port.h>

#include <string.h>

/* First in, first out. Zero is an empty queue. */
struct adm_queue {
    struct adamem_link *head;
    struct adamem_link *tail;
};

static inline void adm_queue_push(struct adm_queue *queue, struct adamem_link *link)
{
    link->next = NULL;
    if (queue->head == NULL) {
        queue->head = link;
    } else {
        queue->tail->next = link;
    }
    queue->tail = link;
}

/* NULL if it is empty. */
static inline struct adamem_link *adm_queue_pop(struct adm_queue *queue)
{
    struct adamem_link *link = queue->head;
    if (link != NULL) {
        queue->head = link->next;
    }
    return link;
}

/* A request starts with its link. */
static inline struct adamem_request *adm_request_of(struct adamem_link *link)
{
    return (struct adamem_request *)link;
}

/* A fixed number of items. The last one freed is the next one taken, while it is still cached. */
struct adm_pool {
    void *freed; /* a list through the items' first bytes */
    char *fresh;
    uint32_t item_bytes;
    uint32_t available;
};

static inline struct adm_pool adm_pool_make(struct adm_arena *arena, uint32_t count,
                                            size_t item_bytes)
{
    return (struct adm_pool){NULL, adm_arena_take(arena, count, item_bytes), (uint32_t)item_bytes,
                             count};
}

/* One must be available. */
static inline void *adm_pool_take(struct adm_pool *pool)
{
    void *item = pool->freed;
    pool->available--;
    if (item != NULL) {
        memcpy(&pool->freed, item, sizeof pool->freed);
        ADM_PREFETCH(pool->freed);
        return item;
    }
    item = pool->fresh;
    pool->fresh += pool->item_bytes;
    return item;
}

static inline void adm_pool_give(struct adm_pool *pool, void *item)
{
    memcpy(item, &pool->freed, sizeof pool->freed);
    pool->freed = item;
    pool->available++;
}

/*
 * Items of one size that all the parts on a clock draw from, so that the one just freed anywhere is
 * the next one used. Each part adds as many as it can hold, and keeps its own count.
 */
struct adm_stock {
    struct adm_pool pool;
    char *fresh_end;
    struct adm_stock_region {
        struct adm_stock_region *next;
        char *start;
        char *end;
    } * regions;
};

static inline void adm_stock_add(struct adm_stock *stock, struct adm_arena *arena, uint32_t count,
                                 size_t item_bytes)
{
    struct adm_stock_region *region = adm_arena_take(arena, 1, sizeof *region);
    char *items = adm_arena_take(arena, count, item_bytes);
    if (region != NULL && items != NULL) {
        *region = (struct adm_stock_region){stock->regions, items, items + count * item_bytes};
        stock->regions = region;
        stock->pool.item_bytes = (uint32_t)item_bytes;
    }
}

static inline void *adm_stock_take(struct adm_stock *stock)
{
    if (ADM_UNLIKELY(stock->pool.freed == NULL) && stock->pool.fresh == stock->fresh_end) {
        stock->pool.fresh = stock->regions->start;
        stock->fresh_end = stock->regions->end;
        stock->regions = stock->regions->next;
    }
    return adm_pool_take(&stock->pool);
}

static inline void adm_stock_give(struct adm_stock *stock, void *item)
{
    adm_pool_give(&stock->pool, item);
}

/* A request, like most things that links are part of, spans two of the host's cache lines. */
static inline void adm_prefetch_link(const struct adamem_link *link)
{
    if (link != NULL) {
        ADM_PREFETCH(link);
        ADM_PREFETCH((const char *)link + ADM_HOST_LINE_BYTES);
    }
}

static inline void adm_expect(const struct adamem_port *port, const struct adamem_request *request)
{
    if (port->expect != NULL) {
        port->expect(port->context, request);
    }
}

/* A sender's side of a link: it holds requests back while an earlier one waits at the door. */
struct adm_outbox {
    const struct adamem_port *below;
    struct adm_queue held;
    bool blocked;
};

static inline void adm_outbox_send(struct adm_outbox *outbox, struct adamem_request *request)
{
    if (outbox->blocked) {
        adm_queue_push(&outbox->held, &request->link);
    } else {
        outbox->blocked = !outbox->below->send(outbox->below->context, request);
    }
}

static inline void adm_outbox_wake(struct adm_outbox *outbox)
{
    outbox->blocked = false;
    while (!outbox->blocked && outbox->held.head != NULL) {
        adm_outbox_send(outbox, adm_request_of(adm_queue_pop(&outbox->held)));
    }
}

static inline void adm_respond(struct adamem_request *request, uint64_t time_ps)
{
    request->time_ps = time_ps;
    request->reply->respond(request->reply->context, request);
}

static inline void adm_wake(const struct adamem_port *sender)
{
    sender->wake(sender->context);
}

/* An untimed access. Below a port that takes none, everything counts as DRAM. */
static inline void adm_touch(const struct adamem_port *port, struct adamem_request *request)
{
    request->level = ADAMEM_LEVEL_DRAM;
    if (port->touch != NULL) {
        port->touch(port->context, request);
    }
}

#endif
