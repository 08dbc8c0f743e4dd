/* The JSON report. Each kernel is written when it ends, and the total after the last. */
#include "report/report.h"

#include "report/sections.h"
#include "summary/figure.h"

#include <adamem/config.h>

#include <stdlib.h>
#include <string.h>

static json_t *nanoseconds(double ps)
{
    return tool_json_real(ps / 1e3);
}

static json_t *levels_json(const struct summary *summary, const struct geometry *geometry)
{
    json_t *levels = json_object();
    for (enum level_id id = 0; id < LEVELS; id++) {
        struct level level = level_of(summary, geometry, id);
        double bytes = level_bytes(&level);
        tool_json_set(
            levels, level.key,
            json_pack("{so so so so so}", "requests", tool_json_count(level.requests), "bytes",
                      bytes >= 0 ? tool_json_count((uint64_t)bytes) : json_null(), "gb_per_s",
                      tool_json_real(1e3 * ratio(bytes, (double)summary->time_ps)), "hit_rate",
                      tool_json_real(level.hit_rate), "peak_share",
                      tool_json_real(level.peak_share)));
    }
    return levels;
}

static json_t *latency_json(const struct summary *summary)
{
    json_t *object = json_object();
    for (size_t i = 0; i < PERCENTILES; i++) {
        tool_json_set(object, percentiles[i].name,
                      nanoseconds(summary_latency_ps(summary, percentiles[i].share)));
    }
    return object;
}

static json_t *resources_json(const struct summary *summary)
{
    double active_ps = (double)(summary->time_ps - summary->overhead_ps);
    json_t *resources = json_object();
    for (size_t i = 0; i < summary->resources.count; i++) {
        const struct resource_sum *resource = summary->resources.records[i];
        tool_json_set(
            resources, resource->name,
            json_pack("{so so}", "share", tool_json_real(ratio(resource->busy_ps, active_ps)),
                      "busiest_share", tool_json_real(ratio(resource->busiest_ps, active_ps))));
    }
    return resources;
}

static json_t *limit_json(const struct summary *summary)
{
    struct adm_text text = limit_text(summary);
    json_t *object = json_pack("{ss ss ss?}", "name", summary_limit(summary)->name, "text",
                               text.data, "assumption", limit_assumption(summary));
    free(text.data);
    return object;
}

static json_t *accesses_json(const struct access_sum *sum)
{
    json_t *object = json_object();
    if (sum->text) {
        tool_json_set(object, "line", sum->line ? tool_json_count(sum->line) : json_null());
        tool_json_set(object, "pc", tool_json_address(sum->pc));
        tool_json_set(object, "text", tool_json_string(sum->text));
        tool_json_set(object, "op", tool_json_string(op_name(sum->op)));
    }
    tool_json_set(object, sum->text ? "array" : "name", tool_json_string(sum->array));
    tool_json_set(object, "space", tool_json_string(space_name(sum->space)));
    tool_json_set(object, "requests", tool_json_count(sum->requests));
    tool_json_set(object, "bytes", tool_json_count(sum->bytes));
    tool_json_set(object, "sectors", tool_json_count(sum->sectors));
    tool_json_set(object, "wavefronts", tool_json_count(sum->wavefronts));
    tool_json_set(object, "ideal_wavefronts", tool_json_count(sum->ideal_wavefronts));
    tool_json_set(object, "l2_sectors", tool_json_count(sum->l2_sectors));
    tool_json_set(object, "dram_sectors", tool_json_count(sum->dram_sectors));
    tool_json_set(object, "mean_latency_ns",
                  nanoseconds(ratio((double)sum->latency_ps, (double)sum->requests)));
    return object;
}

static json_t *access_list(const struct table *table)
{
    json_t *list = json_array();
    for (size_t i = 0; i < table->count; i++) {
        tool_json_append(list, accesses_json(table->records[i]));
    }
    return list;
}

/* What a kernel and the total have in common. */
static void add_summary(json_t *object, const struct summary *summary,
                        const struct geometry *geometry)
{
    tool_json_set(object, "time_ns", nanoseconds((double)summary->time_ps));
    tool_json_set(object, "cycles", tool_json_count(summary->cycles));
    tool_json_set(object, "overhead_ns", nanoseconds((double)summary->overhead_ps));
    tool_json_set(object, "counters", counters_json(summary->counters));
    tool_json_set(object, "levels", levels_json(summary, geometry));
    tool_json_set(object, "latency_ns", latency_json(summary));
    tool_json_set(object, "resources", resources_json(summary));
    tool_json_set(object, "limit", limit_json(summary));
    tool_json_set(object, "arrays", access_list(&summary->arrays));
}

