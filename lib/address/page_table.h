/* What the GPU needs of the page table beyond its public header. */
#ifndef ADM_PAGE_TABLE_H
#define ADM_PAGE_TABLE_H

#include <adamem/page_table.h>

/* Whether frames are left for all the pages of a few addresses. */
bool adm_page_table_can_map(const struct adamem_page_table *table, const uint64_t *addresses,
                            size_t count);

#endif
