/*
 * An external merge sort. Records are chained by warp in a log. A full log is written out as a run
 * of groups, one for each warp and in key order; at the end the runs are merged group by group.
 */
#include "input/reader/sorter.h"

#include "input/io/spill.h"
#include "support/array.h"
#include "support/hash_map.h"

#include <string.h>

#define RUN_BUFFER_BYTES 16384
/* A record is its operation and mask and, for an access, its stride and addresses. */
#define PLAIN_BYTES (sizeof(const struct adamem_operation *) + sizeof(uint32_t))
#define MAX_RECORD_BYTES (PLAIN_BYTES + sizeof(int32_t) + ADAMEM_LANES * sizeof(uint64_t))
#define NO_RECORD UINT32_MAX

/* What stands before each record in the log. */
struct link {
    uint32_t next;
    uint32_t bytes;
};

/* What stands before a warp's records in a run. */
struct group {
    struct adm_warp_key key;
    uint32_t count;
};

struct chain {
    struct group group;
    uint32_t first;
    uint32_t last;
};

struct run {
    struct group group; /* the present one, and how many of its records are left */
    uint64_t offset;    /* of what is not in the buffer yet */
    uint64_t end;
    unsigned char *buffer;
    size_t at;
    size_t filled;
};

struct adm_sorter {
    size_t memory_bytes;
    ADM_ARRAY(unsigned char) log;
    ADM_ARRAY(struct chain) chains;
    struct adm_hash_map by_warp; /* a chain's index plus one */

    struct adm_spill spill;
    uint64_t spill_bytes;
    size_t pending_bytes;
    unsigned char pending[4 * RUN_BUFFER_BYTES];

    ADM_ARRAY(struct run) runs; /* after finishing, a heap of those that are not used up */
    uint64_t added;
    uint64_t taken;
    uint64_t lanes[ADAMEM_LANES];
};

enum adamem_status adm_sorter_create(uint32_t memory_bytes, struct adm_sorter **sorter,
                                     struct adamem_error *error)
{
    *sorter = calloc(1, sizeof **sorter);
    if (!*sorter) {
        return adm_no_memory(error);
    }
    (*sorter)->memory_bytes = memory_bytes;
    (*sorter)->spill.memory_bytes = memory_bytes / 2;
    return ADAMEM_OK;
}

static void free_log(struct adm_sorter *sorter)
{
    free(sorter->log.items);
    free(sorter->chains.items);
    adm_hash_map_free(&sorter->by_warp);
    sorter->log.items = NULL;
    sorter->chains.items = NULL;
}

void adm_sorter_destroy(struct adm_sorter *sorter)
{
    if (!sorter) {
        return;
    }
    free_log(sorter);
    for (size_t i = 0; i < sorter->runs.count; i++) {
        free(sorter->runs.items[i].buffer);
    }
    free(sorter->runs.items);
    adm_spill_free(&sorter->spill);
    free(sorter);
}

/* ---- Records ---- */

static unsigned char *put(unsigned char *at, const void *value, size_t bytes)
{
    return (unsigned char *)memcpy(at, value, bytes) + bytes;
}

static const unsigned char *get(const unsigned char *at, void *value, size_t bytes)
{
    memcpy(value, at, bytes);
    return at + bytes;
}

static bool has_addresses(const struct adamem_instruction *instruction)
{
    return instruction->operation->unit == ADAMEM_UNIT_MEMORY && instruction->mask != 0;
}

static unsigned char *encode(unsigned char *at, const struct adamem_instruction *instruction)
{
    at = put(at, &instruction->operation, sizeof(const struct adamem_operation *));
    at = put(at, &instruction->mask, sizeof instruction->mask);
    if (!has_addresses(instruction)) {
        return at;
    }
    at = put(at, &instruction->stride, sizeof instruction->stride);
    if (instruction->stride != ADAMEM_STRIDE_LIST) {
        return put(at, &instruction->at.base, sizeof(uint64_t));
    }
    for (uint32_t rest = instruction->mask; rest; rest &= rest - 1) {
        at = put(at, &instruction->at.lanes[adm_lowest_bit(rest)], sizeof(uint64_t));
    }
    return at;
}

