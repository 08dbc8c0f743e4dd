/* The tables of a report: levels, kernels, arrays, lines, misses, resources and counters. */
#include "report/sections.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Below this, the odd partial warp is not worth a remark. */
#define NOTABLE_WASTE 0.15
/* Nor is any waste in a row that takes less than this share of the time. */
#define NOTABLE_COST 0.02

static void add_figure(const struct view *view, struct grid *grid, struct adm_figure figure)
{
    grid_text(grid, view_figure(view, figure).text);
}

static void add_time(const struct view *view, struct grid *grid, const json_t *row)
{
    grid_text(grid, view_time(view, row, "time_ns").text);
    add_figure(view, grid,
               adm_figure_percent(adm_ratio(1e3 * number_at(row, "time_ns"), view->time_ps)));
    add_figure(view, grid, adm_figure_bytes(number_at(row, "dram_bytes")));
    grid_text(grid, text_at(row, "limit"));
}

void levels_grid(const struct view *view, struct grid *grid)
{
    static const char *const levels[][3] = {
        {"shared", "Shared", "of wavefronts conflict-free"},
        {"l1", "L1", "of load sectors"},
        {"tlb", "TLB", "of translations"},
        {"crossbar", "Crossbar", ""},
        {"l2", "L2", "of read sectors"},
        {"dram", "DRAM", "in an open row"},
    };
    grid_init(grid, "lrrrrrl", "Level|Requests|Read|Written|Bandwidth|Of peak|Hit rate");
    for (size_t i = 0; i < ADM_COUNT(levels); i++) {
        const json_t *level = member(member(view->part, "levels"), levels[i][0]);
        /* That nothing reached DRAM is news. That a kernel has no shared memory is not. */
        if (!count_at(level, "requests") && i + 1 < ADM_COUNT(levels)) {
            continue;
        }
        double hit_rate = i ? number_at(level, "hit_rate")
                            : 1 - adm_ratio(number_at(view->part, "counters/shared.bank_conflicts"),
                                            number_at(view->part, "counters/shared.wavefronts"));
        grid_text(grid, levels[i][1]);
        add_figure(view, grid, adm_figure_count(count_at(level, "requests")));
        add_figure(view, grid, adm_figure_bytes(number_at(level, "read_bytes")));
        add_figure(view, grid, adm_figure_bytes(number_at(level, "written_bytes")));
        add_figure(view, grid, adm_figure_bandwidth(number_at(level, "bytes"), view->time_ps));
        add_figure(view, grid, adm_figure_percent(number_at(level, "peak_share")));
        grid_take(grid, isnan(hit_rate)
                            ? tool_format("%s", "")
                            : tool_format("%*s %s", 7 + (int)strlen(view->mark),
                                          view_figure(view, adm_figure_percent(hit_rate)).text,
                                          levels[i][2]));
    }
}

struct ranked {
    const json_t *row;
    double weight;
    size_t position;
};

static int compare_ranks(const void *left, const void *right)
{
    const struct ranked *one = left;
    const struct ranked *other = right;
    if (one->weight != other->weight) {
        return one->weight > other->weight ? -1 : 1;
    }
    return one->position < other->position ? -1 : 1;
}

/* The rows to show, for free(). They keep their own order only if all of them fit. */
static struct ranked *choose_rows(const json_t *list, size_t most, enum row_order order,
                                  double (*weight)(const json_t *row), size_t *count)
{
    size_t all = json_array_size(list);
    struct ranked *rows = tool_allocate(all, sizeof *rows);
    for (size_t i = 0; i < all; i++) {
        rows[i] = (struct ranked){json_array_get(list, i), weight(json_array_get(list, i)), i};
    }
    /* One more row takes no more room than saying that it was left out. */
    *count = all <= most || all == most + 1 ? all : most;
    if (*count < all || order == ROWS_BY_COST) {
        qsort(rows, all, sizeof *rows, compare_ranks);
    }
    return rows;
}

static double kernel_weight(const json_t *kernel)
{
    return number_at(kernel, member(kernel, "time_ns") ? "time_ns" : "dram_bytes");
}

