/* Policies, hashes and schedulers by name: adding them, and finding those that keys choose. */
#include "config/config.h"
#include "config/settings.h"

#include <stdlib.h>
#include <string.h>

/* For each kind, its noun and the key that lists all of its built-in names. */
static const struct {
    const char *noun;
    const char *key;
} kinds[] = {
    [ADM_EXTENSION_POLICY] = {"policy", "l2.policy"},
    [ADM_EXTENSION_HASH] = {"hash", "l2.slice_hash"},
    [ADM_EXTENSION_SCHEDULER] = {"scheduler", "dram.scheduler"},
    [ADM_EXTENSION_PREFETCHER] = {"prefetcher", "l1.prefetcher"},
};

static const struct adm_extension *find(const struct adamem_config *config,
                                        enum adm_extension_kind kind, const char *name)
{
    for (size_t i = 0; i < config->extensions.count; i++) {
        const struct adm_extension *extension = &config->extensions.items[i];
        if (extension->kind == kind && strcmp(extension->name, name) == 0) {
            return extension;
        }
    }
    return NULL;
}

/* `lack` says what is wrong with the table, or is NULL. */
static enum adamem_status add(struct adamem_config *config, const char *name,
                              struct adm_extension *extension, const char *lack,
                              struct adamem_error *error)
{
    const char *noun = kinds[extension->kind].noun;
    if (config == NULL || name == NULL || !adm_value_is_name(name)) {
        return adm_fail(error, ADAMEM_INVALID,
                        "a %s needs a configuration and a name: a letter or digit, then up to %d "
                        "letters, digits, '_', '-' or '.'",
                        noun, ADM_MAX_NAME_BYTES - 1);
    }
    if (lack != NULL) {
        return adm_fail(error, ADAMEM_INVALID, "the %s '%s' needs its `size`, %s", noun, name,
                        lack);
    }
    if (adm_word_position(adm_key_find(kinds[extension->kind].key)->words, name) >= 0 ||
        find(config, extension->kind, name) != NULL) {
        return adm_fail(error, ADAMEM_INVALID, "there already is a %s named '%s'", noun, name);
    }
    memcpy(extension->name, name, strlen(name) + 1);
    return adm_array_add(&config->extensions, *extension) ? ADAMEM_OK : adm_no_memory(error);
}

enum adamem_status adamem_config_add_policy(struct adamem_config *config, const char *name,
                                            const struct adamem_policy *policy,
                                            struct adamem_error *error)
{
    struct adm_extension extension = {.kind = ADM_EXTENSION_POLICY};
    struct adamem_policy *own = &extension.table.policy;
    bool whole = adm_struct_in(own, sizeof *own, policy) && own->insert != NULL &&
                 own->victim != NULL && (own->create == NULL) == (own->destroy == NULL);
    const char *lack = "`insert`, `victim`, and both or neither of `create` and `destroy`";
    return add(config, name, &extension, whole ? NULL : lack, error);
}

enum adamem_status adamem_config_add_hash(struct adamem_config *config, const char *name,
                                          const struct adamem_index_function *function,
                                          struct adamem_error *error)
{
    struct adm_extension extension = {.kind = ADM_EXTENSION_HASH};
    struct adamem_index_function *own = &extension.table.hash;
    bool whole = adm_struct_in(own, sizeof *own, function) && own->index != NULL;
    return add(config, name, &extension, whole ? NULL : "and `index`", error);
}

enum adamem_status adamem_config_add_scheduler(struct adamem_config *config, const char *name,
                                               const struct adamem_dram_scheduler *scheduler,
                                               struct adamem_error *error)
{
    struct adm_extension extension = {.kind = ADM_EXTENSION_SCHEDULER};
    struct adamem_dram_scheduler *own = &extension.table.scheduler;
    bool whole = adm_struct_in(own, sizeof *own, scheduler) && own->pick != NULL;
    return add(config, name, &extension, whole ? NULL : "and `pick`", error);
}

enum adamem_status adamem_config_add_prefetcher(struct adamem_config *config, const char *name,
                                                const struct adamem_prefetcher *prefetcher,
                                                struct adamem_error *error)
{
    struct adm_extension extension = {.kind = ADM_EXTENSION_PREFETCHER};
    struct adamem_prefetcher *own = &extension.table.prefetcher;
    bool whole = adm_struct_in(own, sizeof *own, prefetcher) && own->access != NULL &&
                 (own->create == NULL) == (own->destroy == NULL);
    const char *lack = "`access`, and both or neither of `create` and `destroy`";
    return add(config, name, &extension, whole ? NULL : lack, error);
}

