/* An SM's state, shared by its blocks (sm.c) and its warp issue (issue.c), and the dispatcher. */
#ifndef ADM_SM_H
#define ADM_SM_H

#include "sm/lsu.h"

#include <adamem/sm.h>

enum {
    ADM_MAX_WARP_SLOTS = 32,
    ADM_PIPES = ADAMEM_UNIT_SPECIAL + 1, /* the units that have a latency and an interval */
    ADM_ASYNC_GROUPS = 16,               /* that a warp can have open */
    ADM_REGISTER_RUN = 8 /* registers of a warp that lie together in the scoreboard */
};

enum { ADM_PLAN_READS = 4, ADM_PLAN_WRITES = 2, ADM_PLANS = 1024 };

/* How an operation issues on these SMs, worked out once. Registers are places in the scoreboard. */
struct adm_plan {
    const struct adamem_operation *operation;
    uint64_t read_mask;             /* 0 if it has no registers */
    uint32_t reads[ADM_PLAN_READS]; /* sources and destinations; spare ones repeat the first */
    uint32_t writes[ADM_PLAN_WRITES];
    uint64_t result;   /* what its destinations get, but for the cycle of issue */
    uint32_t interval; /* of its pipe */
    uint8_t bubbles;   /* of bank conflicts */
    uint8_t unit;
    bool wide; /* it has more registers than fit here, or waits for more than registers */
    bool uses_queue;
    bool counted;
};

/* What the SMs share while a kernel runs. The dispatcher owns it. */
struct adm_launch {
    struct adamem_source source;
    struct adm_profile *profile; /* or NULL */
    uint32_t block_warps;
    uint64_t tags; /* the last one given out */
    uint64_t open; /* blocks, and stores without an acknowledgement */
    uint64_t last; /* the cycle in which the last of those ended */
    void (*block_ended)(struct adm_launch *launch, struct adamem_sm *sm, uint32_t slot);
    void (*all_ended)(struct adm_launch *launch); /* `open` has fallen to zero */
    enum adamem_status status;                    /* after a failure, warps end with their batch */
    struct adamem_error error;
    struct adm_plan plans[ADM_PLANS]; /* by the operation's address; clear them for each kernel */
};

enum adm_warp_state {
    ADM_WARP_FREE,
    ADM_WARP_READY,  /* it has a time from which it can issue */
    ADM_WARP_PARKED, /* on a load, or a group of copies */
    ADM_WARP_BARRIER,
    ADM_WARP_FENCE,
    ADM_WARP_DRAINING, /* past its last instruction, with loads in flight */
    ADM_WARP_STATES
};

struct adm_warp {
    const struct adamem_instruction *next;
    uint32_t left; /* of the batch, `next` included */
    uint16_t instruction_size;
    uint8_t state;
    bool last_batch;
    uint64_t since;        /* the cycle from which it has waited */
    uint64_t answered;     /* the cycle of its loads' latest answer */
    uint64_t acknowledged; /* the same for its stores */
    uint64_t position;
    uint32_t loads; /* in flight */
    uint32_t stores;
    uint16_t block;  /* its slot */
    uint16_t number; /* within the block */
    uint8_t sub;
    uint8_t place; /* within the sub-partition */
    uint8_t fence_scope;
    uint8_t open_group;
};

struct adm_async_group {
    uint32_t copies; /* in flight */
    uint64_t answered;
};

struct adm_block {
    struct adamem_link timer; /* ends it */
    void *handle;
    uint64_t serial;
    uint64_t launched;
    uint64_t latest; /* arrival at the barrier */
    uint64_t ended;  /* the latest exit */
    uint32_t live;   /* warps that have instructions left */
    uint32_t arrived;
    uint32_t resident; /* warps that have not exited */
    bool open;
};

