/* The tables of a report: levels, kernels, arrays, lines, resources and counters. */
#include "report/sections.h"

#include "summary/figure.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Below this, the odd partial warp is not worth a remark. */
#define NOTABLE_WASTE 0.15

/* Leaves a figure that does not apply blank. */
static void add_figure(struct grid *grid, struct figure figure)
{
    grid_text(grid, figure.text[0] == '-' && !figure.text[1] ? "" : figure.text);
}

static char *level_remark(const struct summary *summary, const struct level *level,
                          enum level_id id)
{
    if (id == LEVEL_SHARED) {
        uint64_t wavefronts = counter_sum(summary->counters, "shared.wavefronts");
        uint64_t conflicts = counter_sum(summary->counters, "shared.bank_conflicts");
        return tool_format("%7s of wavefronts conflict-free",
                           figure_percent(1 - ratio((double)conflicts, (double)wavefronts)).text);
    }
    return isnan(level->hit_rate)
               ? tool_format("%s", "")
               : tool_format("%7s %s", figure_percent(level->hit_rate).text, level->hit_noun);
}

void levels_grid(const struct summary *summary, const struct geometry *geometry, struct grid *grid)
{
    grid_init(grid, "lrrrrrl", "Level|Requests|Read|Written|Bandwidth|Of peak|Hit rate");
    for (enum level_id id = 0; id < LEVELS; id++) {
        struct level level = level_of(summary, geometry, id);
        /* That nothing reached DRAM is news. That a kernel has no shared memory is not. */
        if (!level.requests && id != LEVEL_DRAM) {
            continue;
        }
        grid_text(grid, level.name);
        add_figure(grid, figure_count(level.requests));
        add_figure(grid, figure_bytes(level.read_bytes));
        add_figure(grid, figure_bytes(level.written_bytes));
        add_figure(grid, figure_bandwidth(level_bytes(&level), (double)summary->time_ps));
        add_figure(grid, figure_percent(level.peak_share));
        grid_take(grid, level_remark(summary, &level, id));
    }
}

/* All records in their own order if they fit, otherwise the heaviest first. */
static void **choose_rows(const struct table *table, size_t most, size_t *count,
                          double (*weight)(const void *record))
{
    /* One more row takes no more room than saying that it was left out. */
    bool fit = table->count <= most || table->count == most + 1;
    *count = fit ? table->count : most;
    void **rows = table_sorted(table, weight);
    for (size_t i = 0; fit && i < table->count; i++) {
        rows[i] = table->records[i];
    }
    return rows;
}

static double kernel_weight(const void *record)
{
    return (double)((const struct kernel_sum *)record)->time_ps;
}

size_t kernels_grid(const struct summary *summary, size_t most, struct grid *grid)
{
    grid_init(grid, "trrrrl", "Kernel|Launches|Time|Of the run|DRAM traffic|Limit");
    if (summary->kernels.count < 2) {
        return 0;
    }
    size_t count = 0;
    void **rows = choose_rows(&summary->kernels, most, &count, kernel_weight);
    for (size_t i = 0; i < count; i++) {
        const struct kernel_sum *kernel = rows[i];
        grid_text(grid, kernel->name);
        add_figure(grid, figure_count(kernel->launches));
        add_figure(grid, figure_time((double)kernel->time_ps));
        add_figure(grid, figure_percent(ratio((double)kernel->time_ps, (double)summary->time_ps)));
        add_figure(grid, figure_bytes((double)kernel->dram_bytes));
        grid_text(grid, kernel->limit);
    }
    free(rows);
    return summary->kernels.count - count;
}

static double access_weight(const void *record)
{
    const struct access_sum *sum = record;
    return (double)(sum->space == ADAMEM_SPACE_SHARED ? sum->wavefronts : sum->sectors);
}

static char *access_remark(const struct access_sum *sum, const struct geometry *geometry)
{
    double used = ratio((double)sum->bytes, (double)sum->sectors * geometry->sector_bytes);
    double ways = ratio((double)sum->wavefronts, (double)sum->ideal_wavefronts);
    if (used < 1 - NOTABLE_WASTE) {
        return tool_format("wastes %.0f %%", 100 * (1 - used));
    }
    if (ways > 1 + NOTABLE_WASTE) {
        return tool_format("%.*f-way conflict", fabs(ways - round(ways)) < 0.05 ? 0 : 1, ways);
    }
    return tool_format("%s", "");
}

#define ACCESS_ALIGNMENT "rrrrl"
#define ACCESS_HEADINGS "Requests|Per request|To L2|From DRAM|Problem"

