#include "cache/fetch.h"
#include "engine/part.h"
#include "sm/parts.h"

enum { FIRST_COUNTER = ADM_L1_LOAD_SECTOR_HITS, LAST_COUNTER = ADM_L1_MISS_FULL_CYCLES };

struct adamem_l1 {
    struct adm_domain *domain;
    struct adm_queue door;
    struct adm_outbox outbox;
    struct adm_fetches fetches;
    uint32_t stores_left;
    uint64_t latency_ps;
    struct adamem_port port;
    struct adamem_port sender;
    uint64_t counters[LAST_COUNTER - FIRST_COUNTER + 1];
    struct adamem_cache cache;
    struct adamem_link timer; /* admits the request at the door */
    uint64_t starved_since;   /* the cycle since which the door waits for a place, or NEVER */
    struct adamem_l1_desc desc;
};

static bool returns_data(const struct adamem_request *request)
{
    return request->op == ADAMEM_OP_LOAD || request->op == ADAMEM_OP_ATOMIC;
}

/* Updates the tags. `missed` is then what a load has to ask for. */
static uint32_t look_up(struct adamem_l1 *l1, const struct adamem_request *request,
                        struct adm_lookup *lookup)
{
    uint32_t set = adm_cache_set_of(&l1->cache, request->address);
    bool atomic = request->op == ADAMEM_OP_ATOMIC || request->op == ADAMEM_OP_REDUCTION;
    if (!atomic && !(request->cache & ADAMEM_CACHE_SKIP_L1)) {
        adm_cache_access(&l1->cache, set, request, 0, !(request->cache & ADAMEM_CACHE_NO_ALLOCATE),
                         lookup);
        return set;
    }
    lookup->line = NULL;
    lookup->missed = request->sectors;
    /* What changes L2 behind L1's back makes L1's copy stale. */
    struct adm_line *stale =
        request->op != ADAMEM_OP_LOAD ? adm_cache_find(&l1->cache, set, request->address) : NULL;
    if (stale != NULL) {
        stale->valid &= (uint8_t)~request->sectors;
        stale->partial = 0;
    }
    return set;
}

static void count(struct adamem_l1 *l1, const struct adamem_request *request, uint32_t missed)
{
    uint32_t misses = adm_sector_count(missed);
    uint32_t hits = adm_sector_count(request->sectors) - misses;
    bool local = request->space == ADAMEM_SPACE_LOCAL;
    if (request->op == ADAMEM_OP_LOAD) {
        ADM_COUNTER(l1, local ? ADM_LOCAL_LOAD_SECTOR_HITS : ADM_L1_LOAD_SECTOR_HITS) += hits;
        ADM_COUNTER(l1, local ? ADM_LOCAL_LOAD_SECTOR_MISSES : ADM_L1_LOAD_SECTOR_MISSES) += misses;
    } else if (!local) {
        ADM_COUNTER(l1, ADM_L1_STORE_SECTOR_HITS) += hits;
    }
}

static void serve(struct adamem_l1 *l1, struct adamem_request *request)
{
    struct adamem_clock *clock = l1->domain->clock;
    struct adm_lookup lookup;
    uint32_t set = look_up(l1, request, &lookup);
    request->time_ps = adm_max(request->time_ps, clock->now_ps);
    request->level = ADAMEM_LEVEL_L1;
    request->dram_sectors = 0;
    request->l2_sectors = (uint8_t)(returns_data(request) ? lookup.missed : request->sectors);
    count(l1, request, lookup.missed);
    ADM_OBSERVE_REQUEST(clock, request, .station = ADAMEM_STATION_L1, .time_ps = request->time_ps,
                        .unit = l1->desc.sm, .index = set, .hit = lookup.missed == 0);
    if (!returns_data(request)) {
        l1->stores_left--;
        adm_detour_start(adm_stock_take(&clock->cells), request, &l1->sender);
    } else {
        adm_fetch_check_line(&l1->fetches, lookup.line);
        if (lookup.missed == 0) {
            if (lookup.line == NULL || !adm_fetch_join_line(&l1->fetches, lookup.line, request)) {
                adm_respond(request, request->time_ps + l1->latency_ps);
            }
            return;
        }
        adm_fetch_start(&l1->fetches, request, lookup.missed, lookup.line, &l1->sender);
    }
    ADM_COUNTER(l1, ADM_L1_LINE_REQUESTS)++;
    adm_outbox_send(&l1->outbox, request);
}

