/*
 * The warp scheduler of one sub-partition issues at most one instruction a cycle. Its policy is
 * greedy, then youngest: it stays with a warp until that stalls, and then takes the youngest one
 * that is ready.
 *
 *             +--> parked: a load is not answered yet --+
 *             |                                         v
 *   fetch ----+--------------------------> stalled until a known cycle --> ready --> issue --+
 *     ^                                                                                      |
 *     +--------------------------------------------------------------------------------------+
 *
 * An FFMA is fetched as soon as the instruction before it has issued (go_on). The scoreboard says
 * when its sources are there (check_scoreboard). From then it competes with the other warps for the
 * cycle and the FMA pipe (adm_scheduler_step). When it wins, it reads its operands, and its result
 * is entered in the scoreboard (issue).
 */
#include "sm/sm.h"

/* Every instruction has this size, so any other step of the PC is a taken branch. */
enum { INSTRUCTION_BYTES = 16 };

/* Fetch. */

static ADM_NEVER_INLINE bool fetch_batch(const struct adamem_sm *sm, struct adm_warp *warp)
{
    struct adm_kernel *kernel = sm->kernel;
    if (warp->last_batch || kernel->status != ADAMEM_OK) {
        return false;
    }
    struct adm_row_batch asked = {{.size = sizeof asked}, kernel->source.next_batch, false};
    struct adamem_batch *batch = &asked.batch;
    enum adamem_status status = kernel->source.next_batch(
        kernel->source.context, warp->block->handle, warp->number, batch, &kernel->error);
    if (status != ADAMEM_OK || batch->count == 0) {
        kernel->status = status == ADAMEM_END ? ADAMEM_OK : status;
        return false;
    }
    warp->instruction_size = (uint16_t)adm_max(batch->instruction_size, sizeof *warp->next);
    warp->next = batch->instructions;
    warp->end =
        (const void *)((const char *)warp->next + (size_t)batch->count * warp->instruction_size);
    warp->fetched += batch->count;
    warp->last_batch = batch->last;
    warp->has_rows = asked.has_rows;
    return true;
}

/* How many instructions the warp has issued. */
static uint64_t position_of(const struct adm_warp *warp)
{
    return warp->fetched -
           (size_t)((const char *)warp->end - (const char *)warp->next) / warp->instruction_size;
}

static ADM_NEVER_INLINE bool decode_next(const struct adamem_sm *sm, struct adm_warp *warp)
{
    struct adm_kernel *kernel = sm->kernel;
    bool was_sound = kernel->status == ADAMEM_OK;
    struct adm_decoded *decoded = adm_decode(kernel, &sm->desc, warp->next->operation);
    if (was_sound && kernel->status == ADAMEM_INVALID) {
        adm_set_error(&kernel->error, ADAMEM_INVALID,
                      "instruction %llu of warp %u is not valid: %s",
                      (unsigned long long)position_of(warp), warp->number, kernel->error.message);
    }
    if (warp->decoded != NULL) {
        warp->decoded->successor = decoded;
    }
    warp->decoded = decoded;
    return decoded != NULL;
}

static ADM_ALWAYS_INLINE bool fetch(struct adamem_sm *sm, struct adm_warp *warp)
{
    if (ADM_UNLIKELY(warp->next == warp->end) && !fetch_batch(sm, warp)) {
        return false;
    }
    struct adm_decoded *successor = warp->decoded != NULL ? warp->decoded->successor : NULL;
    if (ADM_UNLIKELY(successor == NULL || successor->given != warp->next->operation)) {
        return decode_next(sm, warp);
    }
    warp->decoded = successor;
    return true;
}

/* Waiting. */

static inline void stall_until(struct adamem_sm *sm, struct adm_warp *warp, uint64_t cycle,
                               enum adm_stall reason)
{
    cycle = adm_max(cycle, warp->since);
    sm->stalls[reason] += cycle - warp->since;
    warp->since = cycle;
}

