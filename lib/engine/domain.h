/*
 * A clock domain: the cycles of one frequency, and the events that are due in them.
 *
 * Nothing ticks. A part asks to be called in some later cycle, and the domain jumps from one cycle
 * with events to the next, so an idle cycle costs nothing. Events wait in a timing wheel, which has
 * a slot for each of the next cycles; the few that lie further ahead wait in a list.
 *
 * A cycle first runs the events that came over wires, in the order of the wires' ranks, and then
 * the others in the order in which they were scheduled. It therefore makes no difference how long
 * before its cycle a message was handed over.
 */
#ifndef ADM_DOMAIN_H
#define ADM_DOMAIN_H

#include "engine/queue.h"
#include "support/bits.h"

enum { ADM_WHEEL_SLOTS = 1024 };

enum adm_event_kind { ADM_RANKED_EVENT, ADM_PLAIN_EVENT, ADM_EVENT_KINDS };

struct adm_domain {
    /* These never change, so any partition may read them. */
    struct adamem_clock *clock;
    uint32_t partition;
    double mhz;
    double cycles_per_ps;
    uint64_t period; /* in 2^-32 ps */
    char end_of_host_line[24];

    uint64_t next_cycle; /* no event is earlier; ADAMEM_NEVER if there is none */
    uint64_t next_ps;
    uint64_t edge; /* the first cycle at or after `edge_of_ps` */
    uint64_t edge_of_ps;
    uint64_t wheel_end;                       /* events from this cycle on are in `far` */
    uint64_t far_cycle;                       /* none of those is earlier */
    struct adamem_link *due[ADM_EVENT_KINDS]; /* of the cycle that is running, in their order */
    uint64_t busy_words;                      /* a bit for each of the next that is not zero */
    uint64_t busy_slots[ADM_WHEEL_SLOTS / 64];
    /* These lists have the newest first, so that adding an event touches no other. */
    struct adamem_link *far[ADM_EVENT_KINDS];
    struct adamem_link *slots[ADM_WHEEL_SLOTS][ADM_EVENT_KINDS];
};

/* The way of messages from one sender to one receiver. It is the `owner` of each of them. */
struct adm_wire {
    struct adm_domain *to;
    uint64_t rank; /* no other wire into that domain has the same */
    void (*arrive)(struct adamem_link *message);
    /* May be NULL. Hears of a message some time before it arrives, to prefetch for it. */
    void (*host_expect)(struct adamem_link *message);
};

/* Who sends. Within a cycle, wires rank by this and then by a number of the sender's choice. */
enum adm_wire_kind { ADM_CROSSBAR_WIRE, ADM_DISPATCH_WIRE, ADM_SM_WIRE, ADM_HOST_WIRE };

static inline uint64_t adm_wire_rank(enum adm_wire_kind kind, uint64_t number)
{
    return (uint64_t)kind << 56 | number;
}

/* The domain must be zeroed. */
void adm_domain_init(struct adm_domain *domain, double mhz);
void adm_unschedule(struct adm_domain *domain, struct adamem_link *link);
/* A duration in whole cycles, rounded up. */
uint64_t adm_cycles_of_ns(const struct adm_domain *domain, double ns);

static inline uint64_t adm_time_of(const struct adm_domain *domain, uint64_t cycle)
{
    return adm_multiply_fixed(cycle, domain->period);
}

/* The first cycle at or after a time. */
static inline uint64_t adm_cycle_at(const struct adm_domain *domain, uint64_t time_ps)
{
    uint64_t cycle = (uint64_t)(int64_t)((double)(int64_t)time_ps * domain->cycles_per_ps);
    /* The estimate is never too high, and seldom more than one too low. */
    cycle += adm_time_of(domain, cycle) < time_ps;
    while (ADM_UNLIKELY(adm_time_of(domain, cycle) < time_ps)) {
        cycle++;
    }
    return cycle;
}

static inline void adm_add_event(struct adm_domain *domain, struct adamem_link *link,
                                 uint64_t cycle, enum adm_event_kind kind)
{
    uint32_t slot = cycle % ADM_WHEEL_SLOTS;
    struct adamem_link **newest = &domain->slots[slot][kind];
    if (ADM_UNLIKELY(cycle >= domain->wheel_end)) {
        domain->far_cycle = adm_min(domain->far_cycle, cycle);
        newest = &domain->far[kind];
    } else {
        domain->busy_slots[slot / 64] |= UINT64_C(1) << slot % 64;
        domain->busy_words |= UINT64_C(1) << slot / 64;
    }
    link->cycle = cycle;
    link->next = *newest;
    *newest = link;
    if (cycle < domain->next_cycle) {
        domain->next_cycle = cycle;
        domain->next_ps = adm_time_of(domain, cycle);
    }
}

/* Has `link->fire` called in `cycle`, which is not before the present. */
static inline void adm_schedule(struct adm_domain *domain, struct adamem_link *link, uint64_t cycle)
{
    adm_add_event(domain, link, cycle, ADM_PLAIN_EVENT);
}

/* The same in the link's own `cycle`, and in the order of the wire that is its `owner`. */
static inline void adm_schedule_ranked(struct adm_domain *domain, struct adamem_link *link)
{
    adm_add_event(domain, link, link->cycle, ADM_RANKED_EVENT);
}

/* Schedules a request that its holder will handle in `fire`. */
static inline void adm_delay(struct adm_domain *domain, struct adamem_request *request,
                             void (*fire)(struct adamem_link *), void *owner, uint64_t cycle)
{
    request->link.fire = fire;
    request->link.owner = owner;
    adm_schedule(domain, &request->link, cycle);
}

/* A timer is a link whose `cycle` is ADAMEM_NEVER while it is idle. Its `fire` resets that. */
static inline struct adamem_link adm_timer(void (*fire)(struct adamem_link *), void *owner)
{
    return (struct adamem_link){NULL, fire, owner, ADAMEM_NEVER};
}

/* Makes a timer fire in `cycle`, unless it is set to fire earlier. */
static inline void adm_arm(struct adm_domain *domain, struct adamem_link *timer, uint64_t cycle)
{
    if (cycle < timer->cycle) {
        if (timer->cycle != ADAMEM_NEVER) {
            adm_unschedule(domain, timer);
        }
        adm_schedule(domain, timer, cycle);
    }
}

#endif