size_t kernels_grid(const struct view *view, size_t most, struct grid *grid)
{
    const json_t *kernels = member(view->part, "by_kernel");
    size_t count = 0;
    struct ranked *rows = choose_rows(kernels, most, ROWS_BY_COST, kernel_weight, &count);
    grid_init(grid, "trrrrl", "Kernel|Launches|Time|Of the run|DRAM traffic|Limit");
    for (size_t i = 0; i < count && count > 1; i++) {
        grid_text(grid, text_at(rows[i].row, "name"));
        grid_text(grid, adm_figure_count(count_at(rows[i].row, "launches")).text);
        add_time(view, grid, rows[i].row);
    }
    free(rows);
    return json_array_size(kernels) - count;
}

void launches_grid(const struct view *view, struct grid *grid)
{
    const json_t *launches = member(view->report, "charts/launches");
    grid_init(grid, "rtrrrrl", "Launch|Kernel|Starts at|Time|Of the run|DRAM traffic|Limit");
    for (size_t i = 0; i < json_array_size(launches) && json_array_size(launches) > 1; i++) {
        const json_t *launch = json_array_get(launches, i);
        grid_text(grid, adm_figure_count(count_at(launch, "number")).text);
        grid_text(grid, view_kernel_of(view, launch));
        grid_text(grid, view_time(view, launch, "start_ns").text);
        add_time(view, grid, launch);
    }
}

static bool is_shared(const json_t *row)
{
    return strcmp(text_at(row, "space"), "shared") == 0;
}

static double access_units(const json_t *row)
{
    return number_at(row, is_shared(row) ? "wavefronts" : "sectors");
}

static double access_weight(const json_t *row)
{
    return member(row, "cost_ns") ? number_at(row, "cost_ns") : access_units(row);
}

static char *access_problem(const struct view *view, const json_t *row)
{
    double ways = adm_ratio(number_at(row, "wavefronts"), number_at(row, "ideal_wavefronts"));
    double in_l2 = adm_ratio(number_at(row, "wasted_l2_sectors"), number_at(row, "l2_sectors"));
    double in_dram =
        adm_ratio(number_at(row, "wasted_dram_sectors"), number_at(row, "dram_sectors"));
    if (1e3 * number_at(row, "cost_ns") < NOTABLE_COST * view->time_ps) {
        return tool_format("%s", "");
    }
    if (is_shared(row) && ways > 1 + NOTABLE_WASTE) {
        return tool_format("%s%.*f-way conflict", view->mark,
                           fabs(ways - round(ways)) < 0.05 ? 0 : 1, ways);
    }
    if (in_dram > NOTABLE_WASTE || in_l2 > NOTABLE_WASTE) {
        bool deep = in_dram > NOTABLE_WASTE;
        return tool_format("wastes %s%.0f %% in %s", view->mark, 100 * (deep ? in_dram : in_l2),
                           deep ? "DRAM" : "L2");
    }
    bool scattered =
        !is_shared(row) && count_at(row, "wasted_l1_cycles") > count_at(row, "requests");
    return tool_format("%s", scattered ? "scattered in L1" : "");
}

#define ACCESS_ALIGNMENT "rrrrrrl"
#define ACCESS_HEADINGS "Cost|Requests|Per request|Bytes|To L2|From DRAM|Problem"

static void add_access_cells(const struct view *view, struct grid *grid, const json_t *row)
{
    /* A trace that enters at the controllers has only its own bytes to show. */
    bool passes_l2 =
        count_at(view->part, "levels/l2/requests") || !count_at(view->part, "levels/dram/requests");
    double sector_bytes = is_shared(row) ? NAN : view_setting(view, "memory.sector_bytes");
    grid_text(grid, view_time(view, row, "cost_ns").text);
    add_figure(view, grid, adm_figure_count(count_at(row, "requests")));
    grid_take(grid,
              tool_format("%s %s",
                          view_figure(view, adm_figure_decimal(adm_ratio(
                                                access_units(row), number_at(row, "requests"))))
                              .text,
                          is_shared(row) ? "wavefronts" : "sectors"));
    add_figure(view, grid, adm_figure_bytes(passes_l2 ? NAN : number_at(row, "bytes")));
    add_figure(view, grid,
               adm_figure_bytes(passes_l2 ? number_at(row, "l2_sectors") * sector_bytes : NAN));
    add_figure(view, grid,
               adm_figure_bytes(passes_l2 ? number_at(row, "dram_sectors") * sector_bytes : NAN));
    grid_take(grid, access_problem(view, row));
}

