/* Adds up results by kernel name, by array and by line, and judges what limited each. */
#include "summary/summary.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_RESOURCES 256
#define MAX_KERNEL_NAMES 4096
#define MAX_ARRAYS 4096
#define MAX_SITES 32768

/* A resource that is busy for this share of the time counts as near its peak. */
#define NEAR_PEAK 0.6

void summary_init(struct summary *summary)
{
    *summary = (struct summary){
        .counters = tool_allocate(adamem_counter_count(), sizeof *summary->counters),
        .resources = TABLE_OF(struct resource_sum, MAX_RESOURCES),
        .limits = TABLE_OF(struct limit_sum, MAX_RESOURCES),
        .kernels = TABLE_OF(struct kernel_sum, MAX_KERNEL_NAMES),
        .arrays = TABLE_OF(struct access_sum, MAX_ARRAYS),
        .sites = TABLE_OF(struct access_sum, MAX_SITES),
    };
}

static char *copy_or_null(const char *text)
{
    return text ? tool_need(strdup(text)) : NULL;
}

static uint64_t active_ps(const struct adamem_result *result)
{
    return result->time_ps > result->overhead_ps ? result->time_ps - result->overhead_ps : 0;
}

static void add_latencies(struct summary *summary, const struct adamem_result *result)
{
    if (!summary->latencies) {
        summary->latencies = tool_allocate(result->latency_count, sizeof *summary->latencies);
        summary->latency_count = result->latency_count;
    }
    for (size_t i = 0; i < summary->latency_count; i++) {
        summary->latencies[i] += result->latencies[i];
    }
}

static void add_resources(struct summary *summary, const struct adamem_result *result)
{
    for (size_t i = 0; i < result->resource_count; i++) {
        const struct adamem_resource *resource = result->resources[i];
        struct resource_sum *sum = table_record(&summary->resources, resource->name);
        if (!sum->meaning) {
            sum->meaning = copy_or_null(resource->meaning);
        }
        if (!sum->assumption) {
            sum->assumption = copy_or_null(resource->assumption);
        }
        sum->busy_ps += resource->share * (double)active_ps(result);
        sum->busiest_ps += resource->busiest_share * (double)active_ps(result);
    }
}

/* Judged by the busiest instance, since one hot slice or bank holds back a whole kernel. */
static const struct adamem_resource *busiest_resource(const struct adamem_result *result)
{
    const struct adamem_resource *busiest = NULL;
    for (size_t i = 0; i < result->resource_count; i++) {
        if (!busiest || result->resources[i]->busiest_share > busiest->busiest_share) {
            busiest = result->resources[i];
        }
    }
    return busiest;
}

static const struct limit_sum *add_limit(struct summary *summary,
                                         const struct adamem_result *result)
{
    const struct adamem_resource *resource = busiest_resource(result);
    struct limit_sum *limit = NULL;
    if (result->overhead_ps > active_ps(result)) {
        limit = table_record(&summary->limits, "launch");
        limit->kind = LIMIT_LAUNCH;
    } else if (resource && resource->busiest_share >= NEAR_PEAK) {
        limit = table_record(&summary->limits, resource->name);
        limit->kind = LIMIT_RESOURCE;
        limit->busy_ps += resource->share * (double)active_ps(result);
        limit->busiest_ps += resource->busiest_share * (double)active_ps(result);
    } else {
        limit = table_record(&summary->limits, "latency");
        limit->kind = LIMIT_LATENCY;
    }
    limit->time_ps += result->time_ps;
    limit->active_ps += active_ps(result);
    return limit;
}

static const struct kernel_sum *add_kernel(struct summary *summary,
                                           const struct adamem_result *result, const char *limit)
{
    const char *name = result->work->name;
    struct kernel_sum *kernel = table_record(&summary->kernels, name ? name : "");
    kernel->launches++;
    kernel->time_ps += result->time_ps;
    kernel->dram_bytes += counter_sum(result->counters, "dram.read_bytes dram.write_bytes");
    if (result->time_ps >= kernel->longest_ps) {
        kernel->longest_ps = result->time_ps;
        kernel->limit = limit;
    }
    return kernel;
}

static void add_accesses(struct access_sum *sum, const struct adamem_site *site)
{
    sum->op = site->op;
    sum->space = site->space;
    sum->requests += site->requests;
    sum->bytes += site->bytes;
    sum->sectors += site->sectors;
    sum->wavefronts += site->wavefronts;
    sum->ideal_wavefronts += site->ideal_wavefronts;
    sum->l2_sectors += site->l2_sectors;
    sum->dram_sectors += site->dram_sectors;
    sum->latency_ps += site->latency_ps;
}

static void add_site(struct summary *summary, const struct kernel_sum *kernel,
                     const struct adamem_site *site)
{
    /* The kernel's record stands for its name, which can be kilobytes long. */
    char *key = tool_format("%p %" PRIu32 " %" PRIx64 " %d %d %s", (const void *)kernel, site->line,
                            site->pc, site->op, site->space, site->array ? site->array : "");
    struct access_sum *sum = table_record(&summary->sites, key);
    if (!sum->text) {
        bool is_rest = strcmp(sum->name, key) != 0;
        sum->kernel = is_rest ? TABLE_OTHERS : kernel->name;
        sum->text = copy_or_null(is_rest ? TABLE_OTHERS : site->text);
        sum->array = is_rest ? NULL : copy_or_null(site->array);
        sum->line = is_rest ? 0 : site->line;
        sum->pc = is_rest ? 0 : site->pc;
    }
    add_accesses(sum, site);
    free(key);
}

