/*
 * Walks one warp through a program. Each step computes an index value, issues an instruction, or
 * both. Indices are checked against their arrays here, and a mistake names the block and thread.
 */
#include "input/kernel/execute/warp.h"

#include "input/kernel/execute/contents.h"
#include "support/bits.h"
#include "support/error.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define CAUSE_BYTES 256

struct walk {
    const struct adm_warp_setting *setting;
    struct adm_frame *frame;
    uint32_t *wrap_line;
    struct adamem_error *error;
};

static inline struct adm_lanes read_operand(const struct adm_frame *frame,
                                            const struct adm_operand *operand)
{
    struct adm_lanes lanes = adm_lanes_scale(&frame->slots[operand->slot], operand->scale);
    lanes.base = adm_wrapping_add(lanes.base, operand->offset);
    return lanes;
}

static inline uint32_t read_mask(const struct adm_frame *frame, const struct adm_operand *operand)
{
    return (uint32_t)(frame->slots[operand->slot].base | operand->offset);
}

/* Gives false, for the caller to pass on. */
static bool fail(const struct walk *walk, const struct adm_step *step, uint32_t lane,
                 const char *cause)
{
    const struct adm_warp_setting *setting = walk->setting;
    adm_set_error(walk->error, ADAMEM_INVALID,
                  "%s:%u:%u: %s, in block (%u, %u, %u), thread (%u, %u, %u)", setting->file,
                  step->place.line, step->place.column, cause, setting->block[0], setting->block[1],
                  setting->block[2], (unsigned)adm_lane_value(&setting->threads[0], lane),
                  (unsigned)adm_lane_value(&setting->threads[1], lane),
                  (unsigned)adm_lane_value(&setting->threads[2], lane));
    if (*walk->wrap_line != 0) {
        adm_set_error(walk->error, ADAMEM_INVALID,
                      "%s; C would have wrapped a value at line %u, but " ADM_WRAP_ADVICE,
                      walk->error->message, *walk->wrap_line);
    }
    return false;
}

static void check_type(const struct walk *walk, const struct adm_step *step, uint32_t mask)
{
    struct adm_lanes lanes = read_operand(walk->frame, &step->in[0]);
    const int64_t least = step->in[1].offset, most = step->in[2].offset;
    struct adm_bounds bounds;
    if (adm_lanes_bounds(&lanes, &bounds) && bounds.least >= least && bounds.most <= most) {
        return;
    }
    for (; mask && *walk->wrap_line == 0; mask &= mask - 1) {
        int64_t value = adm_lane_value(&lanes, adm_lowest_bit(mask));
        if (value < least || value > most) {
            *walk->wrap_line = step->place.line;
        }
    }
}

static ADM_NEVER_INLINE bool check_each_lane(const struct walk *walk, const struct adm_step *step,
                                             uint32_t mask)
{
    struct adm_lanes index = read_operand(walk->frame, &step->in[0]);
    for (; mask; mask &= mask - 1) {
        int64_t value = adm_lane_value(&index, adm_lowest_bit(mask));
        if (value < 0 || value >= step->in[1].offset) {
            char cause[CAUSE_BYTES];
            (void)snprintf(
                cause, sizeof cause, "%sindex %" PRId64 " is outside '%.100s' (0 to %" PRId64 ")",
                value >= 0 && value < step->in[2].offset ? "the end of the access at " : "", value,
                step->array, step->in[2].offset - 1);
            return fail(walk, step, adm_lowest_bit(mask), cause);
        }
    }
    return true;
}

static inline bool check_bounds(const struct walk *walk, const struct adm_step *step, uint32_t mask)
{
    struct adm_lanes index = read_operand(walk->frame, &step->in[0]);
    struct adm_bounds bounds;
    return (adm_lanes_bounds(&index, &bounds) && bounds.least >= 0 &&
            bounds.most < step->in[1].offset) ||
           check_each_lane(walk, step, mask);
}

static ADM_NEVER_INLINE bool check_alignment(const struct walk *walk, const struct adm_step *step,
                                             uint32_t mask)
{
    struct adm_lanes address = read_operand(walk->frame, &step->in[0]);
    uint32_t bytes = step->operation->bytes;
    for (; mask; mask &= mask - 1) {
        uint64_t value = (uint64_t)adm_lane_value(&address, adm_lowest_bit(mask));
        if ((value & (bytes - 1)) != 0) {
            char cause[CAUSE_BYTES];
            (void)snprintf(cause, sizeof cause,
                           "misaligned access of %u bytes to '%.100s' at 0x%" PRIx64, bytes,
                           step->array, value);
            return fail(walk, step, adm_lowest_bit(mask), cause);
        }
    }
    return true;
}

