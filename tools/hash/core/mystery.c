/* Draws a mystery cache from a seed, and times its loads. */
#include "mystery.h"

/* An imaginary cache, so these are no hardware figures. */
enum { HIT_CYCLES = 36, HIT_NOISE = 8, MISS_CYCLES = 200, MISS_NOISE = 64, COURSE_FLIPS = 3 };

static struct anatomy draw_course(uint64_t *state)
{
    struct anatomy hidden = {
        .address_bits = 24, .line_bytes = 64, .sector_bytes = 64, .ways = 4, .masks.count = 6};
    const uint32_t shift = adm_highest_bit(hidden.line_bytes);
    uint64_t used_columns = 0;
    for (uint32_t i = 0; shift + i < hidden.address_bits; i++) {
        uint32_t column = UINT32_C(1) << i;
        while (i >= hidden.masks.count &&
               (adm_popcount(column) != COURSE_FLIPS || used_columns >> column & 1)) {
            column = random_draw(state) % (UINT32_C(1) << hidden.masks.count);
        }
        used_columns |= UINT64_C(1) << column;
        for (uint32_t mask = 0; mask < hidden.masks.count; mask++) {
            hidden.masks.items[mask] |= (uint64_t)(column >> mask & 1) << (shift + i);
        }
    }
    return hidden;
}

static struct anatomy draw_wild(uint64_t *state)
{
    struct anatomy hidden = {.address_bits = 32};
    hidden.line_bytes = UINT32_C(32) << random_draw(state) % 4;
    hidden.sector_bytes = hidden.line_bytes >> random_draw(state) % 3;
    hidden.ways = 1 + random_draw(state) % 16;
    hidden.masks.count = 3 + random_draw(state) % 7;
    while (gf2_rank(&hidden.masks) < hidden.masks.count) {
        for (uint32_t i = 0; i < hidden.masks.count; i++) {
            hidden.masks.items[i] = random_draw(state) & ~(hidden.line_bytes - 1);
        }
    }
    return hidden;
}

enum adamem_status mystery_open(struct mystery *mystery, enum mystery_family family, uint64_t seed,
                                struct adamem_error *error)
{
    const struct anatomy hidden = family == MYSTERY_COURSE ? draw_course(&seed) : draw_wild(&seed);
    const uint64_t lines = (UINT64_C(1) << hidden.address_bits) - hidden.line_bytes;
    *mystery = (struct mystery){.hidden = hidden, .target = random_draw(&seed) & lines};
    enum adamem_status status =
        gf2_make_hash(&hidden.masks, hidden.line_bytes, &mystery->hash, error);
    if (status == ADAMEM_OK) {
        const struct adamem_cache_desc desc = {.size = sizeof desc,
                                               .sets = UINT32_C(1) << hidden.masks.count,
                                               .ways = hidden.ways,
                                               .line_bytes = hidden.line_bytes,
                                               .sector_bytes = hidden.sector_bytes,
                                               .index = mystery->hash};
        status = adamem_cache_create(&desc, &mystery->cache, error);
    }
    if (status != ADAMEM_OK) {
        mystery_close(mystery);
    }
    return status;
}

void mystery_close(struct mystery *mystery)
{
    adamem_cache_destroy(mystery->cache);
    adamem_hash_destroy(mystery->hash);
    *mystery = (struct mystery){0};
}

uint64_t mystery_load(void *mystery, uint64_t address)
{
    struct mystery *self = mystery;
    /* The noise follows the count of loads alone, so it says nothing about the seed. */
    uint64_t state = ++self->loads;
    const uint32_t noise = random_draw(&state);
    return adamem_cache_access(self->cache, ADAMEM_OP_LOAD, address, 1, NULL)
               ? HIT_CYCLES + noise % HIT_NOISE
               : MISS_CYCLES + noise % MISS_NOISE;
}
