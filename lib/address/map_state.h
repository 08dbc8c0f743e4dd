/* The inside of an address map, shared by the files that check, make, run and explain it. */
#ifndef ADM_MAP_STATE_H
#define ADM_MAP_STATE_H

#include "address/hash.h"
#include "address/map.h"
#include "address/measured.h"

struct adamem_map {
    bool measured_slice;
    bool measured_dram;
    bool scattered; /* a user's slice function that does not deal consecutive lines out evenly */
    uint32_t line_shift;
    uint32_t sector_shift;
    uint32_t fold_bits; /* that number a controller's banks; 0 unless they are a power of two */
    struct adm_divisor row_lines;
    struct adm_divisor controllers;
    struct adm_divisor channels;
    struct adamem_hash l1;
    struct adamem_hash slice;  /* unless measured */
    struct adamem_hash l2_set; /* of the line within the slice; a user's takes the address */
    /* Picks among the GPU's banks; where the DRAM map is measured, among one controller's. */
    struct adamem_hash bank;
    struct adm_measured measured;
};

/* Whether a function suits the geometry. If not, `why` (or NULL) gets the reason. */
bool adm_map_fits(const struct adm_map_desc *desc, enum adamem_map_part part,
                  struct adamem_error *why);
/* The hash that a part's keys ask for, whether or not it fits. */
struct adamem_hash_desc adm_map_wanted(const struct adm_map_desc *desc, enum adamem_map_part part);

/* The line's number within its slice. */
uint64_t adm_map_slice_line(const struct adamem_map *map, uint64_t address);

#endif
