/* Each part counts in a struct of its own. This finds a counter in such a struct by its number. */
#ifndef ADM_COUNTERS_H
#define ADM_COUNTERS_H

#include "engine/counter_list.h"

#include <adamem/adamem.h>

/* X(part, its list of counters, what there is one of that keeps them) */
#define ADM_PARTS(X)                                                                               \
    X(dispatcher, ADM_DISPATCHER_COUNTERS, "gpu")                                                  \
    X(sm, ADM_SM_COUNTERS, "sm")                                                                   \
    X(lsu, ADM_LSU_COUNTERS, "sm")                                                                 \
    X(l1, ADM_L1_COUNTERS, "sm")                                                                   \
    X(tlb, ADM_TLB_COUNTERS, "sm")                                                                 \
    X(crossbar, ADM_CROSSBAR_COUNTERS, "sm")                                                       \
    X(l2, ADM_L2_COUNTERS, "slice")                                                                \
    X(dram, ADM_DRAM_COUNTERS, "controller")                                                       \
    X(bank, ADM_BANK_COUNTERS, "bank")

/* struct adm_l1_counters { uint64_t load_sector_hits; ... }, and so on. */
#define ADM_COUNTER_FIELD(part, field, ...) uint64_t field;
#define ADM_COUNTER_STRUCT(part, list, per)                                                        \
    struct adm_##part##_counters {                                                                 \
        list(ADM_COUNTER_FIELD)                                                                    \
    };
ADM_PARTS(ADM_COUNTER_STRUCT)

/* ADM_PART_l1, and so on. */
#define ADM_PART_NAME(part, list, per) ADM_PART_##part,
enum adm_part { ADM_PARTS(ADM_PART_NAME) ADM_PART_COUNT };

/* ADM_COUNTER_l1_load_sector_hits, and so on: the numbers of the public interface. */
#define ADM_COUNTER_NAME(part, field, ...) ADM_COUNTER_##part##_##field,
#define ADM_COUNTER_NAMES(part, list, per) list(ADM_COUNTER_NAME)
enum adm_counter { ADM_PARTS(ADM_COUNTER_NAMES) ADM_COUNTER_COUNT };

enum adm_part adm_counter_part(size_t counter);
/* A counter in the struct of its part. */
uint64_t adm_counter_read(size_t counter, const void *counters);
/* The same by name; ADAMEM_NO_COUNTER for one that `part` does not keep. */
uint64_t adm_counter_named(const char *name, enum adm_part part, const void *counters);

#endif
