/*
 * The crossbar. Each group of SMs (a GPC) has a path to each L2 slice, with credit-based flow
 * control:
 *
 *            the group's side                                  the slice's side
 *   SM -> input queue -> its port, the group's port == request ===> output queue -> slice
 *                              credits for the slice <== credit === a request has left the queue
 *   SM <------------- its port <- the group's port <== response === slice
 *
 * A request needs a credit to depart(). With none left, it and all behind it at that input wait.
 * The two sides may be in different partitions, so they share nothing that changes: all that passes
 * between them is a message on one of the three wires.
 */
#include "address/map.h"
#include "engine/part.h"
#include "memory/parts.h"

/* Credits return in batches of this share of them, so that their messages are few. */
enum { CREDIT_BATCHES = 8 };

struct group {
    struct adm_domain *domain; /* of the SMs' clock */
    uint64_t store_free_ps;    /* when each of its two ports is next free */
    uint64_t response_free_ps;
    struct credits {
        int64_t left; /* a store may overdraw them */
        struct adm_queue waiting_inputs;
    } * credits; /* for each output */
};

struct input {
    /* Set while the queue waits for the port; in `waiting_inputs` while it waits for a credit. */
    struct adamem_link timer;
    const struct adamem_crossbar *crossbar;
    struct group *group;
    struct adm_queue queue;
    struct adm_queue stalled; /* requests that found the queue full */
    uint32_t queued;
    uint32_t index;
    uint32_t group_index;
    bool lacks_credit;
    uint64_t request_free_ps;
    uint64_t response_free_ps;
    struct adm_crossbar_counters counters;
    struct adamem_port port;
};

struct output {
    const struct adamem_crossbar *crossbar;
    struct adm_domain *domain;
    struct path *paths; /* from each group */
    const struct adamem_port *below;
    struct adm_queue queue;
    bool stalled;
    uint64_t free_ps;
    struct freed {
        uint32_t credits; /* that wait for their batch to be full */
        uint32_t turn;    /* which of the path's messages takes it */
    } * freed;            /* for each group */
    struct adamem_port reply;
};

/* The wires between one group and one output. This never changes. */
struct path {
    struct adm_wire request;
    struct output *output;
    struct adamem_link *credit_messages; /* as many as can be on their way, used in turn */
    uint32_t group;
    struct credits *credits;
    struct adm_wire response;
    struct adm_wire credit;
    const struct adamem_crossbar *crossbar;
};

struct adamem_crossbar {
    struct input *inputs;
    struct output *outputs;
    struct path *paths;    /* by output, then group */
    uint32_t credit_batch; /* a power of two */
    uint64_t booking_ps;
    uint64_t output_ps; /* that a request holds an output */
    uint64_t response_ps;
    /* How long a message with so many sectors of data holds a port. */
    uint64_t request_ps[ADAMEM_MAX_SECTORS + 1];
    uint64_t data_ps[ADAMEM_MAX_SECTORS + 1];
    uint64_t group_data_ps[ADAMEM_MAX_SECTORS + 1];
    uint64_t group_store_ps[ADAMEM_MAX_SECTORS + 1];
    struct adamem_crossbar_desc desc;
};

static uint32_t output_of(const struct adamem_crossbar *crossbar, uint64_t address)
{
    uint32_t slice = adm_map_slice(crossbar->desc.map, address);
    return slice < crossbar->desc.outputs ? slice : slice % crossbar->desc.outputs;
}

static uint32_t sectors_sent(const struct adamem_request *request)
{
    return request->op == ADAMEM_OP_LOAD ? 0 : adm_sector_count(request->sectors);
}

/*
 * Data takes room, so fewer stores than loads can wait for a slice. That matters: behind a long
 * queue of stores the loads of most warps would gather, and move on together to the next slice.
 */
static uint32_t credits_of(const struct adamem_crossbar *crossbar,
                           const struct adamem_request *request)
{
    return request->op == ADAMEM_OP_LOAD ? 1 : crossbar->desc.store_credits;
}

/* The group's side. A request's `route` is its output until it departs, and then its input. */

