/* The counters' indices, and how a part keeps its share of them. */
#ifndef ADM_COUNTERS_H
#define ADM_COUNTERS_H

#include <adamem/adamem.h>

enum adm_counter {
#define COUNTER(identifier, name, unit, per, meaning, nsight) ADM_##identifier,
#include "engine/counters.def"
#undef COUNTER
    ADM_COUNTER_COUNT
};

/* The counters from `first` to `last` of one unit. */
struct adm_counters {
    uint64_t *values;
    enum adm_counter first;
    enum adm_counter last;
};

/* ADAMEM_NO_COUNTER for a counter that the unit does not keep. */
uint64_t adm_counters_at(struct adm_counters counters, size_t index);

static inline uint64_t adm_counters_named(struct adm_counters counters, const char *name)
{
    return adm_counters_at(counters, adamem_counter_find(name));
}

/* For a part with an array `counters`, in a file that defines FIRST_COUNTER and LAST_COUNTER. */
#define ADM_COUNTER(part, counter) ((part)->counters[(int)(counter) - (int)FIRST_COUNTER])
#define ADM_COUNTERS_OF(part)                                                                      \
    ((struct adm_counters){(uint64_t *)(part)->counters, (enum adm_counter)FIRST_COUNTER,          \
                           (enum adm_counter)LAST_COUNTER})

#endif
