/* Gives each virtual page a frame: the one that the placement wants, or the next that is free. */
#include "address/page_table.h"

#include <inttypes.h>
#include <stdlib.h>

#include "support/error.h"
#include "support/hash_map.h"

struct adamem_page_table {
    struct adm_hash_map pages;
    struct adm_hash_map taken; /* from a frame in use to a later one, with no free frame between */
    uint32_t page_shift;
    enum adamem_placement placement;
    uint64_t frames;
    uint64_t seed;
};

/* The maps hold each frame plus one, as zero means "not there". */
static bool has(const struct adm_hash_map *map, uint64_t key)
{
    return adm_hash_map_get(map, key).number != 0;
}

/* Shortens the way that it walked, so that many collisions do not take quadratic time. */
static uint64_t next_free_frame(struct adamem_page_table *table, uint64_t wanted)
{
    uint64_t frame = wanted;
    while (has(&table->taken, frame)) {
        frame = adm_hash_map_get(&table->taken, frame).number - 1;
    }
    while (wanted != frame) {
        union adm_value *step = &adm_hash_map_slot(&table->taken, wanted)->value;
        wanted = step->number - 1;
        step->number = frame + 1;
    }
    return frame;
}

static bool reserve(struct adamem_page_table *table, uint64_t pages)
{
    return adm_hash_map_reserve(&table->pages, pages) && adm_hash_map_reserve(&table->taken, pages);
}

/* Room must be reserved. */
static void assign(struct adamem_page_table *table, uint64_t page, uint64_t frame)
{
    (void)adm_hash_map_set(&table->pages, page, frame + 1);
    if (!has(&table->taken, frame)) {
        (void)adm_hash_map_set(&table->taken, frame, (frame + 1) % table->frames + 1);
    }
}

static uint64_t choose_frame(struct adamem_page_table *table, uint64_t page)
{
    if (table->placement == ADAMEM_PLACEMENT_IDENTITY) {
        return page;
    }
    if (table->placement == ADAMEM_PLACEMENT_RANDOM) {
        page = adm_mix(adm_mix(table->seed) + page);
    }
    return next_free_frame(table, page % table->frames);
}

/* Walks the range or the table, whichever is shorter. */
static uint64_t count_unmapped(const struct adm_hash_map *pages, uint64_t first, uint64_t count)
{
    uint64_t mapped = 0;
    if (count < pages->slot_count) {
        for (uint64_t i = 0; i < count; i++) {
            mapped += has(pages, first + i);
        }
    } else {
        for (size_t i = 0; i < pages->slot_count; i++) {
            mapped += pages->slots[i].value.number != 0 && pages->slots[i].key - first < count;
        }
    }
    return count - mapped;
}

static bool has_frames_for(const struct adamem_page_table *table, uint64_t first, uint64_t last,
                           uint64_t unmapped)
{
    if (table->placement != ADAMEM_PLACEMENT_IDENTITY) {
        return unmapped <= table->frames - table->taken.count;
    }
    first = adm_max(first, table->frames);
    return first > last || count_unmapped(&table->pages, first, last - first + 1) == 0;
}

bool adm_page_table_can_map(const struct adamem_page_table *table, const uint64_t *addresses,
                            size_t count)
{
    uint64_t unmapped = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t page = addresses[i] >> table->page_shift;
        bool known = has(&table->pages, page);
        for (size_t earlier = 0; !known && earlier < i; earlier++) {
            known = addresses[earlier] >> table->page_shift == page;
        }
        if (!known && !has_frames_for(table, page, page, ++unmapped)) {
            return false;
        }
    }
    return true;
}

enum adamem_status adamem_page_table_map(struct adamem_page_table *table, uint64_t address,
                                         uint64_t bytes, struct adamem_error *error)
{
    if (bytes == 0) {
        return ADAMEM_OK;
    }
    if (bytes - 1 > UINT64_MAX - address) {
        return adm_fail(error, ADAMEM_INVALID,
                        "%" PRIu64 " bytes at 0x%" PRIx64 " run past the last address", bytes,
                        address);
    }
    const uint64_t first = address >> table->page_shift;
    const uint64_t last = (address + (bytes - 1)) >> table->page_shift;
    const uint64_t unmapped = count_unmapped(&table->pages, first, last - first + 1);
    if (unmapped == 0) {
        return ADAMEM_OK;
    }
    if (!has_frames_for(table, first, last, unmapped)) {
        return adm_fail(error, ADAMEM_INVALID,
                        "%" PRIu64 " bytes at 0x%" PRIx64 " %s the %" PRIu64
                        " frames of device memory; raise dram.capacity_mib",
                        bytes, address,
                        table->placement == ADAMEM_PLACEMENT_IDENTITY
                            ? "are mapped to themselves, and so lie beyond"
                            : "do not fit in what is left of",
                        table->frames);
    }
    if (!reserve(table, unmapped)) {
        return adm_no_memory(error);
    }
    for (uint64_t i = 0; i <= last - first; i++) {
        if (!has(&table->pages, first + i)) {
            assign(table, first + i, choose_frame(table, first + i));
        }
    }
    return ADAMEM_OK;
}

