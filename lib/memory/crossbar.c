#include "address/map.h"
#include "engine/part.h"
#include "memory/parts.h"

enum { FIRST_COUNTER = ADM_CROSSBAR_REQUESTS, LAST_COUNTER = ADM_CROSSBAR_RESPONSE_BYTES };

/* When the two ports that a group of inputs shares are next free. */
struct group {
    uint64_t store_free_ps;
    uint64_t response_free_ps;
};

struct input {
    /* Set while the head waits for the port; in an output's `waiting` while it waits for room. */
    struct adamem_link timer;
    struct adamem_crossbar *crossbar;
    struct adm_queue queue;
    struct adm_queue door;
    uint32_t queued;
    uint32_t index;
    bool waiting;
    uint64_t request_free_ps;
    uint64_t response_free_ps;
    struct group *group;
    uint64_t counters[LAST_COUNTER - FIRST_COUNTER + 1];
    struct adamem_port port;
};

struct output {
    struct adamem_link timer; /* delivers the head */
    struct adamem_crossbar *crossbar;
    const struct adamem_port *below;
    struct adm_queue queue; /* each request's `link.cycle` is when it arrives */
    struct adm_queue waiting;
    uint32_t queued;
    bool blocked;
    struct adamem_port sender;
};

struct adamem_crossbar {
    struct adm_domain *input_domain;
    struct adm_domain *domain;
    struct input *inputs;
    struct output *outputs;
    uint64_t booking_ps;
    uint64_t response_ps;
    /* How long so many sectors of data hold a port. */
    uint64_t request_ps[ADAMEM_MAX_SECTORS + 1];
    uint64_t data_ps[ADAMEM_MAX_SECTORS + 1];
    uint64_t group_ps[ADAMEM_MAX_SECTORS + 1];
    uint64_t flits_ps[ADAMEM_MAX_SECTORS + 1];
    struct adamem_crossbar_desc desc;
};

static uint32_t output_of(const struct adamem_crossbar *crossbar, uint64_t address)
{
    uint32_t slice = adm_map_slice(crossbar->desc.map, address);
    return slice < crossbar->desc.outputs ? slice : slice % crossbar->desc.outputs;
}

/* Whether a request, whose `route` is its output, can leave now. If not, the input waits. */
static bool can_depart(struct input *input, const struct adamem_request *request)
{
    struct adamem_crossbar *crossbar = input->crossbar;
    if (input->request_free_ps > crossbar->domain->clock->now_ps + crossbar->booking_ps) {
        adm_arm(crossbar->input_domain, &input->timer,
                adm_cycle_at(crossbar->input_domain,
                             input->request_free_ps - crossbar->booking_ps / 2));
        return false;
    }
    struct output *output = &crossbar->outputs[request->route];
    if (output->queued >= crossbar->desc.output_entries) {
        input->waiting = true;
        adm_queue_push(&output->waiting, &input->timer);
        return false;
    }
    return true;
}

static void depart(struct input *input, struct adamem_request *request)
{
    struct adamem_crossbar *crossbar = input->crossbar;
    struct adamem_clock *clock = crossbar->domain->clock;
    struct output *output = &crossbar->outputs[request->route];
    uint32_t sectors = request->op == ADAMEM_OP_LOAD ? 0 : adm_sector_count(request->sectors);
    uint64_t time_ps = adm_max(adm_max(request->time_ps, clock->now_ps), input->request_free_ps);
    if (sectors != 0) {
        /* Booked from now, so that a store whose time lies ahead leaves no gap before it. */
        uint64_t free_ps = adm_max(input->group->store_free_ps, clock->now_ps);
        input->group->store_free_ps = free_ps + crossbar->flits_ps[sectors];
        time_ps = adm_max(time_ps, free_ps);
        ADM_COUNTER(input, ADM_CROSSBAR_STORE_FLITS) += 1 + sectors;
    }
    input->request_free_ps = time_ps + crossbar->request_ps[sectors];
    ADM_COUNTER(input, ADM_CROSSBAR_REQUESTS)++;
    ADM_COUNTER(input, ADM_CROSSBAR_REQUEST_BYTES) += sectors * crossbar->desc.sector_bytes;
    ADM_OBSERVE_REQUEST(clock, request, .station = ADAMEM_STATION_CROSSBAR, .time_ps = time_ps,
                        .unit = input->index, .index = request->route);

    request->route = input->index;
    request->route_reply = request->reply;
    request->reply = &output->sender;
    request->time_ps = 0;
    request->link.cycle = adm_cycle_at(crossbar->domain, time_ps) + crossbar->desc.request_cycles;
    adm_queue_push(&output->queue, &request->link);
    if (output->queued++ == 0 && !output->blocked) {
        adm_arm(crossbar->domain, &output->timer, request->link.cycle);
        adm_expect(output->below, request);
    }
}

