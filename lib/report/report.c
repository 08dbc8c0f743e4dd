/*
 * A report stands between adamem_run() and its caller. It hears of each result, interval, step and
 * warning first, adds it to its sums, and passes it on.
 */
#include <adamem/report.h>

#include "gpu/resources.h"
#include "report/charts.h"
#include "report/levels.h"
#include "report/summary.h"
#include "report/units.h"
#include "support/text.h"

#include <adamem/config.h>

#include <string.h>

#define REPORT_SCHEMA 1

/* The GPU's counters at some time. */
struct mark {
    uint64_t time_ps;
    uint64_t *counters;
};

/* Any json_t here is NULL once memory has run out for it. */
struct adamem_report {
    struct adamem_gpu *gpu;
    struct adamem_report_options options;
    struct adamem_run_options run; /* the caller's, for the present or the last run */
    struct adm_hardware hardware;
    struct adm_arena arena;

    struct adm_summary total;
    struct adm_units units;
    struct adm_charts *charts; /* or NULL */
    struct adm_misses *misses; /* or NULL */
    struct mark added;         /* when the last kernel was added */
    struct mark interval;      /* when the present interval began */
    uint64_t *difference;      /* the counters between a mark and now */
    struct adm_resources resources;

    json_t *setup; /* the members that are known from the start */
    json_t *kernels;
    json_t *intervals;
    json_t *inputs;
    json_t *launch;   /* of the last kernel */
    json_t *warnings; /* by kind: [the first message, how many there were] */
    bool runs_an_input;
    struct adamem_error error; /* that ended a run */
    char *text;
};

/* Moves a mark to now, and sets `difference`. False if a counter went back. */
static bool move_mark(struct adamem_report *report, struct mark *mark, uint64_t time_ps)
{
    bool rose = time_ps >= mark->time_ps;
    for (size_t i = 0; i < adamem_counter_count(); i++) {
        uint64_t value = adamem_gpu_counter(report->gpu, adamem_counter_info_at(i)->name);
        rose &= value >= mark->counters[i];
        report->difference[i] = value - mark->counters[i];
        mark->counters[i] = value;
    }
    mark->time_ps = time_ps;
    return rose;
}

/* Takes over `item`, which goes to the caller or else into the list. */
static enum adamem_status add_item(struct adamem_report *report, const char *name, json_t **list,
                                   json_t *item)
{
    if (!report->options.on_item) {
        adm_json_append(list, item);
        return *list ? ADAMEM_OK : ADAMEM_NO_MEMORY;
    }
    char *text = json_dumps(item, ADM_JSON_STYLE);
    enum adamem_status status =
        text ? report->options.on_item(report->options.context, name, text) : ADAMEM_NO_MEMORY;
    free(text);
    json_decref(item);
    return status;
}

/* ---- Results ---- */

static json_t *launch_json(const struct adamem_result *result)
{
    const struct adamem_work *work = result->work;
    if (work->kind != ADAMEM_WORK_KERNEL) {
        return json_null();
    }
    return json_pack("{s[III] s[III] sI sI sI ss sI}", "grid", (json_int_t)work->grid[0],
                     (json_int_t)work->grid[1], (json_int_t)work->grid[2], "block",
                     (json_int_t)work->block[0], (json_int_t)work->block[1],
                     (json_int_t)work->block[2], "registers", (json_int_t)work->registers,
                     "shared_bytes", (json_int_t)work->shared_bytes, "blocks_per_sm",
                     (json_int_t)result->blocks_per_sm, "occupancy_limit",
                     result->occupancy_limit ? result->occupancy_limit : "", "carveout_bytes",
                     (json_int_t)result->carveout_bytes);
}

static json_t *kernel_json(struct adamem_report *report, const struct adamem_result *result,
                           enum adamem_run_mode mode)
{
    json_t *kernel = json_pack(
        "{so so so sO}", "name", adm_json_string(result->work->name), "input",
        report->runs_an_input ? adm_json_count(json_array_size(report->inputs)) : json_null(),
        "start_ns",
        mode == ADAMEM_RUN_UNTIMED ? json_null() : json_real((double)result->start_ps / 1e3),
        "launch", report->launch);
    struct adm_summary summary;
    adm_summary_init(&summary, &report->hardware, report->misses);
    json_t *figures = adm_summary_add(&summary, result, mode) ? adm_summary_json(&summary) : NULL;
    adm_summary_free(&summary);
    adm_units_set_json(&report->units, false, &figures);
    if (json_object_update_new(kernel, figures) != 0) {
        json_decref(kernel);
        return NULL;
    }
    return kernel;
}

