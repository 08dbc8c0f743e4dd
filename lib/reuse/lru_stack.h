/*
 * An LRU stack that tells how deep a line lies, which is how many other lines were used since it
 * was: its stack distance (Mattson et al., 1970). An LRU cache of more lines than that still has
 * it.
 *
 * Nothing is moved. Each use gets the next stamp, and a line's older stamp is struck out, so its
 * depth is the number of live stamps after its own (Bennett and Kruskal, 1975).
 */
#ifndef ADM_LRU_STACK_H
#define ADM_LRU_STACK_H

#include "support/array.h"

#include <stdbool.h>

/* Zero is an empty stack. Lines are numbered from 0 in the order of their first use. */
struct adm_lru_stack {
    ADM_ARRAY(uint32_t) stamps; /* of each line's latest use */
    uint32_t line_count;
    uint32_t next_stamp;
    uint64_t *live; /* a bit for each stamp */
    uint32_t *sums; /* a Fenwick tree over the words of `live`, which counts their bits */
    uint32_t word_count;
};

/* Makes room for one more use, of any line. False when out of memory. */
bool adm_lru_stack_reserve(struct adm_lru_stack *stack);
/* Puts a line on top, and returns the depth that it had. Line `line_count` is new, and gives 0. */
uint32_t adm_lru_stack_use(struct adm_lru_stack *stack, uint32_t line);
/* Leaves an empty stack. */
void adm_lru_stack_free(struct adm_lru_stack *stack);

#endif
