/* Each kind of resource is busy for a fixed time for each count of a few counters. */
#include "gpu/resources.h"

#include <stdlib.h>
#include <string.h>

struct kind {
    const char *name;
    const char *meaning;
    double ns; /* that one count keeps an instance busy */
    int counter_count;
    enum adm_counter counters[3];
    uint32_t groups; /* if not 0, so many instances share the units that keep the counters */
    const char *assumption;
};

#define OF(name) ADM_COUNTER_##name

static double longer(double a_ns, double b_ns)
{
    return a_ns > b_ns ? a_ns : b_ns;
}

static void list_kinds(const struct adamem_gpu *gpu, struct kind kinds[ADM_RESOURCE_COUNT])
{
    const struct adamem_blueprint *parts = gpu->design.parts;
    const struct adamem_crossbar_desc *crossbar = parts->crossbar;
    const struct adamem_dram_desc *dram = parts->dram;
    const char *const gpc_limit = "a limit shared by the SMs of a GPC";
    const char *const dram_guess = "the DRAM bank map and GDDR6 timings";
    uint32_t channels = gpu->design.controllers * dram->channels;
    double sm_ns = 1e3 / parts->sm->clock_mhz;
    double l2_ns = 1e3 / parts->l2->clock_mhz;
    double crossbar_ns = 1e3 / crossbar->clock_mhz;
    double lookup_ns = longer(l2_ns / parts->l2->lookups_per_cycle,
                              crossbar_ns / crossbar->output_requests_per_cycle);
    double activate_ns = longer(dram->rrd_ns, dram->faw_ns / 4);
    /* clang-format off */
    const struct kind all[] = {
        {"sm.dispatch", "block launch rate", 1 / parts->dispatcher->blocks_per_ns,
         1, {OF(dispatcher_blocks)}, 0, NULL},
        {"sm.issue", "warp issue slots", sm_ns / parts->sm->sub_partitions,
         2, {OF(sm_instructions), OF(sm_register_conflict_cycles)}, 0, NULL},
        {"sm.fp64", "FP64 pipes", sm_ns, 1, {OF(sm_fp64_cycles)}, 0, NULL},
        {"shared.banks", "shared memory banks", sm_ns, 1, {OF(lsu_shared_wavefronts)}, 0, NULL},
        {"l1.pipeline", "load/store units and L1", sm_ns, 1, {OF(lsu_busy_cycles)}, 0, NULL},
        {"crossbar.requests", "SM ports, requests", sm_ns / crossbar->requests_per_cycle,
         1, {OF(crossbar_requests)}, 0, NULL},
        {"crossbar.to_l2", "SM ports, data to L2", sm_ns / crossbar->bytes_per_cycle,
         1, {OF(crossbar_request_bytes)}, 0, NULL},
        {"crossbar.from_l2", "SM ports, data from L2", sm_ns / crossbar->bytes_per_cycle,
         1, {OF(crossbar_response_bytes)}, 0, NULL},
        {"crossbar.groups", "GPC ports, data from L2", crossbar_ns / crossbar->group_bytes_per_cycle,
         1, {OF(crossbar_response_bytes)}, crossbar->groups, gpc_limit},
        {"crossbar.group_stores", "GPC ports, data to L2", crossbar_ns / crossbar->store_flits_per_cycle,
         1, {OF(crossbar_store_flits)}, crossbar->groups, gpc_limit},
        {"l2.lookups", "L2 look-ups", lookup_ns,
         3, {OF(l2_read_requests), OF(l2_write_requests), OF(l2_atomic_requests)}, 0, NULL},
        {"l2.inputs", "L2 inputs, requests and data", l2_ns, 1, {OF(l2_input_cycles)}, 0, NULL},
        {"l2.read_ports", "L2 read ports", l2_ns, 1, {OF(l2_read_port_cycles)}, 0, NULL},
        {"l2.write_ports", "L2 write ports", l2_ns, 1, {OF(l2_write_port_cycles)}, 0,
         "the width of a slice's write port, and what an atomic costs it"},
        {"dram.bus", "DRAM data buses", 1e3 / adm_dram_clock_mhz(dram),
         1, {OF(bank_bus_cycles)}, channels, NULL},
        {"dram.activates", "DRAM activate rate", activate_ns,
         1, {OF(bank_activates)}, channels, dram_guess},
        {"dram.banks", "DRAM banks", dram->rc_ns, 1, {OF(bank_activates)}, 0, dram_guess},
    };
    /* clang-format on */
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
    bool consecutive = adm_counter_part(kind->counters[0]) == ADM_PART_bank;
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
