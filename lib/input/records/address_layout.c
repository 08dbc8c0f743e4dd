/* Works out an address list's title, header and radix from its start. */
#include "input/records/record.h"

#include "support/bits.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MAX_TITLE_ROWS = 32, NAME_BYTES = 48 };

struct cursor {
    const char *at;
    const char *end;
    uint64_t line; /* the number of the line at `at` */
};

static void advance(struct cursor *cursor)
{
    cursor->at = adm_skip_line(cursor->at);
    cursor->line++;
}

/* Splits the line at the cursor; one that cannot be split has a single field. */
static void split(const struct cursor *cursor, char separator, struct adm_row *row)
{
    struct adm_record_parser parser = {0};
    if (adm_split_row(&parser, cursor->at, separator, row) == NULL) {
        row->count = 1;
        row->fields[0] = (struct adm_field){cursor->at, 0};
    }
}

/* Stops at the next row that holds anything; false if there is none. */
static bool find_row(struct cursor *cursor, char separator, struct adm_row *row)
{
    for (; cursor->at < cursor->end; advance(cursor)) {
        split(cursor, separator, row);
        if (row->count > 0) {
            return true;
        }
    }
    return false;
}

static void note(struct adm_list_layout *layout, const char *format, ...) ADM_PRINTF(2, 3);
static void note(struct adm_list_layout *layout, const char *format, ...)
{
    size_t used = strlen(layout->notes);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(layout->notes + used, sizeof layout->notes - used, format, arguments);
    va_end(arguments);
}

/* ---- The header ---- */

/* A column's name in lower case, as " word word ". */
static void words_of(struct adm_field field, char name[NAME_BYTES])
{
    size_t length = 0;
    name[length++] = ' ';
    for (size_t i = 0; i < field.length && length < NAME_BYTES - 2; i++) {
        char c = (char)(field.text[i] | 0x20);
        if ((c >= 'a' && c <= 'z') || adm_is_digit(field.text[i])) {
            name[length++] = c;
        } else if (name[length - 1] != ' ') {
            name[length++] = ' ';
        }
    }
    length -= name[length - 1] == ' ';
    memcpy(name + length, " ", 2);
}

static bool mentions(const char *name, const char *const *parts)
{
    while (*parts != NULL && strstr(name, *parts) == NULL) {
        parts++;
    }
    return *parts != NULL;
}
#define MENTIONS(name, ...) mentions(name, (const char *const[]){__VA_ARGS__, NULL})

enum role { ROLE_OTHER, ROLE_ADDRESS, ROLE_SIZE, ROLE_FLAG, ROLE_OP };

static enum role role_of(const char *name)
{
    if (MENTIONS(name, " pc ", " ip ", " inst", " line s", " block s", " page s")) {
        return ROLE_OTHER;
    }
    if (MENTIONS(name, "addr", "adres", " va ", " pa ")) {
        return ROLE_ADDRESS;
    }
    if (MENTIONS(name, "size", "bytes", " len ", "length", "width")) {
        return ROLE_SIZE;
    }
    if (MENTIONS(name, " op ", "operation", "type ", " rw ", " r w ", " read ", " load ",
                 " access ", " kind ", " mode ", " cmd ", " command ")) {
        return ROLE_OP;
    }
    return MENTIONS(name, "write ", "store ") ? ROLE_FLAG : ROLE_OTHER;
}

static char separator_of(const char *line)
{
    char found = ' ';
    bool quoted = false;
    for (; *line != '\n'; line++) {
        quoted ^= *line == '"';
        if (!quoted &&
            (*line == ';' || (*line == ',' && found != ';') || (*line == '\t' && found == ' '))) {
            found = *line;
        }
    }
    return found;
}

/* A lone "hex" or "dec" heads a column of addresses, though the latter is also a number. */
static bool names_a_radix(const struct adm_row *row)
{
    char name[NAME_BYTES];
    if (row->count != 1) {
        return false;
    }
    words_of(row->fields[0], name);
    return strstr(" hex | hexadecimal | dec | decimal ", name) != NULL && name[1] != '\0';
}

