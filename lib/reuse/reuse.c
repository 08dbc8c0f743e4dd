/*
 * The three kinds of miss, for a cache with sectors.
 *
 * A line that is evicted loses all of its sectors, and comes back with only those asked for. So a
 * sector is still in an LRU cache only if its line has never lain too deep in the stack since the
 * sector was last used. Each sector keeps that greatest depth, and a cache of more lines has it.
 */
#include <adamem/reuse.h>

#include "reuse/lru_stack.h"
#include "support/array.h"
#include "support/error.h"
#include "support/hash_map.h"

#include <string.h>

enum { MAX_SECTORS = 8 };

/* The depth of a sector that no cache has. */
#define ABSENT UINT32_MAX

struct adamem_reuse {
    uint32_t line_shift;
    uint32_t sector_count;
    uint64_t lines; /* of the real cache */

    struct adm_hash_map numbers; /* from a line's address to its number in the stack, plus 1 */
    struct adm_lru_stack stack;
    ADM_ARRAY(uint32_t) depths; /* by line, then sector */

    uint64_t sectors_read;
    ADM_ARRAY(uint64_t) reads_at_depth;
};

enum adamem_status adamem_reuse_create(const struct adamem_reuse_desc *given,
                                       struct adamem_reuse **reuse, struct adamem_error *error)
{
    struct adamem_reuse_desc desc;
    (void)adm_struct_in(&desc, sizeof desc, given);
    uint32_t sector_bytes = desc.sector_bytes != 0 ? desc.sector_bytes : desc.line_bytes;
    *reuse = NULL;
    if (!adm_is_power_of_two(desc.line_bytes) || !adm_is_power_of_two(sector_bytes) ||
        sector_bytes > desc.line_bytes || desc.line_bytes / sector_bytes > MAX_SECTORS) {
        return adm_fail(error, ADAMEM_INVALID,
                        "reuse: line_bytes must be a power of two that holds 1 to %d sectors",
                        MAX_SECTORS);
    }
    *reuse = malloc(sizeof **reuse);
    if (*reuse == NULL) {
        return adm_no_memory(error);
    }
    **reuse = (struct adamem_reuse){.line_shift = adm_lowest_bit(desc.line_bytes),
                                    .sector_count = desc.line_bytes / sector_bytes,
                                    .lines = desc.lines};
    return ADAMEM_OK;
}

void adamem_reuse_flush(struct adamem_reuse *reuse, uint64_t lines)
{
    adm_hash_map_free(&reuse->numbers);
    adm_lru_stack_free(&reuse->stack);
    reuse->lines = lines;
}

void adamem_reuse_destroy(struct adamem_reuse *reuse)
{
    if (reuse != NULL) {
        adamem_reuse_flush(reuse, 0);
        free(reuse->depths.items);
        free(reuse->reads_at_depth.items);
        free(reuse);
    }
}

/* Makes room for one more line, so that nothing can fail halfway through an access. */
static bool reserve(struct adamem_reuse *reuse)
{
    size_t lines = (size_t)reuse->stack.line_count + 1;
    return adm_array_reserve(&reuse->depths, lines * reuse->sector_count) &&
           (reuse->reads_at_depth.count >= lines || adm_array_add(&reuse->reads_at_depth, 0)) &&
           adm_hash_map_reserve(&reuse->numbers, 1) && adm_lru_stack_reserve(&reuse->stack);
}

static void count_read(struct adamem_reuse *reuse, uint32_t depth, bool missed,
                       struct adamem_reuse_counts *counts)
{
    reuse->sectors_read++;
    counts->sectors++;
    if (depth == ABSENT) {
        counts->compulsory += missed;
        return;
    }
    reuse->reads_at_depth.items[depth]++;
    *(depth >= reuse->lines ? &counts->capacity : &counts->conflict) += missed;
}

/* Puts the line on top of the stack, and returns its sectors' depths. */
static uint32_t *use_line(struct adamem_reuse *reuse, uint64_t line, uint64_t known_number)
{
    uint32_t number = known_number != 0 ? (uint32_t)known_number - 1 : reuse->stack.line_count;
    uint32_t depth = adm_lru_stack_use(&reuse->stack, number);
    uint32_t *depths = &reuse->depths.items[(size_t)number * reuse->sector_count];
    for (uint32_t sector = 0; sector < reuse->sector_count; sector++) {
        depths[sector] = known_number != 0 ? (uint32_t)adm_max(depths[sector], depth) : ABSENT;
    }
    if (known_number == 0) {
        (void)adm_hash_map_set(&reuse->numbers, line, (uint64_t)number + 1);
    }
    return depths;
}

enum adamem_status adamem_reuse_add(struct adamem_reuse *reuse,
                                    const struct adamem_reuse_access *given,
                                    struct adamem_reuse_counts *counts)
{
    struct adamem_reuse_access access;
    if (!adm_struct_in(&access, sizeof access, given) ||
        (access.sectors | access.filled | access.dropped) >> reuse->sector_count != 0) {
        return ADAMEM_INVALID;
    }
    if (!reserve(reuse)) {
        return ADAMEM_NO_MEMORY;
    }
    uint64_t line = access.address >> reuse->line_shift;
    uint64_t number = adm_hash_map_get(&reuse->numbers, line).number;
    uint32_t *depths = !access.bypass ? use_line(reuse, line, number)
                       : number != 0  ? &reuse->depths.items[(number - 1) * reuse->sector_count]
                                      : NULL;
    uint32_t present = access.bypass ? 0 : access.sectors | access.filled;
    struct adamem_reuse_counts sums;
    bool wanted = adm_struct_in(&sums, sizeof sums, counts);
    for (uint32_t sector = 0; sector < reuse->sector_count; sector++) {
        if (access.sectors >> sector & 1) {
            count_read(reuse, access.bypass ? ABSENT : depths[sector], access.missed >> sector & 1,
                       &sums);
        }
        if (depths != NULL && (present | access.dropped) >> sector & 1) {
            depths[sector] = access.dropped >> sector & 1 ? ABSENT : 0;
        }
    }
    if (wanted) {
        adm_struct_out(counts, &sums, sizeof sums);
    }
    return ADAMEM_OK;
}

void adamem_reuse_curve(const struct adamem_reuse *reuse, const uint64_t *lines, uint64_t *misses,
                        size_t count)
{
    uint64_t hits = 0;
    size_t depth = 0;
    for (size_t i = 0; i < count; i++) {
        if (lines[i] < depth) {
            hits = 0;
            depth = 0;
        }
        for (; depth < adm_min(lines[i], reuse->reads_at_depth.count); depth++) {
            hits += reuse->reads_at_depth.items[depth];
        }
        misses[i] = reuse->sectors_read - hits;
    }
}
