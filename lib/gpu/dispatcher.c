/*
 * The block dispatcher. An SM has room for a few blocks of a kernel, and the dispatcher holds a
 * credit for each such place:
 *
 *   dispatcher -- credit, with a new block -->  SM    the block runs
 *   dispatcher <------------ credit ----------  SM    it has ended
 *
 * Credits are used in the order in which they came back. When no block is left, each SM gets one
 * last message, which it returns once its blocks have ended and its stores are acknowledged. The
 * kernel is over when all of those are back.
 */
#include "gpu/dispatcher.h"

#include "engine/part.h"
#include "sm/rows.h"

#include <stdatomic.h>

/* What the SMs of one partition share. */
struct gpc {
    struct adm_kernel kernel;
    struct adamem_dispatcher *dispatcher;
    struct adm_profile profile;
};

struct credit {
    struct adamem_link link;
    struct route *route;
    uint32_t slot; /* among its SM's blocks */
    bool has_block;
    void *handle;
    uint64_t serial;
};

/* The way to one SM and back. */
struct route {
    struct adamem_sm *sm;
    struct gpc *gpc;
    struct adm_wire out;
    struct adm_wire back;
    struct credit drain; /* the last message, which carries no block */
};

struct adamem_dispatcher {
    struct adamem_link timer;
    struct adm_domain *domain;
    struct adamem_dispatcher_desc desc;
    uint32_t latency_cycles;
    uint64_t interval_ps;
    struct route *routes;
    struct gpc **gpcs;
    uint32_t gpc_count;
    struct credit *credits; /* every SM's first, then every SM's second, and so on */
    struct adm_dispatcher_counters counters;

    /* The present kernel. */
    struct adamem_source source;
    uint64_t credit_count;
    uint64_t credits_used; /* at least once */
    struct adm_queue returned;
    uint64_t blocks;
    uint64_t next_ps; /* when the rate allows another block */
    uint32_t busy_sms;
    bool running;
    bool exhausted;
    bool concurrent;
    atomic_bool source_failed; /* so that no partition calls it again */
    enum adamem_status status;
    struct adamem_error error;
};

/* ---- In an SM's partition ---- */

static void on_credit_at_sm(struct adamem_link *message)
{
    struct credit *credit = (struct credit *)message;
    struct route *route = credit->route;
    if (credit == &route->drain) {
        adm_sm_drain(route->sm, &route->gpc->kernel, credit);
    } else {
        adm_sm_start_block(route->sm, &route->gpc->kernel, credit->slot, credit->handle,
                           credit->serial, credit);
    }
}

static void return_credit(void *token)
{
    struct credit *credit = token;
    struct route *route = credit->route;
    struct adm_domain *here = route->out.to;
    adm_post(here->clock, &route->back, &credit->link,
             adm_now(here) + route->gpc->dispatcher->latency_cycles);
}

/*
 * Once the source has failed, every warp gets an empty batch, which ends it. Partitions that run
 * side by side each go on to their own failure, so that the one reported does not depend on a race.
 */
static enum adamem_status next_batch(void *context, void *block, uint32_t warp,
                                     struct adamem_batch *batch, struct adamem_error *error)
{
    struct adamem_dispatcher *dispatcher = context;
    if (!dispatcher->concurrent &&
        atomic_load_explicit(&dispatcher->source_failed, memory_order_relaxed)) {
        return ADAMEM_OK;
    }
    const struct adamem_source *source = &dispatcher->source;
    adm_row_batch_forward(batch, next_batch, source);
    enum adamem_status status = source->next_batch(source->context, block, warp, batch, error);
    if (status != ADAMEM_OK && status != ADAMEM_END) {
        atomic_store_explicit(&dispatcher->source_failed, true, memory_order_relaxed);
    }
    return status;
}

/* ---- In the dispatcher's partition ---- */

static bool has_credit(const struct adamem_dispatcher *dispatcher)
{
    return dispatcher->credits_used < dispatcher->credit_count || dispatcher->returned.head != NULL;
}

static struct credit *take_credit(struct adamem_dispatcher *dispatcher)
{
    if (dispatcher->credits_used == dispatcher->credit_count) {
        return (struct credit *)adm_queue_pop(&dispatcher->returned);
    }
    uint64_t index = dispatcher->credits_used++;
    struct credit *credit = &dispatcher->credits[index];
    credit->route = &dispatcher->routes[index % dispatcher->desc.sm_count];
    credit->slot = (uint32_t)(index / dispatcher->desc.sm_count);
    return credit;
}

static void send_credit(struct adamem_dispatcher *dispatcher, struct credit *credit)
{
    adm_post(dispatcher->domain->clock, &credit->route->out, &credit->link,
             adm_now(dispatcher->domain) + dispatcher->latency_cycles);
}

