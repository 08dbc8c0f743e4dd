/* What held a kernel back: its launch, the busiest resource, or else latency. */
#ifndef ADM_REPORT_LIMIT_H
#define ADM_REPORT_LIMIT_H

#include "report/hardware.h"

/* The kernels that one thing held back. Times add up over kernels. */
struct adm_limit {
    const char *name; /* a resource's, "latency" or "launch" */
    /* The busiest resource of the longest of those kernels, and what is known about its load. */
    struct adamem_resource resource;
    uint32_t idle_sms;
    double conflict_share; /* of shared memory's wavefronts */
    bool is_stream;
    double longest_ps;

    double time_ps;
    double active_ps;
    double busy_ps; /* of the resource's mean instance */
    double busiest_ps;
};

struct adm_limit adm_limit_of(const struct adamem_result *result,
                              const struct adm_hardware *hardware);
bool adm_limit_is_resource(const struct adm_limit *limit);
/* `sum` keeps its name. */
void adm_limit_add(struct adm_limit *sum, const struct adm_limit *limit);
/* `run_ps` is the time of all kernels, whatever held them back. */
json_t *adm_limit_json(const struct adm_limit *limit, double run_ps,
                       const struct adm_hardware *hardware);

#endif
