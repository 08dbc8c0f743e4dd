/* Reads the axes of a sweep, numbers its points, and tells one sweep from another. */
#include "sweep/sweep.h"

#include "cli/listings.h"
#include "cli/progress.h"
#include "support/hash_map.h"
#include "support/scan.h"

#include <adamem/config.h>

#include <dirent.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MAX_POINTS 1000000
/* How many points may fail to open the inputs before the inputs get the blame. */
#define MAX_OPEN_TRIES 256

static void add_value(struct axis *axis, char *assignment)
{
    axis->assignments = tool_grow(axis->assignments, axis->count, sizeof *axis->assignments);
    axis->assignments[axis->count++] = assignment;
}

/* FIRST..LAST or FIRST..LAST:STEP */
static int add_range(struct axis *axis, const char *text)
{
    int64_t first = 0;
    int64_t last = 0;
    int64_t step = 1;
    const char *at = adm_scan_int64(adm_scan_text(adm_scan_int64(text, &first), ".."), &last);
    at = at && *at == ':' ? adm_scan_int64(at + 1, &step) : at;
    if (!at || *at || step < 1 || last < first || last > INT64_MAX - step) {
        return tool_usage("--sweep %s: '%s' is not a rising range of whole numbers, such as 0..32 "
                          "or 0..32:4",
                          axis->name, text);
    }
    /* One too many is enough for the limit on points to refuse it. */
    for (int64_t value = first; value <= last && axis->count <= MAX_POINTS; value += step) {
        add_value(axis, tool_format("%s=%" PRId64, axis->name, value));
    }
    return TOOL_DONE;
}

/* Up to the next comma outside brackets, since lists and expressions hold commas too. */
static size_t item_length(const char *text)
{
    size_t length = 0;
    for (int depth = 0; text[length] && (text[length] != ',' || depth > 0); length++) {
        depth += (strchr("[(", text[length]) != NULL) - (strchr("])", text[length]) != NULL);
    }
    return length;
}

static int add_item(struct axis *axis, const char *start, size_t length)
{
    const char *first = adm_skip_blanks(start);
    length = adm_trimmed_length(first, length - (size_t)(first - start));
    char *item = tool_need(strndup(first, length));
    int status = TOOL_DONE;
    if (!length) {
        status = tool_usage("--sweep %s: one of the values is empty", axis->name);
    } else if (strstr(item, "..")) {
        status = add_range(axis, item);
    } else {
        add_value(axis, tool_format("%s=%s", axis->name, item));
    }
    free(item);
    return status;
}

static int add_axis(struct sweep_plan *plan, const char *text)
{
    struct axis *axis = &plan->axes[plan->axis_count++];
    size_t length = strcspn(text, "=");
    axis->name = tool_need(strndup(text, length));
    axis->is_key = adamem_config_get(plan->config, axis->name) != NULL;
    for (const struct axis *other = plan->axes; other < axis; other++) {
        if (strcmp(other->name, axis->name) == 0) {
            return tool_usage("--sweep names %s twice", axis->name);
        }
    }
    for (text += length; *text; text += length) {
        length = item_length(++text);
        if (add_item(axis, text, length) != TOOL_DONE) {
            return TOOL_USAGE;
        }
    }
    plan->points *= axis->count;
    if (plan->points > MAX_POINTS) {
        return tool_usage("a sweep may have at most %d points", MAX_POINTS);
    }
    /* A parameter's name has no dot, and the library's refusal suggests the nearest key. */
    struct adamem_error error;
    if (!axis->is_key && strchr(axis->name, '.') &&
        tool_config_assign(plan->config, axis->assignments[0], &error) != ADAMEM_OK) {
        return tool_fail("--sweep: %s", error.message);
    }
    return TOOL_DONE;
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
        if (!plan->axes[i].is_key &&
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
        if (!plan->axes[i].is_key) {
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
        varies |= !plan->axes[i].is_key;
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
    return inputs_keep_pipes(&plan->inputs) == TOOL_DONE ? check_inputs(plan) : TOOL_FAILED;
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

/* The lists and traces of an Accel-Sim folder, in any order. */
static uint64_t mix_folder(uint64_t hash, const char *path)
{
    DIR *folder = opendir(path);
    if (!folder) {
        return hash;
    }
    uint64_t sum = 0;
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) {
        if (strstr(entry->d_name, "kernelslist") || strstr(entry->d_name, ".trace")) {
            char *file = tool_format("%s/%s", path, entry->d_name);
            sum += mix_file(mix_text(hash, entry->d_name), file);
            free(file);
        }
    }
    closedir(folder);
    return mix_number(hash, sum);
}

static uint64_t mix_input(uint64_t hash, const struct input *input)
{
    if (input->bytes) {
        return adm_hash_bytes(hash, input->bytes, input->byte_count);
    }
    const char *list = strstr(input->path, "kernelslist");
    char *folder = list && !strchr(list, '/')
                       ? tool_format("%.*s.", (int)(list - input->path), input->path)
                       : tool_format("%s", input->path);
    hash = mix_folder(mix_file(hash, input->path), folder);
    free(folder);
    return hash;
}

uint64_t plan_fingerprint(const struct sweep_plan *plan)
{
    const struct options *options = plan->options;
    const struct adamem_input_options *reading = &options->reading;
    const uint64_t numbers[] = {
        plan->first,           plan->end,      options->json,          options->copies_fill_l2,
        reading->access_bytes, reading->radix, reading->max_in_flight, reading->loads_in_flight,
    };
    char *yaml = config_yaml(plan->config);
    const char *const texts[] = {adamem_version(), yaml, reading->format, reading->kernels,
                                 reading->entry};
    uint64_t hash = adm_hash_bytes(0, numbers, sizeof numbers);
    for (size_t i = 0; i < ADM_COUNT(texts); i++) {
        hash = mix_text(hash, texts[i]);
    }
    free(yaml);
    for (size_t i = 0; i < options->sweeps.count; i++) {
        hash = mix_text(hash, options->sweeps.items[i]);
    }
    for (size_t i = 0; i < options->parameters.count; i++) {
        hash = mix_text(hash, options->parameters.items[i]);
    }
    for (size_t i = 0; i < options->config.plugin_count; i++) {
        hash = mix_file(hash, options->config.plugins[i]);
    }
    for (size_t i = 0; i < plan->inputs.count; i++) {
        hash = mix_input(hash, &plan->inputs.items[i]);
    }
    return hash;
}

void plan_free(struct sweep_plan *plan)
{
    for (size_t i = 0; i < plan->axis_count; i++) {
        for (size_t j = 0; j < plan->axes[i].count; j++) {
            free(plan->axes[i].assignments[j]);
        }
        free(plan->axes[i].assignments);
        free(plan->axes[i].name);
    }
    free(plan->axes);
    inputs_free(&plan->inputs);
}
