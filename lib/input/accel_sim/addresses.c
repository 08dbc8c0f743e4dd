/* Decodes the three address modes and the lists of TMA copies. */
#include "input/accel_sim/addresses.h"

#include "input/reader/lanes.h"
#include "input/sass/opcodes.h"
#include "support/scan.h"

enum mode { MODE_LIST, MODE_STRIDE, MODE_DELTAS, MODE_BULK_LIST, MODE_BULK_DELTAS };

/* Every tracer that writes TMA lines ends them with this many immediates. */
#define BULK_IMMEDIATES 2

/* The value of four hex digits, or more than 0xffff if one is none. */
static inline uint32_t four_digits(const char *at)
{
    return adm_hex_digit(at[0]) << 12 | adm_hex_digit(at[1]) << 8 | adm_hex_digit(at[2]) << 4 |
           adm_hex_digit(at[3]);
}

static inline const char *scan_address(const char *at, uint64_t *address)
{
    /* Nearly every global address has 12 digits. The stream's slack allows looking ahead. */
    static const char start[] = " 0x";
    const size_t length = sizeof start - 1 + 12;
    if (at && memcmp(at, start, sizeof start - 1) == 0 && at[length] == ' ') {
        uint64_t high = four_digits(at + 3);
        uint64_t middle = four_digits(at + 7);
        uint64_t low = four_digits(at + 11);
        if ((high | middle | low) <= 0xffff) {
            *address = high << 32 | middle << 16 | low;
            return at + length;
        }
    }
    return adm_whole_word(adm_scan_hex(at, address));
}

static inline const char *scan_step(const char *at, uint64_t *step)
{
    return adm_whole_word(adm_scan_signed(at, step));
}

/* The trace's base and stride count active lanes; the model's count all lanes. */
static bool set_stride(struct adamem_instruction *instruction, uint64_t base, uint64_t stride)
{
    uint32_t first = adm_lowest_bit(instruction->mask);
    uint32_t run = instruction->mask >> first;
    if ((run & (run + 1)) != 0 || stride + INT32_MAX > 2 * (uint64_t)INT32_MAX) {
        return false;
    }
    instruction->stride = (int32_t)((int64_t)(stride + INT32_MAX) - INT32_MAX);
    instruction->at.base = base - first * stride;
    return true;
}

const char *adm_addresses_scan(const char *at, struct adamem_instruction *instruction,
                               uint64_t lanes[ADAMEM_LANES])
{
    at = adm_skip_blanks(at);
    unsigned mode = adm_hex_digit(*at);
    if (mode > MODE_DELTAS || !adm_ends_word(*++at)) {
        return NULL;
    }
    uint32_t mask = instruction->mask;
    if (mask == 0) {
        return at;
    }
    uint64_t address = 0;
    uint64_t step = 0;
    at = scan_address(at, &address);
    if (mode == MODE_STRIDE) {
        at = scan_step(at, &step);
    }
    bool one_lane = (mask & (mask - 1)) == 0;
    if (!at || ((mode == MODE_STRIDE || one_lane) && set_stride(instruction, address, step))) {
        return at;
    }
    instruction->stride = ADAMEM_STRIDE_LIST;
    instruction->at.lanes = lanes;
    lanes[adm_lowest_bit(mask)] = address;
    for (uint32_t rest = mask & (mask - 1); rest && at; rest &= rest - 1) {
        if (mode == MODE_DELTAS) {
            at = scan_step(at, &step);
        } else if (mode == MODE_LIST) {
            at = scan_address(at, &address);
        }
        address += step;
        lanes[adm_lowest_bit(rest)] = address;
    }
    return at;
}

static bool is_in_window(uint64_t address, uint64_t base)
{
    return base != 0 && address - base < ADM_WINDOW_BYTES;
}

void adm_addresses_split(const struct adamem_instruction *instruction,
                         const struct adm_header *header, uint32_t masks[3])
{
    masks[ADAMEM_SPACE_GLOBAL] = masks[ADAMEM_SPACE_SHARED] = masks[ADAMEM_SPACE_LOCAL] = 0;
    for (uint32_t rest = instruction->mask; rest; rest &= rest - 1) {
        uint32_t lane = adm_lowest_bit(rest);
        uint64_t address = adm_lane_address(instruction, lane);
        enum adamem_space space = ADAMEM_SPACE_GLOBAL;
        if (is_in_window(address, header->shared_base)) {
            space = ADAMEM_SPACE_SHARED;
        } else if (is_in_window(address, header->local_base)) {
            space = ADAMEM_SPACE_LOCAL;
        }
        masks[space] |= UINT32_C(1) << lane;
    }
}

