/*
 * How parts meet. A port is one end of a link; a part's own comes from adamem_<part>_port(), and
 * user code makes one by filling in the functions of its side.
 *
 *   sender   below->send(request)     ->  receiver
 *            <-  request->reply->wake()          only if `send` returned false
 *            <-  request->reply->respond(request)   exactly once
 *
 * The sender owns a request's memory and lends it from `send` until `respond`. A response is never
 * refused: whoever sends a request has room for its answer. Both directions may run ahead of the
 * clock, and `time_ps` says when the request arrives or the answer takes effect.
 *
 * <adamem/client.h> drives any port by sending and polling, without these callbacks.
 */
#ifndef ADAMEM_PORT_H
#define ADAMEM_PORT_H

#include <adamem/adamem.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The most that a request's masks can describe. */
#define ADAMEM_MAX_LINE_BYTES 128
#define ADAMEM_MAX_SECTORS 8

/* Private to the part that holds a request, which queues or schedules it by this. Never grows. */
struct adamem_link {
    struct adamem_link *next;
    void (*fire)(struct adamem_link *link);
    void *owner;
    uint64_t cycle;
};

/*
 * Part of one line, on its way down or back. Zero it before filling it. A cache keeps a request
 * that missed, and sends one of its own. It never grows: `space` and `cache` have spare bits.
 */
struct adamem_request {
    struct adamem_link link;
    const struct adamem_port *reply; /* the sender's port */
    uint64_t address;                /* of the line; a TLB replaces it with the physical one */
    uint64_t time_ps;                /* anything in the past means now */
    uint8_t op;                      /* enum adamem_op, but not a fence */
    uint8_t cache;                   /* enum adamem_cache_flag */
    uint8_t sectors;                 /* bit i: sector i of the line */
    uint8_t level;                   /* in the response: enum adamem_level */
    uint8_t l2_sectors;              /* in the response: the sectors that L1 sent on */
    uint8_t dram_sectors;            /* in the response: the sectors that L2 had to read */
    uint8_t space;                   /* enum adamem_space: global or local */
    uint8_t conflicts;               /* of an atomic: the most lanes on one address, less one */
    uint64_t bytes[2];               /* bit i: byte i of the line is written */
    uint64_t tag;                    /* passed on to the requests that this one causes */
    uint64_t site;                   /* the PC or source line */
    uint32_t sm;
    uint32_t route;                        /* private to the crossbar */
    const struct adamem_port *route_reply; /* likewise */
    void *note;   /* for the sender. A part that passes a request on puts it back afterwards */
    void *origin; /* for whoever made the request; no other part changes it */
};

struct adamem_port {
    uint32_t size;
    void *context;

    /*
     * The receiver's side. `send` always takes the request. False means that the receiver has
     * stalled on it, and that its sender must send nothing more until woken. `send` may respond
     * before it returns, but must not wake.
     */
    bool (*send)(void *context, struct adamem_request *request);
    /* An immediate, untimed access, which sets `level` and keeps nothing. May be NULL. */
    void (*touch)(void *context, struct adamem_request *request);

    /* The sender's side. `wake` may send at once; `respond` must leave that for later. */
    void (*respond)(void *context, struct adamem_request *request);
    void (*wake)(void *context);

    /* For speed alone: a receiver hears that such a request may soon be sent. May be NULL. */
    void (*expect)(void *context, const struct adamem_request *request);
};

#ifdef __cplusplus
}
#endif

#endif
