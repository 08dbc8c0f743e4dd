/*
 * An SM's cycle: each sub-partition may issue an instruction, and then the load/store unit may take
 * one from its queues. Cycles in which nothing can happen are skipped.
 *
 * Nothing from outside acts on an SM at once: an answer takes L1's latency, and a new block the
 * rest of its start. So the SM may run that far ahead of the clock, and arithmetic and shared
 * memory need no events. Only what the outside can see waits until the clock has caught up: an
 * access that enters L1, a fence, the end of a block. Running ahead therefore changes no result.
 */
#include "sm/sm.h"

/* Observers' tags and the ranks of events have the SM's number above so many bits. */
enum { TAG_BITS = 40, EVENT_BITS = 24 };
enum { HOST_WARM_CYCLES = 128 };

void adm_sm_event_init(struct adm_sm_event *event, struct adamem_sm *sm, uint32_t number,
                       void (*fire)(struct adamem_link *))
{
    uint64_t rank = adm_wire_rank(ADM_SM_WIRE, (uint64_t)sm->desc.sm << EVENT_BITS | number);
    event->wire = (struct adm_wire){.to = sm->domain, .rank = rank};
    event->link = adm_timer(fire, &event->wire);
    event->sm = sm;
}

void adm_sm_event_arm(struct adm_sm_event *event, uint64_t cycle)
{
    struct adm_domain *domain = event->wire.to;
    cycle = adm_max(cycle, adm_now(domain));
    if (cycle < event->link.cycle) {
        if (event->link.cycle != ADAMEM_NEVER) {
            adm_unschedule(domain, &event->link);
        }
        event->link.cycle = cycle;
        adm_schedule_ranked(domain, &event->link);
    }
}

/* The last cycle that the SM may run while the clock is at `now`. */
static uint64_t horizon(const struct adamem_sm *sm, uint64_t now)
{
    uint64_t pause_ps = sm->domain->clock->pause_ps;
    uint64_t last = now + sm->run_ahead;
    if (adm_time_of(sm->domain, last) > pause_ps) {
        last = adm_max(adm_cycle_at(sm->domain, pause_ps + 1), now + 1) - 1;
    }
    return last;
}

/* Runs from `now`, and returns the first cycle that still has work. */
static uint64_t run(struct adamem_sm *sm, uint64_t now)
{
    struct adamem_lsu *lsu = sm->lsu;
    struct adm_sub_partition *const end = sm->subs + sm->desc.sub_partitions;
    const uint64_t last = horizon(sm, now);
    for (;;) {
        /* Within a cycle the sub-partitions go in order, and the load/store unit goes last. */
        struct adm_sub_partition *first = sm->subs;
        uint64_t issue = first->next_issue;
        for (struct adm_sub_partition *sub = first + 1; sub < end; sub++) {
            first = sub->next_issue < issue ? sub : first;
            issue = adm_min(issue, sub->next_issue);
        }
        uint64_t cycle = adm_min(issue, lsu->next_start);
        /* L1 can end a stall in any cycle, so a stalled SM keeps to the clock. */
        if (cycle > (lsu->stalled ? now : last)) {
            return cycle;
        }
        if (issue == cycle) {
            adm_scheduler_step(sm, first, cycle);
        } else if (cycle > now && adm_lsu_step_reaches_l1(lsu)) {
            return cycle;
        } else {
            adm_lsu_step(lsu, cycle);
        }
    }
}

/* Has the host load the warps that can issue, all at once, if it may have lost them. */
static void adm_host_warm_up(struct adamem_sm *sm, uint64_t now)
{
    if (now < sm->host_warm_until) {
        return;
    }
    sm->host_warm_until = now + HOST_WARM_CYCLES;
    for (const struct adm_sub_partition *sub = sm->subs; sub < sm->subs + sm->desc.sub_partitions;
         sub++) {
        for (uint32_t left = sub->ready | sub->stalled; left != 0; left &= left - 1) {
            adm_host_prefetch(&adm_warp_at(sm, sub, adm_lowest_bit(left))->next,
                              ADM_HOST_HINT_BYTES);
        }
    }
}

static void on_timer(struct adamem_link *link)
{
    struct adamem_sm *sm = ADM_CONTAINER(link, struct adamem_sm, timer.link);
    adm_host_warm_up(sm, link->cycle);
    sm->running = true;
    uint64_t next = run(sm, link->cycle);
    sm->running = false;
    link->cycle = ADAMEM_NEVER;
    adm_sm_wake(sm, next);
}

static void make_sub_partitions(struct adamem_sm *sm, struct adamem_clock *clock)
{
    sm->subs = adm_host_take_warm(clock, sm->desc.sub_partitions, sizeof *sm->subs);
    for (uint32_t i = 0; sm->subs != NULL && sm->slots != NULL && i < sm->desc.sub_partitions;
         i++) {
        struct adm_sub_partition *sub = &sm->subs[i];
        sub->next_issue = sub->first_due = ADAMEM_NEVER;
        sub->number = (uint8_t)i;
        sub->slots = &sm->slots[i];
        sub->collector.banks = sm->desc.register_banks;
    }
}

