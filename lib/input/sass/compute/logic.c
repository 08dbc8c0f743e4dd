/* Moves, and operations on bits. */
#include "input/sass/compute/compute.h"

#include "support/bits.h"

#define FOUR_BITS(first) 1U << (first), 2U << (first), 4U << (first), 8U << (first)
const uint32_t adm_lane_bits[ADAMEM_LANES] = {FOUR_BITS(0),  FOUR_BITS(4),  FOUR_BITS(8),
                                              FOUR_BITS(12), FOUR_BITS(16), FOUR_BITS(20),
                                              FOUR_BITS(24), FOUR_BITS(28)};

/* MOV */
void adm_compute_move(struct adm_computation *c)
{
    const uint32_t *low = c->in[0], *high = c->in[ADM_HIGH];
    ADM_EACH_LANE (c) {
        c->out[0][lane] = low[lane];
        c->out[1][lane] = high[lane];
    }
}

static inline uint32_t pick_bits(uint32_t selector, uint32_t if_one, uint32_t if_zero)
{
    return if_zero ^ (selector & (if_one ^ if_zero));
}

/* SEL, FSEL */
void adm_compute_select(struct adm_computation *c)
{
    const uint32_t *x = c->in[0], *y = c->in[1];
    const uint32_t condition = c->conditions[0];
    ADM_EACH_LANE (c) {
        c->out[0][lane] = pick_bits(0U - adm_holds_in(condition, lane), x[lane], y[lane]);
    }
}

/* Any function of three bits: bit 4x + 2y + z of the table. */
static inline uint32_t look_up(uint32_t table, uint32_t x, uint32_t y, uint32_t z)
{
#define PAIR(first) pick_bits(z, 0 - (table >> ((first) + 1) & 1), 0 - (table >> (first)&1))
    return pick_bits(x, pick_bits(y, PAIR(6), PAIR(4)), pick_bits(y, PAIR(2), PAIR(0)));
#undef PAIR
}

/* LOP3. Its predicate says whether the result is other than zero. */
void adm_compute_logic(struct adm_computation *c)
{
    const uint32_t *x = c->in[0], *y = c->in[1], *z = c->in[2];
    const uint32_t table = c->in[3][0];
    uint32_t is_set = 0;
    ADM_EACH_LANE (c) {
        uint32_t result = look_up(table, x[lane], y[lane], z[lane]);
        c->out[0][lane] = result;
        is_set |= adm_lane_bit_if(result != 0, lane);
    }
    bool wants_both = c->instruction->modifiers.variant == ADM_AND;
    c->out_predicates[0] = wants_both ? is_set & c->conditions[0] : is_set | c->conditions[0];
}

/* PLOP3. Each of its three inputs is a predicate or a register's sign, and the other is false. */
void adm_compute_predicate_logic(struct adm_computation *c)
{
    uint32_t inputs[ADM_CONDITIONS];
    for (uint32_t i = 0; i < ADM_CONDITIONS; i++) {
        inputs[i] = c->conditions[i];
        ADM_EACH_LANE (c) {
            inputs[i] |= c->in[i][lane] >> 31 << lane;
        }
    }
    for (uint32_t i = 0; i < 2; i++) {
        c->out_predicates[i] = look_up(c->in[3 + i][0], inputs[0], inputs[1], inputs[2]);
    }
}

/* SHF: shifts the 64 bits of c and a by b, and keeps one half. */
void adm_compute_shift(struct adm_computation *c)
{
    const enum adm_number_type type = c->instruction->modifiers.integer;
    const uint32_t *low = c->in[0], *counts = c->in[1], *high = c->in[2];
    const uint32_t bits = adm_type_bits(type), kept = adm_has_flag(c, ADM_MOD_HIGH) ? 32 : 0;
    const uint32_t wrap = adm_has_flag(c, ADM_MOD_WRAP) ? bits - 1 : UINT32_MAX;
    const uint32_t sign = adm_is_signed(type);
    const bool is_left = adm_has_flag(c, ADM_MOD_LEFT);
    ADM_EACH_LANE (c) {
        uint32_t count = (uint32_t)adm_min(counts[lane] & wrap, bits);
        uint64_t fill = is_left ? 0 : 0 - (uint64_t)(high[lane] >> 31 & sign);
        uint64_t value = ((uint64_t)high[lane] << 32 | low[lane]) ^ fill;
        value = count > 63 ? 0 : is_left ? value << count : value >> count;
        c->out[0][lane] = (uint32_t)((value ^ fill) >> kept);
    }
}

