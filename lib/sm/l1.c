/*
 * The L1 data cache of one SM.
 *
 *                    +-- hit ------------------------------------------------+
 *   load --> tags ---+-- hit on a sector that is on its way: join its MSHR --+--> answer
 *                    +-- miss: take an MSHR --> TLB, crossbar, L2 --> fill --+
 *   store -> tags ------ write through -------> TLB, crossbar, L2 --> acknowledgement
 *
 * A request enters at on_send() and is looked up in serve(). What goes below is a request of L1's
 * own, which returns at on_answer(). A request that needs an MSHR or an entry of the write buffer
 * when none is free stalls, and all behind it stall too.
 */
#include "cache/prefetch.h"
#include "engine/part.h"
#include "sm/lsu.h"
#include "sm/parts.h"

struct adamem_l1 {
    struct adm_domain *domain;
    struct adm_queue stalled;
    struct adm_sender to_l2;
    struct adm_mshrs mshrs;
    ADM_POOL(struct adamem_request) write_buffer; /* stores that are not yet acknowledged */
    uint64_t latency_ps;
    uint64_t full_since; /* the cycle since which a request has lacked an entry, or ADAMEM_NEVER */
    struct adamem_port port;
    struct adm_l1_counters counters;
    struct adamem_cache cache;
    struct adm_prefetch_unit prefetch;
    struct adamem_link retry_timer;
    struct adamem_l1_desc desc;
};

/* Updates the tags, and returns the set. */
static uint32_t look_up(struct adamem_l1 *l1, const struct adamem_request *request,
                        struct adm_lookup *lookup)
{
    uint32_t set = adm_cache_set_of(&l1->cache, request->address);
    if (!adm_is_atomic(request->op) && !(request->cache & ADAMEM_CACHE_SKIP_L1)) {
        bool allocate = !(request->cache & ADAMEM_CACHE_NO_ALLOCATE);
        adm_cache_access(&l1->cache, set, request, 0, allocate, lookup);
        return set;
    }
    lookup->line = NULL;
    lookup->missed = request->sectors;
    /* A write that passes L1 by makes L1's copy stale. */
    struct adm_line *stale =
        request->op != ADAMEM_OP_LOAD ? adm_cache_find(&l1->cache, set, request->address) : NULL;
    if (stale != NULL) {
        stale->valid &= (uint8_t)~request->sectors;
        stale->partial = 0;
    }
    return set;
}

/* Records the outcome of a look-up in the request, in the counters and for the observer. */
static void record(struct adamem_l1 *l1, struct adamem_request *request, uint32_t set,
                   uint32_t missed)
{
    struct adm_l1_counters *counters = &l1->counters;
    uint32_t misses = adm_sector_count(missed);
    uint32_t hits = adm_sector_count(request->sectors) - misses;
    bool local = request->space == ADAMEM_SPACE_LOCAL;
    if (request->op == ADAMEM_OP_LOAD) {
        *(local ? &counters->local_load_sector_hits : &counters->load_sector_hits) += hits;
        *(local ? &counters->local_load_sector_misses : &counters->load_sector_misses) += misses;
    } else if (!local) {
        counters->store_sector_hits += hits;
    }
    request->time_ps = adm_max(request->time_ps, l1->domain->clock->now_ps);
    request->l2_sectors = (uint8_t)(adm_returns_data(request->op) ? missed : request->sectors);
    request->dram_sectors = 0;
    ADM_OBSERVE_REQUEST(l1->domain->clock, request, .station = ADAMEM_STATION_L1,
                        .time_ps = request->time_ps, .unit = l1->desc.sm, .index = set,
                        .hit = missed == 0, .missed = missed);
}

static void send_to_l2(struct adamem_l1 *l1, struct adamem_request *own)
{
    l1->counters.line_requests++;
    adm_send(&l1->to_l2, own);
}

static void touch_below(struct adamem_l1 *l1, struct adamem_request *own)
{
    l1->counters.line_requests += (own->cache & ADM_COUNTED_TOUCH) != 0;
    adm_touch(l1->desc.below, own);
}

static bool wants_pair(const struct adamem_request *request)
{
    return ADM_UNLIKELY(request->cache & ADAMEM_CACHE_FETCH_PAIR) && request->op == ADAMEM_OP_LOAD;
}

/*
 * The other line of an aligned pair may be in another slice, so L1 asks for it. A load of no
 * sectors brings it into L2 and returns no data.
 */
static struct adamem_request pair_of(const struct adamem_l1 *l1, struct adamem_request request)
{
    request.address ^= l1->cache.desc.line_bytes;
    request.sectors = 0;
    return request;
}

