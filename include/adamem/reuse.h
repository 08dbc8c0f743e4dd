/*
 * Why a cache missed. Give it one cache's accesses in order, each with what the real cache missed.
 * It compares them with a fully associative LRU cache of the same lines and sectors:
 *
 *   compulsory  a cache of any size would have missed the sector
 *   capacity    the fully associative cache of the same size misses it too
 *   conflict    that cache has it, so the index function or the replacement policy lost it
 *
 * The same pass gives that cache's misses at every size: the miss-ratio curve. All counts are in
 * sectors. It needs no GPU, and its memory follows the distinct lines, at 60 to 120 bytes each.
 */
#ifndef ADAMEM_REUSE_H
#define ADAMEM_REUSE_H

#include <adamem/adamem.h>

#ifdef __cplusplus
extern "C" {
#endif

struct adamem_reuse_desc {
    uint32_t size;
    uint32_t line_bytes;   /* a power of two */
    uint32_t sector_bytes; /* a power of two, at least an eighth of the line; 0 for no sectors */
    uint64_t lines;        /* that the real cache holds: sets times ways */
};

/* One look-up. Bit i of each mask is sector i of the line that holds `address`. */
struct adamem_reuse_access {
    uint32_t size;
    uint32_t sectors; /* that it reads; only these are counted */
    uint64_t address;
    uint32_t missed;  /* of those, the ones that the real cache lacked */
    uint32_t filled;  /* that it brings in without reading them, as a store or a prefetch does */
    uint32_t dropped; /* that it makes stale, so that their next miss is compulsory */
    bool bypass;      /* it neither takes nor refreshes a line, and its misses are compulsory */
};

struct adamem_reuse_counts {
    uint32_t size;
    uint64_t sectors; /* read */
    uint64_t compulsory;
    uint64_t capacity;
    uint64_t conflict;
};

struct adamem_reuse;

ADAMEM_API enum adamem_status adamem_reuse_create(const struct adamem_reuse_desc *desc,
                                                  struct adamem_reuse **reuse,
                                                  struct adamem_error *error);
ADAMEM_API void adamem_reuse_destroy(struct adamem_reuse *reuse);
/*
 * Takes the next access, and adds its sectors and misses to `counts`, which may be NULL. Pass one
 * struct for a total, or one for each array. A failure changes nothing.
 */
ADAMEM_API enum adamem_status adamem_reuse_add(struct adamem_reuse *reuse,
                                               const struct adamem_reuse_access *access,
                                               struct adamem_reuse_counts *counts);
/* The real cache was emptied, and holds `lines` from now on. The curve goes on adding up. */
ADAMEM_API void adamem_reuse_flush(struct adamem_reuse *reuse, uint64_t lines);
/*
 * Writes to `misses[i]` the sectors that a fully associative LRU cache of `lines[i]` lines would
 * have missed. It is quickest with the sizes in rising order.
 */
ADAMEM_API void adamem_reuse_curve(const struct adamem_reuse *reuse, const uint64_t *lines,
                                   uint64_t *misses, size_t count);

#ifdef __cplusplus
}
#endif

#endif
