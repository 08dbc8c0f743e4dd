/*
 * What an array holds before any kernel runs: a formula, a table from a list or a file, or nothing.
 * Values are worked out when a load needs them, so only a table takes memory.
 */
#ifndef ADM_KERNEL_CONTENTS_H
#define ADM_KERNEL_CONTENTS_H

#include "input/kernel/execute/number.h"

#define ADM_MAX_DIMENSIONS 4

struct adm_formula;

/* An element is one scalar, or the components of a vector. */
struct adm_contents {
    enum adm_number_type type; /* of a scalar */
    uint32_t components;
    uint32_t dimensions;
    int64_t extents[ADM_MAX_DIMENSIONS];
    int64_t strides[ADM_MAX_DIMENSIONS]; /* in bytes */
    int64_t address;
    uint64_t bytes;
    bool holds_pointers; /* an integer stands for the address of that element of this array */

    const struct adm_formula *formula; /* of the indices; it gives every component */
    const uint8_t *table;              /* scalars without gaps; zeros follow the last */
    uint64_t table_count;
    bool has_fractions; /* in the table */
};

static inline uint32_t adm_scalar_bytes(const struct adm_contents *contents)
{
    return adm_type_bits(contents->type) / 8;
}

static inline uint64_t adm_scalar_count(const struct adm_contents *contents)
{
    uint64_t count = contents->components;
    for (uint32_t i = 0; i < contents->dimensions; i++) {
        count *= (uint64_t)contents->extents[i];
    }
    return count;
}

/*
 * Writes a part of an array, as a struct adm_buffer's `fill` does. Without contents, integers are
 * zero, and other numbers are in (0, 1] and follow from their addresses.
 */
void adm_contents_fill(const void *context, uint64_t offset, size_t bytes, uint8_t *out);
/* The whole number that a table has at a byte of its array; 0 where it has none. */
int64_t adm_contents_look_up(const struct adm_contents *contents, int64_t offset);

#endif
