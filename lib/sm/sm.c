/* An SM's blocks: how many fit, their barriers, and their start and end. */
#include "sm/sm.h"

#include "engine/part.h"
#include "sm/collector.h"

enum { FIRST_COUNTER = ADM_SM_INSTRUCTIONS, LAST_COUNTER = ADM_STALL_NOT_SELECTED };

static struct adm_warp *warps_of(const struct adamem_sm *sm, uint32_t block)
{
    return &sm->warps[block * sm->launch->block_warps];
}

static void release_if_complete(struct adamem_sm *sm, uint32_t slot)
{
    struct adm_block *block = &sm->blocks[slot];
    if (block->arrived == 0 || block->arrived < block->live) {
        return;
    }
    /* A released warp may leave at once, and must not release the others a second time. */
    block->arrived = 0;
    uint64_t cycle = adm_max(block->latest, adm_now(sm->domain)) + sm->desc.barrier_cycles;
    struct adm_warp *warps = warps_of(sm, slot);
    for (struct adm_warp *warp = warps; warp < warps + sm->launch->block_warps; warp++) {
        if (warp->state == ADM_WARP_BARRIER) {
            ADM_COUNTER(sm, ADM_STALL_BARRIER) += cycle - adm_min(cycle, warp->since);
            adm_issue_resume(sm, warp, cycle);
        }
    }
}

void adm_sm_arrive(struct adamem_sm *sm, struct adm_warp *warp)
{
    struct adm_block *block = &sm->blocks[warp->block];
    warp->state = ADM_WARP_BARRIER;
    block->arrived++;
    block->latest = adm_max(block->latest, warp->since);
    release_if_complete(sm, warp->block);
}

void adm_sm_leave(struct adamem_sm *sm, struct adm_warp *warp)
{
    struct adm_block *block = &sm->blocks[warp->block];
    warp->state = ADM_WARP_DRAINING;
    block->live--;
    if (block->arrived != 0) {
        block->latest = adm_max(block->latest, warp->since);
        release_if_complete(sm, warp->block);
    }
    if (warp->loads == 0) {
        adm_sm_exit(sm, warp);
    }
}

void adm_sm_exit(struct adamem_sm *sm, struct adm_warp *warp)
{
    struct adm_block *block = &sm->blocks[warp->block];
    uint64_t cycle = adm_max(warp->since, warp->answered);
    warp->state = ADM_WARP_FREE;
    ADM_COUNTER(sm, ADM_STALL_LONG) += cycle - warp->since;
    ADM_COUNTER(sm, ADM_SM_WARP_CYCLES) += cycle - block->launched;
    block->ended = adm_max(block->ended, cycle);
    if (--block->resident == 0) {
        adm_arm(sm->domain, &block->timer, adm_max(block->ended, adm_now(sm->domain)));
    }
}

static void close_block(struct adamem_sm *sm, struct adm_block *block)
{
    block->open = false;
    if (sm->launch->source.close_block != NULL) {
        sm->launch->source.close_block(sm->launch->source.context, block->handle);
    }
}

static void on_block_end(struct adamem_link *timer)
{
    struct adamem_sm *sm = timer->owner;
    struct adm_block *block = (struct adm_block *)timer;
    uint64_t cycle = timer->cycle;
    timer->cycle = ADAMEM_NEVER;
    close_block(sm, block);
    sm->launch->block_ended(sm->launch, sm, (uint32_t)(block - sm->blocks));
    adm_launch_end_one(sm->launch, cycle);
}

void adm_sm_start_block(struct adamem_sm *sm, struct adm_launch *launch, uint32_t slot,
                        void *handle, uint64_t serial)
{
    uint32_t count = launch->block_warps;
    uint64_t cycle = adm_now(sm->domain) + sm->desc.block_start_cycles;
    sm->launch = launch;
    sm->feeder.profile = launch->profile;
    sm->blocks[slot] = (struct adm_block){.timer = adm_timer(on_block_end, sm),
                                          .handle = handle,
                                          .serial = serial,
                                          .launched = adm_now(sm->domain),
                                          .live = count,
                                          .resident = count,
                                          .open = true};
    launch->open++;
    ADM_COUNTER(sm, ADM_SM_WARPS) += count;
    ADM_COUNTER(sm, ADM_STALL_BLOCK_START) += (uint64_t)count * sm->desc.block_start_cycles;
    struct adm_warp *warps = warps_of(sm, slot);
    for (uint32_t i = 0; i < count; i++) {
        adm_issue_expect(sm, &warps[i]);
    }
    uint32_t sub = slot * count % sm->desc.sub_partitions;
    uint32_t place = slot * count / sm->desc.sub_partitions;
    for (uint32_t i = 0; i < count; i++) {
        warps[i] = (struct adm_warp){.block = (uint16_t)slot,
                                     .number = (uint16_t)i,
                                     .sub = (uint8_t)sub,
                                     .place = (uint8_t)place};
        adm_issue_start(sm, &warps[i], cycle);
        if (++sub == sm->desc.sub_partitions) {
            sub = 0;
            place++;
        }
    }
}

void adm_sm_abandon(struct adamem_sm *sm)
{
    for (uint32_t i = 0; sm->launch != NULL && i < sm->desc.max_blocks; i++) {
        if (sm->blocks[i].open) {
            close_block(sm, &sm->blocks[i]);
        }
    }
}

uint32_t adm_block_warps(const struct adamem_work *kernel)
{
    const uint64_t most = ADM_MAX_LSU_QUEUES * ADM_MAX_WARP_SLOTS * ADAMEM_LANES;
    uint64_t threads = kernel->block[0];
    for (int i = 1; i < 3 && threads <= most; i++) {
        threads *= adm_max(kernel->block[i], 1);
    }
    return threads <= most ? (uint32_t)adm_divide_up(threads, ADAMEM_LANES) : 0;
}

