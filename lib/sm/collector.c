#include "sm/collector.h"

#include "engine/part.h"

#include <stdlib.h>

enum adamem_status adamem_collector_create(const struct adamem_collector_desc *given,
                                           struct adamem_collector **collector,
                                           struct adamem_error *error)
{
    struct adamem_collector_desc desc;
    (void)adm_struct_in(&desc, sizeof desc, given);
    *collector = NULL;
    ADM_REQUIRE("collector", adm_within(desc.banks, 1, ADM_MAX_REGISTER_BANKS));
    *collector = calloc(1, sizeof **collector);
    if (*collector == NULL) {
        return adm_no_memory(error);
    }
    (*collector)->banks = desc.banks;
    return ADAMEM_OK;
}

void adamem_collector_destroy(struct adamem_collector *collector)
{
    free(collector);
}

uint64_t adamem_collector_read(struct adamem_collector *collector, uint64_t cycle,
                               const uint8_t *registers, uint32_t count)
{
    uint64_t last = cycle;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t bank = registers[i] % collector->banks;
        uint64_t read = adm_max(cycle, collector->bank_free[bank]);
        collector->bank_free[bank] = read + 1;
        last = adm_max(last, read);
    }
    return last;
}
