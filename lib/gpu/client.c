/*
 * A client turns a host's sends and polls into a part's requests and callbacks.
 *
 *   send -> `unsent` -> a port, or a load/store unit -> answer -> the host's responses -> pop
 *
 * The middle of that way runs in the part's partition. The two ends are the host's, which calls
 * them between windows. A transaction holds one of the client's places from its send to its pop.
 */
#include "gpu/client.h"

#include "engine/part.h"
#include "gpu/access.h"
#include "sm/lsu.h"

/* What a load/store unit needs of a transaction. It is the `note` of that one's request. */
struct warp_access {
    struct adamem_access access;
    uint64_t lanes[ADAMEM_LANES];
};

struct adamem_client {
    struct adm_lsu_sender lsu_sender;
    struct adamem_link timer;
    struct adm_domain *domain;
    struct adm_queue unsent;
    uint32_t in_flight;
    bool stalled;         /* by the port */
    uint32_t lsu_queue;   /* they are used in turn */
    uint64_t last_submit; /* the cycle, which keeps them in order */
    uint64_t last_answer; /* the cycle, for which a fence waits */
    struct adamem_port port;
    struct adm_wire to_host;
    struct adm_responses *responses;
    ADM_POOL(struct adm_transaction) places;
    ADM_POOL(struct warp_access) warp_accesses;
    uint32_t number;
    struct adamem_client_desc desc;
};

/* ---- In the part's partition ---- */

static void answer(struct adm_transaction *transaction, uint64_t cycle)
{
    struct adamem_client *client = transaction->client;
    client->last_answer = adm_max(client->last_answer, cycle);
    if (--client->in_flight == 0 && client->unsent.head != NULL) {
        adm_arm(client->domain, &client->timer, client->last_answer);
    }
    adm_post(client->domain->clock, &client->to_host, &transaction->request.link, cycle);
}

static void on_respond(void *context, struct adamem_request *request)
{
    struct adamem_client *client = context;
    struct adm_transaction *transaction = (struct adm_transaction *)request;
    answer(transaction, adm_max(adm_arrival(client->domain, request->time_ps), transaction->cycle));
}

static void on_lsu_answer(struct adm_lsu_sender *sender, const struct adm_lsu_ticket *ticket,
                          uint64_t cycle, enum adamem_level level)
{
    (void)sender;
    struct adm_transaction *transaction = ticket->owner;
    transaction->request.level = (uint8_t)level;
    answer(transaction, cycle);
}

static void submit(struct adamem_client *client, struct adm_transaction *transaction, uint64_t now)
{
    const struct adm_lsu_ticket ticket = {
        .owner = transaction, .site = transaction->site, .issued = transaction->cycle};
    const struct warp_access *held = transaction->request.note;
    client->lsu_sender.profile = client->responses->profile;
    adm_lsu_use(client->desc.lsu, &client->lsu_sender);
    client->last_submit = adm_lsu_submit(client->desc.lsu, client->lsu_queue, &held->access,
                                         &ticket, adm_max(now, client->last_submit));
    client->lsu_queue = (client->lsu_queue + 1) % adm_lsu_desc(client->desc.lsu)->queues;
}

/* Whether the oldest unsent transaction can go. If not, something will call send_unsent(). */
static bool can_send(struct adamem_client *client, const struct adm_transaction *next, uint64_t now)
{
    bool fence = next->request.op == ADAMEM_OP_FENCE;
    uint64_t earliest = fence ? adm_max(next->cycle, client->last_answer) : next->cycle;
    if (earliest > now) {
        adm_arm(client->domain, &client->timer, earliest);
        return false;
    }
    return fence
               ? client->in_flight == 0
               : client->desc.lsu == NULL || adm_lsu_has_room(client->desc.lsu, client->lsu_queue);
}

