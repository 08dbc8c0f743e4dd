/*
 * A sectored, set-associative cache, without timing: the tag store of both L1 and L2.
 *
 * A miss takes a whole line's slot and fetches only the sectors asked for. A store takes a slot
 * without fetching and records which bytes are valid. A write-back cache may also, as measured on
 * Ada's L2, clean a set that holds many dirty lines, and pass dirty victims through a FIFO.
 */
#ifndef ADAMEM_CACHE_H
#define ADAMEM_CACHE_H

#include <adamem/hash.h>
#include <adamem/policy.h>

#ifdef __cplusplus
extern "C" {
#endif

struct adamem_cache_desc {
    uint32_t size;
    uint32_t sets;
    uint32_t ways;         /* 1 to 1024 */
    uint32_t line_bytes;   /* a power of two */
    uint32_t sector_bytes; /* a power of two, at least an eighth of the line; 0 for no sectors */
    uint32_t write_back;   /* nonzero: stores leave dirty sectors */
    uint32_t dirty_limit;  /* a store first cleans a set with this many dirty lines; 0 never */
    uint32_t fills_per_write_back;      /* the FIFO pops once in so many fills; 0 for no FIFO */
    const struct adamem_hash *index;    /* borrowed; NULL for the line number modulo `sets` */
    const struct adamem_policy *policy; /* copied; NULL for LRU */
    uint64_t seed;
};

struct adamem_cache_outcome {
    uint32_t size;
    uint32_t set;
    uint32_t missed;       /* a mask of the sectors that were not there */
    uint32_t written_back; /* how many dirty sectors left */
    bool line_hit;         /* the tag was there */
    bool evicted;
    uint64_t evicted_address;
};

/* A read-only view of one way. */
struct adamem_cache_way {
    uint32_t size;
    bool used;
    bool queued;      /* in the write-back FIFO */
    uint64_t address; /* of the line: its tag */
    uint32_t valid;   /* sector masks */
    uint32_t dirty;
    uint32_t partial; /* only some of the bytes are valid */
    uint32_t state;   /* the policy's */
};

struct adamem_cache;

ADAMEM_API enum adamem_status adamem_cache_create(const struct adamem_cache_desc *desc,
                                                  struct adamem_cache **cache,
                                                  struct adamem_error *error);
ADAMEM_API void adamem_cache_destroy(struct adamem_cache *cache);
/*
 * Loads or stores `bytes` bytes, cut at the end of the line; what misses is there at once. True if
 * every sector was there. `outcome` may be NULL.
 */
ADAMEM_API bool adamem_cache_access(struct adamem_cache *cache, enum adamem_op op, uint64_t address,
                                    uint32_t bytes, struct adamem_cache_outcome *outcome);
/* Empties the cache, and returns how many sectors were dirty. */
ADAMEM_API uint64_t adamem_cache_flush(struct adamem_cache *cache);
/* False past the last set or way. */
ADAMEM_API bool adamem_cache_view(const struct adamem_cache *cache, uint32_t set, uint32_t way,
                                  struct adamem_cache_way *view);

/* The tag stores of a whole GPU, to view; NULL past the last. A reset replaces them. */
ADAMEM_API const struct adamem_cache *adamem_gpu_l1_cache(const struct adamem_gpu *gpu,
                                                          uint32_t sm);
ADAMEM_API const struct adamem_cache *adamem_gpu_l2_cache(const struct adamem_gpu *gpu,
                                                          uint32_t slice);

#ifdef __cplusplus
}
#endif

#endif
