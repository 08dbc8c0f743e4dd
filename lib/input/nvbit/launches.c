/* Which accesses of a mem_trace log belong to which launch, and how large its blocks are. */
#include "input/nvbit/nvbit.h"

#include <string.h>

enum { MAX_LAUNCHES = 1 << 20, MAX_NAME_BYTES = 4096 };

void adm_nvbit_launches_free(struct adm_nvbit_launches *launches)
{
    for (size_t i = 0; i < launches->all.count; i++) {
        free(launches->all.items[i].name);
    }
    free(launches->all.items);
    adm_hash_map_free(&launches->by_id);
    free(launches->kernels);
}

/* NULL if there is none; `key` is then where it belongs in the map. */
static struct adm_nvbit_launch *find(const struct adm_nvbit_launches *launches, uint64_t context,
                                     uint64_t id, uint64_t *key)
{
    *key = adm_mix(adm_mix(context) + id);
    for (uint64_t number; (number = adm_hash_map_get(&launches->by_id, *key).number); ++*key) {
        struct adm_nvbit_launch *launch = &launches->all.items[number - 1];
        if (launch->context == context && launch->id == id) {
            return launch;
        }
    }
    return NULL;
}

static enum adamem_status find_or_add(struct adm_nvbit_launches *launches, uint64_t context,
                                      uint64_t id, struct adm_nvbit_launch **launch,
                                      struct adamem_error *error)
{
    uint64_t key = 0;
    if ((*launch = find(launches, context, id, &key))) {
        return ADAMEM_OK;
    }
    if (launches->all.count == MAX_LAUNCHES) {
        return adm_fail(error, ADAMEM_INVALID, "the log has more than %d launches", MAX_LAUNCHES);
    }
    if (!adm_array_add(&launches->all, (struct adm_nvbit_launch){.context = context, .id = id}) ||
        !adm_hash_map_set(&launches->by_id, key, launches->all.count)) {
        return adm_no_memory(error);
    }
    *launch = &launches->all.items[launches->all.count - 1];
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
    struct adm_nvbit_watched_block *block = &launches->blocks[key % ADM_COUNT(launches->blocks)];
    if (block->key != key) {
        *block = (struct adm_nvbit_watched_block){.key = key};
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
    struct adm_nvbit_launch *launch = NULL;
    ADM_TRY(find_or_add(launches, line->context, id, &launch, error));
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

/* The LAUNCH line of these accesses, if ids differ by `offset`. */
static struct adm_nvbit_launch *partner(const struct adm_nvbit_launches *launches,
                                        const struct adm_nvbit_launch *accesses, uint32_t offset)
{
    uint64_t key = 0;
    struct adm_nvbit_launch *launch =
        find(launches, accesses->context, accesses->id + offset, &key);
    return accesses->first_line != 0 && launch != NULL && launch->name != NULL ? launch : NULL;
}

bool adm_nvbit_fits_grid(const struct adm_nvbit_launch *launch,
                         const struct adm_nvbit_launch *accesses)
{
    const uint32_t *grid = launch->shape.grid;
    const uint32_t *extent = accesses->extent;
    return extent[0] <= grid[0] && extent[1] <= grid[1] && extent[2] <= grid[2];
}

/*
 * NVBit 1.5 prints a LAUNCH line with an id one higher than on its accesses, and later versions do
 * not. A LAUNCH line comes before its accesses, though later ones may too.
 */
static uint32_t id_offset(const struct adm_nvbit_launches *launches)
{
    uint32_t in_order[2] = {0, 0};
    uint64_t lowest_id = UINT64_MAX;
    for (uint32_t i = 0; i < launches->all.count; i++) {
        const struct adm_nvbit_launch *entry = &launches->all.items[i];
        lowest_id = entry->name != NULL ? adm_min(lowest_id, entry->id) : lowest_id;
        for (uint32_t offset = 0; offset < 2; offset++) {
            const struct adm_nvbit_launch *launch = partner(launches, entry, offset);
            in_order[offset] += launch != NULL && launch->launch_line < entry->first_line &&
                                adm_nvbit_fits_grid(launch, entry);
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

/* Sorts by LAUNCH line, but kernels with accesses must stay in the order that the sorter has. */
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
                                           struct adamem_error *error)
{
    struct adm_nvbit_kernel *list = calloc(2 * (size_t)launches->all.count + 1, sizeof *list);
    if (list == NULL) {
        return adm_no_memory(error);
    }
    launches->kernels = list;
    uint32_t offset = id_offset(launches);
    size_t listed = launches->with_accesses;
    for (uint32_t i = 0; i < launches->all.count; i++) {
        const struct adm_nvbit_launch *accesses = &launches->all.items[i];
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
    for (uint32_t i = 0; i < launches->all.count; i++) {
        const struct adm_nvbit_launch *launch = &launches->all.items[i];
        if (launch->name != NULL && !launch->paired) {
            list[listed++] = (struct adm_nvbit_kernel){launch, NULL, launch->launch_line};
        }
    }
    launches->kernel_count = listed;
    put_in_order(list, launches->with_accesses, listed);
    return ADAMEM_OK;
}
