#include "sm/lsu.h"

#include "engine/part.h"

enum { FIRST_COUNTER = ADM_LSU_BUSY_CYCLES, LAST_COUNTER = ADM_LSU_FENCES };

/* An access in a queue. */
struct entry {
    struct adamem_link link; /* `cycle` is when it can leave */
    uint64_t serial;
    struct adm_lsu_order order;
    struct adamem_access access;
    uint64_t lanes[ADAMEM_LANES];
};

struct queue {
    struct adm_queue entries;
    uint64_t free; /* the first cycle in which it takes another access */
    uint32_t count;
    struct adm_lsu_feeder *waiter;
};

/* An access whose lines are in flight. */
struct pending {
    struct adm_lsu_order order;
    uint64_t answered_ps;
    uint32_t lines_left;
    uint8_t level;
};

_Static_assert(sizeof(struct pending) <= ADM_HOST_LINE_BYTES,
               "it is kept in one of the clock's cells");

struct adamem_lsu {
    struct adamem_link timer;
    struct adm_domain *domain;
    uint64_t free; /* the first cycle in which it takes another access */
    uint64_t serial;
    uint32_t queued;
    bool claimed;
    bool blocked; /* a line waits at the door below */
    /* The access whose lines are being sent, while `lines_sent` is below `line_count`. */
    struct adamem_line *lines;
    uint32_t lines_sent;
    uint32_t line_count;
    uint32_t wavefronts;
    uint64_t start;

    struct adamem_request model; /* what its lines have in common */

    uint32_t requests_left;
    struct adamem_port sender;
    struct adamem_lsu_desc desc;
    uint64_t counters[LAST_COUNTER - FIRST_COUNTER + 1];
    struct queue queues[ADM_MAX_LSU_QUEUES];
};

static bool is_sending(const struct adamem_lsu *lsu)
{
    return lsu->lines_sent < lsu->line_count || lsu->blocked;
}

static void answer(struct adamem_lsu *lsu, const struct adm_lsu_order *order, uint64_t tag,
                   uint64_t cycle, enum adamem_level level)
{
    ADM_OBSERVE(lsu->domain->clock, .station = ADAMEM_STATION_RETURN, .tag = tag, .level = level,
                .time_ps = adm_time_of(lsu->domain, cycle), .unit = lsu->desc.sm);
    if (order->site != NULL) {
        adm_profile_answer(order->feeder->profile, order->site,
                           adm_time_of(lsu->domain, cycle - order->issued));
    }
    order->feeder->done(order->feeder, order->token, cycle, level);
}

static void on_respond(void *context, struct adamem_request *request)
{
    struct adamem_lsu *lsu = context;
    struct pending *pending = request->origin;
    pending->answered_ps = adm_max(pending->answered_ps, request->time_ps);
    pending->level = (uint8_t)adm_max(pending->level, request->level);
    if (pending->order.site != NULL) {
        pending->order.site->l2_sectors += adm_sector_count(request->l2_sectors);
        pending->order.site->dram_sectors += adm_sector_count(request->dram_sectors);
    }
    if (--pending->lines_left == 0) {
        answer(lsu, &pending->order, request->tag, adm_arrival(lsu->domain, pending->answered_ps),
               (enum adamem_level)pending->level);
        adm_stock_give(&lsu->domain->clock->cells, pending);
    }
    if (lsu->requests_left++ == 0 && lsu->lines_sent < lsu->line_count) {
        adm_arm(lsu->domain, &lsu->timer, adm_now(lsu->domain));
    }
    adm_stock_give(&lsu->domain->clock->requests, request);
}

static void take_line(struct adamem_request *request, const struct adamem_line *line)
{
    request->address = line->address;
    request->sectors = line->sectors;
    request->conflicts = line->conflicts;
    request->bytes[0] = line->bytes[0];
    request->bytes[1] = line->bytes[1];
}

