/* What each column of an address list holds: from the user's option, or from a header. */
#include "input/records/list.h"

#include <strings.h>

enum { SURVEYED_ROWS = 1000 };

static const char *const role_names[ADM_ROLES] = {
    "-", "address", "op", "is_write", "is_read", "size", "sm", "time_ns", "cycle", "pc"};

const char *adm_role_name(enum adm_role role)
{
    return role_names[role];
}

/* Whether a column already says what this role would: there is one operation and one time. */
static bool is_taken(const struct adm_columns *columns, enum adm_role role)
{
    const uint16_t *places = columns->places;
    if (role >= ADM_ROLE_OP && role <= ADM_ROLE_IS_READ) {
        return places[ADM_ROLE_OP] || places[ADM_ROLE_IS_WRITE] || places[ADM_ROLE_IS_READ];
    }
    if (role == ADM_ROLE_TIME_NS || role == ADM_ROLE_CYCLE) {
        return places[ADM_ROLE_TIME_NS] || places[ADM_ROLE_CYCLE];
    }
    return role != ADM_ROLE_NONE && places[role];
}

static void assign(struct adm_columns *columns, uint32_t place, enum adm_role role)
{
    columns->roles[place - 1] = (uint8_t)role;
    columns->places[role] = (uint16_t)place;
}

/* ---- The option ---- */

enum adamem_status adm_columns_parse(const char *text, struct adm_columns *columns,
                                     struct adamem_error *error)
{
    *columns = (struct adm_columns){0};
    for (const char *at = text; at != NULL; at = strchr(at, ',')) {
        at = adm_skip_blanks(at + (columns->count > 0));
        int length = (int)adm_trimmed_length(at, strcspn(at, ","));
        enum adm_role role = ADM_ROLE_NONE;
        while (role < ADM_ROLES && !(strncasecmp(at, role_names[role], (size_t)length) == 0 &&
                                     role_names[role][length] == '\0')) {
            role++;
        }
        if (role == ADM_ROLES) {
            return adm_fail(error, ADAMEM_INVALID,
                            "--columns: '%.*s' is not address, op, is_write, is_read, size, sm, "
                            "time_ns, cycle, pc or -",
                            length, at);
        }
        if (is_taken(columns, role) || columns->count == ADM_MAX_COLUMNS) {
            return adm_fail(error, ADAMEM_INVALID, "--columns: '%.*s' %s", length, at,
                            is_taken(columns, role) ? "says what an earlier column does"
                                                    : "lies beyond the limit of 256 columns");
        }
        assign(columns, ++columns->count, role);
    }
    return is_taken(columns, ADM_ROLE_ADDRESS)
               ? ADAMEM_OK
               : adm_fail(error, ADAMEM_INVALID, "--columns: one column must be 'address'");
}

/* ---- Advice ---- */

static void advise(struct adm_record_parser *parser, const struct adm_columns *columns)
{
    struct adm_text text = adm_text_over(parser->advice, sizeof parser->advice);
    for (uint32_t i = 0; i < columns->count; i++) {
        adm_text_add(&text, "%s%s", i > 0 ? "," : "", role_names[columns->roles[i]]);
    }
}

void adm_advise_column(struct adm_record_parser *parser, uint32_t place, enum adm_role role)
{
    struct adm_columns columns = parser->columns;
    assign(&columns, place, role);
    advise(parser, &columns);
}

/* The largest number is offered as the address. */
void adm_advise_by_row(struct adm_record_parser *parser, const struct adm_row *row)
{
    struct adm_columns columns = {.count = row->count};
    uint64_t largest = 0;
    uint32_t address = 0;
    for (uint32_t place = 1; place <= row->count; place++) {
        struct adm_list_field field = row->fields[place - 1];
        uint64_t value = 0;
        if (!is_taken(&columns, ADM_ROLE_OP) && adm_read_any_op(field, &(struct adm_record){0})) {
            assign(&columns, place, ADM_ROLE_OP);
        } else if (adm_scan_radix(field.text, 16, &value) == field.text + field.length &&
                   value >= largest) {
            largest = value;
            address = place;
        }
    }
    if (address != 0) {
        assign(&columns, address, ADM_ROLE_ADDRESS);
        advise(parser, &columns);
    }
}

