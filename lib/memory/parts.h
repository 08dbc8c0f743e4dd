/* What the GPU's wiring needs of the memory-side parts beyond their public headers. */
#ifndef ADM_MEMORY_PARTS_H
#define ADM_MEMORY_PARTS_H

#include "engine/counters.h"
#include "support/text.h"

#include <adamem/crossbar.h>
#include <adamem/dram.h>
#include <adamem/l2.h>

/* A crossbar between partitions: each group of inputs, and each output, has its own clock. */
enum adamem_status adm_crossbar_create(const struct adamem_crossbar_desc *desc,
                                       struct adamem_clock *const *group_clocks,
                                       struct adamem_clock *const *output_clocks,
                                       struct adamem_crossbar **crossbar,
                                       struct adamem_error *error);
/* The least time from the sending of a request, a response or a credit to its arrival. */
uint64_t adm_crossbar_latency_ps(const struct adamem_crossbar *crossbar);

struct adm_crossbar_counters adm_crossbar_counters(const struct adamem_crossbar *crossbar,
                                                   uint32_t input);
/* These two count up to `now_ps`, which an idle partition's clock may not have reached. */
struct adm_l2_counters adm_l2_counters(const struct adamem_l2 *l2, uint64_t now_ps);
struct adm_dram_counters adm_dram_counters(const struct adamem_dram *dram, uint64_t now_ps);
/* Banks are numbered by channel, then bank. */
struct adm_bank_counters adm_bank_counters(const struct adamem_dram *dram, uint32_t bank);

/* For a model that has stopped: each adds "; 3 misses wait for DRAM" and so on, unless idle. */
void adm_crossbar_describe(const struct adamem_crossbar *crossbar, uint32_t output,
                           struct adm_text *text);
void adm_l2_describe(const struct adamem_l2 *l2, struct adm_text *text);
void adm_dram_describe(const struct adamem_dram *dram, struct adm_text *text);

/* The command clock of a controller's descriptor. */
double adm_dram_clock_mhz(const struct adamem_dram_desc *desc);

#endif
