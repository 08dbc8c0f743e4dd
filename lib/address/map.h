/* The address map's functions one by one, for the parts that need only their own. */
#ifndef ADM_MAP_H
#define ADM_MAP_H

#include <adamem/map.h>

struct adm_dram_place {
    uint32_t controller;
    uint32_t channel;
    uint32_t bank;
    uint32_t column;
    uint64_t row;
};

uint32_t adm_map_slice(const struct adamem_map *map, uint64_t address);
uint32_t adm_map_l2_set(const struct adamem_map *map, uint64_t address);
uint32_t adm_map_controller(const struct adamem_map *map, uint64_t address);
/* Whether slice s reaches only controller s * controllers / slices. */
bool adm_map_slices_are_local(const struct adamem_map *map);
/* All sectors of a line share a row, in consecutive columns. */
void adm_map_dram(const struct adamem_map *map, uint64_t address, struct adm_dram_place *place);

#endif