static void miss(struct adamem_l1 *l1, struct adamem_request *request,
                 const struct adm_lookup *lookup)
{
    struct adm_mshr *mshr = adm_mshr_miss(&l1->mshrs, request, lookup->missed, lookup->line);
    struct adm_mshr *other = NULL;
    if (wants_pair(request) && adm_pool_available(&l1->mshrs.pool) > 0) {
        struct adamem_request pair = pair_of(l1, *request);
        other = adm_mshr_allocate(&l1->mshrs, &pair, 0, NULL);
    }
    send_to_l2(l1, &mshr->request);
    if (other != NULL) {
        send_to_l2(l1, &other->request);
    }
}

static void write_through(struct adamem_l1 *l1, struct adamem_request *store)
{
    struct adamem_request *own = adm_pool_take(&l1->write_buffer);
    *own = *store;
    own->origin = store;
    send_to_l2(l1, own);
}

/* What the prefetcher asks for is a miss for which nobody waits. */
static enum adamem_prefetch_result issue_prefetch(struct adm_prefetch_unit *unit,
                                                  struct adamem_request *prefetch)
{
    struct adamem_l1 *l1 = ADM_CONTAINER(unit, struct adamem_l1, prefetch);
    if ((prefetch->address ^ unit->event.address) > l1->desc.page_bytes - 1) {
        return ADAMEM_PREFETCH_ELSEWHERE;
    }
    if (adm_cache_holds(&l1->cache, adm_cache_set_of(&l1->cache, prefetch->address), prefetch)) {
        return ADAMEM_PREFETCH_PRESENT;
    }
    if (adm_pool_available(&l1->mshrs.pool) == 0 || l1->to_l2.stalled) {
        return ADAMEM_PREFETCH_NO_ROOM;
    }
    struct adm_lookup lookup;
    (void)look_up(l1, prefetch, &lookup);
    if (lookup.line != NULL && (prefetch->cache & ADM_COUNTED_TOUCH)) {
        prefetch->sectors = (uint8_t)lookup.missed;
        touch_below(l1, prefetch);
    } else if (lookup.line != NULL) {
        send_to_l2(l1,
                   &adm_mshr_allocate(&l1->mshrs, prefetch, lookup.missed, lookup.line)->request);
    }
    return adm_prefetch_mark(unit, &lookup);
}

static void serve(struct adamem_l1 *l1, struct adamem_request *request)
{
    struct adm_lookup lookup;
    uint32_t set = look_up(l1, request, &lookup);
    request->level = ADAMEM_LEVEL_L1;
    record(l1, request, set, lookup.missed);
    adm_prefetch_note(&l1->prefetch, request, &lookup, request->time_ps);
    if (!adm_returns_data(request->op)) {
        write_through(l1, request);
    } else if (lookup.missed != 0) {
        miss(l1, request, &lookup);
    } else if (!adm_mshr_merge(&l1->mshrs, lookup.line, request)) {
        adm_respond(request, request->time_ps + l1->latency_ps);
    }
    adm_prefetch_run(&l1->prefetch);
}

/* A hit can always be served. Anything else needs an entry, and the way below to be open. */
static bool can_serve(struct adamem_l1 *l1, const struct adamem_request *request)
{
    bool has_entry = adm_returns_data(request->op) ? adm_pool_available(&l1->mshrs.pool) > 0
                                                   : adm_pool_available(&l1->write_buffer) > 0;
    if (has_entry && !l1->to_l2.stalled) {
        return true;
    }
    if (request->op == ADAMEM_OP_LOAD && !(request->cache & ADAMEM_CACHE_SKIP_L1) &&
        adm_cache_holds(&l1->cache, adm_cache_set_of(&l1->cache, request->address), request)) {
        return true;
    }
    if (!has_entry && l1->full_since == ADAMEM_NEVER) {
        l1->full_since = adm_now(l1->domain);
    }
    return false;
}

static bool on_send(void *context, struct adamem_request *request)
{
    struct adamem_l1 *l1 = context;
    if (l1->stalled.head == NULL && can_serve(l1, request)) {
        serve(l1, request);
        return true;
    }
    adm_queue_push(&l1->stalled, &request->link);
    return false;
}

static void retry_stalled(struct adamem_l1 *l1)
{
    if (l1->full_since != ADAMEM_NEVER) {
        l1->counters.miss_limit_cycles += adm_now(l1->domain) - l1->full_since;
        l1->full_since = ADAMEM_NEVER;
    }
    while (l1->stalled.head != NULL && can_serve(l1, adm_request_of(l1->stalled.head))) {
        struct adamem_request *request = adm_request_of(adm_queue_pop(&l1->stalled));
        const struct adamem_port *sender = request->reply;
        serve(l1, request);
        adm_wake(sender);
    }
}

