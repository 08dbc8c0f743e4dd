/* What the GPU's wiring needs of L1 and the TLB beyond their public headers. */
#ifndef ADM_SM_PARTS_H
#define ADM_SM_PARTS_H

#include "engine/counters.h"

#include <adamem/l1.h>
#include <adamem/tlb.h>

struct adm_counters adm_l1_counters(const struct adamem_l1 *l1);
struct adm_counters adm_tlb_counters(const struct adamem_tlb *tlb);
/* How many requests are in flight below. */
uint32_t adm_l1_held(const struct adamem_l1 *l1);

#endif
