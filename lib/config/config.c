/* Making, copying, changing and printing configurations. Files are loaded in load.c. */
#include "config/config.h"

#include "support/bits.h"

#include <stdlib.h>
#include <string.h>

enum { COMMENT_COLUMN = 32 };

const char *adamem_preset_name_at(size_t index)
{
    return index < adm_preset_count ? adm_presets[index].name : NULL;
}

const struct adm_document *adm_preset_find(const char *name)
{
    for (size_t i = 0; i < adm_preset_count; i++) {
        if (strcmp(adm_presets[i].name, name) == 0) {
            return &adm_presets[i];
        }
    }
    return NULL;
}

void adm_preset_list(struct adm_text *text)
{
    for (size_t i = 0; i < adm_preset_count; i++) {
        adm_text_add(text, "%s%s", i > 0 ? ", " : "", adm_presets[i].name);
    }
}

static struct adamem_config *allocate(void)
{
    return calloc(1, sizeof(struct adamem_config) + adm_key_count * sizeof(struct adm_entry));
}

void adamem_config_destroy(struct adamem_config *config)
{
    if (config == NULL) {
        return;
    }
    for (size_t i = 0; i < adm_key_count; i++) {
        free(config->entries[i].text);
        free(config->entries[i].file);
    }
    free(config->extensions.items);
    free(config->name);
    free(config);
}

/* Copies a string that may be NULL; false when out of memory. */
static bool copy_string(const char *string, char **copy)
{
    *copy = string != NULL ? adm_text_copy(string) : NULL;
    return string == NULL || *copy != NULL;
}

static double number(const struct adamem_config *config, const char *key)
{
    double value = 0;
    (void)adamem_config_number(config, key, &value);
    return value;
}

/* Changes a key that only the default preset has set, and leaves it counting as such. */
static enum adamem_status adjust_default(struct adamem_config *config, const char *name,
                                         double value, struct adamem_error *error)
{
    const struct adm_key *key = adm_key_find(name);
    struct adm_entry *entry = &config->entries[key - adm_keys];
    if (entry->order > config->default_assignments) {
        return ADAMEM_OK;
    }
    uint64_t whole = adm_min(adm_max((uint64_t)value, (uint64_t)key->least), (uint64_t)key->most);
    char *text = adm_text_format("%u", (unsigned)whole);
    if (text == NULL) {
        return adm_no_memory(error);
    }
    free(entry->text);
    entry->text = text;
    return ADAMEM_OK;
}

/*
 * A card's L2 clock rises and falls with its SM clock, so l2.clock_mhz does too until someone sets
 * it. Whoever sets it also sets the crossbar's, unless they give that a clock of its own.
 */
static enum adamem_status follow_clocks(struct adamem_config *config, const char *changed,
                                        struct adamem_error *error)
{
    if (config->default_assignments == 0 || strstr(changed, ".clock_") == NULL) {
        return ADAMEM_OK;
    }
    if (strcmp(changed, "l2.clock_mhz") == 0) {
        return adjust_default(config, "crossbar.clock_mhz", 0, error);
    }
    double mhz = number(config, "l2.clock_base_mhz") +
                 number(config, "l2.clock_share") * number(config, "sm.clock_mhz");
    return adjust_default(config, "l2.clock_mhz", mhz, error);
}

static enum adamem_status assign(struct adamem_config *config,
                                 const struct adm_assignment *assignment, const char *file,
                                 struct adamem_error *error)
{
    const struct adm_key *key = adm_key_find(assignment->key);
    if (key == NULL) {
        return adm_key_unknown(assignment->key, error);
    }
    struct adm_entry fresh = {.line = assignment->line, .order = config->assignments + 1};
    ADM_TRY(adm_value_accept(key, assignment->value, &fresh.text, error));
    if (!copy_string(file, &fresh.file)) {
        free(fresh.text);
        return adm_no_memory(error);
    }
    struct adm_entry *entry = &config->entries[key - adm_keys];
    free(entry->text);
    free(entry->file);
    *entry = fresh;
    config->assignments++;
    return follow_clocks(config, key->info.name, error);
}

enum adamem_status adm_config_apply(struct adamem_config *config,
                                    const struct adm_document *document, struct adamem_error *error)
{
    for (size_t i = 0; i < document->count; i++) {
        const struct adm_assignment *assignment = &document->assignments[i];
        enum adamem_status status = assign(config, assignment, document->name, error);
        if (status == ADAMEM_INVALID && error != NULL) {
            adm_set_error(error, status, "%s:%u: %s", document->name, (unsigned)assignment->line,
                          error->message);
        }
        ADM_TRY(status);
    }
    free(config->name);
    return copy_string(document->name, &config->name) ? ADAMEM_OK : adm_no_memory(error);
}

/* The build has checked that a preset extends only an earlier one. */
static enum adamem_status apply_preset(struct adamem_config *config,
                                       const struct adm_document *preset,
                                       struct adamem_error *error)
{
    if (preset != adm_presets) {
        ADM_TRY(apply_preset(config, preset->extend ? adm_preset_find(preset->extend) : adm_presets,
                             error));
    }
    ADM_TRY(adm_config_apply(config, preset, error));
    if (preset == adm_presets) {
        config->default_assignments = config->assignments;
    }
    return ADAMEM_OK;
}