static void add_array(struct summary *summary, const struct adamem_site *site)
{
    char *key = tool_format("%d %s", site->space, site->array);
    struct access_sum *sum = table_record(&summary->arrays, key);
    if (!sum->array) {
        sum->array = copy_or_null(strcmp(sum->name, key) == 0 ? site->array : TABLE_OTHERS);
    }
    add_accesses(sum, site);
    free(key);
}

static void note_launch(struct launch *launch, const struct adamem_result *result)
{
    const struct adamem_work *work = result->work;
    *launch = (struct launch){
        .is_stream = work->kind == ADAMEM_WORK_STREAM,
        .registers = work->registers,
        .shared_bytes = work->shared_bytes,
        .blocks_per_sm = result->blocks_per_sm,
        .carveout_bytes = result->carveout_bytes,
    };
    memcpy(launch->grid, work->grid, sizeof launch->grid);
    memcpy(launch->block, work->block, sizeof launch->block);
    snprintf(launch->occupancy_limit, sizeof launch->occupancy_limit, "%s",
             result->occupancy_limit ? result->occupancy_limit : "");
}

void summary_add(struct summary *summary, const struct adamem_result *result)
{
    summary->launches++;
    summary->time_ps += result->time_ps;
    summary->cycles += result->cycles;
    summary->overhead_ps += result->overhead_ps;
    for (size_t i = 0; i < adamem_counter_count(); i++) {
        summary->counters[i] += result->counters[i];
    }
    note_launch(&summary->launch, result);
    add_latencies(summary, result);
    add_resources(summary, result);
    const struct kernel_sum *kernel = add_kernel(summary, result, add_limit(summary, result)->name);
    for (size_t i = 0; i < result->site_count; i++) {
        add_site(summary, kernel, result->sites[i]);
        if (result->sites[i]->array) {
            add_array(summary, result->sites[i]);
        }
    }
}

static void free_accesses(struct table *table)
{
    for (size_t i = 0; i < table->count; i++) {
        struct access_sum *sum = table->records[i];
        free(sum->text);
        free(sum->array);
    }
    table_free(table);
}

void summary_free(struct summary *summary)
{
    for (size_t i = 0; i < summary->resources.count; i++) {
        struct resource_sum *sum = summary->resources.records[i];
        free(sum->meaning);
        free(sum->assumption);
    }
    table_free(&summary->resources);
    table_free(&summary->limits);
    table_free(&summary->kernels);
    free_accesses(&summary->arrays);
    free_accesses(&summary->sites);
    free(summary->counters);
    free(summary->latencies);
}

uint64_t counter_sum(const uint64_t *counters, const char *names)
{
    uint64_t sum = 0;
    while (*names) {
        char name[64];
        size_t length = strcspn(names, " ");
        snprintf(name, sizeof name, "%.*s", (int)length, names);
        size_t index = adamem_counter_find(name);
        if (index == SIZE_MAX) {
            exit(tool_fail("the library has no counter %s", name));
        }
        sum += counters[index];
        names += length + (names[length] == ' ');
    }
    return sum;
}

json_t *counters_json(const uint64_t *counters)
{
    json_t *object = json_object();
    for (size_t i = 0; i < adamem_counter_count(); i++) {
        tool_json_set(object, adamem_counter_info_at(i)->name, tool_json_count(counters[i]));
    }
    return object;
}

const struct limit_sum *summary_limit(const struct summary *summary)
{
    const struct limit_sum *longest = NULL;
    for (size_t i = 0; i < summary->limits.count; i++) {
        const struct limit_sum *limit = summary->limits.records[i];
        longest = !longest || limit->time_ps > longest->time_ps ? limit : longest;
    }
    return longest;
}

const struct resource_sum *summary_resource(const struct summary *summary, const char *name)
{
    return table_find(&summary->resources, name);
}

uint64_t summary_latency_samples(const struct summary *summary)
{
    uint64_t samples = 0;
    for (size_t i = 0; i < summary->latency_count; i++) {
        samples += summary->latencies[i];
    }
    return samples;
}

double summary_latency_ps(const struct summary *summary, double share)
{
    double wanted = share * (double)summary_latency_samples(summary);
    uint64_t seen = 0;
    for (size_t i = 0; i < summary->latency_count; i++) {
        seen += summary->latencies[i];
        if (seen && (double)seen >= wanted) {
            return (double)(adamem_latency_bucket_ps(i) + adamem_latency_bucket_ps(i + 1)) / 2;
        }
    }
    return NAN;
}

const char *op_name(enum adamem_op op)
{
    static const char *const names[] = {"load", "store", "atomic", "reduction", "fence"};
    return (size_t)op < ADM_COUNT(names) ? names[op] : "access";
}

const char *space_name(enum adamem_space space)
{
    static const char *const names[] = {"global", "shared", "local"};
    return (size_t)space < ADM_COUNT(names) ? names[space] : "other";
}
