/*
 * One slice of L2.
 *
 *                    +-- hit ------------------------------------------------+
 *   load --> tags ---+-- hit on a sector that is on its way: join its MSHR --+--> read port
 *                    +-- miss: take an MSHR --> DRAM --> fill (write port) --+
 *   store -> tags ------ write port --> acknowledgement
 *              +-- dirty lines that leave --> write-back buffer --> DRAM
 *
 * An atomic goes both ways: through the write port, and then on as a load. A request enters at
 * on_send(), waits in try_to_serve() until the input, its port and the buffers can take it, is
 * looked up in serve(), and leaves in answer().
 */
#include "address/map.h"
#include "cache/prefetch.h"
#include "engine/part.h"
#include "memory/parts.h"

/* A port of the data array. It moves one request's sectors at a time. */
struct data_port {
    uint64_t free; /* the first cycle that is not booked */
    uint64_t bytes_per_cycle;
    uint64_t counted_until;                  /* cycles times `bytes_per_cycle`: see count_bytes() */
    uint16_t cycles[ADAMEM_MAX_SECTORS + 1]; /* by number of sectors */
};

/* The last floating-point atomic. Another on the same sectors must wait for its sum. */
struct float_sum {
    uint64_t address;
    uint32_t sectors;
    uint64_t done;
};

struct adamem_l2 {
    struct adamem_link retry_timer;
    struct adm_domain *domain;
    struct adm_queue stalled;
    bool full;             /* the first of those waits for an MSHR or for the write-back buffer */
    uint32_t lookups;      /* made so far in `lookup_cycle` */
    uint64_t lookup_cycle; /* the first in which the input is free */
    uint16_t input_cycles[ADAMEM_MAX_SECTORS + 1]; /* of a store, by number of sectors */
    struct data_port read_port;
    struct data_port write_port;
    struct float_sum float_sum;
    struct adm_mshrs mshrs;
    ADM_POOL(struct adamem_request) write_back_buffer;
    /* Reads and write-backs leave apart, so that neither can block the other. */
    struct adm_sender reads;
    struct adm_sender writes;
    struct adamem_port port;
    struct adm_l2_counters counters;
    struct adamem_l2_desc desc;
    struct adamem_cache cache;
    struct adm_prefetch_unit prefetch;
    struct adm_host_memo host_sets;
};

static uint64_t hash_to_set(const void *context, uint64_t address)
{
    const struct adamem_l2 *l2 = context;
    if (l2->desc.map == NULL) {
        return adm_cache_set_of(&l2->cache, address);
    }
    uint32_t set = adm_map_l2_set(l2->desc.map, address);
    return set < l2->cache.set_count ? set : set % l2->cache.set_count;
}

static uint32_t set_of(struct adamem_l2 *l2, uint64_t address)
{
    return (uint32_t)adm_host_recall(&l2->host_sets, hash_to_set, l2, address);
}

/* The sectors that a request's cache operator adds to a miss. */
static uint32_t wider_sectors(const struct adamem_l2 *l2, const struct adamem_request *request)
{
    uint32_t all = l2->cache.all_sectors;
    if (request->cache & (ADAMEM_CACHE_FETCH_LINE | ADAMEM_CACHE_FETCH_PAIR)) {
        return all;
    }
    if (request->cache & ADAMEM_CACHE_FETCH_HALF) {
        uint32_t low = all >> adm_sector_count(all) / 2;
        return (request->sectors & low ? low : 0) | (request->sectors & ~low ? all & ~low : 0);
    }
    return 0;
}

/* Updates the tags. The request's `dram_sectors` are then what must be read from DRAM. */
static void look_up(struct adamem_l2 *l2, struct adamem_request *request, uint32_t set,
                    bool counted, struct adm_lookup *lookup)
{
    adm_cache_access(&l2->cache, set, request, wider_sectors(l2, request), true, lookup);
    request->dram_sectors = (uint8_t)(request->op != ADAMEM_OP_STORE ? lookup->missed : 0);
    request->level = request->dram_sectors != 0 ? ADAMEM_LEVEL_DRAM : ADAMEM_LEVEL_L2;
    if (request->op == ADAMEM_OP_LOAD) {
        return;
    }
    if (lookup->line != NULL && l2->cache.desc.write_back) {
        lookup->line->counted |= counted;
    } else {
        /* What the cache does not keep goes straight on. */
        lookup->write_backs[lookup->write_back_count++] =
            (struct adm_line){.address = request->address, .dirty = request->sectors};
    }
}

