/*
 * An SM without time. Its warps take turns, one global or local access each, so that the caches see
 * them interleaved roughly as in a timed run. Nothing waits, except at barriers.
 */
#include "sm/sm.h"

static void take_turn(struct adamem_sm *sm, struct adm_warp *warp)
{
    uint64_t lanes[ADAMEM_LANES];
    struct adm_lsu_entry entry;
    entry.path = ADM_LSU_NO_MEMORY;
    entry.lanes = lanes;
    while (warp->state == ADM_WARP_RUNNING && entry.path != ADM_LSU_L1) {
        const struct adamem_instruction *instruction = adm_warp_skip_to_access(sm, warp);
        if (instruction == NULL) {
            adm_warp_finish(sm, warp);
        } else if (warp->decoded->unit != ADAMEM_UNIT_BARRIER) {
            adm_access_describe(sm, warp, instruction, &entry);
            (void)adm_lsu_touch_entry(sm->lsu, &entry, true);
        } else if (instruction->mask != 0) {
            adm_barrier_arrive(sm, warp, adm_now(sm->domain));
        }
    }
}

void adm_sm_step_untimed(struct adamem_sm *sm)
{
    for (uint32_t slot = 0; sm->open_blocks != 0 && slot < sm->desc.max_blocks; slot++) {
        struct adm_block *block = &sm->blocks[slot];
        for (uint32_t i = 0; block->open && i < sm->kernel->block_warps; i++) {
            take_turn(sm, adm_block_warp(block, i));
        }
        if (block->open && block->resident == 0) {
            adm_block_end(sm, block);
        }
    }
}