static bool names_an_address(const struct adm_row *row)
{
    char name[NAME_BYTES];
    bool found = names_a_radix(row);
    for (uint32_t i = 0; i < row->count; i++) {
        words_of(row->fields[i], name);
        found |= role_of(name) == ROLE_ADDRESS;
    }
    return found;
}

static void refuse(struct adm_list_layout *layout, uint64_t line, struct adm_field field,
                   const char *problem)
{
    layout->parser.problem = problem;
    layout->parser.culprit = field.text;
    layout->parser.culprit_length = field.length;
    layout->problem_line = line;
}

static void take_radix(struct adm_list_layout *layout, struct adm_field heading)
{
    char name[NAME_BYTES];
    words_of(heading, name);
    bool hex = MENTIONS(name, "hex");
    if (layout->parser.radix == 0 && hex != MENTIONS(name, " dec ", " decimal ")) {
        layout->parser.radix = hex ? 16 : 10;
    }
}

/* The column of operations is known by what it holds, and only failing that by its name. */
static void name_columns(struct adm_list_layout *layout, uint64_t line,
                         const struct adm_row *header, const struct adm_row *first)
{
    struct adm_columns *columns = &layout->parser.columns;
    uint32_t best_op = 0;
    for (uint32_t i = 0; i < header->count; i++) {
        char name[NAME_BYTES];
        struct adm_record ignored;
        words_of(header->fields[i], name);
        enum role role = role_of(name);
        uint32_t *column = role == ROLE_ADDRESS ? &columns->address : &columns->size;
        if (role == ROLE_ADDRESS || role == ROLE_SIZE) {
            if (*column != 0) {
                refuse(layout, line, header->fields[i],
                       "is a second column of addresses or of sizes; rename or remove one");
            } else if (role == ROLE_SIZE && MENTIONS(name, " bit", " kb", " kib", " words")) {
                refuse(layout, line, header->fields[i], "is not in bytes, as sizes must be");
            }
            *column = i + 1;
            continue;
        }
        bool holds_op = i < first->count && adm_read_op(first->fields[i], &ignored);
        uint32_t score = 3 * holds_op + (role == ROLE_FLAG ? 2 : role == ROLE_OP);
        if (score > best_op) {
            best_op = score;
            columns->op = i + 1;
            columns->op_is_flag = role == ROLE_FLAG && !holds_op;
        }
    }
    columns->count = header->count;
    take_radix(layout, header->fields[columns->address - 1]);
    uint32_t unused = columns->count - 1 - (columns->op != 0) - (columns->size != 0);
    if (unused > 0) {
        note(layout, " %u of the %u columns %s not used.", unused, columns->count,
             unused == 1 ? "is" : "are");
    }
}

/* Takes the line at the cursor as the header if it is one; a lone name is only a title. */
static void try_header(struct adm_list_layout *layout, struct cursor cursor, uint32_t radix)
{
    struct adm_row header;
    struct adm_row first;
    char separator = separator_of(cursor.at);
    uint64_t line = cursor.line;
    split(&cursor, separator, &header);
    if (!names_an_address(&header)) {
        return;
    }
    advance(&cursor);
    *layout = (struct adm_list_layout){
        .parser.radix = radix, .rows = cursor.at, .lines_above_rows = line};
    if (!find_row(&cursor, separator, &first)) {
        first.count = 0;
    }
    /* Columns that are lined up with tabs have runs of them. */
    if (separator == '\t' && first.count > header.count) {
        separator = ' ';
        split(&cursor, separator, &first);
    }
    if (header.count > 1 && (separator != ' ' || first.count == header.count)) {
        layout->parser.columns.separator = separator;
        name_columns(layout, line, &header, &first);
    } else {
        layout->has_heading = header.count == 1;
        const struct adm_field *last = &header.fields[header.count - 1];
        size_t length = (size_t)(last->text - header.fields[0].text) + last->length;
        take_radix(layout, (struct adm_field){header.fields[0].text, length});
    }
}

