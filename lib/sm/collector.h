/* The operand collector, as the SM embeds it. */
#ifndef ADM_COLLECTOR_H
#define ADM_COLLECTOR_H

#include <adamem/collector.h>

enum { ADM_MAX_REGISTER_BANKS = 8 };

struct adamem_collector {
    uint32_t banks;
    uint64_t bank_free[ADM_MAX_REGISTER_BANKS]; /* the first cycle in which each can be read */
};

#endif
