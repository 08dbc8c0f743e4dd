#include <stdlib.h>

#include "address/map_state.h"
#include "support/error.h"

/* How many runs of lines a user's slice function is tried on. */
enum { TRIAL_RUNS = 16 };

static void init_part(struct adamem_hash *hash, const struct adm_map_desc *desc,
                      enum adamem_map_part part)
{
    struct adm_map_desc generic = *desc;
    if (!adm_map_fits(desc, part, NULL)) {
        const struct adm_map_choice mix = {.kind = ADAMEM_HASH_MIX};
        generic.l1 = generic.slice = generic.l2_set = generic.dram = mix;
    }
    const struct adamem_hash_desc wanted = adm_map_wanted(&generic, part);
    adm_hash_init(hash, &wanted);
}

/*
 * A slice sees the line number divided by the slice count, which fills its sets evenly only if the
 * slice function gives each aligned run of lines to all slices once. Sums of mixed values tell.
 */
static bool deals_evenly(const struct adamem_hash *slice)
{
    const uint64_t count = slice->desc.count;
    for (uint64_t run = 0; run < TRIAL_RUNS; run++) {
        uint64_t balance = 0;
        for (uint64_t i = 0; i < count; i++) {
            const uint64_t address = (run * count + i) << slice->desc.shift;
            balance += adm_mix(adm_hash_index(slice, address)) - adm_mix(i);
        }
        if (balance != 0) {
            return false;
        }
    }
    return true;
}

static void init_dram(struct adamem_map *map, const struct adm_map_desc *desc)
{
    map->row_lines = adm_divisor_make(desc->row_bytes / desc->line_bytes);
    map->controllers = adm_divisor_make(desc->controllers);
    map->channels = adm_divisor_make(desc->channels);
    if (!map->measured_dram) {
        init_part(&map->bank, desc, ADAMEM_MAP_DRAM);
        return;
    }
    const struct adamem_hash_desc banks = {.kind = ADAMEM_HASH_MIX,
                                           .count = desc->channels * desc->banks};
    adm_hash_init(&map->bank, &banks);
    map->fold_bits = adm_is_power_of_two(banks.count) ? adm_lowest_bit(banks.count) : 0;
}

enum adamem_status adm_map_create(const struct adm_map_desc *desc, struct adamem_map **map,
                                  struct adamem_error *error)
{
    *map = NULL;
    const enum adamem_status status = adm_map_check(desc, NULL, NULL, error);
    if (status != ADAMEM_OK) {
        return status;
    }
    struct adamem_map *made = calloc(1, sizeof *made);
    if (!made) {
        return adm_no_memory(error);
    }
    made->line_shift = adm_lowest_bit(desc->line_bytes);
    made->sector_shift = adm_lowest_bit(desc->sector_bytes);
    made->measured_slice = desc->slice.measured && adm_map_fits(desc, ADAMEM_MAP_SLICE, NULL);
    made->measured_dram = desc->dram.measured && adm_map_fits(desc, ADAMEM_MAP_DRAM, NULL);
    if (made->measured_slice || made->measured_dram) {
        adm_measured_init(&made->measured, &desc->measured);
    }
    if (!made->measured_slice) {
        init_part(&made->slice, desc, ADAMEM_MAP_SLICE);
        made->scattered =
            made->slice.desc.kind == ADAMEM_HASH_CUSTOM && !deals_evenly(&made->slice);
    }
    init_part(&made->l1, desc, ADAMEM_MAP_L1_SET);
    init_part(&made->l2_set, desc, ADAMEM_MAP_L2_SET);
    init_dram(made, desc);
    *map = made;
    return ADAMEM_OK;
}

void adamem_map_destroy(struct adamem_map *map)
{
    free(map);
}

uint32_t adm_map_slice(const struct adamem_map *map, uint64_t address)
{
    uint64_t line;
    return map->measured_slice ? adm_measured_slice(&map->measured, address, &line)
                               : adm_hash_index(&map->slice, address);
}

static inline uint64_t slice_line(const struct adamem_map *map, uint64_t address)
{
    if (map->measured_slice) {
        uint64_t line;
        adm_measured_slice(&map->measured, address, &line);
        return line;
    }
    return map->scattered ? adm_mix(address >> map->line_shift)
                          : adm_hash_position(&map->slice, address);
}

