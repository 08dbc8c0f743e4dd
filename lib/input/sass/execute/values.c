/* Moves the data of an access between registers and memory. Lanes go in order, the lowest first. */
#include "input/sass/execute/warp.h"

#define MOST_WORDS 4
/* A stack grows down from its top, so it is kept from the top, in rows of 16 bytes for each lane.
 */
#define STACK_PIECE_BYTES 16
#define PHASE_BIT (UINT64_C(1) << 63)

struct mover {
    struct adm_turn *turn;
    const struct adm_transfer *transfer;
    bool writes;
    uint8_t *line; /* of global memory, that was used last */
    uint64_t line_number;
    uint8_t nowhere[STACK_PIECE_BYTES]; /* stands in for memory whose values nothing needs */
    uint32_t results[MOST_WORDS][ADAMEM_LANES];
    uint32_t holds; /* the predicate result */
};

static uint8_t *locate_local(struct adm_turn *turn, uint64_t offset, uint32_t lane)
{
    struct adm_sass_warp *warp = turn->warp;
    size_t row = (size_t)(turn->launch->stack_top - 1 - offset) / STACK_PIECE_BYTES;
    size_t needed = (row + 1) * ADAMEM_LANES * STACK_PIECE_BYTES;
    if (needed > warp->stack_bytes) {
        size_t before = warp->stack_bytes;
        warp->stack = adm_array_grow(warp->stack, &warp->stack_bytes, needed, 1);
        if (needed > warp->stack_bytes) {
            return NULL;
        }
        memset(warp->stack + before, 0, warp->stack_bytes - before);
    }
    return warp->stack + (row * ADAMEM_LANES + lane) * STACK_PIECE_BYTES +
           offset % STACK_PIECE_BYTES;
}

/* An access is aligned, so all its bytes follow this one. */
static inline uint8_t *locate(struct mover *mover, uint32_t lane)
{
    struct adm_turn *turn = mover->turn;
    uint64_t address = mover->transfer->addresses[lane];
    uint8_t *data;
    if (mover->transfer->space == ADAMEM_SPACE_SHARED) {
        return turn->shared ? turn->shared + address : mover->nowhere;
    }
    if (mover->transfer->space == ADAMEM_SPACE_LOCAL) {
        data = locate_local(turn, address, lane);
    } else if (mover->writes && !turn->launch->slice.writes_global &&
               mover->transfer->instruction->behaviour == ADM_DOES_STORE) {
        return mover->nowhere;
    } else {
        if (!mover->line || mover->line_number != address / ADM_MEMORY_LINE_BYTES) {
            mover->line_number = address / ADM_MEMORY_LINE_BYTES;
            mover->line = adm_memory_line(turn->memory, mover->line_number, mover->writes);
        }
        data = mover->line ? mover->line + address % ADM_MEMORY_LINE_BYTES : NULL;
    }
    if (!data) {
        adm_turn_lacks_memory(turn);
    }
    return data ? data : mover->nowhere;
}

static void put(struct mover *mover, uint8_t *data, uint32_t bytes, uint64_t value)
{
    uint64_t before = adm_little_endian(data, bytes);
    adm_put_little_endian(data, bytes, value);
    *mover->turn->changes += before != (value & adm_low_bits(8 * bytes));
}

static void load(struct mover *mover, uint32_t lane)
{
    const struct adm_instruction *instruction = mover->transfer->instruction;
    const uint8_t *data = locate(mover, lane);
    if (instruction->bytes < 4) {
        mover->results[0][lane] = (uint32_t)adm_extend(
            adm_little_endian(data, instruction->bytes), 8U * instruction->bytes,
            adm_is_signed(instruction->modifiers.integer));
    }
    for (size_t word = 0; word < instruction->bytes / 4; word++) {
        mover->results[word][lane] = (uint32_t)adm_little_endian(data + 4 * word, 4);
    }
}

static void store(struct mover *mover, uint32_t lane)
{
    const struct adm_instruction *instruction = mover->transfer->instruction;
    uint8_t *data = locate(mover, lane);
    if (instruction->bytes < 4) {
        put(mover, data, instruction->bytes, adm_word_in(mover->turn, instruction->words, lane));
    }
    for (size_t word = 0; word < instruction->bytes / 4; word++) {
        put(mover, data + 4 * word, 4, adm_word_in(mover->turn, &instruction->words[word], lane));
    }
}

static void copy(struct mover *mover, uint32_t lane)
{
    const struct adm_transfer *transfer = mover->transfer;
    uint32_t bytes = transfer->instruction->bytes;
    uint32_t taken = adm_holds_in(transfer->lanes, lane) ? bytes - transfer->zero_bytes[lane] : 0;
    const uint8_t *from = taken ? locate(mover, lane) : NULL;
    for (uint32_t i = 0; i < bytes; i++) {
        put(mover, mover->turn->shared + transfer->destinations[lane] + i, 1,
            i < taken ? from[i] : 0);
    }
}

/* LDSM and STSM: each of 8 lanes names a row of a matrix of halves, and each lane holds a pair. */
static void move_matrices(struct mover *mover)
{
    const struct adm_instruction *instruction = mover->transfer->instruction;
    const bool is_transposed = instruction->modifiers.flags & ADM_MOD_TRANSPOSE;
    for (uint32_t lanes = mover->transfer->lanes; lanes; lanes &= lanes - 1) {
        uint32_t matrix = adm_lowest_bit(lanes) / 8, row = adm_lowest_bit(lanes) % 8;
        uint8_t *data = locate(mover, adm_lowest_bit(lanes));
        for (uint32_t column = 0; column < 8; column++, data += 2) {
            uint32_t place = is_transposed ? 8 * column + row : 8 * row + column;
            uint32_t lane = place / 2, shift = place % 2 * 16;
            if (mover->writes) {
                put(mover, data, 2,
                    adm_word_in(mover->turn, &instruction->words[matrix], lane) >> shift);
            } else {
                mover->results[matrix][lane] |= (uint32_t)adm_little_endian(data, 2) << shift;
            }
        }
    }
}

