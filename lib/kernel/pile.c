#include "kernel/pile.h"

#include "base/bits.h"

#include <stdlib.h>

#define CHUNK_BYTES 65536

struct adm_pile_chunk {
    struct adm_pile_chunk *next;
    uint64_t words[];
};

void *adm_pile_take(struct adm_pile *arena, size_t bytes)
{
    bytes = adm_divide_up(bytes, sizeof(uint64_t)) * sizeof(uint64_t);
    if (!arena->chunks || bytes > arena->left_bytes) {
        size_t capacity = adm_max(bytes, CHUNK_BYTES);
        struct adm_pile_chunk *chunk = calloc(1, sizeof *chunk + capacity);
        if (!chunk) {
            return NULL;
        }
        chunk->next = arena->chunks;
        arena->chunks = chunk;
        arena->left_bytes = capacity;
    }
    arena->left_bytes -= bytes;
    return arena->chunks->words + arena->left_bytes / sizeof(uint64_t);
}

void adm_pile_clear(struct adm_pile *arena)
{
    while (arena->chunks) {
        struct adm_pile_chunk *next = arena->chunks->next;
        free(arena->chunks);
        arena->chunks = next;
    }
    arena->left_bytes = 0;
}