static ADM_NEVER_INLINE uint64_t wait_for_accesses(const struct adamem_sm *sm,
                                                   const struct adm_warp *warp)
{
    const struct adamem_operation *operation = warp->decoded->operation;
    if (operation->unit == ADAMEM_UNIT_MEMORY) {
        uint64_t wait =
            adm_max(adm_scoreboard_wait(&warp->loads), adm_scoreboard_wait(&warp->stores));
        return wait == ADM_WAIT_UNKNOWN ? wait : adm_wait(adm_wait_cycle(wait), ADM_STALL_MEMBAR);
    }
    /* A commit waits only for the oldest group, whose place the next one will take. */
    uint32_t groups = sm->desc.async_groups;
    uint32_t age =
        operation->unit == ADAMEM_UNIT_ASYNC_WAIT ? operation->open_groups + 1U : groups - 1;
    uint64_t wait = 0;
    for (; age < groups; age++) {
        wait = adm_max(wait, adm_scoreboard_wait(adm_async_group(sm, warp, age)));
    }
    return wait;
}

static ADM_ALWAYS_INLINE uint64_t wait_of_next(const struct adamem_sm *sm, struct adm_warp *warp)
{
    const struct adm_decoded *decoded = warp->decoded;
    uint64_t wait = 0;
    if (decoded->register_count != 0) {
        const uint32_t *at = decoded->registers;
        wait = adm_max(adm_max(*adm_register(warp, at[0]), *adm_register(warp, at[1])),
                       adm_max(*adm_register(warp, at[2]), *adm_register(warp, at[3])));
        for (uint32_t i = ADM_USUAL_REGISTERS; ADM_UNLIKELY(i < decoded->register_count); i++) {
            wait = adm_max(wait, *adm_register(warp, at[i]));
        }
    } else {
        wait = adm_scoreboards_wait(warp->scoreboards, decoded->wait_scoreboards);
    }
    return ADM_UNLIKELY(decoded->waits_for_accesses) ? adm_max(wait, wait_for_accesses(sm, warp))
                                                     : wait;
}

/* Parks the warp, or enters it for the cycle from which its next instruction can issue. */
static ADM_ALWAYS_INLINE void check_scoreboard(struct adamem_sm *sm, struct adm_warp *warp)
{
    uint64_t wait = wait_of_next(sm, warp);
    if (wait == ADM_WAIT_UNKNOWN) {
        warp->state = ADM_WARP_PARKED;
        return;
    }
    stall_until(sm, warp, adm_wait_cycle(wait), adm_wait_reason(wait));
    struct adm_sub_partition *sub = warp->sub;
    warp->state = ADM_WARP_RUNNING;
    sub->needs[warp->decoded->pipe] |= warp->bit;
    if (warp->since <= sub->free) {
        sub->ready |= warp->bit;
    } else {
        sub->stalled |= warp->bit;
        sub->ready_at[warp->place] = warp->since;
        sub->first_due = adm_min(sub->first_due, warp->since);
    }
}

static bool has_jumped(const struct adm_decoded *from, const struct adm_decoded *to)
{
    return from->unit == ADAMEM_UNIT_CONTROL &&
           to->operation->pc - from->operation->pc > INSTRUCTION_BYTES;
}

/* Takes a warp on to its next instruction. The one before it issued in `cycle`. */
static ADM_ALWAYS_INLINE void go_on(struct adamem_sm *sm, struct adm_warp *warp, uint64_t cycle)
{
    const struct adm_decoded *last = warp->decoded;
    if (ADM_UNLIKELY(!fetch(sm, warp))) {
        warp->sub->current &= ~warp->bit;
        adm_warp_finish(sm, warp);
        return;
    }
    if (ADM_UNLIKELY(last != NULL && has_jumped(last, warp->decoded))) {
        stall_until(sm, warp, cycle + sm->desc.branch_cycles, ADM_STALL_WAIT);
    }
    if (ADM_UNLIKELY(warp->decoded->waits_for_accesses)) {
        warp->fence_start = warp->since;
    }
    check_scoreboard(sm, warp);
}

