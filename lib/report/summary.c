/* Adds up results by kernel name, by array, by line, by limit and by finding. */
#include "report/summary.h"

#include "support/text.h"

#include <inttypes.h>
#include <string.h>

#define MAX_RESOURCES 256
#define MAX_KERNEL_NAMES 4096
#define MAX_ARRAYS 4096
#define MAX_SITES 32768
#define MAX_FINDINGS 4096

void adm_summary_init(struct adm_summary *summary, const struct adm_hardware *hardware,
                      const struct adm_misses *misses)
{
    *summary = (struct adm_summary){
        .hardware = hardware,
        .misses = misses,
        .resources = ADM_TABLE_OF(struct adm_resource_sum, MAX_RESOURCES),
        .limits = ADM_TABLE_OF(struct adm_limit, MAX_RESOURCES),
        .kernels = ADM_TABLE_OF(struct adm_kernel_sum, MAX_KERNEL_NAMES),
        .arrays = ADM_TABLE_OF(struct adm_access_sum, MAX_ARRAYS),
        .sites = ADM_TABLE_OF(struct adm_access_sum, MAX_SITES),
        .findings = ADM_TABLE_OF(struct adm_finding_sum, MAX_FINDINGS),
    };
    summary->counters = adm_arena_take(&summary->arena, adamem_counter_count(), sizeof(uint64_t));
}

static const char *keep_text(struct adm_summary *summary, const char *text)
{
    char *copy = text ? adm_arena_take(&summary->arena, strlen(text) + 1, 1) : NULL;
    return copy ? memcpy(copy, text, strlen(text) + 1) : NULL;
}

/* Takes over `name`. */
static void *record_of(struct adm_summary *summary, struct adm_table *table, char *name)
{
    void *record = adm_table_record(table, name);
    summary->arena.failed |= !record;
    free(name);
    return record;
}

static void add_latencies(struct adm_summary *summary, const struct adamem_result *result)
{
    if (!summary->latencies && result->latency_count) {
        summary->latencies =
            adm_arena_take(&summary->arena, result->latency_count, sizeof(uint64_t));
        summary->latency_count = summary->latencies ? result->latency_count : 0;
    }
    for (size_t i = 0; i < adm_min(summary->latency_count, result->latency_count); i++) {
        summary->latencies[i] += result->latencies[i];
    }
}

static void add_resources(struct adm_summary *summary, const struct adamem_result *result)
{
    for (size_t i = 0; i < result->resource_count; i++) {
        const struct adamem_resource *resource = result->resources[i];
        struct adm_resource_sum *sum =
            record_of(summary, &summary->resources, adm_text_copy(resource->name));
        if (sum) {
            sum->meaning = resource->meaning;
            sum->assumption = resource->assumption;
            sum->busy_ps += resource->share * adm_active_ps(result);
            sum->busiest_ps += resource->busiest_share * adm_active_ps(result);
        }
    }
}

static void add_times(struct adm_summary *summary, const struct adamem_result *result,
                      enum adamem_run_mode mode)
{
    double work = adm_counter_sum(result->counters, result->work->kind == ADAMEM_WORK_KERNEL
                                                        ? "sm.instructions"
                                                        : "crossbar.requests dram.bank_requests");
    summary->launches++;
    summary->mode = mode > summary->mode ? mode : summary->mode;
    summary->time_ps += (double)result->time_ps;
    summary->overhead_ps += (double)result->overhead_ps;
    summary->error_ps += result->time_error * (double)result->time_ps;
    summary->cycles += result->cycles;
    summary->work += work + 1;
    summary->timed_work += (work + 1) * (mode == ADAMEM_RUN_EXACT ? 1 : result->timed_share);
}

static const struct adm_kernel_sum *add_kernel(struct adm_summary *summary,
                                               const struct adamem_result *result,
                                               const struct adm_limit *limit)
{
    struct adm_limit *limits = record_of(summary, &summary->limits, adm_text_copy(limit->name));
    struct adm_kernel_sum *kernel =
        record_of(summary, &summary->kernels, adm_text_copy(result->work->name));
    if (!limits || !kernel) {
        return NULL;
    }
    adm_limit_add(limits, limit);
    kernel->index = kernel->launches++ ? kernel->index : summary->kernels.records.count - 1;
    kernel->time_ps += limit->time_ps;
    kernel->dram_bytes += adm_counter_sum(result->counters, "dram.read_bytes dram.write_bytes");
    if (limit->time_ps >= kernel->longest_ps) {
        kernel->longest_ps = limit->time_ps;
        kernel->limit = limits->name;
    }
    return kernel;
}

/* A thread's local arrays share one range of offsets, and so one name. */
static const char *array_of(const struct adamem_site *site)
{
    bool is_local = site->space == ADAMEM_SPACE_LOCAL && site->requests;
    return site->array || !is_local ? site->array : "(local)";
}

