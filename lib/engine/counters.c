/* The public table of counters. */
#include "engine/counters.h"

#include <string.h>

#define KEEPER(part, list, per) static const char keeper_of_##part[] = per;
ADM_PARTS(KEEPER)

#define ROW(part, field, name, unit, meaning, nsight)                                              \
    {{sizeof(struct adamem_counter_info), name, unit, meaning, keeper_of_##part, nsight},          \
     ADM_PART_##part,                                                                              \
     offsetof(struct adm_##part##_counters, field)},
#define ROWS(part, list, per) list(ROW)

static const struct {
    struct adamem_counter_info info;
    enum adm_part part;
    size_t offset;
} table[] = {ADM_PARTS(ROWS)};

size_t adamem_counter_count(void)
{
    return ADM_COUNTER_COUNT;
}

const struct adamem_counter_info *adamem_counter_info_at(size_t index)
{
    return index < ADM_COUNTER_COUNT ? &table[index].info : NULL;
}

size_t adamem_counter_find(const char *name)
{
    for (size_t i = 0; name != NULL && i < ADM_COUNTER_COUNT; i++) {
        if (strcmp(table[i].info.name, name) == 0) {
            return i;
        }
    }
    return SIZE_MAX;
}

enum adm_part adm_counter_part(size_t counter)
{
    return table[counter].part;
}

uint64_t adm_counter_read(size_t counter, const void *counters)
{
    uint64_t value;
    memcpy(&value, (const char *)counters + table[counter].offset, sizeof value);
    return value;
}

uint64_t adm_counter_named(const char *name, enum adm_part part, const void *counters)
{
    size_t counter = adamem_counter_find(name);
    return counter != SIZE_MAX && table[counter].part == part ? adm_counter_read(counter, counters)
                                                              : ADAMEM_NO_COUNTER;
}
