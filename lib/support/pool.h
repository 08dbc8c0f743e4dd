/*
 * A pool: a fixed number of items of one type, to take and give back.
 *
 *   ADM_POOL(struct mshr) pool;
 *   adm_pool_init(&pool, arena, 256);
 *   struct mshr *mshr = adm_pool_take(&pool);    one must be available
 *   adm_pool_give(&pool, mshr);
 *
 * The item given back last is the next one taken, and items that were never needed are never
 * touched. An item's first bytes are overwritten while it is free.
 */
#ifndef ADM_POOL_H
#define ADM_POOL_H

#include "support/arena.h"
#include "support/bits.h"

#include <string.h>

struct adm_pool {
    void *freed; /* a list through the items' first bytes */
    char *unused;
    uint32_t available;
    uint32_t count;
};

/* Items pass through `item`, so that the compiler checks their type. */
#define ADM_POOL(type)                                                                             \
    struct {                                                                                       \
        struct adm_pool any;                                                                       \
        type *item; /* NOLINT(bugprone-macro-parentheses): a type cannot be in parentheses */      \
    }

/* No item shares one of the host's cache lines with another. */
#define ADM_POOL_ITEM_BYTES(pool)                                                                  \
    ((sizeof *(pool)->item + ADM_HOST_LINE_BYTES - 1) / ADM_HOST_LINE_BYTES * ADM_HOST_LINE_BYTES)

#define adm_pool_init(pool, arena, count)                                                          \
    ((pool)->any = (struct adm_pool){                                                              \
         NULL, adm_arena_take(arena, count, ADM_POOL_ITEM_BYTES(pool)), count, count})
#define adm_pool_take(pool)                                                                        \
    ((pool)->item = adm_pool_take_any(&(pool)->any, ADM_POOL_ITEM_BYTES(pool)))
#define adm_pool_give(pool, given) adm_pool_give_any(&(pool)->any, (pool)->item = (given))
#define adm_pool_available(pool) ((pool)->any.available)
#define adm_pool_in_use(pool) ((pool)->any.count - (pool)->any.available)

static inline void *adm_pool_take_any(struct adm_pool *pool, size_t item_bytes)
{
    void *item = pool->freed;
    pool->available--;
    if (item != NULL) {
        memcpy(&pool->freed, item, sizeof pool->freed);
        for (size_t at = 0; pool->freed != NULL && at < item_bytes; at += ADM_HOST_LINE_BYTES) {
            ADM_PREFETCH((char *)pool->freed + at);
        }
        return item;
    }
    item = pool->unused;
    pool->unused += item_bytes;
    return item;
}

static inline void adm_pool_give_any(struct adm_pool *pool, void *item)
{
    memcpy(item, &pool->freed, sizeof pool->freed);
    pool->freed = item;
    pool->available++;
}

#endif
