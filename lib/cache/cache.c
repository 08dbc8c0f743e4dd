#include "cache/cache.h"

#include "address/hash.h"
#include "engine/part.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { MAX_WAYS = 1024, MAX_QUEUED = UINT8_MAX, MAX_PREFETCH_BYTES = 384 };

struct set {
    uint32_t stamp;
    uint16_t used; /* ways fill in order and are never emptied one by one */
    uint16_t dirty_lines;
    uint16_t stores;
    uint16_t queued;
    uint16_t fills; /* since the FIFO last popped */
    /* Written before anything is read, so that a fresh page of memory faults once, not twice. */
    uint16_t visited;
    /* A byte of each way's address, so that one word rules out eight ways. */
    uint8_t prints[];
};

static struct set *set_at(const struct adamem_cache *cache, uint32_t set)
{
    return (struct set *)(void *)(cache->sets + (size_t)set * cache->set_bytes);
}

static struct adm_line *lines_of(const struct adamem_cache *cache, const struct set *set)
{
    return (struct adm_line *)(void *)((char *)set + cache->line_offset);
}

static uint32_t *states_of(const struct adamem_cache *cache, const struct set *set)
{
    return (uint32_t *)(void *)((char *)set + cache->state_offset);
}

static uint8_t print_of(uint64_t address)
{
    return (uint8_t)(address * UINT64_C(0x9e3779b97f4a7c15) >> 56);
}

static uint64_t load_little_endian(const uint8_t *bytes)
{
    uint64_t word = 0;
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    memcpy(&word, bytes, sizeof word);
#else
    for (int i = 0; i < 8; i++) {
        word |= (uint64_t)bytes[i] << 8 * i;
    }
#endif
    return word;
}

static inline struct adm_line *find(const struct adamem_cache *cache, const struct set *set,
                                    uint64_t address)
{
    const uint64_t ones = UINT64_C(0x0101010101010101);
    uint64_t wanted = print_of(address) * ones;
    struct adm_line *lines = lines_of(cache, set);
    for (uint32_t first = 0; first < set->used; first += 8) {
        uint64_t difference = load_little_endian(&set->prints[first]) ^ wanted;
        uint64_t candidates = (difference - ones) & ~difference & ones << 7;
        for (; candidates != 0; candidates &= candidates - 1) {
            uint32_t way = first + adm_lowest_bit(candidates) / 8;
            if (way < set->used && lines[way].address == address) {
                return &lines[way];
            }
        }
    }
    return NULL;
}

struct adm_line *adm_cache_find(const struct adamem_cache *cache, uint32_t set, uint64_t address)
{
    return find(cache, set_at(cache, set), address);
}

void adm_cache_expect(const struct adamem_cache *cache, uint32_t set,
                      const struct adamem_request *request)
{
    const char *start = (const char *)set_at(cache, set);
    for (uint32_t at = 0; at < cache->prefetch_bytes; at += ADM_HOST_LINE_BYTES) {
        ADM_PREFETCH(start + at);
    }
    if (request->op == ADAMEM_OP_STORE && (request->bytes[0] & request->bytes[1]) != UINT64_MAX) {
        const char *written = (const char *)cache->written[(size_t)set * cache->desc.ways];
        ADM_PREFETCH(written);
        if (cache->desc.ways * sizeof *cache->written > ADM_HOST_LINE_BYTES) {
            ADM_PREFETCH(written + ADM_HOST_LINE_BYTES);
        }
    }
}

uint32_t adm_cache_set_of(const struct adamem_cache *cache, uint64_t address)
{
    uint64_t line = address >> cache->line_shift;
    uint32_t set = cache->desc.index != NULL ? adm_hash_index(cache->desc.index, address)
                                             : (uint32_t)(line % cache->desc.sets);
    if (set >= cache->set_count) {
        set = (uint32_t)((adm_mix(line) >> 32) * cache->set_count >> 32);
    }
    return set;
}

