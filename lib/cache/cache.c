/* Making a tag store, and the public functions of one that stands alone. */
#include "cache/cache.h"

#include "engine/part.h"

#include <stdlib.h>

uint64_t adamem_cache_flush(struct adamem_cache *cache)
{
    return adm_cache_flush(cache, NULL, NULL);
}

void adm_cache_resize(struct adamem_cache *cache, uint32_t sets, uint32_t ways, uint32_t lines)
{
    (void)adamem_cache_flush(cache);
    cache->set_count = sets;
    cache->event.ways = cache->ways = ways;
    cache->own_ways = lines / sets;
    cache->spare_lines = lines % sets;
}

bool adamem_cache_view(const struct adamem_cache *cache, uint32_t set_index, uint32_t way,
                       struct adamem_cache_way *view)
{
    if (set_index >= cache->desc.sets || way >= cache->desc.ways) {
        return false;
    }
    struct adm_set *set = adm_set_at(cache, set_index);
    const struct adm_line *line = &adm_set_lines(cache, set)[way];
    struct adamem_cache_way seen = {.used = way < set->used_ways,
                                    .queued = line->fifo_place != 0,
                                    .address = line->address,
                                    .valid = line->valid,
                                    .dirty = line->dirty,
                                    .partial = line->partial,
                                    .state = adm_set_states(cache, set)[way]};
    adm_struct_out(view, &seen, sizeof seen);
    return true;
}

static uint32_t round_up(size_t bytes, uint32_t step)
{
    return (uint32_t)adm_divide_up(bytes, step) * step;
}

enum adamem_status adm_cache_init(struct adamem_cache *cache, const struct adamem_cache_desc *given,
                                  uint32_t unit, struct adm_arena *arena,
                                  struct adamem_error *error)
{
    struct adamem_cache_desc desc;
    struct adamem_policy policy;
    (void)adm_struct_in(&desc, sizeof desc, given);
    (void)adm_struct_in(&policy, sizeof policy,
                        desc.policy != NULL ? desc.policy : adamem_policy_find("lru"));
    desc.sector_bytes = desc.sector_bytes != 0 ? desc.sector_bytes : desc.line_bytes;
    ADM_REQUIRE("cache", desc.sets >= 1 && desc.ways >= 1 && desc.ways <= ADM_MAX_WAYS);
    ADM_REQUIRE("cache", desc.sets <= UINT32_MAX / desc.ways);
    ADM_REQUIRE("cache",
                adm_is_power_of_two(desc.line_bytes) && adm_is_power_of_two(desc.sector_bytes));
    ADM_REQUIRE("cache", adm_within(desc.line_bytes / desc.sector_bytes, 1, ADAMEM_MAX_SECTORS));
    ADM_REQUIRE("cache",
                desc.index == NULL || adamem_hash_describe(desc.index)->count <= desc.sets);
    ADM_REQUIRE("cache", policy.insert != NULL && policy.victim != NULL);
    ADM_REQUIRE("cache", (policy.create == NULL) == (policy.destroy == NULL));

    cache->desc = desc;
    cache->state_offset = round_up(sizeof(struct adm_set) + desc.ways, 8);
    cache->line_offset =
        round_up(cache->state_offset + desc.ways * sizeof(uint32_t), sizeof(struct adm_line));
    cache->set_bytes =
        round_up(cache->line_offset + desc.ways * sizeof(struct adm_line), ADM_HOST_LINE_BYTES);
    cache->sets = adm_arena_take(arena, desc.sets, cache->set_bytes);
    cache->eligible = adm_arena_take(arena, desc.ways, sizeof *cache->eligible);
    cache->stored_bytes =
        adm_arena_take(arena, (uint64_t)desc.sets * desc.ways, sizeof *cache->stored_bytes);
    cache->line_shift = adm_lowest_bit(desc.line_bytes);
    for (uint32_t i = 0; i < desc.line_bytes / desc.sector_bytes; i++) {
        struct adamem_request sector;
        adm_request_span(&sector, i * desc.sector_bytes, desc.sector_bytes, desc.line_bytes,
                         desc.sector_bytes);
        memcpy(cache->sector_bytes[i], sector.bytes, sizeof sector.bytes);
    }
    cache->all_sectors = (uint32_t)adm_low_bits(desc.line_bytes / desc.sector_bytes);
    cache->event =
        (struct adamem_policy_event){.size = sizeof cache->event, .seed = desc.seed, .unit = unit};
    adm_cache_resize(cache, desc.sets, desc.ways, desc.sets * desc.ways);
    if (arena->failed ||
        (policy.create != NULL &&
         (policy.context = policy.create(policy.context, desc.sets, desc.ways)) == NULL)) {
        arena->failed = false;
        return adm_no_memory(error);
    }
    cache->policy = policy;
    return ADAMEM_OK;
}

void adm_cache_finish(struct adamem_cache *cache)
{
    if (cache->policy.destroy != NULL) {
        cache->policy.destroy(cache->policy.context);
    }
}

enum adamem_status adamem_cache_create(const struct adamem_cache_desc *desc,
                                       struct adamem_cache **cache, struct adamem_error *error)
{
    *cache = calloc(1, sizeof **cache);
    if (*cache == NULL) {
        return adm_no_memory(error);
    }
    enum adamem_status status = adm_cache_init(*cache, desc, 0, &(*cache)->arena, error);
    if (status != ADAMEM_OK) {
        adamem_cache_destroy(*cache);
        *cache = NULL;
    }
    return status;
}

void adamem_cache_destroy(struct adamem_cache *cache)
{
    if (cache != NULL) {
        adm_cache_finish(cache);
        adm_arena_free(&cache->arena);
        free(cache);
    }
}

bool adamem_cache_access(struct adamem_cache *cache, enum adamem_op op, uint64_t address,
                         uint32_t bytes, struct adamem_cache_outcome *outcome)
{
    struct adamem_request request = {.op = (uint8_t)op};
    adm_request_span(&request, address, bytes, cache->desc.line_bytes, cache->desc.sector_bytes);
    struct adm_lookup lookup;
    uint32_t set = adm_cache_set_of(cache, request.address);
    adm_cache_access(cache, set, &request, 0, true, &lookup);
    if (outcome != NULL) {
        struct adamem_cache_outcome seen = {.set = set,
                                            .missed = lookup.missed,
                                            .line_hit = lookup.line_hit,
                                            .evicted = lookup.evicted,
                                            .evicted_address =
                                                lookup.evicted ? lookup.evicted_address : 0};
        for (uint32_t i = 0; i < lookup.write_back_count; i++) {
            seen.written_back += adm_sector_count(lookup.write_backs[i].dirty);
        }
        adm_struct_out(outcome, &seen, sizeof seen);
    }
    return lookup.missed == 0;
}