static bool has_only_letters(const struct adm_row *row)
{
    for (uint32_t i = 0; i < row->count; i++) {
        for (size_t at = 0; at < row->fields[i].length; at++) {
            if ((uint8_t)((row->fields[i].text[at] | 0x20) - 'a') >= 26) {
                return false;
            }
        }
    }
    return true;
}

/* Whether a row was meant as data, readable or not: such a row must not pass for a title. */
static bool resembles_data(const struct adm_row *row)
{
    struct adm_record record;
    const struct adm_field *address = adm_address_field(&(struct adm_columns){0}, row);
    uint64_t value;
    bool found = address != NULL && address->length > 0 &&
                 (adm_is_digit(address->text[address->text[0] == '-']) ||
                  adm_scan_radix(address->text, 16, &value) == address->text + address->length);
    for (uint32_t i = 0; i < row->count && row->count <= 3; i++) {
        found |= adm_has_0x(row->fields[i].text) || adm_read_op(row->fields[i], &record);
    }
    return found && !has_only_letters(row); /* "Load test" */
}

static bool is_data(const char *line)
{
    struct adm_record_parser parser = {.radix = 16};
    struct adm_record record = {0};
    return adm_parse_address_row(&parser, line, &record) != NULL;
}

/* Under "id,value", nothing says that "1,1024" is an address and its size. */
static void check_title(struct adm_list_layout *layout, struct cursor title, struct cursor rows)
{
    struct adm_row names;
    struct adm_row first;
    struct adm_record record = {0};
    char separator = separator_of(title.at);
    split(&title, separator, &names);
    if (separator == ' ' || !find_row(&rows, separator, &first) || first.count != names.count) {
        return;
    }
    (void)adm_parse_address_row(&(struct adm_record_parser){.radix = 16}, rows.at, &record);
    bool names_a_size = false;
    for (uint32_t i = 0; i < names.count; i++) {
        char name[NAME_BYTES];
        words_of(names.fields[i], name);
        names_a_size |= role_of(name) == ROLE_SIZE;
    }
    if (record.bytes != 0 && !names_a_size && has_only_letters(&names)) {
        refuse(layout, title.line, names.fields[0],
               "starts a header that does not say which column holds what; name one 'address', and "
               "any sizes 'size'");
    }
}

/* The last header before the first row of data wins. Without one, leading text is a title. */
static void find_rows(struct adm_list_layout *layout, struct cursor cursor, uint32_t radix)
{
    struct adm_row row;
    struct cursor start = cursor;
    struct cursor title = {0};
    bool in_title = true;
    for (uint32_t tried = 0; tried < MAX_TITLE_ROWS && find_row(&cursor, 0, &row); tried++) {
        if (is_data(cursor.at) && !names_a_radix(&row)) {
            break;
        }
        try_header(layout, cursor, radix);
        in_title = in_title && !resembles_data(&row);
        title = in_title ? cursor : title;
        advance(&cursor);
        start = in_title ? cursor : start;
    }
    if (layout->rows == NULL) {
        layout->rows = start.at;
        layout->lines_above_rows = start.line - 1;
        if (title.at != NULL) {
            check_title(layout, title, start);
            note(layout, " The text up to line %" PRIu64 " is a title.", start.line - 1);
        }
    }
}

/* ---- Hexadecimal or decimal ---- */

/* What the addresses without 0x show. */
struct evidence {
    bool prefixed;         /* others have 0x */
    bool letters;          /* but for the lone 'e' of what may be an exponent */
    bool doubtful;         /* padded with zeros, or with such an 'e' */
    bool too_long_for_hex; /* beyond the 52 bits of any address space */
    bool point;            /* "4096.0" */
    bool unaligned[2];     /* to 4 bytes: read as decimal, read as hex */
    uint16_t digits[4];    /* of the last four places, the set of digits seen there */
    bool ambiguous;        /* one means different things in the two */
};

