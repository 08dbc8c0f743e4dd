/*
 * The coalescer and one L1 over a memory of our own, which answers everything after 100 ns.
 *
 *   warp access -> coalescer -> lines -> L1 -> struct memory
 */
#include <adamem/coalescer.h>
#include <adamem/config.h>
#include <adamem/l1.h>
#include <adamem/lsu.h>
#include <stdio.h>

#define MEMORY_LATENCY_PS 100000

struct memory {
    const struct adamem_clock *clock;
    unsigned requests;
};

/* A port may answer at once with a time in the future, so this memory needs no queue. */
static bool memory_send(void *context, struct adamem_request *request)
{
    struct memory *memory = context;
    uint64_t now_ps = adamem_clock_now_ps(memory->clock);
    memory->requests++;
    request->time_ps = (request->time_ps > now_ps ? request->time_ps : now_ps) + MEMORY_LATENCY_PS;
    request->level = ADAMEM_LEVEL_DRAM;
    request->reply->respond(request->reply->context, request);
    return true;
}

struct warp {
    struct adamem_clock *clock;
    const struct adamem_coalescer *coalescer;
    const struct adamem_port *l1;
    uint64_t answered_ps;
    bool must_wait;
};

static void warp_respond(void *context, struct adamem_request *request)
{
    struct warp *warp = context;
    if (request->time_ps > warp->answered_ps) {
        warp->answered_ps = request->time_ps;
    }
}

static void warp_wake(void *context)
{
    ((struct warp *)context)->must_wait = false;
}

/* Loads 4 bytes in each lane, waits for all of them, and prints what that took. */
static void load(struct warp *warp, int64_t stride, const struct memory *memory)
{
    const struct adamem_port reply = {
        .size = sizeof reply, .context = warp, .respond = warp_respond, .wake = warp_wake};
    const struct adamem_access access = {
        .size = sizeof access, .bytes = 4, .mask = UINT32_MAX, .stride = stride};
    struct adamem_line lines[ADAMEM_MAX_LINES];
    struct adamem_request requests[ADAMEM_MAX_LINES];
    uint64_t start_ps = adamem_clock_now_ps(warp->clock);
    unsigned requests_before = memory->requests;

    uint32_t count = adamem_coalescer_split(warp->coalescer, &access, lines);
    for (uint32_t i = 0; i < count; i++) {
        requests[i] = (struct adamem_request){
            .reply = &reply, .address = lines[i].address, .sectors = lines[i].sectors};
        warp->must_wait = !warp->l1->send(warp->l1->context, &requests[i]);
        while (warp->must_wait) {
            adamem_clock_advance(warp->clock, adamem_clock_next_event_ps(warp->clock));
        }
    }
    adamem_clock_drain(warp->clock);
    adamem_clock_advance(warp->clock, warp->answered_ps);
    printf("stride %3d: %2u lines, %2u to memory, %5.1f ns\n", (int)stride, count,
           memory->requests - requests_before, (double)(warp->answered_ps - start_ps) / 1000);
}

static enum adamem_status simulate(const struct adamem_blueprint *parts, struct adamem_clock *clock,
                                   struct adamem_error *error)
{
    struct memory memory = {.clock = clock};
    const struct adamem_port below = {
        .size = sizeof below, .context = &memory, .send = memory_send};
    struct adamem_l1_desc desc = *parts->l1;
    desc.below = &below;
    struct adamem_l1 *l1;
    enum adamem_status status = adamem_l1_create(&desc, clock, &l1, error);
    if (status == ADAMEM_OK) {
        struct warp warp = {
            .clock = clock, .coalescer = parts->lsu->coalescer, .l1 = adamem_l1_port(l1)};
        load(&warp, 4, &memory);
        load(&warp, 4, &memory);
        load(&warp, 128, &memory);
        adamem_l1_destroy(l1);
    }
    return status;
}

int main(void)
{
    struct adamem_error error;
    struct adamem_config *config = NULL;
    struct adamem_blueprint *parts = NULL;
    struct adamem_clock *clock = NULL;
    bool failed = adamem_config_create("rtx4090", &config, &error) ||
                  adamem_blueprint_create(config, &parts, &error) ||
                  adamem_clock_create(&clock, &error) || simulate(parts, clock, &error);
    if (failed) {
        (void)fprintf(stderr, "%s\n", error.message);
    }
    adamem_clock_destroy(clock);
    adamem_blueprint_destroy(parts);
    adamem_config_destroy(config);
    return failed;
}
