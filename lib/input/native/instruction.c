/* [register =] opcode [address or list] [registers and options] */
#include "input/native/words.h"

#include "input/reader/lanes.h"
#include "input/reader/operations.h"
#include "input/sass/opcodes.h"
#include "support/scan.h"

#include <stdio.h>

static const struct opcode {
    const char *name;
    enum adamem_unit unit;
    enum adamem_op op;
    bool has_result;
    uint8_t flags;
} opcodes[] = {
    {"load", ADAMEM_UNIT_MEMORY, ADAMEM_OP_LOAD, true, 0},
    {"store", ADAMEM_UNIT_MEMORY, ADAMEM_OP_STORE, false, 0},
    {"atomic", ADAMEM_UNIT_MEMORY, ADAMEM_OP_ATOMIC, true, 0},
    {"reduce", ADAMEM_UNIT_MEMORY, ADAMEM_OP_REDUCTION, false, 0},
    {"load_async", ADAMEM_UNIT_MEMORY, ADAMEM_OP_LOAD, false, ADAMEM_OPERATION_ASYNC},
    {"fence", ADAMEM_UNIT_MEMORY, ADAMEM_OP_FENCE, false, 0},
    {.name = "commit", .unit = ADAMEM_UNIT_ASYNC_COMMIT},
    {.name = "wait", .unit = ADAMEM_UNIT_ASYNC_WAIT},
    {.name = "barrier", .unit = ADAMEM_UNIT_BARRIER},
    {.name = "arrive", .unit = ADAMEM_UNIT_BARRIER, .flags = ADAMEM_OPERATION_ARRIVE},
    {.name = "invalidate", .unit = ADAMEM_UNIT_INVALIDATE_L1},
    {.name = "control", .unit = ADAMEM_UNIT_CONTROL},
    {.name = "fma", .unit = ADAMEM_UNIT_FMA, .has_result = true},
    {.name = "alu", .unit = ADAMEM_UNIT_ALU, .has_result = true},
    {.name = "fp64", .unit = ADAMEM_UNIT_FP64, .has_result = true},
    {.name = "mufu", .unit = ADAMEM_UNIT_MUFU, .has_result = true},
    {.name = "tensor", .unit = ADAMEM_UNIT_TENSOR, .has_result = true},
    {.name = "special", .unit = ADAMEM_UNIT_SPECIAL, .has_result = true},
};

/* PTX's names where it has them. */
static const struct {
    const char *name;
    uint8_t flags;
} cache_operators[] = {
    {"ca", 0},
    {"cg", ADAMEM_CACHE_SKIP_L1},
    {"cs", ADAMEM_CACHE_EVICT_FIRST},
    {"evict_first", ADAMEM_CACHE_EVICT_FIRST},
    {"evict_last", ADAMEM_CACHE_EVICT_LAST},
    {"no_allocate", ADAMEM_CACHE_NO_ALLOCATE},
    {"float", ADAMEM_CACHE_FLOAT},
    {"fetch64", ADAMEM_CACHE_FETCH_HALF},
    {"fetch128", ADAMEM_CACHE_FETCH_LINE},
    {"fetch256", ADAMEM_CACHE_FETCH_LINE | ADAMEM_CACHE_FETCH_PAIR},
};

/* What is known of an access before all its options are. */
struct access {
    const struct adamem_range *array; /* the last one that an address named */
    bool listed;
    uint32_t listed_mask;
    bool has_stride;
    bool has_space;
};

static bool is_access(const struct adamem_operation *operation)
{
    return operation->unit == ADAMEM_UNIT_MEMORY && operation->op != ADAMEM_OP_FENCE;
}

/* A number, an array or "array+offset". It leaves `at` just after, where a comma may follow. */
static enum adamem_status parse_address(struct adm_words *words, struct access *access,
                                        uint64_t *address)
{
    const char *after = adm_native_name(words->at);
    const struct adamem_range *array = NULL;
    *address = 0;
    if (!after) {
        after = adm_scan_integer(words->at, address);
    } else if (!(array = adm_arrays_find(words->arrays, words->at, (size_t)(after - words->at)))) {
        return adm_words_expected(words, "an address, or an array that was declared");
    } else if (adm_scan_text(after, "+")) {
        after = adm_scan_integer(adm_scan_text(after, "+"), address);
    }
    if (!after || !(adm_ends_word(*after) || *after == ',' || *after == ']')) {
        return adm_words_expected(words, "an address such as 0x1000 or x+128");
    }
    if (array && access->array && array->space != access->array->space) {
        return adm_words_expected(words, "an array in the same space as the others");
    }
    if (array && *address >= array->bytes) {
        return adm_words_expected(words, "an offset within the array");
    }
    access->array = array ? array : access->array;
    *address += array ? array->address : 0;
    words->at = adm_skip_blanks(after);
    return ADAMEM_OK;
}

