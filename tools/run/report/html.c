/* One page of HTML and SVG. It has no script, and its policy forbids fetching anything. */
#include "report/report.h"

#include "report/charts.h"
#include "report/sections.h"
#include "summary/figure.h"

#include <stdlib.h>
#include <string.h>

#define MAX_ROWS 500

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" "
    "content=\"default-src 'none'; style-src 'unsafe-inline'; img-src data:\">\n"
    "<link rel=\"icon\" href=\"data:,\">\n"
    "<style>\n"
    "body { max-width: 1040px; margin: 0 auto; padding: 16px 20px 40px; color: #1c2430;\n"
    "  background: #fff; font: 15px/1.45 system-ui, sans-serif; }\n"
    "h1 { margin: 8px 0 12px; font-size: 24px; overflow-wrap: anywhere; }\n"
    "h2 { margin: 26px 0 8px; font-size: 18px; border-bottom: 1px solid #d5dbe3; }\n"
    "h3 { margin: 14px 0 0; font-size: 15px; }\n"
    "summary { margin-top: 18px; font-weight: 600; cursor: pointer; }\n"
    "dl { display: grid; grid-template-columns: 5em minmax(0, 1fr); gap: 2px 12px; margin: 0; }\n"
    "dt { font-weight: 600; }\n"
    "dd { margin: 0; overflow-wrap: anywhere; }\n"
    ".note { margin: 2px 0 6px; color: #505b6b; font-size: 13px; }\n"
    ".partial { padding: 8px 12px; background: #fff3d6; border-left: 4px solid #b36200; }\n"
    ".pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(320px, 1fr));\n"
    "  gap: 0 24px; }\n"
    ".scroll { overflow-x: auto; }\n"
    "table { border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums; }\n"
    "th, td { padding: 3px 20px 3px 0; text-align: left; border-bottom: 1px solid #e6eaf0; }\n"
    ".r { text-align: right; white-space: nowrap; }\n"
    ".t { min-width: 6em; max-width: 24em; overflow-wrap: anywhere; }\n"
    "#arrays td:last-child, #sites td:last-child { color: #8a4b00; font-weight: 600; }\n"
    "svg { display: block; width: 100%; font-size: 12px; }\n"
    "text { fill: #1c2430; }\n"
    ".name { font-size: 16px; font-weight: 600; }\n"
    ".small { font-size: 10px; }\n"
    ".small, .middle, .flag { text-anchor: middle; }\n"
    ".end { text-anchor: end; }\n"
    ".flag { fill: #8a4b00; font-weight: 600; }\n"
    ".box { fill: #f5f7fa; stroke: #aab4c2; }\n"
    ".limit { fill: #fff8e8; stroke: #b36200; stroke-width: 3; }\n"
    ".track { fill: #dde3ea; }\n"
    ".bar { fill: #1f66b3; }\n"
    ".unused { fill: #fff; stroke: #dde3ea; }\n"
    ".arrow { fill: none; stroke: #505b6b; stroke-width: 1.5; }\n"
    ".rule { stroke: #e6eaf0; }\n"
    ".series { fill: none; stroke-width: 2; stroke-linejoin: round; }\n"
    ".s0 { stroke: #1c2430; stroke-width: 1.5; stroke-dasharray: 2 2; }\n"
    ".s1 { stroke: #d98200; stroke-dasharray: 8 3; }\n"
    ".s2 { stroke: #1f66b3; }\n"
    "</style>\n";

static void print_escaped(FILE *stream, const char *text)
{
    while (*text) {
        size_t length = strcspn(text, "&<>\"'");
        char *plain = tool_need(strndup(text, length));
        tool_print_text(stream, plain);
        free(plain);
        text += length;
        if (*text) {
            fprintf(stream, "&#%d;", *text++);
        }
    }
}

static void print_element(FILE *stream, const char *tag, const char *text)
{
    fprintf(stream, "<%s>", tag);
    print_escaped(stream, text);
    fprintf(stream, "</%.*s>\n", (int)strcspn(tag, " "), tag);
}

static void print_labelled(FILE *stream, struct grid *grid)
{
    for (size_t i = grid->columns; i < grid->count; i += grid->columns) {
        print_element(stream, "dt", grid->cells[i]);
        print_element(stream, "dd", grid->cells[i + 1]);
    }
    grid_free(grid);
}

