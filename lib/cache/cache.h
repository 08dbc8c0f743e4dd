/* The sectored cache as L1 and L2 use it. */
#ifndef ADM_CACHE_H
#define ADM_CACHE_H

#include "support/arena.h"

#include <adamem/cache.h>
#include <adamem/port.h>

struct adm_line {
    uint64_t address;
    uint8_t valid; /* sectors that are there, or on their way */
    uint8_t dirty;
    uint8_t partial;
    uint8_t queued;  /* its place in the set's write-back FIFO, from 1; 0 if it is not in it */
    uint16_t fetch;  /* the owner's note of a fetch in flight; a new line starts with 0 */
    uint16_t stored; /* the set's count of stores when it was last stored to */
};

/* One from cleaning, one from the FIFO, and the victim. */
enum { ADM_MAX_WRITE_BACKS = 3 };

struct adm_lookup {
    struct adm_line *line; /* NULL if the access bypassed the cache */
    uint32_t missed;       /* the sectors that were not there */
    bool line_hit;
    bool evicted;
    uint64_t evicted_address;
    uint32_t write_back_count;
    struct {
        uint64_t address;
        uint32_t sectors;
    } write_backs[ADM_MAX_WRITE_BACKS];
};

/* Zeroed memory is an empty cache. A set is a header, a byte, a state and a line for each way. */
struct adamem_cache {
    char *sets;
    uint32_t set_bytes;
    uint32_t state_offset;
    uint32_t line_offset;
    uint32_t ways;      /* in use */
    uint32_t set_count; /* in use */
    uint32_t line_shift;

    uint32_t all_sectors;
    uint32_t lines_used;
    uint32_t prefetch_bytes; /* of a set */
    struct adamem_policy policy;
    struct adamem_policy_event event;
    struct adamem_cache_desc desc;
    uint64_t (*written)[2]; /* for each line with partial sectors, its valid bytes */
    uint64_t sector_bytes[ADAMEM_MAX_SECTORS][2]; /* each sector's byte mask */
    bool *eligible;
    struct adm_arena arena; /* of a cache that stands alone */
};

/* Takes its memory from `arena`. After success, adm_cache_finish() must follow in the end. */
enum adamem_status adm_cache_init(struct adamem_cache *cache, const struct adamem_cache_desc *given,
                                  uint32_t unit, struct adm_arena *arena,
                                  struct adamem_error *error);
void adm_cache_finish(struct adamem_cache *cache);
/* Flushes the cache and uses only so many of its sets and ways from now on. */
void adm_cache_resize(struct adamem_cache *cache, uint32_t sets, uint32_t ways);

uint32_t adm_cache_set_of(const struct adamem_cache *cache, uint64_t address);
/* Has the host start to load what a request to this set will need. */
void adm_cache_expect(const struct adamem_cache *cache, uint32_t set,
                      const struct adamem_request *request);
/* Looks without changing anything; NULL if the line is not there. */
struct adm_line *adm_cache_find(const struct adamem_cache *cache, uint32_t set, uint64_t address);
/*
 * Performs a request. If any of the sectors that it reads is missing, those of `wider` are fetched
 * too. What `missed` names counts as valid at once, so the caller keeps track of fetches.
 */
void adm_cache_access(struct adamem_cache *cache, uint32_t set,
                      const struct adamem_request *request, uint32_t wider, bool allocate,
                      struct adm_lookup *lookup);

/* Whether all that a request reads is there or on its way. */
static inline bool adm_cache_holds(const struct adamem_cache *cache, uint32_t set,
                                   const struct adamem_request *request)
{
    const struct adm_line *line = adm_cache_find(cache, set, request->address);
    return line != NULL && (request->sectors & ~line->valid) == 0;
}

/* Sets a request's line, sectors and bytes to those of a span, cut at the end of the line. */
void adm_request_span(struct adamem_request *request, uint64_t address, uint64_t bytes,
                      uint32_t line_bytes, uint32_t sector_bytes);

#endif
