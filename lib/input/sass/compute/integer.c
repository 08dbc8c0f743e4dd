/* Integer arithmetic. Wider sums are chains of instructions, with their carries in predicates. */
#include "input/sass/compute/compute.h"

#include "support/bits.h"

/* The hardware negates as ~x + 1, so a negated zero carries. */
static inline uint64_t with_carry(uint32_t value, bool is_negated)
{
    return (uint64_t)(is_negated & (value == 0)) << 32 | value;
}

static bool is_negated(const struct adm_computation *c, uint32_t operand)
{
    return c->instruction->words[operand].is_negated;
}

/* IADD3. Its sum can carry twice. */
void adm_compute_add(struct adm_computation *c)
{
    const uint32_t *x = c->in[0], *y = c->in[1], *z = c->in[2];
    const uint32_t first = c->conditions[0], second = c->conditions[1];
    ADM_EACH_LANE (c) {
        c->out[0][lane] =
            x[lane] + y[lane] + z[lane] + adm_holds_in(first, lane) + adm_holds_in(second, lane);
    }
    const uint8_t *wanted = c->instruction->result_predicates;
    if (wanted[0] == ADM_TRUE && wanted[1] == ADM_TRUE) {
        return;
    }
    const bool negated[] = {is_negated(c, 0), is_negated(c, 1), is_negated(c, 2)};
    uint32_t once = 0, twice = 0;
    ADM_EACH_LANE (c) {
        uint32_t two = x[lane] + y[lane];
        uint32_t three = two + z[lane];
        uint32_t carries = (uint32_t)(two < y[lane]) + (three < two) + (c->out[0][lane] < three) +
                           (negated[0] & (x[lane] == 0)) + (negated[1] & (y[lane] == 0)) +
                           (negated[2] & (z[lane] == 0));
        once |= adm_lane_bit_if(carries > 0, lane);
        twice |= adm_lane_bit_if(carries > 1, lane);
    }
    c->out_predicates[0] = once;
    c->out_predicates[1] = twice;
}

static uint32_t add_halves(uint32_t a, uint32_t b)
{
    return ((a + b) & UINT16_MAX) | (((a >> 16) + (b >> 16)) << 16);
}

static bool is_pair(const struct adm_computation *c)
{
    return c->instruction->modifiers.integer >= ADM_U16X2;
}

/* VIADD */
void adm_compute_packed_add(struct adm_computation *c)
{
    const uint32_t *x = c->in[0], *y = c->in[1];
    const bool in_halves = is_pair(c);
    ADM_EACH_LANE (c) {
        c->out[0][lane] = in_halves ? add_halves(x[lane], y[lane]) : x[lane] + y[lane];
    }
}

/* IMAD.WIDE and IMAD.HI both add 64 bits. A signed product is an unsigned one, corrected. */
static void multiply_wide(struct adm_computation *c)
{
    const uint32_t *x = c->in[0], *y = c->in[1], *low = c->in[2], *high = c->in[ADM_HIGH + 2];
    const uint32_t sign = adm_is_signed(c->instruction->modifiers.integer);
    const uint32_t carry_in = c->conditions[0];
    const bool negated = is_negated(c, 2);
    uint32_t carry_out = 0;
    ADM_EACH_LANE (c) {
        uint64_t product = (uint64_t)x[lane] * y[lane];
        uint32_t correction =
            (y[lane] & (0 - (x[lane] >> 31 & sign))) + (x[lane] & (0 - (y[lane] >> 31 & sign)));
        uint32_t upper = (uint32_t)(product >> 32) - correction;
        uint32_t lower = (uint32_t)product + low[lane];
        uint32_t carried = lower + adm_holds_in(carry_in, lane);
        uint32_t sum = upper + high[lane];
        uint32_t total =
            sum + (lower < low[lane]) + (carried < lower) + (negated & (low[lane] == 0));
        c->out[0][lane] = carried;
        c->out[1][lane] = total;
        carry_out |= adm_lane_bit_if((sum < upper) | (total < sum), lane);
    }
    c->out_predicates[0] = carry_out;
    if (adm_has_flag(c, ADM_MOD_HIGH)) {
        memcpy(c->out[0], c->out[1], sizeof c->out[0]);
    }
}

