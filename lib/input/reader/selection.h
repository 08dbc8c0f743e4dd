/* A choice of kernels, as "2,5-7,10-,*gemm*": numbers, ranges and patterns of names. */
#ifndef ADM_SELECTION_H
#define ADM_SELECTION_H

#include <adamem/adamem.h>

/* For both, a NULL `selection` picks every kernel. */
enum adamem_status adm_selection_check(const char *selection, struct adamem_error *error);
/* A NULL `name` asks whether any kernel of this number could be picked. */
bool adm_selection_picks(const char *selection, uint64_t number, const char *name);

#endif
