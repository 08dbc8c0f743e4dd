/*
 * The TLB of one SM: fully associative and LRU. It replaces a request's address with the physical
 * one and passes it on; the response goes straight back to the sender. A page without a frame gets
 * one here; if none is left, the request goes on untranslated and adamem_tlb_status() says so.
 *
 * Measured: the size, the policy, and that a miss costs the same for any page and any SM.
 * Left out: further TLB levels, which no measurement shows.
 */
#ifndef ADAMEM_TLB_H
#define ADAMEM_TLB_H

#include <adamem/clock.h>
#include <adamem/page_table.h>
#include <adamem/port.h>

#ifdef __cplusplus
extern "C" {
#endif

struct adamem_tlb_desc {
    uint32_t size;
    uint32_t sm; /* its number, for observers */
    double clock_mhz;
    uint32_t entries;
    double miss_cycles;
    struct adamem_page_table *pages; /* borrowed */
    const struct adamem_port *below;
};

struct adamem_tlb;

ADAMEM_API enum adamem_status adamem_tlb_create(const struct adamem_tlb_desc *desc,
                                                struct adamem_clock *clock, struct adamem_tlb **tlb,
                                                struct adamem_error *error);
ADAMEM_API void adamem_tlb_destroy(struct adamem_tlb *tlb);
/* One of this part's counters, or ADAMEM_NO_COUNTER. */
ADAMEM_API uint64_t adamem_tlb_counter(const struct adamem_tlb *tlb, const char *name);
ADAMEM_API const struct adamem_port *adamem_tlb_port(const struct adamem_tlb *tlb);
ADAMEM_API void adamem_tlb_flush(struct adamem_tlb *tlb);
/* ADAMEM_OK, or why a page could not be mapped. */
ADAMEM_API enum adamem_status adamem_tlb_status(const struct adamem_tlb *tlb,
                                                struct adamem_error *error);

#ifdef __cplusplus
}
#endif

#endif
