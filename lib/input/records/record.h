/*
 * Traces without warps: one record a line. A parser reads lines that end in '\n' and changes none,
 * so that the same code tries a format on a file's start and then reads the file.
 */
#ifndef ADM_RECORD_H
#define ADM_RECORD_H

#include "input/reader/reader.h"
#include "support/scan.h"

enum { ADM_MAX_RECORD_BYTES = 4096, ADM_MAX_COLUMNS = 256 };

enum adm_record_kind {
    ADM_RECORD_NONE, /* a blank line, a comment, or the tracer's own text */
    ADM_RECORD_ACCESS,
    ADM_RECORD_AND_STORE, /* an access, then a store to `store_address` */
    ADM_RECORD_FETCH,
    ADM_RECORD_MAINTENANCE, /* Dinero's copy-back and invalidate */
    ADM_RECORD_FOREIGN      /* the traced program's output */
};

/* Arrives zeroed. */
struct adm_record {
    enum adm_record_kind kind;
    enum adamem_op op;
    uint32_t bytes;  /* 0 where the line gives none */
    bool odd;        /* the format allows this line, but its tools do not write such */
    bool unknown_op; /* a word that DRAMsim3 reads on for want of a better idea */
    uint64_t address;
    uint64_t store_address;
    uint64_t cycle;
};

/* Where an address list keeps things. A column's number counts from 1, and 0 is none. */
struct adm_columns {
    char separator;  /* ' ' is any run of blanks; 0 for a list without named columns */
    bool op_is_flag; /* the column says whether the access is a write */
    uint32_t count;
    uint32_t address;
    uint32_t op;
    uint32_t size;
};

struct adm_record_parser {
    uint32_t radix;   /* of addresses without 0x; 0 leaves it to the format */
    uint32_t dialect; /* of a format that has several: 0 until its first record decides */
    struct adm_columns columns;
    /* After a failure: what is wrong, worded to follow the text at `culprit` unless that is NULL.
     */
    const char *problem;
    const char *culprit;
    size_t culprit_length;
    bool refused; /* the line is certainly of this format, but cannot be simulated */
};

/* Gives a place in the line, at best its '\n', or NULL after a failure. */
typedef const char *adm_record_parse(struct adm_record_parser *parser, const char *line,
                                     struct adm_record *record);

adm_record_parse adm_parse_ramulator, adm_parse_dramsim3, adm_parse_din, adm_parse_lackey,
    adm_parse_address_row;

enum { ADM_RAMULATOR_DRAM = 1, ADM_RAMULATOR_CPU, ADM_RAMULATOR_LOAD_STORE };
enum { ADM_DIN_PLAIN = 1, ADM_DIN_EXTENDED };
enum { ADM_LACKEY_WITH_BANNER = 1 };

/* Notes a failure, at the word that starts at `word` (or NULL). */
void adm_record_blame(struct adm_record_parser *parser, const char *word, const char *problem);
/* Fills `error` from the parser's failure. */
void adm_record_set_error(const struct adm_record_parser *parser, const char *name, uint64_t line,
                          struct adamem_error *error);

/* ---- Address lists ---- */

struct adm_field {
    const char *text; /* without blanks or quotes around it */
    size_t length;
};

struct adm_row {
    uint32_t count; /* 0 for a blank row or a comment */
    struct adm_field fields[ADM_MAX_COLUMNS];
};

/* Splits a line, as adm_record_parse does. A `separator` of 0 is any run of blanks, ',' and ';'. */
const char *adm_split_row(struct adm_record_parser *parser, const char *line, char separator,
                          struct adm_row *row);
/* adm_parse_address_row() without its fast path. */
adm_record_parse adm_parse_any_row;
/* Whether it is a word such as "R" or "store"; if so, sets the record's kind and operation. */
bool adm_read_op(struct adm_field field, struct adm_record *record);
/* The field of a row that holds its address; NULL if none does. */
const struct adm_field *adm_address_field(const struct adm_columns *columns,
                                          const struct adm_row *row);

/* What the start of an address list shows. */
struct adm_list_layout {
    struct adm_record_parser parser; /* `problem` is set if the list cannot be read */
    uint64_t problem_line;
    const char *rows;        /* in the prefix */
    bool starts_with_number; /* where the first row should have its address */
    bool has_heading;        /* of a lone column of addresses */
    uint64_t lines_above_rows;
    char notes[512]; /* what was concluded, for the user */
};

void adm_survey_list(const struct adm_prefix *prefix, uint32_t radix,
                     struct adm_list_layout *layout);

/* ---- Telling the formats apart ---- */

enum adm_record_format {
    ADM_FORMAT_RAMULATOR,
    ADM_FORMAT_DRAMSIM3,
    ADM_FORMAT_DIN,
    ADM_FORMAT_LACKEY,
    ADM_FORMAT_ADDRESSES,
    ADM_RECORD_FORMATS
};

enum adm_match adm_record_match(enum adm_record_format format, const struct adm_prefix *prefix);
/* Whether every line is just as Ramulator's DRAM traces are, which is also an address list. */
bool adm_is_ramulator_dram(const struct adm_prefix *prefix);

#endif
