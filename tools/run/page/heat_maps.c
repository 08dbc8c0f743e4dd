/* Heat maps of the requests to each L1 set, L2 slice, L2 set and DRAM bank. */
#include "page/parts.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#define MAX_CELLS 1024
#define MAX_LABELS 12
#define ROW_HEIGHT 16
/* With fewer requests than this in the mean cell, chance alone makes some cells look hot. */
#define ENOUGH_REQUESTS 8

/* A place's number is its group's first place plus its position in the group. */
struct map {
    const char *id;
    const char *path;
    const char *title;
    const char *noun;
    const char *note;
    const char *group_axis;
    const char *position_axis;
    size_t group;         /* places */
    bool groups_are_rows; /* otherwise columns */
    size_t banks;         /* if not 0, a group is a controller, and its channels have so many */

    size_t places_per_cell;
    size_t cell_count;
    uint64_t cells[MAX_CELLS];
    uint64_t total, least, most;
};

static void count_cells(struct map *map, const json_t *counts)
{
    size_t places = json_array_size(counts);
    map->places_per_cell = (size_t)adm_divide_up(places, MAX_CELLS);
    map->cell_count = (size_t)adm_divide_up(places, map->places_per_cell);
    for (size_t i = 0; i < places; i++) {
        map->cells[i / map->places_per_cell] +=
            (uint64_t)json_integer_value(json_array_get(counts, i));
    }
    map->least = UINT64_MAX;
    for (size_t i = 0; i < map->cell_count; i++) {
        map->total += map->cells[i];
        map->least = adm_min(map->least, map->cells[i]);
        map->most = adm_max(map->most, map->cells[i]);
    }
    if (!map->group || map->places_per_cell > 1 || map->group > 64) {
        map->group = (size_t)adm_min(map->cell_count, map->cell_count <= 256 ? 32 : 64);
        map->groups_are_rows = true;
        map->banks = 0;
        map->group_axis = NULL;
        map->position_axis = "added to the row's number";
    }
}

/* One hue from light to dark. An even load has a middle tone, and only a hot spot is dark. */
static void print_fill(FILE *stream, const struct map *map, uint64_t count)
{
    double darkest = fmax((double)map->most, 2 * (double)map->total / (double)map->cell_count);
    fprintf(stream, " fill=\"hsl(212 %d%% %.0f%%)\"", count ? 70 : 0,
            count ? 86 - 62 * (double)count / darkest : 96);
}

static void print_axes(FILE *stream, const struct map *map, size_t rows, size_t columns)
{
    const char *group_axis = map->group_axis ? map->group_axis : map->noun;
    size_t scale = map->group_axis ? 1 : map->places_per_cell;
    fprintf(stream, "<text class=\"end\" x=\"-2\" y=\"-5\" font-size=\"11\">%s</text>",
            map->groups_are_rows ? group_axis : map->position_axis);
    for (size_t row = 0; row < rows; row++) {
        fprintf(stream, "<text class=\"end\" x=\"-6\" y=\"%zu\">%zu</text>", row * ROW_HEIGHT + 12,
                map->group_axis ? row : row * map->group * scale);
    }
    size_t step = 1;
    while (columns / step > MAX_LABELS) {
        step *= 2;
    }
    for (size_t column = 0; column < columns; column++) {
        size_t number = map->banks ? column % map->banks : column;
        double x = 100 * (double)column / (double)columns;
        if (map->banks && !number) {
            fprintf(stream, "<text x=\"%.2f%%\" y=\"-21\">channel %zu, bank</text>", x,
                    column / map->banks);
        } else if (!column) {
            fprintf(stream, "<text y=\"-21\">%s</text>",
                    map->groups_are_rows ? map->position_axis : group_axis);
        }
        if (number % step == 0) {
            fprintf(stream, "<text x=\"%.2f%%\" dx=\"2\" y=\"-5\">%zu</text>", x, number * scale);
        }
    }
}

