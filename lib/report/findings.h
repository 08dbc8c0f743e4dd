/*
 * What to change in a kernel, and the most time that each change could save.
 *
 * A change takes work off some resources, or spreads it over more of their instances. It saves at
 * most the longest busy time that it removes, and never takes the kernel below the time for which
 * some resource stays busy. That is a bound from one run, not a second simulation.
 */
#ifndef ADM_REPORT_FINDINGS_H
#define ADM_REPORT_FINDINGS_H

#include "report/site_loads.h"

struct adm_finding {
    const char *kind;               /* a fixed word */
    const struct adamem_site *site; /* the one that is most to blame, or NULL */
    double cost_ps;
    char cause[384];
    const char *advice;
};

/* Calls `found` for each finding of one kernel. False without memory. */
bool adm_findings_search(const struct adamem_result *result, const struct adm_limit *limit,
                         const struct adm_site_loads *loads, const struct adm_hardware *hardware,
                         void (*found)(void *context, const struct adm_finding *finding),
                         void *context);

#endif
