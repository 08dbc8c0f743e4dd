/* Works out an access's addresses, checks them as the hardware would, and issues it. */
#include "input/sass/execute/warp.h"

#include "input/sass/opcodes.h"

#include <inttypes.h>

#define OFFSET_MASK (ADM_WINDOW_BYTES - 1)

void adm_addresses_of(const struct adm_sass_warp *warp, const struct adm_address *address,
                      uint64_t addresses[ADAMEM_LANES])
{
    uint32_t rooms[2][ADAMEM_LANES];
    const uint32_t *low = adm_register_lanes(warp, address->base[0], rooms[0]);
    const uint32_t *high = adm_register_lanes(warp, address->base[1], rooms[1]);
    const uint64_t rest =
        ((uint64_t)warp->scalars[address->uniform[1]] << 32 | warp->scalars[address->uniform[0]]) +
        (uint64_t)(int64_t)address->offset;
    const uint32_t shift = address->shift;
    for (uint32_t lane = 0; lane < ADAMEM_LANES; lane++) {
        addresses[lane] = (((uint64_t)high[lane] << 32 | low[lane]) << shift) + rest;
    }
}

static void keep_offsets(const uint64_t addresses[ADAMEM_LANES], uint64_t offsets[ADAMEM_LANES])
{
    for (uint32_t lane = 0; lane < ADAMEM_LANES; lane++) {
        offsets[lane] = addresses[lane] & OFFSET_MASK;
    }
}

static bool is_inside(const struct adm_turn *turn, enum adamem_space space, uint64_t address,
                      uint64_t bytes)
{
    uint32_t end =
        space == ADAMEM_SPACE_SHARED ? turn->launch->shared_end : turn->launch->stack_top;
    return space == ADAMEM_SPACE_GLOBAL ? adm_memory_find(turn->memory, address, bytes) != NULL
                                        : address + bytes <= end;
}

/* Says how far an address is from the nearest array. */
static void describe_global(const struct adm_memory *memory, uint64_t address,
                            struct adm_text *text)
{
    const struct adm_buffer *nearest = NULL;
    uint64_t least = UINT64_C(1) << 32;
    for (size_t i = 0; i < memory->buffers.count; i++) {
        const struct adm_buffer *buffer = &memory->buffers.items[i];
        uint64_t after = address - adm_min(address, buffer->address + buffer->bytes);
        uint64_t distance = address < buffer->address ? buffer->address - address : after;
        nearest = distance < least ? buffer : nearest;
        least = adm_min(distance, least);
    }
    adm_text_add(text, "is outside every array");
    if (nearest) {
        adm_text_add(text, " (at byte %" PRId64 " of '%.100s', which has %" PRIu64 ")",
                     (int64_t)(address - nearest->address), nearest->name, nearest->bytes);
    }
}

static void refuse(struct adm_turn *turn, const struct adamem_operation *operation,
                   uint64_t address, uint32_t lane)
{
    static const char *const ops[] = {"load", "store", "atomic", "atomic"};
    static const char *const spaces[] = {"global", "shared", "local"};
    char cause[256];
    struct adm_text text = adm_text_over(cause, sizeof cause);
    if (address % operation->bytes != 0) {
        adm_text_add(&text, "is misaligned");
    } else if (operation->space == ADAMEM_SPACE_GLOBAL) {
        describe_global(turn->memory, address, &text);
    } else if (operation->space == ADAMEM_SPACE_SHARED) {
        adm_text_add(&text,
                     "is outside the block's %u bytes (shared_bytes() gives the dynamic ones)",
                     turn->launch->work->shared_bytes);
    } else {
        adm_text_add(&text, "is outside the thread's stack of %u bytes", turn->launch->stack_top);
    }
    adm_turn_fail(turn, turn->warp->path.index, lane, "the %s %s of %u bytes at 0x%" PRIx64 " %s",
                  spaces[operation->space], ops[operation->op % 4], operation->bytes, address,
                  cause);
}

