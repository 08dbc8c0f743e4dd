/* The interpreter's loop. Most instructions are only issued; the slice says which also run. */
#include "input/sass/execute/warp.h"

#include <fenv.h>

/* A generic access can be three operations, each with a list of addresses. */
#define MOST_PARTS 3

static const uint32_t zeros[ADAMEM_LANES];

struct adm_sass_warp *adm_sass_warp_create(const struct adm_kernel *kernel, uint32_t lanes)
{
    size_t vectors = kernel->register_slots - ADM_FIRST_CONVERGENCE;
    struct adm_sass_warp *warp = malloc(sizeof *warp + vectors * sizeof *warp->vectors);
    if (warp) {
        memset(warp, 0,
               offsetof(struct adm_sass_warp, scalars) +
                   kernel->register_slots * sizeof *warp->scalars);
        warp->path.lanes = warp->alive = lanes;
        warp->predicates[ADM_TRUE] = UINT32_MAX;
    }
    return warp;
}

void adm_sass_warp_destroy(struct adm_sass_warp *warp)
{
    free(warp ? warp->stack : NULL);
    free(warp);
}

static uint32_t thread_index(const struct adm_turn *turn, uint32_t lane, uint32_t axis)
{
    const uint32_t *sizes = turn->launch->work->block;
    uint32_t thread = turn->warp_index * ADAMEM_LANES + lane;
    return thread / ((axis > 0 ? sizes[0] : 1) * (axis > 1 ? sizes[1] : 1)) % sizes[axis];
}

void adm_turn_fail(struct adm_turn *turn, uint32_t index, uint32_t lane, const char *format, ...)
{
    const struct adm_kernel *kernel = turn->launch->kernel;
    const uint32_t *block = turn->block_index;
    struct adm_text text = adm_text_of_error(turn->error, ADAMEM_INVALID);
    adm_text_add(&text, "%s: ", turn->launch->place);
    ADM_WITH_ARGUMENTS(format, adm_text_add_list(&text, format, arguments));
    adm_text_add(
        &text,
        ", in block (%u, %u, %u), thread (%u, %u, %u) of '%.200s', at PC 0x%04x (%s:%u): %.200s",
        block[0], block[1], block[2], thread_index(turn, lane, 0), thread_index(turn, lane, 1),
        thread_index(turn, lane, 2), kernel->name, index * ADM_INSTRUCTION_BYTES,
        kernel->listing->name, adm_kernel_statement(kernel, index)->line,
        kernel->operations[index].text);
    turn->status = ADAMEM_INVALID;
    turn->is_over = true;
}

void adm_turn_lacks_memory(struct adm_turn *turn)
{
    turn->status = adm_no_memory(turn->error);
    turn->is_over = true;
}

static void spread(uint32_t value, uint32_t values[ADAMEM_LANES])
{
    for (uint32_t lane = 0; lane < ADAMEM_LANES; lane++) {
        values[lane] = value;
    }
}

const uint32_t *adm_register_lanes(const struct adm_sass_warp *warp, uint32_t number,
                                   uint32_t room[ADAMEM_LANES])
{
    if (warp->varies[number]) {
        return warp->vectors[number - ADM_FIRST_CONVERGENCE];
    }
    spread(warp->scalars[number], room);
    return room;
}

void adm_write_register(struct adm_sass_warp *warp, uint32_t number, const uint32_t *values,
                        bool is_scalar, uint32_t lanes)
{
    bool is_whole = lanes == warp->alive;
    if (number < ADM_FIRST_CONVERGENCE || (is_scalar && is_whole)) {
        warp->scalars[number] = values[is_scalar ? 0 : adm_lowest_bit(lanes)];
        warp->varies[number] = false;
        return;
    }
    uint32_t *vector = warp->vectors[number - ADM_FIRST_CONVERGENCE];
    if (is_whole) {
        memcpy(vector, values, sizeof *warp->vectors);
    } else {
        uint32_t room[ADAMEM_LANES];
        if (is_scalar) {
            spread(values[0], room);
            values = room;
        }
        adm_register_lanes(warp, number, vector);
        for (uint32_t lane = 0; lane < ADAMEM_LANES; lane++) {
            vector[lane] ^= (vector[lane] ^ values[lane]) & (0U - adm_holds_in(lanes, lane));
        }
    }
    warp->varies[number] = true;
}

