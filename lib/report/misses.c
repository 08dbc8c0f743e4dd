#include "report/misses.h"

#include "support/figure.h"
#include "support/hash_map.h"

#include <stdlib.h>
#include <string.h>

/* Two sizes for each doubling, up to more lines than a machine could hold, and the real one. */
enum { CURVE_POINTS = 66 };

/* An instruction or access between its issue and its answer. It tells L2's steps their site. */
struct flight {
    struct adm_miss_counts *site; /* NULL until its first address is known */
    uint32_t line;                /* of its source, or 0 */
    uint32_t pieces;              /* that have yet to return */
};

struct adm_misses {
    const struct adm_hardware *hardware;
    struct adamem_reuse **twins; /* each SM's L1, then L2 */
    uint64_t l1_lines;           /* beside the present kernel's shared memory */
    struct adm_miss_counts live;
    struct adm_miss_counts finished;
    struct adm_hash_map flights; /* by tag */
    struct adm_hash_map sites;   /* struct adm_miss_counts, by site_key() */
    const struct adamem_work *work;
    const struct adamem_run_options *options;
    struct flight untimed; /* an untimed access passes every station before the next starts */
    bool failed;
};

static uint64_t lines_of(const struct adm_hardware *hardware, enum adm_miss_level level)
{
    return level == ADM_MISSES_L1
               ? (uint64_t)hardware->l1_sets * hardware->l1_ways
               : (uint64_t)hardware->slices * hardware->l2_sets * hardware->l2_ways;
}

struct adm_misses *adm_misses_create(const struct adm_hardware *hardware)
{
    struct adm_misses *misses = calloc(1, sizeof *misses);
    if (!misses) {
        return NULL;
    }
    misses->hardware = hardware;
    misses->l1_lines = lines_of(hardware, ADM_MISSES_L1);
    misses->twins = calloc((size_t)hardware->sms + 1, sizeof(struct adamem_reuse *));
    bool done = misses->twins != NULL;
    for (uint32_t i = 0; done && i <= hardware->sms; i++) {
        const struct adamem_reuse_desc desc = {
            sizeof desc, hardware->line_bytes, hardware->sector_bytes,
            lines_of(hardware, i < hardware->sms ? ADM_MISSES_L1 : ADM_MISSES_L2)};
        done = adamem_reuse_create(&desc, &misses->twins[i], NULL) == ADAMEM_OK;
    }
    if (!done) {
        adm_misses_destroy(misses);
        return NULL;
    }
    return misses;
}

static void free_values(struct adm_hash_map *map)
{
    for (size_t i = 0; i < map->slot_count; i++) {
        free(map->slots[i].value.pointer);
    }
    adm_hash_map_free(map);
}

void adm_misses_destroy(struct adm_misses *misses)
{
    if (!misses) {
        return;
    }
    for (uint32_t i = 0; misses->twins && i <= misses->hardware->sms; i++) {
        adamem_reuse_destroy(misses->twins[i]);
    }
    free(misses->twins);
    free_values(&misses->flights);
    free_values(&misses->sites);
    free(misses);
}

/* A copy that fills L2 passes no observer. */
static void fill_l2(struct adm_misses *misses, struct adamem_gpu *gpu,
                    const struct adamem_work *copy)
{
    uint32_t line_bytes = misses->hardware->line_bytes;
    uint32_t sector_bytes = misses->hardware->sector_bytes;
    for (uint64_t done = 0, bytes = 0; done < copy->bytes && !misses->failed; done += bytes) {
        uint32_t offset = (uint32_t)((copy->address + done) % line_bytes);
        bytes = adm_min(copy->bytes - done, line_bytes - offset);
        struct adamem_reuse_access access = {.size = sizeof access,
                                             .filled = (2U << (offset + bytes - 1) / sector_bytes) -
                                                       (1U << offset / sector_bytes)};
        misses->failed =
            adamem_gpu_translate(gpu, copy->address + done, &access.address, NULL) != ADAMEM_OK ||
            adamem_reuse_add(misses->twins[misses->hardware->sms], &access, NULL) != ADAMEM_OK;
    }
}

void adm_misses_start(struct adm_misses *misses, struct adamem_gpu *gpu,
                      const struct adamem_result *result, const struct adamem_run_options *options)
{
    const struct adm_hardware *hardware = misses->hardware;
    if (result->work->kind == ADAMEM_WORK_COPY) {
        if (options->copies_fill_l2) {
            fill_l2(misses, gpu, result->work);
        }
        return;
    }
    uint64_t lines = lines_of(hardware, ADM_MISSES_L1);
    uint64_t carved = hardware->carves_l1 ? result->carveout_bytes / hardware->line_bytes : 0;
    misses->l1_lines = lines - adm_min(carved, lines - 1);
    for (uint32_t sm = 0; sm < hardware->sms; sm++) {
        adamem_reuse_flush(misses->twins[sm], misses->l1_lines);
    }
    misses->work = result->work;
    misses->options = options;
}

