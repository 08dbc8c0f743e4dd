/* The dump of a model that has stopped moving. */
#include "gpu/gpu.h"
#include "support/error.h"

/* Lines for the first few busy units of each kind are enough to see the cycle. */
enum { MOST_LINES = 4 };

#define APPEND(error, format, ...)                                                                 \
    adm_set_error(error, ADAMEM_STUCK, "%s\n  " format, (error)->message, __VA_ARGS__)

static bool describe_core(const struct adm_core *core, uint32_t index, struct adamem_error *error)
{
    uint32_t warps[ADM_WARP_STATES] = {0};
    for (uint32_t i = 0; i < core->sm->slot_count; i++) {
        warps[core->sm->warps[i].state]++;
    }
    if (warps[ADM_WARP_FREE] == core->sm->slot_count && adm_lsu_held(core->lsu) == 0 &&
        adm_l1_held(core->l1) == 0) {
        return false;
    }
    APPEND(error,
           "SM %u: %u warps wait for loads, %u for a barrier, %u for a fence, %u for the "
           "load/store unit; %u accesses wait for L1; %u requests wait for L2",
           index, warps[ADM_WARP_PARKED] + warps[ADM_WARP_DRAINING], warps[ADM_WARP_BARRIER],
           warps[ADM_WARP_FENCE], warps[ADM_WARP_READY], adm_lsu_held(core->lsu),
           adm_l1_held(core->l1));
    return true;
}

enum adamem_status adm_gpu_stuck(const struct adamem_gpu *gpu, struct adamem_error *error)
{
    const struct adm_machine *machine = gpu->machine;
    adm_set_error(error, ADAMEM_STUCK, "the model stopped moving at %llu ps, with work left",
                  (unsigned long long)machine->clock->now_ps);
    if (error == NULL) {
        return ADAMEM_STUCK;
    }
    for (uint32_t i = 0, lines = 0; i < machine->sm_count && lines < MOST_LINES; i++) {
        lines += describe_core(&machine->cores[i], i, error);
    }
    for (uint32_t i = 0, lines = 0; i < machine->slice_count && lines < MOST_LINES; i++) {
        uint32_t queued = adm_crossbar_held(machine->crossbar, i);
        uint32_t misses = adm_l2_held(machine->slices[i]);
        if (queued + misses != 0) {
            APPEND(error, "slice %u: %u requests wait for it; %u misses wait for DRAM", i, queued,
                   misses);
            lines++;
        }
    }
    for (uint32_t i = 0, lines = 0; i < machine->controller_count && lines < MOST_LINES; i++) {
        if (adm_dram_held(machine->controllers[i]) != 0) {
            APPEND(error, "controller %u: %u requests wait for their banks", i,
                   adm_dram_held(machine->controllers[i]));
            lines++;
        }
    }
    return ADAMEM_STUCK;
}
