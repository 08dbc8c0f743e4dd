#include "address/hash.h"

#include <inttypes.h>
#include <stdlib.h>

#include "support/error.h"

static bool is_prime(uint32_t value)
{
    for (uint64_t factor = 2; factor * factor <= value; factor++) {
        if (value % factor == 0) {
            return false;
        }
    }
    return true;
}

void adm_hash_init(struct adamem_hash *hash, const struct adamem_hash_desc *desc)
{
    uint32_t modulus = desc->count;
    while (desc->kind == ADAMEM_HASH_PRIME && !is_prime(modulus)) {
        modulus--;
    }
    hash->modulus = adm_divisor_make(modulus);
    hash->desc = (struct adamem_hash_desc){
        .size = sizeof hash->desc, .kind = desc->kind, .count = desc->count, .shift = desc->shift};
    if (desc->kind == ADAMEM_HASH_XOR) {
        for (uint32_t i = 0; i < desc->mask_count; i++) {
            hash->masks[i] = desc->masks[i];
        }
        hash->desc.masks = hash->masks;
        hash->desc.mask_count = desc->mask_count;
        hash->pivots = adm_parity_pivots(hash->masks, desc->mask_count);
        adm_parity_init(&hash->parity, hash->masks, desc->mask_count);
    } else if (desc->kind == ADAMEM_HASH_CUSTOM) {
        (void)adm_struct_in(&hash->function, sizeof hash->function, desc->function);
        hash->function.size = sizeof hash->function;
        hash->desc.function = &hash->function;
    }
}

uint32_t adm_hash_index_slow(const struct adamem_hash *hash, uint64_t address)
{
    const uint64_t count = hash->desc.count;
    if (hash->desc.kind == ADAMEM_HASH_CUSTOM) {
        /* Without the offset, so that no function can split a line. */
        const uint64_t line = address & ~adm_low_bits(hash->desc.shift);
        return hash->function.index(hash->function.context, line, hash->desc.count) %
               hash->desc.count;
    }
    uint32_t index;
    const uint64_t run = adm_divide(address >> hash->desc.shift, &hash->modulus, &index);
    if (hash->desc.kind != ADAMEM_HASH_MIX) {
        return index;
    }
    const uint64_t turned = index + ((adm_mix(run) >> 32) * count >> 32);
    return (uint32_t)(turned < count ? turned : turned - count);
}

uint64_t adm_hash_position(const struct adamem_hash *hash, uint64_t address)
{
    if (hash->desc.kind != ADAMEM_HASH_XOR) {
        uint32_t index;
        return adm_divide(address >> hash->desc.shift, &hash->modulus, &index);
    }
    for (uint64_t pivots = hash->pivots; pivots;) {
        const uint64_t below = adm_low_bits(adm_highest_bit(pivots));
        address = (address & below) | (address >> 1 & ~below);
        pivots &= below;
    }
    return address >> hash->desc.shift;
}

static enum adamem_status check_masks(const struct adamem_hash_desc *desc,
                                      struct adamem_error *error)
{
    if (desc->mask_count > ADAMEM_MAX_MASKS || (desc->mask_count && !desc->masks)) {
        return adm_fail(error, ADAMEM_INVALID, "an XOR hash needs a list of at most %d masks",
                        ADAMEM_MAX_MASKS);
    }
    if (desc->count != UINT32_C(1) << desc->mask_count) {
        return adm_fail(error, ADAMEM_INVALID,
                        "%" PRIu32 " masks make %" PRIu32 " indices, not %" PRIu32,
                        desc->mask_count, UINT32_C(1) << desc->mask_count, desc->count);
    }
    for (uint32_t i = 0; i < desc->mask_count; i++) {
        if (desc->masks[i] & adm_low_bits(desc->shift)) {
            return adm_fail(error, ADAMEM_INVALID,
                            "mask 0x%" PRIx64 " takes a bit below bit %" PRIu32
                            ", which would split a line",
                            desc->masks[i], desc->shift);
        }
    }
    return ADAMEM_OK;
}

static enum adamem_status check(const struct adamem_hash_desc *desc, struct adamem_error *error)
{
    struct adamem_index_function function;
    if (desc->count == 0 || desc->shift > 63) {
        return adm_fail(error, ADAMEM_INVALID,
                        "a hash needs a count of at least 1 and a shift of at most 63");
    }
    switch (desc->kind) {
    case ADAMEM_HASH_BITS:
    case ADAMEM_HASH_PRIME:
    case ADAMEM_HASH_MIX:
        return ADAMEM_OK;
    case ADAMEM_HASH_XOR:
        return check_masks(desc, error);
    case ADAMEM_HASH_CUSTOM:
        if (adm_struct_in(&function, sizeof function, desc->function) && function.index) {
            return ADAMEM_OK;
        }
        return adm_fail(error, ADAMEM_INVALID, "a custom hash needs a function, with its size set");
    }
    return adm_fail(error, ADAMEM_INVALID, "unknown kind of hash %d", (int)desc->kind);
}

enum adamem_status adamem_hash_create(const struct adamem_hash_desc *desc,
                                      struct adamem_hash **hash, struct adamem_error *error)
{
    struct adamem_hash_desc own;
    if (!hash) {
        return adm_fail(error, ADAMEM_INVALID, "no place for the hash");
    }
    *hash = NULL;
    if (!adm_struct_in(&own, sizeof own, desc)) {
        return adm_fail(error, ADAMEM_INVALID, "a hash needs a descriptor, with its size set");
    }
    const enum adamem_status status = check(&own, error);
    if (status != ADAMEM_OK) {
        return status;
    }
    *hash = calloc(1, sizeof **hash);
    if (!*hash) {
        return adm_no_memory(error);
    }
    adm_hash_init(*hash, &own);
    return ADAMEM_OK;
}

void adamem_hash_destroy(struct adamem_hash *hash)
{
    free(hash);
}

uint32_t adamem_hash_index(const struct adamem_hash *hash, uint64_t address)
{
    return adm_hash_index(hash, address);
}

const struct adamem_hash_desc *adamem_hash_describe(const struct adamem_hash *hash)
{
    return &hash->desc;
}
