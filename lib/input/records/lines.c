/* The lines of Ramulator, DRAMsim3, Dinero, lackey and pinatrace. */
#include "input/records/record.h"

#include "support/bits.h"
#include "support/text.h"

#include <inttypes.h>
#include <string.h>

/* Later than this, a time in picoseconds could overflow. */
#define MAX_CYCLE (UINT64_C(1) << 46)

void adm_record_set_error(const struct adm_record_parser *parser, const char *name, uint64_t line,
                          struct adamem_error *error)
{
    struct adm_text text = adm_text_of_error(error, ADAMEM_INVALID);
    adm_text_add(&text, "%s:%" PRIu64 ": ", name, line);
    if (parser->culprit_length == 0) {
        adm_text_add(&text, "a field is missing or");
    } else {
        char culprit[128] = "";
        memcpy(culprit, parser->culprit, adm_min(parser->culprit_length, sizeof culprit - 1));
        adm_text_add_quoted(&text, culprit);
    }
    adm_text_add(&text, " %s", parser->problem);
    if (parser->advice[0] != '\0') {
        adm_text_add(&text, "; say what the columns hold, as with --columns %s", parser->advice);
    }
}

static const char *fail(struct adm_record_parser *parser, const char *word, const char *problem)
{
    parser->problem = problem;
    parser->culprit = word;
    parser->culprit_length = (size_t)(adm_skip_word(word) - word);
    return NULL;
}

/* Reads a number that fills its word, and gives the next word. Passes on an `at` of NULL. */
static inline const char *number(struct adm_record_parser *parser, const char *at, uint32_t radix,
                                 uint64_t *value, const char *problem)
{
    if (at == NULL) {
        return NULL;
    }
    const char *end = adm_scan_radix(at, radix, value);
    return end != NULL && adm_ends_word(*end) ? adm_skip_blanks(end) : fail(parser, at, problem);
}

static inline const char *address(struct adm_record_parser *parser, const char *at,
                                  uint32_t usual_radix, uint64_t *value)
{
    uint32_t radix = parser->radix != 0 ? parser->radix : usual_radix;
    return number(parser, at, radix, value,
                  radix == 16   ? "is not a hexadecimal address of at most 64 bits"
                  : radix == 10 ? "is not a decimal address of at most 64 bits"
                                : "is not an octal address, as a leading 0 says; try --radix 10");
}

static inline const char *size(struct adm_record_parser *parser, const char *at, uint32_t radix,
                               struct adm_record *record)
{
    const char *problem =
        radix == 16 ? "is not a hexadecimal size " ADM_SIZE_RANGE : "is not a size " ADM_SIZE_RANGE;
    uint64_t bytes = 0;
    const char *next = number(parser, at, radix, &bytes, problem);
    if (next != NULL && (bytes == 0 || bytes > ADM_MAX_RECORD_BYTES)) {
        return fail(parser, at, problem);
    }
    record->bytes = (uint32_t)bytes;
    return next;
}

static inline bool is_over(const char *at)
{
    return *at == '\n' || *at == '#';
}

static inline const char *finish(struct adm_record_parser *parser, const char *at)
{
    return at == NULL || is_over(at) ? at : fail(parser, at, "is one field too many");
}

static inline bool is_word(const char *at, size_t length, const char *word)
{
    return length == strlen(word) && memcmp(at, word, length) == 0;
}

/* ---- Ramulator ---- */

/* The optional last word, of which the first letter decides. */
static const char *ramulator_letter(struct adm_record_parser *parser, const char *at,
                                    struct adm_record *record)
{
    if (at == NULL || is_over(at)) {
        record->odd = true;
        return at;
    }
    if (*at != 'R' && *at != 'W') {
        return fail(parser, at, "is not R or W");
    }
    record->op = *at == 'W' ? ADAMEM_OP_STORE : ADAMEM_OP_LOAD;
    record->odd |= !adm_ends_word(at[1]);
    at = adm_skip_blanks(adm_skip_word(at));
    record->odd |= !is_over(at);
    return parser->dialect == ADM_RAMULATOR_DRAM ? at : finish(parser, at);
}

static inline const char *ramulator_cpu_address(struct adm_record_parser *parser, const char *at,
                                                struct adm_record *record, uint64_t *value)
{
    bool octal = at[0] == '0' && adm_hex_digit(at[1]) < 16;
    record->odd |= octal;
    return address(parser, at, octal ? 8 : 10, value);
}