static void wake_scheduler(struct adamem_sm *sm, const struct adm_warp *warp)
{
    struct adm_sub_partition *sub = warp->sub;
    if (warp->state == ADM_WARP_RUNNING) {
        sub->next_issue = adm_min(sub->next_issue, adm_max(warp->since, sub->free));
        adm_sm_wake(sm, sub->next_issue);
        adm_host_prefetch(warp->next, 2 * ADM_HOST_LINE_BYTES);
    }
}

void adm_scheduler_unpark(struct adamem_sm *sm, struct adm_warp *warp)
{
    check_scoreboard(sm, warp);
    wake_scheduler(sm, warp);
}

void adm_scheduler_resume(struct adamem_sm *sm, struct adm_warp *warp, uint64_t cycle)
{
    warp->since = adm_max(warp->since, cycle);
    warp->state = ADM_WARP_RUNNING;
    if (!sm->kernel->untimed) {
        go_on(sm, warp, cycle);
        wake_scheduler(sm, warp);
    }
}

/* Issue. */

static ADM_NEVER_INLINE void observe_issue(struct adamem_sm *sm, const struct adm_warp *warp,
                                           uint64_t cycle, uint64_t conflict_cycles)
{
    const struct adamem_clock *clock = sm->domain->clock;
    sm->tag = adm_next_tag(clock, sm->tag);
    ADM_OBSERVE(clock, .station = ADAMEM_STATION_ISSUE, .tag = sm->tag,
                .time_ps = adm_time_of(sm->domain, cycle), .unit = sm->desc.sm,
                .index = warp->sub->number, .op = (enum adamem_op)warp->decoded->operation->op,
                .count = adm_popcount(warp->next->mask), .operation = warp->next->operation,
                .block = warp->block->serial, .position = position_of(warp), .warp = warp->number);
    ADM_OBSERVE(clock, .station = ADAMEM_STATION_REGISTERS, .tag = sm->tag,
                .time_ps = adm_time_of(sm->domain, cycle + conflict_cycles), .unit = sm->desc.sm,
                .count = (uint32_t)conflict_cycles);
}

static ADM_ALWAYS_INLINE const struct adamem_instruction *
advance(struct adamem_sm *sm, struct adm_warp *warp, uint64_t cycle, uint64_t conflict_cycles)
{
    const struct adamem_instruction *instruction = warp->next;
    if (adm_is_observed(sm->domain->clock)) {
        observe_issue(sm, warp, cycle, conflict_cycles);
    } else {
        sm->tag++;
    }
    sm->counters.instructions += warp->decoded->is_counted;
    warp->next = (const void *)((const char *)instruction + warp->instruction_size);
    adm_host_prefetch((const char *)instruction + 2 * ADM_HOST_LINE_BYTES, 1);
    return instruction;
}

const struct adamem_instruction *adm_warp_skip_to_access(struct adamem_sm *sm,
                                                         struct adm_warp *warp)
{
    const uint64_t now = adm_now(sm->domain);
    while (fetch(sm, warp)) {
        const struct adm_decoded *decoded = warp->decoded;
        const struct adamem_instruction *instruction = advance(sm, warp, now, 0);
        if (decoded->pipe == ADM_PIPE_LSU || decoded->unit == ADAMEM_UNIT_MEMORY ||
            decoded->unit == ADAMEM_UNIT_BARRIER) {
            return instruction;
        }
    }
    return NULL;
}

/* A warp that was ready has waited first for its pipe, and then for its turn. */
static inline void count_ready_cycles(struct adamem_sm *sm, const struct adm_warp *warp,
                                      uint64_t cycle)
{
    const struct adm_decoded *decoded = warp->decoded;
    uint64_t eligible = adm_max(warp->sub->pipe_free[decoded->pipe], warp->since);
    sm->throttles[decoded->throttle] += eligible - warp->since;
    sm->counters.stall_not_selected += cycle - eligible;
}

static ADM_NEVER_INLINE void count_conflict(struct adamem_sm *sm, struct adm_decoded *decoded,
                                            uint64_t cycles)
{
    sm->counters.register_conflict_cycles += cycles;
    if (decoded->site.site == NULL && sm->kernel->profile != NULL) {
        decoded->site.site = adm_profile_arithmetic(sm->kernel->profile, decoded->operation);
    }
    if (decoded->site.site != NULL) {
        decoded->site.site->register_conflict_cycles += cycles;
    }
}

