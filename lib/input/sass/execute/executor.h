/*
 * Runs a launch for the timing model, which asks for warps' instructions in an order that depends
 * on its configuration. Values must not, so where warps share needed values they run in an order of
 * their own, and their batches queue up until they are asked for:
 *
 *   ADM_SHARING_NONE    a warp runs when it is asked for
 *   ADM_SHARING_BLOCK   the warps of a block take turns
 *   ADM_SHARING_GRID    so do as many blocks as an RTX 4090 holds, whichever GPU is modelled
 */
#ifndef ADM_SASS_EXECUTOR_H
#define ADM_SASS_EXECUTOR_H

#include "input/reader/operations.h"
#include "input/sass/execute/launch.h"

#include <adamem/input.h>

struct adm_sass_block;

/* It starts zeroed, but for `memory` and `options`. */
struct adm_executor {
    struct adm_memory *memory;
    const struct adamem_input_options *options;
    const struct adm_launch *launch; /* NULL between launches */
    struct adm_operations barriers;
    uint32_t next_index[3];

    /* With ADM_SHARING_GRID. */
    struct adm_sass_block *backlog; /* blocks that only one of the model and the window has taken */
    struct adm_sass_block *backlog_end;
    ADM_ARRAY(struct adm_sass_block *) window; /* the blocks that take turns; some may be NULL */
    size_t window_size;
    size_t turn;
    uint32_t idle_rounds;
    uint64_t changes;
    uint64_t queued_bytes;
};

enum adamem_status adm_executor_start(struct adm_executor *executor,
                                      const struct adm_launch *launch, struct adamem_error *error);
/* Runs what the model did not ask for, if later launches need it. All blocks must be closed. */
enum adamem_status adm_executor_finish(struct adm_executor *executor, struct adamem_error *error);
void adm_executor_free(struct adm_executor *executor);

/* These are what a source's functions of the same names do. */
enum adamem_status adm_executor_open_block(struct adm_executor *executor,
                                           struct adamem_block *block, struct adamem_error *error);
enum adamem_status adm_executor_next_batch(struct adm_executor *executor, void *handle,
                                           uint32_t warp, struct adamem_batch *batch,
                                           struct adamem_error *error);
void adm_executor_close_block(struct adm_executor *executor, void *handle);

#endif
