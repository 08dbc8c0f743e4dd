/*
 * adamem_run: runs traces and kernel descriptions through the library, and shows its JSON report.
 * Each folder uses only those above it:
 *
 *   cli/         the options, the terminal, the machine, and the listings that run nothing
 *   compile/     nvcc, ptxas and nvdisasm, for the kernels that descriptions launch
 *   simulation/  one GPU taken through the inputs, and what watches it on the way
 *   report/      the text, the JSON and the comparison
 *   page/        the HTML page
 *   sweep/       many simulations, with a row for each
 */
#include "cli/listings.h"
#include "compile/compile.h"
#include "page/page.h"
#include "report/report.h"
#include "simulation/guard.h"
#include "sweep/sweep.h"

#include <stdlib.h>
#include <unistd.h>

static int print_listing(const struct options *options)
{
    struct adamem_config *config = NULL;
    struct tool_output output = {0};
    int status =
        (options->print_config ? tool_config_load : tool_config_read)(&options->config, &config);
    status = status == TOOL_DONE ? tool_output_open(&output, options->output) : status;
    if (status == TOOL_DONE) {
        if (options->print_config) {
            char *yaml = config_yaml(config);
            fputs(yaml, output.stream);
            free(yaml);
        } else if (options->list_keys) {
            list_keys(output.stream, config, options->json);
        } else {
            (options->list_presets ? list_presets : list_counters)(output.stream, options->json);
        }
        status = tool_output_commit(&output);
    }
    adamem_config_destroy(config);
    return status;
}

/* One simulation of all the inputs or, with --compare, one for each. */
struct session {
    const struct options *options;
    const struct adamem_config *config;
    struct inputs inputs;
    struct tool_output report;
    struct tool_output page;
    struct logs logs;
    json_t *results;  /* of the simulations in which a kernel finished */
    json_t *warnings; /* of all, as keys */
    struct adamem_error error;
};

/* Before the run: a path that cannot be written should not cost one. */
static int open_outputs(struct session *session)
{
    const struct options *options = session->options;
    int status = guard_outputs(options, session->inputs.files);
    status = status == TOOL_DONE ? tool_output_open(&session->report, options->output) : status;
    if (status == TOOL_DONE && options->html) {
        status = tool_output_open(&session->page, options->html);
    }
    return status == TOOL_DONE ? logs_open(&session->logs, options, session->config) : status;
}

static int run_and_report(struct session *session, struct simulation *simulation)
{
    const struct options *options = session->options;
    int status = simulation_run(simulation) ? TOOL_DONE : TOOL_FAILED;
    json_t *result = simulation->result;
    if (simulation->stopped && !(simulation->stream && ferror(simulation->stream))) {
        session->error = simulation->error;
    } else if (!simulation->stopped && options->follow.nth && !simulation->journey.count) {
        adm_set_error(&session->error, ADAMEM_INVALID,
                      "--follow: no instruction or access is the one asked for");
    }
    for (size_t i = 0; i < length_at(result, "warnings"); i++) {
        tool_json_set(session->warnings,
                      json_string_value(json_array_get(member(result, "warnings"), i)),
                      json_null());
    }
    if (!count_at(result, "total/launches")) {
        return status;
    }
    tool_json_append(session->results, json_incref(result));
    bool is_shown = options->json || !options->compare || options_detail(options);
    if (is_shown && !(options->json ? report_json_finish : report_text_finish)(simulation)) {
        tool_output_discard(&session->report);
        return tool_fail("the intervals were lost: their temporary file could not be written");
    }
    return status;
}

static int simulate(struct session *session, size_t first_input, size_t end_input)
{
    const struct options *options = session->options;
    struct simulation simulation;
    simulation_init(&simulation, options, session->config, &session->inputs);
    simulation.first_input = first_input;
    simulation.end_input = end_input;
    simulation.logs = options_log(options) ? &session->logs : NULL;
    simulation.on_kernel = options->json   ? report_json_kernel
                           : options->each ? report_text_kernel
                                           : NULL;
    /* JSON is one line, which the progress line would cut into. */
    progress_start(&simulation.progress, !options->quiet && !(options->json && !options->output &&
                                                              isatty(STDOUT_FILENO)));
    bool could_estimate =
        !options->estimate && !options->untimed && !options->reuse && !simulation.logs;
    simulation.progress.hint = could_estimate ? "; --estimate is faster" : NULL;

    int status =
        simulation_prepare(&simulation) && !first_input ? open_outputs(session) : TOOL_DONE;
    if (status == TOOL_DONE && options->interval_ps &&
        !(simulation.intervals = tool_scratch_file())) {
        status = TOOL_FAILED;
    }
    simulation.stream = session->report.stream;
    status = status == TOOL_DONE ? run_and_report(session, &simulation) : status;
    simulation_free(&simulation);
    return status;
}

static int finish_outputs(struct session *session, bool whole)
{
    const struct options *options = session->options;
    FILE *stream = session->report.stream;
    if (options->json) {
        fputs(options->compare ? "]}\n" : "\n", stream);
    } else if (options->compare) {
        report_text_comparison(stream, session->results, session->config);
    }
    /* Before the warnings, where both go to one terminal. */
    tool_flush(stream);
    int status = tool_output_commit(&session->report);
    if (session->page.stream) {
        page_write(session->page.stream, session->results, session->config);
        status = tool_output_commit(&session->page) == TOOL_DONE ? status : TOOL_FAILED;
    }
    /* A report can say that it is partial, but a log cannot. */
    return whole && logs_commit(&session->logs) != TOOL_DONE ? TOOL_FAILED : status;
}

static int run_session(const struct options *options, const struct adamem_config *config)
{
    struct session session = {options, config, .results = tool_need(json_array()),
                              .warnings = tool_need(json_object())};
    inputs_init(&session.inputs, options);
    size_t step = options->compare ? 1 : options->inputs.count;
    /* A pipe that stayed open would give its warnings to the wrong simulation. */
    int status = options->compare ? inputs_keep_pipes(&session.inputs) : TOOL_DONE;
    for (size_t first = 0; status == TOOL_DONE && first < options->inputs.count; first += step) {
        status = simulate(&session, first, first + step);
    }
    if (json_array_size(session.results) && session.report.stream &&
        finish_outputs(&session, status == TOOL_DONE) != TOOL_DONE) {
        status = TOOL_FAILED;
    }
    for (void *at = json_object_iter(session.warnings); at;
         at = json_object_iter_next(session.warnings, at)) {
        tool_warn("%s", json_object_iter_key(at));
    }
    if (session.error.status != ADAMEM_OK) {
        status = tool_fail("%s", session.error.message);
    }
    logs_free(&session.logs);
    tool_output_discard(&session.page);
    tool_output_discard(&session.report);
    inputs_free(&session.inputs);
    json_decref(session.warnings);
    json_decref(session.results);
    return status == TOOL_DONE ? status : interrupt_exit_status(status);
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
    if (options_list(options)) {
        return guard_outputs(options, NULL) == TOOL_DONE ? print_listing(options) : TOOL_USAGE;
    }
    struct adamem_config *config = NULL;
    /* Not yet validated: a sweep has more to override. */
    int status = tool_config_read(&options->config, &config);
    if (status == TOOL_DONE) {
        interrupt_catch();
        compile_start(&options->compile_flags);
        status = options->sweeps.count ? sweep_run(options, config) : run_session(options, config);
        compile_end();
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
