/* Hands out blocks in the order of the grid, and decides which warps run when one is asked for. */
#include "input/sass/execute/block.h"

#include "support/error.h"

/*
 * An RTX 4090, which sizes the window. These are part of what a description means, and do not
 * follow the configuration. A window that is stuck grows, for grids that fill a larger GPU.
 */
enum {
    WINDOW_SMS = 128,
    SM_BLOCKS = 24,
    SM_WARPS = 48,
    SM_REGISTERS = 1 << 16,
    SM_SHARED_BYTES = 100 << 10,
    BLOCK_SHARED_BYTES = 1 << 10,
    MOST_GROWTH = 2
};

static size_t window_size_of(const struct adamem_work *work)
{
    uint64_t warps = adm_divide_up(work->block[0] * work->block[1] * work->block[2], ADAMEM_LANES);
    uint64_t registers = adm_divide_up(adm_max(work->registers, 1), 8) * 8 * ADAMEM_LANES * warps;
    uint64_t blocks = adm_min(adm_min(SM_BLOCKS, SM_WARPS / warps),
                              adm_min(SM_REGISTERS / registers,
                                      SM_SHARED_BYTES / (work->shared_bytes + BLOCK_SHARED_BYTES)));
    return (size_t)(WINDOW_SMS * adm_max(blocks, 1));
}

static void release(struct adm_executor *executor, struct adm_sass_block *block)
{
    if (block->is_closed && !block->is_owed_turns) {
        adm_sass_block_destroy(executor, block);
    }
}

static bool has_new_blocks(const struct adm_executor *executor)
{
    return executor->launch && executor->next_index[2] < executor->launch->work->grid[2];
}

/* The next block for the model or for the window. ADAMEM_END after the last. */
static enum adamem_status take_block(struct adm_executor *executor, bool is_for_model,
                                     struct adm_sass_block **block, struct adamem_error *error)
{
    if (executor->backlog && executor->backlog->is_opened != is_for_model) {
        *block = executor->backlog;
        executor->backlog = (*block)->next;
        (*block)->is_opened = true;
        return ADAMEM_OK;
    }
    if (!has_new_blocks(executor)) {
        return ADAMEM_END;
    }
    uint32_t *index = executor->next_index;
    *block = adm_sass_block_create(executor->launch, index);
    if (!*block) {
        return adm_no_memory(error);
    }
    for (uint32_t axis = 0; ++index[axis] == executor->launch->work->grid[axis] && axis < 2;
         axis++) {
        index[axis] = 0;
    }
    (*block)->is_opened = is_for_model;
    if (executor->launch->sharing == ADM_SHARING_GRID) {
        (*block)->is_owed_turns = true;
        *(executor->backlog ? &executor->backlog_end->next : &executor->backlog) = *block;
        executor->backlog_end = *block;
    }
    return ADAMEM_OK;
}

/* Drops the blocks that have exited, and admits new ones. ADAMEM_END when none is left. */
static enum adamem_status start_round(struct adm_executor *executor, struct adamem_error *error)
{
    const struct adamem_input_options *options = executor->options;
    if (options->keep_going && !options->keep_going(options->context)) {
        return adm_fail(error, ADAMEM_CANCELLED, "cancelled");
    }
    size_t kept = 0;
    for (size_t i = 0; i < executor->window.count; i++) {
        executor->window.items[kept] = executor->window.items[i];
        kept += executor->window.items[i] != NULL;
    }
    executor->window.count = kept;
    executor->turn = 0;
    if (++executor->idle_rounds == ADM_MOST_IDLE_ROUNDS / 8) {
        executor->window_size = MOST_GROWTH * window_size_of(executor->launch->work);
    } else if (executor->idle_rounds > ADM_MOST_IDLE_ROUNDS) {
        return adm_sass_block_stuck(executor, executor->window.items[0], error);
    }
    if (!adm_array_reserve(&executor->window, executor->window_size)) {
        return adm_no_memory(error);
    }
    enum adamem_status status = ADAMEM_OK;
    while (status == ADAMEM_OK && executor->window.count < executor->window_size) {
        status =
            take_block(executor, false, &executor->window.items[executor->window.count], error);
        executor->window.count += status == ADAMEM_OK;
    }
    return status == ADAMEM_END && executor->window.count > 0 ? ADAMEM_OK : status;
}

/* Gives the next block of the window its turn. */
static enum adamem_status advance_window(struct adm_executor *executor, struct adamem_error *error)
{
    if (executor->turn == executor->window.count) {
        ADM_TRY(start_round(executor, error));
    }
    struct adm_sass_block **place = &executor->window.items[executor->turn++], *block = *place;
    bool has_worked = false;
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a round starts without empty places */
    ADM_TRY(adm_sass_block_run(executor, block, 0, block->warp_count, &has_worked, error));
    executor->idle_rounds = has_worked ? 0 : executor->idle_rounds;
    if (block->live_warps == 0) {
        *place = NULL;
        block->is_owed_turns = false;
        release(executor, block);
    }
    return ADAMEM_OK;
}

