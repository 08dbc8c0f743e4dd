/*
 * A block's barriers. __syncthreads() is barrier 0, which expects every warp that has not finished.
 * A named barrier expects a number of threads, and BAR.ARV counts a warp there without stopping it.
 *
 *   warp 0  ---- BAR.SYNC ..........|----->
 *   warp 1  ---------- BAR.SYNC ....|----->      all go on `barrier_cycles` after the last arrival
 *   warp 2  --- BAR.ARV ------------------>
 *
 * One unit counts the arrivals of the whole SM, one at a time, so a larger block waits longer.
 */
#include "sm/sm.h"

static void release(struct adamem_sm *sm, struct adm_block *block, uint32_t barrier, uint64_t cycle)
{
    /* A released warp may finish at once and have the barriers recounted, so mark them all first.
     */
    struct adm_warp *released[ADM_MAX_LSU_QUEUES * ADM_MAX_WARP_SLOTS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < sm->kernel->block_warps; i++) {
        struct adm_warp *warp = adm_block_warp(block, i);
        if (warp->state == ADM_WARP_AT_BARRIER && warp->barrier == barrier) {
            warp->state = ADM_WARP_RUNNING;
            released[count++] = warp;
        }
    }
    block->barriers[barrier].arrived = 0;
    block->waiting -= count;
    cycle += sm->desc.barrier_cycles;
    for (uint32_t i = 0; i < count; i++) {
        if (!sm->kernel->untimed) {
            sm->counters.stall_barrier += cycle - adm_min(cycle, released[i]->since);
        }
        adm_scheduler_resume(sm, released[i], cycle);
    }
}

/* If every live warp waits, nobody else can come. Hardware might hang; the model lets them go. */
static bool is_complete(const struct adm_block *block, const struct adm_barrier *barrier)
{
    uint32_t expected = barrier->expected != 0 ? barrier->expected : block->live;
    return barrier->arrived != 0 && (barrier->arrived >= expected || block->waiting == block->live);
}

void adm_barrier_recount(struct adamem_sm *sm, struct adm_block *block, uint64_t cycle)
{
    for (uint32_t i = 0; block->waiting != 0 && i < ADM_BARRIERS; i++) {
        if (is_complete(block, &block->barriers[i])) {
            release(sm, block, i, cycle);
        }
    }
}

void adm_barrier_arrive(struct adamem_sm *sm, struct adm_warp *warp, uint64_t cycle)
{
    const struct adamem_operation *operation = warp->decoded->operation;
    struct adm_block *block = warp->block;
    struct adm_barrier *barrier = &block->barriers[operation->barrier];
    if (!sm->kernel->untimed) {
        cycle = adm_book(&sm->barriers_free, cycle, sm->desc.barrier_interval_cycles);
    }
    barrier->arrived++;
    barrier->expected = (uint16_t)adm_divide_up(operation->barrier_threads, ADAMEM_LANES);
    if (!(operation->flags & ADAMEM_OPERATION_ARRIVE)) {
        warp->state = ADM_WARP_AT_BARRIER;
        warp->barrier = operation->barrier;
        block->waiting++;
    }
    if (is_complete(block, barrier)) {
        release(sm, block, operation->barrier, cycle);
    }
}