void adm_write_predicate(struct adm_sass_warp *warp, uint32_t number, uint32_t holds,
                         uint32_t lanes)
{
    if (number < ADM_TRUE) {
        warp->predicates[number] = (warp->predicates[number] & ~lanes) | (holds & lanes);
    } else if (number > ADM_TRUE) {
        warp->predicates[number] = holds & lanes ? UINT32_MAX : 0;
    }
}

/* Reads the conditions, and says whether one lane can stand for all. */
static bool is_uniform(const struct adm_sass_warp *warp, struct adm_computation *computation)
{
    const struct adm_instruction *instruction = computation->instruction;
    bool varies = instruction->behaviour == ADM_DOES_ACROSS_LANES;
    for (uint32_t i = 0; i < ADM_CONDITIONS; i++) {
        uint32_t holds =
            adm_condition_lanes(warp, instruction->conditions[i]) & computation->active;
        computation->conditions[i] = holds == computation->active ? UINT32_MAX : holds;
        varies |= holds != 0 && holds != computation->active;
    }
    for (uint32_t rest = instruction->word_mask; rest; rest &= rest - 1) {
        const struct adm_word *word = &instruction->words[adm_lowest_bit(rest)];
        varies |= !word->bank && warp->varies[word->number];
    }
    return !varies;
}

static const uint32_t *word_lanes(const struct adm_turn *turn, const struct adm_word *word,
                                  uint32_t room[ADAMEM_LANES])
{
    if (word->bank || !turn->warp->varies[word->number]) {
        spread(adm_word_in(turn, word, 0), room);
        return room;
    }
    const uint32_t *vector = turn->warp->vectors[word->number - ADM_FIRST_CONVERGENCE];
    const uint32_t keep = word->keep, flip = word->flip, one = word->is_negated;
    if (keep == UINT32_MAX && flip == 0) {
        return vector;
    }
    for (uint32_t lane = 0; lane < ADAMEM_LANES; lane++) {
        room[lane] = ((vector[lane] & keep) ^ flip) + one;
    }
    return room;
}

static void compute_rounded(struct adm_computation *computation)
{
    static const int modes[] = {FE_TONEAREST, FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO};
    int before = fegetround();
    (void)fesetround(modes[computation->instruction->modifiers.rounding]);
    computation->instruction->compute(computation);
    (void)fesetround(before);
}

static void compute(struct adm_turn *turn, const struct adm_instruction *instruction,
                    uint32_t lanes)
{
    struct adm_sass_warp *warp = turn->warp;
    uint32_t rooms[ADM_WORDS][ADAMEM_LANES];
    struct adm_computation computation;
    computation.instruction = instruction;
    computation.active = lanes;
    computation.predicates = warp->predicates;
    computation.out_predicates[0] = computation.out_predicates[1] = 0;
    bool is_scalar = is_uniform(warp, &computation);
    computation.lanes = is_scalar ? 1 : ADAMEM_LANES;
    for (uint32_t i = 0; i < ADM_WORDS; i++) {
        computation.in[i] = zeros;
    }
    for (uint32_t rest = instruction->word_mask; rest; rest &= rest - 1) {
        uint32_t i = adm_lowest_bit(rest);
        rooms[i][0] = is_scalar ? adm_word_in(turn, &instruction->words[i], 0) : 0;
        computation.in[i] =
            is_scalar ? rooms[i] : word_lanes(turn, &instruction->words[i], rooms[i]);
    }
    if (instruction->result_count > 1) {
        memset(computation.out[1], 0, sizeof computation.out[1]);
    }
    (instruction->modifiers.rounding ? compute_rounded : instruction->compute)(&computation);
    for (uint32_t i = 0; i < instruction->result_count; i++) {
        adm_write_register(warp, instruction->result + i, computation.out[i % 2], is_scalar, lanes);
    }
    for (uint32_t i = 0; i < 2; i++) {
        uint32_t holds = computation.out_predicates[i];
        adm_write_predicate(warp, instruction->result_predicates[i],
                            is_scalar ? 0 - (holds & 1) : holds, lanes);
    }
}

/* The same 64 bits in all lanes; further registers get the upper half. */
static void write_scalar(struct adm_sass_warp *warp, const struct adm_instruction *instruction,
                         uint64_t value, uint32_t lanes)
{
    for (uint32_t i = 0; i < instruction->result_count; i++) {
        uint32_t word = (uint32_t)(i == 0 ? value : value >> 32);
        adm_write_register(warp, instruction->result + i, &word, true, lanes);
    }
}

