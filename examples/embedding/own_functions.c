/*
 * An index function and a replacement policy of our own, on a cache that is used alone. Five lines,
 * 2 KiB apart, are read round and round. By plain bits they share one set of four ways, which is
 * the worst case for LRU. Either function mends that.
 */
#include <adamem/cache.h>
#include <stdio.h>

enum { SETS = 16, WAYS = 4, LINE_BYTES = 128, LINES = WAYS + 1, LAPS = 100 };

static uint32_t folded_index(void *context, uint64_t address, uint32_t count)
{
    (void)context;
    uint64_t line = address / LINE_BYTES;
    return (uint32_t)((line ^ line / count) % count);
}

/* The policy evicts the most recently used line. A way's state is the time of its last use. */
static void note_use(void *context, const struct adamem_policy_event *event, uint32_t way)
{
    (void)context;
    event->state[way] = event->stamp;
}

static uint32_t most_recent(void *context, const struct adamem_policy_event *event)
{
    (void)context;
    uint32_t victim = 0;
    for (uint32_t way = 1; way < event->ways; way++) {
        /* Ages, unlike stamps, compare correctly when the stamp wraps. */
        if (event->stamp - event->state[way] < event->stamp - event->state[victim]) {
            victim = way;
        }
    }
    return victim;
}

static enum adamem_status measure(const char *name, const struct adamem_hash *index,
                                  const struct adamem_policy *policy, struct adamem_error *error)
{
    const struct adamem_cache_desc desc = {
        .size = sizeof desc,
        .sets = SETS,
        .ways = WAYS,
        .line_bytes = LINE_BYTES,
        .index = index,
        .policy = policy,
    };
    struct adamem_cache *cache;
    enum adamem_status status = adamem_cache_create(&desc, &cache, error);
    if (status == ADAMEM_OK) {
        int hits = 0;
        for (uint64_t i = 0; i < LAPS * LINES; i++) {
            hits +=
                adamem_cache_access(cache, ADAMEM_OP_LOAD, i % LINES * SETS * LINE_BYTES, 4, NULL);
        }
        printf("%s: %d hits of %d\n", name, hits, LAPS * LINES);
        adamem_cache_destroy(cache);
    }
    return status;
}

int main(void)
{
    const struct adamem_index_function function = {.size = sizeof function, .index = folded_index};
    const struct adamem_hash_desc desc = {
        .size = sizeof desc, .kind = ADAMEM_HASH_CUSTOM, .count = SETS, .function = &function};
    const struct adamem_policy policy = {
        .size = sizeof policy, .insert = note_use, .promote = note_use, .victim = most_recent};
    struct adamem_error error;
    struct adamem_hash *hash = NULL;
    bool failed = adamem_hash_create(&desc, &hash, &error) ||
                  measure("plain bits, LRU", NULL, NULL, &error) ||
                  measure("own index, LRU", hash, NULL, &error) ||
                  measure("plain bits, own policy", NULL, &policy, &error);
    if (failed) {
        (void)fprintf(stderr, "%s\n", error.message);
    }
    adamem_hash_destroy(hash);
    return failed;
}