/* IMAD */
void adm_compute_multiply_add(struct adm_computation *c)
{
    if (adm_has_flag(c, ADM_MOD_WIDE | ADM_MOD_HIGH)) {
        multiply_wide(c);
        return;
    }
    const uint32_t *x = c->in[0], *y = c->in[1], *z = c->in[2];
    const uint32_t carry = c->conditions[0];
    ADM_EACH_LANE (c) {
        c->out[0][lane] = x[lane] * y[lane] + z[lane] + adm_holds_in(carry, lane);
    }
}

/* LEA: (a << shift) + b, or the upper half of that. A sign on a applies after the shift. */
void adm_compute_lea(struct adm_computation *c)
{
    const bool is_high = adm_has_flag(c, ADM_MOD_HIGH);
    const bool has_upper = is_high && !adm_has_flag(c, ADM_MOD_SIGN_EXTEND);
    const uint32_t *x = c->in[0], *y = c->in[1], *upper = c->in[2];
    const uint32_t shift = c->in[has_upper ? 3 : 2][0] & 31;
    const uint32_t flip = c->instruction->words[0].flip, carry_in = c->conditions[0];
    const bool negated[] = {is_negated(c, 0), is_negated(c, 1)};
    uint32_t carry_out = 0;
    ADM_EACH_LANE (c) {
        uint32_t a = (x[lane] - negated[0]) ^ flip;
        uint32_t above = has_upper ? upper[lane] : 0 - (a >> 31);
        uint32_t shifted = is_high ? above << shift | a >> 1 >> (31 - shift) : a << shift;
        uint64_t sum = with_carry((shifted ^ flip) + negated[0], negated[0]) +
                       with_carry(y[lane], negated[1]) + adm_holds_in(carry_in, lane);
        c->out[0][lane] = (uint32_t)sum;
        carry_out |= adm_lane_bit_if((uint32_t)(sum >> 32) != 0, lane);
    }
    c->out_predicates[0] = carry_out;
}

/* ISETP. With .EX, equal upper halves leave the answer to the lower halves' comparison. */
void adm_compute_compare(struct adm_computation *c)
{
    const struct adm_suffixes *modifiers = &c->instruction->modifiers;
    const uint32_t *x = c->in[0], *y = c->in[1];
    const uint32_t bias = adm_is_signed(modifiers->integer) ? UINT32_C(1) << 31 : 0;
    uint32_t less = 0, equal = 0;
    ADM_EACH_LANE (c) {
        less |= adm_lane_bit_if((x[lane] ^ bias) < (y[lane] ^ bias), lane);
        equal |= adm_lane_bit_if(x[lane] == y[lane], lane);
    }
    uint32_t if_equal = modifiers->comparison & ADM_EQUAL ? UINT32_MAX : 0;
    uint32_t holds = (modifiers->comparison & ADM_LESS ? less : 0) |
                     (modifiers->comparison & ADM_GREATER ? ~(less | equal) : 0) |
                     (equal & (adm_has_flag(c, ADM_MOD_EXTENDED) ? c->conditions[1] : if_equal));
    adm_set_predicates(c, holds);
}

/* Replaces each result, or each half of it, by `other` where that is the extreme. */
static void keep_extreme(struct adm_computation *c, const uint32_t *other, uint32_t wants_least)
{
    const bool is_signed = adm_is_signed(c->instruction->modifiers.integer);
    const uint32_t bits = is_pair(c) ? 16 : 32;
    for (uint32_t shift = 0; shift < 32; shift += bits) {
        const uint32_t field = (uint32_t)adm_low_bits(bits) << shift;
        const uint32_t bias = (uint32_t)is_signed << (shift + bits - 1);
        ADM_EACH_LANE (c) {
            uint32_t kept = c->out[0][lane];
            bool is_less = ((other[lane] & field) ^ bias) < ((kept & field) ^ bias);
            uint32_t taken = is_less == adm_holds_in(wants_least, lane) ? field : 0;
            c->out[0][lane] = (kept & ~taken) | (other[lane] & taken);
        }
    }
}

static void finish_extreme(struct adm_computation *c)
{
    static const uint32_t zeros[ADAMEM_LANES];
    if (c->instruction->word_mask & 1 << 2) {
        keep_extreme(c, c->in[2], c->conditions[0]);
    }
    if (adm_has_flag(c, ADM_MOD_RELU)) {
        keep_extreme(c, zeros, 0);
    }
}

/* IMNMX, VIMNMX, VIMNMX3: the least where the condition holds, and otherwise the greatest. */
void adm_compute_extreme(struct adm_computation *c)
{
    adm_compute_move(c);
    keep_extreme(c, c->in[1], c->conditions[0]);
    finish_extreme(c);
}

