/* A clock's observer, and the stations' names. */
#include "engine/observer.h"

#include "support/error.h"

void adamem_clock_observe(struct adamem_clock *clock, const struct adamem_observer *observer)
{
    (void)adm_struct_in(&clock->observer, sizeof clock->observer, observer);
}

void adm_tell_observer(const struct adamem_clock *clock, struct adamem_step *step)
{
    step->size = sizeof *step;
    clock->observer.step(clock->observer.context, step);
}

const char *adamem_station_name(enum adamem_station station)
{
    static const char *const names[] = {
        "issue",   "register read", "coalescer", "shared memory", "L1",   "TLB",   "crossbar",
        "L2",      "controller",    "precharge", "activate",      "read", "write", "refresh",
        "L2 fill", "L1 fill",       "return",    "write-back"};
    return (size_t)station < ADM_COUNT(names) ? names[station] : "unknown";
}
