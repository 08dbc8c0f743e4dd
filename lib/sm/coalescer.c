/*
 * The coalescer turns the 32 addresses of a warp into one request for each line that they touch.
 *
 *   lane      0      1      2     ...     31
 *   address   0x100  0x104  0x108 ...  0x17c    ->    line 0x100, sectors 1111
 *
 * split_lanes() is the whole rule: each active lane marks its bytes and sectors in its line.
 * split_span(), split_column() and adm_coalescer_split_rows() give the same lines sooner.
 * Last, adamem_coalescer_wavefronts() says how many cycles L1's tag stage needs for those lines.
 */
#include <adamem/coalescer.h>

#include "sm/lanes.h"
#include "support/bits.h"

#include <stdlib.h>

enum {
    MIN_LINE_BYTES = 16,
    MAX_LINE_BYTES = 128,
    MAX_SECTORS = 8,
    MAX_TAG_BANK_MASKS = 4,
    SLOT_BITS = 8, /* the table of lines seen is at most a quarter full */
    SLOTS = 1 << SLOT_BITS
};

struct adamem_coalescer {
    uint32_t line_bytes;
    uint32_t line_shift;
    uint32_t sector_shift;
    uint32_t tag_bank_mask_count;
    uint64_t tag_bank_masks[MAX_TAG_BANK_MASKS];
    uint64_t bytes_below[MAX_LINE_BYTES + 1][2]; /* entry n: the byte mask of bytes 0 to n - 1 */
};

static enum adamem_status check_desc(const struct adamem_coalescer_desc *desc,
                                     struct adamem_error *error)
{
    if (!adm_is_power_of_two(desc->line_bytes) || desc->line_bytes < MIN_LINE_BYTES ||
        desc->line_bytes > MAX_LINE_BYTES) {
        return adm_fail(error, ADAMEM_INVALID,
                        "coalescer: line_bytes is %u; it must be a power of two from %d to %d",
                        desc->line_bytes, MIN_LINE_BYTES, MAX_LINE_BYTES);
    }
    if (!adm_is_power_of_two(desc->sector_bytes) || desc->sector_bytes > desc->line_bytes ||
        desc->sector_bytes < desc->line_bytes / MAX_SECTORS) {
        return adm_fail(error, ADAMEM_INVALID,
                        "coalescer: sector_bytes is %u; it must be a power of two from %u to %u",
                        desc->sector_bytes, desc->line_bytes / MAX_SECTORS, desc->line_bytes);
    }
    if (desc->tag_bank_mask_count > MAX_TAG_BANK_MASKS ||
        (desc->tag_bank_mask_count > 0 && desc->tag_bank_masks == NULL)) {
        return adm_fail(error, ADAMEM_INVALID, "coalescer: tag_bank_masks must list 0 to %d masks",
                        MAX_TAG_BANK_MASKS);
    }
    return ADAMEM_OK;
}

enum adamem_status adamem_coalescer_create(const struct adamem_coalescer_desc *desc,
                                           struct adamem_coalescer **coalescer,
                                           struct adamem_error *error)
{
    struct adamem_coalescer_desc ours;
    *coalescer = NULL;
    if (!adm_struct_in(&ours, sizeof ours, desc)) {
        return adm_fail(error, ADAMEM_INVALID, "coalescer: the descriptor's size is not set");
    }
    enum adamem_status status = check_desc(&ours, error);
    if (status != ADAMEM_OK) {
        return status;
    }
    struct adamem_coalescer *made = calloc(1, sizeof *made);
    if (made == NULL) {
        return adm_no_memory(error);
    }
    made->line_bytes = ours.line_bytes;
    made->line_shift = adm_lowest_bit(ours.line_bytes);
    made->sector_shift = adm_lowest_bit(ours.sector_bytes);
    made->tag_bank_mask_count = ours.tag_bank_mask_count;
    for (uint32_t i = 0; i < ours.tag_bank_mask_count; i++) {
        made->tag_bank_masks[i] = ours.tag_bank_masks[i];
    }
    for (uint32_t bytes = 0; bytes <= MAX_LINE_BYTES; bytes++) {
        made->bytes_below[bytes][0] = adm_low_bits(bytes);
        made->bytes_below[bytes][1] = bytes > 64 ? adm_low_bits(bytes - 64) : 0;
    }
    *coalescer = made;
    return ADAMEM_OK;
}

void adamem_coalescer_destroy(struct adamem_coalescer *coalescer)
{
    free(coalescer);
}

uint32_t adm_coalescer_line_bytes(const struct adamem_coalescer *coalescer)
{
    return coalescer->line_bytes;
}

