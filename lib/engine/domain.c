/* The timing wheel of a clock domain, and the loop that runs the wheels of one clock. */
#include "engine/domain.h"

#include "engine/clock.h"
#include "engine/host_cache.h"

void adm_domain_init(struct adm_domain *domain, double mhz)
{
    const double scale = 4294967296.0;
    domain->mhz = mhz;
    domain->period = (uint64_t)(1e6 / mhz * scale);
    domain->cycles_per_ps = (1 - 1e-15) / ((double)domain->period / scale);
    domain->next_cycle = domain->next_ps = domain->far_cycle = ADAMEM_NEVER;
}

uint64_t adm_cycles_of_ns(const struct adm_domain *domain, double ns)
{
    /* The margin keeps a whole number of cycles from being rounded up by its own rounding error. */
    return ns > 0 ? (uint64_t)(ns * domain->mhz / 1e3 + (1 - 1e-6)) : 0;
}

static uint64_t rank_of(const struct adamem_link *link)
{
    return ((const struct adm_wire *)link->owner)->rank;
}

static void mark_idle(struct adm_domain *domain, uint32_t slot)
{
    domain->busy_slots[slot / 64] &= ~(UINT64_C(1) << slot % 64);
    domain->busy_words &= ~((uint64_t)(domain->busy_slots[slot / 64] == 0) << slot / 64);
}

static bool remove_from(struct adamem_link **list, const struct adamem_link *link)
{
    for (; *list != NULL; list = &(*list)->next) {
        if (*list == link) {
            *list = link->next;
            return true;
        }
    }
    return false;
}

static bool remove_from_either(struct adamem_link **lists, const struct adamem_link *link)
{
    return remove_from(&lists[ADM_RANKED_EVENT], link) ||
           remove_from(&lists[ADM_PLAIN_EVENT], link);
}

void adm_unschedule(struct adm_domain *domain, struct adamem_link *link)
{
    uint32_t slot = link->cycle % ADM_WHEEL_SLOTS;
    bool far = link->cycle >= domain->wheel_end;
    struct adamem_link **lists = far ? domain->far : domain->slots[slot];
    if (!remove_from_either(lists, link)) {
        (void)remove_from_either(domain->due, link);
    }
    if (lists[ADM_RANKED_EVENT] != NULL || lists[ADM_PLAIN_EVENT] != NULL) {
        return;
    }
    if (far) {
        domain->far_cycle = ADAMEM_NEVER;
    } else {
        mark_idle(domain, slot);
    }
}

/* The first cycle after `now` that has events. */
static inline uint64_t next_busy_cycle(const struct adm_domain *domain, uint64_t now)
{
    enum { WORDS = ADM_WHEEL_SLOTS / 64 };
    const uint32_t word = now % ADM_WHEEL_SLOTS / 64;
    uint64_t busy = domain->busy_slots[word] >> now % 64;
    if (busy != 0) {
        return now + adm_lowest_bit(busy);
    }
    if (domain->busy_words == 0) {
        return domain->far_cycle;
    }
    uint64_t twice_round = domain->busy_words << WORDS | domain->busy_words;
    uint32_t ahead = 1 + adm_lowest_bit(twice_round >> (word + 1));
    return (now / 64 + ahead) * 64 + adm_lowest_bit(domain->busy_slots[(word + ahead) % WORDS]);
}

/* Empties a list that has the newest first, and returns it with the oldest first. */
static inline struct adamem_link *take_in_order_of_age(struct adamem_link **newest)
{
    struct adamem_link *oldest = NULL;
    for (struct adamem_link *link = *newest, *older; link != NULL; link = older) {
        older = link->next;
        link->next = oldest;
        oldest = link;
    }
    *newest = NULL;
    return oldest;
}

