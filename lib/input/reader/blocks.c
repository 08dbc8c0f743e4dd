/* Stores each warp's instructions in slices, and announces their pages. */
#include "input/reader/blocks.h"

#include "input/io/spill.h"
#include "input/reader/lanes.h"
#include "support/array.h"

#include <adamem/page_table.h>

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* The most that a warp holds in memory: 54 MiB for 6800 resident warps. */
#define SLICE_BYTES 8192
#define LIST_BYTES (ADAMEM_LANES * sizeof(uint64_t))
#define SPILL_MEMORY_BYTES ((size_t)16 << 20)
#define NO_SLOT UINT32_MAX
#define RECENT_PAGES 256

/*
 * A run of one warp's instructions. They fill it from the front, and their lists of lanes fill it
 * from the back. The first slice of a warp is cut to size; the others take a slot of the spill.
 */
struct slice {
    uint32_t next_slot;
    uint16_t count;
    uint16_t list_count;
    struct adamem_instruction instructions[];
};

struct warp {
    struct slice *slice;
    uint32_t capacity_bytes;
    uint32_t next_slot;
    uint32_t ready_count; /* instructions in `slice` that have not been handed out */
};

struct block {
    struct block *next_made;
    struct block *next_free;
    uint32_t warp_count;
    struct warp *warps;
};

struct adm_blocks {
    struct block *made;
    struct block *free; /* closed ones, whose buffers the next blocks use again */

    struct adamem_block *opening; /* what is being written; `warp` is NULL if it is skipped */
    struct warp *warp;
    struct slice *scratch;
    size_t room_bytes;     /* left in the scratch slice */
    uint32_t scratch_slot; /* where it goes; NO_SLOT for a warp's first */

    struct adm_spill spill;
    uint32_t slot_count;
    ADM_ARRAY(uint32_t) free_slots;
    atomic_size_t free_slot_count; /* several threads may take batches at once */

    struct adamem_page_table *pages;
    uint32_t page_shift;
    uint64_t recent_pages[RECENT_PAGES]; /* each plus one, so that zero is none */
};

enum adamem_status adm_blocks_create(struct adm_blocks **blocks, struct adamem_error *error)
{
    struct adm_blocks *made = calloc(1, sizeof *made);
    if (!made || !(made->scratch = calloc(1, SLICE_BYTES))) {
        free(made);
        return adm_no_memory(error);
    }
    made->spill.memory_bytes = SPILL_MEMORY_BYTES;
    *blocks = made;
    return ADAMEM_OK;
}

void adm_blocks_destroy(struct adm_blocks *blocks)
{
    if (!blocks) {
        return;
    }
    for (struct block *block = blocks->made, *next; block; block = next) {
        next = block->next_made;
        for (uint32_t i = 0; i < block->warp_count; i++) {
            free(block->warps[i].slice);
        }
        free(block->warps);
        free(block);
    }
    adm_spill_free(&blocks->spill);
    free(blocks->free_slots.items);
    free(blocks->scratch);
    free(blocks);
}

/* ---- Announcing pages ---- */

static enum adamem_status announce_page(struct adm_blocks *blocks, uint64_t page,
                                        struct adamem_error *error)
{
    uint64_t *recent = &blocks->recent_pages[page % RECENT_PAGES];
    if (*recent == page + 1) {
        return ADAMEM_OK;
    }
    *recent = page + 1;
    return adamem_page_table_map(blocks->pages, page << blocks->page_shift, 1, error);
}

static enum adamem_status announce(struct adm_blocks *blocks,
                                   const struct adamem_instruction *instruction,
                                   struct adamem_error *error)
{
    uint32_t shift = blocks->page_shift;
    uint64_t last_byte = instruction->operation->bytes - 1U;
    if (instruction->stride != ADAMEM_STRIDE_LIST) {
        uint64_t first = instruction->at.base;
        uint64_t last = adm_lane_address(instruction, ADAMEM_LANES - 1);
        uint64_t differing = (first ^ last) | (first ^ (first + last_byte));
        if ((differing | (first ^ (last + last_byte))) >> shift == 0) {
            return announce_page(blocks, first >> shift, error);
        }
    }
    for (uint32_t rest = instruction->mask; rest; rest &= rest - 1) {
        uint64_t address = adm_lane_address(instruction, adm_lowest_bit(rest));
        ADM_TRY(announce_page(blocks, address >> shift, error));
        if (ADM_UNLIKELY((address ^ (address + last_byte)) >> shift)) {
            ADM_TRY(announce_page(blocks, (address + last_byte) >> shift, error));
        }
    }
    return ADAMEM_OK;
}

