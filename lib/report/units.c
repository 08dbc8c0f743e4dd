#include "report/units.h"

#include "support/error.h"

#include <string.h>

/* Adds the counters of the kind of unit whose name has `length` characters. */
static enum adamem_status add_kind(struct adm_units *units, const char *kind, size_t length,
                                   const struct adamem_gpu *gpu, struct adamem_error *error)
{
    size_t before = units->counters.count;
    for (size_t i = 0; i < adamem_counter_count(); i++) {
        const struct adamem_counter_info *info = adamem_counter_info_at(i);
        bool wanted = strlen(info->per) == length && strncmp(info->per, kind, length) == 0;
        uint64_t value = 0;
        for (uint32_t unit = 0;
             wanted &&
             (value = adamem_gpu_unit_counter(gpu, info->name, unit)) != ADAMEM_NO_COUNTER;
             unit++) {
            if (!adm_array_add(&units->counters,
                               (struct adm_unit_counter){info, unit, value, value, value})) {
                return adm_no_memory(error);
            }
        }
    }
    return units->counters.count > before
               ? ADAMEM_OK
               : adm_fail(error, ADAMEM_INVALID, "no counters are kept per '%.*s'", (int)length,
                          kind);
}

enum adamem_status adm_units_init(struct adm_units *units, const char *kinds,
                                  const struct adamem_gpu *gpu, struct adamem_error *error)
{
    for (size_t length = 0; kinds && *kinds; kinds += length + (kinds[length] == ',')) {
        length = strcspn(kinds, ",");
        ADM_TRY(add_kind(units, kinds, length, gpu, error));
    }
    return ADAMEM_OK;
}

void adm_units_read(struct adm_units *units, const struct adamem_gpu *gpu)
{
    for (size_t i = 0; i < units->counters.count; i++) {
        struct adm_unit_counter *counter = &units->counters.items[i];
        counter->before = counter->latest;
        counter->latest = adamem_gpu_unit_counter(gpu, counter->info->name, counter->unit);
    }
}

void adm_units_set_json(const struct adm_units *units, bool whole_run, json_t **object)
{
    if (!units->counters.count) {
        return;
    }
    json_t *per = json_object();
    const struct adm_unit_counter *end = units->counters.items + units->counters.count;
    for (const struct adm_unit_counter *at = units->counters.items; at < end;) {
        const char *kind = at->info->per;
        json_t *counters = json_object();
        while (at < end && strcmp(at->info->per, kind) == 0) {
            const char *name = at->info->name;
            json_t *values = json_array();
            do {
                adm_json_append(&values,
                                adm_json_count(at->latest - (whole_run ? at->first : at->before)));
            } while (++at < end && at->unit != 0);
            adm_json_set(&counters, name, values);
        }
        adm_json_set(&per, kind, counters);
    }
    adm_json_set(object, "per", per);
}
