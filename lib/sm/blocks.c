/*
 * The life of a block on an SM.
 *
 *   start --> its warps issue --> each finishes --> exits, when its loads are answered --> end
 *
 * A block keeps all its warp slots until its last warp has exited, and a little past its last
 * store. Stores may still be in flight then; the SM is drained when those are acknowledged too.
 */
#include "sm/sm.h"

/* The numbers of the SM's events, after that of its timer. */
enum { DRAINED_EVENT = 1, FIRST_BLOCK_EVENT };

static void start_warp(struct adamem_sm *sm, struct adm_block *block, uint32_t number,
                       uint64_t cycle)
{
    struct adm_warp *warp = adm_block_warp(block, number);
    if (sm->holds_scoreboards) {
        memset(warp->scoreboards, 0, sizeof warp->scoreboards);
    }
    warp->next = warp->end = NULL;
    warp->decoded = NULL;
    warp->block = block;
    warp->block_number = block->number;
    warp->number = (uint16_t)number;
    warp->since = warp->fetched = 0;
    warp->last_batch = false;
    warp->open_group = 0;
    warp->loads = warp->stores = (struct adm_scoreboard){0};
    adm_scheduler_add(sm, warp);
    adm_scheduler_resume(sm, warp, cycle);
}

/* Gives each slot its fixed place. An SM that never runs a block is spared this. */
static void wire_slots(struct adamem_sm *sm)
{
    for (uint32_t slot = 0; slot < sm->slot_count; slot++) {
        struct adm_warp *warp = &sm->slots[slot].warp;
        warp->sub = &sm->subs[slot % sm->desc.sub_partitions];
        warp->slot = (uint16_t)slot;
        warp->place = (uint8_t)(slot / sm->desc.sub_partitions);
        warp->bit = 1U << warp->place;
    }
}

static void on_block_end(struct adamem_link *link)
{
    struct adm_block *block = ADM_CONTAINER(link, struct adm_block, end.link);
    link->cycle = ADAMEM_NEVER;
    adm_block_end(block->end.sm, block);
}

void adm_sm_start_block(struct adamem_sm *sm, struct adm_kernel *kernel, uint32_t slot,
                        void *handle, uint64_t serial, void *token)
{
    const uint32_t warps = kernel->block_warps;
    const uint64_t now = adm_now(sm->domain);
    /* The dispatcher's messages have taken part of the start. The SM may have run this cycle. */
    const uint32_t transit = (uint32_t)adm_min(kernel->transit_cycles, sm->desc.block_start_cycles);
    const uint32_t rest = (uint32_t)adm_max(sm->desc.block_start_cycles - transit, 1);
    if (sm->blocks_started++ == 0) {
        wire_slots(sm);
    }
    sm->kernel = kernel;
    sm->sender.profile = kernel->profile;
    adm_lsu_use(sm->lsu, &sm->sender);
    sm->run_ahead = (uint32_t)adm_min(kernel->max_run_ahead, rest - 1);
    sm->open_blocks++;
    sm->counters.warps += warps;
    if (!kernel->untimed) {
        sm->counters.stall_block_start += (uint64_t)warps * (transit + rest);
    }

    struct adm_block *block = &sm->blocks[slot];
    *block = (struct adm_block){.handle = handle,
                                .token = token,
                                .slots = &sm->slots[(size_t)slot * warps],
                                .serial = serial,
                                .number = sm->blocks_started,
                                .launched = now - transit,
                                .resident = warps,
                                .live = warps,
                                .open = true};
    adm_sm_event_init(&block->end, sm, FIRST_BLOCK_EVENT + slot, on_block_end);
    for (uint32_t i = 0; i < warps; i++) {
        adm_host_prefetch(&adm_block_warp(block, i)->next, ADM_HOST_HINT_BYTES);
    }
    for (uint32_t i = 0; i < warps; i++) {
        start_warp(sm, block, i, now + rest);
    }
}

void adm_warp_finish(struct adamem_sm *sm, struct adm_warp *warp)
{
    warp->state = ADM_WARP_DRAINING;
    warp->block->live--;
    adm_barrier_recount(sm, warp->block, warp->since);
    if (warp->loads.unknown == 0) {
        adm_warp_exit(sm, warp);
    }
}

void adm_warp_exit(struct adamem_sm *sm, struct adm_warp *warp)
{
    struct adm_block *block = warp->block;
    warp->state = ADM_WARP_FREE;
    block->resident--;
    if (sm->kernel->untimed) {
        return;
    }
    uint64_t cycle = adm_max(warp->since, adm_wait_cycle(warp->loads.latest));
    sm->stalls[ADM_STALL_LONG_SCOREBOARD] += cycle - warp->since;
    sm->counters.warp_cycles += cycle - block->launched;
    block->ended = adm_max(block->ended, cycle);
    if (block->resident == 0) {
        adm_sm_event_arm(&block->end, block->ended);
    }
}

void adm_block_end(struct adamem_sm *sm, struct adm_block *block)
{
    block->open = false;
    sm->open_blocks--;
    sm->kernel->block_ended(block->token);
    adm_sm_check_drained(sm);
}

static void on_drained(struct adamem_link *link)
{
    struct adamem_sm *sm = ADM_CONTAINER(link, struct adamem_sm, drained.link);
    link->cycle = ADAMEM_NEVER;
    sm->kernel->drained(sm->drain_token);
}

void adm_sm_check_drained(struct adamem_sm *sm)
{
    if (!sm->draining || sm->open_blocks != 0 || sm->open_stores != 0) {
        return;
    }
    sm->draining = false;
    if (sm->kernel->untimed) {
        sm->kernel->drained(sm->drain_token);
    } else {
        adm_sm_event_arm(&sm->drained, sm->acknowledged);
    }
}

void adm_sm_drain(struct adamem_sm *sm, struct adm_kernel *kernel, void *token)
{
    sm->kernel = kernel;
    sm->drain_token = token;
    sm->draining = true;
    adm_sm_check_drained(sm);
}

void adm_blocks_init(struct adamem_sm *sm)
{
    adm_sm_event_init(&sm->drained, sm, DRAINED_EVENT, on_drained);
}