/* Records the outcome of a look-up in the counters, for the observer and for the prefetcher. */
static void record(struct adamem_l2 *l2, const struct adamem_request *request, uint32_t set,
                   const struct adm_lookup *lookup, uint64_t cycle)
{
    struct adm_l2_counters *counters = &l2->counters;
    uint32_t missed = lookup->missed;
    uint32_t sectors = adm_sector_count(request->sectors);
    if (request->op == ADAMEM_OP_LOAD) {
        uint32_t misses = adm_sector_count(request->sectors & missed);
        counters->read_requests++;
        counters->read_sectors += sectors;
        counters->read_sector_hits += sectors - misses;
        counters->read_sector_misses += misses;
    } else if (request->op == ADAMEM_OP_STORE) {
        counters->write_requests++;
        counters->write_sectors += sectors;
        counters->write_sector_misses += adm_sector_count(missed);
    } else {
        counters->atomic_requests++;
        counters->atomic_sectors += sectors;
    }
    counters->fill_sectors += adm_sector_count(request->dram_sectors);
    ADM_OBSERVE_REQUEST(l2->domain->clock, request, .station = ADAMEM_STATION_L2,
                        .time_ps = adm_time_of(l2->domain, cycle), .unit = l2->desc.slice,
                        .index = set, .hit = request->dram_sectors == 0, .missed = missed);
    adm_prefetch_note(&l2->prefetch, request, lookup, adm_time_of(l2->domain, cycle));
}

static uint64_t bytes_of(const struct adamem_l2 *l2, const struct adamem_request *request)
{
    return (uint64_t)adm_sector_count(request->sectors) * l2->cache.desc.sector_bytes;
}

/*
 * A port is booked ahead, but its bytes should count only as they move. So each port notes when
 * all that was counted can have moved, and adm_l2_counters() takes off what lies after its time.
 */
static void count_bytes(struct adamem_l2 *l2, struct data_port *port, uint64_t *counter,
                        const struct adamem_request *request)
{
    uint64_t bytes = bytes_of(l2, request);
    *counter += bytes;
    (void)adm_book(&port->counted_until, adm_now(l2->domain) * port->bytes_per_cycle, bytes);
}

/* Answers a request that has all that it needs, through the read port if it returns data. */
static void answer(struct adamem_l2 *l2, struct adamem_request *request, uint64_t cycle)
{
    if (!adm_returns_data(request->op)) {
        adm_respond(request, adm_time_of(l2->domain, cycle + l2->desc.store_latency_cycles));
        return;
    }
    uint32_t cycles = l2->read_port.cycles[adm_sector_count(request->sectors)];
    cycle = adm_book(&l2->read_port.free, cycle, cycles);
    l2->counters.read_port_cycles += cycles;
    count_bytes(l2, &l2->read_port, &l2->counters.read_bytes, request);
    adm_respond(request, adm_time_of(l2->domain, cycle + l2->desc.latency_cycles));
}

/* Starts a floating-point atomic, and returns how long it first holds the port idle. */
static uint64_t wait_for_sum(struct adamem_l2 *l2, const struct adamem_request *atomic,
                             uint64_t cycle)
{
    struct float_sum *sum = &l2->float_sum;
    bool depends = sum->address == atomic->address && (sum->sectors & atomic->sectors) != 0;
    uint64_t start = depends ? adm_max(cycle, sum->done) : cycle;
    *sum = (struct float_sum){atomic->address, atomic->sectors,
                              start + (atomic->conflicts + 1ULL) * l2->desc.float_atomic_cycles};
    return start - cycle;
}

/* Passes a store's or an atomic's data through the write port, and returns when that ends. */
static uint64_t write_data(struct adamem_l2 *l2, const struct adamem_request *request,
                           uint64_t cycle)
{
    uint64_t cycles = (uint64_t)l2->desc.store_overhead_cycles +
                      l2->write_port.cycles[adm_sector_count(request->sectors)] +
                      (uint64_t)request->conflicts * l2->desc.atomic_cycles;
    uint64_t summed = 0;
    if (adm_is_atomic(request->op) && (request->cache & ADAMEM_CACHE_FLOAT)) {
        cycles += wait_for_sum(l2, request, adm_max(cycle, l2->write_port.free));
        summed = l2->float_sum.done;
    }
    l2->counters.write_port_cycles += cycles;
    count_bytes(l2, &l2->write_port, &l2->counters.write_bytes, request);
    return adm_max(adm_book(&l2->write_port.free, cycle, cycles) + cycles, summed);
}

