/* Which descriptors make an address map, and which functions suit a geometry. */
#include <inttypes.h>
#include <stdio.h>

#include "address/map_state.h"
#include "support/error.h"

static const struct {
    const char *hash, *masks, *things;
} names[] = {
    [ADAMEM_MAP_L1_SET] = {"l1.hash", "l1.masks", "sets"},
    [ADAMEM_MAP_SLICE] = {"l2.slice_hash", "l2.slice_masks", "slices"},
    [ADAMEM_MAP_L2_SET] = {"l2.set_hash", "l2.set_masks", "sets"},
    [ADAMEM_MAP_DRAM] = {"dram.bank_hash", "dram.bank_masks", "banks in all"},
};

#define misfit(why, ...) (adm_set_error(why, ADAMEM_INVALID, __VA_ARGS__), false)

static const struct adm_map_choice *choice_of(const struct adm_map_desc *desc,
                                              enum adamem_map_part part)
{
    const struct adm_map_choice *choices[] = {&desc->l1, &desc->slice, &desc->l2_set, &desc->dram};
    return choices[part];
}

struct adamem_hash_desc adm_map_wanted(const struct adm_map_desc *desc, enum adamem_map_part part)
{
    const struct adm_map_choice *choice = choice_of(desc, part);
    const uint32_t counts[] = {desc->l1_sets, desc->slices, desc->l2_sets,
                               desc->controllers * desc->channels * desc->banks};
    struct adamem_hash_desc hash = {.size = sizeof hash,
                                    .kind = choice->kind,
                                    .count = counts[part],
                                    .shift = adm_lowest_bit(desc->line_bytes),
                                    .masks = choice->masks.items,
                                    .mask_count = (uint32_t)choice->masks.count,
                                    .function = choice->function};
    if (part == ADAMEM_MAP_DRAM && hash.kind == ADAMEM_HASH_XOR) {
        hash.shift = adm_lowest_bit(desc->row_bytes);
    } else if (part >= ADAMEM_MAP_L2_SET && hash.kind != ADAMEM_HASH_CUSTOM) {
        hash.shift = 0; /* these take the number of a line or a row, not an address */
    }
    return hash;
}

static bool masks_fit(const struct adm_map_desc *desc, enum adamem_map_part part,
                      struct adamem_error *why)
{
    const struct adamem_hash_desc hash = adm_map_wanted(desc, part);
    const char *key = names[part].masks;
    const bool is_dram = part == ADAMEM_MAP_DRAM;
    if (hash.count != UINT32_C(1) << hash.mask_count) {
        return misfit(why, "the %" PRIu32 " masks of %s cannot pick one of %" PRIu32 " %s",
                      hash.mask_count, key, hash.count, names[part].things);
    }
    if (is_dram && !adm_is_power_of_two(desc->row_bytes)) {
        return misfit(why, "%s needs dram.row_bytes to be a power of two", key);
    }
    for (uint32_t i = 0; i < hash.mask_count; i++) {
        if (hash.masks[i] & adm_low_bits(hash.shift)) {
            return misfit(why, "0x%" PRIx64 " in %s takes a bit within a %s", hash.masks[i], key,
                          is_dram ? "row" : "line");
        }
    }
    /* Dependent set masks only waste sets, which is worth teaching. These would lose lines. */
    if ((is_dram || part == ADAMEM_MAP_SLICE) &&
        adm_popcount(adm_parity_pivots(hash.masks, hash.mask_count)) != hash.mask_count) {
        return misfit(why, "the masks of %s are not independent", key);
    }
    return true;
}

static bool measured_fits(const struct adm_map_desc *desc, enum adamem_map_part part,
                          struct adamem_error *why)
{
    const struct adm_measured_desc *form = &desc->measured;
    const bool is_dram = part == ADAMEM_MAP_DRAM;
    const uint64_t made = is_dram ? adm_measured_controllers(form) : adm_measured_slices(form);
    const uint32_t wanted = is_dram ? desc->controllers : desc->slices;
    if (made != wanted) {
        return misfit(why, "the measured function is for %" PRIu64 " %s, not %" PRIu32, made,
                      is_dram ? "controllers" : "slices", wanted);
    }
    if (!adm_measured_is_one_to_one(form, desc->line_bytes,
                                    is_dram ? form->row_masks : form->slice_masks,
                                    is_dram ? form->column_masks : form->line_masks)) {
        return misfit(why, "the map's masks are not one to one on lines of %" PRIu32 " bytes",
                      desc->line_bytes);
    }
    const uint64_t row_bytes = (uint64_t)desc->line_bytes << form->column_masks.count;
    if (is_dram && row_bytes != desc->row_bytes) {
        return misfit(why, "the measured function is for rows of %" PRIu64 " bytes, not %" PRIu32,
                      row_bytes, desc->row_bytes);
    }
    return true;
}