static const unsigned char *decode(const unsigned char *at, struct adamem_instruction *instruction,
                                   uint64_t lanes[ADAMEM_LANES])
{
    *instruction = (struct adamem_instruction){0};
    at = get(at, &instruction->operation, sizeof(const struct adamem_operation *));
    at = get(at, &instruction->mask, sizeof instruction->mask);
    if (!has_addresses(instruction)) {
        return at;
    }
    at = get(at, &instruction->stride, sizeof instruction->stride);
    if (instruction->stride != ADAMEM_STRIDE_LIST) {
        return get(at, &instruction->at.base, sizeof(uint64_t));
    }
    instruction->at.lanes = lanes;
    for (uint32_t rest = instruction->mask; rest; rest &= rest - 1) {
        at = get(at, &lanes[adm_lowest_bit(rest)], sizeof(uint64_t));
    }
    return at;
}

/* Compares anything that starts with a key. */
static int compare_keys(const void *left, const void *right)
{
    const struct adm_warp_key *a = left;
    const struct adm_warp_key *b = right;
    const uint32_t ours[] = {a->kernel, a->block[2], a->block[1], a->block[0], a->warp};
    const uint32_t theirs[] = {b->kernel, b->block[2], b->block[1], b->block[0], b->warp};
    for (size_t i = 0; i < ADM_COUNT(ours); i++) {
        if (ours[i] != theirs[i]) {
            return ours[i] < theirs[i] ? -1 : 1;
        }
    }
    return 0;
}

/* ---- Writing runs ---- */

static enum adamem_status flush_pending(struct adm_sorter *sorter, struct adamem_error *error)
{
    ADM_TRY(adm_spill_write(&sorter->spill, sorter->spill_bytes, sorter->pending,
                            sorter->pending_bytes, error));
    sorter->spill_bytes += sorter->pending_bytes;
    sorter->pending_bytes = 0;
    return ADAMEM_OK;
}

static enum adamem_status append(struct adm_sorter *sorter, const void *data, size_t bytes,
                                 struct adamem_error *error)
{
    if (bytes > sizeof sorter->pending - sorter->pending_bytes) {
        ADM_TRY(flush_pending(sorter, error));
    }
    memcpy(sorter->pending + sorter->pending_bytes, data, bytes);
    sorter->pending_bytes += bytes;
    return ADAMEM_OK;
}

static enum adamem_status write_run(struct adm_sorter *sorter, struct adamem_error *error)
{
    uint64_t start = sorter->spill_bytes;
    qsort(sorter->chains.items, sorter->chains.count, sizeof(struct chain), compare_keys);
    for (size_t i = 0; i < sorter->chains.count; i++) {
        ADM_TRY(append(sorter, &sorter->chains.items[i].group, sizeof(struct group), error));
        for (struct link link = {sorter->chains.items[i].first, 0}; link.next != NO_RECORD;) {
            const unsigned char *record = get(sorter->log.items + link.next, &link, sizeof link);
            ADM_TRY(append(sorter, record, link.bytes, error));
        }
    }
    ADM_TRY(flush_pending(sorter, error));
    sorter->log.count = 0;
    sorter->chains.count = 0;
    adm_hash_map_free(&sorter->by_warp);
    return adm_array_add(&sorter->runs, (struct run){.offset = start, .end = sorter->spill_bytes})
               ? ADAMEM_OK
               : adm_no_memory(error);
}

/* ---- Adding ---- */

/* The warp's chain, which starts empty. NULL when out of memory. */
static struct chain *chain_of(struct adm_sorter *sorter, const struct adm_warp_key *key)
{
    uint64_t block = adm_mix((uint64_t)key->block[1] << 32 | key->block[0]);
    uint64_t hash = adm_mix(block ^ ((uint64_t)key->kernel << 32 | key->block[2])) + key->warp;
    for (uint64_t number; (number = adm_hash_map_get(&sorter->by_warp, hash).number); hash++) {
        if (memcmp(&sorter->chains.items[number - 1].group.key, key, sizeof *key) == 0) {
            return &sorter->chains.items[number - 1];
        }
    }
    bool added = adm_array_add(&sorter->chains, (struct chain){.group.key = *key}) &&
                 adm_hash_map_set(&sorter->by_warp, hash, sorter->chains.count);
    return added ? &sorter->chains.items[sorter->chains.count - 1] : NULL;
}

