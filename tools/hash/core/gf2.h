/*
 * Masks as the rows of a matrix over GF(2), where adding is XOR. Two addresses share a set exactly
 * when their XOR lies in the matrix's kernel, so the partition depends on the rows' span alone.
 */
#ifndef HASH_GF2_H
#define HASH_GF2_H

#include <adamem/hash.h>

#include "numbers.h"

struct masks {
    uint64_t items[ADAMEM_MAX_MASKS];
    uint32_t count;
};

uint32_t gf2_rank(const struct masks *masks);
/* Independent masks with the same span, and the same ones for every list with that span. */
struct masks gf2_canonical(const struct masks *masks);
/* Each mask, with only the bits of `window`. */
struct masks gf2_restrict(const struct masks *masks, uint64_t window);
/* An address that shares the set of address 0 under `joined` but not under `parted`; 0 if none. */
uint64_t gf2_witness(const struct masks *joined, const struct masks *parted);
bool gf2_same_partition(const struct masks *first, const struct masks *second);
/* The sets reached by one load for each set, from address 0 and 2^stride_bit bytes apart. */
uint32_t gf2_stride_sets(const struct masks *masks, uint32_t stride_bit);

/* The textbook XOR hash: all `count`-bit fields from bit `shift` upward, XORed together. */
struct masks gf2_fold(uint32_t count, uint32_t shift);
/* False if the hash is neither an XOR nor a bit field. */
bool gf2_masks_of(const struct adamem_hash *hash, struct masks *masks);
enum adamem_status gf2_make_hash(const struct masks *masks, uint32_t line_bytes,
                                 struct adamem_hash **hash, struct adamem_error *error);
/* Reads a list as numbers_read() does. */
enum adamem_status gf2_parse(const char *text, struct masks *masks, struct adamem_error *error);

#endif