static void drain_sms(struct adamem_dispatcher *dispatcher)
{
    dispatcher->exhausted = true;
    dispatcher->busy_sms = (uint32_t)adm_min(dispatcher->credits_used, dispatcher->desc.sm_count);
    dispatcher->running = dispatcher->busy_sms != 0;
    dispatcher->domain->clock->stopped = !dispatcher->running;
    for (uint32_t i = 0; i < dispatcher->busy_sms; i++) {
        send_credit(dispatcher, &dispatcher->routes[i].drain);
    }
}

static void launch_block(struct adamem_dispatcher *dispatcher)
{
    struct adamem_block block = {.size = sizeof block, .pages = dispatcher->desc.pages};
    enum adamem_status status =
        dispatcher->source_failed
            ? ADAMEM_END
            : dispatcher->source.open_block(dispatcher->source.context, &block, &dispatcher->error);
    if (status != ADAMEM_OK) {
        if (status != ADAMEM_END) {
            dispatcher->status = status;
            dispatcher->source_failed = true;
        }
        drain_sms(dispatcher);
        return;
    }
    struct credit *credit = take_credit(dispatcher);
    credit->has_block = true;
    credit->handle = block.handle;
    credit->serial = dispatcher->blocks++;
    dispatcher->counters.blocks++;
    dispatcher->next_ps += dispatcher->interval_ps;
    send_credit(dispatcher, credit);
}

static void on_timer(struct adamem_link *timer)
{
    struct adamem_dispatcher *dispatcher = timer->owner;
    struct adm_domain *domain = dispatcher->domain;
    timer->cycle = ADAMEM_NEVER;
    while (!dispatcher->exhausted && has_credit(dispatcher)) {
        if (dispatcher->next_ps > domain->clock->now_ps) {
            adm_arm(domain, timer, adm_cycle_at(domain, dispatcher->next_ps));
            return;
        }
        launch_block(dispatcher);
    }
}

static void close_block(struct adamem_dispatcher *dispatcher, struct credit *credit)
{
    credit->has_block = false;
    if (dispatcher->source.close_block != NULL) {
        dispatcher->source.close_block(dispatcher->source.context, credit->handle);
    }
}

static void on_credit_back(struct adamem_link *message)
{
    struct credit *credit = (struct credit *)message;
    struct adamem_dispatcher *dispatcher = credit->route->gpc->dispatcher;
    struct adm_domain *domain = dispatcher->domain;
    if (credit == &credit->route->drain) {
        dispatcher->running = --dispatcher->busy_sms != 0;
        domain->clock->stopped = !dispatcher->running;
        return;
    }
    close_block(dispatcher, credit);
    if (!dispatcher->exhausted && !has_credit(dispatcher)) {
        /* Time spent without a credit does not add to the rate. */
        dispatcher->next_ps = adm_max(dispatcher->next_ps, domain->clock->now_ps);
        adm_arm(domain, &dispatcher->timer, adm_arrival(domain, dispatcher->next_ps));
    }
    adm_queue_push(&dispatcher->returned, message);
}

/* ---- Between windows ---- */

enum adamem_status adm_kernel_check(const struct adamem_sm *sm, const struct adamem_work *kernel,
                                    const struct adamem_source *source, struct adamem_error *error)
{
    if (source->open_block == NULL || source->next_batch == NULL) {
        return adm_fail(error, ADAMEM_INVALID,
                        "a source of kernels needs open_block and next_batch");
    }
    if (adamem_sm_occupancy(sm, kernel, NULL) == 0) {
        return adm_fail(error, ADAMEM_INVALID,
                        "kernel %.200s: a block of (%u,%u,%u) threads does not fit: an SM holds 1 "
                        "to %u (sm.warp_slots)",
                        kernel->name != NULL ? kernel->name : "", kernel->block[0],
                        kernel->block[1], kernel->block[2],
                        adm_sm_desc(sm)->sub_partitions * adm_sm_desc(sm)->warp_slots *
                            ADAMEM_LANES);
    }
    return ADAMEM_OK;
}