static void *value_of(struct adm_misses *misses, struct adm_hash_map *map, uint64_t key,
                      size_t bytes)
{
    void *value = adm_hash_map_get(map, key).pointer;
    if (!value && adm_hash_map_reserve(map, 1) && (value = calloc(1, bytes))) {
        (void)adm_hash_map_set_pointer(map, key, value);
    }
    misses->failed |= !value;
    return value;
}

static uint64_t site_key(uint64_t place, enum adamem_op op, const char *array)
{
    return adm_hash_bytes(adm_mix(place) + op, array, array ? strlen(array) : 0);
}

/* The first array that reaches into the sector. */
static const char *array_in(const struct adamem_range *ranges, size_t count, uint64_t sector,
                            uint32_t sector_bytes)
{
    for (const struct adamem_range *range = ranges; count && range < ranges + count; range++) {
        if (range->space == ADAMEM_SPACE_GLOBAL &&
            (sector - range->address < range->bytes || range->address - sector < sector_bytes)) {
            return range->name;
        }
    }
    return NULL;
}

static void find_site(struct adm_misses *misses, struct flight *flight,
                      const struct adamem_step *step, uint64_t address)
{
    uint32_t sector_bytes = misses->hardware->sector_bytes;
    const char *array =
        array_in(misses->work->ranges, misses->work->range_count, address, sector_bytes);
    if (!array) {
        array =
            array_in(misses->options->ranges, misses->options->range_count, address, sector_bytes);
    }
    flight->site = value_of(misses, &misses->sites,
                            site_key(flight->line ? flight->line : step->site, step->op, array),
                            sizeof *flight->site);
}

static bool is_untimed(const struct adm_misses *misses)
{
    return misses->work && misses->options->mode == ADAMEM_RUN_UNTIMED;
}

static void issue(struct adm_misses *misses, const struct adamem_step *step)
{
    const struct adamem_operation *operation = step->operation;
    if (operation && operation->unit == ADAMEM_UNIT_INVALIDATE_L1 && step->count) {
        adamem_reuse_flush(misses->twins[step->unit], misses->l1_lines);
    }
    if (!misses->work || (operation && (operation->unit != ADAMEM_UNIT_MEMORY || !step->count ||
                                        operation->space == ADAMEM_SPACE_SHARED))) {
        return;
    }
    struct flight *flight = is_untimed(misses)
                                ? &misses->untimed
                                : value_of(misses, &misses->flights, step->tag, sizeof *flight);
    if (flight) {
        *flight = (struct flight){.line = operation ? operation->line : 0,
                                  .pieces = operation ? 1 : 1 + step->index};
    }
    if (flight && !operation) {
        find_site(misses, flight, step, step->address);
    }
}

static void add_counts(struct adamem_reuse_counts *sum, const struct adamem_reuse_counts *counts)
{
    sum->sectors += counts->sectors;
    sum->compulsory += counts->compulsory;
    sum->capacity += counts->capacity;
    sum->conflict += counts->conflict;
}

/* Only loads count. A store brings in what it wholly writes, and an atomic acts at L2 alone. */
static struct adamem_reuse_access access_of(const struct adamem_step *step, uint32_t sector_bytes)
{
    bool at_l1 = step->station == ADAMEM_STATION_L1;
    struct adamem_reuse_access access = {.size = sizeof access, .address = step->address};
    if (!at_l1 && step->op != ADAMEM_OP_STORE) {
        access.filled = step->missed; /* with the sectors that a wider fetch brings along */
    }
    if (step->op == ADAMEM_OP_LOAD) {
        access.sectors = step->sectors;
        access.missed = step->missed;
        access.bypass = at_l1 && (step->cache & ADAMEM_CACHE_SKIP_L1 ||
                                  (step->cache & ADAMEM_CACHE_NO_ALLOCATE && step->missed));
    } else if (step->op == ADAMEM_OP_STORE) {
        uint32_t bytes = adm_popcount(step->bytes[0]) + adm_popcount(step->bytes[1]);
        access.filled = bytes == adm_popcount(step->sectors) * sector_bytes ? step->sectors : 0;
    } else {
        access.bypass = at_l1;
        *(at_l1 ? &access.dropped : &access.filled) |= step->sectors;
    }
    return access;
}

static void look_up(struct adm_misses *misses, const struct adamem_step *step)
{
    const struct adm_hardware *hardware = misses->hardware;
    enum adm_miss_level level = step->station == ADAMEM_STATION_L1 ? ADM_MISSES_L1 : ADM_MISSES_L2;
    struct adamem_reuse_access access = access_of(step, hardware->sector_bytes);
    struct adamem_reuse_counts counts = {.size = sizeof counts};
    misses->failed |=
        adamem_reuse_add(misses->twins[level == ADM_MISSES_L1 ? step->unit : hardware->sms],
                         &access, &counts) != ADAMEM_OK;
    add_counts(&misses->live.at[level], &counts);
    struct flight *flight = is_untimed(misses)
                                ? &misses->untimed
                                : adm_hash_map_get(&misses->flights, step->tag).pointer;
    if (flight && level == ADM_MISSES_L1 && step->sectors && !flight->site) {
        find_site(misses, flight, step,
                  step->address / hardware->line_bytes * hardware->line_bytes +
                      (uint64_t)adm_lowest_bit(step->sectors) * hardware->sector_bytes);
    }
    if (flight && flight->site) {
        add_counts(&flight->site->at[level], &counts);
    }
}

