/*
 * The load/store unit takes one instruction at a time from the queues of the sub-partitions.
 *
 *   queue 0 --+                 +--> shared memory's banks ------------------> answer
 *   queue 1 --+--> arbiter -----+
 *     ...   --+  (oldest first) +--> coalescer --> line, line, ... --> L1 --> answer
 *
 * A global load waits in its queue (adm_lsu_enqueue) until it is the oldest and the unit is free
 * (adm_lsu_step). It is split into lines (start_lines), which go to L1 (send_lines). It holds the
 * unit for as long as the tag stage or the data path needs. When the last of its lines has come
 * back (on_respond), it is answered. If L1 refuses a line, the unit stalls and the queues fill up.
 */
#include "sm/lsu.h"

#include "sm/decode.h"
#include "sm/parts.h"

static inline void answer(struct adamem_lsu *lsu, const struct adm_lsu_ticket *ticket, uint64_t tag,
                          uint64_t cycle, enum adamem_level level)
{
    ADM_OBSERVE(lsu->domain->clock, .station = ADAMEM_STATION_RETURN, .tag = tag, .level = level,
                .time_ps = adm_time_of(lsu->domain, cycle), .unit = lsu->desc.sm);
    if (ticket->site != NULL) {
        adm_profile_answer(lsu->sender->profile, ticket->site,
                           adm_time_of(lsu->domain, cycle - ticket->issued));
    }
    lsu->sender->answered(lsu->sender, ticket, cycle, level);
}

static void occupy(struct adamem_lsu *lsu, uint64_t start, uint64_t cycles)
{
    cycles = adm_max(cycles, lsu->desc.interval_cycles);
    lsu->free = start + cycles;
    lsu->counters.busy_cycles += cycles;
}

static uint32_t lane_bytes(const struct adamem_access *access)
{
    if (access->mask == UINT32_MAX) {
        return access->bytes * ADAMEM_LANES;
    }
    return access->bytes * (access->mask != 0 ? adm_popcount(access->mask) : 1);
}

/* Shared memory. */

static inline void count_shared(struct adamem_lsu *lsu, const struct adm_lsu_entry *entry,
                                uint64_t cycle)
{
    const struct adamem_access *access = &entry->access;
    const uint32_t wavefronts = entry->banks.wavefronts;
    struct adm_lsu_counters *counters = &lsu->counters;
    counters->shared_requests++;
    counters->shared_wavefronts += wavefronts;
    counters->shared_bank_conflicts += wavefronts - adm_min(entry->banks.ideal, wavefronts);
    if (access->op == ADAMEM_OP_LOAD) {
        counters->shared_load_wavefronts += wavefronts;
    } else if (access->op != ADAMEM_OP_STORE) {
        counters->shared_atomic_wavefronts += wavefronts;
    } else if (entry->ticket.decoded == NULL || !adm_is_part_of_copy(entry->ticket.decoded)) {
        counters->shared_store_wavefronts += wavefronts;
    }
    struct adamem_site *site = entry->ticket.site;
    if (site != NULL) {
        site->requests++;
        site->bytes += lane_bytes(access);
        site->wavefronts += wavefronts;
        site->ideal_wavefronts += entry->banks.ideal;
    }
    ADM_OBSERVE(lsu->domain->clock, .station = ADAMEM_STATION_SHARED, .tag = access->tag,
                .time_ps = adm_time_of(lsu->domain, cycle), .op = access->op,
                .address = adm_first_address(access), .unit = lsu->desc.sm, .count = wavefronts);
}

/* When an instruction that stays in the SM has its result, if it needs a single wavefront. */
static uint64_t shared_answer(const struct adamem_lsu *lsu, const struct adm_lsu_entry *entry,
                              uint64_t start)
{
    return start + lsu->desc.shared_latency_cycles +
           (entry->register_address ? lsu->desc.address_cycles : 0);
}

static void start_shared(struct adamem_lsu *lsu, const struct adm_lsu_entry *entry, uint64_t start)
{
    uint64_t wavefronts = adm_max(entry->banks.wavefronts, 1);
    occupy(lsu, start, wavefronts);
    count_shared(lsu, entry, start);
    answer(lsu, &entry->ticket, entry->access.tag,
           shared_answer(lsu, entry, start) + wavefronts - 1, ADAMEM_LEVEL_SHARED);
}

