/* The operand collector, as the SM embeds it. */
#ifndef ADM_COLLECTOR_H
#define ADM_COLLECTOR_H

#include "base/bits.h"

#include <adamem/collector.h>

enum { ADM_MAX_REGISTER_BANKS = 8 };

struct adamem_collector {
    uint32_t banks;
    uint64_t bank_free[ADM_MAX_REGISTER_BANKS]; /* the first cycle in which each can be read */
};

static inline uint64_t adm_collector_read(struct adamem_collector *collector, uint64_t cycle,
                                          const uint8_t *registers, uint32_t count)
{
    uint32_t banks = collector->banks;
    uint64_t last = cycle;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t bank = banks & (banks - 1) ? registers[i] % banks : registers[i] & (banks - 1);
        uint64_t read = adm_max(cycle, collector->bank_free[bank]);
        collector->bank_free[bank] = read + 1;
        last = adm_max(last, read);
    }
    return last;
}

#endif
