#include "random_workload.h"

#include "rigs/rig.h"

enum { REGISTERS = 12, SHARED_BYTES = 4096, LOCAL_BYTES = 256, PAGE_BYTES = 2 << 20 };

static const uint64_t heap = UINT64_C(0x7f0000000000);

/* A few pages, so that the TLB misses, with a small part of each in use, so that caches hit. */
static uint64_t random_address(const struct random_workload *workload, uint64_t *state)
{
    uint64_t page = one_in(state, 4) ? draw(state, 0, 20) : 0;
    return heap + page * PAGE_BYTES + draw(state, 0, workload->footprint_bytes - 1);
}

static uint32_t random_mask(uint64_t *state)
{
    switch (draw(state, 0, 7)) {
    case 0:
        return 0;
    case 1:
        return UINT32_C(1) << draw(state, 0, ADAMEM_LANES - 1);
    case 2:
    case 3:
        return (uint32_t)draw(state, 0, UINT32_MAX);
    default:
        return FULL_MASK;
    }
}

static unsigned random_register(uint64_t *state)
{
    return one_in(state, 5) ? NO_REGISTER : (unsigned)draw(state, 0, REGISTERS - 1);
}

static uint64_t distinct_sectors(const uint64_t *lanes, uint32_t mask, unsigned bytes,
                                 uint32_t sector_bytes)
{
    uint64_t sectors[2 * ADAMEM_LANES];
    size_t count = 0;
    for (unsigned end = 0; end < 2 * ADAMEM_LANES; end++) {
        uint64_t sector = (lanes[end / 2] + end % 2 * (bytes - 1)) / sector_bytes;
        size_t found = 0;
        while (found < count && sectors[found] != sector) {
            found++;
        }
        if (mask >> (end / 2) & 1 && found == count) {
            sectors[count++] = sector;
        }
    }
    return count;
}

static void count_access(struct random_workload *workload, const struct adamem_operation *operation,
                         uint32_t mask, const uint64_t *lanes)
{
    bool loads = operation->op == ADAMEM_OP_LOAD;
    if (mask == 0) {
        return;
    }
    if (operation->space == ADAMEM_SPACE_SHARED) {
        workload->shared_requests++;
    } else if (operation->space == ADAMEM_SPACE_LOCAL) {
        *(loads ? &workload->local_loads : &workload->local_stores) += 1;
    } else {
        struct tally *writes =
            operation->op == ADAMEM_OP_STORE ? &workload->stores : &workload->atomics;
        struct tally *tally = loads ? &workload->loads : writes;
        tally->requests++;
        tally->sectors += distinct_sectors(lanes, mask, operation->bytes, workload->sector_bytes);
    }
}

static struct adamem_operation random_transfer(const struct random_workload *workload,
                                               uint64_t *state)
{
    static const enum adamem_space spaces[] = {ADAMEM_SPACE_GLOBAL, ADAMEM_SPACE_GLOBAL,
                                               ADAMEM_SPACE_GLOBAL, ADAMEM_SPACE_SHARED,
                                               ADAMEM_SPACE_LOCAL};
    enum adamem_space space = spaces[draw(state, 0, COUNT_OF(spaces) - 1)];
    enum adamem_op op =
        draw(state, 0, 99) < workload->store_percent ? ADAMEM_OP_STORE : ADAMEM_OP_LOAD;
    if (space != ADAMEM_SPACE_LOCAL && one_in(state, 8)) {
        op = one_in(state, 2) ? ADAMEM_OP_ATOMIC : ADAMEM_OP_REDUCTION;
    }
    bool async = space == ADAMEM_SPACE_GLOBAL && op == ADAMEM_OP_LOAD && one_in(state, 5);
    unsigned bytes = 1U << draw(state, 0, 4);
    unsigned data = random_register(state);
    struct adamem_operation operation = transfer(op, space, bytes, async ? NO_REGISTER : data);
    operation.flags = async ? ADAMEM_OPERATION_ASYNC : 0;
    if (space == ADAMEM_SPACE_GLOBAL && one_in(state, 3)) {
        operation.cache = (uint8_t)draw(state, 0, 2 * ADAMEM_CACHE_FETCH_LINE - 1);
    }
    return reading(operation, random_register(state));
}

