/*
 * The load/store unit, as an SM or a client drives it. <adamem/lsu.h> describes the hardware.
 *
 * A client calls adm_lsu_submit(), and the unit then keeps its own time. An SM fills the queues in
 * place, and steps the unit together with its warp schedulers.
 */
#ifndef ADM_LSU_H
#define ADM_LSU_H

#include "engine/part.h"
#include "engine/profile.h"
#include "sm/lanes.h"

#include <adamem/lsu.h>

enum { ADM_MAX_LSU_QUEUES = 16, ADM_HOST_HINT_BYTES = 4 * ADM_HOST_LINE_BYTES };

/* What the unit remembers of an access until it is answered. */
struct adm_lsu_ticket {
    /* These three are the sender's, and come back unchanged. */
    void *owner;
    const struct adm_decoded *decoded;
    uint64_t number;

    struct adamem_site *site; /* or NULL */
    uint64_t issued;          /* the cycle from which its latency counts */
};

/* Whoever sends accesses to the unit. None of these functions may submit one. */
struct adm_lsu_sender {
    /* An access is answered, in a cycle that may lie ahead. */
    void (*answered)(struct adm_lsu_sender *sender, const struct adm_lsu_ticket *ticket,
                     uint64_t cycle, enum adamem_level level);
    /* An access has left a queue, which therefore has room. */
    void (*dequeued)(struct adm_lsu_sender *sender, const struct adm_lsu_ticket *ticket,
                     uint32_t queue, uint64_t cycle);
    /* NULL for a client. Tells an SM that L1 no longer stalls the unit. */
    void (*resumed)(struct adm_lsu_sender *sender);
    struct adm_profile *profile; /* needed if any ticket has a site */
};

/* The way that an instruction takes through the unit. From ADM_LSU_L1 on, L1 takes part. */
enum adm_lsu_path {
    ADM_LSU_SHARED,
    ADM_LSU_NO_MEMORY, /* a shuffle, or an access whose lanes are all predicated off */
    ADM_LSU_L1,        /* a global or local access */
    ADM_LSU_FENCE,
    ADM_LSU_INVALIDATE
};

struct adm_lsu_entry {
    uint64_t ready;  /* the first cycle in which it can leave its queue */
    uint64_t serial; /* its place in the order of arrival */
    struct adm_lsu_ticket ticket;
    uint8_t path;
    bool register_address;
    bool in_rows; /* a global access has `rows` that are spans, and `banks`, in place of lanes */
    struct adm_bank_cycles banks; /* of a shared access */
    uint32_t local_slot;          /* which of the GPU's warps owns a local access */
    struct adamem_access access;
    uint64_t *lanes; /* room for a copy of the access's */
    void *host_hint; /* what the sender will need when it is answered; may be NULL */
    struct adm_rows rows;
};

/* A circular buffer. */
struct adm_lsu_queue {
    /* Its head's, or ADAMEM_NEVER and 0 while it is empty. */
    uint64_t ready;
    uint64_t serial;
    struct adm_lsu_entry *head;
    struct adm_lsu_entry *tail;
    struct adm_lsu_entry *entries;
    struct adm_lsu_entry *end;
    uint64_t free; /* the first cycle in which another access can be ready */
    uint32_t count;
};

/* A line in flight. An access's first also holds what follows, and stays until all are back. */
struct adm_lsu_line {
    struct adamem_request request; /* its `origin` is the access's first line */
    struct adm_lsu_ticket ticket;
    uint64_t answered_ps;
    uint32_t lines_left;
    uint8_t level;
};

struct adamem_lsu {
    uint64_t next_start; /* when it next has something to do; ADAMEM_NEVER if that is not known */
    uint64_t free;       /* the first cycle in which it takes another access */
    struct adm_lsu_queue *winner; /* the queue that goes next, if any has an access */
    uint64_t serial;
    bool stalled; /* L1 has not taken all the lines of the last access */
    bool refused; /* and has asked for no more until it wakes the unit */
    struct adm_lsu_sender *sender;
    struct adm_domain *domain;
    struct adamem_lsu_desc desc;
    struct adm_lsu_counters counters;

    /* The last global or local access. */
    struct adamem_line *lines;
    uint32_t line_count;
    uint32_t lines_sent;
    uint32_t tag_cycles;
    uint64_t started;
    struct adamem_request request; /* what its lines have in common */

    ADM_POOL(struct adm_lsu_line) in_flight;
    uint32_t lines_in_flight;
    struct adamem_request host_expected;
    uint64_t host_line_mask;
    struct adamem_port port;
    struct adamem_link timer; /* only under a client */
    struct adm_lsu_queue *queues;
};

/* Makes `sender`, which must stay in place, the unit's first. False if it has one already. */
bool adm_lsu_claim(struct adamem_lsu *lsu, struct adm_lsu_sender *sender);

/* In a whole GPU, the SM and a client take turns. The other's accesses must all be answered. */
static inline void adm_lsu_use(struct adamem_lsu *lsu, struct adm_lsu_sender *sender)
{
    lsu->sender = sender;
}

static inline const struct adamem_lsu_desc *adm_lsu_desc(const struct adamem_lsu *lsu)
{
    return &lsu->desc;
}

static inline bool adm_lsu_has_room(const struct adamem_lsu *lsu, uint32_t queue)
{
    return lsu->queues[queue].count < lsu->desc.queue_entries;
}

/* For a client. */

/*
 * Queues a valid global or shared access, for which there is room, no earlier than `cycle`. Returns
 * the cycle from which it can leave the queue. It may be dequeued and answered before this returns.
 */
uint64_t adm_lsu_submit(struct adamem_lsu *lsu, uint32_t queue, const struct adamem_access *access,
                        const struct adm_lsu_ticket *ticket, uint64_t cycle);
/* Performs a fence, issued in `cycle`, that has nothing left to wait for. Returns when it ends. */
uint64_t adm_lsu_fence(struct adamem_lsu *lsu, enum adamem_scope scope, uint64_t cycle);
/*
 * Performs a valid access or fence without timing, and returns the deepest level that it reached.
 * If `counted`, the counters, the observer and `site` (or NULL) see it.
 */
enum adamem_level adm_lsu_touch(struct adamem_lsu *lsu, const struct adamem_access *access,
                                bool counted, struct adamem_site *site);

/* For an SM. */

/* The entry to fill in for adm_lsu_enqueue(). It still holds an earlier access. */
static inline struct adm_lsu_entry *adm_lsu_tail(const struct adamem_lsu *lsu, uint32_t queue)
{
    return lsu->queues[queue].tail;
}

/* Returns the cycle from which the entry can leave the queue. */
uint64_t adm_lsu_enqueue(struct adamem_lsu *lsu, uint32_t index, uint64_t cycle);
/* Does what is due at `next_start`. */
void adm_lsu_step(struct adamem_lsu *lsu, uint64_t cycle);
/* Has the host load the tags that an untimed access will need. */
void adm_host_expect_touch_of(struct adamem_lsu *lsu, uint64_t address);
/* As adm_lsu_touch(). */
enum adamem_level adm_lsu_touch_entry(struct adamem_lsu *lsu, const struct adm_lsu_entry *entry,
                                      bool counted);

/* Whether that step reaches L1, and so must wait until the clock is at its cycle. */
static inline bool adm_lsu_step_reaches_l1(const struct adamem_lsu *lsu)
{
    return lsu->stalled || lsu->winner->head->path >= ADM_LSU_L1;
}

#endif
