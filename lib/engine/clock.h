/*
 * The clock as parts see it. Each frequency is a domain with a timing wheel of its own, so an
 * event costs the same however far away it is and an idle cycle costs nothing.
 */
#ifndef ADM_CLOCK_H
#define ADM_CLOCK_H

#include "engine/queue.h"
#include "support/bits.h"

#include <adamem/clock.h>

enum {
    ADM_WHEEL_SLOTS = 64 * 64,
    ADM_MAX_DOMAINS = 8,
    /*
     * A port may be booked this many cycles ahead of the present, so that a burst takes one event
     * and not one for each request. It reorders only requests that are closer together than this.
     */
    ADM_BOOKING_CYCLES = 4
};

struct adm_domain {
    uint64_t edge; /* the first cycle at or after `edge_of_ps` */
    uint64_t edge_of_ps;
    uint64_t period_ps;   /* the whole part */
    uint64_t period_rest; /* and the rest, in 2^-32 ps */
    double cycles_per_ps;
    struct adamem_clock *clock;
    uint64_t base;       /* the wheel holds this cycle and those that follow */
    uint64_t next_cycle; /* of the earliest event, or ADAMEM_NEVER */
    uint64_t next_ps;
    double mhz;
    struct adm_queue far; /* events beyond the wheel */
    uint64_t far_cycle;   /* the earliest of them */
    uint64_t busy_words;
    uint64_t busy_slots[ADM_WHEEL_SLOTS / 64];
    struct adm_queue slots[ADM_WHEEL_SLOTS];
};

struct adamem_clock {
    uint64_t now_ps;
    struct adamem_observer observer;
    uint32_t domain_count;
    uint32_t holders; /* the arena is freed when the clock and all its parts are destroyed */
    struct adm_domain *domains[ADM_MAX_DOMAINS];
    struct adm_stock requests;
    struct adm_stock accesses; /* that wait in load/store units */
    struct adm_stock cells;    /* of ADM_HOST_LINE_BYTES */
    struct adm_arena arena;
};

/* Finds or makes the domain of a frequency. */
enum adamem_status adm_clock_domain(struct adamem_clock *clock, double mhz,
                                    struct adm_domain **domain, struct adamem_error *error);
/* Ends the making of a part: fails if the arena did, and otherwise keeps it until the release. */
enum adamem_status adm_clock_hold(struct adamem_clock *clock, struct adamem_error *error);
void adm_clock_release(struct adamem_clock *clock);
/* Runs the earliest cycle that has events, unless it is after `limit_ps`. False if it ran none. */
bool adm_clock_step(struct adamem_clock *clock, uint64_t limit_ps);

static inline uint64_t adm_time_of(const struct adm_domain *domain, uint64_t cycle)
{
    return cycle * domain->period_ps + (cycle >> 32) * domain->period_rest +
           ((cycle & UINT32_MAX) * domain->period_rest >> 32);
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

/* A duration in whole cycles, rounded up. */
uint64_t adm_cycles_of_ns(const struct adm_domain *domain, double ns);

/* Has `link->fire` called in `cycle`, which is not before the present, after earlier comers. */
static inline void adm_schedule(struct adm_domain *domain, struct adamem_link *link, uint64_t cycle)
{
    link->cycle = cycle;
    if (ADM_UNLIKELY(cycle - domain->base >= ADM_WHEEL_SLOTS)) {
        adm_queue_push(&domain->far, link);
        domain->far_cycle = adm_min(domain->far_cycle, cycle);
    } else {
        uint32_t slot = cycle % ADM_WHEEL_SLOTS;
        adm_queue_push(&domain->slots[slot], link);
        domain->busy_slots[slot / 64] |= UINT64_C(1) << slot % 64;
        domain->busy_words |= UINT64_C(1) << slot / 64;
    }
    if (cycle < domain->next_cycle) {
        domain->next_cycle = cycle;
        domain->next_ps = adm_time_of(domain, cycle);
    }
}

/* A timer is a link whose `cycle` is ADAMEM_NEVER while it is idle. Its `fire` resets that. */
static inline struct adamem_link adm_timer(void (*fire)(struct adamem_link *), void *owner)
{
    return (struct adamem_link){NULL, fire, owner, ADAMEM_NEVER};
}

void adm_unschedule(struct adm_domain *domain, struct adamem_link *link);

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

/* Schedules a request that its holder will handle in `fire`. */
static inline void adm_delay(struct adm_domain *domain, struct adamem_request *request,
                             void (*fire)(struct adamem_link *), void *owner, uint64_t cycle)
{
    request->link.fire = fire;
    request->link.owner = owner;
    adm_schedule(domain, &request->link, cycle);
}

void adm_clock_tell(const struct adamem_clock *clock, struct adamem_step *step);

/* Tells the observer, if there is one, of a step with the given fields. */
#define ADM_OBSERVE(clock, ...)                                                                    \
    do {                                                                                           \
        if (ADM_UNLIKELY((clock)->observer.step != NULL)) {                                        \
            adm_clock_tell(clock, &(struct adamem_step){__VA_ARGS__});                             \
        }                                                                                          \
    } while (0)

/* The same for a request that passes a station. */
#define ADM_OBSERVE_REQUEST(clock, request, ...)                                                   \
    ADM_OBSERVE(clock, .tag = (request)->tag, .address = (request)->address,                       \
                .op = (enum adamem_op)(request)->op, .sectors = (request)->sectors, __VA_ARGS__)

#endif