static void send_unsent(struct adamem_client *client)
{
    struct adamem_lsu *lsu = client->desc.lsu;
    uint64_t now = adm_now(client->domain);
    while (client->unsent.head != NULL && !client->stalled &&
           can_send(client, (struct adm_transaction *)client->unsent.head, now)) {
        struct adm_transaction *next = (struct adm_transaction *)adm_queue_pop(&client->unsent);
        adm_host_prefetch(client->unsent.head, sizeof *next);
        client->in_flight++;
        if (next->request.op == ADAMEM_OP_FENCE) {
            /* A fence's cost runs from its send, alongside what it waits for. */
            uint64_t end =
                lsu != NULL ? adm_lsu_fence(lsu, (enum adamem_scope)next->scope, next->cycle) : 0;
            answer(next, adm_max(now, end));
        } else if (lsu != NULL) {
            submit(client, next, now);
        } else {
            client->stalled = !client->desc.port->send(client->desc.port->context, &next->request);
        }
    }
}

static void on_timer(struct adamem_link *timer)
{
    timer->cycle = ADAMEM_NEVER;
    send_unsent(timer->owner);
}

static void on_wake(void *context)
{
    struct adamem_client *client = context;
    client->stalled = false;
    send_unsent(client);
}

static void on_lsu_room(struct adm_lsu_sender *sender, const struct adm_lsu_ticket *ticket,
                        uint32_t queue, uint64_t cycle)
{
    (void)ticket;
    (void)cycle;
    struct adamem_client *client = (struct adamem_client *)sender;
    if (client->unsent.head != NULL && queue == client->lsu_queue) {
        adm_arm(client->domain, &client->timer, adm_now(client->domain));
    }
}

/* ---- In the host's partition ---- */

static struct adm_queue *queue_of(const struct adm_responses *responses, uint32_t sm)
{
    return &responses->by_sm[responses->sm_count == 1 ? 0 : sm];
}

static void on_answer_at_host(struct adamem_link *message)
{
    struct adm_transaction *transaction = (struct adm_transaction *)message;
    const struct adamem_request *request = &transaction->request;
    struct adm_responses *responses = transaction->client->responses;
    transaction->request.time_ps = responses->clock->now_ps;
    if (transaction->client->desc.lsu == NULL || request->op == ADAMEM_OP_FENCE) {
        /* A load/store unit does this for its own accesses. */
        if (transaction->site != NULL) {
            adm_access_record((enum adamem_entry)transaction->entry, transaction->bytes, request,
                              transaction->site);
            adm_profile_answer(
                responses->profile, transaction->site,
                adm_time_of(transaction->client->domain, message->cycle - transaction->cycle));
        }
        ADM_OBSERVE(responses->clock, .station = ADAMEM_STATION_RETURN, .tag = request->tag,
                    .time_ps = responses->clock->now_ps, .unit = request->sm,
                    .level = (enum adamem_level)transaction->request.level);
    }
    adm_queue_push(queue_of(responses, request->sm), message);
    transaction->older = responses->youngest;
    transaction->younger = NULL;
    *(responses->youngest != NULL ? &responses->youngest->younger : &responses->oldest) =
        transaction;
    responses->youngest = transaction;
}

/* ---- Between windows ---- */

static struct warp_access *hold(struct adamem_client *client, const struct adamem_access *access)
{
    struct warp_access *held = adm_pool_take(&client->warp_accesses);
    held->access = *access;
    if (access->lanes != NULL && access->mask != 0 && access->op != ADAMEM_OP_FENCE) {
        held->access.lanes = memcpy(held->lanes, access->lanes, sizeof held->lanes);
    }
    return held;
}

struct adm_transaction *adm_client_send(struct adamem_client *client,
                                        const struct adamem_access *access)
{
    struct adm_domain *domain = client->domain;
    struct adm_transaction *transaction = adm_pool_take(&client->places);
    transaction->request.level = ADAMEM_LEVEL_NONE;
    if (client->desc.lsu == NULL && access->op != ADAMEM_OP_FENCE) {
        adm_access_request(&client->desc, access, &transaction->request);
        transaction->request.reply = &client->port;
        transaction->bytes = (uint16_t)adm_access_bytes(access, &transaction->request);
    } else {
        transaction->request.op = (uint8_t)access->op;
        transaction->request.tag = access->tag;
        transaction->request.sm = access->sm;
        transaction->request.note = client->desc.lsu != NULL ? hold(client, access) : NULL;
    }
    transaction->entry = (uint8_t)access->entry;
    transaction->scope = (uint8_t)access->scope;
    transaction->client = client;
    transaction->site = NULL;
    transaction->address = adm_first_address(access);
    transaction->sent_ps = domain->clock->now_ps;
    transaction->cycle =
        adm_now(domain) + (adm_time_of(domain, adm_now(domain)) == transaction->sent_ps);
    if (client->unsent.head == NULL && !client->stalled) {
        adm_arm(domain, &client->timer, transaction->cycle);
    }
    adm_queue_push(&client->unsent, &transaction->request.link);
    client->responses->outstanding++;
    return transaction;
}

