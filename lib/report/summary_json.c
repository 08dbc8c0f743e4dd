/* A summary as JSON. The text and the HTML page are made from this, and from nothing else. */
#include "report/summary.h"

#include "report/levels.h"
#include "support/figure.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Among many kernels, a finding is left out if it costs less than this share of their time. */
#define SMALLEST_FINDING 0.02
/* Launch overhead is a finding from so many launches, if it takes this share of their time. */
#define MANY_LAUNCHES 4
#define MUCH_OVERHEAD 0.25

static json_t *time_json(const struct adm_summary *summary, double ps)
{
    return summary->mode == ADAMEM_RUN_UNTIMED ? json_null() : adm_json_real(ps / 1e3);
}

static json_t *levels_json(const struct adm_summary *summary)
{
    double time_ps = summary->mode == ADAMEM_RUN_UNTIMED ? 0 : summary->time_ps;
    json_t *levels = adm_levels_json(summary->counters, time_ps, summary->hardware);
    for (void *at = json_object_iter(levels); at; at = json_object_iter_next(levels, at)) {
        const char *key = json_object_iter_key(at);
        double share = NAN;
        for (size_t i = 0; i < summary->resources.records.count; i++) {
            const struct adm_resource_sum *resource = summary->resources.records.items[i];
            /* DRAM's peak is the one on its data sheet, however busy the banks behind it are. */
            if (strcmp(key, "dram") == 0 ? strcmp(resource->name, "dram.bus") == 0
                                         : strcmp(adm_level_key_of(resource->name), key) == 0) {
                share = fmax(share, adm_ratio(resource->busy_ps, time_ps));
            }
        }
        if (json_object_set_new(json_object_iter_value(at), "peak_share", adm_json_real(share))) {
            json_decref(levels);
            return NULL;
        }
    }
    return levels;
}

static uint64_t latency_samples(const struct adm_summary *summary)
{
    uint64_t samples = 0;
    for (size_t i = 0; i < summary->latency_count; i++) {
        samples += summary->latencies[i];
    }
    return samples;
}

/* The middle of the bucket that reaches this share of the loads. */
static json_t *percentile_json(const struct adm_summary *summary, double share)
{
    double wanted = share * (double)latency_samples(summary);
    uint64_t seen = 0;
    for (size_t i = 0; i < summary->latency_count; i++) {
        seen += summary->latencies[i];
        if (seen && (double)seen >= wanted) {
            return time_json(
                summary,
                (double)(adamem_latency_bucket_ps(i) + adamem_latency_bucket_ps(i + 1)) / 2);
        }
    }
    return json_null();
}

static json_t *histogram_json(const struct adm_summary *summary)
{
    json_t *buckets = json_array();
    for (size_t i = 0; i < summary->latency_count && summary->mode != ADAMEM_RUN_UNTIMED; i++) {
        if (summary->latencies[i]) {
            adm_json_append(&buckets, json_pack("[ffo]", (double)adamem_latency_bucket_ps(i) / 1e3,
                                                (double)adamem_latency_bucket_ps(i + 1) / 1e3,
                                                adm_json_count(summary->latencies[i])));
        }
    }
    return buckets;
}

static json_t *resources_json(const struct adm_summary *summary)
{
    double active_ps = summary->time_ps - summary->overhead_ps;
    json_t *resources = json_object();
    for (size_t i = 0; i < summary->resources.records.count; i++) {
        const struct adm_resource_sum *sum = summary->resources.records.items[i];
        adm_json_set(&resources, sum->name,
                     json_pack("{so so ss ss?}", "share",
                               adm_json_real(adm_ratio(sum->busy_ps, active_ps)), "busiest_share",
                               adm_json_real(adm_ratio(sum->busiest_ps, active_ps)), "meaning",
                               sum->meaning, "assumption", sum->assumption));
    }
    return resources;
}

/* The limit that covers the most time. */
static json_t *limit_json(const struct adm_summary *summary)
{
    const struct adm_limit *longest = NULL;
    for (size_t i = 0; i < summary->limits.records.count; i++) {
        const struct adm_limit *limit = summary->limits.records.items[i];
        longest = !longest || limit->time_ps > longest->time_ps ? limit : longest;
    }
    return longest && summary->mode != ADAMEM_RUN_UNTIMED
               ? adm_limit_json(longest, summary->time_ps, summary->hardware)
               : json_null();
}