static struct adamem_operation random_operation(const struct random_workload *workload,
                                                uint64_t *state)
{
    uint64_t kind = draw(state, 0, 31);
    if (kind < 18) {
        return random_transfer(workload, state);
    }
    if (kind == 18) {
        return fence((enum adamem_scope)draw(state, 0, ADAMEM_SCOPE_SYSTEM));
    }
    if (kind < 24) {
        struct adamem_operation operation =
            bare((enum adamem_unit)draw(state, ADAMEM_UNIT_BARRIER, ADAMEM_UNIT_ASYNC_WAIT));
        if (operation.unit == ADAMEM_UNIT_ASYNC_WAIT) {
            operation.open_groups = (uint16_t)draw(state, 0, 2);
        }
        return operation;
    }
    enum adamem_unit unit = (enum adamem_unit)draw(state, 0, ADAMEM_UNIT_CONTROL);
    unsigned destination = random_register(state);
    struct adamem_operation operation = compute(unit, destination, random_register(state));
    operation.flags = one_in(state, 10) ? ADAMEM_OPERATION_UNCOUNTED : 0;
    return reading(operation, random_register(state));
}

static uint64_t lane_address(const struct random_workload *workload,
                             const struct adamem_operation *operation, uint64_t *state)
{
    uint64_t address = random_address(workload, state);
    if (operation->space != ADAMEM_SPACE_GLOBAL) {
        address %= operation->space == ADAMEM_SPACE_SHARED ? SHARED_BYTES : LOCAL_BYTES;
    } else if (one_in(state, 4)) {
        return address;
    }
    return address - address % operation->bytes;
}

static void emit_access(struct warp *warp, struct adamem_operation operation, uint32_t mask,
                        uint64_t *state)
{
    static const int32_t elements[] = {0, 1, 1, 1, 2, 8, 33, 1024, -1};
    struct random_workload *workload = warp->program->context;
    size_t choices = operation.space == ADAMEM_SPACE_GLOBAL ? COUNT_OF(elements) : 6;
    int32_t stride = elements[draw(state, 0, choices - 1)] * operation.bytes;
    bool listed = one_in(state, 4);
    uint64_t base = lane_address(workload, &operation, state);
    uint64_t lanes[ADAMEM_LANES];
    for (int lane = 0; lane < ADAMEM_LANES; lane++) {
        lanes[lane] = listed ? lane_address(workload, &operation, state)
                             : base + (uint64_t)((int64_t)lane * stride);
    }
    count_access(workload, &operation, mask, lanes);
    if (listed) {
        emit_listed(warp, operation, mask, lanes);
    } else {
        emit_strided(warp, operation, mask, base, stride);
    }
}

/* Warps differ in length and so in their barriers, and some have no instructions at all. */
static void write_warp(struct warp *warp)
{
    struct random_workload *workload = warp->program->context;
    uint64_t state = workload->seed << 24 ^ (uint64_t)warp->block << 8 ^ warp->index;
    for (uint64_t left = draw(&state, 0, workload->length); left > 0; left--) {
        uint64_t static_state = workload->seed << 8 ^ draw(&state, 0, 63);
        struct adamem_operation operation = random_operation(workload, &static_state);
        uint32_t mask = random_mask(&state);
        if (operation.unit == ADAMEM_UNIT_MEMORY && operation.op != ADAMEM_OP_FENCE) {
            emit_access(warp, operation, mask, &state);
        } else {
            workload->fences += operation.unit == ADAMEM_UNIT_MEMORY && mask != 0;
            emit_strided(warp, operation, mask, 0, 0);
        }
    }
}

void random_workload_init(struct random_workload *workload, uint64_t seed, uint32_t max_warps,
                          uint32_t sector_bytes)
{
    uint64_t state = ~seed;
    *workload = (struct random_workload){.seed = seed, .sector_bytes = sector_bytes};
    workload->footprint_bytes = UINT64_C(1) << draw(&state, 8, 19);
    workload->length = (uint32_t)draw(&state, 4, 40);
    workload->store_percent = (uint32_t)draw(&state, 0, 4) * 25;
    struct program *program = &workload->program;
    program->write = write_warp;
    program->context = workload;
    program->blocks = (uint32_t)draw(&state, 1, 10);
    program->warps = (uint32_t)draw(&state, 1, max_warps);
    program->launches = (uint32_t)draw(&state, 1, 2);
    program->batch = (uint32_t)draw(&state, 0, 5);
    program->registers = (uint32_t)draw(&state, 0, 128);
    program->shared_bytes = SHARED_BYTES * (uint32_t)draw(&state, 2, 12);
    program->max_blocks_per_sm = (uint32_t)draw(&state, 0, 3);
}