struct adm_sub_partition {
    struct adamem_link timer;
    uint64_t cycle;     /* the first in which it can issue */
    uint32_t ready;     /* masks of places */
    uint32_t at_memory; /* the next instruction needs the load/store queue */
    uint32_t current;   /* the warp that issued last, or none */
    bool full;          /* the load/store queue */
    bool issuing;       /* its timer is being served */
    uint64_t room_since;
    uint64_t pipe_free[ADM_PIPES + 1]; /* the last is for whatever uses no pipe */
    uint8_t ranks[ADM_MAX_WARP_SLOTS]; /* by age: the youngest has 0 */
    uint64_t ready_at[ADM_MAX_WARP_SLOTS];
};

struct adamem_sm {
    struct adm_lsu_feeder feeder;
    struct adm_domain *domain;
    struct adm_launch *launch;
    struct adm_sub_partition *subs;
    struct adm_warp *warps; /* warp slot n is place n / subs of sub-partition n mod subs */
    struct adm_block *blocks;
    uint64_t *scoreboard;
    uint32_t slot_count;
    uint64_t fp64_free;

    uint64_t counters[ADM_STALL_NOT_SELECTED - ADM_SM_INSTRUCTIONS + 1];
    struct adm_async_group (*groups)[ADM_ASYNC_GROUPS];
    struct adamem_sm_desc desc;
};

/* Starts an opened block in a free slot, which is below the kernel's occupancy. */
void adm_sm_start_block(struct adamem_sm *sm, struct adm_launch *launch, uint32_t slot,
                        void *handle, uint64_t serial);
/* Closes the blocks that are open. The SM must not run again. */
void adm_sm_abandon(struct adamem_sm *sm);
/* The shared memory that one block takes. */
uint64_t adm_sm_block_shared_bytes(const struct adamem_sm *sm, const struct adamem_work *kernel);
/* Whether even one block needs more registers or shared memory than there is. */
bool adm_sm_is_exceeded(const struct adamem_sm *sm, const struct adamem_work *kernel);
/* 0 for an empty block, or one beyond any SM. */
uint32_t adm_block_warps(const struct adamem_work *kernel);
struct adm_counters adm_sm_counters(const struct adamem_sm *sm);

/* From sm.c to issue.c. */
void adm_issue_init(struct adamem_sm *sm);
/* For speed alone: a warp is about to start in this slot. */
void adm_issue_expect(struct adamem_sm *sm, const struct adm_warp *warp);
/* Makes a new warp the youngest, and lets it start in `cycle`. */
void adm_issue_start(struct adamem_sm *sm, struct adm_warp *warp, uint64_t cycle);
/* Lets a warp go on to its next instruction from `cycle`. */
void adm_issue_resume(struct adamem_sm *sm, struct adm_warp *warp, uint64_t cycle);

/* False if the operation is not valid. */
bool adm_plan_make(struct adm_plan *plan, const struct adamem_sm *sm,
                   const struct adamem_operation *operation);

/* From issue.c to sm.c. */
void adm_sm_arrive(struct adamem_sm *sm, struct adm_warp *warp);
/* A warp has issued its last instruction, so barriers no longer wait for it. */
void adm_sm_leave(struct adamem_sm *sm, struct adm_warp *warp);
/* A warp that has left has no loads in flight. */
void adm_sm_exit(struct adamem_sm *sm, struct adm_warp *warp);

/* A scoreboard entry is the cycle in which a register is ready, above the reason for the wait. */
enum { ADM_REASON_WAIT, ADM_REASON_SHORT, ADM_REASON_LONG, ADM_REASON_BITS = 2 };

/* Where a register is in a warp's scoreboard. Place 0, that of the zero register, is never read. */
static inline uint32_t adm_register_place(const struct adamem_sm *sm, uint32_t reg)
{
    uint32_t index = (reg + 1) & UINT8_MAX;
    return (index & ~(ADM_REGISTER_RUN - 1U)) * sm->slot_count + index % ADM_REGISTER_RUN;
}

static inline void adm_launch_end_one(struct adm_launch *launch, uint64_t cycle)
{
    launch->last = adm_max(launch->last, cycle);
    if (--launch->open == 0) {
        launch->all_ended(launch);
    }
}

#endif
