/*
 * The clock that connected parts share: the present time, and their pending events. Each part
 * runs at its own frequency, of which one clock holds up to eight. Simultaneous events run in a
 * fixed order. Destroy the parts and the clock in any order, but do not advance in between.
 */
#ifndef ADAMEM_CLOCK_H
#define ADAMEM_CLOCK_H

#include <adamem/observer.h>

#ifdef __cplusplus
extern "C" {
#endif

struct adamem_clock;

ADAMEM_API enum adamem_status adamem_clock_create(struct adamem_clock **clock,
                                                  struct adamem_error *error);
ADAMEM_API void adamem_clock_destroy(struct adamem_clock *clock);
/* Runs everything up to and including `time_ps`; ADAMEM_INVALID for a time in the past. */
ADAMEM_API enum adamem_status adamem_clock_advance(struct adamem_clock *clock, uint64_t time_ps);
/* Runs until no event is left. */
ADAMEM_API void adamem_clock_drain(struct adamem_clock *clock);
ADAMEM_API uint64_t adamem_clock_now_ps(const struct adamem_clock *clock);
/* ADAMEM_NEVER when nothing is pending. */
ADAMEM_API uint64_t adamem_clock_next_event_ps(const struct adamem_clock *clock);
/* Observes every part on this clock. The observer is copied; NULL removes it. */
ADAMEM_API void adamem_clock_observe(struct adamem_clock *clock,
                                     const struct adamem_observer *observer);

#ifdef __cplusplus
}
#endif

#endif