/* Takes a transaction that is the oldest of its SM, and frees its place. */
static void take(struct adm_responses *responses, struct adm_transaction *transaction)
{
    (void)adm_queue_pop(queue_of(responses, transaction->request.sm));
    *(transaction->older != NULL ? &transaction->older->younger : &responses->oldest) =
        transaction->younger;
    *(transaction->younger != NULL ? &transaction->younger->older : &responses->youngest) =
        transaction->older;
    responses->outstanding--;
    if (transaction->client->desc.lsu != NULL) {
        adm_pool_give(&transaction->client->warp_accesses, transaction->request.note);
    }
    adm_pool_give(&transaction->client->places, transaction);
}

const struct adm_transaction *adm_responses_take(struct adm_responses *responses)
{
    struct adm_transaction *transaction = responses->oldest;
    take(responses, transaction);
    return transaction;
}

/* Finds an SM's oldest response, and copies it. NULL if it has none, or cannot be copied. */
static struct adm_transaction *show_oldest(const struct adm_responses *responses, uint32_t sm,
                                           struct adamem_response *response)
{
    struct adm_transaction *transaction = responses->oldest;
    if (transaction != NULL && sm != ADAMEM_ANY_SM) {
        transaction =
            sm < responses->sm_count ? (struct adm_transaction *)responses->by_sm[sm].head : NULL;
    }
    if (transaction == NULL || response == NULL) {
        return transaction;
    }
    struct adamem_response shown = {.level = (enum adamem_level)transaction->request.level,
                                    .tag = transaction->request.tag,
                                    .time_ps = transaction->request.time_ps,
                                    .sent_ps = transaction->sent_ps,
                                    .address = transaction->address,
                                    .op = (enum adamem_op)transaction->request.op,
                                    .sm = transaction->request.sm};
    adm_struct_out(response, &shown, sizeof shown);
    return response->size != 0 ? transaction : NULL;
}

bool adm_responses_peek(const struct adm_responses *responses, uint32_t sm,
                        struct adamem_response *response)
{
    return show_oldest(responses, sm, response) != NULL;
}

bool adm_responses_pop(struct adm_responses *responses, uint32_t sm,
                       struct adamem_response *response)
{
    struct adm_transaction *transaction = show_oldest(responses, sm, response);
    if (transaction != NULL) {
        take(responses, transaction);
    }
    return transaction != NULL;
}

const struct adamem_client_desc *adm_client_desc(const struct adamem_client *client)
{
    return &client->desc;
}

struct adm_domain *adm_client_domain(const struct adamem_client *client)
{
    return client->domain;
}

uint32_t adm_client_number(const struct adamem_client *client)
{
    return client->number;
}

uint32_t adm_client_free_places(const struct adamem_client *client)
{
    return adm_pool_available(&client->places);
}

bool adm_client_is_stalled(const struct adamem_client *client)
{
    return client->stalled || (client->unsent.head != NULL && client->timer.cycle == ADAMEM_NEVER);
}

