/*
 * An SM without time. Its warps take turns, one global or local access each, so that the caches see
 * them interleaved roughly as in a timed run. Nothing waits, except at barriers.
 */
#include "sm/sm.h"

/* Global accesses wait here for a few turns, in order, while the host loads their tags. */
enum { HOST_WAITING = 8 };

struct waiting {
    uint32_t count;
    struct adm_lsu_entry entries[HOST_WAITING];
    uint64_t lanes[HOST_WAITING][ADAMEM_LANES];
};

static void touch_waiting(struct adamem_sm *sm, struct waiting *waiting)
{
    for (uint32_t i = 0; i < waiting->count; i++) {
        (void)adm_lsu_touch_entry(sm->lsu, &waiting->entries[i], true);
    }
    waiting->count = 0;
}

/* True if the access ends the warp's turn. */
static bool make_access(struct adamem_sm *sm, struct adm_warp *warp,
                        const struct adamem_instruction *instruction, struct waiting *waiting)
{
    struct adm_lsu_entry *entry = &waiting->entries[waiting->count];
    entry->lanes = waiting->lanes[waiting->count];
    adm_access_describe(sm, warp, instruction, entry);
    if (entry->path < ADM_LSU_L1) {
        (void)adm_lsu_touch_entry(sm->lsu, entry, true);
        return false;
    }
    if (++waiting->count == HOST_WAITING || entry->path != ADM_LSU_L1 ||
        adm_is_observed(sm->domain->clock)) {
        touch_waiting(sm, waiting);
    } else {
        adm_host_expect_touch_of(sm->lsu, adm_first_address(&entry->access));
    }
    return entry->path == ADM_LSU_L1;
}

static void take_turn(struct adamem_sm *sm, struct adm_warp *warp, struct waiting *waiting)
{
    for (bool is_over = false; !is_over && warp->state == ADM_WARP_RUNNING;) {
        const struct adamem_instruction *instruction = adm_warp_skip_to_access(sm, warp);
        if (instruction == NULL) {
            adm_warp_finish(sm, warp);
        } else if (warp->decoded->unit != ADAMEM_UNIT_BARRIER) {
            is_over = make_access(sm, warp, instruction, waiting);
        } else if (instruction->mask != 0) {
            adm_barrier_arrive(sm, warp, adm_now(sm->domain));
        }
    }
}

void adm_sm_step_untimed(struct adamem_sm *sm)
{
    struct waiting waiting;
    waiting.count = 0;
    for (uint32_t slot = 0; sm->open_blocks != 0 && slot < sm->desc.max_blocks; slot++) {
        struct adm_block *block = &sm->blocks[slot];
        for (uint32_t i = 0; block->open && i < sm->kernel->block_warps; i++) {
            take_turn(sm, adm_block_warp(block, i), &waiting);
        }
        if (block->open && block->resident == 0) {
            adm_block_end(sm, block);
        }
    }
    touch_waiting(sm, &waiting);
}
