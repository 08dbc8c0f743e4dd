/* A plugin with a policy that keeps nothing, one that ends the process, and the worst hash. */
#include <adamem/config.h>
#include <adamem/hash.h>
#include <adamem/policy.h>

#include <signal.h>

static bool always(void *context, const struct adamem_policy_event *event)
{
    (void)context;
    (void)event;
    return true;
}

static bool die(void *context, const struct adamem_policy_event *event)
{
    raise(SIGKILL);
    return always(context, event);
}

static uint32_t last(void *context, uint64_t address, uint32_t count)
{
    (void)context;
    (void)address;
    return count - 1;
}

enum adamem_status adamem_plugin_init(struct adamem_config *config, struct adamem_error *error)
{
    struct adamem_policy policy = *adamem_policy_find("lru");
    policy.bypass = always;
    enum adamem_status status = adamem_config_add_policy(config, "forgetful", &policy, error);
    const struct adamem_index_function hash = {sizeof hash, NULL, last};
    status = status == ADAMEM_OK ? adamem_config_add_hash(config, "last", &hash, error) : status;
    policy.bypass = die;
    return status == ADAMEM_OK ? adamem_config_add_policy(config, "fatal", &policy, error) : status;
}
