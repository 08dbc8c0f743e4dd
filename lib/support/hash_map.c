/* The hash map is one table of slots: a key whose slot is taken goes to the next free one. */
#include "support/hash_map.h"

#include <stdlib.h>
#include <string.h>

bool adm_hash_map_reserve(struct adm_hash_map *map, uint64_t more)
{
    if (more > SIZE_MAX / sizeof *map->slots / 8 - map->count) {
        return false;
    }
    size_t needed = 2 * (map->count + (size_t)more);
    if (needed < map->slot_count) {
        return true;
    }
    struct adm_hash_map grown = {.count = map->count, .slot_bits = adm_highest_bit(needed | 8) + 1};
    grown.slot_count = (size_t)1 << grown.slot_bits;
    grown.slots = calloc(grown.slot_count, sizeof *grown.slots);
    if (grown.slots == NULL) {
        return false;
    }
    for (size_t i = 0; i < map->slot_count; i++) {
        if (map->slots[i].value.number != 0) {
            *adm_hash_map_slot(&grown, map->slots[i].key) = map->slots[i];
        }
    }
    free(map->slots);
    *map = grown;
    return true;
}

bool adm_hash_map_set(struct adm_hash_map *map, uint64_t key, uint64_t number)
{
    if (adm_hash_map_get(map, key).number == 0) {
        if (!adm_hash_map_reserve(map, 1)) {
            return false;
        }
        map->count++;
    }
    *adm_hash_map_slot(map, key) = (struct adm_hash_slot){key, {number}};
    return true;
}

bool adm_hash_map_set_pointer(struct adm_hash_map *map, uint64_t key, void *pointer)
{
    union adm_value value = {0};
    value.pointer = pointer;
    return adm_hash_map_set(map, key, value.number);
}

void adm_hash_map_remove(struct adm_hash_map *map, uint64_t key)
{
    if (adm_hash_map_get(map, key).number == 0) {
        return;
    }
    /* Later keys of the same run move up, unless that would put one before its own first slot. */
    size_t last = map->slot_count - 1;
    size_t hole = (size_t)(adm_hash_map_slot(map, key) - map->slots);
    for (size_t at = (hole + 1) & last; map->slots[at].value.number != 0; at = (at + 1) & last) {
        size_t first = (size_t)adm_short_hash(map->slots[at].key, map->slot_bits);
        if (((at - first) & last) >= ((at - hole) & last)) {
            map->slots[hole] = map->slots[at];
            hole = at;
        }
    }
    map->slots[hole] = (struct adm_hash_slot){0};
    map->count--;
}

void adm_hash_map_free(struct adm_hash_map *map)
{
    free(map->slots);
    *map = (struct adm_hash_map){0};
}

uint64_t adm_hash_bytes(uint64_t seed, const void *data, size_t bytes)
{
    const unsigned char *at = data;
    for (uint64_t word; bytes >= sizeof word; bytes -= sizeof word, at += sizeof word) {
        memcpy(&word, at, sizeof word);
        seed = adm_mix(seed ^ word);
    }
    while (bytes-- > 0) {
        seed = seed * 1000003 + *at++;
    }
    return adm_mix(seed);
}
