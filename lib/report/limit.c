#include "report/limit.h"

#include "report/levels.h"
#include "support/figure.h"
#include "support/text.h"

#include <string.h>

/* A resource that is busy for this share of the time counts as near its peak. */
#define NEAR_PEAK 0.6
/* One load is clearly below another if it is less than this share of it. */
#define CLEARLY_BELOW 0.75

/* Judged by the busiest instance, since one hot slice or bank holds back a whole kernel. */
static struct adamem_resource busiest_of(const struct adamem_result *result, const char *prefixes)
{
    struct adamem_resource busiest = {.name = ""};
    for (size_t i = 0; i < result->resource_count; i++) {
        const struct adamem_resource *resource = result->resources[i];
        bool wanted = prefixes ? adm_resource_is(resource->name, prefixes)
                               : !adm_resource_is(resource->name, "host.");
        if (wanted && resource->busiest_share > busiest.busiest_share) {
            busiest = *resource;
        }
    }
    return busiest;
}

static struct adamem_resource culprit_of(const struct adamem_result *result)
{
    struct adamem_resource busiest = busiest_of(result, NULL);
    /* Shared accesses pass through L1's pipeline, which is therefore never the less busy. */
    struct adamem_resource banks = busiest_of(result, "shared.");
    if (adm_resource_is(busiest.name, "l1.") &&
        banks.busiest_share >= CLEARLY_BELOW * busiest.busiest_share &&
        banks.busiest_share >= NEAR_PEAK) {
        return banks;
    }
    /* A resource at its peak fills the queues before it, so they are to blame only without one. */
    struct adamem_resource queues = busiest_of(result, "host.");
    return busiest.busiest_share < CLEARLY_BELOW * queues.busiest_share ? queues : busiest;
}

struct adm_limit adm_limit_of(const struct adamem_result *result,
                              const struct adm_hardware *hardware)
{
    struct adamem_resource resource = culprit_of(result);
    double active_ps = adm_active_ps(result);
    double blocks = adm_counter_sum(result->counters, "dispatch.blocks");
    return (struct adm_limit){
        .name = (double)result->overhead_ps > active_ps ? "launch"
                : resource.busiest_share >= NEAR_PEAK   ? resource.name
                                                        : "latency",
        .resource = resource,
        .idle_sms = blocks > 0 && blocks < hardware->sms ? hardware->sms - (uint32_t)blocks : 0,
        .conflict_share = adm_ratio(adm_counter_sum(result->counters, "shared.bank_conflicts"),
                                    adm_counter_sum(result->counters, "shared.wavefronts")),
        .is_stream = result->work->kind == ADAMEM_WORK_STREAM,
        .longest_ps = (double)result->time_ps,
        .time_ps = (double)result->time_ps,
        .active_ps = active_ps,
        .busy_ps = resource.share * active_ps,
        .busiest_ps = resource.busiest_share * active_ps,
    };
}

bool adm_limit_is_resource(const struct adm_limit *limit)
{
    return strcmp(limit->name, limit->resource.name) == 0;
}

void adm_limit_add(struct adm_limit *sum, const struct adm_limit *limit)
{
    struct adm_limit before = *sum;
    if (limit->longest_ps >= sum->longest_ps) {
        *sum = *limit;
        sum->name = before.name;
    }
    sum->time_ps = before.time_ps + limit->time_ps;
    sum->active_ps = before.active_ps + limit->active_ps;
    sum->busy_ps = before.busy_ps + limit->busy_ps;
    sum->busiest_ps = before.busiest_ps + limit->busiest_ps;
}

static void describe_resource(struct adm_text *text, const struct adm_limit *limit,
                              const struct adm_hardware *hardware)
{
    const char *name = limit->resource.name;
    bool uneven = limit->busy_ps < CLEARLY_BELOW * limit->busiest_ps;
    bool conflicts = adm_resource_is(name, "shared.") && limit->conflict_share >= 0.5;
    adm_text_add(
        text, "%s%s (%s), %s%s %s of the time%s", conflicts ? "bank conflicts in " : "",
        conflicts ? "shared memory" : limit->resource.meaning, name,
        uneven ? "the busiest one " : "", adm_resource_is(name, "host.") ? "full" : "busy",
        adm_figure_percent((uneven ? limit->busiest_ps : limit->busy_ps) / limit->active_ps).text,
        limit->time_ps > limit->active_ps ? " after launch" : "");
    if (uneven && limit->idle_sms && adm_resource_is(name, ADM_SM_RESOURCES " crossbar.")) {
        adm_text_add(text, "; %u of %u SMs are idle", limit->idle_sms, hardware->sms);
    } else if (uneven) {
        adm_text_add(text, "; the load is uneven, and the mean is %s",
                     adm_figure_percent(limit->busy_ps / limit->active_ps).text);
    }
}

static void describe_latency(struct adm_text *text, const struct adm_limit *limit)
{
    adm_text_add(text, "latency%s: no resource is near its peak",
                 limit->is_stream ? ", or the trace's own pace" : "");
    if (limit->resource.busiest_share > 0 && limit->longest_ps == limit->time_ps) {
        adm_text_add(text, " (the nearest is %s, at %s)", limit->resource.name,
                     adm_figure_percent(limit->resource.busiest_share).text);
    }
}

json_t *adm_limit_json(const struct adm_limit *limit, double run_ps,
                       const struct adm_hardware *hardware)
{
    char sentence[512];
    struct adm_text text = adm_text_over(sentence, sizeof sentence);
    bool is_resource = adm_limit_is_resource(limit);
    if (is_resource) {
        describe_resource(&text, limit, hardware);
    } else if (strcmp(limit->name, "latency") == 0) {
        describe_latency(&text, limit);
    } else {
        adm_text_add(&text, "launch overhead, at %s of the time",
                     adm_figure_percent(1 - limit->active_ps / limit->time_ps).text);
    }
    if (limit->time_ps < run_ps) {
        adm_text_add(&text, ", in kernels that take %s of the run",
                     adm_figure_percent(limit->time_ps / run_ps).text);
    }
    return json_pack(
        "{ss ss ss? ss? so}", "name", limit->name, "text", sentence, "assumption",
        is_resource ? limit->resource.assumption : NULL, "level",
        is_resource ? adm_level_key_of(limit->name) : NULL, "busiest_share",
        adm_json_real(adm_ratio(limit->busiest_ps, is_resource ? limit->active_ps : 0)));
}
