/* Measured rows: one line of CSV for each figure. The man page explains the columns. */
#ifndef PROBE_ROW_H
#define PROBE_ROW_H

#include "support/arena.h"
#include "support/array.h"

/* What L2 holds when a kernel starts. */
enum before {
    BEFORE_COLD,
    BEFORE_REPEAT,
    BEFORE_ARRAYS,
    BEFORE_READ,
    BEFORE_WRITE,
    BEFORE_COPY,
    BEFORE_TRIAD
};
/* Which of a description's launches were timed. */
enum timed { TIMED_LAST, TIMED_LAST_TWO, TIMED_SECOND, TIMED_DIFFERENCE };

/* An empty column is "", or 0. */
struct row {
    const char *probe, *point; /* the two halves of its name */
    const char *kind, *config, *set, *kernel, *params, *less, *unit, *source;
    const char *folder; /* that holds its kernel; NULL for one that is compiled in */
    enum before before;
    enum timed timed;
    bool may_estimate;
    double scale, measured, tolerance, weight;
    /* The formula, reduced to factor * t^power. */
    double factor, power;
};

struct rows {
    ADM_ARRAY(struct row) list;
    struct adm_arena text;
};

/* These return an exit status, after naming the line and the cause of any mistake. */
int rows_add_built_in(struct rows *rows, const char *name);
int rows_add_file(struct rows *rows, const char *path);
void rows_free(struct rows *rows);

/* The files of data/. The list ends with a NULL name. */
extern const struct data_file {
    const char *name;
    const char *text;
} data_files[];

/* NULL if there is none of that name. */
const char *data_file_text(const char *name);

#endif