static enum adamem_status advance(struct adm_executor *executor, struct adm_sass_block *block,
                                  uint32_t warp, struct adamem_error *error)
{
    enum adm_sharing sharing = executor->launch->sharing;
    if (sharing == ADM_SHARING_GRID) {
        return advance_window(executor, error);
    }
    bool is_alone = sharing == ADM_SHARING_NONE, has_worked = false;
    ADM_TRY(adm_sass_block_run(executor, block, is_alone ? warp : 0,
                               is_alone ? 1 : block->warp_count, &has_worked, error));
    block->idle_rounds = has_worked ? 0 : block->idle_rounds + 1;
    return block->idle_rounds > ADM_MOST_IDLE_ROUNDS ? adm_sass_block_stuck(executor, block, error)
                                                     : ADAMEM_OK;
}

enum adamem_status adm_executor_open_block(struct adm_executor *executor,
                                           struct adamem_block *block, struct adamem_error *error)
{
    struct adm_sass_block *taken = NULL;
    ADM_TRY(take_block(executor, true, &taken, error));
    memcpy(block->index, taken->index, sizeof block->index);
    block->handle = taken;
    return ADAMEM_OK;
}

enum adamem_status adm_executor_next_batch(struct adm_executor *executor, void *handle,
                                           uint32_t warp, struct adamem_batch *batch,
                                           struct adamem_error *error)
{
    struct adm_sass_block *block = handle;
    batch->instruction_size = sizeof(struct adamem_instruction);
    batch->count = 0;
    while (warp < block->warp_count && batch->count == 0) {
        const struct adm_block_warp *queue = &block->warps[warp];
        const struct adm_queued_batch *queued = adm_sass_block_take(executor, block, warp);
        if (queued) {
            batch->instructions = queued->instructions;
            batch->count = queued->count;
            batch->last = queue->has_exited && !queue->first;
        } else if (queue->has_exited) {
            break;
        } else {
            ADM_TRY(advance(executor, block, warp, error));
        }
    }
    return ADAMEM_OK;
}

void adm_executor_close_block(struct adm_executor *executor, void *handle)
{
    struct adm_sass_block *block = handle;
    block->is_closed = true;
    release(executor, block);
}

static enum adamem_status write_variables(struct adm_executor *executor, struct adamem_error *error)
{
    for (const struct adm_variable_write *write = executor->launch->writes; write;
         write = write->next) {
        for (size_t i = 0; i < write->bytes; i++) {
            uint64_t address = write->address + i;
            uint8_t *line =
                adm_memory_line(executor->memory, address / ADM_MEMORY_LINE_BYTES, true);
            if (!line) {
                return adm_no_memory(error);
            }
            line[address % ADM_MEMORY_LINE_BYTES] = write->data[i];
        }
    }
    return ADAMEM_OK;
}

enum adamem_status adm_executor_start(struct adm_executor *executor,
                                      const struct adm_launch *launch, struct adamem_error *error)
{
    adm_executor_free(executor);
    executor->launch = launch;
    executor->window_size = window_size_of(launch->work);
    return write_variables(executor, error);
}

enum adamem_status adm_executor_finish(struct adm_executor *executor, struct adamem_error *error)
{
    enum adamem_status status =
        executor->launch && executor->launch->sharing == ADM_SHARING_GRID ? ADAMEM_OK : ADAMEM_END;
    while (status == ADAMEM_OK) {
        status = advance_window(executor, error);
        struct adm_sass_block *unopened;
        while (executor->backlog && !executor->backlog->is_opened &&
               take_block(executor, true, &unopened, error) == ADAMEM_OK) {
            adm_executor_close_block(executor, unopened);
        }
    }
    adm_executor_free(executor);
    return status == ADAMEM_END ? ADAMEM_OK : status;
}

void adm_executor_free(struct adm_executor *executor)
{
    while (executor->backlog) {
        struct adm_sass_block *block = executor->backlog;
        executor->backlog = block->next;
        block->is_owed_turns &= !block->is_opened;
        adm_executor_close_block(executor, block);
    }
    for (size_t i = 0; i < executor->window.count; i++) {
        if (executor->window.items[i]) {
            adm_sass_block_destroy(executor, executor->window.items[i]);
        }
    }
    free(executor->window.items);
    adm_operations_clear(&executor->barriers);
    *executor = (struct adm_executor){.memory = executor->memory, .options = executor->options};
}
