/*
 * Which arrays a global access can reach, so that a store's data is only worked out if some load
 * may need it. A pointer comes from a constant bank, as a parameter or as a variable's address.
 * Its origin is a bit that stands for its place there, and goes along with sums and copies of it.
 */
#ifndef ADM_SASS_ORIGINS_H
#define ADM_SASS_ORIGINS_H

#include "input/sass/decode/kernel.h"

/* A pointer that was loaded from global memory may point anywhere. */
#define ADM_ANY_ORIGIN (UINT64_C(1) << 63)

/* Places that share a bit only cost some needless work. */
static inline uint64_t adm_origin_of(uint32_t bank, uint32_t offset)
{
    return UINT64_C(1) << ((offset / 8 + 4 * bank) % 63);
}

/* Fills in the `origins` of each access. False without memory. */
bool adm_trace_origins(struct adm_kernel *kernel);

#endif
