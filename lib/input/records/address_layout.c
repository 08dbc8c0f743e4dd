/* Finds an address list's title, its header and its first row. */
#include "input/records/list.h"

enum { MAX_TITLE_ROWS = 32 };

/* A lone "hex" or "dec" heads a column of addresses, though the latter is also a number. */
static bool names_a_radix(const struct adm_row *row)
{
    char words[ADM_WORDS_BYTES];
    adm_field_words(adm_field_at(row, 1), words);
    return row->count == 1 && words[1] != '\0' &&
           strstr(" hex | hexadecimal | dec | decimal ", words) != NULL;
}

static bool names(const struct adm_row *row, enum adm_role role)
{
    bool found = false;
    for (uint32_t i = 0; i < row->count; i++) {
        found |= adm_role_of_heading(row->fields[i]) == role;
    }
    return found;
}

static void take_radix(struct adm_record_parser *parser, struct adm_list_field heading)
{
    char words[ADM_WORDS_BYTES];
    adm_field_words(heading, words);
    bool hex = strstr(words, "hex") != NULL;
    if (parser->radix == 0 && hex != (strstr(words, " dec ") || strstr(words, " decimal "))) {
        parser->radix = hex ? 16 : 10;
    }
}

/* Splits a header and the row after it, and gives their separator. */
static char split_both(struct adm_cursor cursor, struct adm_row *header, struct adm_row *first)
{
    char separator = adm_separator_of(cursor.at);
    (void)adm_cursor_find_row(&cursor, separator, header);
    if (cursor.at < cursor.end) {
        adm_cursor_advance(&cursor);
    }
    /* Columns that are lined up with tabs have runs of them. */
    if (adm_cursor_find_row(&cursor, separator, first) && separator == '\t' &&
        first->count > header->count) {
        separator = ' ';
        (void)adm_cursor_find_row(&cursor, separator, first);
    }
    return separator;
}

/* Takes the line at the cursor as the header if it is one; a lone name is only a title. */
static void try_header(struct adm_list_layout *layout, struct adm_cursor cursor, uint32_t radix)
{
    struct adm_row header;
    struct adm_row first;
    char separator = split_both(cursor, &header, &first);
    if (!names(&header, ADM_ROLE_ADDRESS) && !names_a_radix(&header)) {
        return;
    }
    *layout = (struct adm_list_layout){
        .parser.radix = radix, .problem_line = cursor.line, .rows = cursor};
    struct adm_record_parser *parser = &layout->parser;
    adm_cursor_advance(&layout->rows);
    if (header.count > 1 && (separator != ' ' || first.count == header.count)) {
        layout->header = header;
        parser->columns.separator = separator;
        (void)adm_columns_from_header(parser, &header, layout->rows);
        take_radix(parser, adm_address_field(&parser->columns, &header));
    } else {
        layout->has_heading = header.count == 1;
        const struct adm_list_field *last = &header.fields[header.count - 1];
        size_t length = (size_t)(last->text - header.fields[0].text) + last->length;
        take_radix(parser, (struct adm_list_field){header.fields[0].text, length});
    }
}

static bool has_only_letters(const struct adm_row *row)
{
    for (uint32_t i = 0; i < row->count; i++) {
        for (size_t at = 0; at < row->fields[i].length; at++) {
            if (!adm_is_letter(row->fields[i].text[at])) {
                return false;
            }
        }
    }
    return true;
}

/* Whether a row was meant as data, readable or not: such a row must not pass for a title. */
static bool resembles_data(const struct adm_columns *columns, const struct adm_row *row)
{
    struct adm_record record;
    struct adm_list_field address = adm_address_field(columns, row);
    uint64_t value;
    bool found = address.length > 0 &&
                 (adm_is_digit(address.text[address.text[0] == '-']) ||
                  adm_scan_radix(address.text, 16, &value) == address.text + address.length);
    for (uint32_t i = 0; i < row->count && (row->count <= 3 || columns->count > 0); i++) {
        found |= adm_has_0x(row->fields[i].text) ||
                 (columns->count == 0 && adm_read_op(row->fields[i], &record));
    }
    return found && !has_only_letters(row); /* "Load test" */
}

static bool is_data(const struct adm_columns *columns, const char *line, struct adm_record *record)
{
    struct adm_record_parser parser = {.radix = 16, .columns = *columns};
    *record = (struct adm_record){0};
    return adm_parse_address_row(&parser, line, record) != NULL;
}

