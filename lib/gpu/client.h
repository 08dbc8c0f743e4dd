/* What the whole GPU needs of a client. It has one for each queue of each entry. */
#ifndef ADM_CLIENT_H
#define ADM_CLIENT_H

#include "engine/clock.h"
#include "engine/profile.h"

#include <adamem/client.h>

/* One access, from its send until its response is popped. Its link is in one queue after another.
 */
struct adm_transaction {
    struct adamem_request request; /* for any entry it has the `op`, `tag` and `sm` */
    struct adamem_client *client;
    struct adm_transaction *older; /* among all the responses that wait */
    struct adm_transaction *younger;
    struct adamem_site *site; /* where it is recorded, or NULL */
    uint64_t address;         /* of its first active lane */
    uint64_t sent_ps;
    uint64_t cycle;  /* in which it takes effect */
    uint32_t stream; /* that sent it, under adamem_run() */
    uint16_t bytes;  /* that it asks a port for */
    uint8_t entry;
    uint8_t scope; /* of a fence */
};

/* The host's side of any number of clients: the responses that wait to be popped. */
struct adm_responses {
    struct adamem_clock *clock;
    struct adm_profile *profile; /* needed if any transaction has a site */
    struct adm_queue *by_sm;
    uint32_t sm_count; /* with only one, all wait there */
    struct adm_transaction *oldest;
    struct adm_transaction *youngest;
    uint64_t outstanding; /* transactions that were sent, and are not yet popped */
};

/* A client on `clock` that answers to `responses`. Its `number` orders simultaneous ones. */
enum adamem_status adm_client_create(const struct adamem_client_desc *desc,
                                     struct adamem_clock *clock, struct adm_responses *responses,
                                     uint32_t number, struct adamem_client **made,
                                     struct adamem_error *error);
const struct adamem_client_desc *adm_client_desc(const struct adamem_client *client);
struct adm_domain *adm_client_domain(const struct adamem_client *client);
uint32_t adm_client_number(const struct adamem_client *client);
uint32_t adm_client_free_places(const struct adamem_client *client);
/* Whether the part behind it holds its accesses back. */
bool adm_client_is_stalled(const struct adamem_client *client);
/* Sends a valid access for which there is room. The caller may then set `site` and `stream`. */
struct adm_transaction *adm_client_send(struct adamem_client *client,
                                        const struct adamem_access *access);

/* Takes the oldest response of all, which must be there. It stays readable until the next send. */
const struct adm_transaction *adm_responses_take(struct adm_responses *responses);
/* As adamem_gpu_peek() and adamem_gpu_pop(). */
bool adm_responses_peek(const struct adm_responses *responses, uint32_t sm,
                        struct adamem_response *response);
bool adm_responses_pop(struct adm_responses *responses, uint32_t sm,
                       struct adamem_response *response);

#endif
