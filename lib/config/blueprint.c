/* Settings, with the pure parts that the descriptors of the others borrow. */
#include "config/settings.h"
#include "support/bits.h"
#include "support/error.h"

#include <stdlib.h>

static enum adamem_status make_pure_parts(struct adm_blueprint *blueprint,
                                          struct adamem_error *error)
{
    const struct adm_settings *settings = &blueprint->settings;
    blueprint->carveout_bytes = calloc(settings->carveout_kib.count, sizeof(uint64_t));
    if (blueprint->carveout_bytes == NULL) {
        return adm_no_memory(error);
    }
    for (size_t i = 0; i < settings->carveout_kib.count; i++) {
        blueprint->carveout_bytes[i] = settings->carveout_kib.items[i] << 10;
    }
    enum adamem_status status = adm_map_create(&settings->map, &blueprint->map, error);
    if (status == ADAMEM_OK) {
        status = adamem_coalescer_create(&settings->coalescer, &blueprint->coalescer, error);
    }
    if (status == ADAMEM_OK) {
        status =
            adamem_shared_memory_create(&settings->shared_memory, &blueprint->shared_memory, error);
    }
    return status;
}

static void lend_pure_parts(struct adm_blueprint *blueprint)
{
    struct adm_settings *settings = &blueprint->settings;
    settings->lsu.coalescer = blueprint->coalescer;
    settings->lsu.shared = blueprint->shared_memory;
    settings->l1_cache.index = adamem_map_l1_hash(blueprint->map);
    settings->crossbar.map = blueprint->map;
    settings->l2.map = blueprint->map;
    settings->dram.map = blueprint->map;
    blueprint->parts = (struct adamem_blueprint){
        .size = sizeof blueprint->parts,
        .map = blueprint->map,
        .page_table = &settings->pages,
        .dispatcher = &settings->dispatch,
        .sm = &settings->sm,
        .lsu = &settings->lsu,
        .l1 = &settings->l1,
        .tlb = &settings->tlb,
        .crossbar = &settings->crossbar,
        .l2 = &settings->l2,
        .dram = &settings->dram,
    };
}

enum adamem_status adamem_blueprint_create_v2(const struct adamem_config *config,
                                              struct adamem_blueprint **blueprint,
                                              struct adamem_error *error)
{
    if (blueprint == NULL) {
        return adm_fail(error, ADAMEM_INVALID, "no place for the blueprint");
    }
    *blueprint = NULL;
    struct adm_blueprint *made = calloc(1, sizeof *made);
    if (made == NULL) {
        return adm_no_memory(error);
    }
    enum adamem_status status = adm_settings_resolve(config, &made->settings, NULL, NULL, error);
    if (status == ADAMEM_OK) {
        status = make_pure_parts(made, error);
    }
    if (status != ADAMEM_OK) {
        adamem_blueprint_destroy(&made->parts);
        return status;
    }
    lend_pure_parts(made);
    *blueprint = &made->parts;
    return ADAMEM_OK;
}

#undef adamem_blueprint_create
#define END_AT(desc, field)                                                                        \
    ((desc).size = (uint32_t)((char *)(&(desc).field + 1) - (char *)&(desc)))

/* For programs built against release 0.1, whose copies of the descriptors end where they did. */
enum adamem_status adamem_blueprint_create(const struct adamem_config *config,
                                           struct adamem_blueprint **blueprint,
                                           struct adamem_error *error)
{
    ADM_TRY(adamem_blueprint_create_v2(config, blueprint, error));
    struct adm_settings *settings =
        &ADM_CONTAINER(*blueprint, struct adm_blueprint, parts)->settings;
    END_AT(settings->sm, lsu);
    END_AT(settings->lsu, context);
    END_AT(settings->l1, below);
    END_AT(settings->crossbar, store_flits_per_cycle);
    END_AT(settings->l2, max_write_backs);
    END_AT(settings->dram, scheduler);
    return ADAMEM_OK;
}

void adamem_blueprint_destroy(struct adamem_blueprint *blueprint)
{
    if (blueprint == NULL) {
        return;
    }
    struct adm_blueprint *whole = ADM_CONTAINER(blueprint, struct adm_blueprint, parts);
    adamem_shared_memory_destroy(whole->shared_memory);
    adamem_coalescer_destroy(whole->coalescer);
    adamem_map_destroy(whole->map);
    free(whole->carveout_bytes);
    adm_settings_free(&whole->settings);
    free(whole);
}
