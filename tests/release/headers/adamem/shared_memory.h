/*
 * Shared memory's banks: how many wavefronts, of one cycle each, a warp's access takes. It is pure.
 *
 * Measured on Hopper: an access runs in one, two or four phases by its width; a load's phases
 * merge in pairs where neighbouring lanes share addresses; a phase costs the most distinct words in
 * any one bank.
 * Assumed: atomics to one word are served one lane at a time.
 */
#ifndef ADAMEM_SHARED_MEMORY_H
#define ADAMEM_SHARED_MEMORY_H

#include <adamem/adamem.h>

#ifdef __cplusplus
extern "C" {
#endif

struct adamem_shared_memory_desc {
    uint32_t size;
    uint32_t banks;      /* 1 to 256 */
    uint32_t bank_bytes; /* a power of two */
};

struct adamem_shared_memory;

ADAMEM_API enum adamem_status
adamem_shared_memory_create(const struct adamem_shared_memory_desc *desc,
                            struct adamem_shared_memory **memory, struct adamem_error *error);
ADAMEM_API void adamem_shared_memory_destroy(struct adamem_shared_memory *memory);
/* `ideal` (or NULL) gets what the access would take without bank conflicts. */
ADAMEM_API uint32_t adamem_shared_memory_wavefronts(const struct adamem_shared_memory *memory,
                                                    const struct adamem_access *access,
                                                    uint32_t *ideal);

#ifdef __cplusplus
}
#endif

#endif
