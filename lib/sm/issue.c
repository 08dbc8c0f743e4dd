/*
 * Warp issue: the scheduler and the scoreboard.
 *
 * A sub-partition issues arithmetic ahead of the clock, a run of it in one event. Nothing can
 * change that run afterwards, as loads, barriers and new blocks all give more notice than the run
 * is long. Only the load/store unit is shared, so memory instructions wait for the clock.
 */
#include "base/error.h"
#include "sm/sm.h"

enum { FIRST_COUNTER = ADM_SM_INSTRUCTIONS, RUN_AHEAD_CYCLES = 16 };

/* A scoreboard entry is the cycle in which a register is ready, above the reason for the wait. */
enum { REASON_WAIT, REASON_SHORT, REASON_LONG, REASON_BITS = 2 };
#define PENDING UINT64_MAX

/* What an access's token says, besides the warp's slot in its low half. */
enum { TOKEN_DESTINATION = 32, TOKEN_COUNT = 40, TOKEN_GROUP = 48, TOKEN_KIND = 56 };
enum token_kind { TOKEN_LOAD, TOKEN_STORE, TOKEN_COPY };

static inline uint64_t *board_of(const struct adamem_sm *sm, const struct adm_warp *warp)
{
    return &sm->scoreboard[(warp - sm->warps) * ADM_REGISTER_RUN];
}

static inline uint64_t *entry_of(const struct adamem_sm *sm, uint64_t *board, uint8_t reg)
{
    return &board[(reg & ~(ADM_REGISTER_RUN - 1U)) * sm->slot_count + reg % ADM_REGISTER_RUN];
}

static inline void write_registers(const struct adamem_sm *sm, const struct adm_warp *warp,
                                   uint8_t first, uint32_t count, uint64_t entry)
{
    uint64_t *board = board_of(sm, warp);
    for (uint32_t i = 0; i < count; i++) {
        *entry_of(sm, board, (uint8_t)(first + i)) = entry;
    }
}

/* The latest entry among the registers that an operation reads or writes. */
static inline uint64_t latest_register(const struct adamem_sm *sm, const struct adm_warp *warp,
                                       const struct adamem_operation *operation)
{
    uint64_t *board = board_of(sm, warp);
    uint64_t latest = 0;
    for (uint32_t i = 0; i < operation->source_count; i++) {
        latest = adm_max(latest, *entry_of(sm, board, operation->sources[i]));
    }
    for (uint32_t i = 0; i < operation->destination_count; i++) {
        latest = adm_max(latest, *entry_of(sm, board, (uint8_t)(operation->destination + i)));
    }
    return latest;
}

/* The same for the closed groups of copies, but for the newest `left_open`. */
static uint64_t latest_group(const struct adamem_sm *sm, const struct adm_warp *warp,
                             uint32_t left_open)
{
    const struct adm_async_group *groups = sm->groups[warp - sm->warps];
    uint64_t latest = 0;
    for (uint32_t age = left_open + 1; age < ADM_ASYNC_GROUPS; age++) {
        const struct adm_async_group *group = &groups[(warp->open_group - age) % ADM_ASYNC_GROUPS];
        latest = adm_max(latest, group->copies != 0 ? PENDING
                                                    : group->answered << REASON_BITS | REASON_LONG);
    }
    return latest;
}

static bool is_sound(const struct adamem_operation *operation)
{
    return operation != NULL && operation->source_count <= ADAMEM_MAX_SOURCES &&
           operation->unit <= ADAMEM_UNIT_ASYNC_WAIT;
}

static void refuse_instruction(struct adm_launch *launch, struct adm_warp *warp)
{
    if (launch->status == ADAMEM_OK) {
        launch->status =
            adm_fail(&launch->error, ADAMEM_INVALID,
                     "instruction %llu of warp %u is not valid: see struct adamem_operation",
                     (unsigned long long)warp->position, warp->number);
    }
    warp->left = 0;
    warp->last_batch = true;
}

static void fetch_batch(const struct adamem_sm *sm, struct adm_warp *warp)
{
    struct adm_launch *launch = sm->launch;
    if (warp->last_batch || launch->status != ADAMEM_OK) {
        return;
    }
    struct adamem_batch batch = {.size = sizeof batch};
    enum adamem_status status =
        launch->source.next_batch(launch->source.context, sm->blocks[warp->block].handle,
                                  warp->number, &batch, &launch->error);
    if (status != ADAMEM_OK) {
        launch->status = status == ADAMEM_END ? ADAMEM_OK : status;
        return;
    }
    warp->next = batch.instructions;
    warp->left = batch.count;
    warp->last_batch = batch.last;
    warp->instruction_size = (uint16_t)adm_max(batch.instruction_size, sizeof *warp->next);
}

