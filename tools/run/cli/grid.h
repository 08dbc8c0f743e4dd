/* A table of text, which the terminal report and the HTML page both print. */
#ifndef RUN_GRID_H
#define RUN_GRID_H

#include "tool.h"

#define GRID_MAX_COLUMNS 32

struct grid {
    size_t columns;
    /* A letter a column: l left, r right, t left and the first to be cut on a narrow screen. */
    char alignment[GRID_MAX_COLUMNS + 1];
    char **cells; /* row by row, from the headings */
    size_t count;
};

/* `headings` has one for each letter of `alignment`, with '|' between them. */
void grid_init(struct grid *grid, const char *alignment, const char *headings);
void grid_text(struct grid *grid, const char *text);
/* Takes over `text`, which came from tool_format(). */
void grid_take(struct grid *grid, char *text);
/* Without the headings. */
size_t grid_rows(const struct grid *grid);
/* Whether all of a column's cells are empty. Such a column is not printed. */
bool grid_column_is_empty(const struct grid *grid, size_t column);
/* Prints it if it has rows, and frees it. */
void grid_print(FILE *stream, struct grid *grid, size_t screen_columns);
void grid_free(struct grid *grid);

/* The characters that tool_print_text() shows. */
size_t text_width(const char *text);
/* Prints at most `width` characters, ending in "..." if there were more. Returns how many. */
size_t text_print_cut(FILE *stream, const char *text, size_t width);

#endif
