/* The inside of an index function, so that the address map can embed and inline it. */
#ifndef ADM_HASH_H
#define ADM_HASH_H

#include <adamem/hash.h>

#include "address/divisor.h"
#include "address/parity.h"

struct adamem_hash {
    struct adamem_hash_desc desc; /* points into this struct, which must not move */
    struct adm_divisor modulus;
    uint64_t pivots; /* the address bits that an XOR's index stands in for */
    struct adamem_index_function function;
    uint64_t masks[ADAMEM_MAX_MASKS];
    struct adm_parity parity;
};

/* Takes a descriptor that has been checked. */
void adm_hash_init(struct adamem_hash *hash, const struct adamem_hash_desc *desc);
uint32_t adm_hash_index_slow(const struct adamem_hash *hash, uint64_t address);
/*
 * The line's number among those that share its index. With the index it identifies the line, for
 * an XOR of full rank and the arithmetic kinds. A user's function counts as a modulo.
 */
uint64_t adm_hash_position(const struct adamem_hash *hash, uint64_t address);

static inline uint32_t adm_hash_index(const struct adamem_hash *hash, uint64_t address)
{
    if (hash->desc.kind == ADAMEM_HASH_XOR) {
        return adm_parity_of(&hash->parity, address);
    }
    return adm_hash_index_slow(hash, address);
}

#endif
