/* The rows of an address list, typed by hand or exported as CSV. */
#include "input/records/record.h"

#include "support/bits.h"

#include <string.h>

static const char *fail(struct adm_record_parser *parser, struct adm_field field,
                        const char *problem)
{
    parser->problem = problem;
    parser->culprit = field.text;
    parser->culprit_length = field.length;
    return NULL;
}

/* ---- Fields ---- */

/* Not "#N/A" or "#VALUE!" from a spreadsheet, nor "#" as the name of a column. */
static bool is_comment_mark(const char *at)
{
    if (*at == '/' || *at == '`') {
        return at[1] == at[0];
    }
    const char *end = ++at;
    while ((*end >= 'A' && *end <= 'Z') || *end == '/' || *end == '0') {
        end++;
    }
    if (end == at) {
        return *at != ',' && *at != ';';
    }
    return *end != '!' && *end != '?' && strncmp(at, "N/A", 3) != 0;
}

/* "; add" is no address. A spreadsheet's empty first column puts no blank after the semicolon. */
static bool is_semicolon_comment(const char *line)
{
    const char *at = adm_skip_blanks(line);
    return *at == ';' && adm_is_blank(at[strspn(at, ";")]);
}

static inline bool ends_row(const char *at)
{
    return *at == '\n' || ((*at == '#' || *at == '/' || *at == '`') && is_comment_mark(at));
}

/* Separators all lie below 64, so that one word holds a set of them. */
#define BIT(c) (UINT64_C(1) << (c))
#define BLANKS (BIT(' ') | BIT('\t'))

static inline bool is_in(char c, uint64_t set)
{
    return (uint8_t)c < 64 && (set >> (uint8_t)c & 1) != 0;
}

static inline const char *past(const char *at, uint64_t set)
{
    while (is_in(*at, set)) {
        at++;
    }
    return at;
}

static struct adm_field trimmed(const char *start, const char *end)
{
    start = adm_skip_blanks(start);
    while (end > start && adm_is_blank(end[-1])) {
        end--;
    }
    return (struct adm_field){start, end > start ? (size_t)(end - start) : 0};
}

/* Gives the place after the closing quote, or NULL if the line has none. */
static const char *quoted_field(const char *at, struct adm_field *field)
{
    for (const char *end = at + 1; *end != '\n'; end++) {
        if (*end == *at && end[1] == *at) {
            end++;
        } else if (*end == *at) {
            *field = trimmed(at + 1, end);
            return end + 1;
        }
    }
    return NULL;
}

static inline const char *plain_field(const char *at, uint64_t separators, struct adm_field *field)
{
    const char *start = at;
    const char *end;
    do {
        while (!is_in(*at, separators | BLANKS | BIT('\n'))) {
            at++;
        }
        end = at;
        at = past(at, BLANKS & ~separators);
    } while (at > end && !is_in(*at, separators) && !ends_row(at));
    *field = (struct adm_field){start, (size_t)(end - start)};
    return at;
}

const char *adm_split_row(struct adm_record_parser *parser, const char *line, char separator,
                          struct adm_row *row)
{
    uint64_t separators = separator == 0     ? BLANKS | BIT(',') | BIT(';')
                          : separator == ' ' ? BLANKS
                                             : BIT(separator);
    bool runs = is_in(' ', separators);
    uint64_t padding = runs ? separators : BLANKS & ~separators;
    const char *at = past(line, padding);
    row->count = 0;
    if (separator == 0 && is_semicolon_comment(line)) {
        return line;
    }
    /* Between named columns, only a row's first field or a blank can come before a comment. */
    for (uint32_t count = 0; count == 0 || runs ? !ends_row(at) : *at != '\n';) {
        struct adm_field field;
        at += at[0] == '=' && at[1] == '"'; /* how an export keeps a spreadsheet off the digits */
        const char *end = *at == '"' || *at == '\'' ? quoted_field(at, &field) : NULL;
        if (end == NULL && *at == '"') {
            return fail(parser, trimmed(at, adm_skip_word(at)), "has no closing quote on its line");
        }
        at = end != NULL ? past(end, BLANKS & ~separators) : plain_field(at, separators, &field);
        if (count == ADM_MAX_COLUMNS) {
            return fail(parser, field, "lies beyond the limit of 256 columns");
        }
        if (field.length > 0 || separator != 0) {
            row->fields[count++] = field;
            row->count = field.length > 0 ? count : row->count;
        }
        if (!is_in(*at, separators)) {
            return ends_row(at) ? at
                                : fail(parser, trimmed(at, adm_skip_word(at)),
                                       "follows a closing quote without a separator");
        }
        at = past(at + 1, padding);
    }
    return at;
}

