/*
 * Sending and polling for a part that is used alone: what adamem_gpu_send() and adamem_gpu_pop()
 * are to the whole GPU, with the same promises. An access's `entry` is ignored.
 */
#ifndef ADAMEM_CLIENT_H
#define ADAMEM_CLIENT_H

#include <adamem/clock.h>
#include <adamem/port.h>

#ifdef __cplusplus
extern "C" {
#endif

struct adamem_client;
struct adamem_lsu;

struct adamem_client_desc {
    uint32_t size;
    uint32_t entries; /* accesses in flight or waiting to be popped */
    double clock_mhz;
    uint32_t line_bytes;
    uint32_t sector_bytes;
    const struct adamem_port *port; /* takes accesses within one line; or else */
    struct adamem_lsu *lsu;         /* takes a warp's accesses */
};

ADAMEM_API enum adamem_status adamem_client_create(const struct adamem_client_desc *desc,
                                                   struct adamem_clock *clock,
                                                   struct adamem_client **client,
                                                   struct adamem_error *error);
ADAMEM_API void adamem_client_destroy(struct adamem_client *client);
ADAMEM_API enum adamem_status adamem_client_send(struct adamem_client *client,
                                                 const struct adamem_access *access,
                                                 struct adamem_error *error);
ADAMEM_API bool adamem_client_can_send(const struct adamem_client *client,
                                       const struct adamem_access *access);
ADAMEM_API bool adamem_client_peek(const struct adamem_client *client,
                                   struct adamem_response *response);
ADAMEM_API bool adamem_client_pop(struct adamem_client *client, struct adamem_response *response);

#ifdef __cplusplus
}
#endif

#endif
