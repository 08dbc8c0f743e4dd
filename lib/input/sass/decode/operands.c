/* Each scanner here gives the place after what it read, or NULL if that was not there. */
#include "input/sass/decode/operands.h"

#include "support/scan.h"

#include <math.h>

#define CONVERGENCE_REGISTERS (ADM_FIRST_GENERAL - ADM_FIRST_CONVERGENCE)
#define SCOREBOARDS 6

static const char *end_of_name(const char *at)
{
    return at && !adm_is_letter(*at) && !adm_is_digit(*at) && *at != '_' ? at : NULL;
}

static const char *scan_name(const char *at, const char *name)
{
    return end_of_name(adm_scan_text(at, name));
}

/* "R12": one of `count` things, which are numbered from `first`. */
static const char *scan_numbered(const char *at, const char *prefix, uint32_t first, uint32_t count,
                                 uint32_t *number)
{
    uint64_t value = 0;
    at = end_of_name(adm_scan_digits(adm_scan_text(at, prefix), &value));
    *number = first + (uint32_t)value;
    return value < count ? at : NULL;
}

static const char *scan_register(const char *at, uint32_t *number)
{
    const char *end;
    if ((end = scan_numbered(at, "R", ADM_FIRST_GENERAL, ADAMEM_REGISTERS, number)) ||
        (end = scan_numbered(at, "UR", ADM_FIRST_UNIFORM, ADM_ZERO, number)) ||
        (end = scan_numbered(at, "B", ADM_FIRST_CONVERGENCE, CONVERGENCE_REGISTERS, number))) {
        return end;
    }
    *number = ADM_ZERO;
    return (end = scan_name(at, "RZ")) ? end : scan_name(at, "URZ");
}

static const char *scan_predicate(const char *at, uint32_t *number)
{
    const char *end;
    if ((end = scan_numbered(at, "P", 0, ADM_TRUE, number)) ||
        (end = scan_numbered(at, "UP", ADM_FIRST_UNIFORM_PREDICATE, ADM_TRUE, number))) {
        return end;
    }
    *number = ADM_TRUE;
    return (end = scan_name(at, "PT")) ? end : scan_name(at, "UPT");
}

static const char *scan_special(const char *at, struct adm_text_operand *operand)
{
    static const struct {
        const char *name;
        uint8_t number;
        uint8_t comparison;
    } specials[] = {
        {"SR_TID.X", ADM_SPECIAL_THREAD, 0},
        {"SR_TID.Y", ADM_SPECIAL_THREAD + 1, 0},
        {"SR_TID.Z", ADM_SPECIAL_THREAD + 2, 0},
        {"SR_CTAID.X", ADM_SPECIAL_BLOCK, 0},
        {"SR_CTAID.Y", ADM_SPECIAL_BLOCK + 1, 0},
        {"SR_CTAID.Z", ADM_SPECIAL_BLOCK + 2, 0},
        {"SR_LANEID", ADM_SPECIAL_LANE, 0},
        {"SR_EQMASK", ADM_SPECIAL_LANE_MASK, ADM_EQUAL},
        {"SR_LTMASK", ADM_SPECIAL_LANE_MASK, ADM_LESS},
        {"SR_LEMASK", ADM_SPECIAL_LANE_MASK, ADM_LESS | ADM_EQUAL},
        {"SR_GTMASK", ADM_SPECIAL_LANE_MASK, ADM_GREATER},
        {"SR_GEMASK", ADM_SPECIAL_LANE_MASK, ADM_GREATER | ADM_EQUAL},
        {"SR_VIRTID", ADM_SPECIAL_WARP, 0},
        {"SR_CLOCKLO", ADM_SPECIAL_CLOCK, 0},
        {"SR_GLOBALTIMERLO", ADM_SPECIAL_CLOCK, 0},
        {"SR_SWINHI", ADM_SPECIAL_SHARED_WINDOW, 0},
        {"SR_LWINHI", ADM_SPECIAL_LOCAL_WINDOW, 0},
        {"SRZ", ADM_SPECIAL_ZERO, 0},
        {"SR_CgaCtaId", ADM_SPECIAL_ZERO, 0},
        {"SR_CLOCKHI", ADM_SPECIAL_ZERO, 0},
        {"SR_GLOBALTIMERHI", ADM_SPECIAL_ZERO, 0},
        /* Which SM a block gets is a matter of timing, which must not reach addresses. */
        {"SR_VIRTUALSMID", ADM_SPECIAL_ZERO, 0},
    };
    for (size_t i = 0; i < ADM_COUNT(specials); i++) {
        const char *end = scan_name(at, specials[i].name);
        if (end) {
            operand->number = specials[i].number;
            operand->comparison = specials[i].comparison;
            return end;
        }
    }
    return NULL;
}

