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
    const json_t *total;
    const char *error;
    const json_t *report; /* or NULL */
};

static void add_column(json_t *columns, const char *group, const char *name, const char *place)
{
    char *heading = tool_format("%s%s%s", group, *group ? "." : "", name);
    if (!json_object_get(columns, heading)) {
        tool_json_set(columns, heading,
                      json_sprintf("%s%s%s%s", place, group, *group ? "/" : "", name));
    }
    free(heading);
}

json_t *point_columns(const struct options *options, bool all)
{
    /* A row without --fields has the first three levels, and the first two figures of each. */
    static const char *const levels[] = {"l1", "l2", "dram", "shared", "tlb", "crossbar"};
    static const char *const figures[] = {"hit_rate", "gb_per_s", "peak_share", "requests",
                                          "bytes"};
    static const char *const causes[] = {"compulsory", "capacity", "conflict"};
    static const char *const percentiles[] = {"p50", "p90", "p99", "max"};
    json_t *columns = tool_need(
        json_pack("{ss ss ss}", "time_ns", "time_ns", "cycles", "cycles", "limit", "limit/name"));
    for (size_t i = 0; i < adamem_counter_count(); i++) {
        add_column(columns, "", adamem_counter_info_at(i)->name, "counters/");
    }
    for (size_t level = 0; level < (all ? ADM_COUNT(levels) : 3); level++) {
        for (size_t i = 0; i < (all ? ADM_COUNT(figures) : 2); i++) {
            add_column(columns, levels[level], figures[i], "levels/");
        }
    }
    for (size_t i = 0; options->reuse && i < 2 * ADM_COUNT(causes); i++) {
        add_column(columns, levels[i / ADM_COUNT(causes)], causes[i % ADM_COUNT(causes)], "reuse/");
    }
    for (size_t i = 0; all && i < ADM_COUNT(percentiles); i++) {
        add_column(columns, "latency_ns", percentiles[i], "");
    }
    if (options->estimate) {
        add_column(columns, "estimate", "error", "");
        add_column(columns, "estimate", "timed_share", "");
    }
    return columns;
}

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
        const char *name = plan->axes[i].name;
        char *listed = tool_format(",%s,", name);
        bool is_taken =
            json_object_get(plan->columns, name) || strstr(",point,status,warnings,error,", listed);
        char *heading = tool_format("%s%s",
                                    !is_taken                        ? ""
                                    : plan->axes[i].kind == AXIS_KEY ? "key."
                                                                     : "param.",
                                    name);
        print_csv_field(stream, heading);
        free(heading);
        free(listed);
    }
    fputs(",status", stream);
    for (void *at = json_object_iter(plan->columns); at;
         at = json_object_iter_next(plan->columns, at)) {
        print_csv_field(stream, json_object_iter_key(at));
    }
    fputs(",warnings,error\n", stream);
}

static const char *value_at(const struct sweep_plan *plan, uint64_t point, size_t axis)
{
    return strchr(plan_assignment(plan, point, axis), '=') + 1;
}

static void print_csv_warnings(FILE *stream, const json_t *lines)
{
    struct adm_text joined = {0};
    for (size_t i = 0; i < json_array_size(lines); i++) {
        adm_text_add(&joined, "%s%s", i ? " | " : "", json_string_value(json_array_get(lines, i)));
    }
    print_csv_field(stream, joined.length ? joined.data : "");
    free(joined.data);
}

static void print_csv_figure(FILE *stream, const json_t *total, const char *path)
{
    const json_t *value = member(total, path);
    if (json_is_integer(value)) {
        fprintf(stream, ",%" JSON_INTEGER_FORMAT, json_integer_value(value));
    } else if (json_is_real(value)) {
        fprintf(stream, strstr(path, "_ns") ? ",%.3f" : ",%.6g", json_real_value(value));
    } else {
        print_csv_field(stream, text_at(total, path));
    }
}