uint64_t adm_sm_block_shared_bytes(const struct adamem_sm *sm, const struct adamem_work *kernel)
{
    uint64_t bytes = (uint64_t)kernel->shared_bytes + sm->desc.shared_reserved_bytes;
    return adm_divide_up(bytes, sm->desc.shared_step_bytes) * sm->desc.shared_step_bytes;
}

static uint64_t blocks_by_registers(const struct adamem_sm *sm, const struct adamem_work *kernel)
{
    const struct adamem_sm_desc *desc = &sm->desc;
    uint64_t steps = adm_divide_up((uint64_t)kernel->registers * ADAMEM_LANES, desc->register_step);
    if (steps == 0) {
        return UINT64_MAX;
    }
    uint64_t pool_warps = desc->registers / desc->sub_partitions / (steps * desc->register_step);
    return pool_warps * desc->sub_partitions / adm_max(adm_block_warps(kernel), 1);
}

static uint64_t blocks_by_shared(const struct adamem_sm *sm, const struct adamem_work *kernel)
{
    uint64_t bytes = adm_sm_block_shared_bytes(sm, kernel);
    return bytes != 0 ? sm->desc.shared_bytes / bytes : UINT64_MAX;
}

bool adm_sm_is_exceeded(const struct adamem_sm *sm, const struct adamem_work *kernel)
{
    return blocks_by_registers(sm, kernel) == 0 || blocks_by_shared(sm, kernel) == 0;
}

uint32_t adamem_sm_occupancy(const struct adamem_sm *sm, const struct adamem_work *given,
                             const char **limit)
{
    struct adamem_work kernel;
    (void)adm_struct_in(&kernel, sizeof kernel, given);
    uint32_t warps = adm_block_warps(&kernel);
    const struct {
        const char *name;
        uint64_t blocks;
    } limits[] = {
        {"threads", warps != 0 ? sm->slot_count / warps : 0},
        {"blocks", sm->desc.max_blocks},
        {"registers", blocks_by_registers(sm, &kernel)},
        {"shared memory", blocks_by_shared(sm, &kernel)},
        {"launch", kernel.max_blocks_per_sm != 0 ? kernel.max_blocks_per_sm : UINT64_MAX},
    };
    size_t first = 0;
    for (size_t i = 1; i < ADM_COUNT(limits); i++) {
        first = limits[i].blocks < limits[first].blocks ? i : first;
    }
    if (limit != NULL) {
        *limit = limits[first].name;
    }
    return first == 0 ? (uint32_t)limits[0].blocks : (uint32_t)adm_max(limits[first].blocks, 1);
}

enum adamem_status adamem_sm_create(const struct adamem_sm_desc *given, struct adamem_clock *clock,
                                    struct adamem_sm **made, struct adamem_error *error)
{
    struct adamem_sm_desc desc;
    (void)adm_struct_in(&desc, sizeof desc, given);
    *made = NULL;
    ADM_REQUIRE("sm", desc.lsu != NULL && adm_lsu_desc(desc.lsu)->clock_mhz == desc.clock_mhz);
    ADM_REQUIRE("sm", adm_within(desc.sub_partitions, 1, adm_lsu_desc(desc.lsu)->queues));
    ADM_REQUIRE("sm", adm_within(desc.warp_slots, 1, ADM_MAX_WARP_SLOTS) && desc.max_blocks >= 1);
    ADM_REQUIRE("sm", adm_within(desc.register_banks, 1, ADM_MAX_REGISTER_BANKS));
    ADM_REQUIRE("sm", desc.register_step >= 1 && desc.shared_step_bytes >= 1);
    struct adm_domain *domain = NULL;
    enum adamem_status status = ADAMEM_OK;
    struct adamem_sm *sm =
        adm_part_start(clock, desc.clock_mhz, sizeof *sm, &domain, &status, error);
    if (sm == NULL) {
        return status;
    }
    struct adm_arena *arena = &clock->arena;
    sm->desc = desc;
    sm->domain = domain;
    sm->slot_count = desc.sub_partitions * desc.warp_slots;
    sm->subs = adm_arena_take(arena, desc.sub_partitions, sizeof *sm->subs);
    sm->warps = adm_arena_take(arena, sm->slot_count, sizeof *sm->warps);
    sm->blocks = adm_arena_take(arena, desc.max_blocks, sizeof *sm->blocks);
    sm->scoreboard =
        adm_arena_take(arena, sm->slot_count * (UINT8_MAX + 1), sizeof *sm->scoreboard);
    sm->groups = adm_arena_take(arena, sm->slot_count, sizeof *sm->groups);
    ADM_TRY(adm_clock_hold(clock, error));
    if (!adm_lsu_claim(desc.lsu)) {
        adm_clock_release(clock);
        return adm_fail(error, ADAMEM_INVALID,
                        "sm: its load/store unit already has an SM or a client");
    }
    adm_issue_init(sm);
    *made = sm;
    return ADAMEM_OK;
}

void adamem_sm_destroy(struct adamem_sm *sm)
{
    if (sm != NULL) {
        adm_clock_release(sm->domain->clock);
    }
}

struct adm_counters adm_sm_counters(const struct adamem_sm *sm)
{
    return ADM_COUNTERS_OF(sm);
}

uint64_t adamem_sm_counter(const struct adamem_sm *sm, const char *name)
{
    return adm_counters_named(adm_sm_counters(sm), name);
}