/* Returns the cycles for which bank conflicts stall the sub-partition. */
static inline uint64_t read_operands(struct adamem_sm *sm, const struct adm_warp *warp,
                                     uint64_t cycle)
{
    const struct adm_decoded *decoded = warp->decoded;
    uint64_t end =
        adm_collect(&warp->sub->collector, warp->slot, decoded->reads, decoded->read_count, cycle);
    uint64_t conflict_cycles = end - adm_min(end, cycle + decoded->read_cycles);
    if (ADM_UNLIKELY(conflict_cycles != 0)) {
        count_conflict(sm, warp->decoded, conflict_cycles);
    }
    return conflict_cycles;
}

/* Starts an instruction whose latency is fixed, so that its result can be entered at once. */
static inline void start_pipe(struct adamem_sm *sm, struct adm_warp *warp, uint64_t cycle)
{
    const struct adm_decoded *decoded = warp->decoded;
    uint64_t result = adm_wait(cycle + decoded->latency_cycles, (enum adm_stall)decoded->reason);
    for (uint32_t i = 0; i < decoded->written_count; i++) {
        *adm_register(warp, decoded->registers[i]) = result;
    }
    if (ADM_UNLIKELY((decoded->write_scoreboards | decoded->read_scoreboards) != 0)) {
        uint64_t read = adm_wait(cycle + sm->desc.source_hold_cycles, ADM_STALL_SHORT_SCOREBOARD);
        adm_scoreboards_hold(warp->scoreboards, decoded->write_scoreboards);
        adm_scoreboards_release(warp->scoreboards, decoded->write_scoreboards, result);
        adm_scoreboards_hold(warp->scoreboards, decoded->read_scoreboards);
        adm_scoreboards_release(warp->scoreboards, decoded->read_scoreboards,
                                adm_min(read, result));
    }
}

/* Carries out an instruction that needs no pipe. False if the warp stops at it. */
static bool control(struct adamem_sm *sm, struct adm_warp *warp, uint64_t cycle)
{
    const struct adm_decoded *decoded = warp->decoded;
    switch (decoded->unit) {
    case ADAMEM_UNIT_BARRIER:
        adm_barrier_arrive(sm, warp, cycle + 1);
        return (decoded->flags & ADAMEM_OPERATION_ARRIVE) != 0;
    case ADAMEM_UNIT_ASYNC_COMMIT:
        warp->open_group = (uint8_t)((warp->open_group + 1U) % sm->desc.async_groups);
        return true;
    case ADAMEM_UNIT_MEMORY:
        stall_until(sm, warp, adm_lsu_fence(sm->lsu, ADAMEM_SCOPE_BLOCK, cycle), ADM_STALL_MEMBAR);
        return true;
    default:
        return true;
    }
}

static ADM_ALWAYS_INLINE void issue(struct adamem_sm *sm, struct adm_sub_partition *sub,
                                    struct adm_warp *warp, uint64_t cycle)
{
    const struct adm_decoded *decoded = warp->decoded;
    const uint32_t bit = warp->bit;
    count_ready_cycles(sm, warp, cycle);
    /* The load/store unit reads its operands later, in cycles that arithmetic leaves free. */
    uint64_t conflict_cycles = decoded->pipe < ADM_PIPE_NONE ? read_operands(sm, warp, cycle) : 0;
    const struct adamem_instruction *instruction = advance(sm, warp, cycle, conflict_cycles);
    sub->free = cycle + conflict_cycles + 1;
    sub->current = decoded->flags & ADAMEM_OPERATION_YIELD ? 0 : bit;
    sub->ready &= ~bit;
    sub->needs[decoded->pipe] &= ~bit;
    warp->since = cycle + decoded->stall_cycles;
    sm->stalls[ADM_STALL_WAIT] += decoded->stall_cycles - 1U;