static bool can_serve(struct adamem_l1 *l1, const struct adamem_request *request)
{
    bool has_place = (returns_data(request) ? l1->fetches.pool.available : l1->stores_left) > 0;
    if (has_place && !l1->outbox.blocked) {
        return true;
    }
    if (request->op == ADAMEM_OP_LOAD && !(request->cache & ADAMEM_CACHE_SKIP_L1) &&
        adm_cache_holds(&l1->cache, adm_cache_set_of(&l1->cache, request->address), request)) {
        return true;
    }
    if (!has_place && l1->starved_since == ADAMEM_NEVER) {
        l1->starved_since = adm_now(l1->domain);
    }
    return false;
}

static bool on_send(void *context, struct adamem_request *request)
{
    struct adamem_l1 *l1 = context;
    if (l1->door.head == NULL && can_serve(l1, request)) {
        serve(l1, request);
        return true;
    }
    adm_queue_push(&l1->door, &request->link);
    return false;
}

static void admit(struct adamem_l1 *l1)
{
    if (l1->starved_since != ADAMEM_NEVER) {
        ADM_COUNTER(l1, ADM_L1_MISS_FULL_CYCLES) += adm_now(l1->domain) - l1->starved_since;
        l1->starved_since = ADAMEM_NEVER;
    }
    while (l1->door.head != NULL && can_serve(l1, adm_request_of(l1->door.head))) {
        struct adamem_request *request = adm_request_of(adm_queue_pop(&l1->door));
        const struct adamem_port *sender = request->reply;
        serve(l1, request);
        adm_wake(sender);
    }
}

static void on_timer(struct adamem_link *timer)
{
    timer->cycle = ADAMEM_NEVER;
    admit(timer->owner);
}

static void on_wake(void *context)
{
    struct adamem_l1 *l1 = context;
    adm_outbox_wake(&l1->outbox);
    admit(l1);
}

static void end_fetch(struct adamem_l1 *l1, struct adamem_request *cause)
{
    struct adamem_clock *clock = l1->domain->clock;
    ADM_OBSERVE_REQUEST(clock, cause, .station = ADAMEM_STATION_L1_FILL, .time_ps = clock->now_ps,
                        .unit = l1->desc.sm);
    cause->l2_sectors = cause->sectors;
    cause->time_ps = clock->now_ps;
    struct adm_queue served = adm_fetch_end(&l1->fetches, cause);
    while (served.head != NULL) {
        struct adamem_request *request = adm_request_of(adm_queue_pop(&served));
        adm_respond(request, adm_max(request->time_ps, clock->now_ps) + l1->latency_ps);
    }
}

static void on_answer(struct adamem_link *link)
{
    struct adamem_l1 *l1 = link->owner;
    struct adamem_request *request = adm_request_of(link);
    if (returns_data(request)) {
        end_fetch(l1, request);
    } else {
        struct adamem_clock *clock = l1->domain->clock;
        void *detour = request->note;
        adm_detour_end(request);
        adm_stock_give(&clock->cells, detour);
        l1->stores_left++;
        adm_respond(request, clock->now_ps + l1->latency_ps);
    }
    if (l1->starved_since != ADAMEM_NEVER) {
        adm_arm(l1->domain, &l1->timer, adm_now(l1->domain));
    }
}