static bool add_to_charts(struct adamem_report *report, const struct adamem_result *result)
{
    const struct adm_kernel_sum *kernel =
        adm_table_find(&report->total.kernels, result->work->name);
    json_t *launch = json_pack(
        "{so so sf sf so ss}", "number", adm_json_count(report->total.launches), "kernel",
        adm_json_count(kernel ? kernel->index : report->total.kernels.limit), "start_ns",
        (double)result->start_ps / 1e3, "time_ns", (double)result->time_ps / 1e3, "dram_bytes",
        adm_json_count(
            (uint64_t)adm_counter_sum(result->counters, "dram.read_bytes dram.write_bytes")),
        "limit", adm_limit_of(result, &report->hardware).name);
    return adm_charts_finish(report->charts, launch, result->start_ps + result->time_ps);
}

static enum adamem_status add_result(struct adamem_report *report,
                                     const struct adamem_result *result, enum adamem_run_mode mode)
{
    adm_units_read(&report->units, report->gpu);
    json_decref(report->launch);
    report->launch = launch_json(result);
    if (!adm_summary_add(&report->total, result, mode) ||
        (report->charts && !add_to_charts(report, result))) {
        return ADAMEM_NO_MEMORY;
    }
    enum adamem_status status =
        report->options.total_only
            ? ADAMEM_OK
            : add_item(report, "kernels", &report->kernels, kernel_json(report, result, mode));
    return report->misses && !adm_misses_finish(report->misses) ? ADAMEM_NO_MEMORY : status;
}

static enum adamem_status end_interval(struct adamem_report *report, uint64_t time_ps)
{
    uint64_t start_ps = report->interval.time_ps;
    if (time_ps <= start_ps) {
        return ADAMEM_OK;
    }
    move_mark(report, &report->interval, time_ps);
    return add_item(report, "intervals", &report->intervals,
                    json_pack("{sf sf so so}", "start_ns", (double)start_ps / 1e3, "end_ns",
                              (double)time_ps / 1e3, "counters",
                              adm_counters_json(report->difference), "levels",
                              adm_levels_json(report->difference, (double)(time_ps - start_ps),
                                              &report->hardware)));
}

/* ---- What adamem_run() calls ---- */

static void on_start(void *context, const struct adamem_result *result)
{
    struct adamem_report *report = context;
    if (report->misses) {
        adm_misses_start(report->misses, report->gpu, result, &report->run);
    }
    if (report->run.on_start) {
        report->run.on_start(report->run.context, result);
    }
}

static enum adamem_status on_result(void *context, const struct adamem_result *result)
{
    struct adamem_report *report = context;
    ADM_TRY(add_result(report, result, report->run.mode));
    return report->run.on_result ? report->run.on_result(report->run.context, result) : ADAMEM_OK;
}

static bool keep_going(void *context)
{
    struct adamem_report *report = context;
    return !report->run.keep_going || report->run.keep_going(report->run.context);
}

static void on_warning(void *context, const char *kind, const char *message)
{
    struct adamem_report *report = context;
    adamem_report_warn(report, kind, message);
    if (report->run.on_warning) {
        report->run.on_warning(report->run.context, kind, message);
    }
}

static void on_interval(void *context, uint64_t time_ps)
{
    struct adamem_report *report = context;
    report->arena.failed |= end_interval(report, time_ps) == ADAMEM_NO_MEMORY;
    if (report->run.on_interval) {
        report->run.on_interval(report->run.context, time_ps);
    }
}

static void on_step(void *context, const struct adamem_step *step)
{
    struct adamem_report *report = context;
    if (report->charts) {
        adm_charts_step(report->charts, step);
    }
    if (report->misses) {
        adm_misses_step(report->misses, step);
    }
    if (report->options.on_step) {
        report->options.on_step(report->options.context, step);
    }
}

/* ---- The interface ---- */

static json_t *assignments_json(const char *const *assignments, size_t count)
{
    json_t *object = json_object();
    for (size_t i = 0; i < count; i++) {
        size_t length = strcspn(assignments[i], "=");
        char *name = strndup(assignments[i], length);
        adm_json_set(&object, name,
                     adm_json_string(assignments[i] + length + (assignments[i][length] == '=')));
        free(name);
    }
    return object;
}

static bool observes(const struct adamem_report_options *options)
{
    return options->charts || options->reuse || options->on_step;
}

/* What happens from here on is not yet in the report. */
static void start_afresh(struct adamem_report *report)
{
    move_mark(report, &report->added, adamem_gpu_now_ps(report->gpu));
    adm_resources_update(&report->resources, report->gpu, 0);
}

