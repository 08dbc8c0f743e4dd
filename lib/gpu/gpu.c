/*
 * Builds the GPU from its parts, from the controllers up, and gives each part its partition:
 *
 *   dispatcher  | GPC 0: SM -> load/store unit -> L1 -> TLB | crossbar | slices -> controller 0
 *               | GPC 1 ...                                 |          | slices -> controller 1 ...
 *
 * SM i is in GPC i modulo their number. Where the address map lets a slice reach any controller,
 * all slices and controllers are one partition.
 */
#include "gpu/gpu.h"

#include "address/map.h"
#include "engine/part.h"

#include <stdlib.h>

static struct adamem_clock *gpc_clock(const struct adm_machine *machine, uint32_t sm)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a configuration has at least one GPC */
    return machine->partitions.all[ADM_FIRST_GPC_PARTITION + sm % machine->gpc_count].clock;
}

static struct adamem_clock *controller_clock(const struct adm_machine *machine, uint32_t controller)
{
    uint32_t own = adm_map_slices_are_local(machine->map) ? controller : 0;
    return machine->partitions.all[ADM_FIRST_GPC_PARTITION + machine->gpc_count + own].clock;
}

static const struct adamem_port *controller_port(const struct adm_machine *machine,
                                                 const struct adamem_request *request)
{
    return adamem_dram_port(
        machine->controllers[adm_map_controller(machine->map, request->address)]);
}

static bool send_to_controller(void *machine, struct adamem_request *request)
{
    const struct adamem_port *port = controller_port(machine, request);
    return port->send(port->context, request);
}

static void touch_controller(void *machine, struct adamem_request *request)
{
    adm_touch(controller_port(machine, request), request);
}

static void drop_l1(void *l1)
{
    adamem_l1_flush(l1);
}

static enum adamem_status build_memory(struct adm_machine *machine,
                                       const struct adamem_blueprint *parts,
                                       struct adm_arena *arena, struct adamem_error *error)
{
    const size_t pointer_bytes = sizeof(void *);
    uint32_t groups = parts->crossbar->groups;
    struct adamem_clock **group_clocks = adm_arena_take(arena, groups, pointer_bytes);
    struct adamem_clock **slice_clocks = adm_arena_take(arena, machine->slice_count, pointer_bytes);
    const struct adamem_port **ports = adm_arena_take(arena, machine->slice_count, pointer_bytes);
    if (arena->failed) {
        return adm_no_memory(error);
    }
    struct adamem_dram_desc dram = *parts->dram;
    for (uint32_t i = 0; i < machine->controller_count; i++) {
        dram.controller = i;
        dram.refresh_phase = (double)i / machine->controller_count / dram.channels;
        ADM_TRY(adamem_dram_create(&dram, controller_clock(machine, i), &machine->controllers[i],
                                   error));
    }
    machine->memory = (struct adamem_port){sizeof machine->memory, machine,
                                           .send = send_to_controller, .touch = touch_controller};
    struct adamem_l2_desc l2 = *parts->l2;
    l2.below = &machine->memory;
    for (uint32_t i = 0; i < machine->slice_count; i++) {
        l2.slice = i;
        slice_clocks[i] = controller_clock(
            machine, (uint32_t)((uint64_t)i * machine->controller_count / machine->slice_count));
        ADM_TRY(adamem_l2_create(&l2, slice_clocks[i], &machine->slices[i], error));
        ports[i] = adamem_l2_port(machine->slices[i]);
    }
    for (uint32_t i = 0; i < groups; i++) {
        group_clocks[i] = gpc_clock(machine, i);
    }
    struct adamem_crossbar_desc crossbar = *parts->crossbar;
    crossbar.below = ports;
    return adm_crossbar_create(&crossbar, group_clocks, slice_clocks, &machine->crossbar, error);
}

static enum adamem_status build_core(struct adm_machine *machine,
                                     const struct adamem_blueprint *parts, uint32_t index,
                                     struct adamem_error *error)
{
    struct adamem_clock *clock = gpc_clock(machine, index);
    struct adm_core *core = &machine->cores[index];
    struct adamem_tlb_desc tlb = *parts->tlb;
    struct adamem_l1_desc l1 = *parts->l1;
    struct adamem_lsu_desc lsu = *parts->lsu;
    struct adamem_sm_desc sm = *parts->sm;
    tlb.sm = l1.sm = lsu.sm = sm.sm = index;
    tlb.pages = machine->pages;
    tlb.below = adamem_crossbar_port(machine->crossbar, index);
    ADM_TRY(adamem_tlb_create(&tlb, clock, &core->tlb, error));
    l1.below = adamem_tlb_port(core->tlb);
    ADM_TRY(adamem_l1_create(&l1, clock, &core->l1, error));
    lsu.below = adamem_l1_port(core->l1);
    lsu.on_fence = drop_l1;
    lsu.context = core->l1;
    ADM_TRY(adamem_lsu_create(&lsu, clock, &core->lsu, error));
    sm.lsu = core->lsu;
    return adamem_sm_create(&sm, clock, &core->sm, error);
}

