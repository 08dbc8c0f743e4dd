#include "gpu/client.h"

#include "cache/cache.h"
#include "engine/part.h"

/* One access, from its send until its response is popped. */
struct slot {
    struct adamem_request request; /* its link holds the slot in a door, the wheel or a box */
    struct door *door;
    struct slot *older; /* among all the responses that wait */
    struct slot *younger;
    struct adamem_site *site;
    uint64_t address; /* of its first active lane */
    uint64_t sent_ps;
    uint64_t cycle; /* in which it takes effect */
    uint32_t box;
    struct adamem_access access;
    uint64_t (*lanes)[ADAMEM_LANES]; /* from the client's pool, until the unit has taken them */
};

struct door {
    struct adm_lsu_feeder feeder;
    struct adamem_link timer;
    struct adamem_client *client;
    struct adm_door_desc desc;
    struct adm_queue unsent;
    uint32_t held;
    uint32_t in_flight;
    bool blocked;
    uint32_t queue;      /* of the load/store unit: they are used in turn */
    uint64_t last_cycle; /* which keeps them in order */
    struct adamem_port sender;
};

struct adamem_client {
    struct adamem_clock *clock;
    struct door *doors;
    struct adm_queue *boxes;
    struct slot *oldest;
    struct slot *youngest;
    struct adm_pool slots;
    struct adm_pool lanes;
    struct adm_profile *profile;
    uint64_t held;
    uint32_t box_count;
    uint32_t line_bytes;
    uint32_t sector_bytes;
};

static void on_answer_due(struct adamem_link *link)
{
    struct slot *slot = (struct slot *)link;
    struct door *door = slot->door;
    struct adamem_client *client = door->client;
    slot->request.time_ps = client->clock->now_ps;
    if (door->desc.lsu == NULL || slot->access.op == ADAMEM_OP_FENCE) {
        ADM_OBSERVE(client->clock, .station = ADAMEM_STATION_RETURN, .tag = slot->access.tag,
                    .time_ps = client->clock->now_ps, .unit = slot->access.sm,
                    .level = (enum adamem_level)slot->request.level);
    }
    adm_queue_push(&client->boxes[slot->box], link);
    slot->older = client->youngest;
    slot->younger = NULL;
    *(slot->older != NULL ? &slot->older->younger : &client->oldest) = slot;
    client->youngest = slot;
    if (--door->in_flight == 0 && door->unsent.head != NULL) {
        adm_arm(door->desc.domain, &door->timer, adm_now(door->desc.domain));
    }
}

static void answer(struct slot *slot, uint64_t cycle)
{
    adm_delay(slot->door->desc.domain, &slot->request, on_answer_due, NULL, cycle);
}

static void record(const struct slot *slot, uint64_t cycle)
{
    const struct adamem_request *request = &slot->request;
    struct adamem_site *site = slot->site;
    uint32_t sectors = adm_sector_count(request->sectors);
    site->requests++;
    site->bytes +=
        slot->access.sectors != 0 ? sectors * slot->door->client->sector_bytes : slot->access.bytes;
    site->sectors += sectors;
    site->l2_sectors += slot->access.entry == ADAMEM_ENTRY_CROSSBAR ? sectors : 0;
    site->dram_sectors += adm_sector_count(request->dram_sectors);
    adm_profile_answer(slot->door->client->profile, site,
                       adm_time_of(slot->door->desc.domain, cycle - slot->cycle));
}

static void on_respond(void *context, struct adamem_request *request)
{
    struct door *door = context;
    struct slot *slot = (struct slot *)request;
    uint64_t cycle = adm_max(adm_arrival(door->desc.domain, request->time_ps), slot->cycle);
    if (slot->site != NULL) {
        record(slot, cycle);
    }
    answer(slot, cycle);
}

static void on_done(struct adm_lsu_feeder *feeder, uint64_t token, uint64_t cycle,
                    enum adamem_level level)
{
    (void)feeder;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the token is this file's own pointer. */
    struct slot *slot = (struct slot *)(uintptr_t)token;
    slot->request.level = (uint8_t)level;
    answer(slot, cycle);
}

