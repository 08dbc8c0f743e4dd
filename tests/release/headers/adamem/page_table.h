/*
 * The page table: a frame for each virtual page, given when the page is first mapped and never
 * moved.
 *
 * Measured: the page size, and that one allocation was one contiguous physical run.
 * Left out: small pages, page faults and the walk itself, whose cost is the TLB's miss latency.
 */
#ifndef ADAMEM_PAGE_TABLE_H
#define ADAMEM_PAGE_TABLE_H

#include <adamem/adamem.h>

#ifdef __cplusplus
extern "C" {
#endif

enum adamem_placement {
    ADAMEM_PLACEMENT_MODULO,   /* the page modulo the frame count, or else the next free frame */
    ADAMEM_PLACEMENT_IDENTITY, /* the page's own number; beyond the last frame is an error */
    ADAMEM_PLACEMENT_RANDOM    /* a frame drawn from the seed and the page, or the next free one */
};

struct adamem_page_table_desc {
    uint32_t size;
    enum adamem_placement placement;
    uint64_t page_bytes; /* a power of two */
    uint64_t frames;
    uint64_t seed;
    /* Explicit pairs of virtual and physical address, placed first. Pages may share a frame. */
    const uint64_t *pairs;
    size_t pair_count; /* half the length of `pairs` */
};

struct adamem_page_table;

ADAMEM_API enum adamem_status adamem_page_table_create(const struct adamem_page_table_desc *desc,
                                                       struct adamem_page_table **table,
                                                       struct adamem_error *error);
ADAMEM_API void adamem_page_table_destroy(struct adamem_page_table *table);
/*
 * Gives a frame to each page of the range that has none. ADAMEM_INVALID when frames run out.
 * A failure changes nothing.
 */
ADAMEM_API enum adamem_status adamem_page_table_map(struct adamem_page_table *table,
                                                    uint64_t address, uint64_t bytes,
                                                    struct adamem_error *error);
/* False if the page has no frame. */
ADAMEM_API bool adamem_page_table_translate(const struct adamem_page_table *table, uint64_t address,
                                            uint64_t *physical);
ADAMEM_API uint64_t adamem_page_table_page_bytes(const struct adamem_page_table *table);

#ifdef __cplusplus
}
#endif

#endif