/* ---- Headings ---- */

static bool mentions(const char *words, const char *const *parts)
{
    while (*parts != NULL && strstr(words, *parts) == NULL) {
        parts++;
    }
    return *parts != NULL;
}
#define MENTIONS(words, ...) mentions(words, (const char *const[]){__VA_ARGS__, NULL})
/* `names` is a list such as " pc | program counter ". */
static bool is_one_of(const char *words, const char *names)
{
    size_t length = strlen(words);
    for (const char *at = names; length > 1 && (at = strstr(at, words)) != NULL; at++) {
        if ((at == names || at[-1] == '|') && (at[length] == '\0' || at[length] == '|')) {
            return true;
        }
    }
    return false;
}

/* "access_size" and "nbytes" are an access's size, but "grid_size" and "bandwidth" are not. */
static bool names_a_size(const char *words)
{
    static const char *const parts[] = {
        " ",       "size",    "bytes", "byte",        "length",   "len",  "width", "accessed",
        "access",  "request", "req",   "transaction", "transfer", "xfer", "txn",   "element",
        "elem",    "data",    "mem",   "load",        "store",    "read", "write", "op",
        "payload", "packet",  "burst", "count",       "number",   "num",  "of",    "in",
        "bits",    "bit",     "kib",   "ki b",        "kb",       "k b",  "words", "word",
        "n",       "b",       "s"};
    const char *at = words;
    for (size_t i = 0; i < ADM_COUNT(parts);) {
        size_t length = strlen(parts[i]);
        bool matches = strncmp(at, parts[i], length) == 0;
        at += matches ? length : 0;
        i = matches ? 0 : i + 1;
    }
    return *at == '\0' && MENTIONS(words, "size", "bytes", " len ", "length", "width");
}

enum adm_role adm_role_of_heading(struct adm_list_field heading)
{
    char words[ADM_WORDS_BYTES];
    adm_field_words(heading, words);
    if (is_one_of(words,
                  " pc | ip | program counter | pc address | inst addr | instruction address ")) {
        return ADM_ROLE_PC;
    }
    if (MENTIONS(words, "addr", "adres", " va ", " pa ") &&
        !MENTIONS(words, " pc ", " ip ", " inst", " line s", " block s", " page s")) {
        return ADM_ROLE_ADDRESS;
    }
    if (MENTIONS(words, "size", "bytes", " len ", "length", "width")) {
        return names_a_size(words) ? ADM_ROLE_SIZE : ADM_ROLE_NONE;
    }
    if (is_one_of(words, " sm | sm id | smid ")) {
        return ADM_ROLE_SM;
    }
    if (is_one_of(words, " time ns | timestamp ns | cycle ")) {
        return words[1] == 'c' ? ADM_ROLE_CYCLE : ADM_ROLE_TIME_NS;
    }
    if (MENTIONS(words, " time", " lat", " cycle", " id ", " count", " index ", " num", " hit",
                 " miss")) {
        return ADM_ROLE_NONE; /* "access_time" and "load_id" only mention an operation */
    }
    if (MENTIONS(words, " op ", "opcode", "operation", "type ", " rw ", " r w ", " access ",
                 " kind ", " mode ", " cmd ", " command ")) {
        return ADM_ROLE_OP;
    }
    bool writes =
        MENTIONS(words, "write ", "store ") || is_one_of(words, " wr | we | is wr | is st ");
    bool reads = MENTIONS(words, " read ", " load ", " isread ", " isload ");
    return writes && reads ? ADM_ROLE_OP
           : writes        ? ADM_ROLE_IS_WRITE
           : reads         ? ADM_ROLE_IS_READ
                           : ADM_ROLE_NONE;
}

/* ---- Headers ---- */

static bool is_readable(enum adm_role role, char separator, struct adm_list_field field)
{
    struct adm_record_parser parser = {.columns.separator = separator};
    return adm_read_cell(&parser, role, field, &(struct adm_record){0});
}

/* "sm_89" is no SM and "main+4" no PC, but one bad cell must not make a column vanish. */
static bool has_readable_cell(enum adm_role role, char separator, uint32_t place,
                              struct adm_cursor rows)
{
    struct adm_row row;
    for (int i = 0; i < SURVEYED_ROWS && adm_cursor_find_row(&rows, separator, &row); i++) {
        if (is_readable(role, separator, adm_field_at(&row, place))) {
            return true;
        }
        adm_cursor_advance(&rows);
    }
    return false;
}

