/*
 * The parts of the reader for address lists. A list's start is surveyed once, for its title, its
 * columns and its radix. Then each row is split into fields, and those are read by their column or,
 * where there are no fixed columns, by what they look like.
 */
#ifndef ADM_RECORDS_LIST_H
#define ADM_RECORDS_LIST_H

#include "input/records/record.h"
#include "support/bits.h"
#include "support/text.h"

/* ---- fields.c ---- */

struct adm_list_field {
    const char *text; /* without blanks or quotes around it */
    size_t length;
};

struct adm_row {
    uint32_t count; /* 0 for a blank row or a comment */
    struct adm_list_field fields[ADM_MAX_COLUMNS];
};

/* A place among the lines of a file's start. */
struct adm_cursor {
    const char *at;
    const char *end;
    uint64_t line; /* the number of the line at `at` */
};

/* Notes a failure in the parser, and gives false. */
bool adm_field_fail(struct adm_record_parser *parser, struct adm_list_field field,
                    const char *problem);
/* The field at a place that counts from 1; an empty one if the row has none there. */
struct adm_list_field adm_field_at(const struct adm_row *row, uint32_t place);
/* Splits a line, as adm_record_parse does. */
const char *adm_split_row(struct adm_record_parser *parser, const char *line, char separator,
                          struct adm_row *row);
/* A semicolon if the line has one, or else a comma, a tab or a blank. */
char adm_separator_of(const char *line);
/* Stops at the next row that holds anything; false if there is none. */
bool adm_cursor_find_row(struct adm_cursor *cursor, char separator, struct adm_row *row);
void adm_cursor_advance(struct adm_cursor *cursor);

enum { ADM_WORDS_BYTES = 64 };
/* The words of a name in lower case, with a blank on both sides of each: " is write ". */
void adm_field_words(struct adm_list_field field, char words[ADM_WORDS_BYTES]);

/* ---- operation_words.c. If the field names an operation, these set it in the record. ---- */

/* A word such as "R" or "store", which is taken for an operation wherever it stands. */
bool adm_read_op(struct adm_list_field field, struct adm_record *record);
/* A memory instruction of SASS, such as "LDG.E.64". */
bool adm_read_opcode(struct adm_list_field field, struct adm_record *record);
/* Those, and what means an operation only in a column of them: "D", "ld.global", "WriteReq". */
bool adm_read_any_op(struct adm_list_field field, struct adm_record *record);

/* ---- address_rows.c ---- */

/* Reads a field of a fixed column into the record. */
bool adm_read_cell(struct adm_record_parser *parser, enum adm_role role,
                   struct adm_list_field field, struct adm_record *record);
/* adm_parse_address_row() without its fast path. */
adm_record_parse adm_parse_any_row;
/* The field of a row that holds its address. */
struct adm_list_field adm_address_field(const struct adm_columns *columns,
                                        const struct adm_row *row);

/* ---- columns.c ---- */

const char *adm_role_name(enum adm_role role);
/* What a column of this name is for, before its values are seen. */
enum adm_role adm_role_of_heading(struct adm_list_field heading);
/* Reads a list of roles such as "pc,op,address,-". */
enum adamem_status adm_columns_parse(const char *text, struct adm_columns *columns,
                                     struct adamem_error *error);
/* Fills the parser's columns from a header and the rows after it. False after a failure. */
bool adm_columns_from_header(struct adm_record_parser *parser, const struct adm_row *header,
                             struct adm_cursor rows);
/* After a failure, fills the parser's advice: its columns, but with `role` at `place`. */
void adm_advise_column(struct adm_record_parser *parser, uint32_t place, enum adm_role role);
/* The same for a list without fixed columns, by what the row's fields look like. */
void adm_advise_by_row(struct adm_record_parser *parser, const struct adm_row *row);

/* ---- address_layout.c and radix.c ---- */

/* What the start of an address list shows. */
struct adm_list_layout {
    struct adm_record_parser parser; /* `problem` is set if the list cannot be read */
    uint64_t problem_line;
    struct adm_cursor rows;
    struct adm_row header;   /* of fixed columns; it may be empty */
    bool has_heading;        /* of a lone column of addresses */
    bool starts_with_number; /* where the first row should have its address */
    uint64_t title_lines;
    const char *radix_note; /* why the radix is what it is, or NULL */
};

/* `given` has the radix and the columns that the user gave, if any. */
void adm_survey_list(const struct adm_prefix *prefix, const struct adm_record_parser *given,
                     struct adm_list_layout *layout);
/* Sets the radix of addresses without 0x if it is not set and the rows decide it, and that of PCs.
 */
void adm_find_radix(struct adm_list_layout *layout);

#endif
