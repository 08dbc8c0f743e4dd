#include "rigs/program.h"

#include <stdlib.h>
#include <string.h>

static void *reallocate(void *memory, size_t bytes)
{
    memory = realloc(memory, bytes);
    if (memory == NULL) {
        abort();
    }
    return memory;
}

struct adamem_operation reading(struct adamem_operation operation, unsigned source)
{
    if (source != NO_REGISTER &&
        memchr(operation.sources, (int)source, operation.source_count) == NULL) {
        operation.sources[operation.source_count++] = (uint8_t)source;
    }
    return operation;
}

struct adamem_operation compute(enum adamem_unit unit, unsigned destination, unsigned source)
{
    struct adamem_operation operation = {.size = sizeof operation, .unit = (uint8_t)unit};
    if (destination != NO_REGISTER) {
        operation.destination = (uint8_t)destination;
        operation.destination_count = 1;
    }
    return reading(operation, source);
}

struct adamem_operation bare(enum adamem_unit unit)
{
    return compute(unit, NO_REGISTER, NO_REGISTER);
}

struct adamem_operation transfer(enum adamem_op op, enum adamem_space space, unsigned bytes,
                                 unsigned data)
{
    bool returns = op == ADAMEM_OP_LOAD || op == ADAMEM_OP_ATOMIC;
    struct adamem_operation operation =
        compute(ADAMEM_UNIT_MEMORY, returns ? data : NO_REGISTER, returns ? NO_REGISTER : data);
    operation.destination_count *= (uint8_t)((bytes + 3) / 4);
    operation.op = (uint8_t)op;
    operation.space = (uint8_t)space;
    operation.bytes = (uint8_t)bytes;
    return operation;
}

struct adamem_operation fence(enum adamem_scope scope)
{
    struct adamem_operation operation = bare(ADAMEM_UNIT_MEMORY);
    operation.op = ADAMEM_OP_FENCE;
    operation.scope = (uint8_t)scope;
    return operation;
}

/* The model wants each static instruction at one address for the whole kernel. */
static const struct adamem_operation *intern(struct program *program,
                                             const struct adamem_operation *operation)
{
    const size_t head_bytes = offsetof(struct adamem_operation, bytes) + 1;
    const size_t tail = offsetof(struct adamem_operation, operands);
    const size_t tail_bytes = offsetof(struct adamem_operation, passes) + 1 - tail;
    for (size_t i = 0; i < program->operation_count; i++) {
        const struct adamem_operation *known = &program->operations[i];
        if (memcmp((const char *)known, operation, head_bytes) == 0 &&
            memcmp((const char *)known + tail, (const char *)operation + tail, tail_bytes) == 0 &&
            known->open_groups == operation->open_groups &&
            (operation->pc == 0 || known->pc == operation->pc)) {
            return known;
        }
    }
    if (program->operation_count == MAX_OPERATIONS) {
        abort();
    }
    struct adamem_operation *kept = &program->operations[program->operation_count++];
    *kept = *operation;
    kept->pc = operation->pc != 0 ? operation->pc : 16 * program->operation_count;
    return kept;
}

void emit_strided(struct warp *warp, struct adamem_operation operation, uint32_t mask,
                  uint64_t base, int32_t stride)
{
    if ((warp->count & (warp->count - 1)) == 0) {
        size_t capacity = warp->count == 0 ? 1 : 2 * warp->count;
        warp->instructions = reallocate(warp->instructions, capacity * sizeof *warp->instructions);
    }
    warp->instructions[warp->count++] = (struct adamem_instruction){
        intern(warp->program, &operation), mask, stride, {.base = base}};
    warp->program->instructions += (operation.flags & ADAMEM_OPERATION_UNCOUNTED) == 0;
}

void emit(struct warp *warp, struct adamem_operation operation)
{
    emit_strided(warp, operation, FULL_MASK, 0, 0);
}

void emit_listed(struct warp *warp, struct adamem_operation operation, uint32_t mask,
                 const uint64_t lanes[ADAMEM_LANES])
{
    size_t bytes = ADAMEM_LANES * sizeof lanes[0];
    emit_strided(warp, operation, mask, 0, ADAMEM_STRIDE_LIST);
    warp->instructions[warp->count - 1].at.lanes = memcpy(reallocate(NULL, bytes), lanes, bytes);
}

struct adamem_work program_work(const struct program *program)
{
    return (struct adamem_work){.size = sizeof(struct adamem_work),
                                .kind = ADAMEM_WORK_KERNEL,
                                .name = "test",
                                .grid = {program->blocks, 1, 1},
                                .block = {program->warps * ADAMEM_LANES, 1, 1},
                                .registers = program->registers,
                                .shared_bytes = program->shared_bytes,
                                .max_blocks_per_sm = program->max_blocks_per_sm};
}

static enum adamem_status next_work(void *context, struct adamem_work *work,
                                    struct adamem_error *error)
{
    (void)error;
    struct program *program = context;
    if (program->launched > 0 && program->launched >= program->launches) {
        return ADAMEM_END;
    }
    program->launched++;
    program->opened = 0;
    program->closed = 0;
    *work = program_work(program);
    return ADAMEM_OK;
}

static enum adamem_status open_block(void *context, struct adamem_block *block,
                                     struct adamem_error *error)
{
    (void)error;
    struct program *program = context;
    if (program->opened == program->blocks) {
        return ADAMEM_END;
    }
    struct warp *warps = reallocate(NULL, program->warps * sizeof *warps);
    for (uint32_t i = 0; i < program->warps; i++) {
        warps[i] = (struct warp){.program = program, .block = program->opened, .index = i};
        program->write(&warps[i]);
    }
    block->index[0] = program->opened++;
    block->handle = warps;
    if (program->opened - program->closed > program->most_open) {
        program->most_open = program->opened - program->closed;
    }
    return ADAMEM_OK;
}

static enum adamem_status next_batch(void *context, void *block, uint32_t index,
                                     struct adamem_batch *batch, struct adamem_error *error)
{
    (void)error;
    const struct program *program = context;
    struct warp *warp = (struct warp *)block + index;
    uint32_t left = warp->count - warp->fetched;
    batch->instruction_size = sizeof(struct adamem_instruction);
    batch->instructions = left == 0 ? NULL : warp->instructions + warp->fetched;
    batch->count = program->batch != 0 && program->batch < left ? program->batch : left;
    batch->last = program->batch == 0;
    warp->fetched += batch->count;
    return ADAMEM_OK;
}

static void close_block(void *context, void *block)
{
    struct program *program = context;
    struct warp *warps = block;
    for (struct warp *warp = warps; warp < warps + program->warps; warp++) {
        for (uint32_t i = 0; i < warp->count; i++) {
            if (warp->instructions[i].stride == ADAMEM_STRIDE_LIST) {
                free((void *)warp->instructions[i].at.lanes);
            }
        }
        free(warp->instructions);
    }
    free(warps);
    program->closed++;
}

struct adamem_source program_source(struct program *program)
{
    return (struct adamem_source){.size = sizeof(struct adamem_source),
                                  .context = program,
                                  .next_work = next_work,
                                  .open_block = open_block,
                                  .next_batch = next_batch,
                                  .close_block = close_block};
}
