/*
 * The part of an Accel-Sim instruction line that is the same at each execution:
 *
 *   [block and warp] [line] PC mask n [destinations] opcode n [sources] width | addresses ...
 *                    ^------- the form, in which only the mask varies -------^
 */
#ifndef ADM_ACCEL_SIM_FORM_H
#define ADM_ACCEL_SIM_FORM_H

#include <adamem/run.h>

#define ADM_MASK_DIGITS 8
#define ADM_MAX_OPCODE_BYTES 127

/* What follows the form, and what becomes of the line. */
enum adm_form_kind {
    ADM_FORM_PLAIN,   /* nothing that matters */
    ADM_FORM_MARKER,  /* no instruction at all */
    ADM_FORM_UNKNOWN, /* perhaps addresses, of an opcode that is not known */
    ADM_FORM_IGNORED, /* the same, of a cache control that is not modelled */
    ADM_FORM_WIDE,    /* global addresses of 32 bytes each */
    ADM_FORM_GLOBAL,  /* addresses, as they are */
    ADM_FORM_OFFSETS, /* shared or local addresses */
    ADM_FORM_GENERIC, /* addresses that say their own space */
    ADM_FORM_ASYNC,   /* either half of an LDGSTS */
    ADM_FORM_BULK     /* a TMA copy's list */
};

struct adm_form {
    struct adamem_operation operation; /* its `text` is `opcode` */
    enum adm_form_kind kind;
    bool has_addresses;
    uint8_t second_destination; /* of a wide load, or ADAMEM_REGISTERS */
    uint32_t mask;
    uint32_t lanes;   /* those whose addresses count */
    uint32_t columns; /* the numbers before the PC, the source line included */
    const char *start;
    const char *mask_at;
    const char *end;
    char opcode[ADM_MAX_OPCODE_BYTES + 1];
};

/*
 * Decodes a line from its start. The column before the PC is the source line if `source_lines` is
 * set and more than `key_columns` are there. Gives NULL, or the field that is missing or wrong.
 */
const char *adm_form_decode(const char *line, bool source_lines, uint32_t key_columns,
                            struct adm_form *form);

#endif
