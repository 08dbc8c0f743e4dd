/*
 * One streaming multiprocessor (SM), and the files that model it.
 *
 *   blocks.c, occupancy.c     a block's warps take slots in the sub-partitions
 *          |
 *   +-- each sub-partition ----------------------------------------------------------+
 *   | decode.c -> scoreboard.h -> scheduler.c -> collector.h -> FMA, ALU, MUFU, ...  |
 *   +---------------------------------|-----------------|----------------------------+
 *                                 barrier.c         access.c -> lsu.c -> coalescer.c -> l1.c
 *                                                                     -> shared_memory.c
 *
 * sm.c runs the sub-partitions and the load/store unit together, cycle by cycle.
 */
#ifndef ADM_SM_H
#define ADM_SM_H

#include "sm/decode.h"
#include "sm/lsu.h"

enum { ADM_MAX_WARP_SLOTS = 32, ADM_MAX_ASYNC_GROUPS = 64 };

enum adm_warp_state {
    ADM_WARP_FREE,
    ADM_WARP_RUNNING, /* it is known from which cycle it can issue */
    ADM_WARP_PARKED,  /* until an access is answered */
    ADM_WARP_AT_BARRIER,
    ADM_WARP_AT_FENCE,
    ADM_WARP_DRAINING, /* past its last instruction, with loads in flight */
    ADM_WARP_STATES
};

struct adm_warp {
    /* The host loads these only where the compiler's control bits are known. */
    struct adm_scoreboard scoreboards[ADM_SCOREBOARDS];
    char end_of_host_line[32];

    const struct adamem_instruction *next;
    const struct adamem_instruction *end; /* of the batch */
    struct adm_decoded *decoded; /* of `next` once that is fetched; until then of the one before */
    uint64_t since; /* its cycles before this one are counted, as an issue or a stall */
    struct adm_sub_partition *sub;
    struct adm_block *block;
    uint32_t bit; /* 1 << place */
    uint16_t instruction_size;
    uint16_t slot;   /* in the SM */
    uint16_t number; /* in its block */
    uint8_t place;   /* in its sub-partition */
    uint8_t state;
    bool last_batch;
    bool has_rows; /* see rows.h */
    uint8_t open_group;
    uint8_t barrier; /* at which it waits */

    struct adm_scoreboard loads;
    struct adm_scoreboard stores;
    uint64_t block_number;
    uint64_t fetched; /* instructions, up to the end of the batch */
    uint64_t fence_start;
};

/* A warp, and after it the waits of its first registers. */
union adm_warp_slot {
    struct adm_warp warp;
    uint64_t waits[ADM_HOST_WARP_BYTES / sizeof(uint64_t)];
};

_Static_assert(sizeof(struct adm_warp) + ADM_HOST_NEAR_REGISTERS * sizeof(uint64_t) <=
                   ADM_HOST_WARP_BYTES,
               "a warp must leave room for its first registers");

/* The wait of a register, by its adm_host_register_offset(). */
static inline uint64_t *adm_register(struct adm_warp *warp, uint32_t offset)
{
    return (uint64_t *)(void *)((char *)warp + offset);
}

/* Where the ADM_HOST_HINT_BYTES of a warp start that such an instruction needs. */
static inline void *adm_host_warp_used(struct adm_warp *warp, const struct adm_decoded *decoded)
{
    return decoded->flags & ADAMEM_OPERATION_SCHEDULED ? (void *)warp : &warp->next;
}

/* An event that leaves the SM, and so has a fixed rank among those of its cycle. */
struct adm_sm_event {
    struct adamem_link link;
    struct adm_wire wire;
    struct adamem_sm *sm;
};

struct adm_block {
    struct adm_sm_event end;
    void *handle;
    void *token;
    union adm_warp_slot *slots;
    uint64_t serial;
    uint64_t number; /* among all that this SM has started */
    uint64_t launched;
    uint64_t ended;    /* the latest exit so far */
    uint32_t resident; /* warps that have not exited */
    uint32_t live;     /* of those, the ones that have instructions left */
    uint32_t waiting;  /* of those, the ones at a barrier */
    bool open;
    struct adm_barrier {
        uint16_t arrived;
        uint16_t expected; /* warps; 0 for all that are live */
    } barriers[ADM_BARRIERS];
};

/* A mask has a bit for each place. */
struct adm_sub_partition {
    uint64_t next_issue; /* it has nothing to do before this cycle */
    uint64_t free;       /* the first cycle in which it can issue again */
    uint64_t first_due;  /* the least `ready_at` among the stalled warps */
    uint32_t ready;      /* warps that wait only for their pipe, or for their turn */
    uint32_t stalled;    /* warps that will be ready in a known cycle */
    uint32_t current;    /* the warp that issued last, or none */
    uint8_t number;
    bool has_fp64_turn;
    union adm_warp_slot *slots; /* its first; those of further places are `sub_partitions` apart */
    uint32_t needs[ADM_PIPES];  /* the running warps, by the pipe of their next instruction */
    uint64_t pipe_free[ADM_PIPES];
    uint32_t younger[ADM_MAX_WARP_SLOTS]; /* for each place, the warps that started later */
    uint64_t ready_at[ADM_MAX_WARP_SLOTS];
    struct adamem_collector collector;
};