static bool on_send(void *context, struct adamem_request *request)
{
    struct input *input = context;
    request->route = output_of(input->crossbar, request->address);
    if (input->queued == 0 && can_depart(input, request)) {
        depart(input, request);
        return true;
    }
    if (input->queued < input->crossbar->desc.input_entries) {
        input->queued++;
        adm_queue_push(&input->queue, &request->link);
        return true;
    }
    adm_queue_push(&input->door, &request->link);
    return false;
}

static void drain_input(struct input *input)
{
    /* A woken sender may send again, and leave the input waiting before this loop looks. */
    while (input->queued != 0 && !input->waiting && input->timer.cycle == ADAMEM_NEVER &&
           can_depart(input, adm_request_of(input->queue.head))) {
        depart(input, adm_request_of(adm_queue_pop(&input->queue)));
        adm_prefetch_link(input->queue.head);
        struct adamem_link *admitted = adm_queue_pop(&input->door);
        if (admitted == NULL) {
            input->queued--;
        } else {
            adm_queue_push(&input->queue, admitted);
            adm_wake(adm_request_of(admitted)->reply);
        }
    }
}

static void on_input_timer(struct adamem_link *timer)
{
    timer->cycle = ADAMEM_NEVER;
    drain_input(timer->owner);
}

/* Tells the slice of its next request. */
static void announce(const struct output *output)
{
    if (output->queued != 0) {
        adm_prefetch_link(output->queue.head->next);
        adm_expect(output->below, adm_request_of(output->queue.head));
    }
}

static void deliver(struct output *output)
{
    struct adamem_crossbar *crossbar = output->crossbar;
    uint64_t now = adm_now(crossbar->domain);
    while (!output->blocked && output->queued != 0) {
        if (output->queue.head->cycle > now) {
            adm_arm(crossbar->domain, &output->timer, output->queue.head->cycle);
            break;
        }
        struct adamem_request *request = adm_request_of(adm_queue_pop(&output->queue));
        output->queued--;
        output->blocked = !output->below->send(output->below->context, request);
        announce(output);
    }
    while (output->waiting.head != NULL && output->queued < crossbar->desc.output_entries) {
        struct input *input = adm_queue_pop(&output->waiting)->owner;
        input->waiting = false;
        drain_input(input);
    }
}

static void on_output_timer(struct adamem_link *timer)
{
    timer->cycle = ADAMEM_NEVER;
    deliver(timer->owner);
}

static void on_wake(void *context)
{
    struct output *output = context;
    output->blocked = false;
    deliver(output);
}

/* The response has crossed. It is answered when its first sector has passed both ports. */
static void on_arrival(struct adamem_link *link)
{
    struct input *input = link->owner;
    const struct adamem_crossbar *crossbar = input->crossbar;
    struct adamem_request *request = adm_request_of(link);
    ADM_PREFETCH(request->note);
    ADM_PREFETCH(request->origin);
    uint64_t time_ps = crossbar->domain->clock->now_ps;
    if (request->op == ADAMEM_OP_LOAD || request->op == ADAMEM_OP_ATOMIC) {
        uint32_t sectors = adm_sector_count(request->sectors);
        time_ps = adm_max(time_ps, input->group->response_free_ps);
        input->group->response_free_ps = time_ps + crossbar->group_ps[sectors];
        time_ps = adm_max(time_ps, input->response_free_ps);
        input->response_free_ps = time_ps + crossbar->data_ps[sectors];
        ADM_COUNTER(input, ADM_CROSSBAR_RESPONSE_BYTES) += sectors * crossbar->desc.sector_bytes;
    }
    request->reply = request->route_reply;
    adm_respond(request, time_ps);
}

static void on_respond(void *context, struct adamem_request *request)
{
    struct adamem_crossbar *crossbar = ((struct output *)context)->crossbar;
    uint64_t time_ps = adm_max(request->time_ps, crossbar->domain->clock->now_ps);
    adm_delay(crossbar->input_domain, request, on_arrival, &crossbar->inputs[request->route],
              adm_cycle_at(crossbar->input_domain, time_ps + crossbar->response_ps));
}

static void on_touch(void *context, struct adamem_request *request)
{
    const struct adamem_crossbar *crossbar = ((struct input *)context)->crossbar;
    adm_touch(crossbar->outputs[output_of(crossbar, request->address)].below, request);
}

