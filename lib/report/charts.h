/* What the charts need beyond the counters, gathered from an observer in a fixed size. */
#ifndef ADM_REPORT_CHARTS_H
#define ADM_REPORT_CHARTS_H

#include "report/hardware.h"
#include "support/arena.h"

#include <adamem/observer.h>

enum { ADM_CHART_BINS = 256, ADM_CHART_LAUNCHES = 500 };
enum adm_chart_map { ADM_MAP_L1_SETS, ADM_MAP_L2_SETS, ADM_MAP_SLICES, ADM_MAP_BANKS, ADM_MAPS };
enum adm_chart_series { ADM_SERIES_L1, ADM_SERIES_L2, ADM_SERIES_DRAM, ADM_SERIES };

struct adm_chart_timeline {
    unsigned bin_shift; /* a bin is 2^bin_shift ps, and doubles whenever time outgrows them */
    uint64_t bytes[ADM_SERIES][ADM_CHART_BINS];
};

/* Each count is kept twice: as it is now, and as it was when the last kernel finished. */
struct adm_charts {
    const struct adm_hardware *hardware;
    const struct adamem_gpu *gpu;
    uint64_t l2_read_ps; /* when L2's counters were last read */
    uint64_t l2_bytes;
    struct adm_chart_requests {
        size_t places;
        uint64_t *live;
        uint64_t *finished;
    } maps[ADM_MAPS];
    struct adm_chart_timeline live;
    struct adm_chart_timeline finished;
    uint64_t end_ps;
    json_t *launches; /* the longest, longest first */
};

/* From `arena`; NULL without memory. */
struct adm_charts *adm_charts_create(struct adm_arena *arena, const struct adm_hardware *hardware,
                                     const struct adamem_gpu *gpu);
void adm_charts_step(struct adm_charts *charts, const struct adamem_step *step);
/* A kernel has finished. Takes over `launch`, an object with its "time_ns". False without memory.
 */
bool adm_charts_finish(struct adm_charts *charts, json_t *launch, uint64_t end_ps);
json_t *adm_charts_json(const struct adm_charts *charts);
void adm_charts_free(struct adm_charts *charts);

#endif
