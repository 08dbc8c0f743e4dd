/* A host's access: whether an entry can take it, and the request that it becomes at a port. */
#ifndef ADM_ACCESS_H
#define ADM_ACCESS_H

#include <adamem/client.h>
#include <adamem/run.h>

/* Whether it is valid for a client with that descriptor. The message names the field at fault. */
enum adamem_status adm_access_check(const struct adamem_client_desc *client,
                                    const struct adamem_access *access, struct adamem_error *error);
/* For an access that is valid at a port, and is no fence. */
void adm_access_request(const struct adamem_client_desc *client, const struct adamem_access *access,
                        struct adamem_request *request);
/* Adds an access that a port has answered to its site. */
void adm_access_record(enum adamem_entry entry, uint32_t bytes,
                       const struct adamem_request *request, struct adamem_site *site);
/* How many bytes an access asks for, given its request. */
uint32_t adm_access_bytes(const struct adamem_access *access, const struct adamem_request *request);

#endif
