/* What the counters say about each level of the path. */
#ifndef ADM_REPORT_LEVELS_H
#define ADM_REPORT_LEVELS_H

#include "report/hardware.h"

/* By level: its requests, bytes, bandwidth and hit rate. */
json_t *adm_levels_json(const uint64_t *counters, double time_ps,
                        const struct adm_hardware *hardware);
/* The key of the level that a resource is part of, or "sm" or "host" for one above them all. */
const char *adm_level_key_of(const char *resource);

#endif