static void weigh(struct evidence *seen, struct adm_field field)
{
    uint64_t decimal = 0;
    uint32_t letters = 0;
    size_t length = 0;
    for (; length < field.length && adm_hex_digit(field.text[length]) < 16; length++) {
        letters += !adm_is_digit(field.text[length]);
        decimal = decimal * 10 + adm_hex_digit(field.text[length]);
    }
    bool point = letters == 0 && length + 1 < field.length && field.text[length + 1] == '0' &&
                 field.text[length] == '.';
    seen->prefixed |= adm_has_0x(field.text);
    if (length == 0 || (length < field.length && !point)) {
        return;
    }
    seen->ambiguous |= decimal >= 10;
    if (letters > 0) {
        bool exponent = letters == 1 && length == 4 && (field.text[1] | 0x20) == 'e';
        seen->letters |= !exponent;
        seen->doubtful = true;
        return;
    }
    seen->point |= point;
    seen->doubtful |= length > 1 && field.text[0] == '0';
    seen->too_long_for_hex |= length >= 14;
    seen->unaligned[0] |= decimal % 4 != 0;
    seen->unaligned[1] |= decimal % 10 % 4 != 0;
    for (size_t place = 0; place < ADM_COUNT(seen->digits) && place < length; place++) {
        seen->digits[place] |= (uint16_t)(1U << (field.text[length - 1 - place] - '0'));
    }
}

/* Why the addresses must be decimal, or NULL. */
static const char *reason_for_decimal(const struct evidence *seen)
{
    uint32_t busy_places = 0;
    for (size_t place = 0; place < ADM_COUNT(seen->digits); place++) {
        busy_places += adm_popcount(seen->digits[place]) >= 9;
    }
    return seen->doubtful                              ? NULL
           : seen->prefixed                            ? "others have 0x"
           : seen->point                               ? "some end in .0"
           : seen->too_long_for_hex                    ? "in hexadecimal they would exceed 52 bits"
           : busy_places >= 2                          ? "their digits run to 9 and never to a-f"
           : !seen->unaligned[0] && seen->unaligned[1] ? "only then are all multiples of 4"
                                                       : NULL;
}

static void find_radix(struct adm_list_layout *layout, struct cursor cursor)
{
    struct evidence seen = {0};
    struct adm_row row;
    for (; find_row(&cursor, layout->parser.columns.separator, &row); advance(&cursor)) {
        const struct adm_field *field = adm_address_field(&layout->parser.columns, &row);
        if (field != NULL && field->length > 0) {
            weigh(&seen, *field);
        }
    }
    const char *reason = reason_for_decimal(&seen);
    if (seen.letters) {
        layout->parser.radix = 16;
        note(layout, " Addresses without 0x are hexadecimal, as some have the digits a-f.");
    } else if (reason != NULL && seen.ambiguous) {
        layout->parser.radix = 10;
        note(layout, " Addresses without 0x are decimal, as %s (--radix).", reason);
    }
}

void adm_survey_list(const struct adm_prefix *prefix, uint32_t radix,
                     struct adm_list_layout *layout)
{
    const char *end = prefix->text + prefix->bytes;
    *layout = (struct adm_list_layout){.parser.radix = radix};
    find_rows(layout, (struct cursor){prefix->text, end, 1}, radix);
    struct cursor cursor = {layout->rows, end, layout->lines_above_rows + 1};
    struct adm_row row;
    if (find_row(&cursor, layout->parser.columns.separator, &row)) {
        const struct adm_field *field = adm_address_field(&layout->parser.columns, &row);
        layout->starts_with_number = field != NULL && adm_is_digit(*field->text);
    }
    if (layout->parser.radix == 0) {
        find_radix(layout, cursor);
    }
}
