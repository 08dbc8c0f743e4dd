#include "engine/clock.h"

#include "support/error.h"

#include <stdlib.h>

enum adamem_status adamem_clock_create(struct adamem_clock **clock, struct adamem_error *error)
{
    *clock = calloc(1, sizeof **clock);
    if (*clock == NULL) {
        return adm_no_memory(error);
    }
    (*clock)->holders = 1;
    return ADAMEM_OK;
}

enum adamem_status adm_clock_hold(struct adamem_clock *clock, struct adamem_error *error)
{
    if (clock->arena.failed) {
        clock->arena.failed = false;
        return adm_no_memory(error);
    }
    clock->holders++;
    return ADAMEM_OK;
}

void adm_clock_release(struct adamem_clock *clock)
{
    if (--clock->holders == 0) {
        adm_arena_free(&clock->arena);
        free(clock);
    }
}

void adamem_clock_destroy(struct adamem_clock *clock)
{
    if (clock != NULL) {
        adm_clock_release(clock);
    }
}

enum adamem_status adm_clock_domain(struct adamem_clock *clock, double mhz,
                                    struct adm_domain **domain, struct adamem_error *error)
{
    if (clock == NULL) {
        return adm_fail(error, ADAMEM_INVALID, "a part needs a clock");
    }
    if (!(mhz >= 0.01 && mhz <= 1e6)) {
        return adm_fail(error, ADAMEM_INVALID, "a clock must run at 0.01 to 1000000 MHz");
    }
    for (uint32_t i = 0; i < clock->domain_count; i++) {
        if (clock->domains[i]->mhz == mhz) {
            *domain = clock->domains[i];
            return ADAMEM_OK;
        }
    }
    if (clock->domain_count == ADM_MAX_DOMAINS) {
        return adm_fail(error, ADAMEM_INVALID, "one clock holds at most %d frequencies",
                        ADM_MAX_DOMAINS);
    }
    struct adm_domain *made = adm_arena_take(&clock->arena, 1, sizeof *made);
    if (made == NULL) {
        clock->arena.failed = false;
        return adm_no_memory(error);
    }
    const double scale = 4294967296.0;
    double period = 1e6 / mhz;
    made->period_ps = (uint64_t)period;
    made->period_rest = (uint64_t)((period - (double)made->period_ps) * scale);
    period = (double)made->period_ps + (double)made->period_rest / scale;
    made->cycles_per_ps = (1 - 1e-15) / period;
    made->clock = clock;
    made->mhz = mhz;
    made->next_cycle = made->next_ps = made->far_cycle = ADAMEM_NEVER;
    *domain = clock->domains[clock->domain_count++] = made;
    return ADAMEM_OK;
}

uint64_t adm_cycles_of_ns(const struct adm_domain *domain, double ns)
{
    /* The margin keeps a whole number of cycles from being rounded up by its own rounding error. */
    return ns > 0 ? (uint64_t)(ns * domain->mhz / 1e3 + (1 - 1e-6)) : 0;
}

static void mark_idle(struct adm_domain *domain, uint32_t slot)
{
    domain->busy_slots[slot / 64] &= ~(UINT64_C(1) << slot % 64);
    if (domain->busy_slots[slot / 64] == 0) {
        domain->busy_words &= ~(UINT64_C(1) << slot / 64);
    }
}

static bool remove_from(struct adm_queue *queue, const struct adamem_link *link)
{
    struct adamem_link *previous = NULL;
    for (struct adamem_link **at = &queue->head; *at != NULL; at = &previous->next) {
        if (*at == link) {
            *at = link->next;
            queue->tail = queue->tail == link ? previous : queue->tail;
            return true;
        }
        previous = *at;
    }
    return false;
}

void adm_unschedule(struct adm_domain *domain, struct adamem_link *link)
{
    uint32_t slot = link->cycle % ADM_WHEEL_SLOTS;
    if (remove_from(&domain->slots[slot], link)) {
        if (domain->slots[slot].head == NULL) {
            mark_idle(domain, slot);
        }
        return;
    }
    (void)remove_from(&domain->far, link);
    domain->far_cycle = ADAMEM_NEVER;
    for (const struct adamem_link *at = domain->far.head; at != NULL; at = at->next) {
        domain->far_cycle = adm_min(domain->far_cycle, at->cycle);
    }
}

