/* A client with many doors, as the whole GPU has: one for each SM and entry, and each channel. */
#ifndef ADM_CLIENT_H
#define ADM_CLIENT_H

#include "sm/lsu.h"

#include <adamem/client.h>

struct adm_door_desc {
    uint32_t entries;
    struct adm_domain *domain;
    const struct adamem_port *port; /* or else */
    struct adamem_lsu *lsu;
};

/* Makes a client whose `door_count` doors are then opened. Responses wait in `box_count` boxes. */
enum adamem_status adm_client_create(struct adamem_clock *clock, uint32_t door_count,
                                     uint64_t entries, uint32_t box_count, uint32_t line_bytes,
                                     uint32_t sector_bytes, struct adamem_client **made,
                                     struct adamem_error *error);
/* The doors' entries must add up to no more than the client's. */
void adm_client_open(struct adamem_client *client, uint32_t index,
                     const struct adm_door_desc *desc);
/* Where accesses that have a site are recorded. */
void adm_client_profile(struct adamem_client *client, struct adm_profile *profile);

/* Checks an access for a load/store unit, or else for a port. */
enum adamem_status adm_client_check(const struct adamem_client *client, bool for_lsu,
                                    const struct adamem_access *access, struct adamem_error *error);
/* Fills a request for an access that is valid for a port. */
void adm_client_request(const struct adamem_client *client, const struct adamem_access *access,
                        struct adamem_request *request);
bool adm_client_has_room(const struct adamem_client *client, uint32_t door);
/* Sends a valid access for which there is room. Its response will wait in `box`. */
void adm_client_send(struct adamem_client *client, uint32_t index, uint32_t box,
                     const struct adamem_access *access, struct adamem_site *site);
/* `box` may be ADAMEM_ANY_SM, and `response` NULL. */
bool adm_client_peek(const struct adamem_client *client, uint32_t box,
                     struct adamem_response *response);
bool adm_client_pop(struct adamem_client *client, uint32_t box, struct adamem_response *response);
/* Accesses in flight or waiting to be popped. */
uint64_t adm_client_held(const struct adamem_client *client);

#endif
