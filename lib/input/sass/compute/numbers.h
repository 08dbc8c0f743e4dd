/* The GPU's number formats, and conversions between their bits and the host's doubles. */
#ifndef ADM_SASS_NUMBERS_H
#define ADM_SASS_NUMBERS_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* clang-format off */
enum adm_number_type {
    ADM_NO_TYPE,
    ADM_U8, ADM_S8, ADM_U16, ADM_S16, ADM_U32, ADM_S32, ADM_U64, ADM_S64, ADM_U16X2, ADM_S16X2,
    ADM_E4M3, ADM_E5M2, ADM_F16, ADM_BF16, ADM_TF32, ADM_F32, ADM_F64
};
/* clang-format on */

static inline bool adm_is_real(enum adm_number_type type)
{
    return type >= ADM_E4M3;
}

static inline bool adm_is_signed(enum adm_number_type integer)
{
    return integer % 2 == ADM_S8 % 2;
}

/* Of one value, where the type is a pair. */
uint32_t adm_type_bits(enum adm_number_type type);

/* The lowest `bits` bits, 1 to 64 of them, extended to 64. */
static inline int64_t adm_extend(uint64_t value, uint32_t bits, bool is_signed)
{
    uint64_t top = UINT64_C(1) << ((bits - 1) % 64);
    value &= top | (top - 1);
    return (int64_t)(is_signed ? (value ^ top) - top : value);
}

/* The value of 1 to 8 bytes as the GPU stores them, the lowest first. */
static inline uint64_t adm_little_endian(const uint8_t *data, size_t bytes)
{
    uint64_t value = 0;
    for (size_t i = 0; i < bytes; i++) {
        value |= (uint64_t)data[i] << (8 * i);
    }
    return value;
}

static inline void adm_put_little_endian(uint8_t *data, size_t bytes, uint64_t value)
{
    for (size_t i = 0; i < bytes; i++) {
        data[i] = (uint8_t)(value >> (8 * i));
    }
}

static inline float adm_float_of(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint32_t adm_float_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return value == value ? bits : INT32_MAX; /* the GPU has one NaN */
}

/* The value of a floating-point type's bits. Bits above the type's are ignored. */
double adm_real_value(enum adm_number_type type, uint64_t bits);
/* The reverse, rounded in the host's present rounding mode. */
uint64_t adm_real_bits(enum adm_number_type type, double value);
double adm_largest_real(enum adm_number_type type);
/* The nearest value that an integer type has, for a whole number. */
uint64_t adm_saturate(enum adm_number_type type, double whole);

#endif
