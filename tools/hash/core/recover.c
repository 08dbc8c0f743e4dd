/* Recovering a cache's geometry and XOR hash. Everything is compared with the set of address 0. */
#include <inttypes.h>

#include "timing.h"

enum { TRIALS = 64 };

struct search {
    struct stopwatch *watch;
    struct anatomy *found;
    struct eviction_set rivals;       /* of address 0; alone they fill its set exactly */
    uint64_t basis[ADAMEM_MAX_MASKS]; /* the address bit that stands for each index bit */
};

static uint32_t find_sector_bytes(struct stopwatch *watch)
{
    uint32_t bytes = 1;
    timing_misses(watch, 0);
    while (adm_highest_bit(bytes) + 1 < watch->address_bits && bytes < UINT32_C(1) << 30 &&
           !timing_misses(watch, bytes)) {
        bytes *= 2;
    }
    timing_say(watch,
               "After a load of 0x0, the first address to miss is 0x%" PRIx32
               ": a miss fetches %" PRIu32 " bytes.",
               bytes, bytes);
    return bytes;
}

static bool is_in_line_zero(struct search *search, uint64_t address)
{
    struct eviction_set *rivals = &search->rivals;
    if (!timing_overflows(search->watch, address, rivals->items, rivals->count)) {
        return false;
    }
    /* It is in the set. If it is also the same line, it needs no way of its own beside 0. */
    const uint64_t rival = rivals->items[0];
    rivals->items[0] = 0;
    const bool needs_a_way = timing_overflows(search->watch, address, rivals->items, rivals->count);
    rivals->items[0] = rival;
    return !needs_a_way;
}

static uint32_t find_line_bytes(struct search *search)
{
    uint32_t bytes = search->found->sector_bytes;
    while (bytes < UINT32_C(1) << 30 && is_in_line_zero(search, bytes)) {
        bytes *= 2;
    }
    timing_say(search->watch,
               "Addresses below 0x%" PRIx32 " share one way with 0x0: a line has %" PRIu32
               " bytes.",
               bytes, bytes);
    return bytes;
}

static bool is_in_set_zero(struct search *search, uint64_t address)
{
    for (uint32_t i = 0; i < search->rivals.count; i++) {
        if ((address ^ search->rivals.items[i]) < search->found->line_bytes) {
            return true;
        }
    }
    return timing_overflows(search->watch, address, search->rivals.items, search->rivals.count);
}

/* The address, made of basis bits, that lies in a given set. */
static uint64_t address_of(const struct search *search, uint32_t set)
{
    uint64_t address = 0;
    for (uint32_t i = 0; i < search->found->masks.count; i++) {
        address |= set >> i & 1 ? search->basis[i] : 0;
    }
    return address;
}

/* Finds the basis bits that cancel this bit, or else makes it one. False if there are too many. */
static bool place_bit(struct search *search, uint32_t number)
{
    struct masks *masks = &search->found->masks;
    const uint64_t bit = UINT64_C(1) << number;
    for (uint32_t set = 0; set < UINT32_C(1) << masks->count; set++) {
        if (is_in_set_zero(search, bit | address_of(search, set))) {
            for (uint32_t i = 0; i < masks->count; i++) {
                masks->items[i] |= set >> i & 1 ? bit : 0;
            }
            if (set != 0) {
                timing_say(search->watch,
                           "Bit %" PRIu32 ": 0x%" PRIx64 " is back in the set of 0x0, so it flips "
                           "the index bits 0x%" PRIx32 ".",
                           number, bit | address_of(search, set), set);
            }
            return true;
        }
    }
    if (masks->count == ADAMEM_MAX_MASKS || search->watch->loads >= search->watch->max_loads) {
        return false;
    }
    timing_say(search->watch,
               "Bit %" PRIu32 ": no lower bits cancel it, so it becomes index bit %" PRIu32 ".",
               number, masks->count);
    search->basis[masks->count] = masks->items[masks->count] = bit;
    masks->count++;
    return true;
}

/* Single bits cannot show that a hash is linear, so this predicts the sets of scattered lines. */
static bool predicts_sets(struct search *search, const struct adamem_hash *hash)
{
    const uint32_t count = search->found->masks.count;
    for (uint64_t i = 1; i <= TRIALS; i++) {
        const uint64_t address = adm_short_hash(i, search->found->address_bits);
        const uint64_t cancelled = address ^ address_of(search, adamem_hash_index(hash, address));
        if (!is_in_set_zero(search, cancelled) ||
            (count > 0 && is_in_set_zero(search, cancelled ^ search->basis[i % count]))) {
            return false;
        }
    }
    timing_say(search->watch,
               "The other bits change nothing. The %" PRIu32 " masks make %" PRIu32
               " sets, and predict the sets of %d scattered addresses.",
               count, UINT32_C(1) << count, TRIALS);
    return true;
}

static enum adamem_status find_masks(struct search *search, struct adamem_error *error)
{
    const struct anatomy *found = search->found;
    struct adamem_hash *hash;
    bool explained = true;
    for (uint32_t bit = adm_highest_bit(found->line_bytes); bit < found->address_bits && explained;
         bit++) {
        explained = place_bit(search, bit);
    }
    ADM_TRY(gf2_make_hash(&found->masks, found->line_bytes, &hash, error));
    explained = explained && predicts_sets(search, hash);
    adamem_hash_destroy(hash);
    if (search->watch->loads >= search->watch->max_loads) {
        return adm_fail(error, ADAMEM_INVALID, "gave up after %" PRIu64 " loads",
                        search->watch->loads);
    }
    return explained ? ADAMEM_OK
                     : adm_fail(error, ADAMEM_INVALID,
                                "no XOR masks explain the latencies: the hash is not linear");
}

enum adamem_status timing_recover(struct stopwatch *watch, struct anatomy *found,
                                  struct adamem_error *error)
{
    struct search search = {.watch = watch, .found = found};
    *found = (struct anatomy){.address_bits = watch->address_bits};
    ADM_TRY(timing_calibrate(watch, error));
    found->sector_bytes = find_sector_bytes(watch);
    ADM_TRY(timing_evict(watch, 0, found->sector_bytes, &search.rivals, error));
    found->ways = search.rivals.count;
    timing_say(watch, "So a set has %" PRIu32 " %s.", found->ways,
               found->ways == 1 ? "way" : "ways");
    found->line_bytes = find_line_bytes(&search);
    return find_masks(&search, error);
}