static uint16_t next_register(uint32_t number)
{
    return number == ADM_ZERO || number + 1 == ADM_REGISTER_SLOTS ? ADM_ZERO
                                                                  : (uint16_t)(number + 1);
}

/* One term of "[R2.X4+UR6+-0x10]". A register counts as 64 bits unless it says otherwise. */
static const char *scan_address_term(const char *at, struct adm_address *address)
{
    uint32_t number;
    const char *end = scan_register(at, &number);
    if (!end) {
        uint64_t offset = 0;
        bool is_negative = *at == '-';
        end = adm_scan_integer(at + is_negative, &offset);
        address->offset = (int32_t)(uint32_t)(is_negative ? 0 - offset : offset);
        return end;
    }
    uint16_t *part = *at == 'U' ? address->uniform : address->base;
    part[0] = (uint16_t)number;
    part[1] = next_register(number);
    while (end && *end == '.') {
        uint64_t scale = 0;
        if (adm_scan_digits(adm_scan_text(end, ".X"), &scale) && scale > 0 && scale <= 16) {
            address->shift = (uint8_t)adm_highest_bit(scale);
        } else if (scan_name(end, ".U32")) {
            part[1] = ADM_ZERO;
        }
        end += 1 + strcspn(end + 1, ".+]");
    }
    return end;
}

static const char *scan_address(const char *at, struct adm_address *address)
{
    *address = (struct adm_address){.base = {ADM_ZERO, ADM_ZERO}, .uniform = {ADM_ZERO, ADM_ZERO}};
    at = adm_scan_text(at, "[");
    while (at && *at != ']') {
        at = scan_address_term(at + (*at == '+'), address);
    }
    return adm_scan_text(at, "]");
}

static const char *scan_constant(const char *at, struct adm_address *address)
{
    uint64_t bank = 0;
    at =
        scan_address(adm_scan_text(adm_scan_integer(adm_scan_text(at, "c["), &bank), "]"), address);
    address->bank = (uint8_t)bank;
    address->base[1] = address->uniform[1] = ADM_ZERO;
    return bank < ADM_CONSTANT_BANKS ? at : NULL;
}

/* "`(.L_x_3)", or one half of a variable's address: "32@lo(table)". */
static const char *scan_reference(const struct adm_listing *listing, const char *at,
                                  struct adm_text_operand *operand)
{
    const char *name = strchr(at, '(');
    if (!name || (*at != '`' && !adm_scan_text(at, "32@"))) {
        return NULL;
    }
    size_t depth = strspn(name, "(");
    const char *end = name + depth + adm_label_length(name + depth);
    operand->label = adm_listing_label(listing, name + depth, adm_label_length(name + depth));
    uint64_t addend = 0;
    (void)adm_scan_integer(adm_scan_text(end, "+"), &addend);
    operand->integer = (operand->label ? adm_label_value(operand->label) : 0) + addend;
    operand->integer >>= adm_scan_text(at, "32@hi") ? 32 : 0;
    operand->kind = *at == '`' ? ADM_OPERAND_LABEL : ADM_OPERAND_INTEGER;
    while (end && depth-- > 0) {
        end = adm_scan_text(strchr(end, ')'), ")");
    }
    return operand->label ? end : NULL;
}

static const char *scan_number(const char *at, struct adm_text_operand *operand)
{
    if (adm_has_0x(at)) {
        operand->kind = ADM_OPERAND_INTEGER;
        return end_of_name(adm_scan_integer(at, &operand->integer));
    }
    const char *end;
    operand->kind = ADM_OPERAND_REAL;
    if ((end = scan_name(at, "INF"))) {
        operand->real = INFINITY;
    } else if ((end = scan_name(at, "QNAN")) || (end = scan_name(at, "SNAN"))) {
        operand->real = NAN;
    } else {
        end = end_of_name(adm_scan_real(at, &operand->real));
    }
    return end;
}

