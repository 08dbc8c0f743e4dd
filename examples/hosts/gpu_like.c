/*
 * A host like a cycle-driven GPU simulator. It has its own clock and its own warps; in every cycle
 * each of its 128 SMs polls for responses and may send a warp's load, store or atomic.
 */
#include "log.h"

enum { SMS = 128, WARPS = 4, ACCESSES_PER_WARP = 24, ACCESSES = SMS * WARPS * ACCESSES_PER_WARP };
/* 1500 MHz: no whole number of picoseconds, and not the model's frequency. */
enum { CYCLES_PER_US = 1500, MAX_CYCLES = 1000000 };

struct warp {
    uint32_t issued;
    bool parked;
};

struct host {
    struct adamem_gpu *gpu;
    uint64_t previous_ps;
    uint64_t now_ps;
    struct warp warps[SMS][WARPS];
    struct record records[ACCESSES];
    struct warp *senders[ACCESSES];
    uint64_t sent;
    uint64_t answered_in_time;
};

/* A loop of a coalesced load, a strided load, a store and an atomic on a few shared counters. */
static struct adamem_access instruction(uint32_t sm, uint32_t warp, uint32_t position)
{
    static const struct {
        enum adamem_op op;
        uint64_t base;
        int64_t stride;
    } program[] = {
        {ADAMEM_OP_LOAD, 0x10000000, 4},
        {ADAMEM_OP_LOAD, 0x20000000, 32},
        {ADAMEM_OP_STORE, 0x30000000, 4},
        {ADAMEM_OP_ATOMIC, 0x40000000, 0},
    };
    const uint32_t length = sizeof program / sizeof *program;
    uint64_t number = (uint64_t)(position / length * SMS + sm) * WARPS + warp;
    int64_t stride = program[position % length].stride;
    return (struct adamem_access){
        .size = sizeof(struct adamem_access),
        .op = program[position % length].op,
        .sm = sm,
        .address = program[position % length].base +
                   (stride ? number * ADAMEM_LANES * (uint64_t)stride : sm % 16 * 128),
        .bytes = 4,
        .mask = stride ? UINT32_MAX : 1,
        .stride = stride,
    };
}

static void poll_sm(struct host *host, uint32_t sm)
{
    struct adamem_response response = {.size = sizeof response};
    while (adamem_gpu_pop(host->gpu, sm, &response)) {
        host->records[response.tag].answered_ps = response.time_ps;
        host->answered_in_time +=
            response.time_ps > host->previous_ps && response.time_ps <= host->now_ps;
        if (response.op != ADAMEM_OP_STORE) {
            host->senders[response.tag]->parked = false;
        }
    }
}

/* The first warp that is ready issues. A busy model is a stall, to be tried again next cycle. */
static void issue(struct host *host, uint32_t sm)
{
    for (uint32_t i = 0; i < WARPS; i++) {
        struct warp *warp = &host->warps[sm][i];
        if (warp->parked || warp->issued == ACCESSES_PER_WARP) {
            continue;
        }
        struct adamem_access access = instruction(sm, i, warp->issued);
        access.tag = host->sent;
        if (adamem_gpu_send(host->gpu, &access, NULL) == ADAMEM_OK) {
            host->senders[host->sent] = warp;
            host->records[host->sent++] = (struct record){access, true, host->now_ps, 0};
            warp->issued++;
            warp->parked = access.op != ADAMEM_OP_STORE;
        }
        return;
    }
}

int main(void)
{
    static struct host host;
    host.gpu = create_gpu();
    if (!host.gpu) {
        return 1;
    }
    uint64_t cycle = 0;
    for (; host.answered_in_time < ACCESSES && cycle < MAX_CYCLES; cycle++) {
        /* From the cycle count each time, as adding up a rounded period would drift. */
        host.previous_ps = host.now_ps;
        host.now_ps = cycle * 1000000 / CYCLES_PER_US;
        adamem_gpu_advance(host.gpu, host.now_ps);
        for (uint32_t sm = 0; sm < SMS; sm++) {
            poll_sm(&host, sm);
            issue(&host, sm);
        }
    }
    (void)fprintf(stderr, "%" PRIu64 " accesses in %" PRIu64 " host cycles\n",
                  host.answered_in_time, cycle);
    print_records(host.records, host.sent);
    adamem_gpu_destroy(host.gpu);
    return host.answered_in_time != ACCESSES;
}
