/* One call of adamem_run(). */
#ifndef ADM_RUN_H
#define ADM_RUN_H

#include "gpu/resources.h"

struct adm_run {
    struct adamem_gpu *gpu;
    struct adamem_source source;
    struct adamem_run_options options;
    struct adamem_work work;
    struct adamem_result result;
    uint64_t before[ADM_COUNTER_COUNT]; /* the totals when the present work started */
    uint64_t next_interval_ps;
    uint32_t steps;
    bool source_failed;
    struct adamem_error error;
    struct adm_resources resources;
    struct adm_profile profile;
};

/*
 * Runs the next cycle that has events, or goes to `limit_ps` if none comes by then. With no limit
 * and no event, the model is stuck.
 */
enum adamem_status adm_run_step(struct adm_run *run, uint64_t limit_ps);
/* Sends the work's stream of accesses, until the last is answered. */
enum adamem_status adm_run_stream(struct adm_run *run);

#endif