static enum adamem_status parse_list(struct adm_words *words, struct access *access,
                                     uint64_t lanes[ADAMEM_LANES])
{
    access->listed = true;
    words->at = adm_skip_blanks(words->at + 1);
    for (uint32_t lane = 0; *words->at != ']'; lane++) {
        if (lane == ADAMEM_LANES || *words->at == '\0') {
            return adm_words_expected(words, "] after 32 lanes at most");
        }
        if (*words->at == '-' && adm_hex_digit(words->at[1]) >= 10) {
            words->at = adm_skip_blanks(words->at + 1);
        } else {
            ADM_TRY(parse_address(words, access, &lanes[lane]));
            access->listed_mask |= UINT32_C(1) << lane;
        }
        words->at = adm_skip_blanks(words->at + (*words->at == ','));
    }
    return adm_words_accept(words, words->at + 1, "a blank after the list");
}

static enum adamem_status parse_cache(struct adm_words *words, uint8_t *flags)
{
    for (;;) {
        const char *after = adm_native_name(words->at);
        size_t i = 0;
        while (i < ADM_COUNT(cache_operators) &&
               !(after && adm_scan_text(words->at, cache_operators[i].name) == after)) {
            i++;
        }
        if (i == ADM_COUNT(cache_operators)) {
            return adm_words_expected(
                words,
                "ca, cg, cs, evict_first, evict_last, no_allocate, float, fetch64, fetch128 or "
                "fetch256");
        }
        *flags |= cache_operators[i].flags;
        if (*after != ',') {
            return adm_words_accept(words, after, "a cache operator");
        }
        words->at = adm_skip_blanks(after + 1);
    }
}

static enum adamem_status parse_access_option(struct adm_words *words, struct access *access,
                                              struct adm_statement *statement)
{
    struct adamem_operation *operation = &statement->operation;
    uint64_t value = 0;
    if (adm_words_take_key(words, "bytes")) {
        const char *after = adm_scan_integer(words->at, &value);
        operation->bytes = (uint8_t)value;
        return adm_words_accept(words, adm_is_power_of_two(value) && value <= 16 ? after : NULL,
                                "1, 2, 4, 8 or 16 bytes");
    }
    if (!access->listed && adm_words_take_key(words, "stride")) {
        bool negative = *words->at == '-';
        words->at += negative;
        ADM_TRY(adm_words_number(words, 0, INT32_MAX, &value));
        statement->instruction.stride = negative ? -(int32_t)value : (int32_t)value;
        access->has_stride = true;
        return ADAMEM_OK;
    }
    if (adm_words_take_key(words, "space")) {
        enum adamem_space space = ADAMEM_SPACE_GLOBAL;
        ADM_TRY(adm_words_space(words, &space));
        operation->space = (uint8_t)space;
        access->has_space = true;
        return ADAMEM_OK;
    }
    if (adm_words_take_key(words, "cache")) {
        return parse_cache(words, &operation->cache);
    }
    return adm_words_expected(
        words, access->listed ? "a register, bytes=, mask=, space=, cache= or pc="
                              : "a register, bytes=, stride=, mask=, space=, cache= or pc=");
}

static enum adamem_status parse_operand(struct adm_words *words, struct access *access,
                                        struct adm_statement *statement)
{
    static const char *const scopes[] = {[ADAMEM_SCOPE_DEVICE] = "device",
                                         [ADAMEM_SCOPE_BLOCK] = "block",
                                         [ADAMEM_SCOPE_SYSTEM] = "system",
                                         NULL};
    struct adamem_operation *operation = &statement->operation;
    uint64_t value = 0;
    const char *after = adm_native_register(words->at, &value);
    if (after) {
        if (value >= ADAMEM_REGISTERS || operation->source_count == ADAMEM_MAX_SOURCES) {
            return adm_words_expected(words, "at most 12 registers, from r0 to r254");
        }
        adm_operation_add_sources(operation, (uint32_t)value, 1);
        words->at = adm_skip_blanks(after + (*after == ','));
    } else if (adm_words_take_key(words, "mask")) {
        ADM_TRY(adm_words_number(words, 0, UINT32_MAX, &value));
        statement->instruction.mask = (uint32_t)value;
    } else if (adm_words_take_key(words, "pc")) {
        statement->has_pc = true;
        return adm_words_number(words, 0, UINT64_MAX, &operation->pc);
    } else if (is_access(operation)) {
        return parse_access_option(words, access, statement);
    } else if (operation->unit == ADAMEM_UNIT_MEMORY) {
        unsigned scope = 0;
        ADM_TRY(adm_words_choice(words, scopes, "block, device or system", &scope));
        operation->scope = (uint8_t)scope;
    } else if (operation->unit == ADAMEM_UNIT_ASYNC_WAIT) {
        ADM_TRY(adm_words_number(words, 0, UINT16_MAX, &value));
        operation->open_groups = (uint16_t)value;
    } else {
        return adm_words_expected(words, "a register, mask= or pc=");
    }
    return ADAMEM_OK;
}

