#include "tool.h"

#include <adamem/config.h>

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

int tool_config_override(const struct tool_config *options, struct adamem_config *config)
{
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
    if (tool_config_override(options, *config) != TOOL_DONE) {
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
    *options = (struct tool_config){0};
}
