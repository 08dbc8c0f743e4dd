/* What the HTML page needs beyond the counters, gathered from an observer in a fixed size. */
#ifndef RUN_HEAT_H
#define RUN_HEAT_H

#include "summary/levels.h"

#include <adamem/observer.h>

#define HEAT_CELLS 1024
#define HEAT_BINS 256

enum heat_map_id { HEAT_L1_SETS, HEAT_SLICES, HEAT_BANKS, HEAT_MAPS };
enum heat_series { HEAT_L1, HEAT_L2, HEAT_DRAM, HEAT_SERIES };

/* Requests by place. With more places than cells, neighbours share a cell. */
struct heat_map {
    uint64_t places_per_cell;
    uint32_t cell_count;
    uint64_t cells[HEAT_CELLS];
};

struct heat {
    struct geometry geometry;
    struct heat_map maps[HEAT_MAPS];
    unsigned bin_shift; /* a bin is 2^bin_shift ps, and doubles whenever time outgrows them */
    uint64_t sectors[HEAT_SERIES][HEAT_BINS];
};

void heat_init(struct heat *heat, const struct geometry *geometry);
void heat_step(struct heat *heat, const struct adamem_step *step);

#endif
