/* Lays a table out in columns for a terminal, and cuts names that do not fit. */
#include "cli/grid.h"

#include <stdlib.h>
#include <string.h>

#define GAP 2
#define NARROWEST_CUT 12

void grid_init(struct grid *grid, const char *alignment, const char *headings)
{
    *grid = (struct grid){.columns = strlen(alignment)};
    snprintf(grid->alignment, sizeof grid->alignment, "%s", alignment);
    for (size_t column = 0; column < grid->columns; column++) {
        size_t length = strcspn(headings, "|");
        grid_take(grid, tool_format("%.*s", (int)length, headings));
        headings += length + (headings[length] == '|');
    }
}

void grid_take(struct grid *grid, char *text)
{
    grid->cells = tool_grow(grid->cells, grid->count, sizeof *grid->cells);
    grid->cells[grid->count++] = text;
}

void grid_text(struct grid *grid, const char *text)
{
    grid_take(grid, tool_need(strdup(text)));
}

size_t grid_rows(const struct grid *grid)
{
    return grid->count / grid->columns - 1;
}

bool grid_column_is_empty(const struct grid *grid, size_t column)
{
    for (size_t i = grid->columns + column; i < grid->count; i += grid->columns) {
        if (grid->cells[i][0]) {
            return false;
        }
    }
    return true;
}

static bool continues_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

size_t text_width(const char *text)
{
    char *valid = tool_valid_utf8(text, "?");
    size_t width = 0;
    for (const char *at = valid; *at; at++) {
        width += !continues_character(*at);
    }
    free(valid);
    return width;
}

size_t text_print_cut(FILE *stream, const char *text, size_t width)
{
    size_t whole = text_width(text);
    char *line = tool_valid_utf8(text, "?");
    if (whole > width) {
        char *end = line;
        for (size_t kept = width - strlen("..."); kept; kept -= !continues_character(*end)) {
            end++;
        }
        memcpy(end, "...", sizeof "...");
    }
    for (char *newline = line; (newline = strchr(newline, '\n'));) {
        *newline = ' ';
    }
    tool_print_text(stream, line);
    free(line);
    return whole > width ? width : whole;
}

/* A width of zero leaves a column out. */
static void measure(const struct grid *grid, size_t screen_columns, size_t *widths)
{
    size_t total = 0;
    for (size_t column = 0; column < grid->columns; column++) {
        if (grid_column_is_empty(grid, column)) {
            continue;
        }
        for (size_t i = column; i < grid->count; i += grid->columns) {
            size_t width = text_width(grid->cells[i]);
            widths[column] = width > widths[column] ? width : widths[column];
        }
        total += widths[column] + (total ? GAP : 0);
    }
    for (; total > screen_columns; total--) {
        size_t *widest = NULL;
        for (size_t column = 0; column < grid->columns; column++) {
            if (grid->alignment[column] == 't' &&
                widths[column] > (widest ? *widest : NARROWEST_CUT)) {
                widest = &widths[column];
            }
        }
        if (!widest) {
            break;
        }
        --*widest;
    }
}

static void print_row(FILE *stream, const struct grid *grid, char *const *cells,
                      const size_t *widths)
{
    size_t spaces = 0; /* held back, so that no line ends in them */
    for (size_t column = 0; column < grid->columns; column++) {
        if (!widths[column]) {
            continue;
        }
        size_t room = widths[column];
        if (cells[column][0]) {
            size_t lead = grid->alignment[column] == 'r' ? room - text_width(cells[column]) : 0;
            fprintf(stream, "%*s", (int)(spaces + lead), "");
            room -= lead + text_print_cut(stream, cells[column], room);
            spaces = 0;
        }
        spaces += room + GAP;
    }
    fputc('\n', stream);
}

void grid_print(FILE *stream, struct grid *grid, size_t screen_columns)
{
    if (grid_rows(grid)) {
        size_t widths[GRID_MAX_COLUMNS] = {0};
        measure(grid, screen_columns, widths);
        for (size_t i = 0; i < grid->count; i += grid->columns) {
            print_row(stream, grid, grid->cells + i, widths);
        }
    }
    grid_free(grid);
}

void grid_free(struct grid *grid)
{
    for (size_t i = 0; i < grid->count; i++) {
        free(grid->cells[i]);
    }
    free(grid->cells);
    *grid = (struct grid){0};
}
