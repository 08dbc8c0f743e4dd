/*
 * An SM without time. Its warps take turns, one global or local access each, so that the caches see
 * them interleaved roughly as in a timed run. Nothing waits, except at barriers.
 */
#include "sm/sm.h"

static void take_turn(struct adamem_sm *sm, struct adm_warp *warp)
{
    const uint64_t now = adm_now(sm->domain);
    struct adm_lsu_entry entry = {0};
    while (warp->state == ADM_WARP_RUNNING && entry.path != ADM_LSU_L1) {
        if (!adm_warp_fetch(sm, warp)) {
            adm_warp_finish(sm, warp);
            return;
        }
        const struct adm_decoded *decoded = warp->decoded;
        const struct adamem_instruction *instruction = adm_warp_advance(sm, warp, now, 0);
        if (decoded->pipe == ADM_PIPE_LSU || decoded->unit == ADAMEM_UNIT_MEMORY) {
            adm_access_describe(sm, warp, instruction, &entry);
            (void)adm_lsu_touch_entry(sm->lsu, &entry, true);
        } else if (decoded->unit == ADAMEM_UNIT_BARRIER && instruction->mask != 0) {
            adm_barrier_arrive(sm, warp, now);
        }
    }
}

void adm_sm_step_untimed(struct adamem_sm *sm)
{
    for (uint32_t slot = 0; sm->open_blocks != 0 && slot < sm->desc.max_blocks; slot++) {
        struct adm_block *block = &sm->blocks[slot];
        for (uint32_t i = 0; block->open && i < sm->kernel->block_warps; i++) {
            take_turn(sm, adm_block_warp(sm, block, i));
        }
        if (block->open && block->resident == 0) {
            adm_block_end(sm, block);
        }
    }
}
