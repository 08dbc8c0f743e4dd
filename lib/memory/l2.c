#include "address/map.h"
#include "cache/fetch.h"
#include "engine/part.h"
#include "memory/parts.h"

enum { FIRST_COUNTER = ADM_L2_READ_REQUESTS, LAST_COUNTER = ADM_L2_WRITE_PORT_CYCLES };

struct adamem_l2 {
    struct adamem_link timer; /* admits the request at the door */
    struct adm_domain *domain;
    struct adm_queue door;
    uint64_t lookup_free; /* the first cycle in which each is free */
    uint64_t read_free;
    uint64_t write_free;
    /* The last two addresses that it heard of, so as to find their sets only once. */
    uint64_t expected_addresses[2];
    uint32_t expected_sets[2];
    bool starved; /* the door waits for a fetch or a write-back to end */
    uint16_t read_cycles[ADAMEM_MAX_SECTORS + 1]; /* by number of sectors */
    uint16_t write_cycles[ADAMEM_MAX_SECTORS + 1];
    struct adm_fetches fetches;
    uint32_t write_backs_left;
    /* Reads and write-backs leave apart, so that neither can block the other. */
    struct adm_outbox reads;
    struct adm_outbox writes;
    struct adamem_port port;
    struct adamem_port read_sender;
    struct adamem_port write_sender;
    uint64_t counters[LAST_COUNTER - FIRST_COUNTER + 1];
    struct adamem_l2_desc desc;
    struct adamem_cache cache;
};

static uint32_t set_of(const struct adamem_l2 *l2, uint64_t address)
{
    if (l2->desc.map == NULL) {
        return adm_cache_set_of(&l2->cache, address);
    }
    if (address == l2->expected_addresses[0] || address == l2->expected_addresses[1]) {
        return l2->expected_sets[address == l2->expected_addresses[1]];
    }
    uint32_t set = adm_map_l2_set(l2->desc.map, address);
    return set < l2->cache.set_count ? set : set % l2->cache.set_count;
}

/* The sectors that a request's cache operator adds to a fetch. */
static uint32_t wider_sectors(const struct adamem_l2 *l2, const struct adamem_request *request)
{
    uint32_t all = l2->cache.all_sectors;
    if (request->cache & ADAMEM_CACHE_FETCH_LINE) {
        return all;
    }
    if (request->cache & ADAMEM_CACHE_FETCH_HALF) {
        uint32_t low = all >> adm_sector_count(all) / 2;
        return (request->sectors & low ? low : 0) | (request->sectors & ~low ? all & ~low : 0);
    }
    return 0;
}

/* Answers a request that has all that it needs, through the read port if it returns data. */
static void answer(struct adamem_l2 *l2, struct adamem_request *request, uint64_t cycle)
{
    if (request->op == ADAMEM_OP_STORE || request->op == ADAMEM_OP_REDUCTION) {
        adm_respond(request, adm_time_of(l2->domain, cycle + l2->desc.store_latency_cycles));
        return;
    }
    uint32_t cycles = l2->read_cycles[adm_sector_count(request->sectors)];
    cycle = adm_max(cycle, l2->read_free);
    l2->read_free = cycle + cycles;
    ADM_COUNTER(l2, ADM_L2_READ_PORT_CYCLES) += cycles;
    adm_respond(request, adm_time_of(l2->domain, cycle + l2->desc.latency_cycles));
}

/* Books the write port, and returns the first of the cycles. */
static uint64_t book_write(struct adamem_l2 *l2, uint64_t cycle, uint64_t cycles)
{
    cycle = adm_max(cycle, l2->write_free);
    l2->write_free = cycle + cycles;
    ADM_COUNTER(l2, ADM_L2_WRITE_PORT_CYCLES) += cycles;
    return cycle;
}

static void write_back(struct adamem_l2 *l2, uint64_t address, uint32_t sectors)
{
    struct adamem_request *request = adm_stock_take(&l2->domain->clock->requests);
    l2->write_backs_left--;
    *request = (struct adamem_request){.reply = &l2->write_sender,
                                       .address = address,
                                       .op = ADAMEM_OP_STORE,
                                       .sectors = (uint8_t)sectors,
                                       .tag = ADAMEM_NO_TAG};
    ADM_COUNTER(l2, ADM_L2_WRITE_BACK_SECTORS) += adm_sector_count(sectors);
    adm_outbox_send(&l2->writes, request);
}