struct adamem_sm {
    struct adm_lsu_sender sender;
    struct adm_domain *domain;
    struct adm_kernel *kernel;
    struct adamem_lsu *lsu;
    struct adm_sub_partition *subs;
    uint64_t tag;           /* the last one given to an instruction */
    uint64_t fp64_free;     /* the sub-partitions share this pipe */
    uint64_t barriers_free; /* and the unit that counts arrivals at barriers */
    uint64_t stalls[ADM_STALL_KINDS];
    uint64_t throttles[ADM_THROTTLES];
    struct adm_sm_counters counters; /* but for those */
    struct adm_sm_event timer;
    bool running;             /* its timer is being served */
    bool holds_scoreboards;   /* an access has done so, and may have outlived its warp */
    uint64_t host_warm_until; /* the cycle */
    uint64_t word_mask;       /* of shared memory */
    uint32_t run_ahead;
    uint32_t slot_count;
    uint32_t open_blocks;
    uint32_t open_stores;
    uint64_t acknowledged; /* the cycle of the latest answer to a store */
    struct adamem_sm_desc desc;

    union adm_warp_slot *slots; /* slot n is in sub-partition n mod 4, if there are four */
    struct adm_block *blocks;
    uint64_t blocks_started;
    struct adm_scoreboard *async_groups; /* `desc.async_groups` for each slot */
    struct adm_sm_event drained;
    void *drain_token;
    bool draining;
};

static inline struct adm_warp *adm_warp_at(const struct adamem_sm *sm,
                                           const struct adm_sub_partition *sub, uint32_t place)
{
    return &sub->slots[(size_t)place * sm->desc.sub_partitions].warp;
}

/* Warp `number` of a block. */
static inline struct adm_warp *adm_block_warp(const struct adm_block *block, uint32_t number)
{
    return &block->slots[number].warp;
}

/* A warp's group of copies that is `age` commits old. */
static inline struct adm_scoreboard *adm_async_group(const struct adamem_sm *sm,
                                                     const struct adm_warp *warp, uint32_t age)
{
    uint32_t count = sm->desc.async_groups;
    return &sm->async_groups[warp->slot * count + (warp->open_group + count - age) % count];
}

/* sm.c */

/* Within a cycle, the events of one SM run in the order of their `number`. */
void adm_sm_event_init(struct adm_sm_event *event, struct adamem_sm *sm, uint32_t number,
                       void (*fire)(struct adamem_link *));
/* Makes it fire in `cycle`, or now if that is past, unless it is set to fire earlier. */
void adm_sm_event_arm(struct adm_sm_event *event, uint64_t cycle);

/* Something from outside has given the SM work in `cycle`. */
static inline void adm_sm_wake(struct adamem_sm *sm, uint64_t cycle)
{
    if (!sm->running && cycle < sm->timer.link.cycle) {
        adm_sm_event_arm(&sm->timer, cycle);
    }
}

/* scheduler.c */

/* Issues at most one instruction in `cycle`, and moves `next_issue` past it. */
void adm_scheduler_step(struct adamem_sm *sm, struct adm_sub_partition *sub, uint64_t cycle);
/* Makes a new warp the youngest of its sub-partition. */
void adm_scheduler_add(const struct adamem_sm *sm, struct adm_warp *warp);
/* Lets a warp that is new, or was at a barrier or a fence, go on from `cycle`. */
void adm_scheduler_resume(struct adamem_sm *sm, struct adm_warp *warp, uint64_t cycle);
/* Looks again at a parked warp, for which something has been answered. */
void adm_scheduler_unpark(struct adamem_sm *sm, struct adm_warp *warp);
/*
 * Without time: issues the warp's instructions up to the next that is for the load/store unit or
 * a barrier, and returns that one. NULL if the warp has none left.
 */
const struct adamem_instruction *adm_warp_skip_to_access(struct adamem_sm *sm,
                                                         struct adm_warp *warp);

/* access.c */

void adm_access_init(struct adamem_sm *sm);
/* Describes an instruction of the warp, which has just issued, to the load/store unit. */
void adm_access_describe(struct adamem_sm *sm, struct adm_warp *warp,
                         const struct adamem_instruction *instruction, struct adm_lsu_entry *entry);
/* Puts it into its sub-partition's queue. */
void adm_access_issue(struct adamem_sm *sm, struct adm_warp *warp,
                      const struct adamem_instruction *instruction, uint64_t cycle);

/* barrier.c */

/* The warp has issued a barrier, and counts there from `cycle`. Unless it is BAR.ARV, it waits. */
void adm_barrier_arrive(struct adamem_sm *sm, struct adm_warp *warp, uint64_t cycle);
/* Opens the barriers that nobody else can reach from `cycle` on. */
void adm_barrier_recount(struct adamem_sm *sm, struct adm_block *block, uint64_t cycle);

/* blocks.c */

void adm_blocks_init(struct adamem_sm *sm);
/* A warp has issued its last instruction. */
void adm_warp_finish(struct adamem_sm *sm, struct adm_warp *warp);
/* A finished warp has no loads in flight. */
void adm_warp_exit(struct adamem_sm *sm, struct adm_warp *warp);
void adm_block_end(struct adamem_sm *sm, struct adm_block *block);
/* For when the last block has ended, or the last store is answered. */
void adm_sm_check_drained(struct adamem_sm *sm);

#endif