bool adamem_page_table_translate(const struct adamem_page_table *table, uint64_t address,
                                 uint64_t *physical)
{
    uint64_t frame_plus_one = adm_hash_map_get(&table->pages, address >> table->page_shift).number;
    if (frame_plus_one == 0) {
        return false;
    }
    const uint64_t offset = address & ((UINT64_C(1) << table->page_shift) - 1);
    *physical = (frame_plus_one - 1) << table->page_shift | offset;
    return true;
}

static enum adamem_status place_pair(struct adamem_page_table *table, uint64_t address,
                                     uint64_t physical, struct adamem_error *error)
{
    const uint64_t frame = physical >> table->page_shift;
    uint64_t before;
    const char *fault = NULL;
    if ((address | physical) & adm_low_bits(table->page_shift)) {
        fault = "both must be multiples of the page size";
    } else if (frame >= table->frames) {
        fault = "that is beyond device memory; raise dram.capacity_mib";
    } else if (!adamem_page_table_translate(table, address, &before)) {
        assign(table, address >> table->page_shift, frame);
    } else if (before != physical) {
        fault = "the page already has another frame";
    }
    if (fault) {
        return adm_fail(error, ADAMEM_INVALID, "cannot map 0x%" PRIx64 " to 0x%" PRIx64 ": %s",
                        address, physical, fault);
    }
    return ADAMEM_OK;
}

static enum adamem_status check(const struct adamem_page_table_desc *desc,
                                struct adamem_error *error)
{
    if (!adm_is_power_of_two(desc->page_bytes)) {
        return adm_fail(error, ADAMEM_INVALID, "the page size must be a power of two");
    }
    if (desc->frames == 0 || desc->frames - 1 > UINT64_MAX / desc->page_bytes) {
        return adm_fail(error, ADAMEM_INVALID,
                        "dram.capacity_mib: must hold at least one page, and at most 2^64 bytes");
    }
    if ((unsigned)desc->placement > ADAMEM_PLACEMENT_RANDOM) {
        return adm_fail(error, ADAMEM_INVALID, "unknown placement %d", (int)desc->placement);
    }
    if (desc->pair_count && !desc->pairs) {
        return adm_fail(error, ADAMEM_INVALID, "a count of pairs needs the pairs");
    }
    return ADAMEM_OK;
}

enum adamem_status adamem_page_table_create(const struct adamem_page_table_desc *desc,
                                            struct adamem_page_table **table,
                                            struct adamem_error *error)
{
    struct adamem_page_table_desc own;
    if (!table) {
        return adm_fail(error, ADAMEM_INVALID, "no place for the page table");
    }
    *table = NULL;
    if (!adm_struct_in(&own, sizeof own, desc)) {
        return adm_fail(error, ADAMEM_INVALID,
                        "a page table needs a descriptor, with its size set");
    }
    enum adamem_status status = check(&own, error);
    if (status != ADAMEM_OK) {
        return status;
    }
    struct adamem_page_table *made = calloc(1, sizeof *made);
    if (!made || !reserve(made, own.pair_count)) {
        adamem_page_table_destroy(made);
        return adm_no_memory(error);
    }
    made->page_shift = adm_lowest_bit(own.page_bytes);
    made->placement = own.placement;
    made->frames = own.frames;
    made->seed = own.seed;
    for (size_t i = 0; i < own.pair_count; i++) {
        status = place_pair(made, own.pairs[2 * i], own.pairs[2 * i + 1], error);
        if (status != ADAMEM_OK) {
            adamem_page_table_destroy(made);
            return status;
        }
    }
    *table = made;
    return ADAMEM_OK;
}

void adamem_page_table_destroy(struct adamem_page_table *table)
{
    if (table) {
        adm_hash_map_free(&table->pages);
        adm_hash_map_free(&table->taken);
        free(table);
    }
}

uint64_t adamem_page_table_page_bytes(const struct adamem_page_table *table)
{
    return UINT64_C(1) << table->page_shift;
}