bool adm_map_fits(const struct adm_map_desc *desc, enum adamem_map_part part,
                  struct adamem_error *why)
{
    const struct adm_map_choice *choice = choice_of(desc, part);
    if (choice->measured) {
        return measured_fits(desc, part, why);
    }
    return choice->kind != ADAMEM_HASH_XOR || masks_fit(desc, part, why);
}

static enum adamem_status check_geometry(const struct adm_map_desc *desc,
                                         struct adamem_error *error)
{
    const struct {
        const char *key;
        uint32_t value;
    } counts[] = {{"l1.sets", desc->l1_sets},        {"l2.slices", desc->slices},
                  {"l2.sets", desc->l2_sets},        {"dram.controllers", desc->controllers},
                  {"dram.channels", desc->channels}, {"dram.banks", desc->banks}};
    for (size_t i = 0; i < ADM_COUNT(counts); i++) {
        if (counts[i].value == 0) {
            return adm_fail(error, ADAMEM_INVALID, "%s: must be at least 1", counts[i].key);
        }
    }
    if ((uint64_t)desc->controllers * desc->channels > UINT32_MAX / desc->banks) {
        return adm_fail(error, ADAMEM_INVALID, "dram.banks: the GPU may have at most 2^32 - 1");
    }
    if (!adm_is_power_of_two(desc->line_bytes)) {
        return adm_fail(error, ADAMEM_INVALID, "memory.line_bytes: must be a power of two");
    }
    if (!adm_is_power_of_two(desc->sector_bytes) || desc->sector_bytes > desc->line_bytes) {
        return adm_fail(error, ADAMEM_INVALID,
                        "memory.sector_bytes: must be a power of two, at most memory.line_bytes");
    }
    if (desc->row_bytes == 0 || desc->row_bytes % desc->line_bytes != 0) {
        return adm_fail(error, ADAMEM_INVALID,
                        "dram.row_bytes: must be a multiple of memory.line_bytes (%" PRIu32 ")",
                        desc->line_bytes);
    }
    return ADAMEM_OK;
}

static enum adamem_status check_choice(const struct adm_map_desc *desc, enum adamem_map_part part,
                                       struct adamem_error *error)
{
    const struct adm_map_choice *choice = choice_of(desc, part);
    struct adamem_index_function function;
    if (choice->measured) {
        if (part == ADAMEM_MAP_SLICE || part == ADAMEM_MAP_DRAM) {
            return adm_measured_check(&desc->measured, error);
        }
        return adm_fail(error, ADAMEM_INVALID, "%s: the measured function here is xor with %s",
                        names[part].hash, names[part].masks);
    }
    if (choice->masks.count > ADAMEM_MAX_MASKS) {
        return adm_fail(error, ADAMEM_INVALID, "%s: may hold at most %d masks", names[part].masks,
                        ADAMEM_MAX_MASKS);
    }
    if (choice->kind == ADAMEM_HASH_CUSTOM &&
        !(adm_struct_in(&function, sizeof function, choice->function) && function.index)) {
        return adm_fail(error, ADAMEM_INVALID, "%s: the hash has no function", names[part].hash);
    }
    return ADAMEM_OK;
}

enum adamem_status adm_map_check(const struct adm_map_desc *desc,
                                 void (*on_warning)(void *context, const char *kind,
                                                    const char *message),
                                 void *context, struct adamem_error *error)
{
    enum adamem_status status = check_geometry(desc, error);
    for (uint32_t part = 0; part < ADM_COUNT(names) && status == ADAMEM_OK; part++) {
        status = check_choice(desc, (enum adamem_map_part)part, error);
    }
    for (uint32_t part = 0; part < ADM_COUNT(names) && status == ADAMEM_OK && on_warning; part++) {
        struct adamem_error why;
        if (!adm_map_fits(desc, (enum adamem_map_part)part, &why)) {
            char message[320];
            (void)snprintf(message, sizeof message, "%s: %.200s; the generic hash 'mix' takes over",
                           names[part].hash, why.message);
            on_warning(context, "generic-hash", message);
        }
    }
    return status;
}