static bool is_global_access(const struct adamem_instruction *instruction)
{
    const struct adamem_operation *operation = instruction->operation;
    return operation->unit == ADAMEM_UNIT_MEMORY && operation->space == ADAMEM_SPACE_GLOBAL &&
           operation->op != ADAMEM_OP_FENCE && instruction->mask != 0;
}

/* ---- Slices ---- */

static uint64_t *list_at(struct slice *slice, size_t slice_bytes, uint32_t index)
{
    return (uint64_t *)(void *)((char *)slice + slice_bytes - (index + 1) * LIST_BYTES);
}

/* Points the instructions of a warp's slice at their lists, and makes it the next batch. */
static void make_ready(struct warp *warp, size_t slice_bytes)
{
    struct slice *slice = warp->slice;
    struct adamem_instruction *instruction = slice->instructions;
    for (uint32_t list = 0; list < slice->list_count; instruction++) {
        if (instruction->stride == ADAMEM_STRIDE_LIST) {
            instruction->at.lanes = list_at(slice, slice_bytes, list++);
        }
    }
    warp->ready_count = slice->count;
    warp->next_slot = slice->next_slot;
}

static enum adamem_status keep_scratch(struct adm_blocks *blocks, struct adamem_error *error)
{
    struct warp *warp = blocks->warp;
    struct slice *scratch = blocks->scratch;
    size_t bytes = SLICE_BYTES - blocks->room_bytes;
    size_t wanted = scratch->next_slot == NO_SLOT ? bytes : SLICE_BYTES;
    if (warp->capacity_bytes < wanted) {
        free(warp->slice);
        warp->slice = malloc(wanted);
        warp->capacity_bytes = warp->slice ? (uint32_t)wanted : 0;
        if (!warp->slice) {
            return adm_no_memory(error);
        }
    }
    size_t lists_bytes = scratch->list_count * LIST_BYTES;
    memcpy(warp->slice, scratch, bytes - lists_bytes);
    memcpy((char *)warp->slice + bytes - lists_bytes, (char *)scratch + SLICE_BYTES - lists_bytes,
           lists_bytes);
    make_ready(warp, bytes);
    return ADAMEM_OK;
}

static enum adamem_status take_slot(struct adm_blocks *blocks, uint32_t *slot,
                                    struct adamem_error *error)
{
    if (blocks->free_slot_count > 0) {
        *slot = blocks->free_slots.items[--blocks->free_slot_count];
        return ADAMEM_OK;
    }
    /* The free list has room for every slot, so that giving one back cannot fail. */
    if (!adm_array_reserve(&blocks->free_slots, (size_t)blocks->slot_count + 1)) {
        return adm_no_memory(error);
    }
    *slot = blocks->slot_count++;
    return ADAMEM_OK;
}

static void start_scratch(struct adm_blocks *blocks, uint32_t slot)
{
    *blocks->scratch = (struct slice){.next_slot = NO_SLOT};
    blocks->room_bytes = SLICE_BYTES - sizeof(struct slice);
    blocks->scratch_slot = slot;
}

static enum adamem_status store_scratch(struct adm_blocks *blocks, struct adamem_error *error)
{
    if (blocks->scratch_slot == NO_SLOT) {
        return keep_scratch(blocks, error);
    }
    return adm_spill_write(&blocks->spill, (uint64_t)blocks->scratch_slot * SLICE_BYTES,
                           blocks->scratch, SLICE_BYTES, error);
}

static enum adamem_status continue_in_new_slice(struct adm_blocks *blocks,
                                                struct adamem_error *error)
{
    ADM_TRY(take_slot(blocks, &blocks->scratch->next_slot, error));
    ADM_TRY(store_scratch(blocks, error));
    start_scratch(blocks, blocks->scratch->next_slot);
    return ADAMEM_OK;
}

enum adamem_status adm_blocks_end(struct adm_blocks *blocks, struct adamem_error *error)
{
    enum adamem_status status = blocks->warp ? store_scratch(blocks, error) : ADAMEM_OK;
    blocks->warp = NULL;
    return status;
}

/* ---- Writing ---- */

static struct block *take_block(struct adm_blocks *blocks, uint32_t warp_count)
{
    struct block *block = blocks->free;
    if (block) {
        blocks->free = block->next_free;
    } else if ((block = calloc(1, sizeof *block))) {
        block->next_made = blocks->made;
        blocks->made = block;
    } else {
        return NULL;
    }
    /* The warps of an earlier kernel's larger blocks would otherwise keep their memory. */
    while (block->warp_count > warp_count) {
        free(block->warps[--block->warp_count].slice);
    }
    if (block->warp_count < warp_count) {
        struct warp *warps = realloc(block->warps, warp_count * sizeof *warps);
        if (!warps) {
            return NULL;
        }
        block->warps = warps;
        while (block->warp_count < warp_count) {
            warps[block->warp_count++] = (struct warp){0};
        }
    }
    return block;
}

