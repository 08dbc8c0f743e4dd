/*
 * One kernel of a listing, decoded once for all its launches. Each instruction has two sides: what
 * it computes, for the executor, and the operation that the timing model issues.
 */
#ifndef ADM_SASS_KERNEL_H
#define ADM_SASS_KERNEL_H

#include "input/sass/compute/instruction.h"
#include "input/sass/listing/listing.h"

#define ADM_KERNEL_MAX_INSTRUCTIONS (1 << 18)

struct adm_kernel {
    const struct adm_listing *listing;
    const struct adm_label *label;
    const char *name; /* demangled */
    uint32_t count;
    /* One more than `count` of each: a warp that runs past the end meets a trap. */
    struct adm_instruction *instructions;
    struct adamem_operation *operations;
    uint32_t register_slots; /* it uses none from here on */
    bool has_calls;
    bool has_computed_barriers; /* whose number or thread count is in a register */
    bool has_named_barriers;    /* any but __syncthreads(): warps may wait at different ones */
};

/* All of it comes from `memory`. Messages name the listing's line. */
enum adamem_status adm_kernel_decode(struct adm_kernel *kernel, const struct adm_listing *listing,
                                     const struct adm_label *label, struct adm_arena *memory,
                                     struct adamem_error *error);

static inline const struct adm_statement *adm_kernel_statement(const struct adm_kernel *kernel,
                                                               uint32_t index)
{
    size_t first = kernel->label->section->first_statement;
    return &kernel->listing->statements.items[first + adm_min(index, kernel->count - 1)];
}

/* An instruction's text from its mnemonic on. */
const char *adm_kernel_text(const struct adm_kernel *kernel, uint32_t index);

#endif
