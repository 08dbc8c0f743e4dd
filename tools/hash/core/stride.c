/* Walks a stride through one of the library's caches, or over the banks, and counts. */
#include "stride.h"

#include <adamem/cache.h>
#include <adamem/config.h>
#include <adamem/map.h>
#include <adamem/reuse.h>

#include <stdlib.h>
#include <string.h>

#include "gf2.h"

/* Numbers the units of one level across the GPU. */
struct numbering {
    struct adamem_map *map;
    enum level level;
    uint32_t l2_sets;
    uint32_t channels;
    uint32_t banks;
};

static uint32_t unit_at(const struct numbering *numbering, enum level level, uint64_t address,
                        uint64_t *row)
{
    struct adamem_location at = {.size = sizeof at};
    adamem_map_decode(numbering->map, address, &at);
    const uint32_t units[] = {
        [LEVEL_L1] = at.l1_set,
        [LEVEL_SLICE] = at.slice,
        [LEVEL_L2_SET] = at.slice * numbering->l2_sets + at.l2_set,
        [LEVEL_BANK] =
            (at.controller * numbering->channels + at.channel) * numbering->banks + at.bank};
    *row = at.row;
    return units[level];
}

static uint32_t set_at(void *context, uint64_t address, uint32_t count)
{
    const struct numbering *numbering = context;
    uint64_t row;
    (void)count;
    return unit_at(numbering, numbering->level == LEVEL_L1 ? LEVEL_L1 : LEVEL_L2_SET, address,
                   &row);
}

static void tally(struct spread *spread, uint32_t *unit)
{
    spread->used += ++*unit == 1;
    spread->worst = *unit > spread->worst ? *unit : spread->worst;
}

/* Walks twice. A unit is `sets_per_unit` consecutive sets, and `lines` starts zeroed. */
static enum adamem_status walk_cache(const struct adamem_cache_desc *desc, uint32_t sets_per_unit,
                                     const struct walk *walk, struct spread *spread,
                                     uint32_t *lines, struct adamem_error *error)
{
    const struct adamem_reuse_desc ideal = {sizeof ideal, desc->line_bytes, desc->sector_bytes,
                                            (uint64_t)desc->sets * desc->ways};
    const uint32_t sector_bytes = desc->sector_bytes ? desc->sector_bytes : desc->line_bytes;
    struct adamem_reuse_counts kinds = {.size = sizeof kinds};
    struct adamem_reuse *reuse = NULL;
    struct adamem_cache *cache;
    ADM_TRY(adamem_cache_create(desc, &cache, error));
    enum adamem_status status =
        walk->split ? adamem_reuse_create(&ideal, &reuse, error) : ADAMEM_OK;
    for (uint64_t i = 0; i < UINT64_C(2) * walk->accesses && status == ADAMEM_OK; i++) {
        const bool again = i >= walk->accesses;
        const uint64_t address = walk->base + (again ? i - walk->accesses : i) * walk->stride_bytes;
        struct adamem_cache_outcome outcome = {.size = sizeof outcome};
        const bool hit = adamem_cache_access(cache, ADAMEM_OP_LOAD, address, 1, &outcome);
        spread->misses += again && !hit;
        if (!again && !outcome.line_hit) {
            tally(spread, &lines[outcome.set / sets_per_unit]);
        }
        if (reuse) {
            const struct adamem_reuse_access seen = {
                .size = sizeof seen,
                .sectors = UINT32_C(1) << address % desc->line_bytes / sector_bytes,
                .address = address,
                .missed = outcome.missed};
            status = adamem_reuse_add(reuse, &seen, &kinds) ? adm_no_memory(error) : ADAMEM_OK;
        }
    }
    spread->compulsory = (uint32_t)kinds.compulsory;
    spread->capacity = (uint32_t)kinds.capacity;
    spread->conflict = (uint32_t)kinds.conflict;
    adamem_reuse_destroy(reuse);
    adamem_cache_destroy(cache);
    return status;
}

enum adamem_status stride_in_cache(const struct adamem_hash *hash, uint32_t ways,
                                   const struct walk *walk, struct spread *spread, uint32_t *lines,
                                   struct adamem_error *error)
{
    const struct adamem_hash_desc *index = adamem_hash_describe(hash);
    const struct adamem_cache_desc desc = {.size = sizeof desc,
                                           .sets = index->count,
                                           .ways = ways,
                                           .line_bytes = UINT32_C(1) << index->shift,
                                           .index = hash};
    uint32_t *counts = calloc(desc.sets, sizeof *counts);
    if (!counts) {
        return adm_no_memory(error);
    }
    *spread = (struct spread){.units = desc.sets};
    const enum adamem_status status = walk_cache(&desc, 1, walk, spread, counts, error);
    if (lines) {
        memcpy(lines, counts, desc.sets * sizeof *lines);
    }
    free(counts);
    return status;
}