static const char *ramulator_cpu(struct adm_record_parser *parser, const char *at,
                                 struct adm_record *record)
{
    static const char problem[] = "is not a decimal count of instructions";
    uint64_t bubbles;
    at = adm_has_0x(at) ? fail(parser, at, problem) : number(parser, at, 10, &bubbles, problem);
    at = at != NULL ? ramulator_cpu_address(parser, at, record, &record->address) : NULL;
    if (at == NULL || is_over(at)) {
        return at;
    }
    if (!adm_is_digit(*at)) {
        return ramulator_letter(parser, at, record);
    }
    record->kind = ADM_RECORD_AND_STORE;
    return finish(parser, ramulator_cpu_address(parser, at, record, &record->store_address));
}

static bool starts_load_store(const char *at)
{
    return ((at[0] == 'L' && at[1] == 'D') || (at[0] == 'S' && at[1] == 'T')) &&
           adm_is_blank(at[2]);
}

/* "R 0,1,2,3,4": too many numbers for an address and a size. */
static bool has_coordinates(const char *first, const char *second)
{
    uint32_t commas = 0;
    for (; adm_is_digit(*second) || *second == ','; second++) {
        commas += *second == ',';
    }
    return (*first == 'R' || *first == 'W') && adm_is_blank(first[1]) && commas >= 3;
}

const char *adm_parse_ramulator(struct adm_record_parser *parser, const char *line,
                                struct adm_record *record)
{
    const char *at = adm_skip_blanks(line);
    if (is_over(at)) {
        return at;
    }
    if (ADM_UNLIKELY(parser->dialect == 0)) {
        const char *second = adm_skip_blanks(adm_skip_word(at));
        if (has_coordinates(at, second)) {
            parser->refused = true;
            return fail(parser, second,
                        "is a list of DRAM coordinates (Ramulator 2's ReadWriteTrace), which "
                        "belong to another memory; give addresses, as in 'LD 0x1000'");
        }
        parser->dialect = starts_load_store(at)   ? ADM_RAMULATOR_LOAD_STORE
                          : adm_is_digit(*second) ? ADM_RAMULATOR_CPU
                                                  : ADM_RAMULATOR_DRAM;
    }
    record->kind = ADM_RECORD_ACCESS;
    if (parser->dialect == ADM_RAMULATOR_CPU) {
        return ramulator_cpu(parser, at, record);
    }
    if (parser->dialect == ADM_RAMULATOR_DRAM) {
        return ramulator_letter(parser, address(parser, at, 16, &record->address), record);
    }
    if (!starts_load_store(at)) {
        return fail(parser, at, "is not LD or ST with an address");
    }
    record->op = *at == 'S' ? ADAMEM_OP_STORE : ADAMEM_OP_LOAD;
    return finish(parser, address(parser, adm_skip_blanks(at + 2), 10, &record->address));
}

/* ---- DRAMsim3 ---- */

const char *adm_parse_dramsim3(struct adm_record_parser *parser, const char *line,
                               struct adm_record *record)
{
    const char *at = adm_skip_blanks(line);
    if (is_over(at)) {
        return at;
    }
    const char *word = address(parser, at, 16, &record->address);
    if (word == NULL) {
        return NULL;
    }
    if (is_over(word) || adm_is_digit(*word)) {
        return fail(parser, word, "is not an operation such as READ or WRITE");
    }
    at = adm_skip_word(word);
    size_t length = (size_t)(at - word);
    record->kind = ADM_RECORD_ACCESS;
    if (is_word(word, length, "WRITE") || is_word(word, length, "write") ||
        is_word(word, length, "P_MEM_WR") || is_word(word, length, "BOFF")) {
        record->op = ADAMEM_OP_STORE;
    } else {
        /* DRAMsim3 reads on any other word, even "W". */
        record->unknown_op =
            !(is_word(word, length, "READ") || is_word(word, length, "read") ||
              is_word(word, length, "IFETCH") || (word[0] == 'P' && word[1] == '_'));
    }
    record->odd = *word >= 'a';
    static const char problem[] = "is not a decimal cycle below 2^46";
    const char *cycle = adm_skip_blanks(at);
    at = number(parser, cycle, 10, &record->time, problem);
    return record->time < MAX_CYCLE ? finish(parser, at) : fail(parser, cycle, problem);
}

/* ---- Dinero ---- */

