/* Instructions whose result in one lane depends on other lanes, or on all the predicates. */
#include "input/sass/compute/compute.h"

#include "support/bits.h"

static void set_everywhere(struct adm_computation *c, uint32_t value)
{
    ADM_EACH_LANE (c) {
        c->out[0][lane] = value;
    }
}

/* BSSY notes which lanes a later BSYNC is to wait for. */
void adm_compute_active_lanes(struct adm_computation *c)
{
    set_everywhere(c, c->active);
}

/* SHFL. Operand c holds the last lane of a segment, and above it the mask that makes segments. */
void adm_compute_shuffle(struct adm_computation *c)
{
    const enum adm_variant mode = c->instruction->modifiers.variant;
    uint32_t found = 0;
    ADM_EACH_LANE (c) {
        int self = (int)lane;
        int step = (int)(c->in[1][lane] & 31);
        int segment = (int)(c->in[2][lane] >> 8 & 31);
        int bound = (self & segment) | ((int)(c->in[2][lane] & 31) & ~segment);
        int from = mode == ADM_UP          ? self - step
                   : mode == ADM_DOWN      ? self + step
                   : mode == ADM_BUTTERFLY ? self ^ step
                                           : (self & segment) | (step & ~segment);
        bool is_inside = mode == ADM_UP ? from >= bound : from <= bound;
        c->out[0][lane] = c->in[0][is_inside ? from : self];
        found |= adm_lane_bit_if(is_inside, lane);
    }
    c->out_predicates[0] = found;
}

/* VOTE */
void adm_compute_vote(struct adm_computation *c)
{
    const enum adm_variant mode = c->instruction->modifiers.variant;
    uint32_t ballot = c->conditions[0] & c->active;
    bool holds =
        mode == ADM_ANY ? ballot != 0 : ballot == c->active || (mode != ADM_ALL && !ballot);
    set_everywhere(c, ballot);
    c->out_predicates[0] = holds ? UINT32_MAX : 0;
}

/* MATCH */
void adm_compute_match(struct adm_computation *c)
{
    const bool wants_all = c->instruction->modifiers.variant == ADM_ALL;
    c->out_predicates[0] = 0;
    ADM_EACH_LANE (c) {
        uint32_t equal = 0;
        for (uint32_t other = 0; other < ADAMEM_LANES; other++) {
            equal |=
                adm_lane_bit_if(adm_wide_source(c, 0, other) == adm_wide_source(c, 0, lane), other);
        }
        equal &= c->active;
        c->out[0][lane] = wants_all && equal != c->active ? 0 : equal;
        c->out_predicates[0] |= adm_lane_bit_if(equal == c->active, lane);
    }
}

/* REDUX */
void adm_compute_reduce(struct adm_computation *c)
{
    uint32_t result = c->in[0][adm_lowest_bit(c->active)];
    for (uint32_t rest = c->active; (rest &= rest - 1);) {
        result = (uint32_t)adm_combine(c->instruction, result, c->in[0][adm_lowest_bit(rest)]);
    }
    set_everywhere(c, result);
}

/* ELECT */
void adm_compute_elect(struct adm_computation *c)
{
    set_everywhere(c, adm_lowest_bit(c->active));
    c->out_predicates[0] = c->active & (0 - c->active);
}

/* MOVM: an 8 x 8 matrix of halves, of which lane i holds two neighbours in row i / 4. */
void adm_compute_transpose(struct adm_computation *c)
{
    ADM_EACH_LANE (c) {
        uint32_t from = lane % 4 * 8 + lane / 8, shift = lane / 4 % 2 * 16;
        c->out[0][lane] = (c->in[0][from] >> shift & UINT16_MAX) | c->in[0][from + 4] >> shift
                                                                                             << 16;
    }
}

/* P2R: a, with the predicates that mask b picks in one of its bytes. */
void adm_compute_gather_predicates(struct adm_computation *c)
{
    adm_compute_move(c);
    for (uint32_t rest = c->instruction->gathers; rest; rest &= rest - 1) {
        uint32_t predicate = adm_lowest_bit(rest);
        uint32_t bit = UINT32_C(1) << (predicate % 8 + c->instruction->modifiers.byte_shift);
        ADM_EACH_LANE (c) {
            bool holds = adm_holds_in(c->predicates[predicate], lane);
            c->out[0][lane] = (c->out[0][lane] & ~bit) | (holds ? bit : 0);
        }
    }
}

/* R2P: the reverse. */
void adm_compute_scatter_predicates(struct adm_computation *c)
{
    for (uint32_t rest = c->instruction->scatters; rest; rest &= rest - 1) {
        uint32_t predicate = adm_lowest_bit(rest);
        uint32_t shift = predicate % 8 + c->instruction->words[0].shifts[0];
        uint32_t written = predicate < ADM_FIRST_UNIFORM_PREDICATE ? c->active : UINT32_MAX;
        uint32_t holds = 0;
        ADM_EACH_LANE (c) {
            holds |= adm_lane_bit_if(c->in[0][lane] >> shift & 1, lane);
        }
        c->predicates[predicate] = (c->predicates[predicate] & ~written) | (holds & written);
    }
}
