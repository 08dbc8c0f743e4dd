/* What the GPU's wiring and the dispatcher need of an SM's parts beyond their public headers. */
#ifndef ADM_SM_PARTS_H
#define ADM_SM_PARTS_H

#include "engine/counters.h"
#include "engine/profile.h"
#include "support/text.h"

#include <adamem/l1.h>
#include <adamem/sm.h>
#include <adamem/tlb.h>

/* A running kernel, as the SMs of one partition see it. Each partition has its own. */
struct adm_kernel {
    struct adamem_source source; /* an SM calls only `next_batch` */
    uint32_t block_warps;
    uint32_t transit_cycles;     /* the part of a block's start that its messages take */
    uint32_t max_run_ahead;      /* cycles that warp issue may be ahead of the clock */
    bool untimed;                /* its blocks wait for adm_sm_step_untimed() */
    struct adm_profile *profile; /* or NULL */

    /* An SM calls these in the cycle in which it happens, with the `token` that it was given. */
    void (*block_ended)(void *token);
    void (*drained)(void *token);

    /* The SMs write the rest, which starts as zero. After a failure, warps end with their batch. */
    enum adamem_status status;
    struct adamem_error error;
    struct adm_hash_map decoded; /* operations by address */
    struct adm_arena memory;     /* that holds them */
};

/* Frees what the SMs have decoded. */
void adm_kernel_free(struct adm_kernel *kernel);

/* Starts an opened block now, in a free slot that is below the kernel's occupancy. */
void adm_sm_start_block(struct adamem_sm *sm, struct adm_kernel *kernel, uint32_t slot,
                        void *handle, uint64_t serial, void *token);
/* Has `drained` called as soon as the SM has no block, and all its stores are acknowledged. */
void adm_sm_drain(struct adamem_sm *sm, struct adm_kernel *kernel, void *token);
/*
 * In no time, takes each warp of an untimed kernel past its next global or local access, or to a
 * barrier. Counters, sites and the observer are served as in a timed run, but for times.
 */
void adm_sm_step_untimed(struct adamem_sm *sm);

const struct adamem_sm_desc *adm_sm_desc(const struct adamem_sm *sm);
struct adamem_clock *adm_sm_clock(const struct adamem_sm *sm);
/* 0 for an empty block, or one beyond any SM. */
uint32_t adm_block_warps(const struct adamem_work *kernel);
/* The shared memory that one block takes. */
uint64_t adm_sm_block_shared_bytes(const struct adamem_sm *sm, const struct adamem_work *kernel);
/* Whether even one block needs more registers or shared memory than there is. */
bool adm_sm_is_exceeded(const struct adamem_sm *sm, const struct adamem_work *kernel);

struct adm_sm_counters adm_sm_counters(const struct adamem_sm *sm);
struct adm_lsu_counters adm_lsu_counters(const struct adamem_lsu *lsu);
struct adm_l1_counters adm_l1_counters(const struct adamem_l1 *l1);
struct adm_tlb_counters adm_tlb_counters(const struct adamem_tlb *tlb);

/* For a model that has stopped: each adds "; 3 warps wait for loads" and so on, unless idle. */
void adm_sm_describe(const struct adamem_sm *sm, struct adm_text *text);
void adm_lsu_describe(const struct adamem_lsu *lsu, struct adm_text *text);
void adm_l1_describe(const struct adamem_l1 *l1, struct adm_text *text);

#endif