/* With a kernel, the row of the site's line. Without, that of its array. */
static struct adm_access_sum *row_of(struct adm_summary *summary,
                                     const struct adm_kernel_sum *kernel,
                                     const struct adamem_site *site)
{
    /* The kernel's number stands for its name, which can be kilobytes long. */
    struct adm_access_sum *row =
        kernel
            ? record_of(summary, &summary->sites,
                        adm_text_format("%zu %" PRIu32 " %" PRIx64 " %d %d %s", kernel->index,
                                        site->line, site->pc, site->requests ? (int)site->op : -1,
                                        site->space, site->array ? site->array : ""))
            : record_of(summary, &summary->arrays,
                        adm_text_format("%d %s", site->space, array_of(site)));
    if (row && !row->site.text && strcmp(row->key, ADM_TABLE_OTHERS) == 0) {
        row->kernel = kernel;
        row->site = (struct adamem_site){.text = row->key, .array = kernel ? NULL : row->key};
    } else if (row && !row->site.text) {
        row->kernel = kernel;
        row->site = (struct adamem_site){.line = site->line,
                                         .pc = site->pc,
                                         .text = kernel ? keep_text(summary, site->text) : "",
                                         .array = keep_text(summary, array_of(site)),
                                         .op = site->op,
                                         .space = site->space};
    }
    return row;
}

static void add_accesses(struct adm_summary *summary, const struct adm_kernel_sum *kernel,
                         const struct adm_site_load *load)
{
    const struct adamem_site *site = load->site;
    struct adm_access_sum *row = row_of(summary, kernel, site);
    if (!row) {
        return;
    }
    row->site.requests += site->requests;
    row->site.bytes += site->bytes;
    row->site.sectors += site->sectors;
    row->site.wavefronts += site->wavefronts;
    row->site.ideal_wavefronts += site->ideal_wavefronts;
    row->site.l2_sectors += site->l2_sectors;
    row->site.dram_sectors += site->dram_sectors;
    row->site.latency_ps += site->latency_ps;
    row->site.register_conflict_cycles += site->register_conflict_cycles;
    row->cost_ps += load->cost_ps;
    adm_load_add(&row->excess, &load->excess);
    if (summary->misses && site->requests) {
        adm_misses_add_site(summary->misses, site, &row->misses);
    }
}

struct finding_target {
    struct adm_summary *summary;
    const struct adm_kernel_sum *kernel;
};

static void add_finding(void *context, const struct adm_finding *finding)
{
    const struct finding_target *target = context;
    struct adm_summary *summary = target->summary;
    const struct adamem_site *site = finding->site;
    struct adm_finding_sum *sum =
        record_of(summary, &summary->findings,
                  adm_text_format("%zu %s %d %s", target->kernel->index, finding->kind,
                                  site && site->op == ADAMEM_OP_LOAD,
                                  site && site->array ? site->array : ""));
    if (!sum) {
        return;
    }
    /* Past the table's limit, unlike findings share a record, and only the costliest counts. */
    bool is_rest = strcmp(sum->key, ADM_TABLE_OTHERS) == 0;
    if (finding->cost_ps > sum->costliest.cost_ps) {
        sum->kernel = target->kernel;
        sum->access = site ? row_of(summary, target->kernel, site) : NULL;
        sum->costliest = *finding;
        sum->costliest.site = NULL;
    }
    sum->cost_ps = is_rest ? sum->costliest.cost_ps : sum->cost_ps + finding->cost_ps;
}

bool adm_summary_add(struct adm_summary *summary, const struct adamem_result *result,
                     enum adamem_run_mode mode)
{
    struct adm_limit limit = adm_limit_of(result, summary->hardware);
    struct finding_target target = {summary, add_kernel(summary, result, &limit)};
    struct adm_site_loads loads = {0};
    bool done = !summary->arena.failed && target.kernel &&
                adm_site_loads_init(&loads, result, &limit, summary->hardware);
    if (done) {
        for (size_t i = 0; i < adamem_counter_count(); i++) {
            summary->counters[i] += result->counters[i];
        }
        add_times(summary, result, mode);
        add_latencies(summary, result);
        add_resources(summary, result);
        for (size_t i = 0; i < loads.count; i++) {
            add_accesses(summary, target.kernel, &loads.sites[i]);
            if (array_of(loads.sites[i].site)) {
                add_accesses(summary, NULL, &loads.sites[i]);
            }
        }
        done = mode == ADAMEM_RUN_UNTIMED ||
               adm_findings_search(result, &limit, &loads, summary->hardware, add_finding, &target);
    }
    free(loads.sites);
    summary->arena.failed |= !done;
    return !summary->arena.failed;
}

void adm_summary_free(struct adm_summary *summary)
{
    adm_table_free(&summary->resources);
    adm_table_free(&summary->limits);
    adm_table_free(&summary->kernels);
    adm_table_free(&summary->arrays);
    adm_table_free(&summary->sites);
    adm_table_free(&summary->findings);
    adm_arena_free(&summary->arena);
}