/* Marks the bytes from `start` up to, but not including, `end`. */
static inline void mark(const struct adamem_coalescer *coalescer, struct adamem_line *line,
                        uint32_t start, uint32_t end)
{
    line->bytes[0] |= coalescer->bytes_below[end][0] ^ coalescer->bytes_below[start][0];
    line->bytes[1] |= coalescer->bytes_below[end][1] ^ coalescer->bytes_below[start][1];
    line->sectors |= (uint8_t)((2U << ((end - 1) >> coalescer->sector_shift)) -
                               (1U << (start >> coalescer->sector_shift)));
}

static inline uint32_t offset_in_line(const struct adamem_coalescer *coalescer, uint64_t address)
{
    return (uint32_t)address & (coalescer->line_bytes - 1);
}

static uint32_t split_span(const struct adamem_coalescer *coalescer, uint64_t address,
                           uint32_t bytes, uint32_t conflicts, struct adamem_line *lines)
{
    uint32_t start = offset_in_line(coalescer, address);
    uint32_t end = start + bytes;
    uint32_t count = ((end - 1) >> coalescer->line_shift) + 1;
    if (count > ADAMEM_MAX_LINES) {
        return 0;
    }
    address -= start;
    for (uint32_t i = 0; i < count; i++) {
        lines[i] = (struct adamem_line){.address = address, .conflicts = (uint8_t)conflicts};
        mark(coalescer, &lines[i], start, (uint32_t)adm_min(end, coalescer->line_bytes));
        address += coalescer->line_bytes;
        end -= coalescer->line_bytes;
        start = 0;
    }
    return count;
}

/* Every lane has a line to itself and touches the same part of it. */
static uint32_t split_column(const struct adamem_coalescer *coalescer, uint64_t base,
                             uint64_t stride, uint32_t bytes, struct adamem_line *lines)
{
    uint32_t start = offset_in_line(coalescer, base);
    struct adamem_line line = {.address = base - start};
    mark(coalescer, &line, start, start + bytes);
    for (uint32_t lane = 0; lane < ADAMEM_LANES; lane++) {
        lines[lane] = line;
        lines[lane].address += lane * stride;
    }
    return ADAMEM_LANES;
}

uint32_t adm_coalescer_split_rows(const struct adamem_coalescer *coalescer,
                                  const struct adm_rows *rows, uint32_t lane_bytes,
                                  struct adamem_line lines[ADAMEM_MAX_LINES])
{
    const uint32_t row_bytes = rows->stride != 0 ? lane_bytes << rows->shift : lane_bytes;
    struct adamem_line *after_last = lines;
    for (uint32_t lane = 0; lane < ADAMEM_LANES; lane += 1U << rows->shift) {
        uint64_t address = adm_row_address(rows, lane);
        for (uint32_t left = row_bytes; left != 0;) {
            uint32_t start = offset_in_line(coalescer, address);
            uint32_t bytes = (uint32_t)adm_min(left, coalescer->line_bytes - start);
            struct adamem_line *line = lines;
            while (line < after_last && line->address != address - start) {
                line++;
            }
            if (line == after_last) {
                *after_last++ = (struct adamem_line){.address = address - start};
            }
            mark(coalescer, line, start, start + bytes);
            address += bytes;
            left -= bytes;
        }
    }
    return (uint32_t)(after_last - lines);
}

/* The lines found so far, with a hash table over them. */
struct gathering {
    struct adamem_line *lines;
    uint32_t count;
    uint8_t slots[SLOTS]; /* a line's index plus one; zero is free */
};

static inline struct adamem_line *find_line(const struct adamem_coalescer *coalescer,
                                            struct gathering *found, uint64_t address)
{
    uint32_t slot = (uint32_t)adm_short_hash(address >> coalescer->line_shift, SLOT_BITS);
    for (; found->slots[slot] != 0; slot = (slot + 1) % SLOTS) {
        struct adamem_line *line = &found->lines[found->slots[slot] - 1];
        if (line->address == address) {
            return line;
        }
    }
    struct adamem_line *line = &found->lines[found->count++];
    found->slots[slot] = (uint8_t)found->count;
    *line = (struct adamem_line){.address = address};
    return line;
}

/* How many active lanes before this one have its address. */
static uint8_t earlier_twins(const struct adamem_access *access, uint32_t lane)
{
    uint64_t address = adm_lane_address(access, lane);
    uint8_t twins = 0;
    for (uint64_t rest = access->mask & adm_low_bits(lane); rest != 0; rest &= rest - 1) {
        twins += adm_lane_address(access, adm_lowest_bit(rest)) == address;
    }
    return twins;
}

