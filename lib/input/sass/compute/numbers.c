/* Formats narrower than the host's float are worked out from their fields. */
#include "input/sass/compute/numbers.h"

#include "support/bits.h"

#include <fenv.h>
#include <math.h>

static const struct format {
    uint8_t bits;
    uint8_t fraction_bits;
    int8_t bias;
    uint32_t largest; /* the bits of the largest finite value */
} formats[] = {
    [ADM_U8] = {.bits = 8},
    [ADM_S8] = {.bits = 8},
    [ADM_U16] = {.bits = 16},
    [ADM_S16] = {.bits = 16},
    [ADM_U32] = {.bits = 32},
    [ADM_S32] = {.bits = 32},
    [ADM_U64] = {.bits = 64},
    [ADM_S64] = {.bits = 64},
    [ADM_U16X2] = {.bits = 16},
    [ADM_S16X2] = {.bits = 16},
    [ADM_E4M3] = {8, 3, 7, 0x7e}, /* it has no infinity, so NaN comes next */
    [ADM_E5M2] = {8, 2, 15, 0x7b},
    [ADM_F16] = {16, 10, 15, 0x7bff},
    [ADM_BF16] = {16, 7, 127, 0x7f7f},
    [ADM_TF32] = {19, 10, 127, 0x3fbff}, /* kept in the upper bits of 32 */
    [ADM_F32] = {.bits = 32, .largest = 0x7f7fffff},
    [ADM_F64] = {.bits = 64},
};

#define TF32_SHIFT 13

uint32_t adm_type_bits(enum adm_number_type type)
{
    return type == ADM_TF32 || type == ADM_NO_TYPE ? 32 : formats[type].bits;
}

double adm_real_value(enum adm_number_type type, uint64_t bits)
{
    if (type == ADM_F64) {
        double value;
        memcpy(&value, &bits, sizeof value);
        return value;
    }
    if (type >= ADM_TF32 || type == ADM_BF16) {
        return adm_float_of((uint32_t)bits << (type == ADM_BF16 ? 16 : 0));
    }
    const struct format *format = &formats[type];
    uint32_t magnitude = (uint32_t)(bits & adm_low_bits(format->bits - 1U));
    uint32_t exponent = (uint32_t)adm_max(magnitude >> format->fraction_bits, 1);
    double value = ldexp(magnitude - ((exponent - 1) << format->fraction_bits),
                         (int)exponent - format->bias - format->fraction_bits);
    if (magnitude > format->largest) {
        value = magnitude == format->largest + 1 && type != ADM_E4M3 ? INFINITY : NAN;
    }
    return bits >> (format->bits - 1) & 1 ? -value : value;
}

double adm_largest_real(enum adm_number_type type)
{
    return adm_real_value(type, formats[type].largest << (type == ADM_TF32 ? TF32_SHIFT : 0));
}

/* A carry out of the fraction raises the exponent, as it should. */
static uint64_t narrow_magnitude(const struct format *format, double value)
{
    int lowest = 1 - format->bias;
    int exponent = value == 0 || ilogb(value) < lowest ? lowest : ilogb(value);
    double significand = fabs(nearbyint(ldexp(value, format->fraction_bits - exponent)));
    uint64_t bits =
        ((uint64_t)(exponent - lowest) << format->fraction_bits) + (uint64_t)significand;
    if (bits <= format->largest) {
        return bits;
    }
    int mode = fegetround();
    return format->largest +
           (mode == FE_TONEAREST || mode == (value > 0 ? FE_UPWARD : FE_DOWNWARD));
}

uint64_t adm_real_bits(enum adm_number_type type, double value)
{
    uint64_t bits;
    if (type == ADM_F64) {
        memcpy(&bits, &value, sizeof bits);
        return bits;
    }
    if (type == ADM_F32) {
        return adm_float_bits((float)value);
    }
    const struct format *format = &formats[type];
    uint64_t sign = UINT64_C(1) << (format->bits - 1);
    if (isnan(value)) {
        bits = sign - 1;
    } else {
        bits = isinf(value) ? format->largest + 1 : narrow_magnitude(format, value);
        bits |= signbit(value) ? sign : 0;
    }
    return bits << (type == ADM_TF32 ? TF32_SHIFT : 0);
}

uint64_t adm_saturate(enum adm_number_type type, double whole)
{
    bool is_signed = adm_is_signed(type);
    uint64_t highest = adm_low_bits(adm_type_bits(type) - is_signed);
    double beyond = ldexp(1, (int)adm_type_bits(type) - is_signed);
    if (whole >= beyond) {
        return highest;
    }
    if (whole >= 0) {
        return (uint64_t)whole;
    }
    return !is_signed ? 0 : whole > -beyond ? (uint64_t)(int64_t)whole : ~highest;
}