/* Outside the window, the high bits of a shared address name a block of the cluster. */
static uint64_t to_offset(uint64_t address, uint64_t base)
{
    return is_in_window(address, base) ? address - base : address % ADM_WINDOW_BYTES;
}

void adm_addresses_to_offsets(struct adamem_instruction *instruction,
                              const struct adm_header *header, uint64_t lanes[ADAMEM_LANES])
{
    uint32_t mask = instruction->mask;
    if (mask == 0) {
        return;
    }
    bool shared = instruction->operation->space == ADAMEM_SPACE_SHARED;
    uint64_t base = shared ? header->shared_base : header->local_base;
    if (instruction->stride != ADAMEM_STRIDE_LIST) {
        uint64_t first = adm_lane_address(instruction, adm_lowest_bit(mask));
        uint64_t last = adm_lane_address(instruction, adm_highest_bit(mask));
        uint64_t window = first - to_offset(first, base);
        if (last - window < ADM_WINDOW_BYTES) {
            instruction->at.base -= window;
            return;
        }
    }
    for (uint32_t rest = mask; rest; rest &= rest - 1) {
        uint32_t lane = adm_lowest_bit(rest);
        lanes[lane] = to_offset(adm_lane_address(instruction, lane), base);
    }
    instruction->stride = ADAMEM_STRIDE_LIST;
    instruction->at.lanes = lanes;
}

bool adm_addresses_are_shared(const struct adamem_instruction *instruction,
                              const struct adm_header *header)
{
    for (uint32_t rest = instruction->mask; rest; rest &= rest - 1) {
        uint64_t address = adm_lane_address(instruction, adm_lowest_bit(rest));
        if (!adm_is_shared_offset(address) && !is_in_window(address, header->shared_base)) {
            return false;
        }
    }
    return instruction->mask != 0;
}

static uint64_t count_numbers(const char *at)
{
    uint64_t count = 0;
    for (at = adm_skip_blanks(at); *at == '-' || adm_hex_digit(*at) < 10; count++) {
        at = adm_skip_blanks(adm_skip_word(at));
    }
    return count;
}

bool adm_bulk_start(const char *at, struct adm_bulk *bulk)
{
    uint64_t ignored = 0;
    uint64_t multicast = 0;
    uint64_t mode = 0;
    *bulk = (struct adm_bulk){0};
    /* The barrier, the multicast flag and mask, and the bytes in and out of bounds. */
    at = scan_step(scan_address(at, &ignored), &multicast);
    at = multicast ? scan_address(at, &ignored) : at;
    at = scan_step(scan_step(scan_step(at, &ignored), &ignored), &mode);
    bulk->deltas = mode == MODE_BULK_DELTAS;
    at = bulk->deltas ? scan_address(at, &bulk->address) : at;
    bulk->at = adm_whole_word(adm_scan_decimal(at, &bulk->left));
    if (!bulk->at || (mode != MODE_BULK_LIST && mode != MODE_BULK_DELTAS)) {
        return false;
    }
    /* The count includes elements that are out of bounds, which the list leaves out. */
    uint64_t listed = adm_max(count_numbers(bulk->at), BULK_IMMEDIATES) - BULK_IMMEDIATES;
    bulk->left = adm_min(bulk->left, listed + (bulk->address != 0));
    return true;
}

bool adm_bulk_take(struct adm_bulk *bulk, struct adamem_instruction *instruction,
                   uint64_t lanes[ADAMEM_LANES])
{
    uint32_t count = (uint32_t)adm_min(bulk->left, ADAMEM_LANES);
    for (uint32_t lane = 0; lane < count; lane++) {
        uint64_t step = 0;
        if (!bulk->deltas) {
            bulk->at = scan_address(bulk->at, &bulk->address);
        } else if (bulk->started) {
            bulk->at = scan_step(bulk->at, &step);
        }
        bulk->started = true;
        lanes[lane] = bulk->address += step;
    }
    bulk->left -= count;
    instruction->mask = (uint32_t)adm_low_bits(count);
    instruction->stride = ADAMEM_STRIDE_LIST;
    instruction->at.lanes = lanes;
    return bulk->at != NULL;
}
