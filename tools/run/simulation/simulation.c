/* Builds the GPU, runs each input on it, and takes the library's callbacks. */
#include "simulation/simulation.h"

#include "summary/figure.h"

#include <adamem/config.h>

#include <stdlib.h>
#include <string.h>

static void on_warning(void *context, const char *kind, const char *message)
{
    struct simulation *simulation = context;
    warnings_add(simulation->warnings, kind, message);
}

static void show_progress(struct simulation *simulation)
{
    const struct inputs *inputs = simulation->inputs;
    double share = -1;
    if (simulation->note_count && inputs->items[simulation->note_count - 1].open) {
        share = adamem_input_progress(inputs->items[simulation->note_count - 1].open);
    }
    if (share >= 0) {
        share = (share + (double)(simulation->note_count - 1)) / (double)inputs->count;
    }
    char *detail = tool_format(
        "kernel %s, %s simulated", figure_count(simulation->total.launches + 1).text,
        figure_time(simulation->gpu ? (double)adamem_gpu_now_ps(simulation->gpu) : 0).text);
    progress_show(&simulation->progress, share, detail);
    free(detail);
}

static bool keep_going(void *context)
{
    struct simulation *simulation = context;
    if (progress_due(&simulation->progress)) {
        show_progress(simulation);
    }
    return !interrupt_signal();
}

static void on_interval(void *context, uint64_t time_ps)
{
    struct simulation *simulation = context;
    intervals_add(&simulation->intervals, simulation->gpu, time_ps);
}

static void on_step(void *context, const struct adamem_step *step)
{
    struct simulation *simulation = context;
    if (simulation->live_heat) {
        heat_step(simulation->live_heat, step);
    }
    if (simulation->options->follow.nth) {
        journey_step(&simulation->journey, simulation->total.launches + 1, step);
    }
}

/* A reader may learn what it has to assume only as it reads. */
static void note_assumptions(struct simulation *simulation)
{
    size_t index = simulation->note_count - 1;
    struct input_note *note = &simulation->notes[index];
    const char *text = adamem_input_assumptions(simulation->inputs->items[index].open);
    free(note->assumptions);
    note->assumptions = text ? tool_format("%s", text) : NULL;
}

static enum adamem_status on_result(void *context, const struct adamem_result *result)
{
    struct simulation *simulation = context;
    summary_add(&simulation->total, result);
    simulation->end_ps = result->start_ps + result->time_ps;
    units_read(&simulation->units, simulation->gpu);
    if (simulation->heat) {
        *simulation->heat = *simulation->live_heat;
    }
    if (simulation->on_kernel) {
        progress_clear(&simulation->progress);
        if (!simulation->on_kernel(simulation, result)) {
            return ADAMEM_IO_ERROR;
        }
    }
    return keep_going(simulation) ? ADAMEM_OK : ADAMEM_CANCELLED;
}

void simulation_init(struct simulation *simulation, const struct options *options,
                     const struct adamem_config *config, struct inputs *inputs)
{
    *simulation = (struct simulation){
        .options = options,
        .config = config,
        .inputs = inputs,
        .geometry = geometry_of(config),
        .notes = tool_allocate(inputs->count, sizeof *simulation->notes),
        .journey = {.choice = &options->follow},
    };
    summary_init(&simulation->total);
    simulation->warnings = tool_need(json_object());
    inputs->reading.on_warning = on_warning;
    inputs->reading.keep_going = keep_going;
    inputs->reading.context = simulation;
}

static enum adamem_status build_gpu(struct simulation *simulation)
{
    const struct options *options = simulation->options;
    enum adamem_status status =
        adamem_gpu_create(simulation->config, &simulation->gpu, &simulation->error);
    if (status != ADAMEM_OK) {
        return status;
    }
    units_init(&simulation->units, options->per, simulation->gpu);
    if (options->html) {
        simulation->heat = tool_allocate(1, sizeof *simulation->heat);
        simulation->live_heat = tool_allocate(1, sizeof *simulation->live_heat);
        heat_init(simulation->heat, &simulation->geometry);
        heat_init(simulation->live_heat, &simulation->geometry);
    }
    if (options->html || options->follow.nth) {
        struct adamem_observer observer = {sizeof observer, simulation, on_step};
        adamem_gpu_observe(simulation->gpu, &observer);
    }
    return ADAMEM_OK;
}