static void leave_fifo(const struct adamem_cache *cache, struct set *set, struct adm_line *line)
{
    struct adm_line *lines = lines_of(cache, set);
    for (uint32_t way = 0; way < set->used; way++) {
        lines[way].queued -= lines[way].queued > line->queued;
    }
    line->queued = 0;
    set->queued--;
}

static void clean(const struct adamem_cache *cache, struct set *set, struct adm_line *line,
                  struct adm_lookup *lookup)
{
    lookup->write_backs[lookup->write_back_count].address = line->address;
    lookup->write_backs[lookup->write_back_count++].sectors = line->dirty;
    line->dirty = 0;
    set->dirty_lines--;
    if (line->queued != 0) {
        leave_fifo(cache, set, line);
    }
}

static void clean_stalest(const struct adamem_cache *cache, struct set *set,
                          struct adm_lookup *lookup)
{
    struct adm_line *lines = lines_of(cache, set);
    uint32_t best = 0;
    for (uint32_t way = 0; way < set->used; way++) {
        uint32_t age = (uint16_t)(set->stores - lines[way].stored) + 1U;
        best = (uint32_t)adm_max(best, lines[way].dirty != 0 ? age * MAX_WAYS + way : 0);
    }
    clean(cache, set, &lines[best % MAX_WAYS], lookup);
}

static uint32_t fifo_head(const struct adamem_cache *cache, const struct set *set)
{
    const struct adm_line *lines = lines_of(cache, set);
    uint32_t way = 0;
    while (lines[way].queued != 1) {
        way++;
    }
    return way;
}

/* Asks the policy for a way that is not in the FIFO, of which there must be one. */
static uint32_t ask_victim(struct adamem_cache *cache, const struct set *set)
{
    const struct adm_line *lines = lines_of(cache, set);
    cache->event.eligible = NULL;
    if (set->queued != 0) {
        for (uint32_t way = 0; way < cache->ways; way++) {
            cache->eligible[way] = lines[way].queued == 0;
        }
        cache->event.eligible = cache->eligible;
    }
    uint32_t way = cache->policy.victim(cache->policy.context, &cache->event);
    cache->event.eligible = NULL;
    if (way >= cache->ways || lines[way].queued != 0) {
        for (way = 0; lines[way].queued != 0; way++) {
        }
    }
    return way;
}

/* A dirty victim joins the FIFO and stays readable, and the search goes on for a clean one. */
static uint32_t choose_victim(struct adamem_cache *cache, struct set *set)
{
    struct adm_line *lines = lines_of(cache, set);
    while (set->queued < cache->ways && set->queued < MAX_QUEUED) {
        uint32_t way = ask_victim(cache, set);
        if (lines[way].dirty == 0 || cache->desc.fills_per_write_back == 0) {
            return way;
        }
        lines[way].queued = (uint8_t)++set->queued;
    }
    return fifo_head(cache, set);
}