static void work_out_times(struct adamem_crossbar *crossbar)
{
    const struct adamem_crossbar_desc *desc = &crossbar->desc;
    double input_cycle_ps = 1e6 / desc->input_clock_mhz;
    for (uint32_t sectors = 0; sectors <= ADAMEM_MAX_SECTORS; sectors++) {
        double bytes = (double)sectors * desc->sector_bytes;
        crossbar->data_ps[sectors] = (uint64_t)(bytes / desc->bytes_per_cycle * input_cycle_ps);
        crossbar->group_ps[sectors] =
            (uint64_t)(bytes / desc->group_bytes_per_cycle * 1e6 / desc->clock_mhz);
        if (desc->store_flits_per_cycle > 0) {
            crossbar->flits_ps[sectors] =
                (uint64_t)((1 + sectors) * 1e6 / desc->store_flits_per_cycle / desc->clock_mhz);
        }
        crossbar->request_ps[sectors] = adm_max(
            crossbar->data_ps[sectors], (uint64_t)(input_cycle_ps / desc->requests_per_cycle));
    }
    crossbar->booking_ps = adm_time_of(crossbar->input_domain, ADM_BOOKING_CYCLES);
    crossbar->response_ps = adm_time_of(crossbar->domain, desc->response_cycles);
}

enum adamem_status adamem_crossbar_create(const struct adamem_crossbar_desc *given,
                                          struct adamem_clock *clock, struct adamem_crossbar **made,
                                          struct adamem_error *error)
{
    struct adamem_crossbar_desc desc;
    (void)adm_struct_in(&desc, sizeof desc, given);
    *made = NULL;
    ADM_REQUIRE("crossbar", desc.inputs >= 1 && desc.outputs >= 1 && desc.groups >= 1);
    ADM_REQUIRE("crossbar", desc.map != NULL && desc.below != NULL && desc.sector_bytes >= 1);
    ADM_REQUIRE("crossbar", desc.requests_per_cycle >= 1 && desc.bytes_per_cycle >= 1);
    ADM_REQUIRE("crossbar", desc.group_bytes_per_cycle >= 1);
    ADM_REQUIRE("crossbar", desc.store_flits_per_cycle == 0 || desc.store_flits_per_cycle >= 1e-3);
    ADM_REQUIRE("crossbar", desc.input_entries >= 1 && desc.output_entries >= 1);
    for (uint32_t i = 0; i < desc.outputs; i++) {
        ADM_REQUIRE("crossbar", adm_is_receiver(desc.below[i]));
    }
    struct adm_domain *domain = NULL;
    enum adamem_status status = ADAMEM_OK;
    struct adamem_crossbar *crossbar =
        adm_part_start(clock, desc.clock_mhz, sizeof *crossbar, &domain, &status, error);
    if (crossbar == NULL) {
        return status;
    }
    crossbar->desc = desc;
    crossbar->domain = domain;
    ADM_TRY(adm_clock_domain(clock, desc.input_clock_mhz, &crossbar->input_domain, error));
    crossbar->inputs = adm_arena_take(&clock->arena, desc.inputs, sizeof(struct input));
    crossbar->outputs = adm_arena_take(&clock->arena, desc.outputs, sizeof(struct output));
    struct group *groups = adm_arena_take(&clock->arena, desc.groups, sizeof *groups);
    ADM_TRY(adm_clock_hold(clock, error));
    work_out_times(crossbar);
    for (uint32_t i = 0; i < desc.inputs; i++) {
        struct input *input = &crossbar->inputs[i];
        input->timer = adm_timer(on_input_timer, input);
        input->crossbar = crossbar;
        input->index = i;
        input->group = &groups[i % desc.groups];
        input->port =
            (struct adamem_port){sizeof input->port, input, .send = on_send, .touch = on_touch};
    }
    for (uint32_t i = 0; i < desc.outputs; i++) {
        struct output *output = &crossbar->outputs[i];
        output->timer = adm_timer(on_output_timer, output);
        output->crossbar = crossbar;
        output->below = desc.below[i];
        output->sender = (struct adamem_port){sizeof output->sender, output, .respond = on_respond,
                                              .wake = on_wake};
    }
    *made = crossbar;
    return ADAMEM_OK;
}

void adamem_crossbar_destroy(struct adamem_crossbar *crossbar)
{
    if (crossbar != NULL) {
        adm_clock_release(crossbar->domain->clock);
    }
}

struct adm_counters adm_crossbar_counters(const struct adamem_crossbar *crossbar, uint32_t input)
{
    return ADM_COUNTERS_OF(&crossbar->inputs[input]);
}

uint64_t adamem_crossbar_counter(const struct adamem_crossbar *crossbar, const char *name)
{
    size_t index = adamem_counter_find(name);
    uint64_t sum = adm_counters_at(adm_crossbar_counters(crossbar, 0), index);
    for (uint32_t i = 1; sum != ADAMEM_NO_COUNTER && i < crossbar->desc.inputs; i++) {
        sum += adm_counters_at(adm_crossbar_counters(crossbar, i), index);
    }
    return sum;
}

uint32_t adm_crossbar_held(const struct adamem_crossbar *crossbar, uint32_t output)
{
    return crossbar->outputs[output].queued + crossbar->outputs[output].blocked;
}

const struct adamem_port *adamem_crossbar_port(const struct adamem_crossbar *crossbar,
                                               uint32_t input)
{
    return input < crossbar->desc.inputs ? &crossbar->inputs[input].port : NULL;
}