/* ---- Values ---- */

static inline bool spells(struct adm_field field, const char *lower_case)
{
    size_t i = 0;
    while (i < field.length && (field.text[i] | 0x20) == lower_case[i]) {
        i++;
    }
    return i == field.length && lower_case[i] == '\0';
}

/* The next eight characters, the first in the lowest byte. Lines have that much slack after them.
 */
static inline uint64_t eight_characters(const char *text)
{
    const uint8_t *at = (const uint8_t *)text;
    return (uint64_t)at[0] | (uint64_t)at[1] << 8 | (uint64_t)at[2] << 16 | (uint64_t)at[3] << 24 |
           (uint64_t)at[4] << 32 | (uint64_t)at[5] << 40 | (uint64_t)at[6] << 48 |
           (uint64_t)at[7] << 56;
}

bool adm_read_op(struct adm_field field, struct adm_record *record)
{
    enum { FETCH = ADAMEM_OP_FENCE };
    static const struct {
        char word[8];
        uint8_t op;
    } words[] = {
        {"r", ADAMEM_OP_LOAD},
        {"w", ADAMEM_OP_STORE},
        {"read", ADAMEM_OP_LOAD},
        {"write", ADAMEM_OP_STORE},
        {"load", ADAMEM_OP_LOAD},
        {"store", ADAMEM_OP_STORE},
        {"l", ADAMEM_OP_LOAD},
        {"s", ADAMEM_OP_STORE},
        {"ld", ADAMEM_OP_LOAD},
        {"st", ADAMEM_OP_STORE},
        {"rd", ADAMEM_OP_LOAD},
        {"wr", ADAMEM_OP_STORE},
        {"atomic", ADAMEM_OP_ATOMIC},
        {"reduce", ADAMEM_OP_REDUCTION},
        {"i", FETCH},
        {"fetch", FETCH},
        {"ifetch", FETCH},
    };
    if (field.length > sizeof(uint64_t) || adm_is_digit(*field.text)) {
        return false;
    }
    uint64_t lower_case = (eight_characters(field.text) | UINT64_C(0x2020202020202020)) &
                          adm_low_bits(8 * (uint32_t)field.length);
    for (size_t i = 0; i < ADM_COUNT(words); i++) {
        if (eight_characters(words[i].word) == lower_case) {
            record->kind = words[i].op == FETCH ? ADM_RECORD_FETCH : ADM_RECORD_ACCESS;
            record->op = (enum adamem_op)words[i].op;
            return true;
        }
    }
    return false;
}

static bool read_flag(struct adm_field field, struct adm_record *record)
{
    bool write = spells(field, "1") || spells(field, "true") || spells(field, "yes");
    record->op = write ? ADAMEM_OP_STORE : ADAMEM_OP_LOAD;
    return write || spells(field, "0") || spells(field, "false") || spells(field, "no");
}

/* Data frames write whole numbers as "12.0". Three zeros would be a group of thousands. */
static inline bool is_whole(const char *rest, struct adm_field field)
{
    size_t left = (size_t)(field.text + field.length - rest);
    return left == 0 || ((left == 2 || left == 3) && memcmp(rest, ".00", left) == 0);
}

/* Reads "1.4E+14" as `digits` times ten to the `power`. Without the point or sign it is hex. */
static bool read_scientific(struct adm_field field, uint64_t *digits, int64_t *power)
{
    const char *at = field.text;
    const char *point = NULL;
    for (*digits = 0; adm_is_digit(*at) || ((*at == '.' || *at == ',') && point == NULL); at++) {
        point = adm_is_digit(*at) ? point : at;
        *digits = adm_is_digit(*at) ? *digits * 10 + (uint64_t)(*at - '0') : *digits;
    }
    if (at == field.text || at - field.text > 19 || (*at | 0x20) != 'e' ||
        (point == NULL && at[1] != '+')) {
        return false;
    }
    uint64_t exponent;
    const char *end = adm_scan_long(at + 1 + (at[1] == '+'), 10, &exponent);
    *power = (int64_t)adm_min(exponent, 99) - (point != NULL ? at - point - 1 : 0);
    return end == field.text + field.length;
}

static const char *address_problem(const struct adm_record_parser *parser, struct adm_field field)
{
    uint64_t value;
    int64_t power;
    if (read_scientific(field, &value, &power)) {
        return "is an address that a spreadsheet has put in scientific notation, which loses "
               "digits; export it again with the column formatted as text, or written as 0x...";
    }
    if (adm_scan_radix(field.text, 16, &value) == field.text + field.length) {
        return parser->radix == 10 ? "is not decimal, as addresses without 0x are taken to be "
                                     "here; for hexadecimal, give --radix 16"
                                   : "could be hexadecimal or decimal; give --radix 16 or "
                                     "--radix 10, or write 0x before hexadecimal addresses";
    }
    return "is not an address of at most 64 bits, such as 0x1f40 or 8000";
}