static void count(struct adamem_l2 *l2, const struct adamem_request *request, uint32_t missed)
{
    uint32_t sectors = adm_sector_count(request->sectors);
    if (request->op == ADAMEM_OP_LOAD) {
        uint32_t misses = adm_sector_count(request->sectors & missed);
        ADM_COUNTER(l2, ADM_L2_READ_REQUESTS)++;
        ADM_COUNTER(l2, ADM_L2_READ_SECTORS) += sectors;
        ADM_COUNTER(l2, ADM_L2_READ_SECTOR_HITS) += sectors - misses;
        ADM_COUNTER(l2, ADM_L2_READ_SECTOR_MISSES) += misses;
    } else if (request->op == ADAMEM_OP_STORE) {
        ADM_COUNTER(l2, ADM_L2_WRITE_REQUESTS)++;
        ADM_COUNTER(l2, ADM_L2_WRITE_SECTORS) += sectors;
    } else {
        ADM_COUNTER(l2, ADM_L2_ATOMIC_REQUESTS)++;
        ADM_COUNTER(l2, ADM_L2_ATOMIC_SECTORS) += sectors;
    }
}

static void serve(struct adamem_l2 *l2, struct adamem_request *request, uint64_t cycle)
{
    uint32_t set = set_of(l2, request->address);
    struct adm_lookup lookup;
    adm_cache_access(&l2->cache, set, request, wider_sectors(l2, request), true, &lookup);
    uint32_t missed = request->op != ADAMEM_OP_STORE ? lookup.missed : 0;
    count(l2, request, missed);
    ADM_OBSERVE_REQUEST(l2->domain->clock, request, .station = ADAMEM_STATION_L2,
                        .time_ps = adm_time_of(l2->domain, cycle), .unit = l2->desc.slice,
                        .index = set, .hit = missed == 0);
    l2->lookup_free = cycle + 1;
    request->level = missed != 0 ? ADAMEM_LEVEL_DRAM : ADAMEM_LEVEL_L2;
    request->dram_sectors = (uint8_t)missed;

    for (uint32_t i = 0; i < lookup.write_back_count; i++) {
        write_back(l2, lookup.write_backs[i].address, lookup.write_backs[i].sectors);
    }
    uint64_t done = cycle;
    if (request->op != ADAMEM_OP_LOAD) {
        if (lookup.line == NULL || !l2->cache.desc.write_back) {
            write_back(l2, request->address, request->sectors);
        }
        uint64_t cycles = (uint64_t)l2->desc.store_overhead_cycles +
                          l2->write_cycles[adm_sector_count(request->sectors)] +
                          (uint64_t)request->conflicts * l2->desc.atomic_cycles;
        done = book_write(l2, cycle, cycles) + cycles;
    }
    if (request->op == ADAMEM_OP_STORE) {
        answer(l2, request, done);
        return;
    }
    adm_fetch_check_line(&l2->fetches, lookup.line);
    if (missed != 0) {
        adm_fetch_start(&l2->fetches, request, missed, lookup.line, &l2->read_sender);
        request->op = ADAMEM_OP_LOAD;
        request->time_ps = adm_time_of(l2->domain, cycle);
        ADM_COUNTER(l2, ADM_L2_FILL_SECTORS) += adm_sector_count(missed);
        adm_outbox_send(&l2->reads, request);
    } else if (lookup.line == NULL || !adm_fetch_join_line(&l2->fetches, lookup.line, request)) {
        answer(l2, request, done);
    }
}

/* Whether there is room for the fetch and the write-backs that a request may cause. */
static bool has_room(const struct adamem_l2 *l2, const struct adamem_request *request)
{
    bool can_fetch = l2->fetches.pool.available > 0 || request->op == ADAMEM_OP_STORE;
    bool can_write_back = l2->write_backs_left >= ADM_MAX_WRITE_BACKS;
    if (can_fetch && can_write_back) {
        return true;
    }
    return (can_write_back || request->op == ADAMEM_OP_LOAD) &&
           adm_cache_holds(&l2->cache, set_of(l2, request->address), request);
}

