#include "gpu/dispatcher.h"

#include "engine/part.h"

enum { FIRST_COUNTER = ADM_DISPATCH_BLOCKS, LAST_COUNTER = ADM_DISPATCH_BLOCKS };

struct place {
    struct adamem_sm *sm;
    uint32_t slot;
};

struct adamem_dispatcher {
    struct adamem_link timer;
    struct adm_domain *domain;
    struct adamem_sm **sms;
    /* Places never used come first, a slot at a time over all SMs; then a ring of freed ones. */
    uint64_t places_used;
    uint64_t place_count;
    struct place *freed;
    uint64_t freed_in;
    uint64_t freed_out;
    uint64_t blocks;
    uint64_t next_ps; /* when the rate allows another block */
    uint64_t interval_ps;
    bool running;
    bool exhausted;
    uint64_t counters[1];
    struct adamem_dispatcher_desc desc;
    struct adm_launch launch;
};

static bool has_place(const struct adamem_dispatcher *dispatcher)
{
    return dispatcher->places_used < dispatcher->place_count ||
           dispatcher->freed_out < dispatcher->freed_in;
}

static struct place take_place(struct adamem_dispatcher *dispatcher)
{
    if (dispatcher->places_used < dispatcher->place_count) {
        uint64_t index = dispatcher->places_used++;
        uint32_t sm_count = dispatcher->desc.sm_count;
        return (struct place){dispatcher->sms[index % sm_count], (uint32_t)(index / sm_count)};
    }
    return dispatcher->freed[dispatcher->freed_out++ % dispatcher->place_count];
}

static void launch_block(struct adamem_dispatcher *dispatcher)
{
    struct adm_launch *launch = &dispatcher->launch;
    struct adamem_block block = {.size = sizeof block, .pages = dispatcher->desc.pages};
    enum adamem_status status = launch->status;
    if (status == ADAMEM_OK) {
        status = launch->source.open_block(launch->source.context, &block, &launch->error);
    }
    if (status != ADAMEM_OK) {
        launch->status = status == ADAMEM_END ? ADAMEM_OK : status;
        dispatcher->exhausted = true;
        return;
    }
    struct place place = take_place(dispatcher);
    ADM_COUNTER(dispatcher, ADM_DISPATCH_BLOCKS)++;
    dispatcher->next_ps += dispatcher->interval_ps;
    adm_sm_start_block(place.sm, launch, place.slot, block.handle, dispatcher->blocks++);
}

static void on_timer(struct adamem_link *timer)
{
    struct adamem_dispatcher *dispatcher = timer->owner;
    struct adm_domain *domain = dispatcher->domain;
    uint64_t now = timer->cycle;
    timer->cycle = ADAMEM_NEVER;
    while (!dispatcher->exhausted && has_place(dispatcher)) {
        if (dispatcher->next_ps > domain->clock->now_ps) {
            adm_arm(domain, timer, adm_cycle_at(domain, dispatcher->next_ps));
            return;
        }
        launch_block(dispatcher);
    }
    if (dispatcher->exhausted && dispatcher->launch.open == 0) {
        dispatcher->running = dispatcher->launch.last > now;
        adm_arm(domain, timer, dispatcher->running ? dispatcher->launch.last : ADAMEM_NEVER);
    }
}

static void on_block_ended(struct adm_launch *launch, struct adamem_sm *sm, uint32_t slot)
{
    struct adamem_dispatcher *dispatcher = ADM_CONTAINER(launch, struct adamem_dispatcher, launch);
    struct adm_domain *domain = dispatcher->domain;
    if (!dispatcher->exhausted && !has_place(dispatcher)) {
        /* Time spent without a place does not add to the rate. */
        dispatcher->next_ps = adm_max(dispatcher->next_ps, domain->clock->now_ps);
        adm_arm(domain, &dispatcher->timer, adm_arrival(domain, dispatcher->next_ps));
    }
    dispatcher->freed[dispatcher->freed_in++ % dispatcher->place_count] = (struct place){sm, slot};
}

static void on_all_ended(struct adm_launch *launch)
{
    struct adamem_dispatcher *dispatcher = ADM_CONTAINER(launch, struct adamem_dispatcher, launch);
    adm_arm(dispatcher->domain, &dispatcher->timer, adm_now(dispatcher->domain));
}