static uint64_t uniform_special(const struct adm_turn *turn, uint32_t special)
{
    switch (special) {
    case ADM_SPECIAL_ZERO:
        return 0;
    case ADM_SPECIAL_WARP:
        return turn->warp_index << 8;
    case ADM_SPECIAL_CLOCK:
        return turn->warp->issued + turn->count;
    case ADM_SPECIAL_SHARED_WINDOW:
        return ADM_SHARED_WINDOW >> 32;
    case ADM_SPECIAL_LOCAL_WINDOW:
        return ADM_LOCAL_WINDOW >> 32;
    default:
        return turn->block_index[special - ADM_SPECIAL_BLOCK];
    }
}

static void read_special(struct adm_turn *turn, const struct adm_instruction *instruction,
                         uint32_t lanes)
{
    const uint32_t special = instruction->special, axis = special - ADM_SPECIAL_THREAD;
    const uint32_t comparison = instruction->modifiers.comparison;
    const bool has_whole_rows = turn->launch->work->block[0] % ADAMEM_LANES == 0;
    uint32_t values[ADAMEM_LANES];
    if (special == ADM_SPECIAL_LANE || (axis == 0 && has_whole_rows)) {
        uint32_t first = axis == 0 ? thread_index(turn, 0, 0) : 0;
        for (uint32_t lane = 0; lane < ADAMEM_LANES; lane++) {
            values[lane] = first + lane;
        }
    } else if (axis < 3 && !has_whole_rows) {
        for (uint32_t lane = 0; lane < ADAMEM_LANES; lane++) {
            values[lane] = thread_index(turn, lane, axis);
        }
    } else if (special == ADM_SPECIAL_LANE_MASK) {
        for (uint32_t lane = 0, bit = 1; lane < ADAMEM_LANES; lane++, bit <<= 1) {
            values[lane] = (comparison & ADM_LESS ? bit - 1 : 0) |
                           (comparison & ADM_EQUAL ? bit : 0) |
                           (comparison & ADM_GREATER ? 0 - 2 * bit : 0);
        }
    } else {
        write_scalar(turn->warp, instruction,
                     axis < 3 ? thread_index(turn, 0, axis) : uniform_special(turn, special),
                     lanes);
        return;
    }
    adm_write_register(turn->warp, instruction->result, values, false, lanes);
}

static void read_constant(struct adm_turn *turn, const struct adm_instruction *instruction,
                          uint32_t lanes)
{
    struct adm_sass_warp *warp = turn->warp;
    const struct adm_address *address = &instruction->address;
    const bool is_scalar = !warp->varies[address->base[0]];
    uint32_t values[2][ADAMEM_LANES];
    for (uint32_t lane = 0; lane < (is_scalar ? 1 : ADAMEM_LANES); lane++) {
        uint32_t offset = adm_register_in(warp, address->base[0], lane) +
                          warp->scalars[address->uniform[0]] + (uint32_t)address->offset;
        uint64_t value = adm_launch_constant(turn->launch, address->bank,
                                             offset % ADM_CONSTANT_BANK_BYTES, instruction->bytes);
        values[0][lane] = (uint32_t)adm_extend(value, 8U * instruction->bytes,
                                               adm_is_signed(instruction->modifiers.integer));
        values[1][lane] = (uint32_t)(value >> 32);
    }
    for (uint32_t i = 0; i < instruction->result_count; i++) {
        adm_write_register(warp, instruction->result + i, values[i], is_scalar, lanes);
    }
}

static void query_space(struct adm_sass_warp *warp, const struct adm_instruction *instruction,
                        uint32_t lanes)
{
    uint8_t variant = instruction->modifiers.variant;
    enum adamem_space space = variant == ADM_IN_GLOBAL   ? ADAMEM_SPACE_GLOBAL
                              : variant == ADM_IN_SHARED ? ADAMEM_SPACE_SHARED
                                                         : ADAMEM_SPACE_LOCAL;
    uint64_t addresses[ADAMEM_LANES];
    adm_addresses_of(warp, &instruction->address, addresses);
    uint32_t holds = 0;
    for (uint32_t lane = 0; lane < ADAMEM_LANES; lane++) {
        holds |= adm_lane_bit_if(adm_space_of(addresses[lane]) == space, lane);
    }
    adm_write_predicate(warp, instruction->result_predicates[0], holds, lanes);
}