enum adamem_status adamem_sm_create(const struct adamem_sm_desc *given, struct adamem_clock *clock,
                                    struct adamem_sm **made, struct adamem_error *error)
{
    struct adamem_sm_desc desc;
    (void)adm_struct_in(&desc, sizeof desc, given);
    *made = NULL;
    desc.async_groups = desc.async_groups != 0 ? desc.async_groups : ADM_MAX_ASYNC_GROUPS;
    ADM_REQUIRE("sm", desc.lsu != NULL && adm_lsu_desc(desc.lsu)->clock_mhz == desc.clock_mhz);
    ADM_REQUIRE("sm", adm_within(desc.sub_partitions, 1, adm_lsu_desc(desc.lsu)->queues));
    ADM_REQUIRE("sm", adm_within(desc.warp_slots, 1, ADM_MAX_WARP_SLOTS) && desc.max_blocks >= 1);
    ADM_REQUIRE("sm", adm_within(desc.register_banks, 1, ADM_MAX_REGISTER_BANKS));
    ADM_REQUIRE("sm", desc.register_step >= 1 && desc.shared_step_bytes >= 1);
    ADM_REQUIRE("sm", adm_within(desc.async_groups, 2, ADM_MAX_ASYNC_GROUPS));
    ADM_REQUIRE("sm", desc.reuse_operands <= ADAMEM_MAX_OPERANDS);
    struct adm_domain *domain = NULL;
    enum adamem_status status = ADAMEM_OK;
    struct adamem_sm *sm =
        adm_part_start(clock, desc.clock_mhz, sizeof *sm, &domain, &status, error);
    if (sm == NULL) {
        return status;
    }
    struct adm_arena *arena = adm_clock_arena(clock);
    sm->desc = desc;
    sm->domain = domain;
    sm->lsu = desc.lsu;
    sm->tag = (uint64_t)desc.sm << TAG_BITS;
    sm->slot_count = desc.sub_partitions * desc.warp_slots;
    sm->slots = adm_arena_take(arena, sm->slot_count, ADM_HOST_WARP_ARRAYS * sizeof *sm->slots);
    make_sub_partitions(sm, clock);
    sm->blocks = adm_arena_take(arena, desc.max_blocks, sizeof *sm->blocks);
    sm->async_groups =
        adm_arena_take(arena, sm->slot_count, desc.async_groups * sizeof *sm->async_groups);
    adm_sm_event_init(&sm->timer, sm, 0, on_timer);
    adm_access_init(sm);
    adm_blocks_init(sm);
    ADM_TRY(adm_clock_hold(clock, error));
    if (!adm_lsu_claim(desc.lsu, &sm->sender)) {
        adm_clock_release(clock);
        return adm_fail(error, ADAMEM_INVALID,
                        "sm: its load/store unit already has an SM or a client");
    }
    *made = sm;
    return ADAMEM_OK;
}

void adamem_sm_destroy(struct adamem_sm *sm)
{
    if (sm != NULL) {
        adm_clock_release(sm->domain->clock);
    }
}

const struct adamem_sm_desc *adm_sm_desc(const struct adamem_sm *sm)
{
    return &sm->desc;
}

struct adamem_clock *adm_sm_clock(const struct adamem_sm *sm)
{
    return sm->domain->clock;
}

struct adm_sm_counters adm_sm_counters(const struct adamem_sm *sm)
{
    struct adm_sm_counters counters = sm->counters;
    counters.stall_wait = sm->stalls[ADM_STALL_WAIT];
    counters.stall_short_scoreboard = sm->stalls[ADM_STALL_SHORT_SCOREBOARD];
    counters.stall_long_scoreboard = sm->stalls[ADM_STALL_LONG_SCOREBOARD];
    counters.stall_membar = sm->stalls[ADM_STALL_MEMBAR];
    counters.stall_math_pipe_throttle = sm->throttles[ADM_MATH_THROTTLE];
    counters.stall_mio_throttle = sm->throttles[ADM_MIO_THROTTLE];
    counters.stall_lg_throttle = sm->throttles[ADM_LG_THROTTLE];
    return counters;
}

uint64_t adamem_sm_counter(const struct adamem_sm *sm, const char *name)
{
    struct adm_sm_counters counters = adm_sm_counters(sm);
    return adm_counter_named(name, ADM_PART_sm, &counters);
}

void adm_sm_describe(const struct adamem_sm *sm, struct adm_text *text)
{
    static const char *const doings[ADM_WARP_STATES] = {
        [ADM_WARP_RUNNING] = "wait to issue",
        [ADM_WARP_PARKED] = "wait for loads",
        [ADM_WARP_AT_BARRIER] = "wait for a barrier",
        [ADM_WARP_AT_FENCE] = "wait for a fence",
        [ADM_WARP_DRAINING] = "have ended with loads in flight"};
    uint32_t counts[ADM_WARP_STATES] = {0};
    for (uint32_t slot = 0; slot < sm->slot_count; slot++) {
        counts[sm->slots[slot].warp.state]++;
    }
    for (uint32_t state = ADM_WARP_RUNNING; state < ADM_WARP_STATES; state++) {
        if (counts[state] != 0) {
            adm_text_add(text, "; %u warps %s", counts[state], doings[state]);
        }
    }
}
