/*
 * Floating-point arithmetic on floats, doubles and pairs of halves. The caller sets the host's
 * rounding mode. Division and roots are library code that refines MUFU's estimate, so they come
 * out exactly as on the GPU although the estimate here is the better one.
 */
#include "input/sass/compute/real.h"

uint64_t adm_real_result(const struct adm_computation *c, enum adm_number_type type, double value)
{
    if (adm_has_flag(c, ADM_MOD_SATURATE)) {
        value = value > 1 ? 1 : value > 0 ? value : 0;
    }
    if (adm_has_flag(c, ADM_MOD_RELU) && value <= 0) {
        value = 0;
    }
    if (adm_has_flag(c, ADM_MOD_FINITE) && fabs(value) > adm_largest_real(type)) {
        value = copysign(adm_largest_real(type), value);
    }
    if (adm_has_flag(c, ADM_MOD_FLUSH) && type == ADM_F32 && fabs(value) < FLT_MIN) {
        value = copysign(0, value);
    }
    return adm_real_bits(type, value);
}

/* `in` holds one lane's operands, or one half of each. */
typedef double arithmetic(const struct adm_computation *c, const double in[3], uint32_t lane);

/* HADD2.F32, which only converts, names a second type for its result. */
static inline void for_each_value(struct adm_computation *c, uint32_t operands,
                                  arithmetic *function)
{
    const struct adm_suffixes *modifiers = &c->instruction->modifiers;
    const enum adm_number_type result_type =
        modifiers->second ? modifiers->second : modifiers->real;
    const uint32_t parts = adm_type_bits(result_type) == 16 ? 2 : 1;
    ADM_EACH_LANE (c) {
        uint64_t result = 0;
        for (uint32_t part = 0; part < parts; part++) {
            double in[3] = {0};
            for (uint32_t i = 0; i < operands; i++) {
                in[i] = adm_real_source(c, modifiers->real, i, part, lane);
            }
            result |= adm_real_result(c, result_type, function(c, in, lane)) << (16 * part);
        }
        adm_set_wide_result(c, lane, result);
    }
}

/* The common case, which the host can do directly and in vectors. */
static bool is_plain_float(const struct adm_computation *c)
{
    const struct adm_suffixes *modifiers = &c->instruction->modifiers;
    return modifiers->real == ADM_F32 && modifiers->flags == 0 && modifiers->exponent == 0;
}

static double sum(const struct adm_computation *c, const double in[3], uint32_t lane)
{
    (void)c, (void)lane;
    return in[0] + in[1];
}

/* FADD, DADD, HADD2 */
void adm_compute_real_add(struct adm_computation *c)
{
    if (!is_plain_float(c)) {
        for_each_value(c, 2, sum);
        return;
    }
    const uint32_t *x = c->in[0], *y = c->in[1];
    ADM_EACH_LANE (c) {
        c->out[0][lane] = adm_float_bits(adm_float_of(x[lane]) + adm_float_of(y[lane]));
    }
}

static double product(const struct adm_computation *c, const double in[3], uint32_t lane)
{
    (void)lane;
    int exponent = (int)c->instruction->modifiers.exponent;
    return exponent ? ldexp(in[0] * in[1], exponent) : in[0] * in[1];
}

/* FMUL, DMUL, HMUL2 */
void adm_compute_real_multiply(struct adm_computation *c)
{
    if (!is_plain_float(c)) {
        for_each_value(c, 2, product);
        return;
    }
    const uint32_t *x = c->in[0], *y = c->in[1];
    ADM_EACH_LANE (c) {
        c->out[0][lane] = adm_float_bits(adm_float_of(x[lane]) * adm_float_of(y[lane]));
    }
}

/*
 * The product of halves is exact, but the sum will be rounded twice. Making an inexact one odd
 * keeps it from looking like a tie (Boldo and Melquiond's rounding to odd).
 */
static double fused_halves(const double in[3])
{
    double product = in[0] * in[1], sum = product + in[2], part = sum - product;
    double lost = (product - (sum - part)) + (in[2] - part);
    bool is_even = adm_real_bits(ADM_F64, sum) % 2 == 0;
    return isfinite(sum) && lost != 0 && is_even ? nextafter(sum, lost * INFINITY) : sum;
}

static double fused(const struct adm_computation *c, const double in[3], uint32_t lane)
{
    (void)lane;
    if (c->instruction->modifiers.real < ADM_F32) {
        return fused_halves(in);
    }
    return c->instruction->modifiers.real == ADM_F32
               ? fmaf((float)in[0], (float)in[1], (float)in[2])
               : fma(in[0], in[1], in[2]);
}

/* FFMA, DFMA, HFMA2 */
void adm_compute_real_fused(struct adm_computation *c)
{
    if (!is_plain_float(c)) {
        for_each_value(c, 3, fused);
        return;
    }
    const uint32_t *x = c->in[0], *y = c->in[1], *z = c->in[2];
    ADM_EACH_LANE (c) {
        c->out[0][lane] = adm_float_bits(
            fmaf(adm_float_of(x[lane]), adm_float_of(y[lane]), adm_float_of(z[lane])));
    }
}

