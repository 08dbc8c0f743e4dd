/*
 * An external merge sort. Records are chained by warp in a log. A full log is written out as a run
 * of groups, one for each warp and in key order; at the end the runs are merged group by group.
 */
#include "input/reader/sorter.h"

#include "input/io/spill.h"
#include "support/array.h"
#include "support/bits.h"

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
    unsigned char *log;
    size_t log_bytes;
    size_t log_capacity;
    struct chain *chains;
    size_t chain_count;
    size_t chain_capacity;
    uint32_t *index; /* open addressing: a chain's number plus one */
    size_t index_size;

    struct adm_spill spill;
    uint64_t spill_bytes;
    size_t pending_bytes;
    unsigned char pending[4 * RUN_BUFFER_BYTES];

    struct run *runs; /* after finishing, a heap of those that are not used up */
    size_t run_count;
    size_t run_capacity;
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
    free(sorter->log);
    free(sorter->chains);
    free(sorter->index);
    sorter->log = NULL;
    sorter->chains = NULL;
    sorter->index = NULL;
}

void adm_sorter_destroy(struct adm_sorter *sorter)
{
    if (!sorter) {
        return;
    }
    free_log(sorter);
    for (size_t i = 0; i < sorter->run_count; i++) {
        free(sorter->runs[i].buffer);
    }
    free(sorter->runs);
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
    struct run *runs =
        adm_grow(sorter->runs, &sorter->run_capacity, sorter->run_count + 1, sizeof *runs);
    if (!runs) {
        return adm_no_memory(error);
    }
    sorter->runs = runs;
    uint64_t start = sorter->spill_bytes;
    qsort(sorter->chains, sorter->chain_count, sizeof *sorter->chains, compare_keys);
    for (size_t i = 0; i < sorter->chain_count; i++) {
        ADM_TRY(append(sorter, &sorter->chains[i].group, sizeof(struct group), error));
        for (struct link link = {sorter->chains[i].first, 0}; link.next != NO_RECORD;) {
            const unsigned char *record = get(sorter->log + link.next, &link, sizeof link);
            ADM_TRY(append(sorter, record, link.bytes, error));
        }
    }
    ADM_TRY(flush_pending(sorter, error));
    runs[sorter->run_count++] = (struct run){.offset = start, .end = sorter->spill_bytes};
    sorter->log_bytes = 0;
    sorter->chain_count = 0;
    memset(sorter->index, 0, sorter->index_size * sizeof *sorter->index);
    return ADAMEM_OK;
}

/* ---- Adding ---- */

/* Where the key's chain is in the index, or else where it belongs. */
static uint32_t *find_chain(const struct adm_sorter *sorter, const struct adm_warp_key *key)
{
    uint64_t block = adm_mix((uint64_t)key->block[1] << 32 | key->block[0]);
    uint64_t hash = adm_mix(block ^ ((uint64_t)key->kernel << 32 | key->block[2])) + key->warp;
    for (;; hash++) {
        uint32_t *entry = &sorter->index[hash & (sorter->index_size - 1)];
        if (*entry == 0 || memcmp(&sorter->chains[*entry - 1].group.key, key, sizeof *key) == 0) {
            return entry;
        }
    }
}

static bool grow_index(struct adm_sorter *sorter)
{
    size_t size = sorter->index_size ? 2 * sorter->index_size : 256;
    uint32_t *index = calloc(size, sizeof *index);
    if (!index) {
        return false;
    }
    free(sorter->index);
    sorter->index = index;
    sorter->index_size = size;
    for (size_t i = 0; i < sorter->chain_count; i++) {
        *find_chain(sorter, &sorter->chains[i].group.key) = (uint32_t)i + 1;
    }
    return true;
}

static bool make_room(struct adm_sorter *sorter)
{
    size_t log_bytes = sorter->log_bytes + sizeof(struct link) + MAX_RECORD_BYTES;
    unsigned char *log = adm_grow(sorter->log, &sorter->log_capacity, log_bytes, 1);
    if (!log) {
        return false;
    }
    sorter->log = log;
    struct chain *chains =
        adm_grow(sorter->chains, &sorter->chain_capacity, sorter->chain_count + 1, sizeof *chains);
    if (!chains) {
        return false;
    }
    sorter->chains = chains;
    return 4 * sorter->chain_count < sorter->index_size || grow_index(sorter);
}

enum adamem_status adm_sorter_add(struct adm_sorter *sorter, const struct adm_warp_key *key,
                                  const struct adamem_instruction *instruction,
                                  struct adamem_error *error)
{
    /* A chain also has its share of the index, and a copy while it is sorted. */
    if (sorter->log_bytes + 3 * sorter->chain_count * sizeof(struct chain) > sorter->memory_bytes) {
        ADM_TRY(write_run(sorter, error));
    }
    if (!make_room(sorter)) {
        return adm_no_memory(error);
    }
    uint32_t offset = (uint32_t)sorter->log_bytes;
    unsigned char *record = sorter->log + offset + sizeof(struct link);
    struct link link = {NO_RECORD, (uint32_t)(encode(record, instruction) - record)};
    put(sorter->log + offset, &link, sizeof link);
    sorter->log_bytes += sizeof link + link.bytes;

    uint32_t *entry = find_chain(sorter, key);
    if (*entry == 0) {
        sorter->chains[sorter->chain_count++] = (struct chain){{*key, 1}, offset, offset};
        *entry = (uint32_t)sorter->chain_count;
    } else {
        struct chain *chain = &sorter->chains[*entry - 1];
        put(sorter->log + chain->last + offsetof(struct link, next), &offset, sizeof offset);
        chain->last = offset;
        chain->group.count++;
    }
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
    struct run *runs = sorter->runs;
    for (size_t child; (child = 2 * parent + 1) < sorter->run_count; parent = child) {
        child += child + 1 < sorter->run_count && comes_before(&runs[child + 1], &runs[child]);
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
    if (sorter->chain_count > 0) {
        ADM_TRY(write_run(sorter, error));
    }
    free_log(sorter);
    for (size_t i = 0; i < sorter->run_count; i++) {
        sorter->runs[i].buffer = malloc(RUN_BUFFER_BYTES);
        if (!sorter->runs[i].buffer) {
            return adm_no_memory(error);
        }
        ADM_TRY(next_group(sorter, &sorter->runs[i], error));
    }
    for (size_t i = sorter->run_count / 2; i-- > 0;) {
        sift_down(sorter, i);
    }
    return ADAMEM_OK;
}

const struct adm_warp_key *adm_sorter_peek(const struct adm_sorter *sorter)
{
    return sorter->run_count > 0 ? &sorter->runs[0].group.key : NULL;
}

enum adamem_status adm_sorter_take(struct adm_sorter *sorter,
                                   struct adamem_instruction *instruction,
                                   struct adamem_error *error)
{
    struct run *run = &sorter->runs[0];
    ADM_TRY(refill(sorter, run, error));
    run->at = (size_t)(decode(run->buffer + run->at, instruction, sorter->lanes) - run->buffer);
    sorter->taken++;
    if (--run->group.count > 0) {
        return ADAMEM_OK;
    }
    ADM_TRY(next_group(sorter, run, error));
    if (run->group.count == 0) {
        free(run->buffer);
        *run = sorter->runs[--sorter->run_count];
    }
    sift_down(sorter, 0);
    return ADAMEM_OK;
}

double adm_sorter_progress(const struct adm_sorter *sorter)
{
    return sorter->added > 0 ? (double)sorter->taken / (double)sorter->added : 1;
}
