/* Seeded kernels that use every operation, with the counts that any correct run must give. */
#ifndef ADM_TEST_RANDOM_WORKLOAD_H
#define ADM_TEST_RANDOM_WORKLOAD_H

#include "rigs/program.h"

struct tally {
    uint64_t requests;
    uint64_t sectors;
};

struct random_workload {
    struct program program;
    uint64_t seed;
    uint64_t footprint_bytes;
    uint32_t length;        /* the most instructions in a warp */
    uint32_t store_percent; /* of the accesses */
    uint32_t sector_bytes;

    /* Counted as the warps are written, without the model's help. */
    struct tally loads;
    struct tally stores;
    struct tally atomics;
    uint64_t local_loads;
    uint64_t local_stores;
    uint64_t shared_requests;
    uint64_t fences;
};

/* Blocks have at most `max_warps` warps. */
void random_workload_init(struct random_workload *workload, uint64_t seed, uint32_t max_warps,
                          uint32_t sector_bytes);

#endif
