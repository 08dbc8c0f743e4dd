/* Each level of the path is a recipe: which counters make its requests, bytes and hits. */
#include "summary/levels.h"

#include "summary/figure.h"

#include <math.h>
#include <string.h>

static double number(const struct adamem_config *config, const char *key)
{
    double value = 0;
    adamem_config_number(config, key, &value);
    return value;
}

struct geometry geometry_of(const struct adamem_config *config)
{
    return (struct geometry){
        .sector_bytes = (uint32_t)number(config, "memory.sector_bytes"),
        .l1_sets = (uint32_t)number(config, "l1.sets"),
        .slices = (uint32_t)number(config, "l2.slices"),
        .controllers = (uint32_t)number(config, "dram.controllers"),
        .channels = (uint32_t)number(config, "dram.channels"),
        .banks = (uint32_t)number(config, "dram.banks"),
        .sm_clock_mhz = number(config, "sm.clock_mhz"),
    };
}

/* Each list names counters to add up. */
static const struct recipe {
    const char *key;
    const char *name;
    const char *requests;
    const char *read;
    const char *written;
    bool in_sectors;
    const char *hits;
    const char *lookups;
    const char *hit_noun;
} recipes[LEVELS] = {
    {.key = "shared", .name = "Shared", .requests = "shared.requests"},
    {
        .key = "l1",
        .name = "L1",
        .requests = "l1.load_requests l1.store_requests l1.atomic_requests local.load_requests "
                    "local.store_requests",
        .read = "l1.load_sectors local.load_sectors",
        .written = "l1.store_sectors l1.atomic_sectors local.store_sectors",
        .in_sectors = true,
        .hits = "l1.load_sector_hits local.load_sector_hits",
        .lookups = "l1.load_sectors local.load_sectors",
        .hit_noun = "of load sectors",
    },
    {
        .key = "tlb",
        .name = "TLB",
        .requests = "tlb.hits tlb.misses",
        .hits = "tlb.hits",
        .lookups = "tlb.hits tlb.misses",
        .hit_noun = "of translations",
    },
    {
        .key = "crossbar",
        .name = "Crossbar",
        .requests = "crossbar.requests",
        .read = "crossbar.response_bytes",
        .written = "crossbar.request_bytes",
    },
    {
        .key = "l2",
        .name = "L2",
        .requests = "l2.read_requests l2.write_requests l2.atomic_requests",
        .read = "l2.read_sectors",
        .written = "l2.write_sectors l2.atomic_sectors",
        .in_sectors = true,
        .hits = "l2.read_sector_hits",
        .lookups = "l2.read_sectors",
        .hit_noun = "of read sectors",
    },
    {
        .key = "dram",
        .name = "DRAM",
        .requests = "dram.read_requests dram.write_requests",
        .read = "dram.read_bytes",
        .written = "dram.write_bytes",
        .hits = "dram.row_hits",
        .lookups = "dram.read_requests dram.write_requests",
        .hit_noun = "in an open row",
    },
};

static double sum_or_nan(const uint64_t *counters, const char *names)
{
    return names ? (double)counter_sum(counters, names) : NAN;
}

struct level level_of_counters(const uint64_t *counters, const struct geometry *geometry,
                               enum level_id id)
{
    const struct recipe *recipe = &recipes[id];
    double unit_bytes = recipe->in_sectors ? geometry->sector_bytes : 1;
    return (struct level){
        .key = recipe->key,
        .name = recipe->name,
        .hit_noun = recipe->hit_noun,
        .requests = counter_sum(counters, recipe->requests),
        .read_bytes = sum_or_nan(counters, recipe->read) * unit_bytes,
        .written_bytes = sum_or_nan(counters, recipe->written) * unit_bytes,
        .hit_rate =
            ratio(sum_or_nan(counters, recipe->hits), sum_or_nan(counters, recipe->lookups)),
        .peak_share = NAN,
    };
}

const char *level_key_of(const char *resource)
{
    if (strncmp(resource, "lsu.", strlen("lsu.")) == 0) {
        return "l1";
    }
    for (size_t id = 0; id < LEVELS; id++) {
        size_t length = strlen(recipes[id].key);
        if (strncmp(resource, recipes[id].key, length) == 0 && resource[length] == '.') {
            return recipes[id].key;
        }
    }
    return "sm";
}

double peak_share(const struct summary *summary, const char *key)
{
    double share = NAN;
    for (size_t i = 0; i < summary->resources.count; i++) {
        const struct resource_sum *resource = summary->resources.records[i];
        /* DRAM's peak is the one on its data sheet, however busy the banks behind the bus are. */
        bool counts = strcmp(key, "dram") == 0 ? strcmp(resource->name, "dram.bus") == 0
                                               : strcmp(level_key_of(resource->name), key) == 0;
        if (counts) {
            share = fmax(share, ratio(resource->busy_ps, (double)summary->time_ps));
        }
    }
    return share;
}

struct level level_of(const struct summary *summary, const struct geometry *geometry,
                      enum level_id id)
{
    struct level level = level_of_counters(summary->counters, geometry, id);
    level.peak_share = peak_share(summary, level.key);
    return level;
}

double level_bytes(const struct level *level)
{
    return level->read_bytes + level->written_bytes;
}