static struct adm_line *insert(struct adamem_cache *cache, struct set *set, uint64_t address,
                               struct adm_lookup *lookup)
{
    struct adm_line *lines = lines_of(cache, set);
    uint32_t way = set->used;
    if (way < cache->ways) {
        set->used++;
        cache->lines_used++;
        /* As far as the average set is filled, and a little more. */
        uint64_t ways = adm_min(cache->lines_used / cache->set_count + 2, cache->ways);
        cache->prefetch_bytes =
            (uint32_t)adm_min(cache->line_offset + ways * sizeof *lines, MAX_PREFETCH_BYTES);
    } else {
        way = choose_victim(cache, set);
        lookup->evicted = true;
        lookup->evicted_address = lines[way].address;
        if (lines[way].dirty != 0) {
            clean(cache, set, &lines[way], lookup);
        }
        if (set->queued != 0 &&
            ++set->fills >= adm_min(cache->desc.fills_per_write_back, UINT16_MAX)) {
            set->fills = 0;
            clean(cache, set, &lines[fifo_head(cache, set)], lookup);
        }
    }
    lines[way] = (struct adm_line){.address = address};
    set->prints[way] = print_of(address);
    cache->policy.insert(cache->policy.context, &cache->event, way);
    return &lines[way];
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

/* Most stores write whole sectors, and never touch the byte masks. */
static void record_bytes(struct adamem_cache *cache, uint32_t set, uint32_t way,
                         struct adm_line *line, const struct adamem_request *request,
                         uint32_t missed)
{
    uint32_t whole = whole_sectors(cache, request->bytes, missed);
    if (whole != missed && line->partial == 0) {
        memcpy(cache->written[(size_t)set * cache->desc.ways + way], request->bytes,
               sizeof request->bytes);
    } else if (whole != missed) {
        uint64_t *written = cache->written[(size_t)set * cache->desc.ways + way];
        written[0] |= request->bytes[0];
        written[1] |= request->bytes[1];
        whole = whole_sectors(cache, written, missed);
    }
    line->valid |= (uint8_t)whole;
    line->partial = (uint8_t)((line->partial | missed) & ~whole);
}

static void make_dirty(const struct adamem_cache *cache, struct set *set, struct adm_line *line,
                       uint32_t sectors)
{
    set->dirty_lines += line->dirty == 0;
    line->dirty |= (uint8_t)sectors;
    line->stored = ++set->stores;
    if (line->queued != 0) {
        leave_fifo(cache, set, line);
    }
}

void adm_cache_access(struct adamem_cache *cache, uint32_t set_index,
                      const struct adamem_request *request, uint32_t wider, bool allocate,
                      struct adm_lookup *lookup)
{
    struct set *set = set_at(cache, set_index);
    struct adamem_policy_event *event = &cache->event;
    set->visited = 1;
    atomic_signal_fence(memory_order_seq_cst);
    event->state = states_of(cache, set);
    event->address = request->address;
    event->site = request->site;
    set->stamp = event->stamp = set->stamp + 1;
    event->set = set_index;
    event->sm = request->sm;
    event->op = (enum adamem_op)request->op;
    event->cache = request->cache;

    uint32_t sectors = request->sectors & cache->all_sectors;
    struct adm_line *line = find(cache, set, request->address);
    lookup->line = NULL;
    lookup->missed = sectors;
    lookup->line_hit = line != NULL;
    lookup->evicted = false;
    lookup->write_back_count = 0;
    if (line == NULL && (!allocate || (cache->policy.bypass != NULL &&
                                       cache->policy.bypass(cache->policy.context, event)))) {
        return;
    }
    bool dirties = request->op != ADAMEM_OP_LOAD && cache->desc.write_back && sectors != 0;
    if (dirties && cache->desc.dirty_limit != 0 && set->dirty_lines >= cache->desc.dirty_limit) {
        clean_stalest(cache, set, lookup);
    }
    if (line == NULL) {
        line = insert(cache, set, request->address, lookup);
    } else if (cache->policy.promote != NULL) {
        cache->policy.promote(cache->policy.context, event,
                              (uint32_t)(line - lines_of(cache, set)));
    }
    lookup->line = line;
    lookup->missed = sectors & ~(uint32_t)line->valid;
    if (lookup->missed != 0 && request->op == ADAMEM_OP_STORE) {
        record_bytes(cache, set_index, (uint32_t)(line - lines_of(cache, set)), line, request,
                     lookup->missed);
    } else if (lookup->missed != 0) {
        lookup->missed |= wider & cache->all_sectors & ~(uint32_t)line->valid;
        line->valid |= (uint8_t)lookup->missed;
        line->partial &= (uint8_t)~lookup->missed;
    }
    if (dirties) {
        make_dirty(cache, set, line, sectors);
    }
}

uint64_t adamem_cache_flush(struct adamem_cache *cache)
{
    uint64_t dirty = 0;
    for (uint32_t index = 0; cache->lines_used != 0 && index < cache->set_count; index++) {
        struct set *set = set_at(cache, index);
        const struct adm_line *lines = lines_of(cache, set);
        for (uint32_t way = 0; set->dirty_lines != 0 && way < set->used; way++) {
            dirty += adm_sector_count(lines[way].dirty);
        }
        if (set->used != 0) {
            memset(set, 0, cache->set_bytes);
        }
    }

    cache->lines_used = 0;
    return dirty;
}

void adm_cache_resize(struct adamem_cache *cache, uint32_t sets, uint32_t ways)
{
    (void)adamem_cache_flush(cache);
    cache->set_count = sets;
    cache->event.ways = cache->ways = ways;
}

bool adamem_cache_view(const struct adamem_cache *cache, uint32_t set_index, uint32_t way,
                       struct adamem_cache_way *view)
{
    if (set_index >= cache->desc.sets || way >= cache->desc.ways) {
        return false;
    }
    const struct set *set = set_at(cache, set_index);
    const struct adm_line *line = &lines_of(cache, set)[way];
    struct adamem_cache_way seen = {.used = way < set->used,
                                    .queued = line->queued != 0,
                                    .address = line->address,
                                    .valid = line->valid,
                                    .dirty = line->dirty,
                                    .partial = line->partial,
                                    .state = states_of(cache, set)[way]};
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
    ADM_REQUIRE("cache", desc.sets >= 1 && desc.ways >= 1 && desc.ways <= MAX_WAYS);
    ADM_REQUIRE("cache", desc.sets <= UINT32_MAX / desc.ways);
    ADM_REQUIRE("cache",
                adm_is_power_of_two(desc.line_bytes) && adm_is_power_of_two(desc.sector_bytes));
    ADM_REQUIRE("cache", adm_within(desc.line_bytes / desc.sector_bytes, 1, ADAMEM_MAX_SECTORS));
    ADM_REQUIRE("cache",
                desc.index == NULL || adamem_hash_describe(desc.index)->count <= desc.sets);
    ADM_REQUIRE("cache", policy.insert != NULL && policy.victim != NULL);
    ADM_REQUIRE("cache", (policy.create == NULL) == (policy.destroy == NULL));