/* Serves a request if it can now; otherwise arranges for the timer to fire when it might. */
static bool try_to_serve(struct adamem_l2 *l2, struct adamem_request *request)
{
    uint64_t port_free = request->op == ADAMEM_OP_LOAD ? l2->read_free : l2->write_free;
    uint64_t cycle = adm_max(adm_arrival(l2->domain, request->time_ps), l2->lookup_free);
    cycle = adm_max(cycle, port_free - adm_min(port_free, l2->desc.port_queue_cycles));
    if (cycle > adm_now(l2->domain) + ADM_BOOKING_CYCLES) {
        adm_arm(l2->domain, &l2->timer, cycle);
        return false;
    }
    l2->starved = !has_room(l2, request);
    if (l2->starved) {
        return false;
    }
    serve(l2, request, cycle);
    return true;
}

static bool on_send(void *context, struct adamem_request *request)
{
    struct adamem_l2 *l2 = context;
    if (l2->door.head == NULL && try_to_serve(l2, request)) {
        return true;
    }
    adm_queue_push(&l2->door, &request->link);
    return false;
}

static void on_timer(struct adamem_link *timer)
{
    struct adamem_l2 *l2 = timer->owner;
    timer->cycle = ADAMEM_NEVER;
    while (l2->door.head != NULL) {
        struct adm_queue before = l2->door;
        struct adamem_request *request = adm_request_of(adm_queue_pop(&l2->door));
        const struct adamem_port *sender = request->reply;
        if (!try_to_serve(l2, request)) {
            l2->door = before;
            return;
        }
        adm_wake(sender);
    }
}

static void room_appears(struct adamem_l2 *l2)
{
    if (l2->starved) {
        l2->starved = false;
        adm_arm(l2->domain, &l2->timer, adm_now(l2->domain));
    }
}

static void on_fill(struct adamem_link *link)
{
    struct adamem_l2 *l2 = link->owner;
    struct adamem_request *request = adm_request_of(link);
    const struct adm_fetch *fetch = request->note;
    uint64_t cycle = link->cycle;
    if (fetch->line != NULL) {
        cycle = book_write(l2, cycle, l2->write_cycles[adm_sector_count(fetch->sectors)]);
    }
    ADM_OBSERVE_REQUEST(l2->domain->clock, request, .station = ADAMEM_STATION_L2_FILL,
                        .time_ps = adm_time_of(l2->domain, cycle), .unit = l2->desc.slice);
    request->level = ADAMEM_LEVEL_DRAM;
    request->dram_sectors = fetch->sectors;
    struct adm_queue served = adm_fetch_end(&l2->fetches, request);
    while (served.head != NULL) {
        answer(l2, adm_request_of(adm_queue_pop(&served)), cycle);
    }
    room_appears(l2);
}

static void on_read_answered(void *context, struct adamem_request *request)
{
    struct adamem_l2 *l2 = context;
    ADM_PREFETCH(request->note);
    adm_delay(l2->domain, request, on_fill, l2, adm_arrival(l2->domain, request->time_ps));
}

/* A write-back's place is free as soon as the part below has fixed its time. */
static void on_write_answered(void *context, struct adamem_request *request)
{
    struct adamem_l2 *l2 = context;
    adm_stock_give(&l2->domain->clock->requests, request);
    l2->write_backs_left++;
    room_appears(l2);
}

static void on_read_wake(void *context)
{
    adm_outbox_wake(&((struct adamem_l2 *)context)->reads);
}

static void on_write_wake(void *context)
{
    adm_outbox_wake(&((struct adamem_l2 *)context)->writes);
}

static void on_expect(void *context, const struct adamem_request *request)
{
    struct adamem_l2 *l2 = context;
    uint32_t set = set_of(l2, request->address);
    l2->expected_addresses[1] = l2->expected_addresses[0];
    l2->expected_sets[1] = l2->expected_sets[0];
    l2->expected_addresses[0] = request->address;
    l2->expected_sets[0] = set;
    adm_cache_expect(&l2->cache, set, request);
}

static void on_touch(void *context, struct adamem_request *request)
{
    struct adamem_l2 *l2 = context;
    struct adm_lookup lookup;
    adm_cache_access(&l2->cache, set_of(l2, request->address), request, wider_sectors(l2, request),
                     true, &lookup);
    request->level = ADAMEM_LEVEL_L2;
    if (request->op != ADAMEM_OP_STORE && lookup.missed != 0) {
        adm_touch(l2->desc.below, request);
    }
}

