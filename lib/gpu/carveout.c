/* L1 and shared memory are one array, which the driver divides anew for each kernel. */
#include "gpu/run.h"

/*
 * The driver's rule is not documented. This one fits what it chose on an RTX 4090, and mostly on an
 * H200: the smallest carve-out that holds twice the resident blocks, as far as an SM has slots.
 * Each block has some shared memory reserved, so even a kernel that uses none takes a part of L1.
 */
uint64_t adm_carveout_bytes(const struct adamem_gpu *gpu, const struct adamem_work *kernel,
                            uint32_t blocks_per_sm)
{
    const struct adm_design *design = &gpu->design;
    uint64_t blocks = adm_min(2 * (uint64_t)blocks_per_sm, design->parts->sm->max_blocks);
    uint64_t needed = adm_sm_block_shared_bytes(gpu->machine->cores->sm, kernel) * blocks;
    uint64_t bytes = 0;
    for (size_t i = 0; i < design->carveout_count && (i == 0 || bytes < needed); i++) {
        bytes = design->carveout_bytes[i];
    }
    return bytes;
}
