/* A warp has registers only while it runs, so short kernels keep using the same few. */
#include "input/sass/execute/block.h"

#include "input/sass/execute/warp.h"

#define MAX_QUEUED_BYTES (UINT64_C(4) << 30)

static uint32_t thread_count(const struct adm_launch *launch)
{
    return launch->work->block[0] * launch->work->block[1] * launch->work->block[2];
}

struct adm_sass_block *adm_sass_block_create(const struct adm_launch *launch,
                                             const uint32_t index[3])
{
    uint32_t warps = (uint32_t)adm_divide_up(thread_count(launch), ADAMEM_LANES);
    struct adm_sass_block *block = calloc(1, sizeof *block + warps * sizeof *block->warps);
    if (block) {
        memcpy(block->index, index, sizeof block->index);
        block->warp_count = block->live_warps = warps;
    }
    return block;
}

/* Blocks that share nothing may run on different threads, so each then keeps its own counts. */
static uint64_t *queued_bytes(struct adm_executor *executor, struct adm_sass_block *block)
{
    return executor->launch->sharing == ADM_SHARING_GRID ? &executor->queued_bytes
                                                         : &block->queued_bytes;
}

const struct adm_queued_batch *adm_sass_block_take(struct adm_executor *executor,
                                                   struct adm_sass_block *block, uint32_t warp)
{
    struct adm_block_warp *queue = &block->warps[warp];
    free(queue->given);
    queue->given = queue->first;
    if (queue->first) {
        *queued_bytes(executor, block) -= queue->first->bytes;
        queue->first = queue->first->next;
    }
    return queue->given;
}

void adm_sass_block_destroy(struct adm_executor *executor, struct adm_sass_block *block)
{
    for (uint32_t i = 0; i < block->warp_count; i++) {
        while (adm_sass_block_take(executor, block, i)) {
        }
        adm_sass_warp_destroy(block->warps[i].state);
    }
    free(block->shared);
    free(block);
}

static enum adamem_status queue_batch(struct adm_executor *executor, struct adm_sass_block *block,
                                      const struct adm_turn *turn)
{
    size_t instruction_bytes = turn->count * sizeof *turn->instructions;
    size_t list_bytes = turn->list_count * sizeof *turn->lists;
    size_t bytes = sizeof(struct adm_queued_batch) + instruction_bytes + list_bytes;
    if (*queued_bytes(executor, block) > MAX_QUEUED_BYTES) {
        return adm_fail(turn->error, ADAMEM_NO_MEMORY,
                        "%s: '%.200s' has run %u GiB of instructions ahead of a warp that waits; "
                        "it may never end",
                        turn->launch->place, turn->launch->kernel->name,
                        (unsigned)(MAX_QUEUED_BYTES >> 30));
    }
    struct adm_queued_batch *batch = malloc(bytes);
    if (!batch) {
        return adm_no_memory(turn->error);
    }
    *batch = (struct adm_queued_batch){.count = turn->count, .bytes = (uint32_t)bytes};
    memcpy(batch->instructions, turn->instructions, instruction_bytes);
    uint64_t *lists = memcpy(batch->instructions + turn->count, turn->lists, list_bytes);
    for (uint32_t i = 0; list_bytes > 0 && i < turn->count; i++) {
        if (batch->instructions[i].stride == ADAMEM_STRIDE_LIST) {
            batch->instructions[i].at.lanes = lists;
            lists += ADAMEM_LANES;
        }
    }
    struct adm_block_warp *queue = &block->warps[turn->warp_index];
    *(queue->first ? &queue->last->next : &queue->first) = batch;
    queue->last = batch;
    *queued_bytes(executor, block) += bytes;
    return ADAMEM_OK;
}

static uint32_t vote_of(const struct adm_barrier *barrier,
                        const struct adm_instruction *instruction)
{
    if (instruction->modifiers.flags & ADM_MOD_COUNT) {
        return barrier->votes;
    }
    return instruction->modifiers.variant == ADM_AND ? barrier->votes == barrier->threads
                                                     : barrier->votes != 0;
}

static void open_if_complete(struct adm_sass_block *block, uint32_t number)
{
    struct adm_barrier *barrier = &block->barriers[number];
    if (barrier->warps == 0 || (barrier->warps < block->live_warps &&
                                (barrier->expected == 0 || barrier->warps < barrier->expected))) {
        return;
    }
    for (struct adm_block_warp *warp = block->warps; warp < block->warps + block->warp_count;
         warp++) {
        if (warp->waiting_at && warp->barrier == number) {
            warp->state->vote = vote_of(barrier, warp->waiting_at);
            warp->waiting_at = NULL;
        }
    }
    *barrier = (struct adm_barrier){0};
}

