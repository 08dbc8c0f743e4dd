/* What adamem_run() needs of a TLB beyond its public header. */
#ifndef ADM_TLB_H
#define ADM_TLB_H

#include <adamem/tlb.h>

/* While pages are fixed, one without a frame is a failure, so threads can share the page table. */
void adm_tlb_fix_pages(struct adamem_tlb *tlb, bool fixed);

#endif
