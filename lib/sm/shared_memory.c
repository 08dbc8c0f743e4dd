/*
 * Shared memory is a row of banks, and consecutive words lie in consecutive banks. Each bank gives
 * one word a cycle, to any number of lanes. One such cycle of all the banks is a wavefront.
 *
 *   bank    0   1   2  ...  31
 *   word    0   1   2  ...  31       lanes at words 0, 1, 2 ...   take 1 wavefront
 *          32  33  34  ...  63       lanes at words 0, 32, 64 ... take 32: a bank conflict
 *
 * cost_of_lanes() cuts a wide access into phases of fewer lanes, and add_phase() counts the words
 * that a phase needs from each bank. is_free_of_conflicts() and cost_of_even_lanes() give the same
 * answer sooner for common patterns.
 */
#include <adamem/shared_memory.h>

#include "sm/lanes.h"
#include "support/bits.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_BANKS = 256,
    /* A merged pair of phases holds 64 words if its lanes are aligned, and 32 more if not. */
    MAX_PHASE_WORDS = 3 * ADAMEM_LANES,
    SLOT_BITS = 8,
    SLOTS = 1 << SLOT_BITS
};

struct adamem_shared_memory {
    uint32_t banks;
    uint32_t word_shift;
    bool banks_are_power_of_two;
};

struct cost {
    uint32_t wavefronts;
    uint32_t ideal;
};

enum adamem_status adamem_shared_memory_create(const struct adamem_shared_memory_desc *desc,
                                               struct adamem_shared_memory **memory,
                                               struct adamem_error *error)
{
    struct adamem_shared_memory_desc ours;
    *memory = NULL;
    if (!adm_struct_in(&ours, sizeof ours, desc)) {
        return adm_fail(error, ADAMEM_INVALID, "shared memory: the descriptor's size is not set");
    }
    if (ours.banks < 1 || ours.banks > MAX_BANKS) {
        return adm_fail(error, ADAMEM_INVALID, "shared memory: banks is %u; it must be 1 to %d",
                        ours.banks, MAX_BANKS);
    }
    if (!adm_is_power_of_two(ours.bank_bytes)) {
        return adm_fail(error, ADAMEM_INVALID,
                        "shared memory: bank_bytes is %u; it must be a power of two",
                        ours.bank_bytes);
    }
    *memory = malloc(sizeof **memory);
    if (*memory == NULL) {
        return adm_no_memory(error);
    }
    **memory = (struct adamem_shared_memory){
        .banks = ours.banks,
        .word_shift = adm_lowest_bit(ours.bank_bytes),
        .banks_are_power_of_two = adm_is_power_of_two(ours.banks),
    };
    return ADAMEM_OK;
}

void adamem_shared_memory_destroy(struct adamem_shared_memory *memory)
{
    free(memory);
}

uint64_t adm_shared_memory_word_mask(const struct adamem_shared_memory *memory)
{
    return adm_low_bits(memory->word_shift);
}

static inline uint32_t words_touched(const struct adamem_shared_memory *memory, uint64_t address,
                                     uint32_t bytes)
{
    uint64_t offset = address & adm_low_bits(memory->word_shift);
    return (uint32_t)((offset + bytes - 1) >> memory->word_shift) + 1;
}

/* The wavefronts of so many words, were they spread evenly over the banks. */
static inline uint32_t spread_evenly(const struct adamem_shared_memory *memory, uint32_t words)
{
    return words <= memory->banks ? 1 : (words + memory->banks - 1) / memory->banks;
}

/* Log2 of the number of phases: the words in a lane's width, rounded up to a power of two. */
static inline uint32_t phase_shift(const struct adamem_shared_memory *memory, uint32_t bytes)
{
    uint32_t extra_words = (bytes - 1) >> memory->word_shift;
    return extra_words == 0 ? 0 : adm_highest_bit(extra_words) + 1;
}

/* Whether every active lane has the address of lane ^ `distance`, or that lane is inactive. */
static bool neighbours_agree(const struct adamem_access *access, uint32_t distance)
{
    for (uint32_t rest = access->mask; rest != 0; rest &= rest - 1) {
        uint32_t lane = adm_lowest_bit(rest);
        uint32_t other = lane ^ distance;
        if (other > lane && (access->mask >> other & 1) != 0 &&
            adm_lane_address(access, lane) != adm_lane_address(access, other)) {
            return false;
        }
    }
    return true;
}

/*
 * The words of one phase. Each bank remembers its first word, so that the hash table is touched
 * only where there is a conflict.
 */
struct phase {
    uint32_t words;
    uint32_t most;
    uint32_t later_count;
    uint8_t words_in_bank[MAX_BANKS];
    uint8_t slots[SLOTS]; /* an index into later_words plus one; zero is free */
    uint64_t first_word[MAX_BANKS];
    uint64_t later_words[MAX_PHASE_WORDS];
};

/* Remembers a word that is not its bank's first; false if it was there already. */
static bool add_later_word(struct phase *phase, uint64_t word)
{
    if (phase->later_count == 0) {
        memset(phase->slots, 0, sizeof phase->slots);
    }
    uint32_t slot = (uint32_t)adm_short_hash(word, SLOT_BITS);
    for (; phase->slots[slot] != 0; slot = (slot + 1) % SLOTS) {
        if (phase->later_words[phase->slots[slot] - 1] == word) {
            return false;
        }
    }
    phase->later_words[phase->later_count++] = word;
    phase->slots[slot] = (uint8_t)phase->later_count;
    return true;
}

