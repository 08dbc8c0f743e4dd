/* Makes the configuration that --config, --plugin and --set ask for. */
#include "tool.h"

#include <adamem/config.h>

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

int tool_config_add_set(struct tool_config *options, const char *assignment)
{
    if (assignment[0] == '=' || !strchr(assignment, '=')) {
        return tool_usage("--set takes KEY=VALUE, not '%s'", assignment);
    }
    options->sets = tool_grow(options->sets, options->set_count, sizeof *options->sets);
    options->sets[options->set_count++] = assignment;
    return TOOL_DONE;
}

void tool_config_add_plugin(struct tool_config *options, const char *path)
{
    options->plugins = tool_grow(options->plugins, options->plugin_count, sizeof *options->plugins);
    options->plugins[options->plugin_count++] = path;
}

enum adamem_status tool_config_assign(struct adamem_config *config, const char *assignment,
                                      struct adamem_error *error)
{
    size_t length = strcspn(assignment, "=");
    char *key = tool_need(strndup(assignment, length));
    const char *value = assignment[length] ? assignment + length + 1 : "";
    enum adamem_status status = adamem_config_set(config, key, value, error);
    free(key);
    return status;
}

/* A plugin stays loaded to the end, since configurations and GPUs point into it. */
static int load_plugin(const char *path, struct adamem_config *config)
{
    /* Without a slash, dlopen() would search the system's folders and not the current one. */
    char *file = tool_format("%s%s", strchr(path, '/') ? "" : "./", path);
    void *plugin = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    free(file);
    if (!plugin) {
        return tool_fail("cannot load the plugin %s: %s", path, dlerror());
    }
    void *symbol = dlsym(plugin, "adamem_plugin_init");
    if (!symbol) {
        return tool_fail("%s is not a plugin: it does not export adamem_plugin_init", path);
    }
    enum adamem_status (*init)(struct adamem_config *, struct adamem_error *) = NULL;
    memcpy(&init, &symbol, sizeof init);
    struct adamem_error error = {.message = "adamem_plugin_init failed"};
    return init(config, &error) == ADAMEM_OK ? TOOL_DONE : tool_fail("%s: %s", path, error.message);
}

static int customise(const struct tool_config *options, struct adamem_config *config)
{
    for (size_t i = 0; i < options->plugin_count; i++) {
        if (load_plugin(options->plugins[i], config) != TOOL_DONE) {
            return TOOL_FAILED;
        }
    }
    struct adamem_error error;
    for (size_t i = 0; i < options->set_count; i++) {
        if (tool_config_assign(config, options->sets[i], &error) != ADAMEM_OK) {
            return tool_fail("--set: %s", error.message);
        }
    }
    return TOOL_DONE;
}

static void discard(struct adamem_config **config)
{
    adamem_config_destroy(*config);
    *config = NULL;
}

int tool_config_read(const struct tool_config *options, struct adamem_config **config)
{
    struct adamem_error error;
    enum adamem_status status = options->name ? adamem_config_load(options->name, config, &error)
                                              : adamem_config_create(NULL, config, &error);
    if (status != ADAMEM_OK) {
        *config = NULL;
        return tool_fail("%s", error.message);
    }
    if (customise(options, *config) != TOOL_DONE) {
        discard(config);
        return TOOL_FAILED;
    }
    return TOOL_DONE;
}

static void print_warning(void *context, const char *kind, const char *message)
{
    (void)context;
    (void)kind;
    tool_warn("%s", message);
}

int tool_config_load(const struct tool_config *options, struct adamem_config **config)
{
    struct adamem_error error;
    int status = tool_config_read(options, config);
    if (status == TOOL_DONE &&
        adamem_config_validate(*config, print_warning, NULL, &error) != ADAMEM_OK) {
        discard(config);
        return tool_fail("%s", error.message);
    }
    return status;
}

void tool_config_free(struct tool_config *options)
{
    free(options->sets);
    free(options->plugins);
    *options = (struct tool_config){0};
}
