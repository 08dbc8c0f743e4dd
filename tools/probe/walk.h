/* Warps that repeat one memory instruction over a list of exact addresses: chases and their kin. */
#ifndef PROBE_WALK_H
#define PROBE_WALK_H

#include "lab.h"

enum walk_lanes {
    WALK_ONE_LANE,  /* a step is one lane at the next address */
    WALK_DENSE,     /* 32 lanes, `stride` apart from the next address */
    WALK_SCATTERED, /* 32 lanes at the next 32 addresses */
};

struct walk {
    struct adamem_operation operation;
    const uint64_t *addresses; /* visited in order, over and over */
    size_t count;
    enum walk_lanes lanes;
    int32_t stride;
    uint32_t blocks; /* 0 means 1 */
    uint32_t warps;  /* of a block; 0 means 1. Warps start evenly spread over the list */
    bool stay;       /* each warp keeps to the step that it starts at */
    size_t warm;     /* steps before the timed ones */
    size_t steps;
};

/* A load of 8 bytes whose address is the result of the one before. */
struct adamem_operation walk_chase(uint8_t cache);
/* Any other memory instruction of 4 bytes a lane, whose address is ready. */
struct adamem_operation walk_access(enum adamem_op op);

/* Returns the first warp's mean time from step to step, and each in `steps_ns` if given. */
double walk_time_ns(struct lab *lab, const struct walk *walk, double *steps_ns);
/* Runs without looking at single steps; `window` may be NULL. */
void walk_run(struct lab *lab, const struct walk *walk, struct window *window);

/*
 * The mean time of a hop round one random cycle through every line of a footprint, on a new GPU.
 * The buffer first enters L2 in address order, as a copy from the host would, and the second lap is
 * timed. Just above L2's size that history decides how many hops hit.
 */
double walk_footprint_ns(struct lab *lab, uint64_t bytes);

#endif