static void expect_line(struct adamem_lsu *lsu, uint32_t index)
{
    take_line(&lsu->model, &lsu->lines[index]);
    adm_expect(lsu->desc.below, &lsu->model);
}

static void send_lines(struct adamem_lsu *lsu)
{
    const struct adamem_port *below = lsu->desc.below;
    struct adamem_clock *clock = lsu->domain->clock;
    while (lsu->lines_sent < lsu->line_count && !lsu->blocked && lsu->requests_left > 0) {
        struct adamem_request *request = adm_stock_take(&clock->requests);
        lsu->requests_left--;
        uint64_t cycle = lsu->start;
        if (lsu->wavefronts > 1) {
            cycle += lsu->lines_sent * lsu->wavefronts / lsu->line_count;
        }
        *request = lsu->model;
        request->time_ps = adm_time_of(lsu->domain, cycle);
        take_line(request, &lsu->lines[lsu->lines_sent++]);
        if (lsu->lines_sent < lsu->line_count) {
            expect_line(lsu, lsu->lines_sent);
        }
        ADM_OBSERVE_REQUEST(clock, request, .station = ADAMEM_STATION_COALESCE,
                            .time_ps = request->time_ps, .unit = lsu->desc.sm);
        lsu->blocked = !below->send(below->context, request);
    }
}

static void occupy(struct adamem_lsu *lsu, uint64_t start, uint64_t cycles)
{
    cycles = adm_max(cycles, lsu->desc.interval_cycles);
    lsu->free = start + cycles;
    ADM_COUNTER(lsu, ADM_LSU_BUSY_CYCLES) += cycles;
}

static uint32_t lane_bytes(const struct adamem_access *access)
{
    return access->bytes * (access->mask != 0 ? adm_popcount(access->mask) : 1);
}

static void start_shared(struct adamem_lsu *lsu, const struct adamem_access *access,
                         const struct adm_lsu_order *order, uint64_t start)
{
    uint32_t ideal = 0;
    uint32_t wavefronts = adamem_shared_memory_wavefronts(lsu->desc.shared, access, &ideal);
    occupy(lsu, start, wavefronts);
    ADM_COUNTER(lsu, ADM_SHARED_REQUESTS)++;
    ADM_COUNTER(lsu, ADM_SHARED_WAVEFRONTS) += wavefronts;
    ADM_COUNTER(lsu, ADM_SHARED_CONFLICTS) += wavefronts - adm_min(ideal, wavefronts);
    if (order->site != NULL) {
        order->site->requests++;
        order->site->bytes += lane_bytes(access);
        order->site->wavefronts += wavefronts;
        order->site->ideal_wavefronts += ideal;
    }
    ADM_OBSERVE(lsu->domain->clock, .station = ADAMEM_STATION_SHARED, .tag = access->tag,
                .time_ps = adm_time_of(lsu->domain, start), .op = access->op,
                .address = adm_first_address(access), .unit = lsu->desc.sm, .count = wavefronts);
    uint64_t latency = (uint64_t)lsu->desc.shared_latency_cycles + adm_max(wavefronts, 1) - 1 +
                       (order->register_address ? lsu->desc.address_cycles : 0);
    answer(lsu, order, access->tag, start + latency, ADAMEM_LEVEL_SHARED);
}

