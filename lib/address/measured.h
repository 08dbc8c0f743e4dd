/* The measured slice and DRAM functions, in the form that map_desc.h describes. */
#ifndef ADM_MEASURED_H
#define ADM_MEASURED_H

#include "address/divisor.h"
#include "address/map_desc.h"
#include "address/parity.h"

#define ADM_MAX_DIGITS 16
#define ADM_MAX_SLICE_TABLE 256

/* One list of masks, among all those whose parities are looked up together. */
struct adm_field {
    uint32_t first;
    uint32_t count;
    uint32_t ones;
};

struct adm_slice_entry {
    uint16_t slice; /* within the group of controllers */
    uint16_t rank;  /* how many earlier entries of the slice table name the same slice */
};

struct adm_measured {
    uint32_t block_shift;
    uint32_t digit_offset;
    uint32_t group_slices;
    uint32_t entries_per_slice;
    struct adm_field position, controller, slice, line, row, column;
    struct adm_divisor digits;
    struct adm_divisor cycle; /* the slices repeat after so many values of n */
    uint8_t digit_of[ADM_MAX_DIGITS];
    uint64_t masks[ADM_MAX_PARITIES];
    struct adm_parity parity;
    /* The digit, the table and the rotation in one look-up, by n mod cycle and the slice bits. */
    struct adm_slice_entry entries[ADM_MAX_DIGITS * ADM_MAX_SLICE_TABLE];
};

/* Whether the keys make sense in themselves, whatever the geometry. */
enum adamem_status adm_measured_check(const struct adm_measured_desc *desc,
                                      struct adamem_error *error);
/* The rest take a descriptor that has been checked. */
void adm_measured_init(struct adm_measured *measured, const struct adm_measured_desc *desc);
uint64_t adm_measured_controllers(const struct adm_measured_desc *desc);
uint64_t adm_measured_slices(const struct adm_measured_desc *desc);
/* Whether these two lists, with the position's and controller's, tell a block's lines apart. */
bool adm_measured_is_one_to_one(const struct adm_measured_desc *desc, uint32_t line_bytes,
                                struct adm_list high, struct adm_list low);

static inline uint32_t adm_field_of(const struct adm_field *field, uint32_t parities)
{
    return parities >> field->first & field->ones;
}

static inline uint64_t adm_measured_n(const struct adm_measured *measured, uint64_t address,
                                      uint32_t parities)
{
    /* The position's masks come first, so its field needs no shift. */
    return address >> measured->block_shift << measured->position.count |
           (parities & measured->position.ones);
}

static inline uint32_t adm_measured_slice(const struct adm_measured *measured, uint64_t address,
                                          uint64_t *line)
{
    const uint32_t parities = adm_parity_of(&measured->parity, address);
    uint32_t phase;
    const uint64_t cycles =
        adm_divide(adm_measured_n(measured, address, parities), &measured->cycle, &phase);
    const struct adm_slice_entry entry =
        measured
            ->entries[phase << measured->slice.count | adm_field_of(&measured->slice, parities)];
    *line = (cycles * measured->entries_per_slice + entry.rank) << measured->line.count |
            adm_field_of(&measured->line, parities);
    return adm_field_of(&measured->controller, parities) * measured->group_slices + entry.slice;
}

/* `row_id` numbers all rows of the controller, and `line` the lines of the row. */
static inline uint32_t adm_measured_controller(const struct adm_measured *measured,
                                               uint64_t address, uint64_t *row_id, uint32_t *line)
{
    const uint32_t parities = adm_parity_of(&measured->parity, address);
    uint32_t rest;
    const uint64_t position =
        adm_divide(adm_measured_n(measured, address, parities), &measured->digits, &rest);
    *row_id = position << measured->row.count | adm_field_of(&measured->row, parities);
    *line = adm_field_of(&measured->column, parities);
    return adm_field_of(&measured->controller, parities) * measured->digits.value +
           measured->digit_of[rest];
}

#endif