static void add_access_cells(struct grid *grid, const struct access_sum *sum,
                             const struct geometry *geometry)
{
    bool shared = sum->space == ADAMEM_SPACE_SHARED;
    double sector_bytes = shared ? NAN : (double)geometry->sector_bytes;
    add_figure(grid, figure_count(sum->requests));
    grid_take(grid,
              tool_format("%s %s",
                          figure_decimal(ratio(access_weight(sum), (double)sum->requests)).text,
                          shared ? "wavefronts" : "sectors"));
    add_figure(grid, figure_bytes((double)sum->l2_sectors * sector_bytes));
    add_figure(grid, figure_bytes((double)sum->dram_sectors * sector_bytes));
    grid_take(grid, access_remark(sum, geometry));
}

size_t arrays_grid(const struct summary *summary, const struct geometry *geometry, size_t most,
                   struct grid *grid)
{
    grid_init(grid, "t" ACCESS_ALIGNMENT, "Array|" ACCESS_HEADINGS);
    size_t count = 0;
    void **rows = choose_rows(&summary->arrays, most, &count, access_weight);
    for (size_t i = 0; i < count; i++) {
        const struct access_sum *sum = rows[i];
        grid_text(grid, sum->array);
        add_access_cells(grid, sum, geometry);
    }
    free(rows);
    return summary->arrays.count - count;
}

/* A format without PCs gives 0 for all. */
static bool has_pcs(const struct table *sites)
{
    size_t i = 0;
    while (i < sites->count && !((const struct access_sum *)sites->records[i])->pc) {
        i++;
    }
    return i < sites->count;
}

static char *site_place(const struct access_sum *sum, bool with_pc)
{
    if (sum->line) {
        return tool_format("line %" PRIu32, sum->line);
    }
    return sum->pc || (with_pc && *sum->text) ? tool_format("pc %04" PRIx64, sum->pc)
                                              : tool_format("%s", "");
}

/* A statement can hold several accesses, so its array tells them apart. An opcode is enough. */
static char *site_access(const struct access_sum *sum)
{
    if (sum->line && sum->array) {
        return tool_format("%s %s", op_name(sum->op), sum->array);
    }
    return tool_format("%s%s%s", *sum->text ? sum->text : op_name(sum->op), sum->array ? " " : "",
                       sum->array ? sum->array : "");
}

size_t sites_grid(const struct summary *summary, const struct geometry *geometry, size_t most,
                  bool with_source, struct grid *grid)
{
    grid_init(grid, "tltt" ACCESS_ALIGNMENT, "Kernel|Where|Source|Access|" ACCESS_HEADINGS);
    size_t count = 0;
    bool with_pc = has_pcs(&summary->sites);
    void **rows = choose_rows(&summary->sites, most, &count, access_weight);
    for (size_t i = 0; i < count; i++) {
        const struct access_sum *sum = rows[i];
        grid_text(grid, summary->kernels.count > 1 ? sum->kernel : "");
        grid_take(grid, site_place(sum, with_pc));
        grid_text(grid, with_source && sum->line && sum->array ? sum->text : "");
        grid_take(grid, site_access(sum));
        add_access_cells(grid, sum, geometry);
    }
    free(rows);
    return summary->sites.count - count;
}

void resources_grid(const struct summary *summary, struct grid *grid)
{
    double active_ps = (double)(summary->time_ps - summary->overhead_ps);
    grid_init(grid, "lrrll", "Resource|Busy|Busiest|Meaning|Assumes");
    for (size_t i = 0; i < summary->resources.count; i++) {
        const struct resource_sum *resource = summary->resources.records[i];
        grid_text(grid, resource->name);
        add_figure(grid, figure_percent(ratio(resource->busy_ps, active_ps)));
        add_figure(grid, figure_percent(ratio(resource->busiest_ps, active_ps)));
        grid_text(grid, resource->meaning);
        grid_text(grid, resource->assumption ? resource->assumption : "");
    }
}

void counters_grid(const struct summary *summary, struct grid *grid)
{
    grid_init(grid, "lrll", "Counter|Value|Unit|Nsight Compute");
    grid_text(grid, "time_ns");
    grid_take(grid, tool_format("%.3f", (double)summary->time_ps / 1e3));
    grid_text(grid, "ns");
    grid_text(grid, "gpu__time_duration");
    grid_text(grid, "cycles");
    add_figure(grid, figure_count(summary->cycles));
    grid_text(grid, "cycles");
    grid_text(grid, "sm__cycles_elapsed");
    for (size_t i = 0; i < adamem_counter_count(); i++) {
        const struct adamem_counter_info *info = adamem_counter_info_at(i);
        grid_text(grid, info->name);
        add_figure(grid, figure_count(summary->counters[i]));
        grid_text(grid, info->unit);
        grid_text(grid, info->nsight ? info->nsight : "");
    }
}
