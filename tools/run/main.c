/*
 * adamem_run: runs traces and kernel descriptions through adamem_run() and reports on them. Each
 * folder uses only those above it:
 *
 *   cli/         the options, the terminal, and the listings that run nothing
 *   summary/     sums of results, and the figures that follow from them
 *   simulation/  one GPU taken through the inputs, and what watches it on the way
 *   report/      the text, the JSON and the HTML page
 *   sweep/       many simulations, with a row for each
 */
#include "cli/listings.h"
#include "report/report.h"
#include "sweep/sweep.h"
#include "tool_output.h"

#include <adamem/config.h>

#include <stdlib.h>
#include <unistd.h>

static int print_config(const struct adamem_config *config, FILE *stream)
{
    struct adamem_error error;
    json_t *warnings = tool_need(json_object());
    enum adamem_status status = adamem_config_validate(config, warnings_add, warnings, &error);
    warnings_print(warnings);
    json_decref(warnings);
    if (status != ADAMEM_OK) {
        return tool_fail("%s", error.message);
    }
    char *yaml = config_yaml(config);
    fputs(yaml, stream);
    free(yaml);
    return TOOL_DONE;
}

static int print_listing(const struct options *options, const struct adamem_config *config)
{
    struct tool_output output;
    int status = tool_output_open(&output, options->output);
    if (status != TOOL_DONE) {
        return status;
    }
    if (options->print_config) {
        status = print_config(config, output.stream);
    } else if (options->list_keys) {
        list_keys(output.stream, config, options->json);
    } else {
        list_counters(output.stream, options->json);
    }
    status = status == TOOL_DONE ? tool_output_commit(&output) : status;
    tool_output_discard(&output);
    return status;
}

static int write_reports(struct simulation *simulation, struct tool_output *report,
                         struct tool_output *page)
{
    int status = TOOL_DONE;
    if (!(simulation->options->json ? report_json_finish : report_text_finish)(simulation)) {
        status = tool_fail("the intervals were lost: their temporary file could not be written");
    } else {
        /* Before the warnings, where both go to one terminal. */
        tool_flush(report->stream);
        status = tool_output_commit(report);
    }
    if (page->stream) {
        report_html(simulation, page->stream);
        status = tool_output_commit(page) == TOOL_DONE ? status : TOOL_FAILED;
    }
    return status;
}

static int simulate(struct simulation *simulation, struct tool_output *report,
                    struct tool_output *page)
{
    const struct options *options = simulation->options;
    simulation->report = report->stream;
    simulation->on_kernel = options->json   ? report_json_kernel
                            : options->each ? report_text_kernel
                                            : NULL;
    /* JSON is one line, which the progress line would cut into. */
    progress_start(&simulation->progress,
                   !options->quiet && !(options->json && isatty(fileno(report->stream))));
    bool finished = simulation_run(simulation);
    bool report_failed = ferror(report->stream);
    int status = finished ? TOOL_DONE : TOOL_FAILED;
    if (simulation->total.launches && write_reports(simulation, report, page) != TOOL_DONE) {
        status = TOOL_FAILED;
    }
    warnings_print(simulation->warnings);
    if (!finished && !report_failed) {
        tool_fail("%s", simulation->error.message);
    } else if (finished && options->follow.nth && !simulation->journey.count) {
        status = tool_fail("--follow: no instruction or access is the one asked for");
    }
    return finished ? status : interrupt_exit_status(status);
}

static int run_once(const struct options *options, const struct adamem_config *config)
{
    struct inputs inputs;
    struct simulation simulation;
    struct tool_output report = {0};
    struct tool_output page = {0};
    inputs_init(&inputs, options);
    simulation_init(&simulation, options, config, &inputs);
    /* Outputs first: a path that cannot be written should not cost a whole run. */
    int status = tool_output_open(&report, options->output);
    if (status == TOOL_DONE && options->html) {
        status = tool_output_open(&page, options->html);
    }
    if (status == TOOL_DONE && options->interval_ps) {
        status = intervals_init(&simulation.intervals, options->json, &simulation.geometry);
    }
    if (status == TOOL_DONE) {
        status = simulate(&simulation, &report, &page);
    }
    tool_output_discard(&page);
    tool_output_discard(&report);
    inputs_free(&inputs);
    simulation_free(&simulation);
    return status;
}

static int act(const struct options *options)
{
    if (options->help) {
        options_print_help();
        return TOOL_DONE;
    }
    if (options->version) {
        return tool_version();
    }
    struct adamem_config *config = NULL;
    /* Not yet validated: a sweep has more to override. */
    int status = tool_config_read(&options->config, &config);
    if (status == TOOL_DONE && options_list(options)) {
        status = print_listing(options, config);
    } else if (status == TOOL_DONE) {
        interrupt_catch();
        status = options->sweeps.count ? sweep_run(options, config) : run_once(options, config);
    }
    adamem_config_destroy(config);
    return status;
}

int main(int argc, char **argv)
{
    struct options options;
    tool_start("adamem_run");
    int status = options_parse(argc, argv, &options);
    if (status == TOOL_DONE) {
        status = act(&options);
    }
    options_free(&options);
    return tool_finish(status);
}