/* Far events enter the wheel as soon as it covers their cycles, so that they keep their order. */
static void extend_wheel(struct adm_domain *domain, uint64_t now)
{
    domain->wheel_end = now + ADM_WHEEL_SLOTS;
    if (domain->far_cycle >= domain->wheel_end) {
        return;
    }
    domain->far_cycle = ADAMEM_NEVER;
    for (enum adm_event_kind kind = ADM_RANKED_EVENT; kind < ADM_EVENT_KINDS; kind++) {
        struct adm_queue far = {take_in_order_of_age(&domain->far[kind]), NULL};
        for (struct adamem_link *link; (link = adm_queue_pop(&far)) != NULL;) {
            adm_add_event(domain, link, link->cycle, kind);
        }
    }
}

/* Sorts a slot's ranked events in among those that are due. Within a rank, the older goes first. */
static void sort_in(struct adamem_link **due, struct adamem_link **newest)
{
    struct adm_queue added = {take_in_order_of_age(newest), NULL};
    struct adamem_link **at = due;
    uint64_t last_rank = 0;
    for (struct adamem_link *link; (link = adm_queue_pop(&added)) != NULL;) {
        uint64_t rank = rank_of(link);
        at = rank >= last_rank ? at : due;
        while (*at != NULL && rank_of(*at) <= rank) {
            at = &(*at)->next;
        }
        link->next = *at;
        *at = link;
        at = &link->next;
        last_rank = rank;
    }
}

/* Takes the next event of the cycle that is running, whose events may add more to its slot. */
static inline struct adamem_link *take_event(struct adamem_link **due, struct adamem_link **slot)
{
    struct adamem_link *link = slot[ADM_RANKED_EVENT];
    if (link != NULL) {
        if (link->next == NULL && due[ADM_RANKED_EVENT] == NULL) {
            slot[ADM_RANKED_EVENT] = NULL;
            return link;
        }
        sort_in(&due[ADM_RANKED_EVENT], &slot[ADM_RANKED_EVENT]);
    }
    if ((link = due[ADM_RANKED_EVENT]) != NULL) {
        due[ADM_RANKED_EVENT] = link->next;
    } else if ((link = due[ADM_PLAIN_EVENT]) != NULL ||
               (link = take_in_order_of_age(&slot[ADM_PLAIN_EVENT])) != NULL) {
        due[ADM_PLAIN_EVENT] = link->next;
    }
    return link;
}

static inline void run_cycle(struct adm_domain *domain)
{
    const uint64_t now = domain->next_cycle;
    domain->edge = now;
    domain->edge_of_ps = domain->next_ps;
    if (now + ADM_WHEEL_SLOTS / 2 > domain->wheel_end) {
        extend_wheel(domain, now);
    }
    struct adamem_link **slot = domain->slots[now % ADM_WHEEL_SLOTS];
    for (struct adamem_link *link; (link = take_event(domain->due, slot)) != NULL;) {
        link->fire(link);
    }
    mark_idle(domain, now % ADM_WHEEL_SLOTS);
    uint64_t next = next_busy_cycle(domain, now);
    domain->next_cycle = next;
    domain->next_ps = next == ADAMEM_NEVER ? ADAMEM_NEVER : adm_time_of(domain, next);
    adm_host_prefetch(domain->slots[next % ADM_WHEEL_SLOTS][ADM_PLAIN_EVENT],
                      sizeof(struct adamem_request));
}

uint64_t adm_clock_run(struct adamem_clock *clock, uint64_t end_ps)
{
    uint64_t cycles = 0;
    for (clock->stopped = false; !clock->stopped && clock->domain_count != 0; cycles++) {
        struct adm_domain *earliest = clock->domains[0];
        for (uint32_t i = 1; i < clock->domain_count; i++) {
            earliest =
                clock->domains[i]->next_ps < earliest->next_ps ? clock->domains[i] : earliest;
        }
        if (earliest->next_ps > end_ps) {
            break;
        }
        clock->now_ps = earliest->next_ps;
        run_cycle(earliest);
    }
    return cycles;
}
