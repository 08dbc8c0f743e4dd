/* From a configuration to the whole GPU. */
#include "gpu/design.h"

#include "config/config.h"
#include "config/settings.h"
#include "support/bits.h"
#include "support/error.h"

enum adamem_status adamem_gpu_create(const struct adamem_config *config, struct adamem_gpu **gpu,
                                     struct adamem_error *error)
{
    if (gpu == NULL) {
        return adm_fail(error, ADAMEM_INVALID, "no place for the GPU");
    }
    *gpu = NULL;
    struct adamem_blueprint *parts = NULL;
    enum adamem_status status = adamem_blueprint_create(config, &parts, error);
    if (status != ADAMEM_OK) {
        return status;
    }
    const struct adm_blueprint *blueprint = ADM_CONTAINER(parts, struct adm_blueprint, parts);
    const struct adm_settings *settings = &blueprint->settings;
    const struct adm_design design = {
        .parts = parts,
        .release = adamem_blueprint_destroy,
        .controllers = settings->map.controllers,
        .host_entries = settings->host_entries,
        .host_dram_entries = settings->host_dram_entries,
        .has_plugin = config->extensions.count != 0,
        .launch_overhead_ns = settings->launch_overhead_ns,
        .carveout_bytes = blueprint->carveout_bytes,
        .carveout_count = settings->carveout_kib.count,
    };
    return adm_gpu_create(&design, gpu, error);
}
