/*
 * Applies an integer operation to all lanes of a warp. Where the operands are evenly spaced across
 * the lanes and the result is too, two lanes are enough; otherwise each lane is computed.
 */
#include "input/kernel/execute/lanes.h"

#include "support/bits.h"

#define LAST_LANE (ADAMEM_LANES - 1)

void adm_lanes_expand(const struct adm_lanes *lanes, int64_t values[ADAMEM_LANES])
{
    const struct adm_lanes from = *lanes;
    for (uint32_t lane = 0; lane < ADAMEM_LANES; lane++) {
        values[lane] = adm_lane_value(&from, lane);
    }
}

struct adm_lanes adm_lanes_select(uint32_t mask, const struct adm_lanes *a,
                                  const struct adm_lanes *b, int64_t room[ADAMEM_LANES])
{
    for (uint32_t lane = 0; lane < ADAMEM_LANES; lane++) {
        room[lane] = adm_lane_value(mask >> lane & 1 ? a : b, lane);
    }
    return (struct adm_lanes){0, 1, room};
}

/* Division, and shifts and masks that amount to one, when all lanes have the same quotient. */
static bool divide_steady(const struct adm_lanes *a, int64_t divisor, bool wants_remainder,
                          struct adm_lanes *result)
{
    int64_t last = adm_lane_value(a, LAST_LANE);
    if (divisor <= 0 || a->base < 0 || last < 0) {
        return false;
    }
    int64_t quotient = adm_is_power_of_two((uint64_t)divisor)
                           ? a->base >> adm_lowest_bit((uint64_t)divisor)
                           : a->base / divisor;
    int64_t floor = quotient * divisor;
    *result = wants_remainder ? (struct adm_lanes){a->base - floor, a->stride, NULL}
                              : adm_lanes_uniform(quotient);
    return last >= floor && last - floor < divisor;
}

/* Comparisons, min and max, when one operand is the smaller in every lane. */
static bool order_steady(enum adm_action action, const struct adm_lanes *a,
                         const struct adm_lanes *b, struct adm_lanes *result)
{
    int64_t first = a->base - b->base;
    int64_t last = adm_lane_value(a, LAST_LANE) - adm_lane_value(b, LAST_LANE);
    if (action == ADM_ACTION_MIN || action == ADM_ACTION_MAX) {
        *result = (first + last < 0) == (action == ADM_ACTION_MIN) ? *a : *b;
        return (first <= 0 && last <= 0) || (first >= 0 && last >= 0);
    }
    *result = adm_lanes_uniform(adm_action_apply(action, first, 0, 0));
    if (action == ADM_ACTION_LESS || action == ADM_ACTION_LESS_EQUAL) {
        return result->base == adm_action_apply(action, last, 0, 0);
    }
    return first == last || (first < 0 && last < 0) || (first > 0 && last > 0);
}

/* False if the result is not of the form base + lane * stride, or might not be. */
static bool apply_steady(enum adm_action action, const struct adm_lanes *a,
                         const struct adm_lanes *b, struct adm_lanes *result)
{
    if (action >= ADM_ACTION_MIN && action <= ADM_ACTION_NOT_EQUAL) {
        return order_steady(action, a, b, result);
    }
    if (action == ADM_ACTION_MULTIPLY && a->stride == 0) {
        const struct adm_lanes *factor = a;
        a = b;
        b = factor;
    }
    if (b->stride != 0) {
        return false;
    }
    switch (action) {
    case ADM_ACTION_MULTIPLY:
    case ADM_ACTION_SHIFT_LEFT:
        *result = (struct adm_lanes){adm_action_apply(action, a->base, b->base, 0),
                                     adm_action_apply(action, a->stride, b->base, 0), NULL};
        return true;
    case ADM_ACTION_DIVIDE:
    case ADM_ACTION_REMAINDER:
        return divide_steady(a, b->base, action == ADM_ACTION_REMAINDER, result);
    case ADM_ACTION_SHIFT_RIGHT:
        return divide_steady(a, (int64_t)(UINT64_C(1) << (b->base & 63)), false, result);
    case ADM_ACTION_AND:
        return adm_is_power_of_two((uint64_t)b->base + 1) &&
               divide_steady(a, b->base + 1, true, result);
    default:
        return false;
    }
}

/* Inlined with a constant action, this becomes a loop without a switch. */
static inline void each_lane(enum adm_action action, const struct adm_lanes in[3], int64_t *room)
{
    const struct adm_lanes a = in[0];
    const struct adm_lanes b = in[1];
    const struct adm_lanes c = in[2];
    for (uint32_t lane = 0; lane < ADAMEM_LANES; lane++) {
        room[lane] = adm_action_apply(action, adm_lane_value(&a, lane), adm_lane_value(&b, lane),
                                      adm_lane_value(&c, lane));
    }
}

/* The processor's divider is slow, and most divisors are powers of two. */
static void divide_each_lane(enum adm_action action, const struct adm_lanes in[3], int64_t *room)
{
    int64_t divisor = in[1].base;
    if (in[1].stride != 0 || divisor <= 0 || !adm_is_power_of_two((uint64_t)divisor)) {
        each_lane(action, in, room);
        return;
    }
    uint32_t shift = adm_lowest_bit((uint64_t)divisor);
    adm_lanes_expand(&in[0], room);
    for (uint32_t lane = 0; lane < ADAMEM_LANES; lane++) {
        int64_t value = room[lane];
        if (value < 0) {
            room[lane] = adm_action_apply(action, value, divisor, 0);
        } else {
            room[lane] = action == ADM_ACTION_DIVIDE ? value >> shift : value & (divisor - 1);
        }
    }
}

struct adm_lanes adm_lanes_apply(enum adm_action action, const struct adm_lanes in[3],
                                 int64_t room[ADAMEM_LANES])
{
    if ((in[0].stride | in[1].stride | in[2].stride) == 0) {
        return adm_lanes_uniform(adm_action_apply(action, in[0].base, in[1].base, in[2].base));
    }
    struct adm_lanes result;
    if (adm_lanes_are_steady(&in[0]) && adm_lanes_are_steady(&in[1]) &&
        apply_steady(action, &in[0], &in[1], &result)) {
        return result;
    }
    switch (action) {
    case ADM_ACTION_ADD:
        each_lane(ADM_ACTION_ADD, in, room);
        break;
    case ADM_ACTION_LESS:
        each_lane(ADM_ACTION_LESS, in, room);
        break;
    case ADM_ACTION_DIVIDE:
    case ADM_ACTION_REMAINDER:
        divide_each_lane(action, in, room);
        break;
    default:
        each_lane(action, in, room);
    }
    return (struct adm_lanes){0, 1, room};
}
