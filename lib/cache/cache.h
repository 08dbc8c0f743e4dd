/*
 * The tag store that L1 and L2 share. It knows which sectors of which lines are there, and nothing
 * of time. tags.c performs an access, write_back.c decides what leaves, and cache.c makes one.
 */
#ifndef ADM_CACHE_H
#define ADM_CACHE_H

#include "support/arena.h"
#include "support/bits.h"

#include <adamem/cache.h>
#include <adamem/port.h>

enum { ADM_MAX_WAYS = 1024 };

/* The masks have a bit for each sector. */
struct adm_line {
    uint64_t address;
    uint8_t valid; /* there, or on their way */
    uint8_t dirty;
    uint8_t partial;         /* only some of their bytes have been stored */
    uint8_t prefetched;      /* and not used since */
    uint8_t fifo_place;      /* in the set's write-back FIFO, from 1; 0 if it is not in it */
    bool may_be_filling : 1; /* false if it is known that no MSHR is filling it */
    bool counted : 1;        /* a store that the counters saw has dirtied it */
    uint16_t last_store;     /* the set's `stores` when it was last stored to */
};

/* In memory this is followed by the policy's state for each way, and then by the ways' lines. */
struct adm_set {
    uint32_t accesses;
    uint16_t used_ways; /* ways fill in order and are never emptied one by one */
    uint16_t dirty_lines;
    uint16_t stores;
    uint16_t fifo_length;
    uint16_t fills_since_pop; /* of the FIFO */
    uint8_t host_spare[2];
    uint8_t host_fingerprints[];
};

/* One access can clean the set, pop its FIFO and evict a line. */
enum { ADM_MAX_WRITE_BACKS = 3 };

/* What an access found and did. */
struct adm_lookup {
    struct adm_line *line; /* NULL if the access bypassed the cache */
    uint32_t missed;       /* the sectors that were not there */
    bool line_hit;
    bool evicted;
    uint64_t evicted_address;
    uint32_t write_back_count;
    struct adm_line write_backs[ADM_MAX_WRITE_BACKS]; /* as they were before they were cleaned */
};

struct adamem_cache {
    char *sets; /* zeroed memory is an empty set */
    uint32_t set_bytes;
    uint32_t state_offset;
    uint32_t line_offset;
    uint32_t ways;        /* in use */
    uint32_t set_count;   /* in use */
    uint32_t own_ways;    /* that each set can fill for certain */
    uint32_t spare_lines; /* for further ways, of the sets that come first */
    uint32_t spare_lines_used;
    uint32_t line_shift;
    uint32_t all_sectors;
    uint32_t lines_used;
    uint32_t host_prefetch_bytes; /* of a set */
    struct adamem_policy policy;
    struct adamem_policy_event event;
    struct adamem_cache_desc desc;
    uint64_t (*stored_bytes)[2];                  /* of each line that has partial sectors */
    uint64_t sector_bytes[ADAMEM_MAX_SECTORS][2]; /* each sector's byte mask */
    bool *eligible;
    struct adm_arena arena; /* of a cache that stands alone */
};

static inline struct adm_set *adm_set_at(const struct adamem_cache *cache, uint32_t set)
{
    return (struct adm_set *)(void *)(cache->sets + (size_t)set * cache->set_bytes);
}

static inline struct adm_line *adm_set_lines(const struct adamem_cache *cache, struct adm_set *set)
{
    return (struct adm_line *)(void *)((char *)set + cache->line_offset);
}

static inline uint32_t *adm_set_states(const struct adamem_cache *cache, struct adm_set *set)
{
    return (uint32_t *)(void *)((char *)set + cache->state_offset);
}

/* Takes its memory from `arena`. After success, adm_cache_finish() must follow in the end. */
enum adamem_status adm_cache_init(struct adamem_cache *cache, const struct adamem_cache_desc *given,
                                  uint32_t unit, struct adm_arena *arena,
                                  struct adamem_error *error);
void adm_cache_finish(struct adamem_cache *cache);
/* Flushes the cache and uses only so many of its sets and ways from now on, with room for the data
 * of `lines`: at least one for each set. */
void adm_cache_resize(struct adamem_cache *cache, uint32_t sets, uint32_t ways, uint32_t lines);
/* As adamem_cache_flush(), and hands each dirty line to `write_back`, which may be NULL. */
uint64_t adm_cache_flush(struct adamem_cache *cache,
                         void (*write_back)(void *context, const struct adm_line *line),
                         void *context);

uint32_t adm_cache_set_of(const struct adamem_cache *cache, uint64_t address);
/* Looks without changing anything; NULL if the line is not there. */
struct adm_line *adm_cache_find(const struct adamem_cache *cache, uint32_t set, uint64_t address);
/*
 * Performs a request. If a sector that it reads is missing, or it reads none, those of `wider`
 * count as wanted too. What missed is marked valid at once, so the caller must keep an MSHR for it.
 */
void adm_cache_access(struct adamem_cache *cache, uint32_t set,
                      const struct adamem_request *request, uint32_t wider, bool allocate,
                      struct adm_lookup *lookup);
/* Prefetches the host's memory that a request to this set will need. */
void adm_host_expect_access(const struct adamem_cache *cache, uint32_t set,
                            const struct adamem_request *request);

/* Whether a request names sectors, and all of them are there or on their way. */
static inline bool adm_cache_holds(const struct adamem_cache *cache, uint32_t set,
                                   const struct adamem_request *request)
{
    const struct adm_line *line = adm_cache_find(cache, set, request->address);
    return line != NULL && request->sectors != 0 && (request->sectors & ~line->valid) == 0;
}

/* Adds the bytes of whole sectors to a mask. */
static inline void adm_cache_bytes_of(const struct adamem_cache *cache, uint32_t sectors,
                                      uint64_t bytes[2])
{
    for (; sectors != 0; sectors &= sectors - 1) {
        bytes[0] |= cache->sector_bytes[adm_lowest_bit(sectors)][0];
        bytes[1] |= cache->sector_bytes[adm_lowest_bit(sectors)][1];
    }
}

/* For tags.c, from write_back.c. Those with a `lookup` add their write-backs to it. */
void adm_set_clean_stalest(const struct adamem_cache *cache, struct adm_set *set,
                           struct adm_lookup *lookup);
void adm_set_mark_dirty(const struct adamem_cache *cache, struct adm_set *set,
                        struct adm_line *line, uint32_t sectors);
/* Frees one of the ways that a set has filled, and returns it. */
uint32_t adm_set_evict(struct adamem_cache *cache, struct adm_set *set, struct adm_lookup *lookup);

#endif
