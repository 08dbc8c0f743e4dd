/*
 * Learning about a cache from latencies alone. A stopwatch times loads and offers nothing else,
 * not even a flush. The cache must be cold when calibration starts.
 *
 * One fact carries everything, and holds for any replacement policy: lines that fit stop missing
 * when they are walked again and again, and a set with one line too many misses on every walk.
 */
#ifndef HASH_TIMING_H
#define HASH_TIMING_H

#include "mystery.h"

#define TIMING_MAX_WAYS 1024

struct stopwatch {
    uint64_t (*load)(void *cache, uint64_t address); /* returns the latency */
    void *cache;
    const char *unit;                                  /* of latencies, for the narration */
    void (*narrate)(void *listener, const char *step); /* may be NULL */
    void *listener;
    uint32_t address_bits; /* the search stays below 2 to this, which is 16 to 63 */
    uint64_t max_loads;    /* after which it gives up */
    bool is_lru;           /* known to be; lines that fit then hit from their second walk on */
    uint64_t loads;        /* so far */
    uint64_t threshold;    /* anything slower is a miss */
};

/* Lines that push a target out of its set. */
struct eviction_set {
    uint64_t items[TIMING_MAX_WAYS];
    uint32_t count;
};

/* Points a stopwatch at a mystery cache. One of the course is searched on the students' terms. */
void timing_attach_mystery(struct stopwatch *watch, struct mystery *mystery,
                           enum mystery_family family);
enum adamem_status timing_calibrate(struct stopwatch *watch, struct adamem_error *error);
bool timing_misses(struct stopwatch *watch, uint64_t address);
/* Whether one more address and these keep missing, however often they are walked. */
bool timing_overflows(struct stopwatch *watch, uint64_t extra, const uint64_t *addresses,
                      size_t count);
/* A minimal set. `step_bytes` is the size of a sector or of a line. */
enum adamem_status timing_evict(struct stopwatch *watch, uint64_t target, uint32_t step_bytes,
                                struct eviction_set *set, struct adamem_error *error);
/* Calibrates and finds everything. ADAMEM_INVALID if no XOR hash explains the latencies. */
enum adamem_status timing_recover(struct stopwatch *watch, struct anatomy *found,
                                  struct adamem_error *error);

void timing_say(const struct stopwatch *watch, const char *format, ...) ADM_PRINTF(2, 3);

#endif