static json_t *launch_json(const struct launch *launch)
{
    const uint32_t *grid = launch->grid;
    const uint32_t *block = launch->block;
    return launch->is_stream
               ? json_null()
               : json_pack("{s[III] s[III] sI sI sI ss sI}", "grid", (json_int_t)grid[0],
                           (json_int_t)grid[1], (json_int_t)grid[2], "block", (json_int_t)block[0],
                           (json_int_t)block[1], (json_int_t)block[2], "registers",
                           (json_int_t)launch->registers, "shared_bytes",
                           (json_int_t)launch->shared_bytes, "blocks_per_sm",
                           (json_int_t)launch->blocks_per_sm, "occupancy_limit",
                           launch->occupancy_limit, "carveout_bytes",
                           (json_int_t)launch->carveout_bytes);
}

static json_t *assignments_json(const char *const *assignments, size_t count)
{
    json_t *object = json_object();
    for (size_t i = 0; i < count; i++) {
        size_t length = strcspn(assignments[i], "=");
        char *key = tool_need(strndup(assignments[i], length));
        tool_json_set(object, key, tool_json_string(assignments[i] + length + 1));
        free(key);
    }
    return object;
}

static json_t *inputs_json(const struct simulation *simulation)
{
    json_t *inputs = json_array();
    for (size_t i = 0; i < simulation->note_count; i++) {
        const struct input_note *note = &simulation->notes[i];
        tool_json_append(inputs, json_pack("{so ss so}", "path", tool_json_string(note->path),
                                           "format", note->format, "assumptions",
                                           tool_json_string(note->assumptions)));
    }
    return inputs;
}

/* The outermost object is punctuated here, as it is never whole in memory. */
static void write_member(FILE *stream, const char *name, json_t *value)
{
    fprintf(stream, ", \"%s\": ", name);
    tool_json_write(stream, value);
}

static void write_opening(const struct simulation *simulation)
{
    const struct options *options = simulation->options;
    FILE *stream = simulation->report;
    fprintf(stream, "{\"schema\": %d", REPORT_SCHEMA);
    write_member(stream, "version", tool_json_string(adamem_version()));
    write_member(stream, "config", tool_json_string(adamem_config_name(simulation->config)));
    write_member(stream, "overrides",
                 assignments_json(options->config.sets, options->config.set_count));
    write_member(stream, "parameters",
                 assignments_json(options->parameters.items, options->parameters.count));
    write_member(stream, "copies_fill_l2", json_boolean(options->copies_fill_l2));
    fputs(", \"kernels\": [", stream);
}

bool report_json_kernel(const struct simulation *simulation, const struct adamem_result *result)
{
    if (simulation->total.launches == 1) {
        write_opening(simulation);
    } else {
        fputs(", ", simulation->report);
    }
    struct summary summary;
    summary_init(&summary);
    summary_add(&summary, result);
    json_t *kernel = json_object();
    tool_json_set(kernel, "name", tool_json_string(result->work->name ? result->work->name : ""));
    tool_json_set(kernel, "input", tool_json_count(simulation->note_count - 1));
    tool_json_set(kernel, "start_ns", nanoseconds((double)result->start_ps));
    tool_json_set(kernel, "launch", launch_json(&summary.launch));
    add_summary(kernel, &summary, &simulation->geometry);
    tool_json_set(kernel, "sites", access_list(&summary.sites));
    units_add_json(&simulation->units, false, kernel);
    tool_json_write(simulation->report, kernel);
    summary_free(&summary);
    return !ferror(simulation->report);
}

bool report_json_finish(struct simulation *simulation)
{
    FILE *stream = simulation->report;
    bool whole = true;
    fputc(']', stream);
    json_t *total = json_object();
    add_summary(total, &simulation->total, &simulation->geometry);
    units_add_json(&simulation->units, true, total);
    write_member(stream, "total", total);
    if (simulation->intervals.rows) {
        fputs(", \"intervals\": [", stream);
        whole = intervals_print(&simulation->intervals, stream);
        fputc(']', stream);
    }
    if (simulation->options->follow.nth) {
        write_member(stream, "journey",
                     simulation->journey.count ? journey_json(&simulation->journey) : json_null());
    }
    write_member(stream, "inputs", inputs_json(simulation));
    write_member(stream, "warnings", warnings_lines(simulation->warnings));
    write_member(stream, "partial", json_boolean(simulation->stopped));
    write_member(stream, "error",
                 tool_json_string(simulation->stopped ? simulation->error.message : NULL));
    fputs("}\n", stream);
    return whole;
}
