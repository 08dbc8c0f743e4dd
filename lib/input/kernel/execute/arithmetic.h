/* What the language's integer operations mean. Constant folding and the warps both use this. */
#ifndef ADM_KERNEL_ARITHMETIC_H
#define ADM_KERNEL_ARITHMETIC_H

#include "input/kernel/execute/program.h"

static inline int64_t adm_wrapping_add(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a + (uint64_t)b);
}

static inline int64_t adm_wrapping_multiply(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a * (uint64_t)b);
}

/* Each gives 0 for arguments that adm_action_fault() refuses. */
int64_t adm_random_below(int64_t position, int64_t bound, int64_t seed);
int64_t adm_random_permute(int64_t index, int64_t bound, int64_t seed);
int64_t adm_random_cycle(int64_t index, int64_t bound, int64_t seed);

/* Why an operation has no result for these operands, or NULL. */
static inline const char *adm_action_fault(enum adm_action action, int64_t a, int64_t b)
{
    switch (action) {
    case ADM_ACTION_DIVIDE:
    case ADM_ACTION_REMAINDER:
        return b == 0 ? "division by zero" : NULL;
    case ADM_ACTION_SHIFT_LEFT:
    case ADM_ACTION_SHIFT_RIGHT:
        return b < 0 || b > 63 ? "the shift count is not between 0 and 63" : NULL;
    case ADM_ACTION_RANDOM:
        return b <= 0 ? "random() needs a positive bound" : NULL;
    case ADM_ACTION_PERMUTE:
    case ADM_ACTION_CYCLE:
        return a < 0 || a >= b ? "permute(i, n) and cycle(i, n) need 0 <= i < n" : NULL;
    default:
        return NULL;
    }
}

/* Defined for all operands, since inactive lanes hold anything. */
static inline int64_t adm_action_apply(enum adm_action action, int64_t a, int64_t b, int64_t c)
{
    switch (action) {
    case ADM_ACTION_ADD:
        return adm_wrapping_add(a, b);
    case ADM_ACTION_MULTIPLY:
        return adm_wrapping_multiply(a, b);
    case ADM_ACTION_DIVIDE:
        return b == 0 || b == -1 ? adm_wrapping_multiply(a, b) : a / b;
    case ADM_ACTION_REMAINDER:
        return b == 0 || b == -1 ? 0 : a % b;
    case ADM_ACTION_SHIFT_LEFT:
        return (int64_t)((uint64_t)a << (b & 63));
    case ADM_ACTION_SHIFT_RIGHT:
        return a < 0 ? ~(~a >> (b & 63)) : a >> (b & 63);
    case ADM_ACTION_AND:
        return a & b;
    case ADM_ACTION_OR:
        return a | b;
    case ADM_ACTION_XOR:
        return a ^ b;
    case ADM_ACTION_MIN:
        return a < b ? a : b;
    case ADM_ACTION_MAX:
        return a > b ? a : b;
    case ADM_ACTION_LESS:
        return a < b;
    case ADM_ACTION_LESS_EQUAL:
        return a <= b;
    case ADM_ACTION_EQUAL:
        return a == b;
    case ADM_ACTION_NOT_EQUAL:
        return a != b;
    case ADM_ACTION_RANDOM:
        return adm_random_below(a, b, c);
    case ADM_ACTION_PERMUTE:
        return adm_random_permute(a, b, c);
    case ADM_ACTION_CYCLE:
        return adm_random_cycle(a, b, c);
    default:
        return a;
    }
}

#endif
