/* The two measured maps as descriptors, so that the address tests need no configuration layer. */
#ifndef ADM_TEST_CARDS_H
#define ADM_TEST_CARDS_H

#include "address/map_desc.h"

struct adm_map_desc card_with_36_slices(void);
struct adm_map_desc card_with_48_slices(void);
struct adamem_map *make_map(const struct adm_map_desc *desc);
struct adamem_location locate(const struct adamem_map *map, uint64_t address);

#endif
