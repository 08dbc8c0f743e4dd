/* Linear algebra on lists of masks, and the library's hashes to and from such lists. */
#include "gf2.h"

/* Gauss-Jordan elimination. Each mask's lowest bit ends up in that mask alone. */
struct masks gf2_canonical(const struct masks *masks)
{
    struct masks rows = *masks;
    uint32_t rank = 0;
    for (uint64_t bit = 1; bit; bit <<= 1) {
        uint32_t found = rank;
        while (found < rows.count && !(rows.items[found] & bit)) {
            found++;
        }
        if (found == rows.count) {
            continue;
        }
        const uint64_t pivot = rows.items[found];
        rows.items[found] = rows.items[rank];
        for (uint32_t i = 0; i < rows.count; i++) {
            rows.items[i] ^= rows.items[i] & bit ? pivot : 0;
        }
        rows.items[rank++] = pivot;
    }
    rows.count = rank;
    return rows;
}

uint32_t gf2_rank(const struct masks *masks)
{
    return gf2_canonical(masks).count;
}

struct masks gf2_restrict(const struct masks *masks, uint64_t window)
{
    struct masks cut = *masks;
    for (uint32_t i = 0; i < cut.count; i++) {
        cut.items[i] &= window;
    }
    return cut;
}

uint64_t gf2_witness(const struct masks *joined, const struct masks *parted)
{
    const struct masks rows = gf2_canonical(joined);
    /* A bit, with the lowest bit of each row that takes it, is in the kernel; these span it. */
    for (uint64_t bit = 1; bit; bit <<= 1) {
        uint64_t address = bit;
        for (uint32_t i = 0; i < rows.count; i++) {
            address ^= rows.items[i] & bit ? rows.items[i] & (0 - rows.items[i]) : 0;
        }
        for (uint32_t i = 0; i < parted->count; i++) {
            if (adm_popcount(address & parted->items[i]) % 2) {
                return address;
            }
        }
    }
    return 0;
}

bool gf2_same_partition(const struct masks *first, const struct masks *second)
{
    return !gf2_witness(first, second) && !gf2_witness(second, first);
}

uint32_t gf2_stride_sets(const struct masks *masks, uint32_t stride_bit)
{
    const struct masks seen = gf2_restrict(masks, adm_low_bits(masks->count) << stride_bit);
    return UINT32_C(1) << gf2_rank(&seen);
}

struct masks gf2_fold(uint32_t count, uint32_t shift)
{
    struct masks fold = {.count = count};
    for (uint32_t bit = shift; bit < 64 && count; bit++) {
        fold.items[(bit - shift) % count] |= UINT64_C(1) << bit;
    }
    return fold;
}

bool gf2_masks_of(const struct adamem_hash *hash, struct masks *masks)
{
    const struct adamem_hash_desc *desc = adamem_hash_describe(hash);
    const bool is_field = desc->kind == ADAMEM_HASH_BITS && adm_popcount(desc->count) == 1 &&
                          adm_highest_bit(desc->count) <= ADAMEM_MAX_MASKS;
    if (!is_field && desc->kind != ADAMEM_HASH_XOR) {
        return false;
    }
    *masks = (struct masks){.count = adm_highest_bit(desc->count)};
    for (uint32_t i = 0; i < masks->count; i++) {
        masks->items[i] = is_field ? UINT64_C(1) << desc->shift << i : desc->masks[i];
    }
    return true;
}

enum adamem_status gf2_make_hash(const struct masks *masks, uint32_t line_bytes,
                                 struct adamem_hash **hash, struct adamem_error *error)
{
    const struct adamem_hash_desc desc = {.size = sizeof desc,
                                          .kind = ADAMEM_HASH_XOR,
                                          .count = UINT32_C(1) << masks->count,
                                          .shift = adm_highest_bit(line_bytes),
                                          .masks = masks->items,
                                          .mask_count = masks->count};
    return adamem_hash_create(&desc, hash, error);
}

enum adamem_status gf2_parse(const char *text, struct masks *masks, struct adamem_error *error)
{
    size_t count;
    *masks = (struct masks){0};
    const enum adamem_status status =
        numbers_read(text, masks->items, ADAMEM_MAX_MASKS, &count, error);
    masks->count = (uint32_t)count;
    return status;
}
