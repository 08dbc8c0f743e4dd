/*
 * What instructions compute. Each function here works on all lanes of a warp, or on one lane that
 * stands for all where the sources are the same in every lane. Inactive lanes hold anything, so no
 * value may trap. semantics.c says which opcode has which function.
 */
#ifndef ADM_SASS_COMPUTE_H
#define ADM_SASS_COMPUTE_H

#include "input/sass/compute/instruction.h"

struct adm_computation {
    uint32_t out[2][ADAMEM_LANES]; /* the low and high words of the result */
    uint32_t out_predicates[2];    /* a bit for each lane */
    const struct adm_instruction *instruction;
    uint32_t lanes; /* 1 or ADAMEM_LANES */
    uint32_t active;
    const uint32_t *in[ADM_WORDS];
    uint32_t conditions[ADM_CONDITIONS];
    uint32_t *predicates; /* the warp's, for P2R and R2P */
};

#define ADM_EACH_LANE(computation)                                                                 \
    for (uint32_t lane = 0, lane_count = (computation)->lanes; lane < lane_count; lane++)

/* 1 << lane. Unlike the shift, a table lets a compiler use any host's vector instructions. */
extern const uint32_t adm_lane_bits[ADAMEM_LANES];

static inline bool adm_holds_in(uint32_t mask, uint32_t lane)
{
    return (mask & adm_lane_bits[lane]) != 0;
}

static inline uint32_t adm_lane_bit_if(bool condition, uint32_t lane)
{
    return adm_lane_bits[lane] & (0U - condition);
}

static inline bool adm_has_flag(const struct adm_computation *computation, uint32_t flag)
{
    return (computation->instruction->modifiers.flags & flag) != 0;
}

static inline uint64_t adm_wide_source(const struct adm_computation *computation, uint32_t operand,
                                       uint32_t lane)
{
    const uint32_t *high = computation->in[ADM_HIGH + operand];
    return (uint64_t)high[lane] << 32 | computation->in[operand][lane];
}

static inline void adm_set_wide_result(struct adm_computation *computation, uint32_t lane,
                                       uint64_t value)
{
    computation->out[0][lane] = (uint32_t)value;
    computation->out[1][lane] = (uint32_t)(value >> 32);
}

/* Joins the lanes in which a comparison holds with the first condition, by .AND, .OR or .XOR. */
static inline uint32_t adm_join_condition(const struct adm_computation *computation, uint32_t holds)
{
    uint32_t other = computation->conditions[0];
    uint8_t variant = computation->instruction->modifiers.variant;
    return variant == ADM_OR ? holds | other : variant == ADM_XOR ? holds ^ other : holds & other;
}

/* The second result of a comparison is for its opposite. */
static inline void adm_set_predicates(struct adm_computation *computation, uint32_t holds)
{
    computation->out_predicates[0] = adm_join_condition(computation, holds);
    computation->out_predicates[1] = adm_join_condition(computation, ~holds);
}

/* What an atomic or REDUX makes of two values of the instruction's type. */
uint64_t adm_combine(const struct adm_instruction *instruction, uint64_t a, uint64_t b);

typedef void adm_compute(struct adm_computation *computation);

/* integer.c */
adm_compute adm_compute_add, adm_compute_packed_add, adm_compute_multiply_add, adm_compute_lea,
    adm_compute_compare, adm_compute_extreme, adm_compute_add_extreme, adm_compute_absolute,
    adm_compute_dot_product, adm_compute_distance, adm_compute_byte_distance;

/* logic.c */
adm_compute adm_compute_move, adm_compute_select, adm_compute_logic, adm_compute_predicate_logic,
    adm_compute_shift, adm_compute_permute, adm_compute_count_bits, adm_compute_find_bit,
    adm_compute_reverse_bits, adm_compute_bit_mask, adm_compute_extend;

/* real.c */
adm_compute adm_compute_real_add, adm_compute_real_multiply, adm_compute_real_fused,
    adm_compute_real_extreme, adm_compute_real_compare, adm_compute_check_division,
    adm_compute_function;

/* convert.c */
adm_compute adm_compute_to_real, adm_compute_to_integer, adm_compute_real_to_real,
    adm_compute_round, adm_compute_pack_reals, adm_compute_narrow, adm_compute_pack_integers;

/* across_lanes.c */
adm_compute adm_compute_active_lanes, adm_compute_shuffle, adm_compute_vote, adm_compute_match,
    adm_compute_reduce, adm_compute_elect, adm_compute_transpose, adm_compute_gather_predicates,
    adm_compute_scatter_predicates;

#endif