/* Global and local memory. */

static uint32_t split(const struct adamem_lsu *lsu, const struct adm_lsu_entry *entry,
                      struct adamem_line *lines)
{
    if (entry->in_rows) {
        return adm_coalescer_split_rows(lsu->desc.coalescer, &entry->rows, entry->access.bytes,
                                        lines);
    }
    return entry->access.space == ADAMEM_SPACE_LOCAL
               ? adm_local_split(lsu->desc.coalescer, &entry->access, entry->local_slot, lines)
               : adamem_coalescer_split(lsu->desc.coalescer, &entry->access, lines);
}

/* Counts an access by its lines, and returns the cycles that they take in the tag stage. */
static uint32_t count_lines(struct adamem_lsu *lsu, const struct adm_lsu_entry *entry,
                            const struct adamem_line *lines, uint32_t count)
{
    uint32_t tag_cycles =
        count > 1 ? adamem_coalescer_wavefronts(lsu->desc.coalescer, lines, count) : 1;
    uint32_t sectors = 0;
    uint32_t bytes = 0;
    uint32_t conflicts = 0;
    for (uint32_t i = 0; i < count; i++) {
        sectors += adm_sector_count(lines[i].sectors);
        conflicts |= lines[i].conflicts;
        bytes += adm_popcount(lines[i].bytes[0]) + adm_popcount(lines[i].bytes[1]);
    }
    struct adm_lsu_counters *counters = &lsu->counters;
    bool load = entry->access.op == ADAMEM_OP_LOAD;
    if (adm_is_atomic(entry->access.op)) {
        counters->global_atomic_requests++;
        counters->global_atomic_sectors +=
            sectors + (conflicts != 0
                           ? adm_coalescer_repeated_sectors(lsu->desc.coalescer, &entry->access)
                           : 0);
    } else if (entry->access.space == ADAMEM_SPACE_LOCAL) {
        *(load ? &counters->local_load_requests : &counters->local_store_requests) += 1;
        *(load ? &counters->local_load_sectors : &counters->local_store_sectors) += sectors;
    } else {
        *(load ? &counters->global_load_requests : &counters->global_store_requests) += 1;
        *(load ? &counters->global_load_sectors : &counters->global_store_sectors) += sectors;
        counters->tag_wavefronts += tag_cycles;
    }
    struct adamem_site *site = entry->ticket.site;
    if (site != NULL) {
        site->requests++;
        site->bytes += bytes;
        site->sectors += sectors;
        site->wavefronts += tag_cycles;
        site->ideal_wavefronts += tag_cycles;
    }
    return tag_cycles;
}

static void count_response(struct adamem_site *site, const struct adamem_request *request)
{
    if (site != NULL) {
        site->l2_sectors += adm_sector_count(request->l2_sectors);
        site->dram_sectors += adm_sector_count(request->dram_sectors);
    }
}

/* L1 and shared memory are one array, so a load of several lines can conflict in its banks. */
static uint64_t data_cycles(const struct adamem_lsu *lsu, const struct adm_lsu_entry *entry)
{
    const struct adamem_access *access = &entry->access;
    uint32_t bytes = lane_bytes(access);
    uint32_t width = lsu->desc.bytes_per_cycle;
    uint64_t cycles = bytes > width ? adm_divide_up(bytes, width) : 1;
    if (lsu->line_count > 1 && access->op == ADAMEM_OP_LOAD &&
        access->space == ADAMEM_SPACE_GLOBAL) {
        cycles = adm_max(cycles, entry->in_rows ? entry->banks.wavefronts
                                                : adamem_shared_memory_wavefronts(lsu->desc.shared,
                                                                                  access, NULL));
    }
    return cycles;
}

static void set_access(struct adamem_request *request, const struct adamem_access *access)
{
    request->op = (uint8_t)access->op;
    request->cache = (uint8_t)access->cache;
    request->space = (uint8_t)access->space;
    request->tag = access->tag;
    request->site = access->site;
}

static void set_line(struct adamem_request *request, const struct adamem_line *line)
{
    request->address = line->address;
    request->sectors = line->sectors;
    request->conflicts = line->conflicts;
    request->bytes[0] = line->bytes[0];
    request->bytes[1] = line->bytes[1];
}