static const char *scan_core(const struct adm_listing *listing, const char *at,
                             struct adm_text_operand *operand)
{
    const char *end;
    const char *descriptor = adm_scan_text(at, "desc[");
    if ((end = scan_register(at, &operand->number))) {
        operand->kind = ADM_OPERAND_REGISTER;
    } else if ((end = scan_predicate(at, &operand->number))) {
        operand->kind = ADM_OPERAND_PREDICATE;
    } else if ((end = scan_constant(at, &operand->address))) {
        operand->kind = ADM_OPERAND_CONSTANT;
    } else if ((end = scan_address(descriptor ? strchr(descriptor, '[') : at, &operand->address))) {
        operand->kind = ADM_OPERAND_ADDRESS;
    } else if ((end = scan_name(at, "PR")) || (end = scan_name(at, "UPR"))) {
        operand->kind = ADM_OPERAND_ALL_PREDICATES;
        operand->number = *at == 'U' ? ADM_FIRST_UNIFORM_PREDICATE : 0;
    } else if ((end = scan_numbered(at, "SB", 0, SCOREBOARDS, &operand->number))) {
        operand->kind = ADM_OPERAND_SCOREBOARD;
    } else if ((end = scan_special(at, operand))) {
        operand->kind = ADM_OPERAND_SPECIAL;
    } else if (*at == '`' || adm_scan_text(at, "32@")) {
        return scan_reference(listing, at, operand);
    } else if (!(end = scan_number(at, operand))) {
        operand->kind = ADM_OPERAND_OTHER;
        end = at + strcspn(at, *at == '{' ? "" : ", ");
    }
    return end == at ? NULL : end;
}

static const char *scan_suffix(const char *at, struct adm_text_operand *operand)
{
    static const struct {
        const char *name;
        uint8_t shifts[2];
    } parts[] = {
        {".H0_H0", {0, 0}}, {".H1_H1", {16, 16}}, {".H1_H0", {0, 16}}, {".H0_H1", {16, 0}},
        {".H0", {0, 16}},   {".H1", {16, 16}},    {".B0", {0, 16}},    {".B1", {8, 16}},
        {".B2", {16, 16}},  {".B3", {24, 16}},    {".SIGN", {0, 16}},  {".ROW", {0, 16}},
        {".COL", {0, 16}},
    };
    const char *end = scan_name(at, ".reuse");
    operand->is_reused |= end != NULL;
    for (size_t i = 0; !end && i < ADM_COUNT(parts); i++) {
        if ((end = scan_name(at, parts[i].name))) {
            memcpy(operand->shifts, parts[i].shifts, sizeof operand->shifts);
        }
    }
    operand->kind = end ? operand->kind : ADM_OPERAND_OTHER;
    return end ? end : at + adm_label_length(at);
}

static const char *scan_operand(const struct adm_listing *listing, const char *at,
                                struct adm_text_operand *operand)
{
    *operand = (struct adm_text_operand){.shifts = {0, 16}};
    for (; *at && strchr("+-~!|", *at); at++) {
        operand->is_negated |= *at == '-';
        operand->is_inverted |= *at == '~' || *at == '!';
        operand->is_absolute |= *at == '|';
    }
    at = scan_core(listing, at, operand);
    while (at && (*at == '|' || *at == '.')) {
        at = *at == '|' ? at + 1 : scan_suffix(at, operand);
    }
    return at;
}

const char *adm_instruction_text_read(const struct adm_listing *listing, const char *at,
                                      struct adm_instruction_text *text)
{
    uint32_t guard = ADM_TRUE;
    text->guard.is_negated = adm_scan_text(at, "@!") != NULL;
    const char *start = *at == '@' ? scan_predicate(at + 1 + text->guard.is_negated, &guard) : at;
    text->guard.predicate = (uint8_t)guard;
    text->mnemonic = adm_skip_blanks(start);
    if (!start || !adm_is_letter(*text->mnemonic)) {
        return at;
    }
    text->mnemonic_length = adm_label_length(text->mnemonic);
    text->operand_count = 0;
    at = text->mnemonic + text->mnemonic_length;
    while (*(at += strspn(at, ", \t")) && !adm_scan_text(at, "(*")) {
        const char *end = text->operand_count < ADM_MAX_TEXT_OPERANDS
                              ? scan_operand(listing, at, &text->operands[text->operand_count++])
                              : NULL;
        if (!end) {
            return at;
        }
        at = end;
    }
    text->targets = adm_scan_text(at, "(*\"BRANCH_TARGETS");
    return NULL;
}