/*
 * Sends a dirty line to DRAM, where `cause` has pushed it out. An untimed write-back counts if its
 * cause does, or the store that dirtied the line did.
 */
static void write_back(struct adamem_l2 *l2, const struct adm_line *line,
                       const struct adamem_request *cause, bool timed, uint64_t cycle)
{
    struct adamem_request touch;
    struct adamem_request *write = timed ? adm_pool_take(&l2->write_back_buffer) : &touch;
    *write = (struct adamem_request){.address = line->address,
                                     .op = ADAMEM_OP_STORE,
                                     .sectors = line->dirty,
                                     .tag = ADAMEM_NO_TAG,
                                     .site = cause->site,
                                     .sm = cause->sm};
    adm_cache_bytes_of(&l2->cache, line->dirty & ~line->partial, write->bytes);
    if (timed || line->counted || (cause->cache & ADM_COUNTED_TOUCH)) {
        write->cache = timed ? 0 : ADM_COUNTED_TOUCH;
        l2->counters.write_back_sectors += adm_sector_count(write->sectors);
        ADM_OBSERVE_REQUEST(l2->domain->clock, write, .station = ADAMEM_STATION_WRITE_BACK,
                            .time_ps = adm_time_of(l2->domain, cycle), .unit = l2->desc.slice);
    }
    if (timed) {
        adm_send(&l2->writes, write);
    } else {
        adm_touch(l2->desc.below, write);
    }
}

static void write_back_all(struct adamem_l2 *l2, const struct adm_lookup *lookup,
                           const struct adamem_request *cause, bool timed, uint64_t cycle)
{
    for (uint32_t i = 0; i < lookup->write_back_count; i++) {
        write_back(l2, &lookup->write_backs[i], cause, timed, cycle);
    }
}

static void read_dram(struct adamem_l2 *l2, struct adm_mshr *mshr, uint64_t cycle)
{
    mshr->request.op = ADAMEM_OP_LOAD;
    mshr->request.time_ps = adm_time_of(l2->domain, cycle);
    adm_send(&l2->reads, &mshr->request);
}

static void serve(struct adamem_l2 *l2, struct adamem_request *request, uint64_t cycle)
{
    struct adm_lookup lookup;
    uint32_t set = set_of(l2, request->address);
    look_up(l2, request, set, true, &lookup);
    record(l2, request, set, &lookup, cycle);
    write_back_all(l2, &lookup, request, true, cycle);
    uint64_t done = request->op != ADAMEM_OP_LOAD ? write_data(l2, request, cycle) : cycle;
    if (request->dram_sectors != 0) {
        read_dram(l2, adm_mshr_miss(&l2->mshrs, request, lookup.missed, lookup.line), cycle);
    } else if (request->op == ADAMEM_OP_STORE ||
               !adm_mshr_merge(&l2->mshrs, lookup.line, request)) {
        answer(l2, request, done);
    }
    adm_prefetch_run(&l2->prefetch);
}

/* Whether there is room for the miss and the write-backs that a request may cause. */
static bool has_room(struct adamem_l2 *l2, const struct adamem_request *request)
{
    bool can_miss = adm_pool_available(&l2->mshrs.pool) > 0 || request->op == ADAMEM_OP_STORE;
    bool can_write_back = adm_pool_available(&l2->write_back_buffer) >= ADM_MAX_WRITE_BACKS;
    if (can_miss && can_write_back) {
        return true;
    }
    return (can_write_back || request->op == ADAMEM_OP_LOAD) &&
           adm_cache_holds(&l2->cache, set_of(l2, request->address), request);
}

/* How long a request holds the input for the data that it brings. */
static uint32_t data_cycles(const struct adamem_l2 *l2, const struct adamem_request *request)
{
    if (request->op == ADAMEM_OP_LOAD) {
        return 0;
    }
    uint64_t stored = adm_popcount(request->bytes[0]) + adm_popcount(request->bytes[1]);
    return l2->input_cycles[adm_sector_count(request->sectors)] +
           (request->op == ADAMEM_OP_STORE && stored < bytes_of(l2, request)
                ? l2->desc.byte_mask_cycles
                : 0);
}

