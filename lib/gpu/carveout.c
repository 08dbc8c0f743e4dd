/* L1 and shared memory are one array, which the driver divides anew for each kernel. */
#include "gpu/run.h"

/* The smallest carve-out that holds the resident blocks. A kernel that uses none gets none. */
uint64_t adm_carveout_bytes(const struct adamem_gpu *gpu, const struct adamem_work *kernel,
                            uint32_t blocks_per_sm)
{
    const struct adm_design *design = &gpu->design;
    uint64_t needed =
        kernel->shared_bytes != 0
            ? adm_sm_block_shared_bytes(gpu->machine->cores->sm, kernel) * blocks_per_sm
            : 0;
    uint64_t bytes = 0;
    for (size_t i = 0; i < design->carveout_count && (i == 0 || bytes < needed); i++) {
        bytes = design->carveout_bytes[i];
    }
    return bytes;
}
