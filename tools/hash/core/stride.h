/* What a strided walk does to a cache, to the slices or to the banks. */
#ifndef HASH_STRIDE_H
#define HASH_STRIDE_H

#include <adamem/hash.h>

struct walk {
    uint64_t base;
    uint64_t stride_bytes;
    uint32_t accesses; /* of one byte each; at least one */
    bool split;        /* whether to tell the kinds of miss apart, which takes time and memory */
};

struct spread {
    uint32_t units;  /* sets, slices or banks */
    uint32_t used;   /* of those */
    uint32_t worst;  /* the most distinct lines in one unit; for banks, rows opened */
    uint32_t misses; /* of a second walk; for banks, one walk's accesses that must open a row */
    uint32_t compulsory, capacity, conflict; /* the misses of both walks, if they are split */
};

enum level { LEVEL_L1, LEVEL_SLICE, LEVEL_L2_SET, LEVEL_BANK };

/* In an LRU cache. `lines` (or NULL) gets the distinct lines of each of the hash's sets. */
enum adamem_status stride_in_cache(const struct adamem_hash *hash, uint32_t ways,
                                   const struct walk *walk, struct spread *spread, uint32_t *lines,
                                   struct adamem_error *error);
/* In one level of a configuration alone, with its own policy. Addresses are not translated. */
enum adamem_status stride_in_gpu(const struct adamem_config *config, enum level level,
                                 const struct walk *walk, struct spread *spread,
                                 struct adamem_error *error);
/* The L2's sets are counted over all slices, and the banks over all channels. */
uint64_t stride_units(const struct adamem_config *config, enum level level);

#endif