/* VIADDMNMX */
void adm_compute_add_extreme(struct adm_computation *c)
{
    adm_compute_packed_add(c);
    finish_extreme(c);
}

/* IABS */
void adm_compute_absolute(struct adm_computation *c)
{
    const uint32_t *x = c->in[0];
    ADM_EACH_LANE (c) {
        c->out[0][lane] = x[lane] >> 31 ? 0 - x[lane] : x[lane];
    }
}

static int64_t part_of(uint32_t value, uint32_t index, enum adm_number_type type)
{
    uint32_t bits = adm_type_bits(type);
    return adm_extend(value >> (index * bits % 32), bits, adm_is_signed(type));
}

/* IDP: four bytes by four bytes, or two halves by two of the bytes. */
void adm_compute_dot_product(struct adm_computation *c)
{
    const struct adm_suffixes *modifiers = &c->instruction->modifiers;
    const uint32_t terms = adm_has_flag(c, ADM_MOD_TWO_WAY) ? 2 : 4;
    const uint32_t first_byte = adm_has_flag(c, ADM_MOD_HIGH) ? 2 : 0;
    ADM_EACH_LANE (c) {
        uint32_t sum = c->in[2][lane];
        for (uint32_t i = 0; i < terms; i++) {
            sum += (uint32_t)part_of(c->in[0][lane], i, modifiers->integer) *
                   (uint32_t)part_of(c->in[1][lane], first_byte + i, modifiers->second);
        }
        c->out[0][lane] = sum;
    }
}

static uint32_t distance(const struct adm_computation *c, uint32_t lane, uint32_t index,
                         enum adm_number_type type)
{
    int64_t difference =
        part_of(c->in[0][lane], index, type) - part_of(c->in[1][lane], index, type);
    return (uint32_t)(difference < 0 ? -difference : difference);
}

/* VABSDIFF */
void adm_compute_distance(struct adm_computation *c)
{
    ADM_EACH_LANE (c) {
        c->out[0][lane] = distance(c, lane, 0, c->instruction->modifiers.integer) + c->in[2][lane];
    }
}

/* VABSDIFF4 */
void adm_compute_byte_distance(struct adm_computation *c)
{
    const enum adm_number_type type =
        adm_is_signed(c->instruction->modifiers.integer) ? ADM_S8 : ADM_U8;
    const uint32_t step = adm_has_flag(c, ADM_MOD_ACCUMULATE) ? 0 : 8;
    ADM_EACH_LANE (c) {
        uint32_t sum = c->in[2][lane];
        for (uint32_t i = 0; i < 4; i++) {
            sum += distance(c, lane, i, type) << (step * i);
        }
        c->out[0][lane] = sum;
    }
}

static uint64_t combine_reals(const struct adm_instruction *instruction, uint64_t a, uint64_t b)
{
    const struct adm_suffixes *modifiers = &instruction->modifiers;
    const uint32_t bits = adm_type_bits(modifiers->real);
    uint64_t result = 0;
    for (uint32_t shift = 0; shift < 64; shift += bits) {
        double x = adm_real_value(modifiers->real, a >> shift);
        double y = adm_real_value(modifiers->real, b >> shift);
        double extreme = (x < y) == (modifiers->extreme == ADM_MINIMUM) ? x : y;
        result |= adm_real_bits(modifiers->real, modifiers->extreme ? extreme : x + y) << shift;
    }
    return result;
}

uint64_t adm_combine(const struct adm_instruction *instruction, uint64_t a, uint64_t b)
{
    const struct adm_suffixes *modifiers = &instruction->modifiers;
    if (modifiers->real != ADM_NO_TYPE) {
        return combine_reals(instruction, a, b);
    }
    if (modifiers->extreme != ADM_NO_EXTREME) {
        uint64_t bias = (uint64_t)adm_is_signed(modifiers->integer)
                        << (adm_type_bits(modifiers->integer) - 1);
        return ((a ^ bias) < (b ^ bias)) == (modifiers->extreme == ADM_MINIMUM) ? a : b;
    }
    switch (modifiers->variant) {
    case ADM_ADD:
        return a + b;
    case ADM_OR:
        return a | b;
    case ADM_XOR:
        return a ^ b;
    case ADM_INCREMENT:
        return modifiers->flags & ADM_MOD_COUNT || a < b ? a + 1 : 0;
    case ADM_DECREMENT:
        return a == 0 || a > b ? b : a - 1;
    case ADM_EXCHANGE:
        return b;
    default:
        return a & b;
    }
}
