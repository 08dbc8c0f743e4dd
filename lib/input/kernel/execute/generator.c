/*
 * Hands out a launch's blocks in the order of the grid, and keeps the state of their warps. When
 * the model asks for a warp's next batch, warp.c runs the program to fill it.
 */
#include "input/kernel/execute/generator.h"

#include "engine/host_cache.h"
#include "support/error.h"

#include <string.h>

/* Small, so that the batches of all resident warps stay in the host's caches. */
#define MAX_BATCH 32
#define MAX_LISTS 8
#define MAX_PREFETCHED_SLOTS 32

/* Its warps use nothing that another block changes, so blocks may run on different threads. */
struct adm_resident_block {
    struct adm_resident_block *next_spare;
    struct adm_frame *spare_frames;
    char *unused_frames;
    uint32_t index[3];
    struct adm_warp warps[];
};

static uint32_t thread_count(const struct adm_program *program)
{
    return program->work.block[0] * program->work.block[1] * program->work.block[2];
}

static bool describe_uneven_threads(struct adm_generator *generator,
                                    const int64_t values[ADAMEM_LANES], struct adm_lanes *lanes)
{
    struct adm_rows rows;
    if (adm_rows_find((const uint64_t *)values, &rows)) {
        *lanes = (struct adm_lanes){values[0], rows.stride, rows.row_stride,
                                    adm_row_of_lane[rows.shift]};
        return true;
    }
    int64_t *list = adm_arena_take(&generator->memory, ADAMEM_LANES, sizeof *values);
    *lanes = adm_lanes_listed(list ? memcpy(list, values, ADAMEM_LANES * sizeof *values) : NULL);
    return list != NULL;
}

/* One axis of threadIdx in one warp. False if memory ran out. */
static bool describe_threads(struct adm_generator *generator, uint32_t warp, uint32_t axis)
{
    const uint32_t *sizes = generator->program->work.block;
    uint32_t divisor = (axis > 0 ? sizes[0] : 1) * (axis > 1 ? sizes[1] : 1);
    int64_t values[ADAMEM_LANES];
    for (uint32_t lane = 0; lane < ADAMEM_LANES; lane++) {
        values[lane] = (warp * ADAMEM_LANES + lane) / divisor % sizes[axis];
    }
    struct adm_lanes *lanes = &generator->threads[warp][axis];
    *lanes = (struct adm_lanes){values[0], values[1] - values[0], 0, NULL};
    uint64_t present =
        adm_min(thread_count(generator->program) - warp * ADAMEM_LANES, ADAMEM_LANES);
    for (uint32_t lane = 0; lane < present; lane++) {
        if (adm_lane_value(lanes, lane) != values[lane]) {
            return describe_uneven_threads(generator, values, lanes);
        }
    }
    return true;
}

static void size_batches(struct adm_generator *generator)
{
    const struct adm_program *program = generator->program;
    uint64_t instructions = 0;
    uint64_t accesses = 1; /* one to spare, so that a short program is always one batch */
    for (const struct adm_step *step = program->steps; step < program->steps + program->step_count;
         step++) {
        uint64_t loop = step->action == ADM_ACTION_JUMP ? MAX_BATCH : 0;
        instructions += loop + (step->operation != NULL);
        accesses += loop + (step->action == ADM_ACTION_ACCESS);
    }
    generator->batch_capacity = (uint32_t)adm_min(instructions, MAX_BATCH);
    generator->row_capacity = (uint32_t)adm_min(accesses, MAX_BATCH);
    generator->list_capacity = (uint32_t)adm_min(accesses, MAX_LISTS);
}

enum adamem_status adm_generator_start(struct adm_generator *generator,
                                       const struct adm_program *program,
                                       struct adamem_error *error)
{
    memset(generator->next_index, 0, sizeof generator->next_index);
    if (generator->program == program) {
        return ADAMEM_OK;
    }
    adm_arena_free(&generator->memory);
    *generator = (struct adm_generator){.file = generator->file, .program = program};
    size_batches(generator);
    generator->warp_count = (uint32_t)adm_divide_up(thread_count(program), ADAMEM_LANES);
    generator->threads =
        adm_arena_take(&generator->memory, generator->warp_count, sizeof *generator->threads);
    bool has_memory = generator->threads != NULL;
    for (uint32_t i = 0; has_memory && i < 3 * generator->warp_count; i++) {
        has_memory = describe_threads(generator, i / 3, i % 3);
    }
    if (!has_memory) {
        generator->program = NULL;
        return adm_no_memory(error);
    }
    return ADAMEM_OK;
}

static size_t frame_bytes(const struct adm_program *program)
{
    return sizeof(struct adm_frame) +
           program->slot_count * (sizeof(struct adm_lanes) + sizeof(int64_t[ADAMEM_LANES]));
}

