/* Finds the element that holds a byte, and then its value. */
#include "input/kernel/execute/contents.h"

#include "input/kernel/execute/formula.h"
#include "support/bits.h"

#define WIDEST_ELEMENT_BYTES 16
/* Seeded values are multiples of one over this, which a float holds exactly. */
#define SEEDED_STEPS (1 << 24)

struct element {
    int64_t indices[ADM_MAX_DIMENSIONS];
    uint64_t number; /* in row-major order */
    uint64_t offset;
    bool exists; /* and is not the padding of a row */
};

static struct element element_at(const struct adm_contents *contents, uint64_t offset)
{
    struct element element = {.exists = true};
    for (uint32_t i = 0; i < contents->dimensions; i++) {
        uint64_t stride = (uint64_t)contents->strides[i], extent = (uint64_t)contents->extents[i];
        uint64_t index = (offset - element.offset) / stride;
        element.indices[i] = (int64_t)index;
        element.number = element.number * extent + index;
        element.offset += index * stride;
        element.exists &= index < extent;
    }
    return element;
}

static uint64_t table_bits(const struct adm_contents *contents, uint64_t scalar)
{
    uint32_t bytes = adm_scalar_bytes(contents);
    return scalar < contents->table_count
               ? adm_little_endian(contents->table + scalar * bytes, bytes)
               : 0;
}

static uint64_t scalar_bits(const struct adm_contents *contents, const struct element *element,
                            uint32_t component)
{
    uint64_t scalar = element->number * contents->components + component;
    struct adm_number value = {0};
    if (contents->formula) {
        value = adm_formula_value(contents->formula, element->indices);
    } else if (!contents->table && adm_is_real(contents->type)) {
        uint64_t step = adm_mix((uint64_t)contents->address + scalar) % SEEDED_STEPS;
        value = adm_real_number((double)(step + 1) / SEEDED_STEPS);
    } else if (contents->table && contents->holds_pointers) {
        value.integer = (int64_t)table_bits(contents, scalar);
    } else {
        return table_bits(contents, scalar);
    }
    if (contents->holds_pointers) {
        return (uint64_t)contents->address +
               adm_number_bits(value, ADM_U64) *
                   (uint64_t)contents->strides[contents->dimensions - 1];
    }
    return adm_number_bits(value, contents->type);
}

void adm_contents_fill(const void *context, uint64_t offset, size_t bytes, uint8_t *out)
{
    const struct adm_contents *contents = context;
    const uint32_t scalar_bytes = adm_scalar_bytes(contents);
    const uint64_t stride = (uint64_t)contents->strides[contents->dimensions - 1];
    const uint64_t element_bytes = (uint64_t)scalar_bytes * contents->components;
    for (uint64_t at = offset, end = offset + bytes; at < end;) {
        struct element element = element_at(contents, at);
        uint64_t from = adm_max(element.offset, offset);
        uint64_t to = adm_min(element.offset + element_bytes, end);
        if (element.exists && from < to) {
            uint8_t data[WIDEST_ELEMENT_BYTES];
            for (uint32_t i = 0; i < contents->components; i++) {
                adm_put_little_endian(data + (size_t)i * scalar_bytes, scalar_bytes,
                                      scalar_bits(contents, &element, i));
            }
            memcpy(out + (from - offset), data + (from - element.offset), (size_t)(to - from));
        }
        /* A row's padding need not be a whole stride long. */
        at = element.exists ? element.offset + stride : at + 1;
    }
}

int64_t adm_contents_look_up(const struct adm_contents *contents, int64_t offset)
{
    struct element element = element_at(contents, (uint64_t)offset);
    uint64_t component = ((uint64_t)offset - element.offset) / adm_scalar_bytes(contents);
    if (!element.exists || component >= contents->components) {
        return 0;
    }
    uint64_t bits = table_bits(contents, element.number * contents->components + component);
    return (int64_t)adm_number_bits(adm_number_of_bits(bits, contents->type), ADM_S64);
}
