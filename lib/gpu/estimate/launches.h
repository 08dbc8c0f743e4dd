/* Estimating a run of many launches. */
#ifndef ADM_LAUNCHES_H
#define ADM_LAUNCHES_H

#include "gpu/run.h"

/* Estimates the present kernel, from earlier ones that are like it or else by itself. */
enum adamem_status adm_estimate_launch(struct adm_run *run);
/* Frees what the run remembers of its launches. */
void adm_forget_launches(struct adm_run *run);

#endif