static void count_lines(struct adamem_lsu *lsu, const struct adamem_access *access,
                        struct adamem_site *site)
{
    uint32_t sectors = 0;
    uint32_t bytes = 0;
    for (uint32_t i = 0; i < lsu->line_count; i++) {
        const uint64_t *mask = lsu->lines[i].bytes;
        sectors += adm_sector_count(lsu->lines[i].sectors);
        bytes += adm_popcount(mask[0]) + adm_popcount(mask[1]);
    }
    /* Each counter of requests is followed by that of their sectors. */
    enum adm_counter requests = ADM_L1_ATOMIC_REQUESTS;
    bool loads = access->op == ADAMEM_OP_LOAD;
    if ((loads || access->op == ADAMEM_OP_STORE) && access->space == ADAMEM_SPACE_LOCAL) {
        requests = loads ? ADM_LOCAL_LOAD_REQUESTS : ADM_LOCAL_STORE_REQUESTS;
    } else if (loads || access->op == ADAMEM_OP_STORE) {
        requests = loads ? ADM_L1_LOAD_REQUESTS : ADM_L1_STORE_REQUESTS;
        ADM_COUNTER(lsu, ADM_L1_TAG_WAVEFRONTS) += lsu->wavefronts;
    }
    ADM_COUNTER(lsu, requests)++;
    ADM_COUNTER(lsu, requests + 1) += sectors;
    if (site != NULL) {
        site->requests++;
        site->bytes += bytes;
        site->sectors += sectors;
        site->wavefronts += lsu->wavefronts;
        site->ideal_wavefronts += lsu->wavefronts;
    }
}

/* L1 and shared memory are one array, so a load of several lines can conflict in its banks. */
static uint64_t data_cycles(const struct adamem_lsu *lsu, const struct adamem_access *access)
{
    uint32_t bytes = lane_bytes(access);
    uint32_t width = lsu->desc.bytes_per_cycle;
    uint64_t cycles = bytes > width ? adm_divide_up(bytes, width) : 1;
    if (lsu->line_count > 1 && access->op == ADAMEM_OP_LOAD &&
        access->space == ADAMEM_SPACE_GLOBAL) {
        cycles = adm_max(cycles, adamem_shared_memory_wavefronts(lsu->desc.shared, access, NULL));
    }
    return cycles;
}

static void start_access(struct adamem_lsu *lsu, const struct adamem_access *access,
                         const struct adm_lsu_order *order, uint64_t start)
{
    if (access->space == ADAMEM_SPACE_SHARED) {
        start_shared(lsu, access, order, start);
        return;
    }
    const struct adamem_coalescer *coalescer = lsu->desc.coalescer;
    lsu->line_count = access->space == ADAMEM_SPACE_LOCAL
                          ? adm_local_split(coalescer, access, order->local_slot, lsu->lines)
                          : adamem_coalescer_split(coalescer, access, lsu->lines);
    lsu->lines_sent = 0;
    lsu->model.op = (uint8_t)access->op;
    expect_line(lsu, 0);
    lsu->wavefronts = lsu->line_count > 1
                          ? adamem_coalescer_wavefronts(coalescer, lsu->lines, lsu->line_count)
                          : 1;
    occupy(lsu, start, adm_max(lsu->wavefronts, data_cycles(lsu, access)));
    count_lines(lsu, access, order->site);

    lsu->start = start;
    struct pending *pending = adm_stock_take(&lsu->domain->clock->cells);
    *pending = (struct pending){.order = *order, .lines_left = lsu->line_count};
    lsu->model.origin = pending;
    lsu->model.cache = (uint8_t)access->cache;
    lsu->model.space = (uint8_t)access->space;
    lsu->model.tag = access->tag;
    lsu->model.site = access->site;
    send_lines(lsu);
}

/* The queue whose head can leave first, and the oldest of those. There must be one. */
static struct queue *next_queue(struct adamem_lsu *lsu)
{
    struct queue *best = lsu->queues;
    const struct entry *first = NULL;
    for (struct queue *queue = lsu->queues; queue < lsu->queues + lsu->desc.queues; queue++) {
        const struct entry *head = (const struct entry *)queue->entries.head;
        if (head != NULL &&
            (first == NULL || head->link.cycle < first->link.cycle ||
             (head->link.cycle == first->link.cycle && head->serial < first->serial))) {
            first = head;
            best = queue;
        }
    }
    return best;
}

