/* The built-in replacement policies. A line's state is a level above the stamp of its last use. */
#include "support/bits.h"

#include <adamem/policy.h>

#include <string.h>

enum { LEVEL_SHIFT = 30, STAMP_MASK = (1 << LEVEL_SHIFT) - 1 };
enum { LEVEL_KEEP, LEVEL_NEW, LEVEL_EVICT };

static void mark(const struct adamem_policy_event *event, uint32_t way, uint32_t level)
{
    event->state[way] = level << LEVEL_SHIFT | (event->stamp & STAMP_MASK);
}

/* The level that the access's cache operator asks for, or else `usual`. */
static uint32_t hinted_level(const struct adamem_policy_event *event, uint32_t usual)
{
    if (event->cache & ADAMEM_CACHE_EVICT_FIRST) {
        return LEVEL_EVICT;
    }
    return event->cache & ADAMEM_CACHE_EVICT_LAST ? LEVEL_KEEP : usual;
}

static void mark_used(void *context, const struct adamem_policy_event *event, uint32_t way)
{
    (void)context;
    mark(event, way, hinted_level(event, LEVEL_NEW));
}

/* The oldest line of the highest level. */
static uint32_t oldest(void *context, const struct adamem_policy_event *event)
{
    (void)context;
    uint64_t best = 0;
    for (uint32_t way = 0; way < event->ways; way++) {
        uint32_t state = event->state[way];
        uint32_t rank = (state & ~(uint32_t)STAMP_MASK) | ((event->stamp - state) & STAMP_MASK);
        if (event->eligible == NULL || event->eligible[way]) {
            best = adm_max(best, (uint64_t)rank << 32 | way);
        }
    }
    return (uint32_t)best;
}

static void promote_three_level(void *context, const struct adamem_policy_event *event,
                                uint32_t way)
{
    (void)context;
    uint32_t level = event->op == ADAMEM_OP_LOAD ? LEVEL_KEEP : event->state[way] >> LEVEL_SHIFT;
    mark(event, way, hinted_level(event, level));
}

static uint32_t victim_three_level(void *context, const struct adamem_policy_event *event)
{
    uint32_t victim = oldest(context, event);
    uint32_t rise = LEVEL_EVICT - (event->state[victim] >> LEVEL_SHIFT);
    for (uint32_t way = 0; rise != 0 && way < event->ways; way++) {
        uint32_t level = (uint32_t)adm_min((event->state[way] >> LEVEL_SHIFT) + rise, LEVEL_EVICT);
        event->state[way] = level << LEVEL_SHIFT | (event->state[way] & STAMP_MASK);
    }
    return victim;
}

static uint32_t victim_random(void *context, const struct adamem_policy_event *event)
{
    (void)context;
    uint64_t place = adm_mix(adm_mix(event->seed) ^ ((uint64_t)event->unit << 32 | event->set));
    uint32_t way = (uint32_t)(adm_mix(place + event->stamp) % event->ways);
    while (event->eligible != NULL && !event->eligible[way]) {
        way = (way + 1) % event->ways;
    }
    return way;
}

const struct adamem_policy *adamem_policy_find(const char *name)
{
    enum { SIZE = sizeof(struct adamem_policy) };
    static const struct {
        const char *name;
        struct adamem_policy policy;
    } policies[] = {
        {"lru", {.size = SIZE, .insert = mark_used, .promote = mark_used, .victim = oldest}},
        {"fifo", {.size = SIZE, .insert = mark_used, .victim = oldest}},
        {"random", {.size = SIZE, .insert = mark_used, .victim = victim_random}},
        {"three-level",
         {.size = SIZE,
          .insert = mark_used,
          .promote = promote_three_level,
          .victim = victim_three_level}},
    };
    for (size_t i = 0; name != NULL && i < ADM_COUNT(policies); i++) {
        if (strcmp(name, policies[i].name) == 0) {
            return &policies[i].policy;
        }
    }
    return NULL;
}
