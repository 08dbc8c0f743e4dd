/*
 * A hash map from 64-bit keys to numbers or pointers. A value of zero or NULL means "not there".
 *
 * For a longer key, such as a name, use its hash and step on while the entry is another's:
 *
 *   for (key = hash; (entry = adm_hash_map_get(map, key).pointer) && !same(entry); key++) {}
 */
#ifndef ADM_HASH_MAP_H
#define ADM_HASH_MAP_H

#include "support/bits.h"

union adm_value {
    uint64_t number;
    void *pointer;
};

/* Zero is an empty map. To visit every entry, walk the slots and skip those with no value. */
struct adm_hash_map {
    struct adm_hash_slot {
        uint64_t key;
        union adm_value value;
    } * slots;
    size_t slot_count; /* a power of two, at least twice `count` */
    size_t count;
    uint32_t slot_bits;
};

/* Makes room for so many new keys. False, with nothing changed, when out of memory. */
bool adm_hash_map_reserve(struct adm_hash_map *map, uint64_t more);
/* Adds or replaces. False when out of memory, which cannot happen if room was reserved. */
bool adm_hash_map_set(struct adm_hash_map *map, uint64_t key, uint64_t number);
bool adm_hash_map_set_pointer(struct adm_hash_map *map, uint64_t key, void *pointer);
void adm_hash_map_remove(struct adm_hash_map *map, uint64_t key);
/* Leaves an empty map. */
void adm_hash_map_free(struct adm_hash_map *map);
/* A key for a run of bytes. Pass one result as the next `seed` to cover several runs. */
uint64_t adm_hash_bytes(uint64_t seed, const void *data, size_t bytes);

/* The key's slot, or the empty one where it belongs. The map must have slots. */
static inline struct adm_hash_slot *adm_hash_map_slot(const struct adm_hash_map *map, uint64_t key)
{
    size_t at = (size_t)adm_short_hash(key, map->slot_bits);
    while (map->slots[at].key != key && map->slots[at].value.number != 0) {
        at = (at + 1) & (map->slot_count - 1);
    }
    return &map->slots[at];
}

static inline union adm_value adm_hash_map_get(const struct adm_hash_map *map, uint64_t key)
{
    return map->count != 0 ? adm_hash_map_slot(map, key)->value : (union adm_value){0};
}

#endif