static void print_csv_row(FILE *stream, const struct sweep_plan *plan, uint64_t point,
                          const struct outcome *outcome)
{
    const json_t *total = outcome->total;
    fprintf(stream, "%" PRIu64, point);
    for (size_t i = 0; i < plan->axis_count; i++) {
        print_csv_field(stream, value_at(plan, point, i));
    }
    fputs(total ? ",ok" : ",failed", stream);
    for (void *at = json_object_iter(plan->columns); at;
         at = json_object_iter_next(plan->columns, at)) {
        print_csv_figure(stream, total, json_string_value(json_object_iter_value(at)));
    }
    print_csv_warnings(stream, member(outcome->report, "warnings"));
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
    const json_t *total = outcome->total;
    json_t *row = json_object();
    tool_json_set(row, "schema", json_integer(REPORT_SCHEMA));
    tool_json_set(row, "point", tool_json_count(point));
    tool_json_set(row, "values", values_json(plan, point));
    tool_json_set(row, "status", json_string(total ? "ok" : "failed"));
    json_t *members =
        plan->options->fields
            ? json_incref(plan->columns)
            : tool_need(json_pack("{ss ss ss ss ss ss* ss*}", "time_ns", "time_ns", "cycles",
                                  "cycles", "limit", "limit/name", "counters", "counters", "levels",
                                  "levels", "reuse", plan->options->reuse ? "reuse" : NULL,
                                  "estimate", plan->options->estimate ? "estimate" : NULL));
    for (void *at = json_object_iter(members); total && at;
         at = json_object_iter_next(members, at)) {
        json_t *value = member(total, json_string_value(json_object_iter_value(at)));
        tool_json_set(row, json_object_iter_key(at), value ? json_incref(value) : json_null());
    }
    json_decref(members);
    tool_json_set(row, "warnings",
                  outcome->report ? json_incref(member(outcome->report, "warnings"))
                                  : json_array());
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
    json_t *warnings = json_object();
    for (size_t i = 0; i < length_at(outcome->report, "warnings"); i++) {
        tool_json_set(
            warnings,
            json_string_value(json_array_get(member(outcome->report, "warning_kinds"), i)),
            json_incref(json_array_get(member(outcome->report, "warnings"), i)));
    }
    tool_json_set(record, "warnings", warnings);
    free(row);
    return record;
}

json_t *point_failure(const struct sweep_plan *plan, uint64_t point, const char *message)
{
    return make_record(plan, point, &(struct outcome){.error = message});
}

/* Another preset or file takes the place of --config, and so gets the plugins and each --set. */
static enum adamem_status load_config(struct sweep_plan *plan, const char *name,
                                      struct adamem_error *error)
{
    struct tool_config choice = plan->options->config;
    choice.name = name;
    choice.set_count = 0;
    adamem_config_destroy(plan->config);
    ADM_TRY(adamem_config_load(name, &plan->config, error));
    adamem_config_destroy(plan->config);
    if (tool_config_read(&choice, &plan->config) != TOOL_DONE) {
        return adm_fail(error, ADAMEM_INVALID, "a plugin could not be added to %s", name);
    }
    for (size_t i = 0; i < plan->options->config.set_count; i++) {
        ADM_TRY(tool_config_assign(plan->config, choice.sets[i], error));
    }
    return ADAMEM_OK;
}

static enum adamem_status configure(struct sweep_plan *plan, uint64_t point,
                                    struct adamem_error *error)
{
    for (size_t i = 0; i < plan->axis_count; i++) {
        if (plan->axes[i].kind == AXIS_CONFIG) {
            ADM_TRY(load_config(plan, value_at(plan, point, i), error));
        }
    }
    for (size_t i = 0; i < plan->axis_count; i++) {
        if (plan->axes[i].kind == AXIS_KEY) {
            ADM_TRY(tool_config_assign(plan->config, plan_assignment(plan, point, i), error));
        }
    }
    return ADAMEM_OK;
}

json_t *point_run(struct sweep_plan *plan, uint64_t point, uint32_t threads)
{
    struct adamem_error error;
    if (configure(plan, point, &error) != ADAMEM_OK) {
        return point_failure(plan, point, error.message);
    }
    struct options options = *plan->options;
    options.parameters = plan_parameters(plan, point);
    options.threads = threads;
    struct simulation simulation;
    simulation_init(&simulation, &options, plan->config, &plan->inputs);
    simulation_prepare(&simulation);
    bool finished = simulation_run(&simulation);
    json_t *record = make_record(
        plan, point,
        &(struct outcome){finished ? member(simulation.result, "total") : NULL,
                          finished ? NULL : simulation.error.message, simulation.result});
    simulation_free(&simulation);
    free(options.parameters.items);
    return record;
}