static void book_input(struct adamem_l2 *l2, const struct adamem_request *request, uint64_t cycle)
{
    uint32_t lookups = cycle == l2->lookup_cycle ? l2->lookups + 1 : 1;
    uint32_t cycles =
        (uint32_t)adm_max(data_cycles(l2, request), lookups >= l2->desc.lookups_per_cycle);
    l2->lookups = cycles != 0 ? 0 : lookups;
    l2->lookup_cycle = cycle + cycles;
    l2->counters.input_cycles += cycles;
}

/* Serves a request if it can now. If not, something will set off the retry timer. */
static bool try_to_serve(struct adamem_l2 *l2, struct adamem_request *request)
{
    uint64_t port_free = request->op == ADAMEM_OP_LOAD ? l2->read_port.free : l2->write_port.free;
    uint64_t cycle = adm_max(adm_arrival(l2->domain, request->time_ps), l2->lookup_cycle);
    cycle = adm_max(cycle, port_free - adm_min(port_free, l2->desc.port_queue_cycles));
    if (cycle > adm_now(l2->domain) + ADM_BOOKING_CYCLES) {
        adm_arm(l2->domain, &l2->retry_timer, cycle);
        return false;
    }
    l2->full = !has_room(l2, request);
    if (l2->full) {
        return false;
    }
    book_input(l2, request, cycle);
    serve(l2, request, cycle);
    return true;
}

static bool on_send(void *context, struct adamem_request *request)
{
    struct adamem_l2 *l2 = context;
    if (l2->stalled.head == NULL && try_to_serve(l2, request)) {
        return true;
    }
    adm_queue_push(&l2->stalled, &request->link);
    return false;
}

static void on_retry_timer(struct adamem_link *timer)
{
    struct adamem_l2 *l2 = timer->owner;
    timer->cycle = ADAMEM_NEVER;
    while (l2->stalled.head != NULL) {
        struct adm_queue before = l2->stalled;
        struct adamem_request *request = adm_request_of(adm_queue_pop(&l2->stalled));
        const struct adamem_port *sender = request->reply;
        if (!try_to_serve(l2, request)) {
            l2->stalled = before;
            return;
        }
        adm_wake(sender);
    }
}

static void retry_if_full(struct adamem_l2 *l2)
{
    if (l2->full) {
        l2->full = false;
        adm_arm(l2->domain, &l2->retry_timer, adm_now(l2->domain));
    }
}

static void on_fill(struct adamem_link *link)
{
    struct adamem_l2 *l2 = link->owner;
    struct adm_mshr *mshr = adm_mshr_of(adm_request_of(link));
    uint64_t cycle = link->cycle;
    if (mshr->cached) {
        uint32_t cycles = l2->write_port.cycles[adm_sector_count(mshr->request.sectors)];
        cycle = adm_book(&l2->write_port.free, cycle, cycles);
        l2->counters.write_port_cycles += cycles;
    }
    ADM_OBSERVE_REQUEST(l2->domain->clock, &mshr->request, .station = ADAMEM_STATION_L2_FILL,
                        .time_ps = adm_time_of(l2->domain, cycle), .unit = l2->desc.slice);
    adm_prefetch_show_fill(&l2->prefetch, mshr, adm_time_of(l2->domain, cycle));
    struct adm_queue complete = adm_mshr_fill(&l2->mshrs, mshr);
    while (complete.head != NULL) {
        answer(l2, adm_request_of(adm_queue_pop(&complete)), cycle);
    }
    retry_if_full(l2);
}

/* DRAM answers a read as soon as it knows when the data will come. */
static void on_read_answered(void *context, struct adamem_request *fill)
{
    struct adamem_l2 *l2 = context;
    adm_host_prefetch(fill + 1, 1);
    adm_host_expect_mshr(&l2->mshrs, fill->address);
    adm_host_prefetch(fill->origin, sizeof *fill);
    adm_delay(l2->domain, fill, on_fill, l2, adm_arrival(l2->domain, fill->time_ps));
}

/* A write-back's entry is free as soon as DRAM has fixed its time. */
static void on_write_answered(void *context, struct adamem_request *write)
{
    struct adamem_l2 *l2 = context;
    adm_pool_give(&l2->write_back_buffer, write);
    retry_if_full(l2);
}

static void on_read_wake(void *context)
{
    adm_send_waiting(&((struct adamem_l2 *)context)->reads);
}

static void on_write_wake(void *context)
{
    adm_send_waiting(&((struct adamem_l2 *)context)->writes);
}

