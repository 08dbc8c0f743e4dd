/*
 * How a warp knows that its next instruction may issue.
 *
 * The hardware checks no registers. The compiler gives each instruction a stall count, which covers
 * results of a fixed latency, and names scoreboards for the rest. A scoreboard is a counter:
 *
 *   LDG  R4, [R2]     holds SB0       SB0 counts up at issue, and down when the load is answered
 *   LDG  R5, [R6]     holds SB0
 *   FADD R4, R4, R5   waits for SB0   the warp is parked until SB0 is zero
 *
 * Traces and descriptions lack these bits. For them the model does what a compiler with enough
 * scoreboards would: it keeps the cycle in which each register is ready.
 *
 * Answers are known some cycles before they take effect, so both kinds hold a time: a `wait`.
 */
#ifndef ADM_SCOREBOARD_H
#define ADM_SCOREBOARD_H

#include "support/bits.h"

enum { ADM_SCOREBOARDS = 6 };

/* Why a warp waits, in Nsight Compute's terms. */
enum adm_stall {
    ADM_STALL_WAIT,
    ADM_STALL_SHORT_SCOREBOARD,
    ADM_STALL_LONG_SCOREBOARD,
    ADM_STALL_MEMBAR,
    ADM_STALL_KINDS
};

/* A wait is a cycle and a reason in one number, so that the latest of several is the greatest. */
#define ADM_WAIT_UNKNOWN UINT64_MAX

static inline uint64_t adm_wait(uint64_t cycle, enum adm_stall reason)
{
    return cycle * ADM_STALL_KINDS + reason;
}

static inline uint64_t adm_wait_cycle(uint64_t wait)
{
    return wait / ADM_STALL_KINDS;
}

static inline enum adm_stall adm_wait_reason(uint64_t wait)
{
    return (enum adm_stall)(wait % ADM_STALL_KINDS);
}

/* Groups of asynchronous copies, and all the loads or stores of a warp, are counted like this too.
 */
struct adm_scoreboard {
    uint64_t latest;  /* of the waits that are known */
    uint32_t unknown; /* instructions that hold it and have no answer yet */
};

static inline void adm_scoreboard_hold(struct adm_scoreboard *scoreboard)
{
    scoreboard->unknown++;
}

static inline void adm_scoreboard_release(struct adm_scoreboard *scoreboard, uint64_t wait)
{
    scoreboard->unknown--;
    scoreboard->latest = adm_max(scoreboard->latest, wait);
}

static inline uint64_t adm_scoreboard_wait(const struct adm_scoreboard *scoreboard)
{
    return scoreboard->unknown != 0 ? ADM_WAIT_UNKNOWN : scoreboard->latest;
}

/* The same for the scoreboards that a mask names. */

static inline void adm_scoreboards_hold(struct adm_scoreboard *all, uint32_t mask)
{
    for (; mask != 0; mask &= mask - 1) {
        adm_scoreboard_hold(&all[adm_lowest_bit(mask)]);
    }
}

static inline void adm_scoreboards_release(struct adm_scoreboard *all, uint32_t mask, uint64_t wait)
{
    for (; mask != 0; mask &= mask - 1) {
        adm_scoreboard_release(&all[adm_lowest_bit(mask)], wait);
    }
}

static inline uint64_t adm_scoreboards_wait(const struct adm_scoreboard *all, uint32_t mask)
{
    uint64_t wait = 0;
    for (; mask != 0; mask &= mask - 1) {
        wait = adm_max(wait, adm_scoreboard_wait(&all[adm_lowest_bit(mask)]));
    }
    return wait;
}

/*
 * Most kernels use few registers. So a warp's struct holds the waits of its first ones, and those
 * of the others lie past all the SM's warps, in more arrays of the same shape that are seldom
 * touched.
 */
enum { ADM_HOST_WARP_BYTES = 512, ADM_HOST_NEAR_REGISTERS = 32, ADM_HOST_WARP_ARRAYS = 5 };

/* In bytes from the start of the warp. The zero register, 255, comes first and is never written. */
static inline uint32_t adm_host_register_offset(uint32_t reg, uint32_t warp_slots)
{
    uint32_t offset = ADM_HOST_WARP_BYTES + (((reg + 1) & UINT8_MAX) - ADM_HOST_NEAR_REGISTERS) *
                                                (uint32_t)sizeof(uint64_t);
    return offset / ADM_HOST_WARP_BYTES * ADM_HOST_WARP_BYTES * warp_slots +
           offset % ADM_HOST_WARP_BYTES;
}

#endif