/* What a key's name stands for. After a failure, later look-ups leave the first error alone. */
struct chooser {
    const struct adamem_config *config;
    struct adamem_error *error;
    enum adamem_status status;
    const char *name;
    const struct adm_extension *extension; /* NULL for a built-in name */
};

static bool choose(struct chooser *chooser, const char *key, enum adm_extension_kind kind)
{
    if (chooser->status != ADAMEM_OK) {
        return false;
    }
    const struct adamem_config *config = chooser->config;
    const char *words = adm_key_find(key)->words;
    chooser->name = adamem_config_get(config, key);
    chooser->extension = find(config, kind, chooser->name);
    if (chooser->extension != NULL || adm_word_position(words, chooser->name) >= 0) {
        return true;
    }
    char message[1024];
    struct adm_text text = adm_text_over(message, sizeof message);
    adm_text_add(&text, "%s: '%s' is not allowed; give one of %s", key, chooser->name, words);
    for (size_t i = 0; i < config->extensions.count; i++) {
        if (config->extensions.items[i].kind == kind) {
            adm_text_add(&text, ", %s", config->extensions.items[i].name);
        }
    }
    adm_text_add(&text, ", or load the plugin that adds this %s", kinds[kind].noun);
    chooser->status =
        adm_config_blame(config, (const char *const[]){key, NULL}, message, chooser->error);
    return false;
}

static const struct adamem_policy *choose_policy(struct chooser *chooser, const char *key,
                                                 struct adamem_policy *copy)
{
    if (!choose(chooser, key, ADM_EXTENSION_POLICY)) {
        return NULL;
    }
    if (chooser->extension == NULL) {
        return adamem_policy_find(chooser->name);
    }
    *copy = chooser->extension->table.policy;
    return copy;
}

static void choose_hash(struct chooser *chooser, const char *key, struct adm_map_choice *choice)
{
    if (!choose(chooser, key, ADM_EXTENSION_HASH)) {
        return;
    }
    if (chooser->extension != NULL) {
        choice->kind = ADAMEM_HASH_CUSTOM;
        choice->function = &chooser->extension->table.hash;
    } else if (strcmp(chooser->name, "ada") == 0) {
        choice->measured = true;
    } else {
        choice->kind =
            (enum adamem_hash_kind)adm_word_position(adm_key_find(key)->words, chooser->name);
    }
}

static const struct adamem_dram_entry *pick_oldest(void *context,
                                                   const struct adamem_dram_entry *oldest,
                                                   uint64_t open_row, uint32_t streak)
{
    (void)context;
    (void)open_row;
    (void)streak;
    return oldest;
}

static const struct adamem_dram_scheduler *choose_scheduler(struct chooser *chooser,
                                                            struct adamem_dram_scheduler *copy)
{
    static const struct adamem_dram_scheduler fcfs = {.size = sizeof fcfs, .pick = pick_oldest};
    if (!choose(chooser, "dram.scheduler", ADM_EXTENSION_SCHEDULER)) {
        return NULL;
    }
    if (chooser->extension == NULL) {
        return strcmp(chooser->name, "fcfs") == 0 ? &fcfs : NULL;
    }
    *copy = chooser->extension->table.scheduler;
    return copy;
}

static const struct adamem_prefetcher *choose_prefetcher(struct chooser *chooser, const char *key,
                                                         struct adamem_prefetcher *copy)
{
    if (!choose(chooser, key, ADM_EXTENSION_PREFETCHER) || chooser->extension == NULL) {
        return NULL;
    }
    *copy = chooser->extension->table.prefetcher;
    return copy;
}

enum adamem_status adm_settings_choose(const struct adamem_config *config,
                                       struct adm_settings *settings, struct adamem_error *error)
{
    struct chooser chooser = {.config = config, .error = error};
    settings->l1_cache.policy = choose_policy(&chooser, "l1.policy", &settings->l1_policy);
    settings->l2_cache.policy = choose_policy(&chooser, "l2.policy", &settings->l2_policy);
    choose_hash(&chooser, "l1.hash", &settings->map.l1);
    choose_hash(&chooser, "l2.slice_hash", &settings->map.slice);
    choose_hash(&chooser, "l2.set_hash", &settings->map.l2_set);
    choose_hash(&chooser, "dram.bank_hash", &settings->map.dram);
    settings->dram.scheduler = choose_scheduler(&chooser, &settings->scheduler);
    settings->l1.prefetcher =
        choose_prefetcher(&chooser, "l1.prefetcher", &settings->l1_prefetcher);
    settings->l2.prefetcher =
        choose_prefetcher(&chooser, "l2.prefetcher", &settings->l2_prefetcher);
    return chooser.status;
}