static bool check_operands(const struct walk *walk, const struct adm_step *step, uint32_t mask,
                           const struct adm_lanes in[3])
{
    enum adm_action action = step->action;
    if (adm_lanes_are_uniform(&in[1]) &&
        (adm_lanes_are_uniform(&in[0]) || action < ADM_ACTION_PERMUTE)) {
        mask &= 0 - mask; /* one lane stands for all */
    }
    for (; mask; mask &= mask - 1) {
        uint32_t lane = adm_lowest_bit(mask);
        const char *fault =
            adm_action_fault(action, adm_lane_value(&in[0], lane), adm_lane_value(&in[1], lane));
        if (fault) {
            return fail(walk, step, lane, fault);
        }
    }
    return true;
}

static ADM_NEVER_INLINE bool calculate(const struct walk *walk, const struct adm_step *step,
                                       uint32_t mask)
{
    struct adm_frame *frame = walk->frame;
    const struct adm_lanes in[] = {read_operand(frame, &step->in[0]),
                                   read_operand(frame, &step->in[1]),
                                   read_operand(frame, &step->in[2])};
    frame->slots[step->result] = adm_lanes_apply(step->action, in, frame->rooms[step->result]);
    /* An operation that can fail at all does so for one of these pairs. */
    bool can_fail = adm_action_fault(step->action, -1, 0) || adm_action_fault(step->action, -1, -1);
    return !can_fail || check_operands(walk, step, mask, in);
}

static inline bool add(const struct walk *walk, const struct adm_step *step, uint32_t mask)
{
    struct adm_lanes a = read_operand(walk->frame, &step->in[0]);
    struct adm_lanes b = read_operand(walk->frame, &step->in[1]);
    struct adm_lanes sum;
    if (!adm_lanes_add(&a, &b, &sum)) {
        return calculate(walk, step, mask);
    }
    walk->frame->slots[step->result] = sum;
    return true;
}

/* Bounds and loop conditions mostly hold in all lanes or in none. */
static inline bool less(const struct walk *walk, const struct adm_step *step, uint32_t mask)
{
    struct adm_lanes a = read_operand(walk->frame, &step->in[0]);
    struct adm_lanes b = read_operand(walk->frame, &step->in[1]);
    struct adm_bounds bounds;
    if (!adm_lanes_are_uniform(&b) || !adm_lanes_bounds(&a, &bounds) ||
        (bounds.least < b.base) != (bounds.most < b.base)) {
        return calculate(walk, step, mask);
    }
    walk->frame->slots[step->result] = adm_lanes_uniform(bounds.least < b.base);
    return true;
}

/* The operand's slot may be reused, so its list is copied too. */
static inline void copy(struct adm_frame *frame, uint32_t result, const struct adm_operand *operand)
{
    struct adm_lanes value = read_operand(frame, operand);
    if (!adm_lanes_are_regular(&value)) {
        value.list = memmove(frame->rooms[result], value.list, sizeof frame->rooms[result]);
    }
    frame->slots[result] = value;
}

static ADM_NEVER_INLINE void select_lanes(struct adm_frame *frame, const struct adm_step *step,
                                          uint32_t mask)
{
    uint32_t taken = read_mask(frame, &step->in[2]) & mask;
    if (taken == mask || taken == 0) {
        copy(frame, step->result, &step->in[taken == 0]);
        return;
    }
    struct adm_lanes a = read_operand(frame, &step->in[0]);
    struct adm_lanes b = read_operand(frame, &step->in[1]);
    frame->slots[step->result] = adm_lanes_select(taken, &a, &b, frame->rooms[step->result]);
}

static void look_up(struct adm_frame *frame, const struct adm_step *step)
{
    struct adm_lanes address = read_operand(frame, &step->in[0]);
    int64_t *room = frame->rooms[step->result];
    for (uint32_t lane = 0; lane < ADAMEM_LANES; lane++) {
        int64_t offset = adm_wrapping_add(adm_lane_value(&address, lane), -step->contents->address);
        room[lane] = adm_contents_look_up(step->contents, offset);
    }
    frame->slots[step->result] = adm_lanes_listed(room);
}

static inline uint32_t narrow(const struct adm_frame *frame, const struct adm_step *step)
{
    struct adm_lanes condition = read_operand(frame, &step->in[0]);
    return read_mask(frame, &step->in[1]) & adm_lanes_truth(&condition);
}

/* Runs a step that gives a value or checks one. False on a mistake. */
static inline bool evaluate(const struct walk *walk, const struct adm_step *step, uint32_t mask)
{
    struct adm_frame *frame = walk->frame;
    struct adm_lanes *result = &frame->slots[step->result];
    switch (step->action) {
    case ADM_ACTION_COPY:
        copy(frame, step->result, &step->in[0]);
        return true;
    case ADM_ACTION_ADD:
        return add(walk, step, mask);
    case ADM_ACTION_LESS:
        return less(walk, step, mask);
    case ADM_ACTION_THREAD:
        *result = walk->setting->threads[step->in[0].offset];
        return true;
    case ADM_ACTION_BLOCK:
        *result = adm_lanes_uniform(walk->setting->block[step->in[0].offset]);
        return true;
    case ADM_ACTION_LANE:
        *result = (struct adm_lanes){0, 1, 0, NULL};
        return true;
    case ADM_ACTION_WARP:
        *result = adm_lanes_uniform(walk->setting->warp);
        return true;
    case ADM_ACTION_NARROW:
        *result = adm_lanes_uniform(narrow(frame, step));
        return true;
    case ADM_ACTION_COMPLEMENT:
        *result =
            adm_lanes_uniform(read_mask(frame, &step->in[1]) & ~read_mask(frame, &step->in[0]));
        return true;
    case ADM_ACTION_SELECT:
        select_lanes(frame, step, mask);
        return true;
    case ADM_ACTION_LOOK_UP:
        look_up(frame, step);
        return true;
    case ADM_ACTION_CHECK:
        return check_bounds(walk, step, mask);
    case ADM_ACTION_CHECK_TYPE:
        check_type(walk, step, mask);
        return true;
    default:
        return calculate(walk, step, mask);
    }
}

