#include "engine/counters.h"

#include <string.h>

static const struct adamem_counter_info table[] = {
#define COUNTER(identifier, name, unit, per, meaning, nsight)                                      \
    {sizeof(struct adamem_counter_info), name, unit, meaning, per, nsight},
#include "engine/counters.def"
#undef COUNTER
};

size_t adamem_counter_count(void)
{
    return ADM_COUNTER_COUNT;
}

const struct adamem_counter_info *adamem_counter_info_at(size_t index)
{
    return index < ADM_COUNTER_COUNT ? &table[index] : NULL;
}

size_t adamem_counter_find(const char *name)
{
    for (size_t i = 0; name != NULL && i < ADM_COUNTER_COUNT; i++) {
        if (strcmp(table[i].name, name) == 0) {
            return i;
        }
    }
    return SIZE_MAX;
}

uint64_t adm_counters_at(struct adm_counters counters, size_t index)
{
    bool kept = index >= (size_t)counters.first && index <= (size_t)counters.last;
    return kept ? counters.values[index - counters.first] : ADAMEM_NO_COUNTER;
}
