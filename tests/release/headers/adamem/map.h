/*
 * The address map: where an address lives in L1, L2 and DRAM. It is pure and immutable. Its four
 * functions (L1 set, slice, L2 set, DRAM) are chosen by configuration keys, one by one. One that
 * does not fit the geometry gives way to the generic "mix"; adamem_config_validate() warns of it.
 *
 * Measured: the L1 set, the slice, the L2 set of the 36-slice card, the controller and the row.
 * Assumed: which bits pick the channel and the bank, and the L2 set of the 48-slice cards.
 */
#ifndef ADAMEM_MAP_H
#define ADAMEM_MAP_H

#include <adamem/adamem.h>

#ifdef __cplusplus
extern "C" {
#endif

struct adamem_map;

/* Validates the configuration, and keeps no pointer to it. */
ADAMEM_API enum adamem_status adamem_map_create(const struct adamem_config *config,
                                                struct adamem_map **map,
                                                struct adamem_error *error);
ADAMEM_API void adamem_map_destroy(struct adamem_map *map);
/* Takes the address as virtual for `l1_set` and as physical for the rest. */
ADAMEM_API void adamem_map_decode(const struct adamem_map *map, uint64_t address,
                                  struct adamem_location *location);

enum adamem_map_part { ADAMEM_MAP_L1_SET, ADAMEM_MAP_SLICE, ADAMEM_MAP_L2_SET, ADAMEM_MAP_DRAM };

/* One line of the working. The steps named after a location's fields hold the results. */
struct adamem_map_step {
    uint32_t size;
    enum adamem_map_part part;
    const char *name; /* "digit" */
    const char *rule; /* "(n + 2) mod 3": for people, in terms of earlier steps */
    uint64_t value;
    /* Where `mask_count` is not zero, bit i of the value is the parity of `input & masks[i]`. */
    uint64_t input;
    const uint64_t *masks;
    uint32_t mask_count;
};

/* Shows how adamem_map_decode() gets its results. A step is valid only during its call. */
ADAMEM_API void adamem_map_explain(const struct adamem_map *map, uint64_t address,
                                   void (*on_step)(void *context,
                                                   const struct adamem_map_step *step),
                                   void *context);

struct adamem_hash;

/* The L1 index function, for a cache of one's own. It lives as long as the map. */
ADAMEM_API const struct adamem_hash *adamem_map_l1_hash(const struct adamem_map *map);

#ifdef __cplusplus
}
#endif

#endif
