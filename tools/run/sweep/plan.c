/* Numbers the points of a sweep, checks its inputs, and tells one sweep from another. */
#include "sweep/sweep.h"

#include "cli/listings.h"
#include "cli/progress.h"
#include "simulation/guard.h"
#include "support/hash_map.h"
#include "support/scan.h"

#include <adamem/config.h>

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* How many points may fail to open the inputs before the inputs get the blame. */
#define MAX_OPEN_TRIES 256

static int add_axis(struct sweep_plan *plan, const char *text)
{
    struct axis *axis = &plan->axes[plan->axis_count++];
    if (axis_read(axis, text, plan->config) != TOOL_DONE) {
        return TOOL_USAGE;
    }
    for (const struct axis *other = plan->axes; other < axis; other++) {
        if (strcmp(other->name, axis->name) == 0 ||
            (other->kind == AXIS_CONFIG && axis->kind == AXIS_CONFIG)) {
            return tool_usage("--sweep names %s twice", axis->name);
        }
    }
    plan->points *= axis->count;
    if (plan->points > MAX_POINTS) {
        return tool_usage("a sweep may have at most %d points", MAX_POINTS);
    }
    /* A parameter's name has no dot, and the library's refusal suggests the nearest key. */
    struct adamem_error error;
    if (axis->kind == AXIS_PARAMETER && strchr(axis->name, '.') &&
        tool_config_assign(plan->config, axis->assignments[0], &error) != ADAMEM_OK) {
        return tool_fail("--sweep: %s", error.message);
    }
    for (size_t i = 0; axis->kind == AXIS_CONFIG && i < axis->count; i++) {
        json_object_set_new_nocheck(plan->inputs.files, strchr(axis->assignments[i], '=') + 1,
                                    json_null());
    }
    return TOOL_DONE;
}

static int choose_columns(struct sweep_plan *plan)
{
    const char *fields = plan->options->fields;
    json_t *known = point_columns(plan->options, fields != NULL);
    plan->columns = fields ? tool_need(json_object()) : json_incref(known);
    int status = TOOL_DONE;
    for (const char *at = fields; at && status == TOOL_DONE; at = adm_scan_text(at, ",")) {
        at = adm_skip_blanks(at);
        char *name = tool_need(strndup(at, strcspn(at, ", ")));
        if (json_object_get(known, name)) {
            tool_json_set(plan->columns, name, json_incref(json_object_get(known, name)));
        } else {
            status = tool_usage("--fields: there is no column '%s'. The columns are the counters, "
                                "time_ns, cycles, limit, figures of a level such as l2.hit_rate, "
                                "and with --reuse such as l1.conflict",
                                name);
        }
        at += strlen(name);
        free(name);
    }
    json_decref(known);
    return status;
}

const char *plan_assignment(const struct sweep_plan *plan, uint64_t point, size_t axis)
{
    for (size_t faster = plan->axis_count - 1; faster > axis; faster--) {
        point /= plan->axes[faster].count;
    }
    return plan->axes[axis].assignments[point % plan->axes[axis].count];
}

static bool is_swept(const struct sweep_plan *plan, const char *assignment)
{
    size_t length = strcspn(assignment, "=") + 1;
    for (size_t i = 0; i < plan->axis_count; i++) {
        if (plan->axes[i].kind == AXIS_PARAMETER &&
            strncmp(plan->axes[i].assignments[0], assignment, length) == 0) {
            return true;
        }
    }
    return false;
}

struct words plan_parameters(const struct sweep_plan *plan, uint64_t point)
{
    const struct words *fixed = &plan->options->parameters;
    struct words parameters = {0};
    for (size_t i = 0; i < fixed->count; i++) {
        if (!is_swept(plan, fixed->items[i])) {
            words_add(&parameters, fixed->items[i]);
        }
    }
    for (size_t i = 0; i < plan->axis_count; i++) {
        if (plan->axes[i].kind == AXIS_PARAMETER) {
            words_add(&parameters, plan_assignment(plan, point, i));
        }
    }
    return parameters;
}

/* A description may refuse some points' parameters, and those are only failed points. */
static int check_inputs(struct sweep_plan *plan)
{
    bool varies = false;
    for (size_t i = 0; i < plan->axis_count; i++) {
        varies |= plan->axes[i].kind == AXIS_PARAMETER;
    }
    uint64_t tries = !varies ? 1 : plan->points < MAX_OPEN_TRIES ? plan->points : MAX_OPEN_TRIES;
    struct adamem_error error = {.message = "interrupted"};
    for (uint64_t try = 0; try < tries && !interrupt_signal(); try++) {
        struct words parameters = plan_parameters(plan, try * plan->points / tries);
        enum adamem_status status = inputs_check(&plan->inputs, &parameters, false,
                                                 try ? &(struct adamem_error){0} : &error);
        free(parameters.items);
        if (status == ADAMEM_OK) {
            return TOOL_DONE;
        }
    }
    return tool_fail("%s", error.message);
}