static enum adamem_status init(struct adamem_report *report, const struct adamem_config *config,
                               struct adamem_error *error)
{
    const struct adamem_report_options *options = &report->options;
    report->setup =
        json_pack("{si ss so so so}", "schema", REPORT_SCHEMA, "version", adamem_version(),
                  "config", adm_json_string(adamem_config_name(config)), "overrides",
                  assignments_json(options->overrides, options->override_count), "parameters",
                  assignments_json(options->parameters, options->parameter_count));
    report->kernels = json_array();
    report->intervals = json_array();
    report->inputs = json_array();
    report->warnings = json_object();
    ADM_TRY(adamem_config_validate(config, adamem_report_warn, report, error));
    ADM_TRY(adm_units_init(&report->units, options->per, report->gpu, error));

    report->hardware = adm_hardware_of(config);
    report->charts =
        options->charts ? adm_charts_create(&report->arena, &report->hardware, report->gpu) : NULL;
    report->misses = options->reuse ? adm_misses_create(&report->hardware) : NULL;
    adm_summary_init(&report->total, &report->hardware, report->misses);
    report->added.counters =
        adm_arena_take(&report->arena, adamem_counter_count(), sizeof(uint64_t));
    report->interval.counters =
        adm_arena_take(&report->arena, adamem_counter_count(), sizeof(uint64_t));
    report->difference = adm_arena_take(&report->arena, adamem_counter_count(), sizeof(uint64_t));
    if (report->arena.failed || report->total.arena.failed || (options->reuse && !report->misses) ||
        !adm_resources_init(&report->resources, report->gpu)) {
        return adm_no_memory(error);
    }
    start_afresh(report);
    move_mark(report, &report->interval, report->added.time_ps);
    if (observes(options)) {
        adamem_gpu_observe(report->gpu, &(struct adamem_observer){sizeof(struct adamem_observer),
                                                                  report, on_step});
    }
    return ADAMEM_OK;
}

enum adamem_status adamem_report_create(const struct adamem_config *config, struct adamem_gpu *gpu,
                                        const struct adamem_report_options *options,
                                        struct adamem_report **report, struct adamem_error *error)
{
    *report = calloc(1, sizeof **report);
    if (!*report) {
        return adm_no_memory(error);
    }
    (*report)->gpu = gpu;
    enum adamem_status status =
        adm_struct_in(&(*report)->options, sizeof *options, options) || !options
            ? init(*report, config, error)
            : adm_fail(error, ADAMEM_INVALID, "the size of the report's options is not set");
    if (status != ADAMEM_OK) {
        adamem_report_destroy(*report);
        *report = NULL;
    }
    return status;
}

void adamem_report_destroy(struct adamem_report *report)
{
    if (!report) {
        return;
    }
    if (observes(&report->options)) {
        adamem_gpu_observe(report->gpu, NULL);
    }
    json_t *const values[] = {report->setup,  report->kernels, report->intervals,
                              report->inputs, report->launch,  report->warnings};
    for (size_t i = 0; i < ADM_COUNT(values); i++) {
        json_decref(values[i]);
    }
    adm_summary_free(&report->total);
    adm_misses_destroy(report->misses);
    adm_charts_free(report->charts);
    adm_arena_free(&report->arena);
    free(report->units.counters.items);
    free(report->resources.before);
    free(report->text);
    free(report);
}

enum adamem_status adamem_report_run(struct adamem_report *report,
                                     const struct adamem_source *source,
                                     const struct adamem_run_options *options,
                                     struct adamem_error *error)
{
    if (!adm_struct_in(&report->run, sizeof report->run, options) && options) {
        return adm_fail(error, ADAMEM_INVALID, "the size of the run's options is not set");
    }
    struct adamem_run_options own = report->run;
    own.size = sizeof own;
    own.context = report;
    own.on_start = on_start;
    own.on_result = on_result;
    own.keep_going = keep_going;
    own.on_warning = on_warning;
    own.on_interval = own.interval_ps ? on_interval : NULL;
    adm_units_read(&report->units, report->gpu);
    enum adamem_status status = adamem_run(report->gpu, source, &own, &report->error);
    start_afresh(report);
    return status == ADAMEM_OK ? status : adm_fail(error, status, "%s", report->error.message);
}

static json_t *columns_json(const struct adamem_input *input)
{
    json_t *columns = json_array();
    const char *heading = NULL;
    const char *meaning = NULL;
    for (size_t i = 0; (meaning = adamem_input_column_at(input, i, &heading)); i++) {
        adm_json_append(&columns, json_pack("{so ss}", "heading", adm_json_string(heading),
                                            "taken_for", meaning));
    }
    return columns;
}

