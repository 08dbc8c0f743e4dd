/* A block of a compiled launch: its warps with their queued batches, and its barriers. */
#ifndef ADM_SASS_BLOCK_H
#define ADM_SASS_BLOCK_H

#include "input/sass/execute/executor.h"

#define ADM_BARRIERS 16
/* A launch is stuck when its warps have only spun or waited for this many rounds in a row. */
#define ADM_MOST_IDLE_ROUNDS 128

struct adm_queued_batch {
    struct adm_queued_batch *next;
    uint32_t count;
    uint32_t bytes;
    struct adamem_instruction instructions[]; /* their lists of addresses follow */
};

struct adm_block_warp {
    struct adm_sass_warp *state; /* NULL before its first turn and after its last */
    struct adm_queued_batch *first;
    struct adm_queued_batch *last;
    struct adm_queued_batch *given;           /* to the model */
    const struct adm_instruction *waiting_at; /* a barrier instruction, or NULL */
    uint8_t barrier;
    bool has_exited;
};

struct adm_barrier {
    uint16_t warps;    /* that have arrived */
    uint16_t expected; /* 0 for all that live */
    uint16_t threads;
    uint16_t votes;
};

struct adm_sass_block {
    uint32_t index[3];
    uint32_t warp_count;
    uint32_t live_warps;
    uint32_t idle_rounds;
    uint64_t changes;
    uint64_t queued_bytes;
    uint8_t *shared;
    struct adm_barrier barriers[ADM_BARRIERS];

    /* For the executor. */
    struct adm_sass_block *next; /* in the backlog */
    bool is_opened;
    bool is_closed;
    bool is_owed_turns; /* it is in the window, or has yet to get there */

    struct adm_block_warp warps[];
};

/* NULL without memory. */
struct adm_sass_block *adm_sass_block_create(const struct adm_launch *launch,
                                             const uint32_t index[3]);
void adm_sass_block_destroy(struct adm_executor *executor, struct adm_sass_block *block);

/* Gives a turn to each of `count` warps that can run. Sets `has_worked` if any did more than spin.
 */
enum adamem_status adm_sass_block_run(struct adm_executor *executor, struct adm_sass_block *block,
                                      uint32_t first, uint32_t count, bool *has_worked,
                                      struct adamem_error *error);
/* The warp's next batch, or NULL if none is queued. It frees the one before. */
const struct adm_queued_batch *adm_sass_block_take(struct adm_executor *executor,
                                                   struct adm_sass_block *block, uint32_t warp);
/* Fills `error` with where a warp that has not exited spins or waits. */
enum adamem_status adm_sass_block_stuck(const struct adm_executor *executor,
                                        const struct adm_sass_block *block,
                                        struct adamem_error *error);

#endif
