/* The sum of one or more results, in memory that does not follow their number. */
#ifndef RUN_SUMMARY_H
#define RUN_SUMMARY_H

#include "summary/table.h"

#include <adamem/run.h>

enum limit_kind { LIMIT_RESOURCE, LIMIT_LATENCY, LIMIT_LAUNCH };

/* Busy times, so that they add up over kernels. */
struct resource_sum {
    const char *name;
    char *meaning;
    char *assumption; /* or NULL */
    double busy_ps;   /* the mean instance's */
    double busiest_ps;
};

/* The kernels that one thing held back. */
struct limit_sum {
    const char *name; /* a resource's, "latency" or "launch" */
    enum limit_kind kind;
    uint64_t time_ps;
    uint64_t active_ps; /* after the launch overhead */
    double busy_ps;     /* of the resource */
    double busiest_ps;
};

/* The launches of one name. */
struct kernel_sum {
    const char *name;
    uint64_t launches;
    uint64_t time_ps;
    uint64_t dram_bytes;
    uint64_t longest_ps;
    const char *limit; /* of the longest */
};

/* The accesses of one site or one array. The fields are those of struct adamem_site. */
struct access_sum {
    const char *name;   /* only a key */
    const char *kernel; /* NULL for an array, as is `text` */
    char *text;
    char *array; /* or NULL */
    uint32_t line;
    uint64_t pc;
    enum adamem_op op;
    enum adamem_space space;
    uint64_t requests;
    uint64_t bytes;
    uint64_t sectors;
    uint64_t wavefronts;
    uint64_t ideal_wavefronts;
    uint64_t l2_sectors;
    uint64_t dram_sectors;
    uint64_t latency_ps;
};

/* How the latest result was launched. */
struct launch {
    bool is_stream;
    uint32_t grid[3];
    uint32_t block[3];
    uint32_t registers;
    uint32_t shared_bytes;
    uint32_t blocks_per_sm;
    uint64_t carveout_bytes;
    char occupancy_limit[32];
};

struct summary {
    uint64_t launches;
    uint64_t time_ps;
    uint64_t cycles;
    uint64_t overhead_ps;
    uint64_t *counters;
    uint64_t *latencies;
    size_t latency_count;
    struct launch launch;
    struct table resources; /* struct resource_sum */
    struct table limits;    /* struct limit_sum */
    struct table kernels;   /* struct kernel_sum */
    struct table arrays;    /* struct access_sum */
    struct table sites;     /* struct access_sum */
};

void summary_init(struct summary *summary);
void summary_add(struct summary *summary, const struct adamem_result *result);
void summary_free(struct summary *summary);

/* From an array of all counters, the sum of those in `names`, which has spaces between them. */
uint64_t counter_sum(const uint64_t *counters, const char *names);

/* Every counter, by name. */
json_t *counters_json(const uint64_t *counters);

/* The limit that covers the most time; NULL without any result. */
const struct limit_sum *summary_limit(const struct summary *summary);
/* NULL if there is none of that name. */
const struct resource_sum *summary_resource(const struct summary *summary, const char *name);
uint64_t summary_latency_samples(const struct summary *summary);
/* The middle of the bucket that reaches this share of the loads; NaN without any. */
double summary_latency_ps(const struct summary *summary, double share);

const char *op_name(enum adamem_op op);
const char *space_name(enum adamem_space space);

#endif