/* The column of operations is known by what it holds, and only failing that by its name. */
static void find_operations(struct adm_columns *columns, const struct adm_row *header,
                            const struct adm_row *first)
{
    uint32_t best_score = 0;
    uint32_t best_place = 0;
    enum adm_role best_role = ADM_ROLE_NONE;
    for (uint32_t place = 1; place <= header->count; place++) {
        struct adm_list_field value = adm_field_at(first, place);
        struct adm_record ignored;
        enum adm_role role = adm_role_of_heading(header->fields[place - 1]);
        bool named = role >= ADM_ROLE_OP && role <= ADM_ROLE_IS_READ;
        bool is_colour = value.length == 3 && memcmp(value.text, "RED", 3) == 0;
        bool holds_op =
            adm_read_op(value, &ignored) || (!is_colour && adm_read_opcode(value, &ignored));
        uint32_t score = 3 * holds_op + named + (named && is_readable(role, 0, value));
        if (score > best_score && columns->roles[place - 1] == ADM_ROLE_NONE) {
            best_score = score;
            best_place = place;
            best_role = holds_op ? ADM_ROLE_OP : role;
        }
    }
    if (best_place != 0) {
        assign(columns, best_place, best_role);
    }
}

/* A column that was left although it has words for both loads and stores; 0 if there is none. */
static uint32_t find_telling_column(const struct adm_columns *columns, struct adm_cursor rows)
{
    uint8_t seen[ADM_MAX_COLUMNS] = {0};
    struct adm_row row;
    for (int i = 0; i < SURVEYED_ROWS && adm_cursor_find_row(&rows, columns->separator, &row);
         i++) {
        for (uint32_t at = 0; at < row.count && at < columns->count; at++) {
            struct adm_record record;
            if (columns->roles[at] == ADM_ROLE_NONE && adm_is_letter(*row.fields[at].text) &&
                adm_read_any_op(row.fields[at], &record) && record.op <= ADAMEM_OP_STORE &&
                (seen[at] |= (uint8_t)(1 << record.op)) == 3) {
                return at + 1;
            }
        }
        adm_cursor_advance(&rows);
    }
    return 0;
}

bool adm_columns_from_header(struct adm_record_parser *parser, const struct adm_row *header,
                             struct adm_cursor rows)
{
    struct adm_columns *columns = &parser->columns;
    struct adm_row first;
    uint32_t unclear = 0;
    const char *problem = NULL;
    (void)adm_cursor_find_row(&rows, columns->separator, &first);
    columns->count = header->count;
    for (uint32_t place = 1; place <= header->count; place++) {
        char words[ADM_WORDS_BYTES];
        adm_field_words(header->fields[place - 1], words);
        enum adm_role role = adm_role_of_heading(header->fields[place - 1]);
        bool vital = role == ADM_ROLE_ADDRESS || role == ADM_ROLE_SIZE;
        if (vital && is_taken(columns, role)) {
            unclear = place;
            problem = "is a second column of addresses or of sizes";
        } else if (role == ADM_ROLE_SIZE && MENTIONS(words, "bit", " k", "words")) {
            unclear = place;
            problem = "is not in bytes, as sizes must be";
        } else if (role == ADM_ROLE_SM || role == ADM_ROLE_PC) {
            if (!is_taken(columns, role) &&
                has_readable_cell(role, columns->separator, place, rows)) {
                assign(columns, place, role);
            }
        } else if (vital || (role > ADM_ROLE_SIZE && !is_taken(columns, role))) {
            assign(columns, place, role);
        }
    }
    find_operations(columns, header, &first);
    enum adm_role advised = ADM_ROLE_NONE;
    if (unclear == 0 && !is_taken(columns, ADM_ROLE_OP)) {
        unclear = find_telling_column(columns, rows);
        problem = "seems to tell loads from stores, but its name does not say so";
        advised = ADM_ROLE_OP;
    }
    if (unclear == 0) {
        return true;
    }
    adm_advise_column(parser, unclear, advised);
    return adm_field_fail(parser, header->fields[unclear - 1], problem);
}