enum adamem_status adm_dispatcher_start(struct adamem_dispatcher *dispatcher,
                                        const struct adamem_work *kernel,
                                        const struct adamem_source *source,
                                        const struct adm_dispatch_options *options,
                                        struct adamem_error *error)
{
    if (dispatcher->running) {
        return adm_fail(error, ADAMEM_BUSY, "a kernel is still running");
    }
    ADM_TRY(adm_kernel_check(dispatcher->routes->sm, kernel, source, error));
    uint32_t occupancy = adamem_sm_occupancy(dispatcher->routes->sm, kernel, NULL);
    for (uint32_t i = 0; i < dispatcher->gpc_count; i++) {
        struct gpc *gpc = dispatcher->gpcs[i];
        adm_kernel_free(&gpc->kernel);
        gpc->profile.arrays = options->arrays;
        gpc->kernel = (struct adm_kernel){
            .source = {sizeof *source, dispatcher, .next_batch = next_batch},
            .block_warps = adm_block_warps(kernel),
            .transit_cycles = 2 * dispatcher->latency_cycles,
            .max_run_ahead = options->max_run_ahead,
            .profile = options->arrays != NULL ? &gpc->profile : NULL,
            .block_ended = return_credit,
            .drained = return_credit,
        };
    }
    dispatcher->source = *source;
    dispatcher->credit_count = (uint64_t)occupancy * dispatcher->desc.sm_count;
    dispatcher->credits_used = dispatcher->blocks = 0;
    dispatcher->returned.head = NULL;
    dispatcher->next_ps = dispatcher->domain->clock->now_ps;
    dispatcher->running = true;
    dispatcher->exhausted = false;
    dispatcher->concurrent = kernel->flags & ADAMEM_WORK_CONCURRENT;
    dispatcher->source_failed = false;
    dispatcher->status = ADAMEM_OK;
    dispatcher->error.message[0] = '\0';
    adm_arm(dispatcher->domain, &dispatcher->timer, adm_now(dispatcher->domain));
    return ADAMEM_OK;
}

enum adamem_status adamem_dispatcher_start(struct adamem_dispatcher *dispatcher,
                                           const struct adamem_work *given_kernel,
                                           const struct adamem_source *given_source,
                                           struct adamem_error *error)
{
    struct adamem_work kernel;
    struct adamem_source source;
    (void)adm_struct_in(&kernel, sizeof kernel, given_kernel);
    (void)adm_struct_in(&source, sizeof source, given_source);
    const struct adm_dispatch_options options = {0};
    return adm_dispatcher_start(dispatcher, &kernel, &source, &options, error);
}

enum adamem_status adamem_dispatcher_status(const struct adamem_dispatcher *dispatcher,
                                            struct adamem_error *error)
{
    enum adamem_status status = dispatcher->status;
    const char *message = dispatcher->error.message;
    for (uint32_t i = 0; status == ADAMEM_OK && i < dispatcher->gpc_count; i++) {
        status = dispatcher->gpcs[i]->kernel.status;
        message = dispatcher->gpcs[i]->kernel.error.message;
    }
    if (status != ADAMEM_OK) {
        return adm_fail(error, status, "%s",
                        *message != '\0' ? message : adamem_status_name(status));
    }
    return dispatcher->running ? ADAMEM_BUSY : ADAMEM_OK;
}

bool adm_dispatcher_has_blocks(const struct adamem_dispatcher *dispatcher)
{
    return !dispatcher->exhausted;
}

void adm_dispatcher_collect(struct adamem_dispatcher *dispatcher, struct adm_profile *profile)
{
    for (uint32_t i = 0; i < dispatcher->gpc_count; i++) {
        adm_profile_add(profile, &dispatcher->gpcs[i]->profile, 1);
        (dispatcher->running ? adm_profile_zero : adm_profile_clear)(&dispatcher->gpcs[i]->profile);
    }
}

void *adm_dispatcher_block_at(const struct adamem_dispatcher *dispatcher, uint32_t sm,
                              uint32_t slot)
{
    uint64_t index = (uint64_t)slot * dispatcher->desc.sm_count + sm;
    return index < dispatcher->credits_used && dispatcher->credits[index].has_block
               ? dispatcher->credits[index].handle
               : NULL;
}

void adm_dispatcher_count_untimed(struct adamem_dispatcher *dispatcher, uint64_t blocks)
{
    dispatcher->counters.blocks += blocks;
}

void adm_dispatcher_abandon(struct adamem_dispatcher *dispatcher)
{
    for (uint64_t i = 0; i < dispatcher->credits_used; i++) {
        if (dispatcher->credits[i].has_block) {
            close_block(dispatcher, &dispatcher->credits[i]);
        }
    }
}

/* ---- Making one ---- */

/* The SMs on one clock are one partition, and share a `struct gpc`. NULL without memory. */
static struct gpc *gpc_of(struct adamem_dispatcher *dispatcher, uint32_t index)
{
    const struct route *routes = dispatcher->routes;
    for (uint32_t i = 0; i < index; i++) {
        if (routes[i].out.to == routes[index].out.to) {
            return routes[i].gpc;
        }
    }
    struct gpc *gpc = adm_arena_take(adm_clock_arena(dispatcher->domain->clock), 1, sizeof *gpc);
    if (gpc != NULL) {
        gpc->dispatcher = dispatcher;
        dispatcher->gpcs[dispatcher->gpc_count++] = gpc;
    }
    return gpc;
}

