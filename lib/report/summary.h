/* The sum of one or more results, in memory that does not follow their number. */
#ifndef ADM_REPORT_SUMMARY_H
#define ADM_REPORT_SUMMARY_H

#include "report/findings.h"
#include "report/misses.h"
#include "report/table.h"
#include "support/arena.h"

/* Busy times, so that they add up over kernels. */
struct adm_resource_sum {
    const char *name;
    const char *meaning;
    const char *assumption; /* or NULL */
    double busy_ps;         /* the mean instance's */
    double busiest_ps;
};

/* The launches of one name. */
struct adm_kernel_sum {
    const char *name;
    size_t index; /* in the table */
    uint64_t launches;
    double time_ps;
    double dram_bytes;
    double longest_ps;
    const char *limit; /* of the longest */
};

/* The accesses of one site or one array. */
struct adm_access_sum {
    const char *key;
    const struct adm_kernel_sum *kernel; /* NULL for an array */
    struct adamem_site site;
    double cost_ps;
    struct adm_load excess;
    struct adm_miss_counts misses;
};

/* The findings of one kind for one array in the launches of one name. */
struct adm_finding_sum {
    const char *key;
    const struct adm_kernel_sum *kernel;
    const struct adm_access_sum *access; /* or NULL */
    struct adm_finding costliest;        /* without its `site` */
    double cost_ps;
};

struct adm_summary {
    const struct adm_hardware *hardware;
    const struct adm_misses *misses; /* NULL unless they are explained */
    uint64_t launches;
    enum adamem_run_mode mode; /* the least exact of all */
    double time_ps;
    double overhead_ps;
    double error_ps;
    uint64_t cycles;
    double work; /* instructions, or a stream's requests */
    double timed_work;
    uint64_t *counters;
    uint64_t *latencies;
    size_t latency_count;
    struct adm_table resources; /* struct adm_resource_sum */
    struct adm_table limits;    /* struct adm_limit */
    struct adm_table kernels;   /* struct adm_kernel_sum */
    struct adm_table arrays;    /* struct adm_access_sum */
    struct adm_table sites;     /* struct adm_access_sum */
    struct adm_table findings;  /* struct adm_finding_sum */
    struct adm_arena arena;     /* `failed` stands for all that ran out of memory */
};

void adm_summary_init(struct adm_summary *summary, const struct adm_hardware *hardware,
                      const struct adm_misses *misses);
/* False without memory. */
bool adm_summary_add(struct adm_summary *summary, const struct adamem_result *result,
                     enum adamem_run_mode mode);
/* The members that a kernel and the total have in common. */
json_t *adm_summary_json(const struct adm_summary *summary);
/* Those of the total. */
json_t *adm_summary_total_json(const struct adm_summary *summary);
void adm_summary_free(struct adm_summary *summary);

#endif
