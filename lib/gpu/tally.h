/* What the GPU did in a stretch of time. Stretches add up, and an estimate weights them. */
#ifndef ADM_TALLY_H
#define ADM_TALLY_H

#include "gpu/resources.h"

/* Zero is an empty tally. adm_tally_clear() frees it. */
struct adm_tally {
    uint64_t time_ps;
    uint64_t counters[ADM_COUNTER_COUNT];
    double busy_ps[ADM_RESOURCE_COUNT];    /* the mean over a resource's instances */
    double busiest_ps[ADM_RESOURCE_COUNT]; /* of its busiest instance */
    uint64_t queue_bound_ps; /* that a stream waited for nothing but a place in a host's queue */
    struct adm_profile profile;
};

/* Where the last stretch ended. */
struct adm_meter {
    uint64_t time_ps;
    uint64_t counters[ADM_COUNTER_COUNT];
    struct adm_resources resources;
};

/* Starts at the present. False without memory. */
bool adm_meter_init(struct adm_meter *meter, const struct adamem_gpu *gpu);
void adm_meter_free(struct adm_meter *meter);
/* Ends a stretch at the present, and adds it to `tally`. */
void adm_meter_read(struct adm_meter *meter, struct adamem_gpu *gpu, struct adm_tally *tally);

void adm_tally_add(struct adm_tally *sum, const struct adm_tally *part, double weight);
void adm_tally_clear(struct adm_tally *tally);

#endif