static void run(struct adamem_lsu *lsu)
{
    uint64_t now = adm_now(lsu->domain);
    send_lines(lsu);
    while (lsu->queued != 0 && !is_sending(lsu)) {
        struct queue *queue = next_queue(lsu);
        uint64_t start = adm_max(adm_max(queue->entries.head->cycle, lsu->free), now);
        if (start > now + ADM_BOOKING_CYCLES) {
            adm_arm(lsu->domain, &lsu->timer, start);
            return;
        }
        struct entry *entry = (struct entry *)adm_queue_pop(&queue->entries);
        start_access(lsu, &entry->access, &entry->order, start);
        adm_stock_give(&lsu->domain->clock->accesses, entry);
        lsu->queued--;
        queue->count--;
        if (queue->waiter != NULL) {
            struct adm_lsu_feeder *waiter = queue->waiter;
            queue->waiter = NULL;
            waiter->room(waiter, (uint32_t)(queue - lsu->queues));
        }
    }
}

static void on_timer(struct adamem_link *timer)
{
    timer->cycle = ADAMEM_NEVER;
    run(timer->owner);
}

static void on_wake(void *context)
{
    struct adamem_lsu *lsu = context;
    lsu->blocked = false;
    run(lsu);
}

bool adm_lsu_claim(struct adamem_lsu *lsu)
{
    bool first = !lsu->claimed;
    lsu->claimed = true;
    return first;
}

bool adm_lsu_has_room(struct adamem_lsu *lsu, uint32_t queue, struct adm_lsu_feeder *feeder)
{
    if (lsu->queues[queue].count < lsu->desc.queue_entries) {
        return true;
    }
    lsu->queues[queue].waiter = feeder;
    return false;
}

uint64_t adm_lsu_submit(struct adamem_lsu *lsu, uint32_t index, const struct adamem_access *access,
                        const struct adm_lsu_order *order, uint64_t cycle)
{
    struct queue *queue = &lsu->queues[index];
    bool moves_data = access->op != ADAMEM_OP_LOAD && access->space != ADAMEM_SPACE_SHARED;
    cycle = adm_max(cycle, queue->free);
    queue->free =
        cycle + (moves_data ? lsu->desc.store_interval_cycles : lsu->desc.queue_interval_cycles);
    uint64_t start = adm_max(cycle, lsu->free);
    bool busy = is_sending(lsu);
    if (lsu->queued == 0 && !busy && start <= adm_now(lsu->domain) + ADM_BOOKING_CYCLES) {
        start_access(lsu, access, order, start);
        return cycle;
    }
    struct entry *entry = adm_stock_take(&lsu->domain->clock->accesses);
    entry->link.cycle = cycle;
    entry->serial = lsu->serial++;
    entry->order = *order;
    entry->access = *access;
    if (access->lanes != NULL) {
        entry->access.lanes = memcpy(entry->lanes, access->lanes, sizeof entry->lanes);
    }
    adm_queue_push(&queue->entries, &entry->link);
    queue->count++;
    lsu->queued++;
    if (!busy) {
        adm_arm(lsu->domain, &lsu->timer, start);
    }
    return cycle;
}

static void drop_l1(const struct adamem_lsu *lsu, enum adamem_scope scope)
{
    if (scope != ADAMEM_SCOPE_BLOCK && lsu->desc.on_fence != NULL) {
        lsu->desc.on_fence(lsu->desc.context);
    }
}

uint64_t adm_lsu_fence(struct adamem_lsu *lsu, enum adamem_scope scope, uint64_t cycle)
{
    ADM_COUNTER(lsu, ADM_LSU_FENCES)++;
    drop_l1(lsu, scope);
    if (scope == ADAMEM_SCOPE_BLOCK) {
        return cycle + lsu->desc.block_fence_cycles;
    }
    double ns =
        scope == ADAMEM_SCOPE_DEVICE ? lsu->desc.device_fence_ns : lsu->desc.system_fence_ns;
    return cycle + adm_cycles_of_ns(lsu->domain, ns);
}