static inline bool uses_queue(const struct adamem_instruction *instruction)
{
    return instruction->operation->unit == ADAMEM_UNIT_MEMORY && instruction->mask != 0 &&
           instruction->operation->op != ADAMEM_OP_FENCE;
}

/* Works out when a warp that is not ready can issue its next instruction, if that is known. */
static inline void prepare(struct adamem_sm *sm, struct adm_sub_partition *sub,
                           struct adm_warp *warp)
{
    if (warp->left == 0) {
        fetch_batch(sm, warp);
    }
    if (warp->left != 0 && ADM_UNLIKELY(!is_sound(warp->next->operation))) {
        refuse_instruction(sm->launch, warp);
    }
    if (warp->left == 0) {
        adm_sm_leave(sm, warp);
        return;
    }
    const struct adamem_operation *operation = warp->next->operation;
    uint64_t latest = latest_register(sm, warp, operation);
    if (ADM_UNLIKELY(operation->unit >= ADAMEM_UNIT_ASYNC_COMMIT)) {
        /* A commit waits only for the place that the next group will take. */
        bool waits = operation->unit == ADAMEM_UNIT_ASYNC_WAIT;
        latest = adm_max(
            latest, latest_group(sm, warp, waits ? operation->open_groups : ADM_ASYNC_GROUPS - 2));
    }
    if (latest == PENDING) {
        warp->state = ADM_WARP_PARKED;
        return;
    }
    uint64_t ready = adm_max(latest >> REASON_BITS, warp->since);
    ADM_COUNTER(sm, ADM_STALL_WAIT + (latest & adm_low_bits(REASON_BITS))) += ready - warp->since;
    uint32_t bit = 1U << warp->place;
    warp->state = ADM_WARP_READY;
    sub->places[warp->place].ready = ready;
    sub->ready |= bit;
    sub->at_memory = (sub->at_memory & ~bit) | (uses_queue(warp->next) ? bit : 0);
}

static void wake_sub_partition(struct adamem_sm *sm, struct adm_sub_partition *sub, uint64_t cycle)
{
    if (!sub->issuing) {
        adm_arm(sm->domain, &sub->timer, adm_max(adm_max(cycle, sub->cycle), adm_now(sm->domain)));
    }
}

static void unpark(struct adamem_sm *sm, struct adm_warp *warp)
{
    struct adm_sub_partition *sub = &sm->subs[warp->sub];
    prepare(sm, sub, warp);
    if (warp->state == ADM_WARP_READY) {
        wake_sub_partition(sm, sub, sub->places[warp->place].ready);
    }
}

void adm_issue_resume(struct adamem_sm *sm, struct adm_warp *warp, uint64_t cycle)
{
    warp->since = adm_max(warp->since, cycle);
    unpark(sm, warp);
}

/* Ends a fence, which waited for accesses until `cycle`. */
static void end_fence(struct adamem_sm *sm, struct adm_warp *warp, uint64_t cycle)
{
    cycle = adm_max(
        cycle, adm_lsu_fence(sm->desc.lsu, (enum adamem_scope)warp->fence_scope, warp->since - 1));
    ADM_COUNTER(sm, ADM_STALL_MEMBAR) += cycle - adm_min(cycle, warp->since);
    adm_issue_resume(sm, warp, cycle);
}

