/* Gives each operand its part: a result, a source word, a condition, an address or a target. */
#include "input/sass/decode/kernel.h"

#include "input/sass/compute/semantics.h"
#include "input/sass/decode/operands.h"
#include "input/sass/decode/origins.h"
#include "input/sass/listing/names.h"
#include "input/sass/opcodes.h"
#include "support/scan.h"

#include <math.h>

#define SIGN UINT32_C(0x80000000)
#define NO_SCOREBOARD 7

struct decoder {
    struct adm_kernel *kernel;
    struct adm_arena *memory;
    const struct adm_statement *statement;
    struct adm_instruction *instruction;
    struct adamem_operation *operation;
    struct adm_instruction_text text;
    struct adm_sass sass;
    uint32_t value_count;     /* the source operands so far that are words */
    uint32_t place_count;     /* and those that are words or addresses */
    uint32_t first_predicate; /* that PR or UPR stands for */
    bool has_address;
    bool is_odd; /* it has an operand whose meaning is not known */
};

const char *adm_kernel_text(const struct adm_kernel *kernel, uint32_t index)
{
    const char *text = kernel->listing->text.data + adm_kernel_statement(kernel, index)->text;
    return *text == '@' ? adm_skip_blanks(adm_skip_word(text)) : text;
}

/* How many of `count` registers from `first` there are. It notes that the kernel uses them. */
static uint32_t claim(struct decoder *decoder, uint32_t first, uint32_t count)
{
    uint32_t end = first < ADM_FIRST_CONVERGENCE ? ADM_ZERO
                   : first < ADM_FIRST_GENERAL   ? ADM_FIRST_GENERAL
                                                 : ADM_REGISTER_SLOTS;
    count = (uint32_t)adm_min(count, end - first);
    uint32_t *slots = &decoder->kernel->register_slots;
    *slots = (uint32_t)adm_max(*slots, first + count);
    return count;
}

static uint32_t result_width(const struct decoder *decoder)
{
    const struct adm_instruction *instruction = decoder->instruction;
    if (instruction->behaviour == ADM_DOES_READ_CONSTANT) {
        return (instruction->bytes + 3U) / 4;
    }
    return instruction->behaviour == ADM_DOES_MBARRIER ? 2 : decoder->sass.result_registers;
}

/* Gives the number of operands that were results. */
static uint32_t take_results(struct decoder *decoder, const char *pattern)
{
    struct adm_instruction *instruction = decoder->instruction;
    uint32_t taken = 0, predicates = 0;
    for (; *pattern && taken < decoder->text.operand_count; pattern++) {
        const struct adm_text_operand *operand = &decoder->text.operands[taken];
        if (*pattern == 'p' && operand->kind == ADM_OPERAND_PREDICATE && predicates < 2) {
            instruction->result_predicates[predicates++] = (uint8_t)operand->number;
            taken++;
        } else if (*pattern == 'r' && operand->kind == ADM_OPERAND_REGISTER) {
            instruction->result = (uint16_t)operand->number;
            instruction->result_count =
                (uint8_t)claim(decoder, operand->number, result_width(decoder));
            taken++;
        }
    }
    if (instruction->result >= ADM_FIRST_GENERAL) {
        decoder->operation->destination = (uint8_t)(instruction->result - ADM_FIRST_GENERAL);
        decoder->operation->destination_count = instruction->result_count;
    }
    return taken;
}

/* Tells the timing model which registers the next source operand reads. */
static void add_place(struct decoder *decoder, const struct adm_text_operand *operand,
                      uint32_t first, uint32_t count)
{
    uint32_t place = decoder->place_count++;
    if (place < ADAMEM_MAX_OPERANDS && first >= ADM_FIRST_GENERAL) {
        decoder->operation->operands[place] =
            (struct adamem_operand){(uint8_t)(first - ADM_FIRST_GENERAL), (uint8_t)count};
        decoder->operation->reuse |= (uint8_t)(operand->is_reused << place);
    }
}

static void add_address(struct decoder *decoder, const struct adm_text_operand *operand)
{
    struct adm_instruction *instruction = decoder->instruction;
    struct adm_address address = operand->address;
    bool is_shared_side = instruction->behaviour == ADM_DOES_COPY && !decoder->has_address;
    bool is_wide =
        decoder->sass.address_registers == 2 || instruction->behaviour == ADM_DOES_QUERY_SPACE;
    if (is_shared_side || !is_wide) {
        address.base[1] = address.uniform[1] = ADM_ZERO;
    }
    *(is_shared_side ? &instruction->copy_to : &instruction->address) = address;
    decoder->has_address = true;
    uint32_t count = claim(decoder, address.base[0], address.base[1] == ADM_ZERO ? 1 : 2);
    (void)claim(decoder, address.base[1], 1);
    add_place(decoder, operand, address.base[0], count);
}

