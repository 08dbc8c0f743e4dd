/*
 * The layout of local memory. Lanes show the same offset but own different bytes: word w of a warp
 * is one row of 32 words. A run of rows stays together, so that a small stack takes few pages.
 */
#include "sm/lanes.h"

enum {
    WORD_BYTES = 4,
    ROW_BYTES = WORD_BYTES * ADAMEM_LANES,
    RUN_ROWS = 256,
    RUNS = 512,
    /* More than any GPU has warp slots, and a prime, so that runs do not share cache sets. */
    SLOT_STRIDE = 1048583
};

/* Above any address that a program is given. */
#define LOCAL_BASE (UINT64_C(0xfe) << 56)

static uint64_t row_address(uint32_t slot, uint64_t word)
{
    uint64_t run = word / RUN_ROWS % RUNS * SLOT_STRIDE + slot;
    return LOCAL_BASE + (run * RUN_ROWS + word % RUN_ROWS) * ROW_BYTES;
}

static uint32_t merge(struct adamem_line *lines, uint32_t count, const struct adamem_line *line)
{
    for (uint32_t i = 0; i < count; i++) {
        if (lines[i].address == line->address) {
            lines[i].bytes[0] |= line->bytes[0];
            lines[i].bytes[1] |= line->bytes[1];
            lines[i].sectors |= line->sectors;
            return count;
        }
    }
    lines[count] = *line;
    return count + 1;
}

uint32_t adm_local_split(const struct adamem_coalescer *coalescer,
                         const struct adamem_access *access, uint32_t slot,
                         struct adamem_line lines[ADM_MAX_LOCAL_LINES])
{
    uint32_t count = 0;
    for (uint32_t word = 0;; word++) {
        /* An access of less than a word keeps its bytes; any other takes the words it touches. */
        uint64_t addresses[ADAMEM_LANES] = {0};
        struct adamem_access row = {.size = sizeof row, .op = access->op, .lanes = addresses};
        row.bytes = access->bytes <= WORD_BYTES / 2 ? access->bytes : WORD_BYTES;
        for (uint32_t left = access->mask; left != 0; left &= left - 1) {
            uint32_t lane = adm_lowest_bit(left);
            uint64_t offset = adm_lane_address(access, lane);
            if (word * WORD_BYTES < offset % WORD_BYTES + access->bytes) {
                uint64_t within =
                    word == 0 ? adm_min(offset % WORD_BYTES, WORD_BYTES - row.bytes) : 0;
                addresses[lane] =
                    row_address(slot, offset / WORD_BYTES + word) + lane * WORD_BYTES + within;
                row.mask |= 1U << lane;
            }
        }
        if (row.mask == 0) {
            return count;
        }
        struct adamem_line split[ADAMEM_MAX_LINES];
        uint32_t split_count = adamem_coalescer_split(coalescer, &row, split);
        for (uint32_t i = 0; i < split_count; i++) {
            count = merge(lines, count, &split[i]);
        }
    }
}
