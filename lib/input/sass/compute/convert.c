/* Conversions between types. The caller sets the host's rounding mode. */
#include "input/sass/compute/real.h"

#include "support/bits.h"

static int64_t integer_source(const struct adm_computation *c, enum adm_number_type type,
                              uint32_t operand, uint32_t lane)
{
    uint64_t bits = adm_wide_source(c, operand, lane) >> c->instruction->words[operand].shifts[0];
    return adm_extend(bits, adm_type_bits(type), adm_is_signed(type));
}

/* I2F, I2FP. A float is made directly, as 64 bits would be rounded twice by way of a double. */
void adm_compute_to_real(struct adm_computation *c)
{
    const struct adm_suffixes *modifiers = &c->instruction->modifiers;
    ADM_EACH_LANE (c) {
        int64_t value = integer_source(c, modifiers->integer, 0, lane);
        bool is_huge = modifiers->integer == ADM_U64 && value < 0;
        uint64_t bits =
            modifiers->real == ADM_F32
                ? adm_float_bits(is_huge ? (float)(uint64_t)value : (float)value)
                : adm_real_bits(modifiers->real, is_huge ? (double)(uint64_t)value : (double)value);
        adm_set_wide_result(c, lane, bits);
    }
}

/* The integer in the low `bits` bits, below which the rest moves up. */
static uint32_t push_in(uint32_t rest, uint64_t value, uint32_t bits)
{
    return (uint32_t)((uint64_t)rest << bits | (value & adm_low_bits(bits)));
}

static uint64_t whole_source(const struct adm_computation *c, uint32_t operand, uint32_t lane)
{
    const struct adm_suffixes *modifiers = &c->instruction->modifiers;
    double value = adm_real_source(c, modifiers->real, operand, 0, lane);
    if (isnan(value)) {
        uint32_t bits = adm_type_bits(modifiers->integer);
        return bits == 64 || modifiers->real == ADM_F64 ? UINT64_C(1) << (bits - 1) : 0;
    }
    return adm_saturate(modifiers->integer, nearbyint(value));
}

/* F2I; F2IP packs two results. */
void adm_compute_to_integer(struct adm_computation *c)
{
    const uint32_t bits = (uint32_t)adm_min(adm_type_bits(c->instruction->modifiers.integer), 32);
    ADM_EACH_LANE (c) {
        uint64_t result = whole_source(c, 0, lane);
        if (c->instruction->word_mask & 1 << 1) {
            result = push_in(push_in(c->in[2][lane], result, bits), whole_source(c, 1, lane), bits);
        }
        adm_set_wide_result(c, lane, result);
    }
}

/* F2F */
void adm_compute_real_to_real(struct adm_computation *c)
{
    const struct adm_suffixes *modifiers = &c->instruction->modifiers;
    ADM_EACH_LANE (c) {
        double value = adm_real_source(c, modifiers->second, 0, 0, lane);
        adm_set_wide_result(c, lane, adm_real_result(c, modifiers->real, value));
    }
}

/* FRND */
void adm_compute_round(struct adm_computation *c)
{
    const enum adm_number_type type = c->instruction->modifiers.real;
    ADM_EACH_LANE (c) {
        double value = adm_real_source(c, type, 0, 0, lane);
        adm_set_wide_result(c, lane, adm_real_bits(type, nearbyint(value)));
    }
}

/* F2FP: two floats to a pair, of which a is the upper; or two FP8 values to a pair of halves. */
void adm_compute_pack_reals(struct adm_computation *c)
{
    const struct adm_suffixes *modifiers = &c->instruction->modifiers;
    const uint32_t bits = (uint32_t)adm_min(adm_type_bits(modifiers->real), 32);
    ADM_EACH_LANE (c) {
        uint32_t result = modifiers->variant == ADM_PACK_AND_MERGE ? c->in[2][lane] : 0;
        for (uint32_t i = 0; i < (modifiers->real == ADM_TF32 ? 1 : 2); i++) {
            uint32_t packed = c->in[0][lane] >> c->instruction->words[0].shifts[0];
            double value = modifiers->variant == ADM_UNPACK
                               ? adm_real_value(modifiers->second, packed >> (8 - 8 * i))
                               : adm_real_source(c, ADM_F32, i, 0, lane);
            result = push_in(result, adm_real_result(c, modifiers->real, value), bits);
        }
        c->out[0][lane] = result;
    }
}

static uint64_t narrowed_source(const struct adm_computation *c, uint32_t operand, uint32_t lane)
{
    const struct adm_suffixes *modifiers = &c->instruction->modifiers;
    return adm_saturate(modifiers->integer,
                        (double)integer_source(c, modifiers->second, operand, lane));
}

/* I2I */
void adm_compute_narrow(struct adm_computation *c)
{
    ADM_EACH_LANE (c) {
        c->out[0][lane] = (uint32_t)narrowed_source(c, 0, lane);
    }
}

/* I2IP */
void adm_compute_pack_integers(struct adm_computation *c)
{
    const uint32_t bits = (uint32_t)adm_min(adm_type_bits(c->instruction->modifiers.integer), 32);
    ADM_EACH_LANE (c) {
        uint32_t upper = push_in(c->in[2][lane], narrowed_source(c, 0, lane), bits);
        c->out[0][lane] = push_in(upper, narrowed_source(c, 1, lane), bits);
    }
}