static void on_retry_timer(struct adamem_link *timer)
{
    timer->cycle = ADAMEM_NEVER;
    retry_stalled(timer->owner);
}

static void on_wake(void *context)
{
    struct adamem_l1 *l1 = context;
    adm_send_waiting(&l1->to_l2);
    retry_stalled(l1);
}

/* A request of L1's own has come back: a fill, or a store's acknowledgement. */
static void on_answer(struct adamem_link *link)
{
    struct adamem_l1 *l1 = link->owner;
    struct adamem_request *own = adm_request_of(link);
    struct adamem_request *cause = own->origin;
    const struct adamem_clock *clock = l1->domain->clock;
    if (cause != NULL) {
        cause->level = own->level;
        cause->dram_sectors = own->dram_sectors;
    }
    if (adm_returns_data(own->op)) {
        ADM_OBSERVE_REQUEST(clock, own, .station = ADAMEM_STATION_L1_FILL, .time_ps = clock->now_ps,
                            .unit = l1->desc.sm);
        adm_prefetch_show_fill(&l1->prefetch, adm_mshr_of(own), clock->now_ps);
        struct adm_queue complete = adm_mshr_fill(&l1->mshrs, adm_mshr_of(own));
        while (complete.head != NULL) {
            struct adamem_request *load = adm_request_of(adm_queue_pop(&complete));
            adm_respond(load, adm_max(load->time_ps, clock->now_ps) + l1->latency_ps);
        }
    } else {
        adm_pool_give(&l1->write_buffer, own);
        adm_respond(own->origin, clock->now_ps + l1->latency_ps);
    }
    if (l1->full_since != ADAMEM_NEVER) {
        adm_arm(l1->domain, &l1->retry_timer, adm_now(l1->domain));
    }
}

/* An answer may be given before its time. */
static void on_respond(void *context, struct adamem_request *own)
{
    struct adamem_l1 *l1 = context;
    if (own->time_ps > l1->domain->clock->now_ps) {
        adm_delay(l1->domain, own, on_answer, l1, adm_cycle_at(l1->domain, own->time_ps));
    } else {
        own->link.owner = l1;
        on_answer(&own->link);
    }
}

/* An untimed access takes the same way at once, and so needs no MSHR. */
static void on_touch(void *context, struct adamem_request *request)
{
    struct adamem_l1 *l1 = context;
    struct adm_lookup lookup;
    uint32_t set = look_up(l1, request, &lookup);
    request->level = ADAMEM_LEVEL_L1;
    if (request->cache & ADM_COUNTED_TOUCH) {
        record(l1, request, set, lookup.missed);
        adm_prefetch_note(&l1->prefetch, request, &lookup, request->time_ps);
    }
    if (!adm_returns_data(request->op) || lookup.missed != 0) {
        struct adamem_request own = *request;
        own.sectors = adm_returns_data(request->op) ? (uint8_t)lookup.missed : request->sectors;
        touch_below(l1, &own);
        request->level = own.level;
        request->dram_sectors = own.dram_sectors;
        if (wants_pair(request)) {
            own = pair_of(l1, *request);
            touch_below(l1, &own);
        }
    }
    adm_prefetch_run(&l1->prefetch);
}

static void adm_host_on_expect(void *context, const struct adamem_request *request)
{
    const struct adamem_l1 *l1 = context;
    adm_host_expect_access(&l1->cache, adm_cache_set_of(&l1->cache, request->address), request);
    if (request->cache & ADM_COUNTED_TOUCH) {
        adm_host_expect(l1->desc.below, request); /* a touch goes all the way down at once */
    } else {
        adm_host_expect_mshr(&l1->mshrs, request->address);
    }
}

/* The `note` of its cause, which L1's own request keeps, is a hint from the load/store unit. */
static void adm_host_on_expect_answer(void *context, const struct adamem_request *own)
{
    const struct adamem_l1 *l1 = context;
    adm_host_prefetch(own->origin, sizeof(struct adm_lsu_line));
    adm_host_prefetch(own->note, ADM_HOST_HINT_BYTES);
    if (adm_returns_data(own->op)) {
        adm_host_prefetch(own + 1, 1);
        adm_host_expect_mshr(&l1->mshrs, own->address);
    }
}

