/* How busy each kind of hardware was over a stretch of time, from the counters of its instances. */
#ifndef ADM_RESOURCES_H
#define ADM_RESOURCES_H

#include "gpu/gpu.h"

enum { ADM_RESOURCE_COUNT = 17 };

struct adm_resources {
    double *before; /* each instance's busy time at the last call */
    struct adamem_resource resources[ADM_RESOURCE_COUNT];
    const struct adamem_resource *list[ADM_RESOURCE_COUNT];
};

/* False without memory. free() `before` in the end. */
bool adm_resources_init(struct adm_resources *resources, const struct adamem_gpu *gpu);
/* Fills `list` with the shares of the `time_ps` since the call before. */
void adm_resources_update(struct adm_resources *resources, const struct adamem_gpu *gpu,
                          uint64_t time_ps);

#endif
