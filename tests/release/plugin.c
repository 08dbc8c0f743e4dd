/* A plugin for release 0.1.0, with one extension of each kind. */
#include <adamem/config.h>
#include <adamem/dram.h>
#include <adamem/hash.h>
#include <adamem/policy.h>

static void insert(void *context, const struct adamem_policy_event *event, uint32_t way)
{
    (void)context;
    event->state[way] = event->stamp;
}

static uint32_t victim(void *context, const struct adamem_policy_event *event)
{
    (void)context;
    return event->ways - 1;
}

static bool bypass_loads(void *context, const struct adamem_policy_event *event)
{
    (void)context;
    return event->op == ADAMEM_OP_LOAD;
}

static uint32_t first(void *context, uint64_t address, uint32_t count)
{
    (void)context;
    (void)address;
    (void)count;
    return 0;
}

static const struct adamem_dram_entry *newest(void *context, const struct adamem_dram_entry *oldest,
                                              uint64_t open_row, uint32_t streak)
{
    (void)context;
    (void)open_row;
    (void)streak;
    const struct adamem_dram_entry *chosen = oldest;
    for (const struct adamem_dram_entry *entry = oldest; entry; entry = entry->next) {
        if (entry->request->sectors != 0 && entry->arrival_cycle >= chosen->arrival_cycle) {
            chosen = entry;
        }
    }
    return chosen;
}

enum adamem_status adamem_plugin_init(struct adamem_config *config, struct adamem_error *error)
{
    const struct adamem_policy policy = {
        .size = sizeof policy, .insert = insert, .victim = victim, .bypass = bypass_loads};
    const struct adamem_index_function hash = {.size = sizeof hash, .index = first};
    const struct adamem_dram_scheduler scheduler = {.size = sizeof scheduler, .pick = newest};
    enum adamem_status status = adamem_config_add_policy(config, "forgetful", &policy, error);
    status = status ? status : adamem_config_add_hash(config, "first", &hash, error);
    return status ? status : adamem_config_add_scheduler(config, "newest", &scheduler, error);
}