/* A NaN is printed without its bits, which the encoding has. A double's are its upper 32. */
static uint32_t immediate_bits(const struct decoder *decoder,
                               const struct adm_text_operand *operand, enum adm_number_type type,
                               uint32_t shift)
{
    if (operand->kind != ADM_OPERAND_REAL) {
        return (uint32_t)(operand->is_negated ? 0 - operand->integer : operand->integer);
    }
    uint32_t bits = (uint32_t)adm_min(adm_type_bits(type), 32);
    if (isnan(operand->real) && decoder->statement->has_encoding) {
        return (uint32_t)(decoder->statement->encoding[0] >> 32 & adm_low_bits(bits) << shift);
    }
    double value = operand->is_negated ? -operand->real : operand->real;
    if (!adm_is_real(type)) {
        return (uint32_t)adm_saturate(ADM_S64, isnan(value) ? 0 : value);
    }
    uint64_t result = adm_real_bits(type, value);
    return type == ADM_F64 ? (uint32_t)((result + SIGN) >> 32) : (uint32_t)(result << shift);
}

/* Gives the number of operands that it took: a pair of halves is written as two. */
static uint32_t set_immediate(struct decoder *decoder, const struct adm_text_operand *operand,
                              struct adm_word *low, struct adm_word *high)
{
    enum adm_number_type type = adm_source_type(decoder->instruction);
    const struct adm_text_operand *end = decoder->text.operands + decoder->text.operand_count;
    if (adm_type_bits(type) == 16 && operand + 1 < end && operand->kind == ADM_OPERAND_REAL &&
        operand[1].kind == ADM_OPERAND_REAL) {
        low->flip = immediate_bits(decoder, operand, type, 16) |
                    immediate_bits(decoder, operand + 1, type, 0);
        return 2;
    }
    uint32_t bits = immediate_bits(decoder, operand, type, 0);
    if (high && type == ADM_F64) {
        high->flip = bits;
    } else {
        low->flip = bits;
    }
    if (high && type != ADM_F64 && operand->is_negated) {
        high->flip = UINT32_MAX;
    }
    return 1;
}

static void set_signs(const struct decoder *decoder, const struct adm_text_operand *operand,
                      struct adm_word *low, struct adm_word *high)
{
    enum adm_number_type type = adm_source_type(decoder->instruction);
    if (adm_is_real(type)) {
        uint32_t signs = adm_type_bits(type) == 16 ? SIGN | SIGN >> 16 : SIGN;
        struct adm_word *top = high ? high : low;
        top->keep = operand->is_absolute ? ~signs : UINT32_MAX;
        top->flip = operand->is_negated ? signs : 0;
    } else if (operand->is_negated || operand->is_inverted) {
        low->flip = (high ? high : low)->flip = UINT32_MAX;
        low->is_negated = operand->is_negated;
    }
}

static uint32_t source_width(const struct decoder *decoder, uint32_t index)
{
    const struct adm_instruction *instruction = decoder->instruction;
    if (instruction->behaviour == ADM_DOES_MBARRIER) {
        return instruction->modifiers.variant == ADM_EXCHANGE ? 2 : 1;
    }
    if (adm_is_access(instruction)) {
        return decoder->sass.operand_registers;
    }
    if (instruction->compute == adm_compute_match) {
        return adm_type_bits(instruction->modifiers.integer) == 64 ? 2 : 1;
    }
    if (instruction->compute == adm_compute_multiply_add) {
        return index == 2 && (instruction->modifiers.flags & (ADM_MOD_WIDE | ADM_MOD_HIGH)) ? 2 : 1;
    }
    return index < ADAMEM_MAX_OPERANDS ? decoder->sass.source_registers[index] : 1;
}