static void record_request(struct input *input, const struct adamem_request *request,
                           uint64_t time_ps)
{
    const struct adamem_crossbar_desc *desc = &input->crossbar->desc;
    uint64_t sectors = sectors_sent(request);
    input->counters.requests++;
    input->counters.request_bytes += sectors * desc->sector_bytes;
    input->counters.store_flits += sectors != 0 ? desc->header_flits + sectors : 0;
    ADM_OBSERVE_REQUEST(input->group->domain->clock, request, .station = ADAMEM_STATION_CROSSBAR,
                        .time_ps = time_ps, .unit = input->index, .index = request->route);
}

static void record_response(struct input *input, const struct adamem_request *request)
{
    input->counters.response_bytes +=
        (uint64_t)adm_sector_count(request->sectors) * input->crossbar->desc.sector_bytes;
}

/* A request takes nothing that inputs share before its time. Until it can leave, its input waits.
 */
static bool can_depart(struct input *input, const struct adamem_request *request)
{
    struct adm_domain *domain = input->group->domain;
    uint64_t booking_ps = input->crossbar->booking_ps;
    uint64_t ready_ps = adm_max(input->request_free_ps, request->time_ps);
    if (ready_ps > domain->clock->now_ps + booking_ps) {
        adm_arm(domain, &input->timer, adm_cycle_at(domain, ready_ps - booking_ps / 2));
        return false;
    }
    struct credits *credits = &input->group->credits[request->route];
    if (credits->left <= 0) {
        input->lacks_credit = true;
        adm_queue_push(&credits->waiting_inputs, &input->timer);
        return false;
    }
    return true;
}

static void depart(struct input *input, struct adamem_request *request)
{
    const struct adamem_crossbar *crossbar = input->crossbar;
    struct group *group = input->group;
    struct adamem_clock *clock = group->domain->clock;
    uint32_t sectors = sectors_sent(request);
    uint64_t time_ps = clock->now_ps;
    if (sectors != 0) {
        time_ps = adm_book(&group->store_free_ps, time_ps, crossbar->group_store_ps[sectors]);
    }
    time_ps = adm_book(&input->request_free_ps, adm_max(time_ps, request->time_ps),
                       crossbar->request_ps[sectors]);
    record_request(input, request, time_ps);
    group->credits[request->route].left -= credits_of(crossbar, request);

    struct adm_wire *wire =
        &crossbar->paths[(size_t)request->route * crossbar->desc.groups + input->group_index]
             .request;
    request->route = input->index;
    request->route_reply = request->reply;
    adm_post(clock, wire, &request->link,
             adm_cycle_at(wire->to, time_ps) + crossbar->desc.request_cycles);
}

static bool on_send(void *context, struct adamem_request *request)
{
    struct input *input = context;
    request->route = output_of(input->crossbar, request->address);
    if (input->queued == 0 && can_depart(input, request)) {
        depart(input, request);
        return true;
    }
    bool fits = input->queued < input->crossbar->desc.input_entries;
    input->queued += fits;
    adm_queue_push(fits ? &input->queue : &input->stalled, &request->link);
    return fits;
}