static void adm_host_expect_line(struct adamem_lsu *lsu, uint32_t index)
{
    if (index < lsu->line_count) {
        set_line(&lsu->request, &lsu->lines[index]);
        adm_host_expect(lsu->desc.below, &lsu->request);
    }
}

/* The lines are spread evenly over the cycles that the access has in the tag stage. */
static void send_lines(struct adamem_lsu *lsu)
{
    const struct adamem_port *below = lsu->desc.below;
    lsu->stalled = false;
    while (lsu->lines_sent < lsu->line_count && !lsu->refused &&
           lsu->lines_in_flight < lsu->desc.max_lines) {
        uint64_t cycle = lsu->started;
        if (lsu->tag_cycles > 1) {
            cycle += lsu->lines_sent * lsu->tag_cycles / lsu->line_count;
        }
        struct adamem_request *request =
            lsu->lines_sent == 0 ? lsu->request.origin : &adm_pool_take(&lsu->in_flight)->request;
        lsu->lines_in_flight++;
        *request = lsu->request;
        request->time_ps = adm_time_of(lsu->domain, cycle);
        set_line(request, &lsu->lines[lsu->lines_sent++]);
        adm_host_expect_line(lsu, lsu->lines_sent);
        ADM_OBSERVE_REQUEST(lsu->domain->clock, request, .station = ADAMEM_STATION_COALESCE,
                            .time_ps = request->time_ps, .unit = lsu->desc.sm);
        lsu->refused = !below->send(below->context, request);
    }
    lsu->stalled = lsu->lines_sent < lsu->line_count || lsu->refused;
}

static ADM_NEVER_INLINE void start_lines(struct adamem_lsu *lsu, const struct adm_lsu_entry *entry,
                                         uint64_t start)
{
    lsu->line_count = split(lsu, entry, lsu->lines);
    lsu->lines_sent = 0;
    lsu->started = start;
    set_access(&lsu->request, &entry->access);
    lsu->request.note = entry->host_hint;
    lsu->tag_cycles = count_lines(lsu, entry, lsu->lines, lsu->line_count);
    occupy(lsu, start, adm_max(lsu->tag_cycles, data_cycles(lsu, entry)));

    struct adm_lsu_line *first = lsu->request.origin = adm_pool_take(&lsu->in_flight);
    first->ticket = entry->ticket;
    first->answered_ps = 0;
    first->lines_left = lsu->line_count;
    first->level = ADAMEM_LEVEL_NONE;
    send_lines(lsu);
}

/* Fences. */

static void drop_l1(const struct adamem_lsu *lsu)
{
    if (lsu->desc.on_fence != NULL) {
        lsu->desc.on_fence(lsu->desc.context);
    }
}

uint64_t adm_lsu_fence(struct adamem_lsu *lsu, enum adamem_scope scope, uint64_t cycle)
{
    lsu->counters.fences++;
    if (scope == ADAMEM_SCOPE_BLOCK) {
        return cycle + lsu->desc.block_fence_cycles;
    }
    drop_l1(lsu);
    double ns =
        scope == ADAMEM_SCOPE_DEVICE ? lsu->desc.device_fence_ns : lsu->desc.system_fence_ns;
    return cycle + adm_cycles_of_ns(lsu->domain, ns);
}

/* The queues and their arbiter. */

static void find_next_start(struct adamem_lsu *lsu)
{
    lsu->next_start = lsu->stalled ? ADAMEM_NEVER : adm_max(lsu->winner->ready, lsu->free);
}

/* The queue whose head was ready first wins, and among equals the one whose head came first. */
static void arbitrate(struct adamem_lsu *lsu)
{
    struct adm_lsu_queue *best = lsu->queues;
    for (struct adm_lsu_queue *queue = best + 1; queue < lsu->queues + lsu->desc.queues; queue++) {
        best = queue->ready < best->ready + (queue->serial < best->serial) ? queue : best;
    }
    lsu->winner = best;
}

static struct adm_lsu_entry *entry_after(const struct adm_lsu_queue *queue,
                                         struct adm_lsu_entry *entry)
{
    return entry + 1 < queue->end ? entry + 1 : queue->entries;
}

