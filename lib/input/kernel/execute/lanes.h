/*
 * A value in each lane of a warp. Most are base + lane * stride, or that with a step from one row
 * of lanes to the next, which is what the model takes as an address. Only the others are worked out
 * lane by lane.
 */
#ifndef ADM_KERNEL_LANES_H
#define ADM_KERNEL_LANES_H

#include "input/kernel/execute/arithmetic.h"
#include "sm/rows.h"

/* Lane i holds base + i * stride + list[i] * weight. Without a list, `weight` is 0. */
struct adm_lanes {
    int64_t base;
    int64_t stride;
    int64_t weight;
    const int64_t *list;
};

/* The lists of lanes in rows: list n holds i >> n. Any other list belongs to one slot. */
extern const int64_t adm_row_of_lane[ADM_ONE_ROW][ADAMEM_LANES];

/* Its n if the lanes have one of those lists, and otherwise ADM_ONE_ROW or more. */
static inline uintptr_t adm_lanes_shift(const struct adm_lanes *lanes)
{
    return ((uintptr_t)lanes->list - (uintptr_t)adm_row_of_lane) / sizeof *adm_row_of_lane;
}

/* Whether they follow from a few numbers: they have no list, or are in rows. */
static inline bool adm_lanes_are_regular(const struct adm_lanes *lanes)
{
    return !lanes->list || adm_lanes_shift(lanes) < ADM_ONE_ROW;
}

static inline struct adm_lanes adm_lanes_uniform(int64_t value)
{
    return (struct adm_lanes){value, 0, 0, NULL};
}

static inline struct adm_lanes adm_lanes_listed(const int64_t *list)
{
    return (struct adm_lanes){0, 0, 1, list};
}

static inline bool adm_lanes_are_uniform(const struct adm_lanes *lanes)
{
    return (lanes->stride | lanes->weight) == 0;
}

static inline int64_t adm_lane_value(const struct adm_lanes *lanes, uint32_t lane)
{
    int64_t value = adm_wrapping_add(lanes->base, adm_wrapping_multiply(lane, lanes->stride));
    return lanes->list
               ? adm_wrapping_add(value, adm_wrapping_multiply(lanes->list[lane], lanes->weight))
               : value;
}

static inline struct adm_lanes adm_lanes_scale(const struct adm_lanes *lanes, int64_t factor)
{
    return (struct adm_lanes){adm_wrapping_multiply(lanes->base, factor),
                              adm_wrapping_multiply(lanes->stride, factor),
                              adm_wrapping_multiply(lanes->weight, factor), lanes->list};
}

/* False if the sum is not regular. */
static inline bool adm_lanes_add(const struct adm_lanes *a, const struct adm_lanes *b,
                                 struct adm_lanes *sum)
{
    int64_t weight = adm_wrapping_add(a->weight, b->weight);
    const int64_t *list = a->list ? a->list : b->list;
    bool alike = !b->list || b->list == list;
    *sum = (struct adm_lanes){adm_wrapping_add(a->base, b->base),
                              adm_wrapping_add(a->stride, b->stride), weight,
                              weight != 0 ? list : NULL};
    return alike && adm_lanes_are_regular(sum);
}

struct adm_bounds {
    int64_t least;
    int64_t most;
};

/* False unless they are regular, and so small that differences between them cannot wrap. */
static inline bool adm_lanes_bounds(const struct adm_lanes *lanes, struct adm_bounds *bounds)
{
    const uint64_t half = UINT64_C(1) << 54;
    uint64_t sizes = ((uint64_t)lanes->base + half) | ((uint64_t)lanes->stride + half) |
                     ((uint64_t)lanes->weight + half);
    if (sizes >= 2 * half || !adm_lanes_are_regular(lanes)) {
        return false;
    }
    int64_t last_row = lanes->list ? lanes->list[ADAMEM_LANES - 1] : 0;
    int64_t along =
        (lanes->list ? (1 << adm_lanes_shift(lanes)) - 1 : ADAMEM_LANES - 1) * lanes->stride;
    int64_t across = (ADAMEM_LANES - 1) * lanes->stride + last_row * lanes->weight - along;
    bounds->least = lanes->base + (along < 0 ? along : 0) + (across < 0 ? across : 0);
    bounds->most = lanes->base + (along > 0 ? along : 0) + (across > 0 ? across : 0);
    return true;
}

/* The lanes that are not zero. */
static inline uint32_t adm_lanes_truth(const struct adm_lanes *lanes)
{
    if (adm_lanes_are_uniform(lanes)) {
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