static enum adamem_status connect(struct adamem_dispatcher *dispatcher, uint32_t index,
                                  struct adamem_sm *sm, struct adamem_error *error)
{
    struct route *route = &dispatcher->routes[index];
    *route = (struct route){
        .sm = sm,
        .out = {NULL, adm_wire_rank(ADM_DISPATCH_WIRE, 2 * index), on_credit_at_sm, NULL},
        .back = {dispatcher->domain, adm_wire_rank(ADM_DISPATCH_WIRE, 2 * index + 1),
                 on_credit_back, NULL},
        .drain.route = route};
    ADM_TRY(adm_clock_domain(adm_sm_clock(sm), dispatcher->desc.clock_mhz, &route->out.to, error));
    route->gpc = gpc_of(dispatcher, index);
    return ADAMEM_OK;
}

enum adamem_status adm_dispatcher_create(const struct adamem_dispatcher_desc *desc,
                                         struct adamem_clock *clock, uint32_t latency_cycles,
                                         struct adamem_dispatcher **made,
                                         struct adamem_error *error)
{
    *made = NULL;
    ADM_REQUIRE("dispatcher", desc->sm_count >= 1 && desc->sms != NULL && desc->sms[0] != NULL);
    ADM_REQUIRE("dispatcher", desc->blocks_per_ns >= 1e-9);
    const struct adamem_sm_desc *first = adm_sm_desc(desc->sms[0]);
    for (uint32_t i = 0; i < desc->sm_count; i++) {
        const struct adamem_sm_desc *sm = desc->sms[i] != NULL ? adm_sm_desc(desc->sms[i]) : NULL;
        ADM_REQUIRE("dispatcher", sm != NULL && sm->clock_mhz == desc->clock_mhz);
        ADM_REQUIRE("dispatcher", sm->sub_partitions * sm->warp_slots ==
                                      first->sub_partitions * first->warp_slots);
        ADM_REQUIRE("dispatcher", sm->max_blocks == first->max_blocks);
        ADM_REQUIRE("dispatcher", latency_cycles != 0 || adm_sm_clock(desc->sms[i]) == clock);
    }
    struct adm_domain *domain = NULL;
    enum adamem_status status = ADAMEM_OK;
    struct adamem_dispatcher *dispatcher =
        adm_part_start(clock, desc->clock_mhz, sizeof *dispatcher, &domain, &status, error);
    if (dispatcher == NULL) {
        return status;
    }
    struct adm_arena *arena = adm_clock_arena(clock);
    dispatcher->desc = *desc;
    dispatcher->domain = domain;
    dispatcher->latency_cycles = latency_cycles;
    dispatcher->interval_ps = (uint64_t)(1e3 / desc->blocks_per_ns);
    dispatcher->timer = adm_timer(on_timer, dispatcher);
    dispatcher->routes = adm_arena_take(arena, desc->sm_count, sizeof *dispatcher->routes);
    dispatcher->gpcs = adm_arena_take(arena, desc->sm_count, sizeof(struct gpc *));
    dispatcher->credits = adm_arena_take(arena, (uint64_t)desc->sm_count * first->max_blocks,
                                         sizeof *dispatcher->credits);
    for (uint32_t i = 0; !arena->failed && i < desc->sm_count; i++) {
        ADM_TRY(connect(dispatcher, i, desc->sms[i], error));
    }
    ADM_TRY(adm_clock_hold(clock, error));
    *made = dispatcher;
    return ADAMEM_OK;
}

enum adamem_status adamem_dispatcher_create(const struct adamem_dispatcher_desc *given,
                                            struct adamem_clock *clock,
                                            struct adamem_dispatcher **made,
                                            struct adamem_error *error)
{
    struct adamem_dispatcher_desc desc;
    (void)adm_struct_in(&desc, sizeof desc, given);
    return adm_dispatcher_create(&desc, clock, 0, made, error);
}

void adamem_dispatcher_destroy(struct adamem_dispatcher *dispatcher)
{
    if (dispatcher == NULL) {
        return;
    }
    adm_dispatcher_abandon(dispatcher);
    for (uint32_t i = 0; i < dispatcher->gpc_count; i++) {
        adm_kernel_free(&dispatcher->gpcs[i]->kernel);
        adm_profile_clear(&dispatcher->gpcs[i]->profile);
    }
    adm_clock_release(dispatcher->domain->clock);
}

struct adm_dispatcher_counters adm_dispatcher_counters(const struct adamem_dispatcher *dispatcher)
{
    return dispatcher->counters;
}

uint64_t adamem_dispatcher_counter(const struct adamem_dispatcher *dispatcher, const char *name)
{
    return adm_counter_named(name, ADM_PART_dispatcher, &dispatcher->counters);
}