/* Keeps the lanes of a global or local access, and has the host load what its first line needs. */
static ADM_NEVER_INLINE void hold_lanes(struct adamem_lsu *lsu, struct adm_lsu_entry *entry)
{
    const struct adamem_access *access = &entry->access;
    if (access->lanes != NULL && access->lanes != entry->lanes) {
        entry->access.lanes =
            memcpy(entry->lanes, access->lanes, ADAMEM_LANES * sizeof *entry->lanes);
    }
    lsu->host_expected.address = adm_first_address(access) & ~lsu->host_line_mask;
    adm_host_expect(lsu->desc.below, &lsu->host_expected);
}

uint64_t adm_lsu_enqueue(struct adamem_lsu *lsu, uint32_t index, uint64_t cycle)
{
    struct adm_lsu_queue *queue = &lsu->queues[index];
    struct adm_lsu_entry *entry = queue->tail;
    bool sends_data = entry->path == ADM_LSU_L1 && entry->access.op != ADAMEM_OP_LOAD;
    entry->ready =
        adm_book(&queue->free, cycle,
                 sends_data ? lsu->desc.store_interval_cycles : lsu->desc.queue_interval_cycles);
    entry->serial = lsu->serial++;
    queue->tail = entry_after(queue, entry);
    if (queue->count++ == 0) {
        bool wins = entry->ready < lsu->winner->ready;
        queue->ready = entry->ready;
        queue->serial = entry->serial;
        lsu->winner = wins ? queue : lsu->winner;
        if (!lsu->stalled) {
            find_next_start(lsu);
        }
    }
    if (entry->path == ADM_LSU_L1) {
        hold_lanes(lsu, entry);
    }
    return entry->ready;
}

static void dequeue(struct adm_lsu_queue *queue)
{
    queue->head = entry_after(queue, queue->head);
    queue->count--;
    queue->ready = queue->count != 0 ? queue->head->ready : ADAMEM_NEVER;
    queue->serial = queue->count != 0 ? queue->head->serial : 0;
}

static void start(struct adamem_lsu *lsu, const struct adm_lsu_entry *entry, uint64_t cycle)
{
    if (entry->path == ADM_LSU_SHARED) {
        start_shared(lsu, entry, cycle);
        return;
    }
    if (entry->path == ADM_LSU_L1) {
        start_lines(lsu, entry, cycle);
        return;
    }
    uint64_t end = cycle + 1;
    if (entry->path == ADM_LSU_NO_MEMORY) {
        end = shared_answer(lsu, entry, cycle);
    } else if (entry->path == ADM_LSU_FENCE) {
        end = adm_max(end, adm_lsu_fence(lsu, entry->access.scope, entry->ticket.issued));
    } else {
        drop_l1(lsu);
    }
    occupy(lsu, cycle, 1);
    lsu->sender->answered(lsu->sender, &entry->ticket, end, ADAMEM_LEVEL_SHARED);
}

void adm_lsu_step(struct adamem_lsu *lsu, uint64_t cycle)
{
    if (ADM_UNLIKELY(lsu->stalled)) {
        send_lines(lsu);
        lsu->free = adm_max(lsu->free, cycle + 1);
    } else {
        struct adm_lsu_queue *queue = lsu->winner;
        const struct adm_lsu_entry *entry = queue->head;
        start(lsu, entry, cycle);
        dequeue(queue);
        arbitrate(lsu);
        lsu->sender->dequeued(lsu->sender, &entry->ticket, (uint32_t)(queue - lsu->queues), cycle);
    }
    find_next_start(lsu);
}

/* Under a client the unit keeps its own time. */

static void run_alone(struct adamem_lsu *lsu)
{
    const uint64_t now = adm_now(lsu->domain);
    while (lsu->next_start <= now + ADM_BOOKING_CYCLES) {
        adm_lsu_step(lsu, adm_max(lsu->next_start, now));
    }
    adm_arm(lsu->domain, &lsu->timer, lsu->next_start);
}

static void on_timer(struct adamem_link *timer)
{
    timer->cycle = ADAMEM_NEVER;
    run_alone(timer->owner);
}