static enum adamem_status finish_access(const struct adm_words *words, const struct access *access,
                                        struct adm_statement *statement)
{
    struct adamem_operation *operation = &statement->operation;
    struct adamem_instruction *instruction = &statement->instruction;
    const char *fault = NULL;
    if (access->array && !access->has_space) {
        operation->space = (uint8_t)access->array->space;
    }
    if (access->listed) {
        instruction->mask &= access->listed_mask;
        instruction->stride = ADAMEM_STRIDE_LIST;
        instruction->at.lanes = statement->lanes;
    } else if (!access->has_stride) {
        /* Each thread has a stack of its own, so the lanes of a local access share one offset. */
        instruction->stride = operation->space == ADAMEM_SPACE_LOCAL ? 0 : operation->bytes;
    }
    operation->destination_count *= (uint8_t)adm_divide_up(operation->bytes, sizeof(uint32_t));
    if (access->array && operation->space != access->array->space) {
        fault = "the array is in another space";
    } else if (operation->destination + operation->destination_count > ADAMEM_REGISTERS) {
        fault = "the result does not fit in the registers up to r254";
    } else if (operation->flags && operation->space != ADAMEM_SPACE_GLOBAL) {
        fault = "load_async takes the global address that it reads";
    } else if (operation->space != ADAMEM_SPACE_GLOBAL &&
               !adm_lanes_lie_within(instruction, 0, ADM_WINDOW_BYTES)) {
        fault = "shared and local addresses are offsets from 0 to 16 MiB";
    }
    return fault ? adm_stream_fail(words->stream, words->error, "%s", fault) : ADAMEM_OK;
}

static enum adamem_status parse_opcode(struct adm_words *words, struct adm_statement *statement)
{
    uint64_t destination = 0;
    const char *after = adm_scan_text(adm_native_register(words->at, &destination), "=");
    if (after && destination >= ADAMEM_REGISTERS) {
        return adm_words_expected(words, "a register from r0 to r254");
    }
    words->at = after ? adm_skip_blanks(after) : words->at;
    for (const struct opcode *opcode = opcodes; opcode < opcodes + ADM_COUNT(opcodes); opcode++) {
        if (!adm_words_take(words, opcode->name)) {
            continue;
        }
        if (after && !opcode->has_result) {
            return adm_stream_fail(words->stream, words->error, "%s has no result", opcode->name);
        }
        (void)snprintf(statement->name, sizeof statement->name, "%s", opcode->name);
        statement->operation = (struct adamem_operation){
            .unit = (uint8_t)opcode->unit,
            .op = (uint8_t)opcode->op,
            .flags = opcode->flags,
            .destination = after ? (uint8_t)destination : 0,
            .destination_count = after != NULL,
        };
        return ADAMEM_OK;
    }
    return adm_words_expected(words, "array, copy, kernel, block, warp, or an instruction such as "
                                     "load, store, fma or barrier");
}

enum adamem_status adm_native_instruction(struct adm_words *words, struct adm_statement *statement)
{
    statement->instruction.mask = UINT32_MAX;
    ADM_TRY(parse_opcode(words, statement));
    struct access access = {0};
    bool addressed = is_access(&statement->operation);
    if (addressed) {
        statement->operation.bytes = sizeof(uint32_t);
        ADM_TRY(*words->at == '[' ? parse_list(words, &access, statement->lanes)
                                  : parse_address(words, &access, &statement->instruction.at.base));
        words->at = adm_skip_blanks(words->at + (*words->at == ','));
    }
    while (*words->at != '\0') {
        ADM_TRY(parse_operand(words, &access, statement));
    }
    return addressed ? finish_access(words, &access, statement) : ADAMEM_OK;
}
