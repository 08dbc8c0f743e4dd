/* The figures that follow from a configuration's keys, as a data sheet would give them. */
#include "address/map_state.h"
#include "config/config.h"
#include "config/settings.h"

static void add_figure(struct adm_text *text, double value, const char *unit)
{
    adm_text_add_real(text, value < 100 ? value : (double)(uint64_t)(value + 0.5));
    adm_text_add(text, " %s", unit);
}

static void add_capacity(struct adm_text *text, double caches,
                         const struct adamem_cache_desc *cache)
{
    double kib = caches * cache->sets * cache->ways * cache->line_bytes / 1024;
    add_figure(text, kib < 1024 ? kib : kib / 1024, kib < 1024 ? "KiB" : "MiB");
}

static void add_hashes(struct adm_text *text, const struct adamem_config *config,
                       const struct adm_map_desc *map)
{
    static const struct {
        const char *key, *picks;
    } hashes[] = {[ADAMEM_MAP_L1_SET] = {"l1.hash", "L1 set"},
                  [ADAMEM_MAP_SLICE] = {"l2.slice_hash", "slice"},
                  [ADAMEM_MAP_L2_SET] = {"l2.set_hash", "L2 set"},
                  [ADAMEM_MAP_DRAM] = {"dram.bank_hash", "DRAM bank"}};
    for (size_t i = 0; i < ADM_COUNT(hashes); i++) {
        adm_text_add(text, "%s%s by ", i > 0 ? ", " : "", hashes[i].picks);
        adm_text_add(
            text, adm_map_fits(map, (enum adamem_map_part)i, NULL) ? "%s" : "mix (%s does not fit)",
            adamem_config_get(config, hashes[i].key));
    }
}

static void add_lines(struct adm_text *text, const char *prefix, const struct adamem_config *config,
                      const struct adm_settings *s)
{
    adm_text_add(text, "%sSMs: %u in %u GPCs at ", prefix, s->crossbar.inputs, s->crossbar.groups);
    add_figure(text, s->sm.clock_mhz, "MHz, each with ");
    add_capacity(text, 1, &s->l1_cache);
    adm_text_add(text, " of L1\n%sL2: ", prefix);
    add_capacity(text, s->map.slices, &s->l2_cache);
    adm_text_add(text, " in %u slices at ", s->map.slices);
    add_figure(text, s->l2.clock_mhz, "MHz, peak ");
    double slice_ghz = s->map.slices * s->l2.clock_mhz / 1e3;
    add_figure(text, slice_ghz * s->l2.read_bytes_per_cycle, "GB/s read and ");
    add_figure(text, slice_ghz * s->l2.write_bytes_per_cycle, "GB/s written\n");
    uint32_t pins = s->map.controllers * s->dram.channels * s->dram.pins;
    adm_text_add(text, "%sDRAM: ", prefix);
    add_figure(text, s->capacity_mib / 1024.0, "GiB");
    adm_text_add(text, " on %u bits at ", pins);
    add_figure(text, s->dram.data_rate_gbps, "Gb/s, peak ");
    add_figure(text, pins * s->dram.data_rate_gbps / 8, "GB/s\n");
    adm_text_add(text, "%sHashes: ", prefix);
    add_hashes(text, config, &s->map);
    adm_text_add(text, "\n");
}

void adm_config_describe(const struct adamem_config *config, const char *prefix,
                         struct adm_text *text)
{
    struct adm_settings settings;
    if (adm_settings_resolve(config, &settings, NULL, NULL, NULL) == ADAMEM_OK) {
        add_lines(text, prefix, config, &settings);
    }
    adm_settings_free(&settings);
}

size_t adamem_config_describe(const struct adamem_config *config, char *text, size_t capacity)
{
    struct adm_text out = adm_text_over(text, capacity);
    adm_config_describe(config, "", &out);
    return out.length;
}