/* Word `part` of a register or constant operand, of which `count` words exist. */
static struct adm_word word_of(const struct adm_text_operand *operand, uint32_t part,
                               uint32_t count)
{
    struct adm_word word = {
        .keep = UINT32_MAX, .number = ADM_ZERO, .shifts = {operand->shifts[0], operand->shifts[1]}};
    if (operand->kind == ADM_OPERAND_CONSTANT) {
        word.bank = operand->address.bank + 1;
        word.number = (uint16_t)((uint32_t)operand->address.offset + 4 * part);
    } else if (part < count) {
        word.number = (uint16_t)(operand->number + part);
    }
    return word;
}

/* Gives the number of operands that it took. The data of an access fills four words each. */
static uint32_t add_value(struct decoder *decoder, const struct adm_text_operand *operand)
{
    struct adm_instruction *instruction = decoder->instruction;
    uint32_t index = decoder->value_count++;
    uint32_t width = source_width(decoder, index);
    bool is_register = operand->kind == ADM_OPERAND_REGISTER;
    uint32_t count = is_register ? claim(decoder, operand->number, width) : 0;
    add_place(decoder, operand, is_register ? operand->number : ADM_ZERO, count);

    bool is_data = adm_is_access(instruction);
    uint32_t first = is_data ? index * ADM_HIGH : index, step = is_data ? 1 : ADM_HIGH;
    width = (uint32_t)adm_min(width, is_data ? ADM_HIGH : 2);
    if (instruction->behaviour == ADM_DOES_TENSOR || width == 0 ||
        first + (width - 1) * step >= ADM_WORDS) {
        return 1;
    }
    for (uint32_t part = 0; part < width; part++) {
        instruction->words[first + part * step] = word_of(operand, part, count);
        instruction->word_mask |= (uint8_t)(1U << (first + part * step));
    }
    struct adm_word *low = &instruction->words[first], *high = width == 2 ? low + step : NULL;
    if (!is_register && operand->kind != ADM_OPERAND_CONSTANT) {
        return set_immediate(decoder, operand, low, high);
    }
    decoder->is_odd |= !is_register && (operand->address.base[0] != ADM_ZERO ||
                                        operand->address.uniform[0] != ADM_ZERO);
    set_signs(decoder, operand, low, high);
    return 1;
}

static void add_condition(struct decoder *decoder, const struct adm_text_operand *operand)
{
    struct adm_instruction *instruction = decoder->instruction;
    /* PLOP3 takes predicates and registers in any mix, so each keeps its place among both. */
    bool is_positional = instruction->compute == adm_compute_predicate_logic;
    uint32_t index = is_positional ? decoder->value_count++ : instruction->condition_count;
    if (index < ADM_CONDITIONS) {
        instruction->conditions[index] =
            (struct adm_condition){(uint8_t)operand->number, operand->is_inverted};
        instruction->condition_count = (uint8_t)(index + 1);
    }
}

/* The instruction at a label of this kernel, or NULL. */
static struct adm_instruction *instruction_at(const struct adm_kernel *kernel,
                                              const struct adm_label *label)
{
    bool is_here = label && label->section == kernel->label->section;
    return is_here ? &kernel->instructions[label->offset / ADM_INSTRUCTION_BYTES] : NULL;
}

/* A call of what lies outside the kernel becomes a call through a register, of its address. */
static void add_label(struct decoder *decoder, const struct adm_text_operand *operand)
{
    struct adm_instruction *instruction = decoder->instruction;
    struct adm_instruction *target = instruction_at(decoder->kernel, operand->label);
    bool is_call = instruction->behaviour == ADM_DOES_CALL;
    if (target &&
        (instruction->behaviour == ADM_DOES_BRANCH || (is_call && decoder->value_count == 0))) {
        instruction->target = (uint32_t)(target - decoder->kernel->instructions);
        instruction->has_target = target->is_label = true;
    } else if (is_call && !target) {
        struct adm_text_operand address = *operand;
        address.integer = operand->label->section ? UINT32_MAX : operand->integer;
        add_value(decoder, &address);
    }
}