static uint64_t operand_of(const struct mover *mover, uint32_t word, uint32_t lane)
{
    const struct adm_word *words = &mover->transfer->instruction->words[word];
    return (uint64_t)adm_word_in(mover->turn, &words[1], lane) << 32 |
           adm_word_in(mover->turn, words, lane);
}

/*
 * An mbarrier's upper word counts arrivals up into its top bit, the phase, and then starts again
 * from what the lower word says. Copies are done at once, so none is ever pending.
 */
static uint64_t after_arrivals(const struct mover *mover, uint64_t state, uint64_t count)
{
    bool is_hopper = mover->turn->launch->kernel->listing->architecture >= 90;
    uint32_t shift = is_hopper ? 43 : 32;
    uint64_t start = is_hopper ? (state >> 1 & 0xfffff) : (state & 0x3fffffff) | 0x40000000;
    uint64_t after = state + (count << shift);
    return (after ^ state) & PHASE_BIT ? after + (start << shift) : after;
}

/* What an atomic leaves in one piece of up to 8 bytes. It may replace the result, `old`. */
static uint64_t updated(struct mover *mover, uint32_t word, uint32_t lane, uint64_t *old)
{
    const struct adm_instruction *instruction = mover->transfer->instruction;
    const uint32_t flags = instruction->modifiers.flags;
    const uint64_t state = *old, operand = operand_of(mover, word, lane);
    bool is_equal = state == (operand & adm_low_bits(8U * instruction->bytes));
    switch (instruction->modifiers.variant) {
    case ADM_COMPARE_AND_STORE:
        *old = is_equal;
        return is_equal ? operand_of(mover, ADM_HIGH + word, lane) : state;
    case ADM_COMPARE_AND_SWAP:
        return is_equal ? operand_of(mover, ADM_HIGH + word, lane) : state;
    case ADM_ARRIVE:
        return after_arrivals(mover, state,
                              flags & ADM_MOD_NO_ARRIVAL        ? 0
                              : flags & ADM_MOD_COUNTED_ARRIVAL ? (uint32_t)operand
                                                                : 1);
    case ADM_CHECK_PHASE:
        mover->holds |= adm_lane_bit_if((state ^ operand << 32) & PHASE_BIT, lane);
        return state;
    default:
        mover->holds |= adm_lane_bit_if(mover->transfer->space == ADAMEM_SPACE_GLOBAL, lane);
        return adm_combine(instruction, state, operand);
    }
}

static void update(struct mover *mover, uint32_t lane)
{
    const uint32_t bytes = mover->transfer->instruction->bytes;
    uint8_t *data = locate(mover, lane);
    for (uint32_t word = 0; 4 * word < bytes; word += 2, data += 8) {
        uint32_t piece = (uint32_t)adm_min(bytes, 8);
        uint64_t old = adm_little_endian(data, piece);
        put(mover, data, piece, updated(mover, word, lane, &old));
        mover->results[word][lane] = (uint32_t)old;
        mover->results[word + 1][lane] = (uint32_t)(old >> 32);
    }
}

/* Of the lanes of a spinning compare-and-store, only the first in each bank gets its try. */
static uint32_t trying_lanes(const struct adm_transfer *transfer)
{
    uint32_t banks = 0, lanes = 0;
    for (uint32_t rest = transfer->lanes; rest; rest &= rest - 1) {
        uint32_t bank = adm_lane_bits[transfer->addresses[adm_lowest_bit(rest)] / 4 % ADAMEM_LANES];
        lanes |= banks & bank ? 0 : rest & (0 - rest);
        banks |= bank;
    }
    return lanes;
}

void adm_transfer_values(struct adm_turn *turn, const struct adm_transfer *transfer)
{
    const struct adm_instruction *instruction = transfer->instruction;
    const enum adm_behaviour behaviour = instruction->behaviour;
    struct mover mover = {.turn = turn,
                          .transfer = transfer,
                          .writes = behaviour >= ADM_DOES_STORE && behaviour != ADM_DOES_COPY};
    uint32_t lanes = transfer->lanes, written = lanes;
    if (behaviour == ADM_DOES_LOAD_MATRIX || behaviour == ADM_DOES_STORE_MATRIX) {
        move_matrices(&mover);
        lanes = 0;
        written = turn->warp->path.lanes;
    } else if (behaviour == ADM_DOES_COPY) {
        lanes = transfer->copying_lanes;
    } else if (instruction->modifiers.flags & ADM_MOD_SPIN) {
        lanes = trying_lanes(transfer);
    }
    for (; lanes; lanes &= lanes - 1) {
        uint32_t lane = adm_lowest_bit(lanes);
        if (behaviour < ADM_DOES_STORE) {
            load(&mover, lane);
        } else if (behaviour == ADM_DOES_STORE) {
            store(&mover, lane);
        } else if (behaviour == ADM_DOES_COPY) {
            copy(&mover, lane);
        } else {
            update(&mover, lane);
        }
    }
    for (uint32_t i = 0; written && i < adm_min(instruction->result_count, MOST_WORDS); i++) {
        adm_write_register(turn->warp, instruction->result + i, mover.results[i], false, written);
    }
    adm_write_predicate(turn->warp, instruction->result_predicates[0], mover.holds, written);
}
