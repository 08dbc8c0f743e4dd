/* Counts requests by set, slice and bank, and sectors by time, as the observer sees them. */
#include "report/charts.h"

#include "support/bits.h"

#include <math.h>
#include <string.h>

#define FIRST_BIN_SHIFT 15

static uint64_t l2_bytes_of(const struct adamem_gpu *gpu)
{
    return adamem_gpu_counter(gpu, "l2.read_bytes") + adamem_gpu_counter(gpu, "l2.write_bytes");
}

struct adm_charts *adm_charts_create(struct adm_arena *arena, const struct adm_hardware *hardware,
                                     const struct adamem_gpu *gpu)
{
    const size_t places[ADM_MAPS] = {hardware->l1_sets, hardware->l2_sets, hardware->slices,
                                     (size_t)hardware->controllers * hardware->channels *
                                         hardware->banks};
    struct adm_charts *charts = adm_arena_take(arena, 1, sizeof *charts);
    for (size_t i = 0; charts && i < ADM_MAPS; i++) {
        charts->maps[i] = (struct adm_chart_requests){
            places[i], adm_arena_take(arena, places[i], sizeof(uint64_t)),
            adm_arena_take(arena, places[i], sizeof(uint64_t))};
    }
    if (!charts || arena->failed) {
        return NULL;
    }
    charts->hardware = hardware;
    charts->gpu = gpu;
    charts->l2_bytes = l2_bytes_of(gpu);
    charts->live.bin_shift = FIRST_BIN_SHIFT;
    charts->launches = json_array();
    return charts;
}

static void make_room(struct adm_chart_timeline *timeline, uint64_t time_ps)
{
    for (; time_ps >> timeline->bin_shift >= ADM_CHART_BINS; timeline->bin_shift++) {
        for (size_t series = 0; series < ADM_SERIES; series++) {
            uint64_t *bins = timeline->bytes[series];
            for (size_t i = 0; i < ADM_CHART_BINS; i++) {
                bins[i] = i < ADM_CHART_BINS / 2 ? bins[2 * i] + bins[2 * i + 1] : 0;
            }
        }
    }
}

static void count_sectors(struct adm_charts *charts, enum adm_chart_series series, uint64_t time_ps,
                          uint32_t mask)
{
    make_room(&charts->live, time_ps);
    charts->live.bytes[series][time_ps >> charts->live.bin_shift] +=
        (uint64_t)adm_popcount(mask) * charts->hardware->sector_bytes;
}

/*
 * L2 looks requests up faster than it moves their data, and no step shows the data leave. So its
 * counters are read as each bin ends, and their rise is spread over the time since the last
 * reading.
 */
static void read_l2(struct adm_charts *charts, uint64_t now_ps)
{
    struct adm_chart_timeline *timeline = &charts->live;
    uint64_t left = l2_bytes_of(charts->gpu) - charts->l2_bytes;
    charts->l2_bytes += left;
    make_room(timeline, now_ps);
    for (uint64_t from_ps = adm_min(charts->l2_read_ps, now_ps); left;) {
        uint64_t bin = from_ps >> timeline->bin_shift;
        uint64_t to_ps = adm_min((bin + 1) << timeline->bin_shift, now_ps);
        uint64_t part =
            to_ps < now_ps
                ? (uint64_t)((double)left * (double)(to_ps - from_ps) / (double)(now_ps - from_ps))
                : left;
        timeline->bytes[ADM_SERIES_L2][bin] += part;
        left -= part;
        from_ps = to_ps;
    }
    charts->l2_read_ps = now_ps;
}

void adm_charts_step(struct adm_charts *charts, const struct adamem_step *step)
{
    const struct adm_hardware *hardware = charts->hardware;
    uint64_t now_ps = adamem_gpu_now_ps(charts->gpu);
    if ((now_ps ^ charts->l2_read_ps) >> charts->live.bin_shift) {
        read_l2(charts, now_ps);
    }
    switch (step->station) {
    case ADAMEM_STATION_L1:
        charts->maps[ADM_MAP_L1_SETS].live[step->index]++;
        count_sectors(charts, ADM_SERIES_L1, step->time_ps, step->sectors);
        break;
    case ADAMEM_STATION_L2:
        charts->maps[ADM_MAP_L2_SETS].live[step->index]++;
        charts->maps[ADM_MAP_SLICES].live[step->unit]++;
        break;
    case ADAMEM_STATION_CONTROLLER:
        charts->maps[ADM_MAP_BANKS]
            .live[((size_t)step->unit * hardware->channels + step->channel) * hardware->banks +
                  step->index]++;
        break;
    case ADAMEM_STATION_READ:
    case ADAMEM_STATION_WRITE:
        count_sectors(charts, ADM_SERIES_DRAM, step->time_ps, 1);
        break;
    default:
        break;
    }
}

static double time_of(const json_t *launch)
{
    return json_number_value(json_object_get(launch, "time_ns"));
}

bool adm_charts_finish(struct adm_charts *charts, json_t *launch, uint64_t end_ps)
{
    for (struct adm_chart_requests *map = charts->maps; map < charts->maps + ADM_MAPS; map++) {
        memcpy(map->finished, map->live, map->places * sizeof *map->live);
    }
    read_l2(charts, end_ps);
    charts->finished = charts->live;
    charts->end_ps = end_ps;
    size_t place = json_array_size(charts->launches);
    while (place && time_of(json_array_get(charts->launches, place - 1)) < time_of(launch)) {
        place--;
    }
    bool done = json_array_insert_new(charts->launches, place, launch) == 0;
    json_array_remove(charts->launches, ADM_CHART_LAUNCHES);
    return done;
}

static json_t *counts_json(const uint64_t *counts, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        adm_json_append(&list, adm_json_count(counts[i]));
    }
    return list;
}

json_t *adm_charts_json(const struct adm_charts *charts)
{
    static const char *const map_names[] = {"l1_sets", "l2_sets", "slices", "banks"};
    static const char *const series_names[] = {"l1", "l2", "dram"};
    const struct adm_chart_timeline *timeline = &charts->finished;
    /* Write-backs may be booked past the end of the last kernel. */
    size_t bins = (size_t)(charts->end_ps >> timeline->bin_shift) + 1;
    for (size_t i = 0; i < (size_t)ADM_SERIES * ADM_CHART_BINS; i++) {
        if (timeline->bytes[i % ADM_SERIES][i / ADM_SERIES]) {
            bins = (size_t)adm_max(bins, i / ADM_SERIES + 1);
        }
    }
    json_t *requests = json_object();
    for (size_t i = 0; i < ADM_MAPS; i++) {
        adm_json_set(&requests, map_names[i],
                     counts_json(charts->maps[i].finished, charts->maps[i].places));
    }
    json_t *bytes = json_object();
    for (size_t i = 0; i < ADM_SERIES; i++) {
        adm_json_set(&bytes, series_names[i], counts_json(timeline->bytes[i], bins));
    }
    return json_pack("{so sf so sO}", "requests", requests, "bin_ns",
                     ldexp(1e-3, (int)timeline->bin_shift), "bytes", bytes, "launches",
                     charts->launches);
}

void adm_charts_free(struct adm_charts *charts)
{
    json_decref(charts ? charts->launches : NULL);
}