static uint32_t add_source(struct decoder *decoder, const struct adm_text_operand *operand)
{
    struct adm_instruction *instruction = decoder->instruction;
    switch (operand->kind) {
    case ADM_OPERAND_PREDICATE:
        add_condition(decoder, operand);
        break;
    case ADM_OPERAND_ALL_PREDICATES:
        decoder->first_predicate = operand->number;
        break;
    case ADM_OPERAND_LABEL:
        add_label(decoder, operand);
        break;
    case ADM_OPERAND_SPECIAL:
        instruction->special = (uint8_t)operand->number;
        instruction->modifiers.comparison = operand->comparison;
        break;
    case ADM_OPERAND_SCOREBOARD:
        break;
    case ADM_OPERAND_OTHER:
        decoder->is_odd = true;
        break;
    default:
        if (operand->kind != ADM_OPERAND_ADDRESS &&
            instruction->behaviour != ADM_DOES_READ_CONSTANT) {
            return add_value(decoder, operand);
        }
        decoder->is_odd |=
            operand->kind != ADM_OPERAND_ADDRESS && operand->kind != ADM_OPERAND_CONSTANT;
        if (!decoder->is_odd) {
            add_address(decoder, operand);
        }
    }
    return 1;
}

/* Huerta et al. (2025) describe these fields, which are bits 105 to 121 of the encoding. */
static void set_control_bits(struct adamem_operation *operation, uint64_t upper_word)
{
    uint32_t bits = (uint32_t)(upper_word >> 41);
    uint32_t writes = bits >> 5 & 7, reads = bits >> 8 & 7;
    operation->flags |= ADAMEM_OPERATION_SCHEDULED | (bits & 16 ? 0 : ADAMEM_OPERATION_YIELD);
    operation->stall_cycles = bits & 15;
    operation->write_scoreboards = writes == NO_SCOREBOARD ? 0 : 1 << writes & 63;
    operation->read_scoreboards = reads == NO_SCOREBOARD ? 0 : 1 << reads & 63;
    operation->wait_scoreboards = bits >> 11 & 63;
}

static bool is_immediate(const struct adm_word *word)
{
    return word->bank == 0 && word->number == ADM_ZERO;
}

/* What the words of a few opcodes mean to the timing model and to the slice. */
static void read_immediates(struct decoder *decoder)
{
    struct adm_instruction *instruction = decoder->instruction;
    struct adamem_operation *operation = decoder->operation;
    const struct adm_word *words = instruction->words;
    if (instruction->behaviour == ADM_DOES_BARRIER) {
        operation->barrier = words[0].flip % 16;
        operation->barrier_threads = (uint16_t)words[1].flip;
        decoder->kernel->has_computed_barriers |=
            !is_immediate(&words[0]) || !is_immediate(&words[1]);
        decoder->kernel->has_named_barriers |= decoder->kernel->has_computed_barriers ||
                                               operation->barrier != 0 ||
                                               operation->barrier_threads != 0;
    } else if (operation->unit == ADAMEM_UNIT_ASYNC_WAIT) {
        operation->open_groups = (uint16_t)words[0].flip;
    } else if (instruction->compute == adm_compute_gather_predicates ||
               instruction->compute == adm_compute_scatter_predicates) {
        uint32_t mask = decoder->value_count > 1 ? words[1].flip : UINT32_MAX;
        bool gathers = instruction->compute == adm_compute_gather_predicates;
        *(gathers ? &instruction->gathers : &instruction->scatters) =
            (uint16_t)((mask & adm_low_bits(ADM_TRUE)) << decoder->first_predicate);
        decoder->is_odd |= !is_immediate(&words[1]);
    }
}

/* A later part is the same instruction, so it neither counts nor waits again. */
static void split_access(struct decoder *decoder)
{
    struct adamem_operation(*parts)[2] =
        adm_arena_take(decoder->memory, ADAMEM_SPACE_LOCAL + 1, sizeof *parts);
    for (uint8_t space = 0; parts && space <= ADAMEM_SPACE_LOCAL; space++) {
        struct adamem_operation *first = &parts[space][0], *later = &parts[space][1];
        *first = *decoder->operation;
        first->space = space;
        first->cache = space == ADAMEM_SPACE_GLOBAL ? first->cache : 0;
        *later = *first;
        later->flags |= ADAMEM_OPERATION_UNCOUNTED;
        later->wait_scoreboards = later->stall_cycles = 0;
        later->op = decoder->instruction->behaviour == ADM_DOES_COPY ? ADAMEM_OP_STORE : later->op;
    }
    decoder->instruction->parts = parts;
}