static void on_done(struct adm_lsu_feeder *feeder, uint64_t token, uint64_t cycle,
                    enum adamem_level level)
{
    struct adamem_sm *sm = (struct adamem_sm *)feeder;
    struct adm_warp *warp = &sm->warps[(uint32_t)token];
    enum token_kind kind = (enum token_kind)(token >> TOKEN_KIND);
    if (kind == TOKEN_STORE) {
        warp->stores--;
        adm_launch_end_one(sm->launch, cycle);
    } else {
        uint64_t reason = level == ADAMEM_LEVEL_SHARED ? REASON_SHORT : REASON_LONG;
        write_registers(sm, warp, (uint8_t)(token >> TOKEN_DESTINATION),
                        (uint8_t)(token >> TOKEN_COUNT), cycle << REASON_BITS | reason);
        if (kind == TOKEN_COPY) {
            struct adm_async_group *group =
                &sm->groups[(uint32_t)token][(uint8_t)(token >> TOKEN_GROUP)];
            group->copies--;
            group->answered = adm_max(group->answered, cycle);
        }
        warp->loads--;
        warp->answered = adm_max(warp->answered, cycle);
        if (warp->state == ADM_WARP_PARKED) {
            unpark(sm, warp);
        } else if (warp->state == ADM_WARP_DRAINING && warp->loads == 0) {
            adm_sm_exit(sm, warp);
        }
    }
    if (warp->state == ADM_WARP_FENCE && warp->loads == 0 && warp->stores == 0) {
        end_fence(sm, warp, adm_max(cycle, warp->answered));
    }
}

static void on_room(struct adm_lsu_feeder *feeder, uint32_t queue)
{
    struct adamem_sm *sm = (struct adamem_sm *)feeder;
    struct adm_sub_partition *sub = &sm->subs[queue];
    sub->full = false;
    sub->room_since = adm_now(sm->domain);
    if (sub->ready & sub->at_memory) {
        wake_sub_partition(sm, sub, 0);
    }
}

static void submit(struct adamem_sm *sm, struct adm_warp *warp,
                   const struct adamem_instruction *instruction, uint64_t tag, uint64_t cycle)
{
    const struct adamem_operation *operation = instruction->operation;
    if (ADM_UNLIKELY(operation->bytes - 1U >= ADM_MAX_LANE_BYTES ||
                     operation->op > ADAMEM_OP_FENCE || operation->space > ADAMEM_SPACE_LOCAL)) {
        refuse_instruction(sm->launch, warp);
        return;
    }
    bool listed = instruction->stride == ADAMEM_STRIDE_LIST;
    struct adamem_access access = {.size = sizeof access,
                                   .op = (enum adamem_op)operation->op,
                                   .bytes = operation->bytes,
                                   .address = listed ? 0 : instruction->at.base,
                                   .tag = tag,
                                   .mask = instruction->mask,
                                   .stride = listed ? 0 : instruction->stride,
                                   .lanes = listed ? instruction->at.lanes : NULL,
                                   .cache = operation->cache,
                                   .space = (enum adamem_space)operation->space,
                                   .site = operation->pc != 0 ? operation->pc : operation->line};
    uint32_t slot = (uint32_t)(warp - sm->warps);
    struct adm_lsu_order order = {.feeder = &sm->feeder,
                                  .token = slot,
                                  .issued = warp->since - 1,
                                  .local_slot = sm->desc.sm * sm->slot_count + slot,
                                  .register_address = operation->source_count != 0};
    if (sm->feeder.profile != NULL) {
        order.site = adm_profile_site(sm->feeder.profile, operation, adm_first_address(&access));
    }
    if (access.op == ADAMEM_OP_STORE || access.op == ADAMEM_OP_REDUCTION) {
        order.token |= (uint64_t)TOKEN_STORE << TOKEN_KIND;
        warp->stores++;
        sm->launch->open++;
    } else {
        order.token |= (uint64_t)operation->destination << TOKEN_DESTINATION |
                       (uint64_t)operation->destination_count << TOKEN_COUNT;
        write_registers(sm, warp, operation->destination, operation->destination_count, PENDING);
        warp->loads++;
        if (operation->flags & ADAMEM_OPERATION_ASYNC) {
            uint64_t group = warp->open_group % ADM_ASYNC_GROUPS;
            order.token |= (uint64_t)TOKEN_COPY << TOKEN_KIND | group << TOKEN_GROUP;
            sm->groups[slot][group].copies++;
        }
    }
    (void)adm_lsu_submit(sm->desc.lsu, warp->sub, &access, &order, cycle);
    sm->subs[warp->sub].full = !adm_lsu_has_room(sm->desc.lsu, warp->sub, &sm->feeder);
}