static void submit(struct door *door, struct slot *slot, uint64_t cycle)
{
    struct adm_lsu_order order = {.feeder = &door->feeder,
                                  .token = (uintptr_t)slot,
                                  .site = slot->site,
                                  .issued = slot->cycle,
                                  .register_address = true};
    door->feeder.profile = door->client->profile;
    door->last_cycle = adm_lsu_submit(door->desc.lsu, door->queue, &slot->access, &order,
                                      adm_max(cycle, door->last_cycle));
    door->queue = (door->queue + 1) % adm_lsu_desc(door->desc.lsu)->queues;
    if (slot->lanes != NULL) {
        adm_pool_give(&door->client->lanes, slot->lanes);
    }
}

static void send_all(struct door *door)
{
    struct adamem_lsu *lsu = door->desc.lsu;
    uint64_t now = adm_now(door->desc.domain);
    while (door->unsent.head != NULL && !door->blocked) {
        struct slot *slot = (struct slot *)door->unsent.head;
        bool fence = slot->access.op == ADAMEM_OP_FENCE;
        if (fence ? door->in_flight != 0
                  : lsu != NULL && !adm_lsu_has_room(lsu, door->queue, &door->feeder)) {
            return;
        }
        (void)adm_queue_pop(&door->unsent);
        door->in_flight++;
        uint64_t cycle = adm_max(now, slot->cycle);
        if (fence) {
            /* A fence's cost runs from its send, alongside what it waits for. */
            uint64_t end = lsu != NULL ? adm_lsu_fence(lsu, slot->access.scope, slot->cycle) : 0;
            answer(slot, adm_max(cycle, end));
        } else if (lsu != NULL) {
            submit(door, slot, cycle);
        } else {
            slot->request.time_ps = cycle > now ? adm_time_of(door->desc.domain, cycle) : 0;
            door->blocked = !door->desc.port->send(door->desc.port->context, &slot->request);
        }
    }
}

static void on_timer(struct adamem_link *timer)
{
    timer->cycle = ADAMEM_NEVER;
    send_all(timer->owner);
}

static void on_wake(void *context)
{
    struct door *door = context;
    door->blocked = false;
    send_all(door);
}

static void on_room(struct adm_lsu_feeder *feeder, uint32_t queue)
{
    (void)queue;
    struct door *door = (struct door *)feeder;
    adm_arm(door->desc.domain, &door->timer, adm_now(door->desc.domain));
}

void adm_client_request(const struct adamem_client *client, const struct adamem_access *access,
                        struct adamem_request *request)
{
    static const struct adamem_request empty;
    *request = empty;
    request->op = (uint8_t)access->op;
    request->cache = (uint8_t)access->cache;
    request->tag = access->tag;
    request->site = access->site;
    request->sm = access->sm;
    if (access->sectors == 0) {
        adm_request_span(request, access->address, access->bytes, client->line_bytes,
                         client->sector_bytes);
        return;
    }
    request->address = access->address & ~(uint64_t)(client->line_bytes - 1);
    for (uint32_t left = access->sectors; left != 0; left &= left - 1) {
        struct adamem_request sector;
        adm_request_span(&sector, adm_lowest_bit(left) * client->sector_bytes, client->sector_bytes,
                         client->line_bytes, client->sector_bytes);
        request->sectors |= sector.sectors;
        request->bytes[0] |= sector.bytes[0];
        request->bytes[1] |= sector.bytes[1];
    }
}

void adm_client_send(struct adamem_client *client, uint32_t index, uint32_t box,
                     const struct adamem_access *access, struct adamem_site *site)
{
    struct door *door = &client->doors[index];
    struct adm_domain *domain = door->desc.domain;
    struct slot *slot = adm_pool_take(&client->slots);
    slot->request.level = ADAMEM_LEVEL_NONE;
    if (door->desc.lsu == NULL && access->op != ADAMEM_OP_FENCE) {
        adm_client_request(client, access, &slot->request);
        slot->request.reply = &door->sender;
    }
    slot->door = door;
    slot->site = site;
    slot->address = adm_first_address(access);
    slot->sent_ps = client->clock->now_ps;
    slot->cycle = adm_now(domain) + (adm_time_of(domain, adm_now(domain)) == slot->sent_ps);
    slot->box = box;
    slot->access = *access;
    slot->access.lanes = NULL;
    slot->lanes = NULL;
    if (access->lanes != NULL && access->mask != 0 && access->op != ADAMEM_OP_FENCE) {
        slot->lanes = adm_pool_take(&client->lanes);
        slot->access.lanes = memcpy(slot->lanes, access->lanes, sizeof *slot->lanes);
    }
    if (door->unsent.head == NULL && !door->blocked) {
        adm_arm(domain, &door->timer, slot->cycle);
    }
    adm_queue_push(&door->unsent, &slot->request.link);
    door->held++;
    client->held++;
}

