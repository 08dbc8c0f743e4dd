/* The one way by which accesses enter a whole GPU, from a host or from a stream. */
#ifndef ADM_ENTRY_H
#define ADM_ENTRY_H

#include "gpu/gpu.h"

/* Checks all of an access but for its pages. */
enum adamem_status adm_entry_check(const struct adamem_gpu *gpu, const struct adamem_access *access,
                                   struct adamem_error *error);
/* Checks that device memory holds a valid access, or has frames left for it. */
enum adamem_status adm_entry_check_pages(const struct adamem_gpu *gpu,
                                         const struct adamem_access *access,
                                         struct adamem_error *error);
/* Checks the same, and then gives the pages of an access at an SM their frames. */
enum adamem_status adm_entry_map_pages(struct adamem_gpu *gpu, const struct adamem_access *access,
                                       struct adamem_error *error);
/* The client whose queue takes a valid access. */
struct adamem_client *adm_entry_client(const struct adamem_gpu *gpu,
                                       const struct adamem_access *access);
/* Sends, now, an access that has its pages and for which its client has room. */
struct adm_transaction *adm_entry_send(struct adamem_gpu *gpu, struct adamem_client *client,
                                       const struct adamem_access *access);

#endif
