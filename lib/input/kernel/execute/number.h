/* A value that the description, as the host program, gives to an array or a kernel. */
#ifndef ADM_KERNEL_NUMBER_H
#define ADM_KERNEL_NUMBER_H

#include "input/sass/compute/numbers.h"

#include <math.h>

struct adm_number {
    bool is_real;
    int64_t integer;
    double real;
};

static inline struct adm_number adm_whole_number(int64_t value)
{
    return (struct adm_number){.integer = value};
}

static inline struct adm_number adm_real_number(double value)
{
    return (struct adm_number){.is_real = true, .real = value};
}

static inline double adm_number_real(struct adm_number number)
{
    return number.is_real ? number.real : (double)number.integer;
}

static inline bool adm_is_whole(struct adm_number number)
{
    return !number.is_real || (number.real == trunc(number.real) && fabs(number.real) < 0x1p63);
}

/* Converts as C does. The bits above an integer type's are left as they are. */
static inline uint64_t adm_number_bits(struct adm_number number, enum adm_number_type type)
{
    if (adm_is_real(type)) {
        return adm_real_bits(type, adm_number_real(number));
    }
    if (number.is_real) {
        return isnan(number.real) ? 0 : adm_saturate(ADM_S64, trunc(number.real));
    }
    return (uint64_t)number.integer;
}

static inline struct adm_number adm_number_of_bits(uint64_t bits, enum adm_number_type type)
{
    return adm_is_real(type)
               ? adm_real_number(adm_real_value(type, bits))
               : adm_whole_number(adm_extend(bits, adm_type_bits(type), adm_is_signed(type)));
}

/* Whether a type has room for a number. An integer type may be taken as signed or as unsigned. */
static inline bool adm_number_fits(struct adm_number number, enum adm_number_type type)
{
    if (adm_is_real(type) || !adm_is_whole(number)) {
        return adm_is_real(type);
    }
    uint64_t bits = adm_number_bits(number, type);
    return adm_extend(bits, adm_type_bits(type), (int64_t)bits < 0) == (int64_t)bits;
}

#endif
