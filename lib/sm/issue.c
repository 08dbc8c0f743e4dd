/*
 * Warp issue: the scheduler and the scoreboard.
 *
 * A sub-partition issues arithmetic ahead of the clock, a run of it in one event. Nothing can
 * change that run afterwards, as loads, barriers and new blocks all give more notice than the run
 * is long. Only the load/store unit is shared, so memory instructions wait for the clock.
 */
#include "sm/sm.h"
#include "support/error.h"

enum { FIRST_COUNTER = ADM_SM_INSTRUCTIONS, RUN_AHEAD_CYCLES = 16 };

/* The scoreboard entry of a register that a load has yet to write. */
#define PENDING UINT64_MAX

/* What an access's token says, besides the warp's slot in its low half. A store's names its block.
 */
enum {
    TOKEN_BLOCK = 32,
    TOKEN_DESTINATION = 32,
    TOKEN_COUNT = 40,
    TOKEN_GROUP = 48,
    TOKEN_KIND = 56
};
enum token_kind { TOKEN_LOAD, TOKEN_STORE, TOKEN_COPY };

static inline uint64_t store_token(const struct adamem_sm *sm, const struct adm_warp *warp)
{
    uint64_t block = sm->blocks[warp->block].serial & adm_low_bits(TOKEN_KIND - TOKEN_BLOCK);
    return (uint64_t)TOKEN_STORE << TOKEN_KIND | block << TOKEN_BLOCK |
           (uint64_t)(warp - sm->warps);
}

static inline uint64_t *board_of(const struct adamem_sm *sm, const struct adm_warp *warp)
{
    return &sm->scoreboard[(warp - sm->warps) * ADM_REGISTER_RUN];
}

/* A warp that has waited has left the host's cache. Its lines can load side by side. */
static inline void prefetch_warp(const struct adamem_sm *sm, const struct adm_warp *warp)
{
    ADM_PREFETCH(warp->next);
    ADM_PREFETCH(board_of(sm, warp));
}

static inline void write_registers(const struct adamem_sm *sm, const struct adm_warp *warp,
                                   uint8_t first, uint32_t count, uint64_t entry)
{
    uint64_t *board = board_of(sm, warp);
    for (uint32_t i = 0; i < count; i++) {
        board[adm_register_place(sm, first + i)] = entry;
    }
}

/* The latest entry among the registers that an operation reads or writes. */
static uint64_t latest_register(const struct adamem_sm *sm, const struct adm_warp *warp,
                                const struct adamem_operation *operation)
{
    uint64_t *board = board_of(sm, warp);
    uint64_t latest = 0;
    board[0] = 0;
    for (uint32_t i = 0; i < operation->source_count; i++) {
        latest = adm_max(latest, board[adm_register_place(sm, operation->sources[i])]);
    }
    for (uint32_t i = 0; i < operation->destination_count; i++) {
        latest = adm_max(latest, board[adm_register_place(sm, operation->destination + i)]);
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
        latest = adm_max(latest, group->copies != 0
                                     ? PENDING
                                     : group->answered << ADM_REASON_BITS | ADM_REASON_LONG);
    }
    return latest;
}

/* All that a wide operation waits for. */
static uint64_t latest_of_all(const struct adamem_sm *sm, const struct adm_warp *warp,
                              const struct adamem_operation *operation)
{
    uint64_t latest = latest_register(sm, warp, operation);
    if (operation->unit == ADAMEM_UNIT_ASYNC_WAIT) {
        return adm_max(latest, latest_group(sm, warp, operation->open_groups));
    }
    if (operation->unit == ADAMEM_UNIT_ASYNC_COMMIT) {
        /* A commit waits only for the place that the next group will take. */
        return adm_max(latest, latest_group(sm, warp, ADM_ASYNC_GROUPS - 2));
    }
    return latest;
}

