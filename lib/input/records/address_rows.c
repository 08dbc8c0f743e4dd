/* Reads the values in a row of an address list. */
#include "input/records/list.h"

#include "support/hash_map.h"

/* ---- Values ---- */

/* Data frames write whole numbers as "12.0". Three zeros would be a group of thousands. */
static inline bool is_whole(const char *rest, struct adm_list_field field)
{
    size_t left = (size_t)(field.text + field.length - rest);
    return left == 0 || ((left == 2 || left == 3) && memcmp(rest, ".00", left) == 0);
}

/* Reads "1.4E+14" as `digits` times ten to the `power`. Without the point or sign it is hex. */
static bool read_scientific(struct adm_list_field field, uint64_t *digits, int64_t *power)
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

static const char *address_problem(const struct adm_record_parser *parser,
                                   struct adm_list_field field)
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

static inline bool read_address(struct adm_record_parser *parser, struct adm_list_field field,
                                struct adm_record *record)
{
    uint32_t radix = parser->radix != 0 ? parser->radix : 10;
    const char *end = adm_scan_radix(field.text, radix, &record->address);
    /* While the radix is unknown, only what means the same in both can be read. */
    if (end != NULL && is_whole(end, field) &&
        (parser->radix != 0 || record->address < 10 || adm_has_0x(field.text))) {
        return true;
    }
    return adm_field_fail(parser, field, address_problem(parser, field));
}

/* Decimal or with 0x, and also as spreadsheets write whole numbers: "8.0", "8E+00". */
static inline bool read_whole(struct adm_list_field field, uint64_t most, uint64_t *value)
{
    int64_t power = 0;
    const char *end = adm_scan_radix(field.text, 10, value);
    if ((end == NULL || !is_whole(end, field)) && !read_scientific(field, value, &power)) {
        return false;
    }
    for (; power < 0 && *value % 10 == 0; power++) {
        *value /= 10;
    }
    for (; power > 0 && *value <= most / 10; power--) {
        *value *= 10;
    }
    return power == 0 && *value <= most;
}

static inline bool read_size(struct adm_list_field field, uint64_t most, struct adm_record *record)
{
    uint64_t bytes = 0;
    bool read = read_whole(field, most, &bytes) && bytes > 0;
    record->bytes = (uint32_t)bytes;
    return read;
}

/* Beside semicolons a comma is the decimal point. Digits below a picosecond are dropped. */
static bool read_nanoseconds(struct adm_list_field field, char separator, struct adm_record *record)
{
    const char *end = field.text + field.length;
    const char *at = adm_scan_digits(field.text, &record->time);
    if (at != NULL && at < end && (*at == '.' || (*at == ',' && separator == ';'))) {
        uint16_t place = 100;
        for (at++; at < end && adm_is_digit(*at); at++, place /= 10) {
            record->time_ps += (uint16_t)(place * (*at - '0'));
        }
    }
    double value = -1;
    if (at != end && adm_scan_real(field.text, &value) == end && value >= 0 && value < 1e19) {
        record->time = (uint64_t)value;
        record->time_ps = (uint16_t)((value - (double)record->time) * 1000);
        return true;
    }
    return at == end || read_whole(field, UINT64_MAX, &record->time);
}

static bool read_truth(struct adm_list_field field, bool *truth)
{
    uint64_t value = 0;
    if (read_whole(field, 1, &value)) {
        *truth = value == 1;
        return true;
    }
    char words[ADM_WORDS_BYTES];
    adm_field_words(field, words);
    *truth = strstr(" true | t | yes | y ", words) != NULL;
    return words[1] != '\0' && (*truth || strstr(" false | f | no | n ", words) != NULL);
}

static bool read_column_op(struct adm_record_parser *parser, struct adm_list_field field,
                           struct adm_record *record)
{
    if (adm_read_op(field, record)) {
        return true;
    }
    uint64_t hash = adm_hash_bytes(0, field.text, field.length);
    struct adm_known_word *known = &parser->known_words[hash % ADM_COUNT(parser->known_words)];
    if (known->hash != hash) {
        *known = (struct adm_known_word){0};
        if (!adm_read_any_op(field, &known->meaning)) {
            return false;
        }
        known->hash = hash;
    }
    record->kind = known->meaning.kind;
    record->op = known->meaning.op;
    record->cache = known->meaning.cache;
    record->bytes = record->bytes != 0 ? record->bytes : known->meaning.bytes;
    return true;
}

