/* A plugin with a policy that keeps nothing and one that ends the process. */
#include <adamem/config.h>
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

enum adamem_status adamem_plugin_init(struct adamem_config *config, struct adamem_error *error)
{
    struct adamem_policy policy = *adamem_policy_find("lru");
    policy.bypass = always;
    enum adamem_status status = adamem_config_add_policy(config, "forgetful", &policy, error);
    policy.bypass = die;
    return status == ADAMEM_OK ? adamem_config_add_policy(config, "fatal", &policy, error) : status;
}
