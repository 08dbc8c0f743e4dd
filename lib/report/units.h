/* The counters of each SM, slice, controller or bank, as they stood after the last two kernels. */
#ifndef ADM_REPORT_UNITS_H
#define ADM_REPORT_UNITS_H

#include "report/hardware.h"
#include "support/array.h"

struct adm_unit_counter {
    const struct adamem_counter_info *info;
    uint32_t unit;
    uint64_t first; /* when the report began */
    uint64_t before;
    uint64_t latest;
};

/* Zero has none. By counter, then unit; free() `items` in the end. */
struct adm_units {
    ADM_ARRAY(struct adm_unit_counter) counters;
};

/* `kinds` is a list such as "sm,bank". */
enum adamem_status adm_units_init(struct adm_units *units, const char *kinds,
                                  const struct adamem_gpu *gpu, struct adamem_error *error);
void adm_units_read(struct adm_units *units, const struct adamem_gpu *gpu);
/* Sets "per", if there are any: to the last kernel's, or the whole run's. */
void adm_units_set_json(const struct adm_units *units, bool whole_run, json_t **object);

#endif
