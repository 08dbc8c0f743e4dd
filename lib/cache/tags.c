/*
 * An access to a sectored, set-associative cache.
 *
 *   address -> set -> a way with this tag? -- no --> allocate one, evicting if the set is full
 *                           | yes                          |
 *                    tell the policy  ------------->  which of the sectors are valid?
 *
 * A load's missing sectors are for the caller to read from the next level. A store reads nothing:
 * a sector becomes valid once all its bytes have been stored, and is partial until then.
 */
#include "address/hash.h"
#include "cache/cache.h"
#include "engine/host_cache.h"
#include "engine/port.h"

enum { MAX_HOST_PREFETCH_BYTES = 384 };

uint32_t adm_cache_set_of(const struct adamem_cache *cache, uint64_t address)
{
    uint64_t line = address >> cache->line_shift;
    uint32_t set = cache->desc.index != NULL ? adm_hash_index(cache->desc.index, address)
                                             : (uint32_t)(line % cache->desc.sets);
    if (set < cache->set_count) {
        return set;
    }
    /* A set that is out of use joins another if they pair off evenly. If not, its lines spread. */
    return cache->desc.sets % cache->set_count == 0
               ? set % cache->set_count
               : (uint32_t)((adm_mix(line) >> 32) * cache->set_count >> 32);
}

static inline struct adm_line *match_tag(const struct adamem_cache *cache, struct adm_set *set,
                                         uint64_t address)
{
    struct adm_line *lines = adm_set_lines(cache, set);
    for (uint32_t first = 0; first < set->used_ways; first += 8) {
        uint64_t candidates = adm_host_match_fingerprints(&set->host_fingerprints[first], address);
        for (; candidates != 0; candidates &= candidates - 1) {
            uint32_t way = first + adm_lowest_bit(candidates) / 8;
            if (way < set->used_ways && lines[way].address == address) {
                return &lines[way];
            }
        }
    }
    return NULL;
}

struct adm_line *adm_cache_find(const struct adamem_cache *cache, uint32_t set, uint64_t address)
{
    return match_tag(cache, adm_set_at(cache, set), address);
}

/* The host prefetches as far as the average set is filled, and a little more. */
static void adm_host_follow_occupancy(struct adamem_cache *cache)
{
    uint64_t ways = adm_min(cache->lines_used / cache->set_count + 2, cache->ways);
    cache->host_prefetch_bytes = (uint32_t)adm_min(
        cache->line_offset + ways * sizeof(struct adm_line), MAX_HOST_PREFETCH_BYTES);
}

static struct adm_line *allocate_line(struct adamem_cache *cache, struct adm_set *set,
                                      uint64_t address, struct adm_lookup *lookup)
{
    uint32_t way = set->used_ways;
    bool has_spare = way < cache->ways && cache->spare_lines_used < cache->spare_lines;
    if (way < cache->own_ways || has_spare) {
        cache->spare_lines_used += way >= cache->own_ways;
        set->used_ways++;
        cache->lines_used++;
        adm_host_follow_occupancy(cache);
    } else {
        way = adm_set_evict(cache, set, lookup);
    }
    struct adm_line *line = &adm_set_lines(cache, set)[way];
    *line = (struct adm_line){.address = address};
    set->host_fingerprints[way] = adm_host_fingerprint(address);
    cache->policy.insert(cache->policy.context, &cache->event, way);
    return line;
}

/* Those of `sectors` whose bytes are all in a mask. */
static inline uint32_t whole_sectors(const struct adamem_cache *cache, const uint64_t bytes[2],
                                     uint32_t sectors)
{
    uint32_t whole = 0;
    for (; sectors != 0; sectors &= sectors - 1) {
        uint32_t sector = adm_lowest_bit(sectors);
        const uint64_t *all = cache->sector_bytes[sector];
        whole |= (uint32_t)(((all[0] & ~bytes[0]) | (all[1] & ~bytes[1])) == 0) << sector;
    }
    return whole;
}