static void touch_dram(const struct adamem_l2 *l2, struct adamem_request *request)
{
    struct adamem_request read = *request;
    read.op = ADAMEM_OP_LOAD;
    read.sectors = request->dram_sectors;
    adm_touch(l2->desc.below, &read);
    request->level = read.level;
}

/* An untimed access takes the same way at once, and so needs no port and no MSHR. */
static void on_touch(void *context, struct adamem_request *request)
{
    struct adamem_l2 *l2 = context;
    struct adm_lookup lookup;
    uint32_t set = set_of(l2, request->address);
    bool counted = request->cache & ADM_COUNTED_TOUCH;
    look_up(l2, request, set, counted, &lookup);
    if (counted) {
        record(l2, request, set, &lookup, adm_now(l2->domain));
        l2->counters.read_bytes += adm_returns_data(request->op) ? bytes_of(l2, request) : 0;
        l2->counters.write_bytes += request->op != ADAMEM_OP_LOAD ? bytes_of(l2, request) : 0;
    }
    write_back_all(l2, &lookup, request, false, adm_now(l2->domain));
    if (request->dram_sectors != 0) {
        touch_dram(l2, request);
    }
    adm_prefetch_run(&l2->prefetch);
}

/* What the prefetcher asks for is a miss for which nobody waits. */
static enum adamem_prefetch_result issue_prefetch(struct adm_prefetch_unit *unit,
                                                  struct adamem_request *prefetch)
{
    struct adamem_l2 *l2 = ADM_CONTAINER(unit, struct adamem_l2, prefetch);
    const struct adamem_map *map = l2->desc.map;
    if (map != NULL &&
        adm_map_slice(map, prefetch->address) != adm_map_slice(map, unit->event.address)) {
        return ADAMEM_PREFETCH_ELSEWHERE;
    }
    uint32_t set = set_of(l2, prefetch->address);
    if (adm_cache_holds(&l2->cache, set, prefetch)) {
        return ADAMEM_PREFETCH_PRESENT;
    }
    if (!has_room(l2, prefetch) || l2->reads.stalled) {
        return ADAMEM_PREFETCH_NO_ROOM;
    }
    struct adm_lookup lookup;
    bool timed = !(prefetch->cache & ADM_COUNTED_TOUCH);
    uint64_t cycle = timed ? l2->lookup_cycle : adm_now(l2->domain);
    look_up(l2, prefetch, set, true, &lookup);
    write_back_all(l2, &lookup, prefetch, timed, cycle);
    if (lookup.line != NULL && timed) {
        book_input(l2, prefetch, cycle);
        read_dram(l2, adm_mshr_allocate(&l2->mshrs, prefetch, lookup.missed, lookup.line), cycle);
    } else if (lookup.line != NULL) {
        touch_dram(l2, prefetch);
    }
    l2->counters.fill_sectors += lookup.line != NULL ? adm_sector_count(lookup.missed) : 0;
    return adm_prefetch_mark(unit, &lookup);
}

static void adm_host_on_expect(void *context, const struct adamem_request *request)
{
    struct adamem_l2 *l2 = context;
    adm_host_expect_access(&l2->cache, set_of(l2, request->address), request);
    if (!(request->cache & ADM_COUNTED_TOUCH)) {
        adm_host_expect_mshr(&l2->mshrs, request->address);
    }
}

static struct data_port make_port(uint32_t bytes_per_cycle, uint64_t sector_bytes)
{
    struct data_port port = {.bytes_per_cycle = bytes_per_cycle};
    for (uint32_t sectors = 0; sectors <= ADAMEM_MAX_SECTORS; sectors++) {
        port.cycles[sectors] = (uint16_t)adm_divide_up(sectors * sector_bytes, bytes_per_cycle);
    }
    return port;
}