enum adamem_status adamem_config_create(const char *preset, struct adamem_config **config,
                                        struct adamem_error *error)
{
    if (config == NULL) {
        return adm_fail(error, ADAMEM_INVALID, "no place for the configuration");
    }
    *config = NULL;
    const struct adm_document *document = preset != NULL ? adm_preset_find(preset) : adm_presets;
    if (document == NULL) {
        struct adm_text text = adm_text_of_error(error, ADAMEM_INVALID);
        adm_text_add_quoted(&text, preset);
        adm_text_add(&text, " is not a preset; the presets are ");
        adm_preset_list(&text);
        return ADAMEM_INVALID;
    }
    *config = allocate();
    enum adamem_status status =
        *config ? apply_preset(*config, document, error) : adm_no_memory(error);
    if (status != ADAMEM_OK) {
        adamem_config_destroy(*config);
        *config = NULL;
    }
    return status;
}

static bool copy_contents(const struct adamem_config *config, struct adamem_config *copy)
{
    for (size_t i = 0; i < adm_key_count; i++) {
        const struct adm_entry *entry = &config->entries[i];
        copy->entries[i].line = entry->line;
        copy->entries[i].order = entry->order;
        if (!copy_string(entry->text, &copy->entries[i].text) ||
            !copy_string(entry->file, &copy->entries[i].file)) {
            return false;
        }
    }
    copy->assignments = config->assignments;
    copy->default_assignments = config->default_assignments;
    for (size_t i = 0; i < config->extensions.count; i++) {
        if (!adm_array_add(&copy->extensions, config->extensions.items[i])) {
            return false;
        }
    }
    return copy_string(config->name, &copy->name);
}

enum adamem_status adamem_config_copy(const struct adamem_config *config,
                                      struct adamem_config **copy, struct adamem_error *error)
{
    if (config == NULL || copy == NULL) {
        return adm_fail(error, ADAMEM_INVALID, "no configuration, or no place for its copy");
    }
    *copy = allocate();
    if (*copy == NULL || !copy_contents(config, *copy)) {
        adamem_config_destroy(*copy);
        *copy = NULL;
        return adm_no_memory(error);
    }
    return ADAMEM_OK;
}

enum adamem_status adamem_config_set(struct adamem_config *config, const char *key,
                                     const char *value, struct adamem_error *error)
{
    if (config == NULL || key == NULL || value == NULL) {
        return adm_fail(error, ADAMEM_INVALID, "no configuration, key or value");
    }
    return assign(config, &(struct adm_assignment){.key = key, .value = value}, NULL, error);
}

const char *adamem_config_name(const struct adamem_config *config)
{
    return config != NULL ? config->name : NULL;
}

const char *adamem_config_get(const struct adamem_config *config, const char *key)
{
    const struct adm_key *found = adm_key_find(key);
    return config != NULL && found != NULL ? config->entries[found - adm_keys].text : NULL;
}

enum adamem_status adamem_config_number(const struct adamem_config *config, const char *key,
                                        double *value)
{
    const char *text = adamem_config_get(config, key);
    bool found = text != NULL && value != NULL && adm_value_number(adm_key_find(key), text, value);
    return found ? ADAMEM_OK : ADAMEM_INVALID;
}

size_t adamem_config_list(const struct adamem_config *config, const char *key, uint64_t *items,
                          size_t capacity)
{
    const char *text = adamem_config_get(config, key);
    return text != NULL ? adm_value_list(adm_key_find(key), text, items, capacity) : 0;
}

size_t adamem_config_print(const struct adamem_config *config, char *text, size_t capacity)
{
    struct adm_text out = adm_text_over(text, capacity);
    if (config == NULL) {
        return 0;
    }
    adm_text_add(&out, "version: %d\n", ADM_CONFIG_VERSION);
    adm_config_describe(config, "# ", &out);
    for (size_t i = 0; i < adm_key_count; i++) {
        const struct adamem_key_info *key = &adm_keys[i].info;
        size_t dot = strcspn(key->name, ".");
        if (i == 0 || strncmp(key->name, adm_keys[i - 1].info.name, dot + 1) != 0) {
            adm_text_add(&out, "\n%.*s:\n", (int)dot, key->name);
        }
        size_t start = out.length;
        adm_text_add(&out, "  %s: %s", key->name + dot + 1, config->entries[i].text);
        size_t width = out.length - start;
        adm_text_add(&out, "%*s # %s", width < COMMENT_COLUMN ? (int)(COMMENT_COLUMN - width) : 0,
                     "", key->meaning);
        adm_text_add(&out, *key->unit != '\0' ? " (%s)\n" : "%s\n", key->unit);
    }
    return out.length;
}

enum adamem_status adm_config_blame(const struct adamem_config *config, const char *const *keys,
                                    const char *cause, struct adamem_error *error)
{
    const struct adm_entry *last = NULL;
    for (; *keys != NULL; keys++) {
        const struct adm_key *key = adm_key_find(*keys);
        const struct adm_entry *entry = key != NULL ? &config->entries[key - adm_keys] : NULL;
        if (entry != NULL && (last == NULL || entry->order > last->order)) {
            last = entry;
        }
    }
    if (last == NULL || last->file == NULL) {
        return adm_fail(error, ADAMEM_INVALID, "%s", cause);
    }
    return adm_fail(error, ADAMEM_INVALID, "%s:%u: %s", last->file, (unsigned)last->line, cause);
}
