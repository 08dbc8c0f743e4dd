/* The whole GPU: its parts, wired together. */
#ifndef ADM_GPU_H
#define ADM_GPU_H

#include "engine/partitions.h"
#include "gpu/client.h"
#include "gpu/design.h"
#include "gpu/dispatcher.h"
#include "memory/parts.h"

enum { ADM_ENTRIES = ADAMEM_ENTRY_DRAM + 1 };

/* The parts of one SM. */
struct adm_core {
    struct adamem_sm *sm;
    struct adamem_lsu *lsu;
    struct adamem_l1 *l1;
    struct adamem_tlb *tlb;
};

/* All that a reset replaces. */
struct adm_machine {
    struct adm_partitions partitions;
    struct adamem_page_table *pages;
    const struct adamem_map *map;
    struct adamem_dispatcher *dispatcher;
    struct adm_core *cores;
    struct adamem_crossbar *crossbar;
    struct adamem_l2 **slices;
    struct adamem_dram **controllers;
    struct adamem_port memory; /* leads each address to its controller */
    uint32_t sm_count;
    uint32_t gpc_count;
    uint32_t slice_count;
    uint32_t controller_count;

    /* A client for each queue: the SMs', then their crossbar ports', then the channels'. */
    struct adamem_client **clients;
    uint32_t first_client[ADM_ENTRIES + 1];
    struct adm_responses responses;

    uint64_t (*counter_zeros)[ADM_COUNTER_COUNT]; /* what each unit had counted at the reset */
    bool counters_were_reset;
    bool broken; /* a run failed, and left warps behind */
};

struct adamem_gpu {
    struct adm_machine *machine;
    struct adm_design design;
    struct adamem_observer observer;
    uint32_t max_run_ahead; /* of warp issue: less than anything from below takes to act */
};

/* The partitions are the dispatcher's, the GPCs', the controllers', and last the host's. */
enum { ADM_DISPATCHER_PARTITION, ADM_FIRST_GPC_PARTITION };

/* Runs the next window, as far as `pause_ps`. An observer gets every instant in its turn. */
static inline uint64_t adm_gpu_step(struct adamem_gpu *gpu, uint64_t pause_ps, bool lock_step)
{
    return adm_partitions_step(&gpu->machine->partitions, pause_ps,
                               lock_step || gpu->observer.step != NULL);
}

/* Sets every clock to the present, before parts are called between windows. */
void adm_gpu_catch_up(const struct adamem_gpu *gpu);

/* How many units keep a counter, and its value in one of them. */
uint32_t adm_gpu_units(const struct adamem_gpu *gpu, enum adm_counter counter);
uint64_t adm_gpu_unit_value(const struct adamem_gpu *gpu, enum adm_counter counter, uint32_t unit);
/* One counter, or every counter, summed over its units. */
uint64_t adm_gpu_total(const struct adamem_gpu *gpu, enum adm_counter counter);
void adm_gpu_totals(const struct adamem_gpu *gpu, uint64_t totals[ADM_COUNTER_COUNT]);

/* Fails with ADAMEM_STUCK, and a list of what each part still holds. */
enum adamem_status adm_gpu_stuck(const struct adamem_gpu *gpu, struct adamem_error *error);

#endif
