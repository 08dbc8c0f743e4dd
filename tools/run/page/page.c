/* The order of the page's parts, and those that are text. */
#include "page/page.h"

#include "page/parts.h"

#include <stdlib.h>
#include <string.h>

#define MAX_ROWS 500
/* A table with more columns than this does not fit a phone. */
#define NARROW_COLUMNS 3

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" "
    "content=\"default-src 'none'; style-src 'unsafe-inline'; img-src data:\">\n"
    "<link rel=\"icon\" href=\"data:,\">\n";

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

static void print_labelled(FILE *stream, const char *style, struct grid *grid)
{
    if (grid_rows(grid)) {
        fprintf(stream, "<dl class=\"%s\">\n", style);
        for (size_t i = grid->columns; i < grid->count; i += grid->columns) {
            print_element(stream, "dt", grid->cells[i]);
            print_element(stream, "dd", grid->cells[i + 1]);
        }
        fputs("</dl>\n", stream);
    }
    grid_free(grid);
}

/* Prints nothing for an empty grid, and frees it. `heading` may be NULL. */
static void print_table(const struct page *page, const char *id, const char *heading,
                        struct grid *grid, size_t left_out)
{
    FILE *stream = page->stream;
    if (!grid_rows(grid)) {
        grid_free(grid);
        return;
    }
    if (heading) {
        print_element(stream, "h2", heading);
    }
    bool shown[GRID_MAX_COLUMNS];
    for (size_t column = 0; column < grid->columns; column++) {
        shown[column] = !grid_column_is_empty(grid, column);
    }
    fprintf(stream, "<div class=\"scroll\"><table id=\"%s%s\"%s>\n<thead>", id, page->suffix,
            grid->columns > NARROW_COLUMNS ? " class=\"cards\"" : "");
    for (size_t first = 0; first < grid->count; first += grid->columns) {
        fputs("<tr>", stream);
        for (size_t column = 0; column < grid->columns; column++) {
            char tag[64];
            snprintf(tag, sizeof tag, "t%c class=\"%c\" data-name=\"%s\"", first ? 'd' : 'h',
                     grid->alignment[column], grid->cells[column]);
            if (shown[column]) {
                print_element(stream, tag, grid->cells[first + column]);
            }
        }
        fputs(first ? "</tr>\n" : "</tr></thead>\n", stream);
    }
    fputs("</table></div>\n", stream);
    if (left_out) {
        fprintf(stream, "<p class=\"note\">And %s smaller; --json has all.</p>\n",
                adm_figure_count(left_out).text);
    }
    grid_free(grid);
}

static void print_sentences(const struct page *page)
{
    const struct view *view = &page->view;
    struct grid grid;
    findings_grid(view, SIZE_MAX, &grid);
    print_labelled(page->stream, length_at(view->part, "findings") ? "findings" : "findings none",
                   &grid);
    setting_grid(view, true, &grid);
    print_labelled(page->stream, member(view->report, "error") ? "partial" : "", &grid);
    outcome_grid(view, &grid);
    for (size_t i = 0; i < length_at(view->report, "warnings"); i++) {
        grid_text(&grid, "Warning");
        grid_text(&grid, json_string_value(json_array_get(member(view->report, "warnings"), i)));
    }
    print_labelled(page->stream, "", &grid);
}

static void print_splits(const struct page *page)
{
    const struct view *view = &page->view;
    struct grid grid;
    size_t left_out = kernels_grid(view, MAX_ROWS, &grid);
    print_table(page, "kernels", "By kernel", &grid, left_out);
    launches_grid(view, &grid);
    print_table(page, "launches", "By launch, longest first", &grid,
                count_at(view->part, "launches") - grid_rows(&grid));
    left_out = sites_grid(view, MAX_ROWS, ROWS_BY_COST, &grid, NULL);
    print_table(page, "sites", "By line or instruction, costliest first", &grid, left_out);
    left_out = arrays_grid(view, MAX_ROWS, &grid);
    print_table(page, "arrays", "By array", &grid, left_out);
    left_out = misses_grid(view, MAX_ROWS, &grid);
    print_table(page, "misses", "Why the caches missed", &grid, left_out);
}

static void print_details(const struct page *page, const char *id, const char *heading,
                          struct grid *grid)
{
    if (grid_rows(grid)) {
        fputs("<details>\n", page->stream);
        print_element(page->stream, "summary", heading);
        print_table(page, id, NULL, grid, 0);
        fputs("</details>\n", page->stream);
    }
    grid_free(grid);
}

static void print_report(const struct page *page)
{
    struct grid grid;
    print_sentences(page);
    draw_path(page);
    fputs("<div class=\"pair\">\n", page->stream);
    draw_bandwidth(page);
    draw_latency(page);
    fputs("</div>\n", page->stream);
    print_splits(page);
    draw_miss_curves(page);
    draw_heat_maps(page);
    levels_grid(&page->view, &grid);
    print_table(page, "levels", "By level", &grid, 0);
    const json_t *journey = member(page->view.report, "journey");
    if (journey) {
        char *title = journey_title(journey);
        journey_grid(journey, &grid);
        print_table(page, "journey", title, &grid, 0);
        free(title);
    }
    conflicts_grid(&page->view, MAX_ROWS, &grid);
    print_details(page, "conflicts", "Register bank conflicts", &grid);
    resources_grid(&page->view, &grid);
    print_details(page, "resources", "Every resource, after the launch overhead", &grid);
    counters_grid(&page->view, &grid);
    print_details(page, "counters", "Every counter, with Nsight Compute's name", &grid);
}

static void print_comparison(const struct page *page, const json_t *results)
{
    struct grid grid;
    print_element(page->stream, "h1", "Comparison");
    grid_init(&grid, "ll", "|");
    for (size_t i = 0; i < json_array_size(results); i++) {
        grid_take(&grid, tool_format("%c", 'A' + (int)i));
        grid_text(&grid,
                  text_at(json_array_get(member(json_array_get(results, i), "inputs"), 0), "path"));
    }
    print_labelled(page->stream, "", &grid);
    comparison_grid(results, page->view.config, &grid);
    print_table(page, "comparison", "Each alone, from cold caches", &grid, 0);
}

void page_write(FILE *stream, const json_t *results, const struct adamem_config *config)
{
    struct page page = {stream, view_of_total(json_array_get(results, 0), config), ""};
    bool compares = json_array_size(results) > 1;
    char *title = title_text(&page.view);
    fprintf(stream, "%s<style>\n", head);
    for (size_t i = 0; page_style[i]; i++) {
        fputs(page_style[i], stream);
    }
    fputs("</style>\n", stream);
    print_element(stream, "title", compares ? "Comparison" : title);
    free(title);
    fputs("</head>\n<body>\n<main>\n", stream);
    if (compares) {
        print_comparison(&page, results);
    }
    for (size_t i = 0; i < json_array_size(results); i++) {
        page.view = view_of_total(json_array_get(results, i), config);
        title = title_text(&page.view);
        fputs("<h1>", stream);
        if (compares) {
            snprintf(page.suffix, sizeof page.suffix, "-%c", 'a' + (int)i);
            fprintf(stream, "<br>%c: ", 'A' + (int)i);
        }
        print_escaped(stream, title);
        fputs("</h1>\n", stream);
        free(title);
        print_report(&page);
    }
    fprintf(stream, "</main>\n<p class=\"note\">Simulated by libadamem %s.</p>\n</body>\n</html>\n",
            adamem_version());
}