/*
 * The dispatcher's messages cross the chip as requests do. Their way there and back is part of the
 * time that a block takes to start. The quickest message of all sets the window.
 */
static enum adamem_status build_dispatcher(struct adm_machine *machine,
                                           const struct adamem_blueprint *parts,
                                           struct adm_arena *arena, struct adamem_error *error)
{
    struct adamem_clock *clock = machine->partitions.all[ADM_DISPATCHER_PARTITION].clock;
    struct adm_domain *domain = NULL;
    ADM_TRY(adm_clock_domain(clock, parts->dispatcher->clock_mhz, &domain, error));
    struct adamem_sm **sms = adm_arena_take(arena, machine->sm_count, sizeof(struct adamem_sm *));
    if (sms == NULL) {
        return adm_no_memory(error);
    }
    for (uint32_t i = 0; i < machine->sm_count; i++) {
        sms[i] = machine->cores[i].sm;
    }
    uint64_t crossing_ps = adm_crossbar_latency_ps(machine->crossbar);
    uint64_t latency =
        adm_max(adm_min(adm_cycle_at(domain, crossing_ps), parts->sm->block_start_cycles / 2), 1);
    machine->partitions.window_ps = adm_max(adm_min(crossing_ps, adm_time_of(domain, latency)), 1);
    struct adamem_dispatcher_desc dispatcher = *parts->dispatcher;
    dispatcher.sm_count = machine->sm_count;
    dispatcher.sms = sms;
    dispatcher.pages = machine->pages;
    return adm_dispatcher_create(&dispatcher, clock, (uint32_t)latency, &machine->dispatcher,
                                 error);
}

static enum adamem_status build_client(struct adm_machine *machine, const struct adm_design *design,
                                       enum adamem_entry entry, uint32_t queue,
                                       struct adamem_error *error)
{
    const struct adamem_blueprint *parts = design->parts;
    struct adamem_client_desc desc = {sizeof desc, design->host_entries, parts->sm->clock_mhz,
                                      .line_bytes = parts->l2->cache->line_bytes,
                                      .sector_bytes = parts->crossbar->sector_bytes};
    struct adamem_clock *clock = gpc_clock(machine, queue);
    if (entry == ADAMEM_ENTRY_SM) {
        desc.lsu = machine->cores[queue].lsu;
    } else if (entry == ADAMEM_ENTRY_CROSSBAR) {
        desc.port = adamem_crossbar_port(machine->crossbar, queue);
    } else {
        uint32_t controller = queue / parts->dram->channels;
        clock = controller_clock(machine, controller);
        desc.entries = design->host_dram_entries;
        desc.clock_mhz = adm_dram_clock_mhz(parts->dram);
        desc.port = adamem_dram_port(machine->controllers[controller]);
    }
    uint32_t number = machine->first_client[entry] + queue;
    return adm_client_create(&desc, clock, &machine->responses, number, &machine->clients[number],
                             error);
}

static enum adamem_status build_clients(struct adm_machine *machine,
                                        const struct adm_design *design, struct adm_arena *arena,
                                        struct adamem_error *error)
{
    uint32_t sms = machine->sm_count;
    const uint32_t queues[ADM_ENTRIES] = {sms, sms,
                                          design->controllers * design->parts->dram->channels};
    machine->clients =
        adm_arena_take(arena, 2 * sms + queues[ADAMEM_ENTRY_DRAM], sizeof(struct adamem_client *));
    machine->responses = (struct adm_responses){
        .clock = machine->partitions.all[machine->partitions.count - 1].clock,
        .by_sm = adm_arena_take(arena, sms, sizeof(struct adm_queue)),
        .sm_count = sms};
    if (arena->failed) {
        return adm_no_memory(error);
    }
    for (enum adamem_entry entry = ADAMEM_ENTRY_SM; entry <= ADAMEM_ENTRY_DRAM; entry++) {
        machine->first_client[entry + 1] = machine->first_client[entry] + queues[entry];
    }
    for (enum adamem_entry entry = ADAMEM_ENTRY_SM; entry <= ADAMEM_ENTRY_DRAM; entry++) {
        for (uint32_t queue = 0; queue < queues[entry]; queue++) {
            ADM_TRY(build_client(machine, design, entry, queue, error));
        }
    }
    return ADAMEM_OK;
}