static struct adm_resident_block *make_block(struct adm_generator *generator)
{
    size_t warps = generator->warp_count;
    struct adm_resident_block *block =
        adm_arena_take(&generator->memory, 1, sizeof *block + warps * sizeof *block->warps);
    struct adamem_instruction *instructions =
        adm_arena_take(&generator->memory, warps * generator->batch_capacity, sizeof *instructions);
    uint64_t(*lists)[ADAMEM_LANES] =
        adm_arena_take(&generator->memory, warps * generator->list_capacity, sizeof *lists);
    char *frames = adm_arena_take(&generator->memory, warps, frame_bytes(generator->program));
    struct adm_rows *rows =
        adm_arena_take(&generator->memory, warps * generator->row_capacity, sizeof *rows);
    if (!block || !instructions || !lists || !frames || !rows) {
        return NULL;
    }
    block->unused_frames = frames;
    for (size_t i = 0; i < warps; i++) {
        block->warps[i].instructions = instructions + i * generator->batch_capacity;
        block->warps[i].lists = lists + i * generator->list_capacity;
        block->warps[i].rows = rows + i * generator->row_capacity;
    }
    return block;
}

enum adamem_status adm_generator_open_block(struct adm_generator *generator,
                                            struct adamem_block *block, struct adamem_error *error)
{
    uint32_t *index = generator->next_index;
    if (!generator->program || index[2] == generator->program->work.grid[2]) {
        return ADAMEM_END;
    }
    struct adm_resident_block *resident =
        generator->spare_blocks ? generator->spare_blocks : make_block(generator);
    if (!resident) {
        return adm_no_memory(error);
    }
    generator->spare_blocks = resident->next_spare;
    uint32_t threads = thread_count(generator->program);
    for (uint32_t i = 0; i < generator->warp_count; i++) {
        resident->warps[i].position = 0;
        resident->warps[i].alive = (uint32_t)adm_low_bits(threads - i * ADAMEM_LANES);
    }
    memcpy(resident->index, index, sizeof resident->index);
    memcpy(block->index, index, sizeof block->index);
    block->handle = resident;
    for (uint32_t axis = 0; ++index[axis] == generator->program->work.grid[axis] && axis < 2;
         axis++) {
        index[axis] = 0;
    }
    return ADAMEM_OK;
}

/* A block has room for a frame for each warp, but short warps all use the same one in turn. */
static struct adm_frame *take_frame(const struct adm_generator *generator,
                                    struct adm_resident_block *block)
{
    struct adm_frame *frame = block->spare_frames;
    if (frame) {
        block->spare_frames = frame->next_spare;
        return frame;
    }
    frame = (void *)block->unused_frames;
    block->unused_frames += frame_bytes(generator->program);
    frame->rooms = (void *)(frame->slots + generator->program->slot_count);
    frame->slots[ADM_SLOT_ALL_LANES].base = UINT32_MAX;
    return frame;
}

static void release_frame(struct adm_resident_block *block, struct adm_warp *warp)
{
    if (warp->frame) {
        warp->frame->next_spare = block->spare_frames;
        block->spare_frames = warp->frame;
        warp->frame = NULL;
    }
}

/* The warps of a new block take their first batches one after the other. */
static void adm_host_expect_batch(const struct adm_generator *generator,
                                  const struct adm_warp *warp, bool has_next)
{
    size_t batch_bytes = generator->batch_capacity * sizeof *warp->instructions;
    adm_host_prefetch(warp->frame,
                      (size_t)adm_min(generator->program->slot_count + 1, MAX_PREFETCHED_SLOTS) *
                          sizeof(struct adm_lanes));
    adm_host_prefetch(warp->instructions,
                      warp->position == 0 && has_next ? 2 * batch_bytes : batch_bytes);
}

enum adamem_status adm_generator_next_batch(struct adm_generator *generator, void *handle,
                                            uint32_t warp, struct adamem_batch *batch,
                                            bool takes_rows, struct adamem_error *error)
{
    struct adm_resident_block *block = handle;
    batch->instruction_size = sizeof(struct adamem_instruction);
    if (warp >= generator->warp_count || block->warps[warp].alive == 0) {
        batch->count = 0;
        return ADAMEM_OK;
    }
    struct adm_warp *state = &block->warps[warp];
    state->frame = state->frame ? state->frame : take_frame(generator, block);
    adm_host_expect_batch(generator, state, warp + 1 < generator->warp_count);
    const struct adm_warp_setting setting = {
        .file = generator->file,
        .program = generator->program,
        .block = block->index,
        .threads = generator->threads[warp],
        .warp = warp,
        .batch_capacity = generator->batch_capacity,
        .list_capacity = generator->list_capacity,
        .takes_rows = takes_rows,
    };
    enum adamem_status status = adm_warp_run(state, &setting, &batch->count, error);
    batch->instructions = state->instructions;
    batch->last = state->alive == 0;
    if (batch->last) {
        release_frame(block, state);
    }
    return status;
}

void adm_generator_close_block(struct adm_generator *generator, void *handle)
{
    struct adm_resident_block *block = handle;
    for (uint32_t i = 0; i < generator->warp_count; i++) {
        release_frame(block, &block->warps[i]);
        generator->wrap_line = (uint32_t)adm_max(generator->wrap_line, block->warps[i].wrap_line);
        block->warps[i].wrap_line = 0;
    }
    block->next_spare = generator->spare_blocks;
    generator->spare_blocks = block;
}
