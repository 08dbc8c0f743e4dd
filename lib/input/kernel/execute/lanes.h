/*
 * A value in each lane of a warp. Most are base + lane * stride, which costs two numbers and is
 * what the model takes as an address. Only the others are worked out lane by lane.
 */
#ifndef ADM_KERNEL_LANES_H
#define ADM_KERNEL_LANES_H

#include "input/kernel/execute/arithmetic.h"

/* With `list` NULL lane i holds base + i * stride, and otherwise base + list[i] * stride. */
struct adm_lanes {
    int64_t base;
    int64_t stride;
    const int64_t *list;
};

static inline struct adm_lanes adm_lanes_uniform(int64_t value)
{
    return (struct adm_lanes){value, 0, NULL};
}

static inline int64_t adm_lane_value(const struct adm_lanes *lanes, uint32_t lane)
{
    int64_t position = lanes->list ? lanes->list[lane] : (int64_t)lane;
    return adm_wrapping_add(lanes->base, adm_wrapping_multiply(position, lanes->stride));
}

/* Whether the lanes rise or fall steadily, so that the first and the last bound the rest. */
static inline bool adm_lanes_are_steady(const struct adm_lanes *lanes)
{
    const uint64_t base_limit = UINT64_C(1) << 60;
    const uint64_t stride_limit = base_limit / ADAMEM_LANES;
    return !lanes->list && (uint64_t)lanes->base + base_limit < 2 * base_limit &&
           (uint64_t)lanes->stride + stride_limit < 2 * stride_limit;
}

/* The lanes that are not zero. */
static inline uint32_t adm_lanes_truth(const struct adm_lanes *lanes)
{
    if (lanes->stride == 0) {
        return lanes->base ? UINT32_MAX : 0;
    }
    uint32_t mask = 0;
    for (uint32_t lane = 0; lane < ADAMEM_LANES; lane++) {
        mask |= (uint32_t)(adm_lane_value(lanes, lane) != 0) << lane;
    }
    return mask;
}

void adm_lanes_expand(const struct adm_lanes *lanes, int64_t values[ADAMEM_LANES]);

/* A result that needs a list is written to `room`, which no operand may use. */
struct adm_lanes adm_lanes_apply(enum adm_action action, const struct adm_lanes in[3],
                                 int64_t room[ADAMEM_LANES]);
/* `a` in the lanes of `mask`, and `b` in the others. */
struct adm_lanes adm_lanes_select(uint32_t mask, const struct adm_lanes *a,
                                  const struct adm_lanes *b, int64_t room[ADAMEM_LANES]);

#endif
