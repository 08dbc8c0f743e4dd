#include "gpu/tally.h"

#include <stdlib.h>
#include <string.h>

bool adm_meter_init(struct adm_meter *meter, const struct adamem_gpu *gpu)
{
    if (!adm_resources_init(&meter->resources, gpu)) {
        return false;
    }
    meter->time_ps = adamem_gpu_now_ps(gpu);
    adm_gpu_totals(gpu, meter->counters);
    adm_resources_update(&meter->resources, gpu, 0);
    return true;
}

void adm_meter_free(struct adm_meter *meter)
{
    free(meter->resources.before);
}

void adm_meter_read(struct adm_meter *meter, struct adamem_gpu *gpu, struct adm_tally *tally)
{
    uint64_t time_ps = adamem_gpu_now_ps(gpu) - meter->time_ps;
    meter->time_ps += time_ps;
    tally->time_ps += time_ps;
    uint64_t totals[ADM_COUNTER_COUNT];
    adm_gpu_totals(gpu, totals);
    for (size_t i = 0; i < ADM_COUNTER_COUNT; i++) {
        tally->counters[i] += totals[i] - meter->counters[i];
        meter->counters[i] = totals[i];
    }
    adm_resources_update(&meter->resources, gpu, time_ps);
    for (size_t i = 0; i < ADM_RESOURCE_COUNT; i++) {
        tally->busy_ps[i] += meter->resources.list[i]->share * (double)time_ps;
        tally->busiest_ps[i] += meter->resources.list[i]->busiest_share * (double)time_ps;
    }
    adm_dispatcher_collect(gpu->machine->dispatcher, &tally->profile);
}

void adm_tally_add(struct adm_tally *sum, const struct adm_tally *part, double weight)
{
    sum->time_ps += adm_weighted(part->time_ps, weight);
    sum->queue_bound_ps += adm_weighted(part->queue_bound_ps, weight);
    for (size_t i = 0; i < ADM_COUNTER_COUNT; i++) {
        sum->counters[i] += adm_weighted(part->counters[i], weight);
    }
    for (size_t i = 0; i < ADM_RESOURCE_COUNT; i++) {
        sum->busy_ps[i] += part->busy_ps[i] * weight;
        sum->busiest_ps[i] += part->busiest_ps[i] * weight;
    }
    adm_profile_add(&sum->profile, &part->profile, weight);
}

void adm_tally_clear(struct adm_tally *tally)
{
    adm_profile_clear(&tally->profile);
    memset(tally, 0, offsetof(struct adm_tally, profile));
}