void adm_misses_step(struct adm_misses *misses, const struct adamem_step *step)
{
    if (step->station == ADAMEM_STATION_ISSUE) {
        issue(misses, step);
    } else if (step->station == ADAMEM_STATION_L1 || step->station == ADAMEM_STATION_L2) {
        look_up(misses, step);
    } else if (step->station == ADAMEM_STATION_RETURN) {
        struct flight *flight = adm_hash_map_get(&misses->flights, step->tag).pointer;
        if (flight && --flight->pieces == 0) {
            free(flight);
            adm_hash_map_remove(&misses->flights, step->tag);
        }
    }
}

void adm_misses_add_site(const struct adm_misses *misses, const struct adamem_site *site,
                         struct adm_miss_counts *sum)
{
    /* The steps of a local access do not show its offset in the frame, and so not its array. */
    uint64_t key = site_key(site->line ? site->line : site->pc, site->op,
                            site->space == ADAMEM_SPACE_LOCAL ? NULL : site->array);
    const struct adm_miss_counts *counts =
        site->space != ADAMEM_SPACE_SHARED ? adm_hash_map_get(&misses->sites, key).pointer : NULL;
    for (size_t level = 0; counts && level < ADM_MISS_LEVELS; level++) {
        add_counts(&sum->at[level], &counts->at[level]);
    }
}

bool adm_misses_finish(struct adm_misses *misses)
{
    misses->finished = misses->live;
    misses->work = NULL;
    misses->untimed.site = NULL;
    free_values(&misses->flights);
    free_values(&misses->sites);
    return !misses->failed;
}

static json_t *level_json(const struct adamem_reuse_counts *counts)
{
    return json_pack("{so so so so}", "sectors", adm_json_count(counts->sectors), "compulsory",
                     adm_json_count(counts->compulsory), "capacity",
                     adm_json_count(counts->capacity), "conflict",
                     adm_json_count(counts->conflict));
}

json_t *adm_miss_counts_json(const struct adm_miss_counts *counts)
{
    return json_pack("{so so}", "l1", level_json(&counts->at[ADM_MISSES_L1]), "l2",
                     level_json(&counts->at[ADM_MISSES_L2]));
}

/* From one line until it is flat and past the real cache. L1's is summed over the SMs. */
static json_t *curve_json(const struct adm_misses *misses, enum adm_miss_level level, uint64_t real)
{
    uint64_t lines[CURVE_POINTS] = {1};
    uint64_t sums[CURVE_POINTS] = {0};
    for (size_t i = 1, step = 0; i < CURVE_POINTS; i++) {
        uint64_t next = (uint64_t)(2 + step % 2) << step / 2;
        lines[i] = lines[i - 1] < real && real < next ? real : next;
        step += lines[i] == next;
    }
    uint32_t sms = misses->hardware->sms;
    for (uint32_t i = level == ADM_MISSES_L1 ? 0 : sms; i < sms + (level == ADM_MISSES_L2); i++) {
        uint64_t missed[CURVE_POINTS];
        adamem_reuse_curve(misses->twins[i], lines, missed, CURVE_POINTS);
        for (size_t j = 0; j < CURVE_POINTS; j++) {
            sums[j] += missed[j];
        }
    }
    json_t *curve = json_array();
    double sectors = (double)misses->live.at[level].sectors;
    for (size_t i = 0; sectors > 0 && i < CURVE_POINTS &&
                       (lines[i] <= 2 * real || sums[i - 1] > sums[CURVE_POINTS - 1]);
         i++) {
        adm_json_append(&curve,
                        json_pack("[of]", adm_json_count(lines[i] * misses->hardware->line_bytes),
                                  (double)sums[i] / sectors));
    }
    return curve;
}

json_t *adm_misses_json(const struct adm_misses *misses)
{
    json_t *levels = json_object();
    for (enum adm_miss_level level = 0; level < ADM_MISS_LEVELS; level++) {
        const struct adamem_reuse_counts *counts = &misses->finished.at[level];
        uint64_t lines =
            level == ADM_MISSES_L1 ? misses->l1_lines : lines_of(misses->hardware, level);
        double missed = (double)(counts->compulsory + counts->capacity + counts->conflict);
        json_t *object = level_json(counts);
        adm_json_set(&object, "bytes", adm_json_count(lines * misses->hardware->line_bytes));
        adm_json_set(&object, "miss_rate",
                     adm_json_real(adm_ratio(missed, (double)counts->sectors)));
        adm_json_set(&object, "curve", curve_json(misses, level, lines));
        adm_json_set(&levels, level == ADM_MISSES_L1 ? "l1" : "l2", object);
    }
    return levels;
}