uint64_t adm_map_slice_line(const struct adamem_map *map, uint64_t address)
{
    return slice_line(map, address);
}

uint32_t adm_map_l2_set(const struct adamem_map *map, uint64_t address)
{
    const bool is_users = map->l2_set.desc.kind == ADAMEM_HASH_CUSTOM;
    return adm_hash_index(&map->l2_set, is_users ? address : slice_line(map, address));
}

/* Where a line is in DRAM. */
struct line_place {
    uint32_t controller;
    uint32_t bank; /* within the controller; neighbours are in different channels */
    uint32_t line; /* within the row */
    uint64_t row;
};

/* XORs all of a value's groups of `bits` bits together. */
static inline uint32_t fold(uint64_t value, uint32_t bits)
{
    for (uint32_t width = bits; width < 64; width *= 2) {
        value ^= value >> width;
    }
    return (uint32_t)(value & ((UINT64_C(1) << bits) - 1));
}

static inline struct line_place measured_place(const struct adamem_map *map, uint64_t address)
{
    struct line_place place;
    uint64_t row_id;
    place.controller = adm_measured_controller(&map->measured, address, &row_id, &place.line);
    if (map->fold_bits) {
        place.bank = fold(row_id, map->fold_bits);
        place.row = row_id >> map->fold_bits;
    } else {
        place.bank = adm_hash_index(&map->bank, row_id);
        place.row = adm_hash_position(&map->bank, row_id);
    }
    return place;
}

/* Each row holds consecutive lines, and the hash deals the rows out to all banks of the GPU. */
static struct line_place generic_place(const struct adamem_map *map, uint64_t address)
{
    struct line_place place;
    const uint64_t number = adm_divide(address >> map->line_shift, &map->row_lines, &place.line);
    const uint64_t start = number * map->row_lines.value << map->line_shift;
    const enum adamem_hash_kind kind = map->bank.desc.kind;
    const uint64_t input = kind == ADAMEM_HASH_XOR || kind == ADAMEM_HASH_CUSTOM ? start : number;
    place.bank = (uint32_t)adm_divide(adm_hash_index(&map->bank, input), &map->controllers,
                                      &place.controller);
    /* Nothing is known of a user's function, so only the whole number keeps the map one to one. */
    place.row = kind == ADAMEM_HASH_CUSTOM ? number : adm_hash_position(&map->bank, input);
    return place;
}

uint32_t adm_map_controller(const struct adamem_map *map, uint64_t address)
{
    uint64_t row_id;
    uint32_t line;
    return map->measured_dram ? adm_measured_controller(&map->measured, address, &row_id, &line)
                              : generic_place(map, address).controller;
}

bool adm_map_slices_are_local(const struct adamem_map *map)
{
    return map->controllers.value == 1 || (map->measured_slice && map->measured_dram);
}

void adm_map_dram(const struct adamem_map *map, uint64_t address, struct adm_dram_place *place)
{
    const struct line_place at =
        map->measured_dram ? measured_place(map, address) : generic_place(map, address);
    const uint32_t offset = (uint32_t)address & ((UINT32_C(1) << map->line_shift) - 1);
    if (map->fold_bits) {
        place->channel = at.bank & (map->channels.value - 1);
        place->bank = at.bank >> adm_lowest_bit(map->channels.value);
    } else {
        place->bank = (uint32_t)adm_divide(at.bank, &map->channels, &place->channel);
    }
    place->controller = at.controller;
    place->row = at.row;
    place->column = (at.line << map->line_shift | offset) >> map->sector_shift;
}

void adamem_map_decode(const struct adamem_map *map, uint64_t address,
                       struct adamem_location *location)
{
    struct adm_dram_place place;
    adm_map_dram(map, address, &place);
    const struct adamem_location found = {.size = sizeof found,
                                          .l1_set = adm_hash_index(&map->l1, address),
                                          .slice = adm_map_slice(map, address),
                                          .l2_set = adm_map_l2_set(map, address),
                                          .controller = place.controller,
                                          .channel = place.channel,
                                          .bank = place.bank,
                                          .column = place.column,
                                          .row = place.row};
    adm_struct_out(location, &found, sizeof found);
}

const struct adamem_hash *adamem_map_l1_hash(const struct adamem_map *map)
{
    return &map->l1;
}
