/* The text of one instruction, taken apart: "@!P0 LDG.E R4, desc[UR4][R2.64+0x10]". */
#ifndef ADM_SASS_OPERANDS_H
#define ADM_SASS_OPERANDS_H

#include "input/sass/compute/instruction.h"
#include "input/sass/listing/listing.h"

#define ADM_MAX_TEXT_OPERANDS 12

enum adm_operand_kind {
    ADM_OPERAND_OTHER, /* such as a texture's shape, or a special register that is not known */
    ADM_OPERAND_REGISTER,
    ADM_OPERAND_PREDICATE,
    ADM_OPERAND_ALL_PREDICATES, /* PR, UPR */
    ADM_OPERAND_INTEGER,
    ADM_OPERAND_REAL,
    ADM_OPERAND_CONSTANT,
    ADM_OPERAND_ADDRESS,
    ADM_OPERAND_LABEL,
    ADM_OPERAND_SPECIAL,
    ADM_OPERAND_SCOREBOARD
};

struct adm_text_operand {
    enum adm_operand_kind kind;
    uint32_t number; /* of a register, predicate, special register or scoreboard */
    uint64_t integer;
    double real;
    struct adm_address address; /* also a constant's */
    const struct adm_label *label;
    uint8_t shifts[2];
    uint8_t comparison; /* of a lane mask */
    bool is_negated;    /* - */
    bool is_inverted;   /* ~ or ! */
    bool is_absolute;
    bool is_reused;
};

struct adm_instruction_text {
    struct adm_condition guard;
    const char *mnemonic;
    size_t mnemonic_length;
    struct adm_text_operand operands[ADM_MAX_TEXT_OPERANDS];
    uint32_t operand_count;
    const char *targets; /* the labels of a jump table, with commas between them; or NULL */
};

/* Gives NULL, or the place that it could not read. Labels are looked up in `listing`. */
const char *adm_instruction_text_read(const struct adm_listing *listing, const char *at,
                                      struct adm_instruction_text *text);

#endif
