/* The whole GPU: its parts, wired together. */
#ifndef ADM_GPU_H
#define ADM_GPU_H

#include "gpu/client.h"
#include "gpu/design.h"
#include "gpu/dispatcher.h"
#include "memory/parts.h"
#include "sm/parts.h"

/* The parts of one SM. */
struct adm_core {
    struct adamem_sm *sm;
    struct adamem_lsu *lsu;
    struct adamem_l1 *l1;
    struct adamem_tlb *tlb;
};

/* All that a reset replaces. */
struct adm_machine {
    struct adamem_clock *clock;
    struct adamem_page_table *pages;
    const struct adamem_map *map;
    struct adamem_dispatcher *dispatcher;
    struct adm_core *cores;
    struct adamem_crossbar *crossbar;
    struct adamem_l2 **slices;
    struct adamem_dram **controllers;
    struct adamem_client *client;
    struct adamem_port memory; /* leads each address to its controller */
    struct adm_domain *entry_domains[ADAMEM_ENTRY_DRAM + 1];
    uint32_t sm_count;
    uint32_t slice_count;
    uint32_t controller_count;
    bool broken; /* a run failed, and left warps behind */
};

struct adamem_gpu {
    struct adm_machine *machine;
    struct adm_design design;
    struct adamem_observer observer;
};

/* The client's door for an access that is valid. */
uint32_t adm_gpu_door(const struct adamem_gpu *gpu, const struct adamem_access *access);
/* Checks all of an access but for its pages. */
enum adamem_status adm_gpu_check(const struct adamem_gpu *gpu, const struct adamem_access *access,
                                 struct adamem_error *error);

/* How many units keep a counter, and its value in one of them. */
uint32_t adm_gpu_units(const struct adamem_gpu *gpu, enum adm_counter counter);
uint64_t adm_gpu_unit_value(const struct adamem_gpu *gpu, enum adm_counter counter, uint32_t unit);
/* Every counter, summed over its units. */
void adm_gpu_totals(const struct adamem_gpu *gpu, uint64_t totals[ADM_COUNTER_COUNT]);

/* Fails with ADAMEM_STUCK, and a list of what each part still holds. */
enum adamem_status adm_gpu_stuck(const struct adamem_gpu *gpu, struct adamem_error *error);

#endif
