/* One warp's load of a whole line through an otherwise idle GPU, as the observer reports it. */
#ifndef PLAYGROUND_JOURNEY_H
#define PLAYGROUND_JOURNEY_H

#include <adamem/observer.h>

#define JOURNEY_MAX_STEPS 32

struct journey {
    uint64_t latency_ps;
    struct adamem_step steps[JOURNEY_MAX_STEPS]; /* in time order, with times from the start */
    size_t count;
};

/* Sends the load from an SM, and advances the GPU until it is answered. */
enum adamem_status journey_make(struct adamem_gpu *gpu, uint32_t sm, uint64_t line_address,
                                struct journey *journey, struct adamem_error *error);

#endif