uint32_t adm_coalescer_repeated_sectors(const struct adamem_coalescer *coalescer,
                                        const struct adamem_access *access)
{
    /* A sector is in as many turns as the most lanes that share one address in it. */
    uint64_t sectors[ADAMEM_LANES];
    uint8_t repeats[ADAMEM_LANES] = {0};
    uint32_t count = 0;
    uint32_t total = 0;
    for (uint32_t rest = access->mask; rest != 0; rest &= rest - 1) {
        uint32_t lane = adm_lowest_bit(rest);
        uint32_t i = 0;
        sectors[count] = adm_lane_address(access, lane) >> coalescer->sector_shift;
        while (sectors[i] != sectors[count]) {
            i++;
        }
        count += i == count;
        bool is_new_turn = earlier_twins(access, lane) > repeats[i];
        repeats[i] += is_new_turn;
        total += is_new_turn;
    }
    return total;
}

static uint32_t split_lanes(const struct adamem_coalescer *coalescer,
                            const struct adamem_access *access, struct adamem_line *lines)
{
    struct gathering found = {.lines = lines};
    struct adamem_line *line = NULL;
    bool serialise = adm_lanes_serialise(access);
    for (uint32_t rest = access->mask; rest != 0; rest &= rest - 1) {
        uint32_t lane = adm_lowest_bit(rest);
        uint64_t address = adm_lane_address(access, lane);
        uint32_t start = offset_in_line(coalescer, address);
        uint32_t end = start + access->bytes;
        if (line == NULL || line->address != address - start) {
            line = find_line(coalescer, &found, address - start);
        }
        uint8_t twins = 0;
        /* Only a byte that is already marked can be an earlier lane's address. */
        if (serialise && (line->bytes[start / 64] >> start % 64 & 1) != 0) {
            twins = earlier_twins(access, lane);
            line->conflicts = (uint8_t)adm_max(line->conflicts, twins);
        }
        if (ADM_UNLIKELY(end > coalescer->line_bytes)) {
            mark(coalescer, line, start, coalescer->line_bytes);
            line = find_line(coalescer, &found, line->address + coalescer->line_bytes);
            line->conflicts = (uint8_t)adm_max(line->conflicts, twins);
            end -= coalescer->line_bytes;
            start = 0;
        }
        mark(coalescer, line, start, end);
    }
    return found.count;
}

uint32_t adamem_coalescer_split(const struct adamem_coalescer *coalescer,
                                const struct adamem_access *access,
                                struct adamem_line lines[ADAMEM_MAX_LINES])
{
    struct adamem_access copy;
    access = adm_whole_access(access, &copy);
    if (!adm_access_size_fits(access)) {
        return 0;
    }
    if (access->mask == 0) {
        return split_span(coalescer, access->address, access->bytes, 0, lines);
    }
    uint64_t base;
    uint64_t stride;
    if (adm_even_lanes(access, &base, &stride)) {
        if (stride == access->bytes) {
            return split_span(coalescer, base, ADAMEM_LANES * access->bytes, 0, lines);
        }
        if (stride == 0) {
            uint32_t conflicts = adm_lanes_serialise(access) ? ADAMEM_LANES - 1 : 0;
            return split_span(coalescer, base, access->bytes, conflicts, lines);
        }
        if (offset_in_line(coalescer, stride) == 0 &&
            offset_in_line(coalescer, base) + access->bytes <= coalescer->line_bytes) {
            return split_column(coalescer, base, stride, access->bytes, lines);
        }
    }
    return split_lanes(coalescer, access, lines);
}

static inline uint32_t parity(uint64_t value)
{
#if defined(__GNUC__)
    return (uint32_t)__builtin_parityll(value);
#else
    return adm_popcount(value) & 1;
#endif
}

uint32_t adamem_coalescer_wavefronts(const struct adamem_coalescer *coalescer,
                                     const struct adamem_line *lines, uint32_t count)
{
    if (count <= 1) {
        return count;
    }
    uint32_t lines_in_bank[1 << MAX_TAG_BANK_MASKS] = {0};
    uint32_t most = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t bank = 0;
        for (uint32_t bit = 0; bit < coalescer->tag_bank_mask_count; bit++) {
            bank |= parity(lines[i].address & coalescer->tag_bank_masks[bit]) << bit;
        }
        most = (uint32_t)adm_max(most, ++lines_in_bank[bank]);
    }
    return most;
}