static void set_place(json_t **object, const struct adamem_site *site)
{
    adm_json_set(object, "line", site && site->line ? json_integer(site->line) : json_null());
    adm_json_set(object, "pc", site ? adm_json_address(site->pc) : json_null());
    adm_json_set(object, "text", adm_json_string(site ? site->text : NULL));
    adm_json_set(object, "op",
                 adm_json_string(site && site->requests ? adm_op_name(site->op) : NULL));
    adm_json_set(object, "array", adm_json_string(site ? site->array : NULL));
}

static json_t *access_json(const struct adm_summary *summary, const struct adm_access_sum *sum)
{
    static const char *const spaces[] = {"global", "shared", "local"};
    const struct adamem_site *site = &sum->site;
    const double *excess = sum->excess.on;
    const struct {
        const char *name;
        uint64_t value;
    } counts[] = {
        {"requests", site->requests},
        {"bytes", site->bytes},
        {"sectors", site->sectors},
        {"wavefronts", site->wavefronts},
        {"ideal_wavefronts", site->ideal_wavefronts},
        {"l2_sectors", site->l2_sectors},
        {"dram_sectors", site->dram_sectors},
        {"wasted_l1_cycles", (uint64_t)round(excess[ADM_STRETCH_L1])},
        {"wasted_l2_sectors",
         (uint64_t)round(excess[ADM_STRETCH_L2_READS] + excess[ADM_STRETCH_L2_WRITES])},
        {"wasted_dram_sectors", (uint64_t)round(excess[ADM_STRETCH_DRAM])},
    };
    json_t *object = json_object();
    if (sum->kernel) {
        adm_json_set(&object, "kernel", adm_json_count(sum->kernel->index));
        set_place(&object, site);
    } else {
        adm_json_set(&object, "name", adm_json_string(site->array));
    }
    adm_json_set(&object, "space",
                 json_string(site->space < ADM_COUNT(spaces) ? spaces[site->space] : "other"));
    for (size_t i = 0; i < ADM_COUNT(counts); i++) {
        adm_json_set(&object, counts[i].name, adm_json_count(counts[i].value));
    }
    adm_json_set(&object, "mean_latency_ns",
                 time_json(summary, adm_ratio((double)site->latency_ps, (double)site->requests)));
    adm_json_set(&object, "cost_ns", time_json(summary, round(sum->cost_ps)));
    if (summary->misses) {
        adm_json_set(&object, "reuse", adm_miss_counts_json(&sum->misses));
    }
    return object;
}

static json_t *accesses_json(const struct adm_summary *summary, const struct adm_table *table)
{
    json_t *list = json_array();
    for (size_t i = 0; i < table->records.count; i++) {
        const struct adm_access_sum *sum = table->records.items[i];
        if (sum->site.requests) {
            adm_json_append(&list, access_json(summary, sum));
        }
    }
    return list;
}

static json_t *register_conflicts_json(const struct adm_summary *summary)
{
    json_t *list = json_array();
    for (size_t i = 0; i < summary->sites.records.count; i++) {
        const struct adm_access_sum *sum = summary->sites.records.items[i];
        if (sum->site.register_conflict_cycles) {
            json_t *row = json_pack("{so so}", "kernel", adm_json_count(sum->kernel->index),
                                    "cycles", adm_json_count(sum->site.register_conflict_cycles));
            set_place(&row, &sum->site);
            adm_json_append(&list, row);
        }
    }
    return list;
}