static enum adamem_status build(struct adm_machine *machine, const struct adm_design *design,
                                struct adamem_error *error)
{
    const struct adamem_blueprint *parts = design->parts;
    uint32_t sm_count = parts->crossbar->inputs;
    uint32_t slice_count = parts->crossbar->outputs;
    uint32_t gpc_count = (uint32_t)adm_min(parts->crossbar->groups, sm_count);
    uint32_t memory_partitions = adm_map_slices_are_local(parts->map) ? design->controllers : 1;
    ADM_TRY(adm_partitions_init(&machine->partitions, 2 + gpc_count + memory_partitions, error));
    ADM_TRY(adamem_page_table_create(parts->page_table, &machine->pages, error));
    struct adm_arena *arena = adm_clock_arena(machine->partitions.all->clock);
    machine->cores = adm_arena_take(arena, sm_count, sizeof *machine->cores);
    machine->slices = adm_arena_take(arena, slice_count, sizeof(struct adamem_l2 *));
    machine->controllers = adm_arena_take(arena, design->controllers, sizeof(struct adamem_dram *));
    if (arena->failed) {
        return adm_no_memory(error);
    }
    for (uint32_t i = 0; i < gpc_count; i++) {
        machine->partitions.all[ADM_FIRST_GPC_PARTITION + i].is_gpc = true;
    }
    machine->map = parts->map;
    machine->sm_count = sm_count;
    machine->gpc_count = gpc_count;
    machine->slice_count = slice_count;
    machine->controller_count = design->controllers;
    ADM_TRY(build_memory(machine, parts, arena, error));
    for (uint32_t i = 0; i < sm_count; i++) {
        ADM_TRY(build_core(machine, parts, i, error));
    }
    ADM_TRY(build_dispatcher(machine, parts, arena, error));
    ADM_TRY(build_clients(machine, design, arena, error));
    uint64_t most_units =
        adm_max(adm_max(sm_count, slice_count),
                (uint64_t)design->controllers * parts->dram->channels * parts->dram->banks);
    machine->counter_zeros = adm_arena_take(arena, most_units, sizeof *machine->counter_zeros);
    return arena->failed ? adm_no_memory(error) : ADAMEM_OK;
}

static void dismantle(struct adm_machine *machine)
{
    if (machine == NULL) {
        return;
    }
    for (uint32_t i = 0; i < machine->first_client[ADM_ENTRIES]; i++) {
        adamem_client_destroy(machine->clients[i]);
    }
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
    adm_partitions_free(&machine->partitions);
    free(machine);
}

static void share_observer(const struct adamem_gpu *gpu)
{
    for (uint32_t i = 0; i < gpu->machine->partitions.count; i++) {
        adamem_clock_observe(gpu->machine->partitions.all[i].clock, &gpu->observer);
    }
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
    share_observer(gpu);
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
    (*gpu)->max_run_ahead = (uint32_t)adm_max(design->parts->l1->latency_cycles, 1) - 1;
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

void adm_gpu_catch_up(const struct adamem_gpu *gpu)
{
    const struct adm_partitions *partitions = &gpu->machine->partitions;
    for (uint32_t i = 0; i < partitions->count; i++) {
        adm_partitions_enter(partitions, partitions->all[i].clock);
    }
}

void adamem_gpu_observe(struct adamem_gpu *gpu, const struct adamem_observer *observer)
{
    (void)adm_struct_in(&gpu->observer, sizeof gpu->observer, observer);
    share_observer(gpu);
}

const struct adamem_cache *adamem_gpu_l1_cache(const struct adamem_gpu *gpu, uint32_t sm)
{
    return sm < gpu->machine->sm_count ? adamem_l1_cache(gpu->machine->cores[sm].l1) : NULL;
}

const struct adamem_cache *adamem_gpu_l2_cache(const struct adamem_gpu *gpu, uint32_t slice)
{
    return slice < gpu->machine->slice_count ? adamem_l2_cache(gpu->machine->slices[slice]) : NULL;
}
