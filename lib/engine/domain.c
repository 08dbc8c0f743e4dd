/* The timing wheel of a clock domain. */
#include "engine/domain.h"

#include "engine/host_cache.h"

void adm_domain_init(struct adm_domain *domain, double mhz)
{
    const double scale = 4294967296.0;
    double period = 1e6 / mhz;
    domain->mhz = mhz;
    domain->period_ps = (uint64_t)period;
    domain->period_fraction = (uint64_t)((period - (double)domain->period_ps) * scale);
    period = (double)domain->period_ps + (double)domain->period_fraction / scale;
    domain->cycles_per_ps = (1 - 1e-15) / period;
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

void adm_schedule_ranked(struct adm_domain *domain, struct adamem_link *link)
{
    struct adm_queue *queue = adm_event_queue(domain, link->cycle, ADM_RANKED_EVENT);
    uint64_t rank = rank_of(link);
    if (queue->head == NULL || queue == &domain->far[ADM_RANKED_EVENT] ||
        rank_of(queue->tail) <= rank) {
        adm_queue_push(queue, link);
        return;
    }
    struct adamem_link **at = &queue->head;
    while (rank_of(*at) <= rank) {
        at = &(*at)->next;
    }
    link->next = *at;
    *at = link;
}

static void remove_from(struct adm_queue *queue, const struct adamem_link *link)
{
    struct adamem_link *previous = NULL;
    for (struct adamem_link **at = &queue->head; *at != NULL; at = &previous->next) {
        if (*at == link) {
            *at = link->next;
            queue->tail = queue->tail == link ? previous : queue->tail;
            return;
        }
        previous = *at;
    }
}

static void mark_idle(struct adm_domain *domain, uint32_t slot)
{
    domain->busy_slots[slot / 64] &= ~(UINT64_C(1) << slot % 64);
    if (domain->busy_slots[slot / 64] == 0) {
        domain->busy_words &= ~(UINT64_C(1) << slot / 64);
    }
}

void adm_unschedule(struct adm_domain *domain, struct adamem_link *link)
{
    uint32_t slot = link->cycle % ADM_WHEEL_SLOTS;
    bool far = link->cycle >= domain->wheel_end;
    struct adm_queue *queues = far ? domain->far : domain->slots[slot];
    remove_from(&queues[ADM_RANKED_EVENT], link);
    remove_from(&queues[ADM_PLAIN_EVENT], link);
    if (queues[ADM_RANKED_EVENT].head != NULL || queues[ADM_PLAIN_EVENT].head != NULL) {
        return;
    }
    if (far) {
        domain->far_cycle = ADAMEM_NEVER;
    } else {
        mark_idle(domain, slot);
    }
}

/* The first cycle after `now` that has events in the wheel. */
static uint64_t next_in_wheel(const struct adm_domain *domain, uint64_t now)
{
    if (domain->busy_words == 0) {
        return ADAMEM_NEVER;
    }
    uint32_t start = now % ADM_WHEEL_SLOTS;
    uint64_t near = domain->busy_slots[start / 64] >> start % 64;
    if (near != 0) {
        return now + adm_lowest_bit(near);
    }
    uint64_t later = domain->busy_words & ~adm_low_bits(start / 64 + 1);
    uint32_t word = adm_lowest_bit(later != 0 ? later : domain->busy_words);
    uint32_t slot = word * 64 + adm_lowest_bit(domain->busy_slots[word]);
    return now + (slot - start) % ADM_WHEEL_SLOTS;
}

/* Far events enter the wheel as soon as it covers their cycles, so that they keep their order. */
static void extend_wheel(struct adm_domain *domain, uint64_t now)
{
    domain->wheel_end = now + ADM_WHEEL_SLOTS;
    if (domain->far_cycle >= domain->wheel_end) {
        return;
    }
    struct adm_queue ranked = domain->far[ADM_RANKED_EVENT];
    struct adm_queue plain = domain->far[ADM_PLAIN_EVENT];
    domain->far[ADM_RANKED_EVENT].head = domain->far[ADM_PLAIN_EVENT].head = NULL;
    domain->far_cycle = ADAMEM_NEVER;
    for (struct adamem_link *link; (link = adm_queue_pop(&ranked)) != NULL;) {
        adm_schedule_ranked(domain, link);
    }
    for (struct adamem_link *link; (link = adm_queue_pop(&plain)) != NULL;) {
        adm_schedule(domain, link, link->cycle);
    }
}

void adm_domain_run_cycle(struct adm_domain *domain)
{
    const uint64_t now = domain->next_cycle;
    domain->edge = now;
    domain->edge_of_ps = domain->next_ps;
    if (now + ADM_WHEEL_SLOTS / 2 > domain->wheel_end) {
        extend_wheel(domain, now);
    }
    struct adm_queue *queues = domain->slots[now % ADM_WHEEL_SLOTS];
    for (;;) {
        bool ranked = queues[ADM_RANKED_EVENT].head != NULL;
        struct adamem_link *link =
            adm_queue_pop(&queues[ranked ? ADM_RANKED_EVENT : ADM_PLAIN_EVENT]);
        if (link == NULL) {
            break;
        }
        adm_host_prefetch(link->next, sizeof(struct adamem_request));
        link->fire(link);
    }
    mark_idle(domain, now % ADM_WHEEL_SLOTS);
    uint64_t next = adm_min(next_in_wheel(domain, now), domain->far_cycle);
    domain->next_cycle = next;
    domain->next_ps = next == ADAMEM_NEVER ? ADAMEM_NEVER : adm_time_of(domain, next);
    adm_host_prefetch(domain->slots[next % ADM_WHEEL_SLOTS][ADM_PLAIN_EVENT].head,
                      sizeof(struct adamem_request));
}