static enum adamem_status walk_banks(const struct numbering *numbering, const struct walk *walk,
                                     struct spread *spread, uint32_t *rows,
                                     struct adamem_error *error)
{
    uint64_t *open_rows = calloc(spread->units, sizeof *open_rows);
    if (!open_rows) {
        return adm_no_memory(error);
    }
    for (uint64_t i = 0; i < walk->accesses; i++) {
        uint64_t row;
        const uint32_t bank =
            unit_at(numbering, LEVEL_BANK, walk->base + i * walk->stride_bytes, &row);
        if (rows[bank] == 0 || open_rows[bank] != row) {
            open_rows[bank] = row;
            spread->misses++;
            tally(spread, &rows[bank]);
        }
    }
    free(open_rows);
    return ADAMEM_OK;
}

static enum adamem_status walk_level(const struct adamem_config *config,
                                     struct numbering *numbering, const struct walk *walk,
                                     struct spread *spread, uint32_t *lines,
                                     struct adamem_error *error)
{
    const bool in_l1 = numbering->level == LEVEL_L1;
    const struct adamem_index_function function = {sizeof function, numbering, set_at};
    struct adamem_cache_desc desc = {
        .size = sizeof desc,
        .sets = (uint32_t)stride_units(config, in_l1 ? LEVEL_L1 : LEVEL_L2_SET),
        .ways = config_count(config, in_l1 ? "l1.ways" : "l2.ways"),
        .line_bytes = config_count(config, "memory.line_bytes"),
        .sector_bytes = config_count(config, "memory.sector_bytes"),
        .policy = adamem_policy_find(adamem_config_get(config, in_l1 ? "l1.policy" : "l2.policy"))};
    if (!desc.policy) {
        return adm_fail(error, ADAMEM_INVALID,
                        "a walk of strides takes only the built-in replacement policies");
    }
    const struct adamem_hash_desc index = {.size = sizeof index,
                                           .kind = ADAMEM_HASH_CUSTOM,
                                           .count = desc.sets,
                                           .shift = adm_highest_bit(desc.line_bytes),
                                           .function = &function};
    struct adamem_hash *hash;
    ADM_TRY(adamem_hash_create(&index, &hash, error));
    desc.index = hash;
    const enum adamem_status status =
        walk_cache(&desc, desc.sets / spread->units, walk, spread, lines, error);
    adamem_hash_destroy(hash);
    return status;
}

uint64_t stride_units(const struct adamem_config *config, enum level level)
{
    const uint64_t slices = config_count(config, "l2.slices");
    const uint64_t units[] = {[LEVEL_L1] = config_count(config, "l1.sets"),
                              [LEVEL_SLICE] = slices,
                              [LEVEL_L2_SET] = slices * config_count(config, "l2.sets"),
                              [LEVEL_BANK] = (uint64_t)config_count(config, "dram.controllers") *
                                             config_count(config, "dram.channels") *
                                             config_count(config, "dram.banks")};
    return units[level];
}

enum adamem_status stride_in_gpu(const struct adamem_config *config, enum level level,
                                 const struct walk *walk, struct spread *spread,
                                 struct adamem_error *error)
{
    struct numbering numbering = {.level = level,
                                  .l2_sets = config_count(config, "l2.sets"),
                                  .channels = config_count(config, "dram.channels"),
                                  .banks = config_count(config, "dram.banks")};
    if (stride_units(config, LEVEL_L2_SET) > UINT32_MAX) {
        return adm_fail(error, ADAMEM_INVALID, "l2.sets: too many sets in all to count");
    }
    ADM_TRY(adamem_map_create(config, &numbering.map, error));
    *spread = (struct spread){.units = (uint32_t)stride_units(config, level)};
    uint32_t *counts = calloc(spread->units, sizeof *counts);
    enum adamem_status status;
    if (!counts) {
        status = adm_no_memory(error);
    } else if (level == LEVEL_BANK) {
        status = walk_banks(&numbering, walk, spread, counts, error);
    } else {
        status = walk_level(config, &numbering, walk, spread, counts, error);
    }
    free(counts);
    adamem_map_destroy(numbering.map);
    return status;
}