static void arrive(struct adm_sass_block *block, struct adm_block_warp *warp,
                   const struct adm_arrival *arrival)
{
    struct adm_barrier *barrier = &block->barriers[arrival->barrier];
    barrier->warps++;
    barrier->expected = (uint16_t)adm_divide_up(arrival->threads, ADAMEM_LANES);
    barrier->threads += (uint16_t)adm_popcount(warp->state->alive);
    barrier->votes += (uint16_t)adm_popcount(arrival->votes);
    warp->waiting_at = arrival->waits ? arrival->instruction : NULL;
    warp->barrier = (uint8_t)arrival->barrier;
    open_if_complete(block, arrival->barrier);
}

static void retire(struct adm_sass_block *block, struct adm_block_warp *warp, bool has_barriers)
{
    adm_sass_warp_destroy(warp->state);
    warp->state = NULL;
    warp->has_exited = true;
    block->live_warps--;
    for (uint32_t number = 0; has_barriers && number < ADM_BARRIERS; number++) {
        open_if_complete(block, number);
    }
    if (block->live_warps == 0) {
        free(block->shared);
        block->shared = NULL;
    }
}

static enum adamem_status run_warp(struct adm_executor *executor, struct adm_sass_block *block,
                                   struct adm_turn *turn, bool *has_worked)
{
    const struct adm_launch *launch = executor->launch;
    struct adm_block_warp *warp = &block->warps[turn->warp_index];
    if (!warp->state) {
        uint32_t threads = thread_count(launch) - turn->warp_index * ADAMEM_LANES;
        warp->state = adm_sass_warp_create(launch->kernel, (uint32_t)adm_low_bits(threads));
    }
    bool needs_shared = launch->slice.reads[ADAMEM_SPACE_SHARED];
    if (needs_shared && !block->shared) {
        block->shared = calloc(launch->shared_end + 1, 1);
    }
    if (!warp->state || (needs_shared && !block->shared)) {
        return adm_no_memory(turn->error);
    }
    turn->warp = warp->state;
    turn->shared = block->shared;
    adm_sass_warp_run(turn);
    ADM_TRY(turn->status);
    ADM_TRY(block->is_closed ? ADAMEM_OK : queue_batch(executor, block, turn));
    const struct adm_loop_watch *watch = &warp->state->watch;
    *has_worked |=
        !watch->is_spinning || watch->changes != *turn->changes || warp->state->alive == 0;
    if (warp->state->alive == 0) {
        retire(block, warp, launch->sharing != ADM_SHARING_NONE);
    } else if (turn->arrival.instruction && launch->sharing != ADM_SHARING_NONE) {
        arrive(block, warp, &turn->arrival);
    }
    return ADAMEM_OK;
}

enum adamem_status adm_sass_block_run(struct adm_executor *executor, struct adm_sass_block *block,
                                      uint32_t first, uint32_t count, bool *has_worked,
                                      struct adamem_error *error)
{
    struct adm_turn turn; /* too large to clear for each batch */
    turn.launch = executor->launch;
    turn.memory = executor->memory;
    turn.barriers = &executor->barriers;
    turn.block_index = block->index;
    turn.changes = turn.launch->sharing == ADM_SHARING_GRID ? &executor->changes : &block->changes;
    turn.error = error;
    for (turn.warp_index = first; turn.warp_index < first + count; turn.warp_index++) {
        const struct adm_block_warp *warp = &block->warps[turn.warp_index];
        if (!warp->has_exited && !warp->waiting_at) {
            ADM_TRY(run_warp(executor, block, &turn, has_worked));
        }
    }
    return ADAMEM_OK;
}

enum adamem_status adm_sass_block_stuck(const struct adm_executor *executor,
                                        const struct adm_sass_block *block,
                                        struct adamem_error *error)
{
    /* A warp that spins says more than those that wait for it. */
    struct adm_turn turn = {
        .launch = executor->launch, .block_index = block->index, .error = error};
    for (uint32_t i = block->warp_count; i-- > 0;) {
        const struct adm_block_warp *warp = &block->warps[i];
        if (warp->state &&
            (!turn.warp || warp->state->watch.is_spinning || !turn.warp->watch.is_spinning)) {
            turn.warp = warp->state;
            turn.warp_index = i;
        }
    }
    const struct adm_instruction *barrier = block->warps[turn.warp_index].waiting_at;
    uint32_t lane = turn.warp ? adm_lowest_bit(turn.warp->path.lanes) : 0;
    if (turn.warp && (turn.warp->watch.is_spinning || !barrier)) {
        adm_turn_fail(&turn, turn.warp->watch.index, lane,
                      "nothing can end this wait: a loop repeats, and no running thread changes "
                      "what it reads");
    } else {
        adm_turn_fail(&turn, (uint32_t)(barrier - turn.launch->kernel->instructions), lane,
                      "nothing can end this wait: too few threads can reach barrier %u",
                      block->warps[turn.warp_index].barrier);
    }
    return turn.status;
}