static inline void add_word(const struct adamem_shared_memory *memory, struct phase *phase,
                            uint64_t word, bool serialise)
{
    uint64_t bank =
        memory->banks_are_power_of_two ? word & (memory->banks - 1) : word % memory->banks;
    if (phase->words_in_bank[bank] == 0) {
        phase->first_word[bank] = word;
    } else if (!serialise && (phase->first_word[bank] == word || !add_later_word(phase, word))) {
        return;
    }
    phase->words++;
    phase->most = (uint32_t)adm_max(phase->most, ++phase->words_in_bank[bank]);
}

static void add_phase(const struct adamem_shared_memory *memory, const struct adamem_access *access,
                      uint32_t lanes, struct cost *cost)
{
    struct phase phase;
    phase.words = 0;
    phase.most = 0;
    phase.later_count = 0;
    memset(phase.words_in_bank, 0, memory->banks);
    bool serialise = adm_lanes_serialise(access);
    for (; lanes != 0; lanes &= lanes - 1) {
        uint64_t address = adm_lane_address(access, adm_lowest_bit(lanes));
        for (uint32_t left = words_touched(memory, address, access->bytes); left > 0; left--) {
            add_word(memory, &phase, address >> memory->word_shift, serialise);
            address += UINT64_C(1) << memory->word_shift;
        }
    }
    cost->wavefronts += phase.most;
    cost->ideal += spread_evenly(memory, phase.words);
}

/*
 * A quick proof that a phase takes one wavefront, as most do: each lane lies in one aligned group
 * of banks as wide as itself, and the lanes that share a group share their place in memory.
 */
static bool is_free_of_conflicts(const struct adamem_shared_memory *memory,
                                 const struct adamem_access *access, uint32_t lanes)
{
    uint32_t phases_log2 = phase_shift(memory, access->bytes);
    uint64_t groups = memory->banks >> phases_log2;
    if (access->lanes == NULL || !memory->banks_are_power_of_two || groups - 1 >= 64 ||
        adm_lanes_serialise(access)) {
        return false;
    }
    uint32_t shift = memory->word_shift + phases_log2;
    uint64_t places[64];
    uint64_t taken = 0;
    uint64_t crossed = 0;
    for (; lanes != 0; lanes &= lanes - 1) {
        uint64_t address = access->lanes[adm_lowest_bit(lanes)];
        uint64_t place = address >> shift;
        uint64_t group = place & (groups - 1);
        crossed |= address ^ (address + access->bytes - 1);
        if ((taken >> group & 1) != 0 && places[group] != place) {
            return false;
        }
        taken |= UINT64_C(1) << group;
        places[group] = place;
    }
    return crossed >> shift == 0;
}

static struct cost cost_of_lanes(const struct adamem_shared_memory *memory,
                                 const struct adamem_access *access)
{
    uint32_t lanes_per_phase = ADAMEM_LANES >> phase_shift(memory, access->bytes);
    if (lanes_per_phase < ADAMEM_LANES && access->op == ADAMEM_OP_LOAD &&
        (neighbours_agree(access, 1) || neighbours_agree(access, 2))) {
        lanes_per_phase *= 2;
    }
    struct cost cost = {0};
    for (uint32_t first = 0; first < ADAMEM_LANES; first += lanes_per_phase) {
        uint32_t lanes = access->mask & (uint32_t)(adm_low_bits(lanes_per_phase) << first);
        if (lanes != 0 && is_free_of_conflicts(memory, access, lanes)) {
            cost.wavefronts++;
            cost.ideal++;
        } else if (lanes != 0) {
            add_phase(memory, access, lanes, &cost);
        }
    }
    return cost;
}

/*
 * A closed form for evenly spaced lanes that each lie in one aligned group of banks. Such lanes
 * come back to a group after a period that the stride's lowest set bit decides.
 */
static bool cost_of_even_lanes(const struct adamem_shared_memory *memory,
                               const struct adamem_access *access, struct cost *cost)
{
    uint64_t base;
    uint64_t stride;
    if (!memory->banks_are_power_of_two || memory->banks < ADAMEM_LANES ||
        !adm_even_lanes(access, &base, &stride)) {
        return false;
    }
    uint32_t phases_log2 = phase_shift(memory, access->bytes);
    uint32_t phases = 1U << phases_log2;
    uint32_t group_shift = memory->word_shift + phases_log2;
    uint64_t within_group = adm_low_bits(group_shift);
    if ((stride & within_group) != 0 || (base & within_group) + access->bytes - 1 > within_group) {
        return false;
    }
    if (stride == 0) {
        cost->ideal = access->op == ADAMEM_OP_LOAD && phases > 1 ? phases / 2 : phases;
        cost->wavefronts = cost->ideal;
        return !adm_lanes_serialise(access);
    }
    uint32_t groups = memory->banks >> phases_log2;
    uint32_t period = groups >> adm_lowest_bit((stride >> group_shift) | groups);
    cost->wavefronts = (uint32_t)adm_max(phases, ADAMEM_LANES >> adm_lowest_bit(period));
    cost->ideal = phases;
    return true;
}

uint32_t adamem_shared_memory_wavefronts(const struct adamem_shared_memory *memory,
                                         const struct adamem_access *access, uint32_t *ideal)
{
    struct adamem_access copy;
    struct cost cost;
    access = adm_whole_access(access, &copy);
    if (!adm_access_size_fits(access)) {
        cost = (struct cost){0};
    } else if (access->mask == 0) {
        cost.ideal = spread_evenly(memory, words_touched(memory, access->address, access->bytes));
        cost.wavefronts = cost.ideal;
    } else if (!cost_of_even_lanes(memory, access, &cost)) {
        cost = cost_of_lanes(memory, access);
    }
    if (ideal != NULL) {
        *ideal = cost.ideal;
    }
    return cost.wavefronts;
}
