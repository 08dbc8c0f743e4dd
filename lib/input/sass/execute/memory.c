/* Written lines live in a hash map. The others pass through a direct-mapped cache of 16 MiB. */
#include "input/sass/execute/memory.h"

#include <string.h>

#define CACHE_LINES (1 << 17)

struct adm_memory_cache {
    uint64_t tags[CACHE_LINES]; /* a line's number plus one */
    uint8_t lines[CACHE_LINES][ADM_MEMORY_LINE_BYTES];
};

static uint8_t *fill(const struct adm_memory *memory, uint64_t number, uint8_t *line)
{
    uint64_t start = number * ADM_MEMORY_LINE_BYTES;
    memset(line, 0, ADM_MEMORY_LINE_BYTES);
    for (size_t i = 0; i < memory->buffers.count; i++) {
        const struct adm_buffer *buffer = &memory->buffers.items[i];
        uint64_t from = adm_max(start, buffer->address);
        uint64_t to = adm_min(start + ADM_MEMORY_LINE_BYTES, buffer->address + buffer->bytes);
        if (from < to) {
            buffer->fill(buffer->context, from - buffer->address, (size_t)(to - from),
                         line + (from - start));
        }
    }
    return line;
}

uint8_t *adm_memory_line(struct adm_memory *memory, uint64_t number, bool writes)
{
    uint8_t *line = adm_hash_map_get(&memory->written, number).pointer;
    if (line) {
        return line;
    }
    if (writes) {
        line = adm_arena_take(&memory->lines, 1, ADM_MEMORY_LINE_BYTES);
        bool is_kept = line && adm_hash_map_set_pointer(&memory->written, number, line);
        return is_kept ? fill(memory, number, line) : NULL;
    }
    struct adm_memory_cache *cache =
        memory->unwritten ? memory->unwritten : calloc(1, sizeof *cache);
    memory->unwritten = cache;
    if (!cache) {
        return NULL;
    }
    size_t place = (size_t)(number % CACHE_LINES);
    if (cache->tags[place] != number + 1) {
        cache->tags[place] = number + 1;
        fill(memory, number, cache->lines[place]);
    }
    return cache->lines[place];
}

void adm_memory_restore(struct adm_memory *memory, uint64_t address, uint64_t bytes)
{
    for (size_t i = 0; i < memory->written.slot_count; i++) {
        const struct adm_hash_slot *slot = &memory->written.slots[i];
        uint64_t start = slot->key * ADM_MEMORY_LINE_BYTES, from = adm_max(start, address);
        uint64_t to = adm_min(start + ADM_MEMORY_LINE_BYTES, address + bytes);
        if (slot->value.pointer && from < to) {
            uint8_t initial[ADM_MEMORY_LINE_BYTES], *line = slot->value.pointer;
            memcpy(line + (from - start), fill(memory, slot->key, initial) + (from - start),
                   (size_t)(to - from));
        }
    }
}

void adm_memory_free(struct adm_memory *memory)
{
    free(memory->buffers.items);
    free(memory->unwritten);
    adm_hash_map_free(&memory->written);
    adm_arena_free(&memory->lines);
}
