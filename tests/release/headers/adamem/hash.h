/*
 * Index functions: from an address to one of `count` sets, slices or banks. A hash is pure and
 * immutable, so many parts and threads can share one.
 */
#ifndef ADAMEM_HASH_H
#define ADAMEM_HASH_H

#include <adamem/adamem.h>

#ifdef __cplusplus
extern "C" {
#endif

/*
 * A user's own index function, which must be pure. It gets the address of the line, or for
 * dram.bank_hash that of the row, and its result is taken modulo `count`.
 */
struct adamem_index_function {
    uint32_t size;
    void *context;
    uint32_t (*index)(void *context, uint64_t address, uint32_t count);
};

enum adamem_hash_kind {
    ADAMEM_HASH_BITS,  /* (address >> shift) mod count: a bit field where count is a power of two */
    ADAMEM_HASH_XOR,   /* bit i is the parity of address & masks[i]; count is 2 to the mask_count */
    ADAMEM_HASH_PRIME, /* (address >> shift) mod the largest prime that is at most count */
    ADAMEM_HASH_MIX,   /* any count: each aligned run of `count` lines, rotated pseudo-randomly */
    ADAMEM_HASH_CUSTOM /* `function` */
};

#define ADAMEM_MAX_MASKS 24

struct adamem_hash_desc {
    uint32_t size;
    enum adamem_hash_kind kind;
    uint32_t count;
    uint32_t shift; /* the low bits that pick a byte within the line */
    const uint64_t *masks;
    uint32_t mask_count;
    const struct adamem_index_function *function;
};

struct adamem_hash;

/* Copies the masks and the function table. */
ADAMEM_API enum adamem_status adamem_hash_create(const struct adamem_hash_desc *desc,
                                                 struct adamem_hash **hash,
                                                 struct adamem_error *error);
ADAMEM_API void adamem_hash_destroy(struct adamem_hash *hash);
ADAMEM_API uint32_t adamem_hash_index(const struct adamem_hash *hash, uint64_t address);
/* What the hash was made from; its pointers are the hash's own copies. */
ADAMEM_API const struct adamem_hash_desc *adamem_hash_describe(const struct adamem_hash *hash);

#ifdef __cplusplus
}
#endif

#endif
