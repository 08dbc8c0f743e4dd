/* The arena hands out pieces of blocks, each new block as large as all before it together. */
#include "support/arena.h"

#include "support/bits.h"

#include <stdlib.h>
#include <string.h>

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define ADM_SANITIZED
#endif
#endif

/* AddressSanitizer sees an overflow only at the end of a block, so give it one for each item. */
#if defined(__SANITIZE_ADDRESS__) || defined(ADM_SANITIZED)
enum { ALIGNMENT = 16, MIN_BLOCK_BYTES = 0, MAX_BLOCK_BYTES = 0, GROUP_BYTES = 0 };
#else
enum {
    ALIGNMENT = 64,
    MIN_BLOCK_BYTES = 1 << 12,
    MAX_BLOCK_BYTES = 1 << 25,
    GROUP_BYTES = 1 << 17
};
#endif

enum { SMALL_BYTES = 4096 };

struct adm_arena_block {
    struct adm_arena_block *next;
};

static bool grow(struct adm_arena *arena, struct adm_arena_run *run, size_t bytes)
{
    size_t usual = (size_t)adm_min(adm_max(run->total, MIN_BLOCK_BYTES), MAX_BLOCK_BYTES);
    size_t room = (size_t)adm_max(bytes, usual);
    struct adm_arena_block *block = calloc(1, ALIGNMENT + room);
    if (block == NULL) {
        return false;
    }
    block->next = arena->blocks;
    arena->blocks = block;
    run->next = (char *)block + ALIGNMENT - (uintptr_t)block % ALIGNMENT;
    run->left = room;
    run->total += room;
    return true;
}

void *adm_arena_take(struct adm_arena *arena, uint64_t count, size_t item_bytes)
{
    if (count > SIZE_MAX / 2 / item_bytes) {
        arena->failed = true;
        return NULL;
    }
    size_t bytes = (size_t)adm_divide_up(adm_max(count * item_bytes, 1), ALIGNMENT) * ALIGNMENT;
    struct adm_arena_run *run = &arena->runs[bytes > SMALL_BYTES];
    if (bytes > run->left && !grow(arena, run, bytes)) {
        arena->failed = true;
        return NULL;
    }
    void *memory = run->next;
    run->next += bytes;
    run->left -= bytes;
    return memory;
}

void *adm_arena_take_in_group(struct adm_arena *arena, struct adm_arena_group *group,
                              uint64_t count, size_t item_bytes)
{
    if (count == 0 || count > (GROUP_BYTES - group->bytes) / item_bytes) {
        return adm_arena_take(arena, count, item_bytes);
    }
    if (group->start == NULL && (group->start = adm_arena_take(arena, GROUP_BYTES, 1)) == NULL) {
        return NULL;
    }
    void *memory = group->start + group->bytes;
    group->bytes += (size_t)adm_divide_up(count * item_bytes, ALIGNMENT) * ALIGNMENT;
    return memory;
}

char *adm_arena_copy(struct adm_arena *arena, const char *string)
{
    char *copy = string != NULL ? adm_arena_take(arena, strlen(string) + 1, 1) : NULL;
    return copy != NULL ? memcpy(copy, string, strlen(string) + 1) : NULL;
}

void adm_arena_free(struct adm_arena *arena)
{
    struct adm_arena_block *block = arena->blocks;
    *arena = (struct adm_arena){0};
    while (block != NULL) {
        struct adm_arena_block *next = block->next;
        free(block);
        block = next;
    }
}