/* Every value of a tensor instruction's result is 1, which keeps later code off its rare paths. */
static void write_stand_in(struct adm_sass_warp *warp, const struct adm_instruction *instruction,
                           uint32_t lanes)
{
    enum adm_number_type type = instruction->modifiers.real;
    uint64_t one = type == ADM_NO_TYPE ? 1 : adm_real_bits(type, 1);
    for (uint32_t bits = adm_type_bits(type); bits < 64; bits *= 2) {
        one |= one << bits;
    }
    for (uint32_t i = 0; i < instruction->result_count; i++) {
        uint32_t word = (uint32_t)(one >> (i % 2 * 32));
        adm_write_register(warp, instruction->result + i, &word, true, lanes);
    }
}

static void execute(struct adm_turn *turn, const struct adm_instruction *instruction,
                    uint32_t lanes)
{
    struct adm_sass_warp *warp = turn->warp;
    switch (instruction->behaviour) {
    case ADM_DOES_COMPUTE:
    case ADM_DOES_ACROSS_LANES:
        compute(turn, instruction, lanes);
        break;
    case ADM_DOES_READ_SPECIAL:
        read_special(turn, instruction, lanes);
        break;
    case ADM_DOES_READ_CONSTANT:
        read_constant(turn, instruction, lanes);
        break;
    case ADM_DOES_READ_VOTE:
        write_scalar(warp, instruction, warp->vote, lanes);
        adm_write_predicate(warp, instruction->result_predicates[0], warp->vote ? lanes : 0, lanes);
        break;
    case ADM_DOES_QUERY_SPACE:
        query_space(warp, instruction, lanes);
        break;
    case ADM_DOES_TENSOR:
        write_stand_in(warp, instruction, lanes);
        break;
    default:
        adm_turn_fail(turn, warp->path.index, adm_lowest_bit(lanes),
                      "it is not known what '%.100s' computes, and its result can reach an address "
                      "or a branch",
                      adm_kernel_text(turn->launch->kernel, warp->path.index));
    }
}

/* A warp whose barrier is not yet open sleeps, and has not issued its check until it is. */
static bool suspend(struct adm_turn *turn, const struct adm_instruction *check, uint32_t lanes)
{
    struct adm_sass_warp *warp = turn->warp;
    bool sleeps = lanes == warp->alive && turn->launch->sharing != ADM_SHARING_NONE &&
                  turn->launch->slice.roles[warp->path.index] == ADM_ROLE_EXECUTE &&
                  (warp->predicates[check->result_predicates[0]] & lanes) == 0;
    warp->watch = (struct adm_loop_watch){.changes = *turn->changes,
                                          .index = warp->path.index,
                                          .has_yielded = true,
                                          .is_spinning = sleeps};
    turn->count -= sleeps;
    return sleeps;
}

void adm_sass_warp_run(struct adm_turn *turn)
{
    struct adm_sass_warp *warp = turn->warp;
    struct adm_path *path = &warp->path;
    const struct adm_kernel *kernel = turn->launch->kernel;
    const uint8_t *roles = turn->launch->slice.roles;
    turn->status = ADAMEM_OK;
    turn->is_over = false;
    turn->arrival.instruction = NULL;
    turn->count = turn->list_count = 0;
    while (!turn->is_over && turn->count <= ADM_BATCH_INSTRUCTIONS - MOST_PARTS &&
           turn->list_count <= ADM_BATCH_LISTS - MOST_PARTS) {
        const uint32_t index = path->index;
        if (roles[index] == ADM_ROLE_ISSUE) {
            adm_turn_issue(turn, &kernel->operations[path->index++], path->lanes);
            continue;
        }
        const struct adm_instruction *instruction = &kernel->instructions[index];
        const uint32_t lanes = path->lanes & adm_condition_lanes(warp, instruction->guard);
        if (adm_is_control(instruction)) {
            adm_run_control(turn, instruction, lanes);
            continue;
        }
        if (adm_is_access(instruction)) {
            adm_run_access(turn, instruction, roles[index], lanes);
            if ((instruction->modifiers.flags & ADM_MOD_SUSPENDS) &&
                suspend(turn, instruction, lanes)) {
                break;
            }
        } else {
            adm_turn_issue(turn, &kernel->operations[index], lanes);
            if (lanes != 0) {
                execute(turn, instruction, lanes);
            }
        }
        path->index++;
    }
    warp->issued += turn->count;
}
