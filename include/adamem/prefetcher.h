/*
 * Prefetchers. Each L1, or each L2 slice, has its own. It sees that cache's accesses and fills, and
 * may ask for lines. A prefetch is a miss like any other: it takes a line, an MSHR and bandwidth.
 * Ada has no known data prefetcher, so no preset uses one.
 */
#ifndef ADAMEM_PREFETCHER_H
#define ADAMEM_PREFETCHER_H

#include <adamem/adamem.h>

#ifdef __cplusplus
extern "C" {
#endif

enum adamem_prefetch_result {
    ADAMEM_PREFETCH_ISSUED,
    ADAMEM_PREFETCH_PRESENT,  /* the sectors are there, or on their way */
    ADAMEM_PREFETCH_NO_ROOM,  /* dropped: no MSHR is free, or the way below is stalled */
    ADAMEM_PREFETCH_ELSEWHERE /* dropped: at L1 in another page, at L2 in another slice */
};

/* An access or a fill. Addresses are virtual at L1 and physical at L2. */
struct adamem_prefetch_event {
    uint32_t size;
    uint32_t unit; /* which SM's L1, or which slice */
    uint32_t sm;   /* that sent the access */
    enum adamem_op op;
    uint64_t address; /* of the line */
    uint64_t site;    /* the PC or source line */
    uint64_t time_ps;
    uint32_t line_bytes;
    uint32_t sectors; /* a mask, as are the next two */
    uint32_t missed;  /* of an access */
    uint32_t
        prefetched; /* of an access, those that it is the first to use; of a fill, all or none */
    /* Asks for sectors of the line that holds `address`. NULL in a fill. */
    enum adamem_prefetch_result (*prefetch)(const struct adamem_prefetch_event *event,
                                            uint64_t address, uint32_t sectors);
};

struct adamem_prefetcher {
    uint32_t size;
    /* Handed to every function, unless `create` makes one context for each cache from it. */
    void *context;
    /* After each look-up. It may call `event->prefetch`, and nothing else of the model. */
    void (*access)(void *context, const struct adamem_prefetch_event *event);
    /* Sectors have arrived. May be NULL. An untimed run has no fills. */
    void (*fill)(void *context, const struct adamem_prefetch_event *event);
    /* Both or neither. `create` returns NULL when it is out of memory. */
    void *(*create)(void *context);
    void (*destroy)(void *context);
};

#ifdef __cplusplus
}
#endif

#endif
