/* Zeroed memory that is given out piece by piece and freed all at once. A zeroed arena is empty. */
#ifndef ADM_KERNEL_PILE_H
#define ADM_KERNEL_PILE_H

#include <stddef.h>

struct adm_pile_chunk;

struct adm_pile {
    struct adm_pile_chunk *chunks;
    size_t left_bytes; /* in the newest chunk */
};

/* NULL if memory ran out. */
void *adm_pile_take(struct adm_pile *arena, size_t bytes);
void adm_pile_clear(struct adm_pile *arena);

#endif