    cache->desc = desc;
    cache->state_offset = round_up(sizeof(struct set) + desc.ways, 8);
    cache->line_offset =
        round_up(cache->state_offset + desc.ways * sizeof(uint32_t), sizeof(struct adm_line));
    cache->set_bytes =
        round_up(cache->line_offset + desc.ways * sizeof(struct adm_line), ADM_HOST_LINE_BYTES);
    cache->sets = adm_arena_take(arena, desc.sets, cache->set_bytes);
    cache->eligible = adm_arena_take(arena, desc.ways, sizeof *cache->eligible);
    cache->written = adm_arena_take(arena, (uint64_t)desc.sets * desc.ways, sizeof *cache->written);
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
    adm_cache_resize(cache, desc.sets, desc.ways);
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

void adm_request_span(struct adamem_request *request, uint64_t address, uint64_t bytes,
                      uint32_t line_bytes, uint32_t sector_bytes)
{
    uint32_t first = (uint32_t)address & (line_bytes - 1);
    uint32_t last = (uint32_t)adm_min(first + adm_max(bytes, 1), line_bytes) - 1;
    uint32_t shift = adm_lowest_bit(sector_bytes);
    request->address = address - first;
    request->sectors = (uint8_t)((2U << (last >> shift)) - (1U << (first >> shift)));
    /* In a line longer than the mask, one bit stands for several bytes. */
    shift =
        line_bytes > ADAMEM_MAX_LINE_BYTES ? adm_lowest_bit(line_bytes / ADAMEM_MAX_LINE_BYTES) : 0;
    first >>= shift;
    last >>= shift;
    uint64_t from = UINT64_MAX << first % 64;
    uint64_t up_to = UINT64_MAX >> (63 - last % 64);
    request->bytes[0] = request->bytes[1] = 0;
    request->bytes[first / 64] = from;
    request->bytes[last / 64] = first / 64 == last / 64 ? from & up_to : up_to;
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
            seen.written_back += adm_sector_count(lookup.write_backs[i].sectors);
        }
        adm_struct_out(outcome, &seen, sizeof seen);
    }
    return lookup.missed == 0;
}
