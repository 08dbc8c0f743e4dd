/* Zeroed memory that is given out piece by piece and freed all at once. A zeroed arena is empty. */
#ifndef ADM_KERNEL_ARENA_H
#define ADM_KERNEL_ARENA_H

#include <stddef.h>

struct adm_arena_chunk;

struct adm_arena {
    struct adm_arena_chunk *chunks;
    size_t left_bytes; /* in the newest chunk */
};

/* NULL if memory ran out. */
void *adm_arena_take(struct adm_arena *arena, size_t bytes);
void adm_arena_clear(struct adm_arena *arena);

#endif
