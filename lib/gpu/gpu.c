/* Builds the GPU from its parts, from the controllers up. */
#include "gpu/gpu.h"

#include "address/map.h"
#include "engine/part.h"

#include <stdlib.h>

static bool send_to_controller(void *context, struct adamem_request *request)
{
    const struct adm_machine *machine = context;
    const struct adamem_port *port =
        adamem_dram_port(machine->controllers[adm_map_controller(machine->map, request->address)]);
    return port->send(port->context, request);
}

static void drop_l1(void *l1)
{
    adamem_l1_flush(l1);
}

static enum adamem_status build_memory(struct adm_machine *machine,
                                       const struct adamem_blueprint *parts,
                                       const struct adamem_port **slice_ports,
                                       struct adamem_error *error)
{
    struct adamem_dram_desc dram = *parts->dram;
    for (uint32_t i = 0; i < machine->controller_count; i++) {
        dram.controller = i;
        dram.refresh_phase = (double)i / machine->controller_count / dram.channels;
        ADM_TRY(adamem_dram_create(&dram, machine->clock, &machine->controllers[i], error));
    }
    machine->memory =
        (struct adamem_port){sizeof machine->memory, machine, .send = send_to_controller};
    struct adamem_l2_desc l2 = *parts->l2;
    l2.below = &machine->memory;
    for (uint32_t i = 0; i < machine->slice_count; i++) {
        l2.slice = i;
        ADM_TRY(adamem_l2_create(&l2, machine->clock, &machine->slices[i], error));
        slice_ports[i] = adamem_l2_port(machine->slices[i]);
    }
    struct adamem_crossbar_desc crossbar = *parts->crossbar;
    crossbar.below = slice_ports;
    return adamem_crossbar_create(&crossbar, machine->clock, &machine->crossbar, error);
}

static enum adamem_status build_core(struct adm_machine *machine,
                                     const struct adamem_blueprint *parts, uint32_t index,
                                     struct adamem_error *error)
{
    struct adm_core *core = &machine->cores[index];
    struct adamem_tlb_desc tlb = *parts->tlb;
    struct adamem_l1_desc l1 = *parts->l1;
    struct adamem_lsu_desc lsu = *parts->lsu;
    struct adamem_sm_desc sm = *parts->sm;
    tlb.sm = l1.sm = lsu.sm = sm.sm = index;
    tlb.pages = machine->pages;
    tlb.below = adamem_crossbar_port(machine->crossbar, index);
    ADM_TRY(adamem_tlb_create(&tlb, machine->clock, &core->tlb, error));
    l1.below = adamem_tlb_port(core->tlb);
    ADM_TRY(adamem_l1_create(&l1, machine->clock, &core->l1, error));
    lsu.below = adamem_l1_port(core->l1);
    lsu.on_fence = drop_l1;
    lsu.context = core->l1;
    ADM_TRY(adamem_lsu_create(&lsu, machine->clock, &core->lsu, error));
    sm.lsu = core->lsu;
    return adamem_sm_create(&sm, machine->clock, &core->sm, error);
}

/* The doors are the SMs, then their crossbar ports, then the channels: see adm_gpu_door(). */
static enum adamem_status build_client(struct adm_machine *machine, const struct adm_design *design,
                                       struct adamem_error *error)
{
    const struct adamem_blueprint *parts = design->parts;
    struct adm_domain **domains = machine->entry_domains;
    uint32_t sms = machine->sm_count;
    uint32_t channels = machine->controller_count * parts->dram->channels;
    uint64_t entries =
        (uint64_t)design->host_entries * 2 * sms + (uint64_t)design->host_dram_entries * channels;
    ADM_TRY(
        adm_clock_domain(machine->clock, parts->sm->clock_mhz, &domains[ADAMEM_ENTRY_SM], error));
    ADM_TRY(adm_clock_domain(machine->clock, adm_dram_clock_mhz(parts->dram),
                             &domains[ADAMEM_ENTRY_DRAM], error));
    domains[ADAMEM_ENTRY_CROSSBAR] = domains[ADAMEM_ENTRY_SM];
    ADM_TRY(adm_client_create(machine->clock, 2 * sms + channels, entries, sms,
                              parts->l2->cache->line_bytes, parts->crossbar->sector_bytes,
                              &machine->client, error));
    for (uint32_t i = 0; i < sms; i++) {
        struct adm_door_desc door = {design->host_entries, domains[ADAMEM_ENTRY_SM],
                                     .lsu = machine->cores[i].lsu};
        adm_client_open(machine->client, i, &door);
        door.lsu = NULL;
        door.port = adamem_crossbar_port(machine->crossbar, i);
        adm_client_open(machine->client, sms + i, &door);
    }
    for (uint32_t i = 0; i < channels; i++) {
        struct adm_door_desc door = {
            design->host_dram_entries, domains[ADAMEM_ENTRY_DRAM],
            .port = adamem_dram_port(machine->controllers[i / parts->dram->channels])};
        adm_client_open(machine->client, 2 * sms + i, &door);
    }
    return ADAMEM_OK;
}