/* -0 is less than 0, and a number beats a NaN. */
static bool prefers_first(double a, double b, bool wants_least)
{
    if (isnan(a) || isnan(b)) {
        return isnan(b) && !isnan(a);
    }
    return (a == b ? signbit(a) != 0 : a < b) == wants_least;
}

static double extreme(const struct adm_computation *c, const double in[3], uint32_t lane)
{
    if (c->instruction->modifiers.comparison == ADM_UNORDERED && isunordered(in[0], in[1])) {
        return NAN;
    }
    return in[!prefers_first(in[0], in[1], adm_holds_in(c->conditions[0], lane))];
}

/* FMNMX, HMNMX2: the least where the condition holds, and otherwise the greatest. */
void adm_compute_real_extreme(struct adm_computation *c)
{
    for_each_value(c, 2, extreme);
}

/* The lanes in which a comparison holds. For .MIN and .MAX: in which a is that extreme. */
static uint32_t compare_part(const struct adm_computation *c, uint32_t part, uint32_t *both_nan)
{
    const struct adm_suffixes *modifiers = &c->instruction->modifiers;
    uint32_t holds = 0;
    ADM_EACH_LANE (c) {
        double a = adm_real_source(c, modifiers->real, 0, part, lane);
        double b = adm_real_source(c, modifiers->real, 1, part, lane);
        uint32_t outcome = a < b    ? ADM_LESS
                           : a > b  ? ADM_GREATER
                           : a == b ? ADM_EQUAL
                                    : ADM_UNORDERED;
        holds |= adm_lane_bit_if(modifiers->extreme
                                     ? prefers_first(a, b, modifiers->extreme == ADM_MINIMUM)
                                     : (modifiers->comparison & outcome) != 0,
                                 lane);
        *both_nan |= adm_lane_bit_if(isnan(a) && isnan(b), lane);
    }
    return holds;
}

/* FSETP, DSETP, HSETP2 set predicates; FSET and HSET2 set a register. */
void adm_compute_real_compare(struct adm_computation *c)
{
    const struct adm_suffixes *modifiers = &c->instruction->modifiers;
    const bool is_pair = adm_type_bits(modifiers->real) == 16;
    uint32_t both_nan = 0;
    adm_set_predicates(c, compare_part(c, 0, &both_nan));
    if (is_pair) {
        c->out_predicates[1] = adm_join_condition(c, compare_part(c, 1, &both_nan));
    } else if (modifiers->extreme) {
        c->out_predicates[1] = adm_join_condition(c, both_nan);
    }
    if (c->instruction->result_count == 0) {
        return;
    }
    uint32_t truth = is_pair ? UINT16_MAX : UINT32_MAX;
    truth = adm_has_flag(c, ADM_MOD_AS_REAL) ? (uint32_t)adm_real_bits(modifiers->real, 1) : truth;
    ADM_EACH_LANE (c) {
        c->out[0][lane] = (adm_holds_in(c->out_predicates[0], lane) ? truth : 0) |
                          (is_pair && adm_holds_in(c->out_predicates[1], lane) ? truth << 16 : 0);
    }
}

/* FCHK: whether a / b needs the slow path. The bounds are inferred from what the fast one needs. */
void adm_compute_check_division(struct adm_computation *c)
{
    uint32_t is_hard = 0;
    ADM_EACH_LANE (c) {
        int a = (uint8_t)(c->in[0][lane] >> 23) - 127;
        int b = (uint8_t)(c->in[1][lane] >> 23) - 127;
        is_hard |= adm_lane_bit_if((a <= -103) | (a >= 128) | (b <= -126) | (b >= 125) |
                                       (a - b <= -125) | (a - b >= 127),
                                   lane);
    }
    c->out_predicates[0] = is_hard;
}

static double function_of(enum adm_variant function, double x)
{
    static const double turn = 6.283185307179586; /* angles come in turns */
    switch (function) {
    case ADM_RECIPROCAL:
    case ADM_RECIPROCAL_64:
        return 1 / x;
    case ADM_RECIPROCAL_ROOT:
    case ADM_RECIPROCAL_ROOT_64:
        return 1 / sqrt(x);
    case ADM_ROOT:
        return sqrt(x);
    case ADM_EXP2:
        return exp2(x);
    case ADM_LOG2:
        return log2(x);
    case ADM_SINE:
        return sin(turn * x);
    case ADM_COSINE:
        return cos(turn * x);
    default:
        return tanh(x);
    }
}

/* MUFU. The variants for doubles take and give only their upper words. */
void adm_compute_function(struct adm_computation *c)
{
    const struct adm_suffixes *modifiers = &c->instruction->modifiers;
    ADM_EACH_LANE (c) {
        if (modifiers->real == ADM_F64) {
            double x = adm_real_value(ADM_F64, (uint64_t)c->in[0][lane] << 32);
            double y = function_of(modifiers->variant, fabs(x) < DBL_MIN ? copysign(0, x) : x);
            y = fabs(y) < DBL_MIN ? copysign(0, y) : y;
            c->out[0][lane] = (uint32_t)(adm_real_bits(ADM_F64, y) >> 32);
        } else {
            double y =
                function_of(modifiers->variant, adm_real_source(c, modifiers->real, 0, 0, lane));
            c->out[0][lane] = (uint32_t)adm_real_result(c, modifiers->real, y);
        }
    }
}
