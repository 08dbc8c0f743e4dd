/* --per and --interval: the counters split by unit and by time. */
#ifndef RUN_BREAKDOWN_H
#define RUN_BREAKDOWN_H

#include "cli/options.h"
#include "summary/levels.h"

/* The GPU's counters for each unit, as they stood after the last two kernels. */
struct units {
    uint32_t count[UNIT_KINDS]; /* 0 for a kind that was not asked for */
    uint64_t **latest;          /* by counter, then unit; NULL for a counter of such a kind */
    uint64_t **before;
};

void units_init(struct units *units, unsigned wanted, const struct adamem_gpu *gpu);
void units_read(struct units *units, const struct adamem_gpu *gpu);
/* Adds "per" to `object`, if any kind was asked for: the last kernel's, or the whole run's. */
void units_add_json(const struct units *units, bool whole_run, json_t *object);
void units_print(const struct units *units, FILE *stream);
void units_free(struct units *units);

/* The rows wait in a temporary file, since a report has them after the kernels. */
struct intervals {
    FILE *rows; /* NULL unless they were asked for */
    bool json;
    struct geometry geometry;
    uint64_t start_ps;
    uint64_t *before;
};

/* Returns TOOL_DONE, or TOOL_FAILED after a message. */
int intervals_init(struct intervals *intervals, bool json, const struct geometry *geometry);
/* Ends a row at this time. */
void intervals_add(struct intervals *intervals, const struct adamem_gpu *gpu, uint64_t time_ps);
/* Text with its headings, or the items of a JSON array. False if some were lost. */
bool intervals_print(struct intervals *intervals, FILE *stream);
void intervals_free(struct intervals *intervals);

#endif