static enum adamem_status build(struct adm_machine *machine, const struct adm_design *design,
                                struct adamem_error *error)
{
    const struct adamem_blueprint *parts = design->parts;
    ADM_TRY(adamem_clock_create(&machine->clock, error));
    ADM_TRY(adamem_page_table_create(parts->page_table, &machine->pages, error));
    struct adm_arena *arena = &machine->clock->arena;
    uint32_t sm_count = parts->crossbar->inputs;
    uint32_t slice_count = parts->crossbar->outputs;
    machine->cores = adm_arena_take(arena, sm_count, sizeof *machine->cores);
    machine->slices = adm_arena_take(arena, slice_count, sizeof(struct adamem_l2 *));
    machine->controllers = adm_arena_take(arena, design->controllers, sizeof(struct adamem_dram *));
    const struct adamem_port **slice_ports =
        adm_arena_take(arena, slice_count, sizeof(struct adamem_port *));
    struct adamem_sm **sms = adm_arena_take(arena, sm_count, sizeof(struct adamem_sm *));
    if (arena->failed) {
        return adm_no_memory(error);
    }
    machine->map = parts->map;
    machine->sm_count = sm_count;
    machine->slice_count = slice_count;
    machine->controller_count = design->controllers;
    ADM_TRY(build_memory(machine, parts, slice_ports, error));
    for (uint32_t i = 0; i < sm_count; i++) {
        ADM_TRY(build_core(machine, parts, i, error));
        sms[i] = machine->cores[i].sm;
    }
    struct adamem_dispatcher_desc dispatcher = *parts->dispatcher;
    dispatcher.sm_count = sm_count;
    dispatcher.sms = sms;
    dispatcher.pages = machine->pages;
    ADM_TRY(adamem_dispatcher_create(&dispatcher, machine->clock, &machine->dispatcher, error));
    return build_client(machine, design, error);
}

static void dismantle(struct adm_machine *machine)
{
    if (machine == NULL) {
        return;
    }
    adamem_client_destroy(machine->client);
    adamem_dispatcher_destroy(machine->dispatcher);
    for (uint32_t i = 0; i < machine->sm_count; i++) {
        adamem_sm_destroy(machine->cores[i].sm);
        adamem_lsu_destroy(machine->cores[i].lsu);
        adamem_l1_destroy(machine->cores[i].l1);
        adamem_tlb_destroy(machine->cores[i].tlb);
    }
    adamem_crossbar_destroy(machine->crossbar);
    for (uint32_t i = 0; i < machine->slice_count; i++) {
        adamem_l2_destroy(machine->slices[i]);
    }
    for (uint32_t i = 0; i < machine->controller_count; i++) {
        adamem_dram_destroy(machine->controllers[i]);
    }
    adamem_page_table_destroy(machine->pages);
    adamem_clock_destroy(machine->clock);
    free(machine);
}

enum adamem_status adamem_gpu_reset(struct adamem_gpu *gpu, struct adamem_error *error)
{
    struct adm_machine *machine = calloc(1, sizeof *machine);
    if (machine == NULL) {
        return adm_no_memory(error);
    }
    enum adamem_status status = build(machine, &gpu->design, error);
    if (status != ADAMEM_OK) {
        dismantle(machine);
        return status;
    }
    dismantle(gpu->machine);
    gpu->machine = machine;
    adamem_clock_observe(machine->clock, &gpu->observer);
    return ADAMEM_OK;
}

enum adamem_status adm_gpu_create(const struct adm_design *design, struct adamem_gpu **gpu,
                                  struct adamem_error *error)
{
    *gpu = calloc(1, sizeof **gpu);
    if (*gpu == NULL) {
        design->release(design->parts);
        return adm_no_memory(error);
    }
    (*gpu)->design = *design;
    enum adamem_status status = adamem_gpu_reset(*gpu, error);
    if (status != ADAMEM_OK) {
        adamem_gpu_destroy(*gpu);
        *gpu = NULL;
    }
    return status;
}

void adamem_gpu_destroy(struct adamem_gpu *gpu)
{
    if (gpu != NULL) {
        dismantle(gpu->machine);
        gpu->design.release(gpu->design.parts);
        free(gpu);
    }
}

void adamem_gpu_observe(struct adamem_gpu *gpu, const struct adamem_observer *observer)
{
    (void)adm_struct_in(&gpu->observer, sizeof gpu->observer, observer);
    adamem_clock_observe(gpu->machine->clock, &gpu->observer);
}

const struct adamem_cache *adamem_gpu_l1_cache(const struct adamem_gpu *gpu, uint32_t sm)
{
    return sm < gpu->machine->sm_count ? adamem_l1_cache(gpu->machine->cores[sm].l1) : NULL;
}

const struct adamem_cache *adamem_gpu_l2_cache(const struct adamem_gpu *gpu, uint32_t slice)
{
    return slice < gpu->machine->slice_count ? adamem_l2_cache(gpu->machine->slices[slice]) : NULL;
}

void adamem_gpu_flush(struct adamem_gpu *gpu)
{
    const struct adm_machine *machine = gpu->machine;
    for (uint32_t i = 0; i < machine->sm_count; i++) {
        adamem_l1_carve(machine->cores[i].l1, 0);
        adamem_tlb_flush(machine->cores[i].tlb);
    }
    /* A slice's sectors count at the controller that it stands in front of. */
    for (uint32_t i = 0; i < machine->slice_count; i++) {
        uint64_t controller = (uint64_t)i * machine->controller_count / machine->slice_count;
        struct adm_counters dram = adm_dram_counters(machine->controllers[controller]);
        uint64_t sectors = adamem_l2_flush(machine->slices[i]);
        dram.values[ADM_DRAM_COLUMN_WRITES - dram.first] += sectors;
        dram.values[ADM_DRAM_WRITE_BYTES - dram.first] +=
            sectors * gpu->design.parts->dram->column_bytes;
    }
}
