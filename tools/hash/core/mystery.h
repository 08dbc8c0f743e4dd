/* Caches with a hidden XOR hash, each drawn from a seed, that answer a load with its latency. */
#ifndef HASH_MYSTERY_H
#define HASH_MYSTERY_H

#include <adamem/cache.h>

#include "gf2.h"

#define MYSTERY_MAX_LOADS 20000 /* that a student may make in one cache */

/* All that there is to find out about a cache. */
struct anatomy {
    uint32_t address_bits;
    uint32_t line_bytes;
    uint32_t sector_bytes;
    uint32_t ways;
    struct masks masks; /* there are 2 to the `masks.count` sets */
};

enum mystery_family {
    /*
     * Equally hard, for the course. All have one geometry, each aligned run of as many lines as
     * there are sets fills every set once, and each higher bit flips its own three index bits.
     */
    MYSTERY_COURSE,
    MYSTERY_WILD /* any line size, sectors, ways, sets and independent masks */
};

struct mystery {
    struct anatomy hidden;
    uint64_t target; /* a line to evict */
    uint64_t loads;
    struct adamem_hash *hash;
    struct adamem_cache *cache;
};

/* The cache starts cold. The same family and seed give the same cache in every release. */
enum adamem_status mystery_open(struct mystery *mystery, enum mystery_family family, uint64_t seed,
                                struct adamem_error *error);
void mystery_close(struct mystery *mystery);
/* The latency in cycles, with some noise. Takes a `struct mystery`, and suits a stopwatch. */
uint64_t mystery_load(void *mystery, uint64_t address);

#endif