bool adm_read_cell(struct adm_record_parser *parser, enum adm_role role,
                   struct adm_list_field field, struct adm_record *record)
{
    uint64_t value = 0;
    bool truth = false;
    bool read = false;
    const char *problem = NULL;
    const char *end = NULL;
    if (role == ADM_ROLE_NONE || (field.length == 0 && role >= ADM_ROLE_SIZE)) {
        return true;
    }
    switch (role) {
    case ADM_ROLE_OP:
        read = read_column_op(parser, field, record);
        problem = "is not R, W, read, write, load or store";
        break;
    case ADM_ROLE_IS_WRITE:
    case ADM_ROLE_IS_READ:
        read = read_truth(field, &truth);
        record->op = truth == (role == ADM_ROLE_IS_WRITE) ? ADAMEM_OP_STORE : ADAMEM_OP_LOAD;
        problem = "is not 0, 1, true or false";
        break;
    case ADM_ROLE_SIZE:
        read = read_size(field, ADM_MAX_RECORD_BYTES, record);
        problem = "is not a size " ADM_SIZE_RANGE;
        break;
    case ADM_ROLE_SM:
        read = read_whole(field, ADM_MAX_SMS - 1, &value);
        record->sm = (uint16_t)value;
        problem = "is not the number of an SM, from 0 to 1023";
        break;
    case ADM_ROLE_TIME_NS:
        read = read_nanoseconds(field, parser->columns.separator, record);
        problem = "is not a time in nanoseconds, from 0 on";
        break;
    case ADM_ROLE_CYCLE:
        read = read_whole(field, UINT64_MAX, &record->time);
        problem = "is not a whole number of cycles";
        break;
    case ADM_ROLE_PC:
        end = adm_scan_radix(field.text, parser->columns.pc_radix == 10 ? 10 : 16, &record->pc);
        read = end != NULL && is_whole(end + (*end == ':'), field);
        problem = "is not a PC in the radix of those before it";
        break;
    default:
        return read_address(parser, field, record);
    }
    return read || adm_field_fail(parser, field, problem);
}

/* ---- Rows ---- */

static bool read_named(struct adm_record_parser *parser, const struct adm_row *row,
                       struct adm_record *record)
{
    const struct adm_columns *columns = &parser->columns;
    if (row->count > columns->count) {
        return adm_field_fail(parser, row->fields[row->count - 1],
                              "lies beyond the last column of the header or the first row");
    }
    for (enum adm_role role = ADM_ROLE_ADDRESS; role < ADM_ROLES; role++) {
        uint32_t place = columns->places[role];
        struct adm_list_field field = adm_field_at(row, place);
        if (place != 0 && !adm_read_cell(parser, role, field, record)) {
            bool flag = role == ADM_ROLE_OP && field.length == 1 && adm_hex_digit(*field.text) < 2;
            if (flag) {
                parser->problem = "may mean a load or a store; is_write says that 1 is a store, "
                                  "and is_read that it is a load";
            }
            if (role != ADM_ROLE_ADDRESS) {
                adm_advise_column(parser, place, flag ? ADM_ROLE_IS_WRITE : ADM_ROLE_NONE);
            }
            return false;
        }
    }
    record->store_address = record->address;
    return true;
}

/* "12,288" or "12 288", which would pass for an address and a size. */
static bool are_thousands(const struct adm_list_field *high, const struct adm_list_field *low)
{
    char between = high->text[high->length];
    return high->length <= 3 && low->length == 3 && low->text == high->text + high->length + 1 &&
           (between == ',' || between == ' ') && adm_is_digit(*high->text) &&
           !adm_has_0x(high->text) && adm_is_digit(*low->text) && !adm_has_0x(low->text) &&
           memcmp(low->text, "128", 3) != 0;
}

/* The field after the address, in a row without fixed columns. */
static bool read_unnamed_size(struct adm_record_parser *parser,
                              const struct adm_list_field *address,
                              const struct adm_list_field *field, struct adm_record *record)
{
    struct adm_list_field both = {address->text,
                                  (size_t)(field->text - address->text) + field->length};
    if (record->bytes != 0) {
        return adm_field_fail(parser, *field,
                              "is one field too many for a list without a header row");
    }
    if (adm_has_0x(field->text) && !adm_has_0x(address->text)) {
        return adm_field_fail(parser, *field,
                              "could be a size, or the address after a row number or a time");
    }
    if (are_thousands(address, field)) {
        return adm_field_fail(parser, both,
                              "could be an address and a size, or one number in groups of "
                              "thousands, which must be removed");
    }
    bool plainly_a_size = adm_has_0x(address->text) && !adm_has_0x(field->text);
    if (read_size(*field, plainly_a_size ? ADM_MAX_RECORD_BYTES : ADM_MAX_UNNAMED_BYTES, record)) {
        return true;
    }
    /* "1,4E+14" has been split at its decimal comma. */
    return read_scientific(both, &(uint64_t){0}, &(int64_t){0})
               ? adm_field_fail(parser, both, address_problem(parser, both))
               : adm_field_fail(parser, *field,
                                "is neither a likely size nor R, W, load or store, and no header "
                                "row says what it is");
}

