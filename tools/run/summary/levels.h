/* What the counters say about each level of the path. */
#ifndef RUN_LEVELS_H
#define RUN_LEVELS_H

#include "summary/summary.h"

/* The sizes from the configuration that a report needs. */
struct geometry {
    uint32_t sector_bytes;
    uint32_t l1_sets;
    uint32_t slices;
    uint32_t controllers;
    uint32_t channels; /* of a controller */
    uint32_t banks;    /* of a channel */
    double sm_clock_mhz;
};

struct geometry geometry_of(const struct adamem_config *config);

enum level_id { LEVEL_SHARED, LEVEL_L1, LEVEL_TLB, LEVEL_CROSSBAR, LEVEL_L2, LEVEL_DRAM, LEVELS };

/* A figure that does not apply is NaN. */
struct level {
    const char *key;  /* "l1" */
    const char *name; /* "L1" */
    const char *hit_noun;
    uint64_t requests;
    double read_bytes;
    double written_bytes;
    double hit_rate;
    double peak_share; /* over the whole time, launch overhead included */
};

/* Without `peak_share`. */
struct level level_of_counters(const uint64_t *counters, const struct geometry *geometry,
                               enum level_id id);
struct level level_of(const struct summary *summary, const struct geometry *geometry,
                      enum level_id id);
double level_bytes(const struct level *level);

/* The key of the level that a resource is part of, or "sm" for one above them all. */
const char *level_key_of(const char *resource);
/* The share of the whole time that the busiest kind of resource under this key was in use. */
double peak_share(const struct summary *summary, const char *key);

#endif