enum adamem_status adm_blocks_begin(struct adm_blocks *blocks, uint32_t warp_count,
                                    struct adamem_block *opening, struct adamem_error *error)
{
    blocks->opening = opening;
    blocks->warp = NULL;
    if (opening->skip) {
        return ADAMEM_OK;
    }
    struct block *block = opening->handle = take_block(blocks, warp_count);
    if (!block) {
        return adm_no_memory(error);
    }
    for (uint32_t i = 0; i < warp_count; i++) {
        block->warps[i].ready_count = 0;
        block->warps[i].next_slot = NO_SLOT;
    }
    struct adamem_page_table *pages = opening->pages;
    if (pages && pages != blocks->pages) {
        blocks->page_shift = adm_lowest_bit(adamem_page_table_page_bytes(pages));
        memset(blocks->recent_pages, 0, sizeof blocks->recent_pages);
    }
    blocks->pages = pages;
    return ADAMEM_OK;
}

enum adamem_status adm_blocks_warp(struct adm_blocks *blocks, uint32_t warp,
                                   struct adamem_error *error)
{
    ADM_TRY(adm_blocks_end(blocks, error));
    struct block *block = blocks->opening->handle;
    blocks->warp = block ? &block->warps[warp] : NULL;
    start_scratch(blocks, NO_SLOT);
    return ADAMEM_OK;
}

static enum adamem_status add_one(struct adm_blocks *blocks, const struct adamem_instruction *added,
                                  struct adamem_error *error)
{
    struct slice *scratch = blocks->scratch;
    bool listed = added->stride == ADAMEM_STRIDE_LIST;
    size_t bytes = sizeof *added + (listed ? LIST_BYTES : 0);
    if (ADM_UNLIKELY(bytes > blocks->room_bytes)) {
        ADM_TRY(continue_in_new_slice(blocks, error));
    }
    blocks->room_bytes -= bytes;
    scratch->instructions[scratch->count++] = *added;
    if (listed) {
        memcpy(list_at(scratch, SLICE_BYTES, scratch->list_count++), added->at.lanes, LIST_BYTES);
    }
    return is_global_access(added) && blocks->pages ? announce(blocks, added, error) : ADAMEM_OK;
}

enum adamem_status adm_blocks_add(struct adm_blocks *blocks,
                                  const struct adamem_instruction *instructions, size_t count,
                                  struct adamem_error *error)
{
    const struct adamem_instruction *end = instructions + count;
    blocks->opening->instructions += count;
    while (blocks->warp && instructions < end) {
        /* Most instructions have no addresses, and need only be copied. */
        struct adamem_instruction *first = blocks->scratch->instructions + blocks->scratch->count;
        size_t most =
            (size_t)adm_min((size_t)(end - instructions), blocks->room_bytes / sizeof *end);
        size_t plain = 0;
        for (; plain < most && instructions->operation->unit != ADAMEM_UNIT_MEMORY; plain++) {
            first[plain] = *instructions++;
        }
        blocks->scratch->count += (uint16_t)plain;
        blocks->room_bytes -= plain * sizeof *end;
        if (instructions < end) {
            ADM_TRY(add_one(blocks, instructions++, error));
        }
    }
    return ADAMEM_OK;
}

/* ---- Reading ---- */

enum adamem_status adm_blocks_next_batch(struct adm_blocks *blocks, void *handle, uint32_t warp,
                                         struct adamem_batch *batch, struct adamem_error *error)
{
    struct block *block = handle;
    batch->instruction_size = sizeof(struct adamem_instruction);
    batch->count = 0;
    batch->last = true;
    if (!block || warp >= block->warp_count) {
        return ADAMEM_OK;
    }
    struct warp *chosen = &block->warps[warp];
    if (chosen->ready_count == 0 && chosen->next_slot != NO_SLOT) {
        ADM_TRY(adm_spill_read(&blocks->spill, (uint64_t)chosen->next_slot * SLICE_BYTES,
                               chosen->slice, SLICE_BYTES, error));
        blocks->free_slots.items[blocks->free_slot_count++] = chosen->next_slot;
        make_ready(chosen, SLICE_BYTES);
    }
    if (chosen->ready_count > 0) {
        batch->instructions = chosen->slice->instructions;
        batch->count = chosen->ready_count;
        batch->last = chosen->next_slot == NO_SLOT;
        chosen->ready_count = 0;
    }
    return ADAMEM_OK;
}

void adm_blocks_close(struct adm_blocks *blocks, void *handle)
{
    struct block *block = handle;
    if (block) {
        block->next_free = blocks->free;
        blocks->free = block;
    }
}
