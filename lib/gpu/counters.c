/* The counters of a whole GPU, read from its parts. Resetting them only moves their zero. */
#include "gpu/gpu.h"

#include <string.h>

#define ADM_COUNTER_MEMBER(part, list, per) struct adm_##part##_counters part;
union any_counters {
    ADM_PARTS(ADM_COUNTER_MEMBER)
};

static uint32_t controller_banks(const struct adamem_gpu *gpu)
{
    return gpu->design.parts->dram->channels * gpu->design.parts->dram->banks;
}

static uint32_t units_of(const struct adamem_gpu *gpu, enum adm_part part)
{
    const struct adm_machine *machine = gpu->machine;
    switch (part) {
    case ADM_PART_dispatcher:
        return 1;
    case ADM_PART_l2:
        return machine->slice_count;
    case ADM_PART_dram:
        return machine->controller_count;
    case ADM_PART_bank:
        return machine->controller_count * controller_banks(gpu);
    default:
        return machine->sm_count;
    }
}

static void read_unit(const struct adamem_gpu *gpu, enum adm_part part, uint32_t unit,
                      union any_counters *counters)
{
    const struct adm_machine *machine = gpu->machine;
    switch (part) {
    case ADM_PART_dispatcher:
        counters->dispatcher = adm_dispatcher_counters(machine->dispatcher);
        break;
    case ADM_PART_sm:
        counters->sm = adm_sm_counters(machine->cores[unit].sm);
        break;
    case ADM_PART_lsu:
        counters->lsu = adm_lsu_counters(machine->cores[unit].lsu);
        break;
    case ADM_PART_l1:
        counters->l1 = adm_l1_counters(machine->cores[unit].l1);
        break;
    case ADM_PART_tlb:
        counters->tlb = adm_tlb_counters(machine->cores[unit].tlb);
        break;
    case ADM_PART_crossbar:
        counters->crossbar = adm_crossbar_counters(machine->crossbar, unit);
        break;
    case ADM_PART_l2:
        counters->l2 = adm_l2_counters(machine->slices[unit], machine->partitions.now_ps);
        break;
    case ADM_PART_dram:
        counters->dram = adm_dram_counters(machine->controllers[unit], machine->partitions.now_ps);
        break;
    default:
        counters->bank = adm_bank_counters(machine->controllers[unit / controller_banks(gpu)],
                                           unit % controller_banks(gpu));
    }
}

static uint64_t since_reset(const struct adm_machine *machine, size_t counter, uint32_t unit,
                            const union any_counters *counters)
{
    uint64_t zero = machine->counters_were_reset ? machine->counter_zeros[unit][counter] : 0;
    return adm_counter_read(counter, counters) - zero;
}

uint32_t adm_gpu_units(const struct adamem_gpu *gpu, enum adm_counter counter)
{
    return units_of(gpu, adm_counter_part(counter));
}

uint64_t adm_gpu_unit_value(const struct adamem_gpu *gpu, enum adm_counter counter, uint32_t unit)
{
    union any_counters counters;
    read_unit(gpu, adm_counter_part(counter), unit, &counters);
    return since_reset(gpu->machine, counter, unit, &counters);
}

uint64_t adamem_gpu_unit_counter(const struct adamem_gpu *gpu, const char *name, uint32_t unit)
{
    size_t index = adamem_counter_find(name);
    if (index == SIZE_MAX || unit >= adm_gpu_units(gpu, (enum adm_counter)index)) {
        return ADAMEM_NO_COUNTER;
    }
    return adm_gpu_unit_value(gpu, (enum adm_counter)index, unit);
}

uint64_t adm_gpu_total(const struct adamem_gpu *gpu, enum adm_counter counter)
{
    uint64_t sum = 0;
    for (uint32_t unit = adm_gpu_units(gpu, counter); unit-- > 0;) {
        sum += adm_gpu_unit_value(gpu, counter, unit);
    }
    return sum;
}

uint64_t adamem_gpu_counter(const struct adamem_gpu *gpu, const char *name)
{
    size_t index = adamem_counter_find(name);
    return index != SIZE_MAX ? adm_gpu_total(gpu, (enum adm_counter)index) : ADAMEM_NO_COUNTER;
}

/* Lists the counters that a part keeps, and returns how many they are. */
static size_t list_counters(enum adm_part part, size_t list[ADM_COUNTER_COUNT])
{
    size_t count = 0;
    for (size_t counter = 0; counter < ADM_COUNTER_COUNT; counter++) {
        list[count] = counter;
        count += adm_counter_part(counter) == part;
    }
    return count;
}

void adm_gpu_totals(const struct adamem_gpu *gpu, uint64_t totals[ADM_COUNTER_COUNT])
{
    memset(totals, 0, ADM_COUNTER_COUNT * sizeof *totals);
    for (enum adm_part part = 0; part < ADM_PART_COUNT; part++) {
        size_t list[ADM_COUNTER_COUNT];
        size_t count = list_counters(part, list);
        for (uint32_t unit = units_of(gpu, part); unit-- > 0;) {
            union any_counters counters;
            read_unit(gpu, part, unit, &counters);
            for (size_t i = 0; i < count; i++) {
                totals[list[i]] += since_reset(gpu->machine, list[i], unit, &counters);
            }
        }
    }
}

void adamem_gpu_reset_counters(struct adamem_gpu *gpu)
{
    struct adm_machine *machine = gpu->machine;
    machine->counters_were_reset = true;
    for (enum adm_counter counter = 0; counter < ADM_COUNTER_COUNT; counter++) {
        for (uint32_t unit = adm_gpu_units(gpu, counter); unit-- > 0;) {
            machine->counter_zeros[unit][counter] += adm_gpu_unit_value(gpu, counter, unit);
        }
    }
}
