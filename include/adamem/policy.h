/*
 * Replacement policies. A policy decides bypass, insertion, promotion and the victim, and keeps 32
 * bits of state for each line. It must not call the model. Empty ways are filled without asking.
 */
#ifndef ADAMEM_POLICY_H
#define ADAMEM_POLICY_H

#include <adamem/adamem.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One access to one set. */
struct adamem_policy_event {
    uint32_t size;
    uint32_t ways;
    uint32_t *state;      /* one word a way; zero at first */
    const bool *eligible; /* for `victim`: the ways that may go, at least one; NULL means all */
    uint64_t address;     /* of the line */
    uint64_t site;        /* the PC or source line */
    uint64_t seed;
    uint32_t stamp; /* counts this set's accesses, and wraps */
    uint32_t set;
    uint32_t unit; /* which SM's L1, or which slice */
    uint32_t sm;   /* that sent the access */
    enum adamem_op op;
    uint32_t cache;   /* enum adamem_cache_flag */
    uint32_t sectors; /* a mask of those that the access names */
    uint32_t missed;  /* those of them that were not there: 0 for a hit */
};

struct adamem_policy {
    uint32_t size;
    /* Handed to every function, unless `create` makes one context for each cache from it. */
    void *context;
    /* A line has entered `way`, whose state is still that of the line before. */
    void (*insert)(void *context, const struct adamem_policy_event *event, uint32_t way);
    /* The line in `way` was accessed again, though sectors of it may have missed. May be NULL. */
    void (*promote)(void *context, const struct adamem_policy_event *event, uint32_t way);
    /* The way to give up in a full set. One that is not eligible counts as the first that is. */
    uint32_t (*victim)(void *context, const struct adamem_policy_event *event);
    /* True keeps a missing line out of the cache. May be NULL. */
    bool (*bypass)(void *context, const struct adamem_policy_event *event);
    /* Both or neither. `create` returns NULL when it is out of memory. */
    void *(*create)(void *context, uint32_t sets, uint32_t ways);
    void (*destroy)(void *context);
};

/*
 * A built-in policy, or NULL: "lru", "fifo", "random" or "three-level". The last is Ada's L2, as
 * measured: a line enters at level 1, a load hit sets 0, the victim is the least recently used at
 * level 2, and with none there all move up.
 */
ADAMEM_API const struct adamem_policy *adamem_policy_find(const char *name);

#ifdef __cplusplus
}
#endif

#endif