enum adamem_level adm_lsu_touch(struct adamem_lsu *lsu, const struct adamem_access *access)
{
    if (access->op == ADAMEM_OP_FENCE) {
        drop_l1(lsu, access->scope);
        return ADAMEM_LEVEL_NONE;
    }
    if (access->space == ADAMEM_SPACE_SHARED) {
        return ADAMEM_LEVEL_SHARED;
    }
    struct adamem_line lines[ADAMEM_MAX_LINES];
    uint32_t count = adamem_coalescer_split(lsu->desc.coalescer, access, lines);
    uint64_t level = ADAMEM_LEVEL_NONE;
    for (uint32_t i = 0; i < count; i++) {
        struct adamem_request request = {.op = (uint8_t)access->op,
                                         .cache = (uint8_t)access->cache,
                                         .tag = access->tag,
                                         .site = access->site,
                                         .sm = lsu->desc.sm};
        take_line(&request, &lines[i]);
        adm_touch(lsu->desc.below, &request);
        level = adm_max(level, request.level);
    }
    return (enum adamem_level)level;
}

enum adamem_status adamem_lsu_create(const struct adamem_lsu_desc *given,
                                     struct adamem_clock *clock, struct adamem_lsu **made,
                                     struct adamem_error *error)
{
    struct adamem_lsu_desc desc;
    (void)adm_struct_in(&desc, sizeof desc, given);
    *made = NULL;
    ADM_REQUIRE("lsu",
                adm_is_receiver(desc.below) && desc.coalescer != NULL && desc.shared != NULL);
    ADM_REQUIRE("lsu", adm_within(desc.queues, 1, ADM_MAX_LSU_QUEUES) && desc.bytes_per_cycle >= 1);
    ADM_REQUIRE("lsu",
                adm_is_entry_count(desc.queue_entries) && adm_is_entry_count(desc.max_lines));
    struct adm_domain *domain = NULL;
    enum adamem_status status = ADAMEM_OK;
    struct adamem_lsu *lsu =
        adm_part_start(clock, desc.clock_mhz, sizeof *lsu, &domain, &status, error);
    if (lsu == NULL) {
        return status;
    }
    lsu->desc = desc;
    lsu->domain = domain;
    lsu->timer = adm_timer(on_timer, lsu);
    lsu->lines = adm_arena_take(&clock->arena, ADM_MAX_LOCAL_LINES, sizeof *lsu->lines);
    adm_stock_add(&clock->accesses, &clock->arena, desc.queues * desc.queue_entries,
                  sizeof(struct entry));
    /* Each pending access has a line in flight, but for the one that is being sent. */
    adm_stock_add(&clock->cells, &clock->arena, desc.max_lines + 1, ADM_HOST_LINE_BYTES);
    adm_stock_add(&clock->requests, &clock->arena, desc.max_lines, sizeof(struct adamem_request));
    lsu->requests_left = desc.max_lines;
    lsu->sender =
        (struct adamem_port){sizeof lsu->sender, lsu, .respond = on_respond, .wake = on_wake};
    lsu->model = (struct adamem_request){.reply = &lsu->sender, .sm = desc.sm};
    ADM_TRY(adm_clock_hold(clock, error));
    *made = lsu;
    return ADAMEM_OK;
}

void adamem_lsu_destroy(struct adamem_lsu *lsu)
{
    if (lsu != NULL) {
        adm_clock_release(lsu->domain->clock);
    }
}

const struct adamem_lsu_desc *adm_lsu_desc(const struct adamem_lsu *lsu)
{
    return &lsu->desc;
}

struct adm_counters adm_lsu_counters(const struct adamem_lsu *lsu)
{
    return ADM_COUNTERS_OF(lsu);
}

uint64_t adamem_lsu_counter(const struct adamem_lsu *lsu, const char *name)
{
    return adm_counters_named(adm_lsu_counters(lsu), name);
}

uint32_t adm_lsu_held(const struct adamem_lsu *lsu)
{
    return lsu->queued;
}