/* What the decoder that traces share says about the mnemonic. */
static void describe_operation(struct decoder *decoder)
{
    struct adm_instruction *instruction = decoder->instruction;
    const struct adm_sass *sass = &decoder->sass;
    const char *mnemonic = decoder->text.mnemonic;
    *decoder->operation = sass->operation;
    instruction->is_generic = sass->generic;
    instruction->space = sass->operation.space;
    instruction->bytes = sass->operation.bytes;
    instruction->lanes = sass->lanes;
    if (instruction->behaviour == ADM_DOES_READ_CONSTANT) {
        instruction->bytes = (uint8_t)(sass->result_registers == 2
                                           ? 8
                                           : adm_type_bits(instruction->modifiers.integer) / 8);
    } else if (instruction->behaviour == ADM_DOES_MBARRIER) {
        instruction->is_generic = false;
        instruction->space = ADAMEM_SPACE_SHARED;
        instruction->bytes = decoder->operation->bytes = 8;
        decoder->operation->space = ADAMEM_SPACE_SHARED;
        /* ARRIVES signals once the copies so far are done, so it closes their group. */
        decoder->operation->unit =
            *mnemonic == 'A' ? ADAMEM_UNIT_ASYNC_COMMIT : sass->operation.unit;
    } else if (sass->addressed && !adm_is_access(instruction)) {
        instruction->behaviour = sass->cache_control ? ADM_DOES_PREFETCH : ADM_DOES_UNKNOWN;
        decoder->operation->unit = sass->cache_control ? ADAMEM_UNIT_MEMORY : ADAMEM_UNIT_SPECIAL;
    }
    bool is_texture =
        sass->operation.unit == ADAMEM_UNIT_SPECIAL && instruction->behaviour == ADM_DOES_UNKNOWN;
    instruction->is_unmodelled =
        !sass->known || sass->bulk || is_texture ||
        (sass->cache_control && sass->operation.unit == ADAMEM_UNIT_CONTROL);
}

/* Gives why the instruction cannot be read, or NULL. */
static const char *decode(struct decoder *decoder, uint32_t index)
{
    struct adm_instruction *instruction = decoder->instruction;
    struct adm_instruction_text *text = &decoder->text;
    instruction->guard = text->guard;
    const struct adm_semantics *row =
        adm_semantics_of(text->mnemonic, text->mnemonic_length, instruction);
    adm_sass_decode(text->mnemonic, text->mnemonic_length, &decoder->sass);
    describe_operation(decoder);
    for (uint32_t i = take_results(decoder, row->results); i < text->operand_count;) {
        i += add_source(decoder, &text->operands[i]);
    }
    read_immediates(decoder);
    for (const char *at = adm_skip_blanks(text->targets); at;
         at = adm_scan_text(at + adm_label_length(at), ",")) {
        struct adm_instruction *target = instruction_at(
            decoder->kernel, adm_listing_label(decoder->kernel->listing, at, adm_label_length(at)));
        (target ? target : instruction)->is_indirect_target = true;
    }

    struct adamem_operation *operation = decoder->operation;
    operation->pc = (uint64_t)index * ADM_INSTRUCTION_BYTES;
    operation->line = decoder->statement->source_file ? decoder->statement->source_line : 0;
    operation->text = text->mnemonic;
    if (decoder->statement->has_encoding) {
        set_control_bits(operation, decoder->statement->encoding[1]);
    }
    if (instruction->is_generic || instruction->behaviour == ADM_DOES_COPY) {
        split_access(decoder);
    }
    decoder->kernel->has_calls |= instruction->behaviour == ADM_DOES_CALL;
    if (instruction->behaviour < ADM_DOES_LOAD) {
        bool is_odd = decoder->is_odd && instruction->behaviour != ADM_DOES_TENSOR;
        instruction->behaviour = is_odd ? ADM_DOES_UNKNOWN : instruction->behaviour;
        return NULL;
    }
    if (instruction->behaviour == ADM_DOES_BRANCH && !instruction->has_target) {
        return "it branches to no label of its kernel";
    }
    bool lacks_address =
        adm_is_access(instruction) && (!decoder->has_address || instruction->bytes == 0);
    return decoder->is_odd || lacks_address ? "its operands are not of a known form" : NULL;
}

static void clear(struct adm_instruction *instruction)
{
    static const struct adm_address nowhere = {.base = {ADM_ZERO, ADM_ZERO},
                                               .uniform = {ADM_ZERO, ADM_ZERO}};
    *instruction = (struct adm_instruction){.behaviour = ADM_DOES_TRAP,
                                            .guard = {ADM_TRUE, false},
                                            .result_predicates = {ADM_TRUE, ADM_TRUE},
                                            .address = nowhere,
                                            .copy_to = nowhere};
    for (uint32_t i = 0; i < ADM_CONDITIONS; i++) {
        instruction->conditions[i] = (struct adm_condition){ADM_TRUE, true};
    }
    for (uint32_t i = 0; i < ADM_WORDS; i++) {
        instruction->words[i].number = ADM_ZERO;
    }
}