enum adamem_status adamem_l2_create(const struct adamem_l2_desc *given, struct adamem_clock *clock,
                                    struct adamem_l2 **made, struct adamem_error *error)
{
    struct adamem_l2_desc desc;
    (void)adm_struct_in(&desc, sizeof desc, given);
    *made = NULL;
    ADM_REQUIRE("l2", adm_is_receiver(desc.below));
    ADM_REQUIRE("l2", desc.read_bytes_per_cycle >= 1 && desc.write_bytes_per_cycle >= 1);
    ADM_REQUIRE("l2", adm_is_entry_count(desc.max_misses));
    ADM_REQUIRE("l2", adm_is_entry_count(desc.max_write_backs));
    ADM_REQUIRE("l2", desc.cache != NULL && desc.cache->line_bytes <= ADAMEM_MAX_LINE_BYTES);
    struct adm_domain *domain = NULL;
    enum adamem_status status = ADAMEM_OK;
    struct adamem_l2 *l2 =
        adm_part_start(clock, desc.clock_mhz, sizeof *l2, &domain, &status, error);
    if (l2 == NULL) {
        return status;
    }
    struct adm_arena *arena = adm_clock_arena(clock);
    l2->desc = desc;
    l2->domain = domain;
    l2->retry_timer = adm_timer(on_retry_timer, l2);
    l2->reads = adm_sender_make(desc.below, l2, on_read_answered, on_read_wake);
    l2->writes = adm_sender_make(desc.below, l2, on_write_answered, on_write_wake);
    l2->port = (struct adamem_port){sizeof l2->port, l2, .send = on_send, .touch = on_touch,
                                    .expect = adm_host_on_expect};
    adm_mshrs_init(&l2->mshrs, arena, desc.max_misses);
    /* A request starts while one entry is free, and may then need more. */
    adm_pool_init(&l2->write_back_buffer, arena, desc.max_write_backs + ADM_MAX_WRITE_BACKS - 1);
    ADM_TRY(adm_cache_init(&l2->cache, desc.cache, desc.slice, arena, error));
    if (desc.input_bytes_per_cycle != 0) {
        struct data_port input = make_port(desc.input_bytes_per_cycle, l2->cache.desc.sector_bytes);
        memcpy(l2->input_cycles, input.cycles, sizeof input.cycles);
    }
    l2->read_port = make_port(desc.read_bytes_per_cycle, l2->cache.desc.sector_bytes);
    l2->write_port = make_port(desc.write_bytes_per_cycle, l2->cache.desc.sector_bytes);
    l2->prefetch = (struct adm_prefetch_unit){
        .cache = &l2->cache, .mshrs = &l2->mshrs, .issue = issue_prefetch};
    ADM_TRY(adm_prefetch_init(&l2->prefetch, desc.prefetcher, error));
    *made = l2;
    return adm_clock_hold(clock, error);
}

void adamem_l2_destroy(struct adamem_l2 *l2)
{
    if (l2 != NULL) {
        adm_prefetch_finish(&l2->prefetch);
        adm_cache_finish(&l2->cache);
        adm_clock_release(l2->domain->clock);
    }
}

static uint64_t bytes_after(const struct data_port *port, uint64_t cycle)
{
    return port->counted_until - adm_min(port->counted_until, cycle * port->bytes_per_cycle);
}

struct adm_l2_counters adm_l2_counters(const struct adamem_l2 *l2, uint64_t now_ps)
{
    struct adm_l2_counters counters = l2->counters;
    uint64_t cycle = adm_cycle_at(l2->domain, adm_max(now_ps, l2->domain->clock->now_ps));
    counters.read_bytes -= bytes_after(&l2->read_port, cycle);
    counters.write_bytes -= bytes_after(&l2->write_port, cycle);
    counters.prefetch_sectors = l2->prefetch.issued_sectors;
    counters.prefetch_useful_sectors = l2->prefetch.useful_sectors;
    counters.prefetch_late_sectors = l2->prefetch.late_sectors;
    return counters;
}

uint64_t adamem_l2_counter(const struct adamem_l2 *l2, const char *name)
{
    struct adm_l2_counters counters = adm_l2_counters(l2, l2->domain->clock->now_ps);
    return adm_counter_named(name, ADM_PART_l2, &counters);
}

void adm_l2_describe(const struct adamem_l2 *l2, struct adm_text *text)
{
    if (adm_pool_in_use(&l2->mshrs.pool) != 0) {
        adm_text_add(text, "; %u misses wait for DRAM", adm_pool_in_use(&l2->mshrs.pool));
    }
}

const struct adamem_port *adamem_l2_port(const struct adamem_l2 *l2)
{
    return &l2->port;
}

const struct adamem_cache *adamem_l2_cache(const struct adamem_l2 *l2)
{
    return &l2->cache;
}

static void flush_line(void *context, const struct adm_line *line)
{
    struct adamem_l2 *l2 = context;
    static const struct adamem_request flush = {.cache = ADM_COUNTED_TOUCH};
    write_back(l2, line, &flush, false, adm_now(l2->domain));
}

uint64_t adamem_l2_flush(struct adamem_l2 *l2)
{
    return adm_cache_flush(&l2->cache, flush_line, l2);
}
