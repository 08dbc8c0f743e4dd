/* What the GPU's wiring needs of the memory-side parts beyond their public headers. */
#ifndef ADM_MEMORY_PARTS_H
#define ADM_MEMORY_PARTS_H

#include "engine/counters.h"

#include <adamem/crossbar.h>
#include <adamem/dram.h>
#include <adamem/l2.h>

struct adm_counters adm_crossbar_counters(const struct adamem_crossbar *crossbar, uint32_t input);
struct adm_counters adm_l2_counters(const struct adamem_l2 *l2);
/* Also brings the count of refreshes up to the present. */
struct adm_counters adm_dram_counters(const struct adamem_dram *dram);
/* Banks are numbered by channel, then bank. */
struct adm_counters adm_dram_bank_counters(const struct adamem_dram *dram, uint32_t bank);

/* How many requests a part holds, for the dump of a model that has stopped. */
uint32_t adm_crossbar_held(const struct adamem_crossbar *crossbar, uint32_t output);
uint32_t adm_l2_held(const struct adamem_l2 *l2);
uint32_t adm_dram_held(const struct adamem_dram *dram);

/* The command clock of a controller's descriptor. */
static inline double adm_dram_clock_mhz(const struct adamem_dram_desc *desc)
{
    return 2 * desc->data_rate_gbps * 1e3 * desc->pins / (8.0 * desc->column_bytes);
}

#endif
