/* Each level of the path is a recipe: which counters make its requests, bytes and hits. */
#include "report/levels.h"

#include "support/bits.h"
#include "support/figure.h"

#include <math.h>

/* Each list names counters to add up. */
static const struct recipe {
    const char *key;
    const char *requests;
    const char *read;
    const char *written;
    bool in_sectors;
    const char *hits;
    const char *lookups;
} recipes[] = {
    {.key = "shared", .requests = "shared.requests"},
    {
        .key = "l1",
        .requests = "l1.load_requests l1.store_requests l1.atomic_requests local.load_requests "
                    "local.store_requests",
        .read = "l1.load_sectors local.load_sectors",
        .written = "l1.store_sectors l1.atomic_sectors local.store_sectors",
        .in_sectors = true,
        .hits = "l1.load_sector_hits local.load_sector_hits",
        .lookups = "l1.load_sectors local.load_sectors",
    },
    {
        .key = "tlb",
        .requests = "tlb.hits tlb.misses",
        .hits = "tlb.hits",
        .lookups = "tlb.hits tlb.misses",
    },
    {
        .key = "crossbar",
        .requests = "crossbar.requests",
        .read = "crossbar.response_bytes",
        .written = "crossbar.request_bytes",
    },
    {
        .key = "l2",
        .requests = "l2.read_requests l2.write_requests l2.atomic_requests",
        .read = "l2.read_bytes",
        .written = "l2.write_bytes",
        .hits = "l2.read_sector_hits",
        .lookups = "l2.read_sectors",
    },
    {
        .key = "dram",
        .requests = "dram.read_requests dram.write_requests",
        .read = "dram.read_bytes",
        .written = "dram.write_bytes",
        .hits = "dram.row_hits",
        .lookups = "dram.read_requests dram.write_requests",
    },
};

static double sum_or_nan(const uint64_t *counters, const char *names)
{
    return names ? adm_counter_sum(counters, names) : NAN;
}

static json_t *bytes_json(double bytes)
{
    return bytes >= 0 ? adm_json_count((uint64_t)bytes) : json_null();
}

json_t *adm_levels_json(const uint64_t *counters, double time_ps,
                        const struct adm_hardware *hardware)
{
    json_t *levels = json_object();
    for (const struct recipe *recipe = recipes; recipe < recipes + ADM_COUNT(recipes); recipe++) {
        double unit_bytes = recipe->in_sectors ? hardware->sector_bytes : 1;
        double read = sum_or_nan(counters, recipe->read) * unit_bytes;
        double written = sum_or_nan(counters, recipe->written) * unit_bytes;
        double hit_rate =
            adm_ratio(sum_or_nan(counters, recipe->hits), sum_or_nan(counters, recipe->lookups));
        adm_json_set(
            &levels, recipe->key,
            json_pack("{so so so so so so}", "requests",
                      adm_json_count((uint64_t)adm_counter_sum(counters, recipe->requests)),
                      "bytes", bytes_json(read + written), "read_bytes", bytes_json(read),
                      "written_bytes", bytes_json(written), "gb_per_s",
                      adm_json_real(1e3 * adm_ratio(read + written, time_ps)), "hit_rate",
                      adm_json_real(hit_rate)));
    }
    return levels;
}

const char *adm_level_key_of(const char *resource)
{
    for (size_t i = 0; i < ADM_COUNT(recipes); i++) {
        if (adm_resource_is(resource, recipes[i].key)) {
            return recipes[i].key;
        }
    }
    return adm_resource_is(resource, "lsu.")    ? "l1"
           : adm_resource_is(resource, "host.") ? "host"
                                                : "sm";
}
