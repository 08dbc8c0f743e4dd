/* Floating-point operands and results of any type, as doubles. */
#ifndef ADM_SASS_REAL_H
#define ADM_SASS_REAL_H

#include "input/sass/compute/compute.h"

#include <float.h>
#include <math.h>

/* `part` is 1 for the upper half of a pair. */
static inline double adm_real_source(const struct adm_computation *c, enum adm_number_type type,
                                     uint32_t operand, uint32_t part, uint32_t lane)
{
    if (type == ADM_F32) {
        float value = adm_float_of(c->in[operand][lane]);
        return adm_has_flag(c, ADM_MOD_FLUSH) && fabsf(value) < FLT_MIN ? copysignf(0, value)
                                                                        : value;
    }
    uint32_t shift = c->instruction->words[operand].shifts[part];
    return adm_real_value(type, adm_wide_source(c, operand, lane) >> shift);
}

/* Applies .SAT, .RELU, .SATFINITE and .FTZ, and rounds. */
uint64_t adm_real_result(const struct adm_computation *c, enum adm_number_type type, double value);

#endif