/* PRMT: each nibble of b picks a byte of a and c, or that byte's sign. */
void adm_compute_permute(struct adm_computation *c)
{
    static const uint16_t patterns[][4] = {
        {0x3210, 0x4321, 0x5432, 0x6543}, {0x5670, 0x6701, 0x7012, 0x0123},
        {0x0000, 0x1111, 0x2222, 0x3333}, {0x3210, 0x3211, 0x3222, 0x3333},
        {0x0000, 0x1110, 0x2210, 0x3210}, {0x1010, 0x3232, 0x1010, 0x3232},
    };
    const uint32_t mode = (uint32_t)c->instruction->modifiers.variant - ADM_FORWARD_4;
    ADM_EACH_LANE (c) {
        uint64_t bytes = (uint64_t)c->in[2][lane] << 32 | c->in[0][lane];
        uint32_t selector = c->in[1][lane];
        selector = mode < ADM_COUNT(patterns) ? patterns[mode][selector % 4] : selector;
        uint32_t result = 0;
        for (uint32_t shift = 0; shift < 32; shift += 8, selector >>= 4) {
            uint32_t byte = (uint8_t)(bytes >> (8 * (selector & 7)));
            result |= (selector & 8 ? (byte >> 7) * UINT8_MAX : byte) << shift;
        }
        c->out[0][lane] = result;
    }
}

/* POPC */
void adm_compute_count_bits(struct adm_computation *c)
{
    ADM_EACH_LANE (c) {
        c->out[0][lane] = adm_popcount(c->in[0][lane]);
    }
}

/* FLO: the highest bit that is set or, for a signed type, that differs from the sign. */
void adm_compute_find_bit(struct adm_computation *c)
{
    const uint32_t sign = adm_is_signed(c->instruction->modifiers.integer);
    const uint32_t from_top = adm_has_flag(c, ADM_MOD_SHIFT) ? 31 : 0;
    ADM_EACH_LANE (c) {
        uint32_t value = c->in[0][lane] ^ (0 - (c->in[0][lane] >> 31 & sign));
        c->out[0][lane] = value ? adm_highest_bit(value) ^ from_top : UINT32_MAX;
    }
}

/* BREV */
void adm_compute_reverse_bits(struct adm_computation *c)
{
    ADM_EACH_LANE (c) {
        uint32_t result = 0;
        for (uint32_t rest = c->in[0][lane]; rest; rest &= rest - 1) {
            result |= UINT32_C(1) << (31 - adm_lowest_bit(rest));
        }
        c->out[0][lane] = result;
    }
}

static uint32_t bit_count(const struct adm_computation *c, uint32_t count)
{
    return adm_has_flag(c, ADM_MOD_WRAP) ? count % 32 : (uint32_t)adm_min(count, 32);
}

/* BMSK: b ones, from bit a on. */
void adm_compute_bit_mask(struct adm_computation *c)
{
    ADM_EACH_LANE (c) {
        c->out[0][lane] =
            (uint32_t)(adm_low_bits(bit_count(c, c->in[1][lane])) << bit_count(c, c->in[0][lane]));
    }
}

/* SGXT: the lowest b bits of a. */
void adm_compute_extend(struct adm_computation *c)
{
    const bool is_signed = adm_is_signed(c->instruction->modifiers.integer);
    ADM_EACH_LANE (c) {
        uint32_t bits = bit_count(c, c->in[1][lane]);
        c->out[0][lane] = bits ? (uint32_t)adm_extend(c->in[0][lane], bits, is_signed) : 0;
    }
}