static void observe_issue(const struct adamem_sm *sm, const struct adm_warp *warp, uint64_t tag,
                          uint64_t cycle, uint64_t read)
{
    const struct adamem_instruction *instruction = warp->next;
    const struct adamem_clock *clock = sm->domain->clock;
    adm_clock_tell(clock, &(struct adamem_step){.station = ADAMEM_STATION_ISSUE,
                                                .tag = tag,
                                                .time_ps = adm_time_of(sm->domain, cycle),
                                                .unit = sm->desc.sm,
                                                .index = warp->sub,
                                                .op = (enum adamem_op)instruction->operation->op,
                                                .count = adm_popcount(instruction->mask),
                                                .operation = instruction->operation,
                                                .block = sm->blocks[warp->block].serial,
                                                .position = warp->position,
                                                .warp = warp->number});
    adm_clock_tell(clock, &(struct adamem_step){.station = ADAMEM_STATION_REGISTERS,
                                                .tag = tag,
                                                .time_ps = adm_time_of(sm->domain, read),
                                                .unit = sm->desc.sm,
                                                .count = (uint32_t)(read - cycle)});
}

static inline uint64_t *pipe_of(struct adamem_sm *sm, struct adm_sub_partition *sub, uint32_t unit)
{
    return unit == ADAMEM_UNIT_FP64 ? &sm->fp64_free : &sub->pipe_free[unit];
}

/* Issues a ready warp's next instruction in `cycle`. */
static inline void issue(struct adamem_sm *sm, struct adm_sub_partition *sub, struct adm_warp *warp,
                         uint64_t cycle)
{
    const struct adamem_instruction *instruction = warp->next;
    const struct adamem_operation *operation = instruction->operation;
    uint32_t unit = instruction->mask != 0 ? operation->unit : ADAMEM_UNIT_CONTROL;
    uint64_t tag = ++sm->launch->tags;
    uint64_t read = adm_collector_read(&sub->collector, cycle, operation->sources,
                                       instruction->mask != 0 ? operation->source_count : 0);
    if (ADM_UNLIKELY(sm->domain->clock->observer.step != NULL)) {
        observe_issue(sm, warp, tag, cycle, read);
    }
    ADM_COUNTER(sm, ADM_SM_INSTRUCTIONS) += !(operation->flags & ADAMEM_OPERATION_UNCOUNTED);
    ADM_COUNTER(sm, ADM_SM_BANK_CONFLICTS) += read - cycle;
    sub->cycle = read + 1;
    sub->ready &= ~(1U << warp->place);
    warp->since = cycle + 1;
    warp->position++;
    warp->left--;
    warp->next = (const struct adamem_instruction *)(const void *)((const char *)instruction +
                                                                   warp->instruction_size);
    ADM_PREFETCH(warp->next + 3);

    if (unit < ADM_PIPES) {
        uint64_t reason =
            unit == ADAMEM_UNIT_MUFU || unit == ADAMEM_UNIT_SPECIAL ? REASON_SHORT : REASON_WAIT;
        *pipe_of(sm, sub, unit) = cycle + sm->pipes[unit].interval;
        if (unit == ADAMEM_UNIT_FP64) {
            ADM_COUNTER(sm, ADM_SM_FP64_CYCLES) += sm->pipes[unit].interval;
        }
        write_registers(sm, warp, operation->destination, operation->destination_count,
                        (read + sm->pipes[unit].latency) << REASON_BITS | reason);
    } else if (unit == ADAMEM_UNIT_MEMORY && operation->op != ADAMEM_OP_FENCE) {
        submit(sm, warp, instruction, tag, read);
    } else if (unit == ADAMEM_UNIT_MEMORY) {
        warp->state = ADM_WARP_FENCE;
        warp->fence_scope = operation->scope;
        if (operation->scope == ADAMEM_SCOPE_BLOCK || (warp->loads == 0 && warp->stores == 0)) {
            end_fence(sm, warp, 0);
        }
        return;
    } else if (unit == ADAMEM_UNIT_BARRIER) {
        adm_sm_arrive(sm, warp);
        return;
    } else if (unit == ADAMEM_UNIT_ASYNC_COMMIT) {
        warp->open_group++;
    }
    prepare(sm, sub, warp);
}

/*
 * The place that issues next, and in `cycle` when: the current warp if it is ready then, or else
 * the youngest. `candidates` is not empty.
 */
