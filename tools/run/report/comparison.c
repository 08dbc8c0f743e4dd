/* --compare: the figures of several runs side by side. */
#include "report/sections.h"

#include <math.h>
#include <stdlib.h>

static struct adm_figure nanoseconds(double ns)
{
    return adm_figure_time(1e3 * ns);
}

static struct adm_figure count(double value)
{
    return adm_figure_count((uint64_t)value);
}

static struct adm_figure bandwidth(double gb_per_s)
{
    return adm_figure_bandwidth(gb_per_s, 1e3);
}

/* A row without a `figure` is text. One that is zero or absent in every run is left out. */
static const struct compared {
    const char *name;
    const char *path;
    struct adm_figure (*figure)(double value);
} rows[] = {
    {"Time", "time_ns", nanoseconds},
    {"Limit", "limit/name", NULL},
    {"Median latency", "latency_ns/p50", nanoseconds},
    {"Warp instructions", "counters/sm.instructions", count},
    {"Register conflicts", "counters/sm.register_conflict_cycles", count},
    {"Shared wavefronts", "counters/shared.wavefronts", count},
    {"Bank conflicts", "counters/shared.bank_conflicts", count},
    {"L1 requests", "levels/l1/requests", count},
    {"L1 traffic", "levels/l1/bytes", adm_figure_bytes},
    {"L1 hit rate", "levels/l1/hit_rate", adm_figure_percent},
    {"L1 capacity misses", "reuse/l1/capacity", count},
    {"L1 conflict misses", "reuse/l1/conflict", count},
    {"L2 read", "levels/l2/read_bytes", adm_figure_bytes},
    {"L2 written", "levels/l2/written_bytes", adm_figure_bytes},
    {"L2 hit rate", "levels/l2/hit_rate", adm_figure_percent},
    {"L2 capacity misses", "reuse/l2/capacity", count},
    {"L2 conflict misses", "reuse/l2/conflict", count},
    {"DRAM read", "levels/dram/read_bytes", adm_figure_bytes},
    {"DRAM written", "levels/dram/written_bytes", adm_figure_bytes},
    {"DRAM row hit rate", "levels/dram/hit_rate", adm_figure_percent},
    {"DRAM bandwidth", "levels/dram/gb_per_s", bandwidth},
};

static char *change_text(const struct compared *row, double first, double value, const char *mark)
{
    if (!row->figure || isnan(first) || isnan(value) || value == first) {
        return tool_format("%s", "");
    }
    if (row->figure == adm_figure_percent) {
        return tool_format("%s%+.1f points", mark, 100 * (value - first));
    }
    if (first == 0) {
        return tool_format("new");
    }
    return value >= 2 * first ? tool_format("%s%.1f times", mark, value / first)
                              : tool_format("%s%+.1f %%", mark, 100 * (value / first - 1));
}

static void add_comparison(const json_t *results, const struct adamem_config *config,
                           const struct compared *row, struct grid *grid)
{
    struct view first = view_of_total(json_array_get(results, 0), config);
    grid_text(grid, row->name);
    for (size_t i = 0; i < json_array_size(results); i++) {
        struct view view = view_of_total(json_array_get(results, i), config);
        double value = number_at(view.part, row->path);
        grid_text(grid, row->figure ? view_figure(&view, row->figure(value)).text
                                    : text_at(view.part, row->path));
        if (i) {
            grid_take(grid, change_text(row, number_at(first.part, row->path), value,
                                        *view.mark ? view.mark : first.mark));
        }
    }
}

void comparison_grid(const json_t *results, const struct adamem_config *config, struct grid *grid)
{
    char alignment[GRID_MAX_COLUMNS + 1] = "lr";
    struct adm_text headings = {0};
    adm_text_add(&headings, "Figure|A");
    for (size_t i = 1; i < json_array_size(results); i++) {
        alignment[2 * i] = alignment[2 * i + 1] = 'r';
        adm_text_add(&headings, "|%c|%c against A", 'A' + (int)i, 'A' + (int)i);
    }
    grid_init(grid, alignment, tool_need(headings.data));
    free(headings.data);
    for (const struct compared *row = rows; row < rows + ADM_COUNT(rows); row++) {
        bool applies = false;
        for (size_t i = 0; i < json_array_size(results); i++) {
            const json_t *total = member(json_array_get(results, i), "total");
            applies |= number_at(total, row->path) > 0 || *text_at(total, row->path);
        }
        if (applies) {
            add_comparison(results, config, row, grid);
        }
    }
}