enum adamem_status adamem_l2_create(const struct adamem_l2_desc *given, struct adamem_clock *clock,
                                    struct adamem_l2 **made, struct adamem_error *error)
{
    struct adamem_l2_desc desc;
    (void)adm_struct_in(&desc, sizeof desc, given);
    *made = NULL;
    ADM_REQUIRE("l2", adm_is_receiver(desc.below));
    ADM_REQUIRE("l2", desc.read_bytes_per_cycle >= 1 && desc.write_bytes_per_cycle >= 1);
    ADM_REQUIRE("l2", adm_within(desc.max_misses, 1, ADM_MAX_FETCHES));
    ADM_REQUIRE("l2", adm_is_entry_count(desc.max_write_backs));
    ADM_REQUIRE("l2", desc.cache != NULL && desc.cache->line_bytes <= ADAMEM_MAX_LINE_BYTES);
    struct adm_domain *domain = NULL;
    enum adamem_status status = ADAMEM_OK;
    struct adamem_l2 *l2 =
        adm_part_start(clock, desc.clock_mhz, sizeof *l2, &domain, &status, error);
    if (l2 == NULL) {
        return status;
    }
    l2->desc = desc;
    l2->domain = domain;
    l2->expected_addresses[0] = l2->expected_addresses[1] = UINT64_MAX;
    l2->timer = adm_timer(on_timer, l2);
    l2->fetches = adm_fetches_make(&clock->arena, desc.max_misses);
    /* A request starts while one place is free, and may then need more. */
    l2->write_backs_left = desc.max_write_backs + ADM_MAX_WRITE_BACKS - 1;
    adm_stock_add(&clock->requests, &clock->arena, l2->write_backs_left,
                  sizeof(struct adamem_request));
    l2->reads.below = l2->writes.below = desc.below;
    l2->port = (struct adamem_port){sizeof l2->port, l2, .send = on_send, .touch = on_touch,
                                    .expect = on_expect};
    l2->read_sender = (struct adamem_port){sizeof l2->port, l2, .respond = on_read_answered,
                                           .wake = on_read_wake};
    l2->write_sender = (struct adamem_port){sizeof l2->port, l2, .respond = on_write_answered,
                                            .wake = on_write_wake};
    ADM_TRY(adm_cache_init(&l2->cache, desc.cache, desc.slice, &clock->arena, error));
    for (uint32_t sectors = 0; sectors <= ADAMEM_MAX_SECTORS; sectors++) {
        uint32_t bytes = sectors * l2->cache.desc.sector_bytes;
        l2->read_cycles[sectors] = (uint16_t)adm_divide_up(bytes, desc.read_bytes_per_cycle);
        l2->write_cycles[sectors] = (uint16_t)adm_divide_up(bytes, desc.write_bytes_per_cycle);
    }
    *made = l2;
    return adm_clock_hold(clock, error);
}

void adamem_l2_destroy(struct adamem_l2 *l2)
{
    if (l2 != NULL) {
        adm_cache_finish(&l2->cache);
        adm_clock_release(l2->domain->clock);
    }
}

struct adm_counters adm_l2_counters(const struct adamem_l2 *l2)
{
    return ADM_COUNTERS_OF(l2);
}

uint64_t adamem_l2_counter(const struct adamem_l2 *l2, const char *name)
{
    return adm_counters_named(adm_l2_counters(l2), name);
}

uint32_t adm_l2_held(const struct adamem_l2 *l2)
{
    return l2->desc.max_misses - l2->fetches.pool.available;
}

const struct adamem_port *adamem_l2_port(const struct adamem_l2 *l2)
{
    return &l2->port;
}

const struct adamem_cache *adamem_l2_cache(const struct adamem_l2 *l2)
{
    return &l2->cache;
}

uint64_t adamem_l2_flush(struct adamem_l2 *l2)
{
    uint64_t sectors = adamem_cache_flush(&l2->cache);
    ADM_COUNTER(l2, ADM_L2_WRITE_BACK_SECTORS) += sectors;
    return sectors;
}
