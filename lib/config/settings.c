#include "config/settings.h"

#include "config/config.h"
#include "support/bits.h"

#include <stdlib.h>
#include <string.h>

static void *field_of(struct adm_settings *settings, const struct adm_key *key)
{
    return (char *)settings + key->offset;
}

static void derive_cache(const struct adm_settings *settings, struct adamem_cache_desc *cache)
{
    cache->size = sizeof *cache;
    cache->line_bytes = settings->map.line_bytes;
    cache->sector_bytes = settings->map.sector_bytes;
    cache->seed = settings->seed;
}

static void derive_sm_parts(struct adm_settings *s)
{
    s->dispatch.size = sizeof s->dispatch;
    s->dispatch.clock_mhz = s->sm.clock_mhz;
    s->sm.size = sizeof s->sm;
    s->lsu.size = sizeof s->lsu;
    s->lsu.clock_mhz = s->sm.clock_mhz;
    s->lsu.queues = s->sm.sub_partitions;
    s->coalescer.size = sizeof s->coalescer;
    s->coalescer.line_bytes = s->map.line_bytes;
    s->coalescer.sector_bytes = s->map.sector_bytes;
    s->coalescer.tag_bank_masks = s->tag_bank_masks.items;
    s->coalescer.tag_bank_mask_count = (uint32_t)s->tag_bank_masks.count;
    s->shared_memory.size = sizeof s->shared_memory;
    s->l1.size = sizeof s->l1;
    s->l1.clock_mhz = s->sm.clock_mhz;
    s->l1.carveout = (enum adamem_carveout)s->carveout;
    s->l1.cache = &s->l1_cache;
    derive_cache(s, &s->l1_cache);
    s->tlb.size = sizeof s->tlb;
    s->tlb.clock_mhz = s->sm.clock_mhz;
}

static void derive_memory_parts(struct adm_settings *s)
{
    s->crossbar.size = sizeof s->crossbar;
    s->crossbar.inputs = s->dispatch.sm_count;
    s->crossbar.outputs = s->map.slices;
    s->crossbar.groups = (uint32_t)adm_min(s->crossbar.groups, s->crossbar.inputs);
    s->crossbar.input_clock_mhz = s->sm.clock_mhz;
    s->crossbar.clock_mhz = s->crossbar.clock_mhz >= 1 ? s->crossbar.clock_mhz : s->l2.clock_mhz;
    s->crossbar.sector_bytes = s->map.sector_bytes;
    s->l2.size = sizeof s->l2;
    s->l2.cache = &s->l2_cache;
    derive_cache(s, &s->l2_cache);
    s->l2_cache.write_back = 1;
    s->dram.size = sizeof s->dram;
    s->dram.column_bytes = s->map.sector_bytes;
    s->dram.bank_groups = (uint32_t)adm_min(s->dram.bank_groups, s->dram.banks);
    s->dram.write_batch = (uint32_t)adm_min(s->dram.write_batch, s->dram.write_entries);
}

static void derive_addressing(struct adm_settings *s)
{
    s->pages.size = sizeof s->pages;
    s->pages.placement = (enum adamem_placement)s->placement;
    s->pages.page_bytes = (uint64_t)s->page_kib << 10;
    s->l1.page_bytes = s->pages.page_bytes;
    s->pages.frames = ((uint64_t)s->capacity_mib << 20) >> adm_lowest_bit(s->pages.page_bytes);
    s->pages.seed = s->seed;
    s->pages.pairs = s->page_pairs.items;
    s->pages.pair_count = s->page_pairs.count / 2;
    s->map.l1_sets = s->l1_cache.sets;
    s->map.l2_sets = s->l2_cache.sets;
    s->map.channels = s->dram.channels;
    s->map.banks = s->dram.banks;
    s->map.measured.block_bytes = s->block_bytes;
}

/* The map's messages start with the key at fault, whose file and line only we know. */
static enum adamem_status blame_map(const struct adamem_config *config,
                                    const struct adamem_error *cause, struct adamem_error *error)
{
    if (cause->status != ADAMEM_INVALID) {
        return adm_fail(error, cause->status, "%s", cause->message);
    }
    char key[ADM_MAX_NAME_BYTES + 1];
    struct adm_text text = adm_text_over(key, sizeof key);
    adm_text_add(&text, "%.*s", (int)strcspn(cause->message, ":"), cause->message);
    return adm_config_blame(config, (const char *const[]){key, NULL}, cause->message, error);
}

enum adamem_status
adm_settings_resolve(const struct adamem_config *config, struct adm_settings *settings,
                     void (*on_warning)(void *context, const char *kind, const char *message),
                     void *context, struct adamem_error *error)
{
    memset(settings, 0, sizeof *settings);
    if (config == NULL) {
        return adm_fail(error, ADAMEM_INVALID, "no configuration");
    }
    for (size_t i = 0; i < adm_key_count; i++) {
        enum adamem_status status = adm_value_store(&adm_keys[i], config->entries[i].text,
                                                    field_of(settings, &adm_keys[i]), error);
        if (status != ADAMEM_OK) {
            return status;
        }
    }
    derive_sm_parts(settings);
    derive_memory_parts(settings);
    derive_addressing(settings);
    enum adamem_status status = adm_settings_choose(config, settings, error);
    if (status == ADAMEM_OK) {
        status = adm_settings_check(config, settings, error);
    }
    struct adamem_error cause;
    if (status == ADAMEM_OK &&
        adm_map_check(&settings->map, on_warning, context, &cause) != ADAMEM_OK) {
        status = blame_map(config, &cause, error);
    }
    return status;
}

void adm_settings_free(struct adm_settings *settings)
{
    for (size_t i = 0; i < adm_key_count; i++) {
        if (adm_value_is_list(&adm_keys[i])) {
            const struct adm_list *list = field_of(settings, &adm_keys[i]);
            free((void *)list->items);
        }
    }
}

enum adamem_status adamem_config_validate(const struct adamem_config *config,
                                          void (*on_warning)(void *context, const char *kind,
                                                             const char *message),
                                          void *context, struct adamem_error *error)
{
    struct adm_settings settings;
    enum adamem_status status = adm_settings_resolve(config, &settings, on_warning, context, error);
    adm_settings_free(&settings);
    return status;
}

enum adamem_status adamem_map_create(const struct adamem_config *config, struct adamem_map **map,
                                     struct adamem_error *error)
{
    if (map == NULL) {
        return adm_fail(error, ADAMEM_INVALID, "no place for the map");
    }
    *map = NULL;
    struct adm_settings settings;
    enum adamem_status status = adm_settings_resolve(config, &settings, NULL, NULL, error);
    if (status == ADAMEM_OK) {
        status = adm_map_create(&settings.map, map, error);
    }
    adm_settings_free(&settings);
    return status;
}
