/* The table of what each opcode does, and of what its modifiers mean. */
#ifndef ADM_SASS_SEMANTICS_H
#define ADM_SASS_SEMANTICS_H

#include "input/sass/compute/compute.h"

struct adm_semantics {
    const char *names; /* with a space on both sides of each */
    /* The results that may open its operands, in order: r for a register, p for a predicate. */
    const char *results;
    enum adm_behaviour behaviour;
    /* The types that hold unless a modifier names others. */
    enum adm_number_type integer;
    enum adm_number_type real;
    adm_compute *compute;
};

/*
 * Fills in the `behaviour`, `compute` and `modifiers` of an instruction from its mnemonic. Where
 * the opcode, or a modifier of one that computes, is not in the tables, it is ADM_DOES_UNKNOWN.
 */
const struct adm_semantics *adm_semantics_of(const char *mnemonic, size_t length,
                                             struct adm_instruction *instruction);
/* The type of the source operands, which decides how their signs and immediates are read. */
enum adm_number_type adm_source_type(const struct adm_instruction *instruction);

#endif
