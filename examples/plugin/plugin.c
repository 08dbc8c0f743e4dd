/*
 * A plugin for adamem_run, with a replacement policy and a slice hash. docs/embedding.md shows how
 * to build it and choose them.
 *
 * "bimodal" is Qureshi et al.'s bimodal insertion (ISCA 2007): LRU, except that most new lines
 * enter as the next victim, so a loop that is too large for the cache keeps part of itself there.
 * "interleave" deals consecutive 4 KiB to the slices in turn, which power-of-two strides defeat.
 */
#include <adamem/config.h>
#include <adamem/hash.h>
#include <adamem/policy.h>

#define KEEP_ONE_IN 32
/* Older than any line that was really used, and far from where ages wrap. */
#define OLDEST_AGE (UINT32_C(1) << 30)
#define INTERLEAVE_BYTES 4096

/* A way's state is the time of its last use, by the set's own count of accesses. */
static void insert(void *context, const struct adamem_policy_event *event, uint32_t way)
{
    (void)context;
    event->state[way] = event->stamp - (event->stamp % KEEP_ONE_IN == 0 ? 0 : OLDEST_AGE);
}

static void promote(void *context, const struct adamem_policy_event *event, uint32_t way)
{
    (void)context;
    event->state[way] = event->stamp;
}

static uint32_t victim(void *context, const struct adamem_policy_event *event)
{
    (void)context;
    uint32_t chosen = 0;
    uint32_t chosen_age = 0;
    for (uint32_t way = 0; way < event->ways; way++) {
        uint32_t age = event->stamp - event->state[way];
        /* Among lines that were never used again, the newest goes and the others stay. */
        age = age >= OLDEST_AGE ? UINT32_MAX - (age - OLDEST_AGE) : age;
        if ((!event->eligible || event->eligible[way]) && age >= chosen_age) {
            chosen = way;
            chosen_age = age;
        }
    }
    return chosen;
}

static bool bypass(void *context, const struct adamem_policy_event *event)
{
    (void)context;
    return event->op == ADAMEM_OP_LOAD && (event->cache & ADAMEM_CACHE_EVICT_FIRST);
}

static uint32_t interleave(void *context, uint64_t address, uint32_t count)
{
    (void)context;
    return (uint32_t)(address / INTERLEAVE_BYTES % count);
}

enum adamem_status adamem_plugin_init(struct adamem_config *config, struct adamem_error *error)
{
    const struct adamem_policy policy = {
        .size = sizeof policy,
        .insert = insert,
        .promote = promote,
        .victim = victim,
        .bypass = bypass,
    };
    const struct adamem_index_function hash = {.size = sizeof hash, .index = interleave};
    enum adamem_status status = adamem_config_add_policy(config, "bimodal", &policy, error);
    return status ? status : adamem_config_add_hash(config, "interleave", &hash, error);
}