bool adm_client_has_room(const struct adamem_client *client, uint32_t door)
{
    return client->doors[door].held < client->doors[door].desc.entries;
}

static struct slot *first_in(const struct adamem_client *client, uint32_t box)
{
    if (box == ADAMEM_ANY_SM) {
        return client->oldest;
    }
    return box < client->box_count ? (struct slot *)client->boxes[box].head : NULL;
}

static bool show(const struct slot *slot, struct adamem_response *response)
{
    if (slot != NULL && response != NULL) {
        struct adamem_response shown = {.level = (enum adamem_level)slot->request.level,
                                        .tag = slot->access.tag,
                                        .time_ps = slot->request.time_ps,
                                        .sent_ps = slot->sent_ps,
                                        .address = slot->address,
                                        .op = slot->access.op,
                                        .sm = slot->access.sm};
        adm_struct_out(response, &shown, sizeof shown);
    }
    return slot != NULL;
}

bool adm_client_peek(const struct adamem_client *client, uint32_t box,
                     struct adamem_response *response)
{
    return show(first_in(client, box), response);
}

bool adm_client_pop(struct adamem_client *client, uint32_t box, struct adamem_response *response)
{
    struct slot *slot = first_in(client, box);
    if (!show(slot, response)) {
        return false;
    }
    /* The oldest of all is also the oldest of its box. */
    (void)adm_queue_pop(&client->boxes[slot->box]);
    *(slot->older != NULL ? &slot->older->younger : &client->oldest) = slot->younger;
    *(slot->younger != NULL ? &slot->younger->older : &client->youngest) = slot->older;
    slot->door->held--;
    client->held--;
    adm_pool_give(&client->slots, slot);
    return true;
}

uint64_t adm_client_held(const struct adamem_client *client)
{
    return client->held;
}

static const char *fault_for_lsu(const struct adamem_client *client,
                                 const struct adamem_access *access)
{
    if (access->space != ADAMEM_SPACE_GLOBAL && access->space != ADAMEM_SPACE_SHARED) {
        return "its space must be global or shared";
    }
    if (access->sectors != 0) {
        return "a sector mask is for the crossbar and the controllers";
    }
    if (access->mask != 0) {
        return adm_within(access->bytes, 1, ADM_MAX_LANE_BYTES) ? NULL
                                                                : "a lane takes 1 to 16 bytes";
    }
    uint64_t end = (access->address & (client->line_bytes - 1)) + access->bytes;
    bool fits = adm_within(access->bytes, 1, ADM_MAX_SPAN_BYTES) &&
                end <= ADAMEM_MAX_LINES * client->line_bytes;
    return fits ? NULL : "without a mask it takes 1 to 4096 bytes, in at most 64 lines";
}

static const char *fault_for_port(const struct adamem_client *client,
                                  const struct adamem_access *access)
{
    if (access->space != ADAMEM_SPACE_GLOBAL || access->mask != 0) {
        return "lanes and spaces other than global are for an SM";
    }
    if (access->sectors != 0) {
        return access->sectors >> client->line_bytes / client->sector_bytes
                   ? "it names a sector beyond the line"
                   : NULL;
    }
    uint32_t room = client->line_bytes - (uint32_t)(access->address & (client->line_bytes - 1));
    return adm_within(access->bytes, 1, room)
               ? NULL
               : "it must touch at least one byte, and stay within one line";
}

enum adamem_status adm_client_check(const struct adamem_client *client, bool for_lsu,
                                    const struct adamem_access *access, struct adamem_error *error)
{
    const char *fault = NULL;
    if (access->size == 0) {
        fault = "its size is not set";
    } else if ((unsigned)access->op > ADAMEM_OP_FENCE ||
               (unsigned)access->scope > ADAMEM_SCOPE_SYSTEM ||
               access->cache >= 2 * ADAMEM_CACHE_FETCH_LINE) {
        fault = "its operation, scope or cache operator is unknown";
    } else if (access->op != ADAMEM_OP_FENCE) {
        fault = for_lsu ? fault_for_lsu(client, access) : fault_for_port(client, access);
    }
    if (fault != NULL) {
        return adm_fail(error, ADAMEM_INVALID, "invalid access at 0x%llx: %s",
                        (unsigned long long)access->address, fault);
    }
    return ADAMEM_OK;
}