/* A store to sectors that are not valid. Most cover them whole, and need no record of bytes. */
static void merge_bytes(const struct adamem_cache *cache, struct adm_line *line, uint64_t stored[2],
                        const uint64_t bytes[2], uint32_t missed)
{
    uint32_t whole = whole_sectors(cache, bytes, missed);
    if (whole != missed && line->partial == 0) {
        memcpy(stored, bytes, 2 * sizeof *stored);
    } else if (whole != missed) {
        stored[0] |= bytes[0];
        stored[1] |= bytes[1];
        whole = whole_sectors(cache, stored, missed);
    }
    line->valid |= (uint8_t)whole;
    line->partial = (uint8_t)((line->partial | missed) & ~whole);
}

static void brief_policy(struct adamem_cache *cache, uint32_t set_index,
                         const struct adamem_request *request, uint32_t missed)
{
    struct adm_set *set = adm_set_at(cache, set_index);
    struct adamem_policy_event *event = &cache->event;
    event->state = adm_set_states(cache, set);
    event->address = request->address;
    event->site = request->site;
    event->stamp = ++set->accesses;
    event->set = set_index;
    event->sm = request->sm;
    event->op = (enum adamem_op)request->op;
    event->cache = request->cache & (ADM_COUNTED_TOUCH - 1);
    event->sectors = request->sectors;
    event->missed = missed;
}

void adm_cache_access(struct adamem_cache *cache, uint32_t set_index,
                      const struct adamem_request *request, uint32_t wider, bool allocate,
                      struct adm_lookup *lookup)
{
    const struct adamem_policy *policy = &cache->policy;
    struct adm_set *set = adm_set_at(cache, set_index);
    adm_host_write_first(set->host_spare);
    struct adm_line *line = match_tag(cache, set, request->address);
    uint32_t sectors = request->sectors & cache->all_sectors;
    lookup->line = NULL;
    lookup->missed = line != NULL ? sectors & ~(uint32_t)line->valid : sectors;
    lookup->line_hit = line != NULL;
    lookup->evicted = false;
    lookup->write_back_count = 0;
    brief_policy(cache, set_index, request, lookup->missed);
    if (line == NULL &&
        (!allocate || (policy->bypass != NULL && policy->bypass(policy->context, &cache->event)))) {
        return;
    }

    bool dirties = request->op != ADAMEM_OP_LOAD && cache->desc.write_back && sectors != 0;
    if (dirties && cache->desc.dirty_limit != 0 && set->dirty_lines >= cache->desc.dirty_limit) {
        adm_set_clean_stalest(cache, set, lookup);
    }
    const struct adm_line *lines = adm_set_lines(cache, set);
    if (line == NULL) {
        line = allocate_line(cache, set, request->address, lookup);
    } else if (policy->promote != NULL) {
        policy->promote(policy->context, &cache->event, (uint32_t)(line - lines));
    }
    lookup->line = line;

    if (request->op == ADAMEM_OP_STORE && lookup->missed != 0) {
        size_t slot = (size_t)set_index * cache->desc.ways + (size_t)(line - lines);
        merge_bytes(cache, line, cache->stored_bytes[slot], request->bytes, lookup->missed);
    } else if (request->op != ADAMEM_OP_STORE && (lookup->missed != 0 || sectors == 0)) {
        lookup->missed |= wider & cache->all_sectors & ~(uint32_t)line->valid;
        line->valid |= (uint8_t)lookup->missed;
        line->partial &= (uint8_t)~lookup->missed;
    }
    if (dirties) {
        adm_set_mark_dirty(cache, set, line, sectors);
    }
}

void adm_host_expect_access(const struct adamem_cache *cache, uint32_t set,
                            const struct adamem_request *request)
{
    adm_host_prefetch(adm_set_at(cache, set), cache->host_prefetch_bytes);
    if (request->op == ADAMEM_OP_STORE && (request->bytes[0] & request->bytes[1]) != UINT64_MAX) {
        adm_host_prefetch(cache->stored_bytes[(size_t)set * cache->desc.ways],
                          adm_min(cache->desc.ways, 8) * sizeof *cache->stored_bytes);
    }
}
