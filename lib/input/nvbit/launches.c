/* Which accesses of a mem_trace log belong to which launch, and how large its blocks are. */
#include "input/nvbit/nvbit.h"

#include "support/array.h"
#include "support/bits.h"

#include <stdlib.h>
#include <string.h>

enum { BUCKETS = 1 << 12, WATCHED_BLOCKS = 1 << 14, MAX_LAUNCHES = 1 << 20, MAX_NAME_BYTES = 4096 };

/* The warp slots seen in a recent block. A log without LAUNCH lines shows block sizes no other way.
 */
struct watched_block {
    uint64_t key;
    uint64_t slots;
};

struct adm_nvbit_launches {
    struct adm_nvbit_launch *all;
    size_t capacity;
    uint32_t count;
    uint32_t with_accesses;
    uint64_t unnumbered; /* how many launches NVBit 1.4 has announced */
    bool has_banner;
    bool is_1_5;
    struct adm_nvbit_kernel *kernels;
    uint32_t buckets[BUCKETS]; /* an index plus one */
    struct watched_block blocks[WATCHED_BLOCKS];
};

struct adm_nvbit_launches *adm_nvbit_launches_create(void)
{
    return calloc(1, sizeof(struct adm_nvbit_launches));
}

void adm_nvbit_launches_destroy(struct adm_nvbit_launches *launches)
{
    if (launches == NULL) {
        return;
    }
    for (uint32_t i = 0; i < launches->count; i++) {
        free(launches->all[i].name);
    }
    free(launches->all);
    free(launches->kernels);
    free(launches);
}

static uint32_t bucket_of(uint64_t context, uint64_t id)
{
    return (uint32_t)(adm_mix(context + id) % BUCKETS);
}

static struct adm_nvbit_launch *find(const struct adm_nvbit_launches *launches, uint64_t context,
                                     uint64_t id)
{
    for (uint32_t i = launches->buckets[bucket_of(context, id)]; i != 0;) {
        struct adm_nvbit_launch *launch = &launches->all[i - 1];
        if (launch->context == context && launch->id == id) {
            return launch;
        }
        i = launch->next;
    }
    return NULL;
}

static enum adamem_status make(struct adm_nvbit_launches *launches, uint64_t context, uint64_t id,
                               struct adm_nvbit_launch **launch, struct adamem_error *error)
{
    if (launches->count == MAX_LAUNCHES) {
        return adm_fail(error, ADAMEM_INVALID, "the log has more than %d launches", MAX_LAUNCHES);
    }
    void *all = adm_grow(launches->all, &launches->capacity, launches->count + 1, sizeof **launch);
    if (all == NULL) {
        return adm_no_memory(error);
    }
    launches->all = all;
    uint32_t *bucket = &launches->buckets[bucket_of(context, id)];
    *launch = &launches->all[launches->count++];
    **launch = (struct adm_nvbit_launch){.context = context, .id = id, .next = *bucket};
    *bucket = launches->count;
    return ADAMEM_OK;
}

static void add_access(struct adm_nvbit_launches *launches, struct adm_nvbit_launch *launch,
                       const struct adm_nvbit_line *line, uint64_t where)
{
    if (launch->first_line == 0) {
        launch->first_line = where;
        launch->kernel = launches->with_accesses++;
    }
    uint64_t key = launch->kernel;
    for (int axis = 0; axis < 3; axis++) {
        launch->extent[axis] = (uint32_t)adm_max(launch->extent[axis], line->cta[axis] + 1);
        key = adm_mix(key) + line->cta[2 - axis];
    }
    struct watched_block *block = &launches->blocks[key % WATCHED_BLOCKS];
    if (block->key != key) {
        *block = (struct watched_block){.key = key};
    }
    block->slots |= UINT64_C(1) << line->slot % 64;
    launch->warps = (uint32_t)adm_max(launch->warps, adm_popcount(block->slots));
}

enum adamem_status adm_nvbit_launches_add(struct adm_nvbit_launches *launches,
                                          const struct adm_nvbit_line *line, uint64_t where,
                                          uint32_t *kernel, struct adamem_error *error)
{
    if (line->kind == ADM_NVBIT_BANNER) {
        launches->has_banner = true;
        launches->is_1_5 = strncmp(line->text, "1.5", 3) == 0;
        return ADAMEM_OK;
    }
    launches->unnumbered += !line->numbered && line->kind == ADM_NVBIT_LAUNCH;
    uint64_t id = line->numbered ? line->id : launches->unnumbered;
    struct adm_nvbit_launch *launch = find(launches, line->context, id);
    enum adamem_status status =
        launch != NULL ? ADAMEM_OK : make(launches, line->context, id, &launch, error);
    if (status != ADAMEM_OK) {
        return status;
    }
    if (line->kind == ADM_NVBIT_ACCESS) {
        add_access(launches, launch, line, where);
        *kernel = launch->kernel;
        return ADAMEM_OK;
    }
    if (launch->name != NULL) {
        return adm_fail(error, ADAMEM_INVALID,
                        "a second launch has this context and id; give each run's log on its own");
    }
    launch->name = strndup(line->text, adm_min(line->text_length, MAX_NAME_BYTES));
    launch->shape = line->shape;
    launch->launch_line = where;
    return launch->name != NULL ? ADAMEM_OK : adm_no_memory(error);
}

