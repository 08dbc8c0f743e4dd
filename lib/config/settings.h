/* A configuration as C values: each key fills one field, most of them in the parts' descriptors. */
#ifndef ADM_SETTINGS_H
#define ADM_SETTINGS_H

#include "address/map_desc.h"

#include <adamem/config.h>
#include <adamem/crossbar.h>
#include <adamem/dispatcher.h>
#include <adamem/dram.h>
#include <adamem/l1.h>
#include <adamem/l2.h>
#include <adamem/tlb.h>

struct adm_settings {
    struct adamem_dispatcher_desc dispatch;
    struct adamem_sm_desc sm;
    struct adamem_lsu_desc lsu;
    struct adamem_coalescer_desc coalescer;
    struct adamem_shared_memory_desc shared_memory;
    struct adamem_l1_desc l1;
    struct adamem_cache_desc l1_cache;
    struct adamem_tlb_desc tlb;
    struct adamem_page_table_desc pages;
    struct adamem_crossbar_desc crossbar;
    struct adamem_l2_desc l2;
    struct adamem_cache_desc l2_cache;
    struct adamem_dram_desc dram;
    struct adm_map_desc map;

    /* What no descriptor holds in the key's own form. */
    uint64_t seed;
    double launch_overhead_ns;
    double l2_clock_base_mhz; /* config.c has already applied these two */
    double l2_clock_share;
    struct adm_list carveout_kib;
    struct adm_list tag_bank_masks;
    struct adm_list page_pairs;
    uint32_t carveout;
    uint32_t placement;
    uint32_t page_kib;
    uint32_t capacity_mib;
    uint32_t block_bytes;
    uint32_t host_entries;
    uint32_t host_dram_entries;

    /* Copies of the tables that names chose. The descriptors point here, so never move this. */
    struct adamem_policy l1_policy;
    struct adamem_policy l2_policy;
    struct adamem_dram_scheduler scheduler;
    struct adamem_prefetcher l1_prefetcher;
    struct adamem_prefetcher l2_prefetcher;
};

/*
 * Fills and validates the settings; `on_warning` may be NULL. What they borrow from `config`, the
 * map's index functions, is needed only to make the map. Free them also after a failure.
 */
enum adamem_status
adm_settings_resolve(const struct adamem_config *config, struct adm_settings *settings,
                     void (*on_warning)(void *context, const char *kind, const char *message),
                     void *context, struct adamem_error *error);
void adm_settings_free(struct adm_settings *settings);

/* The steps of adm_settings_resolve() that have files of their own. */
enum adamem_status adm_settings_choose(const struct adamem_config *config,
                                       struct adm_settings *settings, struct adamem_error *error);
enum adamem_status adm_settings_check(const struct adamem_config *config,
                                      const struct adm_settings *settings,
                                      struct adamem_error *error);

/* A public blueprint is the start of this. */
struct adm_blueprint {
    struct adamem_blueprint parts;
    struct adm_settings settings;
    struct adamem_map *map;
    struct adamem_coalescer *coalescer;
    struct adamem_shared_memory *shared_memory;
    uint64_t *carveout_bytes;
};

#endif
