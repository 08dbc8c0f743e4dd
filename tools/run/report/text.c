/* The report as text, which fits one screen unless more is asked for. */
#include "report/report.h"

#include "report/sections.h"
#include "summary/figure.h"

#include <stdlib.h>
#include <string.h>

/* Fixed, so that a report does not depend on the window that it was made in. */
#define SCREEN_COLUMNS 100
#define LABEL_COLUMNS 9
#define KERNEL_ROWS 5
#define ARRAY_ROWS 4
#define SITE_ROWS 6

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
        fprintf(stream, "... and %s smaller; --full shows all\n", figure_count(left_out).text);
    }
}

static void print_title(FILE *stream, const char *label, const struct summary *summary, bool full)
{
    char *title = title_text(summary);
    fprintf(stream, "%-*s ", LABEL_COLUMNS - 1, label);
    text_print_cut(stream, title, full ? SIZE_MAX : SCREEN_COLUMNS - strlen(label) - LABEL_COLUMNS);
    fputc('\n', stream);
    free(title);
}

static void print_summary(const struct simulation *simulation, const struct summary *summary)
{
    const struct geometry *geometry = &simulation->geometry;
    FILE *stream = simulation->report;
    bool full = simulation->options->full;
    struct grid grid;
    findings_grid(summary, geometry, &grid);
    print_labelled(stream, &grid);
    levels_grid(summary, geometry, &grid);
    print_table(stream, &grid, full, 0);
    size_t left_out = kernels_grid(summary, full ? SIZE_MAX : KERNEL_ROWS, &grid);
    /* The kernels' table takes its room from the other two. */
    size_t fewer = grid_rows(&grid) / 2;
    print_table(stream, &grid, full, left_out);
    left_out = arrays_grid(summary, geometry, full ? SIZE_MAX : ARRAY_ROWS - fewer, &grid);
    print_table(stream, &grid, full, left_out);
    left_out = sites_grid(summary, geometry, full ? SIZE_MAX : SITE_ROWS - fewer, full, &grid);
    print_table(stream, &grid, full, left_out);
    if (full) {
        resources_grid(summary, &grid);
        print_table(stream, &grid, full, 0);
        counters_grid(summary, &grid);
        print_table(stream, &grid, full, 0);
    }
}

bool report_text_kernel(const struct simulation *simulation, const struct adamem_result *result)
{
    struct summary summary;
    summary_init(&summary);
    summary_add(&summary, result);
    char *label = tool_format("#%s", figure_count(simulation->total.launches).text);
    print_title(simulation->report, label, &summary, simulation->options->full);
    print_summary(simulation, &summary);
    fputc('\n', simulation->report);
    free(label);
    summary_free(&summary);
    return !ferror(simulation->report);
}

static void print_journey(FILE *stream, const struct journey *journey)
{
    char *title = journey_title(journey);
    struct grid grid;
    fputc('\n', stream);
    print_wrapped(stream, "Journey", title);
    journey_grid(journey, &grid);
    print_table(stream, &grid, true, 0);
    free(title);
}

bool report_text_finish(struct simulation *simulation)
{
    const struct summary *total = &simulation->total;
    FILE *stream = simulation->report;
    bool is_one = total->launches == 1 && !simulation->options->each;
    struct grid grid;
    print_title(stream,
                !is_one                   ? "Total"
                : total->launch.is_stream ? "Trace"
                                          : "Kernel",
                total, simulation->options->full);
    setting_grid(simulation, &grid);
    print_labelled(stream, &grid);
    print_summary(simulation, total);
    units_print(&simulation->units, stream);
    bool whole = !simulation->intervals.rows || intervals_print(&simulation->intervals, stream);
    if (simulation->journey.count) {
        print_journey(stream, &simulation->journey);
    }
    return whole;
}
