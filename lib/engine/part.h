/* What every hardware part needs: the engine, and the steps by which a part is made. */
#ifndef ADM_PART_H
#define ADM_PART_H

#include "engine/counters.h"
#include "engine/host_cache.h"
#include "engine/observer.h"
#include "engine/port.h"
#include "support/error.h"
#include "support/pool.h"
#include "support/text.h"

/* The most entries of any queue or pool. */
enum { ADM_MAX_ENTRIES = 1 << 20 };

static inline bool adm_within(uint64_t value, uint64_t least, uint64_t most)
{
    return value >= least && value <= most;
}

static inline bool adm_is_entry_count(uint64_t value)
{
    return adm_within(value, 1, ADM_MAX_ENTRIES);
}

static inline bool adm_is_receiver(const struct adamem_port *port)
{
    return port != NULL && port->send != NULL;
}

/* In a function that makes a part: refuses a descriptor that breaks a rule, and names the rule. */
#define ADM_REQUIRE(part, rule)                                                                    \
    do {                                                                                           \
        if (!(rule)) {                                                                             \
            return adm_fail(error, ADAMEM_INVALID, "%s: the descriptor needs %s", part, #rule);    \
        }                                                                                          \
    } while (0)

/*
 * Starts a part: finds the domain of its frequency and takes `bytes` of zeroed memory from the
 * clock. adm_clock_hold() ends it. NULL, with `*status` set, on failure.
 */
static inline void *adm_part_start(struct adamem_clock *clock, double mhz, size_t bytes,
                                   struct adm_domain **domain, enum adamem_status *status,
                                   struct adamem_error *error)
{
    *status = adm_clock_domain(clock, mhz, domain, error);
    if (*status != ADAMEM_OK) {
        return NULL;
    }
    void *part = adm_host_take_warm(clock, 1, bytes);
    if (part == NULL) {
        adm_clock_arena(clock)->failed = false;
        *status = adm_no_memory(error);
    }
    return part;
}

#endif
