/* Runs one point of a sweep, and makes its row of CSV or JSON. */
#include "sweep/sweep.h"

#include "simulation/simulation.h"
#include "support/scan.h"
#include "support/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* What became of a point. Exactly one of `total` and `error` is set. */
struct outcome {
    const struct summary *total;
    const char *error;
    json_t *warnings;
};

static bool is_number(const char *text)
{
    const char *end = adm_scan_real(text, &(double){0});
    return end && !*end;
}

/* Spreadsheets run a cell that starts like a formula, unless an apostrophe goes first. */
static void print_csv_field(FILE *stream, const char *text)
{
    char first = text[strspn(text, " \t\r\n")];
    bool formula = first && strchr("=+-@", first) && !is_number(text);
    bool quoted = formula || strpbrk(text, ",;\"");
    char *field = tool_allocate(2 * strlen(text) + 1, 1);
    for (char *next = field; *text; text++) {
        if (*text == '"') {
            *next++ = '"';
        }
        /* One line for each row, which is what joining shards and counting rows rely on. */
        *next++ = (char)(*text == '\n' ? ' ' : *text);
    }
    fprintf(stream, ",%s%s", quoted ? "\"" : "", formula ? "'" : "");
    tool_print_text(stream, field);
    fputs(quoted ? "\"" : "", stream);
    free(field);
}

void point_print_header(const struct sweep_plan *plan, FILE *stream)
{
    if (plan->options->json) {
        return;
    }
    fputs("point", stream);
    for (size_t i = 0; i < plan->axis_count; i++) {
        print_csv_field(stream, plan->axes[i].name);
    }
    fputs(",status,time_ns,cycles,limit", stream);
    for (size_t i = 0; i < adamem_counter_count(); i++) {
        print_csv_field(stream, adamem_counter_info_at(i)->name);
    }
    fputs(",warnings,error\n", stream);
}

static const char *value_at(const struct sweep_plan *plan, uint64_t point, size_t axis)
{
    return strchr(plan_assignment(plan, point, axis), '=') + 1;
}

static void print_csv_warnings(FILE *stream, json_t *warnings)
{
    json_t *lines = warnings_lines(warnings);
    struct adm_text joined = {0};
    for (size_t i = 0; i < json_array_size(lines); i++) {
        adm_text_add(&joined, "%s%s", i ? " | " : "", json_string_value(json_array_get(lines, i)));
    }
    print_csv_field(stream, joined.length ? joined.data : "");
    free(joined.data);
    json_decref(lines);
}

static void print_csv_row(FILE *stream, const struct sweep_plan *plan, uint64_t point,
                          const struct outcome *outcome)
{
    const struct summary *total = outcome->total;
    fprintf(stream, "%" PRIu64, point);
    for (size_t i = 0; i < plan->axis_count; i++) {
        print_csv_field(stream, value_at(plan, point, i));
    }
    if (total) {
        fprintf(stream, ",ok,%.3f,%" PRIu64, (double)total->time_ps / 1e3, total->cycles);
        print_csv_field(stream, summary_limit(total)->name);
    } else {
        fputs(",failed,,,", stream);
    }
    for (size_t i = 0; i < adamem_counter_count(); i++) {
        fputc(',', stream);
        if (total) {
            fprintf(stream, "%" PRIu64, total->counters[i]);
        }
    }
    print_csv_warnings(stream, outcome->warnings);
    print_csv_field(stream, total ? "" : outcome->error);
}

static json_t *values_json(const struct sweep_plan *plan, uint64_t point)
{
    json_t *values = json_object();
    for (size_t i = 0; i < plan->axis_count; i++) {
        const char *text = value_at(plan, point, i);
        json_t *number = is_number(text) ? json_loads(text, JSON_DECODE_ANY, NULL) : NULL;
        tool_json_set(values, plan->axes[i].name, number ? number : tool_json_string(text));
    }
    return values;
}

static void print_json_row(FILE *stream, const struct sweep_plan *plan, uint64_t point,
                           const struct outcome *outcome)
{
    const struct summary *total = outcome->total;
    json_t *row = json_object();
    tool_json_set(row, "schema", json_integer(REPORT_SCHEMA));
    tool_json_set(row, "point", tool_json_count(point));
    tool_json_set(row, "values", values_json(plan, point));
    tool_json_set(row, "status", json_string(total ? "ok" : "failed"));
    if (total) {
        tool_json_set(row, "time_ns", tool_json_real((double)total->time_ps / 1e3));
        tool_json_set(row, "cycles", tool_json_count(total->cycles));
        tool_json_set(row, "limit", tool_json_string(summary_limit(total)->name));
        tool_json_set(row, "counters", counters_json(total->counters));
    }
    tool_json_set(row, "warnings", warnings_lines(outcome->warnings));
    tool_json_set(row, "error", tool_json_string(outcome->error));
    tool_json_write(stream, row);
}

static json_t *make_record(const struct sweep_plan *plan, uint64_t point,
                           const struct outcome *outcome)
{
    char *row = NULL;
    size_t length = 0;
    FILE *stream = tool_need(open_memstream(&row, &length));
    (plan->options->json ? print_json_row : print_csv_row)(stream, plan, point, outcome);
    fclose(stream);
    json_t *record = json_object();
    tool_json_set(record, "point", tool_json_count(point));
    tool_json_set(record, "row", tool_json_string(tool_need(row)));
    tool_json_set(record, "error", tool_json_string(outcome->error));
    tool_json_set(record, "warnings",
                  outcome->warnings ? json_incref(outcome->warnings) : json_null());
    free(row);
    return record;
}

json_t *point_failure(const struct sweep_plan *plan, uint64_t point, const char *message)
{
    return make_record(plan, point, &(struct outcome){.error = message});
}

json_t *point_run(struct sweep_plan *plan, uint64_t point)
{
    struct adamem_error error;
    for (size_t i = 0; i < plan->axis_count; i++) {
        if (plan->axes[i].is_key &&
            tool_config_assign(plan->config, plan_assignment(plan, point, i), &error) !=
                ADAMEM_OK) {
            return point_failure(plan, point, error.message);
        }
    }
    struct options options = *plan->options;
    options.parameters = plan_parameters(plan, point);
    struct simulation simulation;
    simulation_init(&simulation, &options, plan->config, &plan->inputs);
    struct outcome outcome = {.warnings = simulation.warnings};
    if (simulation_run(&simulation)) {
        outcome.total = &simulation.total;
    } else {
        outcome.error = simulation.error.message;
    }
    json_t *record = make_record(plan, point, &outcome);
    simulation_free(&simulation);
    free(options.parameters.items);
    return record;
}
