/* Threads that help their caller through a list of jobs, again and again. */
#ifndef ADM_WORKERS_H
#define ADM_WORKERS_H

#include <stdint.h>

struct adm_workers;

/* Jobs are numbered from 0. Thread 0 is the caller. */
typedef void adm_job(void *context, uint32_t job, uint32_t thread);

/* Starts all threads but the caller's. NULL where they cannot be had. */
struct adm_workers *adm_workers_start(uint32_t threads, uint32_t job_count, adm_job *run,
                                      void *context);
void adm_workers_stop(struct adm_workers *workers);
/* Returns when the listed jobs are done. Those numbered below `first_shared` run on the caller. */
void adm_workers_run(struct adm_workers *workers, const uint32_t *jobs, uint32_t count,
                     uint32_t first_shared);

#endif
