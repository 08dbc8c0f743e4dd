/* Making and running a clock. */
#include "engine/clock.h"

#include "support/error.h"

#include <stdlib.h>

enum adamem_status adamem_clock_create(struct adamem_clock **clock, struct adamem_error *error)
{
    *clock = calloc(1, sizeof **clock);
    if (*clock == NULL) {
        return adm_no_memory(error);
    }
    (*clock)->first = *clock;
    (*clock)->holders = 1;
    return ADAMEM_OK;
}

enum adamem_status adm_clock_hold(struct adamem_clock *clock, struct adamem_error *error)
{
    if (clock->first->arena.failed) {
        clock->first->arena.failed = false;
        return adm_no_memory(error);
    }
    clock->first->holders++;
    return ADAMEM_OK;
}

void adm_clock_release(struct adamem_clock *clock)
{
    struct adamem_clock *first = clock->first;
    if (--first->holders == 0) {
        adm_arena_free(&first->arena);
        free(first);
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
    struct adm_domain *made = adm_arena_take(adm_clock_arena(clock), 1, sizeof *made);
    if (made == NULL) {
        adm_clock_arena(clock)->failed = false;
        return adm_no_memory(error);
    }
    adm_domain_init(made, mhz);
    made->clock = clock;
    made->partition = clock->partition;
    *domain = clock->domains[clock->domain_count++] = made;
    return ADAMEM_OK;
}

static void run_past_stops(struct adamem_clock *clock, uint64_t end_ps)
{
    clock->pause_ps = end_ps;
    while (adm_clock_run(clock, end_ps) != 0) {
    }
}

enum adamem_status adamem_clock_advance(struct adamem_clock *clock, uint64_t time_ps)
{
    if (time_ps < clock->now_ps || time_ps > ADAMEM_MAX_TIME_PS) {
        return ADAMEM_INVALID;
    }
    run_past_stops(clock, time_ps);
    clock->now_ps = time_ps;
    return ADAMEM_OK;
}

void adamem_clock_drain(struct adamem_clock *clock)
{
    run_past_stops(clock, ADAMEM_NEVER - 1);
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
