/* Builds the GPU, runs each input on it, and takes the library's callbacks. */
#include "simulation/simulation.h"

#include "cli/cores.h"
#include "support/figure.h"

#include <stdlib.h>
#include <string.h>

static void on_warning(void *context, const char *kind, const char *message)
{
    adamem_report_warn(((struct simulation *)context)->report, kind, message);
}

static void show_progress(struct simulation *simulation)
{
    const struct inputs *inputs = simulation->inputs;
    const struct adamem_input *input = inputs->items[simulation->running_input].open;
    double share = input ? adamem_input_progress(input) : -1;
    if (share >= 0) {
        share = (share + (double)(simulation->running_input - simulation->first_input)) /
                (double)(simulation->end_input - simulation->first_input);
    }
    char *detail =
        tool_format("kernel %s, %s", adm_figure_count(simulation->launches + 1).text,
                    simulation->options->untimed
                        ? "untimed"
                        : adm_figure_time((double)adamem_gpu_now_ps(simulation->gpu)).text);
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

static void on_step(void *context, const struct adamem_step *step)
{
    struct simulation *simulation = context;
    if (simulation->logs) {
        logs_step(simulation->logs, step);
    }
    if (simulation->options->follow.nth) {
        journey_step(&simulation->journey, simulation->launches + 1, step);
    }
}

static enum adamem_status on_item(void *context, const char *list, const char *json)
{
    struct simulation *simulation = context;
    if (strcmp(list, "intervals") == 0) {
        fprintf(simulation->intervals, "%s\n", json);
        return ADAMEM_OK;
    }
    progress_clear(&simulation->progress);
    return simulation->on_kernel(simulation, json) ? ADAMEM_OK : ADAMEM_IO_ERROR;
}

static enum adamem_status on_result(void *context, const struct adamem_result *result)
{
    (void)result;
    ((struct simulation *)context)->launches++;
    return keep_going(context) ? ADAMEM_OK : ADAMEM_CANCELLED;
}

void simulation_init(struct simulation *simulation, const struct options *options,
                     const struct adamem_config *config, struct inputs *inputs)
{
    *simulation = (struct simulation){
        .options = options,
        .config = config,
        .inputs = inputs,
        .end_input = inputs->count,
        .journey = {.choice = &options->follow},
    };
    inputs->reading.on_warning = on_warning;
    inputs->reading.keep_going = keep_going;
    inputs->reading.context = simulation;
}

static enum adamem_status prepare(struct simulation *simulation)
{
    const struct options *options = simulation->options;
    const struct adamem_report_options reporting = {
        .size = sizeof reporting,
        .total_only = !simulation->on_kernel,
        .reuse = options->reuse,
        .charts = options->html || (options->json && options->full),
        .per = options->per,
        .overrides = options->config.sets,
        .override_count = options->config.set_count,
        .parameters = options->parameters.items,
        .parameter_count = options->parameters.count,
        .context = simulation,
        .on_item = on_item,
        .on_step = simulation->logs || options->follow.nth ? on_step : NULL,
    };
    struct adamem_error *error = &simulation->error;
    ADM_TRY(adamem_gpu_create(simulation->config, &simulation->gpu, error));
    ADM_TRY(adamem_report_create(simulation->config, simulation->gpu, &reporting,
                                 &simulation->report, error));
    return simulation->first_input == 0
               ? inputs_check(simulation->inputs, &options->parameters, true, error)
               : ADAMEM_OK;
}

bool simulation_prepare(struct simulation *simulation)
{
    simulation->stopped = prepare(simulation) != ADAMEM_OK;
    return !simulation->stopped;
}

/* Left unsaid, an option that changed nothing would pass for an experiment that did not matter. */
static void warn_of_idle_options(struct simulation *simulation, bool without_warps,
                                 bool without_registers)
{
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

static enum adamem_status run_inputs(struct simulation *simulation)
{
    const struct options *options = simulation->options;
    const struct adamem_run_options running = {
        .size = sizeof running,
        .copies_fill_l2 = options->copies_fill_l2,
        .context = simulation,
        .on_result = on_result,
        .keep_going = keep_going,
        .interval_ps = options->interval_ps,
        .ranges = options->arrays,
        .range_count = options->array_count,
        .mode = options->untimed    ? ADAMEM_RUN_UNTIMED
                : options->estimate ? ADAMEM_RUN_ESTIMATE
                                    : ADAMEM_RUN_EXACT,
        .threads = options->threads ? options->threads : cores_idle(),
    };
    struct adamem_error *error = &simulation->error;
    bool without_warps = false;
    bool without_registers = false;
    for (size_t i = simulation->first_input; i < simulation->end_input; i++) {
        const struct input *input = &simulation->inputs->items[simulation->running_input = i];
        ADM_TRY(inputs_open(simulation->inputs, i, error));
        const char *format = adamem_input_format(input->open);
        without_registers |= strcmp(format, "nvbit") == 0;
        without_warps |= !strstr("nvbit accel-sim kernel native", format);
        ADM_TRY(
            adamem_report_run_input(simulation->report, input->path, input->open, &running, error));
        inputs_close(simulation->inputs, i);
    }
    warn_of_idle_options(simulation, without_warps, without_registers);
    if (simulation->launches) {
        return ADAMEM_OK;
    }
    return options->reading.kernels
               ? adm_fail(error, ADAMEM_INVALID, "--kernels %s matches no kernel",
                          options->reading.kernels)
               : adm_fail(error, ADAMEM_INVALID, "%s: there is no kernel to run",
                          input_name(&simulation->inputs->items[simulation->first_input]));
}

/* The library's report, with what only the tool knows. */
static json_t *result_of(struct simulation *simulation)
{
    const char *text = adamem_report_json(simulation->report);
    json_t *result = tool_need(text ? json_loads(text, 0, NULL) : NULL);
    tool_json_set(result, "selection", tool_json_string(simulation->options->reading.kernels));
    if (simulation->options->follow.nth) {
        tool_json_set(result, "journey",
                      simulation->journey.count ? journey_json(&simulation->journey) : json_null());
    }
    tool_json_set(result, "partial", json_boolean(simulation->stopped));
    tool_json_set(result, "error",
                  tool_json_string(simulation->stopped ? simulation->error.message : NULL));
    return result;
}

bool simulation_run(struct simulation *simulation)
{
    simulation->stopped = simulation->stopped || run_inputs(simulation) != ADAMEM_OK;
    progress_clear(&simulation->progress);
    if (simulation->stopped && interrupt_signal()) {
        /* Ctrl-C also ends a pipe's writer, so the input may merely look cut off. */
        adm_set_error(&simulation->error, ADAMEM_CANCELLED, "interrupted");
    }
    simulation->result = simulation->report ? result_of(simulation) : NULL;
    return !simulation->stopped;
}

void simulation_free(struct simulation *simulation)
{
    if (simulation->intervals) {
        fclose(simulation->intervals);
    }
    json_decref(simulation->result);
    journey_free(&simulation->journey);
    adamem_report_destroy(simulation->report);
    adamem_gpu_destroy(simulation->gpu);
}