enum adamem_status adm_client_create(const struct adamem_client_desc *desc,
                                     struct adamem_clock *clock, struct adm_responses *responses,
                                     uint32_t number, struct adamem_client **made,
                                     struct adamem_error *error)
{
    struct adm_domain *domain = NULL;
    enum adamem_status status = ADAMEM_OK;
    struct adamem_client *client =
        adm_part_start(clock, desc->clock_mhz, sizeof *client, &domain, &status, error);
    if (client == NULL) {
        return status;
    }
    *client = (struct adamem_client){
        .lsu_sender = {.answered = on_lsu_answer, .dequeued = on_lsu_room},
        .timer = adm_timer(on_timer, client),
        .domain = domain,
        .port = {sizeof client->port, client, .respond = on_respond, .wake = on_wake},
        .to_host = {NULL, adm_wire_rank(ADM_HOST_WIRE, number), on_answer_at_host, NULL},
        .responses = responses,
        .number = number,
        .desc = *desc};
    ADM_TRY(adm_clock_domain(responses->clock, desc->clock_mhz, &client->to_host.to, error));
    adm_pool_init(&client->places, adm_clock_arena(clock), desc->entries);
    adm_pool_init(&client->warp_accesses, adm_clock_arena(clock),
                  desc->lsu != NULL ? desc->entries : 0);
    ADM_TRY(adm_clock_hold(clock, error));
    *made = client;
    return ADAMEM_OK;
}

/* ---- A client that is used alone, with responses of its own ---- */

enum adamem_status adamem_client_create(const struct adamem_client_desc *given,
                                        struct adamem_clock *clock, struct adamem_client **client,
                                        struct adamem_error *error)
{
    struct adamem_client_desc desc;
    (void)adm_struct_in(&desc, sizeof desc, given);
    *client = NULL;
    ADM_REQUIRE("client", adm_is_entry_count(desc.entries));
    ADM_REQUIRE("client", adm_is_receiver(desc.port) != (desc.lsu != NULL));
    ADM_REQUIRE("client", desc.lsu == NULL || adm_lsu_desc(desc.lsu)->clock_mhz == desc.clock_mhz);
    ADM_REQUIRE("client",
                adm_is_power_of_two(desc.line_bytes) && desc.line_bytes <= ADAMEM_MAX_LINE_BYTES);
    ADM_REQUIRE("client", adm_is_power_of_two(desc.sector_bytes));
    ADM_REQUIRE("client", adm_within(desc.line_bytes / desc.sector_bytes, 1, ADAMEM_MAX_SECTORS));
    struct adm_domain *domain = NULL;
    enum adamem_status status = ADAMEM_OK;
    struct {
        struct adm_responses responses;
        struct adm_queue queue;
    } *own = adm_part_start(clock, desc.clock_mhz, sizeof *own, &domain, &status, error);
    if (own == NULL) {
        return status;
    }
    own->responses = (struct adm_responses){.clock = clock, .by_sm = &own->queue, .sm_count = 1};
    ADM_TRY(adm_client_create(&desc, clock, &own->responses, 0, client, error));
    if (desc.lsu != NULL && !adm_lsu_claim(desc.lsu, &(*client)->lsu_sender)) {
        adamem_client_destroy(*client);
        *client = NULL;
        return adm_fail(error, ADAMEM_INVALID,
                        "client: its load/store unit already has an SM or a client");
    }
    return ADAMEM_OK;
}

void adamem_client_destroy(struct adamem_client *client)
{
    if (client != NULL) {
        adm_clock_release(client->domain->clock);
    }
}

static enum adamem_status admit(const struct adamem_client *client,
                                const struct adamem_access *given, struct adamem_access *access,
                                struct adamem_error *error)
{
    (void)adm_struct_in(access, sizeof *access, given);
    ADM_TRY(adm_access_check(&client->desc, access, error));
    return adm_client_free_places(client) != 0 ? ADAMEM_OK
                                               : adm_fail(error, ADAMEM_BUSY, "the queue is full");
}

enum adamem_status adamem_client_send(struct adamem_client *client,
                                      const struct adamem_access *given, struct adamem_error *error)
{
    struct adamem_access access;
    ADM_TRY(admit(client, given, &access, error));
    (void)adm_client_send(client, &access);
    return ADAMEM_OK;
}

bool adamem_client_can_send(const struct adamem_client *client, const struct adamem_access *given)
{
    struct adamem_access access;
    return admit(client, given, &access, NULL) == ADAMEM_OK;
}

bool adamem_client_peek(const struct adamem_client *client, struct adamem_response *response)
{
    return adm_responses_peek(client->responses, ADAMEM_ANY_SM, response);
}

bool adamem_client_pop(struct adamem_client *client, struct adamem_response *response)
{
    return adm_responses_pop(client->responses, ADAMEM_ANY_SM, response);
}