static void fill_entry(const struct adamem_lsu *lsu, struct adm_lsu_entry *entry,
                       const struct adamem_access *access)
{
    entry->access = *access;
    entry->register_address = true;
    entry->in_rows = false;
    entry->host_hint = NULL;
    entry->path = access->op == ADAMEM_OP_FENCE ? ADM_LSU_FENCE : ADM_LSU_L1;
    if (entry->path == ADM_LSU_L1 && access->space == ADAMEM_SPACE_SHARED) {
        entry->path = ADM_LSU_SHARED;
        entry->banks.wavefronts =
            adamem_shared_memory_wavefronts(lsu->desc.shared, access, &entry->banks.ideal);
        entry->access.address = adm_first_address(access);
        entry->access.stride = 0;
        entry->access.lanes = NULL;
    }
}

uint64_t adm_lsu_submit(struct adamem_lsu *lsu, uint32_t queue, const struct adamem_access *access,
                        const struct adm_lsu_ticket *ticket, uint64_t cycle)
{
    struct adm_lsu_entry *entry = adm_lsu_tail(lsu, queue);
    fill_entry(lsu, entry, access);
    entry->ticket = *ticket;
    uint64_t ready = adm_lsu_enqueue(lsu, queue, cycle);
    run_alone(lsu);
    return ready;
}

/* What comes back from L1. */

/* A stall has ended between the unit's steps, and `next_start` has moved. */
static void resume(struct adamem_lsu *lsu)
{
    if (lsu->sender->resumed != NULL) {
        lsu->sender->resumed(lsu->sender);
    } else {
        adm_arm(lsu->domain, &lsu->timer, lsu->next_start);
    }
}

static void on_respond(void *context, struct adamem_request *request)
{
    struct adamem_lsu *lsu = context;
    struct adm_lsu_line *first = request->origin;
    first->answered_ps = adm_max(first->answered_ps, request->time_ps);
    first->level = (uint8_t)adm_max(first->level, request->level);
    count_response(first->ticket.site, request);
    if (--first->lines_left == 0) {
        answer(lsu, &first->ticket, request->tag, adm_arrival(lsu->domain, first->answered_ps),
               (enum adamem_level)first->level);
        adm_pool_give(&lsu->in_flight, first);
    }
    if (request != &first->request) {
        adm_pool_give(&lsu->in_flight, ADM_CONTAINER(request, struct adm_lsu_line, request));
    }
    lsu->lines_in_flight--;
    if (lsu->stalled && !lsu->refused && lsu->next_start == ADAMEM_NEVER) {
        lsu->next_start = adm_now(lsu->domain) + 1; /* it was at its limit of lines in flight */
        resume(lsu);
    }
}

static void on_wake(void *context)
{
    struct adamem_lsu *lsu = context;
    lsu->refused = false;
    adm_lsu_step(lsu, adm_now(lsu->domain));
    resume(lsu);
}

/* Without timing. */

void adm_host_expect_touch_of(struct adamem_lsu *lsu, uint64_t address)
{
    const struct adamem_request request = {.address = address & ~lsu->host_line_mask,
                                           .cache = ADM_COUNTED_TOUCH};
    adm_host_expect(lsu->desc.below, &request);
}

static enum adamem_level touch_lines(struct adamem_lsu *lsu, const struct adm_lsu_entry *entry,
                                     bool counted)
{
    struct adamem_clock *clock = lsu->domain->clock;
    struct adamem_line lines[ADM_MAX_LOCAL_LINES];
    uint32_t count = split(lsu, entry, lines);
    if (counted) {
        (void)count_lines(lsu, entry, lines, count);
    }
    for (uint32_t i = 2; i < count; i++) {
        adm_host_expect_touch_of(lsu, lines[i].address);
    }
    uint64_t level = ADAMEM_LEVEL_NONE;
    for (uint32_t i = 0; i < count; i++) {
        struct adamem_request request = {.sm = lsu->desc.sm};
        set_access(&request, &entry->access);
        set_line(&request, &lines[i]);
        if (counted) {
            ADM_OBSERVE_REQUEST(clock, &request, .station = ADAMEM_STATION_COALESCE,
                                .time_ps = clock->now_ps, .unit = lsu->desc.sm);
            request.cache |= ADM_COUNTED_TOUCH;
        }
        adm_touch(lsu->desc.below, &request);
        count_response(entry->ticket.site, &request);
        level = adm_max(level, request.level);
    }
    return (enum adamem_level)level;
}

