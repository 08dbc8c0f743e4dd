/* Decodes the fields of an instruction line into an operation. */
#include "input/accel_sim/form.h"

#include "input/reader/operations.h"
#include "input/sass/opcodes.h"
#include "support/bits.h"
#include "support/scan.h"

#define MAX_COLUMNS 24
#define MAX_OPERANDS 16
#define BARRIERS 16

/* A uniform register keeps its place as the zero register, since neither holds anything up. */
struct registers {
    uint32_t count;
    uint32_t numbers[MAX_OPERANDS];
};

static const char *next_word(const char *word)
{
    return adm_skip_blanks(adm_skip_word(word));
}

/*
 * The header does not say which columns precede the PC, so the mask is found by its shape: eight
 * hex digits, then a small count, then a register or the opcode.
 */
static bool is_mask(const char *word, uint32_t *mask)
{
    uint64_t value = 0;
    uint64_t count = 0;
    const char *after = adm_scan_hex(word, &value);
    if (!after || after != word + ADM_MASK_DIGITS || !adm_is_blank(*after) ||
        adm_hex_digit(word[1]) >= 16) {
        return false;
    }
    after = adm_whole_word(adm_scan_decimal(after, &count));
    *mask = (uint32_t)value;
    return after && count <= MAX_OPERANDS && adm_is_letter(*adm_skip_blanks(after));
}

static const char *find_mask(const char *line, bool source_lines, uint32_t key_columns,
                             struct adm_form *form)
{
    const char *column = NULL;
    const char *pc = adm_skip_blanks(line);
    uint64_t number = 0;
    while (!is_mask(next_word(pc), &form->mask)) {
        if (form->columns++ == MAX_COLUMNS || !adm_whole_word(adm_scan_signed(pc, &number))) {
            return "a PC, a mask of 8 hex digits, a count and an opcode";
        }
        column = pc;
        pc = next_word(pc);
    }
    form->start = pc;
    form->mask_at = next_word(pc);
    if (source_lines && form->columns > key_columns) {
        form->start = column;
        form->operation.line = number <= UINT32_MAX ? (uint32_t)number : 0;
    }
    return adm_whole_word(adm_scan_hex(pc, &form->operation.pc)) ? NULL : "a PC in hex";
}

static const char *scan_registers(const char *at, struct registers *registers)
{
    uint32_t count = 0;
    at = adm_whole_word(adm_scan_count(at, &count));
    if (!at || count > MAX_OPERANDS) {
        return NULL;
    }
    for (; count > 0 && at; count--) {
        at = adm_skip_blanks(at);
        bool uniform = *at == 'U';
        at += uniform;
        bool predicate = *at == 'P';
        if (*at != 'R' && !predicate) {
            return NULL;
        }
        uint64_t number = ADAMEM_REGISTERS;
        at = adm_whole_word(at[1] == 'Z' || at[1] == 'T' ? at + 2
                                                         : adm_scan_digits(at + 1, &number));
        if (!predicate) {
            number = uniform ? ADAMEM_REGISTERS : adm_min(number, ADAMEM_REGISTERS);
            registers->numbers[registers->count++] = (uint32_t)number;
        }
    }
    return at;
}

static const char *scan_opcode(const char *at, char *opcode)
{
    at = adm_skip_blanks(at);
    size_t length = 0;
    for (; !adm_ends_word(at[length]); length++) {
        if (length == ADM_MAX_OPCODE_BYTES || at[length] < '!' || at[length] > '~') {
            return NULL;
        }
        opcode[length] = at[length];
    }
    opcode[length] = '\0';
    return adm_is_letter(*at) ? at + length : NULL;
}

/* How many registers a source takes, by its place among `count`. */
static uint32_t source_width(const struct adm_sass *sass, uint32_t place, uint32_t count)
{
    bool last = place + 1 == count;
    if (sass->operation.flags & ADAMEM_OPERATION_ASYNC) {
        return last ? sass->address_registers : 1; /* a shared address, then a global one */
    }
    if (sass->addressed) {
        return place == 0 ? sass->address_registers : sass->operand_registers;
    }
    if (sass->operation.unit == ADAMEM_UNIT_TENSOR && last && place < 2) {
        return sass
            ->result_registers; /* a GMMA's factors may be in shared memory, but not its sum */
    }
    return sass->source_registers[adm_min(place, ADAMEM_MAX_OPERANDS - 1)];
}

/* A trace names only the first register of a wide operand, and lists only operand 0 as written. */
static void set_registers(struct adm_form *form, const struct adm_sass *sass,
                          const struct registers *written, const struct registers *read)
{
    struct adamem_operation *operation = &form->operation;
    uint32_t first = 0;
    uint32_t destination = written->count > 0 ? written->numbers[0] : ADAMEM_REGISTERS;
    form->second_destination = ADAMEM_REGISTERS;
    if (written->count == 0 && sass->predicate_first && read->count > sass->addressed) {
        destination = read->numbers[first++];
    } else if (written->count > 0 && sass->lane_bytes > operation->bytes && read->count > 1) {
        form->second_destination = (uint8_t)read->numbers[first++];
    }
    if (destination < ADAMEM_REGISTERS) {
        operation->destination = (uint8_t)destination;
        operation->destination_count =
            (uint8_t)adm_min(sass->result_registers, ADAMEM_REGISTERS - destination);
    }
    for (uint32_t place = 0; first + place < read->count; place++) {
        uint32_t number = read->numbers[first + place];
        uint32_t count = (uint32_t)adm_min(source_width(sass, place, read->count - first),
                                           ADAMEM_REGISTERS - number);
        if (place < ADAMEM_MAX_OPERANDS && count > 0) {
            operation->operands[place] = (struct adamem_operand){(uint8_t)number, (uint8_t)count};
        }
        adm_operation_add_sources(operation, number, count);
    }
}