enum adamem_status adamem_dispatcher_start(struct adamem_dispatcher *dispatcher,
                                           const struct adamem_work *given,
                                           const struct adamem_source *source,
                                           struct adamem_error *error)
{
    if (dispatcher->running) {
        return adm_fail(error, ADAMEM_BUSY, "a kernel is still running");
    }
    struct adm_launch *launch = &dispatcher->launch;
    struct adamem_work kernel;
    (void)adm_struct_in(&kernel, sizeof kernel, given);
    (void)adm_struct_in(&launch->source, sizeof launch->source, source);
    if (launch->source.open_block == NULL || launch->source.next_batch == NULL) {
        return adm_fail(error, ADAMEM_INVALID,
                        "a source of kernels needs open_block and next_batch");
    }
    uint32_t occupancy = adamem_sm_occupancy(dispatcher->sms[0], &kernel, NULL);
    if (occupancy == 0) {
        return adm_fail(error, ADAMEM_INVALID,
                        "kernel %.200s: a block of (%u,%u,%u) threads does not fit: an SM holds 1 "
                        "to %u (sm.warp_slots)",
                        kernel.name != NULL ? kernel.name : "", kernel.block[0], kernel.block[1],
                        kernel.block[2], dispatcher->sms[0]->slot_count * ADAMEM_LANES);
    }
    launch->block_warps = adm_block_warps(&kernel);
    memset(launch->plans, 0, sizeof launch->plans);
    launch->status = ADAMEM_OK;
    launch->error.message[0] = '\0';
    dispatcher->place_count = (uint64_t)occupancy * dispatcher->desc.sm_count;
    dispatcher->places_used = dispatcher->freed_in = dispatcher->freed_out = dispatcher->blocks = 0;
    dispatcher->next_ps = dispatcher->domain->clock->now_ps;
    dispatcher->running = true;
    dispatcher->exhausted = false;
    adm_arm(dispatcher->domain, &dispatcher->timer, adm_now(dispatcher->domain));
    return ADAMEM_OK;
}

enum adamem_status adamem_dispatcher_status(const struct adamem_dispatcher *dispatcher,
                                            struct adamem_error *error)
{
    const struct adm_launch *launch = &dispatcher->launch;
    if (launch->status != ADAMEM_OK) {
        const char *message = launch->error.message;
        return adm_fail(error, launch->status, "%s",
                        *message != '\0' ? message : adamem_status_name(launch->status));
    }
    return dispatcher->running ? ADAMEM_BUSY : ADAMEM_OK;
}

enum adamem_status adamem_dispatcher_create(const struct adamem_dispatcher_desc *given,
                                            struct adamem_clock *clock,
                                            struct adamem_dispatcher **made,
                                            struct adamem_error *error)
{
    struct adamem_dispatcher_desc desc;
    (void)adm_struct_in(&desc, sizeof desc, given);
    *made = NULL;
    ADM_REQUIRE("dispatcher", desc.sm_count >= 1 && desc.sms != NULL && desc.blocks_per_ns >= 1e-9);
    for (uint32_t i = 0; i < desc.sm_count; i++) {
        const struct adamem_sm *sm = desc.sms[i];
        ADM_REQUIRE("dispatcher", sm != NULL && sm->desc.clock_mhz == desc.clock_mhz);
        ADM_REQUIRE("dispatcher", sm->slot_count == desc.sms[0]->slot_count);
        ADM_REQUIRE("dispatcher", sm->desc.max_blocks == desc.sms[0]->desc.max_blocks);
    }
    struct adm_domain *domain = NULL;
    enum adamem_status status = ADAMEM_OK;
    struct adamem_dispatcher *dispatcher =
        adm_part_start(clock, desc.clock_mhz, sizeof *dispatcher, &domain, &status, error);
    if (dispatcher == NULL) {
        return status;
    }
    dispatcher->sms = adm_arena_take(&clock->arena, desc.sm_count, sizeof(struct adamem_sm *));
    dispatcher->freed =
        adm_arena_take(&clock->arena, (uint64_t)desc.sm_count * desc.sms[0]->desc.max_blocks,
                       sizeof *dispatcher->freed);
    ADM_TRY(adm_clock_hold(clock, error));
    memcpy(dispatcher->sms, desc.sms, desc.sm_count * sizeof(struct adamem_sm *));
    dispatcher->desc = desc;
    dispatcher->domain = domain;
    dispatcher->timer = adm_timer(on_timer, dispatcher);
    dispatcher->interval_ps = (uint64_t)(1e3 / desc.blocks_per_ns);
    dispatcher->launch.block_ended = on_block_ended;
    dispatcher->launch.all_ended = on_all_ended;
    *made = dispatcher;
    return ADAMEM_OK;
}

void adamem_dispatcher_destroy(struct adamem_dispatcher *dispatcher)
{
    if (dispatcher != NULL) {
        for (uint32_t i = 0; dispatcher->running && i < dispatcher->desc.sm_count; i++) {
            adm_sm_abandon(dispatcher->sms[i]);
        }
        adm_clock_release(dispatcher->domain->clock);
    }
}

struct adm_launch *adm_dispatcher_launch(struct adamem_dispatcher *dispatcher)
{
    return &dispatcher->launch;
}

const bool *adm_dispatcher_running(const struct adamem_dispatcher *dispatcher)
{
    return &dispatcher->running;
}

struct adm_counters adm_dispatcher_counters(const struct adamem_dispatcher *dispatcher)
{
    return ADM_COUNTERS_OF(dispatcher);
}

uint64_t adamem_dispatcher_counter(const struct adamem_dispatcher *dispatcher, const char *name)
{
    return adm_counters_named(adm_dispatcher_counters(dispatcher), name);
}
