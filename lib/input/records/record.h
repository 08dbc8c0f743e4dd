/*
 * Traces without warps: one record a line. A parser reads lines that end in '\n' and changes none,
 * so that the same code tries a format on a file's start and then reads the file.
 */
#ifndef ADM_RECORD_H
#define ADM_RECORD_H

#include "input/reader/reader.h"
#include "support/scan.h"

enum {
    ADM_MAX_RECORD_BYTES = 1 << 24,
    ADM_MAX_UNNAMED_BYTES = 4096, /* a larger number that nothing calls a size may be an address */
    ADM_MAX_COLUMNS = 256,
    ADM_MAX_SMS = 1024
};
#define ADM_SIZE_RANGE "from 1 byte to 16 MiB"

enum adm_record_kind {
    ADM_RECORD_NONE, /* a blank line, a comment, or the tracer's own text */
    ADM_RECORD_ACCESS,
    ADM_RECORD_AND_STORE, /* an access, then a store to `store_address` */
    ADM_RECORD_FETCH,
    ADM_RECORD_MAINTENANCE, /* Dinero's copy-back and invalidate */
    ADM_RECORD_NOT_GLOBAL,  /* an access to shared or local memory */
    ADM_RECORD_FOREIGN      /* the traced program's output */
};

/* Arrives zeroed. */
struct adm_record {
    enum adm_record_kind kind;
    enum adamem_op op;
    uint32_t bytes;  /* 0 where the line gives none */
    bool odd;        /* the format allows this line, but its tools do not write such */
    bool unknown_op; /* a word that DRAMsim3 reads on for want of a better idea */
    uint8_t cache;   /* enum adamem_cache_flag */
    uint16_t sm;
    uint16_t time_ps; /* the fraction of a time in nanoseconds */
    uint64_t time;    /* in cycles or nanoseconds */
    uint64_t address;
    uint64_t store_address;
    uint64_t pc;
};

/* What a column of an address list holds. */
enum adm_role {
    ADM_ROLE_NONE,
    ADM_ROLE_ADDRESS,
    ADM_ROLE_OP,
    ADM_ROLE_IS_WRITE,
    ADM_ROLE_IS_READ,
    ADM_ROLE_SIZE,
    ADM_ROLE_SM,
    ADM_ROLE_TIME_NS,
    ADM_ROLE_CYCLE,
    ADM_ROLE_PC,
    ADM_ROLES
};

struct adm_columns {
    uint32_t count; /* 0 for a list whose rows are not in fixed columns */
    char separator; /* ' ' is any run of blanks, and 0 any run of blanks, ',' and ';' */
    uint32_t pc_radix;
    uint8_t roles[ADM_MAX_COLUMNS]; /* enum adm_role */
    uint16_t places[ADM_ROLES];     /* of each role's column, counted from 1; 0 for none */
};

struct adm_record_parser {
    uint32_t radix;   /* of addresses without 0x; 0 leaves it to the format */
    uint32_t dialect; /* of a format that has several: 0 until its first record decides */
    struct adm_columns columns;
    /* What long operation words such as "LDG.E.128" meant, as they are slow to decode. */
    struct adm_known_word {
        uint64_t hash;
        struct adm_record meaning;
    } known_words[16];

    /* After a failure: what is wrong, worded to follow the text at `culprit`. */
    const char *problem;
    const char *culprit;
    size_t culprit_length;
    char advice[256]; /* the --columns that would settle it, or empty */
    bool refused;     /* the line is certainly of this format, but cannot be simulated */
};

/* Gives a place in the line, at best its '\n', or NULL after a failure. */
typedef const char *adm_record_parse(struct adm_record_parser *parser, const char *line,
                                     struct adm_record *record);

adm_record_parse adm_parse_ramulator, adm_parse_dramsim3, adm_parse_din, adm_parse_lackey,
    adm_parse_pinatrace, adm_parse_address_row;

enum { ADM_RAMULATOR_DRAM = 1, ADM_RAMULATOR_CPU, ADM_RAMULATOR_LOAD_STORE };
enum { ADM_DIN_PLAIN = 1, ADM_DIN_EXTENDED };
enum { ADM_LACKEY_WITH_BANNER = 1 };

/* Fills `error` from the parser's failure. */
void adm_record_set_error(const struct adm_record_parser *parser, const char *name, uint64_t line,
                          struct adamem_error *error);

/* ---- Telling the formats apart ---- */

enum adm_record_format {
    ADM_FORMAT_RAMULATOR,
    ADM_FORMAT_DRAMSIM3,
    ADM_FORMAT_DIN,
    ADM_FORMAT_LACKEY,
    ADM_FORMAT_PINATRACE,
    ADM_FORMAT_ADDRESSES,
    ADM_RECORD_FORMATS
};

enum adm_match adm_record_match(enum adm_record_format format, const struct adm_prefix *prefix);
/* Whether every line is just as Ramulator's DRAM traces are, which is also an address list. */
bool adm_is_ramulator_dram(const struct adm_prefix *prefix);
/* The same for DRAMsim3's traces. */
bool adm_is_dramsim3(const struct adm_prefix *prefix);

#endif
