/*
 * The values in global memory. An array is only a recipe for its initial contents until a load
 * needs some, and only the lines that needed stores have written are kept.
 */
#ifndef ADM_SASS_MEMORY_H
#define ADM_SASS_MEMORY_H

#include "support/arena.h"
#include "support/array.h"
#include "support/hash_map.h"

#define ADM_MEMORY_LINE_BYTES 128

struct adm_buffer {
    const char *name;
    uint64_t address;
    uint64_t bytes;
    /* Writes a part of its initial contents, over zeros. */
    void (*fill)(const void *context, uint64_t offset, size_t bytes, uint8_t *out);
    const void *context;
    bool is_wanted; /* while launches are planned: some load needs its values */
};

/* It starts zeroed. Buffers may overlap. */
struct adm_memory {
    ADM_ARRAY(struct adm_buffer) buffers;
    struct adm_hash_map written; /* lines, by number */
    struct adm_arena lines;
    struct adm_memory_cache *unwritten; /* lines that were filled lately */
};

/* A buffer that holds all these bytes, or NULL. */
static inline const struct adm_buffer *adm_memory_find(const struct adm_memory *memory,
                                                       uint64_t address, uint64_t bytes)
{
    for (size_t i = 0; i < memory->buffers.count; i++) {
        const struct adm_buffer *buffer = &memory->buffers.items[i];
        uint64_t offset = address - buffer->address;
        if (offset < buffer->bytes && bytes <= buffer->bytes - offset) {
            return buffer;
        }
    }
    return NULL;
}

/* The line of that number, valid until the next call. NULL without memory. */
uint8_t *adm_memory_line(struct adm_memory *memory, uint64_t number, bool writes);
/* Gives these bytes their initial contents again, as a copy from the host does. */
void adm_memory_restore(struct adm_memory *memory, uint64_t address, uint64_t bytes);
void adm_memory_free(struct adm_memory *memory);

#endif
