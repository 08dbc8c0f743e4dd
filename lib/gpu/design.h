/* All that a GPU is built from: a configuration, resolved. The configuration layer makes it. */
#ifndef ADM_DESIGN_H
#define ADM_DESIGN_H

#include <adamem/config.h>

struct adm_design {
    struct adamem_blueprint *parts;
    void (*release)(struct adamem_blueprint *parts);
    uint32_t controllers;
    uint32_t host_entries;      /* accesses that a host may have open at each SM and entry */
    uint32_t host_dram_entries; /* the same at each DRAM channel */
    bool has_plugin;            /* a user's code, which is called from one thread only */
    double launch_overhead_ns;
    const uint64_t *carveout_bytes; /* the sizes that shared memory can take, ascending */
    size_t carveout_count;          /* they live as long as `parts` */
};

/* The GPU takes over `design->parts`, also when it fails. */
enum adamem_status adm_gpu_create(const struct adm_design *design, struct adamem_gpu **gpu,
                                  struct adamem_error *error);

#endif
