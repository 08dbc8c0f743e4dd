/* Counts requests by set, slice and bank, and sectors by time, as the observer sees them. */
#include "summary/heat.h"

#include <string.h>

#define FIRST_BIN_SHIFT 12

static void map_init(struct heat_map *map, uint64_t places)
{
    map->places_per_cell = places > HEAT_CELLS ? (places + HEAT_CELLS - 1) / HEAT_CELLS : 1;
    map->cell_count = (uint32_t)((places + map->places_per_cell - 1) / map->places_per_cell);
}

void heat_init(struct heat *heat, const struct geometry *geometry)
{
    memset(heat, 0, sizeof *heat);
    heat->geometry = *geometry;
    heat->bin_shift = FIRST_BIN_SHIFT;
    map_init(&heat->maps[HEAT_L1_SETS], geometry->l1_sets);
    map_init(&heat->maps[HEAT_SLICES], geometry->slices);
    map_init(&heat->maps[HEAT_BANKS],
             (uint64_t)geometry->controllers * geometry->channels * geometry->banks);
}

static void count_request(struct heat_map *map, uint64_t place)
{
    uint64_t cell = place / map->places_per_cell;
    if (cell < map->cell_count) {
        map->cells[cell]++;
    }
}

static void double_bins(struct heat *heat)
{
    for (size_t series = 0; series < HEAT_SERIES; series++) {
        uint64_t *bins = heat->sectors[series];
        for (size_t i = 0; i < HEAT_BINS; i++) {
            bins[i] = i < HEAT_BINS / 2 ? bins[2 * i] + bins[2 * i + 1] : 0;
        }
    }
    heat->bin_shift++;
}

static void count_sectors(struct heat *heat, enum heat_series series, uint64_t time_ps,
                          uint32_t mask)
{
    while (time_ps >> heat->bin_shift >= HEAT_BINS) {
        double_bins(heat);
    }
    for (; mask; mask &= mask - 1) {
        heat->sectors[series][time_ps >> heat->bin_shift]++;
    }
}

void heat_step(struct heat *heat, const struct adamem_step *step)
{
    const struct geometry *geometry = &heat->geometry;
    switch (step->station) {
    case ADAMEM_STATION_L1:
        count_request(&heat->maps[HEAT_L1_SETS], step->index);
        count_sectors(heat, HEAT_L1, step->time_ps, step->sectors);
        break;
    case ADAMEM_STATION_L2:
        count_request(&heat->maps[HEAT_SLICES], step->unit);
        count_sectors(heat, HEAT_L2, step->time_ps, step->sectors);
        break;
    case ADAMEM_STATION_CONTROLLER:
        count_request(&heat->maps[HEAT_BANKS],
                      ((uint64_t)step->unit * geometry->channels + step->channel) *
                              geometry->banks +
                          step->index);
        break;
    case ADAMEM_STATION_READ:
    case ADAMEM_STATION_WRITE:
        count_sectors(heat, HEAT_DRAM, step->time_ps, 1);
        break;
    default:
        break;
    }
}