/* An operation may stand anywhere; of the other fields, the address comes before the size. */
static bool read_unnamed(struct adm_record_parser *parser, const struct adm_row *row,
                         struct adm_record *record)
{
    const struct adm_list_field *address = NULL;
    bool has_op = false;
    for (const struct adm_list_field *field = row->fields; field < row->fields + row->count;
         field++) {
        if (!has_op && adm_read_op(*field, record)) {
            has_op = true;
        } else if (address == NULL) {
            address = field;
        } else if (!read_unnamed_size(parser, address, field, record)) {
            adm_advise_by_row(parser, row);
            return false;
        }
    }
    return read_address(parser, address != NULL ? *address : adm_field_at(row, 0), record);
}

struct adm_list_field adm_address_field(const struct adm_columns *columns,
                                        const struct adm_row *row)
{
    if (columns->count > 0) {
        return adm_field_at(row, columns->places[ADM_ROLE_ADDRESS]);
    }
    return adm_field_at(row, 1 + adm_read_op(adm_field_at(row, 1), &(struct adm_record){0}));
}

const char *adm_parse_any_row(struct adm_record_parser *parser, const char *line,
                              struct adm_record *record)
{
    struct adm_row row;
    parser->advice[0] = '\0';
    const char *end = adm_split_row(parser, line, parser->columns.separator, &row);
    if (end == NULL || row.count == 0) {
        return end;
    }
    record->kind = ADM_RECORD_ACCESS;
    bool read = parser->columns.count > 0 ? read_named(parser, &row, record)
                                          : read_unnamed(parser, &row, record);
    return read ? end : NULL;
}

/* ---- The fast path: rows as programs write them, read in one pass ---- */

static inline const char *quick_op(const char *at, struct adm_record *record)
{
    const char *end = at;
    while (adm_is_letter(*end)) {
        end++;
    }
    return adm_read_op((struct adm_list_field){at, (size_t)(end - at)}, record) ? end : NULL;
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
    return bytes >= 1 && bytes <= ADM_MAX_UNNAMED_BYTES ? at : NULL;
}

/* Both give the line's end, or NULL for a row that needs the general reading. */
static const char *quick_named(struct adm_record_parser *parser, const char *at,
                               struct adm_record *record)
{
    const struct adm_columns *columns = &parser->columns;
    for (uint32_t place = 1;; place++, at++) {
        enum adm_role role = columns->roles[place - 1];
        if (role == ADM_ROLE_ADDRESS) {
            at = quick_address(parser, at, record);
        } else if (role == ADM_ROLE_SIZE) {
            at = quick_size(at, record);
        } else {
            struct adm_list_field field = {at, 0};
            while (adm_is_digit(*at) || *at == '.' || (*at >= 'A' && *at != '`')) {
                at++;
            }
            field.length = (size_t)(at - field.text);
            at = field.length > 0 && adm_read_cell(parser, role, field, record) ? at : NULL;
        }
        if (at == NULL || *at != (place == columns->count ? '\n' : columns->separator)) {
            return NULL;
        }
        if (place == columns->count) {
            record->store_address = record->address;
            return at;
        }
    }
}

static inline bool is_separator(char character)
{
    return adm_is_blank(character) || character == ',' || character == ';';
}

static const char *quick_unnamed(const struct adm_record_parser *parser, const char *at,
                                 struct adm_record *record)
{
    bool has_op = false;
    bool has_address = false;
    for (;;) {
        const char *end = has_op || adm_is_digit(*at) ? NULL : quick_op(at, record);
        if (end != NULL) {
            has_op = true;
        } else if (!has_address) {
            end = quick_address(parser, at, record);
            has_address = true;
        } else if (record->bytes == 0) {
            end = quick_size(at, record);
        }
        if (end == NULL || !is_separator(*end)) {
            return end != NULL && *end == '\n' && has_address ? end : NULL;
        }
        for (at = end; is_separator(*at); at++) {
        }
    }
}

const char *adm_parse_address_row(struct adm_record_parser *parser, const char *line,
                                  struct adm_record *record)
{
    record->kind = ADM_RECORD_ACCESS;
    const char *end = parser->columns.count > 0 ? quick_named(parser, line, record)
                                                : quick_unnamed(parser, line, record);
    if (end != NULL) {
        return end;
    }
    *record = (struct adm_record){0};
    return adm_parse_any_row(parser, line, record);
}