enum adamem_level adm_lsu_touch_entry(struct adamem_lsu *lsu, const struct adm_lsu_entry *entry,
                                      bool counted)
{
    enum adamem_level level = ADAMEM_LEVEL_NONE;
    if (entry->path == ADM_LSU_L1) {
        level = touch_lines(lsu, entry, counted);
    } else if (entry->path == ADM_LSU_SHARED) {
        level = ADAMEM_LEVEL_SHARED;
        if (counted) {
            count_shared(lsu, entry, adm_now(lsu->domain));
        }
    } else if (entry->path != ADM_LSU_NO_MEMORY) {
        lsu->counters.fences += counted && entry->path == ADM_LSU_FENCE;
        if (entry->path == ADM_LSU_INVALIDATE || entry->access.scope != ADAMEM_SCOPE_BLOCK) {
            drop_l1(lsu);
        }
    }
    if (counted && level != ADAMEM_LEVEL_NONE) {
        ADM_OBSERVE(lsu->domain->clock, .station = ADAMEM_STATION_RETURN, .tag = entry->access.tag,
                    .level = level, .time_ps = lsu->domain->clock->now_ps, .unit = lsu->desc.sm);
    }
    return level;
}

enum adamem_level adm_lsu_touch(struct adamem_lsu *lsu, const struct adamem_access *access,
                                bool counted, struct adamem_site *site)
{
    struct adm_lsu_entry entry = {.ticket.site = counted ? site : NULL};
    fill_entry(lsu, &entry, access);
    return adm_lsu_touch_entry(lsu, &entry, counted);
}

/* Making and reading the unit. */

static void make_queue(struct adm_lsu_queue *queue, struct adamem_clock *clock, uint32_t entries)
{
    struct adm_arena *arena = adm_clock_arena(clock);
    queue->ready = ADAMEM_NEVER;
    queue->head = queue->tail = queue->entries =
        adm_host_take_warm(clock, entries, sizeof *queue->entries);
    uint64_t *lanes = adm_arena_take(arena, entries, ADAMEM_LANES * sizeof *lanes);
    for (size_t i = 0; !arena->failed && i < entries; i++) {
        queue->entries[i].lanes = &lanes[i * ADAMEM_LANES];
        queue->end = &queue->entries[i + 1];
    }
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
    struct adm_arena *arena = adm_clock_arena(clock);
    lsu->desc = desc;
    lsu->domain = domain;
    lsu->next_start = ADAMEM_NEVER;
    lsu->timer = adm_timer(on_timer, lsu);
    lsu->port = (struct adamem_port){sizeof lsu->port, lsu, .respond = on_respond, .wake = on_wake};
    lsu->request = (struct adamem_request){.reply = &lsu->port, .sm = desc.sm};
    lsu->lines = adm_arena_take(arena, ADM_MAX_LOCAL_LINES, sizeof *lsu->lines);
    lsu->host_line_mask = adm_coalescer_line_bytes(desc.coalescer) - 1;
    lsu->winner = lsu->queues = adm_host_take_warm(clock, desc.queues, sizeof *lsu->queues);
    for (uint32_t i = 0; lsu->queues != NULL && i < desc.queues; i++) {
        make_queue(&lsu->queues[i], clock, desc.queue_entries);
    }
    /* Each line in flight may keep its access's first, and one more access may be waiting to send.
     */
    adm_pool_init(&lsu->in_flight, arena, 2 * desc.max_lines + 1);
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

bool adm_lsu_claim(struct adamem_lsu *lsu, struct adm_lsu_sender *sender)
{
    if (lsu->sender != NULL) {
        return false;
    }
    lsu->sender = sender;
    return true;
}

struct adm_lsu_counters adm_lsu_counters(const struct adamem_lsu *lsu)
{
    return lsu->counters;
}

uint64_t adamem_lsu_counter(const struct adamem_lsu *lsu, const char *name)
{
    return adm_counter_named(name, ADM_PART_lsu, &lsu->counters);
}

void adm_lsu_describe(const struct adamem_lsu *lsu, struct adm_text *text)
{
    uint32_t queued = 0;
    for (uint32_t i = 0; i < lsu->desc.queues; i++) {
        queued += lsu->queues[i].count;
    }
    if (queued != 0) {
        adm_text_add(text, "; %u accesses wait in the load/store queues", queued);
    }
}
