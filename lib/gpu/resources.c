#include "gpu/resources.h"

#include <stdlib.h>

struct kind {
    const char *name;
    const char *meaning;
    const char *assumption;
    double ns; /* that one count keeps an instance busy */
    int counter_count;
    enum adm_counter counters[3];
    uint32_t groups; /* if not 0, unit i belongs to instance i modulo this */
};

static void list_kinds(const struct adamem_gpu *gpu, struct kind kinds[ADM_RESOURCE_COUNT])
{
    const struct adamem_blueprint *parts = gpu->design.parts;
    const struct adamem_crossbar_desc *crossbar = parts->crossbar;
    const struct adamem_dram_desc *dram = parts->dram;
    double sm_ns = 1e3 / parts->sm->clock_mhz;
    double l2_ns = 1e3 / parts->l2->clock_mhz;
    double activate_ns = dram->rrd_ns > dram->faw_ns / 4 ? dram->rrd_ns : dram->faw_ns / 4;
    const struct kind all[] = {
        {"sm.dispatch",
         "block launch rate",
         NULL,
         1 / parts->dispatcher->blocks_per_ns,
         1,
         {ADM_DISPATCH_BLOCKS},
         0},
        {"sm.issue",
         "warp issue slots",
         NULL,
         sm_ns / parts->sm->sub_partitions,
         2,
         {ADM_SM_INSTRUCTIONS, ADM_SM_BANK_CONFLICTS},
         0},
        {"sm.fp64", "FP64 pipes", NULL, sm_ns, 1, {ADM_SM_FP64_CYCLES}, 0},
        {"shared.banks", "shared memory banks", NULL, sm_ns, 1, {ADM_SHARED_WAVEFRONTS}, 0},
        {"l1.pipeline", "load/store units and L1", NULL, sm_ns, 1, {ADM_LSU_BUSY_CYCLES}, 0},
        {"crossbar.requests",
         "SM ports, requests",
         NULL,
         sm_ns / crossbar->requests_per_cycle,
         1,
         {ADM_CROSSBAR_REQUESTS},
         0},
        {"crossbar.to_l2",
         "SM ports, data to L2",
         NULL,
         sm_ns / crossbar->bytes_per_cycle,
         1,
         {ADM_CROSSBAR_REQUEST_BYTES},
         0},
        {"crossbar.from_l2",
         "SM ports, data from L2",
         NULL,
         sm_ns / crossbar->bytes_per_cycle,
         1,
         {ADM_CROSSBAR_RESPONSE_BYTES},
         0},
        {"crossbar.groups",
         "GPC ports, data from L2",
         "a limit shared by the SMs of a GPC",
         l2_ns / crossbar->group_bytes_per_cycle,
         1,
         {ADM_CROSSBAR_RESPONSE_BYTES},
         (uint32_t)adm_min(crossbar->groups, crossbar->inputs)},
        {"crossbar.group_stores",
         "GPC ports, data to L2",
         "a limit shared by the SMs of a GPC",
         l2_ns / crossbar->store_flits_per_cycle,
         1,
         {ADM_CROSSBAR_STORE_FLITS},
         (uint32_t)adm_min(crossbar->groups, crossbar->inputs)},
        {"l2.lookups",
         "L2 look-ups",
         NULL,
         l2_ns,
         3,
         {ADM_L2_READ_REQUESTS, ADM_L2_WRITE_REQUESTS, ADM_L2_ATOMIC_REQUESTS},
         0},
        {"l2.read_ports", "L2 read ports", NULL, l2_ns, 1, {ADM_L2_READ_PORT_CYCLES}, 0},
        {"l2.write_ports",
         "L2 write ports",
         "the width of a slice's write port, and what an atomic costs it",
         l2_ns,
         1,
         {ADM_L2_WRITE_PORT_CYCLES},
         0},
        {"dram.bus",
         "DRAM data buses",
         NULL,
         8 / (dram->data_rate_gbps * dram->pins * dram->channels),
         2,
         {ADM_DRAM_READ_BYTES, ADM_DRAM_WRITE_BYTES},
         0},
        {"dram.activates",
         "DRAM activate rate",
         "the DRAM bank map and GDDR6 timings",
         activate_ns,
         1,
         {ADM_DRAM_ACTIVATES},
         gpu->design.controllers * dram->channels},
        {"dram.banks",
         "DRAM banks",
         "the DRAM bank map and GDDR6 timings",
         dram->rc_ns,
         1,
         {ADM_DRAM_ACTIVATES},
         0},
    };
    _Static_assert(ADM_COUNT(all) == ADM_RESOURCE_COUNT, "one kind for each resource");
    memcpy(kinds, all, sizeof all);
}

static uint32_t instances_of(const struct adamem_gpu *gpu, const struct kind *kind)
{
    return kind->groups != 0 ? kind->groups : adm_gpu_units(gpu, kind->counters[0]);
}

static double busy_ns(const struct adamem_gpu *gpu, const struct kind *kind, uint32_t instance)
{
    uint32_t units = adm_gpu_units(gpu, kind->counters[0]);
    uint32_t instances = instances_of(gpu, kind);
    /* A channel's banks follow each other, while a group's SMs take turns. */
    bool consecutive = kind->counters[0] == ADM_DRAM_ACTIVATES;
    uint32_t first = consecutive ? instance * (units / instances) : instance;
    uint32_t end = consecutive ? first + units / instances : units;
    uint64_t count = 0;
    for (uint32_t unit = first; unit < end; unit += consecutive ? 1 : instances) {
        for (int i = 0; i < kind->counter_count; i++) {
            count += adm_gpu_unit_value(gpu, kind->counters[i], unit);
        }
    }
    return (double)count * kind->ns;
}

bool adm_resources_init(struct adm_resources *resources, const struct adamem_gpu *gpu)
{
    struct kind kinds[ADM_RESOURCE_COUNT];
    list_kinds(gpu, kinds);
    size_t count = 0;
    for (size_t k = 0; k < ADM_RESOURCE_COUNT; k++) {
        count += instances_of(gpu, &kinds[k]);
    }
    resources->before = calloc(count, sizeof *resources->before);
    return resources->before != NULL;
}

void adm_resources_update(struct adm_resources *resources, const struct adamem_gpu *gpu,
                          uint64_t time_ps)
{
    struct kind kinds[ADM_RESOURCE_COUNT];
    list_kinds(gpu, kinds);
    double *before = resources->before;
    double per_ns = time_ps != 0 ? 1e3 / (double)time_ps : 0;
    for (size_t k = 0; k < ADM_RESOURCE_COUNT; k++) {
        const struct kind *kind = &kinds[k];
        struct adamem_resource *resource = &resources->resources[k];
        *resource = (struct adamem_resource){sizeof *resource, kind->name, kind->meaning,
                                             kind->assumption, 0,          0};
        uint32_t instances = instances_of(gpu, kind);
        for (uint32_t i = 0; i < instances; i++, before++) {
            double busy = busy_ns(gpu, kind, i);
            /* Work that is booked ahead can reach a little past the end. */
            double share = (busy - *before) * per_ns < 1 ? (busy - *before) * per_ns : 1;
            *before = busy;
            resource->share += share / instances;
            resource->busiest_share =
                share > resource->busiest_share ? share : resource->busiest_share;
        }
        resources->list[k] = resource;
    }
}