static void print_cells(const struct page *page, const struct map *map)
{
    FILE *stream = page->stream;
    size_t groups = (size_t)adm_divide_up(map->cell_count, map->group);
    size_t rows = map->groups_are_rows ? groups : map->group;
    size_t columns = map->groups_are_rows ? map->group : groups;
    fprintf(
        stream,
        "<figure class=\"map\"><svg id=\"%s%s\" height=\"%zu\" role=\"img\" aria-label=\"%s\">\n",
        map->id, page->suffix, rows * ROW_HEIGHT, map->title);
    print_axes(stream, map, rows, columns);
    for (size_t cell = 0; cell < map->cell_count; cell++) {
        size_t row = map->groups_are_rows ? cell / map->group : cell % map->group;
        size_t column = map->groups_are_rows ? cell % map->group : cell / map->group;
        fprintf(stream, "\n<rect x=\"%.2f%%\" y=\"%zu\" width=\"%.2f%%\" height=\"%d\"",
                100 * (double)column / (double)columns, row * ROW_HEIGHT, 100 / (double)columns,
                ROW_HEIGHT);
        print_fill(stream, map, map->cells[cell]);
        fprintf(stream, " data-count=\"%" PRIu64 "\"><title>", map->cells[cell]);
        if (map->banks) {
            fprintf(stream, "controller %zu, channel %zu, bank %zu", row, column / map->banks,
                    column % map->banks);
        } else {
            fprintf(stream, "%s %zu", map->noun, cell * map->places_per_cell);
        }
        fprintf(stream, ": %s</title></rect>", adm_figure_plural(map->cells[cell], "request").text);
    }
    fputs("</svg></figure>\n", stream);
}

/* From the least to the most that any cell has. */
static void print_legend(FILE *stream, const struct map *map)
{
    uint64_t steps = adm_min(map->most - map->least, 3);
    fputs("<p class=\"note legend\">Requests: ", stream);
    for (uint64_t step = 0; step <= steps; step++) {
        uint64_t count = map->least + (step ? (map->most - map->least) * step / steps : 0);
        fputs(
            "<span class=\"key\"><svg width=\"18\" height=\"12\"><rect width=\"18\" height=\"12\"",
            stream);
        print_fill(stream, map, count);
        fprintf(stream, "/></svg>%s</span>", adm_figure_count(count).text);
    }
    fputs("</p>\n", stream);
}

static void draw_map(const struct page *page, struct map *map)
{
    FILE *stream = page->stream;
    count_cells(map, member(page->view.report, map->path));
    if (!map->total) {
        return;
    }
    size_t used = 0;
    for (size_t cell = 0; cell < map->cell_count; cell++) {
        used += map->cells[cell] > 0;
    }
    fprintf(stream, "<section class=\"whole\"><h2>%s</h2>\n<p class=\"note\">%s in %zu of %zu",
            map->title, adm_figure_plural(map->total, "request").text, used, map->cell_count);
    if (map->places_per_cell > 1) {
        fprintf(stream, " groups of %zu", map->places_per_cell);
    }
    fprintf(stream, " %ss", map->noun);
    if (map->total >= ENOUGH_REQUESTS * map->cell_count) {
        fprintf(stream, "; the busiest has %.2f times the mean",
                (double)map->most * (double)map->cell_count / (double)map->total);
    }
    fprintf(stream, ". %s%s</p>\n", map->note,
            *page->view.mark ? " Only the timed sample is counted." : "");
    print_cells(page, map);
    print_legend(stream, map);
    fputs("</section>\n", stream);
}

void draw_heat_maps(const struct page *page)
{
    size_t slices = (size_t)view_setting(&page->view, "l2.slices");
    size_t controllers = (size_t)view_setting(&page->view, "dram.controllers");
    size_t banks = (size_t)view_setting(&page->view, "dram.banks");
    draw_map(page, &(struct map){"l1-sets", "charts/requests/l1_sets", "L1 sets", "set",
                                 .note = "Summed over the SMs."});
    draw_map(page, &(struct map){"slices", "charts/requests/slices", "L2 slices", "slice", "",
                                 "controller", "its slice",
                                 .group = slices % controllers ? 0 : slices / controllers});
    draw_map(page, &(struct map){"l2-sets", "charts/requests/l2_sets", "L2 sets", "set",
                                 .note = "Summed over the slices."});
    draw_map(page,
             &(struct map){
                 "banks", "charts/requests/banks", "DRAM banks", "bank",
                 "Which address bits choose the channel and the bank is assumed, not measured.",
                 "controller", "bank", banks * (size_t)view_setting(&page->view, "dram.channels"),
                 true, .banks = banks});
}