/* Prints nothing for an empty grid, and frees it. `heading` may be NULL. */
static void print_table(FILE *stream, const char *id, const char *heading, struct grid *grid,
                        size_t left_out)
{
    if (!grid_rows(grid)) {
        grid_free(grid);
        return;
    }
    if (heading) {
        print_element(stream, "h2", heading);
    }
    bool shown[GRID_MAX_COLUMNS];
    for (size_t column = 0; column < grid->columns; column++) {
        /* The style sheet counts on the last column being there. */
        shown[column] = column + 1 == grid->columns || !grid_column_is_empty(grid, column);
    }
    fprintf(stream, "<div class=\"scroll\"><table id=\"%s\">\n", id);
    for (size_t first = 0; first < grid->count; first += grid->columns) {
        fputs("<tr>", stream);
        for (size_t column = 0; column < grid->columns; column++) {
            char tag[16];
            snprintf(tag, sizeof tag, "t%c class=\"%c\"", first ? 'd' : 'h',
                     grid->alignment[column]);
            if (shown[column]) {
                print_element(stream, tag, grid->cells[first + column]);
            }
        }
        fputs("</tr>\n", stream);
    }
    fputs("</table></div>\n", stream);
    if (left_out) {
        fprintf(stream, "<p class=\"note\">And %s smaller; --json has all.</p>\n",
                figure_count(left_out).text);
    }
    grid_free(grid);
}

static void print_top(FILE *stream, const struct simulation *simulation)
{
    char *title = title_text(&simulation->total);
    struct grid grid;
    fputs(head, stream);
    print_element(stream, "title", title);
    fputs("</head>\n<body>\n<main>\n", stream);
    print_element(stream, "h1", title);
    free(title);
    fprintf(stream, "<dl%s>\n", simulation->stopped ? " class=\"partial\"" : "");
    setting_grid(simulation, &grid);
    print_labelled(stream, &grid);
    findings_grid(&simulation->total, &simulation->geometry, &grid);
    print_labelled(stream, &grid);
    json_t *warnings = warnings_lines(simulation->warnings);
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        print_element(stream, "dt", "Warning");
        print_element(stream, "dd", json_string_value(json_array_get(warnings, i)));
    }
    json_decref(warnings);
    fputs("</dl>\n", stream);
}

static void print_splits(FILE *stream, const struct summary *total, const struct geometry *geometry)
{
    struct grid grid;
    size_t left_out = kernels_grid(total, MAX_ROWS, &grid);
    print_table(stream, "kernels", "By kernel", &grid, left_out);
    left_out = sites_grid(total, geometry, MAX_ROWS, true, &grid);
    print_table(stream, "sites", "By line", &grid, left_out);
    left_out = arrays_grid(total, geometry, MAX_ROWS, &grid);
    print_table(stream, "arrays", "By array", &grid, left_out);
}

static void print_details(FILE *stream, const char *id, const char *heading, struct grid *grid)
{
    fputs("<details>\n", stream);
    print_element(stream, "summary", heading);
    print_table(stream, id, NULL, grid, 0);
    fputs("</details>\n", stream);
}

void report_html(const struct simulation *simulation, FILE *stream)
{
    const struct summary *total = &simulation->total;
    const struct geometry *geometry = &simulation->geometry;
    struct grid grid;
    print_top(stream, simulation);
    fputs("<h2>The path</h2>\n", stream);
    chart_path(stream, total, geometry);
    fputs("<p class=\"note\">Upper arrows carry writes, and lower arrows reads.</p>\n"
          "<div class=\"pair\">\n<section>\n<h2>Bandwidth over time</h2>\n",
          stream);
    chart_bandwidth(stream, simulation->heat, simulation->end_ps);
    fputs("</section>\n<section>\n<h2>Load latency</h2>\n", stream);
    chart_latency(stream, total);
    fputs("</section>\n</div>\n", stream);
    print_splits(stream, total, geometry);
    fputs("<h2>Where the requests went</h2>\n", stream);
    for (enum heat_map_id id = 0; id < HEAT_MAPS; id++) {
        chart_heat_map(stream, simulation->heat, id);
    }
    levels_grid(total, geometry, &grid);
    print_table(stream, "levels", "By level", &grid, 0);
    if (simulation->journey.count) {
        char *title = journey_title(&simulation->journey);
        journey_grid(&simulation->journey, &grid);
        print_table(stream, "journey", title, &grid, 0);
        free(title);
    }
    resources_grid(total, &grid);
    print_details(stream, "resources", "Every resource, after the launch overhead", &grid);
    counters_grid(total, &grid);
    print_details(stream, "counters", "Every counter, with Nsight Compute's name", &grid);
    fprintf(stream, "</main>\n<p class=\"note\">Simulated by libadamem %s.</p>\n</body>\n</html>\n",
            adamem_version());
}
