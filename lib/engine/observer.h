/* How a part tells the observer, if there is one, that an access has passed a station. */
#ifndef ADM_OBSERVER_H
#define ADM_OBSERVER_H

#include "engine/clock.h"
#include "engine/port.h"

static inline bool adm_is_observed(const struct adamem_clock *clock)
{
    return ADM_UNLIKELY(clock->observer.step != NULL);
}

/* The tag after a sender's last. Under an observer, which runs alone, all share one sequence. */
static inline uint64_t adm_next_tag(const struct adamem_clock *clock, uint64_t last)
{
    return adm_is_observed(clock) ? ++clock->first->observed_tag : last + 1;
}

void adm_tell_observer(const struct adamem_clock *clock, struct adamem_step *step);

/* A step with the given fields. */
#define ADM_OBSERVE(clock, ...)                                                                    \
    do {                                                                                           \
        if (adm_is_observed(clock)) {                                                              \
            adm_tell_observer(clock, &(struct adamem_step){__VA_ARGS__});                          \
        }                                                                                          \
    } while (0)

/* The same, with the fields that a request gives. */
#define ADM_OBSERVE_REQUEST(clock, request, ...)                                                   \
    ADM_OBSERVE(clock, .tag = (request)->tag, .address = (request)->address,                       \
                .op = (enum adamem_op)(request)->op, .sectors = (request)->sectors,                \
                .sm = (request)->sm, .site = (request)->site,                                      \
                .cache = (request)->cache & (ADM_COUNTED_TOUCH - 1),                               \
                .bytes = {(request)->bytes[0], (request)->bytes[1]}, __VA_ARGS__)

#endif