void adm_client_open(struct adamem_client *client, uint32_t index, const struct adm_door_desc *desc)
{
    struct door *door = &client->doors[index];
    door->feeder = (struct adm_lsu_feeder){.done = on_done, .room = on_room};
    door->timer = adm_timer(on_timer, door);
    door->client = client;
    door->desc = *desc;
    door->sender =
        (struct adamem_port){sizeof door->sender, door, .respond = on_respond, .wake = on_wake};
}

void adm_client_profile(struct adamem_client *client, struct adm_profile *profile)
{
    client->profile = profile;
}

enum adamem_status adm_client_create(struct adamem_clock *clock, uint32_t door_count,
                                     uint64_t entries, uint32_t box_count, uint32_t line_bytes,
                                     uint32_t sector_bytes, struct adamem_client **made,
                                     struct adamem_error *error)
{
    struct adm_arena *arena = &clock->arena;
    struct adamem_client client = {.clock = clock,
                                   .box_count = box_count,
                                   .line_bytes = line_bytes,
                                   .sector_bytes = sector_bytes};
    *made = NULL;
    ADM_REQUIRE("client", entries <= UINT32_MAX);
    struct adamem_client *place = adm_arena_take(arena, 1, sizeof client);
    client.doors = adm_arena_take(arena, door_count, sizeof *client.doors);
    client.boxes = adm_arena_take(arena, box_count, sizeof *client.boxes);
    client.slots = adm_pool_make(arena, (uint32_t)entries, sizeof(struct slot));
    client.lanes = adm_pool_make(arena, (uint32_t)entries, sizeof(uint64_t[ADAMEM_LANES]));
    ADM_TRY(adm_clock_hold(clock, error));
    *place = client;
    *made = place;
    return ADAMEM_OK;
}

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
    struct adm_door_desc door = {.entries = desc.entries, .port = desc.port, .lsu = desc.lsu};
    ADM_TRY(adm_clock_domain(clock, desc.clock_mhz, &door.domain, error));
    ADM_TRY(adm_client_create(clock, 1, desc.entries, 1, desc.line_bytes, desc.sector_bytes, client,
                              error));
    if (desc.lsu != NULL && !adm_lsu_claim(desc.lsu)) {
        adamem_client_destroy(*client);
        *client = NULL;
        return adm_fail(error, ADAMEM_INVALID,
                        "client: its load/store unit already has an SM or a client");
    }
    adm_client_open(*client, 0, &door);
    return ADAMEM_OK;
}

void adamem_client_destroy(struct adamem_client *client)
{
    if (client != NULL) {
        adm_clock_release(client->clock);
    }
}

static enum adamem_status admit(const struct adamem_client *client,
                                const struct adamem_access *given, struct adamem_access *access,
                                struct adamem_error *error)
{
    (void)adm_struct_in(access, sizeof *access, given);
    ADM_TRY(adm_client_check(client, client->doors->desc.lsu != NULL, access, error));
    return adm_client_has_room(client, 0) ? ADAMEM_OK
                                          : adm_fail(error, ADAMEM_BUSY, "the queue is full");
}

enum adamem_status adamem_client_send(struct adamem_client *client,
                                      const struct adamem_access *given, struct adamem_error *error)
{
    struct adamem_access access;
    ADM_TRY(admit(client, given, &access, error));
    adm_client_send(client, 0, 0, &access, NULL);
    return ADAMEM_OK;
}

bool adamem_client_can_send(const struct adamem_client *client, const struct adamem_access *given)
{
    struct adamem_access access;
    return admit(client, given, &access, NULL) == ADAMEM_OK;
}

bool adamem_client_peek(const struct adamem_client *client, struct adamem_response *response)
{
    return adm_client_peek(client, 0, response);
}

bool adamem_client_pop(struct adamem_client *client, struct adamem_response *response)
{
    return adm_client_pop(client, 0, response);
}