static inline uint32_t select_place(const struct adm_sub_partition *sub, uint32_t candidates,
                                    uint64_t *cycle)
{
    if ((candidates >> sub->current & 1) && sub->places[sub->current].ready <= *cycle) {
        return sub->current;
    }
    uint32_t best = 0;
    uint64_t best_cycle = ADAMEM_NEVER;
    uint64_t best_age = 0;
    for (; candidates != 0; candidates &= candidates - 1) {
        uint32_t place = adm_lowest_bit(candidates);
        uint64_t ready = adm_max(sub->places[place].ready, *cycle);
        uint64_t age = place == sub->current ? UINT64_MAX : sub->places[place].age;
        if (ready < best_cycle || (ready == best_cycle && age > best_age)) {
            best = place;
            best_cycle = ready;
            best_age = age;
        }
    }
    *cycle = best_cycle;
    return best;
}

static void count_wait(struct adamem_sm *sm, const struct adm_sub_partition *sub,
                       const struct adm_warp *warp, uint64_t cycle)
{
    uint64_t ready = sub->places[warp->place].ready;
    if (sub->room_since > ready && (sub->at_memory >> warp->place & 1)) {
        bool shared = warp->next->operation->space == ADAMEM_SPACE_SHARED;
        ADM_COUNTER(sm, shared ? ADM_STALL_MIO_THROTTLE : ADM_STALL_LG_THROTTLE) +=
            sub->room_since - ready;
        ready = sub->room_since;
    }
    ADM_COUNTER(sm, ADM_STALL_NOT_SELECTED) += cycle - ready;
}

static void on_timer(struct adamem_link *timer)
{
    struct adamem_sm *sm = timer->owner;
    struct adm_sub_partition *sub = (struct adm_sub_partition *)timer;
    struct adm_warp *warps = &sm->warps[sub - sm->subs];
    const uint64_t now = timer->cycle;
    timer->cycle = ADAMEM_NEVER;
    sub->cycle = adm_max(sub->cycle, now);
    sub->issuing = true;
    for (uint32_t candidates; (candidates = sub->ready & ~(sub->full ? sub->at_memory : 0)) != 0;) {
        uint64_t cycle = sub->cycle;
        uint32_t place = select_place(sub, candidates, &cycle);
        if (cycle > now + (sub->at_memory >> place & 1 ? ADM_BOOKING_CYCLES : RUN_AHEAD_CYCLES)) {
            adm_schedule(sm->domain, timer, cycle);
            break;
        }
        struct adm_warp *warp = &warps[place * sm->desc.sub_partitions];
        uint32_t unit = warp->next->operation->unit;
        uint64_t pipe_free =
            unit < ADM_PIPES && warp->next->mask != 0 ? *pipe_of(sm, sub, unit) : 0;
        if (pipe_free > cycle) {
            ADM_COUNTER(sm, ADM_STALL_MATH_THROTTLE) += pipe_free - sub->places[place].ready;
            sub->places[place].ready = pipe_free;
            continue;
        }
        count_wait(sm, sub, warp, cycle);
        sub->current = place;
        issue(sm, sub, warp, cycle);
    }
    sub->issuing = false;
}

void adm_issue_init(struct adamem_sm *sm)
{
    const struct adamem_sm_desc *desc = &sm->desc;
    const uint32_t pipes[ADM_PIPES][2] = {
        [ADAMEM_UNIT_FMA] = {desc->fma_latency_cycles, desc->fma_interval_cycles},
        [ADAMEM_UNIT_ALU] = {desc->alu_latency_cycles, desc->alu_interval_cycles},
        [ADAMEM_UNIT_FP64] = {desc->fp64_latency_cycles, desc->fp64_interval_cycles},
        [ADAMEM_UNIT_MUFU] = {desc->mufu_latency_cycles, desc->mufu_interval_cycles},
        [ADAMEM_UNIT_TENSOR] = {desc->tensor_latency_cycles, desc->tensor_interval_cycles},
        [ADAMEM_UNIT_SPECIAL] = {desc->special_latency_cycles, desc->special_interval_cycles},
    };
    for (uint32_t unit = 0; unit < ADM_PIPES; unit++) {
        sm->pipes[unit].latency = pipes[unit][0];
        sm->pipes[unit].interval = pipes[unit][1];
    }
    sm->feeder = (struct adm_lsu_feeder){.done = on_done, .room = on_room};
    for (uint32_t i = 0; i < desc->sub_partitions; i++) {
        sm->subs[i].timer = adm_timer(on_timer, sm);
        sm->subs[i].collector.banks = desc->register_banks;
    }
}
