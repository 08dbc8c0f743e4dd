/* The operand collector as a part by itself, with no reuse cache. See collector.h. */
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
        struct adm_bank_read read = {(uint8_t)(registers[i] % collector->banks),
                                     ADM_UNCACHED_OPERAND, registers[i], 1, false};
        last = adm_max(last, adm_collect(collector, 0, &read, 1, cycle) - 1);
    }
    return last;
}