/* Puts it in its place by cost, after those that cost the same. */
static void add_finding(json_t **list, const struct adm_summary *summary,
                        const struct adm_finding_sum *sum)
{
    if (sum->cost_ps < SMALLEST_FINDING * summary->time_ps) {
        return;
    }
    double cost_ns = round(sum->cost_ps) / 1e3;
    json_t *finding =
        json_pack("{ss sf so ss ss}", "kind", sum->costliest.kind, "cost_ns", cost_ns, "kernel",
                  sum->kernel ? adm_json_count(sum->kernel->index) : json_null(), "cause",
                  sum->costliest.cause, "advice", sum->costliest.advice);
    set_place(&finding, sum->access ? &sum->access->site : NULL);
    size_t place = 0;
    while (json_real_value(json_object_get(json_array_get(*list, place), "cost_ns")) >= cost_ns &&
           place < json_array_size(*list)) {
        place++;
    }
    if (json_array_insert_new(*list, place, finding) != 0) {
        json_decref(*list);
        *list = NULL;
    }
}

static json_t *findings_json(const struct adm_summary *summary)
{
    json_t *list = json_array();
    for (size_t i = 0; i < summary->findings.records.count; i++) {
        add_finding(&list, summary, summary->findings.records.items[i]);
    }
    if (summary->launches >= MANY_LAUNCHES &&
        summary->overhead_ps > MUCH_OVERHEAD * summary->time_ps) {
        struct adm_finding_sum launches = {
            .costliest = {"many_launches",
                          .advice = "Fuse the kernels, or give each launch more work"},
            .cost_ps = summary->overhead_ps * (1 - 1 / (double)summary->launches),
        };
        snprintf(launches.costliest.cause, sizeof launches.costliest.cause,
                 "The overhead of %s launches is %s of the time",
                 adm_figure_count(summary->launches).text,
                 adm_figure_percent(summary->overhead_ps / summary->time_ps).text);
        add_finding(&list, summary, &launches);
    }
    return list;
}

json_t *adm_summary_json(const struct adm_summary *summary)
{
    json_t *object = json_object();
    adm_json_set(&object, "time_ns", time_json(summary, summary->time_ps));
    adm_json_set(&object, "cycles",
                 summary->mode == ADAMEM_RUN_UNTIMED ? json_null()
                                                     : adm_json_count(summary->cycles));
    adm_json_set(&object, "overhead_ns", time_json(summary, summary->overhead_ps));
    if (summary->mode == ADAMEM_RUN_ESTIMATE) {
        adm_json_set(&object, "estimate",
                     json_pack("{sf sf}", "error", summary->error_ps / fmax(summary->time_ps, 1),
                               "timed_share", summary->timed_work / summary->work));
    }
    adm_json_set(&object, "findings", findings_json(summary));
    adm_json_set(&object, "counters", adm_counters_json(summary->counters));
    adm_json_set(&object, "levels", levels_json(summary));
    adm_json_set(&object, "latency_ns",
                 json_pack("{so so so so}", "p50", percentile_json(summary, 0.5), "p90",
                           percentile_json(summary, 0.9), "p99", percentile_json(summary, 0.99),
                           "max", percentile_json(summary, 1)));
    adm_json_set(&object, "latency_samples", adm_json_count(latency_samples(summary)));
    adm_json_set(&object, "resources", resources_json(summary));
    adm_json_set(&object, "limit", limit_json(summary));
    adm_json_set(&object, "arrays", accesses_json(summary, &summary->arrays));
    adm_json_set(&object, "sites", accesses_json(summary, &summary->sites));
    adm_json_set(&object, "register_conflicts", register_conflicts_json(summary));
    return object;
}

json_t *adm_summary_total_json(const struct adm_summary *summary)
{
    json_t *kernels = json_array();
    for (size_t i = 0; i < summary->kernels.records.count; i++) {
        const struct adm_kernel_sum *sum = summary->kernels.records.items[i];
        adm_json_append(&kernels,
                        json_pack("{so so so so ss?}", "name", adm_json_string(sum->name),
                                  "launches", adm_json_count(sum->launches), "time_ns",
                                  time_json(summary, sum->time_ps), "dram_bytes",
                                  adm_json_count((uint64_t)sum->dram_bytes), "limit",
                                  summary->mode == ADAMEM_RUN_UNTIMED ? NULL : sum->limit));
    }
    json_t *total = adm_summary_json(summary);
    adm_json_set(&total, "launches", adm_json_count(summary->launches));
    adm_json_set(&total, "by_kernel", kernels);
    adm_json_set(&total, "latency_histogram", histogram_json(summary));
    return total;
}