int plan_make(struct sweep_plan *plan, const struct options *options, struct adamem_config *config)
{
    *plan = (struct sweep_plan){
        .options = options,
        .config = config,
        .axes = tool_allocate(options->sweeps.count, sizeof *plan->axes),
        .points = 1,
    };
    inputs_init(&plan->inputs, options);
    for (size_t i = 0; i < options->sweeps.count; i++) {
        int status = add_axis(plan, options->sweeps.items[i]);
        if (status != TOOL_DONE) {
            return status;
        }
    }
    /* Runs of neighbours, so that the shards in order are the whole in order. */
    plan->first = options->shards ? plan->points * (options->shard - 1) / options->shards : 0;
    plan->end = options->shards ? plan->points * options->shard / options->shards : plan->points;
    int status = choose_columns(plan);
    status = status == TOOL_DONE ? inputs_keep_pipes(&plan->inputs) : status;
    status = status == TOOL_DONE ? check_inputs(plan) : status;
    plan->files = plan_files_now(plan);
    return status == TOOL_DONE ? guard_outputs(options, plan->inputs.files) : status;
}

static uint64_t mix_number(uint64_t hash, uint64_t number)
{
    return adm_mix(hash ^ number);
}

static uint64_t mix_text(uint64_t hash, const char *text)
{
    return adm_hash_bytes(hash, text, text ? strlen(text) : 0);
}

/* Traces are too large to read for this, so size and time of change stand for the content. */
static uint64_t mix_file(uint64_t hash, const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode)) {
        return hash;
    }
#ifndef __APPLE__
    hash = mix_number(hash, (uint64_t)file.st_mtim.tv_nsec);
#endif
    return mix_number(mix_number(hash, (uint64_t)file.st_mtime), (uint64_t)file.st_size);
}

uint64_t plan_files_now(const struct sweep_plan *plan)
{
    json_t *files = plan->inputs.files;
    uint64_t hash = 0;
    for (void *at = json_object_iter(files); at; at = json_object_iter_next(files, at)) {
        hash = mix_file(hash, json_object_iter_key(at));
    }
    return hash;
}

uint64_t plan_fingerprint(const struct sweep_plan *plan)
{
    const struct options *options = plan->options;
    const struct adamem_input_options *reading = &options->reading;
    const uint64_t numbers[] = {
        plan->first,
        plan->end,
        options->json,
        options->copies_fill_l2,
        reading->access_bytes,
        reading->radix,
        reading->max_in_flight,
        reading->loads_in_flight,
        options->estimate,
        options->untimed,
        options->reuse,
        plan->files,
        adamem_counter_count(),
    };
    char *yaml = config_yaml(plan->config);
    const char *const texts[] = {adamem_version(), yaml,           reading->format,
                                 reading->kernels, reading->entry, reading->columns,
                                 options->fields};
    uint64_t hash = adm_hash_bytes(0, numbers, sizeof numbers);
    for (size_t i = 0; i < ADM_COUNT(texts); i++) {
        hash = mix_text(hash, texts[i]);
    }
    free(yaml);
    const struct words lists[] = {options->sweeps,
                                  options->parameters,
                                  options->compile_flags,
                                  {options->config.sets, options->config.set_count}};
    for (size_t list = 0; list < ADM_COUNT(lists); list++) {
        for (size_t i = 0; i < lists[list].count; i++) {
            hash = mix_text(hash, lists[list].items[i]);
        }
    }
    for (size_t i = 0; i < options->config.plugin_count; i++) {
        hash = mix_file(hash, options->config.plugins[i]);
    }
    for (size_t i = 0; i < plan->inputs.count; i++) {
        hash = adm_hash_bytes(hash, plan->inputs.items[i].bytes, plan->inputs.items[i].byte_count);
    }
    return hash;
}

void plan_free(struct sweep_plan *plan)
{
    for (size_t i = 0; i < plan->axis_count; i++) {
        axis_free(&plan->axes[i]);
    }
    json_decref(plan->columns);
    free(plan->axes);
    inputs_free(&plan->inputs);
}