/* Under "id,value", nothing says that "1,1024" is an address and its size. */
static void check_title(struct adm_list_layout *layout, struct adm_cursor title)
{
    struct adm_row headings;
    struct adm_row first;
    struct adm_record record;
    if (split_both(title, &headings, &first) == ' ' || first.count != headings.count) {
        return;
    }
    struct adm_cursor rows = layout->rows;
    if (!adm_cursor_find_row(&rows, 0, &first)) {
        return;
    }
    (void)is_data(&layout->parser.columns, rows.at, &record);
    if (record.bytes != 0 && !names(&headings, ADM_ROLE_SIZE) && has_only_letters(&headings)) {
        layout->problem_line = title.line;
        (void)adm_field_fail(&layout->parser, headings.fields[0],
                             "starts a header that does not say which column holds what; name one "
                             "'address', and any sizes 'size'");
        adm_advise_by_row(&layout->parser, &first);
    }
}

/* The last header before the first row of data wins. Without one, leading text is a title. */
static void find_rows(struct adm_list_layout *layout, struct adm_cursor cursor)
{
    const struct adm_columns none = {0};
    uint32_t radix = layout->parser.radix;
    struct adm_row row;
    struct adm_record record;
    struct adm_cursor start = cursor;
    struct adm_cursor title = {0};
    bool in_title = true;
    for (int tried = 0; tried < MAX_TITLE_ROWS && adm_cursor_find_row(&cursor, 0, &row); tried++) {
        if (is_data(&none, cursor.at, &record) && !names_a_radix(&row)) {
            break;
        }
        try_header(layout, cursor, radix);
        in_title = in_title && !resembles_data(&none, &row);
        title = in_title ? cursor : title;
        adm_cursor_advance(&cursor);
        start = in_title ? cursor : start;
    }
    if (layout->rows.at == NULL) {
        layout->rows = start;
        if (title.at != NULL) {
            check_title(layout, title);
            layout->title_lines = start.line - 1;
        }
    }
}

/* The line's own separator, unless only a mix of them gives enough fields, as in "L 10,4". */
static void fit_columns(struct adm_columns *columns, struct adm_cursor cursor, struct adm_row *row)
{
    uint32_t named = columns->count;
    (void)adm_cursor_find_row(&cursor, 0, row);
    uint32_t loose_count = row->count;
    columns->separator = adm_separator_of(cursor.at);
    (void)adm_cursor_find_row(&cursor, columns->separator, row);
    if (loose_count == named && (row->count < named || columns->separator == '\t')) {
        columns->separator = 0;
        (void)adm_cursor_find_row(&cursor, 0, row);
    }
    columns->count = (uint32_t)adm_max(named, row->count);
}

/* With the user's columns, all that precedes the first row of data is a title and a header. */
static void find_given_rows(struct adm_list_layout *layout, struct adm_cursor cursor)
{
    struct adm_record_parser *parser = &layout->parser;
    const struct adm_columns given = parser->columns;
    struct adm_cursor header = {0};
    struct adm_row row;
    struct adm_record record;
    layout->rows = cursor;
    for (int tried = 0; tried < MAX_TITLE_ROWS && adm_cursor_find_row(&cursor, 0, &row); tried++) {
        struct adm_columns columns = given;
        fit_columns(&columns, cursor, &row);
        if (resembles_data(&columns, &row) ||
            (is_data(&columns, cursor.at, &record) && !names_a_radix(&row))) {
            parser->columns = columns;
            layout->rows = cursor;
            break;
        }
        header = cursor;
        adm_cursor_advance(&cursor);
    }
    if (header.at == NULL || layout->rows.line <= header.line) {
        return;
    }
    char separator = split_both(header, &layout->header, &row);
    if (layout->header.count >= row.count && layout->header.count >= given.count &&
        row.count >= given.places[ADM_ROLE_ADDRESS] && separator != ' ') {
        parser->columns.separator = separator;
        parser->columns.count = layout->header.count;
    }
    if (layout->header.count == parser->columns.count) {
        take_radix(parser, adm_address_field(&parser->columns, &layout->header));
    } else {
        layout->header.count = 0;
        layout->title_lines = header.line;
    }
}

void adm_survey_list(const struct adm_prefix *prefix, const struct adm_record_parser *given,
                     struct adm_list_layout *layout)
{
    struct adm_cursor cursor = {prefix->text, prefix->text + prefix->bytes, 1};
    *layout = (struct adm_list_layout){.parser = *given};
    (given->columns.count > 0 ? find_given_rows : find_rows)(layout, cursor);
    const struct adm_columns *columns = &layout->parser.columns;
    struct adm_row row;
    cursor = layout->rows;
    (void)adm_cursor_find_row(&cursor, columns->separator, &row);
    layout->starts_with_number = adm_is_digit(*adm_address_field(columns, &row).text);
}