enum adamem_status adamem_report_run_input(struct adamem_report *report, const char *path,
                                           struct adamem_input *input,
                                           const struct adamem_run_options *options,
                                           struct adamem_error *error)
{
    report->runs_an_input = true;
    enum adamem_status status =
        adamem_report_run(report, adamem_input_source(input), options, error);
    report->runs_an_input = false;
    /* Only now, as a reader may learn what it has to assume while it reads. */
    adm_json_append(&report->inputs, json_pack("{so ss so so}", "path", adm_json_string(path),
                                               "format", adamem_input_format(input), "assumptions",
                                               adm_json_string(adamem_input_assumptions(input)),
                                               "columns", columns_json(input)));
    return status;
}

enum adamem_status adamem_report_add_sent(struct adamem_report *report, const char *name,
                                          struct adamem_error *error)
{
    uint64_t start_ps = report->added.time_ps;
    if (!move_mark(report, &report->added, adamem_gpu_now_ps(report->gpu))) {
        start_afresh(report);
        return adm_fail(error, ADAMEM_INVALID,
                        "the GPU or its counters were reset during the report");
    }
    uint64_t time_ps = report->added.time_ps - start_ps;
    adm_resources_update(&report->resources, report->gpu, time_ps);
    const struct adamem_work work = {sizeof work, ADAMEM_WORK_STREAM, .name = name ? name : ""};
    const struct adamem_result result = {
        .size = sizeof result,
        .work = &work,
        .start_ps = start_ps,
        .time_ps = time_ps,
        .cycles = (uint64_t)((double)time_ps * report->hardware.sm_clock_mhz / 1e6 + 0.5),
        .counters = report->difference,
        .resources = report->resources.list,
        .resource_count = ADM_COUNT(report->resources.list),
    };
    enum adamem_status status = add_result(report, &result, ADAMEM_RUN_EXACT);
    return status == ADAMEM_OK ? status : adm_fail(error, status, "%s", adamem_status_name(status));
}

void adamem_report_warn(void *report, const char *kind, const char *message)
{
    json_t **warnings = &((struct adamem_report *)report)->warnings;
    json_t *count = json_array_get(json_object_get(*warnings, kind), 1);
    if (count) {
        json_integer_set(count, json_integer_value(count) + 1);
    } else {
        adm_json_set(warnings, kind, json_pack("[oi]", adm_json_string(message), 1));
    }
}

static void set_warnings(json_t **object, json_t *warnings)
{
    json_t *lines = warnings ? json_array() : NULL;
    json_t *kinds = json_array();
    for (void *at = json_object_iter(warnings); at; at = json_object_iter_next(warnings, at)) {
        json_t *message = json_array_get(json_object_iter_value(at), 0);
        json_int_t more = json_integer_value(json_array_get(json_object_iter_value(at), 1)) - 1;
        adm_json_append(&lines, more
                                    ? json_sprintf("%s (and %" JSON_INTEGER_FORMAT " more like it)",
                                                   json_string_value(message), more)
                                    : json_incref(message));
        adm_json_append(&kinds, json_string(json_object_iter_key(at)));
    }
    adm_json_set(object, "warnings", lines);
    adm_json_set(object, "warning_kinds", kinds);
}

const char *adamem_report_json(struct adamem_report *report)
{
    bool partial = report->error.status != ADAMEM_OK;
    bool whole = !report->arena.failed && !report->total.arena.failed;
    if (report->run.interval_ps && !partial) {
        whole &= end_interval(report, report->added.time_ps) != ADAMEM_NO_MEMORY;
    }
    json_t *total = whole ? adm_summary_total_json(&report->total) : NULL;
    adm_json_set(&total, "launch",
                 report->total.launches == 1 ? json_incref(report->launch) : json_null());
    adm_units_set_json(&report->units, true, &total);
    if (report->misses) {
        adm_json_set(&total, "reuse", adm_misses_json(report->misses));
    }
    json_t *object = json_copy(report->setup);
    adm_json_set(&object, "copies_fill_l2", json_boolean(report->run.copies_fill_l2));
    adm_json_set(&object, "kernels", json_incref(report->kernels));
    adm_json_set(&object, "total", total);
    if (report->run.interval_ps) {
        adm_json_set(&object, "intervals", json_incref(report->intervals));
    }
    if (report->charts) {
        adm_json_set(&object, "charts", adm_charts_json(report->charts));
    }
    adm_json_set(&object, "inputs", json_incref(report->inputs));
    set_warnings(&object, report->warnings);
    adm_json_set(&object, "partial", json_boolean(partial));
    adm_json_set(&object, "error", adm_json_string(partial ? report->error.message : NULL));
    free(report->text);
    report->text = json_dumps(object, ADM_JSON_STYLE);
    json_decref(object);
    return report->text;
}
