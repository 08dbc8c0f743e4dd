/* The report as text, which fits one screen unless more is asked for. */
#include "report/report.h"

#include "report/sections.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Fixed, so that a report does not depend on the window that it was made in. */
#define SCREEN_COLUMNS 100
#define LABEL_COLUMNS 9
#define FINDINGS_SHOWN 3
#define KERNEL_ROWS 5
#define ARRAY_ROWS 4
#define SITE_ROWS 6
#define NARROWEST_COUNTER 10

static void print_wrapped(FILE *stream, const char *label, const char *text)
{
    char *words = tool_format("%s", text);
    char *rest = NULL;
    size_t column = LABEL_COLUMNS - 1;
    fprintf(stream, "%-*s", (int)column, label);
    for (char *word = strtok_r(words, " \n", &rest); word; word = strtok_r(NULL, " \n", &rest)) {
        /* A percentage stays with its number. */
        size_t width = 1 + text_width(word) + (rest && *rest == '%' ? 2 : 0);
        if (column + width > SCREEN_COLUMNS && column >= LABEL_COLUMNS && *word != '%') {
            column = LABEL_COLUMNS - 1;
            fprintf(stream, "\n%*s", (int)column, "");
        }
        fputc(' ', stream);
        tool_print_text(stream, word);
        column += 1 + text_width(word);
    }
    fputc('\n', stream);
    free(words);
}

static void print_labelled(FILE *stream, struct grid *grid)
{
    for (size_t i = grid->columns; i < grid->count; i += grid->columns) {
        print_wrapped(stream, grid->cells[i], grid->cells[i + 1]);
    }
    grid_free(grid);
}

static void print_table(FILE *stream, struct grid *grid, bool full, size_t left_out)
{
    if (grid_rows(grid)) {
        fputc('\n', stream);
    }
    grid_print(stream, grid, full ? SIZE_MAX : SCREEN_COLUMNS);
    if (left_out) {
        fprintf(stream, "... and %s smaller; --full shows all\n", adm_figure_count(left_out).text);
    }
}

/* The title and the findings. */
static void print_opening(FILE *stream, const char *label, const struct view *view, bool full)
{
    char *title = title_text(view);
    fprintf(stream, "%-*s ", LABEL_COLUMNS - 1, label);
    text_print_cut(stream, title, full ? SIZE_MAX : SCREEN_COLUMNS - strlen(label) - LABEL_COLUMNS);
    fputc('\n', stream);
    free(title);
    struct grid grid;
    findings_grid(view, full ? SIZE_MAX : FINDINGS_SHOWN, &grid);
    print_labelled(stream, &grid);
}

static void print_figures(FILE *stream, const struct view *view, bool full)
{
    struct grid grid;
    outcome_grid(view, &grid);
    print_labelled(stream, &grid);
    levels_grid(view, &grid);
    print_table(stream, &grid, full, 0);
    size_t left_out = kernels_grid(view, full ? SIZE_MAX : KERNEL_ROWS, &grid);
    /* The kernels' table takes its room from the other two. */
    size_t fewer = grid_rows(&grid) / 2;
    print_table(stream, &grid, full, left_out);
    left_out = arrays_grid(view, full ? SIZE_MAX : ARRAY_ROWS - fewer, &grid);
    print_table(stream, &grid, full, left_out);
    struct grid sources;
    grid_init(&sources, "lt", "Where|Source");
    left_out = sites_grid(view, full ? SIZE_MAX : SITE_ROWS - fewer, ROWS_AS_GIVEN, &grid,
                          full ? NULL : &sources);
    print_table(stream, &grid, full, left_out);
    print_table(stream, &sources, full, 0);
    left_out = misses_grid(view, full ? SIZE_MAX : ARRAY_ROWS, &grid);
    print_table(stream, &grid, full, left_out);
    if (full) {
        conflicts_grid(view, SIZE_MAX, &grid);
        print_table(stream, &grid, full, 0);
        resources_grid(view, &grid);
        print_table(stream, &grid, full, 0);
        counters_grid(view, &grid);
        print_table(stream, &grid, full, 0);
    }
}

bool report_text_kernel(const struct simulation *simulation, const char *json)
{
    json_t *kernel = tool_need(json_loads(json, 0, NULL));
    struct view view = view_of_kernel(kernel, simulation->config);
    char *label = tool_format("#%s", adm_figure_count(simulation->launches + 1).text);
    print_opening(simulation->stream, label, &view, simulation->options->full);
    print_figures(simulation->stream, &view, simulation->options->full);
    fputc('\n', simulation->stream);
    free(label);
    json_decref(kernel);
    return !ferror(simulation->stream);
}

