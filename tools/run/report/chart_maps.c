/* The pictures that colour things by load: the path, and the heat maps. */
#include "report/charts.h"

#include "summary/figure.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define BOX_WIDTH 132
#define BOX_PITCH 194
#define MAP_WIDTH 1040
#define MAP_MARGIN 60
#define LEGEND_STEPS 8

static void print_box(FILE *stream, int x, const char *name, const char *first, const char *second,
                      double load, bool is_limit)
{
    fprintf(stream, "<g transform=\"translate(%d 20)\">", x);
    fprintf(stream, "<rect class=\"box%s\" width=\"%d\" height=\"124\" rx=\"8\"/>",
            is_limit ? " limit" : "", BOX_WIDTH);
    fprintf(stream, "<text class=\"name\" x=\"10\" y=\"26\">%s</text>", name);
    fprintf(stream, "<text x=\"10\" y=\"50\">%s</text><text x=\"10\" y=\"68\">%s</text>", first,
            second);
    if (!isnan(load)) {
        fprintf(stream,
                "<rect class=\"track\" x=\"10\" y=\"82\" width=\"%d\" height=\"10\"/>"
                "<rect class=\"bar\" x=\"10\" y=\"82\" width=\"%.1f\" height=\"10\"/>"
                "<text x=\"10\" y=\"110\">%s of peak</text>",
                BOX_WIDTH - 20, (BOX_WIDTH - 20) * fmin(load, 1), figure_percent(load).text);
    }
    if (is_limit) {
        fprintf(stream, "<text class=\"flag\" x=\"%d\" y=\"-7\">the limit</text>", BOX_WIDTH / 2);
    }
    fputs("</g>\n", stream);
}

/* Writes go right and reads come back left, in the gap before the box at `x`. */
static void print_link(FILE *stream, int x, const struct level *level)
{
    int left = x - (BOX_PITCH - BOX_WIDTH) + 5;
    int length = BOX_PITCH - BOX_WIDTH - 10;
    int middle = left + length / 2;
    fprintf(stream,
            "<path class=\"arrow\" d=\"M%d 66h%dm-6 -4l6 4l-6 4M%d 98h-%dm6 -4l-6 4l6 4\"/>", left,
            length, left + length, length);
    fprintf(stream,
            "<text class=\"small\" x=\"%d\" y=\"56\">%s</text>"
            "<text class=\"small\" x=\"%d\" y=\"116\">%s</text>\n",
            middle, figure_bytes(level->written_bytes).text, middle,
            figure_bytes(level->read_bytes).text);
}

static bool limit_is_at(const struct summary *summary, const char *key)
{
    const struct limit_sum *limit = summary_limit(summary);
    return limit->kind == LIMIT_RESOURCE && strcmp(level_key_of(limit->name), key) == 0;
}

static void print_level(FILE *stream, int x, const struct summary *summary,
                        const struct level *level)
{
    char hits[64] = "";
    if (!isnan(level->hit_rate)) {
        snprintf(hits, sizeof hits, "%s %shits", figure_percent(level->hit_rate).text,
                 strcmp(level->key, "dram") == 0 ? "row " : "");
    }
    print_link(stream, x, level);
    print_box(stream, x, level->name,
              figure_bandwidth(level_bytes(level), (double)summary->time_ps).text, hits,
              level->peak_share, limit_is_at(summary, level->key));
}

void chart_path(FILE *stream, const struct summary *summary, const struct geometry *geometry)
{
    static const enum level_id path[] = {LEVEL_L1, LEVEL_CROSSBAR, LEVEL_L2, LEVEL_DRAM};
    fprintf(stream,
            "<svg id=\"path\" viewBox=\"0 0 %d 150\" role=\"img\" aria-label=\"The path from the "
            "SMs to DRAM, with the traffic and load of each level\">\n",
            (int)ADM_COUNT(path) * BOX_PITCH + BOX_WIDTH + 4);
    print_box(stream, 2, "SMs",
              figure_count(counter_sum(summary->counters, "sm.instructions")).text,
              "warp instructions", peak_share(summary, "sm"),
              limit_is_at(summary, "sm") || limit_is_at(summary, "shared"));
    for (size_t i = 0; i < ADM_COUNT(path); i++) {
        struct level level = level_of(summary, geometry, path[i]);
        print_level(stream, 2 + (int)(i + 1) * BOX_PITCH, summary, &level);
    }
    fputs("</svg>\n", stream);
}

/* One hue from light to dark, which reads the same without colour vision. */
static void print_cell(FILE *stream, double x, double y, double width, double height, double share)
{
    fprintf(stream, "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" ", x, y, width - 1,
            height - 1);
    if (share > 0) {
        fprintf(stream, "fill=\"hsl(212 70%% %.0f%%)\"", 86 - 62 * share);
    } else {
        fputs("class=\"unused\"", stream);
    }
}

