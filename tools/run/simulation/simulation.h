/* One GPU taken through some inputs, and the library's report of it. */
#ifndef RUN_SIMULATION_H
#define RUN_SIMULATION_H

#include "cli/progress.h"
#include "simulation/inputs.h"
#include "simulation/journey.h"
#include "simulation/logs.h"

#include <adamem/report.h>

struct simulation {
    const struct options *options;
    const struct adamem_config *config;
    struct inputs *inputs;
    size_t first_input; /* it runs those from here up to `end_input` */
    size_t end_input;

    /* The caller may set these. */
    struct progress progress;
    struct logs *logs;
    FILE *intervals; /* gets a line of JSON for each, as a report has them after the kernels */
    /* Hears of each kernel that finishes, as JSON. False stops the run. */
    bool (*on_kernel)(const struct simulation *simulation, const char *json);
    FILE *stream; /* for `on_kernel` */

    struct adamem_gpu *gpu;
    struct adamem_report *report;
    size_t running_input;
    uint64_t launches; /* that have finished */
    struct journey journey;

    bool stopped; /* before the end, for the reason in `error` */
    struct adamem_error error;
    json_t *result; /* the report without kernels and intervals; NULL if there was no GPU */
};

/* For all the inputs. It must not move from here on. */
void simulation_init(struct simulation *simulation, const struct options *options,
                     const struct adamem_config *config, struct inputs *inputs);
/* Builds the GPU and checks all the inputs. False if it `stopped`. */
bool simulation_prepare(struct simulation *simulation);
/* Runs its inputs unless it has `stopped`, and sets `result`. False if it has stopped by then. */
bool simulation_run(struct simulation *simulation);
void simulation_free(struct simulation *simulation);

#endif
