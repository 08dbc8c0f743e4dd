/*
 * What each source line asks of each stretch of the path, and how much of that a better access
 * pattern would save. A resource's busy time is shared out among the lines by these loads.
 *
 * Bytes that one access fetches in excess are not wasted if a later access to the same array takes
 * them from L1, as with the fields of a struct. So waste below L1 is judged for a whole array.
 */
#ifndef ADM_REPORT_SITE_LOADS_H
#define ADM_REPORT_SITE_LOADS_H

#include "report/limit.h"

enum adm_stretch {
    ADM_STRETCH_ISSUE,    /* in cycles */
    ADM_STRETCH_SHARED,   /* in wavefronts */
    ADM_STRETCH_L1,       /* in cycles */
    ADM_STRETCH_L2_READS, /* these three in sectors */
    ADM_STRETCH_L2_WRITES,
    ADM_STRETCH_DRAM,
    ADM_STRETCHES
};

struct adm_load {
    double on[ADM_STRETCHES];
};

struct adm_site_load {
    const struct adamem_site *site;
    size_t group; /* the first site that reads, or that writes, the same array */
    struct adm_load used;
    struct adm_load excess; /* the part of `used` that bank conflicts or scattered lanes cause */
    double cost_ps;         /* its part of the kernel's time after launch */
};

struct adm_site_loads {
    struct adm_site_load *sites; /* in the result's order; for free() */
    size_t count;
    struct adm_load total;
};

/* False without memory. */
bool adm_site_loads_init(struct adm_site_loads *loads, const struct adamem_result *result,
                         const struct adm_limit *limit, const struct adm_hardware *hardware);
void adm_load_add(struct adm_load *sum, const struct adm_load *load);
/* The share of a resource's work that `part` makes. */
double adm_load_share(const struct adm_site_loads *loads, const struct adm_load *part,
                      const char *resource);

#endif
