/*
 * Decoding checks an operation, and works out what does not change from one execution to the next:
 * its pipe and latency, what it waits for, and what it reads from each register bank.
 *
 * Where the compiler's control bits are not known, they are inferred. The instruction waits for its
 * own registers, and every operand stays in the reuse cache unless the instruction overwrites it.
 * That finds the same hits as a compiler, which flags an operand if the next reader repeats it.
 */
#include "sm/decode.h"

#include <string.h>

enum { MAX_READS = ADAMEM_MAX_OPERANDS * ADM_MAX_REGISTER_BANKS + ADAMEM_MAX_SOURCES };

/* Copies and checks an operation. Those of a source built against the first header end at `text`.
 */
static enum adamem_status take_in(struct adamem_operation *operation,
                                  const struct adamem_operation *given, struct adamem_error *error)
{
    if (given == NULL) {
        return adm_fail(error, ADAMEM_INVALID, "its operation is NULL");
    }
    size_t bytes = (size_t)adm_max(given->size, offsetof(struct adamem_operation, operands));
    memcpy(operation, given, (size_t)adm_min(bytes, sizeof *operation));
    bool memory = operation->unit == ADAMEM_UNIT_MEMORY;
    bool access = memory && operation->op != ADAMEM_OP_FENCE;
    const unsigned all_scoreboards = (1U << ADM_SCOREBOARDS) - 1;
    const struct {
        const char *name;
        bool applies;
        unsigned value, least, most;
    } fields[] = {
        {"unit", true, operation->unit, 0, ADAMEM_UNIT_SHUFFLE},
        {"source_count", true, operation->source_count, 0, ADAMEM_MAX_SOURCES},
        {"op", memory, operation->op, 0, ADAMEM_OP_FENCE},
        {"space", access, operation->space, 0, ADAMEM_SPACE_LOCAL},
        {"bytes", access, operation->bytes, 1, ADM_MAX_LANE_BYTES},
        {"barrier", true, operation->barrier, 0, ADM_BARRIERS - 1},
        {"wait_scoreboards", true, operation->wait_scoreboards, 0, all_scoreboards},
        {"write_scoreboards", true, operation->write_scoreboards, 0, all_scoreboards},
        {"read_scoreboards", true, operation->read_scoreboards, 0, all_scoreboards},
    };
    for (size_t i = 0; i < ADM_COUNT(fields); i++) {
        if (fields[i].applies &&
            (fields[i].value < fields[i].least || fields[i].value > fields[i].most)) {
            return adm_fail(error, ADAMEM_INVALID,
                            "its operation's `%s` is %u, and must be %u to %u", fields[i].name,
                            fields[i].value, fields[i].least, fields[i].most);
        }
    }
    return ADAMEM_OK;
}

static void choose_path(struct adm_decoded *decoded)
{
    const struct adamem_operation *operation = decoded->operation;
    bool shuffle = operation->unit == ADAMEM_UNIT_SHUFFLE;
    bool shared = operation->space == ADAMEM_SPACE_SHARED;
    if (shuffle) {
        decoded->path = ADM_LSU_NO_MEMORY;
    } else if (operation->unit == ADAMEM_UNIT_INVALIDATE_L1) {
        decoded->path = ADM_LSU_INVALIDATE;
    } else if (operation->op == ADAMEM_OP_FENCE) {
        decoded->path = ADM_LSU_FENCE;
    } else {
        decoded->path = shared ? ADM_LSU_SHARED : ADM_LSU_L1;
    }
    if (decoded->pipe == ADM_PIPE_LSU) {
        decoded->throttle = shuffle || shared ? ADM_MIO_THROTTLE : ADM_LG_THROTTLE;
    }
    decoded->is_store = operation->unit == ADAMEM_UNIT_MEMORY &&
                        (operation->op == ADAMEM_OP_STORE || operation->op == ADAMEM_OP_REDUCTION);
}

