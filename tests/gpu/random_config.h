/* Seeded configurations of small GPUs, with every count, rate and latency varied. */
#ifndef ADM_TEST_RANDOM_CONFIG_H
#define ADM_TEST_RANDOM_CONFIG_H

#include <adamem/config.h>

struct adamem_config *random_config(uint64_t seed);

#endif