static inline bool read_address(struct adm_record_parser *parser, struct adm_field field,
                                struct adm_record *record)
{
    uint32_t radix = parser->radix != 0 ? parser->radix : 10;
    const char *end = adm_scan_radix(field.text, radix, &record->address);
    /* While the radix is unknown, only what means the same in both can be read. */
    if (end != NULL && is_whole(end, field) &&
        (parser->radix != 0 || record->address < 10 || adm_has_0x(field.text))) {
        return true;
    }
    (void)fail(parser, field, address_problem(parser, field));
    return false;
}

static inline bool read_size(struct adm_record_parser *parser, struct adm_field field,
                             struct adm_record *record)
{
    uint64_t bytes;
    int64_t power = 0;
    const char *end = adm_scan_radix(field.text, 10, &bytes);
    bool read = (end != NULL && is_whole(end, field)) || read_scientific(field, &bytes, &power);
    for (; power < 0 && bytes % 10 == 0; power++) {
        bytes /= 10;
    }
    for (; power > 0 && bytes <= ADM_MAX_RECORD_BYTES; power--) {
        bytes *= 10;
    }
    if (read && power == 0 && bytes >= 1 && bytes <= ADM_MAX_RECORD_BYTES) {
        record->bytes = (uint32_t)bytes;
        return true;
    }
    (void)fail(parser, field,
               parser->columns.separator != 0
                   ? "is not a size from 1 to 4096 bytes"
                   : "is not a size from 1 to 4096 bytes, nor R, W, load or store; a row holds one "
                     "access, and other columns need a header row such as 'pc,address,op,size'");
    return false;
}

/* ---- Rows ---- */

static inline struct adm_field column(const struct adm_row *row, uint32_t number)
{
    static const char nothing[ADM_STREAM_SLACK] = "\n";
    return number >= 1 && number <= row->count ? row->fields[number - 1]
                                               : (struct adm_field){nothing, 0};
}

static bool read_named(struct adm_record_parser *parser, const struct adm_row *row,
                       struct adm_record *record)
{
    const struct adm_columns *columns = &parser->columns;
    struct adm_field op = column(row, columns->op);
    struct adm_field size = column(row, columns->size);
    if (row->count > columns->count) {
        (void)fail(parser, row->fields[row->count - 1], "lies beyond the header's last column");
        return false;
    }
    if (!read_address(parser, column(row, columns->address), record)) {
        return false;
    }
    if (columns->op != 0 &&
        !(columns->op_is_flag ? read_flag(op, record) : adm_read_op(op, record))) {
        (void)fail(parser, op,
                   columns->op_is_flag ? "is not 0, 1, true or false"
                                       : "is not R, W, read, write, load or store");
        return false;
    }
    return size.length == 0 || read_size(parser, size, record);
}

/* "12,288" or "12 288", which would pass for an address and a size. */
static bool are_thousands(const struct adm_field *high, const struct adm_field *low)
{
    char between = high->text[high->length];
    return high->length <= 3 && low->length == 3 && low->text == high->text + high->length + 1 &&
           (between == ',' || between == ' ') && adm_is_digit(*high->text) &&
           !adm_has_0x(high->text) && adm_is_digit(*low->text) && !adm_has_0x(low->text) &&
           memcmp(low->text, "128", 3) != 0;
}

/* An operation may stand anywhere; of the other fields, the address comes before the size. */
static bool read_unnamed(struct adm_record_parser *parser, const struct adm_row *row,
                         struct adm_record *record)
{
    const struct adm_field *address = NULL;
    bool has_op = false;
    for (const struct adm_field *field = row->fields; field < row->fields + row->count; field++) {
        if (!has_op && adm_read_op(*field, record)) {
            has_op = true;
        } else if (address == NULL) {
            address = field;
        } else if (record->bytes != 0) {
            (void)fail(parser, *field,
                       "is one field too many; a row holds one access, and other columns need a "
                       "header row such as 'pc,address,op,size'");
            return false;
        } else if (adm_has_0x(field->text) && !adm_has_0x(address->text)) {
            (void)fail(parser, *field,
                       "could be a size, or the address after a row number or a time; add a "
                       "header row such as 'number,address,op' or 'address,size'");
            return false;
        } else if (are_thousands(address, field)) {
            (void)fail(parser, trimmed(address->text, field->text + field->length),
                       "could be an address and a size, or one number in groups of thousands; "
                       "remove the grouping, or add a header row such as 'address,size'");
            return false;
        } else if (!read_size(parser, *field, record)) {
            /* "1,4E+14" has been split at its decimal comma. */
            struct adm_field both = trimmed(address->text, field->text + field->length);
            if (read_scientific(both, &(uint64_t){0}, &(int64_t){0})) {
                (void)fail(parser, both, address_problem(parser, both));
            }
            return false;
        }
    }
    return read_address(parser, address != NULL ? *address : column(row, 0), record);
}

