/* Stand-ins for what lies above and below a part. They use the rig's clock. */
#ifndef ADM_TEST_MOCK_H
#define ADM_TEST_MOCK_H

#include "rigs/rig.h"

#include <adamem/client.h>

enum { MOCK_CAPACITY = 256, LINE = 128, SECTOR = 32, ALL_SECTORS = 0xf };

/* A memory of fixed latency. It fails the test if a sender that it has refused sends more. */
struct mock_memory {
    struct adamem_port port;
    uint64_t latency_ps;
    bool holds;   /* answers nothing until memory_answer() */
    bool refuses; /* makes the sender wait until memory_open() */
    size_t count;
    size_t answered;
    size_t touches;
    struct adamem_request seen[MOCK_CAPACITY]; /* copies, with their times of arrival */
    struct adamem_request *lent[MOCK_CAPACITY];
    const struct adamem_port *waiting[MOCK_CAPACITY]; /* the senders that it has refused */
    size_t waiting_count;
};

void memory_init(struct mock_memory *memory, uint64_t latency_ps);
/* Answers the oldest `count` of the requests that it holds. */
void memory_answer(struct mock_memory *memory, size_t count);
void memory_open(struct mock_memory *memory);

/* A sender. It queues what the part cannot take yet, and sends that when it is woken. */
struct mock_sender {
    struct adamem_port port;
    const struct adamem_port *below;
    size_t count;
    size_t sent;
    size_t answered;
    size_t wakes;
    bool blocked;
    struct adamem_request requests[MOCK_CAPACITY]; /* the tag is the index */
    uint64_t answer_ps[MOCK_CAPACITY];             /* ADAMEM_NEVER until it is answered */
};

void sender_init(struct mock_sender *sender, const struct adamem_port *below);
/* A request for whole sectors, to adjust before sender_send(). */
struct adamem_request line_request(enum adamem_op op, uint64_t address, unsigned sectors);
/* These return the request's index. */
size_t sender_send(struct mock_sender *sender, struct adamem_request request);
size_t sender_load(struct mock_sender *sender, uint64_t address, unsigned sectors);
size_t sender_store(struct mock_sender *sender, uint64_t address, unsigned sectors);
/* Sends a request, runs until all is quiet, and returns how long the answer took. */
uint64_t sender_time_ps(struct mock_sender *sender, struct adamem_request request);
/* The time from the answer to request `first` to the answer to the last. */
uint64_t sender_span_ps(const struct mock_sender *sender, size_t first);

/* A client of a port or, where that is NULL, of a load/store unit. */
enum adamem_status mock_client(const struct adamem_port *port, struct adamem_lsu *lsu,
                               double clock_mhz, uint32_t entries, struct adamem_client **client);

#endif