static enum adm_form_kind kind_of(const struct adm_sass *sass, const char *opcode)
{
    if (strcmp(opcode, "REPLAY_START") == 0 || strcmp(opcode, "REPLAY_END") == 0) {
        return ADM_FORM_MARKER;
    }
    if (sass->cache_control && sass->operation.unit == ADAMEM_UNIT_CONTROL) {
        return ADM_FORM_IGNORED;
    }
    if (!sass->addressed) {
        return sass->known ? ADM_FORM_PLAIN : ADM_FORM_UNKNOWN;
    }
    if (sass->operation.flags & ADAMEM_OPERATION_ASYNC) {
        return ADM_FORM_ASYNC;
    }
    if (sass->generic) {
        return ADM_FORM_GENERIC;
    }
    if (sass->operation.space != ADAMEM_SPACE_GLOBAL) {
        return ADM_FORM_OFFSETS;
    }
    return sass->lane_bytes > sass->operation.bytes ? ADM_FORM_WIDE : ADM_FORM_GLOBAL;
}

/* Ada has no TMA, so a bulk copy becomes ordinary accesses to its global side. */
static void make_bulk(struct adm_form *form, uint32_t width)
{
    struct adamem_operation *operation = &form->operation;
    bool reduces = strstr(form->opcode, "RED") != NULL;
    bool stores = strstr(form->opcode, "UTMASTG") || strstr(form->opcode, "UBLKCP.G.");
    form->kind = ADM_FORM_BULK;
    operation->unit = ADAMEM_UNIT_MEMORY;
    operation->op = reduces ? ADAMEM_OP_REDUCTION : stores ? ADAMEM_OP_STORE : ADAMEM_OP_LOAD;
    operation->cache = ADAMEM_CACHE_SKIP_L1;
    operation->bytes = (uint8_t)(1U << adm_highest_bit(adm_min(width, 16)));
}

/* Only the newest tracers write both of a barrier's immediates. One alone could be either. */
static const char *scan_barrier(const char *at, struct adamem_operation *operation)
{
    uint32_t barrier = 0;
    uint32_t threads = 0;
    const char *after = adm_whole_word(adm_scan_count(adm_scan_count(at, &barrier), &threads));
    if (!after || barrier >= BARRIERS || threads % ADAMEM_LANES != 0 || threads > UINT16_MAX ||
        operation->source_count > 0) {
        return at;
    }
    operation->barrier = (uint8_t)barrier;
    operation->barrier_threads = (uint16_t)threads;
    return after;
}

/* The opcode's own width is used: the tracer's is wrong for signed, F64 and matrix accesses. */
static const char *scan_width(const char *at, const struct adm_sass *sass, struct adm_form *form)
{
    uint32_t width = 0;
    at = adm_whole_word(adm_scan_count(at, &width));
    if (!at) {
        return NULL;
    }
    form->has_addresses = width > 0;
    if (width == 0 && sass->addressed) {
        form->kind = sass->cache_control ? ADM_FORM_IGNORED : ADM_FORM_PLAIN;
        form->operation.unit = ADAMEM_UNIT_SPECIAL;
        form->operation.flags = 0;
    } else if (width > 0 && sass->bulk) {
        make_bulk(form, width);
    } else if (form->operation.unit == ADAMEM_UNIT_ASYNC_WAIT) {
        uint32_t groups = 0;
        const char *after = adm_whole_word(adm_scan_count(at, &groups));
        form->operation.open_groups = after ? (uint16_t)adm_min(groups, UINT16_MAX) : 0;
        return after ? after : at;
    } else if (form->operation.unit == ADAMEM_UNIT_BARRIER) {
        return scan_barrier(at, &form->operation);
    }
    return at;
}

const char *adm_form_decode(const char *line, bool source_lines, uint32_t key_columns,
                            struct adm_form *form)
{
    *form = (struct adm_form){0};
    const char *missing = find_mask(line, source_lines, key_columns, form);
    if (missing) {
        return missing;
    }
    struct registers written = {0};
    struct registers read = {0};
    const char *at = scan_registers(form->mask_at + ADM_MASK_DIGITS, &written);
    if (!at) {
        return "as many destination registers as their count";
    }
    if (!(at = scan_opcode(at, form->opcode))) {
        return "an opcode";
    }
    if (!(at = scan_registers(at, &read))) {
        return "a count and that many source registers";
    }
    struct adm_sass sass;
    adm_sass_decode(form->opcode, strlen(form->opcode), &sass);
    sass.operation.pc = form->operation.pc;
    sass.operation.line = form->operation.line;
    sass.operation.text = form->opcode;
    form->operation = sass.operation;
    set_registers(form, &sass, &written, &read);
    form->kind = kind_of(&sass, form->opcode);
    form->lanes = sass.lanes;
    /* A GMMA's commit flag may stand where the width is read; it has no addresses either way. */
    form->end = scan_width(at, &sass, form);
    return form->end ? NULL : "the width of the access, or 0";
}
