/*
 * A clock keeps the present time of one partition, and merges the events of its domains in time.
 * Parts on one clock call each other directly. Parts on different clocks exchange messages, which
 * wait in a mailbag until the partitions swap them: see partitions.h.
 */
#ifndef ADM_CLOCK_H
#define ADM_CLOCK_H

#include "engine/domain.h"
#include "support/arena.h"

#include <adamem/clock.h>

enum {
    ADM_MAX_DOMAINS = 8,
    /*
     * A port may be booked this many cycles ahead of the present, so that a burst takes one event
     * and not one for each request. It reorders only requests that are closer together than this.
     */
    ADM_BOOKING_CYCLES = 4
};

/*
 * Messages on their way to one partition. Only those of one wire must keep their order, so they are
 * spread over several queues, which the host can read from its memory side by side.
 */
enum { ADM_MAIL_QUEUES = 8 };

struct adm_mail {
    uint32_t filled; /* a bit for each queue that is not empty */
    uint64_t first_ps;
    struct adm_queue queues[ADM_MAIL_QUEUES];
};

/* What one thread has posted. */
struct adm_mailbag {
    struct adm_mail *mail; /* for each partition */
    uint32_t *receivers;   /* the partitions that have any */
    uint32_t receiver_count;
    char end_of_host_line[ADM_HOST_LINE_BYTES - 2 * sizeof(void *) - sizeof(uint32_t)];
};

struct adamem_clock {
    uint64_t now_ps;
    uint64_t pause_ps; /* where someone may next look at the parts, so that none runs past it */
    bool stopped;      /* a part has asked that time go no further than the present cycle */
    uint32_t partition;
    uint32_t domain_count;
    struct adm_domain *domains[ADM_MAX_DOMAINS];
    struct adm_mailbag *mailbag;
    struct adamem_observer observer;
    struct adm_arena_group host_warm; /* what its parts use all the time */

    /* The clocks of one GPU, and their parts, take their memory from the first one's arena. */
    struct adamem_clock *first;
    struct adm_arena arena;
    uint64_t observed_tag; /* see adm_next_tag() */
    uint32_t holders;      /* it is freed when that clock and all the parts are destroyed */
};

/* Finds or makes the domain of a frequency. */
enum adamem_status adm_clock_domain(struct adamem_clock *clock, double mhz,
                                    struct adm_domain **domain, struct adamem_error *error);
/* Ends the making of a part: fails if the arena did, and otherwise keeps it until the release. */
enum adamem_status adm_clock_hold(struct adamem_clock *clock, struct adamem_error *error);
void adm_clock_release(struct adamem_clock *clock);
/* Runs the events up to and including `end_ps`, or until it is stopped. Counts the cycles run. */
uint64_t adm_clock_run(struct adamem_clock *clock, uint64_t end_ps);

static inline struct adm_arena *adm_clock_arena(struct adamem_clock *clock)
{
    return &clock->first->arena;
}

/* Memory that a part uses for most requests. The host loads all of it when a window starts. */
static inline void *adm_host_take_warm(struct adamem_clock *clock, uint64_t count,
                                       size_t item_bytes)
{
    return adm_arena_take_in_group(adm_clock_arena(clock), &clock->host_warm, count, item_bytes);
}

/* The first cycle at or after the present. */
static inline uint64_t adm_now(struct adm_domain *domain)
{
    if (domain->edge_of_ps != domain->clock->now_ps) {
        domain->edge_of_ps = domain->clock->now_ps;
        domain->edge = adm_cycle_at(domain, domain->edge_of_ps);
    }
    return domain->edge;
}

/* The cycle in which something stamped `time_ps` takes effect: never in the past. */
static inline uint64_t adm_arrival(struct adm_domain *domain, uint64_t time_ps)
{
    return time_ps <= domain->clock->now_ps ? adm_now(domain) : adm_cycle_at(domain, time_ps);
}

/*
 * Books something that serves one user at a time, such as a port or a bus, and is next free at
 * `*free`. Returns when the turn starts.
 */
static inline uint64_t adm_book(uint64_t *free, uint64_t earliest, uint64_t duration)
{
    uint64_t start = adm_max(*free, earliest);
    *free = start + duration;
    return start;
}

/*
 * Sends a message that arrives in `cycle` of the wire's domain. From here on it belongs to the
 * receiver. To another partition it must take at least a window.
 */
static inline void adm_post(struct adamem_clock *from, struct adm_wire *wire,
                            struct adamem_link *message, uint64_t cycle)
{
    *message = (struct adamem_link){NULL, wire->arrive, wire, cycle};
    if (wire->to->clock == from) {
        adm_schedule_ranked(wire->to, message);
        return;
    }
    struct adm_mailbag *bag = from->mailbag;
    struct adm_mail *mail = &bag->mail[wire->to->partition];
    if (mail->filled == 0) {
        bag->receivers[bag->receiver_count++] = wire->to->partition;
        mail->first_ps = ADAMEM_NEVER;
    }
    mail->first_ps = adm_min(mail->first_ps, adm_time_of(wire->to, cycle));
    mail->filled |= 1U << wire->rank % ADM_MAIL_QUEUES;
    adm_queue_push(&mail->queues[wire->rank % ADM_MAIL_QUEUES], message);
}

#endif
