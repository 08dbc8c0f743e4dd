/*
 * Zeroed memory that is freed all at once. Large blocks come fresh from the system, so a cache or
 * pool that is never used is never touched.
 */
#ifndef ADM_ARENA_H
#define ADM_ARENA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Zero is an empty arena. */
struct adm_arena {
    struct adm_arena_block *blocks;
    /* Small items are kept apart from large ones, so that they share few pages. */
    struct adm_arena_run {
        char *next;
        size_t left;
        size_t total;
    } runs[2];
    bool failed; /* an allocation has failed, so that a run of them needs one check */
};

/* `count` items, aligned to a cache line of the host; NULL on failure. */
void *adm_arena_take(struct adm_arena *arena, uint64_t count, size_t item_bytes);
/* Items that are used together, and so lie side by side as far as they fit. Zero is empty. */
struct adm_arena_group {
    char *start;
    size_t bytes;
};

void *adm_arena_take_in_group(struct adm_arena *arena, struct adm_arena_group *group,
                              uint64_t count, size_t item_bytes);
/* A copy of a string; NULL for NULL, and on failure. */
char *adm_arena_copy(struct adm_arena *arena, const char *string);
void adm_arena_free(struct adm_arena *arena);

#endif