static void choose_pipe(struct adm_decoded *decoded, const struct adamem_sm_desc *sm)
{
    const struct adamem_operation *operation = decoded->operation;
    const struct {
        uint32_t unit, pipe, latency, interval, reason;
    } pipes[] = {
        {ADAMEM_UNIT_FMA, ADM_PIPE_FMA, sm->fma_latency_cycles, sm->fma_interval_cycles,
         ADM_STALL_WAIT},
        {ADAMEM_UNIT_IMAD, ADM_PIPE_IMAD, sm->fma_latency_cycles, sm->imad_interval_cycles,
         ADM_STALL_WAIT},
        {ADAMEM_UNIT_ALU, ADM_PIPE_ALU, sm->alu_latency_cycles, sm->alu_interval_cycles,
         ADM_STALL_WAIT},
        {ADAMEM_UNIT_FP64, ADM_PIPE_FP64, sm->fp64_latency_cycles, sm->fp64_interval_cycles,
         ADM_STALL_WAIT},
        {ADAMEM_UNIT_MUFU, ADM_PIPE_MUFU, sm->mufu_latency_cycles, sm->mufu_interval_cycles,
         ADM_STALL_SHORT_SCOREBOARD},
        {ADAMEM_UNIT_TENSOR, ADM_PIPE_TENSOR, sm->tensor_latency_cycles, sm->tensor_interval_cycles,
         ADM_STALL_WAIT},
        {ADAMEM_UNIT_SPECIAL, ADM_PIPE_SPECIAL, sm->special_latency_cycles,
         sm->special_interval_cycles, ADM_STALL_SHORT_SCOREBOARD},
    };
    bool fence = operation->unit == ADAMEM_UNIT_MEMORY && operation->op == ADAMEM_OP_FENCE;
    bool block_fence = fence && operation->scope == ADAMEM_SCOPE_BLOCK;
    bool queued = operation->unit == ADAMEM_UNIT_MEMORY || operation->unit == ADAMEM_UNIT_SHUFFLE ||
                  operation->unit == ADAMEM_UNIT_INVALIDATE_L1;
    decoded->pipe = queued && !block_fence ? ADM_PIPE_LSU : ADM_PIPE_NONE;
    decoded->waits_for_accesses = (fence && !block_fence) ||
                                  operation->unit == ADAMEM_UNIT_ASYNC_COMMIT ||
                                  operation->unit == ADAMEM_UNIT_ASYNC_WAIT;
    for (size_t i = 0; i < ADM_COUNT(pipes); i++) {
        if (pipes[i].unit == operation->unit) {
            uint32_t later_passes = (uint32_t)adm_max(operation->passes, 1) - 1;
            decoded->pipe = (uint8_t)pipes[i].pipe;
            decoded->reason = (uint8_t)pipes[i].reason;
            decoded->interval_cycles = pipes[i].interval * (later_passes + 1);
            decoded->latency_cycles = pipes[i].latency + pipes[i].interval * later_passes;
        }
    }
    /* A pipe that takes several cycles for a warp also takes its operands over those cycles. */
    decoded->read_cycles =
        (uint32_t)(adm_max(sm->register_read_cycles, 1) + adm_max(decoded->interval_cycles, 1) - 1);
}

/* A set of registers, in the order in which they were added. */
struct register_set {
    bool has[ADAMEM_REGISTERS];
    uint8_t list[ADAMEM_REGISTERS];
    uint8_t count;
};

/* False if it was there, or is past the last register. */
static bool add_register(struct register_set *set, uint32_t reg)
{
    if (reg >= ADAMEM_REGISTERS || set->has[reg]) {
        return false;
    }
    set->has[reg] = true;
    set->list[set->count++] = (uint8_t)reg;
    return true;
}

struct sources {
    struct register_set registers;
    struct adm_bank_read reads[MAX_READS];
    uint8_t read_count;
};

/* A register that two operands name is read once. */
static void add_operand(struct sources *sources, const struct adamem_sm_desc *sm,
                        const struct adamem_operation *operation, uint32_t place,
                        struct adamem_operand operand)
{
    uint8_t cycles[ADM_MAX_REGISTER_BANKS] = {0};
    for (uint32_t reg = operand.first; reg < (uint32_t)operand.first + operand.count; reg++) {
        cycles[reg % sm->register_banks] += add_register(&sources->registers, reg);
    }
    bool overwritten = operand.first < operation->destination + operation->destination_count &&
                       operation->destination < operand.first + operand.count;
    bool flagged = operation->flags & ADAMEM_OPERATION_SCHEDULED
                       ? (operation->reuse >> place & 1) != 0
                       : !overwritten;
    bool cached = place < sm->reuse_operands;
    for (uint32_t bank = 0; bank < sm->register_banks; bank++) {
        if (cycles[bank] != 0) {
            sources->reads[sources->read_count++] = (struct adm_bank_read){
                (uint8_t)bank, (uint8_t)(cached ? place : ADM_UNCACHED_OPERAND), operand.first,
                cycles[bank], cached && flagged};
        }
    }
}