static void drain_input(struct input *input)
{
    /* A woken sender may send again, and leave the input waiting before this loop looks. */
    while (input->queued != 0 && !input->lacks_credit && input->timer.cycle == ADAMEM_NEVER &&
           can_depart(input, adm_request_of(input->queue.head))) {
        depart(input, adm_request_of(adm_queue_pop(&input->queue)));
        adm_host_prefetch(input->queue.head, sizeof(struct adamem_request));
        struct adamem_link *admitted = adm_queue_pop(&input->stalled);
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

static void on_credit_arrival(struct adamem_link *message)
{
    const struct path *path = ADM_CONTAINER(message->owner, struct path, credit);
    struct credits *credits = path->credits;
    credits->left += path->crossbar->credit_batch;
    while (credits->left > 0 && credits->waiting_inputs.head != NULL) {
        struct input *input = adm_queue_pop(&credits->waiting_inputs)->owner;
        input->lacks_credit = false;
        drain_input(input);
    }
}

/* The sender has its answer when the first sector has passed the group's port and the SM's. */
static void on_response_arrival(struct adamem_link *message)
{
    const struct adamem_crossbar *crossbar =
        ADM_CONTAINER(message->owner, struct path, response)->crossbar;
    struct adamem_request *request = adm_request_of(message);
    struct input *input = &crossbar->inputs[request->route];
    struct group *group = input->group;
    uint64_t time_ps = group->domain->clock->now_ps;
    if (adm_returns_data(request->op)) {
        uint32_t sectors = adm_sector_count(request->sectors);
        time_ps = adm_book(&group->response_free_ps, time_ps, crossbar->group_data_ps[sectors]);
        time_ps = adm_book(&input->response_free_ps, time_ps, crossbar->data_ps[sectors]);
        record_response(input, request);
    }
    request->reply = request->route_reply;
    adm_respond(request, time_ps);
}

static void adm_host_expect_response(struct adamem_link *message)
{
    const struct adamem_crossbar *crossbar =
        ADM_CONTAINER(message->owner, struct path, response)->crossbar;
    const struct adamem_request *request = adm_request_of(message);
    adm_host_prefetch(&crossbar->inputs[request->route], sizeof(struct input));
    adm_host_expect(request->route_reply, request);
}

/* The slice's side. */

static void post_to_group(const struct output *output, struct adm_wire *wire,
                          struct adamem_link *message, uint64_t time_ps)
{
    struct adamem_clock *clock = output->domain->clock;
    time_ps = adm_max(time_ps, clock->now_ps) + output->crossbar->response_ps;
    adm_post(clock, wire, message, adm_cycle_at(wire->to, time_ps));
}

static uint32_t credit_messages(const struct adamem_crossbar *crossbar)
{
    return (crossbar->desc.output_entries + crossbar->desc.store_credits - 1) /
           crossbar->credit_batch;
}

static void deliver(struct output *output, struct adamem_link *message)
{
    const struct adamem_crossbar *crossbar = output->crossbar;
    struct path *path = ADM_CONTAINER(message->owner, struct path, request);
    struct adamem_request *request = adm_request_of(message);
    struct freed *freed = &output->freed[path->group];
    for (freed->credits += credits_of(crossbar, request); freed->credits >= crossbar->credit_batch;
         freed->credits -= crossbar->credit_batch) {
        post_to_group(output, &path->credit, &path->credit_messages[freed->turn], 0);
        freed->turn = (freed->turn + 1) % credit_messages(crossbar);
    }
    request->reply = &output->reply;
    request->time_ps =
        adm_book(&output->free_ps, output->domain->clock->now_ps, crossbar->output_ps);
    output->stalled = !output->below->send(output->below->context, request);
}

static void adm_host_expect_request(struct adamem_link *message)
{
    const struct output *output = ADM_CONTAINER(message->owner, struct path, request)->output;
    adm_host_expect(output->below, adm_request_of(message));
}

static void on_request_arrival(struct adamem_link *message)
{
    struct output *output = ADM_CONTAINER(message->owner, struct path, request)->output;
    if (output->stalled) {
        adm_queue_push(&output->queue, message);
    } else {
        deliver(output, message);
    }
}

static void on_wake(void *context)
{
    struct output *output = context;
    output->stalled = false;
    while (!output->stalled && output->queue.head != NULL) {
        deliver(output, adm_queue_pop(&output->queue));
        if (output->queue.head != NULL) {
            adm_host_prefetch(output->queue.head->next, sizeof(struct adamem_request));
            adm_host_expect_request(output->queue.head);
        }
    }
}

static void on_respond(void *context, struct adamem_request *request)
{
    const struct output *output = context;
    struct path *path = &output->paths[request->route % output->crossbar->desc.groups];
    post_to_group(output, &path->response, &request->link, request->time_ps);
}

/* An untimed access crosses at once. It happens only while no partition runs. */
static void on_touch(void *context, struct adamem_request *request)
{
    struct input *input = context;
    request->route = output_of(input->crossbar, request->address);
    if (request->cache & ADM_COUNTED_TOUCH) {
        record_request(input, request, input->group->domain->clock->now_ps);
        if (adm_returns_data(request->op)) {
            record_response(input, request);
        }
    }
    adm_touch(input->crossbar->outputs[request->route].below, request);
}

/* Making one. */

static void adm_host_expect_touch(void *context, const struct adamem_request *request)
{
    const struct adamem_crossbar *crossbar = ((const struct input *)context)->crossbar;
    if (request->cache & ADM_COUNTED_TOUCH) {
        adm_host_expect(crossbar->outputs[output_of(crossbar, request->address)].below, request);
    }
}

static void work_out_times(struct adamem_crossbar *crossbar)
{
    const struct adamem_crossbar_desc *desc = &crossbar->desc;
    double input_cycle_ps = 1e6 / desc->input_clock_mhz;
    for (uint32_t sectors = 0; sectors <= ADAMEM_MAX_SECTORS; sectors++) {
        double bytes = (double)sectors * desc->sector_bytes;
        double flits = (double)desc->header_flits + sectors;
        crossbar->data_ps[sectors] = (uint64_t)(bytes / desc->bytes_per_cycle * input_cycle_ps);
        crossbar->group_data_ps[sectors] =
            (uint64_t)(bytes / desc->group_bytes_per_cycle * 1e6 / desc->clock_mhz);
        if (desc->store_flits_per_cycle > 0) {
            crossbar->group_store_ps[sectors] =
                (uint64_t)(flits * 1e6 / desc->store_flits_per_cycle / desc->clock_mhz);
        }
        crossbar->request_ps[sectors] = adm_max(
            crossbar->data_ps[sectors], (uint64_t)(input_cycle_ps / desc->requests_per_cycle));
    }
    if (desc->output_requests_per_cycle != 0) {
        crossbar->output_ps = (uint64_t)(1e6 / desc->clock_mhz / desc->output_requests_per_cycle);
    }
    crossbar->booking_ps = adm_time_of(crossbar->inputs[0].group->domain, ADM_BOOKING_CYCLES);
    crossbar->response_ps = adm_time_of(crossbar->outputs[0].domain, desc->response_cycles);
}

static void lay_path(struct adamem_crossbar *crossbar, uint32_t output, uint32_t group,
                     struct adamem_link *messages)
{
    size_t number = (size_t)output * crossbar->desc.groups + group;
    uint64_t rank = adm_wire_rank(ADM_CROSSBAR_WIRE, 3 * (uint64_t)number);
    const struct group *from = crossbar->inputs[group].group;
    struct output *to = &crossbar->outputs[output];
    from->credits[output].left = crossbar->desc.output_entries;
    crossbar->paths[number] = (struct path){
        .request = {to->domain, rank, on_request_arrival, adm_host_expect_request},
        .response = {from->domain, rank + 1, on_response_arrival, adm_host_expect_response},
        .credit = {from->domain, rank + 2, on_credit_arrival, NULL},
        .crossbar = crossbar,
        .output = to,
        .group = group,
        .credits = &from->credits[output],
        .credit_messages = &messages[number * credit_messages(crossbar)]};
}

/* The lists of clocks have one for each group and output or, with a `stride` of 0, one for all. */
static enum adamem_status create(const struct adamem_crossbar_desc *given,
                                 struct adamem_clock *const *group_clocks,
                                 struct adamem_clock *const *output_clocks, size_t stride,
                                 struct adamem_crossbar **made, struct adamem_error *error)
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
    desc.groups = (uint32_t)adm_min(desc.groups, desc.inputs);
    desc.store_credits = (uint32_t)adm_min(adm_max(desc.store_credits, 1), desc.output_entries);
    desc.header_flits = (uint32_t)adm_max(desc.header_flits, 1);
    struct adm_domain *domain = NULL;
    enum adamem_status status = ADAMEM_OK;
    struct adamem_crossbar *crossbar =
        adm_part_start(output_clocks[0], desc.clock_mhz, sizeof *crossbar, &domain, &status, error);
    if (crossbar == NULL) {
        return status;
    }
    struct adm_arena *arena = adm_clock_arena(domain->clock);
    uint64_t paths = (uint64_t)desc.groups * desc.outputs;
    crossbar->desc = desc;
    crossbar->credit_batch = 1U << adm_highest_bit(desc.output_entries / CREDIT_BATCHES | 1);
    crossbar->inputs = adm_arena_take(arena, desc.inputs, sizeof(struct input));
    crossbar->outputs = adm_arena_take(arena, desc.outputs, sizeof(struct output));
    crossbar->paths = adm_arena_take(arena, paths, sizeof(struct path));
    struct adamem_link *messages =
        adm_arena_take(arena, paths, credit_messages(crossbar) * sizeof *messages);
    for (uint32_t i = 0; !arena->failed && i < desc.inputs; i++) {
        struct input *input = &crossbar->inputs[i];
        *input = (struct input){.timer = adm_timer(on_input_timer, input),
                                .crossbar = crossbar,
                                .group = crossbar->inputs[i % desc.groups].group,
                                .index = i,
                                .group_index = i % desc.groups,
                                .port = {sizeof input->port, input, on_send, on_touch,
                                         .expect = adm_host_expect_touch}};
        if (i < desc.groups &&
            (input->group = adm_arena_take(arena, 1, sizeof(struct group))) != NULL) {
            input->group->credits = adm_arena_take(arena, desc.outputs, sizeof(struct credits));
            ADM_TRY(adm_clock_domain(group_clocks[i * stride], desc.input_clock_mhz,
                                     &input->group->domain, error));
        }
    }
    for (uint32_t i = 0; !arena->failed && i < desc.outputs; i++) {
        struct output *output = &crossbar->outputs[i];
        *output = (struct output){
            .crossbar = crossbar,
            .paths = &crossbar->paths[(size_t)i * desc.groups],
            .below = desc.below[i],
            .freed = adm_arena_take(arena, desc.groups, sizeof *output->freed),
            .reply = {sizeof output->reply, output, .respond = on_respond, .wake = on_wake}};
        ADM_TRY(
            adm_clock_domain(output_clocks[i * stride], desc.clock_mhz, &output->domain, error));
        for (uint32_t group = 0; group < desc.groups; group++) {
            lay_path(crossbar, i, group, messages);
        }
    }
    ADM_TRY(adm_clock_hold(domain->clock, error));
    work_out_times(crossbar);
    *made = crossbar;
    return ADAMEM_OK;
}

enum adamem_status adamem_crossbar_create(const struct adamem_crossbar_desc *desc,
                                          struct adamem_clock *clock,
                                          struct adamem_crossbar **crossbar,
                                          struct adamem_error *error)
{
    return create(desc, &clock, &clock, 0, crossbar, error);
}

enum adamem_status adm_crossbar_create(const struct adamem_crossbar_desc *desc,
                                       struct adamem_clock *const *group_clocks,
                                       struct adamem_clock *const *output_clocks,
                                       struct adamem_crossbar **crossbar,
                                       struct adamem_error *error)
{
    return create(desc, group_clocks, output_clocks, 1, crossbar, error);
}

void adamem_crossbar_destroy(struct adamem_crossbar *crossbar)
{
    if (crossbar != NULL) {
        adm_clock_release(crossbar->outputs[0].domain->clock);
    }
}

uint64_t adm_crossbar_latency_ps(const struct adamem_crossbar *crossbar)
{
    return adm_min(adm_time_of(crossbar->outputs[0].domain, crossbar->desc.request_cycles),
                   crossbar->response_ps);
}

struct adm_crossbar_counters adm_crossbar_counters(const struct adamem_crossbar *crossbar,
                                                   uint32_t input)
{
    return crossbar->inputs[input].counters;
}

uint64_t adamem_crossbar_counter(const struct adamem_crossbar *crossbar, const char *name)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; sum != ADAMEM_NO_COUNTER && i < crossbar->desc.inputs; i++) {
        sum += adm_counter_named(name, ADM_PART_crossbar, &crossbar->inputs[i].counters);
    }
    return sum;
}

void adm_crossbar_describe(const struct adamem_crossbar *crossbar, uint32_t output,
                           struct adm_text *text)
{
    uint32_t held = crossbar->outputs[output].stalled;
    for (struct adamem_link *at = crossbar->outputs[output].queue.head; at != NULL; at = at->next) {
        held++;
    }
    if (held != 0) {
        adm_text_add(text, "; %u requests wait in the crossbar", held);
    }
}

const struct adamem_port *adamem_crossbar_port(const struct adamem_crossbar *crossbar,
                                               uint32_t input)
{
    return input < crossbar->desc.inputs ? &crossbar->inputs[input].port : NULL;
}
