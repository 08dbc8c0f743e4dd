/*
 * A host that makes its calls in the order in which gem5 drives a memory object: an atomic warm-up,
 * timing requests that may be refused and retried, responses that the other side may refuse, a
 * drain, and a reset of the statistics. It is not gem5. Comments name gem5's functions.
 *
 * Like gem5 it is driven by events, and its ticks are picoseconds.
 */
#include "log.h"

enum { WARM_UP = 500, PHASE = 4000, PHASES = 2, PACKET_BYTES = 64 };
enum { CPU_PERIOD_PS = 250, RESPONSE_RETRY_PS = 20000, REFUSE_ONE_IN = 100 };

struct system {
    struct adamem_gpu *gpu;
    uint64_t now_ps;
    /* The two events that are not the model's; ADAMEM_NEVER while they are not scheduled. */
    uint64_t cpu_ps;
    uint64_t response_retry_ps;
    bool owes_retry;
    uint64_t sent;
    uint64_t outstanding;
    uint64_t offers;
    uint64_t refused_requests;
    uint64_t refused_responses;
    struct record records[WARM_UP + PHASES * PHASE];
};

static struct adamem_access packet(uint64_t number)
{
    return (struct adamem_access){
        .size = sizeof(struct adamem_access),
        .entry = ADAMEM_ENTRY_CROSSBAR,
        .op = number % 4 == 3 ? ADAMEM_OP_STORE : ADAMEM_OP_LOAD,
        .address = number * 37 % 6000 * PACKET_BYTES,
        .bytes = PACKET_BYTES,
        .tag = number,
    };
}

/* recvAtomic */
static void warm_up(struct system *system)
{
    for (; system->sent < WARM_UP; system->sent++) {
        struct record *record = &system->records[system->sent];
        struct adamem_response response = {.size = sizeof response};
        *record = (struct record){.access = packet(system->sent), .sent_ps = system->now_ps};
        adamem_gpu_touch(system->gpu, &record->access, &response, NULL);
        record->answered_ps = system->now_ps = response.time_ps;
        adamem_gpu_advance(system->gpu, system->now_ps);
    }
}

/* recvTimingReq. After a refusal the CPU is silent until it is told to retry. */
static void send_request(struct system *system, uint64_t limit)
{
    struct adamem_access access = packet(system->sent);
    system->cpu_ps = ADAMEM_NEVER;
    if (adamem_gpu_send(system->gpu, &access, NULL) != ADAMEM_OK) {
        system->owes_retry = true;
        system->refused_requests++;
        return;
    }
    system->records[system->sent++] = (struct record){access, true, system->now_ps, 0};
    system->outstanding++;
    if (system->sent < limit) {
        system->cpu_ps = system->now_ps + CPU_PERIOD_PS;
    }
}

/* sendTimingResp. A refused response is only peeked at, so it waits for recvRespRetry. */
static void send_responses(struct system *system)
{
    struct adamem_response response = {.size = sizeof response};
    while (system->response_retry_ps == ADAMEM_NEVER &&
           adamem_gpu_peek(system->gpu, ADAMEM_ANY_SM, &response)) {
        if (++system->offers % REFUSE_ONE_IN == 0) {
            system->response_retry_ps = system->now_ps + RESPONSE_RETRY_PS;
            system->refused_responses++;
        } else {
            adamem_gpu_pop(system->gpu, ADAMEM_ANY_SM, NULL);
            system->records[response.tag].answered_ps = response.time_ps;
            system->outstanding--;
        }
    }
}

static uint64_t earlier(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* Runs until the CPU has sent `limit` packets and the memory has drained. False if it hangs. */
static bool simulate(struct system *system, uint64_t limit)
{
    system->cpu_ps = system->now_ps;
    while (system->sent < limit || system->outstanding > 0) {
        system->now_ps = earlier(earlier(system->cpu_ps, system->response_retry_ps),
                                 adamem_gpu_next_event_ps(system->gpu));
        if (adamem_gpu_advance(system->gpu, system->now_ps) != ADAMEM_OK) {
            return false;
        }
        if (system->response_retry_ps == system->now_ps) {
            system->response_retry_ps = ADAMEM_NEVER;
        }
        send_responses(system);
        /* sendRetryReq */
        struct adamem_access next = packet(system->sent);
        if (system->owes_retry && adamem_gpu_can_send(system->gpu, &next)) {
            system->owes_retry = false;
            system->cpu_ps = system->now_ps;
        }
        if (system->cpu_ps == system->now_ps) {
            send_request(system, limit);
        }
    }
    return true;
}

int main(void)
{
    static struct system system = {.response_retry_ps = ADAMEM_NEVER};
    system.gpu = create_gpu();
    if (!system.gpu) {
        return 1;
    }
    warm_up(&system);
    bool good = true;
    for (int phase = 0; good && phase < PHASES; phase++) {
        adamem_gpu_reset_counters(system.gpu); /* resetStats */
        good = simulate(&system, system.sent + PHASE);
    }
    uint64_t counted = adamem_gpu_counter(system.gpu, "l2.read_requests") +
                       adamem_gpu_counter(system.gpu, "l2.write_requests");
    (void)fprintf(stderr,
                  "%" PRIu64 " requests and %" PRIu64 " responses were refused; L2 counted %" PRIu64
                  " since the reset\n",
                  system.refused_requests, system.refused_responses, counted);
    print_records(system.records, system.sent);
    adamem_gpu_destroy(system.gpu);
    return !(good && counted == PHASE && system.refused_requests && system.refused_responses);
}