enum adamem_status adm_sorter_add(struct adm_sorter *sorter, const struct adm_warp_key *key,
                                  const struct adamem_instruction *instruction,
                                  struct adamem_error *error)
{
    /* A chain also has its share of the map, and a copy while it is sorted. */
    if (sorter->log.count + 4 * sorter->chains.count * sizeof(struct chain) >
        sorter->memory_bytes) {
        ADM_TRY(write_run(sorter, error));
    }
    uint32_t offset = (uint32_t)sorter->log.count;
    struct chain *chain = chain_of(sorter, key);
    if (!chain ||
        !adm_array_reserve(&sorter->log, offset + sizeof(struct link) + MAX_RECORD_BYTES)) {
        return adm_no_memory(error);
    }
    unsigned char *record = sorter->log.items + offset + sizeof(struct link);
    struct link link = {NO_RECORD, (uint32_t)(encode(record, instruction) - record)};
    put(sorter->log.items + offset, &link, sizeof link);
    sorter->log.count += sizeof link + link.bytes;
    if (chain->group.count++ == 0) {
        chain->first = offset;
    } else {
        put(sorter->log.items + chain->last + offsetof(struct link, next), &offset, sizeof offset);
    }
    chain->last = offset;
    sorter->added++;
    return ADAMEM_OK;
}

/* ---- Merging ---- */

/* Sees to it that the buffer holds a whole record or group, if the run has one left. */
static enum adamem_status refill(struct adm_sorter *sorter, struct run *run,
                                 struct adamem_error *error)
{
    size_t left = run->filled - run->at;
    if (left >= MAX_RECORD_BYTES || run->offset == run->end) {
        return ADAMEM_OK;
    }
    memmove(run->buffer, run->buffer + run->at, left);
    size_t bytes = (size_t)adm_min(RUN_BUFFER_BYTES - left, run->end - run->offset);
    ADM_TRY(adm_spill_read(&sorter->spill, run->offset, run->buffer + left, bytes, error));
    run->offset += bytes;
    run->at = 0;
    run->filled = left + bytes;
    return ADAMEM_OK;
}

/* Leaves the count at zero if the run is used up. */
static enum adamem_status next_group(struct adm_sorter *sorter, struct run *run,
                                     struct adamem_error *error)
{
    ADM_TRY(refill(sorter, run, error));
    if (run->at < run->filled) {
        get(run->buffer + run->at, &run->group, sizeof run->group);
        run->at += sizeof run->group;
    }
    return ADAMEM_OK;
}

static bool comes_before(const struct run *a, const struct run *b)
{
    int order = compare_keys(&a->group.key, &b->group.key);
    return order != 0 ? order < 0 : a->end < b->end;
}

static void sift_down(struct adm_sorter *sorter, size_t parent)
{
    struct run *runs = sorter->runs.items;
    for (size_t child; (child = 2 * parent + 1) < sorter->runs.count; parent = child) {
        child += child + 1 < sorter->runs.count && comes_before(&runs[child + 1], &runs[child]);
        if (!comes_before(&runs[child], &runs[parent])) {
            break;
        }
        struct run moved = runs[parent];
        runs[parent] = runs[child];
        runs[child] = moved;
    }
}

enum adamem_status adm_sorter_finish(struct adm_sorter *sorter, struct adamem_error *error)
{
    if (sorter->chains.count > 0) {
        ADM_TRY(write_run(sorter, error));
    }
    free_log(sorter);
    for (size_t i = 0; i < sorter->runs.count; i++) {
        sorter->runs.items[i].buffer = malloc(RUN_BUFFER_BYTES);
        if (!sorter->runs.items[i].buffer) {
            return adm_no_memory(error);
        }
        ADM_TRY(next_group(sorter, &sorter->runs.items[i], error));
    }
    for (size_t i = sorter->runs.count / 2; i-- > 0;) {
        sift_down(sorter, i);
    }
    return ADAMEM_OK;
}

const struct adm_warp_key *adm_sorter_peek(const struct adm_sorter *sorter)
{
    return sorter->runs.count > 0 ? &sorter->runs.items[0].group.key : NULL;
}

enum adamem_status adm_sorter_take(struct adm_sorter *sorter,
                                   struct adamem_instruction *instruction,
                                   struct adamem_error *error)
{
    struct run *run = &sorter->runs.items[0];
    ADM_TRY(refill(sorter, run, error));
    run->at = (size_t)(decode(run->buffer + run->at, instruction, sorter->lanes) - run->buffer);
    sorter->taken++;
    if (--run->group.count > 0) {
        return ADAMEM_OK;
    }
    ADM_TRY(next_group(sorter, run, error));
    if (run->group.count == 0) {
        free(run->buffer);
        *run = sorter->runs.items[--sorter->runs.count];
    }
    sift_down(sorter, 0);
    return ADAMEM_OK;
}

double adm_sorter_progress(const struct adm_sorter *sorter)
{
    return sorter->added > 0 ? (double)sorter->taken / (double)sorter->added : 1;
}