/* The LAUNCH line of these accesses, if ids differ by `offset` and its grid holds them. */
static struct adm_nvbit_launch *partner(const struct adm_nvbit_launches *launches,
                                        const struct adm_nvbit_launch *accesses, uint32_t offset)
{
    struct adm_nvbit_launch *launch = find(launches, accesses->context, accesses->id + offset);
    bool fits = accesses->first_line != 0 && launch != NULL && launch->name != NULL;
    for (int axis = 0; fits && axis < 3; axis++) {
        fits = accesses->extent[axis] <= launch->shape.grid[axis];
    }
    return fits ? launch : NULL;
}

/*
 * NVBit 1.5 prints a LAUNCH line with an id one higher than on its accesses, and later versions do
 * not. A LAUNCH line comes before its accesses, though later ones may too.
 */
static uint32_t id_offset(const struct adm_nvbit_launches *launches)
{
    uint32_t in_order[2] = {0, 0};
    uint64_t lowest_id = UINT64_MAX;
    for (uint32_t i = 0; i < launches->count; i++) {
        const struct adm_nvbit_launch *entry = &launches->all[i];
        lowest_id = entry->name != NULL ? adm_min(lowest_id, entry->id) : lowest_id;
        for (uint32_t offset = 0; offset < 2; offset++) {
            const struct adm_nvbit_launch *launch = partner(launches, entry, offset);
            in_order[offset] += launch != NULL && launch->launch_line < entry->first_line;
        }
    }
    if (lowest_id == 0 || launches->unnumbered > 0) {
        return 0;
    }
    if (in_order[0] != in_order[1]) {
        return in_order[1] > in_order[0];
    }
    return launches->has_banner ? launches->is_1_5 : lowest_id == 1;
}

static int by_position(const void *left, const void *right)
{
    const struct adm_nvbit_kernel *a = left;
    const struct adm_nvbit_kernel *b = right;
    return (a->position > b->position) - (a->position < b->position);
}

/* By LAUNCH line, except that the first `with_accesses`, which the sorter holds, keep their order.
 */
static void put_in_order(struct adm_nvbit_kernel *list, size_t with_accesses, size_t count)
{
    for (size_t i = 1; i < with_accesses; i++) {
        if (list[i].accesses != NULL && list[i].position <= list[i - 1].position) {
            list[i].position = list[i].accesses->first_line;
        }
    }
    qsort(list, count, sizeof *list, by_position);
}

enum adamem_status adm_nvbit_launches_pair(struct adm_nvbit_launches *launches,
                                           const struct adm_nvbit_kernel **kernels, size_t *count,
                                           struct adamem_error *error)
{
    struct adm_nvbit_kernel *list = calloc(2 * (size_t)launches->count + 1, sizeof *list);
    if (list == NULL) {
        return adm_no_memory(error);
    }
    *kernels = launches->kernels = list;
    uint32_t offset = id_offset(launches);
    size_t listed = launches->with_accesses;
    for (uint32_t i = 0; i < launches->count; i++) {
        const struct adm_nvbit_launch *accesses = &launches->all[i];
        struct adm_nvbit_launch *launch = partner(launches, accesses, offset);
        if (launch != NULL) {
            launch->paired = true;
        }
        if (accesses->first_line != 0) {
            uint64_t position =
                adm_min(launch != NULL ? launch->launch_line : UINT64_MAX, accesses->first_line);
            list[accesses->kernel] = (struct adm_nvbit_kernel){launch, accesses, position};
        }
    }
    for (uint32_t i = 0; i < launches->count; i++) {
        const struct adm_nvbit_launch *launch = &launches->all[i];
        if (launch->name != NULL && !launch->paired) {
            list[listed++] = (struct adm_nvbit_kernel){launch, NULL, launch->launch_line};
        }
    }
    *count = listed;
    put_in_order(list, launches->with_accesses, listed);
    return ADAMEM_OK;
}