/* Where a batch keeps the addresses that have no single stride. */
struct room {
    struct adm_rows *rows;
    uint64_t (*list)[ADAMEM_LANES];
};

/* Returns the bits that are set in any address. */
static ADM_NEVER_INLINE uint64_t list_addresses(const struct adm_frame *frame,
                                                const struct adm_step *step, uint64_t *list)
{
    struct adm_lanes lanes = read_operand(frame, &step->in[0]);
    adm_lanes_expand(&lanes, (int64_t *)list);
    uint64_t bits = 0;
    for (uint32_t lane = 0; lane < ADAMEM_LANES; lane++) {
        bits |= list[lane];
    }
    return bits;
}

/* Gives an access its addresses. False on a mistake. */
static inline bool address(const struct walk *walk, const struct adm_step *step,
                           struct adamem_instruction *instruction, struct room *room)
{
    struct adm_lanes lanes = read_operand(walk->frame, &step->in[0]);
    uint64_t low_bits = (uint64_t)(lanes.base | lanes.stride | lanes.weight);
    if (!lanes.list && lanes.stride > ADM_STRIDE_ROWS && lanes.stride <= INT32_MAX) {
        instruction->stride = (int32_t)lanes.stride;
        instruction->at.base = (uint64_t)lanes.base;
    } else if (adm_lanes_shift(&lanes) < ADM_ONE_ROW && walk->setting->takes_rows) {
        *room->rows = (struct adm_rows){(uint64_t)lanes.base, lanes.stride, lanes.weight,
                                        (uint32_t)adm_lanes_shift(&lanes)};
        instruction->stride = ADM_STRIDE_ROWS;
        instruction->at.lanes = &room->rows++->base;
    } else {
        low_bits = list_addresses(walk->frame, step, *room->list);
        instruction->stride = ADAMEM_STRIDE_LIST;
        instruction->at.lanes = *room->list++;
    }
    return (low_bits & (step->operation->bytes - 1U)) == 0 ||
           check_alignment(walk, step, instruction->mask);
}

enum adamem_status adm_warp_run(struct adm_warp *warp, const struct adm_warp_setting *setting,
                                uint32_t *count, struct adamem_error *error)
{
    const struct walk walk = {setting, warp->frame, &warp->wrap_line, error};
    const struct adm_step *steps = setting->program->steps;
    const struct adm_step *next = steps + warp->position;
    struct adamem_instruction *out = warp->instructions;
    const struct adamem_instruction *out_end = out + setting->batch_capacity;
    struct room room = {warp->rows, warp->lists};
    uint32_t alive = warp->alive;
    /* Every program ends in a return of all lanes, and every trip of a loop issues a branch. */
    while (out < out_end) {
        const struct adm_step *step = next++;
        uint32_t mask = (uint32_t)walk.frame->slots[step->guard].base & alive;
        if (mask == 0) {
            if ((walk.frame->slots[step->issue_guard].base & alive) != 0) {
                *out++ = (struct adamem_instruction){.operation = step->operation};
            }
            continue;
        }
        struct adamem_instruction *instruction = out;
        *instruction = (struct adamem_instruction){.operation = step->operation, .mask = mask};
        out += step->operation != NULL;
        if (step->action == ADM_ACTION_NONE) {
            continue;
        }
        if (step->action < ADM_ACTION_ACCESS) {
            if (!evaluate(&walk, step, mask)) {
                return ADAMEM_INVALID;
            }
        } else if (step->action == ADM_ACTION_ACCESS && step->operation) {
            instruction->mask = step->is_elected ? mask & (0 - mask) : mask;
            if (!address(&walk, step, instruction, &room)) {
                return ADAMEM_INVALID;
            }
            out_end = room.list == warp->lists + setting->list_capacity ? out : out_end;
        } else if (step->action == ADM_ACTION_RETURN) {
            alive &= ~mask;
            out_end = alive == 0 ? out : out_end;
        } else if (step->action == ADM_ACTION_JUMP ||
                   (read_mask(walk.frame, &step->in[0]) & alive) == 0) {
            next = steps + step->target;
        }
    }
    warp->position = (uint32_t)(next - steps);
    warp->alive = alive;
    *count = (uint32_t)(out - warp->instructions);
    return ADAMEM_OK;
}