static uint64_t first_in_wheel(const struct adm_domain *domain)
{
    if (domain->busy_words == 0) {
        return ADAMEM_NEVER;
    }
    uint32_t start = domain->base % ADM_WHEEL_SLOTS;
    uint64_t near = domain->busy_slots[start / 64] >> start % 64;
    if (near != 0) {
        return domain->base + adm_lowest_bit(near);
    }
    uint64_t later = domain->busy_words & ~adm_low_bits(start / 64 + 1);
    uint32_t word = adm_lowest_bit(later != 0 ? later : domain->busy_words);
    uint32_t slot = word * 64 + adm_lowest_bit(domain->busy_slots[word]);
    return domain->base + (slot - start) % ADM_WHEEL_SLOTS;
}

/* Those still beyond the wheel go back, so each is looked at once for each turn of it. */
static void bring_far_events(struct adm_domain *domain)
{
    struct adm_queue far = domain->far;
    domain->far.head = NULL;
    domain->far_cycle = ADAMEM_NEVER;
    for (struct adamem_link *link; (link = adm_queue_pop(&far)) != NULL;) {
        adm_schedule(domain, link, link->cycle);
    }
}

static void run_cycle(struct adm_domain *domain)
{
    domain->edge = domain->base = domain->next_cycle;
    domain->edge_of_ps = domain->clock->now_ps = domain->next_ps;
    if (domain->far_cycle <= domain->base) {
        bring_far_events(domain);
    }
    uint32_t slot = domain->base % ADM_WHEEL_SLOTS;
    struct adm_queue *events = &domain->slots[slot];
    for (struct adamem_link *link; (link = adm_queue_pop(events)) != NULL;) {
        adm_prefetch_link(events->head);
        link->fire(link);
    }
    mark_idle(domain, slot);
    domain->next_cycle = adm_min(first_in_wheel(domain), domain->far_cycle);
    domain->next_ps =
        domain->next_cycle == ADAMEM_NEVER ? ADAMEM_NEVER : adm_time_of(domain, domain->next_cycle);
    adm_prefetch_link(domain->slots[domain->next_cycle % ADM_WHEEL_SLOTS].head);
}

bool adm_clock_step(struct adamem_clock *clock, uint64_t limit_ps)
{
    struct adm_domain *first = NULL;
    uint64_t first_ps = ADAMEM_NEVER;
    for (uint32_t i = 0; i < clock->domain_count; i++) {
        if (clock->domains[i]->next_ps < first_ps) {
            first = clock->domains[i];
            first_ps = first->next_ps;
        }
    }
    if (first == NULL || first_ps > limit_ps) {
        return false;
    }
    run_cycle(first);
    return true;
}

enum adamem_status adamem_clock_advance(struct adamem_clock *clock, uint64_t time_ps)
{
    if (time_ps < clock->now_ps || time_ps > ADAMEM_MAX_TIME_PS) {
        return ADAMEM_INVALID;
    }
    while (adm_clock_step(clock, time_ps)) {
    }
    clock->now_ps = time_ps;
    return ADAMEM_OK;
}

void adamem_clock_drain(struct adamem_clock *clock)
{
    while (adm_clock_step(clock, ADAMEM_NEVER)) {
    }
}

uint64_t adamem_clock_now_ps(const struct adamem_clock *clock)
{
    return clock->now_ps;
}

uint64_t adamem_clock_next_event_ps(const struct adamem_clock *clock)
{
    uint64_t first_ps = ADAMEM_NEVER;
    for (uint32_t i = 0; i < clock->domain_count; i++) {
        first_ps = adm_min(first_ps, clock->domains[i]->next_ps);
    }
    return first_ps;
}

void adamem_clock_observe(struct adamem_clock *clock, const struct adamem_observer *observer)
{
    (void)adm_struct_in(&clock->observer, sizeof clock->observer, observer);
}

void adm_clock_tell(const struct adamem_clock *clock, struct adamem_step *step)
{
    step->size = sizeof *step;
    clock->observer.step(clock->observer.context, step);
}

const char *adamem_station_name(enum adamem_station station)
{
    static const char *const names[] = {
        "issue",   "register read", "coalescer", "shared memory", "L1",   "TLB",   "crossbar",
        "L2",      "controller",    "precharge", "activate",      "read", "write", "refresh",
        "L2 fill", "L1 fill",       "return"};
    return (size_t)station < ADM_COUNT(names) ? names[station] : "unknown";
}
