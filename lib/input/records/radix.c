/* Whether the numbers without 0x in an address list are hexadecimal or decimal. */
#include "input/records/list.h"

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

static void weigh(struct evidence *seen, struct adm_list_field field)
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

#define DECIMAL(reason) "Addresses without 0x are decimal, as " reason " (--radix)."

/* Why the addresses must be decimal, or NULL. */
static const char *reason_for_decimal(const struct evidence *seen)
{
    uint32_t busy_places = 0;
    for (size_t place = 0; place < ADM_COUNT(seen->digits); place++) {
        busy_places += adm_popcount(seen->digits[place]) >= 9;
    }
    bool only_decimals_align = !seen->unaligned[0] && seen->unaligned[1];
    return seen->doubtful || !seen->ambiguous ? NULL
           : seen->prefixed                   ? DECIMAL("others have 0x")
           : seen->point                      ? DECIMAL("some end in .0")
           : seen->too_long_for_hex           ? DECIMAL("in hexadecimal they would exceed 52 bits")
           : busy_places >= 2                 ? DECIMAL("their digits run to 9 and never to a-f")
           : only_decimals_align              ? DECIMAL("only then are all multiples of 4")
                                              : NULL;
}

void adm_find_radix(struct adm_list_layout *layout)
{
    struct adm_record_parser *parser = &layout->parser;
    struct adm_columns *columns = &parser->columns;
    struct evidence addresses = {0};
    struct evidence pcs = {0};
    struct adm_row row;
    if (parser->radix != 0 && columns->places[ADM_ROLE_PC] == 0) {
        return;
    }
    for (struct adm_cursor cursor = layout->rows;
         adm_cursor_find_row(&cursor, columns->separator, &row); adm_cursor_advance(&cursor)) {
        struct adm_list_field pc = adm_field_at(&row, columns->places[ADM_ROLE_PC]);
        pc.length -= pc.length > 0 && pc.text[pc.length - 1] == ':';
        weigh(&pcs, pc);
        weigh(&addresses, adm_address_field(columns, &row));
    }
    if (parser->radix == 0 && addresses.letters) {
        parser->radix = 16;
        layout->radix_note = "Addresses without 0x are hexadecimal, as some have the digits a-f.";
    } else if (parser->radix == 0 && (layout->radix_note = reason_for_decimal(&addresses))) {
        parser->radix = 10;
    }
    /* A PC only names an instruction, so a wrong radix would change no result. */
    columns->pc_radix = pcs.doubtful || parser->radix == 16 ? 16 : 10;
}
