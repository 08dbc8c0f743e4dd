/* What a report needs to know of the GPU: some sizes from its configuration, and its counters. */
#ifndef ADM_REPORT_HARDWARE_H
#define ADM_REPORT_HARDWARE_H

#include "support/json.h"

#include <adamem/run.h>

struct adm_hardware {
    uint32_t line_bytes;
    uint32_t sector_bytes;
    uint32_t sms;
    uint32_t warps_per_sm;
    uint32_t lsu_interval_cycles;
    uint32_t l1_sets;
    uint32_t l1_ways;
    bool carves_l1; /* shared memory takes its bytes from L1 */
    uint32_t slices;
    uint32_t l2_sets; /* of a slice */
    uint32_t l2_ways;
    uint32_t controllers;
    uint32_t channels; /* of a controller */
    uint32_t banks;    /* of a channel */
    double sm_clock_mhz;
};

struct adm_hardware adm_hardware_of(const struct adamem_config *config);

/* From an array of all counters, the sum of those in `names`, which has spaces between them. */
double adm_counter_sum(const uint64_t *counters, const char *names);
/* Every counter, by name. */
json_t *adm_counters_json(const uint64_t *counters);

/* A kernel's time after its launch overhead, of which a resource's load is a share. */
double adm_active_ps(const struct adamem_result *result);
/* Whether a resource's name starts with one of `prefixes`, which has spaces between them. */
bool adm_resource_is(const char *name, const char *prefixes);
/* The resources of which each SM has its own. */
#define ADM_SM_RESOURCES                                                                           \
    "sm.issue sm.fp sm.tensor sm.pipe shared. lsu. l1. crossbar.requests crossbar.to_ "            \
    "crossbar.from_"

const char *adm_op_name(enum adamem_op op);

#endif
