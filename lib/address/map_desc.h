/* What an address map is made from. The configuration layer fills it from the keys named here. */
#ifndef ADM_MAP_DESC_H
#define ADM_MAP_DESC_H

#include <adamem/hash.h>
#include <adamem/map.h>

/* Borrowed during the call only. Masks are listed from the result's lowest bit up. */
struct adm_list {
    const uint64_t *items;
    size_t count;
};

/* One of the four replaceable functions. */
struct adm_map_choice {
    bool measured; /* "ada": the form below, for the slice and DRAM only; `kind` is then ignored */
    enum adamem_hash_kind kind;                   /* "bits", "xor", "prime", "mix" or a user's */
    struct adm_list masks;                        /* for "xor" */
    const struct adamem_index_function *function; /* for a user's; copied */
};

/*
 * The measured form. With P(masks) for the number that the masks' parities spell, and `digits` for
 * the length of `slice_rotation`:
 *
 *   n          = the block's number, followed by the bits P(position_masks)
 *   digit      = (n + digit_offset) mod digits
 *   position   = n div digits
 *   controller = digits * P(controller_masks) + digit
 *
 * `slice_table` has one row of entries for each of `period` consecutive positions, and
 * P(slice_masks) picks the entry: a slice of the controller, which `slice_rotation[digit]` turns.
 * The line within the slice counts that slice's entries, followed by the bits P(line_masks).
 * The row within the controller is the position, followed by the bits P(row_masks), and the line
 * within the row is P(column_masks).
 */
struct adm_measured_desc {
    uint64_t block_bytes;             /* map.block_bytes */
    uint32_t digit_offset;            /* map.digit_offset */
    struct adm_list position_masks;   /* map.position_masks */
    struct adm_list controller_masks; /* map.controller_masks */
    struct adm_list slice_masks;      /* map.slice_masks */
    struct adm_list slice_table;      /* map.slice_table */
    struct adm_list slice_rotation;   /* map.slice_rotation */
    struct adm_list line_masks;       /* map.line_masks */
    struct adm_list row_masks;        /* map.row_masks */
    struct adm_list column_masks;     /* map.column_masks */
};

struct adm_map_desc {
    uint32_t line_bytes;          /* memory.line_bytes */
    uint32_t sector_bytes;        /* memory.sector_bytes */
    uint32_t l1_sets;             /* l1.sets */
    uint32_t slices;              /* l2.slices */
    uint32_t l2_sets;             /* l2.sets, of one slice */
    uint32_t controllers;         /* dram.controllers */
    uint32_t channels;            /* dram.channels, of one controller */
    uint32_t banks;               /* dram.banks, of one channel */
    uint32_t row_bytes;           /* dram.row_bytes */
    struct adm_map_choice l1;     /* l1.hash, l1.masks */
    struct adm_map_choice slice;  /* l2.slice_hash, l2.slice_masks */
    struct adm_map_choice l2_set; /* l2.set_hash, l2.set_masks */
    struct adm_map_choice dram;   /* dram.bank_hash, dram.bank_masks */
    struct adm_measured_desc measured;
};

/*
 * Checks a descriptor without building anything. An error's message starts with the key at fault
 * and a colon. `on_warning` (or NULL) hears of each function that does not fit the geometry, and
 * that "mix" therefore replaces; its `kind` is "generic-hash".
 */
enum adamem_status adm_map_check(const struct adm_map_desc *desc,
                                 void (*on_warning)(void *context, const char *kind,
                                                    const char *message),
                                 void *context, struct adamem_error *error);
/* Checks the descriptor too, and keeps no pointer into it. adamem_map_destroy() frees the map. */
enum adamem_status adm_map_create(const struct adm_map_desc *desc, struct adamem_map **map,
                                  struct adamem_error *error);

#endif