/* The lanes that are misaligned or outside their memory. */
static uint32_t stray_lanes(const struct adm_turn *turn, enum adamem_space space, uint32_t bytes,
                            uint32_t lanes, const uint64_t *addresses)
{
    uint64_t least = UINT64_MAX, most = 0, all_bits = 0;
    for (uint32_t rest = lanes; rest; rest &= rest - 1) {
        uint64_t address = addresses[adm_lowest_bit(rest)];
        least = adm_min(least, address);
        most = adm_max(most, address);
        all_bits |= address;
    }
    if ((all_bits & (bytes - 1)) == 0 && most - least < INT64_MAX &&
        is_inside(turn, space, least, most - least + bytes)) {
        return 0;
    }
    uint32_t stray = 0;
    for (; lanes; lanes &= lanes - 1) {
        uint32_t lane = adm_lowest_bit(lanes);
        stray |= adm_lane_bit_if(
            addresses[lane] % bytes != 0 || !is_inside(turn, space, addresses[lane], bytes), lane);
    }
    return stray;
}

/* Sets the base and stride, if the active lanes have any. The model is faster for those. */
static bool find_stride(struct adamem_instruction *issued, const uint64_t *addresses)
{
    uint32_t first = adm_lowest_bit(issued->mask), others = issued->mask & (issued->mask - 1);
    uint64_t stride = others ? addresses[first + 1] - addresses[first] : 0;
    uint64_t expected = addresses[first] - first * stride, differences = 0;
    issued->at.base = expected;
    issued->stride = (int32_t)stride;
    if (issued->mask == UINT32_MAX) {
        for (uint32_t lane = 0; lane < ADAMEM_LANES; lane++, expected += stride) {
            differences |= addresses[lane] ^ expected;
        }
    } else {
        for (; others; others &= others - 1) {
            uint32_t lane = adm_lowest_bit(others);
            differences |= addresses[lane] ^ (expected + lane * stride);
        }
    }
    return differences == 0 && stride + INT32_MAX < UINT32_MAX;
}

static bool is_strided_inside(const struct adm_turn *turn, const struct adamem_instruction *issued,
                              const uint64_t *addresses)
{
    const struct adamem_operation *operation = issued->operation;
    uint64_t first = addresses[adm_lowest_bit(issued->mask)],
             last = addresses[adm_highest_bit(issued->mask)];
    uint64_t least = adm_min(first, last), span = adm_max(first, last) - least;
    return ((first | (uint64_t)issued->stride) & (operation->bytes - 1U)) == 0 &&
           span < INT64_MAX && is_inside(turn, operation->space, least, span + operation->bytes);
}

/* False after a failure. */
static bool issue(struct adm_turn *turn, const struct adamem_operation *operation, uint32_t lanes,
                  const uint64_t *addresses)
{
    struct adamem_instruction *issued = &turn->instructions[turn->count];
    adm_turn_issue(turn, operation, lanes);
    if (lanes == 0) {
        return true;
    }
    if (!find_stride(issued, addresses)) {
        issued->stride = ADAMEM_STRIDE_LIST;
        issued->at.lanes = memcpy(turn->lists[turn->list_count++], addresses, sizeof *turn->lists);
    } else if (is_strided_inside(turn, issued, addresses)) {
        return true;
    }
    uint32_t stray = stray_lanes(turn, operation->space, operation->bytes, lanes, addresses);
    if (stray) {
        refuse(turn, operation, addresses[adm_lowest_bit(stray)], adm_lowest_bit(stray));
    }
    return stray == 0;
}

