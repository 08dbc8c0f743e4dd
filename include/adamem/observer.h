/*
 * Observers see each station that an access passes. They change no result and must not call the
 * model. Times are often worked out ahead, so steps do not come in time order: sort them by
 * `time_ps`, keeping the order of equals. Only precharges and refreshes are told after their time.
 */
#ifndef ADAMEM_OBSERVER_H
#define ADAMEM_OBSERVER_H

#include <adamem/adamem.h>

#ifdef __cplusplus
extern "C" {
#endif

enum adamem_station {
    ADAMEM_STATION_ISSUE,     /* any instruction: unit = SM, index = sub-partition, count = lanes */
    ADAMEM_STATION_REGISTERS, /* operands read: unit = SM, count = cycles lost to bank conflicts */
    ADAMEM_STATION_COALESCE,  /* one line of an access: unit = SM, sectors */
    ADAMEM_STATION_SHARED,    /* unit = SM, count = wavefronts */
    ADAMEM_STATION_L1,        /* unit = SM, index = set, sectors, hit */
    ADAMEM_STATION_TLB,       /* unit = SM, address = physical, hit */
    ADAMEM_STATION_CROSSBAR,  /* leaves the SM: unit = SM, index = slice */
    ADAMEM_STATION_L2,        /* unit = slice, index = set, sectors, hit */
    ADAMEM_STATION_CONTROLLER, /* queued: unit = controller, channel, index = bank, row */
    ADAMEM_STATION_PRECHARGE,  /* DRAM commands: the same fields */
    ADAMEM_STATION_ACTIVATE,
    ADAMEM_STATION_READ,      /* one column: also count = column */
    ADAMEM_STATION_WRITE,     /* likewise */
    ADAMEM_STATION_REFRESH,   /* all banks of a channel; `count` refreshes an interval apart */
    ADAMEM_STATION_L2_FILL,   /* unit = slice, sectors */
    ADAMEM_STATION_L1_FILL,   /* unit = SM, sectors, address = physical */
    ADAMEM_STATION_RETURN,    /* the whole access is answered: unit = SM, level */
    ADAMEM_STATION_WRITE_BACK /* leaves L2: unit = slice, sectors; `sm` and `site` pushed it out */
};

struct adamem_operation;

struct adamem_step {
    uint32_t size;
    enum adamem_station station;
    uint64_t time_ps;
    /*
     * The host's tag or, under adamem_run(), a number from 1 that all steps of one instruction or
     * access share. Write-backs, precharges and refreshes have ADAMEM_NO_TAG.
     */
    uint64_t tag;
    uint64_t address;
    uint64_t row;
    enum adamem_op op;
    enum adamem_level level;
    uint32_t unit;
    uint32_t index;
    uint32_t channel;
    uint32_t count;
    uint32_t sectors; /* a mask */
    bool hit;         /* nothing had to be fetched */

    /*
     * At ADAMEM_STATION_ISSUE. In a stream `operation` is NULL and `position` counts accesses.
     * There `count` is the bytes from `address`, or 0 for another shape. An access that is longer
     * than the entry takes is cut up, and returns once more for each of `index` further pieces.
     */
    const struct adamem_operation *operation;
    uint64_t block;    /* in input order, from 0 */
    uint64_t position; /* among the warp's instructions, from 0 */
    uint32_t warp;     /* within the block */

    /* From L1 down, of the request that passes. */
    uint64_t site;     /* the PC or source line */
    uint64_t bytes[2]; /* bit i: byte i of the line is written */
    uint32_t sm;
    uint32_t cache;  /* enum adamem_cache_flag */
    uint32_t missed; /* at L1 and L2: the sectors that were not there, widened as a load asks */
};

#define ADAMEM_NO_TAG UINT64_MAX

struct adamem_observer {
    uint32_t size;
    void *context;
    void (*step)(void *context, const struct adamem_step *step);
};

/* A word or two for a station. */
ADAMEM_API const char *adamem_station_name(enum adamem_station station);
/* Copies the observer, replacing any other; NULL removes it. */
ADAMEM_API void adamem_gpu_observe(struct adamem_gpu *gpu, const struct adamem_observer *observer);

#ifdef __cplusplus
}
#endif

#endif