size_t arrays_grid(const struct view *view, size_t most, struct grid *grid)
{
    size_t count = 0;
    struct ranked *rows =
        choose_rows(member(view->part, "arrays"), most, ROWS_AS_GIVEN, access_weight, &count);
    grid_init(grid, "t" ACCESS_ALIGNMENT, "Array|" ACCESS_HEADINGS);
    for (size_t i = 0; i < count; i++) {
        grid_text(grid, text_at(rows[i].row, "name"));
        add_access_cells(view, grid, rows[i].row);
    }
    free(rows);
    return length_at(view->part, "arrays") - count;
}

/* A statement can hold several accesses, so its array tells them apart. An opcode is enough. */
static char *site_access(const json_t *site)
{
    const char *text = text_at(site, "text");
    const char *array = text_at(site, "array");
    return tool_format("%s%s%s", *text && !member(site, "line") ? text : text_at(site, "op"),
                       *array ? " " : "", array);
}

static void add_source(const struct view *view, struct grid *sources, const json_t *site)
{
    char *place = place_text(view, site);
    bool is_new = member(site, "line") && *text_at(site, "text");
    for (size_t i = sources->columns; is_new && i < sources->count; i += sources->columns) {
        is_new = strcmp(sources->cells[i], place) != 0 ||
                 strcmp(sources->cells[i + 1], text_at(site, "text")) != 0;
    }
    if (is_new) {
        grid_text(sources, place);
        grid_text(sources, text_at(site, "text"));
    }
    free(place);
}

size_t sites_grid(const struct view *view, size_t most, enum row_order order, struct grid *grid,
                  struct grid *sources)
{
    size_t count = 0;
    struct ranked *rows =
        choose_rows(member(view->part, "sites"), most, order, access_weight, &count);
    grid_init(grid, "tltt" ACCESS_ALIGNMENT, "Kernel|Where|Source|Access|" ACCESS_HEADINGS);
    for (size_t i = 0; i < count; i++) {
        const json_t *site = rows[i].row;
        grid_text(grid, view_kernel_of(view, site));
        grid_take(grid, place_text(view, site));
        grid_text(grid, !sources && member(site, "line") ? text_at(site, "text") : "");
        grid_take(grid, site_access(site));
        add_access_cells(view, grid, site);
        if (sources) {
            add_source(view, sources, site);
        }
    }
    free(rows);
    return length_at(view->part, "sites") - count;
}

static const char *const miss_counts[] = {
    "reuse/l1/compulsory", "reuse/l1/capacity", "reuse/l1/conflict",
    "reuse/l2/compulsory", "reuse/l2/capacity", "reuse/l2/conflict",
};

static double misses_of(const json_t *row)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < ADM_COUNT(miss_counts); i++) {
        sum += count_at(row, miss_counts[i]);
    }
    return (double)sum;
}

/* Takes over `name`. */
static void add_misses(struct grid *grid, char *name, const json_t *row)
{
    grid_take(grid, name);
    for (size_t i = 0; i < ADM_COUNT(miss_counts); i++) {
        grid_text(grid, adm_figure_count(count_at(row, miss_counts[i])).text);
    }
}

size_t misses_grid(const struct view *view, size_t most, struct grid *grid)
{
    static const char *const lists[] = {"arrays", "sites"};
    size_t left_out = 0;
    grid_init(grid, "trrrrrr",
              "Sectors missed|L1 compulsory|L1 capacity|L1 conflict|L2 compulsory|L2 capacity|L2 "
              "conflict");
    if (member(view->part, "reuse")) {
        add_misses(grid, tool_format("All loads"), view->part);
    }
    for (size_t list = 0; list < ADM_COUNT(lists); list++) {
        size_t count = 0;
        struct ranked *rows =
            choose_rows(member(view->part, lists[list]), most, ROWS_BY_COST, misses_of, &count);
        for (size_t i = 0; i < length_at(view->part, lists[list]) && rows[i].weight > 0; i++) {
            char *place = place_text(view, rows[i].row);
            const char *array = text_at(rows[i].row, list ? "array" : "name");
            const char *kernel = view_kernel_of(view, rows[i].row);
            if (i < count && (*place || !list)) {
                add_misses(grid,
                           tool_format("%s%s%s%s%s", place, *place && *array ? " " : "", array,
                                       *kernel ? " in " : "", kernel),
                           rows[i].row);
            }
            left_out += i >= count;
            free(place);
        }
        free(rows);
    }
    return left_out;
}

static double conflict_weight(const json_t *row)
{
    return number_at(row, "cycles");
}