/* NULL if the operation is not valid. The plan lasts until the next call. */
static inline const struct adm_plan *plan_of(const struct adamem_sm *sm,
                                             const struct adamem_operation *operation)
{
    uint32_t hash = (uint32_t)((uintptr_t)operation * UINT64_C(0x9e3779b97f4a7c15) >> 40);
    struct adm_plan *plan = &sm->launch->plans[hash % ADM_PLANS];
    if (ADM_UNLIKELY(plan->operation != operation || operation == NULL) &&
        !adm_plan_make(plan, sm, operation)) {
        return NULL;
    }
    return plan;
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

/* Works out when a warp that is not ready can issue its next instruction, if that is known. */
static ADM_ALWAYS_INLINE void prepare(struct adamem_sm *sm, struct adm_sub_partition *sub,
                                      struct adm_warp *warp)
{
    if (ADM_UNLIKELY(warp->left == 0)) {
        fetch_batch(sm, warp);
    }
    uint32_t bit = 1U << warp->place;
    const struct adm_plan *plan = warp->left != 0 ? plan_of(sm, warp->next->operation) : NULL;
    if (ADM_UNLIKELY(plan == NULL)) {
        if (warp->left != 0) {
            refuse_instruction(sm->launch, warp);
        }
        sub->current &= ~bit;
        adm_sm_leave(sm, warp);
        return;
    }
    const uint64_t *board = board_of(sm, warp);
    uint64_t latest = adm_max(adm_max(board[plan->reads[0]], board[plan->reads[1]]),
                              adm_max(board[plan->reads[2]], board[plan->reads[3]])) &
                      plan->read_mask;
    if (ADM_UNLIKELY(plan->wide)) {
        latest = latest_of_all(sm, warp, plan->operation);
    }
    if (latest == PENDING) {
        warp->state = ADM_WARP_PARKED;
        return;
    }
    uint64_t ready = adm_max(latest >> ADM_REASON_BITS, warp->since);
    ADM_COUNTER(sm, ADM_STALL_WAIT + (latest & adm_low_bits(ADM_REASON_BITS))) +=
        ready - warp->since;
    warp->state = ADM_WARP_READY;
    sub->ready_at[warp->place] = ready;
    sub->ready |= bit;
    sub->at_memory |= (uint32_t)(plan->uses_queue && warp->next->mask != 0) << warp->place;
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
        wake_sub_partition(sm, sub, sub->ready_at[warp->place]);
    }
}

void adm_issue_resume(struct adamem_sm *sm, struct adm_warp *warp, uint64_t cycle)
{
    warp->since = adm_max(warp->since, cycle);
    unpark(sm, warp);
}

void adm_issue_expect(struct adamem_sm *sm, const struct adm_warp *warp)
{
    /* A write, so that a fresh page of memory faults once, and not for a read and a write. */
    uint64_t *board = board_of(sm, warp);
    board[0] = 0;
    ADM_PREFETCH(&board[adm_register_place(sm, ADM_REGISTER_RUN)]);
    ADM_PREFETCH(warp);
}

void adm_issue_start(struct adamem_sm *sm, struct adm_warp *warp, uint64_t cycle)
{
    uint8_t *ranks = sm->subs[warp->sub].ranks;
    uint8_t old = ranks[warp->place];
    for (uint32_t place = 0; place < ADM_MAX_WARP_SLOTS; place++) {
        ranks[place] += ranks[place] < old;
    }
    ranks[warp->place] = 0;
    adm_issue_resume(sm, warp, cycle);
}

