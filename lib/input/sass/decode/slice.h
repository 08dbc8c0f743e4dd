/*
 * Finds the instructions whose results can reach an address, an access's predicate or a branch.
 * Only those are executed; the rest are just issued. In a matrix product that leaves out all the
 * arithmetic on the matrices, and with it every value in memory.
 */
#ifndef ADM_SASS_SLICE_H
#define ADM_SASS_SLICE_H

#include "input/sass/decode/kernel.h"

enum adm_role {
    ADM_ROLE_ISSUE,   /* nothing needs its result */
    ADM_ROLE_ADDRESS, /* an access of whose data nothing is needed */
    ADM_ROLE_EXECUTE
};

/* Global memory is given as sets of origins (origins.h). */
struct adm_slice {
    /* Set by the caller. */
    uint64_t pointers; /* the origins that hold a pointer in this launch */
    uint64_t wanted;   /* those whose arrays some load needs, here or in a later launch */
    uint8_t *roles;    /* enum adm_role, for each instruction and the trap after them; zeroed */

    /* What the executed instructions do. All of these only grow from call to call. */
    uint64_t read; /* origins */
    bool reads[ADAMEM_SPACE_LOCAL + 1];
    bool writes_global;
    bool has_block_vote;
    bool uses_stand_in; /* for a tensor instruction's result */
};

/* False without memory. */
bool adm_slice_kernel(struct adm_slice *slice, const struct adm_kernel *kernel);

#endif