struct map_shape {
    const char *id;
    const char *title;
    const char *noun;
    uint32_t run;     /* the cells in a row */
    const char *note; /* on how to read it */
};

static struct map_shape shape_of(const struct heat *heat, enum heat_map_id id)
{
    const struct heat_map *map = &heat->maps[id];
    uint32_t banks = heat->geometry.banks;
    uint32_t run = map->cell_count <= 64 ? map->cell_count : map->cell_count <= 256 ? 32 : 64;
    if (id == HEAT_L1_SETS) {
        return (struct map_shape){"l1-sets", "L1 sets", "set", run, "Summed over the SMs."};
    }
    if (id == HEAT_SLICES) {
        return (struct map_shape){"slices", "L2 slices", "slice", run, ""};
    }
    uint32_t per_controller = heat->geometry.channels * banks;
    bool by_controller = map->places_per_cell == 1 && per_controller <= 64;
    return (struct map_shape){
        "banks",
        "DRAM banks",
        "bank",
        by_controller ? per_controller : run,
        by_controller ? "A row is a controller, with its channels side by side. Which address bits "
                        "choose the channel and the bank is assumed, not measured."
                      : "",
    };
}

static void print_legend(FILE *stream, double y, uint64_t darkest)
{
    for (int step = 0; step <= LEGEND_STEPS; step++) {
        print_cell(stream, MAP_MARGIN + 20 * step, y, 20, 12, (double)step / LEGEND_STEPS);
        fputs("/>", stream);
    }
    fprintf(
        stream,
        "<text class=\"end\" x=\"%d\" y=\"%.1f\">none</text><text x=\"%d\" y=\"%.1f\">%s</text>",
        MAP_MARGIN - 8, y + 10, MAP_MARGIN + 20 * (LEGEND_STEPS + 1) + 6, y + 10,
        figure_plural(darkest, "request").text);
}

static void print_cells(FILE *stream, const struct heat_map *map, const struct map_shape *shape,
                        uint64_t darkest)
{
    double width = fmin((double)(MAP_WIDTH - MAP_MARGIN) / shape->run, 60);
    uint32_t rows = (map->cell_count + shape->run - 1) / shape->run;
    double height = rows > 2 ? 16 : 28;
    fprintf(stream, "<svg id=\"%s\" viewBox=\"0 0 %d %.0f\" role=\"img\" aria-label=\"%s\">\n",
            shape->id, MAP_WIDTH, rows * height + 24, shape->title);
    for (uint32_t cell = 0; cell < map->cell_count; cell++) {
        uint32_t row = cell / shape->run;
        uint64_t place = cell * map->places_per_cell;
        if (cell % shape->run == 0) {
            fprintf(stream, "<text class=\"end\" x=\"%d\" y=\"%.1f\">%" PRIu64 "</text>",
                    MAP_MARGIN - 8, (row + 0.5) * height + 4, place);
        }
        print_cell(stream, MAP_MARGIN + cell % shape->run * width, row * height, width, height,
                   (double)map->cells[cell] / (double)darkest);
        fprintf(stream, " data-count=\"%" PRIu64 "\"><title>%s %" PRIu64 ": %s</title></rect>\n",
                map->cells[cell], shape->noun, place,
                figure_plural(map->cells[cell], "request").text);
    }
    print_legend(stream, rows * height + 10, darkest);
    fputs("</svg>\n", stream);
}

void chart_heat_map(FILE *stream, const struct heat *heat, enum heat_map_id id)
{
    const struct heat_map *map = &heat->maps[id];
    struct map_shape shape = shape_of(heat, id);
    uint64_t total = 0;
    uint64_t most = 0;
    uint32_t used = 0;
    for (uint32_t cell = 0; cell < map->cell_count; cell++) {
        total += map->cells[cell];
        most = map->cells[cell] > most ? map->cells[cell] : most;
        used += map->cells[cell] > 0;
    }
    fprintf(stream, "<h3>%s</h3>\n", shape.title);
    if (!total) {
        fputs("<p class=\"note\">No requests.</p>\n", stream);
        return;
    }
    fprintf(stream,
            "<p class=\"note\">%" PRIu32 " of %" PRIu32
            " in use; the busiest has %.2f times the mean. %s",
            used, map->cell_count, (double)most * map->cell_count / (double)total, shape.note);
    if (map->places_per_cell > 1) {
        fprintf(stream, " A cell holds %" PRIu64 " %ss.", map->places_per_cell, shape.noun);
    }
    fputs("</p>\n", stream);
    /* An even load then has a middle tone, and only a hot spot is dark. */
    uint64_t twice_the_mean = 2 * total / map->cell_count;
    print_cells(stream, map, &shape, most > twice_the_mean ? most : twice_the_mean);
}
