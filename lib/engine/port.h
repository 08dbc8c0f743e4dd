/* What parts need in order to use ports and requests. <adamem/port.h> gives the protocol. */
#ifndef ADM_PORT_H
#define ADM_PORT_H

#include "engine/host_cache.h"
#include "engine/queue.h"
#include "support/bits.h"

/* Whether the answer carries data. A store or a reduction is only acknowledged. */
static inline bool adm_returns_data(unsigned op)
{
    return op == ADAMEM_OP_LOAD || op == ADAMEM_OP_ATOMIC;
}

static inline bool adm_is_atomic(unsigned op)
{
    return op == ADAMEM_OP_ATOMIC || op == ADAMEM_OP_REDUCTION;
}

static inline void adm_respond(struct adamem_request *request, uint64_t time_ps)
{
    request->time_ps = time_ps;
    request->reply->respond(request->reply->context, request);
}

static inline void adm_wake(const struct adamem_port *sender)
{
    sender->wake(sender->context);
}

/*
 * A spare bit of a request's `cache`. The parts count a touch that has it, tell the observer of it,
 * and fill in its `l2_sectors` and `dram_sectors`, as if it had been sent.
 */
enum { ADM_COUNTED_TOUCH = 128 };

/* An untimed access. Below a port that takes none, everything counts as DRAM. */
static inline void adm_touch(const struct adamem_port *port, struct adamem_request *request)
{
    request->level = ADAMEM_LEVEL_DRAM;
    if (port->touch != NULL) {
        port->touch(port->context, request);
    }
}

/* A sender's buffer. While the receiver stalls on one request, later ones wait here. */
struct adm_sender {
    struct adamem_port port; /* for `reply` in the requests that it sends */
    const struct adamem_port *below;
    struct adm_queue waiting;
    bool stalled;
};

static inline struct adm_sender adm_sender_make(const struct adamem_port *below, void *context,
                                                void (*respond)(void *, struct adamem_request *),
                                                void (*wake)(void *))
{
    return (struct adm_sender){
        {sizeof(struct adamem_port), context, .respond = respond, .wake = wake}, .below = below};
}

static inline void adm_send(struct adm_sender *sender, struct adamem_request *request)
{
    request->reply = &sender->port;
    if (sender->stalled) {
        adm_queue_push(&sender->waiting, &request->link);
    } else {
        sender->stalled = !sender->below->send(sender->below->context, request);
    }
}

/* For the sender's `wake`. */
static inline void adm_send_waiting(struct adm_sender *sender)
{
    sender->stalled = false;
    while (!sender->stalled && sender->waiting.head != NULL) {
        struct adamem_link *oldest = adm_queue_pop(&sender->waiting);
        adm_host_prefetch(sender->waiting.head, sizeof(struct adamem_request));
        adm_send(sender, adm_request_of(oldest));
    }
}

/* Sets a request's line, sectors and bytes to those of a span, cut at the end of the line. */
static inline void adm_request_span(struct adamem_request *request, uint64_t address,
                                    uint64_t bytes, uint32_t line_bytes, uint32_t sector_bytes)
{
    uint32_t first = (uint32_t)address & (line_bytes - 1);
    uint32_t last = (uint32_t)adm_min(first + adm_max(bytes, 1), line_bytes) - 1;
    uint32_t shift = adm_lowest_bit(sector_bytes);
    request->address = address - first;
    request->sectors = (uint8_t)((2U << (last >> shift)) - (1U << (first >> shift)));
    /* In a line longer than the mask, one bit stands for several bytes. */
    shift =
        line_bytes > ADAMEM_MAX_LINE_BYTES ? adm_lowest_bit(line_bytes / ADAMEM_MAX_LINE_BYTES) : 0;
    first >>= shift;
    last >>= shift;
    uint64_t from = UINT64_MAX << first % 64;
    uint64_t up_to = UINT64_MAX >> (63 - last % 64);
    request->bytes[0] = request->bytes[1] = 0;
    request->bytes[first / 64] = from;
    request->bytes[last / 64] = first / 64 == last / 64 ? from & up_to : up_to;
}

#endif
