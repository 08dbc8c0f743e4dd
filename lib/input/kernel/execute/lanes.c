/*
 * Applies an integer operation to all lanes of a warp. Where the operands are regular and the
 * result is too, a few numbers are enough; otherwise each lane is computed.
 */
#include "input/kernel/execute/lanes.h"

#include "support/bits.h"

#define EIGHT(i, n)                                                                                \
    (i) >> (n), ((i) + 1) >> (n), ((i) + 2) >> (n), ((i) + 3) >> (n), ((i) + 4) >> (n),            \
        ((i) + 5) >> (n), ((i) + 6) >> (n), ((i) + 7) >> (n)
#define ROWS(n) EIGHT(0, n), EIGHT(8, n), EIGHT(16, n), EIGHT(24, n)

const int64_t adm_row_of_lane[ADM_ONE_ROW][ADAMEM_LANES] = {
    {ROWS(0)}, {ROWS(1)}, {ROWS(2)}, {ROWS(3)}, {ROWS(4)}};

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
    return adm_lanes_listed(room);
}

/*
 * Division, and shifts and masks that amount to one. Either all lanes have the same quotient, or
 * they count up, and a small power of two cuts them into rows.
 */
static bool divide_regular(const struct adm_lanes *a, int64_t divisor, bool wants_remainder,
                           struct adm_lanes *result)
{
    struct adm_bounds bounds;
    if (divisor <= 0 || !adm_lanes_bounds(a, &bounds) || bounds.least < 0) {
        return false;
    }
    bool is_power = adm_is_power_of_two((uint64_t)divisor);
    uint32_t shift = adm_lowest_bit((uint64_t)divisor);
    int64_t quotient = is_power ? bounds.least >> shift : bounds.least / divisor;
    int64_t floor = quotient * divisor;
    if (bounds.most - floor < divisor) {
        *result = wants_remainder
                      ? (struct adm_lanes){a->base - floor, a->stride, a->weight, a->list}
                      : adm_lanes_uniform(quotient);
        return true;
    }
    if (!is_power || a->list || a->stride != 1 || a->base != floor) {
        return false;
    }
    *result = wants_remainder ? (struct adm_lanes){0, 1, -divisor, adm_row_of_lane[shift]}
                              : (struct adm_lanes){quotient, 0, 1, adm_row_of_lane[shift]};
    return true;
}

/* Comparisons, min and max, when one operand is the smaller in every lane. */
static bool order_regular(enum adm_action action, const struct adm_lanes *a,
                          const struct adm_lanes *b, struct adm_lanes *result)
{
    const struct adm_lanes negated = adm_lanes_scale(b, -1);
    struct adm_lanes difference;
    struct adm_bounds bounds;
    if (!adm_lanes_bounds(a, &bounds) || !adm_lanes_bounds(b, &bounds) ||
        !adm_lanes_add(a, &negated, &difference) || !adm_lanes_bounds(&difference, &bounds)) {
        return false;
    }
    if (action == ADM_ACTION_MIN || action == ADM_ACTION_MAX) {
        *result = (bounds.least < 0) == (action == ADM_ACTION_MIN) ? *a : *b;
        return bounds.most <= 0 || bounds.least >= 0;
    }
    *result = adm_lanes_uniform(adm_action_apply(action, bounds.least, 0, 0));
    if (action == ADM_ACTION_LESS || action == ADM_ACTION_LESS_EQUAL) {
        return result->base == adm_action_apply(action, bounds.most, 0, 0);
    }
    return bounds.least == bounds.most || bounds.most < 0 || bounds.least > 0;
}

/* False if the result is not regular, or might not be. */
static bool apply_regular(enum adm_action action, const struct adm_lanes *a,
                          const struct adm_lanes *b, struct adm_lanes *result)
{
    if (action >= ADM_ACTION_MIN && action <= ADM_ACTION_NOT_EQUAL) {
        return order_regular(action, a, b, result);
    }
    if (action == ADM_ACTION_MULTIPLY && adm_lanes_are_uniform(a)) {
        const struct adm_lanes *factor = a;
        a = b;
        b = factor;
    }
    if (!adm_lanes_are_uniform(b) || !adm_lanes_are_regular(a)) {
        return false;
    }
    switch (action) {
    case ADM_ACTION_MULTIPLY:
    case ADM_ACTION_SHIFT_LEFT:
        *result = adm_lanes_scale(a, adm_action_apply(action, 1, b->base, 0));
        return true;
    case ADM_ACTION_DIVIDE:
    case ADM_ACTION_REMAINDER:
        return divide_regular(a, b->base, action == ADM_ACTION_REMAINDER, result);
    case ADM_ACTION_SHIFT_RIGHT:
        return divide_regular(a, (int64_t)(UINT64_C(1) << (b->base & 63)), false, result);
    case ADM_ACTION_AND:
        return adm_is_power_of_two((uint64_t)b->base + 1) &&
               divide_regular(a, adm_wrapping_add(b->base, 1), true, result);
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
    if (!adm_lanes_are_uniform(&in[1]) || divisor <= 0 || !adm_is_power_of_two((uint64_t)divisor)) {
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
    if (adm_lanes_are_uniform(&in[0]) && adm_lanes_are_uniform(&in[1]) &&
        adm_lanes_are_uniform(&in[2])) {
        return adm_lanes_uniform(adm_action_apply(action, in[0].base, in[1].base, in[2].base));
    }
    struct adm_lanes result;
    if (apply_regular(action, &in[0], &in[1], &result)) {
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
    return adm_lanes_listed(room);
}