/* One operation for each space that some lane is in. */
static void run_generic(struct adm_turn *turn, struct adm_transfer *transfer, enum adm_role role)
{
    const uint64_t *addresses = transfer->addresses;
    uint64_t offsets[ADAMEM_LANES];
    uint32_t in_space[ADAMEM_SPACE_LOCAL + 1] = {0};
    keep_offsets(addresses, offsets);
    for (uint32_t lane = 0; lane < ADAMEM_LANES; lane++) {
        in_space[adm_space_of(addresses[lane])] |= transfer->lanes & adm_lane_bits[lane];
    }
    bool is_later = false;
    for (enum adamem_space space = ADAMEM_SPACE_GLOBAL; space <= ADAMEM_SPACE_LOCAL; space++) {
        if (in_space[space] != 0) {
            struct adm_transfer part = {.instruction = transfer->instruction,
                                        .space = space,
                                        .lanes = in_space[space],
                                        .addresses =
                                            space == ADAMEM_SPACE_GLOBAL ? addresses : offsets};
            if (!issue(turn, &part.instruction->parts[space][is_later], part.lanes,
                       part.addresses)) {
                return;
            }
            if (role == ADM_ROLE_EXECUTE) {
                adm_transfer_values(turn, &part);
            }
            is_later = true;
        }
    }
}

/* With .ZFILL, the low bits of the global address say how many bytes at the end are zeros. */
static void run_copy(struct adm_turn *turn, struct adm_transfer transfer, enum adm_role role,
                     uint64_t addresses[ADAMEM_LANES])
{
    const struct adm_instruction *copy = transfer.instruction;
    uint64_t destinations[ADAMEM_LANES];
    uint8_t zero_bytes[ADAMEM_LANES];
    adm_addresses_of(turn->warp, &copy->copy_to, destinations);
    keep_offsets(destinations, destinations);
    const uint32_t low_bits = copy->modifiers.flags & ADM_MOD_ZERO_FILL ? copy->bytes - 1U : 0;
    for (uint32_t lane = 0; lane < ADAMEM_LANES; lane++) {
        zero_bytes[lane] = (uint8_t)(addresses[lane] & low_bits);
        addresses[lane] -= zero_bytes[lane];
    }
    transfer.copying_lanes = transfer.lanes;
    transfer.lanes &=
        copy->condition_count ? adm_condition_lanes(turn->warp, copy->conditions[0]) : UINT32_MAX;
    transfer.destinations = destinations;
    transfer.zero_bytes = zero_bytes;
    if (issue(turn, &copy->parts[ADAMEM_SPACE_GLOBAL][0], transfer.lanes, addresses) &&
        issue(turn, &copy->parts[ADAMEM_SPACE_SHARED][1], transfer.copying_lanes, destinations) &&
        role == ADM_ROLE_EXECUTE) {
        adm_transfer_values(turn, &transfer);
    }
}

void adm_run_access(struct adm_turn *turn, const struct adm_instruction *instruction,
                    enum adm_role role, uint32_t lanes)
{
    const struct adamem_operation *operation =
        &turn->launch->kernel->operations[turn->warp->path.index];
    if (lanes == 0) {
        adm_turn_issue(turn, operation, 0);
        return;
    }
    uint64_t addresses[ADAMEM_LANES];
    adm_addresses_of(turn->warp, &instruction->address, addresses);
    struct adm_transfer transfer = {.instruction = instruction,
                                    .space = instruction->space,
                                    .lanes = lanes,
                                    .addresses = addresses};
    if (instruction->is_generic) {
        run_generic(turn, &transfer, role);
        return;
    }
    if (instruction->space != ADAMEM_SPACE_GLOBAL) {
        keep_offsets(addresses, addresses);
    }
    if (instruction->behaviour == ADM_DOES_COPY) {
        run_copy(turn, transfer, role, addresses);
        return;
    }
    transfer.lanes &= instruction->lanes;
    if (instruction->behaviour == ADM_DOES_PREFETCH) {
        /* A prefetch may name any address. */
        transfer.lanes &=
            ~stray_lanes(turn, transfer.space, operation->bytes, transfer.lanes, addresses);
    }
    if (issue(turn, operation, transfer.lanes, addresses) && role == ADM_ROLE_EXECUTE) {
        adm_transfer_values(turn, &transfer);
    }
}
