/*
 * What leaves a cache: victims, and the dirty sectors that must be written to the next level.
 *
 * A plain write-back cache writes a dirty line when it evicts it. Ada's L2 does two more things,
 * and both spread the writes out in time:
 *
 *   cleaning  A store into a set with many dirty lines first writes back the one that was stored
 *             to longest ago. That line stays, clean.
 *   the FIFO  A dirty victim is not evicted. It joins the set's FIFO, where it can still be read,
 *             and the search goes on for a clean one. Every few fills the FIFO's head is cleaned.
 */
#include "cache/cache.h"
#include "support/bits.h"

#include <string.h>

enum { MAX_FIFO_LENGTH = UINT8_MAX };

static void leave_fifo(const struct adamem_cache *cache, struct adm_set *set, struct adm_line *line)
{
    if (line->fifo_place == 0) {
        return;
    }
    struct adm_line *lines = adm_set_lines(cache, set);
    for (uint32_t way = 0; way < set->used_ways; way++) {
        lines[way].fifo_place -= lines[way].fifo_place > line->fifo_place;
    }
    line->fifo_place = 0;
    set->fifo_length--;
}

/* The first way at that place: 1 is the FIFO's head, and 0 is outside it. There must be one. */
static uint32_t way_at(const struct adm_line *lines, uint32_t fifo_place)
{
    uint32_t way = 0;
    while (lines[way].fifo_place != fifo_place) {
        way++;
    }
    return way;
}

static void clean(const struct adamem_cache *cache, struct adm_set *set, struct adm_line *line,
                  struct adm_lookup *lookup)
{
    lookup->write_backs[lookup->write_back_count++] = *line;
    line->dirty = 0;
    line->counted = false;
    set->dirty_lines--;
    leave_fifo(cache, set, line);
}

void adm_set_clean_stalest(const struct adamem_cache *cache, struct adm_set *set,
                           struct adm_lookup *lookup)
{
    struct adm_line *lines = adm_set_lines(cache, set);
    uint32_t stalest = 0; /* an age and a way in one number */
    for (uint32_t way = 0; way < set->used_ways; way++) {
        uint32_t age = (uint16_t)(set->stores - lines[way].last_store) + 1U;
        stalest = (uint32_t)adm_max(stalest, lines[way].dirty != 0 ? age * ADM_MAX_WAYS + way : 0);
    }
    clean(cache, set, &lines[stalest % ADM_MAX_WAYS], lookup);
}

void adm_set_mark_dirty(const struct adamem_cache *cache, struct adm_set *set,
                        struct adm_line *line, uint32_t sectors)
{
    set->dirty_lines += line->dirty == 0;
    line->dirty |= (uint8_t)sectors;
    line->last_store = ++set->stores;
    leave_fifo(cache, set, line);
}

/* Asks the replacement policy for a way that is not in the FIFO, of which there must be one. */
static uint32_t ask_policy(struct adamem_cache *cache, struct adm_set *set)
{
    const struct adm_line *lines = adm_set_lines(cache, set);
    if (set->fifo_length != 0 || set->used_ways < cache->ways) {
        for (uint32_t way = 0; way < cache->ways; way++) {
            cache->eligible[way] = way < set->used_ways && lines[way].fifo_place == 0;
        }
        cache->event.eligible = cache->eligible;
    }
    uint32_t way = cache->policy.victim(cache->policy.context, &cache->event);
    cache->event.eligible = NULL;
    return way < set->used_ways && lines[way].fifo_place == 0 ? way : way_at(lines, 0);
}

static uint32_t choose_victim(struct adamem_cache *cache, struct adm_set *set)
{
    struct adm_line *lines = adm_set_lines(cache, set);
    while (set->fifo_length < set->used_ways && set->fifo_length < MAX_FIFO_LENGTH) {
        uint32_t way = ask_policy(cache, set);
        if (lines[way].dirty == 0 || cache->desc.fills_per_write_back == 0) {
            return way;
        }
        lines[way].fifo_place = (uint8_t)++set->fifo_length;
    }
    return way_at(lines, 1);
}

uint32_t adm_set_evict(struct adamem_cache *cache, struct adm_set *set, struct adm_lookup *lookup)
{
    struct adm_line *lines = adm_set_lines(cache, set);
    uint32_t way = choose_victim(cache, set);
    lookup->evicted = true;
    lookup->evicted_address = lines[way].address;
    if (lines[way].dirty != 0) {
        clean(cache, set, &lines[way], lookup);
    }
    if (set->fifo_length != 0 &&
        ++set->fills_since_pop >= adm_min(cache->desc.fills_per_write_back, UINT16_MAX)) {
        set->fills_since_pop = 0;
        clean(cache, set, &lines[way_at(lines, 1)], lookup);
    }
    return way;
}

uint64_t adm_cache_flush(struct adamem_cache *cache,
                         void (*write_back)(void *context, const struct adm_line *line),
                         void *context)
{
    uint64_t dirty_sectors = 0;
    for (uint32_t index = 0; cache->lines_used != 0; index++) {
        struct adm_set *set = adm_set_at(cache, index);
        const struct adm_line *lines = adm_set_lines(cache, set);
        for (uint32_t way = 0; set->dirty_lines != 0 && way < set->used_ways; way++) {
            dirty_sectors += adm_sector_count(lines[way].dirty);
            if (lines[way].dirty != 0 && write_back != NULL) {
                write_back(context, &lines[way]);
            }
        }
        if (set->used_ways != 0) {
            cache->lines_used -= set->used_ways;
            memset(set, 0, cache->set_bytes);
        }
    }
    cache->spare_lines_used = 0;
    return dirty_sectors;
}