static bool is_all_zero(const json_t *values)
{
    size_t i = 0;
    while (i < json_array_size(values) && !json_integer_value(json_array_get(values, i))) {
        i++;
    }
    return i == json_array_size(values);
}

/* Plain numbers under one-word headings, for awk and for spreadsheets. */
static void print_units(FILE *stream, const char *kind, json_t *all_counters)
{
    size_t units = json_array_size(json_object_iter_value(json_object_iter(all_counters)));
    json_t *counters = tool_need(json_object());
    fprintf(stream, "\n%-*s", NARROWEST_COUNTER, kind);
    for (void *at = json_object_iter(all_counters); at;
         at = json_object_iter_next(all_counters, at)) {
        if (!is_all_zero(json_object_iter_value(at))) {
            tool_json_set(counters, json_object_iter_key(at),
                          json_incref(json_object_iter_value(at)));
            fprintf(stream, "  %*s", NARROWEST_COUNTER, json_object_iter_key(at));
        }
    }
    for (size_t unit = 0; unit < units; unit++) {
        fprintf(stream, "\n%-*zu", NARROWEST_COUNTER, unit);
        for (void *at = json_object_iter(counters); at; at = json_object_iter_next(counters, at)) {
            fprintf(stream, "  %*" JSON_INTEGER_FORMAT,
                    (int)adm_max(strlen(json_object_iter_key(at)), NARROWEST_COUNTER),
                    json_integer_value(json_array_get(json_object_iter_value(at), unit)));
        }
    }
    fputc('\n', stream);
    json_decref(counters);
}

static bool print_intervals(FILE *stream, FILE *lines)
{
    static const char format[] = "%14s  %12s  %12s  %8s  %12s  %8s  %12s\n";
    bool whole = tool_flush(lines) == 0;
    rewind(lines);
    fputc('\n', stream);
    fprintf(stream, format, "Until", "Instructions", "L1", "L1 hits", "L2", "L2 hits", "DRAM");
    for (json_t *row = NULL; (row = json_loadf(lines, JSON_DISABLE_EOF_CHECK, NULL));
         json_decref(row)) {
        char until[32];
        snprintf(until, sizeof until, "%.1f ns", number_at(row, "end_ns"));
        fprintf(stream, format, until,
                adm_figure_count(count_at(row, "counters/sm.instructions")).text,
                adm_figure_bandwidth(number_at(row, "levels/l1/gb_per_s"), 1e3).text,
                adm_figure_percent(number_at(row, "levels/l1/hit_rate")).text,
                adm_figure_bandwidth(number_at(row, "levels/l2/gb_per_s"), 1e3).text,
                adm_figure_percent(number_at(row, "levels/l2/hit_rate")).text,
                adm_figure_bandwidth(number_at(row, "levels/dram/gb_per_s"), 1e3).text);
    }
    return whole && !ferror(lines);
}

bool report_text_finish(const struct simulation *simulation)
{
    const struct options *options = simulation->options;
    FILE *stream = simulation->stream;
    struct view view = view_of_total(simulation->result, simulation->config);
    bool is_one = count_at(view.part, "launches") == 1 && !options->each;
    struct grid grid;
    print_opening(stream,
                  !is_one                       ? "Total"
                  : member(view.part, "launch") ? "Kernel"
                                                : "Trace",
                  &view, options->full);
    setting_grid(&view, options->compare, &grid);
    print_labelled(stream, &grid);
    print_figures(stream, &view, options->full);
    json_t *per = member(view.part, "per");
    for (void *at = json_object_iter(per); at; at = json_object_iter_next(per, at)) {
        print_units(stream, json_object_iter_key(at), json_object_iter_value(at));
    }
    bool whole = !simulation->intervals || print_intervals(stream, simulation->intervals);
    const json_t *journey = member(view.report, "journey");
    if (journey) {
        char *title = journey_title(journey);
        fputc('\n', stream);
        print_wrapped(stream, "Journey", title);
        journey_grid(journey, &grid);
        print_table(stream, &grid, true, 0);
        free(title);
    }
    fputs(options->compare ? "\n" : "", stream);
    return whole;
}

void report_text_comparison(FILE *stream, const json_t *results, const struct adamem_config *config)
{
    struct grid grid;
    for (size_t i = 0; i < json_array_size(results); i++) {
        struct view view = view_of_total(json_array_get(results, i), config);
        fputs(i ? "\n" : "", stream);
        print_opening(stream, (char[]){(char)('A' + i), '\0'}, &view, false);
        setting_grid(&view, true, &grid);
        print_labelled(stream, &grid);
    }
    comparison_grid(results, config, &grid);
    print_table(stream, &grid, true, 0);
}