/* DEPBAR waits for groups of copies only on the scoreboard that LDGDEPBAR counts them on. */
static void separate_waits(struct adm_kernel *kernel)
{
    uint32_t counts_groups = 0;
    for (uint32_t i = 0; i < kernel->count; i++) {
        const struct adamem_operation *operation = &kernel->operations[i];
        counts_groups |=
            operation->unit == ADAMEM_UNIT_ASYNC_COMMIT ? operation->write_scoreboards : 0;
    }
    for (uint32_t i = 0; i < kernel->count; i++) {
        struct adamem_operation *operation = &kernel->operations[i];
        const char *name = strstr(operation->text, " SB");
        uint32_t scoreboard = name ? 1U << (name[3] & 7) & 63 : 0;
        if (operation->unit == ADAMEM_UNIT_ASYNC_WAIT &&
            (operation->flags & ADAMEM_OPERATION_SCHEDULED) && !(scoreboard & counts_groups)) {
            operation->unit = ADAMEM_UNIT_CONTROL;
            operation->wait_scoreboards |= scoreboard;
        }
    }
}

static enum adamem_status decode_all(struct adm_kernel *kernel, struct adm_arena *memory,
                                     struct adamem_error *error)
{
    const struct adm_listing *listing = kernel->listing;
    for (uint32_t i = 0; i < kernel->count; i++) {
        struct decoder decoder = {.kernel = kernel,
                                  .memory = memory,
                                  .statement = adm_kernel_statement(kernel, i),
                                  .instruction = &kernel->instructions[i],
                                  .operation = &kernel->operations[i]};
        const char *text = listing->text.data + decoder.statement->text;
        const char *fault = adm_instruction_text_read(listing, text, &decoder.text)
                                ? "an operand is not of a known form, or names nothing"
                                : decode(&decoder, i);
        if (fault) {
            struct adm_text message = adm_text_of_error(error, ADAMEM_INVALID);
            adm_text_add(&message, "%s:%u: cannot read the instruction ", listing->name,
                         decoder.statement->line);
            adm_text_add_quoted(&message, text);
            adm_text_add(&message, ": %s", fault);
            return ADAMEM_INVALID;
        }
    }
    for (const struct adm_label *label = listing->labels; label; label = label->next) {
        if (label->is_function && !label->is_kernel && instruction_at(kernel, label)) {
            instruction_at(kernel, label)->is_indirect_target = true;
        }
    }
    separate_waits(kernel);
    return !memory->failed && adm_trace_origins(kernel) ? ADAMEM_OK : adm_no_memory(error);
}

enum adamem_status adm_kernel_decode(struct adm_kernel *kernel, const struct adm_listing *listing,
                                     const struct adm_label *label, struct adm_arena *memory,
                                     struct adamem_error *error)
{
    uint64_t count = label->section->bytes / ADM_INSTRUCTION_BYTES;
    if (count > ADM_KERNEL_MAX_INSTRUCTIONS || label->offset != 0) {
        return adm_fail(error, ADAMEM_INVALID,
                        "%s: '%.200s' must start its section, and have at most %d instructions",
                        listing->name, label->name, ADM_KERNEL_MAX_INSTRUCTIONS);
    }
    char *name = adm_plain_name(label->name);
    *kernel = (struct adm_kernel){
        .listing = listing,
        .label = label,
        .name = name ? adm_arena_copy(memory, name) : NULL,
        .count = (uint32_t)count,
        .instructions = adm_arena_take(memory, count + 1, sizeof *kernel->instructions),
        .operations = adm_arena_take(memory, count + 1, sizeof *kernel->operations),
        .register_slots = ADM_FIRST_GENERAL,
    };
    free(name);
    if (!kernel->name || memory->failed) {
        return adm_no_memory(error);
    }
    for (uint32_t i = 0; i <= count; i++) {
        clear(&kernel->instructions[i]);
    }
    kernel->operations[count] = (struct adamem_operation){.size = sizeof *kernel->operations,
                                                          .pc = count * ADM_INSTRUCTION_BYTES,
                                                          .text = "the kernel's end"};
    return decode_all(kernel, memory, error);
}
