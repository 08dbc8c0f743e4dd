#include "rigs/mock.h"

#include <string.h>

static uint64_t no_earlier_than_now(uint64_t time_ps)
{
    uint64_t now_ps = adamem_clock_now_ps(rig.clock);
    return time_ps > now_ps ? time_ps : now_ps;
}

void memory_answer(struct mock_memory *memory, size_t count)
{
    ck_assert_uint_le(memory->answered + count, memory->count);
    for (; count > 0; count--) {
        struct adamem_request *request = memory->lent[memory->answered++];
        request->time_ps = no_earlier_than_now(request->time_ps) + memory->latency_ps;
        request->level = ADAMEM_LEVEL_DRAM;
        request->reply->respond(request->reply->context, request);
    }
}

static bool memory_send(void *context, struct adamem_request *request)
{
    struct mock_memory *memory = context;
    for (size_t i = 0; i < memory->waiting_count; i++) {
        ck_assert_msg(memory->waiting[i] != request->reply, "a sender did not wait to be woken");
    }
    ck_assert_uint_lt(memory->count, MOCK_CAPACITY);
    memory->seen[memory->count] = *request;
    memory->seen[memory->count].time_ps = no_earlier_than_now(request->time_ps);
    memory->lent[memory->count++] = request;
    if (memory->refuses) {
        memory->waiting[memory->waiting_count++] = request->reply;
        return false;
    }
    if (!memory->holds) {
        memory_answer(memory, memory->count - memory->answered);
    }
    return true;
}

static void memory_touch(void *context, struct adamem_request *request)
{
    struct mock_memory *memory = context;
    memory->touches++;
    request->level = ADAMEM_LEVEL_DRAM;
}

void memory_init(struct mock_memory *memory, uint64_t latency_ps)
{
    memset(memory, 0, sizeof *memory);
    memory->latency_ps = latency_ps;
    memory->port = (struct adamem_port){.size = sizeof(struct adamem_port),
                                        .context = memory,
                                        .send = memory_send,
                                        .touch = memory_touch};
}

void memory_open(struct mock_memory *memory)
{
    memory->refuses = false;
    memory->holds = false;
    memory_answer(memory, memory->count - memory->answered);
    while (memory->waiting_count > 0) {
        const struct adamem_port *waiting = memory->waiting[--memory->waiting_count];
        waiting->wake(waiting->context);
    }
}

static void send_queued(struct mock_sender *sender)
{
    while (!sender->blocked && sender->sent < sender->count) {
        struct adamem_request *request = &sender->requests[sender->sent++];
        sender->blocked = !sender->below->send(sender->below->context, request);
    }
}

static void sender_respond(void *context, struct adamem_request *request)
{
    struct mock_sender *sender = context;
    ck_assert_ptr_eq(request, &sender->requests[request->tag]);
    ck_assert_msg(sender->answer_ps[request->tag] == ADAMEM_NEVER, "a second answer");
    sender->answer_ps[request->tag] = no_earlier_than_now(request->time_ps);
    sender->answered++;
}

static void sender_wake(void *context)
{
    struct mock_sender *sender = context;
    ck_assert_msg(sender->blocked, "woken without having been refused");
    sender->blocked = false;
    sender->wakes++;
    send_queued(sender);
}

void sender_init(struct mock_sender *sender, const struct adamem_port *below)
{
    memset(sender, 0, sizeof *sender);
    sender->below = below;
    sender->port = (struct adamem_port){.size = sizeof(struct adamem_port),
                                        .context = sender,
                                        .respond = sender_respond,
                                        .wake = sender_wake};
}

struct adamem_request line_request(enum adamem_op op, uint64_t address, unsigned sectors)
{
    struct adamem_request request = {
        .op = (uint8_t)op, .address = address, .sectors = (uint8_t)sectors};
    for (unsigned sector = 0; sector < LINE / SECTOR && op != ADAMEM_OP_LOAD; sector++) {
        if (sectors >> sector & 1) {
            request.bytes[sector / 2] |= (uint64_t)UINT32_MAX << (sector % 2 * SECTOR);
        }
    }
    return request;
}

size_t sender_send(struct mock_sender *sender, struct adamem_request request)
{
    size_t index = sender->count++;
    ck_assert_uint_lt(index, MOCK_CAPACITY);
    request.reply = &sender->port;
    request.tag = index;
    sender->requests[index] = request;
    sender->answer_ps[index] = ADAMEM_NEVER;
    send_queued(sender);
    return index;
}

size_t sender_load(struct mock_sender *sender, uint64_t address, unsigned sectors)
{
    return sender_send(sender, line_request(ADAMEM_OP_LOAD, address, sectors));
}

size_t sender_store(struct mock_sender *sender, uint64_t address, unsigned sectors)
{
    return sender_send(sender, line_request(ADAMEM_OP_STORE, address, sectors));
}

uint64_t sender_time_ps(struct mock_sender *sender, struct adamem_request request)
{
    uint64_t start_ps = adamem_clock_now_ps(rig.clock);
    size_t index = sender_send(sender, request);
    rig_drain();
    ck_assert_uint_ne(sender->answer_ps[index], ADAMEM_NEVER);
    /* Answers run ahead of the clock, and the next request should find the part idle. */
    rig_advance(no_earlier_than_now(sender->answer_ps[index]));
    return sender->answer_ps[index] - start_ps;
}

uint64_t sender_span_ps(const struct mock_sender *sender, size_t first)
{
    ck_assert_uint_eq(sender->answered, sender->count);
    return sender->answer_ps[sender->count - 1] - sender->answer_ps[first];
}

enum adamem_status mock_client(const struct adamem_port *port, struct adamem_lsu *lsu,
                               double clock_mhz, uint32_t entries, struct adamem_client **client)
{
    struct adamem_client_desc desc = {sizeof desc, entries, clock_mhz, LINE, SECTOR, port, lsu};
    return adamem_client_create(&desc, rig.clock, client, &rig.error);
}