const char *adm_parse_din(struct adm_record_parser *parser, const char *line,
                          struct adm_record *record)
{
    static const char letters[] = "rwimcv";
    static const enum adm_record_kind kinds[] = {ADM_RECORD_ACCESS,      ADM_RECORD_ACCESS,
                                                 ADM_RECORD_FETCH,       ADM_RECORD_ACCESS,
                                                 ADM_RECORD_MAINTENANCE, ADM_RECORD_MAINTENANCE};
    const char *at = adm_skip_blanks(line);
    if (is_over(at)) {
        return at;
    }
    if (ADM_UNLIKELY(parser->dialect == 0)) {
        parser->dialect = adm_is_digit(*at) ? ADM_DIN_PLAIN : ADM_DIN_EXTENDED;
    }
    bool plain = parser->dialect == ADM_DIN_PLAIN;
    uint64_t label = 0;
    const char *end = plain ? adm_scan_hex(at, &label) : at + 1;
    while (!plain && label < ADM_COUNT(kinds) && letters[label] != (*at | 0x20)) {
        label++;
    }
    if (end == NULL || label >= ADM_COUNT(kinds) || !adm_is_blank(*end)) {
        return fail(parser, at,
                    plain ? "is not a Dinero label, 0 to 5, with an address"
                          : "is not one of Dinero's letters r, w, i, m, c, v with an address");
    }
    record->kind = kinds[label];
    record->op = label == 1 ? ADAMEM_OP_STORE : ADAMEM_OP_LOAD;
    record->odd = end > at + 1;
    at = address(parser, adm_skip_blanks(end), 16, &record->address);
    if (plain) {
        record->address &= ~UINT64_C(3);
        return at;
    }
    /* The size of a copy-back or invalidation may be 0, for the whole cache. */
    return record->kind == ADM_RECORD_MAINTENANCE ? at : size(parser, at, 16, record);
}

/* ---- Valgrind lackey and cachelab ---- */

/* "==123==" and its kin, and the "SB" lines of --trace-superblocks. */
static bool is_valgrind_text(const char *at)
{
    return (at[0] == 'S' && at[1] == 'B' && at[2] == ' ') ||
           ((at[0] == '=' || at[0] == '-' || at[0] == '*') && at[1] == at[0] &&
            adm_is_digit(at[2]));
}

const char *adm_parse_lackey(struct adm_record_parser *parser, const char *line,
                             struct adm_record *record)
{
    const char *at = adm_skip_blanks(line);
    char letter = *at;
    if ((letter != 'I' && letter != 'L' && letter != 'S' && letter != 'M') ||
        !adm_is_blank(at[1])) {
        if (is_valgrind_text(at)) {
            parser->dialect = ADM_LACKEY_WITH_BANNER;
        } else if (parser->dialect == ADM_LACKEY_WITH_BANNER && *at != '\n') {
            record->kind = ADM_RECORD_FOREIGN;
        } else if (!is_over(at)) {
            return fail(parser, at, "is not I, L, S or M with an address and a size");
        }
        return at;
    }
    const char *word = adm_skip_blanks(at + 1);
    at = adm_scan_radix(word, parser->radix != 0 ? parser->radix : 16, &record->address);
    if (at == NULL || *at != ',') {
        bool in_place = letter == 'I' ? word == line + 3 : *line == ' ';
        if (parser->dialect == ADM_LACKEY_WITH_BANNER && !in_place) {
            record->kind = ADM_RECORD_FOREIGN; /* such as "I am done" */
            return word;
        }
        return fail(parser, word, "is not an address, a comma and a size");
    }
    record->kind = letter == 'I'   ? ADM_RECORD_FETCH
                   : letter == 'M' ? ADM_RECORD_AND_STORE
                                   : ADM_RECORD_ACCESS;
    record->op = letter == 'S' ? ADAMEM_OP_STORE : ADAMEM_OP_LOAD;
    record->store_address = record->address;
    return finish(parser, size(parser, adm_skip_blanks(at + 1), 10, record));
}

/* ---- Pin's pinatrace ---- */

/* "0x401000: R 0x7ffc1000". The version among Pin's simple examples adds a size and a value. */
const char *adm_parse_pinatrace(struct adm_record_parser *parser, const char *line,
                                struct adm_record *record)
{
    const char *at = adm_skip_blanks(line);
    if (is_over(at)) {
        return at;
    }
    const char *letter = adm_skip_blanks(adm_scan_text(adm_scan_hex(at, &record->pc), ":"));
    if (letter == NULL || (*letter != 'R' && *letter != 'W') || !adm_ends_word(letter[1])) {
        return fail(parser, at, "does not start a PC, a colon, and R or W with an address");
    }
    record->kind = ADM_RECORD_ACCESS;
    record->op = *letter == 'W' ? ADAMEM_OP_STORE : ADAMEM_OP_LOAD;
    at = adm_skip_blanks(adm_scan_text(letter + 1, "(nil)"));
    at = at != NULL ? at : address(parser, adm_skip_blanks(letter + 1), 16, &record->address);
    return at == NULL || is_over(at) ? at : size(parser, at, 10, record);
}
