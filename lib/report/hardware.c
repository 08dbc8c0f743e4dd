#include "report/hardware.h"

#include "support/bits.h"

#include <adamem/config.h>

#include <assert.h>
#include <stdio.h>
#include <string.h>

static uint32_t count_of(const struct adamem_config *config, const char *key)
{
    double value = 0;
    adamem_config_number(config, key, &value);
    return (uint32_t)value;
}

struct adm_hardware adm_hardware_of(const struct adamem_config *config)
{
    struct adm_hardware hardware = {
        .line_bytes = count_of(config, "memory.line_bytes"),
        .sector_bytes = count_of(config, "memory.sector_bytes"),
        .sms = count_of(config, "sm.count"),
        .warps_per_sm = count_of(config, "sm.sub_partitions") * count_of(config, "sm.warp_slots"),
        .lsu_interval_cycles = count_of(config, "lsu.interval_cycles"),
        .l1_sets = count_of(config, "l1.sets"),
        .l1_ways = count_of(config, "l1.ways"),
        .carves_l1 = strcmp(adamem_config_get(config, "l1.carveout"), "none") != 0,
        .slices = count_of(config, "l2.slices"),
        .l2_sets = count_of(config, "l2.sets"),
        .l2_ways = count_of(config, "l2.ways"),
        .controllers = count_of(config, "dram.controllers"),
        .channels = count_of(config, "dram.channels"),
        .banks = count_of(config, "dram.banks"),
    };
    adamem_config_number(config, "sm.clock_mhz", &hardware.sm_clock_mhz);
    return hardware;
}

double adm_counter_sum(const uint64_t *counters, const char *names)
{
    uint64_t sum = 0;
    for (int length = 0; *names; names += length + (names[length] == ' ')) {
        char name[64];
        length = (int)strcspn(names, " ");
        snprintf(name, sizeof name, "%.*s", length, names);
        size_t index = adamem_counter_find(name);
        assert(index != SIZE_MAX);
        sum += counters[index];
    }
    return (double)sum;
}

json_t *adm_counters_json(const uint64_t *counters)
{
    json_t *object = json_object();
    for (size_t i = 0; i < adamem_counter_count(); i++) {
        adm_json_set(&object, adamem_counter_info_at(i)->name, adm_json_count(counters[i]));
    }
    return object;
}

double adm_active_ps(const struct adamem_result *result)
{
    return (double)(result->time_ps - adm_min(result->overhead_ps, result->time_ps));
}

bool adm_resource_is(const char *name, const char *prefixes)
{
    for (size_t length = 0; *prefixes; prefixes += length + (prefixes[length] == ' ')) {
        length = strcspn(prefixes, " ");
        if (strncmp(name, prefixes, length) == 0) {
            return true;
        }
    }
    return false;
}

const char *adm_op_name(enum adamem_op op)
{
    static const char *const names[] = {"load", "store", "atomic", "reduction", "fence"};
    return (size_t)op < ADM_COUNT(names) ? names[op] : "access";
}