const struct adm_field *adm_address_field(const struct adm_columns *columns,
                                          const struct adm_row *row)
{
    struct adm_record ignored;
    uint32_t number = columns->address;
    if (columns->separator == 0) {
        number = row->count > 0 && adm_read_op(row->fields[0], &ignored) ? 2 : 1;
    }
    return number <= row->count ? &row->fields[number - 1] : NULL;
}

const char *adm_parse_any_row(struct adm_record_parser *parser, const char *line,
                              struct adm_record *record)
{
    struct adm_row row;
    const char *end = adm_split_row(parser, line, parser->columns.separator, &row);
    if (end == NULL || row.count == 0) {
        return end;
    }
    record->kind = ADM_RECORD_ACCESS;
    bool read = parser->columns.separator != 0 ? read_named(parser, &row, record)
                                               : read_unnamed(parser, &row, record);
    return read ? end : NULL;
}

/* ---- The fast path: rows as programs write them, read in one pass ---- */

static inline const char *quick_op(const char *at, struct adm_record *record)
{
    const char *end = at;
    while ((uint8_t)((*end | 0x20) - 'a') < 26) {
        end++;
    }
    return adm_read_op((struct adm_field){at, (size_t)(end - at)}, record) ? end : NULL;
}

static inline const char *quick_address(const struct adm_record_parser *parser, const char *at,
                                        struct adm_record *record)
{
    bool known = parser->radix != 0 || adm_has_0x(at);
    const char *end = known ? adm_scan_radix(at, parser->radix, &record->address) : NULL;
    return end != NULL && end - at > 3 ? end : NULL; /* a shorter one may be thousands */
}

static inline const char *quick_size(const char *at, struct adm_record *record)
{
    uint64_t bytes = 0;
    at = adm_scan_digits(at, &bytes);
    record->bytes = (uint32_t)bytes;
    return bytes >= 1 && bytes <= ADM_MAX_RECORD_BYTES ? at : NULL;
}

/* Both give the line's end, or NULL for a row that needs the general reading. */
static const char *quick_named(const struct adm_record_parser *parser, const char *at,
                               struct adm_record *record)
{
    const struct adm_columns *columns = &parser->columns;
    for (uint32_t number = 1;; number++, at++) {
        if (number == columns->address) {
            at = quick_address(parser, at, record);
        } else if (number == columns->op) {
            at = columns->op_is_flag ? NULL : quick_op(at, record);
        } else if (number == columns->size) {
            at = quick_size(at, record);
        } else {
            const char *start = at;
            while (adm_is_digit(*at) || *at == '.' || (*at >= 'A' && *at != '`')) {
                at++;
            }
            at = at > start ? at : NULL;
        }
        if (at == NULL || *at != (number == columns->count ? '\n' : columns->separator)) {
            return NULL;
        }
        if (number == columns->count) {
            return at;
        }
    }
}

static const char *quick_unnamed(const struct adm_record_parser *parser, const char *at,
                                 struct adm_record *record)
{
    bool has_op = false;
    bool has_address = false;
    for (;; at = past(at, BLANKS | BIT(',') | BIT(';'))) {
        const char *end = has_op || adm_is_digit(*at) ? NULL : quick_op(at, record);
        if (end != NULL) {
            has_op = true;
        } else if (!has_address) {
            end = quick_address(parser, at, record);
            has_address = true;
        } else if (record->bytes == 0) {
            end = quick_size(at, record);
        }
        if (end == NULL || !is_in(*end, BLANKS | BIT(',') | BIT(';'))) {
            return end != NULL && *end == '\n' && has_address ? end : NULL;
        }
        at = end;
    }
}

const char *adm_parse_address_row(struct adm_record_parser *parser, const char *line,
                                  struct adm_record *record)
{
    record->kind = ADM_RECORD_ACCESS;
    const char *end = parser->columns.separator != 0 ? quick_named(parser, line, record)
                                                     : quick_unnamed(parser, line, record);
    if (end != NULL) {
        return end;
    }
    *record = (struct adm_record){0};
    return adm_parse_any_row(parser, line, record);
}
