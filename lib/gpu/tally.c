/* The counters of a whole GPU, gathered from its parts. */
#include "gpu/gpu.h"

enum part { DISPATCHER, SM, LSU, L1, TLB, CROSSBAR, L2, DRAM, BANK, PARTS };

static uint32_t controller_banks(const struct adamem_gpu *gpu)
{
    return gpu->design.parts->dram->channels * gpu->design.parts->dram->banks;
}

static uint32_t units_of(const struct adamem_gpu *gpu, enum part part)
{
    const struct adm_machine *machine = gpu->machine;
    switch (part) {
    case DISPATCHER:
        return 1;
    case L2:
        return machine->slice_count;
    case DRAM:
        return machine->controller_count;
    case BANK:
        return machine->controller_count * controller_banks(gpu);
    default:
        return machine->sm_count;
    }
}

static struct adm_counters counters_of(const struct adamem_gpu *gpu, enum part part, uint32_t unit)
{
    const struct adm_machine *machine = gpu->machine;
    switch (part) {
    case DISPATCHER:
        return adm_dispatcher_counters(machine->dispatcher);
    case SM:
        return adm_sm_counters(machine->cores[unit].sm);
    case LSU:
        return adm_lsu_counters(machine->cores[unit].lsu);
    case L1:
        return adm_l1_counters(machine->cores[unit].l1);
    case TLB:
        return adm_tlb_counters(machine->cores[unit].tlb);
    case CROSSBAR:
        return adm_crossbar_counters(machine->crossbar, unit);
    case L2:
        return adm_l2_counters(machine->slices[unit]);
    case DRAM:
        return adm_dram_counters(machine->controllers[unit]);
    default:
        return adm_dram_bank_counters(machine->controllers[unit / controller_banks(gpu)],
                                      unit % controller_banks(gpu));
    }
}

/* The parts are in the order of their counters. */
static enum part keeper_of(enum adm_counter counter)
{
    static const enum adm_counter firsts[PARTS] = {
        ADM_DISPATCH_BLOCKS,     ADM_SM_INSTRUCTIONS,    ADM_LSU_BUSY_CYCLES,
        ADM_L1_LOAD_SECTOR_HITS, ADM_TLB_HITS,           ADM_CROSSBAR_REQUESTS,
        ADM_L2_READ_REQUESTS,    ADM_DRAM_READ_REQUESTS, ADM_DRAM_ACTIVATES};
    enum part part = BANK;
    while (counter < firsts[part]) {
        part--;
    }
    return part;
}

uint32_t adm_gpu_units(const struct adamem_gpu *gpu, enum adm_counter counter)
{
    return units_of(gpu, keeper_of(counter));
}

uint64_t adm_gpu_unit_value(const struct adamem_gpu *gpu, enum adm_counter counter, uint32_t unit)
{
    return adm_counters_at(counters_of(gpu, keeper_of(counter), unit), counter);
}

uint64_t adamem_gpu_unit_counter(const struct adamem_gpu *gpu, const char *name, uint32_t unit)
{
    size_t index = adamem_counter_find(name);
    if (index == SIZE_MAX || unit >= adm_gpu_units(gpu, (enum adm_counter)index)) {
        return ADAMEM_NO_COUNTER;
    }
    return adm_gpu_unit_value(gpu, (enum adm_counter)index, unit);
}

uint64_t adamem_gpu_counter(const struct adamem_gpu *gpu, const char *name)
{
    size_t index = adamem_counter_find(name);
    if (index == SIZE_MAX) {
        return ADAMEM_NO_COUNTER;
    }
    uint64_t sum = 0;
    for (uint32_t unit = adm_gpu_units(gpu, (enum adm_counter)index); unit-- > 0;) {
        sum += adm_gpu_unit_value(gpu, (enum adm_counter)index, unit);
    }
    return sum;
}

void adm_gpu_totals(const struct adamem_gpu *gpu, uint64_t totals[ADM_COUNTER_COUNT])
{
    memset(totals, 0, ADM_COUNTER_COUNT * sizeof *totals);
    for (enum part part = DISPATCHER; part < PARTS; part++) {
        for (uint32_t unit = units_of(gpu, part); unit-- > 0;) {
            struct adm_counters counters = counters_of(gpu, part, unit);
            for (enum adm_counter i = counters.first; i <= counters.last; i++) {
                totals[i] += counters.values[i - counters.first];
            }
        }
    }
}

void adamem_gpu_reset_counters(struct adamem_gpu *gpu)
{
    for (enum part part = DISPATCHER; part < PARTS; part++) {
        for (uint32_t unit = units_of(gpu, part); unit-- > 0;) {
            struct adm_counters counters = counters_of(gpu, part, unit);
            memset(counters.values, 0,
                   (counters.last - counters.first + 1) * sizeof *counters.values);
        }
    }
}