/* Ends a fence that has no more answers to wait for. */
static void end_fence(struct adamem_sm *sm, struct adm_warp *warp)
{
    uint64_t cycle =
        warp->fence_scope != ADAMEM_SCOPE_BLOCK ? adm_max(warp->answered, warp->acknowledged) : 0;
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
        /* The warp that sent it may have left its slot to another. */
        if (token == store_token(sm, warp)) {
            warp->stores--;
            warp->acknowledged = adm_max(warp->acknowledged, cycle);
        }
        adm_launch_end_one(sm->launch, cycle);
    } else {
        prefetch_warp(sm, warp);
        ADM_PREFETCH(&board_of(sm, warp)[adm_register_place(sm, ADM_REGISTER_RUN)]);
        ADM_PREFETCH(&sm->subs[warp->sub]);
        ADM_PREFETCH(&sm->subs[warp->sub].ready_at[warp->place]);
        uint64_t reason = level == ADAMEM_LEVEL_SHARED ? ADM_REASON_SHORT : ADM_REASON_LONG;
        write_registers(sm, warp, (uint8_t)(token >> TOKEN_DESTINATION),
                        (uint8_t)(token >> TOKEN_COUNT), cycle << ADM_REASON_BITS | reason);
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
        end_fence(sm, warp);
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
        order.token = store_token(sm, warp);
        struct adm_block *block = &sm->blocks[warp->block];
        block->ended = adm_max(block->ended, cycle + sm->desc.store_exit_cycles);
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

/* Carries out what is not arithmetic. Returns whether the warp goes on to its next instruction. */
static bool execute(struct adamem_sm *sm, struct adm_warp *warp,
                    const struct adamem_instruction *instruction, uint64_t read)
{
    const struct adamem_operation *operation = instruction->operation;
    if (operation->unit == ADAMEM_UNIT_BARRIER) {
        adm_sm_arrive(sm, warp);
        return false;
    }
    if (operation->unit != ADAMEM_UNIT_MEMORY) {
        warp->open_group += operation->unit == ADAMEM_UNIT_ASYNC_COMMIT;
        return true;
    }
    if (operation->op != ADAMEM_OP_FENCE) {
        submit(sm, warp, instruction, sm->launch->tags, read);
        return true;
    }
    warp->state = ADM_WARP_FENCE;
    warp->fence_scope = operation->scope;
    if (operation->scope == ADAMEM_SCOPE_BLOCK || (warp->loads == 0 && warp->stores == 0)) {
        end_fence(sm, warp);
    }
    return false;
}

static void count_throttle(struct adamem_sm *sm, struct adm_sub_partition *sub,
                           const struct adm_warp *warp)
{
    uint64_t *ready = &sub->ready_at[warp->place];
    if (sub->room_since > *ready) {
        bool shared = warp->next->operation->space == ADAMEM_SPACE_SHARED;
        ADM_COUNTER(sm, shared ? ADM_STALL_MIO_THROTTLE : ADM_STALL_LG_THROTTLE) +=
            sub->room_since - *ready;
        *ready = sub->room_since;
    }
}

/* Issues a ready warp's next instruction in `cycle`, or puts it off until its pipe is free. */
static inline void issue(struct adamem_sm *sm, struct adm_sub_partition *sub, struct adm_warp *warp,
                         uint64_t cycle)
{
    const struct adamem_instruction *instruction = warp->next;
    const struct adm_plan *plan = plan_of(sm, instruction->operation);
    const bool active = instruction->mask != 0;
    const uint32_t unit = active ? plan->unit : ADAMEM_UNIT_CONTROL;
    const uint32_t bit = 1U << warp->place;
    uint64_t *ready = &sub->ready_at[warp->place];
    uint64_t *pipe =
        unit == ADAMEM_UNIT_FP64 ? &sm->fp64_free : &sub->pipe_free[adm_min(unit, ADM_PIPES)];
    if (*pipe > cycle) {
        ADM_COUNTER(sm, ADM_STALL_MATH_THROTTLE) += *pipe - *ready;
        *ready = *pipe;
        return;
    }
    if (sub->at_memory & bit) {
        count_throttle(sm, sub, warp);
    }
    const uint64_t read = cycle + (active ? plan->bubbles : 0);
    sm->launch->tags++;
    if (ADM_UNLIKELY(sm->domain->clock->observer.step != NULL)) {
        observe_issue(sm, warp, sm->launch->tags, cycle, read);
    }
    ADM_COUNTER(sm, ADM_STALL_NOT_SELECTED) += cycle - *ready;
    ADM_COUNTER(sm, ADM_SM_INSTRUCTIONS) += plan->counted;
    ADM_COUNTER(sm, ADM_SM_BANK_CONFLICTS) += read - cycle;
    sub->cycle = read + 1;
    sub->current = bit;
    sub->ready &= ~bit;
    sub->at_memory &= ~bit;
    warp->since = cycle + 1;
    warp->position++;
    warp->left--;
    warp->next = (const struct adamem_instruction *)(const void *)((const char *)instruction +
                                                                   warp->instruction_size);
    ADM_PREFETCH((const char *)instruction + 2 * ADM_HOST_LINE_BYTES);

    if (unit < ADM_PIPES) {
        uint64_t result = (cycle << ADM_REASON_BITS) + plan->result;
        uint64_t *board = board_of(sm, warp);
        board[plan->writes[0]] = board[plan->writes[1]] = result;
        *pipe = cycle + plan->interval;
        if (ADM_UNLIKELY(plan->wide)) {
            write_registers(sm, warp, plan->operation->destination,
                            plan->operation->destination_count, result);
        }
        if (ADM_UNLIKELY(unit == ADAMEM_UNIT_FP64)) {
            ADM_COUNTER(sm, ADM_SM_FP64_CYCLES) += plan->interval;
        }
    } else if (unit != ADAMEM_UNIT_CONTROL && !execute(sm, warp, instruction, read)) {
        return;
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
    enum { PLACE_BITS = 5 };
    uint32_t current = candidates & sub->current;
    if (current != 0 && sub->ready_at[adm_lowest_bit(current)] <= *cycle) {
        return adm_lowest_bit(current);
    }
    /* The wait, the rank and the place make one number, and the least wins without a branch. */
    uint64_t best = UINT64_MAX;
    for (; candidates != 0; candidates &= candidates - 1) {
        uint32_t place = adm_lowest_bit(candidates);
        uint64_t ready = adm_max(sub->ready_at[place], *cycle);
        best = adm_min(best, (ready << PLACE_BITS | sub->ranks[place]) << PLACE_BITS | place);
    }
    *cycle = best >> 2 * PLACE_BITS;
    if (current != 0 && sub->ready_at[adm_lowest_bit(current)] <= *cycle) {
        return adm_lowest_bit(current);
    }
    return best % ADM_MAX_WARP_SLOTS;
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
    bool alone = adm_is_power_of_two(sub->ready);
    for (uint32_t left = alone ? 0 : sub->ready; left != 0; left &= left - 1) {
        prefetch_warp(sm, &warps[adm_lowest_bit(left) * sm->desc.sub_partitions]);
    }
    for (uint32_t candidates; (candidates = sub->ready & ~(sub->full ? sub->at_memory : 0)) != 0;) {
        uint64_t cycle = sub->cycle;
        uint32_t place = select_place(sub, candidates, &cycle);
        struct adm_warp *warp = &warps[place * sm->desc.sub_partitions];
        if (cycle > now + (sub->at_memory >> place & 1 ? ADM_BOOKING_CYCLES : RUN_AHEAD_CYCLES)) {
            adm_schedule(sm->domain, timer, cycle);
            break;
        }
        issue(sm, sub, warp, cycle);
    }
    sub->issuing = false;
}

void adm_issue_init(struct adamem_sm *sm)
{
    sm->feeder = (struct adm_lsu_feeder){.done = on_done, .room = on_room};
    for (uint32_t i = 0; i < sm->desc.sub_partitions; i++) {
        sm->subs[i].timer = adm_timer(on_timer, sm);
        for (uint32_t place = 0; place < ADM_MAX_WARP_SLOTS; place++) {
            sm->subs[i].ranks[place] = (uint8_t)place;
        }
    }
}