size_t conflicts_grid(const struct view *view, size_t most, struct grid *grid)
{
    size_t count = 0;
    struct ranked *rows = choose_rows(member(view->part, "register_conflicts"), most, ROWS_BY_COST,
                                      conflict_weight, &count);
    grid_init(grid, "tltr", "Kernel|Where|Source|Register conflict cycles");
    for (size_t i = 0; i < count; i++) {
        grid_text(grid, view_kernel_of(view, rows[i].row));
        grid_take(grid, place_text(view, rows[i].row));
        grid_text(grid, text_at(rows[i].row, "text"));
        add_figure(view, grid, adm_figure_count(count_at(rows[i].row, "cycles")));
    }
    free(rows);
    return length_at(view->part, "register_conflicts") - count;
}

void resources_grid(const struct view *view, struct grid *grid)
{
    json_t *resources = isnan(view->time_ps) ? NULL : member(view->part, "resources");
    grid_init(grid, "lrrtt", "Resource|Busy|Busiest|Meaning|Assumes");
    for (void *at = json_object_iter(resources); at; at = json_object_iter_next(resources, at)) {
        const json_t *resource = json_object_iter_value(at);
        grid_text(grid, json_object_iter_key(at));
        add_figure(view, grid, adm_figure_percent(number_at(resource, "share")));
        add_figure(view, grid, adm_figure_percent(number_at(resource, "busiest_share")));
        grid_text(grid, text_at(resource, "meaning"));
        grid_text(grid, text_at(resource, "assumption"));
    }
}

static void add_counter(struct grid *grid, const char *name, const char *value, const char *unit,
                        const char *nsight)
{
    grid_text(grid, name);
    grid_text(grid, value);
    grid_text(grid, unit);
    grid_text(grid, nsight ? nsight : "");
}

void counters_grid(const struct view *view, struct grid *grid)
{
    grid_init(grid, "lrlt", "Counter|Value|Unit|Nsight Compute");
    if (!isnan(view->time_ps)) {
        struct adm_figure time;
        snprintf(time.text, sizeof time.text, "%.3f", view->time_ps / 1e3);
        add_counter(grid, "time_ns", view_figure(view, time).text, "ns", "gpu__time_duration");
        add_counter(grid, "cycles",
                    view_figure(view, adm_figure_count(count_at(view->part, "cycles"))).text,
                    "cycles", "sm__cycles_elapsed");
    }
    for (size_t i = 0; i < adamem_counter_count(); i++) {
        const struct adamem_counter_info *info = adamem_counter_info_at(i);
        uint64_t value = count_at(member(view->part, "counters"), info->name);
        add_counter(grid, info->name, view_figure(view, adm_figure_count(value)).text, info->unit,
                    info->nsight);
    }
}

static void add_detail(struct adm_text *text, const char *name, const json_t *value)
{
    if (json_is_boolean(value)) {
        adm_text_add(text, json_is_true(value) ? "hit" : "miss");
        return;
    }
    for (name = strcmp(name, "sm") == 0 ? "SM" : name; *name; name++) {
        adm_text_add_bytes(text, *name == '_' ? " " : name, 1);
    }
    if (json_is_string(value)) {
        adm_text_add(text, " %s", json_string_value(value));
    } else if (json_is_integer(value)) {
        adm_text_add(text, " %" JSON_INTEGER_FORMAT, json_integer_value(value));
    }
    for (size_t i = 0; i < json_array_size(value); i++) {
        adm_text_add(text, " %" JSON_INTEGER_FORMAT, json_integer_value(json_array_get(value, i)));
    }
}

void journey_grid(const json_t *journey, struct grid *grid)
{
    const json_t *steps = member(journey, "steps");
    grid_init(grid, "rlt", "After issue|Station|Where");
    for (size_t i = 0; i < json_array_size(steps); i++) {
        json_t *step = json_array_get(steps, i);
        grid_take(grid, tool_format("%.1f ns", number_at(step, "time_ns") -
                                                   number_at(json_array_get(steps, 0), "time_ns")));
        grid_text(grid, text_at(step, "station"));
        struct adm_text text = {0};
        /* The details are the members after the time. */
        for (void *at = json_object_iter_at(step, "time_ns");
             (at = json_object_iter_next(step, at));) {
            adm_text_add(&text, "%s", text.length ? ", " : "");
            add_detail(&text, json_object_iter_key(at), json_object_iter_value(at));
        }
        grid_take(grid, tool_need(adm_text_take(&text)));
    }
}