static void on_respond(void *context, struct adamem_request *request)
{
    struct adamem_l1 *l1 = context;
    if (request->time_ps > l1->domain->clock->now_ps) {
        adm_delay(l1->domain, request, on_answer, l1, adm_cycle_at(l1->domain, request->time_ps));
    } else {
        request->link.owner = l1;
        on_answer(&request->link);
    }
}

static void on_expect(void *context, const struct adamem_request *request)
{
    const struct adamem_l1 *l1 = context;
    adm_cache_expect(&l1->cache, adm_cache_set_of(&l1->cache, request->address), request);
}

static void on_touch(void *context, struct adamem_request *request)
{
    struct adamem_l1 *l1 = context;
    struct adm_lookup lookup;
    (void)look_up(l1, request, &lookup);
    request->level = ADAMEM_LEVEL_L1;
    if (!returns_data(request) || lookup.missed != 0) {
        struct adamem_request onward = *request;
        onward.sectors = returns_data(request) ? (uint8_t)lookup.missed : request->sectors;
        adm_touch(l1->outbox.below, &onward);
        request->level = onward.level;
    }
}

enum adamem_status adamem_l1_create(const struct adamem_l1_desc *given, struct adamem_clock *clock,
                                    struct adamem_l1 **made, struct adamem_error *error)
{
    struct adamem_l1_desc desc;
    (void)adm_struct_in(&desc, sizeof desc, given);
    *made = NULL;
    ADM_REQUIRE("l1", adm_is_receiver(desc.below));
    ADM_REQUIRE("l1", adm_within(desc.max_misses, 1, ADM_MAX_FETCHES));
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
    l1->desc = desc;
    l1->domain = domain;
    /* Rounded down, so that an answer never lands just past its clock edge. */
    l1->latency_ps = adm_time_of(domain, desc.latency_cycles);
    l1->timer = adm_timer(on_timer, l1);
    l1->starved_since = ADAMEM_NEVER;
    l1->outbox.below = desc.below;
    l1->fetches = adm_fetches_make(&clock->arena, desc.max_misses);
    l1->stores_left = desc.max_stores;
    adm_stock_add(&clock->cells, &clock->arena, desc.max_stores, ADM_HOST_LINE_BYTES);
    l1->port = (struct adamem_port){sizeof l1->port, l1, .send = on_send, .touch = on_touch,
                                    .expect = on_expect};
    l1->sender =
        (struct adamem_port){sizeof l1->sender, l1, .respond = on_respond, .wake = on_wake};
    ADM_TRY(adm_cache_init(&l1->cache, desc.cache, desc.sm, &clock->arena, error));
    *made = l1;
    return adm_clock_hold(clock, error);
}

void adamem_l1_destroy(struct adamem_l1 *l1)
{
    if (l1 != NULL) {
        adm_cache_finish(&l1->cache);
        adm_clock_release(l1->domain->clock);
    }
}

struct adm_counters adm_l1_counters(const struct adamem_l1 *l1)
{
    return ADM_COUNTERS_OF(l1);
}

uint64_t adamem_l1_counter(const struct adamem_l1 *l1, const char *name)
{
    return adm_counters_named(adm_l1_counters(l1), name);
}

uint32_t adm_l1_held(const struct adamem_l1 *l1)
{
    return l1->desc.max_misses - l1->fetches.pool.available + l1->desc.max_stores - l1->stores_left;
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
    uint64_t lines = (uint64_t)full->sets * full->ways;
    lines -= adm_min(lines, adm_divide_up(bytes, full->line_bytes));
    uint64_t sets = full->sets;
    uint64_t ways = full->ways;
    if (l1->desc.carveout == ADAMEM_CARVEOUT_SETS) {
        sets = adm_max(lines / ways, 1);
    } else if (l1->desc.carveout == ADAMEM_CARVEOUT_WAYS) {
        ways = adm_max((lines + sets / 2) / sets, 1);
    }
    adm_cache_resize(&l1->cache, (uint32_t)sets, (uint32_t)ways);
}
