/* The input as a YAML file, and as lines of KEY=VALUE. What is accepted must print and load again.
 */
#include "config/config.h"
#include "config/yaml_reader.h"

#include <adamem/map.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool condition)
{
    if (!condition) {
        abort();
    }
}

/* Copying is several times quicker than creating. */
static struct adamem_config *default_config(void)
{
    static struct adamem_config *original;
    struct adamem_config *copy = NULL;
    require(original != NULL || adamem_config_create(NULL, &original, NULL) == ADAMEM_OK);
    require(adamem_config_copy(original, &copy, NULL) == ADAMEM_OK);
    return copy;
}

static char *printed(const struct adamem_config *config)
{
    size_t bytes = adamem_config_print(config, NULL, 0) + 1;
    char *text = malloc(bytes);
    require(text != NULL && adamem_config_print(config, text, bytes) == bytes - 1);
    return text;
}

/* `extend` is read but not followed, so no input opens a file. */
static bool apply_yaml(struct adamem_config *config, char *text, size_t length)
{
    struct adm_document document;
    struct adamem_error error;
    bool applied = adm_yaml_parse(text, length, "input", &document, &error) == ADAMEM_OK &&
                   adm_config_apply(config, &document, &error) == ADAMEM_OK;
    require(applied || strncmp(error.message, "input:", strlen("input:")) == 0);
    adm_yaml_free(&document);
    return applied;
}

static bool apply_overrides(struct adamem_config *config, char *text)
{
    bool any = false;
    char *rest = NULL;
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        char *equals = strchr(line, '=');
        if (equals != NULL) {
            struct adamem_error error;
            *equals = '\0';
            any |= adamem_config_set(config, line, equals + 1, &error) == ADAMEM_OK;
        }
    }
    return any;
}

static void check_round_trip(const struct adamem_config *config)
{
    struct adamem_config *again = default_config();
    char *first = printed(config);
    require(apply_yaml(again, first, strlen(first)));
    char *second = printed(again);
    require(strcmp(first, second) == 0);
    free(first);
    free(second);
    adamem_config_destroy(again);
}

static void check_map(const struct adamem_config *config)
{
    struct adamem_map *map = NULL;
    bool valid = adamem_config_validate(config, NULL, NULL, NULL) == ADAMEM_OK;
    require(valid == (adamem_map_create(config, &map, NULL) == ADAMEM_OK));
    if (valid) {
        struct adamem_location location = {.size = sizeof location};
        double slices = 0;
        adamem_map_decode(map, UINT64_C(0x123456780), &location);
        require(adamem_config_number(config, "l2.slices", &slices) == ADAMEM_OK);
        require(location.slice < slices);
    }
    adamem_map_destroy(map);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct adamem_config *config = default_config();
    char *text = calloc(size + 1, 1);
    require(text != NULL);
    memcpy(text, data, size);
    bool changed = apply_yaml(config, text, size);
    changed |= apply_overrides(config, text);
    if (changed) {
        /* Most of a run's time would go here, so sample it. */
        if (size % 8 == 0) {
            check_round_trip(config);
        }
        check_map(config);
    }
    adamem_config_destroy(config);
    free(text);
    return 0;
}
