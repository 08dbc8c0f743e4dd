/* Records the stations that one load passes. */
#include "journey.h"

#include "support/error.h"

/* Steps are reported out of time order, so each is inserted after those that are no later. */
static void record(void *context, const struct adamem_step *step)
{
    struct journey *journey = context;
    if (step->tag == ADAMEM_NO_TAG || step->station == ADAMEM_STATION_ISSUE ||
        journey->count == JOURNEY_MAX_STEPS) {
        return;
    }
    size_t place = journey->count++;
    for (; place > 0 && journey->steps[place - 1].time_ps > step->time_ps; place--) {
        journey->steps[place] = journey->steps[place - 1];
    }
    journey->steps[place] = *step;
}

enum adamem_status journey_make(struct adamem_gpu *gpu, uint32_t sm, uint64_t line_address,
                                struct journey *journey, struct adamem_error *error)
{
    const struct adamem_observer observer = {sizeof observer, journey, record};
    const struct adamem_access load = {.size = sizeof load,
                                       .address = line_address,
                                       .sm = sm,
                                       .mask = UINT32_MAX,
                                       .bytes = sizeof(float),
                                       .stride = sizeof(float)};
    struct adamem_response response = {.size = sizeof response};
    journey->count = 0;
    adamem_gpu_observe(gpu, &observer);
    enum adamem_status status = adamem_gpu_send(gpu, &load, error);
    while (status == ADAMEM_OK && !adamem_gpu_pop(gpu, sm, &response)) {
        if (adamem_gpu_advance(gpu, adamem_gpu_next_event_ps(gpu)) != ADAMEM_OK) {
            status = adm_fail(error, ADAMEM_STUCK, "the load was never answered");
        }
    }
    adamem_gpu_observe(gpu, NULL);
    journey->latency_ps = response.time_ps - response.sent_ps;
    for (size_t i = 0; i < journey->count; i++) {
        journey->steps[i].time_ps -= response.sent_ps;
    }
    return status;
}