    if (decoded->pipe < ADM_PIPE_NONE) {
        /* A pipe that takes an instruction every cycle is never what a warp waits for. */
        uint32_t interval = decoded->interval_cycles;
        sub->pipe_free[decoded->pipe] = interval > 1 ? cycle + interval : 0;
        start_pipe(sm, warp, cycle + conflict_cycles);
    } else if (decoded->pipe == ADM_PIPE_LSU) {
        adm_access_issue(sm, warp, instruction, cycle);
        if (ADM_UNLIKELY(warp->state == ADM_WARP_AT_FENCE)) {
            return;
        }
    } else if (instruction->mask != 0 && !control(sm, warp, cycle)) {
        return;
    }
    go_on(sm, warp, cycle);
}

/* Selection. */

void adm_scheduler_add(const struct adamem_sm *sm, struct adm_warp *warp)
{
    uint32_t *younger = warp->sub->younger;
    for (uint32_t place = 0, count = sm->desc.warp_slots, bit = warp->bit; place < count; place++) {
        younger[place] |= bit;
    }
    younger[warp->place] = 0;
}

static inline uint32_t greedy_then_youngest(const struct adm_sub_partition *sub, uint32_t warps)
{
    warps = (warps & sub->current) != 0 ? sub->current : warps;
    uint32_t place;
    do {
        place = adm_highest_bit(warps);
        warps &= sub->younger[place];
    } while (warps != 0);
    return place;
}

static inline void end_stalls(struct adm_sub_partition *sub, uint64_t cycle)
{
    uint64_t first_due = ADAMEM_NEVER;
    uint32_t due = 0;
    for (uint32_t left = sub->stalled; left != 0; left &= left - 1) {
        uint32_t place = adm_lowest_bit(left);
        uint64_t ready_at = sub->ready_at[place];
        due |= (uint32_t)(ready_at <= cycle) << place;
        first_due = adm_min(first_due, ready_at <= cycle ? ADAMEM_NEVER : ready_at);
    }
    sub->first_due = first_due;
    sub->stalled &= ~due;
    sub->ready |= due;
}

/* The sub-partitions get the one FP64 pipe in the order in which they ask for it. */
static void ask_for_fp64(struct adamem_sm *sm, struct adm_sub_partition *sub,
                         const struct adm_decoded *decoded, uint64_t cycle)
{
    uint64_t *turn = &sub->pipe_free[ADM_PIPE_FP64];
    if (!sub->has_fp64_turn && *turn <= cycle) {
        uint64_t start = adm_book(&sm->fp64_free, cycle, decoded->interval_cycles);
        sm->counters.fp64_cycles += decoded->interval_cycles;
        *turn = start > cycle ? start : *turn;
        sub->has_fp64_turn = true;
    }
    sub->has_fp64_turn &= *turn > cycle;
}

/* The ready warps, but for those that need the load/store queue while it is full. */
static inline uint32_t eligible_warps(const struct adm_sub_partition *sub)
{
    bool full = sub->pipe_free[ADM_PIPE_LSU] == ADAMEM_NEVER;
    return sub->ready & ~(full ? sub->needs[ADM_PIPE_LSU] : 0);
}

void adm_scheduler_step(struct adamem_sm *sm, struct adm_sub_partition *sub, uint64_t cycle)
{
    if (sub->first_due <= cycle) {
        end_stalls(sub, cycle);
    }
    uint64_t next = sub->first_due;
    for (uint32_t warps = eligible_warps(sub); warps != 0;) {
        struct adm_warp *warp = adm_warp_at(sm, sub, greedy_then_youngest(sub, warps));
        uint32_t pipe = warp->decoded->pipe;
        if (ADM_UNLIKELY(pipe == ADM_PIPE_FP64)) {
            ask_for_fp64(sm, sub, warp->decoded, cycle);
        }
        if (sub->pipe_free[pipe] <= cycle) {
            issue(sm, sub, warp, cycle);
            next = adm_max(sub->free, eligible_warps(sub) != 0 ? 0 : sub->first_due);
            break;
        }
        next = adm_min(next, sub->pipe_free[pipe]);
        warps &= ~sub->needs[pipe];
    }
    sub->next_issue = next;
}
