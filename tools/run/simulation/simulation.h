/* One GPU taken through all the inputs, and what was learnt on the way. */
#ifndef RUN_SIMULATION_H
#define RUN_SIMULATION_H

#include "cli/progress.h"
#include "simulation/breakdown.h"
#include "simulation/inputs.h"
#include "simulation/journey.h"
#include "summary/heat.h"

/* An input that has started. */
struct input_note {
    const char *path;
    char *format;
    char *assumptions; /* or NULL */
};

struct simulation {
    const struct options *options;
    const struct adamem_config *config;
    struct inputs *inputs;
    struct geometry geometry;
    struct adamem_gpu *gpu;
    struct progress progress;

    /* Hears of each kernel that finishes, after it joined `total`. False stops the run. */
    bool (*on_kernel)(const struct simulation *simulation, const struct adamem_result *result);
    FILE *report; /* for `on_kernel` */

    struct summary total;
    uint64_t end_ps; /* of the last kernel that finished */
    json_t *warnings;
    struct input_note *notes;
    size_t note_count;
    struct units units;
    struct intervals intervals;
    struct journey journey;
    struct heat *heat;      /* of the finished kernels; NULL without --html */
    struct heat *live_heat; /* with the running one too */

    bool stopped; /* before the end, for the reason in `error` */
    struct adamem_error error;
};

/* Points the inputs' callbacks at the simulation, which therefore must not move. */
void simulation_init(struct simulation *simulation, const struct options *options,
                     const struct adamem_config *config, struct inputs *inputs);
/* Checks the configuration and the inputs, then runs them. False if it `stopped`. */
bool simulation_run(struct simulation *simulation);
void simulation_free(struct simulation *simulation);

#endif