enum adamem_status adamem_l1_create(const struct adamem_l1_desc *given, struct adamem_clock *clock,
                                    struct adamem_l1 **made, struct adamem_error *error)
{
    struct adamem_l1_desc desc;
    (void)adm_struct_in(&desc, sizeof desc, given);
    *made = NULL;
    ADM_REQUIRE("l1", adm_is_receiver(desc.below));
    ADM_REQUIRE("l1", adm_is_entry_count(desc.max_misses));
    ADM_REQUIRE("l1", adm_is_entry_count(desc.max_stores));
    ADM_REQUIRE("l1", desc.cache != NULL && desc.cache->line_bytes <= ADAMEM_MAX_LINE_BYTES);
    ADM_REQUIRE("l1", !desc.cache->write_back);
    struct adm_domain *domain = NULL;
    enum adamem_status status = ADAMEM_OK;
    struct adamem_l1 *l1 =
        adm_part_start(clock, desc.clock_mhz, sizeof *l1, &domain, &status, error);
    if (l1 == NULL) {
        return status;
    }
    struct adm_arena *arena = adm_clock_arena(clock);
    l1->desc = desc;
    l1->domain = domain;
    /* Rounded down, so that an answer never lands just past its clock edge. */
    l1->latency_ps = adm_time_of(domain, desc.latency_cycles);
    l1->retry_timer = adm_timer(on_retry_timer, l1);
    l1->full_since = ADAMEM_NEVER;
    l1->to_l2 = adm_sender_make(desc.below, l1, on_respond, on_wake);
    l1->to_l2.port.expect = adm_host_on_expect_answer;
    l1->port = (struct adamem_port){sizeof l1->port, l1, .send = on_send, .touch = on_touch,
                                    .expect = adm_host_on_expect};
    adm_mshrs_init(&l1->mshrs, arena, desc.max_misses);
    adm_pool_init(&l1->write_buffer, arena, desc.max_stores);
    ADM_TRY(adm_cache_init(&l1->cache, desc.cache, desc.sm, arena, error));
    l1->prefetch = (struct adm_prefetch_unit){
        .cache = &l1->cache, .mshrs = &l1->mshrs, .issue = issue_prefetch};
    ADM_TRY(adm_prefetch_init(&l1->prefetch, desc.prefetcher, error));
    *made = l1;
    return adm_clock_hold(clock, error);
}

void adamem_l1_destroy(struct adamem_l1 *l1)
{
    if (l1 != NULL) {
        adm_prefetch_finish(&l1->prefetch);
        adm_cache_finish(&l1->cache);
        adm_clock_release(l1->domain->clock);
    }
}

struct adm_l1_counters adm_l1_counters(const struct adamem_l1 *l1)
{
    struct adm_l1_counters counters = l1->counters;
    counters.prefetch_sectors = l1->prefetch.issued_sectors;
    counters.prefetch_useful_sectors = l1->prefetch.useful_sectors;
    counters.prefetch_late_sectors = l1->prefetch.late_sectors;
    return counters;
}

uint64_t adamem_l1_counter(const struct adamem_l1 *l1, const char *name)
{
    struct adm_l1_counters counters = adm_l1_counters(l1);
    return adm_counter_named(name, ADM_PART_l1, &counters);
}

void adm_l1_describe(const struct adamem_l1 *l1, struct adm_text *text)
{
    uint32_t held = adm_pool_in_use(&l1->mshrs.pool) + adm_pool_in_use(&l1->write_buffer);
    if (held != 0) {
        adm_text_add(text, "; %u requests wait for L2", held);
    }
}

const struct adamem_port *adamem_l1_port(const struct adamem_l1 *l1)
{
    return &l1->port;
}

const struct adamem_cache *adamem_l1_cache(const struct adamem_l1 *l1)
{
    return &l1->cache;
}

void adamem_l1_flush(struct adamem_l1 *l1)
{
    (void)adamem_cache_flush(&l1->cache);
}

void adamem_l1_carve(struct adamem_l1 *l1, uint64_t bytes)
{
    const struct adamem_cache_desc *full = &l1->cache.desc;
    bytes += adm_min(bytes != 0 ? l1->desc.reserved_bytes : 0, UINT64_MAX - bytes);
    uint64_t sets = full->sets;
    uint64_t ways = full->ways;
    uint64_t lines = sets * ways - adm_min(sets * ways - 1, adm_divide_up(bytes, full->line_bytes));
    if (l1->desc.carveout == ADAMEM_CARVEOUT_DATA) {
        /* Sets with room for a line or two would thrash, as the shared data store does not. */
        while (sets % 2 == 0 && lines <= sets / 2 * ways) {
            sets /= 2;
        }
        sets = adm_min(sets, lines);
    } else {
        if (l1->desc.carveout == ADAMEM_CARVEOUT_SETS) {
            sets = adm_max(lines / ways, 1);
        } else if (l1->desc.carveout == ADAMEM_CARVEOUT_WAYS) {
            ways = adm_max((lines + sets / 2) / sets, 1);
        }
        lines = sets * ways;
    }
    adm_cache_resize(&l1->cache, (uint32_t)sets, (uint32_t)ways, (uint32_t)lines);
}
