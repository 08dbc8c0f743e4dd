/* A forward data-flow analysis. It sweeps the code until the states at the labels stop growing. */
#include "input/sass/decode/origins.h"

#include "input/sass/compute/compute.h"
#include "input/sass/decode/flow.h"

struct tracer {
    struct adm_kernel *kernel;
    struct adm_arena memory;
    uint64_t **at_label; /* by instruction */
    uint64_t at_indirect[ADM_REGISTER_SLOTS];
    uint64_t at_return[ADM_REGISTER_SLOTS];
    uint64_t registers[ADM_REGISTER_SLOTS];
    uint64_t stored[ADAMEM_SPACE_LOCAL + 1]; /* all that has gone into shared and local memory */
    bool has_grown;
};

static bool merge(const struct tracer *tracer, uint64_t *into, const uint64_t *from)
{
    uint64_t added = 0;
    for (uint32_t i = 0; i < tracer->kernel->register_slots; i++) {
        added |= from[i] & ~into[i];
        into[i] |= from[i];
    }
    return added != 0;
}

static bool is_one(const struct adm_word *word)
{
    return word->bank == 0 && word->number == ADM_ZERO && word->flip == 1;
}

/* The operands, as a set, that can be a pointer which the result is derived from. */
static uint32_t carriers(const struct adm_instruction *instruction)
{
    adm_compute *compute = instruction->compute;
    if (compute == adm_compute_multiply_add) {
        return 1U << 2 | (is_one(&instruction->words[1]) ? 1 : 0) |
               (is_one(&instruction->words[0]) ? 2 : 0);
    }
    if (compute == adm_compute_lea) {
        return 1U << 1;
    }
    bool carries = compute == adm_compute_move || compute == adm_compute_select ||
                   compute == adm_compute_add || compute == adm_compute_packed_add ||
                   compute == adm_compute_logic || compute == adm_compute_shuffle ||
                   compute == adm_compute_extreme || compute == adm_compute_permute;
    return carries || adm_is_access(instruction) ? UINT32_MAX : 0;
}

static uint64_t of_words(const struct tracer *tracer, const struct adm_instruction *instruction)
{
    uint32_t operands = carriers(instruction);
    uint64_t origins = 0;
    for (uint32_t rest = instruction->word_mask & (operands | operands << ADM_HIGH); rest;
         rest &= rest - 1) {
        const struct adm_word *word = &instruction->words[adm_lowest_bit(rest)];
        origins |= word->bank ? adm_origin_of(word->bank - 1U, word->number)
                              : tracer->registers[word->number];
    }
    return origins;
}

/* Gives the origins of what the access loads. */
static uint64_t trace_access(struct tracer *tracer, struct adm_instruction *access)
{
    const uint64_t *registers = tracer->registers;
    const struct adm_address *address = &access->address;
    access->origins |= registers[address->base[0]] | registers[address->base[1]] |
                       registers[address->uniform[0]] | registers[address->uniform[1]];
    uint64_t loaded =
        adm_may_use(access, ADAMEM_SPACE_GLOBAL) && access->bytes >= 8 ? ADM_ANY_ORIGIN : 0;
    bool is_copy = access->behaviour == ADM_DOES_COPY;
    uint64_t data = is_copy ? loaded : of_words(tracer, access);
    for (enum adamem_space space = ADAMEM_SPACE_SHARED; space <= ADAMEM_SPACE_LOCAL; space++) {
        if (adm_may_use(access, space) || (is_copy && space == ADAMEM_SPACE_SHARED)) {
            tracer->has_grown |= (data & ~tracer->stored[space]) != 0;
            tracer->stored[space] |= data;
            loaded |= tracer->stored[space];
        }
    }
    return loaded;
}

static void trace(struct tracer *tracer, struct adm_instruction *instruction)
{
    const struct adm_address *address = &instruction->address;
    uint64_t origins;
    if (adm_is_access(instruction)) {
        origins = trace_access(tracer, instruction);
    } else if (instruction->behaviour != ADM_DOES_READ_CONSTANT) {
        origins = of_words(tracer, instruction);
    } else if (address->base[0] == ADM_ZERO && address->uniform[0] == ADM_ZERO) {
        origins = adm_origin_of(address->bank, (uint32_t)address->offset);
    } else {
        origins = instruction->bytes == 8 ? ADM_ANY_ORIGIN : 0;
    }
    for (uint32_t i = 0; i < instruction->result_count; i++) {
        uint64_t *result = &tracer->registers[instruction->result + i];
        *result = adm_is_guarded(instruction) ? *result | origins : origins;
    }
}

static void sweep(struct tracer *tracer)
{
    struct adm_instruction *instructions = tracer->kernel->instructions;
    uint64_t *registers = tracer->registers;
    for (uint32_t i = 0; i < tracer->kernel->count; i++) {
        struct adm_instruction *instruction = &instructions[i];
        if (i == 0 || !adm_falls_through(instruction - 1)) {
            memset(registers, 0, sizeof tracer->registers);
        }
        if (instruction->is_label) {
            merge(tracer, registers, tracer->at_label[i]);
        }
        if (instruction->is_indirect_target) {
            merge(tracer, registers, tracer->at_indirect);
        }
        if (i > 0 && instruction[-1].behaviour == ADM_DOES_CALL) {
            merge(tracer, registers, tracer->at_return);
        }
        trace(tracer, instruction);
        uint64_t *next = instruction->has_target             ? tracer->at_label[instruction->target]
                         : adm_jumps_indirectly(instruction) ? tracer->at_indirect
                         : instruction->behaviour == ADM_DOES_RETURN ? tracer->at_return
                                                                     : NULL;
        tracer->has_grown |= next && merge(tracer, next, registers);
    }
}

bool adm_trace_origins(struct adm_kernel *kernel)
{
    struct tracer tracer = {.kernel = kernel, .has_grown = true};
    tracer.at_label = adm_arena_take(&tracer.memory, kernel->count + 1, sizeof *tracer.at_label);
    for (uint32_t i = 0; tracer.at_label && i <= kernel->count; i++) {
        if (kernel->instructions[i].is_label) {
            tracer.at_label[i] =
                adm_arena_take(&tracer.memory, kernel->register_slots, sizeof(uint64_t));
        }
    }
    bool has_memory = tracer.at_label && !tracer.memory.failed;
    while (has_memory && tracer.has_grown) {
        tracer.has_grown = false;
        sweep(&tracer);
    }
    adm_arena_free(&tracer.memory);
    return has_memory;
}