static enum adamem_status run_input(struct simulation *simulation, size_t index)
{
    const struct options *options = simulation->options;
    const struct adamem_run_options run_options = {
        .size = sizeof run_options,
        .copies_fill_l2 = options->copies_fill_l2,
        .context = simulation,
        .on_result = on_result,
        .keep_going = keep_going,
        .on_warning = on_warning,
        .on_interval = options->interval_ps ? on_interval : NULL,
        .interval_ps = options->interval_ps,
        .ranges = options->arrays,
        .range_count = options->array_count,
    };
    enum adamem_status status = inputs_open(simulation->inputs, index, &simulation->error);
    if (status != ADAMEM_OK) {
        return status;
    }
    const struct input *input = &simulation->inputs->items[index];
    simulation->notes[simulation->note_count++] = (struct input_note){
        .path = input->path,
        .format = tool_format("%s", adamem_input_format(input->open)),
    };
    status = adamem_run(simulation->gpu, adamem_input_source(input->open), &run_options,
                        &simulation->error);
    note_assumptions(simulation);
    inputs_close(simulation->inputs, index);
    return status;
}

/* Left unsaid, an option that changed nothing would pass for an experiment that did not matter. */
static void warn_of_idle_options(struct simulation *simulation)
{
    bool without_warps = false;
    bool without_registers = false;
    for (size_t i = 0; i < simulation->note_count; i++) {
        const char *format = simulation->notes[i].format;
        bool is_log = strcmp(format, "nvbit") == 0;
        without_registers |= is_log;
        without_warps |= !is_log && strcmp(format, "accel-sim") != 0 &&
                         strcmp(format, "kernel") != 0 && strcmp(format, "native") != 0;
    }
    const struct adamem_input_options *reading = &simulation->options->reading;
    if (!without_warps &&
        (reading->entry || reading->access_bytes || reading->max_in_flight || reading->radix)) {
        on_warning(simulation, "idle-stream-option",
                   "--entry, --access-bytes, --in-flight and --radix have no effect here: they "
                   "are for traces without warps");
    }
    if (!without_registers && reading->loads_in_flight) {
        on_warning(simulation, "idle-log-option",
                   "--loads-in-flight has no effect here: it is for NVBit logs");
    }
}

static enum adamem_status run_all(struct simulation *simulation)
{
    enum adamem_status status =
        adamem_config_validate(simulation->config, on_warning, simulation, &simulation->error);
    if (status == ADAMEM_OK) {
        status = inputs_check(simulation->inputs, &simulation->options->parameters, true,
                              &simulation->error);
    }
    if (status == ADAMEM_OK) {
        status = build_gpu(simulation);
    }
    for (size_t i = 0; status == ADAMEM_OK && i < simulation->inputs->count; i++) {
        status = run_input(simulation, i);
    }
    if (status == ADAMEM_OK) {
        warn_of_idle_options(simulation);
    }
    if (status != ADAMEM_OK || simulation->total.launches) {
        return status;
    }
    const char *kernels = simulation->options->reading.kernels;
    return kernels ? adm_fail(&simulation->error, ADAMEM_INVALID, "--kernels %s matches no kernel",
                              kernels)
                   : adm_fail(&simulation->error, ADAMEM_INVALID, "%s: there is no kernel to run",
                              input_name(&simulation->inputs->items[0]));
}

bool simulation_run(struct simulation *simulation)
{
    enum adamem_status status = run_all(simulation);
    progress_clear(&simulation->progress);
    simulation->stopped = status != ADAMEM_OK;
    if (simulation->stopped && interrupt_signal()) {
        /* Ctrl-C also ends a pipe's writer, so the input may merely look cut off. */
        adm_set_error(&simulation->error, ADAMEM_CANCELLED, "interrupted");
    } else if (!simulation->stopped) {
        intervals_add(&simulation->intervals, simulation->gpu, simulation->end_ps);
    }
    return !simulation->stopped;
}

void simulation_free(struct simulation *simulation)
{
    for (size_t i = 0; i < simulation->note_count; i++) {
        free(simulation->notes[i].format);
        free(simulation->notes[i].assumptions);
    }
    free(simulation->notes);
    free(simulation->heat);
    free(simulation->live_heat);
    journey_free(&simulation->journey);
    intervals_free(&simulation->intervals);
    units_free(&simulation->units);
    json_decref(simulation->warnings);
    summary_free(&simulation->total);
    adamem_gpu_destroy(simulation->gpu);
}