/*
 * Where an operation lists no operands, its sources take their places. Otherwise a source that is
 * no operand, such as a predicate, is waited for but needs no bank.
 */
static void find_sources(struct sources *sources, const struct adamem_sm_desc *sm,
                         const struct adamem_operation *operation)
{
    for (uint32_t i = 0; i < ADAMEM_MAX_OPERANDS; i++) {
        add_operand(sources, sm, operation, i, operation->operands[i]);
    }
    bool has_operands = sources->registers.count != 0;
    for (uint32_t i = 0; i < operation->source_count; i++) {
        if (has_operands) {
            (void)add_register(&sources->registers, operation->sources[i]);
        } else {
            add_operand(sources, sm, operation, i,
                        (struct adamem_operand){operation->sources[i], 1});
        }
    }
}

static struct adm_decoded *make_decoded(struct adm_arena *arena, const struct adamem_sm_desc *sm,
                                        const struct adamem_operation *operation)
{
    struct sources sources = {0};
    find_sources(&sources, sm, operation);
    struct register_set awaited = {0};
    bool scheduled = (operation->flags & ADAMEM_OPERATION_SCHEDULED) != 0;
    for (uint32_t i = 0; !scheduled && i < operation->destination_count; i++) {
        (void)add_register(&awaited, operation->destination + i);
    }
    uint8_t written_count = awaited.count;
    for (uint32_t i = 0; !scheduled && i < sources.registers.count; i++) {
        (void)add_register(&awaited, sources.registers.list[i]);
    }

    size_t register_room = (size_t)adm_max(awaited.count, ADM_USUAL_REGISTERS);
    size_t reads_bytes = sources.read_count * sizeof *sources.reads;
    struct adm_decoded *decoded = adm_arena_take(
        arena, 1, sizeof *decoded + register_room * sizeof *decoded->registers + reads_bytes);
    if (decoded == NULL) {
        return NULL;
    }
    *decoded = (struct adm_decoded){.operation = operation,
                                    .unit = operation->unit,
                                    .flags = operation->flags,
                                    .stall_cycles = 1,
                                    .is_counted = !(operation->flags & ADAMEM_OPERATION_UNCOUNTED),
                                    .read_count = sources.read_count,
                                    .written_count = written_count,
                                    .register_count = awaited.count};
    decoded->reads = memcpy(&decoded->registers[register_room], sources.reads, reads_bytes);
    for (uint32_t i = 0; i < register_room; i++) {
        decoded->registers[i] =
            adm_host_register_offset(i < awaited.count ? awaited.list[i] : ADAMEM_REGISTERS,
                                     sm->sub_partitions * sm->warp_slots);
    }
    if (scheduled) {
        /* A warp that yields leaves at least the next cycle to the others. */
        uint32_t least = operation->flags & ADAMEM_OPERATION_YIELD ? 2 : 1;
        decoded->stall_cycles = (uint8_t)adm_max(operation->stall_cycles, least);
        decoded->wait_scoreboards = operation->wait_scoreboards;
        decoded->write_scoreboards = operation->write_scoreboards;
        decoded->read_scoreboards = operation->read_scoreboards;
    }
    choose_pipe(decoded, sm);
    choose_path(decoded);
    return decoded;
}

struct adm_decoded *adm_decode(struct adm_kernel *kernel, const struct adamem_sm_desc *sm,
                               const struct adamem_operation *operation)
{
    struct adm_decoded *decoded = adm_hash_map_get(&kernel->decoded, (uintptr_t)operation).pointer;
    if (decoded != NULL || kernel->status != ADAMEM_OK) {
        return decoded;
    }
    struct adamem_operation *whole = adm_arena_take(&kernel->memory, 1, sizeof *whole);
    if (whole == NULL) {
        kernel->status = adm_no_memory(&kernel->error);
        return NULL;
    }
    kernel->status = take_in(whole, operation, &kernel->error);
    if (kernel->status != ADAMEM_OK) {
        return NULL;
    }
    decoded = make_decoded(&kernel->memory, sm, whole);
    if (decoded == NULL ||
        !adm_hash_map_set_pointer(&kernel->decoded, (uintptr_t)operation, decoded)) {
        kernel->status = adm_no_memory(&kernel->error);
        return NULL;
    }
    decoded->given = operation;
    return decoded;
}

void adm_kernel_free(struct adm_kernel *kernel)
{
    adm_hash_map_free(&kernel->decoded);
    adm_arena_free(&kernel->memory);
}
